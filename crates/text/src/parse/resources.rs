//! Resources, and the `{-# … #-}` section that gives their data.

use terrace_ir::{Attribute, Blob, ForeignResource, Name, ResourceValue, Type};

use super::attr_parser::{AttrParser, ParseResult};
use super::elements::decode_hex;
use super::token::{Delimiter, Token};

impl AttrParser<'_> {
    /// What follows `dense_resource`.
    pub(super) fn parse_dense_resource(&mut self, given: Option<Type>) -> ParseResult<Attribute> {
        let key = Name::new(&self.in_angles(Self::parse_keyword_or_string)?);
        let ty = given.map_or_else(|| self.parse_colon_type(), Ok)?;
        Ok(Attribute::dense_resource(ty, self.identities.resource(key)))
    }

    /// `{-# … #-}`. Entries that are not the builtin dialect's go to `foreign`.
    pub(super) fn parse_file_metadata(&mut self, foreign: &mut Vec<ForeignResource>) -> ParseResult {
        self.expect(Token::MetadataBegin)?;
        if !self.at(Token::MetadataEnd) {
            self.comma_list(Delimiter::None, |parser| {
                let section = parser.eat_one_of(&["dialect_resources", "external_resources"]);
                let section = section.ok_or_else(|| parser.expected("'dialect_resources' or 'external_resources'"))?;
                parser.expect(Token::Colon)?;
                parser.comma_list(Delimiter::Brace, |parser| parser.parse_resource_group(section == 0, foreign))
            })?;
        }
        self.expect(Token::MetadataEnd)
    }

    fn parse_resource_group(&mut self, of_dialect: bool, foreign: &mut Vec<ForeignResource>) -> ParseResult {
        let position = self.position();
        let group = Name::new(self.parse_keyword()?);
        let is_builtin = of_dialect && group == "builtin";
        if of_dialect && !is_builtin && !self.lets_through(self.context.dialect(group)) {
            return Err(self.unknown_item(position, "resource group", &group, &group, [""; 0]));
        }
        self.expect(Token::Colon)?;
        self.comma_list(Delimiter::Brace, |parser| {
            let key = Name::new(&parser.parse_keyword_or_string()?);
            parser.expect(Token::Colon)?;
            if is_builtin {
                let (data, alignment) = parser.parse_blob()?;
                parser.identities.resource(key).set_blob(data, alignment, &parser.blobs);
            } else {
                foreign.push(ForeignResource { of_dialect, group, key, value: parser.parse_resource_value()? });
            }
            parser.report_progress();
            Ok(())
        })
    }

    fn parse_resource_value(&mut self) -> ParseResult<ResourceValue> {
        if let Some(value) = self.eat_one_of(&["false", "true"]) {
            Ok(ResourceValue::Bool(value == 1))
        } else if self.lexer.bytes().starts_with(b"\"0x") {
            self.parse_blob().map(|(data, alignment)| ResourceValue::Blob { data, alignment })
        } else {
            self.parse_bytes().map(|bytes| ResourceValue::String(bytes.into_owned()))
        }
    }

    /// A hexadecimal string of a four-byte alignment and then data.
    fn parse_blob(&mut self) -> ParseResult<(Blob, u32)> {
        let digits = self.lexer.bytes().strip_prefix(b"\"0x").and_then(|rest| rest.strip_suffix(b"\""));
        let parts = digits.and_then(|digits| {
            let (alignment, data) = digits.split_at_checked(8)?;
            Some((decode_hex(data)?, u32::from_le_bytes(decode_hex(alignment)?.try_into().ok()?)))
        });
        let (data, alignment) = parts.ok_or_else(|| {
            self.error("expected a string of '0x' and pairs of hexadecimal digits: four bytes of alignment, then data")
        })?;
        if alignment != 0 && !alignment.is_power_of_two() {
            return Err(self.error(format_args!("the alignment of this data, {alignment}, is not a power of two")));
        }
        self.advance();
        Ok((data.into(), alignment))
    }
}
