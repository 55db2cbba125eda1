"""Making ops."""

import inspect
import keyword
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any

from . import _native
from ._native import Block, Context, Op, Type, Value


def new_module(*, context: Context | None = None) -> Op:
    """An empty `builtin.module`."""
    return _native.parse("module {}", context=context)


@dataclass
class _Parts:
    """What `_native.create` makes an op from."""

    name: str
    operands: Sequence[Sequence[Value]]
    results: Sequence[Sequence[Type | str]] | None
    attributes: dict[str, object]
    regions: int
    successors: Sequence[Block]
    origin: Op | tuple[str, int, int]


def _caller() -> tuple[str, int, int]:
    frame: FrameType = sys._getframe()
    while frame.f_back and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno, 1


class Builder:
    """Makes ops at one place. They are not verified until that is asked for.

    Each dialect is an attribute, with a function for each op: `builder.arith.addi(x, y)`. Such a function takes the
    op's operands, properties and successors under their names, a list for a variadic one; the types of results that
    cannot be inferred, as keywords; and other `attributes`. It gives the op's result if that is always exactly one and
    there are no regions, and else the op. A name that is a Python keyword gets an underscore: `builder.func.return_`.

    A builder that stands by an op gives new ops the location of that op; any other, that of the calling line.
    """

    def __init__(self, block: Block) -> None:
        """A builder that adds ops at the end of `block`."""
        self._place: tuple[Block, Op | None] = (block, None)
        self._like: Op | None = None

    @classmethod
    def before(cls, op: Op) -> "Builder":
        """A builder that adds ops just before `op`."""
        return cls._beside(op, op)

    @classmethod
    def after(cls, op: Op) -> "Builder":
        """A builder that adds ops after `op`, in the order they are made."""
        return cls._beside(op, op.next)

    @classmethod
    def _beside(cls, op: Op, following: Op | None) -> "Builder":
        if op.block is None:
            raise ValueError(f"{op.name} is in no block")
        builder = cls(op.block)
        builder._place, builder._like = (op.block, following), op
        return builder

    def create(
        self,
        name: str,
        operands: Iterable[Value] = (),
        results: Iterable[Type | str] | None = None,
        attributes: Mapping[str, object] | None = None,
        *,
        regions: int = 0,
        successors: Iterable[Block] = (),
    ) -> Op:
        """Any op, from its parts in the generic form. `results` are inferred if absent, and the regions are empty."""
        types = None if results is None else [list(results)]
        parts = _Parts(name, [list(operands)], types, dict(attributes or {}), regions, list(successors), self._origin())
        return _native.create(self._place, parts)

    def copy(self, op: Op, mapping: Mapping[Value, Value] | None = None) -> Op:
        """A copy of an op of the same module, which uses the values of `mapping` in place of its keys."""
        return _native.insert_copy(self._place, op, list((mapping or {}).items()))

    def _origin(self) -> Op | tuple[str, int, int]:
        return self._like if self._like is not None and self._like.is_alive else _caller()

    def __getattr__(self, dialect: str) -> "_DialectBuilder":
        names = None if dialect.startswith("_") else self._place[0]._op_names(dialect)
        if names is None:
            raise AttributeError(f"no dialect '{dialect}' was loaded when this module was made")
        return _DialectBuilder(self, dialect, names)


def _identifier(name: str) -> str:
    name = "".join(character if character.isalnum() else "_" for character in name)
    return name + "_" if keyword.iskeyword(name) else name


class _DialectBuilder:
    def __init__(self, builder: Builder, dialect: str, names: list[str]) -> None:
        self._builder, self._dialect, self._names = builder, dialect, names

    def __dir__(self) -> list[str]:
        return [_identifier(name.partition(".")[2]) for name in self._names]

    def __getattr__(self, short: str) -> Callable[..., Any]:
        name = f"{self._dialect}.{short}"
        if name not in self._names:
            name = dict(zip(self.__dir__(), self._names, strict=True)).get(short, "")
        if not name:
            raise AttributeError(f"there is no op '{self._dialect}.{short}'")
        return _OpBuilder(self._builder, name)


def _members(given: Any, arity: str) -> list[Any]:
    if given is None:
        return []
    return list(given) if arity == "variadic" and not isinstance(given, str | Type | Value | Block) else [given]


class _OpBuilder:
    """The function that makes one kind of op."""

    def __init__(self, builder: Builder, name: str) -> None:
        self._builder, self.__name__ = builder, name
        self._definition = definition = builder._place[0]._definition(name)
        self.__doc__ = definition.summary
        given = definition.operands + definition.successors + definition.properties
        taken = {name for name, _ in given}
        self._result_names = [_identifier(name + "_type" * (name in taken)) for name, _ in definition.results]
        parameter = inspect.Parameter
        parameters = [parameter(_identifier(name), parameter.POSITIONAL_OR_KEYWORD, default=None) for name, _ in given]
        counted = [_identifier(name) for name, arity in definition.regions if arity != "one"]
        keywords = [*self._result_names, *counted, "attributes"]
        parameters += [parameter(name, parameter.KEYWORD_ONLY, default=None) for name in keywords]
        self.__signature__ = inspect.Signature(parameters)

    def __call__(self, *positional: Any, **named: Any) -> Any:
        definition = self._definition
        try:
            given = self.__signature__.bind(*positional, **named).arguments
        except TypeError as error:
            raise TypeError(f"{self.__name__}({', '.join(self.__signature__.parameters)}): {error}") from None

        def argument(name: str, arity: str) -> Any:
            value = given.get(_identifier(name))
            if value is None and arity == "one":
                raise TypeError(f"{self.__name__} needs '{_identifier(name)}'")
            return value

        results = None
        if any(given.get(name) is not None for name in self._result_names):
            groups = zip(self._result_names, definition.results, strict=True)
            results = [_members(argument(name, arity), arity) for name, (_, arity) in groups]
        parts = _Parts(
            self.__name__,
            [_members(argument(*group), group[1]) for group in definition.operands],
            results,
            {group[0]: argument(*group) for group in definition.properties} | dict(given.get("attributes") or {}),
            sum(1 if arity == "one" else argument(name, arity) or 0 for name, arity in definition.regions),
            [block for group in definition.successors for block in _members(argument(*group), group[1])],
            self._builder._origin(),
        )
        op = _native.create(self._builder._place, parts)
        return op.result if [arity for _, arity in definition.results] == ["one"] and not definition.regions else op
