//! `--int-range-optimizations`

use std::sync::Arc;

use terrace_analysis::DivisibilityAnalysis;
use terrace_analysis::dataflow::Facts;
use terrace_interfaces::Reading::{self, Signed, Unsigned};
use terrace_interfaces::{
    Divisor, IntRange, PatternSet, constant_value, materialize_constant, replace_constant_results,
    would_be_trivially_dead,
};
use terrace_ir::{ApInt, Diagnostic, InsertionPoint, List, Op, Rewriter, Rewritten, Trait, TypedOp, Value};
use terrace_passes::{FrozenPatterns, GreedyConfig, PassContext, RegionSimplification, apply_patterns_greedily};

use crate::arith::{self, RemSI, RemUI};

pub(super) fn run(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let ranges = super::analyse(rw, root);
    let has_assumptions = root.walk(rw).any(|op| op.has_trait(rw, Trait::ForwardsOperand));
    let divisors = if has_assumptions { DivisibilityAnalysis::solve(rw, root) } else { Facts::default() };
    let known = Arc::new(Known { ranges, divisors });

    let mut patterns = PatternSet::new();
    let facts = known.clone();
    patterns.add(move |op: Op, rw: &mut Rewriter| facts.replace_constants(rw, op)).set_name("known_constants");
    for (name, reading) in [(RemSI::NAME, Signed), (RemUI::NAME, Unsigned)] {
        let facts = known.clone();
        let rewrite = move |op: Op, rw: &mut Rewriter| facts.decide_remainder(rw, op, reading);
        patterns.add_for(name, rewrite).set_name("known_remainder");
    }
    // Blocks merge only afterwards, or the facts of one would stand for both.
    let config = GreedyConfig::default().with_region_simplification(RegionSimplification::Normal);
    apply_patterns_greedily(rw, root, &FrozenPatterns::new(&patterns), &config)?;
    let cleanup = FrozenPatterns::from_fn(|patterns| {
        patterns.add(|op: Op, rw: &mut Rewriter| replace_constant_results(rw, op)).set_name("constant_results");
    });
    apply_patterns_greedily(rw, root, &cleanup, &GreedyConfig::default()).map(drop)
}

struct Known {
    ranges: Facts,
    divisors: Facts,
}

impl Known {
    /// A result, or an argument in the regions of `op`, whose range has one value => that value.
    fn replace_constants(&self, rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
        if op.has_trait(rw, Trait::ConstantLike) {
            return None;
        }
        let constants: List<_> =
            op.results(rw).into_iter().map(|result| self.create_constant(rw, op, result)).collect();
        let is_settled = |(result, constant): (Value, &Option<Value>)| constant.is_some() || result.is_unused(rw);
        let mut rewritten = None;
        if constants.iter().any(Option::is_some) {
            if op.iter_results(rw).zip(&constants).all(is_settled) && would_be_trivially_dead(rw, op) {
                return Some(rw.replace_partly(op, &constants));
            }
            for (result, constant) in op.results(rw).into_iter().zip(constants) {
                rewritten = constant.map(|constant| rw.replace_all_uses(result, constant)).or(rewritten);
            }
        }
        for block in op.regions(rw).iter().flat_map(|region| region.blocks(rw)).collect::<List<_>>() {
            for argument in block.arguments(rw) {
                let constant = rw.at(InsertionPoint::start(rw, block), |rw| self.create_constant(rw, op, argument));
                rewritten = constant.map(|constant| rw.replace_all_uses(argument, constant)).or(rewritten);
            }
        }
        rewritten
    }

    /// The constant that `value` is, if it is used. The dialect of `owner` creates it if it can.
    fn create_constant(&self, rw: &mut Rewriter, owner: Op, value: Value) -> Option<Value> {
        let ty = value.ty(rw);
        let attribute = self.ranges.get::<IntRange>(value).filter(|_| !value.is_unused(rw))?.as_attribute(ty)?;
        let mut dialects = [owner.def(rw).dialect(), arith::Constant::definition().dialect()].into_iter();
        Some(dialects.find_map(|dialect| materialize_constant(rw, dialect, attribute, ty))?.result(rw, 0))
    }

    /// x % m => x, if 0 <= x < m. x % m => 0, if m divides x.
    fn decide_remainder(&self, rw: &mut Rewriter, op: Op, reading: Reading) -> Option<Rewritten> {
        let dividend = op.operand(rw, 0);
        let modulus = IntRange::of_attribute(constant_value(rw, op.operand(rw, 1))?)?;
        let modulus = modulus.as_constant().filter(|modulus| modulus.is_positive())?;
        let range = self.ranges.get::<IntRange>(dividend)?;
        let is_below = |bound: &ApInt| bound.ucmp(modulus).is_lt();
        if range.bounds(reading).iter().all(is_below) {
            return Some(rw.replace(op, dividend));
        }
        let &divisor = self.divisors.get::<Divisor>(dividend)?;
        let divisor =
            if reading == Signed || range.is_non_negative() { divisor } else { divisor.after_wrapping() }.get();
        divisor.is_multiple_of(modulus.to_u64()?).then_some(())?;
        let zero = IntRange::constant(ApInt::zero(modulus.width())).as_attribute(dividend.ty(rw))?;
        let zero = arith::constant(rw, zero);
        Some(rw.replace(op, zero))
    }
}
