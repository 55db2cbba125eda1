//! The directives in the formats of ops.

use terrace_ir::{Attribute, Op, Value};
use terrace_irdl::{Directive, DirectiveArgument, Natives};
use terrace_text::{Delimiter, OpParser, OpPrinter, Operand, ParseResult, Token};

use crate::llvm::{DYNAMIC_INDEX, DiExpressionAttr, FCmpPredicate, ICmpPredicate, Linkage, LinkageAttr};

type Parsed<'a> = &'a mut [DirectiveArgument<Operand>];
type Printed<'a> = &'a [DirectiveArgument<Value>];

pub(super) fn bind(natives: &mut Natives) {
    natives.directive("ICmpPredicate", &INTEGER_PREDICATE);
    natives.directive("FCmpPredicate", &FLOAT_PREDICATE);
    natives.directive("Overflow", &Overflow);
    natives.directive("NoWrap", &NoWrap);
    natives.directive("Indices", &Indices);
    natives.directive("Linkage", &LinkageKeyword);
    natives.directive("Expression", &Expression);
}

/// The case of an enum, in quotes.
struct Quoted {
    read: fn(&str) -> Option<Attribute>,
    spell: fn(Attribute) -> Option<&'static str>,
}

static INTEGER_PREDICATE: Quoted = Quoted {
    read: |word| ICmpPredicate::from_keyword(word).map(ICmpPredicate::to_attribute),
    spell: |value| ICmpPredicate::from_attribute(value).map(ICmpPredicate::keyword),
};
static FLOAT_PREDICATE: Quoted = Quoted {
    read: |word| FCmpPredicate::from_keyword(word).map(FCmpPredicate::to_attribute),
    spell: |value| FCmpPredicate::from_attribute(value).map(FCmpPredicate::keyword),
};

impl Directive for Quoted {
    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        let (position, word) = (parser.position(), parser.parse_string()?);
        let unknown = || parser.error_at(position, format_args!("'{word}' is no predicate of this comparison"));
        arguments[0].set_attribute((self.read)(&word).ok_or_else(unknown)?);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: Printed) {
        printer.string_literal(arguments[0].attribute().and_then(self.spell).unwrap_or_default());
    }
}

/// Keywords with their bits. One that implies another comes before it.
type Flags = &'static [(&'static str, i32)];

fn parse_flags(parser: &mut OpParser, flags: Flags, separator: Token) -> ParseResult<Option<Attribute>> {
    let mut bits = 0;
    loop {
        let Some((_, flag)) = flags.iter().find(|(keyword, _)| parser.eat_keyword(keyword)) else {
            let keywords: Vec<&str> = flags.iter().map(|flag| flag.0).collect();
            return Err(parser.expected(format_args!("one of: {}", keywords.join(", "))));
        };
        bits |= flag;
        if !parser.eat(separator) {
            return Ok(Some(Attribute::i32(bits)));
        }
    }
}

fn spell_flags(value: Option<Attribute>, flags: Flags, separator: &str) -> String {
    let (mut bits, mut keywords) = (value.and_then(Attribute::as_i64).unwrap_or(0) as i32, Vec::new());
    for &(keyword, flag) in flags {
        if flag != 0 && bits & flag == flag {
            bits &= !flag;
            keywords.push(keyword);
        }
    }
    keywords.join(separator)
}

/// `overflow<nsw, nuw>`
struct Overflow;
const OVERFLOW: Flags = &[("nsw", 1), ("nuw", 2), ("none", 0)];

impl Directive for Overflow {
    fn starts(&self, parser: &OpParser) -> bool {
        parser.at_keyword("overflow")
    }

    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        parser.expect_keyword("overflow")?;
        parser.expect(Token::Less)?;
        arguments[0].set_attribute(parse_flags(parser, OVERFLOW, Token::Comma)?);
        parser.expect(Token::Greater)
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: Printed) {
        printer.text(&format!("overflow<{}>", spell_flags(arguments[0].attribute(), OVERFLOW, ", ")));
    }
}

/// `inbounds|nuw`
struct NoWrap;
const NO_WRAP: Flags = &[("inbounds", 3), ("inbounds_flag", 1), ("nusw", 2), ("nuw", 4), ("none", 0)];

impl Directive for NoWrap {
    fn starts(&self, parser: &OpParser) -> bool {
        parser.at(Token::Keyword)
    }

    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        arguments[0].set_attribute(parse_flags(parser, NO_WRAP, Token::Bar)?);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: Printed) {
        printer.text(&spell_flags(arguments[0].attribute(), NO_WRAP, "|"));
    }
}

/// `%i, 1`
struct Indices;

impl Directive for Indices {
    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        let mut indices = Vec::new();
        if !parser.at(Token::RSquare) {
            indices = parser.collect_list(Delimiter::None, |parser| {
                let operand = parser.parse_optional_operand()?;
                arguments[0].operands_mut().extend(operand);
                if operand.is_some() { Ok(DYNAMIC_INDEX) } else { parser.parse_integer() }
            })?;
        }
        arguments[1].set_attribute(Attribute::i32_array(&indices));
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: Printed) {
        let mut operands = arguments[0].operands().iter();
        let indices = arguments[1].attribute().and_then(Attribute::as_i32_array).unwrap_or_default();
        printer.comma_separated(indices, |printer, &index| {
            match (index == DYNAMIC_INDEX).then(|| operands.next()).flatten() {
                Some(&operand) => printer.value(operand),
                None => printer.int(index.into()),
            }
        });
    }
}

/// A linkage as a keyword, which is `external` if it is left out.
struct LinkageKeyword;

impl Directive for LinkageKeyword {
    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        let linkage = super::symbols::parse_case(parser, Linkage::from_keyword);
        arguments[0].set_attribute(LinkageAttr::get(linkage.unwrap_or(Linkage::External)));
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: Printed) {
        printer
            .text(arguments[0].attribute().and_then(LinkageAttr::cast).map_or("", |linkage| linkage.value().keyword()));
    }
}

/// A DWARF expression after a space, which is empty if it is left out.
struct Expression;

impl Directive for Expression {
    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        arguments[0].set_attribute(parser.parse_optional_attribute()?.unwrap_or_else(|| DiExpressionAttr::get(&[])));
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: Printed) {
        if let Some(expression) = arguments[0].attribute().filter(|&given| given != DiExpressionAttr::get(&[])) {
            printer.text(" ");
            printer.attr(expression);
        }
    }
}
