//! How ops and dialects take part in bytecode.

use std::fmt;

use terrace_ir::{Attribute, Context, Diagnostic, DialectDef, Ir, Name, Op, OpDef, OpState, Rewriter, Type, interface};

use crate::{Decoder, Encoder, Result};

/// An op's own encoding of its properties. It is used from bytecode version 5 on.
pub trait OpBytecode: Send + Sync {
    /// Sets the properties of `state` from what [`write_properties`](Self::write_properties) wrote.
    fn read_properties(&self, decoder: &mut Decoder, state: &mut OpState) -> Result;

    /// Writes the properties of `op`.
    fn write_properties(&self, encoder: &mut Encoder, ir: &Ir, op: Op) -> Result;
}
interface!(OpBytecode);

/// A dialect's own encodings of its types and attributes, and how it upgrades files that record an older
/// [version](DialectDef::version) of it.
pub trait DialectBytecode: Send + Sync {
    /// Says why a file from `origin` cannot be read, for a dialect whose version is told in some way of its own.
    fn refusal(&self, _origin: Origin) -> Option<String> {
        None
    }

    /// How to read the op that a file calls `name`, less the dialect's prefix, if no definition has that name.
    fn retired_op(&self, _name: &str) -> Option<Box<dyn RetiredOp>> {
        None
    }

    /// Reads what [`write_attribute`](Self::write_attribute) wrote. `None` says that the encoding is unknown.
    fn read_attribute(&self, _decoder: &mut Decoder) -> Result<Option<Attribute>> {
        Ok(None)
    }

    /// Reads what [`write_type`](Self::write_type) wrote. `None` says that the encoding is unknown.
    fn read_type(&self, _decoder: &mut Decoder) -> Result<Option<Type>> {
        Ok(None)
    }

    /// Writes one of the dialect's attributes, or returns false to have it stored as text.
    fn write_attribute(&self, _encoder: &mut Encoder, _attribute: Attribute) -> bool {
        false
    }

    /// Writes one of the dialect's types, or returns false to have it stored as text.
    fn write_type(&self, _encoder: &mut Encoder, _ty: Type) -> bool {
        false
    }

    /// Brings `module` up to date. It is called once a file that names the dialect has been read, whatever version the
    /// file records, and before anything is verified.
    fn upgrade(&self, _rw: &mut Rewriter, _module: Op, _origin: Origin) -> Result<(), Diagnostic> {
        Ok(())
    }
}
interface!(DialectBytecode);

/// An op that exists only in files, and is read as another with the same operands, results and regions.
pub trait RetiredOp: Send + Sync {
    /// The op that it is read as.
    fn successor(&self) -> &'static OpDef;

    /// The properties that it had, in name order. All were required.
    fn property_names(&self) -> &[Name];

    /// Sets the properties of the successor from a value for each of [`property_names`](Self::property_names).
    fn convert(&self, values: &[Attribute], successor: &mut OpState) -> Result;
}

/// A dialect's version, such as 1.4: numbers, the most significant first. A file holds them as varints.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DialectVersion(Vec<u64>);

impl DialectVersion {
    /// The version made of `numbers`.
    pub fn new(numbers: impl Into<Vec<u64>>) -> Self {
        Self(numbers.into())
    }

    /// The version that the definition of `dialect` declares.
    pub(crate) fn declared(context: &Context, dialect: Name) -> Option<Self> {
        context.dialect(dialect).map(DialectDef::version).filter(|numbers| !numbers.is_empty()).map(Self::new)
    }

    /// Its numbers.
    pub fn numbers(&self) -> &[u64] {
        &self.0
    }
}

impl fmt::Display for DialectVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(u64::to_string).collect::<Vec<_>>().join("."))
    }
}

/// What a file says about who wrote a dialect's part of it.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    pub(crate) producer: &'a str,
    pub(crate) bytecode_version: u64,
    pub(crate) dialect_version: Option<&'a DialectVersion>,
}

impl<'a> Origin<'a> {
    /// The tool that wrote the file, such as `MLIR22.1.8`.
    pub fn producer(&self) -> &'a str {
        self.producer
    }

    /// The version of the format.
    pub fn bytecode_version(&self) -> u64 {
        self.bytecode_version
    }

    /// The version of the dialect, if the file records one.
    pub fn dialect_version(&self) -> Option<&'a DialectVersion> {
        self.dialect_version
    }
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(version) = self.dialect_version {
            write!(f, "dialect version {version}, ")?;
        }
        write!(f, "bytecode version {}, written by '{}'", self.bytecode_version, self.producer.escape_debug())
    }
}
