//! Canonicalization patterns.

mod casts;
mod fill;
mod movement;
mod relayout;

pub(crate) use fill::populate as add_fill_patterns;
use terrace_interfaces::PatternSet;
use terrace_ir::{Op, Rewriter, Rewritten, Type, TypedOp, Value};

use super::{Generic, StructuredOp};

pub(super) fn populate(patterns: &mut PatternSet) {
    add_structured_patterns(patterns);
    fill::populate(patterns);
    movement::populate(patterns);
    relayout::populate(patterns);
}

/// Adds the patterns that simplify `linalg.generic`, and those that hold for every structured op.
pub(crate) fn add_structured_patterns(patterns: &mut PatternSet) {
    patterns.add(nest_over_empty_buffer);
    casts::populate(patterns);
    patterns.add_for(Generic::NAME, movement::identity_nest);
}

/// A structured op on a buffer without elements does nothing, if that leaves one of its loops empty.
fn nest_over_empty_buffer(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let nest = StructuredOp::of(rw, op)?;
    let is_empty = |ty: Type| ty.is_memref() && ty.shape().is_some_and(|shape| shape.contains(&0));
    let is_read = |(position, operand): (usize, Value)| {
        let indices =
            || nest.indexing_maps(rw)[position].results().iter().zip(operand.ty(rw).shape().unwrap_or_default());
        is_empty(operand.ty(rw)) && indices().any(|(index, &size)| size == 0 && !index.is_constant())
    };
    let does_nothing = op.iter_operands(rw).enumerate().any(is_read);
    does_nothing.then(|| rw.erase(op))
}
