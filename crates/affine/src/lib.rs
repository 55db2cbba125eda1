//! Affine expressions, maps and integer sets, as interned `Copy` handles.
//!
//! Operations recurse over an expression's tree, so whoever builds one from input bounds [`AffineExpr::depth`] and
//! [`AffineExpr::size`].
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod build;
mod expr;
mod map;
mod permutation;
mod print;
mod set;

pub use expr::{AffineExpr, AffineExprKind, AffineOp};
pub use map::AffineMap;
pub use print::NamePrinter;
pub use set::IntegerSet;
