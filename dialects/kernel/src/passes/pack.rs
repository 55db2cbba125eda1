//! Packing: what a nest uses many times is computed or copied once, in the order in which its tiles read it.
//!
//! For a contraction that order is panels: for each tile along the vector loop, the vectors of all reduction steps.

use std::cmp::Reverse;

use terrace_ir::{InsertionPoint, Op, Rewriter};
use terrace_nest::{Buffer, Freedom, Id, Nest, Node, Schedule, Target};

use super::graph::Graph;
use super::memory::runs_alone;
use super::outermost_functions;
use crate::kernel;

/// An expression gets a nest of its own if it costs this much, and is needed this many times over.
const COSTLY: u32 = 8;
const REUSE_TO_EXTRACT: i64 = 8;
/// Panels pay where the reduction has this many steps and, unless they are constant, this many rows read them.
const STEPS_FOR_PANELS: i64 = 16;
const REUSE_FOR_PANELS: i64 = 48;
/// Elements that span fewer bytes than this stay in the first cache as they are.
const CACHE_BYTES: i64 = 32 << 10;
/// So few results fill one register tile at most, and so many points are worth a second thread.
const FEW_RESULTS: i64 = 256;
const LONG_REDUCTION: i64 = 1 << 16;
/// Stands for a buffer that has no op yet.
const PLACEHOLDER: Buffer = Buffer(usize::MAX);

pub fn pack(rw: &mut Rewriter, root: Op, target: Target) {
    let mut graph = Graph::read(rw, root);
    // The copies for a nest on buffers are tensors too, which nothing would free if they were not planned.
    for function in outermost_functions(rw, root) {
        let on_buffers =
            function.walk(rw).filter_map(|op| op.cast::<kernel::Nest>(rw)).filter(|nest| nest.result(rw).is_none());
        on_buffers.filter(|nest| runs_alone(rw, **nest, function)).for_each(|nest| graph.include(rw, nest));
    }
    (0..graph.drafts.len()).for_each(|position| _ = split_reduction(rw, &mut graph, position));
    for position in 0..graph.drafts.len() {
        while let Some(id) = repeated_expression(&graph, &graph.drafts[position].nest) {
            let nest = graph.drafts[position].nest.clone();
            let rest =
                extract(rw, &mut graph, position, &nest, id, &nest.members(nest.dependences()[id]).collect::<Vec<_>>());
            graph.change(position, rest.simplified());
        }
        let (nest, is_constant) = (graph.drafts[position].nest.clone(), |input| graph.is_constant(input));
        if let Some(schedule) = nest.schedule(target, Freedom { packing: Some(&is_constant), ..Freedom::default() })
            && !graph.is_constant(graph.drafts[position].result)
        {
            pack_nest(rw, &mut graph, position, nest, schedule);
        }
    }
    graph.commit(rw, root);
}

/// Gives a long reduction with few results a first stage that threads can share.
fn split_reduction(rw: &mut Rewriter, graph: &mut Graph, position: usize) -> Option<()> {
    let nest = &graph.drafts[position].nest;
    (nest.written() <= FEW_RESULTS && nest.points() >= LONG_REDUCTION * nest.written().isqrt()).then_some(())?;
    let [producer, rest] = (2..=32).rev().find_map(|parts| nest.in_stages(parts, PLACEHOLDER))?;
    rw.focus(graph.drafts[position].op);
    let rest = create(rw, graph, producer, rest);
    graph.change(position, rest);
    Some(())
}

/// Creates an op for `producer`, and gives `reader` with that in place of the placeholder.
fn create(rw: &mut Rewriter, graph: &mut Graph, producer: Nest, reader: Nest) -> Nest {
    let created = graph.create(rw, producer, None);
    reader.map_buffers(|buffer| if buffer == PLACEHOLDER { graph.drafts[created].result } else { buffer })
}

/// The last node that many points share, and that is costly or constant.
fn repeated_expression(graph: &Graph, nest: &Nest) -> Option<Id> {
    let dependences = nest.dependences();
    (0..nest.result()).rev().find(|&id| {
        if !matches!(nest.body.node(id), Node::Apply(..))
            || nest.evaluations(dependences[id]) < REUSE_TO_EXTRACT * nest.points_of(dependences[id])
        {
            return false;
        }
        let cone = || nest.body.cone(id).into_iter().map(|id| nest.body.node(id));
        let inputs: Vec<Buffer> = cone().filter_map(Node::buffer).collect();
        let is_constant = !inputs.is_empty() && inputs.iter().all(|&input| graph.is_constant(input));
        let is_small = nest.points_of(dependences[id]) * 8 < i32::MAX.into();
        (is_constant || nest.cost_of(id) >= COSTLY) && is_small && !cone().any(|node| matches!(node, Node::Reduce(..)))
    })
}

/// Gives the node `id` of `nest`, which stands for the draft at `position`, an op of its own. Gives what is left.
fn extract(rw: &mut Rewriter, graph: &mut Graph, position: usize, nest: &Nest, id: Id, order: &[usize]) -> Nest {
    let [producer, rest] = nest.extract(id, PLACEHOLDER, order);
    rw.focus(graph.drafts[position].op);
    // As early as it can be, it is outside of loops and does not come between nests that could be grouped.
    if let [input] = producer.buffers()[..]
        && let input = graph.buffers.value(input)
        && !input.ty(rw).is_memref()
    {
        let after = input.defining_op(rw).map(|op| InsertionPoint::after(rw, op));
        rw.set_insertion_point(after.or_else(|| Some(InsertionPoint::start(rw, input.defining_block(rw)?))));
    }
    create(rw, graph, producer, rest)
}

/// Whether the node `id` is a load whose lanes are apart, or that should be read from panels.
fn needs(graph: &Graph, nest: &Nest, id: Id, schedule: Schedule) -> (bool, bool) {
    let Node::Load(buffer, position) = nest.body.node(id) else { return (false, false) };
    let (loops, stride, range) = (position.loops(), position.strides[schedule.vector], position.range(&nest.sizes));
    let is_worth_it = nest.is_worth_packing(id, &|input| graph.is_constant(input));
    let is_shared =
        schedule.vector < nest.parallel && stride != 0 && schedule.row.is_some_and(|row| position.strides[row] == 0);
    let wants_panels = is_shared
        && nest.points_of(loops & nest.reduction_loops()) >= STEPS_FOR_PANELS
        && (graph.is_constant(*buffer) || nest.points() >= REUSE_FOR_PANELS * nest.points_of(loops))
        && (range.end() - range.start()) * nest.body.ty(id).size() > CACHE_BYTES;
    let is_small = nest.points_of(loops) * 8 < i32::MAX.into();
    (is_small && is_worth_it && !matches!(stride, 0 | 1), is_small && wants_panels)
}

fn pack_nest(rw: &mut Rewriter, graph: &mut Graph, position: usize, mut nest: Nest, schedule: Schedule) {
    let (vector, width) = (schedule.vector, schedule.vectors * schedule.lanes);
    let (size, ids) = (nest.sizes[vector], 0..nest.body.nodes().len());
    let needs: Vec<(bool, bool)> = ids.map(|id| needs(graph, &nest, id, schedule)).collect();
    let has_panels = needs.iter().any(|need| need.1) && size > width && nest.sizes.len() < Nest::MAX_LOOPS;
    let loads: Vec<Id> = (0..needs.len()).filter(|&id| needs[id].0 || needs[id].1).collect();
    if loads.is_empty() {
        return;
    }
    if has_panels && size % width != 0 {
        // The last, narrower panel is a nest of its own, which writes first.
        let (op, whole) = (graph.drafts[position].op, size - size % width);
        let rest = pack_loads(rw, graph, position, nest.part(vector, whole..size), &loads, vector);
        rw.focus(op);
        let created = graph.create(rw, rest, Some(op.output(rw)));
        rw.set_operand(op, op.operand_count(rw) - 1, graph.buffers.value(graph.drafts[created].result));
        nest = nest.part(vector, 0..whole);
    }
    let (nest, vector) = if has_panels { (nest.split(vector, width), vector + 1) } else { (nest, vector) };
    let packed = pack_loads(rw, graph, position, nest, &loads, vector);
    graph.change(position, packed);
}

/// Makes each of `loads` dense: by its parallel loops, then by the reduction loops, and last by `vector`.
fn pack_loads(
    rw: &mut Rewriter,
    graph: &mut Graph,
    position: usize,
    mut nest: Nest,
    loads: &[Id],
    vector: usize,
) -> Nest {
    let mut order: Vec<usize> = (0..nest.sizes.len()).collect();
    // The reduction loops follow the loads that stay as they are.
    let others =
        || nest.body.nodes().enumerate().filter(|(id, _)| !loads.contains(id)).filter_map(|(_, node)| node.linear());
    let least_stride = |counter: usize| others().map(|at| at.strides[counter].abs()).filter(|&stride| stride > 0).min();
    order[nest.parallel..].sort_by_key(|&counter| Reverse(least_stride(counter).filter(|_| !nest.is_ordered)));
    order.sort_by_key(|&counter| counter == vector);
    for &id in loads {
        let given = nest.body.node(id).linear().expect("it is a load");
        let order: Vec<usize> = order.iter().copied().filter(|&counter| given.strides[counter] != 0).collect();
        if terrace_nest::Linear::dense(&nest.sizes, order.iter().copied()).strides != given.strides {
            nest = extract(rw, graph, position, &nest, id, &order);
        }
    }
    nest.simplified()
}
