"""The public names and signatures are as listed. UPDATE_EXPECT=1 rewrites the listing."""

import inspect
import os
from pathlib import Path

import terrace

LISTING = Path(__file__).parents[3] / "tests/surface/python.txt"


def signature(function):
    """Without annotations and the reprs of objects, which differ between versions of Python."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return ""
    return str(inspect.Signature([one.replace(annotation=one.empty) for one in parameters]))


def describe(name, item):
    assert inspect.getdoc(item), f"{name} has no docstring"
    yield name + (signature(item) if callable(item) else "")
    for member in sorted(vars(item)) if inspect.isclass(item) else []:
        if not member.startswith("_"):
            found = getattr(item, member)
            yield f"  {member}{signature(found) if callable(found) else ''}"


def test_the_surface_is_as_listed():
    names = [name for name in terrace.__all__ if name != "__version__"]
    text = "".join(f"{line}\n" for name in names for line in describe(name, getattr(terrace, name)))
    if os.environ.get("UPDATE_EXPECT"):
        LISTING.write_text(text)
    assert text == LISTING.read_text()
