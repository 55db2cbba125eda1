//! Linear algebra on batches of matrices, each by unblocked loops and all in parallel.

mod eigen;
mod elimination;
mod householder;
mod lapack;
mod triangular;

pub(super) use lapack::{lower_routine, routine_of};
use terrace_ir::Type;
pub(super) use triangular::{cholesky, triangular_solve};

use crate::build::{PartFunction, Scalar, Tensor};

/// Applies `function` to each matrix in the first of `inputs` and to what goes with it in the others. It gets fresh
/// tensors of the shapes and element types in `outputs`, which leave out the batch, and gives tensors like them.
fn for_each_matrix<'a>(
    inputs: &[Tensor<'a>],
    outputs: &[(&[i64], Type)],
    function: PartFunction<'a, '_>,
) -> Vec<Tensor<'a>> {
    let (builder, batch) = (inputs[0].builder, inputs[0].rank() - 2);
    let fresh =
        |&(shape, element): &(&[i64], Type)| builder.empty(&[&inputs[0].shape[..batch], shape].concat(), element);
    builder.for_each_part(inputs, outputs.iter().map(fresh).collect(), &[batch, batch + 1], function)
}

/// The numbers of rows and of columns.
fn matrix_shape(matrices: Tensor) -> [i64; 2] {
    [matrices.shape[matrices.rank() - 2], matrices.shape[matrices.rank() - 1]]
}

fn transposed_if(condition: bool, matrices: Tensor) -> Tensor {
    let rank = matrices.rank();
    if condition {
        matrices.transpose(&(0..rank - 2).chain([rank - 1, rank - 2]).collect::<Vec<_>>())
    } else {
        matrices
    }
}

/// The sum of `term` from `lower` to before `upper`.
fn sum<'a>(lower: Scalar<'a>, upper: Scalar<'a>, ty: Type, term: &dyn Fn(Scalar<'a>) -> Scalar<'a>) -> Scalar<'a> {
    lower.builder.for_range(lower, upper, lower.builder.int(ty, 0), &|index, sum| sum + term(index))
}

/// Subtracts `factor` times the row `source` from the row `target`, from the column `first` on.
fn subtract_row<'a>(
    matrix: Tensor<'a>,
    [target, source]: [Scalar<'a>; 2],
    factor: Scalar<'a>,
    first: Scalar<'a>,
) -> Tensor<'a> {
    matrix.builder.for_range(first, first.constant(matrix.shape[1]), matrix, &|column, matrix| {
        matrix.set(&[target, column], matrix.at(&[target, column]) - factor * matrix.at(&[source, column]))
    })
}

/// The status that LAPACK gives: 0, or the first step, counted from 1, that `fails`.
fn updated_status<'a>(status: Scalar<'a>, step: Scalar<'a>, fails: Scalar<'a>) -> Scalar<'a> {
    status.unless(fails & status.eq(0), (step + 1).convert(status.ty))
}
