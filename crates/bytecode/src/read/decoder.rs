//! What the encodings of ops and dialects read from.

use std::fmt::Display;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use terrace_ir::{
    ApFloat, ApInt, Attribute, Blob, BlobOwner, Child, Context, DenseElements, FloatFormat, List, Location, Name, Type,
};

use super::cursor::Cursor;
use super::entries::{Entries, Table};
use super::file::File;
use crate::{Error, Origin, Result};

/// The pages of a smaller constant are not worth releasing.
const SMALLEST_RELEASED: usize = 1 << 16;

/// Reads one type, one attribute or the properties of one op. Each method reads what the
/// [`Encoder`](crate::Encoder)'s method of the same name writes.
pub struct Decoder<'a> {
    pub(super) file: &'a File,
    pub(super) bytes: &'a [u8],
    pub(super) entries: &'a mut Entries,
    pub(super) cursor: Cursor<'a>,
    /// The dialect whose encoding is being read.
    pub(super) dialect: usize,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(file: &'a File, entries: &'a mut Entries, range: Range<usize>) -> Self {
        let bytes = &*file.source.bytes;
        Self { file, bytes, entries, cursor: Cursor::new(bytes, range), dialect: 0 }
    }

    /// Lets `read` consume all of `range`, which holds an item of `dialect`, and then goes on from here.
    #[inline]
    pub(super) fn within<T>(
        &mut self,
        range: Range<usize>,
        dialect: usize,
        noun: &str,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = (self.cursor, self.dialect);
        (self.cursor, self.dialect) = (Cursor::new(self.bytes, range), dialect);
        let value = read(self)?;
        if !self.cursor.is_at_end() {
            return Err(self.error(format_args!("stray bytes follow the {noun}")));
        }
        (self.cursor, self.dialect) = outer;
        Ok(value)
    }

    /// The dialects that are known.
    pub fn context(&self) -> &'a Context {
        &self.file.context
    }

    /// The owner to give large constants to.
    pub fn blobs(&self) -> &BlobOwner {
        &self.entries.blobs
    }

    /// The version of the format.
    pub fn bytecode_version(&self) -> u64 {
        self.file.version
    }

    /// Who wrote the file, and with which version of the dialect that is being read.
    pub fn origin(&self) -> Origin<'a> {
        self.file.origin(self.dialect)
    }

    /// An error about the bytes that were just read.
    pub fn error(&self, message: impl Display) -> Error {
        self.cursor.error(message)
    }

    /// An unsigned number.
    #[inline]
    pub fn varint(&mut self) -> Result<u64> {
        self.cursor.varint()
    }

    /// An unsigned number that must fit `T`.
    #[inline]
    pub fn narrow_varint<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let value = self.varint()?;
        T::try_from(value).map_err(|_| self.error(format_args!("the number {value} is too large")))
    }

    /// A signed number.
    pub fn signed_varint(&mut self) -> Result<i64> {
        self.flagged().map(|(magnitude, is_negative)| if is_negative { !magnitude } else { magnitude }.cast_signed())
    }

    /// A number of up to 63 bits, and a flag.
    #[inline]
    pub fn flagged(&mut self) -> Result<(u64, bool)> {
        self.cursor.flagged()
    }

    /// A truth value.
    pub fn bool(&mut self) -> Result<bool> {
        Ok(self.cursor.byte()? != 0)
    }

    /// An integer of `width` bits.
    pub fn integer(&mut self, width: u32) -> Result<ApInt> {
        if width <= 64 {
            let bits = if width <= 8 { self.cursor.byte()?.into() } else { self.signed_varint()?.cast_unsigned() };
            return Ok(ApInt::from_u64(64, bits).trunc(width));
        }
        let size = width.div_ceil(8) as usize;
        self.file.spend(size)?;
        let mut bytes: SmallVec<[u8; 16]> = smallvec![0; size];
        let mut words = bytes.chunks_mut(8);
        for _ in 0..self.cursor.count()? {
            let word = words.next().ok_or_else(|| self.error(format_args!("an integer has more than {width} bits")))?;
            word.copy_from_slice(&self.signed_varint()?.to_le_bytes()[..word.len()]);
        }
        drop(words);
        Ok(ApInt::from_le_bytes(width, &bytes))
    }

    /// A float in `format`.
    pub fn float(&mut self, format: FloatFormat) -> Result<ApFloat> {
        let bits = self.integer(format.width())?.to_u128().expect("no float has more than 128 bits");
        Ok(ApFloat::from_bits(format, bits))
    }

    /// A string of any bytes.
    pub fn string(&mut self) -> Result<&'a [u8]> {
        let range = self.cursor.one_of(&self.file.strings, "string")?;
        self.file.spend(range.len())?;
        Ok(&self.bytes[range.clone()])
    }

    /// Bytes, which share the file.
    pub fn blob(&mut self) -> Result<Blob> {
        Ok(self.file.source.bytes.slice(self.cursor.skip_sized()?))
    }

    /// A blob, as the numbers of a constant of type `ty`.
    pub fn dense_numbers(&mut self, ty: Type) -> Result<DenseElements> {
        if !ty.has_static_shape() {
            return Err(self.error(format_args!("elements need a type with a static shape, not {ty}")));
        }
        let (source, range) = (&self.file.source, self.cursor.skip_sized()?);
        let elements = DenseElements::from_packed_bytes(ty, source.bytes.slice(range.clone()), self.blobs());
        if let Some(release) = source.release.as_ref().filter(|_| range.len() >= SMALLEST_RELEASED) {
            release(range);
        }
        elements.map_err(|message| self.error(message))
    }

    /// Passes over what is left of the type, the attribute or the properties.
    pub fn skip_rest(&mut self) -> Result {
        self.cursor.skip(self.cursor.rest().len() as u64).map(drop)
    }

    /// A list, each item of which `read` reads.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<List<T>> {
        (0..self.cursor.count()?).map(|_| read(self)).collect()
    }

    /// A type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let index = self.varint()?;
        self.type_at(index)
    }

    #[inline]
    pub(super) fn type_at(&mut self, index: u64) -> Result<Type> {
        match self.entry(Table::Types, index)? {
            Child::Type(ty) => Ok(ty),
            _ => unreachable!("the table of types holds only types"),
        }
    }

    /// An attribute.
    #[inline]
    pub fn attribute(&mut self) -> Result<Attribute> {
        let index = self.varint()?;
        self.attribute_at(index)
    }

    /// An attribute or none.
    #[inline]
    pub fn optional_attribute(&mut self) -> Result<Option<Attribute>> {
        let (index, is_present) = self.flagged()?;
        is_present.then(|| self.attribute_at(index)).transpose()
    }

    #[inline]
    fn attribute_at(&mut self, index: u64) -> Result<Attribute> {
        Ok(match self.entry(Table::Attributes, index)? {
            Child::Attribute(attribute) => attribute,
            Child::Location(location) => location.into(),
            Child::Type(_) => unreachable!("the table of attributes holds no types"),
        })
    }

    /// An attribute that `convert` must accept. `expected` names the kind, as in "a dictionary".
    #[inline]
    pub fn attribute_as<T>(&mut self, expected: &str, convert: impl FnOnce(Attribute) -> Option<T>) -> Result<T> {
        convert(self.attribute()?).ok_or_else(|| self.error(format_args!("this attribute is not {expected}")))
    }

    /// A string attribute.
    #[inline]
    pub fn name(&mut self) -> Result<Name> {
        self.attribute_as("a UTF-8 string", Attribute::as_name)
    }

    /// A location.
    #[inline]
    pub fn location(&mut self) -> Result<Location> {
        let index = self.varint()?;
        match self.entry(Table::Attributes, index)? {
            Child::Location(location) => Ok(location),
            _ => self.attribute_at(index)?.as_location().ok_or_else(|| self.error("this attribute is not a location")),
        }
    }
}
