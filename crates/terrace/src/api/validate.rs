//! Checking that a changed program does what it did.
//!
//! ```
//! use terrace::ir::Ir;
//! use terrace::text::{Source, parse};
//! use terrace::validate::{Settings, validate};
//!
//! let halve = |op| format!("func.func @f(%x: i8, %y: i8) -> i8 {{ %0 = arith.{op} %x, %y : i8  return %0 : i8 }}");
//! let mut ir = Ir::new(terrace::default_context());
//! let before = parse(&mut ir, Source::new(&halve("divsi"), "before.mlir"))?;
//! let after = parse(&mut ir, Source::new(&halve("divui"), "after.mlir"))?;
//!
//! let (summary, errors) = validate((&ir, before), (&ir, after), &Settings::default());
//! assert_eq!((summary.failed(), errors.len()), (1, 1));
//! # Ok::<(), terrace::ir::Diagnostic>(())
//! ```

pub use terrace_validate::{Lowering, Settings, Summary, ValidatePasses, validate};
