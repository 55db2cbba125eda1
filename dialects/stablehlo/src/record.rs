//! The syntax `<name = value, …>` of attributes whose fields are left out when they are empty or zero.

use terrace_ir::{ApFloat, AttrPrinter, Attribute, FloatFormat, ParametricDef, Type};
use terrace_irdl::ParameterSyntax;
use terrace_text::{AttrParser, Delimiter, ParseResult, Token};

/// What a field holds.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    List,
    Int,
    Float,
    Any,
}

impl Field {
    /// The value of a field that is left out.
    pub(crate) fn zero(self) -> Attribute {
        match self {
            Self::List => Attribute::i64_array(&[]),
            Self::Int => Attribute::i64(0),
            Self::Float => Attribute::float(Type::f64(), ApFloat::from_f64(FloatFormat::F64, 0.0)),
            Self::Any => Attribute::unit(),
        }
    }

    fn parse(self, parser: &mut AttrParser) -> ParseResult<Attribute> {
        match self {
            Self::List => parse_list(parser),
            Self::Int => parser.parse_integer().map(Attribute::i64),
            Self::Float | Self::Any => parser.parse_attribute(),
        }
    }
}

/// Reads `[1, ?, 3]`.
pub(crate) fn parse_list(parser: &mut AttrParser) -> ParseResult<Attribute> {
    parse_sizes(parser, Delimiter::Square)
}

/// Reads numbers and question marks.
pub(crate) fn parse_sizes(parser: &mut AttrParser, delimiter: Delimiter) -> ParseResult<Attribute> {
    let sizes: Vec<i64> = parser.collect_list(delimiter, |parser| {
        if parser.eat(Token::Question) { Ok(terrace_ir::DYNAMIC) } else { parser.parse_integer() }
    })?;
    Ok(Attribute::i64_array(&sizes))
}

/// The numbers of a dense array.
pub(crate) fn numbers(list: impl Into<Option<Attribute>>) -> &'static [i64] {
    list.into().and_then(Attribute::as_i64_array).unwrap_or_default()
}

/// Prints what [`parse_list`] reads.
pub(crate) fn print_list(printer: &mut AttrPrinter, list: &[i64]) {
    printer.text("[");
    printer.comma_separated(list, |printer, &size| printer.size(size));
    printer.text("]");
}

/// The syntax of an attribute, by its definition and what each of its parameters holds.
pub(crate) struct Record {
    pub(crate) def: fn() -> &'static ParametricDef,
    pub(crate) fields: &'static [Field],
    pub(crate) prints_zeros: bool,
}

impl Record {
    /// A parameter cannot be called `type`, so `kind` stands for it.
    fn key(&self, field: usize) -> &str {
        let name = (self.def)().parameter_names()[field].as_str();
        if name == "kind" { "type" } else { name }
    }

    /// Reads the fields and the closing bracket.
    pub(crate) fn parse_fields(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        let mut values = vec![None; self.fields.len()];
        while !parser.eat(Token::Greater) {
            let field = (0..values.len()).find(|&field| values[field].is_none() && parser.at_keyword(self.key(field)));
            let field = field.ok_or_else(|| parser.expected("the name of a field that has no value yet"))?;
            parser.advance();
            parser.expect(Token::Equal)?;
            values[field] = Some(self.fields[field].parse(parser)?);
            if !parser.at(Token::Greater) {
                parser.expect(Token::Comma)?;
            }
        }
        Ok(values.iter().zip(self.fields).map(|(value, field)| value.unwrap_or_else(|| field.zero())).collect())
    }

    /// Prints the fields, without brackets.
    pub(crate) fn print_fields(&self, printer: &mut AttrPrinter, values: &[Attribute]) {
        let shown = values
            .iter()
            .enumerate()
            .filter(|&(field, &value)| self.prints_zeros || value != self.fields[field].zero());
        printer.comma_separated(shown, |printer, (field, &value)| {
            printer.text(self.key(field));
            printer.text(" = ");
            match self.fields[field] {
                Field::List => print_list(printer, numbers(value)),
                Field::Int | Field::Float => printer.attr_without_type(value),
                Field::Any => printer.attr(value),
            }
        });
    }
}

impl ParameterSyntax for Record {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        parser.expect(Token::Less)?;
        self.parse_fields(parser)
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        printer.text("<");
        self.print_fields(printer, parameters);
        printer.text(">");
    }
}
