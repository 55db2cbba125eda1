"""The programs of JAX, which are recognised without importing it."""

import io
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Convention:
    """How the arguments and the result of a JAX function relate to the inputs and results of its `main`."""

    in_tree: Any
    out_tree: Any
    kept: Sequence[int] | None
    """The leaves of the arguments that are inputs. JAX drops those that are unused."""
    platform: Sequence[int] = ()
    """The first input of a program that was exported for several platforms."""

    def inputs(self, positional: tuple[object, ...], named: dict[str, object]) -> list[object]:
        leaves = [_raw(leaf) for leaf in self.in_tree.flatten_up_to((positional, named))]
        return [*self.platform, *(leaves if self.kept is None else [leaves[position] for position in self.kept])]

    def result(self, results: Iterable[object]) -> Any:
        return self.out_tree.unflatten(results)


def _raw(leaf: object) -> object:
    """A program takes a random key as its bits."""
    is_key = str(getattr(leaf, "dtype", "")).startswith("key<")
    return sys.modules["jax"].random.key_data(leaf) if is_key else leaf


def _bytecode(module: Any) -> bytes:
    written = io.BytesIO()
    module.operation.write_bytecode(written)
    return written.getvalue()


def unpack(source: Any) -> tuple[bytes, Convention | None] | None:
    """The bytecode and the convention of an `Exported`, a `Lowered` or a module of MLIR's own bindings."""
    if hasattr(source, "mlir_module_serialized"):
        platforms = list(source.platforms)
        platform = [platforms.index("cpu") if "cpu" in platforms else 0] if len(platforms) > 1 else []
        return source.mlir_module_serialized, Convention(
            source.in_tree, source.out_tree, source.module_kept_var_idx, platform
        )
    if hasattr(source, "compiler_ir"):
        # JAX has no public way to ask a `Lowered` for this.
        kept = getattr(getattr(source, "_lowering", None), "compile_args", {}).get("kept_var_idx")
        convention = Convention(source.in_tree, source.out_tree, None if kept is None else sorted(kept))
        return _bytecode(source.compiler_ir("stablehlo")), convention
    return (_bytecode(source), None) if hasattr(source, "operation") else None
