//! The parts of attributes that need more than a format.

use terrace_ir::{AttrPrinter, Attribute, Type};
use terrace_irdl::{Natives, ParameterDirective, ParameterSyntax};
use terrace_text::{AttrParser, Delimiter, ParseResult, Token};

use crate::llvm::TbaaMemberAttr;

pub(super) fn bind(natives: &mut Natives) {
    natives.parameter_directive("Word", &Word);
    natives.parameter_directive("Items", &Items);
    natives.parameter_directive("Members", &Members);
    natives.parameter_syntax("expression", &Expression);
    natives.parameter_syntax("constant_range", &ConstantRange);
}

fn items(list: Option<Attribute>) -> impl Iterator<Item = Attribute> {
    list.and_then(Attribute::as_array).unwrap_or_default().iter().copied()
}

/// A string that needs no quotes if it is a keyword, such as `DW_TAG_member`.
struct Word;

impl ParameterDirective for Word {
    fn parse(&self, parser: &mut AttrParser, parameters: &mut [Option<Attribute>]) -> ParseResult {
        parameters[0] = Some(Attribute::string(&parser.parse_keyword_or_string()?));
        Ok(())
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Option<Attribute>]) {
        printer.keyword_or_string(parameters[0].and_then(Attribute::as_str).unwrap_or_default());
    }
}

/// An array without brackets, which ends where the next field of its record starts.
struct Items;

impl ParameterDirective for Items {
    fn parse(&self, parser: &mut AttrParser, parameters: &mut [Option<Attribute>]) -> ParseResult {
        let mut items = vec![parser.parse_attribute()?];
        loop {
            let checkpoint = parser.checkpoint();
            if !(parser.eat(Token::Comma) && parser.at(Token::HashName)) {
                parser.rewind(checkpoint);
                parameters[0] = Some(Attribute::array(&items));
                return Ok(());
            }
            items.push(parser.parse_attribute()?);
        }
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Option<Attribute>]) {
        printer.comma_separated(items(parameters[0]), AttrPrinter::attr);
    }
}

/// `{<#type, 0>, <#type, 8>}`
struct Members;

impl ParameterDirective for Members {
    fn parse(&self, parser: &mut AttrParser, parameters: &mut [Option<Attribute>]) -> ParseResult {
        let members: Vec<_> = parser
            .collect_list(Delimiter::Brace, |parser| parser.parse_stripped_attribute(TbaaMemberAttr::definition()))?;
        parameters[0] = Some(Attribute::array(&members));
        Ok(())
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Option<Attribute>]) {
        printer.text("{");
        printer.comma_separated(items(parameters[0]), AttrPrinter::attr_stripped);
        printer.text("}");
    }
}

/// `<>` or `<[DW_OP_deref, DW_OP_LLVM_convert(16, DW_ATE_signed)]>`
struct Expression;

impl ParameterSyntax for Expression {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        let argument = |parser: &mut AttrParser| match parser.parse_optional_keyword() {
            Some(word) => Ok(Attribute::string(word)),
            None => Ok(Attribute::i64(parser.parse_integer::<u64>()? as i64)),
        };
        let operation = |parser: &mut AttrParser| {
            let name = Attribute::string(parser.parse_keyword()?);
            let arguments: Vec<_> = parser.collect_list(Delimiter::OptionalParen, argument)?;
            Ok(Attribute::array(&[&[name], &arguments[..]].concat()))
        };
        let operations: Vec<_> =
            parser.in_angles(|parser| parser.collect_list(Delimiter::OptionalSquare, operation))?;
        Ok(vec![Attribute::array(&operations)])
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        let part = |part: Attribute| match part.as_int() {
            Some(number) => number.display(false).to_string(),
            None => part.as_str().unwrap_or_default().to_owned(),
        };
        let operation = |operation| match &items(Some(operation)).map(part).collect::<Vec<_>>()[..] {
            [name, arguments @ ..] if !arguments.is_empty() => format!("{name}({})", arguments.join(", ")),
            name => name.concat(),
        };
        let all = items(Some(parameters[0])).map(operation).collect::<Vec<_>>().join(", ");
        printer.text(&if all.is_empty() { "<>".into() } else { format!("<[{all}]>") });
    }
}

/// `<i32, 0, 10>`
struct ConstantRange;

impl ParameterSyntax for ConstantRange {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        parser.in_angles(|parser| {
            let (position, ty) = (parser.position(), parser.parse_type()?);
            let width = ty.int_width().ok_or_else(|| parser.error_at(position, "expected an integer type"))?;
            let mut limit = || {
                parser.expect(Token::Comma)?;
                Ok(Attribute::integer(Type::int(width), parser.parse_integer_of(Type::int(width))?))
            };
            [limit(), limit()].into_iter().collect()
        })
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        printer.text("<");
        parameters[0].ty().inspect(|&ty| printer.ty(ty));
        for limit in parameters.iter().filter_map(|limit| limit.as_int()) {
            printer.text(", ");
            printer.wide_int(limit, true);
        }
        printer.text(">");
    }
}
