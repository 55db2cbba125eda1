//! Bounds of an expression by numbers, and of a variable by other variables.

use crate::{Budget, Int, Linear, Polyhedron, Unknown, Var};

/// The least or greatest value of an expression over a set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Optimum {
    /// The set has no points.
    Empty,
    /// There is no such value.
    Unbounded,
    /// The value, which some point attains.
    Attained(Int),
    /// A bound that holds, though the budget ran out before it was shown to be attained.
    Bound(Int),
}

impl Optimum {
    /// The closed bound, if there is one and it fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self {
            Self::Attained(value) | Self::Bound(value) => value.to_i64(),
            Self::Empty | Self::Unbounded => None,
        }
    }
}

/// A linear expression divided by a positive number and rounded down.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quotient {
    dividend: Linear,
    divisor: Int,
}

impl Quotient {
    /// What is divided.
    pub fn dividend(&self) -> &Linear {
        &self.dividend
    }

    /// What it is divided by; often one.
    pub fn divisor(&self) -> &Int {
        &self.divisor
    }

    /// Its value at `point`.
    pub fn evaluate(&self, point: &[Int]) -> Int {
        self.dividend.evaluate(point).floor_div(&self.divisor)
    }
}

/// Closed bounds of a variable in terms of others. All of them hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SymbolicBounds {
    lower: Vec<Quotient>,
    upper: Vec<Quotient>,
    equal: Option<Quotient>,
}

impl SymbolicBounds {
    /// The values that it is at least.
    pub fn lower(&self) -> &[Quotient] {
        &self.lower
    }

    /// The values that it is at most.
    pub fn upper(&self) -> &[Quotient] {
        &self.upper
    }

    /// The value that it equals, if one was found. That is then its only lower and upper bound too.
    pub fn equal(&self) -> Option<&Quotient> {
        self.equal.as_ref()
    }

    /// The bounds that the constraints of `set` put on `var` directly.
    fn read(set: &Polyhedron, var: Var) -> Self {
        let mut bounds = Self::default();
        for expr in set.stated_inequalities() {
            let coefficient = expr.coefficient(var);
            let (rest, divisor) = (expr.without(var), coefficient.abs());
            if coefficient.is_negative() {
                bounds.upper.push(Quotient { dividend: rest, divisor });
            } else if !coefficient.is_zero() {
                bounds.lower.push(Quotient { dividend: rest.violated() + coefficient, divisor });
            }
        }
        bounds
    }

    /// An upper bound that is never above one of the lower bounds.
    fn find_equal(&self) -> Option<&Quotient> {
        let meets = |upper: &Quotient, lower: &Quotient| {
            upper.divisor == lower.divisor
                && upper.dividend.terms() == lower.dividend.terms()
                && upper.dividend.constant() <= lower.dividend.constant()
        };
        self.upper.iter().find(|upper| self.lower.iter().any(|lower| meets(upper, lower)))
    }
}

impl Polyhedron {
    /// The least value of `expr` at an integer point.
    pub fn minimize(&self, expr: &Linear, budget: &mut Budget) -> Result<Optimum, Unknown> {
        let Some(mut least) = self.relaxed_minimum(expr, budget)? else {
            return Ok(if self.is_empty(budget)? { Optimum::Empty } else { Optimum::Unbounded });
        };
        Ok(match self.raise_to_minimum(expr, &mut least, budget) {
            Ok(true) => Optimum::Attained(least),
            Ok(false) => Optimum::Empty,
            Err(Unknown) => Optimum::Bound(least),
        })
    }

    /// The greatest value of `expr` at an integer point.
    pub fn maximize(&self, expr: &Linear, budget: &mut Budget) -> Result<Optimum, Unknown> {
        Ok(match self.minimize(&-expr.clone(), budget)? {
            Optimum::Attained(value) => Optimum::Attained(-&value),
            Optimum::Bound(value) => Optimum::Bound(-&value),
            other => other,
        })
    }

    /// A lower bound of `expr` found by projection. There is one unless the set is empty or `expr` is unbounded.
    fn relaxed_minimum(&self, expr: &Linear, budget: &mut Budget) -> Result<Option<Int>, Unknown> {
        let mut set = self.clone();
        let above = set.add_var();
        set.add_inequality(Linear::var(above) - expr.clone());
        let range = set.project_onto(&[above], budget)?.into_set();
        Ok(SymbolicBounds::read(&range, above).lower.iter().map(|bound| bound.evaluate(&[])).max())
    }

    /// Raises the lower bound `least` to the minimum by bisection, and says whether there is any point.
    fn raise_to_minimum(&self, expr: &Linear, least: &mut Int, budget: &mut Budget) -> Result<bool, Unknown> {
        let Some(point) = self.sample(budget)? else { return Ok(false) };
        let mut best = expr.evaluate(&point);
        // The first bound is usually attained already.
        let mut limit = least.clone();
        while *least < best {
            match self.system([-expr.clone() + limit.clone()], budget)?.sample(budget)? {
                Some(point) => best = expr.evaluate(&point),
                None => *least = &limit + &Int::ONE,
            }
            limit = (&*least + &best).floor_div(&2.into());
        }
        Ok(true)
    }

    /// The bounds of `var` in terms of the variables `inputs`, without redundant ones. There are none if the set
    /// turns out to be empty. To get bounds that use a division, as `x mod 4` does, list it among the inputs.
    pub fn symbolic_bounds(&self, var: Var, inputs: &[Var], budget: &mut Budget) -> Result<SymbolicBounds, Unknown> {
        let mut set = self.project_onto(&[inputs, &[var]].concat(), budget)?.into_set();
        if let Some(value) = SymbolicBounds::read(&set, var).find_equal().cloned() {
            return Ok(SymbolicBounds { lower: vec![value.clone()], upper: vec![value.clone()], equal: Some(value) });
        }
        // Running out of budget here only leaves redundant bounds.
        set.remove_redundant(budget).ok();
        Ok(SymbolicBounds::read(&set, var))
    }
}
