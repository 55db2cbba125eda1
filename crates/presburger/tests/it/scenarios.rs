//! Questions that analyses ask, unbounded sets, huge numbers and the budget.

use terrace_presburger::{Budget, Int, Linear, Optimum, Polyhedron, Quotient, Unknown};

fn x(var: usize) -> Linear {
    Linear::var(var)
}

fn set(vars: usize, inequalities: impl IntoIterator<Item = Linear>) -> Polyhedron {
    let mut set = Polyhedron::new(vars);
    inequalities.into_iter().for_each(|expr| set.add_inequality(expr));
    set
}

fn spell(bounds: &[Quotient]) -> Vec<String> {
    bounds.iter().map(|bound| format!("({:?}) / {}", bound.dividend(), bound.divisor())).collect()
}

#[test]
fn rational_points_do_not_count_even_in_an_unbounded_set() {
    // A parallelogram between the lattice points, swept along (1, 0, 1).
    let (u, v) = ((x(0) - x(2)) * 11 + x(1) * 13, (x(0) - x(2)) * 7 - x(1) * 9);
    let prism = set(3, [u.clone() - 27, -u + 45, v.clone() + 10, -v + 4]);
    assert_eq!(prism.is_empty(&mut Budget::default()), Ok(true));
    assert_eq!(prism.maximize(&x(2), &mut Budget::default()), Ok(Optimum::Empty));
    assert_eq!(prism.is_empty(&mut Budget::new(20)), Err(Unknown));
}

#[test]
fn a_tile_is_bounded_by_its_step_and_by_what_is_left() {
    let (size, index, extent) = (0, 1, 2);
    let tile = set(3, [x(index), -x(size) + 9, x(extent) - x(index) - x(size), -x(size) + 20]);
    assert_eq!(tile.maximize(&x(size), &mut Budget::default()), Ok(Optimum::Attained(9.into())));
    assert_eq!(tile.minimize(&x(size), &mut Budget::default()), Ok(Optimum::Unbounded));
    let bounds = tile.symbolic_bounds(size, &[extent], &mut Budget::default()).unwrap();
    assert_eq!(spell(bounds.upper()), ["(9) / 1", "(x2) / 1"]);
    assert!(bounds.lower().is_empty() && bounds.equal().is_none());
}

#[test]
fn a_division_is_recovered_as_an_equal_bound() {
    let mut set = Polyhedron::new(2);
    let quotient = set.add_floor_div(x(1) + 1, 4);
    set.add_equality(x(0) - x(quotient) - 2);
    let bounds = set.symbolic_bounds(0, &[1], &mut Budget::default()).unwrap();
    assert_eq!(spell(bounds.equal().cloned().as_slice()), ["(x1 + 9) / 4"]);
}

#[test]
fn numbers_beyond_64_bits_stay_exact() {
    let growing = set(3, [x(0) - i64::MAX, x(1) - x(0) * i64::MAX, x(2) - x(1) * 3 - 1]);
    let expected = &(&(&Int::from(i64::MAX) * &i64::MAX.into()) * &3.into()) + &Int::ONE;
    assert_eq!(growing.minimize(&x(2), &mut Budget::default()), Ok(Optimum::Attained(expected)));
}

#[test]
fn work_on_a_chain_is_linear() {
    let work = |length: usize| {
        let mut chain = set(length + 1, [x(0)]);
        (0..length).for_each(|var| chain.add_equality(x(var + 1) - x(var) - 2));
        let mut budget = Budget::default();
        assert_eq!(chain.minimize(&x(length), &mut budget).unwrap().to_i64(), Some(2 * length as i64));
        Budget::default().remaining() - budget.remaining()
    };
    assert!(work(4000) < 5 * work(1000));
}

#[test]
fn redundant_constraints_go() {
    let mut wedge = set(2, [x(0), x(1), x(0) + x(1), x(0) * 2 + 1]);
    wedge.remove_redundant(&mut Budget::default()).unwrap();
    assert_eq!(wedge.inequalities(), [x(0), x(1)]);
}

#[test]
fn two_equalities_on_the_eliminated_variables_do_not_take_turns() {
    let mut set = Polyhedron::new(4);
    set.add_equality(x(0) + x(2) * 3 + x(3) * 6);
    set.add_equality(x(1) + x(2) * 4 + x(3) * 14);
    let shadow = set.project_onto(&[0, 1], &mut Budget::new(1000)).unwrap().into_set();
    assert!(shadow.contains(&[-9, -18, 0, 0].map(Int::from)));
}
