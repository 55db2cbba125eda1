//! Patterns for the ops that apply one map.

use terrace_ir::{AffineExpr, Flattener, List, Op, Rewriter, Rewritten, Variable};

use crate::affine::maps::{replace_sole_map, sole_map};
use crate::affine::{Role, role};

/// Merging copies the results of the inner op, which doubles them at each step of some chains.
const MAX_MERGED_RESULTS: usize = 1024;

/// op(map, apply(inner, x)) => op(map ∘ inner, x), with the map in its canonical form.
pub(super) fn compose_operands(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let old = sole_map(rw, op);
    let new = old.normalized(rw).simplified_by_loops(rw);
    (new != old).then(|| replace_sole_map(rw, op, &new))
}

/// min(a) => apply(a)
pub(super) fn extremum_of_one(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let applied = sole_map(rw, op);
    let is_valid = applied.symbols().iter().all(|&symbol| role(rw, symbol) != Some(Role::Dim));
    (applied.results().len() == 1 && is_valid).then(|| {
        let value = applied.create_apply(rw);
        rw.replace(op, value)
    })
}

/// min(a, b, a) => min(a, b)
pub(super) fn drop_repeated_results(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let old = sole_map(rw, op);
    let new = old.deduplicated();
    (new != old).then(|| replace_sole_map(rw, op, &new))
}

/// min(min(a, b), c) => min(c, a, b)
pub(super) fn merge_extrema(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let outer = sole_map(rw, op);
    let producer = |&result: &AffineExpr| {
        outer.operand_of(result)?.defining_op(rw).filter(|&inner| inner != op && inner.def(rw) == op.def(rw))
    };
    let inner: Vec<_> = outer.results().iter().filter_map(producer).map(|inner| sole_map(rw, inner)).collect();
    if !(1..=MAX_MERGED_RESULTS).contains(&inner.iter().map(|inner| inner.results().len()).sum()) {
        return None;
    }
    let own = outer.with_results(outer.results().iter().copied().filter(|result| producer(result).is_none()));
    Some(replace_sole_map(rw, op, &inner.iter().fold(own, |merged, inner| merged.concat(inner))))
}

/// Orders linear results by their coefficients, so that equal extrema look the same.
pub(super) fn sort_results(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let applied = sole_map(rw, op);
    let (map, mut flattener) = (applied.map(), Flattener::default());
    let inputs = (0..map.dim_count()).map(Variable::Dim).chain((0..map.symbol_count()).map(Variable::Symbol));
    let mut keyed = Vec::new();
    for &result in map.results() {
        let form = flattener.flatten(result).filter(|_| result.is_pure_affine() && flattener.locals().is_empty())?;
        let key: List<i64> = inputs.clone().map(|input| form.coefficient(input)).chain([form.constant()]).collect();
        keyed.push((key, result));
    }
    (!keyed.is_sorted_by_key(|(key, _)| key)).then(|| {
        keyed.sort_by(|(left, _), (right, _)| left.cmp(right));
        replace_sole_map(rw, op, &applied.with_results(keyed.iter().map(|&(_, result)| result)))
    })
}
