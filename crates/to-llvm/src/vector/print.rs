//! `vector.print`, by the functions of the runner's library.

use terrace_dialects_structured::vector::Print;
use terrace_ir::{FloatFormat, Signedness, Type, Value};
use terrace_passes::{Converted, Refusal};

use crate::emitter::Emitter;

pub fn print(op: Print, operands: &[Value], b: &mut Emitter) -> Converted {
    if let Some(source) = op.source(b) {
        print_number(operands[0], source.ty(b), b)?;
    }
    let punctuation = [("\n", "printNewline"), (", ", "printComma"), ("( ", "printOpen"), (" )", "printClose")];
    let text = op.trailing_text(b);
    if let Some((_, function)) = punctuation.iter().find(|(printed, _)| *printed == text) {
        b.call_library(function, None, &[])?;
    } else if !text.is_empty() {
        let text = b.c_string(text.as_bytes())?;
        b.call_library("printString", None, &[text])?;
    }
    Ok(b.erase(op))
}

fn print_number(value: Value, ty: Type, b: &mut Emitter) -> Result<(), Refusal> {
    let (function, argument) = match ty.float_format() {
        Some(FloatFormat::F32) => ("printF32", value),
        Some(FloatFormat::F64) => ("printF64", value),
        Some(FloatFormat::F16 | FloatFormat::BF16) => ("printF32", b.emit("fpext", Type::f32(), &[value])),
        None if ty.is_index() || ty.int_width().is_some_and(|width| width <= 64) => {
            let is_signed = !(ty.is_index() || ty.is_int(1) || ty.signedness() == Some(Signedness::Unsigned));
            (if is_signed { "printI64" } else { "printU64" }, b.resize(value, Type::int(64), is_signed))
        }
        _ => return Err(format!("the runner's library cannot print a '{ty}'").into()),
    };
    b.call_library(function, None, &[argument]).map(drop)
}
