//! Every query against an enumeration of the points in a small box.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrace_presburger::{Budget, Int, Linear, Optimum, Polyhedron};

const VARS: usize = 3;
const RADIUS: i64 = 4;

fn linear(vars: usize) -> impl Strategy<Value = Linear> {
    (vec(prop_oneof![-7..8i64, -1..2i64], vars), -12..13i64)
        .prop_map(|(coefficients, constant)| Linear::new(coefficients.into_iter().enumerate(), constant))
}

/// A part of the box, with one division.
fn polyhedron() -> impl Strategy<Value = Polyhedron> {
    let constraints = vec((linear(VARS + 1), prop::bool::weighted(0.15)), 0..5);
    (linear(VARS), 1..6i64, constraints).prop_map(|(dividend, divisor, constraints)| {
        let mut set = Polyhedron::new(VARS);
        for var in 0..VARS {
            set.add_inequality(Linear::var(var) + RADIUS);
            set.add_inequality(-Linear::var(var) + RADIUS);
        }
        set.add_floor_div(dividend, divisor);
        for (expr, is_equality) in constraints {
            if is_equality { set.add_equality(expr) } else { set.add_inequality(expr) }
        }
        set
    })
}

/// The points of a set in the box, with the values of its divisions.
fn points(set: &Polyhedron) -> Vec<Vec<Int>> {
    let side = 2 * RADIUS + 1;
    let point = |index: i64| {
        let mut point: Vec<Int> = (0..VARS as u32).map(|var| (index / side.pow(var) % side - RADIUS).into()).collect();
        for division in set.divisions() {
            point.push(division.dividend().evaluate(&point).floor_div(division.divisor()));
        }
        point
    };
    let satisfies = |point: &Vec<Int>| {
        set.inequalities().iter().all(|expr| !expr.evaluate(point).is_negative())
            && set.equalities().iter().all(|expr| expr.evaluate(point).is_zero())
    };
    (0..side.pow(VARS as u32)).map(point).filter(satisfies).collect()
}

fn ample() -> Budget {
    Budget::new(100_000_000)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn samples_and_optima_are_exact(set in polyhedron(), expr in linear(VARS + 1)) {
        let all = points(&set);
        let sample = set.sample(&mut ample()).unwrap();
        assert!(sample.map_or(all.is_empty(), |point| all.contains(&point)));
        let values: BTreeSet<_> = all.iter().map(|point| expr.evaluate(point)).collect();
        let optimum = |value: Option<&Int>| value.cloned().map_or(Optimum::Empty, Optimum::Attained);
        assert_eq!(set.minimize(&expr, &mut ample()), Ok(optimum(values.first())));
        assert_eq!(set.maximize(&expr, &mut ample()), Ok(optimum(values.last())));
    }

    #[test]
    fn projections_and_symbolic_bounds_hold(set in polyhedron()) {
        let all = points(&set);
        let projection = set.project_onto(&[0, 1], &mut ample()).unwrap();
        let exact = projection.is_exact();
        let shadow = projection.into_set();
        assert!(all.iter().all(|point| shadow.contains(point)));
        if exact {
            assert!(points(&shadow).iter().all(|seen| all.iter().any(|point| point[..2] == seen[..2])));
        }
        let bounds = set.symbolic_bounds(0, &[1], &mut ample()).unwrap();
        for point in &all {
            assert!(!bounds.lower().is_empty() && bounds.lower().iter().all(|bound| bound.evaluate(point) <= point[0]));
            assert!(!bounds.upper().is_empty() && bounds.upper().iter().all(|bound| bound.evaluate(point) >= point[0]));
        }
    }

    #[test]
    fn removing_redundancy_keeps_the_points(set in polyhedron(), steps in 0..5000u64) {
        let mut reduced = set.clone();
        reduced.remove_redundant(&mut Budget::new(steps)).ok();
        assert_eq!(points(&reduced), points(&set));
        assert!(reduced.sample(&mut ample()).unwrap().is_none_or(|point| set.contains(&point)));
    }
}
