//! Simplifying a map by the ranges of the induction variables among its operands.

use terrace_ir::AffineOp::{Add, CeilDiv, FloorDiv, Mod};
use terrace_ir::{AffineExpr, AffineExprKind, AffineOp, Ir, List, Value};

use super::validity::induction_owner;
use super::{AppliedMap, Extremum, For};

/// A closed lower and a closed upper bound, where known.
type Range = (Option<i64>, Option<i64>);

/// What the loops around an op say about the operands of its map.
struct Facts<'a> {
    ir: &'a Ir,
    applied: &'a AppliedMap,
    ranges: List<Range>,
}

impl AppliedMap {
    /// Without the divisions and remainders that the ranges and steps of loops make needless.
    #[must_use]
    pub(super) fn simplified_by_loops(&self, ir: &Ir) -> Self {
        let facts = Facts::new(ir, self);
        self.with_results(self.results().iter().map(|&result| facts.simplify(result)))
    }

    /// Without the results that the ranges of loops keep from being the extremum.
    #[must_use]
    pub(super) fn without_dominated(&self, ir: &Ir, extremum: Extremum) -> Self {
        if self.operands.is_empty() {
            return self.clone();
        }
        let facts = Facts::new(ir, self);
        let ranges: List<Range> = self.results().iter().map(|&result| facts.range(result)).collect();
        // Each result's worst and best outcome, where greater is better.
        let outcomes = |at: usize| {
            let [lower, upper] = [ranges[at].0, ranges[at].1].map(|bound| bound.map(i128::from));
            if extremum == Extremum::Max { (lower, upper) } else { (upper.map(|it| -it), lower.map(|it| -it)) }
        };
        let leader = (0..ranges.len()).rev().max_by_key(|&at| (outcomes(at).0, outcomes(at).1.unwrap_or(i128::MAX)));
        let assured = leader.and_then(|leader| outcomes(leader).0);
        let can_win = |&at: &usize| {
            Some(at) == leader || outcomes(at).1.zip(assured).is_none_or(|(best, assured)| best > assured)
        };
        self.with_results((0..ranges.len()).filter(can_win).map(|at| match ranges[at] {
            (Some(lower), Some(upper)) if lower == upper => lower.into(),
            _ => self.results()[at],
        }))
    }
}

fn counting_loop(ir: &Ir, value: Value) -> Option<For> {
    induction_owner(ir, value)?.cast::<For>(ir).filter(|counting| counting.step(ir) > 0)
}

fn induction_range(ir: &Ir, value: Value) -> Option<Range> {
    let counting = counting_loop(ir, value)?;
    let lower = counting.lower_bound_map(ir).as_single_constant();
    let last = counting.upper_bound_map(ir).as_single_constant().and_then(|upper| {
        let last = upper.checked_sub(1)?;
        lower.map_or(Some(last), |lower| Some(last - last.checked_sub(lower)? % counting.step(ir)))
    });
    Some((lower, last))
}

impl<'a> Facts<'a> {
    fn new(ir: &'a Ir, applied: &'a AppliedMap) -> Self {
        let ranges = applied.operands.iter().map(|&value| induction_range(ir, value).unwrap_or_default()).collect();
        Self { ir, applied, ranges }
    }

    fn range(&self, expr: AffineExpr) -> Range {
        let (dims, symbols) = self.ranges.split_at(self.applied.dims().len());
        expr.constant_bounds(dims, symbols)
    }

    fn loop_of(&self, expr: AffineExpr) -> Option<For> {
        counting_loop(self.ir, self.applied.operands[expr.as_dim()? as usize])
    }

    /// The largest number that is known to divide `expr`.
    fn divisor(&self, expr: AffineExpr) -> i64 {
        let Some(counting) = self.loop_of(expr) else { return expr.largest_known_divisor().try_into().unwrap_or(1) };
        let starts = counting.lower_bound_map(self.ir).results().iter();
        let common = starts.fold(counting.step(self.ir).into(), |sum, &start| AffineExpr::raw(Add, sum, start));
        common.largest_known_divisor() as i64
    }

    /// Whether `expr` is a number or an induction variable that is at least zero and below `limit`.
    fn is_digit(&self, expr: AffineExpr, limit: i64) -> bool {
        let bounds = |counting: For| counting.constant_bounds(self.ir);
        expr.as_constant().is_some_and(|value| (0..limit).contains(&value))
            || self.loop_of(expr).and_then(bounds).is_some_and(|(lower, upper)| lower >= 0 && upper <= limit)
    }

    fn simplify(&self, expr: AffineExpr) -> AffineExpr {
        let AffineExprKind::Binary(op, lhs, rhs) = expr.kind() else { return expr };
        let expr = AffineExpr::binary(op, self.simplify(lhs), self.simplify(rhs));
        let simpler = match expr.kind() {
            AffineExprKind::Binary(op @ (FloorDiv | CeilDiv | Mod), lhs, rhs) => {
                rhs.as_constant().filter(|&divisor| divisor > 0).and_then(|divisor| self.divide(op, lhs, divisor))
            }
            _ => None,
        };
        simpler.unwrap_or(expr)
    }

    fn divide(&self, op: AffineOp, dividend: AffineExpr, divisor: i64) -> Option<AffineExpr> {
        if let (Some(lower), Some(upper)) = self.range(dividend) {
            if op == Mod && (0..divisor).contains(&lower) && upper < divisor {
                return Some(dividend);
            }
            if op != Mod && op.apply(lower, divisor) == op.apply(upper, divisor) {
                return op.apply(lower, divisor).map(AffineExpr::constant);
            }
        }
        let Some((lhs, rhs)) = dividend.as_binary(Add) else {
            return (op == Mod && self.divisor(dividend) % divisor == 0).then(|| 0.into());
        };
        // The dividend is a multiple of some unit, plus less than that unit.
        let mut orders = [(lhs, rhs), (rhs, lhs)].into_iter();
        let (multiple, rest) = orders.find(|&(multiple, rest)| self.is_digit(rest, self.divisor(multiple)))?;
        match op {
            FloorDiv if divisor.checked_rem(self.divisor(multiple))? == 0 => Some(multiple.floor_div(divisor)),
            Mod if self.divisor(multiple) % divisor == 0 => Some(rest % divisor),
            _ => None,
        }
    }
}
