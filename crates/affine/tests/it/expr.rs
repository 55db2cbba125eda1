//! Simplification keeps an expression's value and gives MLIR's spelling.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrace_affine::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use terrace_affine::{AffineExpr, AffineExprKind};

fn inputs() -> [AffineExpr; 4] {
    [AffineExpr::dim(0), AffineExpr::dim(1), AffineExpr::symbol(0), AffineExpr::symbol(1)]
}

#[track_caller]
fn check(expr: AffineExpr, expected: &str) {
    assert_eq!(expr.to_string(), expected);
}

#[test]
fn operators_simplify_locally() {
    let [d0, d1, s0, _] = inputs();
    check(d1 + 2 + s0 + 3, "d1 + s0 + 5");
    check(d1 + d0, "d0 + d1");
    check(d0 * 3 - d0, "d0 * 2");
    check(d0 - (d1 + s0), "d0 - (d1 + s0)");
    check(-d0 - d1 * 2 - 1, "-d0 - d1 * 2 - 1");
    check(d0 * 2 * s0, "(d0 * s0) * 2");
    check((d0 * 8 + d1).floor_div(4), "d0 * 2 + d1 floordiv 4");
    check((d0 * 8 + d1) % 8 % 4, "d1 mod 4");
    check(d0 + d1 - d1.floor_div(4) * 4, "d0 + d1 mod 4");
    check(d0 - d0.floor_div(s0) * s0, "d0 mod s0");
}

#[test]
fn what_has_no_value_is_left_alone() {
    check(AffineExpr::constant(i64::MAX) + 1, "9223372036854775807 + 1");
    check(AffineExpr::constant(i64::MIN).floor_div(-1), "-9223372036854775808 floordiv -1");
    check(AffineExpr::constant(1).ceil_div(0).simplify(), "1 ceildiv 0");
}

#[test]
fn a_sum_is_not_mistaken_for_a_remainder() {
    let [d0, ..] = inputs();
    check(d0 + (d0.floor_div(4) * 4 - 1), "d0 + (d0 floordiv 4) * 4 - 1");
}

#[test]
fn flattening_cancels_terms_and_factors() {
    let [d0, d1, s0, s1] = inputs();
    check((d0 + d1 * 3 + d0 - d1).floor_div(4).simplify(), "(d0 + d1) floordiv 2");
    check(((d0 - d0 % 4 + 4) % 4).simplify(), "0");
    check((d0 * s0 + s0 * s1).floor_div(s0).simplify(), "d0 + s1");
    check(((s1 - (s1 - d0) % s0 - d0) % s0).simplify(), "0");
    check((d1 + s0 + d0 * s1 + d1).simplify(), "d0 * s1 + s0 + d1 * 2");
}

#[test]
fn nested_remainders_do_not_explode() {
    let nested = (0..100).fold(AffineExpr::dim(0), |expr, level| (expr + 1) % (1009 - level));
    assert_eq!(nested.simplify().size(), nested.size());
}

#[test]
fn bounds_follow_those_of_the_inputs() {
    let [d0, d1, ..] = inputs();
    let bounds = |expr: AffineExpr| expr.constant_bounds(&[(Some(9), Some(11)), (Some(0), None)], &[]);
    assert_eq!(bounds(d0 * 2 - d1), (None, Some(22)));
    assert_eq!(bounds(d0 % 8), (Some(1), Some(3)));
    assert_eq!(bounds(d1 % 8), (Some(0), Some(7)));
    assert_eq!(bounds(d0.ceil_div(5)), (Some(2), Some(3)));
}

#[test]
fn the_caller_can_name_the_inputs() {
    let [d0, _, _, s1] = inputs();
    let mut text = String::new();
    let mut name = |out: &mut String, is_symbol, position| {
        out.push_str([["%i", "%j"], ["%m", "%n"]][usize::from(is_symbol)][position as usize]);
        Ok(())
    };
    (d0 - s1).write_with(&mut text, &mut name).unwrap();
    assert_eq!(text, "%i - %n");
}

/// Unsimplified trees. Divisors are numbers or symbols, and the tests keep symbols positive.
fn tree(constant: impl Strategy<Value = i64> + 'static) -> impl Strategy<Value = AffineExpr> {
    let constant = constant.prop_map(AffineExpr::constant).boxed();
    let factor = prop_oneof![constant.clone(), (0..2u32).prop_map(AffineExpr::symbol)];
    prop_oneof![prop::sample::select(inputs().to_vec()), constant].prop_recursive(5, 32, 2, move |inner| {
        let op = prop::sample::select(&[Mul, Mul, Mod, FloorDiv, CeilDiv][..]);
        let sum = (Just(Add), inner.clone(), inner.clone());
        prop_oneof![sum, (op, inner, factor.clone())].prop_map(|(op, lhs, rhs)| AffineExpr::raw(op, lhs, rhs))
    })
}

fn build(tree: AffineExpr) -> AffineExpr {
    match tree.kind() {
        AffineExprKind::Binary(op, lhs, rhs) => AffineExpr::binary(op, build(lhs), build(rhs)),
        _ => tree,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn simplifying_keeps_the_value(tree in tree(-4..9i64), dims in [-50..50i64, -50..50], symbols in [1..9i64, 1..9]) {
        if let Some(value) = tree.evaluate(&dims, &symbols) {
            assert_eq!(build(tree).evaluate(&dims, &symbols), Some(value));
            assert_eq!(tree.simplify().evaluate(&dims, &symbols), Some(value));
            assert!(value.unsigned_abs().is_multiple_of(tree.largest_known_divisor()));
            let (lower, upper) = tree.constant_bounds(&[(Some(-50), Some(50)); 2], &[(Some(1), None); 2]);
            assert!((lower.unwrap_or(value)..=upper.unwrap_or(value)).contains(&value));
        }
    }

    #[test]
    fn huge_constants_never_wrap(tree in tree(prop::sample::select(&[i64::MIN, i64::MAX, 1 << 62, -1, 0, 2][..]))) {
        let evaluate = |expr: AffineExpr| expr.evaluate(&[0, 1], &[1, 2]);
        if let (Some(before), Some(after)) = (evaluate(tree), evaluate(build(tree).simplify())) {
            assert_eq!(before, after);
        }
    }
}
