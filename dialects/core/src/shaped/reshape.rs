//! `expand_shape` and `collapse_shape`, of either dialect.

use terrace_interfaces::Folded;
use terrace_ir::{Attribute, DYNAMIC, Diagnostic, Ir, List, Op, Rewriter, Rewritten, Type, Value};

use super::{Reassociation, forgetful_cast_source, replace_with_cast, require, shape_of};
use crate::{memref, tensor};

/// A verified `expand_shape` or `collapse_shape` op.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reshape {
    /// What is reshaped.
    pub source: Value,
    /// The outcome.
    pub result: Value,
    /// How the dimensions of the two correspond.
    pub groups: Reassociation,
    /// The sizes of the result, if the op expands.
    pub output_shape: Option<List<Folded>>,
}

impl Reshape {
    /// The parts of `op`, if it is such an op.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let expands = op.is::<tensor::ExpandShape>(ir) || op.is::<memref::ExpandShape>(ir);
        if !expands && !op.is::<tensor::CollapseShape>(ir) && !op.is::<memref::CollapseShape>(ir) {
            return None;
        }
        let statics = op.attribute(ir, "static_output_shape").and_then(Attribute::as_i64_array).filter(|_| expands);
        Some(Self {
            source: op.operand(ir, 0),
            result: op.result(ir, 0),
            groups: Reassociation::from_attributes(op.attribute(ir, "reassociation")?.as_array()?)?,
            output_shape: statics.map(|statics| Folded::merge(statics, &op.operands(ir)[1..])),
        })
    }

    /// The reshape that defines the source of this one.
    pub fn producer(&self, ir: &Ir) -> Option<Self> {
        Self::of(ir, self.source.producer(ir)?).filter(|producer| producer.result != self.result)
    }

    /// Whether it is an `expand_shape`.
    pub fn expands(&self) -> bool {
        self.output_shape.is_some()
    }
}

/// The type of a tensor or memref of type `source` once it is expanded to `shape`. `None` if a layout is not strided.
pub fn expanded_type(source: Type, groups: &Reassociation, shape: &[i64]) -> Option<Type> {
    if !memref::has_identity_layout(source) {
        memref::expanded_view(source, groups, shape)
    } else {
        Some(plain(source, shape))
    }
}

/// The type of a tensor or memref of type `source` once it is collapsed. `None` if a group is known to have gaps.
pub fn collapsed_type(source: Type, groups: &Reassociation) -> Option<Type> {
    let shape = groups.collapse_shape(source.shape()?);
    if !memref::has_identity_layout(source) {
        memref::collapsed_view(source, groups)
    } else {
        Some(plain(source, &shape))
    }
}

/// The elements of `source` under `shape`, with no layout.
fn plain(source: Type, shape: &[i64]) -> Type {
    match source.is_memref() {
        true => Type::memref_with(shape, source.element_or_self(), None, source.memory_space()),
        false => source.with_shape(shape),
    }
}

/// Creates the `expand_shape` of a tensor or memref to `sizes`, which has type `ty`.
pub fn expand(rw: &mut Rewriter, ty: Type, source: Value, groups: &Reassociation, sizes: &[Folded]) -> Value {
    let (groups, (statics, values)) = (groups.to_attributes(), Folded::split(sizes));
    if ty.is_tensor() {
        tensor::ExpandShape::create(rw, ty, source, &values, &groups, &statics).result(rw)
    } else {
        memref::ExpandShape::create(rw, ty, source, &values, &groups, &statics).result(rw)
    }
}

/// Creates the `collapse_shape` of a tensor or memref, which has type `ty`.
pub fn collapse(rw: &mut Rewriter, ty: Type, source: Value, groups: &Reassociation) -> Value {
    if ty.is_tensor() {
        tensor::CollapseShape::create(rw, ty, source, &groups.to_attributes()).result(rw)
    } else {
        memref::CollapseShape::create(rw, ty, source, &groups.to_attributes()).result(rw)
    }
}

/// Checks that the property `groups` leads from the shape of `expanded` to that of `collapsed`.
pub(crate) fn verify_groups(
    ir: &Ir,
    op: Op,
    groups: &[Attribute],
    expanded: Value,
    collapsed: Value,
) -> Result<Reassociation, Diagnostic> {
    let (expanded, collapsed) = (shape_of(ir, expanded), shape_of(ir, collapsed));
    let Some(groups) = Reassociation::from_attributes(groups) else {
        return Err(op.error(ir, "expected groups that are not empty and list the dimensions in order, from 0"));
    };
    let (count, rank) = (groups.collapsed_rank(), collapsed.len());
    require!(op, ir, count == rank, "has {count} groups of dimensions, but the collapsed type has rank {rank}");
    let (grouped, rank) = (groups.grouped_rank(), expanded.len());
    require!(op, ir, count == 0 || grouped == rank, "groups {grouped} dimensions, but the expanded type has {rank}");
    let expected = groups.collapse_shape(expanded);
    let spell = |size: i64| if size == DYNAMIC { "?".into() } else { size.to_string() };
    for (position, (&size, &product)) in collapsed.iter().zip(&expected).enumerate() {
        require!(
            op,
            ir,
            size == product,
            "has the size {} in collapsed dimension {position}, but the product of its group is {}",
            spell(size),
            spell(product)
        );
    }
    Ok(groups)
}

/// Checks that an `expand_shape` has one size for each dimension of its result.
pub(crate) fn verify_output_shape(ir: &Ir, op: Op, statics: &[i64]) -> Result<(), Diagnostic> {
    let (count, rank) = (statics.len(), shape_of(ir, op.result(ir, 0)).len());
    require!(op, ir, count == rank, "has {count} sizes in its output shape, but the result has rank {rank}");
    let (dynamic, given) = (dynamic_count(statics), op.operand_count(ir) - 1);
    require!(op, ir, dynamic == given, "has {dynamic} dynamic sizes in its output shape, but {given} values for them");
    Ok(())
}

pub(super) fn dynamic_count(sizes: &[i64]) -> usize {
    sizes.iter().filter(|&&size| size == DYNAMIC).count()
}

/// Folds a reshape that keeps the type, one of a constant, and one that undoes another.
pub(crate) fn fold_reshape(op: Op, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Folded> {
    let (source, ty) = (op.operand(ir, 0), op.result(ir, 0).ty(ir));
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    if let Some(elements) = constants[0].and_then(Attribute::as_dense) {
        return (ty.element_count()? == elements.len() as u64).then(|| Attribute::from(elements.reshape(ty)).into());
    }
    let outer = Reshape::of(ir, op)?;
    let inner = outer.producer(ir).filter(|inner| inner.expands() != outer.expands() && inner.source.ty(ir) == ty)?;
    // One unknown size follows from the number of elements, but two could be split in another way.
    let shape = ty.shape()?;
    let follows = |sizes: &[i64]| dynamic_count(sizes) == 0 || dynamic_count(sizes) == 1 && !sizes.contains(&0);
    let mirrors = || inner.expands() || outer.groups.groups().all(|group| follows(&shape[group]));
    (follows(shape) || inner.groups == outer.groups && mirrors()).then_some(inner.source.into())
}

/// collapse_shape(cast(x)) => cast(collapse_shape(x)), if x has the more static type.
pub(crate) fn collapse_of_cast(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = forgetful_cast_source(rw, op.operand(rw, 0))?;
    let Reshape { groups, result, .. } = Reshape::of(rw, op)?;
    let ty = collapsed_type(source.ty(rw), &groups)?;
    if ty == result.ty(rw) {
        return Some(rw.set_operand(op, 0, source));
    }
    if ty.is_memref() && !memref::Cast::is_valid(ty, result.ty(rw)) {
        return None;
    }
    let collapsed = collapse(rw, ty, source, &groups);
    Some(replace_with_cast(rw, op, collapsed))
}

/// Checks that the shape operand of a `reshape` op has one entry for each dimension of a ranked result.
pub(crate) fn verify_shape_operand(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let Some(rank) = op.result(ir, 0).ty(ir).rank() else { return Ok(()) };
    let shape = op.operand(ir, 1).ty(ir);
    let fits = shape.element_count() == Some(rank as u64);
    require!(op, ir, fits, "has a result of rank {rank}, so its shape must have as many entries, but is a '{shape}'");
    Ok(())
}
