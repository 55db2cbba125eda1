//! What the ops that tensors and memrefs have in common do when they run.

use terrace_interfaces::Scalar;
use terrace_interpreter::{Datum, Extents, Fault, Machine, Outcome, Shaped};
use terrace_ir::{Attribute, Op};

use super::Reassociation;

pub(crate) fn rank(op: Op, m: &mut Machine) -> Outcome<Datum> {
    Ok(Datum::index(m.shape(op.operand(m.ir(), 0))?.len() as i64))
}

pub(crate) fn dim(op: Op, m: &mut Machine) -> Outcome<Datum> {
    let (shape, dimension) = (m.shape(op.operand(m.ir(), 0))?, m.index(op.operand(m.ir(), 1))?);
    let size = usize::try_from(dimension).ok().and_then(|dimension| shape.get(dimension));
    size.map(|&size| Datum::index(size)).ok_or_else(|| Fault::poison(format!("has no dimension {dimension}")))
}

pub(crate) fn groups(reassociation: &[Attribute]) -> Reassociation {
    Reassociation::from_attributes(reassociation).expect("the groups were verified")
}

/// Checks that the sizes of each group multiply to the size that it expands.
pub(crate) fn check_expansion(groups: &Reassociation, collapsed: &[i64], expanded: &[i64]) -> Outcome {
    if expanded.iter().all(|&size| size >= 0) && groups.collapse_shape(expanded)[..] == *collapsed {
        return Ok(());
    }
    Err(Fault::poison(format!("cannot expand the shape {collapsed:?} to {expanded:?}")))
}

/// The elements of a tensor or a memref of sizes or coordinates.
pub(crate) fn numbers(array: &Shaped) -> Outcome<Extents> {
    let number = |element: &Scalar| match element {
        Scalar::Int(value) => value.to_i64(),
        _ => None,
    };
    array
        .elements()
        .iter()
        .map(number)
        .collect::<Option<_>>()
        .ok_or_else(|| Fault::poison("uses an index that is poison"))
}
