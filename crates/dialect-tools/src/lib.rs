//! What `terrace dialect` tells about a dialect, and how it imports one.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod import;
mod lint;
mod reference;
mod stats;

pub use import::{Import, import};
pub use lint::lint;
pub use reference::{reference_entry, reference_page};
pub use stats::{Statistics, to_html, to_json, to_table};
