//! Reshapes that move past padding and past each other.

use terrace_dialects_core::shaped::{self, Reassociation, Reshape};
use terrace_dialects_core::tensor;
use terrace_interfaces::Folded;
use terrace_ir::{DYNAMIC, Ir, List, Rewriter, Rewritten, Value};

/// The borders of `pad` once its dimensions are split into `groups`, if it only pads those that are not split.
fn split_borders(ir: &Ir, pad: tensor::Pad, groups: &Reassociation) -> Option<[List<Folded>; 2]> {
    pad.padding_value(ir)?;
    let split = |borders: List<Folded>| {
        let mut split = List::new();
        for (border, group) in borders.into_iter().zip(groups.groups()) {
            (group.len() == 1 || border.constant_int(ir) == Some(0)).then_some(())?;
            split.extend(group.map(|_| border));
        }
        (!split.is_empty()).then_some(split)
    };
    Some([split(pad.mixed_low(ir))?, split(pad.mixed_high(ir))?])
}

/// Pads `source`, the operand of `pad` split into `groups`, as `pad` does.
fn pad_split(rw: &mut Rewriter, pad: tensor::Pad, source: Value, groups: &Reassociation) -> Option<Value> {
    let ([low, high], padding) = (split_borders(rw, pad, groups)?, pad.hoist_padding(rw)?);
    let mut shape = List::from_slice(source.ty(rw).shape()?);
    for (group, &size) in groups.groups().zip(pad.result(rw).ty(rw).shape()?).filter(|(group, _)| group.len() == 1) {
        shape[group.start] = size;
    }
    let new = tensor::Pad::build(rw, Some(source.ty(rw).with_shape(&shape)), source, &low, &high, padding);
    new.set_nofold(rw, pad.nofold(rw));
    Some(new.result(rw))
}

/// pad(collapse_shape(x)) => collapse_shape(pad(x)), if no collapsed dimension is padded.
pub(super) fn pad_of_collapse(op: tensor::Pad, rw: &mut Rewriter) -> Option<Rewritten> {
    op.source(rw).single_use(rw)?;
    let Reshape { source, groups, .. } = Reshape::of(rw, *op.source(rw).defined_by::<tensor::CollapseShape>(rw)?)?;
    let padded = pad_split(rw, op, source, &groups)?;
    let collapsed = shaped::collapse(rw, shaped::collapsed_type(padded.ty(rw), &groups)?, padded, &groups);
    Some(shaped::replace_with_cast(rw, op, collapsed))
}

/// expand_shape(pad(x)) => pad(expand_shape(x)), if no expanded dimension is padded.
pub(super) fn expand_of_pad(op: tensor::ExpandShape, rw: &mut Rewriter) -> Option<Rewritten> {
    let Reshape { source, groups, output_shape, result, .. } = Reshape::of(rw, *op)?;
    let (pad, mut sizes) = (source.defined_by::<tensor::Pad>(rw)?, output_shape?);
    source.single_use(rw)?;
    split_borders(rw, pad, &groups)?;
    rw.attempt(|rw| {
        let inner = pad.source(rw);
        for (dimension, group) in groups.groups().enumerate().filter(|(_, group)| group.len() == 1) {
            sizes[group.start] = shaped::dim_size(rw, inner, dimension);
        }
        let shape = shaped::static_sizes(&sizes);
        (groups.collapse_shape(&shape)[..] == *inner.ty(rw).shape()?).then_some(())?;
        let expanded = shaped::expand(rw, result.ty(rw).with_shape(&shape), inner, &groups, &sizes);
        let padded = pad_split(rw, pad, expanded, &groups)?;
        Some(shaped::replace_with_cast(rw, op, padded))
    })
}

/// expand_shape(collapse_shape(x)) => collapse_shape(expand_shape(x)), if they reshape different dimensions.
pub(super) fn expand_of_collapse(op: tensor::ExpandShape, rw: &mut Rewriter) -> Option<Rewritten> {
    let expand = Reshape::of(rw, *op)?;
    let collapse =
        expand.producer(rw).filter(|producer| !producer.expands() && producer.groups.collapsed_rank() > 0)?;
    let (before, after) = (collapse.source.ty(rw).shape()?, expand.result.ty(rw).shape()?);
    let pairs: Vec<_> = collapse.groups.groups().zip(expand.groups.groups()).collect();
    let is_undone =
        |joined: &[i64], split: &[i64]| joined == split && joined.iter().filter(|&&size| size == DYNAMIC).count() < 2;
    let are_apart = |(joined, split): &(std::ops::Range<usize>, std::ops::Range<usize>)| {
        joined.len() == 1 || split.len() == 1 || is_undone(&before[joined.clone()], &after[split.clone()])
    };
    pairs.iter().all(are_apart).then_some(())?;
    rw.attempt(|rw| {
        let (source_sizes, result_sizes) = (shaped::mixed_sizes(rw, collapse.source), expand.output_shape.as_ref()?);
        let (mut sizes, mut splits, mut joins) = (List::<Folded>::new(), List::new(), List::new());
        for (joined, split) in pairs {
            let is_split = joined.len() == 1;
            sizes.extend_from_slice(if is_split {
                &result_sizes[split.clone()]
            } else {
                &source_sizes[joined.clone()]
            });
            splits.extend(joined.clone().map(|_| if is_split { split.len() } else { 1 }));
            joins.extend(split.clone().map(|_| if split.len() == 1 { joined.len() } else { 1 }));
        }
        let (splits, joins) = (Reassociation::from_lengths(splits), Reassociation::from_lengths(joins));
        let (shape, mut value) = (shaped::static_sizes(&sizes), collapse.source);
        (splits.collapse_shape(&shape)[..] == *before && joins.collapse_shape(&shape)[..] == *after).then_some(())?;
        if shape.len() > before.len() {
            value = shaped::expand(rw, value.ty(rw).with_shape(&shape), value, &splits, &sizes);
        }
        if shape.len() > after.len() {
            value = shaped::collapse(rw, expand.result.ty(rw), value, &joins);
        }
        Some(shaped::replace_with_cast(rw, op, value))
    })
}
