//! Letting transfers do the work of `tensor.pad`.

use terrace_dialects_core::shaped::all_equal;
use terrace_dialects_core::tensor::{InsertSlice, Pad};
use terrace_dialects_linalg::linalg::decompose_pad;
use terrace_dialects_structured::vector::shape::{dims, sizes, vector_type};
use terrace_dialects_structured::vector::{Transfer, TransferRead};
use terrace_dialects_vector_lowering::builders::Window;
use terrace_interfaces::PatternSet;
use terrace_ir::{AffineMap, Rewriter, Rewritten, Value};

use crate::copies::{insertion_window, padding_of};

/// Adds the patterns that merge a `tensor.pad` into the reads and insertions that use it, and turn any other into a
/// fill and an insertion.
pub fn add_padding_patterns(patterns: &mut PatternSet) {
    patterns.add(pad_into_user).set_benefit(2);
    patterns.add(decompose_pad);
}

fn pad_into_user(op: Pad, rw: &mut Rewriter) -> Option<Rewritten> {
    let padded = op.result(rw);
    all_equal(rw, &op.mixed_low(rw), 0).then_some(())?;
    padded.users(rw).collect::<Vec<_>>().into_iter().find_map(|user| {
        rw.attempt(|rw| {
            let padding = padding_of(rw, op)?;
            rw.position_before(user);
            match user.cast(rw) {
                Some(read) => read_unpadded(rw, read, op.source(rw), padding),
                None => insert_unpadded(rw, user.cast(rw)?, op, padding),
            }
        })
    })
}

/// read(pad(x, p)) => read(x, p), which may stick out.
fn read_unpadded(rw: &mut Rewriter, op: TransferRead, source: Value, padding: Value) -> Option<Rewritten> {
    let read = Transfer::Read(op);
    // Only a dimension that the vector runs along can stick out.
    let is_kept = |dim: usize| {
        read.base_dims(rw).contains(&Some(dim)) || {
            let size = sizes(source.ty(rw))[dim];
            size >= 0 && size == sizes(op.base(rw).ty(rw))[dim]
        }
    };
    (!read.is_masked(rw) && !read.may_stick_out(rw) && (0..read.indices(rw).len()).all(is_kept)).then_some(())?;
    op.set_base(rw, source);
    op.set_padding(rw, padding);
    Some(read.set_in_bounds(rw, &vec![false; read.base_dims(rw).len()]))
}

/// insert_slice(pad(x, p), t) => write(read(x, p), t)
fn insert_unpadded(rw: &mut Rewriter, op: InsertSlice, pad: Pad, padding: Value) -> Option<Rewritten> {
    let ty = op.source(rw).ty(rw);
    (op.source(rw) == pad.result(rw) && ty.has_static_shape() && !sizes(ty).contains(&0)).then_some(())?;
    let element = Some(ty.element_or_self()).filter(|element| element.is_int_or_index() || element.is_float())?;
    let mut from = Window::at_origin(rw, pad.source(rw), AffineMap::identity(sizes(ty).len() as u32));
    from.in_bounds.fill(false);
    let vector = from.read(rw, vector_type(&dims(ty), element), padding).vector(rw);
    let write = insertion_window(rw, op)?.write(rw, vector);
    Some(rw.replace(op, write))
}
