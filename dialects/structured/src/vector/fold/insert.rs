//! The folds of the ops that put vectors together and take them apart.

use terrace_interfaces::Folded;
use terrace_interpreter::Layout;
use terrace_ir::{Attribute, Ir, List, Rewriter, Rewritten, Value};
use terrace_irdl::Natives;

use super::extract::with_constant_indices;
use super::{Constants, dense, poison};
use crate::vector::matching::{is_known, splatted};
use crate::vector::shape::{numbers, sizes_of};
use crate::vector::{FromElements, Insert, InsertStridedSlice, POISON_INDEX, ToElements, lanes};

/// Beyond this many elements, a constant is updated only if the old one is then dead.
const MAX_SHARED_CONSTANT: usize = 256;
/// Beyond this many, it never is.
const MAX_UPDATED_CONSTANT: usize = 1 << 20;

pub(super) fn bind(natives: &mut Natives) {
    natives.fold(fold_insert);
    natives.fold_in_place(insert_at_constant_or_over_insert);
    natives.fold(fold_insert_slice);
    natives.fold(fold_from_elements);
    natives.fold(fold_to_elements);
}

/// The constant `dest` with the constant value in place of the elements at `lanes`.
fn updated(ir: &Ir, dest: Value, constants: Constants, lanes: &Layout) -> Option<Folded> {
    let (part, whole) = (constants[0]?, constants[1]?.as_dense()?);
    let limit = if dest.single_use(ir).is_some() { MAX_UPDATED_CONSTANT } else { MAX_SHARED_CONSTANT };
    if whole.len() > limit || dest.ty(ir).is_scalable() {
        return None;
    }
    let mut elements: Vec<Attribute> = whole.iter().collect();
    match part.as_dense() {
        Some(part) => lanes::place(&mut elements, lanes, part.iter()),
        None => lanes::place(&mut elements, lanes, [as_number(part)?]),
    }
    Some(dense(ir, dest.ty(ir), elements).into())
}

pub(super) fn as_number(constant: Attribute) -> Option<Attribute> {
    (constant.as_int().is_some() || constant.as_float().is_some()).then_some(constant)
}

/// An insertion of a whole vector, at a poison index, or of one constant into another.
fn fold_insert(op: Insert, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (value, dest, position) = (op.value_to_store(ir), op.dest(ir), op.static_position(ir));
    if value.ty(ir) == dest.ty(ir) {
        return Some(value.into());
    }
    if position.contains(&POISON_INDEX) {
        return Some(poison().into());
    }
    let lanes = (is_known(position) && op.is_exact(ir)).then(|| lanes::part(sizes_of(ir, dest), position))?;
    updated(ir, dest, constants, &lanes)
}

/// Writes constant indices as numbers, and insert(a, insert(b, x, i), i) => insert(a, x, i)
fn insert_at_constant_or_over_insert(op: Insert, rw: &mut Rewriter) -> Option<Rewritten> {
    let (dest, position) = (op.dest(rw), op.position(rw));
    if let Some(position) = with_constant_indices(rw, &position, sizes_of(rw, dest)) {
        let (statics, values) = Folded::split(&position);
        op.set_dynamic_position(rw, &values);
        return Some(op.set_static_position(rw, &statics));
    }
    let earlier = dest.defined_by::<Insert>(rw).filter(|earlier| earlier.position(rw) == position)?.dest(rw);
    (earlier != dest).then(|| op.set_dest(rw, earlier))
}

/// An insertion of a whole vector, or of one constant into another.
fn fold_insert_slice(op: InsertStridedSlice, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (value, dest) = (op.value_to_store(ir), op.dest(ir));
    if value.ty(ir) == dest.ty(ir) {
        return Some(value.into());
    }
    updated(ir, dest, constants, &lanes::slice(sizes_of(ir, dest), &numbers(op.offsets(ir)), &op.box_sizes(ir)))
}

/// from_elements(to_elements(x)) => x, and a vector of constants is a constant.
fn fold_from_elements(op: FromElements, ir: &Ir, constants: Constants) -> Option<Folded> {
    let ty = op.dest(ir).ty(ir);
    if let Some(parts) = op.operand(ir, 0).defined_by::<ToElements>(ir)
        && parts.source(ir).ty(ir) == ty
        && parts.iter_results(ir).eq(op.iter_operands(ir))
    {
        return Some(parts.source(ir).into());
    }
    let elements: Vec<_> = constants.iter().map(|constant| as_number((*constant)?)).collect::<Option<_>>()?;
    Some(dense(ir, ty, elements).into())
}

/// to_elements(from_elements(a, b)) => a, b and to_elements(broadcast(a)) => a, a
fn fold_to_elements(op: ToElements, ir: &Ir, _: Constants) -> Option<List<Folded>> {
    match op.source(ir).defined_by::<FromElements>(ir) {
        Some(parts) => Some(parts.iter_operands(ir).map(Folded::Value).collect()),
        None => Some(List::from_elem(splatted(ir, op.source(ir))?.into(), op.result_count(ir))),
    }
}
