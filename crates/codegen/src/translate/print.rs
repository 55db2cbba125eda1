//! `vector.print`.

use terrace_dialects_structured::vector::Print;
use terrace_interpreter::number_kind;
use terrace_ir::{Op, TypedOp, Value};
use terrace_runtime::Layout;
use terrace_runtime::native::Service;

use super::vector::shape_of;
use super::{Parts, Rule, Translator};
use crate::program::Compiled;

pub(super) static RULES: &[Rule] = &[Rule(Print::NAME, print)];

fn print(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, print) = (t.ir, Print::wrap(op));
    if let Some(vector) = print.source(ir).filter(|source| source.ty(ir).is_vector()) {
        print_vector(t, vector, print.trailing_text(ir));
        return Ok(Parts::new());
    }
    let number = print.source(ir).and_then(|source| number_kind(source.ty(ir)));
    Ok(t.request(Service::Print(number, print.trailing_text(ir).into()), &t.operands(op), &[]))
}

/// `( ( 1, 2 ), ( 3, 4 ) )`. The lanes wait in the frame, so that they are not all live across each call.
fn print_vector(t: &mut Translator, vector: Value, trailing_text: &str) {
    let (lanes, shape) = (t.lanes(vector), shape_of(t.ir, vector));
    let (number, depth) = (number_kind(vector.ty(t.ir).element_or_self()), shape.len().max(1));
    let (buffer, ty) = (t.spill(&lanes), t.type_of(lanes[0]));
    let separators = Layout::row_major(shape).indices().skip(1).map(|next| {
        let restarted = next.iter().rev().take_while(|&&index| index == 0).count();
        format!("{}, {}", " )".repeat(restarted), "( ".repeat(restarted))
    });
    t.request(Service::Print(None, "( ".repeat(depth).into()), &[], &[]);
    for (lane, text) in (0..).zip(separators.chain([" )".repeat(depth) + trailing_text])) {
        let element = t.load_parts(&[ty], buffer, lane * ty.bytes() as i32);
        t.request(Service::Print(number, text.into()), &element, &[]);
    }
}
