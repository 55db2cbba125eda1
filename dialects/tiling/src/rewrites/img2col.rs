//! A convolution as a product with a matrix that has each window of the image as a row or a column.

use terrace_dialects_core::shaped::{self, Reassociation};
use terrace_dialects_core::{require, tensor};
use terrace_dialects_linalg::linalg::{ConvolutionDims, Generic, StructuredOp, build_named, convert_scalar};
use terrace_interfaces::IteratorType::{Parallel, Reduction};
use terrace_ir::{AffineExpr, AffineMap, Diagnostic, Ir, List, Mapping, Op, Rewriter, Type, Value};

use super::{dim, on_tensors, projection, shape_of};
use crate::atomically;
use crate::indices::pick;

/// A convolution in two dimensions, on static tensors.
struct Convolution {
    nest: StructuredOp,
    dims: ConvolutionDims,
    sizes: List<i64>,
    image: Value,
    filter: Value,
    output: Value,
}

/// Creates a tensor of `shape` whose elements are those of `source` at `indices`.
fn gather(rw: &mut Rewriter, source: Value, shape: &[i64], indices: &[AffineExpr]) -> Value {
    let empty = tensor::Empty::create(rw, Type::tensor(shape, source.ty(rw).element_or_self()), &[]).result(rw);
    let maps = [AffineMap::new(shape.len() as u32, 0, indices), AffineMap::identity(shape.len() as u32)];
    Generic::build(rw, &[source], &[empty], &maps, &vec![Parallel; shape.len()], |_, pair| pair[..1].into())
        .result(rw, 0)
}

/// Creates a tensor whose dimension `i` is dimension `order[i]` of `source`.
fn transpose(rw: &mut Rewriter, source: Value, order: &[usize]) -> Value {
    let mut indices: List<AffineExpr> = List::from_elem(dim(0), order.len());
    order.iter().enumerate().for_each(|(new, &old)| indices[old] = dim(new));
    gather(rw, source, &pick(shape_of(rw, source), order), &indices)
}

fn collapse(rw: &mut Rewriter, source: Value, lengths: &[usize]) -> Value {
    let (groups, ty) = (Reassociation::from_lengths(lengths.iter().copied()), source.ty(rw));
    shaped::collapse(rw, ty.with_shape(&groups.collapse_shape(shape_of(rw, source))), source, &groups)
}

/// Creates `source` with the type of `model`, from which it was collapsed by `lengths`.
fn expand_like(rw: &mut Rewriter, source: Value, model: Value, lengths: &[usize]) -> Value {
    let sizes = shaped::mixed_sizes(rw, model);
    shaped::expand(rw, model.ty(rw), source, &Reassociation::from_lengths(lengths.iter().copied()), &sizes)
}

impl Convolution {
    /// The loops that index an operand, other than the image.
    fn loops_of(&self, rw: &Rewriter, operand: usize) -> List<usize> {
        let counters = self.nest.indexing_maps(rw)[operand].dim_positions().unwrap_or_default();
        counters.into_iter().map(|counter| counter as usize).collect()
    }

    /// Creates the windows of the image. Each dimension of that tensor runs over one of `groups` of loops.
    fn windows(&self, rw: &mut Rewriter, groups: [&[usize]; 3]) -> Value {
        let mut counters: List<AffineExpr> = List::from_elem(0.into(), self.sizes.len());
        let volume = |loops: &[usize]| loops.iter().map(|&counter| self.sizes[counter]).product::<i64>();
        for (dimension, group) in groups.into_iter().enumerate() {
            for (position, &counter) in group.iter().enumerate() {
                let rest = if position == 0 { dim(dimension) } else { dim(dimension) % volume(&group[position..]) };
                counters[counter] = rest.floor_div(volume(&group[position + 1..]));
            }
        }
        let indices = self.nest.indexing_maps(rw)[0].replace(&counters, &[], 3, 0);
        gather(rw, self.image, &groups.map(volume), indices.results())
    }

    /// The ops of the body that multiply and that add.
    fn arithmetic(&self, ir: &Ir) -> Option<[Op; 2]> {
        let binary =
            |value: Value| value.defining_op(ir).filter(|op| op.operand_count(ir) == 2 && op.result_count(ir) == 1);
        let (sum, so_far) = (binary(self.nest.yielded(ir)[0])?, self.nest.body(ir).argument(ir, 2));
        Some([binary(sum.iter_operands(ir).find(|&term| term != so_far)?)?, sum])
    }

    /// Creates the product of two `factors` into `output`, with the loops batch, row, column and the reduction.
    fn multiply(&self, rw: &mut Rewriter, factors: [(Value, &[usize]); 2], output: Value) -> Result<Value, String> {
        let maps = [factors[0].1, factors[1].1, &[0, 1, 2]].map(|counters| projection(4, counters));
        let [product, sum] = self.arithmetic(rw).ok_or("has a body that does not add products")?;
        let apply = |rw: &mut Rewriter, op: Op, operands: [Value; 2]| {
            let copy = rw.clone_op(op, &mut Mapping::new());
            rw.set_operands(copy, &operands);
            copy.result(rw, 0)
        };
        let (inputs, kinds) = (factors.map(|factor| factor.0), [Parallel, Parallel, Parallel, Reduction]);
        let mut outcome = Ok(());
        let generic = Generic::build(rw, &inputs, &[output], &maps, &kinds, |rw, elements| {
            let ty = elements[2].ty(rw);
            let converted = [0, 1].map(|at| convert_scalar(rw, elements[at], ty, false));
            let factors = converted.map(|factor| factor.map_err(|reason| outcome = Err(reason)).unwrap_or(elements[2]));
            let term = apply(rw, product, factors);
            List::from_slice(&[apply(rw, sum, [term, elements[2]])])
        });
        outcome.map(|()| generic.result(rw, 0))
    }

    /// For an op with input and output channels. Gives the windows and the result.
    fn dense(&self, rw: &mut Rewriter) -> Result<[Value; 2], Diagnostic> {
        let (channel, mut within) = (self.dims.output_channel[0], self.loops_of(rw, 1));
        let (is_filter_first, is_output_last) = (within[0] == channel, self.loops_of(rw, 2)[3] == channel);
        within.retain(|counter| *counter != channel);
        let filter = collapse(rw, self.filter, if is_filter_first { &[1, 3] } else { &[3, 1] });
        let lengths = if is_output_last { [1, 2, 1] } else { [1, 1, 2] };
        let output = collapse(rw, self.output, &lengths);
        let (batch, places) = (&self.dims.batch[..], &self.dims.output_image[..]);
        let windows =
            self.windows(rw, if is_output_last { [batch, places, &within] } else { [batch, &within, places] });
        let factors: [(Value, &[usize]); 2] = match is_output_last {
            true => [(windows, &[0, 1, 3]), (filter, if is_filter_first { &[2, 3] } else { &[3, 2] })],
            false => [(filter, &[1, 3]), (windows, &[0, 3, 2])],
        };
        let product = self.multiply(rw, factors, output).map_err(|reason| self.nest.error(rw, reason))?;
        Ok([windows, expand_like(rw, product, self.output, &lengths)])
    }

    /// For a depthwise op on one image, whose channels come last. Gives the windows and the result.
    fn depthwise(&self, rw: &mut Rewriter) -> Result<[Value; 2], Diagnostic> {
        require!(self.nest, rw, self.sizes[self.dims.batch[0]] == 1, "is depthwise, and so needs a batch of one image");
        let image = transpose(rw, self.image, &[0, 3, 1, 2]);
        let filter = transpose(rw, self.filter, &[2, 0, 1]);
        let output = transpose(rw, self.output, &[0, 3, 1, 2]);
        let shape = [shape_of(rw, output), &shape_of(rw, filter)[1..]].concat();
        let along = |axis: usize| dim(2 + axis) * self.dims.strides[axis] + dim(4 + axis) * self.dims.dilations[axis];
        let windows = gather(rw, image, &shape, &[dim(0), dim(1), along(0), along(1)]);
        let inputs = [collapse(rw, windows, &[2, 2, 2]), collapse(rw, filter, &[1, 2])];
        let (sums, def) = (collapse(rw, output, &[2, 2]), rw.context().op_def("linalg.batch_matvec"));
        let product = build_named(rw, def.expect("it is of the same dialect"), &inputs, &[sums], &[]);
        let product = product.map_err(|reason| self.nest.error(rw, reason))?.result(rw, 0);
        let result = expand_like(rw, product, output, &[2, 2]);
        Ok([windows, transpose(rw, result, &[0, 2, 3, 1])])
    }
}

/// Replaces a convolution in two dimensions with a contraction. Gives the op that gathers the windows, and the last.
pub fn convert_to_img2col(rw: &mut Rewriter, op: Op) -> Result<[Op; 2], Diagnostic> {
    const DENSE: &[&str] = &["linalg.conv_2d_nhwc_hwcf", "linalg.conv_2d_nhwc_fhwc", "linalg.conv_2d_nchw_fchw"];
    const DEPTHWISE: &str = "linalg.depthwise_conv_2d_nhwc_hwc";
    atomically(rw, op, |rw| {
        let (nest, name) = (on_tensors(rw, op)?, op.name(rw).as_str());
        let dims = ConvolutionDims::of(rw, nest).filter(|dims| dims.output_image.len() == 2);
        let dims = dims.filter(|_| DENSE.contains(&name) || name == DEPTHWISE);
        let dims = dims.ok_or_else(|| op.error(rw, format!("is not one of {}, and {DEPTHWISE}", DENSE.join(", "))))?;
        let (sizes, [image, filter, output]) = (nest.static_loop_sizes(rw), [0, 1, 2].map(|at| op.operand(rw, at)));
        let is_static = op.iter_operands(rw).all(|operand| operand.ty(rw).has_static_shape());
        let volume = sizes.iter().try_fold(1i64, |volume, &size| volume.checked_mul(size));
        require!(op, rw, is_static && volume.is_some_and(|volume| volume > 0), "needs static sizes, none of them 0");
        let convolution = Convolution { nest, dims, sizes, image, filter, output };
        let [windows, result] = if name == DEPTHWISE { convolution.depthwise(rw)? } else { convolution.dense(rw)? };
        let result = shaped::cast_to(rw, result, output.ty(rw));
        rw.replace(op, result);
        Ok([windows, result].map(|value| value.defining_op(rw).expect("it was just made")))
    })
}
