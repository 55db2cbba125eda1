//! The `ub` dialect.

use terrace_interfaces::{InlineAnywhere, Inliner, MaterializeConstant};
use terrace_ir::{Attribute, Op, Rewriter, Type, TypedOp};
use terrace_irdl::{Natives, StaticDialect};

use crate::scalar::semantics::{self, Fault, Semantics};

include!(concat!(env!("OUT_DIR"), "/ub.rs"));

/// The `ub` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

static SEMANTICS: &[Semantics] = &[
    Semantics(Poison::NAME, &[|_| Err(Fault::Poison)]),
    Semantics(Unreachable::NAME, &[|_| Err(Fault::Undefined("reached 'ub.unreachable'"))]),
];

fn bind(natives: &mut Natives) {
    semantics::bind(natives, SEMANTICS);
    natives.model::<dyn MaterializeConstant>("ub", &PoisonConstants);
    natives.model::<dyn Inliner>("ub", &InlineAnywhere);
}

/// Whether `constant` is `#ub.poison`, or another attribute that declares `Poison`.
#[inline]
pub fn is_poison(constant: Attribute) -> bool {
    constant.declares("Poison")
}

/// Materializes poison, and nothing else.
#[doc(hidden)]
pub struct PoisonConstants;

impl MaterializeConstant for PoisonConstants {
    fn materialize(&self, rw: &mut Rewriter, value: Attribute, ty: Type) -> Option<Op> {
        is_poison(value).then(|| {
            let poison = Poison::create(rw, ty);
            poison.set_value(rw, value);
            poison.into()
        })
    }
}
