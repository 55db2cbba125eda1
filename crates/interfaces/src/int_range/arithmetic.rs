//! The ranges of sums, products, quotients and remainders. Both operands have the same width, which is not 0.

use terrace_ir::ApInt;

use super::IntRange;
use super::Reading::{self, Signed, Unsigned};

/// In which readings an operation gives poison rather than wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoWrap {
    pub(crate) signed: bool,
    pub(crate) unsigned: bool,
}

impl NoWrap {
    /// The promises that `nsw` and `nuw` make.
    pub const fn new(signed: bool, unsigned: bool) -> Self {
        Self { signed, unsigned }
    }

    /// `nsw`
    pub fn signed(&self) -> bool {
        self.signed
    }

    /// `nuw`
    pub fn unsigned(&self) -> bool {
        self.unsigned
    }
}

/// Which way a quotient is rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quotient {
    /// Toward zero.
    Truncate,
    /// Toward minus infinity.
    Floor,
    /// Toward infinity.
    Ceiling,
}

/// An operation in one reading: its result with whether that wrapped, and its result clamped to the limits.
pub(super) struct Wrapping(pub fn(&ApInt, &ApInt) -> (ApInt, bool), pub fn(&ApInt, &ApInt) -> ApInt);

impl Wrapping {
    pub(super) fn apply(&self, never_wraps: bool, a: &ApInt, b: &ApInt) -> Option<ApInt> {
        match self.0(a, b) {
            (result, false) => Some(result),
            _ => never_wraps.then(|| self.1(a, b)),
        }
    }
}

impl IntRange {
    fn wrapping(&self, rhs: &Self, flags: NoWrap, signed: Wrapping, unsigned: Wrapping) -> Self {
        let signed = Self::from_corners(Signed, &self.signed, &rhs.signed, |a, b| signed.apply(flags.signed, a, b));
        let unsigned =
            Self::from_corners(Unsigned, &self.unsigned, &rhs.unsigned, |a, b| unsigned.apply(flags.unsigned, a, b));
        signed.intersection(&unsigned)
    }

    /// The range of a sum.
    pub fn add(&self, rhs: &Self, flags: NoWrap) -> Self {
        let signed = Wrapping(ApInt::sadd_overflow, ApInt::sadd_sat);
        self.wrapping(rhs, flags, signed, Wrapping(ApInt::uadd_overflow, ApInt::uadd_sat))
    }

    /// The range of a difference.
    pub fn sub(&self, rhs: &Self, flags: NoWrap) -> Self {
        let signed = Wrapping(ApInt::ssub_overflow, ApInt::ssub_sat);
        self.wrapping(rhs, flags, signed, Wrapping(ApInt::usub_overflow, ApInt::usub_sat))
    }

    /// The range of a product.
    pub fn mul(&self, rhs: &Self, flags: NoWrap) -> Self {
        let signed = Wrapping(ApInt::smul_overflow, ApInt::smul_sat);
        self.wrapping(rhs, flags, signed, Wrapping(ApInt::umul_overflow, ApInt::umul_sat))
    }

    /// The range of a quotient.
    pub fn div(&self, rhs: &Self, reading: Reading, rounding: Quotient) -> Self {
        let divide = match (reading, rounding) {
            (Unsigned, Quotient::Ceiling) => ApInt::udiv_ceil,
            (Unsigned, _) => ApInt::udiv,
            (Signed, Quotient::Truncate) => ApInt::sdiv,
            (Signed, Quotient::Floor) => ApInt::sdiv_floor,
            (Signed, Quotient::Ceiling) => ApInt::sdiv_ceil,
        };
        if reading == Unsigned {
            let divisors = rhs.unsigned.each_ref().map(|bound| bound.umax(&ApInt::one(self.width())));
            return Self::from_corners(Unsigned, &self.unsigned, &divisors, divide);
        }
        if !rhs.has_one_sign() {
            return Self::full(self.width());
        }
        Self::from_corners(Signed, &self.signed, &rhs.signed, |a, b| divide(a, b).filter(|_| !a.sdiv_overflows(b)))
    }

    /// Whether all values are positive, or all negative.
    fn has_one_sign(&self) -> bool {
        self.min(Signed).is_positive() || self.max(Signed).is_negative()
    }

    /// The range of a remainder, which has the sign of the dividend.
    pub fn rem(&self, rhs: &Self, reading: Reading) -> Self {
        let (zero, one) = (ApInt::zero(self.width()), ApInt::one(self.width()));
        let [min, max] = self.bounds(reading);
        if let Some(divisor) = rhs.as_constant() {
            let (remainder, period): (fn(&ApInt, &ApInt) -> _, _) =
                if reading == Signed { (ApInt::srem, divisor.abs()) } else { (ApInt::urem, divisor.clone()) };
            if let Some((first, last)) = remainder(min, divisor).zip(remainder(max, divisor))
                && max.sub(min).ucmp(&period).is_lt()
                && reading.compare(&first, &last).is_le()
            {
                return Self::between(reading, first, last);
            }
        }
        match reading {
            Unsigned => Self::between(Unsigned, zero, rhs.max(Unsigned).sub(&one).umin(max)),
            Signed if rhs.has_one_sign() => {
                let largest = rhs.min(Signed).abs().umax(&rhs.max(Signed).abs()).sub(&one);
                let least = if min.is_negative() { largest.neg() } else { zero.clone() };
                Self::between(Signed, least, if max.is_positive() { largest } else { zero })
            }
            Signed => Self::full(self.width()),
        }
    }

    /// The range of the smaller of two values.
    pub fn minimum(&self, rhs: &Self, reading: Reading) -> Self {
        Self::from_corners(reading, self.bounds(reading), rhs.bounds(reading), |a, b| Some(reading.least(a, b)))
    }

    /// The range of the larger of two values.
    pub fn maximum(&self, rhs: &Self, reading: Reading) -> Self {
        Self::from_corners(reading, self.bounds(reading), rhs.bounds(reading), |a, b| Some(reading.greatest(a, b)))
    }
}
