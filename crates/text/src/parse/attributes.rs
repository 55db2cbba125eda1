//! Builtin attributes other than elements, affine structures and locations.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use terrace_ir::{Attribute, Child, DYNAMIC, Dictionary, Name, Type};

use super::attr_parser::{AttrParser, ParseResult};
use super::token::{Delimiter, Position, Token};

const KEYWORDS: [&str; 12] = [
    "true",
    "false",
    "unit",
    "affine_map",
    "affine_set",
    "array",
    "dense",
    "dense_resource",
    "distinct",
    "loc",
    "sparse",
    "strided",
];

/// The entries of a dictionary as written, each with the position of its name.
pub(super) type Entries = SmallVec<[(Name, Attribute, Position); 4]>;

impl AttrParser<'_> {
    /// Whether an attribute is next. A type counts as one.
    pub fn at_attribute(&self) -> bool {
        use Token::*;
        matches!(self.peek(), SymbolName | HashName | Integer | Float | Minus | String | LSquare | LBrace)
            || self.peek_keyword().is_some_and(|keyword| KEYWORDS.contains(&keyword))
            || self.at_type()
    }

    /// Any attribute, with its `: type` if it has one.
    #[inline]
    pub fn parse_attribute(&mut self) -> ParseResult<Attribute> {
        self.parse_attribute_of(None)
    }

    /// An attribute, if one is next.
    pub fn parse_optional_attribute(&mut self) -> ParseResult<Option<Attribute>> {
        self.parse_optional_attribute_of(None)
    }

    /// An attribute whose type, if given, is known and so is not written. For a bare string, give `none`.
    pub fn parse_attribute_of(&mut self, ty: impl Into<Option<Type>>) -> ParseResult<Attribute> {
        self.parse_checked_attribute(ty.into())
    }

    /// Like [`parse_attribute_of`](Self::parse_attribute_of), if an attribute is next.
    pub fn parse_optional_attribute_of(&mut self, ty: impl Into<Option<Type>>) -> ParseResult<Option<Attribute>> {
        self.at_attribute().then(|| self.parse_attribute_of(ty)).transpose()
    }

    /// `@root::@leaf`
    pub fn parse_symbol_ref(&mut self) -> ParseResult<Attribute> {
        let mut path: SmallVec<[Name; 2]> = smallvec![self.parse_symbol_name()?];
        while self.at(Token::Colon) {
            let before = self.checkpoint();
            self.advance();
            if !self.eat(Token::Colon) {
                self.rewind(before);
                break;
            }
            path.push(self.parse_symbol_name()?);
        }
        Ok(Attribute::nested_symbol_ref(&path))
    }

    /// `{name = value, flag}`
    pub fn parse_dictionary(&mut self) -> ParseResult<Dictionary> {
        Ok(self.parse_entries()?.into_iter().map(|(name, value, _)| (name, value)).collect())
    }

    /// A dictionary if a brace is next, and otherwise an empty one.
    pub fn parse_optional_dictionary(&mut self) -> ParseResult<Dictionary> {
        if self.at(Token::LBrace) { self.parse_dictionary() } else { Ok(Dictionary::empty()) }
    }

    /// An integer, or [`DYNAMIC`] for `?`.
    pub fn parse_integer_or_dynamic(&mut self) -> ParseResult<i64> {
        if self.eat(Token::Question) {
            return Ok(DYNAMIC);
        }
        let position = self.position();
        match self.parse_integer()? {
            DYNAMIC => Err(self.error_at(position, "this integer is reserved to stand for '?'")),
            value => Ok(value),
        }
    }

    pub(super) fn parse_entries(&mut self) -> ParseResult<Entries> {
        let entries: Entries = self.collect_list(Delimiter::Brace, |parser| {
            let position = parser.position();
            let name = Name::new(&parser.parse_keyword_or_string()?);
            if name.is_empty() {
                return Err(parser.error_at(position, "an attribute's name cannot be empty"));
            }
            let value = if parser.eat(Token::Equal) { parser.parse_attribute()? } else { Attribute::unit() };
            Ok((name, value, position))
        })?;
        // Printed dictionaries are sorted, which rules out repeats without a set.
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            let mut seen = FxHashSet::default();
            if let Some(&(name, _, position)) = entries.iter().find(|entry| !seen.insert(entry.0)) {
                return Err(self.error_at(position, format_args!("duplicate key '{name}' in dictionary attribute")));
            }
        }
        Ok(entries)
    }

    fn parse_checked_attribute(&mut self, ty: Option<Type>) -> ParseResult<Attribute> {
        let position = self.position();
        let attr = match self.peek() {
            Token::Integer | Token::Float | Token::Minus => return self.parse_number_attribute(ty),
            Token::HashName if self.at_alias() => return self.parse_attribute_alias(ty),
            _ => self.nested(|parser| parser.parse_new_attribute(ty))?,
        };
        self.check_depth(attr.depth(), position)?;
        attr.verify().map_err(|message| self.error_at(position, message))?;
        Ok(attr)
    }

    fn parse_attribute_alias(&mut self, ty: Option<Type>) -> ParseResult<Attribute> {
        let position = self.position();
        let Child::Attribute(attr) = self.parse_alias_use()? else {
            unreachable!("an alias that starts with '#' is an attribute")
        };
        self.check_attribute_type(attr, ty, position)
    }

    /// Refuses an attribute that has a type other than `expected`.
    pub(super) fn check_attribute_type(
        &self,
        attr: Attribute,
        expected: Option<Type>,
        position: Position,
    ) -> ParseResult<Attribute> {
        match (expected, attr.ty()) {
            (Some(expected), Some(found)) if expected != found => {
                Err(self.error_at(position, format_args!("expected an attribute of type '{expected}', not '{found}'")))
            }
            _ => Ok(attr),
        }
    }

    fn parse_number_attribute(&mut self, ty: Option<Type>) -> ParseResult<Attribute> {
        let number = self.parse_number()?;
        let ty = self.given_or_trailing_type(ty)?;
        self.number_attribute(number, ty.unwrap_or_else(if number.has_point { Type::f64 } else { Type::i64 }))
    }

    fn given_or_trailing_type(&mut self, given: Option<Type>) -> ParseResult<Option<Type>> {
        if given.is_some() { Ok(given) } else { self.parse_optional_colon_type() }
    }

    fn parse_new_attribute(&mut self, ty: Option<Type>) -> ParseResult<Attribute> {
        match self.peek() {
            Token::String => {
                let bytes = self.parse_bytes()?;
                Ok(Attribute::typed_string(&bytes, self.given_or_trailing_type(ty)?))
            }
            Token::LSquare => {
                let items: SmallVec<[_; 8]> = self.collect_list(Delimiter::Square, Self::parse_attribute)?;
                Ok(Attribute::array(&items))
            }
            Token::LBrace => self.parse_dictionary().map(Attribute::from),
            Token::SymbolName => self.parse_symbol_ref(),
            Token::HashName => self.parse_dialect_attribute(ty),
            Token::Keyword if KEYWORDS.contains(&self.lexer.text()) => self.parse_keyword_attribute(ty),
            _ if self.at_type() => self.parse_type().map(Attribute::of_type),
            _ => Err(self.expected("an attribute value")),
        }
    }

    fn parse_keyword_attribute(&mut self, ty: Option<Type>) -> ParseResult<Attribute> {
        let position = self.position();
        match self.parse_keyword()? {
            "true" => Ok(Attribute::bool(true)),
            "false" => Ok(Attribute::bool(false)),
            "affine_map" => self.in_angles(Self::parse_affine_map).map(Attribute::from),
            "affine_set" => self.in_angles(Self::parse_integer_set).map(Attribute::from),
            "array" => self.in_angles(Self::parse_dense_array_body),
            "dense" => self.parse_dense_elements(ty, position),
            "dense_resource" => self.parse_dense_resource(ty),
            "distinct" => self.parse_distinct(ty),
            "loc" => self.in_parens(Self::parse_location).map(Attribute::from),
            "sparse" => self.parse_sparse_elements(ty, position),
            "strided" => self.in_angles(Self::parse_strided_body),
            _ => Ok(Attribute::unit()),
        }
    }

    fn parse_strided_body(&mut self) -> ParseResult<Attribute> {
        let strides: SmallVec<[_; 6]> = self.collect_list(Delimiter::Square, Self::parse_integer_or_dynamic)?;
        if !self.eat(Token::Comma) {
            return Ok(Attribute::strided(0, &strides));
        }
        self.expect_keyword("offset")?;
        self.expect(Token::Colon)?;
        Ok(Attribute::strided(self.parse_integer_or_dynamic()?, &strides))
    }

    fn parse_distinct(&mut self, ty: Option<Type>) -> ParseResult<Attribute> {
        self.expect(Token::LSquare)?;
        let position = self.position();
        let id: u64 = self.parse_integer()?;
        self.expect(Token::RSquare)?;
        let referenced =
            self.in_angles(|parser| parser.parse_optional_attribute_of(ty))?.unwrap_or_else(Attribute::unit);
        let first = *self.distinct.entry(id).or_insert(referenced);
        if first != referenced {
            return Err(self.error_at(position, format_args!("distinct[{id}] was first written with '{first}'")));
        }
        Ok(self.identities.distinct(id, referenced))
    }
}
