//! What a dialect says about its ops, types and attributes, as tables. They are filled from IRDL, once, and then
//! live as long as the process, so that an op reaches its definition through one pointer.

mod dialect;
mod op;
mod traits;

pub use dialect::{DialectDef, DialectSchema, DialectSource, ParametricEntry};
pub(crate) use op::op_key;
pub use op::{Arity, Group, OPERAND_SEGMENTS, OpDef, OpSchema, Presence, PropertyDef, RESULT_SEGMENTS, op_tag};
pub use traits::Trait;

/// What a definition tells its readers.
#[derive(Clone, Default)]
pub struct Docs {
    pub(crate) summary: String,
    pub(crate) description: String,
    pub(crate) examples: Vec<String>,
}

impl Docs {
    /// From the texts of a definition.
    #[doc(hidden)]
    pub const fn new(summary: String, description: String, examples: Vec<String>) -> Self {
        Self { summary, description, examples }
    }

    /// One line.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Markdown.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Programs that use the definition.
    pub fn examples(&self) -> &[String] {
        &self.examples
    }
}
