//! Numbers, strings, names and lists.

use std::fmt::{Display, Write};

use super::{AttrPrinter, FLUSH_SIZE};
use crate::{ApFloat, ApInt, DYNAMIC};

fn hex_digits(byte: u8) -> [u8; 2] {
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'A' - 10 };
    [digit(byte >> 4), digit(byte & 15)]
}

/// Whether `text` can be written without quotes.
pub fn is_bare_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.'))
}

impl AttrPrinter<'_> {
    /// Prints `text` as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.buffer.extend_from_slice(text.as_bytes());
    }

    pub(super) fn display(&mut self, value: impl Display) {
        write!(self, "{value}").expect("writing to a buffer cannot fail");
    }

    /// Prints a number in decimal.
    pub fn int(&mut self, value: i64) {
        self.text(itoa::Buffer::new().format(value));
    }

    /// Prints an unsigned number in decimal.
    pub fn unsigned(&mut self, value: u64) {
        self.text(itoa::Buffer::new().format(value));
    }

    /// Prints an integer of any width in decimal.
    pub fn wide_int(&mut self, value: &ApInt, signed: bool) {
        if signed && let Some(value) = value.to_i64() {
            self.int(value);
        } else if !signed && let Some(value) = value.to_u64() {
            self.unsigned(value);
        } else {
            self.display(value.display(signed));
        }
    }

    /// Prints `true` or `false`.
    pub fn bool(&mut self, value: bool) {
        self.text(if value { "true" } else { "false" });
    }

    /// Prints a float so that it reads back exactly: in decimal, or as its bits in hex.
    pub fn float(&mut self, value: ApFloat) {
        value.write_mlir(self).expect("writing to a buffer cannot fail");
    }

    /// Prints a size, a stride or an offset: a number, or `?`.
    pub fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.text("?") } else { self.int(size) }
    }

    /// Prints `4x?x2`.
    pub fn dimensions(&mut self, shape: &[i64]) {
        self.separated("x", shape, |p, &size| p.size(size));
    }

    /// Prints any bytes in quotes, with escapes for all but printable ASCII.
    pub fn string_literal(&mut self, text: impl AsRef<[u8]>) {
        self.enclosed("\"", "\"", |p| p.escaped(text.as_ref()));
    }

    fn escaped(&mut self, mut bytes: &[u8]) {
        while let Some(plain) = bytes.iter().position(|byte| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7F..)) {
            self.buffer.extend_from_slice(&bytes[..plain]);
            self.text("\\");
            match bytes[plain] {
                b'\\' => self.text("\\"),
                byte => self.buffer.extend_from_slice(&hex_digits(byte)),
            }
            bytes = &bytes[plain + 1..];
        }
        self.buffer.extend_from_slice(bytes);
    }

    /// Prints a name bare if it is an identifier, and in quotes otherwise.
    pub fn keyword_or_string(&mut self, name: &str) {
        if is_bare_identifier(name) { self.text(name) } else { self.string_literal(name) }
    }

    /// Prints `@name`.
    pub fn symbol_name(&mut self, name: &str) {
        self.text("@");
        self.keyword_or_string(name);
    }

    /// Prints two upper-case hex digits for each byte, streaming them if there is a sink.
    pub fn hex(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(FLUSH_SIZE / 2) {
            let start = self.buffer.len();
            self.buffer.resize(start + 2 * chunk.len(), 0);
            faster_hex::hex_encode_upper(chunk, &mut self.buffer[start..]).expect("there is room for the digits");
            self.flush_if_full();
        }
    }

    /// Prints each item with `print`, and a comma between them.
    #[inline]
    pub fn comma_separated<T>(&mut self, items: impl IntoIterator<Item = T>, print: impl FnMut(&mut Self, T)) {
        self.separated(", ", items, print);
    }

    #[inline]
    pub(super) fn separated<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.text(separator);
            }
            print(self, item);
        }
    }

    #[inline]
    pub(super) fn enclosed(&mut self, open: &str, close: &str, print: impl FnOnce(&mut Self)) {
        self.text(open);
        print(self);
        self.text(close);
    }
}
