"""The examples of the manual and of the package's docstring."""

import doctest
import importlib.util
import re
from pathlib import Path

import terrace


def test_the_manual() -> None:
    manual = (Path(__file__).parents[3] / "docs/python.md").read_text()
    examples, scope = re.findall(r"```python\n(.*?)```", manual, re.DOTALL), {}
    assert len(examples) > 3
    for example in examples:
        if "import jax" not in example or importlib.util.find_spec("jax"):
            exec(example, scope)


def test_the_docstring() -> None:
    assert doctest.testmod(terrace) == (0, 3)
