//! Finding an integer point, or proving that there is none, by Pugh's Omega test.

use crate::system::{Bounds, Shadow, Step, System};
use crate::{Budget, Int, Linear, Unknown};

/// The most inexact eliminations that may be under way at once, which bounds the recursion.
const MAX_DEPTH: usize = 256;

type Sample = Result<Option<Vec<Int>>, Unknown>;

impl System {
    /// One of its points, or `None` if it has none.
    pub fn sample(self, budget: &mut Budget) -> Sample {
        search(self, 0, budget)
    }
}

/// Eliminates variables while that is exact, solves what is left, and then gives them values in reverse order.
fn search(mut system: System, depth: usize, budget: &mut Budget) -> Sample {
    let mut steps = Vec::new();
    let found = loop {
        match system.step(budget)? {
            None => break (!system.is_contradictory()).then(|| vec![Int::ZERO; system.var_count()]),
            Some(Step::Isolated(bounds)) if !bounds.are_exact() => break branch(system, &bounds, depth + 1, budget)?,
            Some(step) => {
                if let Step::Isolated(bounds) = &step {
                    system.add_shadow(bounds, Shadow::Real, budget)?;
                }
                steps.push(step);
            }
        }
    };
    Ok(found.map(|point| steps.iter().rev().fold(point, undo)))
}

fn undo(mut point: Vec<Int>, step: &Step) -> Vec<Int> {
    match step {
        Step::Replaced(var, value) => {
            point[*var] = value.evaluate(&point);
            point
        }
        Step::Isolated(bounds) => extend(point, bounds).expect("the elimination was exact"),
    }
}

/// Gives the bounded variable the value nearest to zero that its bounds allow, if they allow any.
fn extend(mut point: Vec<Int>, bounds: &Bounds) -> Option<Vec<Int>> {
    point[bounds.var] = Int::ZERO;
    let room = |bound: &Linear| bound.evaluate(&point).floor_div(&bound.coefficient(bounds.var).abs());
    let least = bounds.lower.iter().map(|bound| -&room(bound)).max();
    let most = bounds.upper.iter().map(room).min();
    let value = most.into_iter().fold(least.iter().cloned().fold(Int::ZERO, Int::max), Int::min);
    if least.is_some_and(|least| value < least) {
        return None;
    }
    point[bounds.var] = value;
    Some(point)
}

/// Solves `rest` together with the `bounds` of a variable that cannot be eliminated exactly.
fn branch(mut rest: System, bounds: &Bounds, depth: usize, budget: &mut Budget) -> Sample {
    if depth > MAX_DEPTH {
        return Err(Unknown);
    }
    let sample_shadow = |shadow, budget: &mut Budget| {
        let mut system = rest.fork(budget)?;
        system.add_shadow(bounds, shadow, budget)?;
        search(system, depth, budget)
    };
    let Some(point) = sample_shadow(Shadow::Real, budget)? else { return Ok(None) };
    if let Some(point) = extend(point, bounds) {
        return Ok(Some(point));
    }
    if let Some(point) = sample_shadow(Shadow::Dark, budget)? {
        return Ok(extend(point, bounds));
    }
    bounds.lower.iter().chain(&bounds.upper).try_for_each(|bound| rest.add(bound.clone(), budget))?;
    for (expr, last) in splinters(&rest, bounds) {
        let mut value = Int::ZERO;
        while value <= last {
            let mut system = rest.fork(budget)?;
            system.add(expr.clone() - value.clone(), budget)?;
            system.add(-expr.clone() + value.clone(), budget)?;
            if let Some(point) = search(system, depth, budget)? {
                return Ok(Some(point));
            }
            value = &value + &Int::ONE;
        }
    }
    Ok(None)
}

/// Expressions, each with a limit, such that at any point outside the dark shadow one of them is between zero and
/// its limit. Such a point lies close to a lower bound, and also close to an upper one; we take the fewest cases.
fn splinters(system: &System, bounds: &Bounds) -> Vec<(Linear, Int)> {
    let scale = |bound: &Linear| bound.coefficient(bounds.var).abs();
    let near = |side: &[Linear], opposite: &[Linear]| -> Vec<_> {
        let largest = opposite.iter().map(scale).fold(Int::ONE, Int::max);
        let limit = |scale: Int| &(&scale - &scale.ceil_div(&largest)) - &Int::ONE;
        side.iter().map(|bound| (bound.clone(), limit(scale(bound)))).collect()
    };
    let choices = [near(&bounds.lower, &bounds.upper), near(&bounds.upper, &bounds.lower)];
    let count = |cases: &Vec<(Linear, Int)>| cases.iter().fold(Int::ZERO, |sum, case| &(&sum + &case.1) + &Int::ONE);
    choices.into_iter().chain(system.narrowest_row().map(|row| vec![row])).min_by_key(count).unwrap_or_default()
}
