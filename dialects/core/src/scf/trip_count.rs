//! How often a counted loop runs.

use terrace_dialects_base::arith;
use terrace_interfaces::{Folded, LoopBounds};
use terrace_ir::{ApInt, Ir};

use super::For;

/// How many values a loop over `bounds` counts through, if that is known and fits. A step that is not positive is
/// undefined behaviour, and gives 0.
pub fn constant_trip_count(ir: &Ir, bounds: LoopBounds, is_unsigned: bool) -> Option<u64> {
    let step = integer(ir, bounds.step());
    if bounds.lower() == bounds.upper()
        || step.is_some_and(|step| step.is_zero() || (!is_unsigned && step.is_negative()))
    {
        return Some(0);
    }
    let distance = distance(ir, bounds, is_unsigned)?;
    if distance.is_zero() { Some(0) } else { distance.udiv_ceil(step?)?.to_u64() }
}

fn integer(ir: &Ir, bound: Folded) -> Option<&'static ApInt> {
    bound.constant(ir)?.as_int()
}

/// How far the upper bound is above the lower one, or 0. It is unsigned, so it fits however far apart they are.
fn distance(ir: &Ir, bounds: LoopBounds, is_unsigned: bool) -> Option<ApInt> {
    let is_above =
        |upper: &ApInt, lower: &ApInt| if is_unsigned { upper.ucmp(lower) } else { upper.scmp(lower) }.is_gt();
    let between = |lower: &ApInt, upper: &ApInt| {
        if is_above(upper, lower) { upper.sub(lower) } else { ApInt::zero(lower.width()) }
    };
    if let (Some(lower), Some(upper)) = (integer(ir, bounds.lower()), integer(ir, bounds.upper())) {
        return Some(between(lower, upper));
    }
    // upper = lower + offset, where the sum must not wrap in the order that the loop compares by.
    let sum = bounds.upper().as_value()?.defined_by::<arith::AddI>(ir)?;
    let no_wrap = if is_unsigned { arith::IntegerOverflowFlags::NUW } else { arith::IntegerOverflowFlags::NSW };
    (Folded::Value(sum.lhs(ir)) == bounds.lower() && sum.overflow_flags(ir).contains(no_wrap)).then_some(())?;
    let offset = integer(ir, sum.rhs(ir).into())?;
    Some(between(&ApInt::zero(offset.width()), offset))
}

/// How many points a grid has.
pub(super) fn grid_size(ir: &Ir, bounds: &[LoopBounds]) -> Option<u64> {
    let mut counts = bounds.iter().map(|&bounds| constant_trip_count(ir, bounds, false));
    if counts.clone().any(|count| count == Some(0)) {
        return Some(0);
    }
    counts.try_fold(1u64, |size, count| size.checked_mul(count?))
}

impl For {
    /// How often the body runs, if that is known.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        constant_trip_count(ir, self.bounds(ir), self.unsigned_cmp(ir))
    }
}
