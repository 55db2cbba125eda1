//! What types and affine expressions are to a nest.

use std::ops::RangeInclusive;

use terrace_ir::{AffineExpr, AffineExprKind, AffineOp, DYNAMIC, FloatFormat, Type};
use terrace_nest::{Linear, Scalar};

/// Kernels compute distances in bytes with 32 bits.
const MAX_BYTES: i64 = i32::MAX as i64;

/// What a nest knows `ty` as, if it can compute with it.
pub fn scalar(ty: Type) -> Option<Scalar> {
    match (ty.int_width().filter(|_| ty.is_signless_integer()), ty.float_format()) {
        (Some(width @ (1 | 8 | 16 | 32)), _) => Some(Scalar::Int(width as u8)),
        (_, Some(format)) if format == FloatFormat::F32 => Some(Scalar::F32),
        (_, Some(format)) if format == FloatFormat::F64 => Some(Scalar::F64),
        (_, Some(format)) if format == FloatFormat::F16 => Some(Scalar::F16),
        (_, Some(format)) if format == FloatFormat::BF16 => Some(Scalar::BF16),
        _ => None,
    }
}

/// The position of an element as a function of its indices, if a nest can work on a value of `ty`.
pub fn strides(ty: Type) -> Option<Linear> {
    let size = scalar(ty.element_or_self())?.size();
    if !ty.is_shaped() {
        return Some(Linear::constant(0, 0));
    }
    let shape =
        ty.shape().filter(|shape| !ty.is_vector() && ty.encoding().is_none() && shape.iter().all(|&size| size > 0))?;
    shape.iter().try_fold(size, |bytes, &size| bytes.checked_mul(size)).filter(|&bytes| bytes <= MAX_BYTES)?;
    if ty.is_tensor() {
        return Some(Linear::row_major(shape));
    }
    let (strides, _) = ty.strides_and_offset().filter(|(strides, _)| !strides.contains(&DYNAMIC))?;
    let moving = strides.iter().zip(shape).map(|(&stride, &size)| if size == 1 { 0 } else { stride });
    let position = Linear { offset: 0, strides: moving.collect() };
    let range = position.range(shape);
    (range.end().saturating_sub(*range.start()) < MAX_BYTES / size).then_some(position)
}

/// The least and the greatest position of an element of `ty`.
pub fn element_span(ty: Type) -> Option<RangeInclusive<i64>> {
    Some(strides(ty)?.range(ty.shape().unwrap_or_default()))
}

/// `expr` as a function of the counters of loops of `sizes`, if it is linear and its values have 32 bits.
pub fn linear(expr: AffineExpr, sizes: &[i64]) -> Option<Linear> {
    let loops = sizes.len();
    let result = match expr.kind() {
        AffineExprKind::Constant(value) => Linear::constant(loops, value),
        AffineExprKind::Dim(counter) if *sizes.get(counter as usize)? == 1 => Linear::constant(loops, 0),
        AffineExprKind::Dim(counter) => Linear::counter(loops, counter as usize),
        AffineExprKind::Binary(AffineOp::Add, lhs, rhs) => Linear { offset: 0, strides: [1, 1].into_iter().collect() }
            .substitute(&[linear(lhs, sizes)?, linear(rhs, sizes)?], loops),
        AffineExprKind::Binary(AffineOp::Mul, lhs, rhs) => {
            linear(lhs, sizes)?.scaled(i32::try_from(rhs.as_constant()?).ok()?.into())
        }
        _ => return None,
    };
    let range = result.range(sizes);
    (i32::try_from(*range.start()).is_ok() && i32::try_from(*range.end()).is_ok()).then_some(result)
}
