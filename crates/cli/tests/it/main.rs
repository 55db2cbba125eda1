//! Tests of the `terrace` command.

mod examples;
mod files;
#[cfg(unix)]
mod streams;
