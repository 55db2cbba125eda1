//! What the ops do when they run.

use terrace_dialects_core::memref::{load_vector, store_vector};
use terrace_interpreter::{Datum, Machine, Outcome, Shaped, meaning};
use terrace_ir::{Ir, Type};
use terrace_irdl::Natives;

use super::{Load, Print, PrintPunctuation, Store};

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([meaning(print), meaning(load), meaning(store)]);
}

impl Print {
    /// What it prints after its value, if it has one: its string, or else its punctuation.
    pub fn trailing_text(self, ir: &Ir) -> &'static str {
        self.string_literal(ir).unwrap_or(match self.punctuation(ir) {
            PrintPunctuation::NoPunctuation => "",
            PrintPunctuation::Newline => "\n",
            PrintPunctuation::Comma => ", ",
            PrintPunctuation::Open => "( ",
            PrintPunctuation::Close => " )",
        })
    }
}

fn print(op: Print, m: &mut Machine) -> Outcome {
    let ir = m.ir();
    match op.source(ir).map(|source| (m.take(source), source.ty(ir).element_or_self())) {
        Some((Datum::Shaped(vector), element)) => print_vector(m, &vector, element)?,
        Some((number, ty)) => m.print_scalar(&number.into_element()?, ty)?,
        None => {}
    }
    Ok(m.output().write_all(op.trailing_text(ir).as_bytes())?)
}

/// `( ( 1, 2 ), ( 3, 4 ) )`
fn print_vector(m: &mut Machine, vector: &Shaped, element: Type) -> Outcome {
    let rank = vector.shape().len();
    write!(m.output(), "{}", "( ".repeat(rank.max(1)))?;
    for (number, indices) in vector.elements().iter().zip(vector.layout().indices()) {
        if let Some(restarted) = indices.iter().rev().position(|&index| index != 0) {
            write!(m.output(), "{}, {}", " )".repeat(restarted), "( ".repeat(restarted))?;
        }
        m.print_scalar(number, element)?;
    }
    Ok(write!(m.output(), "{}", " )".repeat(rank.max(1)))?)
}

fn load(op: Load, m: &mut Machine) -> Outcome<Datum> {
    let ir = m.ir();
    load_vector(m, op.base(ir), &m.indices(&op.indices(ir))?, op.result(ir).ty(ir))
}

fn store(op: Store, m: &mut Machine) -> Outcome {
    let ir = m.ir();
    store_vector(m, op.base(ir), &m.indices(&op.indices(ir))?, op.value_to_store(ir))
}
