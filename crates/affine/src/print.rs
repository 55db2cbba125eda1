//! The text of expressions, maps and sets.

use std::fmt::{self, Write};

use crate::AffineExprKind::{Binary, Constant, Dim, Symbol};
use crate::{AffineExpr, AffineMap, AffineOp, IntegerSet};

/// Writes the name of an input, given whether it is a symbol and its position.
pub type NamePrinter<'a, W> = dyn FnMut(&mut W, bool, u32) -> fmt::Result + 'a;

fn default_name(out: &mut fmt::Formatter<'_>, is_symbol: bool, position: u32) -> fmt::Result {
    write!(out, "{}{position}", if is_symbol { 's' } else { 'd' })
}

impl AffineExpr {
    /// Writes the expression, leaving dimensions and symbols to `name`.
    #[doc(hidden)]
    pub fn write_with<W: Write + ?Sized>(self, out: &mut W, name: &mut NamePrinter<'_, W>) -> fmt::Result {
        match self.kind() {
            Dim(position) => name(out, false, position),
            Symbol(position) => name(out, true, position),
            Constant(value) => write!(out, "{value}"),
            Binary(AffineOp::Add, lhs, rhs) => {
                lhs.write_with(out, name)?;
                rhs.write_addend(out, name)
            }
            Binary(AffineOp::Mul, lhs, rhs) if rhs.as_constant() == Some(-1) => {
                out.write_char('-')?;
                lhs.write_operand(out, name)
            }
            Binary(op, lhs, rhs) => {
                lhs.write_operand(out, name)?;
                write!(out, " {} ", op.spelling())?;
                rhs.write_operand(out, name)
            }
        }
    }

    /// Writes the expression, in parentheses unless it is a leaf.
    fn write_operand<W: Write + ?Sized>(self, out: &mut W, name: &mut NamePrinter<'_, W>) -> fmt::Result {
        if self.depth() == 1 {
            return self.write_with(out, name);
        }
        out.write_char('(')?;
        self.write_with(out, name)?;
        out.write_char(')')
    }

    /// Writes ` + self`, or the subtraction that it amounts to.
    fn write_addend<W: Write + ?Sized>(self, out: &mut W, name: &mut NamePrinter<'_, W>) -> fmt::Result {
        if let Some(value @ ..0) = self.as_constant() {
            return write!(out, " - {}", value.wrapping_neg());
        }
        let Some((term, factor @ ..0)) = self.as_binary_with_constant(AffineOp::Mul) else {
            out.write_str(" + ")?;
            return self.write_with(out, name);
        };
        out.write_str(" - ")?;
        if factor == -1 && term.as_binary(AffineOp::Add).is_none() {
            return term.write_with(out, name);
        }
        term.write_operand(out, name)?;
        if factor == -1 { Ok(()) } else { write!(out, " * {}", factor.wrapping_neg()) }
    }
}

/// Writes `count` items with commas between them, inside `brackets`.
fn write_list(
    f: &mut fmt::Formatter<'_>,
    brackets: [char; 2],
    count: usize,
    item: impl Fn(&mut fmt::Formatter<'_>, usize) -> fmt::Result,
) -> fmt::Result {
    f.write_char(brackets[0])?;
    for position in 0..count {
        if position > 0 {
            f.write_str(", ")?;
        }
        item(f, position)?;
    }
    f.write_char(brackets[1])
}

fn write_inputs(f: &mut fmt::Formatter<'_>, map: AffineMap) -> fmt::Result {
    write_list(f, ['(', ')'], map.dim_count() as usize, |f, position| default_name(f, false, position as u32))?;
    if map.symbol_count() == 0 {
        return Ok(());
    }
    write_list(f, ['[', ']'], map.symbol_count() as usize, |f, position| default_name(f, true, position as u32))
}

impl fmt::Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_with(f, &mut default_name)
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_inputs(f, *self)?;
        f.write_str(" -> ")?;
        write_list(f, ['(', ')'], self.result_count(), |f, position| write!(f, "{}", self.results()[position]))
    }
}

impl fmt::Display for IntegerSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_inputs(f, self.as_map())?;
        f.write_str(" : ")?;
        write_list(f, ['(', ')'], self.constraints().len(), |f, position| {
            write!(f, "{} {} 0", self.constraints()[position], if self.equalities()[position] { "==" } else { ">=" })
        })
    }
}

macro_rules! debug_as_display {
    ($($type:ty),*) => {$(
        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}
debug_as_display!(AffineExpr, AffineMap, IntegerSet);
