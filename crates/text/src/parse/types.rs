//! Builtin types, and lists of types.

use smallvec::SmallVec;
use terrace_ir::list;
use terrace_ir::{
    Attribute, AttributeKind, Child, DYNAMIC, FloatFormat, FunctionType, List, Signedness, Type, did_you_mean,
};

use super::attr_parser::{AttrParser, ParseResult};
use super::numbers::magnitude;
use super::token::{Delimiter, Token};

/// The longest spelling of a type that is remembered.
const LONGEST_KNOWN_TYPE: usize = 256;

const COMPOUND_TYPES: [&str; 5] = ["tensor", "memref", "vector", "complex", "tuple"];

/// The type that is spelt `keyword`, if it is one of the most common.
#[inline]
fn common_scalar(keyword: &[u8]) -> Option<Type> {
    Some(match keyword {
        b"index" => Type::index(),
        b"i1" => Type::i1(),
        b"i8" => Type::i8(),
        b"i16" => Type::i16(),
        b"i32" => Type::i32(),
        b"i64" => Type::i64(),
        b"f16" => Type::f16(),
        b"f32" => Type::f32(),
        b"f64" => Type::f64(),
        b"none" => Type::none(),
        _ => return None,
    })
}

/// The integer or float type that is spelt `keyword`. A width that is too large is left for `verify` to refuse.
fn numeric_scalar(keyword: &str) -> Option<Type> {
    let (signedness, digits) = match keyword.as_bytes() {
        [b'i', digits @ ..] => (Signedness::Signless, digits),
        [b's', b'i', digits @ ..] => (Signedness::Signed, digits),
        [b'u', b'i', digits @ ..] => (Signedness::Unsigned, digits),
        _ => return FloatFormat::from_name(keyword).map(Type::float),
    };
    let is_width = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    let width = || magnitude(digits).and_then(|width| u32::try_from(width).ok()).unwrap_or(u32::MAX);
    is_width.then(|| Type::integer(width(), signedness))
}

impl<'a> AttrParser<'a> {
    /// Whether a type is next.
    pub fn at_type(&self) -> bool {
        match self.peek_keyword() {
            Some(keyword) => {
                common_scalar(keyword.as_bytes()).is_some()
                    || COMPOUND_TYPES.contains(&keyword)
                    || numeric_scalar(keyword).is_some()
            }
            None => matches!(self.peek(), Token::LParen | Token::BangName),
        }
    }

    /// Any type.
    pub fn parse_type(&mut self) -> ParseResult<Type> {
        if self.at(Token::Keyword)
            && let Some(ty) = common_scalar(self.lexer.bytes())
        {
            self.advance();
            return Ok(ty);
        }
        let (start, spelling) = (self.lexer.start(), self.spelling_ahead());
        if let Some(spelling) = spelling
            && let Some(&ty) = self.known_types.get(spelling)
        {
            self.lexer.resume_at(start + spelling.len());
            return Ok(ty);
        }
        let position = self.position();
        let ty = self.nested(Self::parse_new_type)?;
        self.check_depth(ty.depth(), position)?;
        ty.verify().map_err(|message| self.error_at(position, message))?;
        if let Some(spelling) = spelling.filter(|spelling| start + spelling.len() == self.lexer.previous_end()) {
            self.known_types.insert(spelling.into(), ty);
        }
        Ok(ty)
    }

    /// A type, if one is next.
    pub fn parse_optional_type(&mut self) -> ParseResult<Option<Type>> {
        self.at_type().then(|| self.parse_type()).transpose()
    }

    /// `: type`
    #[inline]
    pub fn parse_colon_type(&mut self) -> ParseResult<Type> {
        self.expect(Token::Colon)?;
        self.parse_type()
    }

    /// `: type`, if a colon is next.
    #[inline]
    pub fn parse_optional_colon_type(&mut self) -> ParseResult<Option<Type>> {
        self.at(Token::Colon).then(|| self.parse_colon_type()).transpose()
    }

    /// Types with commas between them.
    pub fn parse_type_list(&mut self, delimiter: Delimiter) -> ParseResult<List<Type>> {
        let mut types = List::new();
        self.comma_list(delimiter, |parser| parser.parse_type().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// `: type, type`
    pub fn parse_colon_type_list(&mut self) -> ParseResult<List<Type>> {
        self.expect(Token::Colon)?;
        self.parse_type_list(Delimiter::None)
    }

    /// `: type, type` if a colon is next, and otherwise no types.
    pub fn parse_optional_colon_type_list(&mut self) -> ParseResult<List<Type>> {
        if self.at(Token::Colon) { self.parse_colon_type_list() } else { Ok(List::new()) }
    }

    /// `-> type` or `-> (types)`
    pub fn parse_arrow_type_list(&mut self) -> ParseResult<List<Type>> {
        self.expect(Token::Arrow)?;
        if self.at(Token::LParen) { self.parse_type_list(Delimiter::Paren) } else { Ok(list![self.parse_type()?]) }
    }

    /// `-> type` or `-> (types)` if an arrow is next, and otherwise no types.
    pub fn parse_optional_arrow_type_list(&mut self) -> ParseResult<List<Type>> {
        if self.at(Token::Arrow) { self.parse_arrow_type_list() } else { Ok(List::new()) }
    }

    /// `(inputs) -> results`, or an alias of that.
    pub fn parse_function_type(&mut self) -> ParseResult<FunctionType> {
        let position = self.position();
        let ty = self.parse_type()?;
        ty.as_function()
            .ok_or_else(|| self.error_at(position, format_args!("expected a function type, but found '{ty}'")))
    }

    /// The inputs and results of a function type. Unlike the type itself, they are not interned.
    pub fn parse_signature(&mut self) -> ParseResult<(List<Type>, List<Type>)> {
        if self.at(Token::LParen) {
            return Ok((self.parse_type_list(Delimiter::Paren)?, self.parse_arrow_type_list()?));
        }
        let function = self.parse_function_type()?;
        Ok((function.inputs().into(), function.results().into()))
    }

    /// `4x?x`: any number of dimensions, each followed by an `x`, as before an element type.
    pub fn parse_dimensions_then_x(&mut self) -> ParseResult<List<i64>> {
        let mut sizes = List::new();
        while matches!(self.peek(), Token::Integer | Token::Question) {
            let (size, has_x) = self.parse_dimension()?;
            if !has_x {
                return Err(self.expected("'x' after a dimension"));
            }
            sizes.push(size);
        }
        Ok(sizes)
    }

    /// `4x?`: any number of dimensions, with an `x` between them.
    pub fn parse_dimensions(&mut self) -> ParseResult<List<i64>> {
        let mut sizes = List::new();
        let mut more = matches!(self.peek(), Token::Integer | Token::Question);
        while more {
            let size;
            (size, more) = self.parse_dimension()?;
            sizes.push(size);
        }
        Ok(sizes)
    }

    /// The `x` that joins a dimension to what follows, which would otherwise be read as part of a keyword.
    pub fn expect_x(&mut self) -> ParseResult {
        if self.eat_x() { Ok(()) } else { Err(self.expected("'x' after a dimension")) }
    }

    fn eat_x(&mut self) -> bool {
        let found = self.at(Token::Keyword) && self.lexer.bytes()[0] == b'x';
        if found {
            self.lexer.resume_at(self.lexer.start() + 1);
        }
        found
    }

    /// A size, and whether it was followed by an `x`.
    fn parse_dimension(&mut self) -> ParseResult<(i64, bool)> {
        let size = match self.peek() {
            Token::Question => DYNAMIC,
            // Not a hexadecimal number, but a zero and the next dimension.
            Token::Integer if self.lexer.bytes().starts_with(b"0x") => {
                self.lexer.resume_at(self.lexer.start() + 2);
                return Ok((0, true));
            }
            Token::Integer => {
                let size = magnitude(self.lexer.bytes()).and_then(|size| i64::try_from(size).ok());
                size.ok_or_else(|| self.error("this dimension is too large"))?
            }
            _ => return Err(self.expected("a dimension")),
        };
        if self.lexer.following_byte() == b'x' {
            self.lexer.resume_at(self.lexer.end() + 1);
            return Ok((size, true));
        }
        self.advance();
        Ok((size, self.eat_x()))
    }

    /// The text of the `name<…>` that is next, if it is short and on one line.
    #[inline]
    fn spelling_ahead(&self) -> Option<&'a [u8]> {
        // A definition measures the aliases in it, so it must read them all.
        if self.lexer.following_byte() != b'<' || self.aliases.in_definition() {
            return None;
        }
        let ahead = &self.lexer.source()[self.lexer.start()..];
        let mut open = 0;
        for (index, &byte) in ahead.iter().enumerate().take(LONGEST_KNOWN_TYPE).skip(self.lexer.bytes().len()) {
            match byte {
                b'<' => open += 1,
                b'>' if ahead[index - 1] == b'-' => {}
                b'>' if open == 1 => return Some(&ahead[..=index]),
                b'>' => open -= 1,
                b'\n' => break,
                _ => {}
            }
        }
        None
    }

    fn parse_new_type(&mut self) -> ParseResult<Type> {
        match self.peek() {
            Token::LParen => self.parse_signature().map(|(inputs, results)| Type::function(&inputs, &results)),
            Token::BangName if self.at_alias() => match self.parse_alias_use()? {
                Child::Type(ty) => Ok(ty),
                _ => unreachable!("an alias that starts with '!' is a type"),
            },
            Token::BangName => self.parse_dialect_type(),
            Token::Keyword => self.parse_keyword_type(),
            _ => Err(self.expected("a type")),
        }
    }

    fn parse_keyword_type(&mut self) -> ParseResult<Type> {
        let keyword = self.lexer.text();
        let parse_body: fn(&mut Self) -> ParseResult<Type> = match keyword {
            "tensor" => Self::parse_tensor_body,
            "memref" => Self::parse_memref_body,
            "vector" => Self::parse_vector_body,
            "complex" => |parser| parser.parse_type().map(Type::complex),
            "tuple" => Self::parse_tuple_body,
            _ => {
                let ty = numeric_scalar(keyword).ok_or_else(|| {
                    let hint = did_you_mean(keyword, COMPOUND_TYPES.iter().chain(&["index", "none"]));
                    self.error(format_args!("expected a type, but found '{keyword}'{hint}"))
                })?;
                self.advance();
                return Ok(ty);
            }
        };
        self.advance();
        self.in_angles(parse_body)
    }

    fn parse_tuple_body(&mut self) -> ParseResult<Type> {
        let types = if self.at(Token::Greater) { List::new() } else { self.parse_type_list(Delimiter::None)? };
        Ok(Type::tuple(&types))
    }

    /// The shape, unless it is `*`, and the element type.
    fn parse_shape_and_element(&mut self) -> ParseResult<(Option<List<i64>>, Type)> {
        let shape = if self.eat(Token::Star) {
            self.expect_x()?;
            None
        } else {
            Some(self.parse_dimensions_then_x()?)
        };
        Ok((shape, self.parse_type()?))
    }

    fn parse_tensor_body(&mut self) -> ParseResult<Type> {
        let (shape, element) = self.parse_shape_and_element()?;
        let position = self.position();
        let encoding = if self.eat(Token::Comma) { self.parse_optional_attribute()? } else { None };
        match shape {
            Some(shape) => Ok(Type::tensor_with_encoding(&shape, element, encoding)),
            None if encoding.is_some() => Err(self.error_at(position, "an unranked tensor cannot have an encoding")),
            None => Ok(Type::unranked_tensor(element)),
        }
    }

    fn parse_memref_body(&mut self) -> ParseResult<Type> {
        let (shape, element) = self.parse_shape_and_element()?;
        let (mut layout, mut space) = (None, None::<Attribute>);
        while self.eat(Token::Comma) {
            let position = self.position();
            let attr = self.parse_attribute()?;
            let is_layout = matches!(attr.kind(), AttributeKind::AffineMap(_) | AttributeKind::Strided { .. });
            match space {
                // Only its place tells that an attribute of a dialect is a layout.
                Some(first) if layout.is_none() && !is_layout && is_of_a_dialect(first) && shape.is_some() => {
                    (layout, space) = (space, Some(attr));
                }
                Some(_) => return Err(self.error_at(position, "nothing may follow a memref's memory space")),
                None if !is_layout => space = Some(attr),
                None if shape.is_none() => {
                    return Err(self.error_at(position, "an unranked memref cannot have a layout"));
                }
                None => layout = Some(attr),
            }
        }
        Ok(match shape {
            Some(shape) => Type::memref_with(&shape, element, layout, space),
            None => Type::unranked_memref(element, space),
        })
    }

    fn parse_vector_body(&mut self) -> ParseResult<Type> {
        let (mut shape, mut scalable) = (List::new(), SmallVec::<[bool; 8]>::new());
        while matches!(self.peek(), Token::Integer | Token::LSquare) {
            let is_scalable = self.eat(Token::LSquare);
            let (size, mut has_x) = self.parse_dimension()?;
            if is_scalable {
                if has_x || !self.eat(Token::RSquare) {
                    return Err(self.expected("']' after a scalable dimension"));
                }
                has_x = self.eat_x();
            }
            if !has_x {
                return Err(self.expected("'x' after a dimension"));
            }
            shape.push(size);
            scalable.push(is_scalable);
        }
        Ok(Type::scalable_vector(&shape, &scalable, self.parse_type()?))
    }
}

fn is_of_a_dialect(attr: Attribute) -> bool {
    matches!(attr.kind(), AttributeKind::Opaque { .. } | AttributeKind::Dialect { .. })
}
