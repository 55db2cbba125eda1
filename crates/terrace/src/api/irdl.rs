//! Defining dialects: at run time from an [`IrdlFile`], or compiled in as a [`StaticDialect`].
//!
//! ```
//! use terrace::irdl::{IrdlFile, Natives};
//!
//! let text = "irdl.Dialect geo { irdl.Operation origin { irdl.Results (x: f32, y: f32) } }";
//! let mut context = terrace::default_context();
//! IrdlFile::new("geo.irdl", text).load(&mut context, Natives::new())?;
//! assert_eq!(context.op_def("geo.origin").unwrap().results().len(), 2);
//! # Ok::<(), terrace::ir::Diagnostic>(())
//! ```

pub use terrace_dialects_irdl::{IrdlFile, load_from_ir, optimize};
pub use terrace_irdl::{
    CustomArguments, Datum, Directive, DirectiveArgument, ListedArgument, Natives, ParameterDirective, ParameterSyntax,
    Source, StaticDialect, parse_index_list, print_index_list,
};

/// What the code of `terrace-irdl-build` refers to.
#[doc(hidden)]
pub use terrace_irdl::generated;
