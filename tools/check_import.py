#!/usr/bin/env python3
"""Check `terrace dialect import` against upstream's ODS files and mlir-opt.

Every dialect under the include directory must import and load. With --cases, a
gzipped file of JSON lines whose "input" is a valid program in the generic form:

- each program must verify with the imported dialects loaded;
- each tosa and gpu op whose format is purely declarative must print as mlir-opt
  prints it, and mlir-opt's text for it must read back as the same op.
"""

import argparse
import gzip
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

COMPARED = ("tosa", "gpu")
# Further ops are added to these from files that cannot be dumped together, so their programs stay unregistered.
EXTENDED = {"transform"}
SEPARATOR = "\n// -----\n"
DIALECT = re.compile(r"^def \w+\s*:\s*Dialect\s*{.*?let name\s*=\s*\"(\w+)\"", re.MULTILINE | re.DOTALL)
GENERIC_OP = re.compile(r'"(\w+\.[\w.]+)"\(')
VALUE = re.compile(r"%[\w.$-]+")
# The files of a dialect, where they are not all those in the folder that defines it.
FILES = {
    "builtin": ["BuiltinOps", "BuiltinTypes", "BuiltinAttributes"],
    "linalg": ["LinalgDoc"],
    "llvm": ["LLVMOps", "LLVMIntrinsicOps"],
    "nvvm": ["NVVMOps"],
    "rocdl": ["ROCDLOps"],
    "spirv": ["SPIRVOps"],
    "tosa": ["TosaOps"],
    "vcix": ["VCIXOps"],
    "xevm": ["XeVMOps"],
    "omp": ["OpenMPOps"],
    "acc": ["OpenACCOps"],
    "gpu": ["GPUOps"],
}


@dataclass(frozen=True)
class Tools:
    """The programs that are run, and where their files go."""

    terrace: str
    mlir_opt: str
    tblgen: str
    include: Path
    scratch: Path


def run(command: list[str], text: str = "") -> subprocess.CompletedProcess[str]:
    """Run `command` with `text` as its input."""
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def find_dialects(include: Path) -> dict[str, list[Path]]:
    """Give each dialect's name with the files that make it up."""
    found = {}
    for path in sorted((include / "mlir").rglob("*.td")):
        for name in DIALECT.findall(path.read_text()):
            listed = [path.with_name(f"{stem}.td") for stem in FILES.get(name, [])]
            beside = [
                file for file in sorted(path.parent.glob("*.td")) if not re.search("Bytecode|Pass|Interface", file.name)
            ]
            found[name] = listed or beside
    return found


def import_dialect(tools: Tools, name: str, files: list[Path], new_name: str) -> str | None:
    """Dump, import and load one dialect, and give what went wrong."""
    dump, irdl = (str(tools.scratch / f"{name}.{suffix}") for suffix in ("json", "irdl"))
    includes = "".join(f'include "{file}"\n' for file in files)
    steps = [
        ([tools.tblgen, f"-I{tools.include}", f"-I{files[0].parent}", "--dump-json", "-o", dump], includes),
        ([tools.terrace, "dialect", "import", dump, "--rename", new_name, "-o", irdl], ""),
        ([tools.terrace, "opt", f"--irdl-file={irdl}"], ""),
    ]
    for command, text in steps:
        result = run(command, text)
        if result.returncode != 0:
            return result.stderr
    return result.stderr if result.stderr.count(": warning: ") > 1 else None


def declarative_ops(tools: Tools, name: str) -> set[str]:
    """Give the ops of a dumped dialect whose format needs no C++."""
    records = json.loads((tools.scratch / f"{name}.json").read_text())
    ops = [records[op] for op in records["!instanceof"]["Op"]]
    return {f"{name}.{op['opName']}" for op in ops if "custom<" not in (op["assemblyFormat"] or "custom<")}


def lines_of(op: str, text: str) -> list[str]:
    """Give the lines that hold `op` in the custom form. Names of values come from C++, so they are left out."""
    holds_op = re.compile(rf"^\s*(%\S+(, %\S+)* = )?{re.escape(op)}(\s|$)")
    return [VALUE.sub("%", line.strip()) for line in text.splitlines() if holds_op.match(line)]


def prints_alike(op: str, ours: str, theirs: str, uses: int) -> bool:
    """Compare the lines of `op`. A parent's C++ may leave out a terminator that is only its name."""
    own, upstream = lines_of(op, ours), lines_of(op, theirs)
    spelt = [[line for line in lines if line != op] for lines in (own, upstream)]
    return len(own) == uses and bool(upstream) and set(own) >= set(upstream) and spelt[0] == spelt[1]


def with_lines(ours: str, theirs: str, ops: set[str]) -> str:
    """Give `ours` with upstream's line for each of `ops`, under our names of values."""
    pending = {op: iter([line for line in lines_of(op, theirs) if line != op]) for op in ops}
    lines = []
    for line in ours.splitlines():
        op = next((op for op in ops if op in line and lines_of(op, line) not in ([], [op])), None)
        lines.append(next(pending[op]).replace("%", "\0") if op else line)
        for name in VALUE.findall(line) if op else []:
            lines[-1] = lines[-1].replace("\0", name, 1)
    return "\n".join(lines)


def check_programs(tools: Tools, programs: list[str], loaded: list[str]) -> list[str]:
    """Verify `programs` under the `loaded` dialects, compare syntax with mlir-opt, and give the problems."""
    flags = ["--split-input-file", "--allow-unregistered-dialect"]
    opt = [tools.terrace, "opt", *flags, *(f"--irdl-file={tools.scratch / name}.irdl" for name in loaded)]
    generic = [*opt, "--mlir-print-op-generic"]
    verified = run(generic, SEPARATOR.join(programs))
    problems = [line for line in verified.stderr.splitlines() if "error: " in line]
    print(f"{len(programs)} programs verified under {len(loaded)} imported dialects: {len(problems)} errors")

    wanted = set().union(*(declarative_ops(tools, name) for name in COMPARED))
    text = SEPARATOR.join(program for program in programs if wanted.intersection(GENERIC_OP.findall(program)))
    counts = Counter(op for op in GENERIC_OP.findall(text) if op in wanted)
    local = "--mlir-print-local-scope"
    ours, theirs = run([*opt, local], text).stdout, run([tools.mlir_opt, *flags, local], text).stdout
    same = {op for op in counts if prints_alike(op, ours, theirs, counts[op])}
    problems += [f"{op} does not print as mlir-opt prints it" for op in sorted(counts.keys() - same)]
    print(f"{len(same)} of {len(counts)} declarative ops print as upstream, in {sum(counts[op] for op in same)} uses")

    expected, read = run(generic, text), run(generic, with_lines(ours, theirs, same))
    reads_back = read.returncode == 0 and read.stdout == expected.stdout
    print(f"upstream's syntax for them reads back {'as the same ops' if reads_back else 'differently'}")
    return problems + ([] if reads_back else [read.stderr[:2000]])


def main() -> int:
    """Run the checks, and give the exit status."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("terrace", help="the terrace binary")
    parser.add_argument("include", type=Path, help="the directory that holds mlir/IR/OpBase.td")
    parser.add_argument("--cases", type=Path, help="the programs to compare on")
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--tblgen", default="llvm-tblgen-22")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tools = Tools(arguments.terrace, arguments.mlir_opt, arguments.tblgen, arguments.include, Path(scratch))
        dialects = find_dialects(tools.include)
        built_in = {name for name in dialects if run([tools.terrace, "dialect", "doc", name]).returncode == 0}
        problems = [
            f"{name}: {problem}"
            for name, files in dialects.items()
            if (problem := import_dialect(tools, name, files, f"ods_{name}" if name in built_in else name))
        ]
        print(f"{len(dialects) - len(problems)} of {len(dialects)} dialects import and load")
        if arguments.cases and not problems:
            with gzip.open(arguments.cases, "rt") as lines:
                programs = [json.loads(line)["input"] for line in lines]
            problems = check_programs(tools, programs, sorted(dialects.keys() - built_in - EXTENDED))
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems or not dialects else 0


if __name__ == "__main__":
    sys.exit(main())
