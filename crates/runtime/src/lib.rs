//! What running programs call. The top level serves compiled and interpreted programs alike, so that both print the
//! same; [`native`] is the memory and the services of compiled code.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod array;
mod layout;
mod mapped_file;
mod math;
pub mod native;
mod number;
mod stack;
mod utility;

pub use array::Array;
pub use layout::{Extents, Layout};
pub use mapped_file::MappedFile;
pub use math::MathFunction;
pub use number::{NumberKind, scientific, storage_size};
pub use stack::{StackLimit, on_large_stack};
pub use utility::{Argument, Parameter, Utility};
