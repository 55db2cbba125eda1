//! `--affine-simplify-structures`

use rustc_hash::FxHashMap;
use terrace_ir::{AffineExpr, Attribute, Flattener, IntegerSet, Ir, Op, Rewriter, Rewritten};
use terrace_passes::{FrozenPatterns, GreedyConfig, Pass, PassContext, Strictness, apply_patterns_to_ops};

use crate::affine::analysis::Constraints;
use crate::affine::{Apply, For, If};

pub(super) fn pass() -> impl Pass {
    let patterns = FrozenPatterns::from_fn(crate::affine::canonicalize::populate);
    move |rw: &mut Rewriter, function: Op, _: &mut PassContext| {
        let mut ops = function.post_order(rw);
        ops.iter().for_each(|&op| _ = rw.step("simplify_structures", |rw| simplify_attributes(rw, op)));
        ops.retain(|op| op.is::<For>(rw) || op.is::<If>(rw) || op.is::<Apply>(rw));
        let config = GreedyConfig::default().with_strictness(Strictness::ExistingAndNewOps);
        apply_patterns_to_ops(rw, &ops, &patterns, &config).map(drop)
    }
}

fn simplify_attributes(rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
    let simplify = |(name, old): (terrace_ir::Name, Attribute)| {
        let map = old.as_affine_map().map(|map| Attribute::affine_map(map.simplify()));
        let new = map.or_else(|| simplify_set(rw, old.as_integer_set()?).map(Attribute::integer_set))?;
        (new != old).then_some((name, new))
    };
    let changes: Vec<_> = op.attributes(rw).into_iter().filter_map(simplify).collect();
    changes.into_iter().map(|(name, new)| rw.set_attribute(op, &name, new)).last()
}

/// The set with its equalities first, in lowest terms, and without what is trivially true or implied by a constraint
/// that differs only in its constant. `None` if it is not linear.
fn simplify_set(ir: &Ir, set: IntegerSet) -> Option<IntegerSet> {
    set.constraints().iter().all(|constraint| constraint.is_pure_affine()).then_some(())?;
    if Constraints::of_set(ir, set).is_empty() {
        return Some(IntegerSet::empty(set.dim_count(), set.symbol_count()));
    }
    let (mut flattener, mut rows) = (Flattener::default(), Vec::new());
    for (&constraint, &is_equality) in set.constraints().iter().zip(set.equalities()) {
        let form = flattener.flatten(constraint)?;
        let terms = |divisor: i64| {
            form.terms().fold(AffineExpr::constant(0), |sum, (variable, factor)| {
                sum + flattener.expr_of(variable) * (factor / divisor)
            })
        };
        let common = form.common_factor();
        if let Ok(common @ 1..) = i64::try_from(common) {
            rows.push((!is_equality, terms(common), form.constant().div_euclid(common)));
        } else if common != 0 {
            return None;
        }
    }
    rows.sort_by_key(|&(is_inequality, ..)| is_inequality);
    let mut tightest = FxHashMap::default();
    for &(is_inequality, terms, constant) in &rows {
        tightest
            .entry((is_inequality, terms))
            .and_modify(|least: &mut i64| *least = constant.min(*least))
            .or_insert(constant);
    }
    rows.retain(|&(kind, terms, constant)| {
        tightest.get(&(kind, terms)) == Some(&constant) && tightest.remove(&(kind, terms)).is_some()
    });
    if rows.is_empty() {
        rows.push((false, 0.into(), 0));
    }
    let (constraints, equalities): (Vec<_>, Vec<_>) =
        rows.into_iter().map(|(is_inequality, terms, constant)| (terms + constant, !is_inequality)).unzip();
    Some(IntegerSet::new(set.dim_count(), set.symbol_count(), &constraints, &equalities))
}
