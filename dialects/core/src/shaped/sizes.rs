//! The sizes of results. Each op says them once, and both value bounds and shape reification read that.

use terrace_interfaces::{BoundsBuilder, Folded, Quantity, ReifyRankedShapedType, Relation, ValueBounds};
use terrace_ir::{AffineExpr, Ir, List, Op, Rewriter, Value, list};
use terrace_irdl::Natives;

use super::{Reshape, dim_size, drop_dims, shape_of, slice_of};
use crate::affine::folded_expr;

/// A longer sum or product is not spelled out, since the depth of its expression would be as great.
pub(crate) const MAX_PARTS: usize = 64;

/// A term or a factor of a size.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Given(Folded),
    SizeOf(Value, usize),
}

/// One dynamic size of a result.
pub(crate) enum Size {
    Sum(List<Part>),
    Product(List<Part>),
}

impl Size {
    pub fn given(size: impl Into<Folded>) -> Self {
        Self::Sum(list![Part::Given(size.into())])
    }

    pub fn of(shaped: Value, dimension: usize) -> Self {
        Self::Sum(list![Part::SizeOf(shaped, dimension)])
    }

    fn is_short(&self) -> bool {
        let (Self::Sum(parts) | Self::Product(parts)) = self;
        parts.len() <= MAX_PARTS
    }

    fn expr(&self, mut part: impl FnMut(Part) -> AffineExpr) -> AffineExpr {
        match self {
            Self::Sum(terms) => terms.iter().fold(0.into(), |sum, &term| sum + part(term)),
            Self::Product(factors) => factors.iter().fold(1.into(), |product, &factor| product * part(factor)),
        }
    }
}

/// The size of a dynamic dimension of an op's result.
pub(crate) struct ResultSizes(pub fn(&Ir, Op, Value, usize) -> Option<Size>);

impl ResultSizes {
    /// Gives all these ops value bounds, and lets those in `reified` build their sizes too.
    pub fn bind(natives: &mut Natives, reified: &'static [(&str, Self)], others: &'static [(&str, Self)]) {
        reified.iter().chain(others).for_each(|(name, sizes)| natives.model::<dyn ValueBounds>(name, sizes));
        reified.iter().for_each(|(name, sizes)| natives.model::<dyn ReifyRankedShapedType>(name, sizes));
    }
}

impl ValueBounds for ResultSizes {
    fn describe(&self, ir: &Ir, op: Op, subject: Quantity, bounds: &mut dyn BoundsBuilder) {
        let Quantity::Size(result, dimension) = subject else { return };
        if let Some(size) = self.0(ir, op, result, dimension).filter(Size::is_short) {
            let size = size.expr(|part| match part {
                Part::Given(given) => bounds.folded(given),
                Part::SizeOf(shaped, dimension) => bounds.size(shaped, dimension),
            });
            bounds.state(Relation::Equal, size);
        }
    }
}

impl ReifyRankedShapedType for ResultSizes {
    fn reify_size(&self, rw: &mut Rewriter, op: Op, result: Value, dimension: usize) -> Option<Folded> {
        let mut operands = List::new();
        let expr = self.0(rw, op, result, dimension).filter(Size::is_short)?.expr(|part| {
            operands.push(match part {
                Part::Given(given) => given,
                Part::SizeOf(shaped, dimension) => dim_size(rw, shaped, dimension),
            });
            AffineExpr::symbol(operands.len() as u32 - 1)
        });
        Some(if let [only] = operands[..] { only } else { folded_expr(rw, expr, &operands) })
    }
}

/// The size of a result that has an operand in the group `GROUP` for each `?`.
pub(crate) fn listed<const GROUP: usize>(ir: &Ir, op: Op, result: Value, dimension: usize) -> Option<Size> {
    super::dynamic_size(ir, result, &op.operand_group(ir, GROUP), dimension).map(Size::given)
}

/// The size of a result with the shape of the operand at `POSITION`, if that is ranked.
pub(crate) fn like_operand<const POSITION: usize>(ir: &Ir, op: Op, _: Value, dimension: usize) -> Option<Size> {
    let operand = op.operand(ir, POSITION);
    (dimension < shape_of(ir, operand).len()).then(|| Size::of(operand, dimension))
}

/// The size of a slice that lacks the `dropped` dimensions.
pub(crate) fn sliced(ir: &Ir, op: Op, dropped: &[bool], dimension: usize) -> Option<Size> {
    drop_dims(slice_of(ir, op).sizes(), dropped).get(dimension).copied().map(Size::given)
}

/// The size of what `expand_shape` or `collapse_shape` gives.
pub(crate) fn reshaped(ir: &Ir, op: Op, _: Value, dimension: usize) -> Option<Size> {
    let reshape = Reshape::of(ir, op)?;
    Some(match reshape.output_shape {
        Some(sizes) => Size::given(sizes[dimension]),
        None => Size::Product(reshape.groups.group(dimension).map(|at| Part::SizeOf(reshape.source, at)).collect()),
    })
}

/// The value bounds of a `rank` op.
pub(crate) fn rank_bounds(ir: &Ir, op: Op, _: Quantity, bounds: &mut dyn BoundsBuilder) {
    match op.operand(ir, 0).ty(ir).rank() {
        Some(rank) => bounds.state(Relation::Equal, (rank as i64).into()),
        None => bounds.state(Relation::AtLeast, 0.into()),
    }
}
