//! The `arith` ops and the neutral elements of the reductions of `affine.parallel`.

use terrace_dialects_base::arith::{self, AtomicRMWKind};
use terrace_ir::{Ir, Op, OpDef, OpState, Rewriter, Type, TypedOp, Value};

/// A way to combine values in any order.
#[derive(Clone, Copy)]
pub(super) struct Reduction {
    pub kind: AtomicRMWKind,
    combiner: fn() -> &'static OpDef,
    neutral: f64,
}

const REDUCTIONS: &[Reduction] = &[
    Reduction::new::<arith::AddF>(AtomicRMWKind::Addf, 0.0),
    Reduction::new::<arith::MulF>(AtomicRMWKind::Mulf, 1.0),
    Reduction::new::<arith::MaximumF>(AtomicRMWKind::Maximumf, f64::NEG_INFINITY),
    Reduction::new::<arith::MinimumF>(AtomicRMWKind::Minimumf, f64::INFINITY),
    Reduction::new::<arith::AddI>(AtomicRMWKind::Addi, 0.0),
    Reduction::new::<arith::MulI>(AtomicRMWKind::Muli, 1.0),
    Reduction::new::<arith::AndI>(AtomicRMWKind::Andi, -1.0),
    Reduction::new::<arith::OrI>(AtomicRMWKind::Ori, 0.0),
];

impl Reduction {
    const fn new<T: TypedOp>(kind: AtomicRMWKind, neutral: f64) -> Self {
        Self { kind, combiner: T::definition, neutral }
    }

    /// That of `kind`, if `arith` can do it on values of type `ty`.
    pub fn of_kind(kind: AtomicRMWKind, ty: Type) -> Option<Self> {
        REDUCTIONS
            .iter()
            .copied()
            .find(|reduction| reduction.kind == kind && (ty.is_float() || ty.is_signless_integer()))
    }

    /// That which `op` does.
    pub fn of_op(ir: &Ir, op: Op) -> Option<Self> {
        let kind = REDUCTIONS.iter().find(|reduction| (reduction.combiner)() == op.def(ir))?.kind;
        Self::of_kind(kind, op.result(ir, 0).ty(ir))
    }

    /// Creates the constant that changes nothing when it is combined with a value.
    pub fn neutral(self, rw: &mut Rewriter, ty: Type) -> Value {
        if ty.is_float() {
            arith::constant_float(rw, ty, self.neutral)
        } else {
            arith::constant_int(rw, ty, self.neutral as i64)
        }
    }

    /// Creates the op that combines two values.
    pub fn combine(self, rw: &mut Rewriter, lhs: Value, rhs: Value) -> Value {
        let mut state = OpState::new((self.combiner)());
        state.operands_mut().extend([lhs, rhs]);
        state.result_types_mut().push(lhs.ty(rw));
        rw.create(&state).result(rw, 0)
    }
}
