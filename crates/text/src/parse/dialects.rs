//! The types and attributes of dialects, known and unknown.

use terrace_ir::{Attribute, Diagnostic, DialectDef, Name, ParametricDef, Type, did_you_mean};

use super::attr_parser::{AttrParser, ParseResult};
use super::lexer::string_end;
use super::token::{Delimiter, Position, Token};
use crate::ParametricSyntax;

/// What a `!dialect…` or `#dialect…` turned out to be.
enum Item {
    Defined(&'static ParametricDef, Vec<Attribute>),
    Opaque { dialect: Name, text: Name },
}

impl<'a> AttrParser<'a> {
    /// An instance of `def`, in full, as an alias, or without its `!dialect.mnemonic`.
    pub fn parse_stripped_type(&mut self, def: &'static ParametricDef) -> ParseResult<Type> {
        let position = self.position();
        if self.at(Token::BangName) {
            let ty = self.parse_type()?;
            return self.require_instance(ty.as_dialect(), def, position).map(|()| ty);
        }
        let ty = Type::dialect(def, &self.nested(|parser| parser.parse_parameters(def))?);
        self.check_depth(ty.depth(), position)?;
        ty.verify().map(|()| ty).map_err(|message| self.error_at(position, message))
    }

    /// An instance of `def`, in full, as an alias, or without its `#dialect.mnemonic`.
    pub fn parse_stripped_attribute(&mut self, def: &'static ParametricDef) -> ParseResult<Attribute> {
        let position = self.position();
        if self.at(Token::HashName) {
            let attr = self.parse_attribute()?;
            return self.require_instance(attr.as_dialect(), def, position).map(|()| attr);
        }
        let attr = Attribute::dialect(def, &self.nested(|parser| parser.parse_parameters(def))?);
        self.check_depth(attr.depth(), position)?;
        attr.verify().map(|()| attr).map_err(|message| self.error_at(position, message))
    }

    /// `<…>` or `[…]` as it is written, with its brackets, if one of the two is next.
    pub fn parse_optional_bracketed_text(&mut self) -> ParseResult<Option<Name>> {
        if !self.at(Token::Less) && !self.at(Token::LSquare) {
            return Ok(None);
        }
        let (source, position, start) = (self.lexer.source(), self.position(), self.lexer.end() - 1);
        let end = balanced_end(source, start).map_err(|complaint| self.error(complaint))?;
        self.lexer.skip_to(end);
        Ok(Some(Name::new(&self.utf8(source[start..end].into(), position)?)))
    }

    fn require_instance(
        &self,
        found: Option<(&ParametricDef, &[Attribute])>,
        def: &ParametricDef,
        position: Position,
    ) -> ParseResult {
        match found {
            Some((found, _)) if found == def => Ok(()),
            _ => Err(self.error_at(position, format_args!("expected a '{def:?}'"))),
        }
    }

    pub(super) fn parse_dialect_type(&mut self) -> ParseResult<Type> {
        Ok(match self.parse_dialect_item(true)? {
            Item::Defined(def, parameters) => Type::dialect(def, &parameters),
            Item::Opaque { dialect, text } => Type::opaque(dialect, text),
        })
    }

    pub(super) fn parse_dialect_attribute(&mut self, given: Option<Type>) -> ParseResult<Attribute> {
        let position = self.position();
        let item = self.parse_dialect_item(false)?;
        let written = self.parse_optional_colon_type()?;
        let attr = match item {
            Item::Defined(def, mut parameters) => {
                let own_type = def
                    .parameter_names()
                    .iter()
                    .zip(&mut parameters)
                    .find(|(name, value)| **name == "type" && value.as_type().is_some_and(Type::is_none));
                if let (Some((_, slot)), Some(ty)) = (own_type, written.or(given)) {
                    *slot = Attribute::of_type(ty);
                }
                Attribute::dialect(def, &parameters)
            }
            Item::Opaque { dialect, text } => Attribute::opaque(dialect, text, written.or(given)),
        };
        attr.verify().map_err(|message| self.error_at(position, message))?;
        self.check_attribute_type(attr, written.filter(|ty| !ty.is_none()), position)?;
        self.check_attribute_type(attr, given, position)
    }

    /// `!dialect.mnemonic…` or `!dialect<mnemonic…>`, and likewise after `#`.
    fn parse_dialect_item(&mut self, is_type: bool) -> ParseResult<Item> {
        let (start, position, name) = (self.checkpoint(), self.position(), &self.lexer.text()[1..]);
        let (prefix, after_dot) = name.split_once('.').map_or((name, None), |(prefix, rest)| (prefix, Some(rest)));
        let dialect = self.context.dialect(prefix);
        let mut mnemonic = after_dot.unwrap_or_default();
        if let Some(dialect) = dialect {
            self.advance();
            if after_dot.is_none() {
                self.expect(Token::Less)?;
                mnemonic = self.parse_optional_keyword().unwrap_or_default();
            }
            if let Some(entry) = dialect.parametric(is_type, mnemonic) {
                let parameters = self.parse_parameters(entry.def())?;
                if after_dot.is_none() {
                    self.expect(Token::Greater)?;
                }
                return Ok(Item::Defined(entry.def(), parameters));
            }
            self.rewind(start);
        }
        if !self.lets_through(dialect) {
            let (noun, sigil) = if is_type { ("type", '!') } else { ("attribute", '#') };
            let entries = dialect.map_or(&[][..], DialectDef::parametrics).iter().map(|entry| entry.def());
            let known = entries.filter(|def| def.is_type() == is_type).map(|def| format!("{def:?}"));
            return Err(self.unknown_item(position, noun, &format!("{sigil}{prefix}.{mnemonic}"), prefix, known));
        }
        Ok(Item::Opaque { dialect: Name::new(prefix), text: self.parse_opaque_text(after_dot)? })
    }

    fn parse_parameters(&mut self, def: &ParametricDef) -> ParseResult<Vec<Attribute>> {
        match self.context.parametric_interface::<dyn ParametricSyntax>(def) {
            Some(syntax) => syntax.parse(self),
            None => self.collect_list(Delimiter::OptionalAngle, Self::parse_attribute),
        }
    }

    /// Whether something that `dialect` does not define, or that has no dialect, is kept as it is written.
    pub(super) fn lets_through(&self, dialect: Option<&DialectDef>) -> bool {
        self.context.allows_unregistered() && dialect.is_none_or(DialectDef::allows_unknown)
    }

    /// The error for an op, a type or an attribute that nothing defines. `known` are the others of its dialect.
    #[cold]
    pub(super) fn unknown_item(
        &self,
        position: Position,
        noun: &str,
        name: &str,
        prefix: &str,
        known: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Diagnostic {
        const REMEDY: &str = "pass --allow-unregistered-dialect to keep it as it is, or define it with --irdl-file";
        let Some(dialect) = self.context.dialect(prefix) else {
            let hint = did_you_mean(prefix, self.context.dialect_names().into_iter().map(Name::as_str));
            let message = format!("{noun} '{name}' is of the unregistered dialect '{prefix}': {REMEDY}{hint}");
            return self.error_at(position, message);
        };
        let remedy = if dialect.allows_unknown() { format!(": {REMEDY}") } else { String::new() };
        let hint = did_you_mean(name, known);
        self.error_at(position, format_args!("dialect '{prefix}' has no {noun} '{name}'{remedy}{hint}"))
    }

    /// The text after `dialect.`, or inside `dialect<…>`, from the name that is the next token.
    fn parse_opaque_text(&mut self, after_dot: Option<&str>) -> ParseResult<Name> {
        let (source, position, name_end) = (self.lexer.source(), self.position(), self.lexer.end());
        let end = if self.lexer.following_byte() == b'<' { balanced_end(source, name_end) } else { Ok(name_end) };
        let end = end.map_err(|complaint| self.error(complaint))?;
        if source[name_end..end].contains(&0) {
            return Err(self.error("the brackets after this name hold a NUL character"));
        }
        let text = match after_dot {
            Some(rest) => &source[name_end - rest.len()..end],
            None => &source[name_end + 1..end - 1],
        };
        self.lexer.skip_to(end);
        let text = self.utf8(text.into(), position)?;
        Ok(if text.contains('\r') { Name::new(&text.replace("\r\n", "\n")) } else { Name::new(&text) })
    }
}

/// The offset after the bracket that closes the one at `offset`.
fn balanced_end(source: &[u8], mut offset: usize) -> Result<usize, &'static str> {
    const UNBALANCED: &str = "the brackets after this name are unbalanced";
    let mut closers = smallvec::SmallVec::<[u8; 16]>::new();
    loop {
        let byte = *source.get(offset).ok_or(UNBALANCED)?;
        offset += 1;
        match byte {
            b'<' => closers.push(b'>'),
            b'(' => closers.push(b')'),
            b'[' => closers.push(b']'),
            b'{' => closers.push(b'}'),
            b'-' if source.get(offset) == Some(&b'>') => offset += 1,
            b'"' => offset = string_end(source, offset)?,
            b'>' | b')' | b']' | b'}' if closers.pop() != Some(byte) => return Err(UNBALANCED),
            _ => {}
        }
        if closers.is_empty() {
            return Ok(offset);
        }
    }
}
