//! `--math-expand-ops`

mod hyperbolic;
mod power;
mod rounding;

use terrace_interfaces::{Pattern, PatternSet};
use terrace_ir::{ApInt, Diagnostic, Ir, Op, Rewriter, TypedOp, Value};
use terrace_passes::{FrozenPatterns, GreedyConfig, Options, Pass, PassContext, apply_patterns_greedily, did_you_mean};

use super::*;
use crate::arith::{AddF, AddI, CmpIPredicate, DivF, MaximumF, MinimumF, MulF, ShLI};
use crate::scalar::emitter::Emitter;
use crate::scalar::folding::admits_constants;

/// Computes the result of an op from its operands with simpler ops.
type Expansion = fn(&mut Rewriter, &[Value]) -> Value;

const EXPANSIONS: &[(&str, Expansion)] = &[
    (CountLeadingZeros::NAME, leading_zeros),
    (Fma::NAME, multiply_then_add),
    (ClampF::NAME, clamp),
    (Tan::NAME, tangent),
    (Sinh::NAME, hyperbolic::sinh),
    (Cosh::NAME, hyperbolic::cosh),
    (Tanh::NAME, hyperbolic::tanh),
    (Asinh::NAME, hyperbolic::asinh),
    (Acosh::NAME, hyperbolic::acosh),
    (Atanh::NAME, hyperbolic::atanh),
    (Ceil::NAME, rounding::ceil),
    (Round::NAME, rounding::round),
    (RoundEven::NAME, rounding::round_even),
    (Exp2::NAME, power::exp2),
    (Rsqrt::NAME, power::rsqrt),
    (PowF::NAME, power::float_power),
    (FPowI::NAME, power::int_power),
];

/// Rewrites functions with `arith` and more basic functions.
pub(crate) struct Expand(FrozenPatterns);

impl Expand {
    pub fn new(options: &mut Options) -> Self {
        let chosen: Vec<String> =
            options.optional("ops", "The ops to expand, such as sinh,ceil; else all").unwrap_or_default();
        let known: Vec<&str> = EXPANSIONS.iter().map(|(name, _)| name.trim_start_matches("math.")).collect();
        if let Some(unknown) = chosen.iter().find(|name| !known.contains(&name.as_str())) {
            options.reject(format!("there is no expansion of '{unknown}'{}", did_you_mean(unknown, &known)));
        }
        let mut patterns = PatternSet::new();
        for (&(name, expansion), mnemonic) in EXPANSIONS.iter().zip(known) {
            if chosen.is_empty() || chosen.iter().any(|one| one == mnemonic) {
                patterns.push(Pattern::new(mnemonic, Some(name.into()), move |op, rw| {
                    let value = is_expandable(rw, op).then(|| expansion(rw, &op.operands(rw)))?;
                    Some(rw.replace(op, value))
                }));
            }
        }
        Self(FrozenPatterns::new(&patterns))
    }
}

impl Pass for Expand {
    fn run(&self, rw: &mut Rewriter, op: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        apply_patterns_greedily(rw, op, &self.0, &GreedyConfig::default()).map(drop)
    }
}

/// Most formulas need constants, a known width, and floats with room for what is computed on the way.
fn is_expandable(ir: &Ir, op: Op) -> bool {
    let ty = op.result(ir, 0).ty(ir);
    let element = ty.element_or_self();
    let is_roomy = element.is_integer() || element.bit_width() >= Some(16);
    let is_uniform = op.iter_operands(ir).all(|operand| operand.ty(ir).shape() == ty.shape());
    matches!(op.def(ir).tag(), Fma::TAG | ClampF::TAG | Tan::TAG) || (admits_constants(ty) && is_roomy && is_uniform)
}

/// A binary search: each step shifts out a power of two of leading zeros, if there are that many.
fn leading_zeros(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let (operand, mut rest) = (operands[0], operands[0]);
    let width = operand.ty(rw).element_or_self().int_width().expect("the op was checked to take integers");
    let mut count = rw.int_like(operand, 0);
    for step in (0..width.next_power_of_two().ilog2()).rev().map(|exponent| 1 << exponent) {
        let limit = rw.bits_like(operand, ApInt::low_bits_set(width, width - step));
        let has_zeros = rw.compare_ints(CmpIPredicate::Ule, rest, limit);
        let (counted, shifted) = (rw.with_int::<AddI>(count, step.into()), rw.with_int::<ShLI>(rest, step.into()));
        (rest, count) = (rw.select(has_zeros, shifted, rest), rw.select(has_zeros, counted, count));
    }
    let (is_zero, all) = (rw.compare_to_int(CmpIPredicate::Eq, operand, 0), rw.int_like(operand, width.into()));
    rw.select(is_zero, all, count)
}

fn multiply_then_add(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let product = rw.emit::<MulF>(&operands[..2]);
    rw.emit::<AddF>(&[product, operands[2]])
}

fn clamp(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let lowered = rw.emit::<MinimumF>(&[operands[0], operands[2]]);
    rw.emit::<MaximumF>(&[lowered, operands[1]])
}

fn tangent(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let (sine, cosine) = (rw.emit::<Sin>(operands), rw.emit::<Cos>(operands));
    rw.emit::<DivF>(&[sine, cosine])
}

/// The number of significant bits in the floats of `value`.
fn precision(ir: &Ir, value: Value) -> i32 {
    value.ty(ir).element_or_self().float_format().expect("the op was verified to take floats").precision() as i32
}
