//! Floats like `f16` and `bf16`, which are kept as bits and computed in `f64`.
//!
//! `f64` has more than twice their precision, so a sum, product, quotient or root that is rounded to it and then to
//! them is the same as if it were rounded once.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};
use terrace_ir::FloatFormat;

use super::Translator;

const F64_FRACTION: i64 = 52;
const F64_BIAS: i64 = 1023;
const F64_INFINITY: i64 = 0x7ff << F64_FRACTION;

/// Whether `format` is laid out as IEEE 754 says, and narrower than `f32`.
pub(super) fn is_small(format: FloatFormat) -> bool {
    format.has_infinity() && format.width() < 32
}

/// The numbers that describe a small format.
struct Fields {
    /// The number of bits of the fraction, and how many more `f64` has.
    fraction: i64,
    shift: i64,
    sign_position: i64,
    infinity: i64,
    /// What must be added to an exponent field to make it one of `f64`.
    rebias: i64,
}

impl Fields {
    fn of(format: FloatFormat) -> Self {
        let fraction = i64::from(format.precision()) - 1;
        Self {
            fraction,
            shift: F64_FRACTION - fraction,
            sign_position: i64::from(format.width()) - 1,
            infinity: ((1 << format.exponent_bits()) - 1) << fraction,
            rebias: F64_BIAS - i64::from(format.bias()),
        }
    }

    /// The bits of the `f64` whose last place is worth the least subnormal number.
    fn subnormal_unit(&self) -> i64 {
        (self.rebias + 1 + self.shift) << F64_FRACTION
    }
}

impl Translator<'_, '_> {
    /// The `f64` that equals a small float.
    pub(super) fn widen(&mut self, bits: Value, format: FloatFormat) -> Value {
        let (fields, bits) = (Fields::of(format), self.resize(bits, types::I64));
        let magnitude = self.b.ins().band_imm_u(bits, (1 << fields.sign_position) - 1);
        let aligned = self.b.ins().ishl_imm_u(magnitude, fields.shift);
        let normal = self.b.ins().iadd_imm_s(aligned, fields.rebias << F64_FRACTION);
        let special = self.b.ins().bor_imm_u(aligned, F64_INFINITY);

        let unit = self.int(types::F64, fields.subnormal_unit().into());
        let counted = self.b.ins().bor_imm_u(magnitude, fields.subnormal_unit());
        let counted = self.reinterpret(types::F64, counted);
        let subnormal = self.b.ins().fsub(counted, unit);
        let subnormal = self.reinterpret(types::I64, subnormal);

        let finite = self.below(magnitude, 1 << fields.fraction, subnormal, normal);
        let unsigned = self.below(magnitude, fields.infinity, finite, special);
        let signed = self.with_sign(unsigned, 63, bits, fields.sign_position);
        self.reinterpret(types::F64, signed)
    }

    /// The bits of the small float that is nearest to an `f64`.
    pub(super) fn narrow(&mut self, value: Value, format: FloatFormat) -> Value {
        let (fields, bits) = (Fields::of(format), self.reinterpret(types::I64, value));
        let magnitude = self.b.ins().band_imm_u(bits, i64::MAX);
        let kept = self.b.ins().ushr_imm_u(magnitude, fields.shift);

        // Adding just under half a place, and one more if the last place is odd, rounds ties to even.
        let is_odd = self.b.ins().band_imm_u(kept, 1);
        let nudged = self.b.ins().iadd(magnitude, is_odd);
        let nudged = self.b.ins().iadd_imm_s(nudged, (1 << (fields.shift - 1)) - 1 - (fields.rebias << F64_FRACTION));
        let rounded = self.b.ins().ushr_imm_u(nudged, fields.shift);
        let infinity = self.word(fields.infinity);
        let normal = self.b.ins().umin(rounded, infinity);

        let (absolute, unit) = (self.b.ins().fabs(value), self.int(types::F64, fields.subnormal_unit().into()));
        let counted = self.b.ins().fadd(absolute, unit);
        let counted = self.reinterpret(types::I64, counted);
        let subnormal = self.b.ins().iadd_imm_s(counted, -fields.subnormal_unit());

        let (payload, quiet) =
            (self.b.ins().band_imm_u(kept, (1 << fields.fraction) - 1), self.word(1 << (fields.fraction - 1)));
        let payload = self.b.ins().select(payload, payload, quiet);
        let nan = self.b.ins().bor(payload, infinity);

        let number = self.below(magnitude, (fields.rebias + 1) << F64_FRACTION, subnormal, normal);
        let unsigned = self.below(magnitude, F64_INFINITY + 1, number, nan);
        let signed = self.with_sign(unsigned, fields.sign_position, bits, 63);
        self.resize(signed, crate::repr::container(format.width()))
    }

    fn below(&mut self, value: Value, bound: i64, if_below: Value, otherwise: Value) -> Value {
        let is_below = self.compare_with(IntCC::UnsignedLessThan, value, bound.into());
        self.b.ins().select(is_below, if_below, otherwise)
    }

    /// Sets bit `position` of `unsigned` to the highest bit of `source`, which is at `source_position`.
    fn with_sign(&mut self, unsigned: Value, position: i64, source: Value, source_position: i64) -> Value {
        let sign = self.b.ins().ushr_imm_u(source, source_position);
        let sign = self.b.ins().ishl_imm_u(sign, position);
        self.b.ins().bor(unsigned, sign)
    }
}
