//! QR factorization by reflections I - τvvᴴ, stored as LAPACK stores them: v below the diagonal, with a leading 1 implied.

use super::{for_each_matrix, matrix_shape, sum};
use crate::build::{Scalar, Tensor};

/// Reflects the columns of `target` from `first` on. The vector starts in the row `step`, and `vector` reads it from the
/// matrix as it is then.
fn reflect<'a>(
    target: Tensor<'a>,
    step: Scalar<'a>,
    first: Scalar<'a>,
    tau: Scalar<'a>,
    vector: &dyn Fn(Tensor<'a>, Scalar<'a>) -> Scalar<'a>,
) -> Tensor<'a> {
    let (builder, end) = (target.builder, step.constant(target.shape[0]));
    let entry = |a, row: Scalar<'a>| vector(a, row).unless(row.eq(step), 1);
    builder.for_range(first, step.constant(target.shape[1]), target, &|column, a| {
        let scale = tau * sum(step, end, tau.ty, &|row| entry(a, row).conj() * a.at(&[row, column]));
        builder.for_range(step, end, a, &|row, a| a.set(&[row, column], a.at(&[row, column]) - entry(a, row) * scale))
    })
}

/// R with the reflections below it, and their factors τ.
pub(super) fn factor_qr(matrices: Tensor) -> Vec<Tensor> {
    let (builder, shape, element) = (matrices.builder, matrix_shape(matrices), matrices.element);
    let steps = shape[0].min(shape[1]);
    for_each_matrix(&[matrices], &[(&shape, element), (&[steps], element)], &|inputs, outputs| {
        let results = builder.repeat(steps, [inputs[0], outputs[1]], &|step, [a, taus]| {
            let (head, end) = (a.at(&[step, step]), builder.index(shape[0]));
            // Dividing by the largest entry keeps the squares in range.
            let largest =
                builder.for_range(step + 1, end, head.im().abs(), &|row, size| size.max(a.at(&[row, step]).abs()));
            let (is_done, scale) = (largest.eq(0), largest.max(head.re().abs()));
            let squares = sum(step, end, scale.ty, &|row| {
                let size = a.at(&[row, step]).abs() / scale;
                size * size
            });
            let image = (-(squares.sqrt() * scale).copysign(head.re())).convert(element).unless(is_done, head);
            let (tau, divisor) = (((image - head) / image).unless(is_done, 0), (head - image).unless(is_done, 1));
            let a = builder.for_range(step + 1, end, a.set(&[step, step], image), &|row, a| {
                a.set(&[row, step], a.at(&[row, step]) / divisor)
            });
            [reflect(a, step, step + 1, tau.conj(), &|a, row| a.at(&[row, step])), taus.set(&[step], tau)]
        });
        results.into()
    })
}

/// The first columns of the product of the reflections.
pub(super) fn multiply_reflections<'a>(vectors: Tensor<'a>, taus: Tensor<'a>) -> Vec<Tensor<'a>> {
    let (builder, shape, element) = (vectors.builder, matrix_shape(vectors), vectors.element);
    for_each_matrix(&[vectors, taus], &[(&shape, element)], &|inputs, _| {
        let (identity, count) =
            (builder.generate(&shape, element, &|at| at[0].eq(at[1]).convert(element)), inputs[1].count());
        vec![builder.repeat(count, identity, &|done, q| {
            let step = builder.index(count - 1) - done;
            reflect(q, step, step, inputs[1].at(&[step]), &|_, row| inputs[0].at(&[row, step]))
        })]
    })
}
