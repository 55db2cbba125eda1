//! The `complex` dialect.

mod eval;
mod fold;

use terrace_dialects_base::{arith, ub};
use terrace_interfaces::{Canonicalize, InlineAnywhere, Inliner, MaterializeConstant};
use terrace_ir::{AttrPrinter, Attribute, Diagnostic, Ir, Op, Rewriter, Type};
use terrace_irdl::{Natives, ParameterSyntax, StaticDialect};
use terrace_text::{AttrParser, ParseResult, Token};

include!(concat!(env!("OUT_DIR"), "/complex.rs"));

/// The `complex` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&arith::DIALECT, &ub::DIALECT], bind);

fn bind(natives: &mut Natives) {
    natives.parameter_syntax("number", &NumberSyntax);
    natives.verifier("verify_bitcast", verify_bitcast);
    eval::bind(natives);
    fold::bind(natives);
    natives.model::<dyn Canonicalize>("complex", &fold::populate);
    natives.model::<dyn MaterializeConstant>("complex", &Constants);
    natives.model::<dyn Inliner>("complex", &InlineAnywhere);
}

/// The bits of a number, complex or not.
fn total_width(ty: Type) -> Option<u32> {
    ty.complex_element().map_or_else(|| ty.bit_width(), |part| Some(2 * part.bit_width()?))
}

fn verify_bitcast(op: Bitcast, ir: &Ir) -> Result<(), Diagnostic> {
    let (from, to) = (op.operand(ir).ty(ir), op.result(ir).ty(ir));
    let fits =
        from.is_complex() != to.is_complex() && total_width(from).is_some() && total_width(from) == total_width(to);
    if from == to || fits {
        return Ok(());
    }
    Err(op.error(ir, format!("needs a complex number and an integer or float as wide, but got '{from}' and '{to}'")))
}

struct Constants;

impl MaterializeConstant for Constants {
    fn materialize(&self, rw: &mut Rewriter, value: Attribute, ty: Type) -> Option<Op> {
        match value.as_array() {
            Some(parts @ [_, _]) if ty.is_complex() && parts.iter().all(|part| part.ty() == ty.complex_element()) => {
                Some(Constant::create(rw, ty, parts).into())
            }
            _ => arith::Constants.materialize(rw, value, ty),
        }
    }
}

/// `<:f32 1.0, 2.0>`
struct NumberSyntax;

impl ParameterSyntax for NumberSyntax {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        parser.in_angles(|parser| {
            let (position, part) = (parser.position(), parser.parse_colon_type()?);
            let format = part.float_format().ok_or_else(|| parser.error_at(position, "expected a float type"))?;
            let real = Attribute::float(part, parser.parse_float(format)?);
            parser.expect(Token::Comma)?;
            Ok(vec![real, Attribute::float(part, parser.parse_float(format)?), Attribute::of_type(Type::complex(part))])
        })
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        printer.text("<:");
        parameters[0].ty().into_iter().for_each(|part| printer.ty(part));
        printer.text(" ");
        printer.comma_separated(&parameters[..2], |printer, &part| printer.attr_without_type(part));
        printer.text(">");
    }
}
