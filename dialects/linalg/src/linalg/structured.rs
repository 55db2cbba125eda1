//! A handle to any op that implements [`Structured`].

use std::ops::Deref;

use terrace_dialects_core::{affine, shaped};
use terrace_interfaces::{Folded, IteratorType, Structured, indexed_shape, loop_sources};
use terrace_ir::{AffineExpr, AffineMap, Block, InsertionPoint, Ir, List, Mapping, Op, Rewriter, Value};

use super::Index;

/// A verified structured op of any dialect. Operands are named by their position.
#[derive(Clone, Copy)]
pub struct StructuredOp {
    op: Op,
    model: &'static dyn Structured,
}

impl Deref for StructuredOp {
    type Target = Op;

    fn deref(&self) -> &Op {
        &self.op
    }
}

impl From<StructuredOp> for Op {
    fn from(structured: StructuredOp) -> Self {
        structured.op
    }
}

impl StructuredOp {
    /// `op`, if it is structured.
    pub fn of(ir: &Ir, op: impl Into<Op>) -> Option<Self> {
        let op = op.into();
        op.interface::<dyn Structured>(ir).map(|model| Self { op, model })
    }

    /// How many operands come before the destinations.
    pub fn input_count(self, ir: &Ir) -> usize {
        self.model.init_range(ir, self.op).start
    }

    /// The operands that are only read.
    pub fn inputs(self, ir: &Ir) -> List<Value> {
        self.iter_operands(ir).take(self.input_count(ir)).collect()
    }

    /// The destinations.
    pub fn inits(self, ir: &Ir) -> List<Value> {
        self.model.inits(ir, self.op)
    }

    /// For each operand, the map from the loop counters to its indices.
    pub fn indexing_maps(self, ir: &Ir) -> List<AffineMap> {
        self.model.indexing_maps(ir, self.op)
    }

    /// The kind of each loop, outermost first.
    pub fn iterator_types(self, ir: &Ir) -> List<IteratorType> {
        self.model.iterator_types(ir, self.op)
    }

    /// How deep the nest is.
    pub fn loop_count(self, ir: &Ir) -> usize {
        self.iterator_types(ir).len()
    }

    /// The loops of one kind.
    pub fn loops_of(self, ir: &Ir, kind: IteratorType) -> List<usize> {
        let kinds = self.iterator_types(ir);
        (0..kinds.len()).filter(|&counter| kinds[counter] == kind).collect()
    }

    /// Whether no loop is a reduction.
    pub fn is_parallel(self, ir: &Ir) -> bool {
        !self.iterator_types(ir).contains(&IteratorType::Reduction)
    }

    /// The block that takes one element of each operand.
    pub fn body(self, ir: &Ir) -> Block {
        self.model.body(ir, self.op)
    }

    /// The op that ends the body.
    pub fn terminator(self, ir: &Ir) -> Op {
        self.body(ir).last_op(ir).expect("the body ends in a terminator")
    }

    /// What the body gives for each destination.
    pub fn yielded(self, ir: &Ir) -> List<Value> {
        self.terminator(ir).operands(ir)
    }

    /// Whether the body uses the element of an operand.
    pub fn reads(self, ir: &Ir, operand: usize) -> bool {
        !self.body(ir).argument(ir, operand).is_unused(ir)
    }

    /// Whether it works on tensors.
    pub fn is_on_tensors(self, ir: &Ir) -> bool {
        self.iter_operands(ir).any(|operand| operand.ty(ir).is_tensor())
    }

    /// Whether it works on memrefs.
    pub fn is_on_buffers(self, ir: &Ir) -> bool {
        self.iter_operands(ir).any(|operand| operand.ty(ir).is_memref())
    }

    /// The ops of the body that read a loop counter.
    pub fn index_ops(self, ir: &Ir) -> List<Index> {
        self.body(ir).ops(ir).filter_map(|op| op.cast(ir)).collect()
    }

    /// For each loop, the operand and the dimension of it that give its size.
    pub fn loop_sources(self, ir: &Ir) -> List<(Value, usize)> {
        let sources = loop_sources(&self.indexing_maps(ir), self.loop_count(ir));
        sources.into_iter().flatten().map(|(operand, dimension)| (self.operand(ir, operand), dimension)).collect()
    }

    /// The size of each loop, which may be [`DYNAMIC`](terrace_ir::DYNAMIC).
    pub fn static_loop_sizes(self, ir: &Ir) -> List<i64> {
        self.loop_sources(ir).iter().map(|&(value, dimension)| indexed_shape(value.ty(ir))[dimension]).collect()
    }

    /// The size of each loop, which counts from 0 by 1. It creates a `dim` op for each dynamic size of each operand.
    pub fn loop_sizes(self, rw: &mut Rewriter) -> List<Folded> {
        let sizes = self.operand_sizes(rw);
        let sources = loop_sources(&self.indexing_maps(rw), self.loop_count(rw));
        sources.into_iter().flatten().map(|(operand, dimension)| sizes[operand][dimension]).collect()
    }

    /// The sizes of each operand; none for a scalar.
    pub fn operand_sizes(self, rw: &mut Rewriter) -> Vec<List<Folded>> {
        let operands = self.operands(rw);
        let sizes = |operand: Value| match indexed_shape(operand.ty(rw)) {
            [] => List::new(),
            _ => shaped::mixed_sizes(rw, operand),
        };
        operands.into_iter().map(sizes).collect()
    }

    /// Copies the body to the insertion point, for one iteration, and gives what it yields.
    pub fn clone_body(self, rw: &mut Rewriter, elements: &[Value], counters: &[Value]) -> List<Value> {
        self.clone_body_with(rw, elements, &mut |_, counter| counters[counter])
    }

    /// Like [`StructuredOp::clone_body`], where `counter` is asked at each `linalg.index` for the counter of a loop.
    pub fn clone_body_with(
        self,
        rw: &mut Rewriter,
        elements: &[Value],
        counter: &mut dyn FnMut(&mut Rewriter, usize) -> Value,
    ) -> List<Value> {
        let (body, mut mapping) = (self.body(rw), Mapping::new());
        mapping.map_all(&body.arguments(rw), elements);
        for op in body.ops_without_terminator(rw).collect::<Vec<_>>() {
            match op.cast::<Index>(rw) {
                Some(index) => {
                    let (result, dim) = (index.result(rw), index.dim(rw) as usize);
                    mapping.map(result, counter(rw, dim));
                }
                None => _ = rw.clone_op(op, &mut mapping),
            }
        }
        mapping.values(&self.yielded(rw))
    }

    /// Adds `offsets` to the loop counters that the body reads, as a tile of a larger nest needs.
    pub fn offset_indices(self, rw: &mut Rewriter, offsets: &[Folded]) {
        for index in self.index_ops(rw) {
            let Some(&offset) = offsets.get(index.dim(rw) as usize) else { continue };
            let (counter, sum) = (index.result(rw), AffineExpr::dim(0) + AffineExpr::dim(1));
            let point = InsertionPoint::after(rw, *index);
            let shifted = rw.at(point, |rw| affine::folded_expr(rw, sum, &[counter.into(), offset]));
            if let Some(shifted) = shifted.as_value().filter(|&shifted| shifted != counter) {
                rw.replace_uses_if(counter, shifted, |ir, used| Some(used.op()) != shifted.defining_op(ir));
            }
        }
    }
}
