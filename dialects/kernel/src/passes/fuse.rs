//! Fusion: a tensor is computed where it is read, if that is no more work.

use terrace_ir::{Ir, Op, Rewriter};
use terrace_nest::{Linear, Nest, Node};

use super::graph::{Graph, escapes};

/// A reduction of at most so many terms is written out, and then fuses like an elementwise function.
const MOST_UNROLLED_TERMS: i64 = 4;
/// Fusion stops at bodies of this size, which already take far longer than a trip to memory.
const MOST_NODES: usize = 96;
/// An expression of this cost is as quick to compute again as to load.
const CHEAP: u32 = 4;

pub fn fuse(rw: &mut Rewriter, root: Op) {
    let mut graph = Graph::read(rw, root);
    let count = graph.drafts.len();
    for position in 0..count {
        let nest = &graph.drafts[position].nest;
        if nest.reduces()
            && nest.points() <= MOST_UNROLLED_TERMS * nest.written()
            && nest.body.nodes().len() <= MOST_NODES
        {
            graph.change(position, nest.unrolled().simplified());
        }
    }
    // Views go first, so that the real readers of each tensor are known. Then readers go before their inputs, so that
    // the several uses of a value in one formula have become one.
    let mut is_gone = vec![false; count];
    for (position, only_views) in
        (0..count).map(|position| (position, true)).chain((0..count).rev().map(|position| (position, false)))
    {
        if !is_gone[position] && (!only_views || is_view(&graph.drafts[position].nest)) {
            is_gone[position] = fuse_into_readers(rw, &mut graph, position);
        }
    }
    graph.commit(rw, root);
}

/// Whether it only moves or repeats elements.
fn is_view(nest: &Nest) -> bool {
    nest.body.nodes().len() == 1
}

/// Whether it makes many elements from few, and quickly.
fn is_cheap_expansion(nest: &Nest) -> bool {
    let is_small = |position: &Linear| nest.points_of(position.loops()) * 8 <= nest.written();
    let loads_little =
        nest.body.nodes().all(|node| if let Node::Load(_, position) = node { is_small(position) } else { true });
    !nest.reduces() && nest.cost_of(nest.result()) <= CHEAP && loads_little
}

/// Returns whether the draft is no longer needed.
fn fuse_into_readers(ir: &Ir, graph: &mut Graph, position: usize) -> bool {
    let producer = &graph.drafts[position];
    let (buffer, nest) = (producer.result, &producer.nest);
    let (readers, is_kept) = (graph.readers(buffer).to_vec(), escapes(ir, graph.buffers.value(buffer)));
    if !producer.op.fills_output(ir) {
        return false;
    }
    let evaluations = |reader: usize| {
        let reader = &graph.drafts[reader].nest;
        reader
            .reads_of(buffer)
            .map_or(i64::MAX, |positions| positions.iter().map(|at| reader.evaluations(at.loops())).sum())
    };
    let inlined = |&reader: &usize| {
        let consumer = &graph.drafts[reader];
        // A nest that updates a tensor in place cannot also read it elsewhere.
        let reads_output = nest.buffers().iter().any(|&input| graph.buffers.value(input) == consumer.op.output(ir));
        let fused = consumer.nest.inline(buffer, nest).filter(|_| !reads_output)?;
        (is_view(nest) || fused.body.nodes().len() <= MOST_NODES).then_some((reader, fused))
    };
    let fused: Vec<(usize, Nest)> = if is_view(nest) {
        readers.iter().filter_map(inlined).collect()
    } else {
        let are_near =
            readers.iter().all(|&reader| graph.drafts[reader].op.parent_block(ir) == producer.op.parent_block(ir));
        let stays_constant =
            !graph.is_constant(buffer) || readers.iter().all(|&reader| graph.is_constant(graph.drafts[reader].result));
        let adds_no_work =
            readers.iter().map(|&reader| evaluations(reader)).fold(0, i64::saturating_add) <= nest.written();
        let is_cheap = is_cheap_expansion(nest)
            && readers.iter().all(|&reader| evaluations(reader) <= CHEAP as i64 * nest.written());
        // Several reductions in one nest would share its registers.
        let is_read_once =
            |&reader: &usize| graph.drafts[reader].nest.reads_of(buffer).is_some_and(|positions| positions.len() == 1);
        let keeps_its_tile = !nest.reduces() || readers.iter().all(is_read_once);
        let is_wanted = !is_kept && are_near && keeps_its_tile && (stays_constant && adds_no_work || is_cheap);
        is_wanted.then(|| readers.iter().map(inlined).collect()).flatten().unwrap_or_default()
    };
    fused.into_iter().for_each(|(reader, nest)| graph.change(reader, nest));
    let is_gone = !is_kept && graph.readers(buffer).is_empty();
    if is_gone {
        graph.retire(position);
    }
    is_gone
}
