//! Convolutions and poolings in two dimensions that need only one.

use terrace_dialects_core::{shaped, tensor};
use terrace_dialects_linalg::linalg::{ConvolutionDims, build_named};
use terrace_ir::{AffineMap, Attribute, DenseElements, Diagnostic, List, Op, Rewriter, Type, Value};

use super::{on_tensors, shape_of};
use crate::atomically;

/// Each op, and its like in one dimension.
const FLAT_FORMS: &[(&str, &str)] = &[
    ("linalg.conv_2d", "linalg.conv_1d"),
    ("linalg.conv_2d_nhwc_hwcf", "linalg.conv_1d_nwc_wcf"),
    ("linalg.conv_2d_nchw_fchw", "linalg.conv_1d_ncw_fcw"),
    ("linalg.depthwise_conv_2d_nhwc_hwc", "linalg.depthwise_conv_1d_nwc_wc"),
    ("linalg.depthwise_conv_2d_nchw_chw", "linalg.depthwise_conv_1d_ncw_cw"),
    ("linalg.depthwise_conv_2d_nhwc_hwcm", "linalg.depthwise_conv_1d_nwc_wcm"),
    ("linalg.pooling_nhwc_sum", "linalg.pooling_nwc_sum"),
    ("linalg.pooling_nchw_sum", "linalg.pooling_ncw_sum"),
    ("linalg.pooling_nhwc_max", "linalg.pooling_nwc_max"),
    ("linalg.pooling_nchw_max", "linalg.pooling_ncw_max"),
    ("linalg.pooling_nhwc_max_unsigned", "linalg.pooling_nwc_max_unsigned"),
    ("linalg.pooling_nhwc_min", "linalg.pooling_nwc_min"),
    ("linalg.pooling_nhwc_min_unsigned", "linalg.pooling_nwc_min_unsigned"),
];

/// Creates the slice of `operand` that is its first plane along the dimension that `loops` index.
fn first_plane(rw: &mut Rewriter, operand: Value, map: AffineMap, loops: [usize; 2]) -> tensor::ExtractSlice {
    let is_flat = |index: &terrace_ir::AffineExpr| loops.iter().any(|&counter| index.uses_dim(counter as u32));
    let dropped: List<bool> = map.results().iter().map(is_flat).collect();
    let mut sizes = shaped::mixed_sizes(rw, operand);
    sizes
        .iter_mut()
        .zip(&dropped)
        .filter(|(_, dropped)| **dropped)
        .for_each(|(size, _)| *size = terrace_interfaces::Folded::index(1));
    let ty = operand.ty(rw).with_shape(&shaped::drop_dims(shape_of(rw, operand), &dropped));
    tensor::ExtractSlice::build_as(rw, ty, operand, &shaped::whole_slice(&sizes))
}

/// Replaces a named convolution or pooling whose window and output have size 1 along one of its two axes with the op
/// for the other axis, which it gives.
pub fn downscale_window(rw: &mut Rewriter, op: Op) -> Result<Op, Diagnostic> {
    atomically(rw, op, |rw| {
        let nest = on_tensors(rw, op)?;
        let flat =
            FLAT_FORMS.iter().find(|(name, _)| op.name(rw) == *name).and_then(|(_, flat)| rw.context().op_def(flat));
        let (flat, dims) =
            flat.zip(ConvolutionDims::of(rw, nest)).ok_or_else(|| op.error(rw, "has no form in one dimension"))?;
        let (sizes, loops) =
            (nest.static_loop_sizes(rw), |axis: usize| [dims.output_image[axis], dims.filter_loop[axis]]);
        let axis =
            (0..2).find(|&axis| dims.output_image.len() == 2 && loops(axis).iter().all(|&counter| sizes[counter] == 1));
        let axis = axis.ok_or_else(|| op.error(rw, "has no axis along which its window and its output have size 1"))?;

        let accesses = op.operands(rw).into_iter().zip(nest.indexing_maps(rw));
        let planes: List<_> = accesses.map(|(operand, map)| first_plane(rw, operand, map, loops(axis))).collect();
        let operands: List<Value> = planes.iter().map(|plane| plane.result(rw)).collect();
        let factors = [("strides", dims.strides[1 - axis]), ("dilations", dims.dilations[1 - axis])];
        let attributes: List<_> = factors
            .into_iter()
            .filter(|(name, _)| flat.property_slot(name).is_some())
            .map(|(name, factor)| (name, single_factor(factor)))
            .collect();
        let new = build_named(rw, flat, &operands[..2], &operands[2..], &attributes)
            .map_err(|reason| op.error(rw, reason))?;
        let (result, dest, place) = (new.result(rw, 0), planes[2].source(rw), shaped::slice_of(rw, planes[2]));
        let inserted = tensor::InsertSlice::build(rw, result, dest, &place);
        rw.replace(op, inserted);
        Ok(new)
    })
}

fn single_factor(factor: i64) -> Attribute {
    DenseElements::splat(Type::vector(&[1], Type::int(64)), Attribute::i64(factor)).into()
}
