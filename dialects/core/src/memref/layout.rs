//! The types of views: their strides and offset follow from those of the source.

use terrace_interfaces::Slice;
use terrace_ir::{AffineMap, Attribute, DYNAMIC, Ir, List, Type};

use super::{Cast, SubView, Transpose};
use crate::shaped::{self, Reassociation, add_sizes, drop_dims, match_unit_dims, multiply_sizes, static_sizes};

/// Whether `ty` has no layout, or one that spells out the identity map.
pub fn has_identity_layout(ty: Type) -> bool {
    ty.layout().is_none_or(|layout| matches!(layout.as_strided(), Some((0, [1]))))
}

/// A view of the elements of `source` with an explicit layout.
pub(super) fn strided_view(source: Type, shape: &[i64], strides: &[i64], offset: i64) -> Type {
    Type::memref_with(shape, source.element_or_self(), Some(Attribute::strided(offset, strides)), source.memory_space())
}

/// The type of the expansion of `source`, which has a layout, to `shape`.
pub(crate) fn expanded_view(source: Type, groups: &Reassociation, shape: &[i64]) -> Option<Type> {
    let (source_strides, offset) = source.strides_and_offset()?;
    let mut strides = List::from_elem(1, shape.len());
    for (group, mut stride) in groups.groups().zip(source_strides) {
        for dimension in group.rev() {
            strides[dimension] = stride;
            stride = multiply_sizes(stride, shape[dimension]);
        }
    }
    Some(strided_view(source, shape, &strides, offset))
}

/// The type of the collapse of `source`, which has a layout. `None` if a group is known to have gaps.
pub(crate) fn collapsed_view(source: Type, groups: &Reassociation) -> Option<Type> {
    let (shape, (source_strides, offset)) = (source.shape()?, source.strides_and_offset()?);
    let mut strides = List::new();
    for group in groups.groups() {
        // The stride of a dimension of size 1 means nothing, and a dynamic size may turn out to be 1.
        let innermost = group.clone().rfind(|&dimension| shape[dimension] != 1).unwrap_or(group.start);
        let is_certain = shape[innermost] != DYNAMIC || innermost == group.start;
        let mut expected = if is_certain { source_strides[innermost] } else { DYNAMIC };
        strides.push(expected);
        for outer in (group.start..group.end - 1).rev() {
            expected = multiply_sizes(expected, shape[outer + 1]);
            if shape[outer] != 1 && !may_be_equal(expected, source_strides[outer]) {
                return None;
            }
        }
    }
    Some(strided_view(source, &groups.collapse_shape(shape), &strides, offset))
}

fn may_be_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

impl Cast {
    /// Whether a memref of type `source` can be cast to `target`.
    pub fn is_valid(source: Type, target: Type) -> bool {
        let layouts_agree = || match (source.strides_and_offset(), target.strides_and_offset()) {
            (Some(a), Some(b)) => may_be_equal(a.1, b.1) && a.0.iter().zip(b.0).all(|(&a, b)| may_be_equal(a, b)),
            _ => false,
        };
        let views_agree = match (source.is_ranked_memref(), target.is_ranked_memref()) {
            (true, true) => source.layout() == target.layout() || layouts_agree(),
            (from_ranked, to_ranked) => from_ranked || to_ranked,
        };
        views_agree
            && terrace_ir::shapes_compatible(source, target)
            && source.element_type() == target.element_type()
            && source.memory_space() == target.memory_space()
    }
}

impl SubView {
    /// The type of `slice` of a memref of type `source`, with all its dimensions. `None` if that is not strided.
    pub fn infer_type(source: Type, slice: &Slice) -> Option<Type> {
        Self::infer_reduced_type(source, slice, &List::from_elem(false, slice.sizes().len()))
    }

    /// Like [`SubView::infer_type`], without the dimensions that are `dropped`.
    pub fn infer_reduced_type(source: Type, slice: &Slice, dropped: &[bool]) -> Option<Type> {
        let (source_strides, offset) = source.strides_and_offset()?;
        let scaled = |steps: List<i64>| steps.into_iter().zip(&source_strides).map(|(a, &b)| multiply_sizes(a, b));
        let offset = scaled(static_sizes(slice.offsets())).fold(offset, add_sizes);
        let strides: List<i64> = scaled(static_sizes(slice.strides())).collect();
        let shape = drop_dims(&static_sizes(slice.sizes()), dropped);
        Some(strided_view(source, &shape, &drop_dims(&strides, dropped), offset))
    }

    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> List<bool> {
        let full = Self::infer_type(self.source(ir).ty(ir), &shaped::slice_of(ir, self));
        full.and_then(|full| dropped_view_dims(full, self.result(ir).ty(ir))).expect("the subview is verified")
    }
}

/// Which dimensions of `full` are left out of `reduced`, going by sizes and strides or, failing that, by strides.
pub(super) fn dropped_view_dims(full: Type, reduced: Type) -> Option<List<bool>> {
    let (sizes, kept_sizes) = (full.shape()?, reduced.shape()?);
    let (strides, kept_strides) = (full.strides_and_offset()?.0, reduced.strides_and_offset()?.0);
    let same_stride = |dimension: usize, kept: usize| strides[dimension] == kept_strides[kept];
    match_unit_dims(sizes, kept_sizes.len(), |at, kept| same_stride(at, kept) && sizes[at] == kept_sizes[kept])
        .or_else(|| match_unit_dims(sizes, kept_sizes.len(), same_stride))
}

impl Transpose {
    /// The type of a memref of type `source` with its dimensions permuted. `None` if that is not strided.
    pub fn infer_type(source: Type, permutation: AffineMap) -> Option<Type> {
        let (strides, offset) = source.strides_and_offset()?;
        Some(strided_view(source, &permutation.permute(source.shape()?)?, &permutation.permute(&strides)?, offset))
    }
}
