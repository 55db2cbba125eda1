//! The ops that slide a window over their input.

use terrace_ir::{Attribute, DYNAMIC};

use super::numerics::{is_byte_float, precisions};
use super::regions::{decides, reduces};
use super::subject::*;
use crate::stablehlo::ConvAttr;
use crate::stablehlo::attributes::layout_dims;

/// The positive numbers of the list `name`, which are ones if it is absent or empty.
fn factors(op: Subject, name: &str, count: usize) -> Check<Vec<i64>> {
    let list = if op.list(name).is_empty() { vec![1; count] } else { op.list_of(name, count)?.to_vec() };
    ensure!(list.iter().all(|&factor| factor > 0), "needs positive numbers in '{name}', not {list:?}");
    Ok(list)
}

/// The low and the high padding of each of `count` dimensions, in turn.
fn padding(op: Subject, count: usize) -> Check<Vec<i64>> {
    let Some(table) = op.attribute("padding").and_then(Attribute::as_dense) else { return Ok(vec![0; 2 * count]) };
    has_shape("padding", table.ty(), &[if table.is_empty() { 0 } else { count as i64 }, 2])?;
    Ok(if table.is_empty() { vec![0; 2 * count] } else { table.iter().filter_map(Attribute::as_i64).collect() })
}

/// How many places `window` has along each dimension of `input`, under the named dilations of the two.
fn places(op: Subject, input: &[i64], window: &[i64], padding: &[i64], dilations: [&str; 2]) -> Check<Vec<i64>> {
    let [strides, input_gaps, window_gaps] =
        ["window_strides", dilations[0], dilations[1]].map(|name| factors(op, name, input.len()));
    let (strides, input_gaps, window_gaps) = (strides?, input_gaps?, window_gaps?);
    let dilate = |size: i64, gap: i64| if size == 0 { 0 } else { i128::from(size - 1) * i128::from(gap) + 1 };
    let count = |dim: usize| {
        ensure!(window[dim] > 0 || window[dim] == DYNAMIC, "has a window of size {}", window[dim]);
        if input[dim] == DYNAMIC || window[dim] == DYNAMIC {
            return Ok(DYNAMIC);
        }
        let padded =
            dilate(input[dim], input_gaps[dim]) + i128::from(padding[2 * dim]) + i128::from(padding[2 * dim + 1]);
        let room = padded - dilate(window[dim], window_gaps[dim]);
        size(if room < 0 { 0 } else { room / i128::from(strides[dim]) + 1 })
    };
    (0..input.len()).map(count).collect()
}

fn pooled(op: Subject, input: &[i64]) -> Check<Vec<i64>> {
    let window = op.list_of("window_dimensions", input.len())?;
    places(op, input, window, &padding(op, input.len())?, ["base_dilations", "window_dilations"])
}

/// The shape of the results of a `reduce_window`.
pub(super) fn pooled_inputs(op: Subject) -> Check<Vec<i64>> {
    pooled(op, &first_half_shape(op)?)
}

pub(super) fn reduce_window(op: Subject) -> Check {
    let (types, result) = (op.operands(), pooled_inputs(op)?);
    let (inputs, inits) = types.split_at(types.len() / 2);
    reduces(op, 0, inputs, inits, op.list("window_dimensions"))?;
    op.gives(&result)
}

pub(super) fn select_and_scatter(op: Subject) -> Check {
    decides(op, &[scalar(op.operand(0)); 2])?;
    reduces(op, 1, &[op.operand(1)], &[op.operand(2)], &[])?;
    all_compatible("a source", &[op.operand(1)], &[op.operand(0).with_shape(&pooled(op, op.shape(0))?)])?;
    op.gives(op.shape(0))
}

/// Checks the group counts against the sizes of the input and the kernel, and gives the batch size of the result.
fn grouped_batch(op: Subject, input: &[i64], kernel: &[i64]) -> Check<i64> {
    let [features, batches] = ["feature_group_count", "batch_group_count"].map(|name| op.int(name).unwrap_or(1));
    ensure!(features > 0 && batches > 0, "needs positive group counts");
    ensure!(features == 1 || batches == 1, "cannot group both features and batches");
    for (size, groups) in [(input[0], batches), (input[1], features), (kernel[1], batches), (kernel[1], features)] {
        ensure!(size == DYNAMIC || size % groups == 0, "cannot split a dimension of size {size} into {groups} groups");
    }
    let share = |size, groups| if size == DYNAMIC { DYNAMIC } else { size / groups };
    let given = share(input[1], features);
    ensure!(sizes_agree(given, kernel[0]), "has {given} input features in a group, but a kernel for {}", kernel[0]);
    Ok(share(input[0], batches))
}

pub(super) fn convolution(op: Subject) -> Check<Vec<i64>> {
    let layouts: Vec<_> = op.record("dimension_numbers", ConvAttr::definition())?.chunks(3).map(layout_dims).collect();
    let rank = layouts[0].len();
    for ty in [op.operand(0), op.operand(1)] {
        ensure!(shape(ty).len() == rank, "needs tensors of rank {rank}, not {ty:?}");
    }
    for layout in &layouts {
        ensure!(layout.len() == rank, "needs layouts of rank {rank}, but has one of {}", layout.len());
        other_dims("dimension numbers", &[layout], rank)?;
    }
    precisions(op)?;
    let [lhs, rhs] = [0, 1].map(|operand| op.operand(operand).element_or_self());
    ensure!(
        lhs == rhs || (is_byte_float(lhs) && is_byte_float(rhs)),
        "has an input of {lhs:?}, but a kernel of {rhs:?}"
    );
    let reversal = op.attribute("window_reversal").and_then(Attribute::as_bool_array).unwrap_or_default();
    ensure!(reversal.is_empty() || reversal.len() == rank - 2, "needs {} entries in 'window_reversal'", rank - 2);
    let (input, kernel) = (pick(op.shape(0), &layouts[0]), pick(op.shape(1), &layouts[1]));
    let padding = if op.operands().len() == 2 { Some(padding(op, rank - 2)?) } else { op.constant(2) };
    let (spatial, padding) =
        padding.map_or_else(|| (vec![DYNAMIC; rank - 2], Vec::new()), |known| (input[2..].to_vec(), known));
    let spatial = places(op, &spatial, &kernel[2..], &padding, ["lhs_dilation", "rhs_dilation"])?;
    let mut result = vec![DYNAMIC; rank];
    let sizes = [grouped_batch(op, &input, &kernel)?, kernel[1]].into_iter().chain(spatial);
    layouts[2].iter().zip(sizes).for_each(|(&dim, size)| result[dim as usize] = size);
    Ok(result)
}
