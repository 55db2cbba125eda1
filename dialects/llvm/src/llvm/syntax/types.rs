//! The types that hold types, in which those of this dialect lose their prefix.

use terrace_ir::{AttrPrinter, Attribute, List, Type};
use terrace_irdl::{Natives, ParameterSyntax};
use terrace_text::{AttrParser, Delimiter, ParseResult, Token};

use crate::llvm::DIALECT;
use crate::llvm::types::{as_attributes, as_types};

pub(super) fn bind(natives: &mut Natives) {
    natives.parameter_syntax("array", &Array);
    natives.parameter_syntax("structure", &Structure);
    natives.parameter_syntax("signature", &Signature);
    natives.parameter_syntax("target", &Target);
}

fn parse_member(parser: &mut AttrParser) -> ParseResult<Type> {
    match parser.peek_keyword().and_then(|mnemonic| DIALECT.get().parametric(true, mnemonic)) {
        Some(entry) => {
            parser.advance();
            parser.parse_stripped_type(entry.def())
        }
        None => parser.parse_type(),
    }
}

fn print_member(printer: &mut AttrPrinter, ty: Type) {
    match ty.as_dialect().filter(|(def, _)| def.dialect() == "llvm") {
        Some((def, parameters)) => {
            printer.text(&def.mnemonic());
            def.behavior().inspect(|behavior| behavior.print(parameters, printer));
        }
        None => printer.ty(ty),
    }
}

fn listed_types(list: Attribute) -> List<Type> {
    as_types(list.as_array().unwrap_or_default())
}

/// `<4 x i32>`
struct Array;

impl ParameterSyntax for Array {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        parser.in_angles(|parser| {
            let position = parser.position();
            let [count] = parser.parse_dimensions_then_x()?[..] else {
                return Err(parser.error_at(position, "expected one size, as in '4 x i32'"));
            };
            Ok(vec![Attribute::i64(count), Attribute::of_type(parse_member(parser)?)])
        })
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        printer.text("<");
        printer.attr_without_type(parameters[0]);
        printer.text(" x ");
        parameters[1].as_type().inspect(|&element| print_member(printer, element));
        printer.text(">");
    }
}

/// `<(i32, f32)>`, `<"name", packed (i8)>` or `<"name", opaque>`
struct Structure;

impl ParameterSyntax for Structure {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        parser.in_angles(|parser| {
            let name = parser.parse_optional_string()?.map(|name| Attribute::string(&name));
            if let Some(name) = name {
                parser.expect(Token::Comma)?;
                if parser.eat_keyword("opaque") {
                    return Ok(vec![name, Attribute::bool(false), Attribute::unit()]);
                }
            }
            let packed = Attribute::bool(parser.eat_keyword("packed"));
            let fields: List<Type> = parser.collect_list(Delimiter::Paren, parse_member)?;
            Ok(vec![name.unwrap_or_else(Attribute::unit), packed, Attribute::array(&as_attributes(&fields))])
        })
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        printer.text("<");
        if let Some(name) = parameters[0].as_bytes() {
            printer.string_literal(name);
            printer.text(", ");
        }
        if parameters[2].is_unit() {
            return printer.text("opaque>");
        }
        printer.text(if parameters[1].as_bool() == Some(true) { "packed (" } else { "(" });
        printer.comma_separated(listed_types(parameters[2]), print_member);
        printer.text(")>");
    }
}

/// `<i32 (ptr, ...)>`
struct Signature;

impl ParameterSyntax for Signature {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        parser.in_angles(|parser| {
            let (result, mut inputs, mut is_variadic) = (parse_member(parser)?, Vec::new(), false);
            parser.comma_list(Delimiter::Paren, |parser| {
                if is_variadic {
                    return Err(parser.error("nothing can follow '...'"));
                }
                is_variadic = parser.eat(Token::Ellipsis);
                if !is_variadic {
                    inputs.push(Attribute::of_type(parse_member(parser)?));
                }
                Ok(())
            })?;
            Ok(vec![Attribute::of_type(result), Attribute::array(&inputs), Attribute::bool(is_variadic)])
        })
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        let inputs = listed_types(parameters[1]);
        printer.text("<");
        parameters[0].as_type().inspect(|&result| print_member(printer, result));
        printer.text(" (");
        printer.comma_separated(inputs.iter().copied(), print_member);
        if parameters[2].as_bool() == Some(true) {
            printer.text(if inputs.is_empty() { "..." } else { ", ..." });
        }
        printer.text(")>");
    }
}

/// `<"name", i32, 4>`
struct Target;

impl ParameterSyntax for Target {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        parser.in_angles(|parser| {
            let (name, mut types, mut numbers) = (Attribute::string(&parser.parse_string()?), Vec::new(), Vec::new());
            while parser.eat(Token::Comma) {
                if parser.at_integer() || !numbers.is_empty() {
                    numbers.push(parser.parse_integer::<u32>()?.into());
                } else {
                    types.push(Attribute::of_type(parse_member(parser)?));
                }
            }
            Ok(vec![name, Attribute::array(&types), Attribute::i64_array(&numbers)])
        })
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        printer.text("<");
        printer.attr(parameters[0]);
        for ty in listed_types(parameters[1]) {
            printer.text(", ");
            printer.ty(ty);
        }
        for &number in parameters[2].as_i64_array().unwrap_or_default() {
            printer.text(", ");
            printer.int(number);
        }
        printer.text(">");
    }
}
