//! Cholesky's factorization, and solving triangular systems.

use terrace_dialects_stablehlo::stablehlo::TransposeKind;
use terrace_ir::Type;

use super::{for_each_matrix, matrix_shape, subtract_row, sum, transposed_if, updated_status};
use crate::build::{Nest, Tensor, loop_dims, widened};
use crate::source::Source;

/// Puts the factor of each matrix in place of one of its triangles, and gives LAPACK's status too.
pub(super) fn factor_in_place<'a>(matrices: Tensor<'a>, is_lower: bool) -> [Tensor<'a>; 2] {
    let (builder, shape, element) = (matrices.builder, matrix_shape(matrices), matrices.element);
    let outputs = [(&shape[..], element), (&[], Type::int(32))];
    let results = for_each_matrix(&[transposed_if(!is_lower, matrices)], &outputs, &|inputs, outputs| {
        let (factor, status) =
            builder.repeat(shape[0], (inputs[0], builder.int(Type::int(32), 0)), &|column, (a, status)| {
                let rest = |a: Tensor<'a>, row| {
                    a.at(&[row, column])
                        - sum(builder.index(0), column, element, &|k| a.at(&[row, k]) * a.at(&[column, k]).conj())
                };
                let square = rest(a, column).re();
                let root = square.sqrt().convert(element);
                let a = builder.for_range(
                    column + 1,
                    builder.index(shape[0]),
                    a.set(&[column, column], root),
                    &|row, a| a.set(&[row, column], rest(a, row) / root),
                );
                (a, updated_status(status, column, !square.gt(0)))
            });
        vec![factor, outputs[1].set(&[], status)]
    });
    [transposed_if(!is_lower, results[0]), results[1]]
}

/// The other triangle is zero. A matrix that is not positive definite gives NaN.
pub(crate) fn cholesky<'a>(op: &Source<'a>) -> Tensor<'a> {
    let (builder, is_lower, rank) = (op.builder, op.flag("lower"), op.shape().len());
    let [factors, statuses] = factor_in_place(op.operand(0).convert(widened(op.element())), is_lower);
    let nest = Nest::over(builder, op.shape(), &[op.element()]).input(factors, &loop_dims(0..rank));
    nest.input(statuses, &loop_dims(0..rank - 2)).compute(&|x| {
        let (row, column) = (builder.counter(rank - 2), builder.counter(rank - 1));
        let is_outside = if is_lower { row.lt(column) } else { row.gt(column) };
        let nan = x[0].re().constant(f64::NAN);
        x[0].unless(x[1].ne(0), if x[0].ty.is_complex() { nan.with_imaginary(nan) } else { nan })
            .unless(is_outside, 0)
            .convert(op.element())
    })
}

/// Which system with a triangular matrix A is solved for X.
#[derive(Clone, Copy)]
pub(super) struct System {
    /// A X = B, or else X A = B.
    pub is_left: bool,
    pub is_lower: bool,
    pub has_unit_diagonal: bool,
    pub is_transposed: bool,
    pub is_conjugated: bool,
}

impl System {
    /// By substitution, row after row. X A = B is solved as Aᵀ Xᵀ = Bᵀ.
    pub fn solve<'a>(self, a: Tensor<'a>, b: Tensor<'a>) -> Tensor<'a> {
        let (builder, b) = (a.builder, transposed_if(!self.is_left, b));
        let (shape, is_flipped) = (matrix_shape(b), self.is_transposed == self.is_left);
        let solutions = for_each_matrix(&[a, b], &[(&shape, b.element)], &|inputs, _| {
            let entry = |row, column| {
                let entry = inputs[0].at(&if is_flipped { [column, row] } else { [row, column] });
                if self.is_conjugated { entry.conj() } else { entry }
            };
            let row_at = |step| if self.is_lower != is_flipped { step } else { builder.index(shape[0] - 1) - step };
            vec![builder.repeat(shape[0], inputs[1], &|step, x| {
                let (row, zero) = (row_at(step), builder.index(0));
                let x = builder.for_range(zero, step, x, &|earlier, x| {
                    let known = row_at(earlier);
                    subtract_row(x, [row, known], entry(row, known), zero)
                });
                if self.has_unit_diagonal {
                    return x;
                }
                let diagonal = entry(row, row);
                builder.repeat(shape[1], x, &|column, x| x.set(&[row, column], x.at(&[row, column]) / diagonal))
            })]
        });
        transposed_if(!self.is_left, solutions[0])
    }
}

pub(crate) fn triangular_solve<'a>(op: &Source<'a>) -> Tensor<'a> {
    let kind = op.choice("transpose_a", TransposeKind::from_attribute);
    let system = System {
        is_left: op.flag("left_side"),
        is_lower: op.flag("lower"),
        has_unit_diagonal: op.flag("unit_diagonal"),
        is_transposed: matches!(kind, Some(TransposeKind::TRANSPOSE | TransposeKind::ADJOINT)),
        is_conjugated: kind == Some(TransposeKind::ADJOINT),
    };
    let [a, b] = [0, 1].map(|position| op.operand(position).convert(widened(op.element())));
    system.solve(a, b).convert(op.element())
}
