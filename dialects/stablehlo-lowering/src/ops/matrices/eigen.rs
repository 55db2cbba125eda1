//! Eigenvalues and eigenvectors of Hermitian matrices, by Jacobi's rotations in double precision.

use terrace_ir::Type;

use super::{for_each_matrix, matrix_shape};
use crate::build::{Scalar, Tensor};
use crate::ops::merge_sort::merge_sort;

/// Convergence is quadratic, so this many are needed only if there are NaNs.
const MOST_SWEEPS: i64 = 60;

/// Replaces the entries x and y at each pair of `places` by cx - s̄y and sx + cy.
fn rotate<'a>(
    matrix: Tensor<'a>,
    [c, s]: [Scalar<'a>; 2],
    places: &dyn Fn(Scalar<'a>) -> [[Scalar<'a>; 2]; 2],
) -> Tensor<'a> {
    matrix.builder.repeat(matrix.shape[0], matrix, &|k, matrix| {
        let [first, second] = places(k);
        let (x, y) = (matrix.at(&first), matrix.at(&second));
        matrix.set(&first, c * x - s.conj() * y).set(&second, s * x + c * y)
    })
}

/// Makes the entry at `p`, `q` of `a` zero, and turns the columns of `vectors` alike.
fn annihilate<'a>([a, vectors]: [Tensor<'a>; 2], p: Scalar<'a>, q: Scalar<'a>) -> [Tensor<'a>; 2] {
    let entry = a.at(&[p, q]);
    let size = entry.abs();
    let ratio = (a.at(&[q, q]).re() - a.at(&[p, p]).re()) / (size * 2);
    let tangent = (ratio.abs() + (ratio * ratio + 1).sqrt()).recip().copysign(ratio);
    let cosine = (tangent * tangent + 1).sqrt().recip();
    let (c, s) = (cosine.convert(a.element), (tangent * cosine / size).convert(a.element) * entry);
    let columns = |k| [[k, p], [k, q]];
    let a = rotate(rotate(a, [c, s], &columns), [c, s.conj()], &|k| [[p, k], [q, k]]);
    [a.set(&[p, q], entry.constant(0)).set(&[q, p], entry.constant(0)), rotate(vectors, [c, s], &columns)]
}

/// The eigenvectors as columns, the eigenvalues in ascending order, and a status that is 1 unless they converged.
pub(super) fn diagonalize(matrices: Tensor, is_lower: bool) -> Vec<Tensor> {
    let (builder, shape, element, int) = (matrices.builder, matrix_shape(matrices), matrices.element, Type::int(32));
    let real = element.complex_element().unwrap_or(element);
    let precise = if element.is_complex() { Type::complex(Type::f64()) } else { Type::f64() };
    for_each_matrix(&[matrices], &[(&shape, element), (&shape[..1], real), (&[], int)], &|inputs, outputs| {
        let whole = builder.generate(&shape, precise, &|at| {
            let (near, far) = (at[0].min(at[1]), at[0].max(at[1]));
            let stored = if is_lower { [far, near] } else { [near, far] };
            let entry = inputs[0].at(&stored).convert(precise);
            entry.unless(stored[0].ne(at[0]), entry.conj())
        });
        let identity = builder.generate(&shape, precise, &|at| at[0].eq(at[1]).convert(precise));
        let largest =
            builder.for_indices(&shape, builder.float(Type::f64(), 0.0), &|at, size| size.max(whole.at(at).abs()));
        let negligible = largest * (f64::EPSILON / 256.0);
        let ([a, vectors], is_moving) =
            builder.repeat(MOST_SWEEPS, ([whole, identity], builder.bool(true)), &|_, (state, is_moving)| {
                builder.for_range(
                    builder.index(0),
                    is_moving.select(builder.index(shape[0]), 0),
                    (state, builder.bool(false)),
                    &|q, sweep| {
                        builder.for_range(builder.index(0), q, sweep, &|p, (state, has_moved)| {
                            let is_large = !state[0].at(&[p, q]).abs().le(negligible);
                            (builder.when(is_large, state, &|state| annihilate(state, p, q)), has_moved | is_large)
                        })
                    },
                )
            });
        let values = builder.generate(&shape[..1], real, &|at| a.at(&[at[0], at[0]]).convert(real));
        let sorted =
            merge_sort(&[values, builder.generate(&shape[..1], Type::index(), &|at| at[0])], 0, &|a, b| a[0].lt(b[0]));
        let vectors =
            builder.generate(&shape, element, &|at| vectors.at(&[at[0], sorted[1].at(&at[1..])]).convert(element));
        vec![vectors, sorted[0], outputs[2].set(&[], is_moving.convert(int))]
    })
}
