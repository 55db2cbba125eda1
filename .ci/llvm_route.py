"""Score the way out to LLVM: lower each case of the run suites, translate it, and run it with lli.

A case passes if it prints what the suite expects, by the suite's own rules.
"""

from __future__ import annotations

import argparse
import gzip
import importlib
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

SUITES = ["run-core", "run-structured"]
LIBRARIES = [f"libmlir_{name}_utils.so.22.1" for name in ("float16", "c_runner", "runner")]
TIME_LIMIT_S = 60
# An entry returns nothing, and lli exits with what the function that it starts returns.
START = '\ndefine i32 @"start.of.case"() {{\n  call void @"{entry}"()\n  ret i32 0\n}}\n'


class Failure(Exception):
    pass


def output_of(step: str, command: Sequence[str], given: bytes) -> bytes:
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=TIME_LIMIT_S)
    except subprocess.TimeoutExpired:
        raise Failure(f"{step}: no answer in {TIME_LIMIT_S} s") from None
    # lli only warns of debug information that it finds invalid.
    if done.returncode or (step == "lli" and done.stderr):
        raise Failure(f"{step}: exit {done.returncode}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def problem_of(case: dict[str, str], terrace: str, lli: Sequence[str], judges: ModuleType) -> str | None:
    lenient = "--allow-unregistered-dialect"
    try:
        lower = [terrace, "opt", lenient, "--lower-to-llvm", "--mlir-print-debuginfo"]
        lowered = output_of("lower", lower, case["input"].encode())
        llvm_ir = output_of("translate", [terrace, "translate", lenient, "--mlir-to-llvmir"], lowered)
        got = output_of("lli", lli, llvm_ir + START.format(entry=case["entry"]).encode()).decode(errors="replace")
    except Failure as failure:
        return str(failure)
    want, have = judges.printed(case["expect"]), judges.printed(got)
    if len(want) == len(have) and all(map(judges.near, want, have)):
        return None
    return f"wrong output\nexpected:\n{case['expect']}got:\n{got}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conformance", type=Path, help="the folder of the suites")
    parser.add_argument("terrace", help="the binary under test")
    parser.add_argument("--at-least", type=float, default=95, metavar="PERCENT", help="fail if a suite scores less")
    parser.add_argument("--only", default="", metavar="TEXT", help="run the cases whose id contains this")
    parser.add_argument("--verbose", action="store_true", help="give all of each failure, not its first line")
    args = parser.parse_args()

    sys.path.insert(0, str(args.conformance))
    sys.dont_write_bytecode = True
    judges = importlib.import_module("judges")
    folder = Path(subprocess.check_output(["llvm-config-22", "--libdir"], text=True).strip())
    lli = ["lli-22", "--entry-function=start.of.case", *(f"--dlopen={folder / name}" for name in LIBRARIES)]

    scores: list[float] = []
    for suite in SUITES:
        lines = gzip.decompress((args.conformance / "cases" / f"{suite}.jsonl.gz").read_bytes()).splitlines()
        cases = [case for case in map(json.loads, lines) if args.only in case["id"]]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            problems = list(pool.map(lambda case: problem_of(case, args.terrace, lli, judges), cases))
        for case, problem in zip(cases, problems, strict=True):
            if problem:
                print(f"  {case['id']}: {problem if args.verbose else problem.splitlines()[0]}")
        if cases:
            passed = problems.count(None)
            scores.append(100 * passed / len(cases))
            print(f"{suite + ' by lli':26}{passed:6} / {len(cases):<6}{scores[-1]:6.1f}%", flush=True)
    return int(not scores or min(scores) < args.at_least)


if __name__ == "__main__":
    sys.exit(main())
