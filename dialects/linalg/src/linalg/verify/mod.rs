//! What the structured ops demand beyond their interfaces.

mod contraction;
mod relayout;
mod winograd;

use terrace_interfaces::{Structured, indexed_element, indexed_shape, is_indexed};
use terrace_ir::{Diagnostic, Ir, List, Op, Type, Value, shapes_compatible};
use terrace_irdl::Natives;

use super::permutation::{are_distinct_below, complement, pick, positions};
use super::{Broadcast, Fill, Index, Map, Reduce, Softmax, Transpose, Yield};

type Verdict = Result<(), Diagnostic>;

pub(super) fn bind(natives: &mut Natives) {
    contraction::bind(natives);
    winograd::bind(natives);
    natives.verifier("verify_relayout", relayout::verify);
    natives.verifier("verify_yield", verify_yield);
    natives.verifier("verify_index", verify_index);
    natives.verifier("verify_fill", verify_fill);
    natives.verifier("verify_map", verify_map);
    natives.verifier("verify_reduce", verify_reduce);
    natives.verifier("verify_transpose", verify_transpose);
    natives.verifier("verify_broadcast", verify_broadcast);
    natives.verifier("verify_softmax", verify_softmax);
}

fn shape(ir: &Ir, value: Value) -> &'static [i64] {
    indexed_shape(value.ty(ir))
}

/// Fails unless `value`, which is the `role` of `op`, has the sizes `expected`.
fn expect_shape(ir: &Ir, op: Op, role: &str, value: Value, expected: &[i64]) -> Verdict {
    let ty = value.ty(ir);
    if shape(ir, value) != expected {
        return Err(op.error(ir, format!("expected the {role} to be '{}', but it is '{ty}'", with_sizes(ty, expected))));
    }
    Ok(())
}

/// Like [`expect_shape`], but a dynamic size matches any other.
fn expect_compatible_shape(ir: &Ir, op: Op, role: &str, value: Value, expected: &[i64]) -> Verdict {
    let ty = value.ty(ir);
    if shapes_compatible(ty, with_sizes(ty, expected)) { Ok(()) } else { expect_shape(ir, op, role, value, expected) }
}

fn with_sizes(ty: Type, sizes: &[i64]) -> Type {
    if ty.is_memref() { Type::memref(sizes, ty.element_or_self()) } else { Type::tensor(sizes, ty.element_or_self()) }
}

fn structured_parent(ir: &Ir, op: Op) -> Result<(Op, &'static dyn Structured), Diagnostic> {
    let parent = op.parent_op(ir).and_then(|parent| Some((parent, parent.interface::<dyn Structured>(ir)?)));
    parent.ok_or_else(|| op.error(ir, "expected to be directly inside a structured op"))
}

fn verify_yield(op: Yield, ir: &Ir) -> Verdict {
    let (parent, model) = structured_parent(ir, *op)?;
    let expected: List<Type> = model.inits(ir, parent).iter().map(|init| indexed_element(init.ty(ir))).collect();
    let given = op.operand_types(ir);
    if given != expected {
        return Err(op.error(ir, format!("gives {given:?}, but the outputs have elements of {expected:?}")));
    }
    Ok(())
}

fn verify_index(op: Index, ir: &Ir) -> Verdict {
    let (parent, model) = structured_parent(ir, *op)?;
    let loops = model.iterator_types(ir, parent).len();
    if op.dim(ir) as usize >= loops {
        return Err(op.error(ir, format!("reads the counter of loop {}, but there are {loops} loops", op.dim(ir))));
    }
    Ok(())
}

fn verify_fill(op: Fill, ir: &Ir) -> Verdict {
    let (&[value], &[output]) = (&op.inputs(ir)[..], &op.outputs(ir)[..]) else {
        return Err(op.error(ir, "expected one value and one output"));
    };
    let (ty, element) = (value.ty(ir), output.ty(ir).element_or_self());
    if is_indexed(ty) || ty != element {
        return Err(op.error(ir, format!("expected a scalar of the output's element type '{element}', but got '{ty}'")));
    }
    Ok(())
}

fn verify_map(op: Map, ir: &Ir) -> Verdict {
    op.inputs(ir).iter().try_for_each(|&input| expect_shape(ir, *op, "input", input, shape(ir, op.init(ir))))
}

fn verify_reduce(op: Reduce, ir: &Ir) -> Verdict {
    let (inputs, dimensions) = (op.inputs(ir), op.dimensions(ir));
    let sizes = shape(ir, *inputs.first().ok_or_else(|| op.error(ir, "expected at least one input"))?);
    if !dimensions.is_sorted() || !are_distinct_below(dimensions, sizes.len()) {
        return Err(
            op.error(ir, format!("expected increasing dimensions below {}, but got {dimensions:?}", sizes.len()))
        );
    }
    inputs.iter().try_for_each(|&input| expect_shape(ir, *op, "input", input, sizes))?;
    let kept = pick(sizes, &complement(&positions(dimensions), sizes.len()));
    op.inits(ir).iter().try_for_each(|&init| expect_shape(ir, *op, "output", init, &kept))
}

fn verify_transpose(op: Transpose, ir: &Ir) -> Verdict {
    let (sizes, order) = (shape(ir, op.input(ir)), op.permutation(ir));
    if order.len() != sizes.len() || !are_distinct_below(order, sizes.len()) {
        return Err(op.error(ir, format!("expected a permutation of {} dimensions, but got {order:?}", sizes.len())));
    }
    expect_shape(ir, *op, "output", op.init(ir), &pick(sizes, &positions(order)))
}

fn verify_broadcast(op: Broadcast, ir: &Ir) -> Verdict {
    let (sizes, added) = (shape(ir, op.init(ir)), op.dimensions(ir));
    if !are_distinct_below(added, sizes.len()) {
        return Err(op.error(ir, format!("expected distinct dimensions below {}, but got {added:?}", sizes.len())));
    }
    expect_shape(ir, *op, "input", op.input(ir), &pick(sizes, &complement(&positions(added), sizes.len())))
}

fn verify_softmax(op: Softmax, ir: &Ir) -> Verdict {
    let (input, output, dimension) = (op.input(ir).ty(ir), op.output(ir).ty(ir), op.dimension(ir));
    let Some(rank) = input.rank().filter(|_| output.rank().is_some() && shapes_compatible(input, output)) else {
        return Err(op.error(ir, format!("expected ranked operands of one shape, but got '{input}' and '{output}'")));
    };
    if !are_distinct_below(&[dimension], rank) {
        return Err(op.error(ir, format!("expected a dimension below {rank}, but got {dimension}")));
    }
    Ok(())
}
