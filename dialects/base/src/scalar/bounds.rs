//! The value bounds of `arith` and `index` ops. Each is its mathematical function only where nothing wraps.

use terrace_interfaces::Reading::{self, Signed};
use terrace_interfaces::Relation::{AtLeast, AtMost, Equal};
use terrace_interfaces::{BoundsBuilder, Interval, Quantity, Quotient, ValueBounds};
use terrace_ir::{AffineExpr, Ir, List, Op, Type};
use terrace_irdl::Natives;

use super::ranges::no_wrap;

/// What an op computes.
#[derive(Clone, Copy)]
pub(crate) enum Function {
    Add,
    Sub,
    Mul,
    ShiftLeft,
    ShiftRight(Reading),
    Div(Reading, Quotient),
    Rem(Reading),
    Min(Reading),
    Max(Reading),
    Cast(Reading),
}

pub(crate) fn bind(natives: &mut Natives, functions: &'static [(&str, Function)]) {
    functions.iter().for_each(|(name, function)| natives.model::<dyn ValueBounds>(name, function));
}

impl ValueBounds for Function {
    fn describe(&self, ir: &Ir, op: Op, subject: Quantity, bounds: &mut dyn BoundsBuilder) {
        if subject.dimension().is_some() {
            let size = bounds.expr(subject.of(op.operand(ir, 0)));
            return bounds.state(Equal, size);
        }
        let operands: List<_> = op.iter_operands(ir).map(|operand| bounds.value(operand)).collect();
        // Quantities are signed, and the two readings agree on what is not negative.
        if self.reading() == Signed || operands.iter().all(|&operand| bounds.interval(operand).is_at_least(0)) {
            self.describe_signed(ir, op, operands[0], operands[operands.len() - 1], bounds);
        }
    }
}

impl Function {
    fn reading(self) -> Reading {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::ShiftLeft => Signed,
            Self::ShiftRight(reading)
            | Self::Div(reading, _)
            | Self::Rem(reading)
            | Self::Min(reading)
            | Self::Max(reading)
            | Self::Cast(reading) => reading,
        }
    }

    fn describe_signed(
        self,
        ir: &Ir,
        op: Op,
        a: AffineExpr,
        b: AffineExpr,
        bounds: &mut dyn BoundsBuilder,
    ) -> Option<()> {
        let width = width_of(op.result(ir, 0).ty(ir));
        let power_of_two = || {
            b.as_constant().filter(|amount| (0..i64::from(width.min(63))).contains(amount)).map(|amount| 1 << amount)
        };
        match self {
            Self::Add => state_unless_wrapped(ir, op, a + b, bounds),
            Self::Sub => state_unless_wrapped(ir, op, a - b, bounds),
            Self::Mul => state_unless_wrapped(ir, op, a * b, bounds),
            Self::ShiftLeft => state_unless_wrapped(ir, op, a * AffineExpr::constant(power_of_two()?), bounds),
            Self::ShiftRight(_) => bounds.state(Equal, a.floor_div(AffineExpr::constant(power_of_two()?))),
            Self::Div(_, Quotient::Truncate) | Self::Rem(_) if !bounds.interval(a).is_at_least(0) => {}
            Self::Div(..) | Self::Rem(_) if !bounds.interval(b).is_at_least(1) => {}
            Self::Div(_, Quotient::Ceiling) => bounds.state(Equal, a.ceil_div(b)),
            Self::Div(..) => bounds.state(Equal, a.floor_div(b)),
            Self::Rem(_) => bounds.state(Equal, a % b),
            Self::Min(_) => state_minimum(&[a, b], bounds),
            Self::Max(_) => state_maximum(&[a, b], bounds),
            Self::Cast(_) if width_of(op.operand(ir, 0).ty(ir)) <= width => bounds.state(Equal, a),
            Self::Cast(_) => fits(bounds.interval(a), width).then(|| bounds.state(Equal, a))?,
        }
        Some(())
    }
}

fn width_of(ty: Type) -> u32 {
    ty.int_width().unwrap_or(64)
}

fn fits(interval: Interval, width: u32) -> bool {
    interval.intersection(Interval::signed(width)) == interval
}

fn state_unless_wrapped(ir: &Ir, op: Op, expr: AffineExpr, bounds: &mut dyn BoundsBuilder) {
    let ty = op.result(ir, 0).ty(ir);
    if ty.is_index() || fits(bounds.interval(expr), width_of(ty)) {
        bounds.state(Equal, expr);
    } else if no_wrap(ir, op).signed() {
        bounds.unless_poison();
        bounds.state(Equal, expr);
    }
}

fn common_interval(exprs: &[AffineExpr], bounds: &mut dyn BoundsBuilder) -> Interval {
    exprs.iter().map(|&expr| bounds.interval(expr)).reduce(Interval::hull).unwrap_or_default()
}

/// States that the subject is the least of `exprs`.
#[doc(hidden)]
pub fn state_minimum(exprs: &[AffineExpr], bounds: &mut dyn BoundsBuilder) {
    if let [only] = *exprs {
        return bounds.state(Equal, only);
    }
    exprs.iter().for_each(|&expr| bounds.state(AtMost, expr));
    common_interval(exprs, bounds).min().into_iter().for_each(|min| bounds.state(AtLeast, min.into()));
}

/// States that the subject is the greatest of `exprs`.
#[doc(hidden)]
pub fn state_maximum(exprs: &[AffineExpr], bounds: &mut dyn BoundsBuilder) {
    if let [only] = *exprs {
        return bounds.state(Equal, only);
    }
    exprs.iter().for_each(|&expr| bounds.state(AtLeast, expr));
    common_interval(exprs, bounds).max().into_iter().for_each(|max| bounds.state(AtMost, max.into()));
}
