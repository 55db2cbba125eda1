//! Comma-separated lists.

use super::attr_parser::{AttrParser, ParseResult};
use super::op_parser::OpParser;
use super::token::{Delimiter, Token};

/// Each parser has these methods itself, so that an item is handed the same kind of parser.
macro_rules! list_methods {
    ($parser:ident) => {
        impl $parser<'_> {
            /// Items with commas between them. There may be none only inside a delimiter.
            #[inline]
            pub fn comma_list(
                &mut self,
                delimiter: Delimiter,
                mut item: impl FnMut(&mut Self) -> ParseResult,
            ) -> ParseResult {
                let mut more = self.open_list(delimiter)?;
                while more {
                    item(self)?;
                    more = self.continue_list(delimiter)?;
                }
                Ok(())
            }

            /// Like [`comma_list`](Self::comma_list), and collects the items.
            pub fn collect_list<T, Items: Default + Extend<T>>(
                &mut self,
                delimiter: Delimiter,
                mut item: impl FnMut(&mut Self) -> ParseResult<T>,
            ) -> ParseResult<Items> {
                let mut list = Items::default();
                self.comma_list(delimiter, |parser| item(parser).map(|item| list.extend([item])))?;
                Ok(list)
            }
        }
    };
}

list_methods!(AttrParser);
list_methods!(OpParser);

impl AttrParser<'_> {
    /// Consumes the start of a list, and says whether an item follows.
    fn open_list(&mut self, delimiter: Delimiter) -> ParseResult<bool> {
        let Some((open, close)) = delimiter.tokens() else { return Ok(true) };
        if delimiter.is_optional() && !self.at(open) {
            return Ok(false);
        }
        self.expect(open)?;
        Ok(!self.eat(close))
    }

    /// Consumes what follows an item, and says whether another follows.
    fn continue_list(&mut self, delimiter: Delimiter) -> ParseResult<bool> {
        match delimiter.tokens() {
            _ if self.eat(Token::Comma) => Ok(true),
            Some((_, close)) if !self.eat(close) => Err(self.expected(format_args!("',' or {close}"))),
            _ => Ok(false),
        }
    }
}
