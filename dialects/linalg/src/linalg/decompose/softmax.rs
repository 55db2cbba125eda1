//! `linalg.softmax` as two reductions and two elementwise steps.

use terrace_dialects_base::{arith, math};
use terrace_dialects_core::{memref, shaped, tensor};
use terrace_ir::{AffineMap, List, Op, Rewriter, Value};

use crate::linalg::dimensions::iterators_for;
use crate::linalg::{Fill, Generic, Softmax};

/// Replaces `op`, if its elements are floats of one type. Gives the last of the new ops.
#[doc(hidden)]
pub fn decompose_softmax(rw: &mut Rewriter, op: Softmax) -> Option<Generic> {
    let (input, output, dimension) = (op.input(rw), op.output(rw), op.dimension(rw) as usize);
    let (element, is_tensor) = (input.ty(rw).element_or_self(), output.ty(rw).is_tensor());
    let are_alike = element == output.ty(rw).element_or_self() && input.ty(rw).is_tensor() == is_tensor;
    (element.is_float() && are_alike && !input.ty(rw).is_vector()).then_some(())?;
    rw.focus(op);
    let mut sizes = shaped::mixed_sizes(rw, input);
    let whole = AffineMap::identity(sizes.len() as u32);
    let row = whole.drop_results(&[dimension]);
    sizes.remove(dimension);
    let scratch: Op = match is_tensor {
        true => *tensor::Empty::build(rw, &sizes, element),
        false => *memref::Alloc::build(rw, &sizes, element, None),
    };
    let scratch = scratch.result(rw, 0);
    let reduce = |rw: &mut Rewriter, values, neutral, combine: Step| {
        let neutral = arith::constant_float(rw, element, neutral);
        let filled = Fill::build(rw, neutral, scratch);
        let start = written(rw, *filled);
        let reduction = step(rw, &[values], start, &[whole, row], combine);
        written(rw, *reduction)
    };
    let maximum = reduce(rw, input, -f64::NAN, |rw, a, b| arith::MaxNumF::create(rw, a, b).result(rw));
    let powers = step(rw, &[input, maximum], output, &[whole, row, whole], |rw, a, b| {
        let difference = arith::SubF::create(rw, a, b).result(rw);
        math::Exp::create(rw, difference).result(rw)
    });
    let powers = written(rw, *powers);
    let sum = reduce(rw, powers, 0.0, |rw, a, b| arith::AddF::create(rw, a, b).result(rw));
    let last =
        step(rw, &[powers, sum], output, &[whole, row, whole], |rw, a, b| arith::DivF::create(rw, a, b).result(rw));
    if !is_tensor {
        memref::Dealloc::create(rw, scratch);
    }
    rw.replace(op, last);
    Some(last)
}

/// A function of the elements of the first two operands.
type Step = fn(&mut Rewriter, Value, Value) -> Value;

fn step(rw: &mut Rewriter, inputs: &[Value], output: Value, maps: &[AffineMap], combine: Step) -> Generic {
    Generic::build(rw, inputs, &[output], maps, &iterators_for(maps[inputs.len()]), |rw, elements| {
        List::from_slice(&[combine(rw, elements[0], elements[1])])
    })
}

/// The tensor that `op` gives, or the buffer that it writes.
fn written(rw: &Rewriter, op: Op) -> Value {
    op.iter_results(rw).next().unwrap_or_else(|| op.operand(rw, op.operand_count(rw) - 1))
}
