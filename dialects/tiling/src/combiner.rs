//! The op by which a structured op accumulates.

use terrace_dialects_base::arith::{self, AtomicRMWKind, FastMathAttr, FastMathFlags};
use terrace_dialects_linalg::linalg::StructuredOp;
use terrace_ir::{Attribute, Diagnostic, Ir, Mapping, Op, Rewriter, TypedOp, Value};
use terrace_numeric::ApFloat;

const KINDS: &[(&str, AtomicRMWKind)] = &[
    (arith::AddF::NAME, AtomicRMWKind::Addf),
    (arith::MulF::NAME, AtomicRMWKind::Mulf),
    (arith::MaximumF::NAME, AtomicRMWKind::Maximumf),
    (arith::MinimumF::NAME, AtomicRMWKind::Minimumf),
    (arith::MaxNumF::NAME, AtomicRMWKind::Maxnumf),
    (arith::MinNumF::NAME, AtomicRMWKind::Minnumf),
    (arith::AddI::NAME, AtomicRMWKind::Addi),
    (arith::MulI::NAME, AtomicRMWKind::Muli),
    (arith::AndI::NAME, AtomicRMWKind::Andi),
    (arith::OrI::NAME, AtomicRMWKind::Ori),
    (arith::XOrI::NAME, AtomicRMWKind::Xori),
    (arith::MaxSI::NAME, AtomicRMWKind::Maxs),
    (arith::MaxUI::NAME, AtomicRMWKind::Maxu),
    (arith::MinSI::NAME, AtomicRMWKind::Mins),
    (arith::MinUI::NAME, AtomicRMWKind::Minu),
];

/// An op of the body that merges a term into the element of a destination, in any order.
#[derive(Clone, Copy)]
pub(crate) struct Combiner {
    op: Op,
    pub kind: AtomicRMWKind,
    /// What one iteration adds.
    pub term: Value,
}

impl Combiner {
    /// That of the destination `init` of `nest`. Nothing else may see the values on the way.
    pub fn of(ir: &Ir, nest: StructuredOp, init: usize) -> Result<Self, Diagnostic> {
        let find = || {
            let so_far = nest.body(ir).argument(ir, nest.input_count(ir) + init).single_use(ir)?;
            let (op, yielded) = (so_far.op(), nest.yielded(ir)[init]);
            let &(_, kind) = KINDS.iter().find(|(name, _)| op.name(ir) == *name)?;
            (yielded.defining_op(ir) == Some(op) && yielded.single_use(ir).is_some()).then(|| Self {
                op,
                kind,
                term: op.operand(ir, 1 - so_far.position()),
            })
        };
        find().ok_or_else(|| nest.error(ir, format!("does not accumulate into output #{init} by one associative op")))
    }

    /// Creates the constant that changes nothing when it is combined with a value, and that the op's flags allow.
    /// Partial results start from it, so the op may overflow from now on.
    pub fn neutral_value(self, rw: &mut Rewriter) -> Result<Value, Diagnostic> {
        arith::allow_overflow(rw, self.op);
        let ty = self.term.ty(rw);
        let flags = self.op.attribute(rw, "fastmath").and_then(FastMathAttr::cast).map(|flags| flags.value());
        let excludes = |flag| flags.is_some_and(|flags| flags.contains(flag));
        let is_maximum = matches!(self.kind, AtomicRMWKind::Maximumf | AtomicRMWKind::Maxnumf);
        let skips_nan = matches!(self.kind, AtomicRMWKind::Maxnumf | AtomicRMWKind::Minnumf);
        let format = ty.float_format().filter(|_| is_maximum || skips_nan || self.kind == AtomicRMWKind::Minimumf);
        let extreme = format.map(|format| {
            if skips_nan && format.has_nan() && !excludes(FastMathFlags::NNAN) {
                if is_maximum { ApFloat::nan(format).neg() } else { ApFloat::nan(format) }
            } else if format.has_infinity() && !excludes(FastMathFlags::NINF) {
                ApFloat::inf(format, is_maximum)
            } else {
                ApFloat::largest(format, is_maximum)
            }
        });
        let neutral = extreme.map(|value| Attribute::float(ty, value));
        let neutral = neutral.or_else(|| self.kind.neutral_element(ty).to_constant(ty));
        let neutral = neutral.ok_or_else(|| self.op.error(rw, format!("has no neutral value of type '{ty}'")))?;
        Ok(arith::constant(rw, neutral))
    }

    /// Creates a copy of the op that combines `values`.
    pub fn apply(self, rw: &mut Rewriter, values: [Value; 2]) -> Value {
        let copy = rw.clone_op(self.op, &mut Mapping::new());
        rw.set_operands(copy, &values);
        copy.result(rw, 0)
    }
}
