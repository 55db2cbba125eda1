//! Locations.

use smallvec::SmallVec;
use terrace_ir::{Location, Name};

use super::attr_parser::{AttrParser, ParseResult};
use super::token::{Delimiter, Token};

impl AttrParser<'_> {
    /// What stands inside `loc( … )`.
    pub fn parse_location(&mut self) -> ParseResult<Location> {
        let position = self.position();
        let location = self.nested(|parser| match parser.peek() {
            Token::HashName => {
                let attr = parser.parse_attribute()?;
                attr.as_location().ok_or_else(|| parser.error_at(position, format_args!("'{attr}' is not a location")))
            }
            Token::String => parser.parse_name_or_file_location(),
            _ if parser.eat_keyword("unknown") => Ok(Location::unknown()),
            _ if parser.eat_keyword("callsite") => parser.in_parens(Self::parse_call_site_body),
            _ if parser.eat_keyword("fused") => parser.parse_fused_location(),
            _ => Err(parser.expected("a location")),
        })?;
        self.check_depth(location.depth(), position)?;
        Ok(location)
    }

    fn parse_call_site_body(&mut self) -> ParseResult<Location> {
        let callee = self.parse_location()?;
        self.expect_keyword("at")?;
        Ok(Location::call_site(callee, self.parse_location()?))
    }

    fn parse_fused_location(&mut self) -> ParseResult<Location> {
        let metadata = self.at(Token::Less).then(|| self.in_angles(Self::parse_attribute)).transpose()?;
        let locations: SmallVec<[_; 4]> = self.collect_list(Delimiter::Square, Self::parse_location)?;
        Ok(Location::fused(&locations, metadata))
    }

    fn parse_name_or_file_location(&mut self) -> ParseResult<Location> {
        let name = Name::new(&String::from_utf8_lossy(&self.parse_bytes()?));
        if !self.eat(Token::Colon) {
            let child = self.at(Token::LParen).then(|| self.in_parens(Self::parse_location)).transpose()?;
            return Ok(Location::name(name, child.unwrap_or_default()));
        }
        let line = self.parse_integer()?;
        if !self.eat(Token::Colon) {
            return Ok(Location::file(name, line, 0));
        }
        let column = self.parse_integer()?;
        if !self.eat_keyword("to") {
            return Ok(Location::file(name, line, column));
        }
        let end_line = self.parse_optional_integer()?.unwrap_or(line);
        self.expect(Token::Colon)?;
        Ok(Location::file_range(name, (line, column), (end_line, self.parse_integer()?)))
    }
}
