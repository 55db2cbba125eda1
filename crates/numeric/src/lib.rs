//! Integers of any width and floats of any format, with exactly specified arithmetic.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod float;
mod int;

pub use float::{ApFloat, FloatFormat, Rounding, Specials, Status};
pub use int::ApInt;
pub use num_bigint::BigInt;
