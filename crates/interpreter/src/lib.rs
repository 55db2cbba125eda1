//! The reference interpreter, which tracks poison and reports undefined behaviour where it happens.
//!
//! It knows no op by name. An op runs through the first of these that it has: [`Interpret`], `SelectLike` on a scalar
//! condition, `ScalarSemantics`, the `ConstantLike` trait, `Branch`, `Call`, or the `Terminator` trait.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod constant;
mod datum;
mod dispatch;
mod encoding;
mod external;
mod failure;
mod interface;
mod interpreter;
mod loops;
mod machine;
mod memory;
mod operands;

pub use constant::{constant_scalar, place_elements};
pub use datum::{Datum, MemRef, Shaped};
pub use encoding::{ScalarType, boundary_type, number_kind};
pub use external::External;
pub use failure::{Failure, FailureKind, Fault, Outcome};
pub use interface::{Interpret, IntoData, meaning, meaning_for};
pub use interpreter::{Interpreter, Limits};
pub use loops::for_each_point;
pub use machine::Machine;
pub use memory::Memory;
pub use terrace_runtime_base::Lifetime;
pub use terrace_runtime_base::{Extents, Layout};
