//! The memref dialect, once `--expand-strided-metadata` has spelt out its slices and reshapes.

mod access;
mod allocation;
mod descriptor;
mod views;

pub use access::hints;
pub use allocation::inline_alloca_scope;
pub use descriptor::{Ranked, Unranked, View, field_positions, pointer_into};

use crate::patterns::Patterns;

pub fn populate(patterns: &mut Patterns) {
    access::populate(patterns);
    allocation::populate(patterns);
    views::populate(patterns);
}
