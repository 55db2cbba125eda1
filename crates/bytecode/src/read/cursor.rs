//! Reading numbers, bytes and sections from a stretch of the file.

use std::fmt::Display;
use std::ops::Range;

use crate::format::{PADDING, section};
use crate::{Error, Result};

/// A place in the file, and the end that reading must not pass. Positions count from the start of the file.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// The file up to that end.
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8], range: Range<usize>) -> Self {
        Self { bytes: &file[..range.end], position: range.start }
    }

    /// What has not been read.
    pub fn rest(&self) -> Range<usize> {
        self.position..self.bytes.len()
    }

    pub fn is_at_end(&self) -> bool {
        self.position == self.bytes.len()
    }

    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        Error::new(format_args!("invalid bytecode at byte {}: {message}", self.position))
    }

    pub fn expect_end(&self, what: &str) -> Result {
        if self.is_at_end() { Ok(()) } else { Err(self.error(format_args!("there are stray bytes after {what}"))) }
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        let byte = *self.bytes.get(self.position).ok_or_else(|| self.cut_short(1))?;
        self.position += 1;
        Ok(byte)
    }

    #[cold]
    fn cut_short(&self, wanted: u64) -> Error {
        self.error(format_args!("the data is cut short: {} bytes are left of {wanted}", self.rest().len()))
    }

    /// Passes over `length` bytes, and gives where they are.
    #[inline]
    pub fn skip(&mut self, length: u64) -> Result<Range<usize>> {
        if length > self.rest().len() as u64 {
            return Err(self.cut_short(length));
        }
        let start = self.position;
        self.position += length as usize;
        Ok(start..self.position)
    }

    /// Passes over a length and that many bytes, and gives where the bytes are.
    pub fn skip_sized(&mut self) -> Result<Range<usize>> {
        let length = self.varint()?;
        self.skip(length)
    }

    /// The bytes before the next zero, which is consumed too.
    pub fn terminated(&mut self) -> Result<&'a [u8]> {
        let rest = &self.bytes[self.position..];
        let length = rest.iter().position(|&byte| byte == 0).ok_or_else(|| self.error("a text is cut short"))?;
        self.position += length + 1;
        Ok(&rest[..length])
    }

    /// A number whose first byte has as many trailing zeros as there are further bytes.
    #[inline]
    pub fn varint(&mut self) -> Result<u64> {
        let first = self.byte()?;
        if first & 1 == 1 { Ok(u64::from(first >> 1)) } else { self.long_varint(first) }
    }

    fn long_varint(&mut self, first: u8) -> Result<u64> {
        let further = first.trailing_zeros();
        let range = self.skip(further.into())?;
        let high = self.bytes[range].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (further + 1) })
    }

    /// A number, and the flag in the bit below it.
    #[inline]
    pub fn flagged(&mut self) -> Result<(u64, bool)> {
        self.varint().map(|packed| (packed >> 1, packed & 1 == 1))
    }

    /// A number with a flag if the file's version has one here, and else with `false`.
    pub fn flagged_if(&mut self, has_flag: bool) -> Result<(u64, bool)> {
        if has_flag { self.flagged() } else { Ok((self.varint()?, false)) }
    }

    /// The number of the items that follow. Each takes a byte at least, which bounds it.
    #[inline]
    pub fn count(&mut self) -> Result<usize> {
        let count = self.varint()?;
        if count <= self.rest().len() as u64 { Ok(count as usize) } else { Err(self.cut_short(count)) }
    }

    /// `items[index]`, where `index` came from the file.
    #[inline]
    pub fn pick<'t, T>(&self, items: &'t [T], index: u64, noun: &str) -> Result<&'t T> {
        let item = usize::try_from(index).ok().and_then(|index| items.get(index));
        item.ok_or_else(|| self.error(format_args!("there is no {noun} #{index}")))
    }

    /// The one of `items` whose index is next.
    #[inline]
    pub fn one_of<'t, T>(&mut self, items: &'t [T], noun: &str) -> Result<&'t T> {
        let index = self.varint()?;
        self.pick(items, index, noun)
    }

    /// Passes over the padding up to a multiple of `alignment`.
    pub fn align(&mut self, alignment: u64) -> Result {
        if !alignment.is_power_of_two() {
            return Err(self.error(format_args!("the alignment {alignment} is not a power of two")));
        }
        let padding = self.skip((self.position as u64).wrapping_neg() & (alignment - 1))?;
        let is_padding = self.bytes[padding].iter().all(|&byte| byte == PADDING);
        if is_padding { Ok(()) } else { Err(self.error("there is data in place of padding")) }
    }

    /// Passes over a section, and gives its kind and where its content is.
    pub fn section(&mut self) -> Result<(u8, Range<usize>)> {
        let (kind, length) = (self.byte()?, self.varint()?);
        if kind & section::ALIGNED != 0 {
            let alignment = self.varint()?;
            self.align(alignment)?;
        }
        Ok((kind & !section::ALIGNED, self.skip(length)?))
    }

    /// Like [`Cursor::section`], where only one kind can be.
    pub fn section_of(&mut self, expected: u8) -> Result<Range<usize>> {
        match self.section()? {
            (kind, content) if kind == expected => Ok(content),
            (kind, _) => Err(self.error(format_args!("there is a section of kind {kind} in place of {expected}"))),
        }
    }
}
