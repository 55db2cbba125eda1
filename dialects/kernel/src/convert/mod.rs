//! Into the dialect, and out of it.

mod body;
mod loops;
mod raise;
mod structured;
mod tensors;

pub use loops::to_loops;
use terrace_dialects_core::{shaped, tensor};
use terrace_dialects_linalg::linalg::StructuredOp;
use terrace_interfaces::constant_value;
use terrace_ir::{Ir, Op, Rewriter, Value};
use terrace_nest::{Linear, Node};

use crate::kernel::{self, Buffers, constant_bits};
use crate::passes::erase_unused;

/// Replaces the ops in `root` that nests can stand for. With `distinct_arguments`, the memrefs that are passed to a
/// function which nothing calls do not overlap.
pub fn to_nests(rw: &mut Rewriter, root: Op, distinct_arguments: bool) {
    let distinct = if distinct_arguments { crate::passes::outermost_functions(rw, root) } else { Vec::new() };
    // Users come first, so that a view knows whether it has only nests for users.
    for op in root.post_order(rw).into_iter().rev() {
        if op.is_alive(rw) {
            rw.focus(op);
            let converted = match StructuredOp::of(rw, op) {
                Some(structured) => structured::convert(rw, structured, &distinct),
                None => tensors::convert(rw, op),
            };
            converted.into_iter().for_each(|results| _ = rw.replace(op, &results[..]));
        }
    }
    raise::raise_loops(rw, root, &distinct);
    erase_unused(rw, root);
}

/// The tensor that `value` is a reshape of.
fn reshaped(ir: &Ir, value: Value) -> Option<Value> {
    let op = value.defining_op(ir).filter(|_| value.ty(ir).is_tensor())?;
    let is_reshape = shaped::Reshape::of(ir, op).is_some() || op.is::<tensor::Reshape>(ir) || op.is::<tensor::Cast>(ir);
    let source = is_reshape.then(|| op.operand(ir, 0))?;
    (kernel::strides(source.ty(ir)).is_some() && source.ty(ir).element_count() == value.ty(ir).element_count())
        .then_some(source)
}

/// The node for the element of `value`, an array or a scalar, at `position`.
fn element(ir: &Ir, buffers: &mut Buffers, value: Value, position: Linear) -> Node {
    let value = std::iter::successors(Some(value), |&value| reshaped(ir, value)).last().unwrap_or(value);
    let constant = constant_value(ir, value)
        .and_then(|constant| constant.as_dense().map_or(Some(constant), |dense| dense.splat_value()));
    constant.and_then(constant_bits).map_or_else(|| Node::Load(buffers.number(value), position), Node::Constant)
}

/// Creates the op for `nest`, and gives its result if it has one. A tensor that is overwritten is not used.
fn emit(rw: &mut Rewriter, nest: &terrace_nest::Nest, buffers: &Buffers, output: Value) -> Option<Value> {
    let ty = output.ty(rw);
    let is_overwritten = ty.is_tensor() && ty.element_count() == Some(nest.written() as u64);
    let output = if is_overwritten { tensor::Empty::create(rw, ty, &[]).result(rw) } else { output };
    kernel::Nest::build(rw, &nest.simplified(), buffers, output).result(rw)
}
