//! Ops that compute each element from the elements at the same place.

use terrace_ir::{AffineExpr, Signedness, Type};

use crate::build::{Nest, Scalar, Tensor, loop_dims};
use crate::functions;
use crate::source::{Source, dimensions};

/// An operand of lower rank runs along `broadcast_dimensions`, or else along the last dimensions.
pub(super) fn elementwise<'a>(op: &Source<'a>) -> Tensor<'a> {
    let function = functions::find(op.name()).expect("the op is elementwise");
    let (shape, named) = (op.shape(), dimensions(op.attribute("broadcast_dimensions")));
    let operands = op.operands();
    // What is computed from the counters of loops stays scalar.
    if shape.is_empty() && operands.iter().any(|operand| operand.wrapped_scalar().is_some()) {
        let elements: Vec<Scalar> = operands.iter().map(|operand| operand.only()).collect();
        return op.builder.tensor_of(&[], &[function.apply(op, &elements)]);
    }
    if op.name() == "stablehlo.convert" {
        return operands[0].convert(op.element());
    }
    let nest = operands.into_iter().fold(Nest::over(op.builder, shape, &[op.element()]), |nest, operand| {
        let is_placed = operand.rank() < shape.len() && operand.rank() == named.len();
        let loops = if is_placed { named.clone() } else { (shape.len() - operand.rank()..shape.len()).collect() };
        nest.broadcast_input(operand, &loops, shape)
    });
    nest.compute(&|elements| function.apply(op, elements))
}

pub(super) fn map<'a>(op: &Source<'a>) -> Tensor<'a> {
    op.builder.map(&op.operands(), op.element(), &|elements| op.computation(0).apply(elements)[0])
}

fn bit_count(ty: Type) -> u32 {
    ty.complex_element().map_or_else(|| ty.constant_width().unwrap_or_default(), |part| 2 * bit_count(part))
}

/// The narrower type has one more dimension, along which the parts of a wider element lie, lowest first.
pub(super) fn bitcast_convert<'a>(op: &Source<'a>) -> Tensor<'a> {
    let (operand, shape, element) = (op.operand(0), op.shape(), op.element());
    let (from, to) = (bit_count(operand.element), bit_count(element));
    let bits = Type::integer(to, Signedness::Unsigned);
    let (nest, outer) = (Nest::over(op.builder, shape, &[element]), loop_dims(0..shape.len().min(operand.rank())));
    if from == to {
        nest.input(operand, &outer).compute(&|whole| whole[0].bitcast(element))
    } else if from > to {
        nest.input(operand, &outer).compute(&|whole| {
            let whole = whole[0].bits();
            let shift = op.builder.counter(operand.rank()).convert(whole.ty) * i64::from(to);
            (whole >> shift).convert(bits).bitcast(element)
        })
    } else {
        let place = |part: u32| [&outer[..], &[AffineExpr::constant(part.into())]].concat();
        (0..to / from).fold(nest, |nest, part| nest.input(operand, &place(part))).compute(&|parts| {
            let placed =
                parts.iter().zip(0..).map(|(part, number)| part.bits().convert(bits) << i64::from(number * from));
            placed.reduce(|low, high| low | high).expect("there are parts").bitcast(element)
        })
    }
}
