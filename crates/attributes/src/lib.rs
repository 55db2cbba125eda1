//! MLIR's builtin types, attributes and locations, and their text.
//!
//! [`Type`], [`Attribute`] and [`Location`] are eight-byte handles that need no context, and equal values have equal
//! handles. Constructors don't check their arguments; `verify` does. What is interned lives as long as the process,
//! so large element data is held by a [`BlobOwner`] instead.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod attribute;
mod blob;
mod dense;
mod dense_array;
mod dictionary;
mod element_data;
mod kind_names;
mod location;
mod parametric;
mod print;
mod resource;
mod role;
mod scalar_bytes;
mod shaped;
mod storage;
mod strides;
mod traversal;
mod types;
mod verify;

pub use attribute::{Attribute, AttributeKind, DistinctId};
pub use blob::{Blob, BlobOwner};
pub use dense::DenseElements;
pub use dense_array::DenseArray;
pub use dictionary::Dictionary;
pub use location::{FileLocations, Location, LocationKind};
pub use parametric::{ParametricBehavior, ParametricDef};
pub use print::{AttrPrintOptions, AttrPrinter, PrintHooks, is_bare_identifier};
pub use resource::Resource;
pub use role::Role;
pub use shaped::{DYNAMIC, shapes_compatible};
pub use terrace_affine::*;
pub use terrace_intern::Name;
pub use terrace_list::{List, list};
pub use terrace_numeric::*;
pub use traversal::{Child, Replacer};
pub use types::{FunctionType, Signedness, Type, TypeKind};
pub use verify::Malformed;
