//! Dialect conversion: rewriting ops until all are legal, while their types change.

pub use terrace_passes::{Conversion, ConversionPattern, Converted, Converter, Operands, Refusal, TypeConverter};
