//! Loop nests of fixed sizes as plain values: what `kernel.nest` means, without the IR.
//!
//! A [`Nest`] writes one expression to one buffer. It addresses elements by their flat position, a [`Linear`] function
//! of the loop counters, so reshapes cost nothing and every change of loops is a substitution. This crate fuses nests,
//! changes their layouts and chooses their register tiles.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod body;
mod function;
mod fuse;
mod layout;
mod linear;
mod loops;
mod nest;
mod schedule;

pub use body::{Body, Buffer, Id, Node};
pub use function::{Function, Scalar};
pub use linear::{Linear, Sizes};
pub use nest::Nest;
pub use schedule::{Freedom, Schedule, Target};
