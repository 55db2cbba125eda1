//! How a format spells an attribute, which follows from what its constraint leaves open.

use terrace_ir::{AttrPrinter, Attribute, ParametricDef, Type};
use terrace_text::{AttrParser, Delimiter, ParseResult, Token};

use crate::constraint::builtins::Builtin;
use crate::constraint::{Constraint, Datum, Term};
use crate::enums::EnumDef;

#[derive(Clone, Copy)]
pub(crate) enum Notation {
    /// In full.
    Plain,
    Unit,
    Enum(&'static EnumDef),
    /// Without its type.
    Number(Type),
    String,
    /// A string, as `@name`.
    SymbolName,
    SymbolRef,
    Type,
    Array,
    Dictionary,
    /// As `[1, 2]`.
    DenseArray(Type),
    /// Without dialect and mnemonic.
    Stripped(&'static ParametricDef),
}

impl Notation {
    pub fn of(constraint: &Constraint) -> Self {
        constraint.find_implied(&Self::of_part).unwrap_or(Self::Plain)
    }

    fn of_part(constraint: &Constraint) -> Option<Self> {
        let fixed_type = |part: Option<&Constraint>| match part? {
            Constraint::Equals(Term::Constant(Datum::Type(ty))) => Some(*ty),
            _ => None,
        };
        Some(match constraint {
            Constraint::Enum(definition) => Self::Enum(definition),

            Constraint::Builtin { builtin: Builtin { name, .. }, parts, .. } => match *name {
                "UnitAttr" => Self::Unit,
                "IntegerAttr" | "FloatAttr" => Self::Number(fixed_type(parts.get(1))?),
                "StringAttr" => Self::String,
                "SymbolName" => Self::SymbolName,
                "SymbolRefAttr" | "FlatSymbolRefAttr" => Self::SymbolRef,
                "TypeAttr" | "AnyType" => Self::Type,
                "ArrayOf" => Self::Array,
                "DictionaryAttr" => Self::Dictionary,
                "DenseArrayOf" => Self::DenseArray(fixed_type(parts.first()).filter(|ty| ty.dense_size().is_some())?),
                _ => return None,
            },
            _ => Self::Stripped(constraint.own_parametric()?.0),
        })
    }

    /// The notation under `qualified(…)`.
    pub fn qualified(self) -> Self {
        if matches!(self, Self::Stripped(_) | Self::DenseArray(_)) { Self::Plain } else { self }
    }

    /// The dense array of some integer or float attributes.
    pub fn dense_array(element: Type, items: &[Attribute]) -> Option<Attribute> {
        let size = element.dense_size()?;
        let mut bytes = vec![0; items.len() * size];
        for (item, target) in items.iter().zip(bytes.chunks_exact_mut(size.max(1))) {
            match item.as_int() {
                Some(number) => number.write_le_bytes(target),
                None => target.copy_from_slice(item.as_float()?.to_bits().to_le_bytes().get(..size)?),
            }
        }
        Some(Attribute::dense_array(element, &bytes)).filter(|array| array.verify().is_ok())
    }

    /// Whether an attribute in this notation comes next.
    pub fn starts(self, parser: &mut AttrParser) -> bool {
        match self {
            Self::Plain | Self::Unit => parser.at_attribute(),
            Self::Enum(definition) => definition.starts(parser),
            Self::Number(ty) if ty.is_int(1) => parser.at_keyword("true") || parser.at_keyword("false"),
            Self::Number(_) => parser.at_integer() || parser.at(Token::Float) || parser.at(Token::Minus),
            Self::String => parser.at(Token::String),
            Self::SymbolName | Self::SymbolRef => parser.at(Token::SymbolName),
            Self::Type => parser.at_type(),
            Self::Array | Self::DenseArray(_) => parser.at(Token::LSquare),
            Self::Dictionary => parser.at(Token::LBrace),
            Self::Stripped(_) => {
                let checkpoint = parser.checkpoint();
                let parses = self.parse(parser, false).is_ok();
                parser.rewind(checkpoint);
                parses
            }
        }
    }

    /// A parameter, unlike a property, may join flags outside a string.
    pub fn parse(self, parser: &mut AttrParser, is_parameter: bool) -> ParseResult<Attribute> {
        match self {
            Self::Enum(definition) => definition.parse(parser, is_parameter),
            Self::Number(ty) => parser.parse_attribute_of(ty),
            Self::String if parser.at(Token::String) => parser.parse_bytes().map(|bytes| Attribute::bytes(&bytes)),
            Self::SymbolName => parser.parse_symbol_name().map(Attribute::from),
            Self::Type => parser.parse_type().map(Attribute::of_type),
            Self::DenseArray(element) if parser.at(Token::LSquare) => {
                let items: Vec<_> =
                    parser.collect_list(Delimiter::Square, |parser| parser.parse_attribute_of(element))?;
                let array =
                    items.iter().all(|item| item.ty() == Some(element)).then(|| Self::dense_array(element, &items));
                array.flatten().ok_or_else(|| parser.error(format_args!("expected a list of '{element}' before this")))
            }
            Self::Stripped(def) if def.is_type() => parser.parse_stripped_type(def).map(Attribute::of_type),
            Self::Stripped(def) => parser.parse_stripped_attribute(def),
            _ => parser.parse_attribute(),
        }
    }

    pub fn print(self, printer: &mut AttrPrinter, attribute: Attribute, is_parameter: bool) {
        match (self, attribute.as_type()) {
            (Self::Stripped(_), Some(ty)) => printer.ty_stripped(ty),
            (Self::Stripped(_) | Self::DenseArray(_), _) => printer.attr_stripped(attribute),
            (Self::Enum(definition), _) => definition.print(printer, attribute, is_parameter),
            (Self::Number(_) | Self::String, _) => printer.attr_without_type(attribute),
            (Self::SymbolName, _) => printer.symbol_name(attribute.as_str().unwrap_or_default()),
            _ => printer.attr(attribute),
        }
    }
}
