//! The folds of the ops that access buffers and tensors.

use terrace_dialects_core::memref::fold_casts;
use terrace_dialects_core::shaped::forgetful_cast_source;
use terrace_interfaces::{constant_int, constant_value};
use terrace_ir::{Ir, List, Op, Rewriter, Rewritten, TypedOp, Value};
use terrace_irdl::Natives;

use super::Constants;
use crate::vector::matching::{chain, dense_value, uniform_mask};
use crate::vector::shape::{dims, sizes_of};
use crate::vector::{Load, Mask, MaskedLoad, MaskedStore, Store, Transfer, TransferRead, TransferWrite};

pub(super) fn bind(natives: &mut Natives) {
    natives.fold(read_after_write);
    natives.fold(write_after_read);
    for name in [TransferRead::NAME, TransferWrite::NAME] {
        natives.fold_in_place_for(name, simplify_transfer);
    }
    for name in [Load::NAME, Store::NAME, MaskedLoad::NAME, MaskedStore::NAME] {
        natives.fold_in_place_for(name, |op: Op, rw| fold_casts(rw, op, None));
    }
}

/// Whether two transfers of the same type are known to touch different elements of their bases.
pub(in crate::vector) fn are_disjoint(ir: &Ir, a: Transfer, b: Transfer) -> bool {
    let range = |transfer: Transfer, dim: usize| {
        let (start, extent) = (constant_int(ir, transfer.indices(ir)[dim])?, transfer.extents(ir)[dim]);
        Some(start..start.checked_add(extent.size).filter(|_| !extent.is_scalable)?)
    };
    let is_apart = |dim| range(a, dim).zip(range(b, dim)).is_some_and(|(a, b)| a.end <= b.start || b.end <= a.start);
    a.vector(ir).ty(ir) == b.vector(ir).ty(ir) && (0..a.indices(ir).len()).any(is_apart)
}

/// Whether what `read` leaves out of `write` for its mask is what it pads with anyway.
fn pads_like_write(ir: &Ir, read: TransferRead, write: TransferWrite) -> bool {
    let written = dense_value(ir, write.value_to_store(ir)).and_then(|elements| elements.splat_value());
    let covers = write.mask(ir).is_none() || write.mask(ir) == read.mask(ir);
    covers && written.is_some() && written == constant_value(ir, read.padding(ir))
}

/// read(write(v, t, i), i) => v, also past writes to other places.
fn read_after_write(op: TransferRead, ir: &Ir, _: Constants) -> Option<Value> {
    let read = Transfer::Read(op);
    let last =
        chain(ir, op.base(ir), TransferWrite::base).find(|&last| !are_disjoint(ir, read, Transfer::Write(last)))?;
    let write = Transfer::Write(last);
    let is_enclosed = Mask::around(ir, op).is_some() || Mask::around(ir, last).is_some();
    let is_whole = (op.mask(ir).is_none() && last.mask(ir).is_none()) || pads_like_write(ir, op, last);
    (read.has_box_of(ir, write) && is_whole && !is_enclosed && !write.may_stick_out(ir)).then(|| write.vector(ir))
}

/// write(read(t, i), t, i) => t, and write(read(t), u) => t if both take the whole tensor.
fn write_after_read(op: TransferWrite, ir: &Ir, _: Constants) -> Option<Value> {
    let (read, write) = (Transfer::Read(op.value_to_store(ir).defined_by(ir)?), Transfer::Write(op));
    let source = read.base(ir);
    if op.result(ir)?.ty(ir) != source.ty(ir) || read.is_masked(ir) || write.is_masked(ir) {
        return None;
    }
    let is_whole = |transfer: Transfer| {
        transfer.permutation_map(ir).is_identity() && !transfer.may_stick_out(ir) && transfer.covers_base(ir)
    };
    let copies_all = is_whole(read) && is_whole(write) && !op.indices(ir).is_empty();
    (copies_all || (source == op.base(ir) && read.has_box_of(ir, write))).then_some(source)
}

fn simplify_transfer(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let transfer = Transfer::of(rw, op)?;
    prove_in_bounds(transfer, rw).or_else(|| drop_true_mask(transfer, rw)).or_else(|| bypass_cast(transfer, rw))
}

/// Marks the dimensions that constants keep in bounds, and those that repeat once all others are.
fn prove_in_bounds(op: Transfer, rw: &mut Rewriter) -> Option<Rewritten> {
    let (old, along, indices) = (op.in_bounds_flags(rw), op.base_dims(rw), op.indices(rw));
    let (lanes, limits) = (dims(op.vector(rw).ty(rw)), sizes_of(rw, op.base(rw)));
    let fits = |at: usize, dim: usize| {
        let start = constant_int(rw, indices[dim]).filter(|&start| start >= 0 && !lanes[at].is_scalable);
        start.and_then(|start| start.checked_add(lanes[at].size)).is_some_and(|end| end <= limits[dim])
    };
    let mut flags: List<bool> =
        (0..old.len()).map(|at| old[at] || along[at].is_some_and(|dim| fits(at, dim))).collect();
    if flags.iter().zip(&along).all(|(&flag, dim)| flag || dim.is_none()) {
        flags.fill(true);
    }
    (flags != old).then(|| op.set_in_bounds(rw, &flags))
}

fn drop_true_mask(op: Transfer, rw: &mut Rewriter) -> Option<Rewritten> {
    uniform_mask(rw, op.mask(rw)?)?.then(|| match op {
        Transfer::Read(read) => read.set_mask(rw, None),
        Transfer::Write(write) => write.set_mask(rw, None),
    })
}

/// transfer(cast(x)) => transfer(x), except for a write to a tensor, whose result has the type of the cast.
fn bypass_cast(op: Transfer, rw: &mut Rewriter) -> Option<Rewritten> {
    match op {
        Transfer::Read(read) if read.base(rw).ty(rw).is_tensor() => {
            let source = forgetful_cast_source(rw, read.base(rw))?;
            (source != read.base(rw)).then(|| read.set_base(rw, source))
        }
        _ => fold_casts(rw, *op, None),
    }
}
