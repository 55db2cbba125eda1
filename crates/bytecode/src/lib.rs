//! MLIR's binary form: the reader, the writer, and the interfaces through which dialects give their encodings.
//!
//! [`read()`] reads a [`Source`], [`LazyModule`] does so a function at a time, and [`encode()`] gives the bytes of an op.
//! An op's properties are encoded as its definition says, unless it implements [`OpBytecode`]. Types and attributes
//! that are not builtin are stored as text, unless their dialect implements [`DialectBytecode`].
//!
//! Both directions recurse on nesting, within the limits of the text parser. Input at those limits needs a larger stack
//! than a thread's default.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod error;
mod format;
mod interfaces;
mod properties;
mod read;
mod write;

pub use error::{Error, Result};
pub use format::{NEWEST_VERSION, is_bytecode};
pub use interfaces::{DialectBytecode, DialectVersion, OpBytecode, Origin, RetiredOp};
pub use properties::{Inline, InlineProperties};
pub use read::{Decoder, LazyModule, Source, read};
pub use write::{Encoded, Encoder, WriteOptions, encode};
