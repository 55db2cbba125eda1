//! Cutting one loop of an op in two.

use terrace_dialects_core::{require, tensor};
use terrace_interfaces::Folded;
use terrace_ir::{Diagnostic, Op, Rewriter};

use super::tile::written_parts;
use crate::indices::{is_zero, min, sub};
use crate::interface::{destinations, operands_into, required_tiling};
use crate::{Tile, atomically};

/// Replaces `op` with one for the first `count` iterations of the loop `counter`, and one for the rest. If either
/// is known to have none, `op` stays as the other.
pub fn split(rw: &mut Rewriter, op: Op, counter: usize, count: Folded) -> Result<[Option<Op>; 2], Diagnostic> {
    atomically(rw, op, |rw| {
        let model = required_tiling(rw, op)?;
        let extents = model.loop_sizes(rw, op);
        require!(op, rw, counter < extents.len(), "has no loop {counter}");
        require!(op, rw, count.constant_int(rw).is_none_or(|count| count >= 0), "cannot be split before its start");
        let point = min(rw, count, extents[counter]);
        let rest = sub(rw, extents[counter], point);
        if is_zero(rw, rest) || is_zero(rw, point) {
            return Ok(if is_zero(rw, rest) { [Some(op), None] } else { [None, Some(op)] });
        }
        let are_known = [point, rest].iter().all(|size| size.constant_int(rw).is_some());
        require!(op, rw, are_known || model.allows_empty_tiles(rw, op), "cannot be split where a part may be empty");
        let (mut head, mut tail) = (Tile::whole(&extents), Tile::whole(&extents));
        (head.sizes[counter], tail.offsets[counter], tail.sizes[counter]) = (point, point, rest);
        let (mut so_far, mut parts) = (destinations(rw, op)?, [None; 2]);
        for (part, tile) in parts.iter_mut().zip([head, tail]) {
            let tiled = model.build_tile(rw, op, &operands_into(rw, op, &so_far), &tile)?;
            let places = written_parts(rw, op, model, &tile)?;
            for ((whole, value), place) in so_far.iter_mut().zip(tiled.values).zip(places) {
                *whole = tensor::InsertSlice::build(rw, value, *whole, &place.to_slice()).result(rw);
            }
            *part = Some(tiled.op);
        }
        rw.replace(op, so_far);
        Ok(parts)
    })
}
