//! Projection: eliminating some variables and keeping the constraints that this leaves on the others.

use crate::system::{Shadow, Step};
use crate::{Budget, Polyhedron, Unknown, Var};

/// The result of [`Polyhedron::project_onto`].
#[derive(Clone, Debug)]
pub struct Projection {
    set: Polyhedron,
    exact: bool,
}

impl Projection {
    /// A set that holds every projected point. Variables keep their positions; those eliminated are unconstrained.
    pub fn into_set(self) -> Polyhedron {
        self.set
    }

    /// Whether the set is known to hold nothing else. The even numbers, for one, project to all numbers.
    pub fn is_exact(&self) -> bool {
        self.exact
    }
}

impl Polyhedron {
    /// Eliminates every variable but those in `kept`.
    pub fn project_onto(&self, kept: &[Var], budget: &mut Budget) -> Result<Projection, Unknown> {
        let mut system = self.system([], budget)?;
        kept.iter().for_each(|&var| system.keep(var));
        let mut exact = true;
        while let Some(step) = system.step(budget)? {
            if let Step::Isolated(bounds) = step {
                exact &= bounds.are_exact();
                system.add_shadow(&bounds, Shadow::Real, budget)?;
            }
        }
        exact |= system.is_contradictory();
        Ok(Projection { set: system.into_polyhedron(), exact })
    }
}
