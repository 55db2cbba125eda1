//! MLIR's text: [`parse`] and [`print()`], and the parsers and printers that a custom syntax is given.
//!
//! ```
//! use terrace::ir::Ir;
//! use terrace::text::{PrintOptions, Source, parse, print_to_string};
//!
//! let mut ir = Ir::new(terrace::default_context());
//! let module = parse(&mut ir, Source::new("%yes = arith.constant true", "example.mlir"))?;
//! let text = print_to_string(&ir, module, &PrintOptions::default().with_generic(true));
//! assert!(text.contains(r#""arith.constant"() <{value = true}>"#));
//! # Ok::<(), terrace::ir::Diagnostic>(())
//! ```

pub use terrace_text::{
    Annotator, Argument, AsmNames, AttrParser, Checkpoint, Delimiter, MAX_ATTRIBUTE_DEPTH, MAX_REGION_DEPTH, Namer,
    Note, OpParser, OpPrinter, OpSyntax, Operand, ParseResult, Position, PrintOptions, RegionStyle, Source, Token,
    ValueNames, parse, parse_attribute, parse_type, print, print_annotated, print_to_string,
};
