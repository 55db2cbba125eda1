//! From structured ops on buffers to nests of loops.

use terrace_dialects_base::arith;
use terrace_dialects_core::affine::{self, AppliedMap, Role};
use terrace_dialects_core::{memref, scf, tensor};
use terrace_interfaces::{Folded, IteratorType, LoopBounds, PatternSet};
use terrace_ir::{AffineMap, Block, InsertionPoint, List, Op, Rewriter, Rewritten, TypedOp, Value};

use super::add_canonicalizations;
use crate::linalg::StructuredOp;

/// The ops that a nest is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoopKind {
    /// `scf.for`
    Sequential,
    /// `scf.parallel` for each run of parallel loops, and `scf.for` for the reductions.
    Parallel,
    /// `affine.for`, with affine loads and stores; `scf.for` if a size is no valid symbol.
    Affine,
}

pub(super) fn add_patterns(patterns: &mut PatternSet, kind: LoopKind) {
    let lower = move |op: Op, rw: &mut Rewriter| lower_to_loops(rw, StructuredOp::of(rw, op)?, kind).map(|_| Rewritten);
    patterns.add(lower).set_name("lower_to_loops");
    add_canonicalizations(patterns, &memref::DIALECT, &[memref::Dim::NAME]);
    add_canonicalizations(patterns, &tensor::DIALECT, &["dim_of_cast", "dim_of_destination", "dim_of_reshape"]);
    add_canonicalizations(patterns, &affine::DIALECT, &[affine::Apply::NAME]);
}

/// Replaces `op`, if it works on buffers, with loops. Gives those, outermost first.
pub fn lower_to_loops(rw: &mut Rewriter, op: StructuredOp, kind: LoopKind) -> Option<List<Op>> {
    op.is_on_buffers(rw).then_some(())?;
    rw.focus(op);
    let (sizes, iterators) = (op.loop_sizes(rw), op.iterator_types(rw));
    let is_symbol = |size: &Folded| size.as_value().is_none_or(|size| affine::role(rw, size) == Some(Role::Symbol));
    let is_affine = kind == LoopKind::Affine && sizes.iter().all(is_symbol);
    let mut nest = Nest::default();
    rw.at(rw.insertion_point(), |rw| {
        let control = |&size| [Folded::index(0), size, Folded::index(1)].map(|bound| arith::index_value(rw, bound));
        let controls: Vec<[Value; 3]> = if is_affine { Vec::new() } else { sizes.iter().map(control).collect() };
        while let Some(&size) = sizes.get(nest.counters.len()) {
            let first = nest.counters.len();
            let parallel = iterators[first..].iter().take_while(|&&kind| kind == IteratorType::Parallel).count();
            let next = match kind {
                _ if is_affine => affine_loop(rw, size),
                LoopKind::Parallel if parallel > 0 => parallel_loop(rw, &controls[first..first + parallel]),
                _ => *scf::For::build(rw, controls[first], &[], |_, _, _| List::new()),
            };
            nest.enter(rw, next);
        }
        emit_iteration(rw, op, &nest.counters, is_affine);
    });
    rw.erase(op);
    Some(nest.loops)
}

#[derive(Default)]
struct Nest {
    loops: List<Op>,
    counters: List<Value>,
}

impl Nest {
    fn enter(&mut self, rw: &mut Rewriter, next: Op) {
        let body: Block = next.region(rw, 0).entry_block(rw).expect("loops are built with a body");
        self.loops.push(next);
        self.counters.extend(body.arguments(rw));
        rw.set_insertion_point(InsertionPoint::start(rw, body));
    }
}

fn affine_loop(rw: &mut Rewriter, size: Folded) -> Op {
    let upper = AppliedMap::from_folded(AffineMap::identity(1), &[size]).canonical(rw);
    *affine::For::build(rw, &AppliedMap::constant(0), &upper, 1, &[])
}

fn parallel_loop(rw: &mut Rewriter, controls: &[[Value; 3]]) -> Op {
    let bounds = |&[lower, upper, step]: &[Value; 3]| LoopBounds::new(lower.into(), upper.into(), step.into());
    *scf::Parallel::build(rw, &controls.iter().map(bounds).collect::<Vec<_>>(), |_, _| {})
}

/// Loads the elements that the body reads, runs it, and stores what it yields.
fn emit_iteration(rw: &mut Rewriter, op: StructuredOp, counters: &[Value], is_affine: bool) {
    let (maps, operands, input_count) = (op.indexing_maps(rw), op.operands(rw), op.input_count(rw));
    let identity = |indices: &[Value]| AffineMap::identity(indices.len() as u32);
    let mut elements = operands.clone();
    for (position, &buffer) in operands.iter().enumerate() {
        if buffer.ty(rw).is_memref() && op.reads(rw, position) {
            let at = indices(rw, maps[position], counters);
            elements[position] = match is_affine {
                true => affine::Load::create(rw, buffer, &at, identity(&at)).result(rw),
                false => memref::Load::create(rw, buffer, &at).result(rw),
            };
        }
    }
    let places: Vec<List<Value>> = maps[input_count..].iter().map(|&map| indices(rw, map, counters)).collect();
    let yielded = op.clone_body(rw, &elements, counters);
    for ((value, &buffer), at) in yielded.into_iter().zip(&operands[input_count..]).zip(places) {
        match is_affine {
            true => _ = affine::Store::create(rw, value, buffer, &at, identity(&at)),
            false => _ = memref::Store::create(rw, value, buffer, &at),
        }
    }
}

fn indices(rw: &mut Rewriter, map: AffineMap, counters: &[Value]) -> List<Value> {
    let index = |&expr| {
        let applied = AppliedMap::new(map.with_results([expr]), counters).canonical(rw);
        match applied.as_folded() {
            Some(known) => arith::index_value(rw, known),
            None => applied.create_apply(rw),
        }
    };
    map.results().iter().map(index).collect()
}
