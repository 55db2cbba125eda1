//! The working form of a polyhedron, from which variables are eliminated one at a time.
//!
//! Constraints with parallel terms share a row, which holds their tightest lower and upper limits; that finds
//! duplicates, equalities and contradictions as they arise. An elimination touches only the rows of its variable.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::{Budget, Int, Linear, Polyhedron, Unknown, Var};

/// The closed limits on a row's terms. A row with neither has been removed.
#[derive(Clone, Default)]
struct Limits {
    lower: Option<Int>,
    upper: Option<Int>,
}

impl Limits {
    fn is_equality(&self) -> bool {
        self.lower.is_some() && self.lower == self.upper
    }

    /// The inequalities that limit `terms`.
    fn inequalities(self, terms: &Linear) -> impl Iterator<Item = Linear> + use<> {
        let lower = self.lower.map(|limit| terms.clone() - limit);
        lower.into_iter().chain(self.upper.map(|limit| -terms.clone() + limit))
    }
}

/// How the constraints bound one variable. The counts are of its lower bounds and then its upper bounds.
#[derive(Clone, Default)]
struct Column {
    /// The rows that use it, removed ones included.
    rows: Vec<usize>,
    bounds: [isize; 2],
    /// The bounds in which its coefficient is not 1 or -1.
    scaled_bounds: [isize; 2],
    kept: bool,
    /// Whether an equality gives a multiple of it in terms of kept and pinned variables.
    pinned: bool,
    changed: bool,
}

/// Whether eliminating a variable may be inexact, and by how many constraints it grows the system.
type Cost = (bool, isize);

impl Column {
    fn cost(&self) -> Option<Cost> {
        let [lower, upper] = self.bounds;
        let inexact = self.scaled_bounds.iter().all(|&count| count > 0);
        (!self.kept && lower + upper > 0).then_some((inexact, lower * upper - lower - upper))
    }
}

/// The inequalities in which a variable has a positive coefficient, and those in which it has a negative one.
pub(crate) struct Bounds {
    pub var: Var,
    pub lower: Vec<Linear>,
    pub upper: Vec<Linear>,
}

impl Bounds {
    /// Whether an integer lies between the bounds wherever a rational does, because one side has no fractions.
    pub fn are_exact(&self) -> bool {
        [&self.lower, &self.upper].iter().any(|side| side.iter().all(|bound| bound.coefficient(self.var).is_unit()))
    }
}

/// What is left of a set once a variable is eliminated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shadow {
    /// The points with a rational value between the bounds: all that have an integer one, and perhaps more.
    Real,
    /// The points whose bounds are so far apart that an integer must lie between them: perhaps not all.
    Dark,
}

/// One variable's removal, with what is needed to recover its value.
pub(crate) enum Step {
    /// The variable was replaced by an expression, which may use a new variable at the same position.
    Replaced(Var, Linear),
    /// The variable's bounds were taken out. Adding their [`Shadow`] completes the step.
    Isolated(Bounds),
}

pub(crate) struct System {
    /// Keyed by terms with no common factor, the first of which is positive.
    rows: IndexMap<Linear, Limits, FxBuildHasher>,
    columns: Vec<Column>,
    /// Rows that have become equalities and are yet to be solved.
    equalities: Vec<usize>,
    /// The variables whose cost has changed since it was queued.
    changed: Vec<Var>,
    /// The variables by cost. An entry whose cost is out of date is skipped.
    queue: BinaryHeap<Reverse<(Cost, Var)>>,
    contradictory: bool,
}

impl System {
    pub fn new(
        var_count: usize,
        inequalities: impl IntoIterator<Item = Linear>,
        budget: &mut Budget,
    ) -> Result<Self, Unknown> {
        budget.spend(var_count + 1)?;
        let mut system = Self {
            rows: IndexMap::default(),
            columns: vec![Column::default(); var_count],
            equalities: Vec::new(),
            changed: Vec::new(),
            queue: BinaryHeap::new(),
            contradictory: false,
        };
        inequalities.into_iter().try_for_each(|expr| system.add(expr, budget))?;
        Ok(system)
    }

    /// A copy without the removed rows, in which no variable is kept.
    pub fn fork(&self, budget: &mut Budget) -> Result<Self, Unknown> {
        Self::new(
            self.var_count(),
            self.rows.iter().flat_map(|(terms, limits)| limits.clone().inequalities(terms)),
            budget,
        )
    }

    pub fn var_count(&self) -> usize {
        self.columns.len()
    }

    /// Whether it has been found to have no points.
    pub fn is_contradictory(&self) -> bool {
        self.contradictory
    }

    /// Exempts `var` from elimination.
    pub fn keep(&mut self, var: Var) {
        self.columns[var].kept = true;
    }

    /// Adds `expr >= 0`, tightened to the integers.
    pub fn add(&mut self, expr: Linear, budget: &mut Budget) -> Result<(), Unknown> {
        budget.spend(expr.cost())?;
        let Some((_, first)) = expr.terms().first() else {
            self.contradictory |= expr.constant().is_negative();
            return Ok(());
        };
        let (is_upper, content) = (first.is_negative(), expr.content());
        let tight = if content.is_unit() { expr } else { expr.map_values(|value| value.floor_div(&content)) };
        let (terms, constant) = tight.split_constant();
        let row = self.row_of(if is_upper { -terms } else { terms });
        let mut limits = self.rows[row].clone();
        if is_upper {
            limits.upper = limits.upper.into_iter().chain([constant]).min();
        } else {
            limits.lower = limits.lower.max(Some(-&constant));
        }
        self.contradictory |= limits.upper.is_some() && limits.lower > limits.upper;
        if limits.is_equality() && !self.rows[row].is_equality() {
            self.equalities.push(row);
        }
        self.set_limits(row, limits);
        Ok(())
    }

    fn row_of(&mut self, terms: Linear) -> usize {
        let entry = self.rows.entry(terms);
        let row = entry.index();
        if let indexmap::map::Entry::Vacant(vacant) = entry {
            vacant.key().terms().iter().for_each(|(var, _)| self.columns[*var].rows.push(row));
            vacant.insert(Limits::default());
        }
        row
    }

    /// Replaces a row's limits, keeping the columns' counts true, and returns the old ones.
    fn set_limits(&mut self, row: usize, new: Limits) -> Limits {
        let (terms, limits) = self.rows.get_index_mut(row).expect("rows are never removed");
        let growth = |new: &Option<Int>, old: &Option<Int>| isize::from(new.is_some()) - isize::from(old.is_some());
        let growths = [growth(&new.lower, &limits.lower), growth(&new.upper, &limits.upper)];
        for (var, coefficient) in terms.terms() {
            let column = &mut self.columns[*var];
            for (limit, growth) in growths.into_iter().enumerate() {
                let side = limit ^ usize::from(coefficient.is_negative());
                column.bounds[side] += growth;
                column.scaled_bounds[side] += if coefficient.is_unit() { 0 } else { growth };
            }
            if !std::mem::replace(&mut column.changed, true) {
                self.changed.push(*var);
            }
        }
        std::mem::replace(limits, new)
    }

    /// Removes and returns the inequalities that use `var`.
    fn take_uses(&mut self, var: Var) -> Vec<Linear> {
        let mut uses = Vec::new();
        for position in 0..self.columns[var].rows.len() {
            let row = self.columns[var].rows[position];
            if self.rows[row].lower.is_some() || self.rows[row].upper.is_some() {
                uses.extend(self.set_limits(row, Limits::default()).inequalities(self.terms(row)));
            }
        }
        uses
    }

    fn terms(&self, row: usize) -> &Linear {
        self.rows.get_index(row).expect("rows are never removed").0
    }

    /// Takes the next step of eliminating the variables that are not kept, or none if that is done or moot.
    pub fn step(&mut self, budget: &mut Budget) -> Result<Option<Step>, Unknown> {
        if self.contradictory {
            return Ok(None);
        }
        while let Some(row) = self.equalities.pop() {
            if let Some((var, value)) = self.solve_equality(row) {
                self.replace(var, &value, budget)?;
                return Ok(Some(Step::Replaced(var, value)));
            }
        }
        Ok(self.cheapest_var().map(|var| {
            let (upper, lower) =
                self.take_uses(var).into_iter().partition(|bound| bound.coefficient(var).is_negative());
            Step::Isolated(Bounds { var, lower, upper })
        }))
    }

    /// A replacement that removes the equality in `row`, or else shrinks its coefficients as a step of Euclid's
    /// algorithm does. Either maps integer points one to one.
    ///
    /// Where that leaves a multiple of one variable, it is pinned: further such steps, for other equalities, would undo
    /// this one's, and the two would take turns without end.
    fn solve_equality(&mut self, row: usize) -> Option<(Var, Linear)> {
        let value = self.rows[row].lower.clone().filter(|_| self.rows[row].is_equality())?;
        let free = self.terms(row).terms().iter().filter(|(var, factor)| {
            let Column { kept, pinned, .. } = self.columns[*var];
            !kept && (!pinned || factor.is_unit())
        });
        let (var, pivot) = free.clone().min_by_key(|(var, factor)| (factor.abs(), self.columns[*var].rows.len()))?;
        let rest = self.terms(row).clone().without(*var) - value;
        if pivot.is_unit() {
            return Some((*var, rest * -pivot));
        }
        let var = *var;
        if free.count() > 1 {
            return Some((var, Linear::var(var) - rest.map_values(|value| value.floor_div(pivot))));
        }
        self.columns[var].pinned = true;
        None
    }

    fn replace(&mut self, var: Var, value: &Linear, budget: &mut Budget) -> Result<(), Unknown> {
        let change = value.clone() - Linear::var(var);
        budget.spend(self.columns[var].rows.len())?;
        for expr in self.take_uses(var) {
            self.add(expr.combine(&Int::ONE, &change, &expr.coefficient(var)), budget)?;
        }
        Ok(())
    }

    fn cheapest_var(&mut self) -> Option<Var> {
        for var in self.changed.drain(..) {
            self.columns[var].changed = false;
            self.queue.extend(self.columns[var].cost().map(|cost| Reverse((cost, var))));
        }
        let mut entries = std::iter::from_fn(|| self.queue.pop());
        entries.find_map(|Reverse((cost, var))| (self.columns[var].cost() == Some(cost)).then_some(var))
    }

    /// Adds that each lower bound is below each upper bound: Fourier-Motzkin elimination.
    pub fn add_shadow(&mut self, bounds: &Bounds, shadow: Shadow, budget: &mut Budget) -> Result<(), Unknown> {
        for lower in &bounds.lower {
            for upper in &bounds.upper {
                let (a, b) = (lower.coefficient(bounds.var), upper.coefficient(bounds.var).abs());
                let margin = if shadow == Shadow::Dark { &(&a - &Int::ONE) * &(&b - &Int::ONE) } else { Int::ZERO };
                self.add(lower.combine(&b, upper, &a) - margin, budget)?;
            }
        }
        Ok(())
    }

    /// The row with the fewest values, as an expression that runs from zero to the number returned with it.
    pub fn narrowest_row(&self) -> Option<(Linear, Int)> {
        let spans = self.rows.iter().filter_map(|(terms, limits)| {
            let lower = limits.lower.as_ref()?;
            Some((terms, lower, limits.upper.as_ref()? - lower))
        });
        spans.min_by(|a, b| a.2.cmp(&b.2)).map(|(terms, lower, span)| (terms.clone() - lower.clone(), span))
    }

    pub fn into_polyhedron(self) -> Polyhedron {
        let mut set = Polyhedron::new(self.var_count());
        if self.contradictory {
            set.add_equality(1.into());
            return set;
        }
        for (terms, limits) in self.rows {
            if limits.is_equality() {
                set.equalities.extend(limits.inequalities(&terms).next());
            } else {
                set.inequalities.extend(limits.inequalities(&terms));
            }
        }
        set
    }
}
