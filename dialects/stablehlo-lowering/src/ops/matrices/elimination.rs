//! Gaussian elimination with partial pivoting, of full and of tridiagonal matrices.

use terrace_ir::Type;

use super::{for_each_matrix, matrix_shape, subtract_row, updated_status};
use crate::build::{Scalar, Tensor};

/// The size by which LAPACK chooses a pivot.
fn pivot_size(x: Scalar) -> Scalar {
    if x.ty.is_complex() { x.re().abs() + x.im().abs() } else { x.abs() }
}

fn swap_rows<'a>(matrix: Tensor<'a>, first: Scalar<'a>, second: Scalar<'a>) -> Tensor<'a> {
    matrix.builder.repeat(matrix.shape[1], matrix, &|column, matrix| {
        let (a, b) = (matrix.at(&[first, column]), matrix.at(&[second, column]));
        matrix.set(&[first, column], b).set(&[second, column], a)
    })
}

/// L and U in one matrix, the row that each step swapped in, counted from 1, and the status.
pub(super) fn factor_lu(matrices: Tensor) -> Vec<Tensor> {
    let (builder, shape, int) = (matrices.builder, matrix_shape(matrices), Type::int(32));
    let steps = shape[0].min(shape[1]);
    for_each_matrix(&[matrices], &[(&shape, matrices.element), (&[steps], int), (&[], int)], &|inputs, outputs| {
        let start = ([inputs[0], outputs[1]], builder.int(int, 0));
        let ([factors, pivots], status) = builder.repeat(steps, start, &|step, ([a, pivots], status)| {
            let (size, end) = (|row| pivot_size(a.at(&[row, step])), builder.index(shape[0]));
            let best = builder.for_range(step + 1, end, step, &|row, best| best.unless(size(row).gt(size(best)), row));
            let a = swap_rows(a, step, best);
            let pivot = a.at(&[step, step]);
            let is_singular = pivot.eq(0);
            let a = builder.for_range(step + 1, end.unless(is_singular, 0), a, &|row, a| {
                let factor = a.at(&[row, step]) / pivot;
                subtract_row(a.set(&[row, step], factor), [row, step], factor, step + 1)
            });
            ([a, pivots.set(&[step], (best + 1).convert(int))], updated_status(status, step, is_singular))
        });
        vec![factors, pivots, outputs[2].set(&[], status)]
    })
}

/// Solves systems given by their three diagonals, of which the lower starts and the upper ends with an unused entry.
/// Gives the diagonals of U, the second above the main one first, then the solutions and the status.
pub(super) fn solve_tridiagonal<'a>([lower, main, upper, sides]: [Tensor<'a>; 4]) -> Vec<Tensor<'a>> {
    let (builder, shape, int) = (sides.builder, matrix_shape(sides), Type::int(32));
    let (list, last) = ((&shape[..1], sides.element), shape[0] - 1);
    for_each_matrix(
        &[sides, lower, main, upper],
        &[list, list, list, (&shape, sides.element), (&[], int)],
        &|inputs, outputs| {
            let (zero, end) = (builder.index(0), builder.index(last));
            let start = [inputs[1], inputs[2], inputs[3].set(&[end], builder.int(sides.element, 0)), inputs[0]];
            let [second, main, upper, b] = builder.for_range(zero, end, start, &|row, [lower, main, upper, b]| {
                let next = row + 1;
                let own = [main.at(&[row]), upper.at(&[row]), builder.int(sides.element, 0)];
                let below = [lower.at(&[next]), main.at(&[next]), upper.at(&[next])];
                let swaps = pivot_size(below[0]).gt(pivot_size(own[0]));
                let [kept, other] =
                    [(below, own), (own, below)].map(|(a, b)| [0, 1, 2].map(|k| swaps.select(a[k], b[k])));
                let factor = other[0] / kept[0];
                [
                    lower.set(&[next], kept[2]),
                    main.set(&[row], kept[0]).set(&[next], other[1] - factor * kept[1]),
                    upper.set(&[row], kept[1]).set(&[next], other[2] - factor * kept[2]),
                    subtract_row(swap_rows(b, row, swaps.select(next, row)), [next, row], factor, zero),
                ]
            });
            let x = builder.repeat(shape[0], b, &|step, x| {
                let row = end - step;
                let after = [row + 1, row + 2].map(|row| row.min(end));
                let factors = [upper.at(&[row]), second.at(&[after[0]])];
                builder.repeat(shape[1], x, &|column, x| {
                    let known = |k: usize| (factors[k] * x.at(&[after[k], column])).unless(step.le(k as i64), 0);
                    x.set(&[row, column], (x.at(&[row, column]) - known(0) - known(1)) / main.at(&[row]))
                })
            });
            let status = builder.repeat(shape[0], builder.int(int, 0), &|row, status| {
                updated_status(status, row, main.at(&[row]).eq(0))
            });
            vec![second, main, upper, x, outputs[4].set(&[], status)]
        },
    )
}
