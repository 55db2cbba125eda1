//! `tensor.pad` as an insertion into a tensor of the padding.

use terrace_dialects_base::arith;
use terrace_dialects_core::{shaped, tensor};
use terrace_interfaces::fold_new;
use terrace_ir::{DYNAMIC, List, Rewriter, Rewritten};

use crate::linalg::Fill;

/// pad(x) => insert_slice(x, fill(empty)), or into a `tensor.generate` if the padding depends on the indices.
#[doc(hidden)]
pub fn decompose_pad(op: tensor::Pad, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, ty) = (op.source(rw), op.result(rw).ty(rw));
    let (low, high, shape) = (op.mixed_low(rw), op.mixed_high(rw), ty.shape()?);
    let mut dynamic_sizes = List::new();
    for dimension in (0..shape.len()).filter(|&dimension| shape[dimension] == DYNAMIC) {
        let inner = shaped::dim_size(rw, source, dimension);
        let mut size = arith::index_value(rw, inner);
        for border in [low[dimension], high[dimension]] {
            let border = arith::index_value(rw, border);
            let sum = arith::AddI::create(rw, size, border);
            size = fold_new(rw, sum)[0];
        }
        dynamic_sizes.push(size);
    }
    let background = match op.hoist_padding(rw) {
        Some(value) => {
            let empty = tensor::Empty::create(rw, ty, &dynamic_sizes).result(rw);
            Fill::build(rw, value, empty).result(rw, 0)
        }
        None => {
            let generate = tensor::Generate::create(rw, ty, &dynamic_sizes);
            rw.move_blocks(op.body(rw), generate.body(rw), None);
            generate.result(rw)
        }
    };
    let slice = shaped::whole_slice(&shaped::mixed_sizes(rw, source)).with_offsets(low);
    let padded = tensor::InsertSlice::build(rw, source, background, &slice);
    Some(rw.replace(op, padded))
}
