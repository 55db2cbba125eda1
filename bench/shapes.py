"""Programs that are very large in one respect. Each function gives the lines of one, with about `n` parts."""

from collections.abc import Callable, Iterator

Lines = Iterator[str]
Shape = Callable[[int], Lines]


def main_of(body: Lines, result: str) -> Lines:
    yield "func.func @main(%x: i64, %c: i1) -> i64 {"
    yield "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index\n%v0 = arith.muli %x, %x : i64"
    yield from body
    yield f"return {result} : i64\n}}"


def ops(n: int) -> Lines:
    """Unused ops in one block."""
    return main_of((f"%k{i} = arith.constant {i} : i64" for i in range(n)), "%x")


def chain(n: int) -> Lines:
    """Each value is computed from the one before."""
    kinds = ["addi", "muli", "xori"]
    return main_of((f"%v{i + 1} = arith.{kinds[i % 3]} %v{i}, %x : i64" for i in range(n)), f"%v{n}")


def folds(n: int) -> Lines:
    """A chain that folds to one addition."""
    links = (f"%k{i} = arith.constant {i} : i64\n%v{i + 1} = arith.addi %v{i}, %k{i} : i64" for i in range(n // 2))
    return main_of(links, f"%v{n // 2}")


def uses(n: int) -> Lines:
    """One value, which is replaced, has all the uses."""

    def body() -> Lines:
        yield "%m = memref.alloca() : memref<i64>\n%same = arith.andi %x, %x : i64"
        yield from ("memref.store %same, %m[] : memref<i64>" for _ in range(n))
        yield "%r = memref.load %m[] : memref<i64>"

    return main_of(body(), "%r")


def casts(n: int) -> Lines:
    """A chain of casts there and back."""
    cast = "builtin.unrealized_conversion_cast"
    links = (f"%w{i} = {cast} %v{i} : i64 to f64\n%v{i + 1} = {cast} %w{i} : f64 to i64" for i in range(n // 2))
    return main_of(links, f"%v{n // 2}")


def functions(n: int) -> Lines:
    """Small functions, which one caller calls in turn."""
    for i in range(n):
        yield f"func.func private @f{i}(%a: i64) -> i64 {{\n%0 = arith.muli %a, %a : i64\nreturn %0 : i64\n}}"
    yield from main_of((f"%v{i + 1} = func.call @f{i}(%v{i}) : (i64) -> i64" for i in range(n)), f"%v{n}")


def calls(n: int) -> Lines:
    """Each function calls the one before."""
    yield "func.func private @f0(%a: i64) -> i64 {\nreturn %a : i64\n}"
    for i in range(n):
        yield f"func.func private @f{i + 1}(%a: i64) -> i64 {{\n%0 = call @f{i}(%a) : (i64) -> i64\nreturn %0 : i64\n}}"
    yield from main_of(iter([f"%r = func.call @f{n}(%x) : (i64) -> i64"]), "%r")


def blocks(n: int) -> Lines:
    """Each block passes a sum to the next."""
    links = (f"cf.br ^b{i}(%v{i} : i64)\n^b{i}(%a{i}: i64):\n%v{i + 1} = arith.addi %a{i}, %x : i64" for i in range(n))
    return main_of(links, f"%v{n}")


def jumps(n: int) -> Lines:
    """Empty blocks, each of which can be reached from the entry too."""

    def body() -> Lines:
        yield "cf.switch %x : i64, [default: ^b0"
        yield from (f", {i}: ^b{i}" for i in range(1, n))
        yield "]"
        yield from (f"^b{i}:\ncf.br ^b{i + 1}" for i in range(n))
        yield f"^b{n}:"

    return main_of(body(), "%x")


def exits(n: int) -> Lines:
    """Each block may leave for one last block."""

    def body() -> Lines:
        for i in range(n):
            yield f"%v{i + 1} = arith.muli %v{i}, %x : i64\n%c{i} = arith.cmpi eq, %v{i}, %x : i64"
            yield f"cf.cond_br %c{i}, ^last(%v{i} : i64), ^b{i}\n^b{i}:"
        yield "cf.br ^last(%x : i64)\n^last(%r: i64):"

    return main_of(body(), "%r")


def ladder(n: int) -> Lines:
    """Branches that may each change one variable."""

    def body() -> Lines:
        yield "%m = memref.alloca() : memref<i64>\nmemref.store %x, %m[] : memref<i64>"
        for i in range(n // 2):
            yield f"%a{i} = memref.load %m[] : memref<i64>\n%c{i} = arith.cmpi slt, %a{i}, %v0 : i64"
            yield f"cf.cond_br %c{i}, ^then{i}, ^next{i}\n^then{i}:\n%b{i} = arith.addi %a{i}, %x : i64"
            yield f"memref.store %b{i}, %m[] : memref<i64>\ncf.br ^next{i}\n^next{i}:"
        yield "%r = memref.load %m[] : memref<i64>"

    return main_of(body(), "%r")


def loops(n: int) -> Lines:
    """Loops and conditionals, one after another."""

    def body() -> Lines:
        yield "%end = arith.index_cast %x : i64 to index"
        for i in range(n // 2):
            yield f"%w{i} = scf.for %i = %zero to %end step %one iter_args(%a = %v{i}) -> i64 {{"
            yield "%t = arith.muli %x, %x : i64\n%b = arith.addi %a, %t : i64\nscf.yield %b : i64\n}"
            yield f"%v{i + 1} = scf.if %c -> i64 {{\n%b = arith.divui %w{i}, %x : i64\nscf.yield %b : i64"
            yield f"}} else {{\nscf.yield %w{i} : i64\n}}"

    return main_of(body(), f"%v{n // 2}")


def arguments(n: int) -> Lines:
    """A function that takes and returns very many values."""
    types, values = ", ".join(["i64"] * n), ", ".join(f"%a{i}" for i in range(n))
    yield f"func.func private @f({', '.join(f'%a{i}: i64' for i in range(n))}) -> ({types}) {{"
    yield f"return {values} : {types}\n}}"
    yield from main_of(iter([f"%r:{n} = func.call @f({', '.join(['%x'] * n)}) : ({types}) -> ({types})"]), "%r#0")


def attributes(n: int) -> Lines:
    """One op with very many attributes, each through an alias."""
    yield from (f"#m{i} = affine_map<(d) -> (d + {i})>" for i in range(n))
    entries = ", ".join(f"a.n{i} = #m{i}" for i in range(n))
    yield from main_of(iter([f"%r = arith.addi %x, %x {{{entries}}} : i64"]), "%r")


# Each with the size that it is tried at.
SHAPES: list[tuple[Shape, int]] = [
    *((shape, 1_000_000) for shape in (ops, chain, folds, uses, casts)),
    *((shape, 100_000) for shape in (functions, calls, blocks, jumps, exits, ladder, loops, arguments, attributes)),
]
