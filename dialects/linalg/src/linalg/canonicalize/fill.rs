//! Ops that take a tensor of one repeated value.

use terrace_dialects_core::shaped::{self, slice_of};
use terrace_dialects_core::{affine, tensor};
use terrace_interfaces::{PatternSet, Slice, constant_value, reify_shape};
use terrace_ir::{AffineExpr, Ir, List, Op, OpState, Rewriter, Rewritten, TypedOp, Value};

use crate::linalg::{Copy as CopyOp, Fill, Pack, Transpose};

pub(crate) fn populate(patterns: &mut PatternSet) {
    patterns.add(concat_of_fills);
    patterns.add(copy_of_fill);
    patterns.add(copy_into_fill);
    patterns.add(extract_of_fill);
    patterns.add(pack_of_fill);
    patterns.add(pad_of_fill);
    patterns.add_for(tensor::CollapseShape::NAME, reshape_of_fill);
    patterns.add_for(tensor::ExpandShape::NAME, reshape_of_fill);
    patterns.add(insert_pad_into_fill);
    patterns.add(transpose_of_fill);
}

fn is_same_scalar(ir: &Ir, a: Value, b: Value) -> bool {
    a == b || constant_value(ir, a).is_some_and(|constant| constant_value(ir, b) == Some(constant))
}

/// Replaces `op` with a fill of `output`, if that holds elements like the value of `fill`.
fn refill(rw: &mut Rewriter, op: Op, fill: Fill, output: Value) -> Option<Rewritten> {
    let value = fill.value(rw);
    (value.ty(rw) == output.ty(rw).element_or_self() && output.ty(rw).is_tensor()).then_some(())?;
    let new = Fill::build(rw, value, output);
    Some(rw.replace(op, new))
}

/// concat(fill(v, a), fill(v, b)) => fill(v, concat(a, b))
fn concat_of_fills(op: tensor::Concat, rw: &mut Rewriter) -> Option<Rewritten> {
    let fills: List<Fill> = op.iter_operands(rw).map(|input| input.defined_by(rw)).collect::<Option<_>>()?;
    let first = *fills.first()?;
    fills.iter().all(|fill| is_same_scalar(rw, fill.value(rw), first.value(rw))).then_some(())?;
    let outputs: List<Value> = fills.iter().map(|fill| fill.output(rw)).collect();
    let joined = tensor::Concat::create(rw, op.result(rw).ty(rw), &outputs, op.dim(rw)).result(rw);
    refill(rw, *op, first, joined)
}

/// copy(fill(v, _), out) => fill(v, out)
fn copy_of_fill(op: CopyOp, rw: &mut Rewriter) -> Option<Rewritten> {
    refill(rw, *op, op.operand(rw, 0).defined_by(rw)?, op.operand(rw, 1))
}

/// copy(x, fill(_, out)) => copy(x, out)
fn copy_into_fill(op: CopyOp, rw: &mut Rewriter) -> Option<Rewritten> {
    let output = op.operand(rw, 1).defined_by::<Fill>(rw)?.output(rw);
    (output != op.operand(rw, 1)).then(|| rw.set_operand(op, 1, output))
}

/// extract(fill(v, _)) => v
fn extract_of_fill(op: tensor::Extract, rw: &mut Rewriter) -> Option<Rewritten> {
    let value = op.tensor(rw).defined_by::<Fill>(rw)?.value(rw);
    (value != op.result(rw)).then(|| rw.replace(op, value))
}

/// pack(fill(v, _), dest) => fill(v, dest), if any padding is v.
fn pack_of_fill(op: Pack, rw: &mut Rewriter) -> Option<Rewritten> {
    let fill = op.source(rw).defined_by::<Fill>(rw)?;
    op.dest(rw).single_use(rw)?;
    op.padding_value(rw).is_none_or(|padding| is_same_scalar(rw, padding, fill.value(rw))).then_some(())?;
    refill(rw, *op, fill, op.dest(rw))
}

/// pad(fill(v, _), v) => fill(v, empty)
fn pad_of_fill(op: tensor::Pad, rw: &mut Rewriter) -> Option<Rewritten> {
    let fill = op.source(rw).defined_by::<Fill>(rw)?;
    is_same_scalar(rw, op.padding_value(rw)?, fill.value(rw)).then_some(())?;
    let sizes = reify_shape(rw, op.result(rw))?;
    let empty = tensor::Empty::build(rw, &sizes, fill.value(rw).ty(rw)).result(rw);
    let new = Fill::build(rw, fill.value(rw), empty);
    Some(shaped::replace_with_cast(rw, op, new))
}

/// reshape(fill(v, x)) => fill(v, reshape(x))
fn reshape_of_fill(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let fill = op.operand(rw, 0).defined_by::<Fill>(rw)?;
    let mut state = OpState::like(rw, op);
    state.operands_mut()[0] = fill.output(rw);
    let reshaped = rw.create(&state).result(rw, 0);
    refill(rw, op, fill, reshaped)
}

/// Whether constant bounds in some dimension keep the slices apart.
fn are_disjoint(ir: &Ir, a: &Slice, b: &Slice) -> bool {
    let span = |slice: &Slice, dimension: usize| {
        let [offset, size, stride] = slice.parts().map(|list| list[dimension].constant_int(ir).map(i128::from));
        let (first, last) = (offset?, offset? + (size? - 1) * stride?);
        Some((first.min(last), first.max(last)))
    };
    (0..a.offsets().len())
        .filter_map(|dimension| span(a, dimension).zip(span(b, dimension)))
        .any(|(a, b)| a.1 < b.0 || b.1 < a.0)
}

/// insert_slice(pad(x, v), fill(v, _)) => insert_slice(x, fill(v, _)), also past insertions elsewhere.
fn insert_pad_into_fill(op: tensor::InsertSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    /// How many insertions are looked past, which keeps a long chain of them from taking quadratic time.
    const REACH: usize = 64;
    let (pad, slice) = (op.source(rw).defined_by::<tensor::Pad>(rw)?, slice_of(rw, op));
    let (source, padding) = (pad.source(rw), pad.padding_value(rw)?);
    (source.ty(rw).rank() == Some(slice.sizes().len())).then_some(())?;
    let earlier = |dest: &Value| {
        let insertion = dest.defined_by::<tensor::InsertSlice>(rw)?;
        are_disjoint(rw, &slice, &slice_of(rw, insertion)).then(|| insertion.dest(rw))
    };
    let fill = std::iter::successors(Some(op.dest(rw)), earlier).take(REACH).last()?.defined_by::<Fill>(rw)?;
    is_same_scalar(rw, padding, fill.value(rw)).then_some(())?;
    let shifted = AffineExpr::symbol(0) * AffineExpr::symbol(2) + AffineExpr::symbol(1);
    let terms = pad.mixed_low(rw).into_iter().zip(slice.offsets().iter().zip(slice.strides()));
    let offsets =
        terms.map(|(low, (&offset, &stride))| affine::folded_expr(rw, shifted, &[low, offset, stride])).collect();
    let inner = Slice::new(offsets, shaped::mixed_sizes(rw, source), slice.strides().into());
    let inserted = tensor::InsertSlice::build(rw, source, op.dest(rw), &inner);
    Some(rw.replace(op, inserted))
}

/// transpose(fill(v, _), out) => fill(v, out)
fn transpose_of_fill(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    refill(rw, *op, op.input(rw).defined_by(rw)?, op.init(rw))
}
