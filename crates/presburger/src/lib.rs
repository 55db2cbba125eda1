//! Exact reasoning about sets of integer points that linear constraints and floor divisions describe.
//!
//! A [`Polyhedron`] is a conjunction of constraints. Arithmetic never overflows.
//! The questions are NP-hard, so each takes a [`Budget`] and answers [`Unknown`] once that is spent.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod bounds;
mod budget;
mod int;
mod linear;
mod polyhedron;
mod project;
mod sample;
mod system;

pub use bounds::{Optimum, Quotient, SymbolicBounds};
pub use budget::{Budget, Unknown};
pub use int::Int;
pub use linear::{Linear, Var};
pub use polyhedron::{Division, Polyhedron};
pub use project::Projection;
