//! Affine expressions, maps and integer sets, as interned `Copy` handles.
//!
//! Operations recurse over an expression's tree, so whoever builds one from input bounds [`AffineExpr::depth`] and
//! [`AffineExpr::size`].
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod bounds;
mod build;
mod expr;
mod flatten;
mod map;
mod permutation;
mod print;
mod set;
mod simplify;

pub use expr::{AffineExpr, AffineExprKind, AffineOp};
pub use flatten::{Flattener, LinearForm, Local, Variable};
pub use map::AffineMap;
pub use print::NamePrinter;
pub use set::IntegerSet;
