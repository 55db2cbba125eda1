//! Unions of polyhedra, closed under intersection and subtraction.

use crate::{Budget, Division, Int, Linear, Polyhedron, Unknown};

/// The points in a number of variables that lie in any of some polyhedra.
///
/// A piece may have further variables of its own, which need only have some value. Subtracting a piece is possible
/// only if all of those are divisions; otherwise the answer is [`Unknown`].
#[derive(Clone, Debug)]
pub struct Union {
    var_count: usize,
    pieces: Vec<Polyhedron>,
}

impl Union {
    /// The union of `pieces`, each of which has at least `var_count` variables.
    pub fn new(var_count: usize, pieces: impl IntoIterator<Item = Polyhedron>) -> Self {
        let pieces: Vec<_> = pieces.into_iter().collect();
        assert!(pieces.iter().all(|piece| piece.var_count() >= var_count), "a piece has too few variables");
        Self { var_count, pieces }
    }

    /// The number of variables that the pieces share.
    pub fn var_count(&self) -> usize {
        self.var_count
    }

    /// Its pieces, which may overlap.
    pub fn pieces(&self) -> &[Polyhedron] {
        &self.pieces
    }

    /// One of its points, or `None` if it has none.
    pub fn sample(&self, budget: &mut Budget) -> Result<Option<Vec<Int>>, Unknown> {
        let point = self.pieces.iter().find_map(|piece| piece.sample(budget).transpose()).transpose()?;
        Ok(point.map(|point| point[..self.var_count].to_vec()))
    }

    /// Whether it has no integer point.
    pub fn is_empty(&self, budget: &mut Budget) -> Result<bool, Unknown> {
        Ok(self.sample(budget)?.is_none())
    }

    /// Whether `point` is in it.
    pub fn contains(&self, point: &[Int], budget: &mut Budget) -> Result<bool, Unknown> {
        let mut single = Polyhedron::new(self.var_count);
        point.iter().enumerate().for_each(|(var, value)| single.add_equality(Linear::var(var) - value.clone()));
        Ok(!self.intersect(&Self::new(self.var_count, [single]), budget)?.pieces.is_empty())
    }

    fn pieces_of<'a>(&self, other: &'a Self) -> &'a [Polyhedron] {
        assert_eq!(self.var_count, other.var_count, "the sets differ in their variables");
        &other.pieces
    }

    /// The points in either set.
    pub fn union(&self, other: &Self) -> Self {
        Self { var_count: self.var_count, pieces: [&self.pieces, self.pieces_of(other)].concat() }
    }

    /// The points in both sets, with no empty piece.
    pub fn intersect(&self, other: &Self, budget: &mut Budget) -> Result<Self, Unknown> {
        let mut pieces = Vec::new();
        for ours in &self.pieces {
            for theirs in self.pieces_of(other) {
                let (mut both, constraints) = self.align(ours, theirs);
                both.inequalities.extend(constraints);
                if !both.is_empty(budget)? {
                    pieces.push(both);
                }
            }
        }
        Ok(Self { var_count: self.var_count, pieces })
    }

    /// The points that are not in `other`.
    pub fn subtract(&self, other: &Self, budget: &mut Budget) -> Result<Self, Unknown> {
        let mut pieces = self.pieces.clone();
        for theirs in self.pieces_of(other) {
            for ours in std::mem::take(&mut pieces) {
                pieces.extend(self.subtract_piece(ours, theirs, budget)?);
            }
        }
        Ok(Self { var_count: self.var_count, pieces })
    }

    /// The points that are not in it.
    pub fn complement(&self, budget: &mut Budget) -> Result<Self, Unknown> {
        Self::new(self.var_count, [Polyhedron::new(self.var_count)]).subtract(self, budget)
    }

    /// Whether all of its points are in `other`.
    pub fn is_subset(&self, other: &Self, budget: &mut Budget) -> Result<bool, Unknown> {
        self.subtract(other, budget)?.is_empty(budget)
    }

    /// Whether it has the same points as `other`.
    pub fn is_equal(&self, other: &Self, budget: &mut Budget) -> Result<bool, Unknown> {
        Ok(self.is_subset(other, budget)? && other.is_subset(self, budget)?)
    }

    /// Splits `ours` by the first constraint of `theirs` that a point violates.
    fn subtract_piece(
        &self,
        ours: Polyhedron,
        theirs: &Polyhedron,
        budget: &mut Budget,
    ) -> Result<Vec<Polyhedron>, Unknown> {
        let (mut inside, constraints) = self.align(&ours, theirs);
        if inside.system(constraints.iter().cloned(), budget)?.sample(budget)?.is_none() {
            return Ok(vec![ours]);
        }
        let defined = theirs.divisions.iter().filter(|division| division.var >= self.var_count).count();
        if self.var_count + defined < theirs.var_count() {
            return Err(Unknown);
        }
        let mut outside = Vec::new();
        for constraint in constraints {
            if !inside.implies(&constraint, budget)? {
                let mut piece = inside.clone();
                piece.add_inequality(constraint.violated());
                outside.push(piece);
                inside.add_inequality(constraint);
            }
        }
        Ok(outside)
    }

    /// `ours` with the further variables of `theirs` added, and the inequalities of `theirs` in those terms.
    fn align(&self, ours: &Polyhedron, theirs: &Polyhedron) -> (Polyhedron, Vec<Linear>) {
        let (shared, own) = theirs.divisions.split_at(theirs.divisions.partition_point(|it| it.var < self.var_count));
        let mut own = own.iter().peekable();
        let mut both = ours.clone();
        let mut names: Vec<_> = (0..self.var_count).collect();
        for var in self.var_count..theirs.var_count() {
            let Some(division) = own.next_if(|division| division.var == var) else {
                names.push(both.add_var());
                continue;
            };
            let dividend = division.dividend.rename(|var| names[var]);
            let same = ours.divisions.iter().find(|it| it.dividend == dividend && it.divisor == division.divisor);
            names.push(same.map_or_else(|| both.add_floor_div(dividend, division.divisor.clone()), Division::var));
        }
        let constraints = theirs.stated_inequalities().chain(shared.iter().flat_map(Division::inequalities));
        (both, constraints.map(|expr| expr.rename(|var| names[var])).collect())
    }
}
