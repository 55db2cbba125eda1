//! The parts of the syntax that a format cannot express.

use std::fmt::Write;

use terrace_ir::{AttrPrinter, Attribute, Op, Type, Value};
use terrace_irdl::{Directive, DirectiveArgument, Natives, ParameterSyntax};
use terrace_text::{AttrParser, Delimiter, OpParser, OpPrinter, Operand, ParseResult, Token};

use super::entity::{element_of, handle_type, range_of};

pub(super) fn bind(natives: &mut Natives) {
    natives.parameter_syntax("range", &RangeSyntax);
    natives.directive("NamedAttributes", &NamedAttributes);
    natives.directive("RangeType", &RangeType);
    natives.directive("ResultsType", &ResultsType);
}

/// `<value>`: the element type, without its prefix.
struct RangeSyntax;

impl ParameterSyntax for RangeSyntax {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        const ELEMENTS: [&str; 4] = ["attribute", "operation", "type", "value"];
        parser.in_angles(|parser| match parser.eat_one_of(&ELEMENTS) {
            Some(position) => Ok(vec![Attribute::of_type(handle_type(ELEMENTS[position], &[]))]),
            None => Err(parser.expected("'attribute', 'operation', 'type' or 'value'")),
        })
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        if let Some((element, _)) = parameters[0].as_type().and_then(Type::as_dialect) {
            _ = write!(printer, "<{}>", element.mnemonic());
        }
    }
}

/// `{"name" = %handle, …}`, or nothing.
struct NamedAttributes;

impl Directive for NamedAttributes {
    fn parse(&self, parser: &mut OpParser, arguments: &mut [DirectiveArgument<Operand>]) -> ParseResult {
        let mut names = Vec::new();
        if parser.eat(Token::LBrace) {
            parser.comma_list(Delimiter::None, |parser| {
                names.push(Attribute::bytes(&parser.parse_bytes()?));
                parser.expect(Token::Equal)?;
                arguments[0].operands_mut().push(parser.parse_operand()?);
                Ok(())
            })?;
            parser.expect(Token::RBrace)?;
        }
        arguments[1].set_attribute(Attribute::array(&names));
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: &[DirectiveArgument<Value>]) {
        let names = arguments[1].attribute().and_then(Attribute::as_array).unwrap_or_default();
        if !names.is_empty() {
            _ = printer.write_str(" {");
            printer.comma_separated(names.iter().zip(arguments[0].operands()), |printer, (name, &handle)| {
                _ = write!(printer, "{name} = ");
                printer.value(handle);
            });
            _ = printer.write_str("}");
        }
    }
}

/// `: type`, unless there are members for it to follow from.
struct RangeType;

impl Directive for RangeType {
    fn parse(&self, parser: &mut OpParser, arguments: &mut [DirectiveArgument<Operand>]) -> ParseResult {
        let ty = match arguments[0].types().first() {
            Some(&member) => range_of(element_of(member)),
            None => parser.parse_colon_type()?,
        };
        arguments[1].types_mut().push(ty);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: &[DirectiveArgument<Value>]) {
        if arguments[0].types().is_empty() {
            _ = write!(printer, ": {}", arguments[1].types()[0]);
        }
    }
}

/// `-> type` for one group of results. All of them are a range.
struct ResultsType;

impl Directive for ResultsType {
    fn parse(&self, parser: &mut OpParser, arguments: &mut [DirectiveArgument<Operand>]) -> ParseResult {
        let ty = match arguments[0].attribute() {
            Some(_) => parser.expect(Token::Arrow).and_then(|()| parser.parse_type())?,
            None => range_of(handle_type("value", &[])),
        };
        arguments[1].types_mut().push(ty);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: &[DirectiveArgument<Value>]) {
        if arguments[0].attribute().is_some() {
            _ = write!(printer, " -> {}", arguments[1].types()[0]);
        }
    }
}
