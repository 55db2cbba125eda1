//! Process-wide interning: equal values share one immortal copy, so handles compare by address.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod name;
mod table;

pub use name::Name;
pub use table::{Cache, Intern, Interned, Table, hash_of};
