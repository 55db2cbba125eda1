"""Pipelines, and Python functions as patterns, passes and attribute rules."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import terrace
from terrace import Attribute, Builder, Op, Value

DOUBLE = """func.func @main(%x: i32) -> i32 {
  %0 = arith.addi %x, %x {cost = 3} : i32
  return %0 : i32
}"""


@terrace.pattern("arith.addi")
def doubling_is_a_shift(op: Op) -> Value | None:
    if op.operands[0] != op.operands[1]:
        return None
    b = Builder.before(op)
    return b.arith.shli(op.operands[0], b.arith.constant(Attribute(1, op.result.type)))


def names(module: Op) -> list[str]:
    return [op.name for op in module.body.ops[0].body.ops]


@pytest.mark.parametrize("pipeline", ["canonicalize", "func.func(canonicalize)", "builtin.module(canonicalize,cse)"])
def test_pipelines(pipeline: str) -> None:
    module = terrace.parse(DOUBLE.replace("addi", "andi"))
    assert module.run(pipeline) == []
    assert names(module) == ["func.return"]


def test_an_unknown_pass_is_refused() -> None:
    with pytest.raises(terrace.Error, match="did you mean 'cse'"):
        terrace.parse(DOUBLE).run("csee")


def test_a_pattern() -> None:
    module = terrace.parse(DOUBLE)
    assert module.apply_patterns(doubling_is_a_shift)
    assert names(module) == ["arith.constant", "arith.shli", "func.return"]
    assert not module.apply_patterns(doubling_is_a_shift)


def test_a_pattern_that_raises_is_undone() -> None:
    @terrace.pattern("arith.addi")
    def fails(op: Op) -> None:
        op.replace(op.operands[0])
        raise KeyError("late")

    module = terrace.parse(DOUBLE)
    with pytest.raises(KeyError, match="late"):
        module.apply_patterns(fails)
    assert str(module) == str(terrace.parse(DOUBLE))


def test_a_nested_pass_sees_each_function_itself() -> None:
    filler = "%c = arith.constant 0 : i32\n" + "".join(f"%v{n} = arith.subi %x, %c : i32\n" for n in range(3000))
    module = terrace.parse("".join(DOUBLE.replace("main", f"f{n}").replace("{\n", "{\n" + filler) for n in range(4)))
    seen = []

    def shift(function: Op) -> None:
        seen.append(function)
        function.apply_patterns(doubling_is_a_shift)

    module.run("func.func(shift)", passes={"shift": shift})
    assert seen == module.body.ops
    assert len(module.walk("arith.shli")) == 4


def test_the_result_of_a_pass_is_verified() -> None:
    with pytest.raises(terrace.Error, match="after pass 'python'"):
        terrace.parse(DOUBLE).run(lambda module: module.walk("func.return")[0].erase())


def test_a_module_in_a_pass_is_closed_to_other_threads_and_pipelines() -> None:
    def meddle(module: Op) -> None:
        with ThreadPoolExecutor() as pool, pytest.raises(terrace.Error, match="in use"):
            pool.submit(module.walk).result()
        module.run("cse")

    with pytest.raises(terrace.Error, match="in use"):
        terrace.parse(DOUBLE).run(meddle)


def test_attribute_rules() -> None:
    def rewrite(module: Op) -> None:
        module.apply_patterns(doubling_is_a_shift)

    def cheaper(value: Attribute, old: Op, new: Op) -> int:
        assert (old.name, new.name) == ("arith.addi", "arith.shli")
        return value.value - 1

    module = terrace.parse(DOUBLE)
    module.run(rewrite, attribute_rules={"cost": "block"})
    assert names(module) == ["arith.addi", "func.return"]
    module.run(rewrite, attribute_rules={"cost": cheaper})
    assert module.walk("arith.shli")[0].attributes["cost"].value == 2
    with pytest.raises(terrace.Error, match="cannot change"):
        terrace.parse(DOUBLE).run(rewrite, attribute_rules={"cost": lambda _, old, new: new.set_attribute("a", 1)})
