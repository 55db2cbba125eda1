//! Small random changes to a sample.

mod bytes;
mod text;

pub use bytes::mutate_bytes;
pub use text::{NUMBERS, mutate_text};

/// One of `items`, which must not be empty.
pub fn pick<'a, T>(rng: &mut fastrand::Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}
