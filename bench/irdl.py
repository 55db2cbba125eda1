"""Time the verifier of dialects that are loaded at run time.

First a run-time copy of arith beside the built-in one, on ops that have no native verifier. Then a dialect with nested
constraints, with and without their optimisation.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

ARITH = Path(__file__).resolve().parent.parent / "dialects/base/src/arith/arith.irdl"

GEO = """irdl.Dialect geo {
  irdl.Type point { irdl.Parameters (x: Any, y: Any) }
  irdl.Alias Real = AnyOf<f32, f64>
  irdl.Operation hull { irdl.Operands (points: Variadic<point<Real, Real>>) }
}"""


def arithmetic(dialect: str, count: int) -> str:
    names, lines = ["addi", "muli", "maxsi", "xori"], ["func.func @f(%v0: i64, %w0: vector<4xf32>) {"]
    for i in range(count // 2):
        lines.append(f"  %v{i + 1} = {dialect}.{names[i % 4]} %v{i}, %v0 : i64")
        lines.append(f"  %w{i + 1} = {dialect}.mulf %w{i}, %w0 : vector<4xf32>")
    return "\n".join([*lines, "  return", "}"])


def hulls(count: int) -> str:
    """Each op has too many operands for the verifier to remember its answer."""
    operands, types = ", ".join(["%p", "%q"] * 4), ", ".join(["!p", "!q"] * 4)
    aliases = "!p = !geo.point<f32, f32>\n!q = !geo.point<f32, f64>\n"
    body = f'  "geo.hull"({operands}) : ({types}) -> ()\n' * count
    return f"{aliases}func.func @f(%p: !p, %q: !q) {{\n{body}  return\n}}"


def verifier_ms(terrace: str, folder: Path, program: str, *flags: str) -> float:
    """The best of five runs, by the tool's own clock."""
    (folder / "input.mlir").write_text(program)
    command = [terrace, "opt", "input.mlir", "--mlir-timing", "--threads=1", "-o", "output.mlir", *flags]
    reports = [subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr for _ in range(5)]
    return 1000 * min(float(seconds) for report in reports for seconds in re.findall(r"([\d.]+) \(.*Verifier", report))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("terrace", type=Path)
    parser.add_argument("--ops", type=int, default=500_000)
    args = parser.parse_args()
    terrace = str(args.terrace.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        copy = ARITH.read_text().replace("irdl.Dialect arith {", "irdl.Dialect copy { irdl.OptionalHooks")
        (folder / "copy.irdl").write_text(copy)
        (folder / "geo.irdl").write_text(GEO)
        built_in = verifier_ms(terrace, folder, arithmetic("arith", args.ops))
        loaded = verifier_ms(terrace, folder, arithmetic("copy", args.ops), "--irdl-file=copy.irdl")
        print(f"arith: built in {built_in:.1f} ms, loaded {loaded:.1f} ms, ratio {loaded / built_in:.2f}")
        plain = verifier_ms(terrace, folder, hulls(args.ops), "--irdl-file=geo.irdl", "--no-irdl-optimize")
        optimized = verifier_ms(terrace, folder, hulls(args.ops), "--irdl-file=geo.irdl")
        print(f"nested constraints: as written {plain:.1f} ms, optimised {optimized:.1f} ms, {plain / optimized:.1f}x")


if __name__ == "__main__":
    main()
