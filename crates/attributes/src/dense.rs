//! Constant tensors and vectors: `dense<[1, 2]> : tensor<2xi32>`.

use terrace_intern::{Interned, internable};

use crate::element_data::ElementData;
use crate::scalar_bytes::{Bytes, read_attribute, read_float, read_int, write_attribute, write_float, write_int};
use crate::{ApFloat, ApInt, Attribute, Blob, BlobOwner, Malformed, Type};

const OFFSET_SIZE: usize = size_of::<u64>();

/// Numbers lie one after another, in row-major order. Strings start with the offset of each one's start and of the
/// last one's end. A splat holds its one element alone, without offsets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Storage {
    ty: Type,
    data: ElementData,
    is_splat: bool,
}
internable!(Storage);

/// The elements of a constant of some shaped type. They are strings unless the element type is a number.
///
/// Constructors notice when all elements are equal, and then keep just one. Large data lives as long as the
/// [`BlobOwner`] that it was made with, and reading it afterwards panics.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DenseElements(Interned<Storage>);

impl DenseElements {
    fn new(ty: Type, data: ElementData, is_splat: bool) -> Self {
        Self(Interned::new(Storage { ty, data, is_splat }))
    }

    /// Every element is `value`: an integer, a float, an array of a complex number's two parts, or a string.
    ///
    /// # Panics
    /// If `value` does not suit the element type.
    pub fn splat(ty: Type, value: Attribute) -> Self {
        let mut bytes = Bytes::new();
        match ty.element_or_self().dense_size() {
            Some(size) => {
                write_attribute(value, &mut bytes);
                assert!(bytes.len() == size, "{value} cannot be an element of {ty}");
            }
            None => bytes.extend_from_slice(string_element(value)),
        }
        Self::new(ty, ElementData::interned(&bytes), true)
    }

    /// From all numbers, or one for a splat, each little-endian in [`Type::dense_size`] bytes. An `i1` is a byte that
    /// is 0 or 1. Large data is not copied.
    pub fn from_bytes(ty: Type, bytes: impl Into<Blob>, owner: &BlobOwner) -> Result<Self, Malformed> {
        let bytes = bytes.into();
        let element = ty.element_or_self();
        let size = element
            .dense_size()
            .ok_or_else(|| Malformed(format!("elements of type {element} cannot be given as bytes")))?;
        let count = ty.element_count();
        if bytes.len() != size && count.and_then(|count| count.checked_mul(size as u64)) != Some(bytes.len() as u64) {
            return Err(Malformed(format!("{} bytes are neither one element nor all elements of {ty}", bytes.len())));
        }
        // Data that equals itself shifted by one element repeats its first element.
        let is_splat = if bytes.is_empty() { count != Some(0) } else { bytes[size..] == bytes[..bytes.len() - size] };
        let data = if is_splat { ElementData::interned(&bytes[..size]) } else { ElementData::new(bytes, owner) };
        Ok(Self::new(ty, data, is_splat))
    }

    /// From the bytes of a hex literal or of bytecode. They are as for [`from_bytes`](Self::from_bytes), except that
    /// one-bit integers are packed eight to a byte, lowest bit first, and a lone 0x00 or 0xFF is a splat.
    pub fn from_packed_bytes(ty: Type, bytes: impl Into<Blob>, owner: &BlobOwner) -> Result<Self, Malformed> {
        let bytes = bytes.into();
        if !is_bit_packed(ty) {
            return Self::from_bytes(ty, bytes, owner);
        }
        let count = match (&*bytes, ty.element_count()) {
            ([0x00 | 0xFF], _) => 1,
            (_, Some(count)) if count.div_ceil(8) == bytes.len() as u64 => count as usize,
            _ => return Err(Malformed(format!("{} bytes do not hold a bit for each element of {ty}", bytes.len()))),
        };
        let unpacked = bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1));
        Self::from_bytes(ty, unpacked.take(count).collect::<Vec<_>>(), owner)
    }

    fn from_written<T>(
        ty: Type,
        values: impl IntoIterator<Item = T>,
        write: impl Fn(T, &mut Bytes),
        owner: &BlobOwner,
    ) -> Self {
        let mut bytes = Bytes::new();
        values.into_iter().for_each(|value| write(value, &mut bytes));
        bytes.shrink_to_fit();
        Self::from_bytes(ty, bytes.into_vec(), owner).unwrap_or_else(|message| panic!("{message}"))
    }

    /// From all integers, or one for a splat. A complex number is two in a row.
    ///
    /// # Panics
    /// If their number or width does not suit `ty`.
    pub fn from_ints(ty: Type, values: impl IntoIterator<Item = ApInt>, owner: &BlobOwner) -> Self {
        Self::from_written(ty, values, |value, out| write_int(&value, out), owner)
    }

    /// From all floats, or one for a splat. A complex number is two in a row.
    ///
    /// # Panics
    /// If their number or width does not suit `ty`.
    pub fn from_floats(ty: Type, values: impl IntoIterator<Item = ApFloat>, owner: &BlobOwner) -> Self {
        Self::from_written(ty, values, write_float, owner)
    }

    /// From all elements, or one for a splat, each as for [`splat`](Self::splat).
    ///
    /// # Panics
    /// If their number or kind does not suit `ty`.
    pub fn from_attributes(ty: Type, values: impl IntoIterator<Item = Attribute>, owner: &BlobOwner) -> Self {
        if ty.element_or_self().dense_size().is_none() {
            return Self::from_strings(ty, &values.into_iter().map(string_element).collect::<Vec<_>>(), owner);
        }
        Self::from_written(ty, values, write_attribute, owner)
    }

    /// From all strings, or one for a splat.
    ///
    /// # Panics
    /// If their number does not suit `ty`, or its elements are numbers.
    pub fn from_strings(ty: Type, values: &[impl AsRef<[u8]>], owner: &BlobOwner) -> Self {
        assert!(ty.element_or_self().dense_size().is_none(), "the elements of {ty} cannot be strings");
        let count = values.len();
        assert!(count == 1 || ty.element_count() == Some(count as u64), "{ty} does not have {count} elements");
        if let [first, rest @ ..] = values
            && rest.iter().all(|value| value.as_ref() == first.as_ref())
        {
            return Self::new(ty, ElementData::interned(first.as_ref()), true);
        }
        let mut offset = (count + 1) * OFFSET_SIZE;
        let mut bytes = (offset as u64).to_le_bytes().to_vec();
        for value in values {
            offset += value.as_ref().len();
            bytes.extend((offset as u64).to_le_bytes());
        }
        values.iter().for_each(|value| bytes.extend_from_slice(value.as_ref()));
        Self::new(ty, ElementData::new(bytes.into(), owner), false)
    }

    /// Its shaped type.
    #[inline]
    pub fn ty(self) -> Type {
        self.0.ty
    }

    /// The type of its elements.
    #[inline]
    pub fn element_type(self) -> Type {
        self.ty().element_or_self()
    }

    /// The number of elements that its type has; `usize::MAX` if that is too many to count.
    pub fn len(self) -> usize {
        self.ty().element_count().and_then(|count| count.try_into().ok()).unwrap_or(usize::MAX)
    }

    /// Whether its type has no elements.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Whether one value stands for all elements.
    #[inline]
    pub fn is_splat(self) -> bool {
        self.0.is_splat
    }

    /// Whether its elements are strings rather than numbers.
    pub fn holds_strings(self) -> bool {
        self.element_type().dense_size().is_none()
    }

    /// The value of every element, if it is a splat.
    pub fn splat_value(self) -> Option<Attribute> {
        self.is_splat().then(|| self.get(0))
    }

    /// The element at `index` in row-major order, as for [`splat`](Self::splat).
    ///
    /// # Panics
    /// If `index` is out of bounds and this is not a splat; likewise in the other accessors.
    pub fn get(self, index: usize) -> Attribute {
        read_attribute(self.element_type(), self.reader().element(index))
    }

    /// The element at `index`, if elements are integers or indices.
    pub fn int(self, index: usize) -> Option<ApInt> {
        read_int(self.element_type(), self.reader().element(index))
    }

    /// The element at `index`, if elements are floats.
    pub fn float(self, index: usize) -> Option<ApFloat> {
        Some(read_float(self.element_type().float_format()?, self.reader().element(index)))
    }

    fn map<T>(self, read: impl Fn(&[u8]) -> T) -> impl ExactSizeIterator<Item = T> {
        let reader = self.reader();
        (0..self.len()).map(move |index| read(reader.element(index)))
    }

    /// All elements, a splat's repeated.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Attribute> {
        self.map(move |bytes| read_attribute(self.element_type(), bytes))
    }

    /// All elements, if they are integers or indices.
    pub fn ints(self) -> Option<impl ExactSizeIterator<Item = ApInt>> {
        let width = self.element_type().constant_width().filter(|_| !self.element_type().is_float())?;
        Some(self.map(move |bytes| ApInt::from_le_bytes(width, bytes)))
    }

    /// All elements, if they are floats.
    pub fn floats(self) -> Option<impl ExactSizeIterator<Item = ApFloat>> {
        let format = self.element_type().float_format()?;
        Some(self.map(move |bytes| read_float(format, bytes)))
    }

    /// Its numbers as [`from_bytes`](Self::from_bytes) takes them, just one for a splat. Nothing is copied.
    pub fn bytes(self) -> Blob {
        self.0.data.bytes()
    }

    /// Its numbers as [`from_packed_bytes`](Self::from_packed_bytes) takes them, just one for a splat.
    pub fn packed_bytes(self) -> Blob {
        let bytes = self.bytes();
        if !is_bit_packed(self.ty()) {
            return bytes;
        }
        if self.is_splat() {
            return Blob::from_static(if bytes[0] & 1 == 0 { &[0x00] } else { &[0xFF] });
        }
        let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit & 1);
        bytes.chunks(8).map(pack).collect::<Vec<u8>>().into()
    }

    /// The same elements under another shape. Nothing is copied.
    ///
    /// # Panics
    /// If `ty` has another element type or, unless this is a splat, another number of elements.
    #[must_use]
    pub fn reshape(self, ty: Type) -> Self {
        assert!(ty.element_or_self() == self.element_type(), "cannot reshape {} to {ty}", self.ty());
        self.bitcast(ty)
    }

    /// The same bits under another type. Nothing is copied.
    ///
    /// # Panics
    /// If `ty` has elements of another size or, unless this is a splat, another number of them.
    #[must_use]
    pub fn bitcast(self, ty: Type) -> Self {
        let same_size = ty.element_or_self().dense_size() == self.element_type().dense_size();
        let same_count = self.is_splat() || ty.element_count() == self.ty().element_count();
        assert!(same_size && same_count, "cannot read the elements of {} as {ty}", self.ty());
        Self::new(ty, self.0.data, self.is_splat())
    }

    pub(crate) fn reader(self) -> ElementReader {
        ElementReader { bytes: self.bytes(), size: self.element_type().dense_size(), is_splat: self.is_splat() }
    }
}

fn is_bit_packed(ty: Type) -> bool {
    ty.element_or_self().int_width() == Some(1)
}

fn string_element(value: Attribute) -> &'static [u8] {
    value.as_bytes().unwrap_or_else(|| panic!("expected a string as a dense element, found {value}"))
}

/// Finds each element's bytes, and keeps them alive meanwhile.
pub(crate) struct ElementReader {
    bytes: Blob,
    /// `None` for strings.
    size: Option<usize>,
    is_splat: bool,
}

impl ElementReader {
    #[inline]
    pub(crate) fn element(&self, index: usize) -> &[u8] {
        let bytes = &*self.bytes;
        match self.size {
            _ if self.is_splat => bytes,
            Some(size) => &bytes[index * size..][..size],
            None => {
                let offset = |slot: &[u8; OFFSET_SIZE]| u64::from_le_bytes(*slot) as usize;
                let offsets = bytes[..offset(&bytes.as_chunks().0[0])].as_chunks().0;
                &bytes[offset(&offsets[index])..offset(&offsets[index + 1])]
            }
        }
    }
}
