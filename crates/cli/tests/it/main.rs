//! Tests of the `terrace` command.

mod examples;
mod files;
