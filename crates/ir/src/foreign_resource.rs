//! Entries of a file's resource section that no attribute refers to.

use crate::{Blob, Name};

/// An external resource, or one of an unknown dialect. It is kept so that it can be written back.
#[derive(Clone, Debug)]
pub struct ForeignResource {
    /// Whether it is among the `dialect_resources` rather than the `external_resources`.
    pub of_dialect: bool,
    /// The dialect or tool that it belongs to.
    pub group: Name,
    /// Its name in that group.
    pub key: Name,
    /// Its content.
    pub value: ResourceValue,
}

/// The content of a [`ForeignResource`].
#[derive(Clone, Debug)]
pub enum ResourceValue {
    /// `true` or `false`.
    Bool(bool),
    /// A string of any bytes.
    String(Vec<u8>),
    /// Binary data.
    Blob {
        /// The bytes.
        data: Blob,
        /// The alignment in bytes that they ask for.
        alignment: u32,
    },
}
