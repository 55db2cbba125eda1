//! Which ops fold, and for which constants.

use terrace_interfaces::Scalar;
use terrace_ir::{ApFloat, FloatFormat, TypedOp};
use terrace_irdl::Natives;

use super::*;
use crate::scalar::folding::{Admits, Folds, always, no_identities};
use crate::scalar::semantics::{Inputs, Kernel, Semantics};

pub(super) fn bind(natives: &mut Natives) {
    let mut folds = Folds { natives, table: eval::SEMANTICS, admits: always, spreads_poison: true };
    for &Semantics(name, _) in eval::SEMANTICS {
        let admits: Admits = match name {
            Cbrt::NAME | Rsqrt::NAME | Fma::NAME | ClampF::NAME | FPowI::NAME | Sincos::NAME => continue,
            AbsI::NAME | CountLeadingZeros::NAME | CountTrailingZeros::NAME | CtPop::NAME | IPowI::NAME => always,
            AbsF::NAME | CopySign::NAME | Ceil::NAME | Floor::NAME | RoundEven::NAME => always,
            IsFinite::NAME | IsInf::NAME | IsNaN::NAME | IsNormal::NAME => {
                folds.keeping_poison().add(name, no_identities);
                continue;
            }
            Sqrt::NAME | Log::NAME | Log2::NAME | Log10::NAME => |x, _, _| is_native_and(x, |a| !a.is_negative()),
            Log1p::NAME => |x, _, _| is_native_and(x, |a| !a.add(ApFloat::one(a.format())).is_negative()),
            _ => is_native,
        };
        folds.add_if(name, no_identities, admits);
    }
}

/// Most functions fold only for the formats that a C library has them for.
fn is_native(x: &Inputs, _: Kernel, _: &Scalar) -> bool {
    is_native_and(x, |_| true)
}

fn is_native_and(x: &Inputs, in_domain: fn(ApFloat) -> bool) -> bool {
    x.float(0).is_ok_and(|a| matches!(a.format(), FloatFormat::F32 | FloatFormat::F64) && in_domain(a))
}
