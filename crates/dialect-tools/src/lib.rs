//! What `terrace dialect` tells about a dialect.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod lint;
mod reference;
mod stats;

pub use lint::lint;
pub use reference::reference_page;
pub use stats::{Statistics, to_html, to_json, to_table};
