//! The instructions of each primitive.

use iced_x86::Code::*;
use iced_x86::{Instruction as X86, Register};

use super::Function;
use super::assembler::{Codes, Source};
use crate::program::{Primitive, Value};

/// For each predicate of `arith.cmpf`, the number that `vcmpps` knows it by.
const PREDICATES: [u32; 16] = [11, 0, 30, 29, 17, 18, 12, 7, 8, 22, 21, 25, 26, 4, 3, 15];
/// With a rounding mode: raise no exception.
const QUIETLY: u32 = 8;
/// The truth table of `if a { b } else { c }`.
const SELECTION: u32 = 0xca;

/// The instruction of a primitive that has two operands, and whether those can be swapped.
fn binary_codes(primitive: Primitive) -> (Codes, bool) {
    use Primitive::*;
    match primitive {
        AddF => ([VEX_Vaddps_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er], true),
        SubF => ([VEX_Vsubps_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er], false),
        MulF => ([VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er], true),
        DivF => ([VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er], false),
        MinF => ([VEX_Vminps_ymm_ymm_ymmm256, EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae], false),
        MaxF => ([VEX_Vmaxps_ymm_ymm_ymmm256, EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae], false),
        Scale => ([INVALID, EVEX_Vscalefps_zmm_k1z_zmm_zmmm512b32_er], false),
        CompareF(_) => ([VEX_Vcmpps_ymm_ymm_ymmm256_imm8, EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae], false),
        AddI => ([VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32], true),
        SubI => ([VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32], false),
        MulI => ([VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32], true),
        MinS => ([VEX_Vpminsd_ymm_ymm_ymmm256, EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32], true),
        MaxS => ([VEX_Vpmaxsd_ymm_ymm_ymmm256, EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32], true),
        MinU => ([VEX_Vpminud_ymm_ymm_ymmm256, EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32], true),
        MaxU => ([VEX_Vpmaxud_ymm_ymm_ymmm256, EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32], true),
        And => ([VEX_Vpand_ymm_ymm_ymmm256, EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32], true),
        Or => ([VEX_Vpor_ymm_ymm_ymmm256, EVEX_Vpord_zmm_k1z_zmm_zmmm512b32], true),
        Xor => ([VEX_Vpxor_ymm_ymm_ymmm256, EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32], true),
        ShiftLeft => ([VEX_Vpsllvd_ymm_ymm_ymmm256, EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32], false),
        ShiftRight => ([VEX_Vpsrlvd_ymm_ymm_ymmm256, EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32], false),
        ShiftRightSigned => ([VEX_Vpsravd_ymm_ymm_ymmm256, EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32], false),
        Equal => ([VEX_Vpcmpeqd_ymm_ymm_ymmm256, EVEX_Vpcmpeqd_kr_k1_zmm_zmmm512b32], true),
        GreaterSigned => ([VEX_Vpcmpgtd_ymm_ymm_ymmm256, EVEX_Vpcmpgtd_kr_k1_zmm_zmmm512b32], false),
        Shuffle => ([VEX_Vpermps_ymm_ymm_ymmm256, EVEX_Vpermps_zmm_k1z_zmm_zmmm512b32], false),
        Sqrt | Fma | Round(_) | Select | ToFloat | ToInt | Widen | Narrow => {
            unreachable!("it does not have two operands")
        }
    }
}

/// The instructions for double precision in place of `single`, if so said.
fn in_precision(is_double: bool, single: Codes) -> Codes {
    match single[0] {
        _ if !is_double => single,
        VEX_Vaddps_ymm_ymm_ymmm256 => [VEX_Vaddpd_ymm_ymm_ymmm256, EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er],
        VEX_Vsubps_ymm_ymm_ymmm256 => [VEX_Vsubpd_ymm_ymm_ymmm256, EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er],
        VEX_Vmulps_ymm_ymm_ymmm256 => [VEX_Vmulpd_ymm_ymm_ymmm256, EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er],
        VEX_Vdivps_ymm_ymm_ymmm256 => [VEX_Vdivpd_ymm_ymm_ymmm256, EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er],
        VEX_Vfmadd213ps_ymm_ymm_ymmm256 => {
            [VEX_Vfmadd213pd_ymm_ymm_ymmm256, EVEX_Vfmadd213pd_zmm_k1z_zmm_zmmm512b64_er]
        }
        VEX_Vfmadd231ps_ymm_ymm_ymmm256 => {
            [VEX_Vfmadd231pd_ymm_ymm_ymmm256, EVEX_Vfmadd231pd_zmm_k1z_zmm_zmmm512b64_er]
        }
        VEX_Vminps_ymm_ymm_ymmm256 => [VEX_Vminpd_ymm_ymm_ymmm256, EVEX_Vminpd_zmm_k1z_zmm_zmmm512b64_sae],
        VEX_Vmaxps_ymm_ymm_ymmm256 => [VEX_Vmaxpd_ymm_ymm_ymmm256, EVEX_Vmaxpd_zmm_k1z_zmm_zmmm512b64_sae],
        VEX_Vsqrtps_ymm_ymmm256 => [VEX_Vsqrtpd_ymm_ymmm256, EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er],
        VEX_Vcmpps_ymm_ymm_ymmm256_imm8 => [VEX_Vcmppd_ymm_ymm_ymmm256_imm8, EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae],
        VEX_Vroundps_ymm_ymmm256_imm8 => [VEX_Vroundpd_ymm_ymmm256_imm8, EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae],
        _ => unreachable!("it has no form for double precision"),
    }
}

impl Function<'_> {
    /// Gives the register of the result.
    pub(super) fn primitive(&mut self, primitive: Primitive, is_double: bool, operands: &[Value]) -> usize {
        // What is in a register stays there while the other operands are fetched.
        for &operand in operands {
            self.registers.holding(operand).into_iter().for_each(|register| self.registers.lock(register));
        }
        match (primitive, operands) {
            (Primitive::Widen | Primitive::Narrow, &[a]) => self.convert(primitive, a),
            (Primitive::ToFloat, &[a]) if is_double => self.convert(primitive, a),
            (_, &[a]) => self.unary(primitive, is_double, a),
            (_, &[a, b]) => self.binary(primitive, is_double, a, b),
            (Primitive::Fma, &[a, b, c]) => self.fma(is_double, a, b, c),
            _ => self.select(operands),
        }
    }

    fn unary(&mut self, primitive: Primitive, is_double: bool, a: Value) -> usize {
        let (source, target) = (self.register(a), self.result(&[a]));
        let codes = match primitive {
            Primitive::Round(mode) => {
                let code = self.a.code(in_precision(
                    is_double,
                    [VEX_Vroundps_ymm_ymmm256_imm8, EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae],
                ));
                self.a.emit(X86::with3(code, self.a.vector(target), self.a.vector(source), mode as u32 | QUIETLY));
                return target;
            }
            Primitive::Sqrt => [VEX_Vsqrtps_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er],
            Primitive::ToFloat => [VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er],
            _ => [VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae],
        };
        self.a.two(in_precision(is_double, codes), target, Source::Register(source));
        target
    }

    /// Between doubles and the numbers in the first half of a register.
    fn convert(&mut self, primitive: Primitive, a: Value) -> usize {
        let (source, target) = (self.register(a), self.result(&[a]));
        let half = |register: usize| (if self.a.is_wide { Register::YMM0 } else { Register::XMM0 }) + register as u32;
        let (codes, to, from) = match primitive {
            Primitive::Widen => (
                [VEX_Vcvtps2pd_ymm_xmmm128, EVEX_Vcvtps2pd_zmm_k1z_ymmm256b32_sae],
                self.a.vector(target),
                half(source),
            ),
            Primitive::ToFloat => {
                ([VEX_Vcvtdq2pd_ymm_xmmm128, EVEX_Vcvtdq2pd_zmm_k1z_ymmm256b32_er], self.a.vector(target), half(source))
            }
            _ => {
                ([VEX_Vcvtpd2ps_xmm_ymmm256, EVEX_Vcvtpd2ps_ymm_k1z_zmmm512b64_er], half(target), self.a.vector(source))
            }
        };
        self.a.emit(X86::with2(self.a.code(codes), to, from));
        target
    }

    /// Two operands that can be swapped, with the one last that is better left in memory.
    fn ordered(&self, a: Value, b: Value) -> [Value; 2] {
        let is_held = |value| self.registers.holding(value).is_some();
        if !is_held(a) && (is_held(b) || self.registers.is_dying(a)) { [b, a] } else { [a, b] }
    }

    fn binary(&mut self, primitive: Primitive, is_double: bool, a: Value, b: Value) -> usize {
        let (codes, commutes) = binary_codes(primitive);
        let [first, second] = if commutes { self.ordered(a, b) } else { [a, b] };
        let (first, second, target) = (self.register(first), self.source(second), self.result(&[a, b]));
        let predicate = if let Primitive::CompareF(predicate) = primitive {
            Some(PREDICATES[usize::from(predicate)])
        } else {
            None
        };
        let (code, vector) = (self.a.code(in_precision(is_double, codes)), self.a.vector(target));
        if self.a.is_wide && matches!(primitive, Primitive::CompareF(_) | Primitive::Equal | Primitive::GreaterSigned) {
            self.a.three(code, Register::K1, first, second, predicate);
            self.a.emit(X86::with2(
                if is_double { EVEX_Vpmovm2q_zmm_kr } else { EVEX_Vpmovm2d_zmm_kr },
                vector,
                Register::K1,
            ));
        } else {
            self.a.three(code, vector, first, second, predicate);
        }
        target
    }

    /// One of the three operands is overwritten.
    fn fma(&mut self, is_double: bool, a: Value, b: Value, c: Value) -> usize {
        let is_spare = |value| self.registers.is_dying(value) && self.registers.holding(value).is_some();
        let (codes, [overwritten, first, second]) = match [a, b].into_iter().position(is_spare) {
            Some(factor) if !is_spare(c) => {
                let codes = [VEX_Vfmadd213ps_ymm_ymm_ymmm256, EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er];
                (codes, if factor == 0 { [a, b, c] } else { [b, a, c] })
            }
            _ => {
                let [a, b] = self.ordered(a, b);
                ([VEX_Vfmadd231ps_ymm_ymm_ymmm256, EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er], [c, a, b])
            }
        };
        let (target, first, second) = (self.consume(overwritten), self.register(first), self.source(second));
        self.a.three(self.a.code(in_precision(is_double, codes)), self.a.vector(target), first, second, None);
        target
    }

    fn select(&mut self, operands: &[Value]) -> usize {
        let [condition, if_true, if_false] = [operands[0], operands[1], operands[2]];
        if self.a.is_wide {
            let (target, if_true, if_false) = (self.consume(condition), self.register(if_true), self.source(if_false));
            self.a.three(
                EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8,
                self.a.vector(target),
                if_true,
                if_false,
                Some(SELECTION),
            );
            return target;
        }
        let [condition, if_true, if_false] = [condition, if_true, if_false].map(|value| self.register(value));
        let target = self.result(operands);
        let [vector, condition, if_true, if_false] =
            [target, condition, if_true, if_false].map(|register| self.a.vector(register));
        self.a.emit(X86::with4(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, vector, if_false, if_true, condition));
        target
    }
}
