//! The pass manager, the drivers that apply patterns, and the passes that know no dialect.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod conversion;
mod equivalence;
mod inline;
mod manager;
mod regions;
mod review;
mod rewrite;
mod side_table;
mod transforms;

pub use conversion::{Conversion, ConversionPattern, Converted, Converter, Operands, Refusal, TypeConverter};
pub use equivalence::{are_equivalent, merge_duplicate};
pub use inline::{BodyUse, can_inline_call, inline_call};
pub use manager::*;
pub use regions::{erase_dead_code, erase_unreachable_blocks, merge_identical_blocks};
pub use review::{AttributePolicy, provenance};
pub use rewrite::*;
pub use terrace_ir::did_you_mean;
pub use transforms::*;

/// The trait of an op, such as `vector.contract`, that may combine floats in any order, so that a pass may round otherwise.
pub const COMBINES_IN_ANY_ORDER: &str = "CombinesInAnyOrder";
