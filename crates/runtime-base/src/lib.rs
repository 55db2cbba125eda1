//! What serves compiled and interpreted programs alike, so that both compute and print the same.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod array;
mod layout;
mod math;
mod number;
mod stack;
mod utility;

pub use array::Array;
pub use layout::{Extents, Layout, Lifetime};
pub use math::MathFunction;
pub use number::{NumberKind, scientific, storage_size};
pub use stack::{STACK_RESERVE, STACK_SIZE, StackLimit, on_large_stack};
pub use utility::{Argument, Parameter, Utility};
