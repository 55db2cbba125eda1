//! Convolutions and poolings along one dimension, unrolled over their window.

use terrace_dialects_base::arith;
use terrace_dialects_linalg::linalg::{ConvolutionDims, StructuredOp};
use terrace_dialects_structured::vector::shape::{Dim, dims, sizes_of};
use terrace_dialects_structured::vector::{CombiningKind, ExtractStridedSlice, FMA, InsertStridedSlice};
use terrace_dialects_vector_lowering::builders::{
    Window, extract, filled, piece_count, reshape, spread, to_front, transpose,
};
use terrace_ir::{AffineExpr, AffineMap, DYNAMIC, List, Mapping, Rewriter, Type, Value};

use crate::body::{combining_kind, elementwise};
use crate::structured::{create_contraction, is_plain_product};
use crate::{Attempt, Options, require};

/// What one tap of the filter does to a run of output positions.
struct Tap {
    op: StructuredOp,
    /// The loops of the three operands once the window's is gone.
    loops: [List<usize>; 3],
    has_channel_sum: bool,
    flattens: bool,
}

pub(crate) fn build(rw: &mut Rewriter, op: StructuredOp, options: &Options) -> Attempt<List<Value>> {
    let roles = ConvolutionDims::of(rw, op).ok_or("an operand is indexed by more than loop counters")?;
    let (&[width], &[window], &[image, filter, output]) =
        (&roles.output_image[..], &roles.filter_loop[..], &op.operands(rw)[..])
    else {
        return Err("it is no convolution along one dimension");
    };
    let (sizes, maps, stride, dilation) =
        (op.static_loop_sizes(rw), op.indexing_maps(rw), roles.strides[0], roles.dilations[0]);
    let has_all_sizes =
        options.sizes.is_empty() || options.sizes.iter().copied().eq(sizes.iter().copied().map(Dim::fixed));
    require(!sizes.contains(&DYNAMIC) && has_all_sizes, "a convolution cannot be masked")?;
    require(stride > 0 && dilation > 0 && op.index_ops(rw).is_empty(), "it is no plain convolution")?;
    let uses = |at: usize, index: usize| maps[at].uses_dim(index as u32);
    let is_plain = maps[0].results().iter().filter(|result| result.as_dim().is_none()).count() == 1
        && maps[1..].iter().all(|map| map.is_projected_permutation(false))
        && !uses(1, width)
        && !uses(2, window)
        && (0..sizes.len()).all(|index| index == window || uses(2, index) || roles.input_channel.contains(&index));
    require(is_plain, "it is no plain convolution")?;
    let counter = |result: &AffineExpr| result.as_dim().map_or(width, |index| index as usize);
    let mut loops = [0, 1, 2].map(|at| maps[at].results().iter().map(counter).collect::<List<usize>>());
    let place = |at: usize, index: usize| {
        loops[at].iter().position(|&other| other == index).ok_or("it is no plain convolution")
    };
    let (in_image, in_filter, in_output) = (place(0, width)?, place(1, window)?, place(2, width)?);
    let mut shapes = loops.each_ref().map(|loops| loops.iter().map(|&index| sizes[index]).collect::<List<i64>>());
    shapes[0][in_image] = (sizes[width] - 1) * stride + (sizes[window] - 1) * dilation + 1;
    loops[1].remove(in_filter);

    // With a stride, the positions of one tap are not next to each other.
    let run = if stride == 1 { sizes[width] } else { 1 };
    let (runs, taps) = (sizes[width] / run, sizes[window]);
    piece_count(&[Dim::fixed(runs), Dim::fixed(taps)]).ok_or("it has too many steps to unroll")?;
    let zero = arith::constant_index(rw, 0);
    let whole = |base: Value, rank: usize| {
        let (indices, map) = (List::from_elem(zero, rank), AffineMap::identity(rank as u32));
        Window { base, indices, map, in_bounds: List::from_elem(false, rank), mask: None }
    };
    let read = |rw: &mut Rewriter, base: Value, shape: &[i64]| {
        let element = base.ty(rw).element_or_self();
        let padding = filled(rw, element, 0);
        whole(base, shape.len()).read(rw, Type::vector(shape, element), padding).vector(rw)
    };
    let slice = |rw: &mut Rewriter, vector: Value, dim: usize, start: i64| {
        let mut sizes: List<i64> = sizes_of(rw, vector).into();
        sizes[dim] = run;
        ExtractStridedSlice::build(rw, vector, &offsets(sizes.len(), dim, start), &sizes)
    };
    let pixels = read(rw, image, &shapes[0]);
    let weights = op.reads(rw, 1).then(|| read(rw, filter, &shapes[1]));
    let old = read(rw, output, &shapes[2]);
    let starts = (0..taps).flat_map(|tap| (0..runs).map(move |at| at * stride + tap * dilation));
    let pixels: Vec<Value> = starts.map(|start| slice(rw, pixels, in_image, start)).collect();
    let weights = weights.map(|weights| transpose(rw, weights, &to_front(in_filter, shapes[1].len())));
    let weights: Vec<_> = (0..taps).map(|tap| weights.map(|weights| extract(rw, weights, &[tap]))).collect();
    let mut sums: Vec<Value> = (0..runs).map(|at| slice(rw, old, in_output, at)).collect();

    let flattens = options.flattens_depthwise && !roles.depth.is_empty() && in_output + 2 == shapes[2].len();
    let tap = Tap { op, loops, has_channel_sum: !roles.input_channel.is_empty(), flattens };
    for (step, pixels) in pixels.into_iter().enumerate() {
        let (sum, weights) = (&mut sums[step % runs as usize], weights[step / runs as usize]);
        *sum = tap.apply(rw, pixels, weights, *sum)?;
    }
    let place = |new, (sum, at)| InsertStridedSlice::build(rw, sum, new, &offsets(shapes[2].len(), in_output, at));
    let new = sums.into_iter().zip(0..).fold(old, place);
    Ok(whole(output, shapes[2].len()).write(rw, new).results(rw))
}

fn offsets(rank: usize, dim: usize, start: i64) -> List<i64> {
    (0..rank).map(|other| if other == dim { start } else { 0 }).collect()
}

impl Tap {
    /// Whether the body is `output + image * filter`.
    fn is_multiply_add(&self, rw: &Rewriter) -> bool {
        let acc = self.op.body(rw).argument(rw, 2);
        let sum =
            self.op.yielded(rw)[0].defining_op(rw).filter(|&sum| combining_kind(rw, sum) == Some(CombiningKind::Add));
        let adds = |sum: terrace_ir::Op, at: usize| {
            sum.operand(rw, at) == acc && is_plain_product(rw, self.op, sum.operand(rw, 1 - at))
        };
        sum.is_some_and(|sum| adds(sum, 0) || adds(sum, 1))
    }

    fn apply(&self, rw: &mut Rewriter, pixels: Value, weights: Option<Value>, sum: Value) -> Attempt<Value> {
        if self.has_channel_sum {
            let weights = weights.filter(|_| self.is_multiply_add(rw)).ok_or("it is no sum of products")?;
            let order: List<usize> = self.loops[2]
                .iter()
                .chain(self.loops[0].iter().filter(|index| !self.loops[2].contains(index)))
                .copied()
                .collect();
            let place = |index: &usize| order.iter().position(|other| other == index).map(|place| place as u32);
            let maps = self
                .loops
                .each_ref()
                .map(|loops| AffineMap::projection(order.len() as u32, loops.iter().filter_map(place)));
            return Ok(create_contraction(rw, [pixels, weights, sum], maps, CombiningKind::Add).result(rw));
        }
        let shape = dims(sum.ty(rw));
        let mut lanes = shape.clone();
        if let [.., width, channels] = shape[..]
            && self.flattens
        {
            lanes.pop();
            lanes[shape.len() - 2] = Dim::fixed(width.size * channels.size);
        }
        let mut aligned = |value: Value, loops: &[usize]| {
            let places: List<usize> =
                loops.iter().filter_map(|index| self.loops[2].iter().position(|other| other == index)).collect();
            let repeated = spread(rw, value, &places, &shape);
            reshape(rw, repeated, &lanes)
        };
        let pixels = aligned(pixels, &self.loops[0]);
        let weights = weights.map_or(pixels, |weights| aligned(weights, &self.loops[1]));
        let elements = [pixels, weights, aligned(sum, &self.loops[2])];
        let is_fused = elements.iter().all(|element| element.ty(rw) == elements[2].ty(rw))
            && sum.ty(rw).element_or_self().is_float();
        let result = if is_fused && self.is_multiply_add(rw) {
            FMA::create(rw, pixels, weights, elements[2]).result(rw)
        } else {
            self.run_body(rw, elements, &lanes)?
        };
        Ok(reshape(rw, result, &shape))
    }

    fn run_body(&self, rw: &mut Rewriter, elements: [Value; 3], lanes: &[Dim]) -> Attempt<Value> {
        let (body, mut mapping) = (self.op.body(rw), Mapping::new());
        mapping.map_all(&body.arguments(rw), &elements);
        for op in body.ops_without_terminator(rw).collect::<Vec<_>>() {
            let results = elementwise(rw, op, &mapping.values(&op.operands(rw)), lanes)?;
            mapping.map_all(&op.results(rw), &results);
        }
        Ok(crate::body::widen(rw, mapping.value(self.op.yielded(rw)[0]), lanes))
    }
}
