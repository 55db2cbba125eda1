//! Dense, sparse and array literals.
//!
//! A literal comes before its type, so it is read twice: first for its shape, and then, with the type known, for its
//! values. Nothing is kept for each element but its bytes.

use std::borrow::Cow;

use terrace_ir::{Attribute, DenseElements, List, Type};

use super::attr_parser::{AttrParser, Checkpoint, ParseResult};
use super::token::{Delimiter, Position, Token};

/// A literal that has been skipped.
struct Literal<'a> {
    start: Checkpoint<'a>,
    position: Position,
    /// The lengths of its nested lists; none for a single element.
    shape: List<i64>,
    /// The number of elements written.
    count: usize,
}

/// The bytes that hexadecimal `digits` stand for.
pub(super) fn decode_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = vec![0; digits.len() / 2];
    // The digits are checked and then decoded, so a part at a time, while it is in the cache.
    let mut parts = digits.chunks(8192).zip(bytes.chunks_mut(4096));
    let is_valid = digits.len().is_multiple_of(2) && parts.all(|(from, to)| faster_hex::hex_decode(from, to).is_ok());
    is_valid.then_some(bytes)
}

impl<'a> AttrParser<'a> {
    /// `[1, 2]` as an `array<element: 1, 2>`, or else that attribute in full or as an alias.
    pub fn parse_stripped_dense_array(&mut self, element: Type) -> ParseResult<Attribute> {
        if self.at(Token::LSquare) {
            return self.parse_array_numbers(element, Delimiter::Square);
        }
        let position = self.position();
        let attr = self.parse_attribute()?;
        match attr.as_dense_array() {
            Some(array) if array.element_type() == element => Ok(attr),
            _ => Err(self.error_at(position, format_args!("expected a list of '{element}' in square brackets"))),
        }
    }

    /// What stands inside `array< … >`.
    pub(super) fn parse_dense_array_body(&mut self) -> ParseResult<Attribute> {
        let position = self.position();
        let element = self.parse_type()?;
        if !element.bit_width().is_some_and(|width| width == 1 || width > 0 && width.is_multiple_of(8)) {
            let message = format!("an array holds 'i1', or integers or floats of whole bytes, not '{element}'");
            return Err(self.error_at(position, message));
        }
        if !self.eat(Token::Colon) {
            return Ok(Attribute::dense_array(element, &[]));
        }
        self.parse_array_numbers(element, Delimiter::None)
    }

    fn parse_array_numbers(&mut self, element: Type, delimiter: Delimiter) -> ParseResult<Attribute> {
        let mut bytes = Vec::new();
        self.comma_list(delimiter, |parser| {
            if element.int_width() == Some(1) && !parser.at(Token::Keyword) {
                return Err(parser.expected("'true' or 'false'"));
            }
            parser.charge(1, element, parser.position())?;
            parser.parse_scalar(element, &mut bytes)
        })?;
        Ok(Attribute::dense_array(element, &bytes))
    }

    /// What follows `dense`.
    pub(super) fn parse_dense_elements(&mut self, given: Option<Type>, position: Position) -> ParseResult<Attribute> {
        let literal =
            self.in_angles(|parser| (!parser.at(Token::Greater)).then(|| parser.skip_literal()).transpose())?;
        let ty = self.parse_static_type(given, position)?;
        match literal {
            Some(literal) => self.read_literal(&literal, ty).map(Attribute::from),
            None if ty.element_count() == Some(0) => self.no_elements(ty, position).map(Attribute::from),
            None => Err(self.error_at(position, format_args!("no elements are given, but '{ty}' has some"))),
        }
    }

    /// What follows `sparse`.
    pub(super) fn parse_sparse_elements(&mut self, given: Option<Type>, position: Position) -> ParseResult<Attribute> {
        let literals = self.in_angles(|parser| {
            if parser.at(Token::Greater) {
                return Ok(None);
            }
            let indices = parser.skip_literal()?;
            parser.expect(Token::Comma)?;
            Ok(Some((indices, parser.skip_literal()?)))
        })?;
        let ty = self.parse_static_type(given, position)?;
        let (rank, element) = (ty.rank().unwrap_or(0) as i64, ty.element_or_self());
        let Some((indices, values)) = literals else {
            let indices = self.no_elements(Type::tensor(&[0, rank], Type::i64()), position)?;
            return Ok(Attribute::sparse(ty, indices, self.no_elements(Type::tensor(&[0], element), position)?));
        };
        let indices_shape = if indices.shape.is_empty() { &[1, rank][..] } else { &indices.shape };
        let values_shape = if values.shape.is_empty() { &indices_shape[..1] } else { &values.shape };
        let indices = self.read_literal(&indices, Type::tensor(indices_shape, Type::i64()))?;
        Ok(Attribute::sparse(ty, indices, self.read_literal(&values, Type::tensor(values_shape, element))?))
    }

    fn parse_static_type(&mut self, given: Option<Type>, position: Position) -> ParseResult<Type> {
        let ty = given.map_or_else(|| self.parse_colon_type(), Ok)?;
        if !ty.has_static_shape() {
            return Err(self.error_at(position, format_args!("elements need a type with a static shape, not '{ty}'")));
        }
        Ok(ty)
    }

    fn no_elements(&self, ty: Type, position: Position) -> ParseResult<DenseElements> {
        if ty.element_or_self().dense_size().is_none() {
            return Ok(DenseElements::from_strings(ty, &[""; 0], &self.blobs));
        }
        DenseElements::from_bytes(ty, Vec::new(), &self.blobs).map_err(|message| self.error_at(position, message))
    }

    fn skip_literal(&mut self) -> ParseResult<Literal<'a>> {
        let (start, position, mut count) = (self.checkpoint(), self.position(), 0);
        let mut shape = self.skip_nested_lists(&mut count)?;
        shape.reverse();
        Ok(Literal { start, position, shape, count })
    }

    /// Skips an element or a list, and gives its shape, innermost first.
    fn skip_nested_lists(&mut self, count: &mut usize) -> ParseResult<List<i64>> {
        if !self.at(Token::LSquare) {
            *count += 1;
            return self.skip_element().map(|()| List::new());
        }
        let (mut shape, mut length) = (List::new(), 0);
        self.nested(|parser| {
            parser.comma_list(Delimiter::Square, |parser| {
                let position = parser.position();
                let inner = parser.skip_nested_lists(count)?;
                if length == 0 {
                    shape = inner;
                } else if inner != shape {
                    return Err(parser.error_at(position, "this item's shape differs from that of the one before it"));
                }
                length += 1;
                Ok(())
            })
        })?;
        shape.push(length);
        Ok(shape)
    }

    fn skip_element(&mut self) -> ParseResult {
        if !self.at(Token::LParen) {
            return self.skip_scalar();
        }
        self.parse_pair(Self::skip_scalar)
    }

    fn skip_scalar(&mut self) -> ParseResult {
        if self.eat(Token::String) || self.eat_keyword("true") || self.eat_keyword("false") {
            return Ok(());
        }
        self.parse_number().map(drop)
    }

    /// `(part, part)`
    fn parse_pair(&mut self, mut part: impl FnMut(&mut Self) -> ParseResult) -> ParseResult {
        self.in_parens(|parser| {
            part(parser)?;
            parser.expect(Token::Comma)?;
            part(parser)
        })
    }

    /// Reads `literal` again, as elements of the shaped type `ty`, and comes back.
    fn read_literal(&mut self, literal: &Literal<'a>, ty: Type) -> ParseResult<DenseElements> {
        if !literal.shape.is_empty() && ty.shape() != Some(&literal.shape) {
            let message = format!("the elements have the shape {:?}, which is not that of '{ty}'", literal.shape);
            return Err(self.error_at(literal.position, message));
        }
        let end = self.checkpoint();
        self.rewind(literal.start);
        let elements = if ty.element_or_self().dense_size().is_none() {
            let mut strings: Vec<Cow<[u8]>> = Vec::with_capacity(literal.count);
            self.for_each_element(literal, |parser| parser.parse_bytes().map(|string| strings.push(string)))?;
            Ok(DenseElements::from_strings(ty, &strings, &self.blobs))
        } else if self.at(Token::String) {
            let digits = self.lexer.bytes().strip_prefix(b"\"0x").and_then(|rest| rest.strip_suffix(b"\""));
            let bytes = digits.and_then(decode_hex);
            let bytes =
                bytes.ok_or_else(|| self.error("expected '0x' and pairs of hexadecimal digits in this string"))?;
            DenseElements::from_packed_bytes(ty, bytes, &self.blobs)
        } else {
            let bytes = self.read_numbers(literal, ty.element_or_self())?;
            DenseElements::from_bytes(ty, bytes, &self.blobs)
        };
        self.rewind(end);
        elements.map_err(|message| self.error_at(literal.position, message))
    }

    fn read_numbers(&mut self, literal: &Literal<'a>, element: Type) -> ParseResult<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.charge(literal.count, element, literal.position)?);
        self.for_each_element(literal, |parser| match element.complex_element() {
            Some(part) => parser.parse_pair(|parser| parser.parse_scalar(part, &mut bytes)),
            None => parser.parse_scalar(element, &mut bytes),
        })?;
        Ok(bytes)
    }

    fn for_each_element(
        &mut self,
        literal: &Literal<'a>,
        mut read: impl FnMut(&mut Self) -> ParseResult,
    ) -> ParseResult {
        for _ in 0..literal.count {
            while matches!(self.peek(), Token::LSquare | Token::RSquare | Token::Comma) {
                self.advance();
            }
            read(self)?;
        }
        Ok(())
    }

    /// Takes the size of `count` elements out of the budget, and gives that size.
    fn charge(&mut self, count: usize, element: Type, position: Position) -> ParseResult<usize> {
        let size = element.dense_size().unwrap_or(0).saturating_mul(count);
        self.element_budget = self.element_budget.checked_sub(size).ok_or_else(|| {
            self.error_at(
                position,
                format_args!("elements of type '{element}' take too much memory for this little text"),
            )
        })?;
        Ok(size)
    }

    /// Appends the bytes of an integer or a float of type `ty`.
    fn parse_scalar(&mut self, ty: Type, bytes: &mut Vec<u8>) -> ParseResult {
        let (start, size) = (bytes.len(), ty.dense_size().unwrap_or(0));
        if let Some(format) = ty.float_format() {
            bytes.extend_from_slice(&self.parse_float(format)?.to_bits().to_le_bytes()[..size]);
        } else if ty.int_width() == Some(1)
            && let Some(value) = self.eat_one_of(&["false", "true"])
        {
            bytes.push(value as u8);
        } else {
            bytes.resize(start + size, 0);
            self.parse_integer_of(ty)?.write_le_bytes(&mut bytes[start..]);
        }
        Ok(())
    }
}
