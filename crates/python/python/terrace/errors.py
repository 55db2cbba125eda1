"""What Terrace has to say about a program."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnostic:
    """A message, with the file, line and column that it is about if those are known."""

    severity: Literal["error", "warning", "remark", "note"]
    message: str
    location: tuple[str, int, int] | None = None
    notes: tuple["Diagnostic", ...] = ()

    def __str__(self) -> str:
        place = "{}:{}:{}: ".format(*self.location) if self.location else ""
        return "\n".join([f"{place}{self.severity}: {self.message}", *map(str, self.notes)])


class Error(Exception):
    """A program is invalid or has failed, or the IR was misused."""

    diagnostics: list[Diagnostic]
    """At least one error, and the warnings and remarks that came before."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))
