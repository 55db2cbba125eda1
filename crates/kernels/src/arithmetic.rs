//! The functions of nests, in primitives.
//!
//! A narrow integer is sign-extended in its lane, which makes `i1` a truth value. A narrow float is held as an `f32`.

use terrace_nest::{Function, Scalar};

use crate::builder::{Batch, Builder, Operand};
use crate::program::Primitive::{self, *};
use crate::program::Rounding;

pub const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0x7f80_0000;
/// The ratio of the least normal `f16` to the least normal `f32`: 2^112.
const HALF_SCALE: f32 = f32::from_bits((127 + 112) << 23);

/// Predicates of `arith.cmpf`.
pub const EQUAL: Primitive = CompareF(1);
pub const LESS: Primitive = CompareF(4);
pub const NOT_LESS: Primitive = CompareF(10);
const UNORDERED: Primitive = CompareF(14);

impl Builder {
    /// The number of `ty` that leaves every other as it is under a function that reduces.
    pub fn identity(&mut self, function: Function, ty: Scalar) -> Batch {
        self.is_double = ty == Scalar::F64;
        let identity = match function {
            Function::AddF => (-0.0).batch(self),
            Function::MulF => 1.0.batch(self),
            Function::MaximumF => f32::NEG_INFINITY.batch(self),
            Function::MinimumF => f32::INFINITY.batch(self),
            Function::MaxNumF | Function::MinNumF => f32::NAN.batch(self),
            Function::MulI => 1.batch(self),
            Function::AndI | Function::MinUI => u32::MAX.batch(self),
            Function::MaxSI => SIGN.batch(self),
            Function::MinSI => (!SIGN).batch(self),
            _ => 0.batch(self),
        };
        self.is_double = false;
        identity
    }

    /// `function` of operands of which the first has the type `from`, with a result of the type `to`.
    pub fn function(&mut self, function: Function, from: Scalar, to: Scalar, operands: &[Batch]) -> Batch {
        use Function as F;
        let result = self.unrounded(function, from, to, operands);
        let is_exact =
            matches!(function, F::Select | F::CmpF(_) | F::CmpI(_) | F::AndI | F::OrI | F::XOrI | F::NegF | F::AbsF)
                || matches!(function, F::ExtSI | F::ExtUI | F::ExtF | F::Bitcast | F::MaximumF | F::MinimumF);
        if is_exact { result } else { self.round_to(to, result) }
    }

    /// Like [`Builder::function`], but a narrow result may still have more bits.
    pub fn unrounded(&mut self, function: Function, from: Scalar, to: Scalar, operands: &[Batch]) -> Batch {
        self.is_double = from == Scalar::F64 || to == Scalar::F64;
        let result = match function {
            Function::ExtF | Function::SIToFP | Function::UIToFP if self.is_double => {
                let narrow =
                    if function == Function::UIToFP { self.zero_extend(from, operands[0]) } else { operands[0] };
                self.widen(narrow, if function == Function::ExtF { Widen } else { ToFloat })
            }
            Function::TruncF if self.is_double => self.narrow(operands[0]),
            _ => self.expand(function, from, to, operands),
        };
        self.is_double = false;
        result
    }

    /// Doubles, by a primitive that converts the first half of a register.
    pub fn widen(&mut self, narrow: Batch, conversion: Primitive) -> Batch {
        let closed = narrow.map(|value| self.close_up(value));
        self.unary(conversion, closed)
    }

    pub fn narrow(&mut self, doubles: Batch) -> Batch {
        self.unary(Narrow, doubles).map(|value| self.spread_out(value))
    }

    /// The bits of a float but its sign.
    pub fn magnitude_bits(&mut self) -> Batch {
        if self.is_double { self.double(u64::MAX >> 1) } else { (!SIGN).batch(self) }
    }

    fn expand(&mut self, function: Function, from: Scalar, to: Scalar, operands: &[Batch]) -> Batch {
        use Function as F;
        let (a, b) = (operands[0], operands[1.min(operands.len() - 1)]);
        match function {
            F::AddF => self.binary(AddF, a, b),
            F::SubF => self.binary(SubF, a, b),
            F::MulF => self.binary(MulF, a, b),
            F::DivF => self.binary(DivF, a, b),
            F::NegF => self.binary(Xor, a, -0.0),
            F::AbsF => {
                let bits = self.magnitude_bits();
                self.binary(And, a, bits)
            }
            F::CopySign => self.copy_sign(a, b),
            F::MaximumF => self.maximum(a, b),
            F::MinimumF => self.minimum(a, b),
            F::MaxNumF | F::MinNumF => {
                let chosen = self.binary(if function == F::MaxNumF { MaxF } else { MinF }, a, b);
                let is_nan = self.binary(UNORDERED, b, b);
                self.select(is_nan, a, chosen)
            }
            F::Fma => self.fma(a, b, operands[2]),
            F::Sqrt => self.unary(Sqrt, a),
            F::Rsqrt => {
                let root = self.unary(Sqrt, a);
                self.binary(DivF, 1.0, root)
            }
            F::Floor => self.unary(Round(Rounding::Down), a),
            F::Ceil => self.unary(Round(Rounding::Up), a),
            F::Trunc => self.unary(Round(Rounding::TowardZero), a),
            F::RoundEven => self.unary(Round(Rounding::NearestEven), a),
            F::Exp => self.exp(a),
            F::ExpM1 => self.expm1(a),
            F::Log => self.log(a),
            F::Log1p => self.log1p(a),
            F::Sin | F::Cos => self.sine(a, function == F::Cos),
            F::PowF => self.power(a, b),
            F::Tanh => self.tanh(a),
            F::Erf => self.erf(a),
            F::Erfc => self.erfc(a),
            F::CmpF(predicate) => self.binary(CompareF(predicate), a, b),
            F::AddI => self.binary(AddI, a, b),
            F::SubI => self.binary(SubI, a, b),
            F::MulI => self.binary(MulI, a, b),
            F::AndI => self.binary(And, a, b),
            F::OrI => self.binary(Or, a, b),
            F::XOrI => self.binary(Xor, a, b),
            F::ShLI => self.binary(ShiftLeft, a, b),
            F::ShRSI => self.binary(ShiftRightSigned, a, b),
            F::ShRUI => {
                let unsigned = self.zero_extend(from, a);
                self.binary(ShiftRight, unsigned, b)
            }
            F::MaxSI => self.binary(MaxS, a, b),
            F::MinSI => self.binary(MinS, a, b),
            F::MaxUI => self.binary(MaxU, a, b),
            F::MinUI => self.binary(MinU, a, b),
            F::AbsI => {
                let negated = self.binary(SubI, 0, a);
                self.binary(MaxS, a, negated)
            }
            F::CmpI(predicate) => self.compare_integers(predicate, a, b),
            F::Select => self.select(a, b, operands[2]),
            F::SIToFP => self.unary(ToFloat, a),
            F::UIToFP => {
                let unsigned = self.zero_extend(from, a);
                let halves = [self.binary(ShiftRight, unsigned, 16), self.binary(And, unsigned, 0xffff)];
                let [high, low] = halves.map(|half| self.unary(ToFloat, half));
                self.fma(high, 65536.0, low)
            }
            F::FPToSI => self.unary(ToInt, a),
            F::ExtUI => self.zero_extend(from, a),
            F::ExtSI | F::TruncI | F::ExtF | F::TruncF => a,
            F::Bitcast => {
                let bits = self.encode(from, a);
                self.decode(to, bits)
            }
        }
    }

    pub fn copy_sign(&mut self, magnitude: Batch, sign: Batch) -> Batch {
        let bits = self.magnitude_bits();
        let (magnitude, sign) = (self.binary(And, magnitude, bits), self.binary(And, sign, -0.0));
        self.binary(Or, magnitude, sign)
    }

    /// A constant that is not NaN, and the other operand.
    fn bound_and_other(&self, a: Batch, b: Batch) -> Option<(f32, Batch)> {
        let pair =
            |bound, other| self.constant_float(bound).filter(|bound| !bound.is_nan()).map(|bound| (bound, other));
        pair(a, b).or_else(|| pair(b, a))
    }

    /// The two orders of the operands differ only for NaN and for zeros, where the bits of both give the answer.
    fn minimum(&mut self, a: Batch, b: Batch) -> Batch {
        if let Some((bound, other)) = self.bound_and_other(a, b).filter(|(bound, _)| bound.to_bits() != SIGN) {
            return self.binary(MinF, bound, other);
        }
        let (one, other) = (self.binary(MinF, a, b), self.binary(MinF, b, a));
        self.binary(Or, one, other)
    }

    fn maximum(&mut self, a: Batch, b: Batch) -> Batch {
        if let Some((bound, other)) = self.bound_and_other(a, b) {
            let greater = self.binary(MaxF, bound, other);
            return if bound.to_bits() == 0 { self.binary(AddF, greater, 0.0) } else { greater };
        }
        let (one, other) = (self.binary(MaxF, a, b), self.binary(MaxF, b, a));
        // -0 - -0 is +0.
        let (either, difference) = (self.binary(Or, one, other), self.binary(Xor, one, other));
        self.binary(SubF, either, difference)
    }

    /// The predicates of `arith.cmpi` are eq, ne, and then lt, le, gt, ge for signed and for unsigned numbers.
    fn compare_integers(&mut self, predicate: u8, a: Batch, b: Batch) -> Batch {
        let [a, b] = if predicate >= 6 { [a, b].map(|operand| self.binary(Xor, operand, SIGN)) } else { [a, b] };
        let holds = match predicate {
            0 | 1 => self.binary(Equal, a, b),
            2 | 5 | 6 | 9 => self.binary(GreaterSigned, b, a),
            _ => self.binary(GreaterSigned, a, b),
        };
        if predicate % 2 == 1 { self.binary(Xor, holds, u32::MAX) } else { holds }
    }

    fn zero_extend(&mut self, ty: Scalar, value: Batch) -> Batch {
        match ty {
            Scalar::Int(width @ ..32) => self.binary(And, value, (1u32 << width) - 1),
            _ => value,
        }
    }

    /// The nearest float of `ty`, or the integer of `ty` with the same low bits.
    pub fn round_to(&mut self, ty: Scalar, value: Batch) -> Batch {
        match ty {
            Scalar::F32 | Scalar::F64 | Scalar::Int(32) => value,
            Scalar::Int(width) => {
                let raised = self.binary(ShiftLeft, value, 32 - u32::from(width));
                self.binary(ShiftRightSigned, raised, 32 - u32::from(width))
            }
            Scalar::BF16 => {
                let upper = self.binary(ShiftRight, value, 16);
                let (odd, raised) = (self.binary(And, upper, 1), self.binary(AddI, value, 0x7fff));
                let (rounded, is_nan) = (self.binary(AddI, raised, odd), self.binary(UNORDERED, value, value));
                let chosen = self.select(is_nan, f32::NAN, rounded);
                self.binary(And, chosen, 0xffff_0000)
            }
            Scalar::F16 => {
                // Adding 2^13 times the leading bit drops the 13 bits that are too many.
                let (magnitude, leading) = (self.binary(And, value, !SIGN), self.binary(And, value, EXPONENT));
                let leading = self.binary(MaxS, leading, 1.0 / 16384.0);
                let leading = self.binary(MinS, leading, 65536.0);
                let shifter = self.binary(MulF, leading, 8192.0);
                let sum = self.binary(AddF, magnitude, shifter);
                let rounded = self.binary(SubF, sum, shifter);
                let overflowed = self.binary(MulF, rounded, HALF_SCALE);
                let limited = self.binary(MulF, overflowed, 1.0 / HALF_SCALE);
                self.copy_sign(limited, value)
            }
        }
    }

    /// The number of `ty` that memory holds as these bits, which are sign-extended.
    pub fn decode(&mut self, ty: Scalar, bits: Batch) -> Batch {
        match ty {
            Scalar::Int(1) => self.round_to(ty, bits),
            Scalar::F32 | Scalar::F64 | Scalar::Int(_) => bits,
            Scalar::BF16 => self.binary(ShiftLeft, bits, 16),
            Scalar::F16 => {
                let magnitude = self.binary(And, bits, 0x7fff);
                let (placed, is_special) =
                    (self.binary(ShiftLeft, magnitude, 13), self.binary(GreaterSigned, magnitude, 0x7bff));
                let (finite, special) = (self.binary(MulF, placed, HALF_SCALE), self.binary(Or, placed, EXPONENT));
                let magnitude = self.select(is_special, special, finite);
                self.copy_sign(magnitude, bits)
            }
        }
    }

    /// The inverse of [`Builder::decode`].
    pub fn encode(&mut self, ty: Scalar, value: Batch) -> Batch {
        match ty {
            Scalar::Int(1) => self.zero_extend(ty, value),
            Scalar::F32 | Scalar::F64 | Scalar::Int(_) => value,
            Scalar::BF16 => self.binary(ShiftRightSigned, value, 16),
            Scalar::F16 => {
                // Multiplying would make a NaN quiet.
                let (scaled, is_nan) =
                    (self.binary(MulF, value, 1.0 / HALF_SCALE), self.binary(UNORDERED, value, value));
                let scaled = self.select(is_nan, value, scaled);
                let (placed, sign) = (self.binary(ShiftRight, scaled, 13), self.binary(ShiftRightSigned, value, 16));
                let (magnitude, sign) = (self.binary(And, placed, 0x7fff), self.binary(And, sign, 0xffff_8000));
                self.binary(Or, magnitude, sign)
            }
        }
    }

    /// The number of `ty` that has the low bits of `bits`.
    pub fn number(&mut self, ty: Scalar, bits: u64) -> Batch {
        let unused = match ty {
            Scalar::F64 => return self.double(bits),
            Scalar::Int(width) => 32 - u32::from(width),
            _ => 32 - 8 * ty.size() as u32,
        };
        let extended = ((((bits as u32) << unused) as i32 >> unused) as u32).batch(self);
        if matches!(ty, Scalar::Int(_)) { extended } else { self.decode(ty, extended) }
    }
}
