//! Patterns for the ops that access buffers and tensors.

use terrace_dialects_core::shaped::{all_equal, same_indices, slice_of};
use terrace_dialects_core::tensor::{ExtractSlice, InsertSlice};
use terrace_interfaces::PatternSet;
use terrace_ir::{Attribute, Ir, List, Op, OpState, Rewriter, Rewritten, TypedOp, Value};

use crate::vector::fold::are_disjoint;
use crate::vector::matching::{chain, dense_value, uniform_mask};
use crate::vector::shape::{dims, rank_of, vector_type};
use crate::vector::verify::broken_access_rule;
use crate::vector::{
    Broadcast, CompressStore, ExpandLoad, Gather, Load, Mask, MaskedLoad, MaskedStore, Scatter, Step, Store, Transfer,
    TransferRead, TransferWrite, Transpose,
};

pub(super) fn populate(patterns: &mut PatternSet) {
    for name in [MaskedLoad::NAME, ExpandLoad::NAME] {
        patterns.add_for(name, load_all_or_nothing);
    }
    for name in [MaskedStore::NAME, CompressStore::NAME] {
        patterns.add_for(name, store_all_or_nothing);
    }
    patterns.add(simple_gather);
    patterns.add(simple_scatter);
    patterns.add(rearranged_read_after_write);
    patterns.add(write_after_write);
    patterns.add(write_into_slice);
}

/// The buffer, indices and vector of a masked access, and whether its mask is all true rather than all false.
fn uniform_access(ir: &Ir, op: Op) -> Option<(Value, List<Value>, Value, bool)> {
    let [base, ref indices @ .., mask, vector] = op.operands(ir)[..] else { return None };
    let is_all = uniform_mask(ir, mask)?;
    let is_plain = op.is::<MaskedLoad>(ir) || op.is::<MaskedStore>(ir) || rank_of(ir, vector) == 1;
    let can_access = is_plain && broken_access_rule(base.ty(ir), vector.ty(ir)).is_none();
    (can_access || !is_all).then(|| (base, indices.into(), vector, is_all))
}

/// maskedload(true) => load, and maskedload(false, x) => x
fn load_all_or_nothing(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (base, indices, other, is_all) = uniform_access(rw, op)?;
    let ty = other.ty(rw);
    let vector = if is_all { Load::create(rw, ty, base, &indices).result(rw) } else { other };
    Some(rw.replace(op, vector))
}

/// maskedstore(true) => store, and maskedstore(false) goes.
fn store_all_or_nothing(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (base, indices, vector, is_all) = uniform_access(rw, op)?;
    if is_all {
        Store::create(rw, vector, base, &indices);
    }
    Some(rw.erase(op))
}

/// Whether `base` is a buffer and `indices` are 0, 1, 2 and so on.
fn is_contiguous(ir: &Ir, base: Value, indices: Value) -> bool {
    let counts_up = |elements: terrace_ir::DenseElements| {
        elements.iter().zip(0..).all(|(index, lane)| index.as_i64() == Some(lane))
    };
    let is_row = base.ty(ir).is_memref() && rank_of(ir, indices) == 1 && !indices.ty(ir).is_scalable();
    is_row && (indices.defined_by::<Step>(ir).is_some() || dense_value(ir, indices).is_some_and(counts_up))
}

/// gather(false, x) => x, and gather(step) => maskedload
fn simple_gather(op: Gather, rw: &mut Rewriter) -> Option<Rewritten> {
    let (base, offsets, mask, other) = (op.base(rw), op.offsets(rw), op.mask(rw), op.pass_thru(rw));
    if Mask::around(rw, op).is_some() {
        return None;
    }
    if uniform_mask(rw, mask) == Some(false) {
        return Some(rw.replace(op, other));
    }
    let load = is_contiguous(rw, base, op.indices(rw)).then(|| MaskedLoad::create(rw, base, &offsets, mask, other))?;
    Some(rw.replace(op, load))
}

/// scatter(false) goes, and scatter(step) => maskedstore
fn simple_scatter(op: Scatter, rw: &mut Rewriter) -> Option<Rewritten> {
    let (base, offsets, mask, vector) = (op.base(rw), op.offsets(rw), op.mask(rw), op.value_to_store(rw));
    let is_empty = uniform_mask(rw, mask) == Some(false);
    if let Some(result) = op.result(rw) {
        return (is_empty && result.ty(rw) == base.ty(rw)).then(|| rw.replace(op, base));
    }
    if !is_empty {
        is_contiguous(rw, base, op.indices(rw)).then(|| MaskedStore::create(rw, base, &offsets, mask, vector))?;
    }
    Some(rw.erase(op))
}

/// read(write(v, t, i), i) => transpose(broadcast(v)), if both have the same box.
fn rearranged_read_after_write(op: TransferRead, rw: &mut Rewriter) -> Option<Rewritten> {
    let (read, write) = (Transfer::Read(op), Transfer::Write(op.base(rw).defined_by(rw)?));
    let (read_dims, written_dims) = (read.base_dims(rw), write.base_dims(rw));
    let (ty, written) = (read.vector(rw).ty(rw), write.vector(rw));
    let is_plain = |transfer: Transfer| !transfer.is_masked(rw) && !transfer.may_stick_out(rw);
    let is_same_box = read.indices(rw) == write.indices(rw)
        && read.extents(rw) == write.extents(rw)
        && read_dims.iter().flatten().count() == written_dims.len();
    let has_numbers = [ty, written.ty(rw)].iter().all(|ty| ty.element_type() == op.base(rw).ty(rw).element_type());
    if !is_plain(read) || !is_plain(write) || !is_same_box || !has_numbers || read_dims.is_empty() {
        return None;
    }
    let added = read_dims.len() - written_dims.len();
    let mut new_dims = 0..added;
    let source_of = |dim: &Option<usize>| match dim {
        Some(_) => Some((added + written_dims.iter().position(|written| written == dim)?) as i64),
        None => new_dims.next().map(|at| at as i64),
    };
    let permutation: List<i64> = read_dims.iter().map(source_of).collect::<Option<_>>()?;
    let mut repeated = dims(ty);
    permutation.iter().zip(dims(ty)).for_each(|(&at, dim)| repeated[at as usize] = dim);
    let broadcast = Broadcast::create(rw, vector_type(&repeated, ty.element_or_self()), written).vector(rw);
    let transposed = Transpose::build(rw, broadcast, &permutation);
    Some(rw.replace(op, transposed))
}

/// write(b, write(a, t, i), i) => write(b, t, i), also past writes to other places that nothing else sees.
fn write_after_write(op: TransferWrite, rw: &mut Rewriter) -> Option<Rewritten> {
    let (write, mut later) = (Transfer::Write(op), op);
    let is_passed = |earlier: TransferWrite| {
        are_disjoint(rw, write, Transfer::Write(earlier))
            && earlier.iter_results(rw).all(|tensor| tensor.single_use(rw).is_some())
    };
    let earlier = chain(rw, op.base(rw), TransferWrite::base).find(|&earlier| {
        let passes = is_passed(earlier);
        later = if passes { earlier } else { later };
        !passes
    })?;
    let is_hidden = write.has_box_of(rw, Transfer::Write(earlier)) && op.mask(rw) == earlier.mask(rw);
    let base = earlier.base(rw);
    (is_hidden && Mask::around(rw, op).is_none() && base != later.base(rw)).then(|| later.set_base(rw, base))
}

/// insert_slice(extract_slice(write(v, t)), u) => insert_slice(write(v, extract_slice(u)), u), if v covers t, so that
/// u can be updated in place.
fn write_into_slice(op: InsertSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let only_here = |value: Value| value.single_use(rw).map(|_| value);
    let corner = only_here(op.source(rw))?.defined_by::<ExtractSlice>(rw)?;
    let write = Transfer::Write(only_here(corner.source(rw))?.defined_by(rw)?);
    let (taken, target, ty) = (slice_of(rw, corner), slice_of(rw, op), op.source(rw).ty(rw));
    let rank = write.base_dims(rw).len();
    let is_dense = all_equal(rw, taken.strides(), 1) && all_equal(rw, target.strides(), 1);
    let is_corner = all_equal(rw, taken.offsets(), 0) && same_indices(rw, taken.sizes(), target.sizes());
    let is_filled =
        write.covers_base(rw) && !write.is_masked(rw) && ty.rank() == Some(rank) && taken.sizes().len() == rank;
    if !is_dense || !is_corner || !is_filled {
        return None;
    }
    let (dest, mut state) = (op.dest(rw), OpState::like(rw, *write));
    state.operands_mut()[1] = ExtractSlice::build_as(rw, ty, dest, &target).result(rw);
    state.result_types_mut()[0] = ty;
    state.set_attribute("in_bounds", Attribute::array(&vec![Attribute::bool(false); rank]));
    let written = rw.create(&state).result(rw, 0);
    Some(op.set_source(rw, written))
}
