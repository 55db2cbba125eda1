//! Two reshapes in a row that can be one.

use terrace_dialects_base::arith::{self, index_value};
use terrace_interfaces::{Folded, PatternSet};
use terrace_ir::{DYNAMIC, IntoValues, Ir, List, Op, Rewriter, Rewritten, Value};

use super::reshape::dynamic_count;
use super::{Reassociation, Reshape, collapse, expand, multiply_sizes, replace_with_cast, shape_of};
use crate::memref::has_identity_layout;

/// Adds these patterns for the ops called `expand` and `collapse`.
pub(crate) fn add_reshape_patterns(patterns: &mut PatternSet, expand: &str, collapse: &str) {
    patterns.add_for(expand, reshape_of_like_reshape);
    patterns.add_for(expand, expand_of_collapse);
    patterns.add_for(collapse, reshape_of_like_reshape);
    patterns.add_for(collapse, collapse_of_expand);
}

/// The reshape that `op` reshapes further, and `op`, if neither has to do with a layout.
fn chain(ir: &Ir, op: Op) -> Option<(Reshape, Reshape)> {
    let inner = Reshape::of(ir, op.operand(ir, 0).producer(ir).filter(|&inner| inner != op)?)?;
    let outer = Reshape::of(ir, op)?;
    let is_plain = [inner.source, outer.source, outer.result].iter().all(|value| has_identity_layout(value.ty(ir)));
    is_plain.then_some((inner, outer))
}

/// Whether `groups` is a valid way from the shape of `expanded` to that of `collapsed`.
fn fits(ir: &Ir, groups: &Reassociation, expanded: Value, collapsed: Value) -> bool {
    let (expanded, collapsed) = (shape_of(ir, expanded), shape_of(ir, collapsed));
    let covers = groups.collapsed_rank() == 0 || groups.grouped_rank() == expanded.len();
    covers && groups.collapse_shape(expanded)[..] == *collapsed
}

/// Replaces `op` with one reshape of `source`: an expansion to `sizes` or, without them, a collapse.
fn reshape_directly(
    rw: &mut Rewriter,
    op: Op,
    source: Value,
    groups: &Reassociation,
    sizes: Option<&[Folded]>,
) -> Option<Rewritten> {
    let result = op.result(rw, 0);
    let ty = result.ty(rw);
    let reshaped = match sizes {
        Some(sizes) => fits(rw, groups, result, source).then(|| expand(rw, ty, source, groups, sizes))?,
        None => fits(rw, groups, source, result).then(|| collapse(rw, ty, source, groups))?,
    };
    Some(rw.replace(op, reshaped))
}

/// expand(expand(x)) => expand(x), and collapse(collapse(x)) => collapse(x).
fn reshape_of_like_reshape(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (inner, outer) = chain(rw, op).filter(|(inner, outer)| inner.expands() == outer.expands())?;
    let (finer, coarser) = if outer.expands() { (&outer, &inner) } else { (&inner, &outer) };
    reshape_directly(rw, op, inner.source, &finer.groups.then(&coarser.groups), outer.output_shape.as_deref())
}

/// collapse(expand(x)) => collapse(x), expand(x) or cast(x), if one's groups are made of whole groups of the other.
fn collapse_of_expand(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (inner, outer) = chain(rw, op)?;
    let expanded_sizes = inner.output_shape.as_ref()?;
    if inner.groups.collapsed_rank() > outer.groups.collapsed_rank() {
        return reshape_directly(rw, op, inner.source, &inner.groups.remainder(&outer.groups)?, None);
    }
    let groups = outer.groups.remainder(&inner.groups).filter(|groups| fits(rw, groups, outer.result, inner.source))?;
    if shape_of(rw, inner.source) == shape_of(rw, outer.result) {
        return Some(replace_with_cast(rw, op, inner.source));
    }
    let sizes: List<Folded> = outer.groups.groups().map(|group| product(rw, &expanded_sizes[group])).collect();
    reshape_directly(rw, op, inner.source, &groups, Some(&sizes))
}

/// The product of `sizes`, with the constants multiplied in last.
fn product(rw: &mut Rewriter, sizes: &[Folded]) -> Folded {
    let known = sizes.iter().filter_map(|size| size.constant_int(rw)).fold(1, multiply_sizes);
    let mut factors: List<Folded> = sizes.iter().copied().filter(|size| size.constant_int(rw).is_none()).collect();
    if known == DYNAMIC {
        factors = sizes.into();
    } else if known != 1 || factors.is_empty() {
        factors.push(Folded::index(known));
    }
    factors[1..].iter().fold(factors[0], |product, &factor| {
        let (product, factor) = (index_value(rw, product), index_value(rw, factor));
        arith::MulI::create(rw, product, factor).into_values(rw)[0].into()
    })
}

/// expand(collapse(x)) => collapse(x) or expand(x), if the shapes leave no doubt about the groups.
fn expand_of_collapse(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (inner, outer) = chain(rw, op).filter(|(inner, _)| !inner.expands())?;
    let (from, to) = ((shape_of(rw, inner.source), &inner.groups), (shape_of(rw, outer.result), &outer.groups));
    match from.0.len().cmp(&to.0.len()) {
        std::cmp::Ordering::Greater => reshape_directly(rw, op, inner.source, &regroup(from, to)?, None),
        std::cmp::Ordering::Less => {
            reshape_directly(rw, op, inner.source, &regroup(to, from)?, outer.output_shape.as_deref())
        }
        std::cmp::Ordering::Equal => None,
    }
}

/// How to collapse one shape into another, given the groups by which both collapse to the same third one.
fn regroup(
    (larger, larger_groups): (&[i64], &Reassociation),
    (smaller, smaller_groups): (&[i64], &Reassociation),
) -> Option<Reassociation> {
    if larger_groups.collapsed_rank() == 0 {
        return Reassociation::infer(larger, smaller);
    }
    let mut lengths = List::new();
    for (many, few) in larger_groups.groups().zip(smaller_groups.groups()) {
        let (many, few) = (&larger[many], &smaller[few]);
        if dynamic_count(few) > 1 || few.len() > 1 && dynamic_count(few) == 1 && few.contains(&0) {
            return None;
        } else if many == few {
            lengths.extend(many.iter().map(|_| 1));
        } else {
            lengths.extend(Reassociation::infer(many, few)?.groups().map(|group| group.len()));
        }
    }
    Some(Reassociation::from_lengths(lengths))
}
