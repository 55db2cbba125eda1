//! The body of a formula: an expression over one element of each operand.

use terrace_dialects_base::arith;
use terrace_ir::{Attribute, FloatFormat, List, OpState, Rewriter, Type, Value};
use terrace_text::{AttrParser, Delimiter, ParseResult, Token};

use super::scalar::{apply, arity, convert_scalar};
use crate::linalg::{ElementwiseKind, ElementwiseKindAttr, Index, TypeFn, TypeFnAttr};

/// The property that names the function of `linalg.elementwise`.
pub(super) const KIND: &str = "kind";

pub(super) enum Body {
    /// `kind`: the function that the property of that name holds.
    ByKind,
    /// `(a, b, out) -> term`
    Written { operands: usize, term: Term },
}

pub(super) enum Term {
    Element(usize),
    /// An `i64` or an `f64`.
    Constant(Attribute),
    /// `index(loop)`
    Counter(i64),
    /// `cast(x)` or `cast_unsigned(x)`, to the type of the output; `f32(x)`, to the type that is named.
    Convert {
        to: Option<Type>,
        is_unsigned: bool,
        operand: Box<Term>,
    },
    Apply(ElementwiseKind, Vec<Term>),
}

fn function_in(kind: Option<Attribute>) -> Result<ElementwiseKind, String> {
    let mut functions = ElementwiseKind::ALL.iter().copied();
    let function = functions.find(|&function| Some(ElementwiseKindAttr::get(function)) == kind);
    function.ok_or_else(|| "expected 'kind' to be a #linalg.elementwise_kind".into())
}

impl Body {
    pub fn parse(parser: &mut AttrParser) -> ParseResult<Self> {
        if parser.eat_keyword(KIND) {
            return Ok(Self::ByKind);
        }
        let names: List<&str> = parser.collect_list(Delimiter::Paren, AttrParser::parse_keyword)?;
        if names.is_empty() {
            return Err(parser.error("expected a name for the element of the output"));
        }
        parser.expect(Token::Arrow)?;
        Ok(Self::Written { operands: names.len(), term: Term::parse(parser, &names)? })
    }

    /// Checks that an op has the operands that the body needs.
    pub fn check_counts(&self, inputs: usize, outputs: usize, kind: Option<Attribute>) -> Result<(), String> {
        let expected = match self {
            Self::ByKind => arity(function_in(kind)?),
            Self::Written { operands, .. } => operands - 1,
        };
        if (inputs, outputs) != (expected, 1) {
            return Err(format!("expected {expected} inputs and 1 output, but got {inputs} and {outputs}"));
        }
        Ok(())
    }

    /// Creates the ops that compute the output's element for the op `state`.
    pub fn emit(&self, rw: &mut Rewriter, state: &OpState, elements: &[Value]) -> Result<Value, String> {
        match self {
            Self::ByKind => apply(rw, function_in(state.attribute(KIND))?, &elements[..elements.len() - 1]),
            Self::Written { term, .. } => {
                term.emit(rw, elements, state.attribute("cast") == Some(TypeFnAttr::get(TypeFn::CastUnsigned)))
            }
        }
    }
}

impl Term {
    fn parse(parser: &mut AttrParser, names: &[&str]) -> ParseResult<Self> {
        let Some(word) = parser.peek_keyword() else {
            let start = parser.checkpoint();
            if let Ok(number) = parser.parse_integer() {
                return Ok(Self::Constant(Attribute::i64(number)));
            }
            parser.rewind(start);

            return Ok(Self::Constant(Attribute::float(Type::f64(), parser.parse_float(FloatFormat::F64)?)));
        };
        if let Some(position) = names.iter().position(|&name| name == word) {
            parser.advance();
            return Ok(Self::Element(position));
        } else if parser.eat_keyword("index") {
            return parser
                .in_parens(|parser| parser.parse_integer::<u32>())
                .map(|counter| Self::Counter(counter.into()));
        }
        let operand = |parser: &mut AttrParser| parser.nested(|parser| Self::parse(parser, names));
        if let Some(function) = ElementwiseKind::from_keyword(word) {
            parser.advance();
            let operands: Vec<Self> = parser.collect_list(Delimiter::Paren, operand)?;
            if operands.len() != arity(function) {
                return Err(parser.error(format!("'{word}' takes {} operands", arity(function))));
            }
            return Ok(Self::Apply(function, operands));
        }
        let to = match parser.eat_one_of(&["cast", "cast_unsigned"]) {
            Some(_) => None,
            None if parser.at_type() => Some(parser.parse_type()?),
            None => return Err(parser.error(format!("'{word}' is no element, function or type"))),
        };
        Ok(Self::Convert { to, is_unsigned: word == "cast_unsigned", operand: Box::new(parser.in_parens(operand)?) })
    }

    fn emit(&self, rw: &mut Rewriter, elements: &[Value], casts_unsigned: bool) -> Result<Value, String> {
        match self {
            Self::Element(position) => Ok(elements[*position]),
            Self::Constant(value) => Ok(arith::constant(rw, *value)),
            Self::Counter(counter) => Ok(Index::create(rw, *counter).result(rw)),
            Self::Convert { to, is_unsigned, operand } => {
                let value = operand.emit(rw, elements, casts_unsigned)?;
                let ty = to.unwrap_or_else(|| elements[elements.len() - 1].ty(rw));
                convert_scalar(rw, value, ty, *is_unsigned || (casts_unsigned && to.is_none()))
            }
            Self::Apply(function, operands) => {
                let values = operands.iter().map(|operand| operand.emit(rw, elements, casts_unsigned));
                let values: List<Value> = values.collect::<Result<_, _>>()?;
                apply(rw, *function, &values)
            }
        }
    }
}
