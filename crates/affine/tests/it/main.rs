//! Tests of affine expressions, maps and sets.

mod expr;
mod map;
