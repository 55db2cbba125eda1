//! Transfers as plain and masked loads and stores.

use terrace_dialects_base::arith;
use terrace_dialects_core::shaped::dim_size;
use terrace_dialects_structured::vector::shape::{Dim, dims, rank_of, vector_type};
use terrace_dialects_structured::vector::{CreateMask, Load, MaskedLoad, MaskedStore, Store, Transfer};
use terrace_interfaces::PatternSet;
use terrace_ir::{List, Rewriter, Rewritten};

use super::{add_for_transfers, has_contiguous_rows, moves_elements};
use crate::builders::{broadcast, folded};
use crate::masks::both;

/// Adds the pattern that turns transfers of at most `max_rank` dimensions into loads and stores, if they are in bounds
/// and run along the last dimensions of a buffer.
pub fn add_load_store_patterns(patterns: &mut PatternSet, max_rank: usize) {
    let lower =
        move |op: Transfer, rw: &mut Rewriter| (rank_of(rw, op.vector(rw)) <= max_rank).then(|| as_access(op, rw))?;
    add_for_transfers(patterns, "transfer_as_access", lower);
}

fn as_access(op: Transfer, rw: &mut Rewriter) -> Option<Rewritten> {
    let (base, indices, vector, mask) = (op.base(rw), op.indices(rw), op.vector(rw), op.mask(rw));
    let (ty, mut shape) = (vector.ty(rw), dims(vector.ty(rw)));
    op.permutation_map(rw).broadcast_results().into_iter().for_each(|dim| shape[dim] = Dim::UNIT);
    let loaded_type = vector_type(&shape, ty.element_or_self());
    let is_plain = op.permutation_map(rw).is_minor_identity_with_broadcasting() && !op.may_stick_out(rw);
    let fits =
        (moves_elements(rw, op) || base.ty(rw).element_type() == Some(loaded_type)) && shape.len() <= indices.len();
    (is_plain && fits && has_contiguous_rows(base.ty(rw)) && (mask.is_none() || shape.len() == 1)).then_some(())?;
    let Transfer::Read(read) = op else {
        match mask {
            Some(mask) => *MaskedStore::create(rw, base, &indices, mask, vector),
            None => *Store::create(rw, vector, base, &indices),
        };
        return Some(rw.erase(*op));
    };
    let loaded = match mask {
        Some(mask) => {
            let padding = broadcast(rw, read.padding(rw), loaded_type);
            MaskedLoad::create(rw, base, &indices, mask, padding).result(rw)
        }
        None => Load::create(rw, loaded_type, base, &indices).result(rw),
    };
    let result = broadcast(rw, loaded, ty);
    Some(rw.replace(read, result))
}

/// A row that may stick out of its buffer gets a mask instead.
pub(crate) fn mask_what_sticks_out(op: Transfer, rw: &mut Rewriter) -> Option<Rewritten> {
    let (base, &[Some(dim)]) = (op.base(rw), &op.base_dims(rw)[..]) else { return None };
    let is_row = dim + 1 == rank_of(rw, base) && has_contiguous_rows(base.ty(rw)) && moves_elements(rw, op);
    (is_row && op.may_stick_out(rw)).then_some(())?;
    let size = dim_size(rw, base, dim);
    let size = arith::index_value(rw, size);
    let room = arith::SubI::create(rw, size, op.indices(rw)[dim]);
    let bounds = List::from_elem(folded(rw, room), 1);
    let inside = CreateMask::create(rw, op.mask_type(rw), &bounds).result(rw);
    let mask = Some(both(rw, inside, op.mask(rw)));
    match op {
        Transfer::Read(read) => read.set_mask(rw, mask),
        Transfer::Write(write) => write.set_mask(rw, mask),
    };
    Some(op.set_in_bounds(rw, &[true]))
}
