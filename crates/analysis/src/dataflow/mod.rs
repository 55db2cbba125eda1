//! Facts about a program, found by iterating to a fixed point.
//!
//! A [`FlowGraph`] has one [`Edge`] for each way in which control passes between blocks, regions and functions. A
//! [`Solver`] visits ops and edges until no [`Fact`] changes, and visits one again only if a fact that it read has
//! changed. All analyses of one solver may read each other's facts.
//!
//! An analysis implements one of [`SparseForward`], [`SparseBackward`], [`DenseForward`] and [`DenseBackward`], which
//! leave it only the ops to describe, or else [`Analysis`] itself.

mod callers;
mod dense;
mod facts;
mod graph;
mod solver;
mod sparse;

pub use dense::{DenseBackward, DenseForward, Position};
pub use facts::{Fact, Facts};
pub use graph::{Edge, EdgeId, EdgeKind, FlowGraph, Target};
pub(crate) use solver::mark;
pub use solver::{Analysis, Direction, Reached, Solver, Taken, Visit};
pub use sparse::{SparseBackward, SparseForward};
