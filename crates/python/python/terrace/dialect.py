"""Dialects that Python code generates."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._native import Context, default_context

Constraint = str | Callable[[Any], bool]
"""IRDL text such as `"Variadic<AnyInteger>"`, or a function of the `Type` or `Attribute` that is constrained."""

Fields = Mapping[str, Constraint]


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _name(name: str) -> str:
    return name if name.isidentifier() else _quoted(name)


class Dialect:
    """The definition of a dialect, which is added to piece by piece and then loaded. `str` gives its IRDL text."""

    def __init__(self, name: str, summary: str | None = None) -> None:
        self.name = name
        self._items = [f"irdl.Summary {_quoted(summary)}"] if summary else []
        self._constraints: dict[str, Callable[..., bool]] = {}

    def constraint(self, function: Callable[..., bool], name: str | None = None) -> Callable[..., bool]:
        """Lets constraints in text name `function`, as in `Variadic<name>` or `name<4>`. It works as a decorator."""
        self._constraints[name or function.__name__] = function
        return function

    def add_type(
        self, name: str, parameters: Fields | None = None, *, format: str | None = None, summary: str | None = None
    ) -> None:
        """Defines `!dialect.name`."""
        self._define("Type", name, {"Parameters": parameters}, {}, {"Format": format, "Summary": summary})

    def add_attribute(
        self, name: str, parameters: Fields | None = None, *, format: str | None = None, summary: str | None = None
    ) -> None:
        """Defines `#dialect.name`."""
        self._define("Attribute", name, {"Parameters": parameters}, {}, {"Format": format, "Summary": summary})

    def add_op(
        self,
        name: str,
        *,
        variables: Fields | None = None,
        operands: Fields | None = None,
        results: Fields | None = None,
        properties: Fields | None = None,
        regions: Mapping[str, str] | None = None,
        traits: Iterable[str] = (),
        interfaces: Iterable[str] = (),
        requires: Iterable[str] = (),
        format: str | None = None,
        summary: str | None = None,
    ) -> None:
        """Defines `dialect.name`. All that is constrained by the name of one of `variables` must be equal."""
        self._define(
            "Operation",
            name,
            {
                "ConstraintVar": variables,
                "Operands": operands,
                "Results": results,
                "Attributes": properties,
                "Regions": regions,
            },
            {"Traits": list(traits), "Interfaces": list(interfaces), "Require": list(requires)},
            {"Format": format, "Summary": summary},
        )

    def add_irdl(self, text: str) -> None:
        """Adds any item of a dialect as text, such as an alias or an enum."""
        self._items.append(text)

    def load(self, context: Context | None = None) -> None:
        """Adds it to `context`, or to the default one, for the modules that are made from now on."""
        (context or default_context()).load_irdl(
            str(self), name=f"<dialect {self.name}>", constraints=self._constraints
        )

    def __str__(self) -> str:
        body = "".join(f"  {line}\n" for item in self._items for line in item.splitlines())
        return f"irdl.Dialect {_name(self.name)} {{\n{body}}}\n"

    def _spell(self, constraint: Constraint) -> str:
        if isinstance(constraint, str):
            return constraint
        name = getattr(constraint, "__name__", "")
        if not name.isidentifier() or self._constraints.get(name, constraint) is not constraint:
            name = f"constraint_{len(self._constraints)}"
        self.constraint(constraint, name)
        return name

    def _define(
        self,
        kind: str,
        name: str,
        fields: Mapping[str, Fields | None],
        lists: Mapping[str, list[str]],
        texts: Mapping[str, str | None],
    ) -> None:
        spelled = {
            clause: [f"{_name(field)}: {self._spell(constraint)}" for field, constraint in (group or {}).items()]
            for clause, group in fields.items()
        }
        clauses = [f"{clause} ({', '.join(items)})" for clause, items in {**spelled, **lists}.items() if items]
        clauses += [f"{clause} {_quoted(text)}" for clause, text in texts.items() if text is not None]
        body = "".join(f"  irdl.{clause}\n" for clause in clauses)
        self._items.append(f"irdl.{kind} {_name(name)} {{\n{body}}}")
