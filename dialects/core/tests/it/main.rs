//! Tests of the Rust API of the core dialects. Their syntax and passes are tested under `tests/files`.

mod shaped;
