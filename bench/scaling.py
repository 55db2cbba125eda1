"""Times commands on programs that are very large in one respect, to show that nothing is quadratic."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from shapes import SHAPES

PASSES = [
    "canonicalize",
    "cse",
    "sccp",
    "inline",
    "symbol-dce",
    "remove-dead-values",
    "loop-invariant-code-motion",
    "control-flow-sink",
    "mem2reg",
    "int-range-optimizations",
    "lower-to-llvm",
]
INPUTS = ["--input=i64=3", "--input=i1=1"]
JOBS = {
    "text": ["opt"],
    "roundtrip": ["opt", "--verify-roundtrip"],
    **{name: ["opt", f"--{name}"] for name in PASSES},
    "interpret": ["run", "--interpret", *INPUTS],
    "run": ["run", *INPUTS],
}


def measure(command: list[str], limit: float) -> str:
    start = time.perf_counter()
    try:
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, timeout=limit)
    except subprocess.TimeoutExpired:
        return f"over {limit:g} s"
    seconds = f"{time.perf_counter() - start:.1f}"
    return f"{seconds} ({done.stderr.decode().split('error: ')[-1].splitlines()[:1]})" if done.returncode else seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("terrace")
    parser.add_argument("--scale", type=float, default=1, help="multiply each size by this")
    parser.add_argument("--limit", type=float, default=30, help="give up on a command after this many seconds")
    parser.add_argument("--shapes", nargs="+", choices=[shape.__name__ for shape, _ in SHAPES])
    parser.add_argument("--jobs", nargs="+", choices=list(JOBS), default=list(JOBS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input.mlir"
        for shape, size in SHAPES:
            if options.shapes and shape.__name__ not in options.shapes:
                continue
            count = int(size * options.scale)
            path.write_text("\n".join(shape(count)))
            commands = {job: [options.terrace, *JOBS[job], str(path)] for job in options.jobs}
            times = (f"{job} {measure(command, options.limit)}" for job, command in commands.items())
            print(f"{shape.__name__} × {count}: {', '.join(times)}", flush=True)


if __name__ == "__main__":
    main()
