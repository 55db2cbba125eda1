//! Rewrites small programs, and checks on every input that the result refines the original.

mod checker;
mod expansions;
mod floats;
mod integers;
mod semantics;
