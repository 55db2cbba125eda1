//! Printing a vector one element at a time.

use terrace_dialects_base::arith::{self, CmpIPredicate};
use terrace_dialects_core::scf;
use terrace_dialects_structured::vector::shape::{Dim, dims};
use terrace_dialects_structured::vector::{Extract, Print, PrintPunctuation};
use terrace_interfaces::PatternSet;
use terrace_ir::{List, Rewriter, Rewritten, Value};

use crate::builders::reshape;
use crate::transfer::{for_each_lane, lane_count};

fn print(rw: &mut Rewriter, number: Option<Value>, punctuation: PrintPunctuation) {
    Print::create(rw, number).set_punctuation(rw, punctuation);
}

/// Adds the pattern that turns the printing of a vector into loops that print numbers and punctuation.
pub fn add_print_patterns(patterns: &mut PatternSet) {
    patterns.add(print_by_elements);
}

fn print_by_elements(op: Print, rw: &mut Rewriter) -> Option<Rewritten> {
    let ty = op.source(rw)?.ty(rw);
    let shape = if dims(ty).is_empty() { List::from_elem(Dim::UNIT, 1) } else { dims(ty) };
    (ty.is_vector() && (shape.len() == 1 || !ty.is_scalable())).then_some(())?;
    let flat = shape[0].resized(i64::try_from(ty.element_count().unwrap_or(shape[0].size as u64)).ok()?);
    let row = reshape(rw, op.source(rw)?, &[flat]);
    print_dims(rw, row, &shape, None);
    match op.punctuation(rw) {
        // In text, a `vector.print` without anything would take the next op's result for its operand.
        PrintPunctuation::Newline => _ = Print::create(rw, None).set_string_literal(rw, Some("\n")),
        PrintPunctuation::NoPunctuation => {}
        other => print(rw, None, other),
    }
    Some(rw.erase(op))
}

/// Prints the part of `row` that has the dimensions `shape` and is the `outer`th of those.
fn print_dims(rw: &mut Rewriter, row: Value, shape: &[Dim], outer: Option<Value>) {
    let Some((&dim, inner)) = shape.split_first() else {
        let number = outer.map(|position| Extract::build(rw, row, &[position.into()]));
        return print(rw, number, PrintPunctuation::NoPunctuation);
    };
    print(rw, None, PrintPunctuation::Open);
    for_each_lane(rw, dim, &[], |rw, at, _| {
        let zero = arith::constant_index(rw, 0);
        let is_later = arith::CmpI::create(rw, at, zero, CmpIPredicate::Ne).result(rw);
        scf::If::build_then(rw, is_later, |rw| print(rw, None, PrintPunctuation::Comma));
        let position = outer.map_or(at, |outer| {
            let count = lane_count(rw, dim);
            let start = arith::MulI::create(rw, outer, count).result(rw);
            arith::AddI::create(rw, start, at).result(rw)
        });
        print_dims(rw, row, inner, Some(position));
        List::new()
    });
    print(rw, None, PrintPunctuation::Close);
}
