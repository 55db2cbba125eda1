"""Builders, and dialects that Python defines."""

import pytest
import terrace
from terrace import Attribute, Builder, Type


def function(module: terrace.Op, inputs: list[str], result: str) -> terrace.Block:
    made = Builder(module.body).func.func(sym_name="main", function_type=f"({', '.join(inputs)}) -> {result}")
    return made.regions[0].add_block(*inputs)


def test_a_loop_is_built_and_runs() -> None:
    module = terrace.new_module()
    body = function(module, ["index"], "index")
    b = Builder(body)
    zero, one = (b.arith.constant(Attribute(number, "index")) for number in (0, 1))
    loop = b.scf.for_(zero, body.arguments[0], one, [zero], results=["index"])
    step = loop.regions[0].add_block("index", "index")
    inner = Builder(step)
    is_first = inner.arith.cmpi(lhs=step.arguments[0], rhs=zero, predicate="eq")
    inner.scf.yield_([inner.arith.select(is_first, one, inner.arith.addi(*step.arguments))])
    b.func.return_(loop.results)
    assert terrace.compile(module)(5) == 11


def test_properties_follow_their_constraints_and_types_are_inferred() -> None:
    module = terrace.new_module()
    body = function(module, ["tensor<2x3xf32>"], "tensor<3x2xi1>")
    b = Builder(body)
    flipped = b.stablehlo.transpose(body.arguments[0], permutation=[1, 0])
    b.func.return_(b.stablehlo.compare(flipped, flipped, comparison_direction="LT"))
    module.verify()
    assert "stablehlo.compare LT, %0, %0 : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<3x2xi1>" in str(module)
    assert flipped.op.location[0] == __file__


def test_branches_record_their_groups() -> None:
    module = terrace.new_module()
    entry = function(module, ["i1", "i32"], "i32")
    region = module.body.ops[0].regions[0]
    left, right = region.add_block("i32"), region.add_block()
    condition, number = entry.arguments
    Builder(entry).cf.cond_br(condition, [number], [], left, right)
    end = Builder(left).func.return_(left.arguments)
    Builder(right).copy(end, {left.arguments[0]: number})
    module.verify()
    assert "cf.cond_br %arg0, ^bb1(%arg1 : i32), ^bb2" in str(module)


def test_wrong_arguments_are_named() -> None:
    body = function(terrace.new_module(), ["i32"], "i32")
    b, x = Builder(body), body.arguments[0]
    with pytest.raises(TypeError, match="arith.addi needs 'rhs'"):
        b.arith.addi(x)
    with pytest.raises(TypeError, match=r"arith.addi\(lhs, rhs"):
        b.arith.addi(x, right=x)
    with pytest.raises(terrace.Error, match="'equal' is none of eq, ne"):
        b.arith.cmpi(x, x, "equal")
    with pytest.raises(terrace.Error, match="cannot infer"):
        b.arith.extsi(x)
    assert body.ops == []


def test_every_op_has_a_builder() -> None:
    b = Builder(terrace.new_module().body)
    for name in terrace.Context().dialects:
        dialect = getattr(b, name)
        assert all(callable(getattr(dialect, op)) for op in dir(dialect))


def geometry() -> terrace.Context:
    def wide(type: Type) -> bool:
        if type == Type("f80"):
            raise ZeroDivisionError
        return (type.width or 0) >= 32

    geo, context = terrace.Dialect("geo"), terrace.Context()
    geo.add_type("point", {"element": wide}, format="`<` $element `>`")
    geo.add_op(
        "midpoint",
        variables={"T": "!point"},
        operands={"a": "T", "b": "T"},
        results={"middle": "T"},
        properties={"weight": "Optional<F32Attr>"},
        traits=["Pure"],
        format="$a, $b : type($middle)",
        summary='The "middle"',
    )
    geo.load(context)
    return context


def test_a_generated_dialect_has_builders() -> None:
    module = terrace.new_module(context=geometry())
    body = function(module, ["!geo.point<f32>"] * 2, "!geo.point<f32>")
    b = Builder(body)
    middle = b.geo.midpoint(b=body.arguments[0], a=body.arguments[1], weight=2)
    b.func.return_(middle)
    assert str(middle.op).startswith("%0 = geo.midpoint %arg1, %arg0 {weight = 2.000000e+00 : f32}")
    assert (middle.type.kind, middle.type.parameters[0].value) == ("geo.point", Type("f32"))
    assert b.geo.midpoint.__doc__ == 'The "middle"'
    assert "geo" not in terrace.default_context().dialects


def test_a_constraint_is_a_python_function() -> None:
    context = geometry()
    with pytest.raises(terrace.Error, match="wide"):
        terrace.parse("func.func private @f(!geo.point<f16>)", context=context)
    with pytest.raises(ZeroDivisionError):
        terrace.parse("func.func private @f(!geo.point<f80>)", context=context)
    with pytest.raises(ZeroDivisionError):
        Type("!geo.point<f80>", context=context)
    assert terrace.parse("func.func private @f(!geo.point<f64>)", context=context).lookup("f")


def test_a_constraint_takes_arguments_on_many_threads() -> None:
    context = terrace.Context(threads=4)
    irdl = "irdl.Dialect t { irdl.Operation make { irdl.Results (r: multiple<8>) } }"
    assert context.load_irdl(irdl, constraints={"multiple": lambda type, n: type.width % n == 0}) == ["t"]
    body = "".join(f'%{n} = "t.make"() : () -> i{8 * n}\n' for n in range(1, 200))
    text = "".join(f"func.func @f{n}() {{ {body} return }}\n" for n in range(100))
    assert len(terrace.parse(text, context=context).body.ops) == 100
    with pytest.raises(terrace.Error, match="i81"):
        terrace.parse(text.replace("i80\n", "i81\n"), context=context)
