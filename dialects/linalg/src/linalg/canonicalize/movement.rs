//! Copies, transpositions and broadcasts.

use terrace_dialects_core::{shaped, tensor};
use terrace_interfaces::PatternSet;
use terrace_ir::{List, Op, Rewriter, Rewritten, TypedOp, Value, shapes_compatible};

use crate::linalg::permutation::{complement, inverse, pick, positions};
use crate::linalg::{Broadcast, Copy as CopyOp, StructuredOp, Transpose};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(copy_onto_itself);
    patterns.add_for(Broadcast::NAME, identity_nest);
    patterns.add(broadcast_of_broadcast);
    patterns.add(transpose_of_transpose);
    patterns.add(transpose_of_broadcast);
}

/// copy(x, x) => x
fn copy_onto_itself(op: CopyOp, rw: &mut Rewriter) -> Option<Rewritten> {
    let same = op.operand(rw, 0);
    let results = List::from_elem(same, op.result_count(rw));
    (same == op.operand(rw, 1)).then(|| rw.replace(op, results))
}

/// An op that only yields elements of its operands, all at the same indices, gives those operands.
pub(super) fn identity_nest(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let nest = StructuredOp::of(rw, op)?;
    let body = nest.body(rw);
    (body.first_op(rw) == body.last_op(rw)).then_some(())?;
    let accesses = nest.accesses(rw);
    accesses.iter().all(|access| access.map == accesses[0].map).then_some(())?;
    let operand =
        |element: Value| (element.defining_block(rw) == Some(body)).then(|| op.operand(rw, element.position(rw)));
    let sources: List<Value> = nest.yielded(rw).into_iter().map(operand).collect::<Option<_>>()?;
    if nest.is_on_buffers(rw) {
        return (accesses.len() == 2 && sources == nest.inputs(rw) && sources == nest.inits(rw)).then(|| rw.erase(op));
    }
    let fits = |(source, result): (&Value, Value)| {
        let (from, to) = (source.ty(rw), result.ty(rw));
        *source != result && from.is_tensor() && from.encoding() == to.encoding() && shapes_compatible(from, to)
    };
    let is_whole = accesses.iter().all(|access| access.covers_operand(rw));
    (is_whole && sources.iter().zip(op.iter_results(rw)).all(fits)).then(|| shaped::replace_with_cast(rw, op, sources))
}

/// broadcast(broadcast(x)) => broadcast(x)
fn broadcast_of_broadcast(op: Broadcast, rw: &mut Rewriter) -> Option<Rewritten> {
    let inner = op.input(rw).defined_by::<Broadcast>(rw).filter(|&inner| inner != op)?;
    let mut added = positions(op.dimensions(rw));
    let kept = complement(&added, op.init(rw).ty(rw).rank()?);
    added.extend(pick(&kept, &positions(inner.dimensions(rw))));
    added.sort_unstable();
    let broadcast = Broadcast::build(rw, inner.input(rw), op.init(rw), &added);
    Some(rw.replace(op, broadcast))
}

/// transpose(transpose(x)) => transpose(x)
fn transpose_of_transpose(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    let inner = op.input(rw).defined_by::<Transpose>(rw).filter(|&inner| inner != op)?;
    let order = pick(&positions(inner.permutation(rw)), &positions(op.permutation(rw)));
    let transpose = Transpose::build(rw, inner.input(rw), op.init(rw), &order);
    Some(rw.replace(op, transpose))
}

/// transpose(broadcast(x)) => broadcast(transpose(x)), which moves fewer elements.
fn transpose_of_broadcast(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    op.input(rw).single_use(rw)?;
    let broadcast = op.input(rw).defined_by::<Broadcast>(rw)?;
    let (source, order, added) =
        (broadcast.input(rw), positions(op.permutation(rw)), positions(broadcast.dimensions(rw)));
    let kept = complement(&added, order.len());
    let source_order: List<usize> = order.iter().filter_map(|dimension| kept.binary_search(dimension).ok()).collect();
    let sizes = pick(&shaped::mixed_sizes(rw, source), &source_order);
    let empty = tensor::Empty::build(rw, &sizes, source.ty(rw).element_or_self()).result(rw);
    let transposed = Transpose::build(rw, source, empty, &source_order).result(rw, 0);
    let swapped = Broadcast::build(rw, transposed, op.init(rw), &pick(&inverse(&order), &added));
    Some(rw.replace(op, swapped))
}
