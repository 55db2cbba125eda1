//! From the ops of `tensor` that move elements to nests.

use terrace_dialects_core::{shaped, tensor};
use terrace_dialects_linalg::linalg::StructuredOp;
use terrace_interfaces::{Folded, constant_value};
use terrace_ir::{Ir, List, Op, Rewriter, Type, Value};
use terrace_nest::{Linear, Nest, Sizes};

use super::{element, emit, reshaped};
use crate::kernel::{self, Buffers, scalar, strides};

/// Creates nests that stand for `op`, and gives its result.
pub fn convert(rw: &mut Rewriter, op: Op) -> Option<List<Value>> {
    let result = op.iter_results(rw).next().filter(|result| result.ty(rw).is_tensor())?;
    let ty = result.ty(rw);
    let whole = Area::whole(ty).filter(|_| ty.rank() <= Some(Nest::MAX_LOOPS))?;
    let only_nests_use_it =
        result.uses(rw).all(|used| used.op().is::<kernel::Nest>(rw) && !kernel::Nest::is_output(rw, used));
    let mut parts = Vec::new();
    let mut destination = None;
    if let Some(source) = reshaped(rw, result) {
        // Nests look through reshapes. For other users, this copy fuses with the producer, which so gets their type.
        (!result.is_unused(rw) && source.defining_op(rw).is_some_and(|op| StructuredOp::of(rw, op).is_some()))
            .then_some(())?;
        parts.push((source, Some(whole.position.clone()), whole));
    } else if op.is::<tensor::ExtractSlice>(rw)
        && (only_nests_use_it || result.users(rw).all(|user| user.has_trait(rw, terrace_ir::Trait::ReturnLike)))
    {
        let slice = Area::slice(rw, op, op.operand(rw, 0).ty(rw))?;
        parts.push((op.operand(rw, 0), Some(slice.position), Area::dense(slice.sizes)));
    } else if let Some(insert) = op.cast::<tensor::InsertSlice>(rw) {
        strides(insert.source(rw).ty(rw))?;
        parts.push((insert.source(rw), None, Area::slice(rw, op, ty)?));
        destination = Some(insert.dest(rw));
    } else if let Some(splat) = op.cast::<tensor::Splat>(rw) {
        parts.push((splat.input(rw), None, whole));
    } else if let Some(concat) = op.cast::<tensor::Concat>(rw) {
        let (dimension, mut start) = (concat.dim(rw) as usize, 0);
        for input in concat.inputs(rw) {
            let size = Area::whole(input.ty(rw))?.sizes[dimension];
            parts.push((input, None, whole.part(dimension, start, size)));
            start += size;
        }
    } else {
        parts = padding(rw, op.cast(rw)?, whole)?;
    }

    let mut current = destination.unwrap_or_else(|| tensor::Empty::create(rw, ty, &[]).result(rw));
    for (source, position, Area { sizes, position: write }) in parts {
        let (mut buffers, is_array) = (Buffers::default(), source.ty(rw).is_tensor());
        let position = position.unwrap_or_else(|| Linear::row_major(&sizes).scaled(is_array.into()));
        let node = element(rw, &mut buffers, source, position);
        current = emit(rw, &Nest::of_node(&sizes, node, scalar(ty.element_or_self())?, write), &buffers, current)?;
    }
    Some([current].into_iter().collect())
}

/// What is copied, from which positions if not from all in order, and where to.
type Part = (Value, Option<Linear>, Area);

/// Two borders for each dimension, and then what they surround.
fn padding(ir: &Ir, pad: tensor::Pad, mut inside: Area) -> Option<Vec<Part>> {
    let value = pad
        .padding_value(ir)
        .filter(|&value| constant_value(ir, value).is_some() || !value.is_defined_inside(ir, *pad))?;
    let (lows, sizes, mut parts) =
        (constants(ir, &pad.mixed_low(ir))?, Area::whole(pad.source(ir).ty(ir))?.sizes, Vec::new());
    for (dimension, (&low, &size)) in lows.iter().zip(&sizes).enumerate() {
        let high = inside.sizes[dimension].checked_sub(low)? - size;
        (low >= 0 && high >= 0).then_some(())?;
        let borders = [(0, low), (low + size, high)].into_iter().filter(|&(_, size)| size > 0);
        parts.extend(borders.map(|(start, size)| (value, None, inside.part(dimension, start, size))));
        inside = inside.part(dimension, low, size);
    }
    parts.push((pad.source(ir), None, inside));
    Some(parts)
}

fn constants(ir: &Ir, entries: &[Folded]) -> Option<Sizes> {
    entries.iter().map(|entry| entry.constant_int(ir)).collect()
}

/// Some elements of a tensor.
struct Area {
    sizes: Sizes,
    position: Linear,
}

impl Area {
    fn dense(sizes: Sizes) -> Self {
        Self { position: Linear::row_major(&sizes), sizes }
    }

    fn whole(ty: Type) -> Option<Self> {
        Some(Self { position: strides(ty)?, sizes: ty.shape()?.into() })
    }

    fn part(&self, dimension: usize, start: i64, size: i64) -> Self {
        let (mut sizes, mut position) = (self.sizes.clone(), self.position.clone());
        sizes[dimension] = size;
        position.offset += start * position.strides[dimension];
        Self { sizes, position }
    }

    /// The slice that `op` takes of a tensor of type `ty`, if it is fixed and in bounds.
    fn slice(ir: &Ir, op: Op, ty: Type) -> Option<Self> {
        let (slice, whole) = (shaped::slice_of(ir, op), Self::whole(ty)?);
        let (offsets, sizes, steps) =
            (constants(ir, slice.offsets())?, constants(ir, slice.sizes())?, constants(ir, slice.strides())?);
        let index = |dimension: usize| {
            let step = if sizes[dimension] == 1 { 0 } else { steps[dimension] };
            let index = Linear { offset: offsets[dimension], ..Linear::counter(sizes.len(), dimension).scaled(step) };
            index.is_below(whole.sizes[dimension], &sizes).then_some(index)
        };
        kernel::Nest::allows_loops(&sizes).then_some(())?;
        let position =
            whole.position.substitute(&(0..sizes.len()).map(index).collect::<Option<Vec<_>>>()?, sizes.len());
        position.is_injective(&sizes).then_some(Self { sizes, position })
    }
}
