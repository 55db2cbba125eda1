//! What the kinds of atomic updates and reductions compute.

use terrace_interfaces::Scalar;
use terrace_ir::{ApFloat, ApInt, Type};

use super::AtomicRMWKind;

impl AtomicRMWKind {
    /// What `old` becomes when `new` is merged into it. Poison unless both are numbers of the sort that it works on.
    pub fn combine(self, old: &Scalar, new: &Scalar) -> Scalar {
        let ints = |combine: fn(&ApInt, &ApInt) -> ApInt| match (old, new) {
            (Scalar::Int(old), Scalar::Int(new)) => Scalar::Int(combine(old, new)),
            _ => Scalar::Poison,
        };
        let floats = |combine: fn(ApFloat, ApFloat) -> ApFloat| match (old, new) {
            (&Scalar::Float(old), &Scalar::Float(new)) => Scalar::Float(combine(old, new)),
            _ => Scalar::Poison,
        };
        match self {
            Self::Assign => new.clone(),
            Self::Addf => floats(ApFloat::add),
            Self::Mulf => floats(ApFloat::mul),
            Self::Maximumf => floats(ApFloat::maximum),
            Self::Minimumf => floats(ApFloat::minimum),
            Self::Maxnumf => floats(ApFloat::maxnum),
            Self::Minnumf => floats(ApFloat::minnum),
            Self::Addi => ints(ApInt::add),
            Self::Muli => ints(ApInt::mul),
            Self::Andi => ints(ApInt::and),
            Self::Ori => ints(ApInt::or),
            Self::Xori => ints(ApInt::xor),
            Self::Maxs => ints(ApInt::smax),
            Self::Maxu => ints(ApInt::umax),
            Self::Mins => ints(ApInt::smin),
            Self::Minu => ints(ApInt::umin),
        }
    }

    /// What a reduction of no values of type `ty` gives. Poison if there is no such number.
    pub fn neutral_element(self, ty: Type) -> Scalar {
        let int = |make: fn(u32) -> ApInt| ty.constant_width().map_or(Scalar::Poison, |width| Scalar::Int(make(width)));
        let float =
            |value| ty.float_format().map_or(Scalar::Poison, |format| Scalar::Float(ApFloat::from_f64(format, value)));
        match self {
            Self::Assign => Scalar::Poison,
            Self::Addf => float(0.0),
            Self::Mulf => float(1.0),
            Self::Maximumf => float(f64::NEG_INFINITY),
            Self::Minimumf => float(f64::INFINITY),
            Self::Maxnumf | Self::Minnumf => float(f64::NAN),
            Self::Addi | Self::Ori | Self::Xori | Self::Maxu => int(ApInt::zero),
            Self::Muli => int(ApInt::one),
            Self::Andi | Self::Minu => int(ApInt::all_ones),
            Self::Maxs => int(ApInt::signed_min),
            Self::Mins => int(ApInt::signed_max),
        }
    }
}
