//! What users see of the internal crates. Each item is named here, so that nothing is public by accident.

pub mod analysis;
pub mod attribute_rules;
pub mod bufferize;
pub mod bytecode;
pub mod conversion;
pub mod dialects;
pub mod interfaces;
pub mod interpreter;
pub mod ir;
pub mod irdl;
pub mod passes;
pub mod prelude;
pub mod text;
pub mod tiling;
pub mod validate;
