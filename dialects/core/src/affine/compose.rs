//! Drawing the ops that compute a map's operands into the map.

use terrace_ir::{AffineExpr, AffineOp, Ir, List, Value};

use super::applied::{AppliedMap, rebind};
use super::{Apply, DelinearizeIndex};

/// Composition doubles an expression at each step of a chain that uses its values twice. It stops at these limits.
const MAX_SIZE: u32 = 512;
const MAX_DEPTH: u32 = 200;
/// How many nodes one composition may go through, over all its steps.
const MAX_WORK: usize = 20_000;

impl AppliedMap {
    /// The same function of what the operands were computed from by `affine.apply`, canonical and simplified.
    /// It stays as it is if the outcome could not be written down.
    #[must_use]
    pub fn composed(&self, ir: &Ir) -> Self {
        let (mut composed, mut position, mut work) = (self.clone(), 0, 0);
        while position < composed.operands.len() && work < MAX_WORK {
            let producer = composed.operands[position].defining_op(ir);
            if producer.is_some_and(|op| op.is::<Apply>(ir) || op.is::<DelinearizeIndex>(ir)) {
                work += composed.results().iter().map(|result| result.size() as usize).sum::<usize>()
                    + composed.operands.len();
            }
            match composed.compose_at(ir, position) {
                Some(next) => (composed, position) = (next, 0),
                None => position += 1,
            }
        }
        let composed = composed.canonical(ir).simplified();
        if composed.is_expressible() || !self.is_expressible() { composed } else { self.clone() }
    }

    /// Like [`composed`](Self::composed), but without the inputs that simplification leaves unused.
    #[must_use]
    pub fn normalized(&self, ir: &Ir) -> Self {
        let composed = self.composed(ir).canonical(ir);
        if composed.is_expressible() { composed } else { self.clone() }
    }

    /// Composes each result apart from the others.
    #[must_use]
    pub(super) fn composed_by_result(&self, ir: &Ir) -> Self {
        let parts = self.results().iter().map(|&result| self.with_results([result]).composed(ir).canonical(ir));
        parts.fold(Self::from_parts(&[], &[], &[]), |whole, part| whole.concat(&part)).canonical(ir)
    }

    fn input(&self, position: usize) -> AffineExpr {
        match (position as u32).checked_sub(self.map.dim_count()) {
            Some(symbol) => AffineExpr::symbol(symbol),
            None => AffineExpr::dim(position as u32),
        }
    }

    fn compose_at(&self, ir: &Ir, position: usize) -> Option<Self> {
        let producer = self.operands[position].defining_op(ir)?;
        if let Some(delinearize) = producer.cast::<DelinearizeIndex>(ir) {
            return self.rejoin_digits(ir, delinearize, self.operands[position]);
        }
        let (inner, input) = (producer.cast::<Apply>(ir)?.applied(ir), self.input(position));
        let growth = inner.results()[0].size().saturating_sub(1);
        if self.results().iter().any(|result| result.size().saturating_add(growth) > MAX_SIZE && result.contains(input))
        {
            return None;
        }
        let both = self.concat(&inner.canonical(ir));
        let (&replacement, results) = both.results().split_last()?;
        let substituted = both.with_results(results.iter().map(|result| result.replace_expr(input, replacement)));
        let is_small = |result: &AffineExpr| result.size() <= MAX_SIZE && result.depth() <= MAX_DEPTH;
        let dropped = super::applied::input_position(both.map, input);
        substituted.results().iter().all(is_small).then(|| substituted.without(|at| Some(at) == dropped))
    }

    /// Without the inputs at the positions that `is_dropped` picks, which no result uses.
    fn without(&self, is_dropped: impl Fn(usize) -> bool) -> Self {
        rebind(
            self.map,
            |at, is_dim, inputs| if is_dropped(at) { 0.into() } else { inputs.push(self.operands[at], is_dim) },
        )
    }

    /// Where a sum has all the results of `split`, each times its stride, puts the index that was split in their place.
    fn rejoin_digits(&self, ir: &Ir, split: DelinearizeIndex, last_digit: Value) -> Option<Self> {
        let digits = split.multi_index(ir);
        if !split.dynamic_basis(ir).is_empty() || digits.last() != Some(&last_digit) {
            return None;
        }
        let (mut terms, mut stride, mut sizes) = (List::new(), Some(1i64), split.static_basis(ir).iter().rev());
        for digit in digits.iter().rev() {
            terms.push(self.input(self.operands.iter().rposition(|operand| operand == digit)?) * stride?);
            stride = sizes.next().and_then(|&size| stride?.checked_mul(size));
        }
        let whole = [split.linear_index(ir)];
        let both = self.concat(&match terms.iter().any(|term| term.is_symbolic_or_constant()) {
            true => Self::from_parts(&[AffineExpr::symbol(0)], &[], &whole),
            false => Self::from_parts(&[AffineExpr::dim(0)], &whole, &[]),
        });
        let (&whole, results) = both.results().split_last()?;
        let joined = both.with_results(results.iter().map(|&result| replace_terms(result, &terms, whole)));
        let used = joined.map.used_inputs();
        (joined.results() != results).then(|| joined.without(|at| !used[at] && digits.contains(&joined.operands[at])))
    }
}

/// `expr` with `whole` in place of `terms`, in each sum that has them all.
fn replace_terms(expr: AffineExpr, terms: &[AffineExpr], whole: AffineExpr) -> AffineExpr {
    expr.substitute(&mut |node| {
        node.as_binary(AffineOp::Add)?;
        let (mut missing, mut kept) = (List::from_slice(terms), List::new());
        for sum in std::iter::successors(Some(node), |sum| Some(sum.as_binary(AffineOp::Add)?.0)) {
            let term = sum.as_binary(AffineOp::Add).map_or(sum, |(_, last)| last);
            match missing.iter().position(|&wanted| wanted == term) {
                Some(found) => _ = missing.swap_remove(found),
                None => kept.push(term),
            }
        }
        missing.is_empty().then(|| kept.into_iter().rev().fold(whole, |sum, term| sum + term))
    })
}
