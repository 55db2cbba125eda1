//! MLIR's bytecode, and the interfaces by which a dialect chooses its encodings.
//!
//! ```
//! use terrace::bytecode::{Source, WriteOptions, encode, read};
//! use terrace::ir::Ir;
//!
//! let mut ir = Ir::new(terrace::default_context());
//! let module = terrace::text::parse(&mut ir, terrace::text::Source::new("func.func private @f()", "f.mlir"))?;
//! let bytes = encode(&ir, module, &WriteOptions::default())?.to_vec();
//! let copy = read(&mut ir, Source::new(bytes, "f.mlirbc"))?;
//! assert!(copy.find_symbol(&ir, "f".into()).is_some());
//! # Ok::<(), terrace::ir::Diagnostic>(())
//! ```

pub use terrace_bytecode::{
    Decoder, DialectBytecode, DialectVersion, Encoded, Encoder, Error, Inline, InlineProperties, LazyModule,
    NEWEST_VERSION, OpBytecode, Origin, Result, RetiredOp, Source, WriteOptions, encode, is_bytecode, read,
};
