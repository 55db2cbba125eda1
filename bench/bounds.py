"""Time value bounds queries on one function, beside mlir-opt on the same files.

In `chain` each query is about the next link of one long sum. In `clamps` the links are minima, which no substitution
removes. In `tiles` each query is about a tile size of its own.
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PIPELINE = "--pass-pipeline=builtin.module(func.func(test-affine-reify-value-bounds{reify-to-func-args}))"


def query(value: str, kind: str) -> str:
    bound = f'{value}_bound = "test.reify_bound"({value}) {{type = "{kind}"}} : (index) -> index'
    return f"{bound}\nfunc.call @use({value}_bound) : (index) -> ()"


def chain(i: int) -> str:
    return f"%v{i + 1} = arith.addi %v{i}, %n : index\n{query(f'%v{i + 1}', 'EQ')}"


def clamps(i: int) -> str:
    return f"%v{i + 1} = affine.min affine_map<()[s0] -> (s0 + 1, 4096)>()[%v{i}]\n{query(f'%v{i + 1}', 'UB')}"


def tiles(i: int) -> str:
    size = f"%size = affine.min affine_map<(d0)[s0] -> ({i % 30 + 2}, s0 - d0)>(%i)[%n]"
    return f"scf.for %i = %zero to %n step %v0 {{\n{size}\n{query('%size', 'UB')}\n}}"


def program(part: Callable[[int], str], queries: int) -> str:
    header = "func.func private @use(index)\nfunc.func @f(%v0: index, %n: index) {\n%zero = arith.constant 0 : index"
    return "\n".join([header, *map(part, range(queries)), "return\n}"])


def seconds(command: list[str], limit: float) -> float | None:
    """The best wall time of up to three runs, or None if the first exceeds the limit."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 5:
        start = time.perf_counter()
        try:
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=limit)
        except subprocess.TimeoutExpired:
            break
        times.append(time.perf_counter() - start)
    return min(times, default=None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("terrace", type=Path)
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--queries", type=int, nargs="+", default=[1000, 2000, 5000, 10000])
    parser.add_argument("--limit", type=float, default=60, help="seconds after which a tool is given up on a program")
    args = parser.parse_args()
    tools = {
        "terrace": [str(args.terrace.resolve()), "opt", "--threads=1"],
        "mlir-opt": [args.mlir_opt, "--mlir-disable-threading"],
    }
    print(f"{'program':8}{'queries':>8}", *(f"{name:>12}" for name in tools))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "input.mlir"
        for part in (chain, clamps, tiles):
            given_up: set[str] = set()
            for queries in sorted(args.queries):
                file.write_text(program(part, queries))
                cells = []
                for name, command in tools.items():
                    taken = None if name in given_up else seconds([*command, str(file), PIPELINE], args.limit)
                    if taken is None:
                        given_up.add(name)
                    cells.append(f"> {args.limit:g} s" if taken is None else f"{taken:.3f} s")
                print(f"{part.__name__:8}{queries:8}", *(f"{cell:>12}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
