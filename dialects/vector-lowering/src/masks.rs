//! The ops that make masks, and `vector.mask` around accesses.

use terrace_dialects_base::arith::{self, CmpIPredicate};
use terrace_dialects_structured::vector::shape::{dims, part_type, sizes};
use terrace_dialects_structured::vector::{ConstantMask, CreateMask, Gather, Mask, Step, Transfer};
use terrace_interfaces::PatternSet;
use terrace_ir::{ApInt, DenseElements, List, Mapping, Rewriter, Rewritten, Type, Value};

use crate::builders::{
    Window, broadcast, extract, filled, folded, inverse, piece_count, row_count, select, spread, stack,
};

/// Adds the patterns that turn `constant_mask` into constants, and `create_mask` into masks of rows.
pub fn add_mask_patterns(patterns: &mut PatternSet) {
    patterns.add(create_mask_by_rows);
    patterns.add(constant_mask_by_rows);
}

/// Adds the pattern that moves the mask of a `vector.mask` into the transfer or the gather that it holds.
pub fn add_masked_transfer_patterns(patterns: &mut PatternSet) {
    patterns.add(unmask_access);
}

fn create_mask_by_rows(op: CreateMask, rw: &mut Rewriter) -> Option<Rewritten> {
    let (ty, bounds) = (op.result(rw).ty(rw), op.bounds(rw));
    let (count, row_type) = (row_count(ty).filter(|_| bounds.len() > 1)?, part_type(ty, 1));
    let row = CreateMask::create(rw, row_type, &bounds[1..]).result(rw);
    let (none, start) = (filled(rw, row_type, 0), filled(rw, ty, 0));
    let result = stack(rw, start, count, |rw, at| {
        let at = arith::constant_index(rw, at);
        let is_set = arith::CmpI::create(rw, bounds[0], at, CmpIPredicate::Sgt).result(rw);
        select(rw, Some(is_set), row, none)
    });
    Some(rw.replace(op, result))
}

fn constant_mask_by_rows(op: ConstantMask, rw: &mut Rewriter) -> Option<Rewritten> {
    let (ty, bounds) = (op.result(rw).ty(rw), op.mask_dim_sizes(rw));
    let result = if bounds[0] == 0 || sizes(ty).is_empty() || bounds == sizes(ty) {
        filled(rw, ty, i64::from(bounds[0] != 0))
    } else if let [bound] = *bounds {
        let lanes = (0..piece_count(&dims(ty))?).map(|lane| ApInt::from_bool(lane < bound));
        arith::constant(rw, DenseElements::from_ints(ty, lanes, rw.blobs()).into())
    } else {
        row_count(ty)?;
        let row = ConstantMask::create(rw, part_type(ty, 1), &bounds[1..]).result(rw);
        let start = filled(rw, ty, 0);
        stack(rw, start, bounds[0], |_, _| row)
    };
    Some(rw.replace(op, result))
}

/// create_mask(n) => step < n, for a row or a single lane.
pub(crate) fn create_mask_by_comparison(op: CreateMask, rw: &mut Rewriter) -> Option<Rewritten> {
    let (ty, &[bound]) = (op.result(rw).ty(rw), &op.bounds(rw)[..]) else { return None };
    let index_type = ty.with_element_type(Type::index());
    let lanes = if sizes(ty).is_empty() { filled(rw, index_type, 0) } else { Step::create(rw, index_type).result(rw) };
    let bound = broadcast(rw, bound, index_type);
    let mask = arith::CmpI::create(rw, bound, lanes, CmpIPredicate::Sgt);
    Some(rw.replace(op, mask))
}

/// The lanes that are in both masks.
pub(crate) fn both(rw: &mut Rewriter, mask: Value, other: Option<Value>) -> Value {
    let Some(other) = other else { return mask };
    let and = arith::AndI::create(rw, mask, other);
    folded(rw, and)
}

/// The mask of a transfer under the shape of its vector.
fn mask_of_lanes(rw: &mut Rewriter, transfer: Transfer, mask: Value) -> Value {
    let (along, ty) = (transfer.base_dims(rw), transfer.vector(rw).ty(rw));
    let (moving, base_dims): (List<usize>, List<usize>) =
        along.iter().enumerate().filter_map(|(at, dim)| Some((at, (*dim)?))).unzip();
    let places: List<usize> = inverse(&base_dims).iter().map(|&at| moving[at]).collect();
    let mask = if places.is_empty() { extract(rw, mask, &[0]) } else { mask };
    spread(rw, mask, &places, &dims(ty))
}

fn unmask_access(op: Mask, rw: &mut Rewriter) -> Option<Rewritten> {
    let (inner, mask) = (op.masked_op(rw)?, op.mask(rw));
    if let Some(gather) = inner.cast::<Gather>(rw) {
        let mask = both(rw, mask, Some(gather.mask(rw)));
        let copy = rw.clone_op(gather, &mut Mapping::new()).cast::<Gather>(rw)?;
        copy.set_mask(rw, mask);
        return Some(rw.replace(op, copy));
    }
    let transfer =
        Transfer::of(rw, inner).filter(|transfer| !transfer.base(rw).ty(rw).element_or_self().is_vector())?;
    let mut window = Window::of(rw, transfer);
    window.mask = Some(both(rw, mask, window.mask));
    let Transfer::Read(read) = transfer else {
        let write = window.write(rw, transfer.vector(rw));
        return Some(rw.replace(op, write));
    };
    let mut vector = window.read(rw, read.vector(rw).ty(rw), read.padding(rw)).vector(rw);
    if let Some(passthru) = op.passthru(rw) {
        let lanes = mask_of_lanes(rw, transfer, mask);
        vector = select(rw, Some(lanes), vector, passthru);
    }
    Some(rw.replace(op, vector))
}
