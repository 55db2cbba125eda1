//! Value bounds: the models of the affine ops, and bounds as ops.

use terrace_analysis::Formula;
use terrace_dialects_base::arith::{state_maximum, state_minimum};
use terrace_interfaces::Relation::{AtLeast, Equal, Less};
use terrace_interfaces::{BoundsBuilder, Folded, Quantity, ValueBounds};
use terrace_ir::{AffineExpr, Ir, List, Op, Rewriter, TypedOp, Value};
use terrace_irdl::Natives;

use super::{AppliedMap, Apply, DelinearizeIndex, For, LinearizeIndex, Max, Min, Parallel, applied_maps};
use crate::shaped::sizes::MAX_PARTS;
use crate::shaped::{cast_to_index, create_dim};

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn ValueBounds>(Apply::NAME, &Results(|exprs, bounds| bounds.state(Equal, exprs[0])));
    natives.model::<dyn ValueBounds>(Min::NAME, &Results(state_minimum));
    natives.model::<dyn ValueBounds>(Max::NAME, &Results(state_maximum));
    natives.model::<dyn ValueBounds>(For::NAME, &for_counter);
    natives.model::<dyn ValueBounds>(Parallel::NAME, &parallel_counter);
    natives.model::<dyn ValueBounds>(DelinearizeIndex::NAME, &digit);
    natives.model::<dyn ValueBounds>(LinearizeIndex::NAME, &linear_index);
}

fn results(applied: &AppliedMap, bounds: &mut dyn BoundsBuilder) -> List<AffineExpr> {
    bounds.map_results(applied.map(), applied.operands())
}

/// What follows from the results of the op's map.
struct Results(fn(&[AffineExpr], &mut dyn BoundsBuilder));

impl ValueBounds for Results {
    fn describe(&self, ir: &Ir, op: Op, _: Quantity, bounds: &mut dyn BoundsBuilder) {
        self.0(&results(&applied_maps(ir, op)[0], bounds), bounds);
    }
}

fn state_range(lower: &AppliedMap, upper: &AppliedMap, bounds: &mut dyn BoundsBuilder) {
    for (relation, limits) in [(AtLeast, lower), (Less, upper)] {
        results(limits, bounds).into_iter().for_each(|limit| bounds.state(relation, limit));
    }
}

fn for_counter(ir: &Ir, op: Op, subject: Quantity, bounds: &mut dyn BoundsBuilder) {
    let op = For::wrap(op);
    if subject == Quantity::Value(op.induction_variable(ir)) {
        state_range(&op.lower_bound(ir), &op.upper_bound(ir), bounds);
    }
}

fn parallel_counter(ir: &Ir, op: Op, subject: Quantity, bounds: &mut dyn BoundsBuilder) {
    if let Some(counter) = subject.value().filter(|value| value.defining_op(ir).is_none()) {
        let (lower, upper, _) = &Parallel::wrap(op).ranges(ir)[counter.position(ir)];
        state_range(lower, upper, bounds);
    }
}

fn product(sizes: &[Option<Folded>], bounds: &mut dyn BoundsBuilder) -> AffineExpr {
    sizes.iter().flatten().fold(1.into(), |product, &size| product * bounds.folded(size))
}

fn digit(ir: &Ir, op: Op, subject: Quantity, bounds: &mut dyn BoundsBuilder) {
    let op = DelinearizeIndex::wrap(op);
    if op.result_count(ir) > MAX_PARTS {
        return;
    }
    let (Some(position), basis) = (subject.value().map(|digit| digit.position(ir)), op.basis(ir)) else { return };
    let (index, weight) = (bounds.value(op.linear_index(ir)), product(&basis[position + 1..], bounds));
    let rest = if position == 0 { index } else { index % product(&basis[position..], bounds) };
    bounds.state(Equal, rest.floor_div(weight));
    if let Some(size) = basis[position].filter(|&size| position == 0 || size.as_value().is_some()) {
        let size = bounds.folded(size);
        bounds.unless_poison();
        bounds.state(Less, size);
        if position > 0 {
            bounds.state(AtLeast, 0.into());
        }
    }
}

fn linear_index(ir: &Ir, op: Op, _: Quantity, bounds: &mut dyn BoundsBuilder) {
    let op = LinearizeIndex::wrap(op);
    if op.operand_range(ir, 0).len() > MAX_PARTS {
        return;
    }
    let (mut sum, mut weight, basis) = (AffineExpr::constant(0), AffineExpr::constant(1), op.basis(ir));
    for (&digit, size) in op.multi_index(ir).iter().zip(&basis).rev() {
        sum = sum + bounds.value(digit) * weight;
        weight = size.map_or(weight, |size| weight * bounds.folded(size));
    }
    bounds.state(Equal, sum);
    if op.is_disjoint(ir) && basis.iter().all(Option::is_some) {
        bounds.unless_poison();
        bounds.state(Less, weight);
    }
}

impl AppliedMap {
    /// `formula` over indices, which are built at the insertion point where its operands are sizes or other integers.
    /// `None` if it uses the size of a vector, or the vector scale and no `scale` is given.
    pub fn of_formula(rw: &mut Rewriter, formula: &Formula, scale: Option<Value>) -> Option<Self> {
        let operands = formula.operands().iter().map(|&operand| match operand {
            Quantity::Value(value) => Some(cast_to_index(rw, value)),
            Quantity::Size(shaped, _) if shaped.ty(rw).is_vector() => None,
            Quantity::Size(shaped, dimension) => Some(create_dim(rw, shaped, dimension).result(rw, 0)),
            Quantity::VectorScale => scale,
            _ => None,
        });
        Some(Self::new(formula.map(), &operands.collect::<Option<List<_>>>()?))
    }
}
