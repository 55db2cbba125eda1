//! The value bounds API: kinds of bound, slices, and the work that queries share.

use terrace::analysis::{BoundKind, BoundsAnalysis, Formula};
use terrace::dialects::{affine, arith};
use terrace::interfaces::{Folded, Interval, Quantity, Relation, Slice};
use terrace::ir::TypedOp;
use terrace::prelude::*;

use crate::load;

fn all<T: TypedOp>(ir: &Ir, module: Op) -> Vec<Op> {
    module.walk(ir).filter(|op| op.is::<T>(ir)).collect()
}

fn arguments(ir: &Ir, op: Op) -> Vec<Value> {
    op.parent_block(ir).unwrap().arguments(ir).to_vec()
}

/// Each link is one more than the last, but at most `%limit`.
fn chain(length: usize) -> String {
    let link = |at: usize| format!("%v{} = affine.min affine_map<()[a, b] -> (a + 1, b)>()[%v{at}, %limit]\n", at + 1);
    format!("func.func @chain(%v0: index, %limit: index) {{\n{}return\n}}", (0..length).map(link).collect::<String>())
}

#[test]
fn a_long_chain_is_summarized_once_and_seen_through() {
    const LENGTH: usize = 5_000;
    let (ir, module) = load(&chain(LENGTH));
    let (links, mut bounds) = (all::<affine::Min>(&ir, module), BoundsAnalysis::new());
    let start = arguments(&ir, links[0])[0];
    for at in (1..=LENGTH).rev().step_by(250) {
        let (link, reach) = (links[at - 1].result(&ir, 0), Formula::from(start) + at as i64);
        assert!(bounds.proves(&ir, link, Relation::AtMost, reach.clone()));
        assert!(!bounds.proves(&ir, link, Relation::Less, reach.clone()));
        assert_eq!(bounds.dependent_bound(&ir, link, BoundKind::Upper, &[Quantity::Value(start)]), Some(reach));
    }
    assert_eq!(bounds.summaries_made(), LENGTH + 2);
}

#[test]
fn a_change_invalidates_only_what_depends_on_it() {
    let (mut ir, module) = load(&chain(100));
    let links = all::<affine::Min>(&ir, module);
    let last = links[99].result(&ir, 0);
    let upper = |rw: &mut Rewriter| {
        BoundsAnalysis::ask(rw, |bounds, ir| (bounds.interval(ir, last).max(), bounds.summaries_made()))
    };
    BoundsAnalysis::during(&mut Rewriter::new(&mut ir), |rw| {
        assert_eq!(upper(rw), (None, 102));
        rw.focus(links[97]);
        let seven = arith::constant_index(rw, 7);
        rw.replace(links[97], seven);
        assert_eq!(upper(rw), (Some(9), 105));

        let transaction = rw.begin();
        rw.set_operand(links[99], 1, seven);
        assert_eq!(upper(rw), (Some(7), 106));
        rw.roll_back(transaction);
        assert_eq!(upper(rw), (Some(9), 107));
    });
}

const TILED: &str = "func.func @tiled(%n: index, %size: index) {
    %zero = arith.constant 0 : index
    scf.for %i = %zero to %n step %size {
      %rest = arith.subi %n, %i : index
      %twice = affine.apply affine_map<()[rest] -> (rest * 2)>()[%rest]
    }
    return
  }";

#[test]
fn an_independent_bound_uses_nothing_computed_from_the_counter() {
    let (ir, module) = load(TILED);
    let twice = all::<affine::Apply>(&ir, module)[0];
    let (counter, n) = (arguments(&ir, twice)[0], arguments(&ir, twice.parent_op(&ir).unwrap())[0]);
    let (twice, mut bounds) = (twice.result(&ir, 0), BoundsAnalysis::new());
    assert_eq!(bounds.independent_bound(&ir, twice, BoundKind::Upper, &[counter]), Some(Formula::from(n) * 2));
    assert_eq!(bounds.independent_bound(&ir, twice, BoundKind::Exact, &[counter]), None);
    assert_eq!(bounds.interval(&ir, twice), Interval::new(Some(2), None));
}

#[test]
fn slices_overlap_as_their_elements_do() {
    let (ir, _) = load("");
    let runs = (0..5).flat_map(|offset| (0..4).flat_map(move |size| (1..4).map(move |stride| [offset, size, stride])));
    let slice = |run: [i64; 3]| {
        let [offsets, sizes, strides] = run.map(|entry| [Folded::index(entry)].into_iter().collect());
        Slice::new(offsets, sizes, strides)
    };
    let elements = |[offset, size, stride]: [i64; 3]| (0..size).map(move |at| offset + at * stride);
    let mut bounds = BoundsAnalysis::new();
    for (a, b) in runs.clone().flat_map(|a| runs.clone().map(move |b| (a, b))) {
        let overlap = elements(a).any(|element| elements(b).any(|other| other == element));
        let answer = bounds.are_overlapping_slices(&ir, &slice(a), &slice(b));
        assert!(answer == Some(overlap) || answer.is_none() && (a[2], b[2]) != (1, 1), "{a:?} and {b:?}");
        assert_eq!(bounds.are_equivalent_slices(&ir, &slice(a), &slice(b)), Some(a == b));
    }
}
