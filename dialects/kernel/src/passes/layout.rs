//! Layouts: a tensor that only nests see gets the dimension innermost along which its producer has its vectors.
//!
//! Its readers then find that dimension innermost and prefer it too, so a layout carries on from op to op. Types stay as
//! they are, since nests know only positions.

use rustc_hash::FxHashMap;
use terrace_dialects_core::tensor;
use terrace_ir::{Ir, Op, Rewriter};
use terrace_nest::{Freedom, Linear, Target};

use super::graph::{Graph, escapes};
use crate::kernel;

pub fn choose_layouts(rw: &mut Rewriter, root: Op, target: Target) {
    let mut graph = Graph::read(rw, root);
    let positions: FxHashMap<Op, usize> =
        graph.drafts.iter().enumerate().map(|(position, draft)| (*draft.op, position)).collect();
    for last in 0..graph.drafts.len() {
        if let Some(writers) = writers(rw, &graph, &positions, last) {
            transpose(rw, &mut graph, &writers, target);
        }
    }
    graph.commit(rw, root);
}

/// The drafts that write a tensor one after another, from `last` back, if nothing but nests has any of its versions.
fn writers(ir: &Ir, graph: &Graph, positions: &FxHashMap<Op, usize>, last: usize) -> Option<Vec<usize>> {
    (!escapes(ir, graph.buffers.value(graph.drafts[last].result))).then_some(())?;
    let (mut writers, mut output) = (vec![last], graph.drafts[last].op.output(ir));
    while output.defined_by::<tensor::Empty>(ir).is_none() {
        output.single_use(ir)?;
        let earlier = output.defined_by::<kernel::Nest>(ir)?;
        writers.push(*positions.get(&earlier)?);
        output = earlier.output(ir);
    }
    Some(writers)
}

fn transpose(ir: &Ir, graph: &mut Graph, writers: &[usize], target: Target) -> Option<()> {
    let buffer = graph.drafts[writers[0]].result;
    let main = writers.iter().map(|&writer| &graph.drafts[writer].nest).max_by_key(|nest| nest.points())?;
    let schedule =
        main.schedule(target, Freedom { packing: Some(&|input| graph.is_constant(input)), layout: true, fixed: 0 })?;
    let inner = Some(main.write.strides[schedule.vector]).filter(|&stride| stride > 1)?;

    let (shape, count) =
        (graph.buffers.value(buffer).ty(ir).shape()?, graph.buffers.value(buffer).ty(ir).element_count()? as i64);
    let places = Linear::row_major(shape).strides.into_iter().rev().chain([count]);
    let span = places.into_iter().find(|&place| place >= inner * main.sizes[schedule.vector] && place % inner == 0)?;
    let shape = [count / span, span / inner, inner];
    let layout = Linear::dense(&shape, [0, 2, 1].into_iter());

    let written = writers.iter().map(|&writer| Some((writer, graph.drafts[writer].nest.writing_as(&shape, &layout)?)));
    let read = graph
        .readers(buffer)
        .iter()
        .map(|&reader| Some((reader, graph.drafts[reader].nest.reading_as(buffer, &shape, &layout)?)));
    for (position, nest) in written.chain(read).collect::<Option<Vec<_>>>()? {
        graph.change(position, nest.simplified());
    }
    Some(())
}
