//! Conjunctions of constraints: building them, and the questions that come down to emptiness.

use crate::system::System;
use crate::{Budget, Int, Linear, Unknown, Var};

/// The definition of a variable as a quotient, rounded down, of earlier variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Division {
    pub(crate) var: Var,
    pub(crate) dividend: Linear,
    pub(crate) divisor: Int,
}

impl Division {
    /// The variable that it defines.
    pub fn var(&self) -> Var {
        self.var
    }

    /// What is divided.
    pub fn dividend(&self) -> &Linear {
        &self.dividend
    }

    /// What it is divided by, which is positive.
    pub fn divisor(&self) -> &Int {
        &self.divisor
    }

    /// The two inequalities that say the same.
    pub(crate) fn inequalities(&self) -> [Linear; 2] {
        let remainder = self.dividend.clone() - Linear::var(self.var) * self.divisor.clone();
        [remainder.violated() + self.divisor.clone(), remainder]
    }
}

/// The integer points that satisfy some linear equalities and inequalities. Some variables may be floor divisions
/// of the others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polyhedron {
    var_count: usize,
    pub(crate) equalities: Vec<Linear>,
    pub(crate) inequalities: Vec<Linear>,
    pub(crate) divisions: Vec<Division>,
}

impl Polyhedron {
    /// All the points in `var_count` variables.
    pub fn new(var_count: usize) -> Self {
        Self { var_count, ..Self::default() }
    }

    /// The number of variables, divisions included.
    pub fn var_count(&self) -> usize {
        self.var_count
    }

    /// The expressions that are zero.
    pub fn equalities(&self) -> &[Linear] {
        &self.equalities
    }

    /// The expressions that are at least zero.
    pub fn inequalities(&self) -> &[Linear] {
        &self.inequalities
    }

    /// The variables that are divisions, in order.
    pub fn divisions(&self) -> &[Division] {
        &self.divisions
    }

    /// Adds a variable with no constraints.
    pub fn add_var(&mut self) -> Var {
        self.var_count += 1;
        self.var_count - 1
    }

    /// Adds a variable that equals `dividend / divisor`, rounded down. `divisor` must be positive.
    pub fn add_floor_div(&mut self, dividend: Linear, divisor: impl Into<Int>) -> Var {
        let (dividend, divisor) = (self.checked(dividend), divisor.into());
        assert!(divisor > Int::ZERO, "a divisor must be positive");
        let var = self.add_var();
        self.divisions.push(Division { var, dividend, divisor });
        var
    }

    /// Adds the constraint `expr == 0`.
    pub fn add_equality(&mut self, expr: Linear) {
        self.equalities.push(self.checked(expr));
    }

    /// Adds the constraint `expr >= 0`.
    pub fn add_inequality(&mut self, expr: Linear) {
        self.inequalities.push(self.checked(expr));
    }

    fn checked(&self, expr: Linear) -> Linear {
        assert!(expr.terms().last().is_none_or(|term| term.0 < self.var_count), "{expr:?} uses an unknown variable");
        expr
    }

    /// Whether `point`, which has an entry for every variable, satisfies the constraints.
    pub fn contains(&self, point: &[Int]) -> bool {
        self.all_inequalities().all(|expr| !expr.evaluate(point).is_negative())
    }

    /// Every constraint and definition, as inequalities.
    pub(crate) fn all_inequalities(&self) -> impl Iterator<Item = Linear> {
        self.stated_inequalities().chain(self.divisions.iter().flat_map(Division::inequalities))
    }

    /// Every constraint, as inequalities.
    pub(crate) fn stated_inequalities(&self) -> impl Iterator<Item = Linear> {
        let equalities = self.equalities.iter().flat_map(|expr| [expr.clone(), -expr.clone()]);
        equalities.chain(self.inequalities.iter().cloned())
    }

    /// The system of its constraints and of `extra` inequalities.
    pub(crate) fn system(
        &self,
        extra: impl IntoIterator<Item = Linear>,
        budget: &mut Budget,
    ) -> Result<System, Unknown> {
        System::new(self.var_count, self.all_inequalities().chain(extra), budget)
    }

    /// One of its points, or `None` if it has none.
    pub fn sample(&self, budget: &mut Budget) -> Result<Option<Vec<Int>>, Unknown> {
        self.system([], budget)?.sample(budget)
    }

    /// Whether it has no integer point.
    pub fn is_empty(&self, budget: &mut Budget) -> Result<bool, Unknown> {
        Ok(self.sample(budget)?.is_none())
    }

    /// Whether `expr >= 0` at all of its points.
    pub fn implies(&self, expr: &Linear, budget: &mut Budget) -> Result<bool, Unknown> {
        Ok(self.system([expr.violated()], budget)?.sample(budget)?.is_none())
    }

    /// Whether `expr == 0` at all of its points.
    pub fn implies_zero(&self, expr: &Linear, budget: &mut Budget) -> Result<bool, Unknown> {
        Ok(self.implies(expr, budget)? && self.implies(&-expr.clone(), budget)?)
    }

    /// Removes each constraint that the others imply, the later ones first. Whatever the answer, the points stay
    /// the same.
    pub fn remove_redundant(&mut self, budget: &mut Budget) -> Result<(), Unknown> {
        self.remove_implied(|set| &mut set.inequalities, Self::implies, budget)?;
        self.remove_implied(|set| &mut set.equalities, Self::implies_zero, budget)
    }

    fn remove_implied(
        &mut self,
        list: fn(&mut Self) -> &mut Vec<Linear>,
        implied: fn(&Self, &Linear, &mut Budget) -> Result<bool, Unknown>,
        budget: &mut Budget,
    ) -> Result<(), Unknown> {
        for position in (0..list(self).len()).rev() {
            let constraint = list(self).remove(position);
            let answer = implied(self, &constraint, budget);
            if answer != Ok(true) {
                list(self).insert(position, constraint);
            }
            answer?;
        }
        Ok(())
    }
}
