//! The parser.

mod affine;
mod ahead;
mod aliases;
mod attr_parser;
mod attributes;
mod dialects;
mod elements;
mod identities;
mod lexer;
mod lists;
mod locations;
mod numbers;
mod op_parser;
mod operands;
mod ops;
mod regions;
mod resources;
mod scopes;
mod token;
mod types;

use terrace_ir::{Attribute, BlobOwner, Context, Diagnostic, Ir, Name, Op, Rewriter, Type};

pub use aliases::MAX_ALIAS_EXPANSION;
pub use attr_parser::{AttrParser, Checkpoint, MAX_ATTRIBUTE_DEPTH, ParseResult};
pub use op_parser::OpParser;
pub use operands::Operand;
pub use regions::{Argument, MAX_REGION_DEPTH};
pub use token::{Delimiter, Position, Token};

/// Text to parse, and where it came from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    text: &'a [u8],
    file: Name,
    first_line: u32,
    progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

impl<'a> Source<'a> {
    /// `text`, whose locations name `file`.
    pub fn new(text: &'a (impl AsRef<[u8]> + ?Sized), file: &str) -> Self {
        Self { text: text.as_ref(), file: Name::new(file), first_line: 1, progress: None }
    }

    /// Numbers the first line `line` rather than 1, for a part of a file.
    #[must_use]
    pub fn starting_at_line(self, line: u32) -> Self {
        Self { first_line: line, ..self }
    }

    /// Tells `progress` how many bytes have been consumed, about once a megabyte, so that mapped pages can be released.
    /// They must stay readable, since a little of them may be looked at again.
    #[must_use]
    #[doc(hidden)]
    pub fn with_progress(self, progress: &'a (dyn Fn(usize) + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }
}

/// Reads a file into `ir`, and gives its `builtin.module`: the one op of the file if it is that, or else a new one
/// around all its ops. Nothing is verified but types and attributes. After an error, `ir` holds stray parts.
pub fn parse(ir: &mut Ir, source: Source<'_>) -> Result<Op, Diagnostic> {
    let context = ir.context().clone();
    let attrs = AttrParser::new(&context, ir.blobs().clone(), source);
    let (module, resources) = OpParser::new(attrs, Rewriter::new(ir)).parse_file()?;
    ir.add_foreign_resources(resources);
    Ok(module)
}

/// Reads a type that is all of `text`. Large constants in it live as long as `blobs`.
pub fn parse_type(context: &Context, blobs: &BlobOwner, text: &str) -> Result<Type, Diagnostic> {
    AttrParser::parse_all(context, blobs, Source::new(text, "<type>"), AttrParser::parse_type)
}

/// Reads an attribute that is all of `text`. Large constants in it live as long as `blobs`.
pub fn parse_attribute(context: &Context, blobs: &BlobOwner, text: &str) -> Result<Attribute, Diagnostic> {
    AttrParser::parse_all(context, blobs, Source::new(text, "<attribute>"), AttrParser::parse_attribute)
}
