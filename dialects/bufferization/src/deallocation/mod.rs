//! Freeing buffers automatically. Each block owns some buffers, as `i1` values tell at run time, and at its end frees
//! those that it does not pass on. A function owns none of its arguments, and its caller owns all of its results.

mod liveness;
mod lower;
mod ownership;
mod simplify;

pub(crate) use lower::{lower_clones, lower_deallocations};
pub(crate) use ownership::insert_deallocations;
pub(crate) use simplify::simplify_deallocations;
