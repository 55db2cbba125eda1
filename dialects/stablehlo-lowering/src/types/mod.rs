//! The types that linalg and arith do not have: tuples, tokens and unsigned integers.

mod signless;
mod tuples;

pub(crate) use signless::{is_token, lowered, make_signless};
pub(crate) use tuples::flatten_tuples;
