//! Tests of integers and floats.

mod float;
mod int;
mod literal;
