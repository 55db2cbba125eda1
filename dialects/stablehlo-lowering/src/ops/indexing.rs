//! Gather and scatter.

use terrace_ir::{AffineExpr, Attribute, Type};

use super::Lowered;
use crate::build::{Nest, Scalar, Tensor, loop_dims};
use crate::source::{Source, dimensions, other_dimensions, pick};

/// How slices of an operand lie in the result of a gather, or in the updates of a scatter.
struct Indexing {
    /// The dimensions of the slices that run along one slice.
    window: Vec<usize>,
    /// The dimensions of the operand that they stand for.
    kept: Vec<usize>,
    /// The other dimensions of the slices, which are those of the indices without the index vector.
    batch: Vec<usize>,
    /// Each batching dimension of the operand, with its position in `batch`.
    batching: Vec<(usize, usize)>,
    /// The dimension of the operand that each entry of an index vector gives the start in.
    started: Vec<usize>,
    /// The dimension of the indices that holds the index vector, unless each index is a vector by itself.
    vector: Option<usize>,
    /// The size of a slice in each dimension of the operand.
    sizes: Vec<i64>,
}

impl Indexing {
    fn new(fields: &[Attribute], operand: Tensor, indices: Tensor, slices: &[i64]) -> Self {
        let [window, collapsed, batching, paired, started] = [0, 1, 2, 3, 4].map(|field| dimensions(fields[field]));
        let vector = fields[5].as_i64().unwrap_or_default() as usize;
        let kept = other_dimensions(operand.rank(), &[&collapsed[..], &batching].concat());
        let mut sizes = vec![1; operand.rank()];
        kept.iter().zip(&window).for_each(|(&dim, &along)| sizes[dim] = slices[along]);
        Self {
            batch: other_dimensions(slices.len(), &window),
            batching: batching.into_iter().zip(paired.iter().map(|&dim| dim - usize::from(dim > vector))).collect(),
            vector: (vector < indices.rank()).then_some(vector),
            window,
            kept,
            started,
            sizes,
        }
    }

    /// Where the indices hold `entry` of the index vector at `batch`.
    fn entry_at<T>(&self, mut batch: Vec<T>, entry: T) -> Vec<T> {
        if let Some(dim) = self.vector {
            batch.insert(dim, entry);
        }
        batch
    }

    /// The indices in the operand of the element at `window` of the slice at `batch`, which begins at `starts`.
    fn element<'a>(
        &self,
        operand: Tensor<'a>,
        starts: &[Scalar<'a>],
        batch: &[Scalar<'a>],
        window: &[Scalar<'a>],
    ) -> Vec<Scalar<'a>> {
        let mut indices: Vec<Option<Scalar>> = vec![None; operand.rank()];
        self.started.iter().zip(starts).for_each(|(&dim, &start)| indices[dim] = Some(start));
        self.batching.iter().for_each(|&(dim, position)| indices[dim] = Some(batch[position]));
        for (&dim, &offset) in self.kept.iter().zip(window) {
            indices[dim] = Some(indices[dim].map_or(offset, |start| start + offset));
        }
        indices.into_iter().map(|index| index.unwrap_or_else(|| operand.builder.index(0))).collect()
    }

    /// The starts nearest to `vector` at which a slice lies inside `operand`.
    fn clamped<'a>(&self, operand: Tensor<'a>, vector: &[Scalar<'a>]) -> Vec<Scalar<'a>> {
        let clamp = |(entry, &dim): (&Scalar<'a>, &usize)| entry.clamped_index(operand.shape[dim] - self.sizes[dim]);
        vector.iter().zip(&self.started).map(clamp).collect()
    }
}

pub(super) fn gather<'a>(op: &Source<'a>) -> Tensor<'a> {
    let (builder, operand, indices) = (op.builder, op.operand(0), op.operand(1));
    if operand.count() == 0 {
        return builder.zeros(op.shape(), operand.element);
    }
    let indexing = Indexing::new(op.fields("dimension_numbers"), operand, indices, op.shape());
    let place = |entry| indexing.entry_at(loop_dims(indexing.batch.iter().copied()), AffineExpr::constant(entry));
    let nest = Nest::over(builder, op.shape(), &[operand.element]);
    (0..indexing.started.len() as i64).fold(nest, |nest, entry| nest.input(indices, &place(entry))).compute(&|vector| {
        let counters: Vec<Scalar> = (0..op.shape().len()).map(|dim| builder.counter(dim)).collect();
        let (batch, window) = (pick(&counters, &indexing.batch), pick(&counters, &indexing.window));
        operand.at(&indexing.element(operand, &indexing.clamped(operand, vector), &batch, &window))
    })
}

/// Applies the updates in order, in place. A slice that does not lie wholly inside is left out, as in XLA.
pub(super) fn scatter<'a>(op: &Source<'a>) -> Vec<Tensor<'a>> {
    let (builder, operands, combine) = (op.builder, op.operands(), op.computation(0));
    let count = operands.len() / 2;
    let (indices, updates) = (operands[count], &operands[count + 1..]);
    let promote = |(input, ty): (&Tensor<'a>, Type)| input.convert(ty.element_or_self());
    let inputs: Vec<Tensor> = operands[..count].iter().zip(op.result_types()).map(promote).collect();
    let (operand, shape) = (inputs[0], updates[0].shape);
    if updates[0].count() == 0 {
        return inputs;
    }
    let indexing = Indexing::new(op.fields("scatter_dimension_numbers"), operand, indices, shape);
    builder.for_indices(&pick(shape, &indexing.batch), inputs, &|batch, results| {
        let entry = |entry: usize| indices.at(&indexing.entry_at(batch.to_vec(), builder.index(entry as i64)));
        let vector: Vec<Scalar> = (0..indexing.started.len()).map(entry).collect();
        let starts = indexing.clamped(operand, &vector);
        let unchanged = vector.iter().zip(&starts).map(|(entry, &start)| entry.convert(Type::index()).eq(start));
        builder.when(unchanged.fold(builder.bool(true), |all, one| all & one), results, &|results| {
            builder.for_indices(&pick(shape, &indexing.window), results, &|window, results| {
                let mut placed: Vec<_> =
                    indexing.batch.iter().zip(batch).chain(indexing.window.iter().zip(window)).collect();
                placed.sort_by_key(|&(dim, _)| dim);
                let source: Vec<Scalar> = placed.into_iter().map(|(_, &index)| index).collect();
                let target = indexing.element(operand, &starts, batch, window);
                let old = results.iter().map(|result| result.at(&target));
                let new =
                    combine.apply(&old.chain(updates.iter().map(|update| update.at(&source))).collect::<Vec<_>>());
                results.iter().zip(new).map(|(result, new)| result.set(&target, new.convert(result.element))).collect()
            })
        })
    })
}

/// The dimension `dim` of the operand is replaced by those of the index, apart from its leading batch dimensions.
pub(super) fn torch_index_select<'a>(op: &Source<'a>) -> Lowered<'a> {
    let (builder, operand, index) = (op.builder, op.operand(0), op.operand(1));
    let wrapped = |name, rank: usize| {
        op.int(name).and_then(|dim| usize::try_from(if dim < 0 { dim + rank as i64 } else { dim }).ok())
    };
    let (dim, batch) = wrapped("dim", operand.rank())
        .zip(wrapped("batch_dims", index.rank()))
        .filter(|&(dim, batch)| dim < operand.rank() && batch <= dim.min(index.rank()))
        .filter(|&(_, batch)| operand.shape[..batch] == index.shape[..batch] && index.element.is_integer())
        .ok_or("cannot be lowered: 'dim' and 'batch_dims' do not suit its operands, or its indices are no integers")?;
    let shape = [&operand.shape[..dim], &index.shape[batch..], &operand.shape[dim + 1..]].concat();
    if operand.count() == 0 || index.count() == 0 {
        return Ok(vec![builder.zeros(&shape, operand.element)]);
    }
    let after = dim + index.rank() - batch;
    let nest = Nest::over(builder, &shape, &[operand.element]).input(index, &loop_dims((0..batch).chain(dim..after)));
    Ok(vec![nest.compute(&|chosen| {
        let mut indices: Vec<Scalar> = (0..dim).chain(after..shape.len()).map(|dim| builder.counter(dim)).collect();
        indices.insert(dim, chosen[0].clamped_index(operand.shape[dim] - 1));
        operand.at(&indices)
    })])
}
