//! What `vector.print` writes.

use terrace_interpreter::{Datum, Machine, Outcome, Shaped};
use terrace_ir::{Ir, Type};

use crate::vector::{Print, PrintPunctuation};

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

pub(super) fn print(op: Print, m: &mut Machine) -> Outcome {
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
