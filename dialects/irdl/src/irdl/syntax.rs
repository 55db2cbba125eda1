//! The custom directives of the `irdl` dialect.

use terrace_ir::{AttrPrinter, Attribute, Op, Value};
use terrace_irdl::{Directive, DirectiveArgument, ParameterDirective};
use terrace_text::{AttrParser, Delimiter, OpParser, OpPrinter, Operand, ParseResult, RegionStyle, Token};

use super::{Variadicity, VariadicityArrayAttr, VariadicityAttr, entries};

/// A region of one block, which is left out if it is empty.
pub(super) struct Body;

impl Directive for Body {
    fn parse(&self, parser: &mut OpParser, arguments: &mut [DirectiveArgument<Operand>]) -> ParseResult {
        let written = parser.parse_optional_region(&[])?;
        let rw = parser.rewriter();
        let region = written.unwrap_or_else(|| rw.create_region());
        if region.is_empty(rw) {
            rw.append_block(region, &[]);
        }
        arguments[0].regions_mut().push(region);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: &[DirectiveArgument<Value>]) {
        let body = arguments[0].regions()[0];
        if body.ops(printer.ir()).next().is_some() {
            printer.region(body, RegionStyle::FULL);
        }
    }
}

/// `(a: %0, b: variadic %1)`. The variadicities are a third argument, where there are any.
pub(super) struct NamedValues;

impl Directive for NamedValues {
    fn parse(&self, parser: &mut OpParser, arguments: &mut [DirectiveArgument<Operand>]) -> ParseResult {
        let (mut names, mut counts, has_counts) = (Vec::new(), Vec::new(), arguments.len() > 2);
        parser.comma_list(Delimiter::Paren, |parser| {
            names.push(Attribute::string(&parser.parse_keyword_or_string()?));
            parser.expect(Token::Colon)?;
            let count = parser.peek_keyword().and_then(Variadicity::from_keyword).filter(|_| has_counts);
            counts.push(VariadicityAttr::get(count.inspect(|_| parser.advance()).unwrap_or(Variadicity::Single)));
            parser.parse_operand().map(|operand| arguments[0].operands_mut().push(operand))
        })?;
        arguments[1].set_attribute(Attribute::array(&names));
        if has_counts {
            arguments[2].set_attribute(VariadicityArrayAttr::get(&counts));
        }
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op, arguments: &[DirectiveArgument<Value>]) {
        printer.text("(");
        printer.comma_separated(
            entries(printer.ir(), op).into_iter().zip(arguments[0].operands()),
            |printer, ((name, count), &value)| {
                printer.keyword_or_string(name);
                printer.text(": ");
                if count != Variadicity::Single {
                    printer.text(count.keyword());
                    printer.text(" ");
                }
                printer.value(value);
            },
        );
        printer.text(")");
    }
}

/// `{"a" = %0}`, or nothing.
pub(super) struct AttributeList;

impl Directive for AttributeList {
    fn parse(&self, parser: &mut OpParser, arguments: &mut [DirectiveArgument<Operand>]) -> ParseResult {
        let mut names = Vec::new();
        parser.comma_list(Delimiter::OptionalBrace, |parser| {
            names.push(Attribute::string(&parser.parse_string()?));
            parser.expect(Token::Equal)?;
            parser.parse_operand().map(|operand| arguments[0].operands_mut().push(operand))
        })?;
        arguments[1].set_attribute(Attribute::array(&names));
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op, arguments: &[DirectiveArgument<Value>]) {
        if arguments[0].operands().is_empty() {
            return;
        }
        printer.text("{");
        printer.comma_separated(
            entries(printer.ir(), op).into_iter().zip(arguments[0].operands()),
            |printer, ((name, _), &value)| {
                printer.string_literal(name);
                printer.text(" = ");
                printer.value(value);
            },
        );
        printer.text("}");
    }
}

/// Variadicities without their mnemonic.
pub(super) struct Variadicities;

impl ParameterDirective for Variadicities {
    fn parse(&self, parser: &mut AttrParser, parameters: &mut [Option<Attribute>]) -> ParseResult {
        let counts: Vec<Attribute> = match parser.at(Token::RSquare) {
            true => Vec::new(),
            false => parser.collect_list(Delimiter::None, |parser| {
                parser.parse_stripped_attribute(VariadicityAttr::definition())
            })?,
        };
        parameters[0] = Some(Attribute::array(&counts));
        Ok(())
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Option<Attribute>]) {
        let counts = parameters[0].and_then(Attribute::as_array).unwrap_or_default();
        printer.comma_separated(counts, |printer, &count| printer.attr_stripped(count));
    }
}
