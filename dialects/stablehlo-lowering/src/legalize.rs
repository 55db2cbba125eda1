//! The pass: the order of its steps, and what it refuses.

use std::cell::RefCell;

use terrace_dialects_base::arith;
use terrace_dialects_core::tensor;
use terrace_ir::{Diagnostic, InsertionPoint, Ir, Op, Rewriter, Type, Value};
use terrace_passes::PassContext;

use crate::build::{Builder, wrapped_scalar};
use crate::source::Source;
use crate::{calls, ops, types};

const TARGET_DIALECTS: [&str; 8] = ["arith", "cf", "complex", "func", "linalg", "math", "scf", "tensor"];

/// Whether `op` belongs to stablehlo or chlo.
pub fn needs_lowering(ir: &Ir, op: Op) -> bool {
    let name = op.name(ir).as_str();
    name.starts_with("stablehlo.") || name.starts_with("chlo.")
}

fn remaining(ir: &Ir, root: Op) -> Vec<Op> {
    root.walk(ir).filter(|&op| needs_lowering(ir, op)).collect()
}

pub(crate) fn run(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let found = remaining(rw, root);
    if found.is_empty() {
        return Ok(());
    }
    if let Some(missing) = TARGET_DIALECTS.iter().find(|&&name| rw.context().dialect(name).is_none()) {
        return Err(root.error(rw, format!("cannot be lowered without the dialect '{missing}'")));
    }
    found.into_iter().for_each(|op| calls::expand(rw, op));
    for op in remaining(rw, root) {
        check(rw, op).map_err(|reason| op.error(rw, reason))?;
    }
    types::flatten_tuples(rw, root)?;
    calls::inline_into_computations(rw, root);
    // A rule may copy ops of a region into what it builds, and those are lowered in the next round.
    loop {
        let pending = remaining(rw, root);
        if pending.is_empty() {
            break;
        }
        for op in pending {
            if op.is_alive(rw) {
                lower(rw, op).map_err(|reason| op.error(rw, reason))?;
            }
        }
    }
    types::make_signless(rw, root);
    remove_leftovers(rw, root);
    Ok(())
}

/// Unwraps the scalars that were read before their producers were lowered, and erases the tensors that no rule needed.
fn remove_leftovers(rw: &mut Rewriter, root: Op) {
    for op in root.walk(rw).filter(|op| op.is::<tensor::Extract>(rw)).collect::<Vec<_>>() {
        if let Some(element) = wrapped_scalar(rw, op.operand(rw, 0)) {
            rw.replace(op, element);
        }
    }
    let is_source =
        |op: &Op| op.is::<tensor::FromElements>(rw) || op.is::<tensor::Empty>(rw) || op.is::<arith::Constant>(rw);
    let unused: Vec<Op> = root.walk(rw).filter(|op| is_source(op) && op.is_unused(rw)).collect();
    rw.erase_all(&unused);
}

/// Refuses an op that has no rule, or a type that the rules cannot take.
fn check(ir: &Ir, op: Op) -> Result<(), String> {
    let values = || op.iter_operands(ir).chain(op.iter_results(ir));
    values().try_for_each(|value| check_elements(value.ty(ir)))?;
    ops::check_supported(ir, op)?;
    values().try_for_each(|value| check_shape(value.ty(ir)))
}

fn check_elements(ty: Type) -> Result<(), String> {
    if let Some(members) = ty.as_tuple() {
        return members.iter().copied().try_for_each(check_elements);
    }
    let element = ty.element_or_self();
    let is_number = element.is_int_or_index() || element.is_float() || element.is_complex();
    if (ty.is_tensor() && is_number) || types::is_token(ty) {
        Ok(())
    } else if element.to_string().starts_with("!quant.") {
        Err(format!("cannot be lowered: quantized types such as '{element}' are not supported"))
    } else {
        Err(format!("cannot be lowered: values of type '{ty}' are not supported"))
    }
}

fn check_shape(ty: Type) -> Result<(), String> {
    const MOST_ELEMENTS: i64 = 1 << 48;
    if let Some(members) = ty.as_tuple() {
        return members.iter().copied().try_for_each(check_shape);
    }
    if ty.is_tensor() && !ty.has_static_shape() {
        return Err(format!("cannot be lowered: the shape of '{ty}' is not static"));
    }
    let count = ty.shape().unwrap_or_default().iter().fold(1i64, |count, &size| count.saturating_mul(size.max(1)));
    if count > MOST_ELEMENTS { Err(format!("cannot be lowered: '{ty}' is too large")) } else { Ok(()) }
}

fn lower(rw: &mut Rewriter, op: Op) -> Result<(), String> {
    let (types, location) = (op.result_types(rw), op.location(rw));
    let results: Result<Vec<Value>, String> = rw.at(InsertionPoint::Before(op), |rw| {
        rw.set_current_location(location);
        let shared = RefCell::new(rw);
        let tensors = ops::lower(&Source::new(Builder::new(&shared), op))?;
        Ok(tensors.iter().zip(types).map(|(tensor, ty)| tensor.viewed_as(ty)).collect())
    });
    let results = results?;
    rw.replace(op, &results[..]);
    Ok(())
}
