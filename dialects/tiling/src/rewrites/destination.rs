//! Ops that make a tensor, as ops that write into an empty one.

use terrace_dialects_base::arith;
use terrace_dialects_bufferization::bufferization::AllocTensor;
use terrace_dialects_core::{shaped, tensor};
use terrace_dialects_linalg::linalg::{self, Fill, Generic, Index};
use terrace_interfaces::{IteratorType, inline_region, reify_shape};
use terrace_ir::{AffineMap, Diagnostic, List, Op, Region, Rewriter, Value};

use super::shape_of;
use crate::indices::{dynamic_sizes, empty_of_type};
use crate::{Tile, atomically};

/// Creates the op that sets each element of `dest` to what `body` yields for its indices. It takes the body.
fn generate_into(rw: &mut Rewriter, body: Region, dest: Value) -> Op {
    let rank = shape_of(rw, dest).len();
    let (maps, kinds) = ([AffineMap::identity(rank as u32)], vec![IteratorType::Parallel; rank]);
    *Generic::build(rw, &[], &[dest], &maps, &kinds, |rw, _| {
        let indices: List<Value> = (0..rank).map(|counter| Index::create(rw, counter as i64).result(rw)).collect();
        inline_region(rw, body, rw.insertion_point().expect("it is in the body"), &indices)
    })
}

/// Creates the op that sets all of `dest` to the padding of `pad`, which loses its body.
pub(super) fn fill_with_padding(rw: &mut Rewriter, pad: tensor::Pad, dest: Value) -> Op {
    let Some(value) = pad.hoist_padding(rw) else { return generate_into(rw, pad.body(rw), dest) };
    *Fill::build(rw, value, dest)
}

pub(super) fn has_no_border(rw: &Rewriter, pad: tensor::Pad) -> bool {
    shaped::all_equal(rw, &pad.mixed_low(rw), 0) && shaped::all_equal(rw, &pad.mixed_high(rw), 0)
}

/// Where the source of `pad` lies in its result.
pub(super) fn interior(rw: &mut Rewriter, pad: tensor::Pad) -> Tile {
    Tile::new(&pad.mixed_low(rw), &shaped::mixed_sizes(rw, pad.source(rw)))
}

fn pad_into_empty(rw: &mut Rewriter, pad: tensor::Pad) -> Op {
    let (ty, source) = (pad.result(rw).ty(rw), pad.source(rw));
    let sizes = reify_shape(rw, pad.result(rw)).expect("the sizes of a padded tensor can be computed");
    if pad.nofold(rw) && has_no_border(rw, pad) {
        // An insertion of the whole would fold away, and the copy is all that the op is for.
        let sizes = dynamic_sizes(rw, ty, &sizes);
        let fresh = AllocTensor::create(rw, ty, &sizes, None, None).result(rw);
        return *linalg::Copy::build(rw, source, fresh);
    }
    let empty = empty_of_type(rw, ty, &sizes);
    let (background, place) = (fill_with_padding(rw, pad, empty).result(rw, 0), interior(rw, pad));
    *tensor::InsertSlice::build(rw, source, background, &place.to_slice())
}

fn insert_elements(rw: &mut Rewriter, op: Op) -> Op {
    let (ty, shape) = (op.result(rw, 0).ty(rw), shape_of(rw, op.result(rw, 0)));
    let mut last = *tensor::Empty::create(rw, ty, &[]);
    let longest = if op.operand_count(rw) == 0 { 0 } else { shape.iter().copied().max().unwrap_or(0) };
    let numbers: Vec<Value> = (0..longest).map(|number| arith::constant_index(rw, number)).collect();
    for (mut position, element) in op.operands(rw).into_iter().enumerate() {
        let mut indices = List::new();
        for &size in shape.iter().rev() {
            indices.insert(0, numbers[position % size as usize]);
            position /= size as usize;
        }
        last = *tensor::Insert::create(rw, element, last.result(rw, 0), &indices);
    }
    last
}

/// Replaces a `tensor.from_elements`, `tensor.generate` or `tensor.pad` with ops on destinations. Gives the last.
pub fn rewrite_in_destination_passing_style(rw: &mut Rewriter, op: Op) -> Result<Op, Diagnostic> {
    atomically(rw, op, |rw| {
        let last = if let Some(pad) = op.cast(rw) {
            pad_into_empty(rw, pad)
        } else if op.is::<tensor::Generate>(rw) {
            let empty = tensor::Empty::create(rw, op.result(rw, 0).ty(rw), &op.operands(rw)).result(rw);
            generate_into(rw, op.region(rw, 0), empty)
        } else if op.is::<tensor::FromElements>(rw) {
            insert_elements(rw, op)
        } else {
            return Err(op.error(rw, "is not a 'tensor.from_elements', a 'tensor.generate' or a 'tensor.pad'"));
        };
        rw.replace(op, last);
        Ok(last)
    })
}
