//! The tensor ops that look at or replace an element or a slice.

use terrace_dialects_core::shaped::{is_whole, slice_of, static_sizes};
use terrace_dialects_core::{memref, tensor};
use terrace_interfaces::Slice;
use terrace_ir::{Diagnostic, Ir, List, Op, Rewriter, Type, TypedOp, Use, Value};

use super::Models;
use super::destination::writes_destinations;
use crate::one_shot::{Alias, BufferTypes, Bufferizable, Bufferizer, Facts};

pub(super) const MODELS: Models = &[
    (tensor::Dim::NAME, &Query { reads: false, build: |rw, from| *memref::Dim::create(rw, from[0], from[1]) }),
    (tensor::Rank::NAME, &Query { reads: false, build: |rw, from| *memref::Rank::create(rw, from[0]) }),
    (tensor::Extract::NAME, &Query { reads: true, build: |rw, from| *memref::Load::create(rw, from[0], &from[1..]) }),
    (tensor::Insert::NAME, &Insert),
    (tensor::InsertSlice::NAME, &InsertSlice),
    (tensor::ParallelInsertSlice::NAME, &ParallelInsertSlice),
];

/// An op that becomes another with the same operands and results.
struct Query {
    reads: bool,
    build: fn(&mut Rewriter, &[Value]) -> Op,
}

impl Bufferizable for Query {
    fn reads(&self, _: &Facts, _: Use) -> bool {
        self.reads
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let operands = buffers.operands(rw, op)?;
        let results = (self.build)(rw, &operands).results(rw);
        buffers.replace(rw, op, &results)
    }
}

struct Insert;

impl Bufferizable for Insert {
    writes_destinations!();

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let operands = buffers.operands(rw, op)?;
        memref::Store::create(rw, operands[0], operands[1], &operands[2..]);
        buffers.replace(rw, op, &operands[1..2])
    }
}

/// The type of the view of `slice` in a buffer of type `whole` that has the shape of `part`.
pub(super) fn subview_type(whole: Type, slice: &Slice, part: Type) -> Option<Type> {
    let mut kept = part.shape()?.iter().peekable();
    let dropped: List<bool> =
        static_sizes(slice.sizes()).iter().map(|&size| kept.next_if(|&&next| next == size).is_none()).collect();
    memref::SubView::infer_reduced_type(whole, slice, &dropped).filter(|_| kept.peek().is_none())
}

/// The view of the slice of `op` in `whole`, with the shape of `part`.
pub(super) fn subview(rw: &mut Rewriter, op: Op, whole: Value, part: Type) -> Result<Value, Diagnostic> {
    let slice = slice_of(rw, op);
    let ty = subview_type(whole.ty(rw), &slice, part);
    let ty =
        ty.ok_or_else(|| op.error(rw, format!("cannot take a slice of '{}', which has no strides", whole.ty(rw))))?;
    Ok(memref::SubView::build_as(rw, ty, whole, &slice).result(rw))
}

/// Copies the source of an insertion to its place, and gives the whole buffer. If the source is already there, that is
/// a copy onto itself, which CSE and canonicalization remove.
fn copy_into_slice(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<Value, Diagnostic> {
    let (whole, source) = (buffers.buffer(rw, op.operand(rw, 1))?, buffers.buffer(rw, op.operand(rw, 0))?);
    let place = subview(rw, op, whole, op.operand(rw, 0).ty(rw))?;
    memref::Copy::create(rw, source, place);
    Ok(whole)
}

fn reads_for_insertion(ir: &Ir, operand: Use) -> bool {
    let shape = operand.value(ir).ty(ir).shape().unwrap_or_default();
    operand.position() == 0 || !is_whole(ir, &slice_of(ir, operand.op()), shape)
}

struct InsertSlice;

impl Bufferizable for InsertSlice {
    writes_destinations!();

    fn reads(&self, facts: &Facts, operand: Use) -> bool {
        reads_for_insertion(facts.ir(), operand)
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let whole = copy_into_slice(rw, buffers, op)?;
        buffers.replace(rw, op, &[whole])
    }
}

struct ParallelInsertSlice;

impl Bufferizable for ParallelInsertSlice {
    /// What it leaves of the destination ends up in the loop's result.
    fn reads(&self, facts: &Facts, operand: Use) -> bool {
        reads_for_insertion(facts.ir(), operand)
    }

    fn writes(&self, _: &Facts, operand: Use) -> bool {
        operand.position() == 1
    }

    fn must_stay_in_place(&self, _: &Facts, operand: Use) -> bool {
        operand.position() == 1
    }

    /// The other insertions into the same result, and the updates in place of their slices, are meant to show.
    fn tolerates(&self, facts: &Facts, read: Use, write: Use) -> bool {
        let ir = facts.ir();
        let mut insertions = read.value(ir).uses(ir).filter(|used| used.op().is::<tensor::ParallelInsertSlice>(ir));
        read.position() == 1
            && insertions.any(|other| {
                other == write
                    || other.position() == 1 && facts.lies_in_slice_of(write.value(ir), other.op(), |_| false)
            })
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        rw.position_before(op.parent_op(rw).unwrap_or(op));
        copy_into_slice(rw, buffers, op)?;
        buffers.replace(rw, op, &[])
    }
}
