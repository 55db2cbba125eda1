"""Python functions as rewrite patterns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ._native import Op, Value

Rewrite = Callable[[Op], Value | Op | Sequence[Value] | None]


@dataclass(frozen=True)
class Pattern:
    """A rewrite of one op, for `Op.apply_patterns`.

    The function returns what replaces the op, or changes the IR by itself, or does neither if the pattern does not
    apply. If it raises, its changes are undone and the exception is passed on.
    """

    function: Rewrite
    root: str | None = None
    """The name of the ops that it is tried on; `None` for all."""
    benefit: int = 1
    """Patterns with a higher benefit are tried first."""

    @property
    def name(self) -> str:
        """What errors call it."""
        return getattr(self.function, "__name__", "pattern")


def pattern(root: str | None = None, *, benefit: int = 1) -> Callable[[Rewrite], Pattern]:
    """A decorator that makes a function a `Pattern` for the ops called `root`."""
    return lambda function: Pattern(function, root, benefit)
