//! The interface by which an op takes part in `--one-shot-bufferize`.

pub use terrace_dialects_bufferization::one_shot::{Alias, Analysis, BufferTypes, Bufferizable, Bufferizer, Facts};
