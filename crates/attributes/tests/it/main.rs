//! Types, attributes and locations through their public interface.

mod attributes;
mod elements;
mod locations;
mod printer;
mod types;

/// Checks how a value prints.
#[track_caller]
fn prints(value: impl std::fmt::Display, expected: &str) {
    assert_eq!(value.to_string(), expected);
}
