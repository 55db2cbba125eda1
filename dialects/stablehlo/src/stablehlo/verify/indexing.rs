//! Gather and scatter.

use terrace_ir::{Attribute, DYNAMIC};

use super::regions::reduces;
use super::shapes::slice_fits;
use super::subject::*;
use crate::record::numbers;
use crate::stablehlo::GatherAttr;

/// The dimension numbers of a gather or a scatter, once they agree with the operand and the indices.
struct Indexing {
    /// The dimensions of the result, or of the updates, that run along a slice.
    window: &'static [i64],
    /// The dimensions of the operand that they stand for.
    kept: Vec<i64>,
    /// The other dimensions of the operand.
    dropped: Vec<i64>,
    /// The shape of the indices, without the index vector.
    batch: Vec<i64>,
}

impl Indexing {
    fn new(fields: &[Attribute], operand: &[i64], indices: &[i64]) -> Check<Self> {
        let [window, collapsed, batching, index_batching, map] = [0, 1, 2, 3, 4].map(|field| numbers(fields[field]));
        let vector = fields[5].as_i64().unwrap_or_default();
        ensure!(
            (0..=indices.len() as i64).contains(&vector),
            "has the index vector in dimension {vector}, beyond the indices"
        );
        for list in [window, collapsed, batching] {
            ensure!(list.is_sorted(), "needs the dimensions {list:?} in ascending order");
        }
        let kept = other_dims("collapsed and batching dimensions", &[collapsed, batching], operand.len())?;
        ensure!(kept.len() == window.len(), "needs {} window dimensions, not {}", kept.len(), window.len());
        other_dims("indexed and batching dimensions", &[map, batching], operand.len())?;
        other_dims("batching dimensions of the indices", &[index_batching], indices.len())?;
        ensure!(!index_batching.contains(&vector), "uses the dimension of the index vector for batching");
        ensure!(
            shapes_agree(&pick(operand, batching), &pick(indices, index_batching)),
            "needs batching dimensions of the same sizes in the operand and the indices"
        );
        let mut batch = indices.to_vec();
        let length = if (vector as usize) < batch.len() { batch.remove(vector as usize) } else { 1 };
        ensure!(
            sizes_agree(length, map.len() as i64),
            "has index vectors of length {length} for {} dimensions",
            map.len()
        );
        Ok(Self { window, kept, dropped: [collapsed, batching].concat(), batch })
    }

    /// The shape of all slices together, if each has `sizes` in the operand.
    fn slices(&self, sizes: &[i64]) -> Check<Vec<i64>> {
        let mut result = vec![DYNAMIC; self.window.len() + self.batch.len()];
        let others = other_dims("window dimensions", &[self.window], result.len())?;
        let placed =
            self.window.iter().zip(pick(sizes, &self.kept)).chain(others.iter().zip(self.batch.iter().copied()));
        placed.for_each(|(&dim, size)| result[dim as usize] = size);
        Ok(result)
    }
}

pub(super) fn gather(op: Subject) -> Check<Vec<i64>> {
    let indexing = Indexing::new(op.record("dimension_numbers", GatherAttr::definition())?, op.shape(0), op.shape(1))?;
    let sizes = match op.operands().len() {
        2 => op.list("slice_sizes").to_vec(),
        _ => op.constant(2).unwrap_or_else(|| vec![DYNAMIC; op.shape(0).len()]),
    };
    slice_fits(op, &sizes)?;
    ensure!(
        pick(&sizes, &indexing.dropped).iter().all(|&size| size <= 1),
        "needs a slice size of at most 1 in collapsed and batching dimensions"
    );
    indexing.slices(&sizes)
}

pub(super) fn scatter(op: Subject) -> Check {
    let types = op.operands();
    let (inputs, updates) = (&types[..types.len() / 2], &types[types.len() / 2 + 1..]);
    let (input, update) = (common_shape(inputs)?, common_shape(updates)?);
    let indexing = Indexing::new(op.fields("scatter_dimension_numbers"), &input, op.shape(inputs.len()))?;
    let expected = indexing.slices(&vec![DYNAMIC; input.len()])?;
    updates.iter().try_for_each(|&ty| has_shape("updates", ty, &expected))?;
    for (size, limit) in pick(&update, indexing.window).into_iter().zip(pick(&input, &indexing.kept)) {
        ensure!(fits(size, limit), "has an update window of size {size} in a dimension of size {limit}");
    }
    reduces(op, 0, inputs, &updates.iter().map(|&ty| scalar(ty)).collect::<Vec<_>>(), &[])?;
    op.gives(&input)
}
