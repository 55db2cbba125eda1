//! Splitting a reduction into a parallel loop of shorter ones, and a reduction of their results.

use terrace_dialects_bufferization::bufferization::AllocTensor;
use terrace_dialects_core::shaped::{self, Reassociation};
use terrace_dialects_core::{affine, require, tensor};
use terrace_dialects_linalg::linalg::{Fill, Generic, Index, StructuredOp};
use terrace_interfaces::{Folded, IteratorType};
use terrace_ir::{AffineExpr, AffineMap, Diagnostic, Ir, List, Op, Rewriter, Type, Value};

use super::{dim, on_tensors, projection};
use crate::atomically;
use crate::combiner::Combiner;

/// How a reduction is split into an outer and an inner loop, of which one is parallel.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SplitOptions {
    /// The size of the parallel loop; with `scales_indices`, that of the loop which remains a reduction.
    pub factor: i64,
    /// Where the partial results get their further dimension.
    pub position: usize,
    /// Whether the inner loop is the parallel one.
    pub is_inner_parallel: bool,
    /// Whether the inputs keep their shapes, and are indexed by `outer * factor + inner`.
    pub scales_indices: bool,
    /// Whether the partial results start as a `bufferization.alloc_tensor`, rather than a `tensor.empty`.
    pub allocates: bool,
}

/// The ops that stand for a reduction.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ReductionSplit {
    /// Makes the tensor of partial results.
    pub empty: Op,
    /// Sets those to the neutral value.
    pub fill: Op,
    /// Computes them.
    pub partial: Op,
    /// Combines them.
    pub merge: Op,
}

/// The loops after the split.
struct Loops {
    /// The reduction, among the old loops.
    old: usize,
    /// Where the loop is that was added, among the new ones.
    added: usize,
    /// The two that stand for the reduction, outer first, and their sizes.
    pair: [usize; 2],
    sizes: [i64; 2],
    /// Which of the two is parallel.
    parallel: usize,
    kinds: List<IteratorType>,
}

impl Loops {
    fn new(ir: &Ir, nest: StructuredOp, options: SplitOptions) -> Result<Self, Diagnostic> {
        let (reductions, factor) = (nest.loops_of(ir, IteratorType::Reduction), options.factor);
        let is_single = reductions.len() == 1 || (options.scales_indices && !reductions.is_empty());
        require!(nest, ir, is_single, "has {} reductions, not one", reductions.len());
        let (old, mut kinds) = (reductions[0], nest.iterator_types(ir));
        let size = nest.static_loop_sizes(ir)[old];
        let divides = factor > 1 && size > 0 && size % factor == 0;
        require!(
            nest,
            ir,
            divides,
            "needs a factor above 1 that divides the static size of its reduction, not {factor}"
        );
        let is_mixed = options.scales_indices && options.is_inner_parallel;
        require!(nest, ir, !is_mixed, "cannot both scale its indices and make the inner loop parallel");
        let (added, pair, sizes) = match options.scales_indices || options.is_inner_parallel {
            true => (old + 1, [old, old + 1], [size / factor, factor]),
            false => (
                options.position,
                [options.position, old + usize::from(old >= options.position)],
                [factor, size / factor],
            ),
        };
        let parallel = usize::from(options.is_inner_parallel);
        kinds.insert(added, IteratorType::Reduction);
        kinds[pair[parallel]] = IteratorType::Parallel;
        Ok(Self { old, added, pair, sizes, parallel, kinds })
    }

    /// The counter of each old loop, in terms of the new ones.
    fn old_counters(&self) -> List<AffineExpr> {
        let mut counters: List<_> = (0..self.kinds.len()).filter(|&counter| counter != self.added).map(dim).collect();
        counters[self.old] = dim(self.pair[0]) * self.sizes[1] + dim(self.pair[1]);
        counters
    }

    fn renamed(&self, map: AffineMap) -> AffineMap {
        map.replace(&self.old_counters(), &[], self.kinds.len() as u32, 0)
    }

    /// `input` with two dimensions for each that the reduction runs over, and its map.
    fn expand(&self, rw: &mut Rewriter, input: Value, map: AffineMap) -> (Value, AffineMap) {
        let (is_split, renamed) = (|index: &AffineExpr| *index == dim(self.old), self.renamed(map));
        if !map.results().iter().any(is_split) {
            return (input, renamed);
        }
        let (mut indices, mut sizes) = (List::new(), List::new());
        for ((old, &new), size) in map.results().iter().zip(renamed.results()).zip(shaped::mixed_sizes(rw, input)) {
            if is_split(old) {
                indices.extend(self.pair.map(dim));
                sizes.extend(self.sizes.map(Folded::index));
            } else {
                indices.push(new);
                sizes.push(size);
            }
        }
        let groups = Reassociation::from_lengths(map.results().iter().map(|index| 1 + usize::from(is_split(index))));
        let ty = input.ty(rw).with_shape(&shaped::static_sizes(&sizes));
        let input = shaped::cast_to(rw, input, ty.with_shape(&groups.collapse_shape(ty.shape().unwrap_or_default())));
        (shaped::expand(rw, ty, input, &groups, &sizes), renamed.with_results(indices))
    }

    /// The inputs of the new op, and their maps.
    fn inputs(&self, rw: &mut Rewriter, nest: StructuredOp, expands: bool) -> (List<Value>, List<AffineMap>) {
        let accesses = nest.inputs(rw).into_iter().zip(nest.indexing_maps(rw));
        accesses
            .map(|(input, map)| if expands { self.expand(rw, input, map) } else { (input, self.renamed(map)) })
            .unzip()
    }
}

/// Replaces `op`, which has one output, with an op that computes partial results in parallel, and one that merges them.
pub fn split_reduction(rw: &mut Rewriter, op: Op, options: SplitOptions) -> Result<ReductionSplit, Diagnostic> {
    atomically(rw, op, |rw| {
        let (nest, position) = (on_tensors(rw, op)?, options.position);
        let &[init] = &nest.inits(rw)[..] else { return Err(op.error(rw, "needs a single output to be split")) };
        let output_map = nest.indexing_maps(rw)[nest.input_count(rw)];
        let rank = output_map.result_count();
        require!(
            op,
            rw,
            position <= rank.min(nest.loop_count(rw)),
            "has no dimension {position} in its partial results"
        );
        let (loops, combiner) = (Loops::new(rw, nest, options)?, Combiner::of(rw, nest, 0)?);
        require!(op, rw, !output_map.uses_dim(loops.old as u32), "indexes its output by a reduction");
        let (mut inputs, mut maps) = loops.inputs(rw, nest, !options.scales_indices);

        let mut sizes = shaped::mixed_sizes(rw, init);
        sizes.insert(position, Folded::index(loops.sizes[loops.parallel]));
        let (shape, dynamic_sizes) = Folded::split(&sizes);
        let ty = Type::tensor(&shape, init.ty(rw).element_or_self());
        let empty = match options.allocates {
            true => *AllocTensor::create(rw, ty, &dynamic_sizes, None, None),
            false => *tensor::Empty::create(rw, ty, &dynamic_sizes),
        };
        let neutral = combiner.neutral_value(rw)?;
        let fill = *Fill::build(rw, neutral, empty.result(rw, 0));

        let count = inputs.len();
        if !maps.iter().any(|map| map.result_position(dim(loops.pair[1 - loops.parallel])).is_some()) {
            // No input gives the two loops their sizes, so one is added only for that.
            inputs.push(tensor::Empty::create(rw, Type::tensor(&loops.sizes, Type::int(1)), &[]).result(rw));
            maps.push(projection(loops.kinds.len(), &loops.pair));
        }
        maps.push(loops.renamed(output_map).insert_result(position, dim(loops.pair[loops.parallel])));
        let partial = Generic::build(rw, &inputs, &[fill.result(rw, 0)], &maps, &loops.kinds, |rw, elements| {
            let elements = [&elements[..count], &elements[inputs.len()..]].concat();
            nest.clone_body_with(rw, &elements, &mut |rw, old| read_index(rw, loops.old_counters()[old]))
        });

        let mut kinds = List::from_elem(IteratorType::Parallel, rank);
        kinds.insert(position, IteratorType::Reduction);
        let all = AffineMap::identity(rank as u32 + 1);
        let maps = [all, all.drop_results(&[position])];
        let merge = Generic::build(rw, &partial.results(rw), &[init], &maps, &kinds, |rw, pair| {
            List::from_slice(&[combiner.apply(rw, [pair[0], pair[1]])])
        });
        rw.replace(op, merge);
        Ok(ReductionSplit { empty, fill, partial: *partial, merge: *merge })
    })
}

/// Creates the value of `index`, a function of the loop counters, in the body of a structured op.
fn read_index(rw: &mut Rewriter, index: AffineExpr) -> Value {
    let read = |counter: u32| match index.uses_dim(counter) {
        true => Index::create(rw, counter.into()).result(rw).into(),
        false => Folded::index(0),
    };
    let counters: List<Folded> = (0..index.dims_needed()).map(read).collect();
    let value = affine::folded_expr(rw, index, &counters);
    terrace_dialects_base::arith::index_value(rw, value)
}
