//! MLIR's textual form: the parser, the printer, and the hooks through which dialects give their syntax.
//!
//! [`parse()`] reads a [`Source`] and [`print()`] writes an op. No op's custom form is known here: an op has one if it
//! implements [`OpSyntax`], which is handed an [`OpParser`] or an [`OpPrinter`].
//!
//! Both directions recurse on nesting. Input at [`MAX_REGION_DEPTH`] needs a larger stack than a thread's default.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod hooks;
mod parse;
mod print;

pub use hooks::{AsmNames, OpSyntax, ParametricSyntax};
pub use parse::{
    Argument, AttrParser, Checkpoint, Delimiter, MAX_ALIAS_EXPANSION, MAX_ATTRIBUTE_DEPTH, MAX_REGION_DEPTH, OpParser,
    Operand, ParseResult, Position, Source, Token, parse, parse_attribute, parse_type,
};
pub use print::{
    Annotator, Namer, Note, OpPrinter, PrintOptions, RegionStyle, ValueNames, print, print_annotated, print_summary,
    print_to_string,
};
