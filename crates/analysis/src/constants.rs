//! Which values are constant.

use terrace_interfaces::{Folded, fold};
use terrace_ir::{Attribute, Ir, List, Name, Op, Value};

use crate::dataflow::{Fact, Facts, Solver, SparseForward, Visit};
use crate::{DeadCode, MaybeConstant};

/// Whether a value is always the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    /// It is this attribute, which an op of this dialect has folded to.
    Known(Attribute, Name),
    /// It may differ from one time to the next.
    Varying,
}

impl Constant {
    /// The attribute, if it is known.
    pub fn attribute(self) -> Option<Attribute> {
        match self {
            Self::Known(attribute, _) => Some(attribute),
            Self::Varying => None,
        }
    }
}

impl Fact for Constant {
    type Anchor = Value;

    fn join(&self, other: &Self) -> Self {
        if self.attribute() == other.attribute() { *self } else { Self::Varying }
    }

    fn is_final(&self) -> bool {
        *self == Self::Varying
    }
}

impl MaybeConstant for Constant {
    fn constant(&self, _: &Ir, _: Value) -> Option<Attribute> {
        self.attribute()
    }
}

/// Finds [`Constant`] facts by folding each op.
pub struct ConstantPropagation;

impl ConstantPropagation {
    /// The constants and the reachable code inside `root`, each found with the help of the other.
    pub fn solve(ir: &Ir, root: Op) -> Facts {
        Solver::new().with(DeadCode::<Constant>::default()).with_sparse_forward(Self).solve(ir, root)
    }
}

impl SparseForward for ConstantPropagation {
    type Fact = Constant;

    fn unknown(&self, _: &Ir, _: Value) -> Constant {
        Constant::Varying
    }

    fn transfer(&mut self, cx: &mut Visit, op: Op, operands: &[Constant]) -> Option<List<Constant>> {
        let ir = cx.ir();
        if op.region_count(ir) > 0 {
            return None;
        }
        let constants: List<_> = operands.iter().map(|operand| operand.attribute()).collect();
        let fact_of = |folded| match folded {
            Folded::Constant(attribute) => Some(Constant::Known(attribute, op.def(ir).dialect())),
            Folded::Value(value) => cx.get(value),
        };
        fold(ir, op, &constants)?.into_iter().map(fact_of).collect()
    }
}
