//! Convolutions in any layout.

use terrace_ir::{AffineExpr, Attribute};

use super::Lowered;
use super::products::contract;
use crate::build::Tensor;
use crate::source::{Source, dimensions};

/// The roles of the dimensions of one tensor. For the kernel, `batch` is the input feature and `feature` the output one.
struct Layout {
    batch: usize,
    feature: usize,
    spatial: Vec<usize>,
}

impl Layout {
    fn new(fields: &[Attribute]) -> Self {
        let [batch, feature] = [0, 1].map(|field| fields[field].as_i64().unwrap_or_default() as usize);
        Self { batch, feature, spatial: dimensions(fields[2]) }
    }

    /// A list for all dimensions, with `spatial` at the spatial ones.
    fn place<T: Copy>(&self, batch: T, feature: T, spatial: &[T]) -> Vec<T> {
        let mut entries = vec![batch; spatial.len() + 2];
        entries[self.feature] = feature;
        self.spatial.iter().zip(spatial).for_each(|(&dim, &entry)| entries[dim] = entry);
        entries
    }
}

pub(super) fn convolution<'a>(op: &Source<'a>) -> Tensor<'a> {
    convolve(op, op.padding(op.shape().len() - 2))
}

pub(super) fn dynamic_conv<'a>(op: &Source<'a>) -> Lowered<'a> {
    let table = op.operand(2).constant_elements().ok_or("cannot be lowered: its padding is not constant")?;
    let column = |side| table.iter().skip(side).step_by(2).map(|entry| entry.as_i64().unwrap_or_default()).collect();
    Ok(vec![convolve(op, [0, 1].map(column))])
}

/// The loops run along the result, with its features split into groups, and then along the kernel.
fn convolve<'a>(op: &Source<'a>, [low, high]: [Vec<i64>; 2]) -> Tensor<'a> {
    let layouts = op.fields("dimension_numbers");
    let [input, kernel, output] = [0, 3, 6].map(|first| Layout::new(&layouts[first..]));
    let (lhs, rhs, spatial) = (op.operand(0), op.operand(1), input.spatial.len());
    let [strides, spacing, dilations] =
        ["window_strides", "lhs_dilation", "rhs_dilation"].map(|name| op.factors(name, spatial));
    let zero = op.builder.int(lhs.element, 0);
    let mut lhs = lhs.pad(zero, &input.place(0, 0, &low), &input.place(0, 0, &high), &input.place(1, 1, &spacing));
    let reversal = op.attribute("window_reversal").and_then(Attribute::as_bool_array).unwrap_or_default();
    let mut rhs =
        rhs.reverse(&kernel.spatial.iter().zip(reversal).filter(|it| *it.1).map(|it| *it.0).collect::<Vec<_>>());
    if lhs.count() == 0 || rhs.count() == 0 {
        return op.builder.zeros(op.shape(), op.element());
    }

    let [feature_groups, batch_groups] =
        ["feature_group_count", "batch_group_count"].map(|name| op.int(name).unwrap_or(1));
    let groups = feature_groups * batch_groups;
    let extra = usize::from(groups > 1);
    let along_output = |dim: usize| AffineExpr::dim((dim + if dim >= output.feature { extra } else { 0 }) as u32);
    let along_kernel =
        |dim: usize| AffineExpr::dim((spatial + 2 + extra + dim - usize::from(dim > kernel.feature)) as u32);
    let taps: Vec<AffineExpr> = kernel.spatial.iter().map(|&dim| along_kernel(dim)).collect();
    let windows =
        (0..spatial).map(|axis| along_output(output.spatial[axis]) * strides[axis] + taps[axis] * dilations[axis]);
    let mut lhs_indices =
        input.place(along_output(output.batch), along_kernel(kernel.batch), &windows.collect::<Vec<_>>());
    let mut rhs_indices = kernel.place(along_kernel(kernel.batch), along_output(output.feature), &taps);
    let mut shape = op.shape().to_vec();
    if groups > 1 {
        let (group, grouped) =
            (AffineExpr::dim(output.feature as u32), if batch_groups > 1 { input.batch } else { input.feature });
        (lhs, rhs) = (lhs.split(grouped, groups), rhs.split(kernel.feature, groups));
        lhs_indices.insert(grouped, group);
        rhs_indices.insert(kernel.feature, group);
        shape[output.feature] /= groups;
        shape.insert(output.feature, groups);
    }
    contract(&[(lhs, lhs_indices), (rhs, rhs_indices)], shape.len() + spatial + 1, &shape, op.element())
        .reshape(op.shape())
}
