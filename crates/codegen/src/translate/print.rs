//! `vector.print`.

use terrace_dialects_structured::vector::Print;
use terrace_interpreter::number_kind;
use terrace_ir::{Op, TypedOp};
use terrace_runtime::native::Service;

use super::{Parts, Rule, Translator};
use crate::program::Compiled;

pub(super) static RULES: &[Rule] = &[Rule(Print::NAME, print)];

fn print(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, print) = (t.ir, Print::wrap(op));
    let number = print.source(ir).and_then(|source| number_kind(source.ty(ir)));
    Ok(t.request(Service::Print(number, print.trailing_text(ir).into()), &t.operands(op), &[]))
}
