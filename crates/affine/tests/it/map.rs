//! Composition, permutations and sets.

use terrace_affine::{AffineExpr, AffineMap, IntegerSet};

#[test]
fn composition_puts_the_outer_symbols_first() {
    let (d0, d1, s0) = (AffineExpr::dim(0), AffineExpr::dim(1), AffineExpr::symbol(0));
    let composed = AffineMap::infer(&[d0 + s0, d1]).compose(AffineMap::infer(&[d0 * 2, d0 - s0]));
    assert_eq!(composed.to_string(), "(d0)[s0, s1] -> (d0 * 2 + s0, d0 - s1)");
    assert_eq!(composed.evaluate(&[5, 1, 2]), Some(vec![11, 3]));
    assert_eq!(composed.evaluate(&[i64::MAX, 1, 2]), None);
}

#[test]
fn a_permutation_and_its_inverse_cancel() {
    let map = AffineMap::permutation(&[2, 0, 1]);
    assert!(map.is_permutation() && !map.is_identity());
    assert_eq!(map.inverse_permutation().unwrap().compose(map), AffineMap::identity(3));
    assert_eq!(map.permute(&['a', 'b', 'c']), Some(vec!['c', 'a', 'b']));
}

#[test]
fn a_projection_has_only_a_broadcasting_inverse() {
    let map = AffineMap::minor_identity(3, 2);
    assert!(map.is_minor_identity() && map.is_projected_permutation(false));
    assert_eq!(map.inverse_permutation(), None);
    assert_eq!(map.inverse_with_broadcasting().to_string(), "(d0, d1) -> (0, d0, d1)");
    let broadcast = map.insert_result(0, 0.into());
    assert!(broadcast.is_minor_identity_with_broadcasting() && !broadcast.is_projected_permutation(false));
    assert!(!AffineMap::projection(2, [1, 1]).is_projected_permutation(true));
}

#[test]
fn unused_inputs_can_be_removed() {
    let map = AffineMap::new(3, 2, &[AffineExpr::dim(2) + AffineExpr::symbol(1), AffineExpr::dim(0)]);
    assert_eq!(map.compress_unused_dims().compress_unused_symbols().to_string(), "(d0, d1)[s0] -> (d1 + s0, d0)");
}

#[test]
fn a_set_holds_the_points_that_meet_every_constraint() {
    let d0 = AffineExpr::dim(0);
    let set = IntegerSet::new(1, 0, &[d0 - 3, d0 % 2], &[false, true]);
    assert_eq!(set.to_string(), "(d0) : (d0 - 3 >= 0, d0 mod 2 == 0)");
    assert_eq!([2, 4, 5].map(|value| set.contains(&[value]).unwrap()), [false, true, false]);
}
