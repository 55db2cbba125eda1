"""Compiling modules, and calling them on NumPy arrays."""

import os
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _jax, _native
from ._native import Op
from .errors import Diagnostic, Error

_MOST_SPECIALISATIONS = 32

_Types = tuple[tuple[str, tuple[int, ...]], ...]


def compile(source: object, *, entry: str | None = None, threads: int | None = None) -> "Program":
    """Compiles a function of a module to native code.

    `source` is a module, a path, MLIR text, bytecode, or what `jax.jit(f).lower(...)` or `jax.export.export` gave. A
    string is a path if it has no `{`. `entry` is `main` by default, or else the only public function with a result. The
    code runs on `threads` threads, by default one for each core; results do not depend on that.
    """
    convention = None
    if isinstance(source, Op):
        module = source.copy()
    elif isinstance(source, bytes) or (isinstance(source, str) and "{" in source):
        module = _native.parse(source)
    elif isinstance(source, str | os.PathLike):
        module = _native.load(source)
    elif unpacked := _jax.unpack(source):
        module = _native.parse(unpacked[0], name="<jax>")
        convention = unpacked[1] if entry is None else None
    else:
        raise TypeError(f"cannot compile a {type(source).__name__}")
    return Program(module, entry, threads, convention)


def _describe(element: str, shape: Sequence[int | None]) -> str:
    return "".join(f"{'?' if size is None else size}x" for size in shape) + element


class Program:
    """A compiled function, from `compile`.

    It takes arrays, or numbers and lists, and gives an array, a tuple of several, or `None`. A function from JAX takes
    and gives the structures that it did there. An array must have the declared element type; a contiguous one is not
    copied. The GIL is released during a call, and calls from several threads take turns.

    StableHLO with symbolic sizes is compiled at the first call with each shape.
    """

    name: str
    """The name of the function."""

    def __init__(self, module: Op, entry: str | None, threads: int | None, convention: _jax.Convention | None) -> None:
        self._module, self._threads, self._convention = module, threads, convention
        self.name, self._inputs, is_symbolic = _native.describe_entry(module, entry)
        self._model = None if is_symbolic else _native.Model(module, self.name, None, threads)
        self._specialised: dict[_Types, _native.Model] = {}
        self._lock = threading.Lock()

    @property
    def input_types(self) -> list[str]:
        """What it takes, such as `?x8xf32`."""
        return [_describe(*declared) for declared in self._inputs]

    def __getitem__(self, name: str) -> "Program":
        """Compiles another function of the same module. The two do not share their globals."""
        return Program(self._module, name, self._threads, None)

    def __call__(self, *positional: object, **named: object) -> Any:
        if self._convention:
            return self._convention.result(self._run(self._convention.inputs(positional, named)))
        if named:
            raise TypeError(f"'{self.name}' takes no arguments by name")
        results = self._run(positional)
        return results[0] if len(results) == 1 else tuple(results) or None

    def __repr__(self) -> str:
        return f"<program {self.name}({', '.join(self.input_types)})>"

    def _run(self, values: Sequence[object]) -> list[NDArray[Any]]:
        if len(values) != len(self._inputs):
            message = f"'{self.name}' takes ({', '.join(self.input_types)}), but is given {len(values)} inputs"
            raise Error([Diagnostic("error", message)])
        arrays = [_as_array(value, element) for value, (element, _) in zip(values, self._inputs, strict=True)]
        types = tuple((_arrays.element_of(array.dtype), array.shape) for array in arrays)
        inputs = [(*type, _arrays.bytes_of(array)) for type, array in zip(types, arrays, strict=True)]
        outputs = (self._model or self._model_for(types)).call(inputs)
        return [np.asarray(output).view(_arrays.dtype_of(output.element)).reshape(output.shape) for output in outputs]

    def _model_for(self, types: _Types) -> _native.Model:
        """Keeps the models that were used last."""
        with self._lock:
            model = self._specialised.pop(types, None) or _native.Model(self._module, self.name, types, self._threads)
            self._specialised[types] = model
            if len(self._specialised) > _MOST_SPECIALISATIONS:
                del self._specialised[next(iter(self._specialised))]
            return model


def _as_array(value: object, element: str) -> NDArray[Any]:
    """Python's numbers have no width of their own, and so take that of `element`, if they are of its kind."""
    array = np.asarray(value)
    if hasattr(value, "dtype") or isinstance(value, memoryview):
        return array
    wanted = _arrays.dtype_of(element)
    if array.dtype.kind in "SU" or (array.dtype.kind == "O" and not all(isinstance(x, int) for x in array.flat)):
        raise TypeError(f"expected numbers, not {value!r:.80}")
    if array.size > 0 and array.dtype.kind in "fc" and wanted.kind in "biu":
        return array
    converted = np.asarray(value, wanted)
    if wanted.kind in "iu" and not np.array_equal(converted, array):
        raise OverflowError(f"a number is out of the range of {element}")
    return converted
