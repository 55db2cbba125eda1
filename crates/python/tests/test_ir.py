"""Reading, walking, changing and printing."""

import gc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
import terrace
from terrace import Attribute, Builder, Type

SQUARE_SUM = """module {
  func.func @main(%arg0: i32, %arg1: i32) -> i32 {
    %0 = arith.addi %arg0, %arg1 : i32
    %1 = arith.muli %0, %0 : i32
    return %1 : i32
  }
}"""


def test_text_and_bytecode_round_trip(tmp_path: Path) -> None:
    module = terrace.parse(SQUARE_SUM)
    (tmp_path / "a.mlirbc").write_bytes(module.to_bytecode(version=1))
    assert str(terrace.load(tmp_path / "a.mlirbc")) == str(terrace.parse(module.to_bytecode())) == SQUARE_SUM
    assert '"arith.addi"(%arg0, %arg1)' in module.to_text(generic=True)


def test_walking() -> None:
    module = terrace.parse(SQUARE_SUM, name="sum.mlir")
    function = module.lookup("main")
    assert function is not None and function.parent == module
    add, multiply, _ = function.body.ops
    assert [op.name for op in function.walk()] == ["func.func", "arith.addi", "arith.muli", "func.return"]
    assert module.walk("arith.muli") == [multiply] == [add.next]
    assert add.operands == function.body.arguments
    assert add.result.users == [multiply, multiply] and add.result.type == Type("i32")
    assert add.location == ("sum.mlir", 3, 10)
    assert str(multiply) == "%1 = arith.muli %0, %0 : i32"
    assert len({add, multiply, multiply.operands[0].op}) == 2


def test_errors_carry_diagnostics() -> None:
    with pytest.raises(terrace.Error) as raised:
        terrace.parse("func.func @f() -> i32 {\n  return\n}", name="f.mlir")
    (diagnostic,) = raised.value.diagnostics
    assert (diagnostic.severity, diagnostic.location) == ("error", ("f.mlir", 2, 3))
    assert str(raised.value).startswith("f.mlir:2:3: error: 'func.return' op")
    with pytest.raises(terrace.Error, match="cannot read 'absent.mlir'"):
        terrace.load("absent.mlir")


def test_an_erased_op_raises() -> None:
    add, multiply, _ = terrace.parse(SQUARE_SUM).body.ops[0].body.ops
    result = multiply.result
    multiply.replace(add)
    assert not multiply.is_alive
    for use in (lambda: multiply.name, multiply.erase, lambda: result.type, lambda: add.set_operand(0, result)):
        with pytest.raises(terrace.Error, match="was erased"):
            use()


@pytest.mark.parametrize(
    "misuse",
    [
        lambda module, add: add.erase(),
        lambda module, add: module.erase(),
        lambda module, add: add.replace(add),
        lambda module, add: add.replace([]),
        lambda module, add: add.parent.move_before(add),
        lambda module, add: add.move_before(module),
        lambda module, add: add.set_operand(2, add.result),
        lambda module, add: add.set_operand(0, terrace.parse(SQUARE_SUM).walk()[2].result),
        lambda module, add: add.copy(),
        lambda module, add: Builder.before(add).create("arith.addj"),
        lambda module, add: Builder.before(add).create("arith.addi"),
    ],
)
def test_misuse_raises_and_changes_nothing(misuse: Callable[[terrace.Op, terrace.Op], object]) -> None:
    module = terrace.parse(SQUARE_SUM)
    with pytest.raises(terrace.Error):
        misuse(module, module.walk("arith.addi")[0])
    assert str(module) == SQUARE_SUM


def test_invalid_ir_prints_in_the_generic_form() -> None:
    module = terrace.parse(SQUARE_SUM)
    module.walk("arith.addi")[0].result.type = "f32"
    assert "(i32, i32) -> f32" in str(module)
    with pytest.raises(terrace.Error, match="arith.addi"):
        module.run("cse")


def test_nesting_is_limited() -> None:
    block = terrace.new_module().body
    with pytest.raises(terrace.Error, match="nest"):
        for _ in range(2000):
            block = Builder(block).builtin.module().regions[0].add_block()
    endless: list[object] = []
    endless.append(endless)
    with pytest.raises(terrace.Error, match="nest"):
        Attribute(endless)
    with pytest.raises(terrace.Error, match="nest"):
        Type("tuple<" * 100_000)


@pytest.mark.parametrize("value", [True, -3, 0.5, "text", b"\xff", [1, [2.0]], {"a": Type("f32")}])
def test_values_round_trip_through_attributes(value: object) -> None:
    assert Attribute.parse(str(Attribute(value))).value == value


def test_numbers_take_a_type() -> None:
    assert str(Attribute(255, "ui8")) == "255 : ui8"
    assert Attribute(2**100, "i128").value == 2**100
    with pytest.raises(terrace.Error):
        Attribute(256, "ui8")


def test_large_elements_outlive_their_module() -> None:
    weights = np.arange(100_000, dtype=np.float32).reshape(100, -1)
    module = terrace.new_module()
    constant = Builder(module.body).arith.constant(weights)
    assert constant.type.shape == (100, 1000)
    attribute = constant.op.attributes["value"]
    del module, constant
    gc.collect()
    np.testing.assert_array_equal(attribute.value, weights)
    np.testing.assert_array_equal(Attribute(np.ones((2, 2), bool)).value, np.ones((2, 2), bool))
