//! Unsigned integers become signless, tokens become empty tensors, and bounds on shapes are dropped.
//!
//! While ops are lowered, casts join new values to old types. The last step retypes what only passes values on, such as
//! functions and loops, and so makes those casts needless.

use terrace_dialects_base::builtin::UnrealizedConversionCast as Cast;
use terrace_ir::{Attribute, AttributeKind, Ir, Op, Rewriter, Type, Value};

/// The dialects whose ops mean the same on signed and unsigned numbers.
const SIGN_AGNOSTIC: [&str; 6] = ["builtin.", "cf.", "func.", "ml_program.", "scf.", "tensor."];

pub(crate) fn is_token(ty: Type) -> bool {
    ty.as_dialect().is_some_and(|(def, _)| def.full_name().as_str() == "stablehlo.token")
}

/// What `ty` is after the lowering.
pub(crate) fn lowered(ty: Type) -> Type {
    if let Some(width) = ty.int_width().filter(|_| ty.is_integer()) {
        Type::int(width)
    } else if let Some(shape) = ty.shape().filter(|_| ty.is_tensor()) {
        let is_bound =
            |encoding: &Attribute| encoding.as_dialect().is_some_and(|it| it.0.dialect().as_str() == "stablehlo");
        Type::tensor_with_encoding(shape, lowered(ty.element_or_self()), ty.encoding().filter(|it| !is_bound(it)))
    } else if let Some(function) = ty.as_function() {
        let all = |types: &[Type]| types.iter().copied().map(lowered).collect::<Vec<_>>();
        Type::function(&all(function.inputs()), &all(function.results()))
    } else if is_token(ty) {
        Type::tensor(&[0], Type::int(1))
    } else {
        ty
    }
}

/// A type, or elements that share their data with the old ones.
fn lowered_attribute(attribute: Attribute) -> Attribute {
    match *attribute.kind() {
        AttributeKind::Type(ty) => Attribute::of_type(lowered(ty)),
        _ => crate::build::signless_elements(attribute),
    }
}

fn is_sign_agnostic(ir: &Ir, op: Op) -> bool {
    SIGN_AGNOSTIC.iter().any(|prefix| op.name(ir).as_str().starts_with(prefix))
}

/// Gives every value under `root` its lowered type. Ops that could tell the difference are joined by casts.
pub(crate) fn make_signless(rw: &mut Rewriter, root: Op) {
    let ops: Vec<Op> = root.walk(rw).collect();
    let (agnostic, others): (Vec<Op>, Vec<Op>) = ops.into_iter().partition(|&op| is_sign_agnostic(rw, op));
    let operand_types: Vec<_> = others.iter().map(|op| op.operand_types(rw)).collect();
    for &op in &agnostic {
        for value in defined_values(rw, op) {
            let ty = value.ty(rw);
            if lowered(ty) != ty {
                rw.set_type(value, lowered(ty));
            }
        }
        for slot in 0..op.properties(rw).len() {
            let old = op.property(rw, slot);
            if old.map(lowered_attribute) != old {
                rw.set_property(op, slot, old.map(lowered_attribute));
            }
        }
    }
    for (&op, types) in others.iter().zip(operand_types) {
        keep_types(rw, op, &types);
    }
    for op in agnostic {
        let is_unary_cast = op.is::<Cast>(rw) && op.operand_count(rw) == 1 && op.result_count(rw) == 1;
        if is_unary_cast && op.operand_types(rw) == op.result_types(rw) {
            rw.replace(op, op.operand(rw, 0));
        }
    }
}

fn defined_values(ir: &Ir, op: Op) -> Vec<Value> {
    let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
    op.iter_results(ir).chain(blocks.flat_map(|block| block.arguments(ir))).collect()
}

/// Casts the operands of `op` back to `operand_types`, and what it defines to the lowered types for retyped users.
fn keep_types(rw: &mut Rewriter, op: Op, operand_types: &[Type]) {
    for (position, &ty) in operand_types.iter().enumerate() {
        let operand = op.operand(rw, position);
        if operand.ty(rw) != ty {
            rw.focus(op);
            let cast = Cast::create(rw, &[ty], &[operand]).result(rw, 0);
            rw.set_operand(op, position, cast);
        }
    }
    for value in defined_values(rw, op) {
        let ty = lowered(value.ty(rw));
        if ty == value.ty(rw) {
            continue;
        }
        for used in value.uses(rw).collect::<Vec<_>>() {
            if is_sign_agnostic(rw, used.op()) && !used.op().is::<Cast>(rw) {
                rw.focus(used.op());
                let cast = Cast::create(rw, &[ty], &[value]).result(rw, 0);
                rw.set_operand(used.op(), used.position(), cast);
            }
        }
    }
}
