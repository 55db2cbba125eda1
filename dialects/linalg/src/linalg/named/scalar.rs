//! The scalar ops that a function or a conversion stands for, by the type of its operands.

use terrace_dialects_base::arith;
use terrace_ir::{OpState, Rewriter, Type, Value};

use crate::linalg::ElementwiseKind as Kind;

/// How many operands `function` takes.
pub(crate) fn arity(function: Kind) -> usize {
    match function {
        Kind::Select => 3,
        _ if function as i64 >= Kind::Add as i64 => 2,
        _ => 1,
    }
}

/// Creates an op by its name, since the complex dialect lies outside this crate.
fn create(rw: &mut Rewriter, name: &str, ty: Type, operands: &[Value]) -> Result<Value, String> {
    let def = rw.context().op_def(name).ok_or_else(|| format!("needs '{name}', which is not registered"))?;
    let mut state = OpState::new(def);
    state.set_operands(operands.into());
    state.result_types_mut().push(ty);
    Ok(rw.create(&state).result(rw, 0))
}

/// The op that computes `function` of operands of type `ty`.
pub(crate) fn op_name(function: Kind, ty: Type) -> Option<&'static str> {
    let (float, integer, boolean, complex) = match function {
        Kind::Select => return Some("arith.select"),
        Kind::Exp => ("math.exp", "", "", ""),
        Kind::Log => ("math.log", "", "", ""),
        Kind::Abs => ("math.absf", "", "", ""),
        Kind::Ceil => ("math.ceil", "", "", ""),
        Kind::Floor => ("math.floor", "", "", ""),
        Kind::Negf => ("arith.negf", "", "", ""),
        Kind::Reciprocal => ("arith.divf", "", "", ""),
        Kind::Round => ("math.round", "", "", ""),
        Kind::Sqrt => ("math.sqrt", "", "", ""),
        Kind::Rsqrt => ("math.rsqrt", "", "", ""),
        Kind::Square => ("arith.mulf", "", "", ""),
        Kind::Tanh => ("math.tanh", "", "", ""),
        Kind::Erf => ("math.erf", "", "", ""),
        Kind::Powf => ("math.powf", "", "", ""),
        Kind::Add => ("arith.addf", "arith.addi", "arith.ori", "complex.add"),
        Kind::Sub => ("arith.subf", "arith.subi", "", "complex.sub"),
        Kind::Mul => ("arith.mulf", "arith.muli", "arith.andi", "complex.mul"),
        Kind::Div => ("arith.divf", "arith.divsi", "", "complex.div"),
        Kind::DivUnsigned => ("", "arith.divui", "", ""),
        Kind::MaxSigned => ("arith.maximumf", "arith.maxsi", "arith.maxsi", ""),
        Kind::MinSigned => ("arith.minimumf", "arith.minsi", "arith.minsi", ""),
        Kind::MaxUnsigned => ("", "arith.maxui", "", ""),
        Kind::MinUnsigned => ("", "arith.minui", "", ""),
    };
    let name = match ty.int_width() {
        _ if ty.is_float() => float,
        _ if ty.is_complex() => complex,
        Some(1) => boolean,
        _ if ty.is_integer() => integer,
        _ => "",
    };
    (!name.is_empty()).then_some(name)
}

/// Creates the ops that compute `function` of `operands`.
pub(super) fn apply(rw: &mut Rewriter, function: Kind, operands: &[Value]) -> Result<Value, String> {
    let (first, ty) = (operands[0], operands[operands.len() - 1].ty(rw));
    if function != Kind::Select && first.ty(rw) != ty {
        return Err(format!("cannot apply '{}' to both '{}' and '{ty}'", function.keyword(), first.ty(rw)));
    }
    let name = op_name(function, ty).ok_or_else(|| format!("cannot apply '{}' to '{ty}'", function.keyword()))?;
    match function {
        Kind::Square => create(rw, name, ty, &[first, first]),
        Kind::Reciprocal => {
            let one = arith::constant_float(rw, ty, 1.0);
            create(rw, name, ty, &[one, first])
        }
        _ => create(rw, name, ty, operands),
    }
}

/// Converts the number `value` to the type `to`. Integers are read and written as signed, unless `is_unsigned`.
#[doc(hidden)]
pub fn convert_scalar(rw: &mut Rewriter, value: Value, to: Type, is_unsigned: bool) -> Result<Value, String> {
    let from = value.ty(rw);
    if from == to {
        return Ok(value);
    } else if let Some(part) = to.complex_element().filter(|part| part.is_float()) {
        return convert_to_complex(rw, value, part, is_unsigned);
    }
    let by_sign = |signed, unsigned| if is_unsigned { unsigned } else { signed };
    let (widens, narrows) = (from.bit_width() < to.bit_width(), from.bit_width() > to.bit_width());
    let name = match (from.is_integer(), from.is_float(), to.is_integer(), to.is_float()) {
        (_, _, true, _) if from.is_index() => "arith.index_cast",
        (true, _, true, _) if widens => by_sign("arith.extsi", "arith.extui"),
        (true, _, true, _) if narrows => "arith.trunci",
        (true, _, _, true) => by_sign("arith.sitofp", "arith.uitofp"),
        (_, true, true, _) => by_sign("arith.fptosi", "arith.fptoui"),
        (_, true, _, true) if widens => "arith.extf",
        (_, true, _, true) if narrows => "arith.truncf",
        _ => return Err(format!("cannot convert '{from}' to '{to}'")),
    };
    create(rw, name, to, &[value])
}

fn convert_to_complex(rw: &mut Rewriter, value: Value, part: Type, is_unsigned: bool) -> Result<Value, String> {
    let parts = if let Some(from) = value.ty(rw).complex_element() {
        let (real, imaginary) = (create(rw, "complex.re", from, &[value])?, create(rw, "complex.im", from, &[value])?);
        [convert_scalar(rw, real, part, is_unsigned)?, convert_scalar(rw, imaginary, part, is_unsigned)?]
    } else {
        [convert_scalar(rw, value, part, is_unsigned)?, arith::constant_float(rw, part, 0.0)]
    };
    create(rw, "complex.create", Type::complex(part), &parts)
}
