//! What the encodings of ops and dialects write to.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use terrace_ir::{
    ApFloat, ApInt, AttrPrintOptions, AttrPrinter, Attribute, AttributeKind, Blob, Context, Location, LocationKind,
    Name, Type, TypeKind,
};

use super::buffer::Buffer;
use super::resources::Resources;
use super::tables::{Dialects, Entries, Strings};
use crate::format::BUILTIN;

/// The number of the builtin dialect, which is named first.
pub(super) const BUILTIN_NUMBER: usize = 0;
/// Most positions occur once, so a table of all would be slow and save little. One that was forgotten is written again.
const REMEMBERED_POSITIONS: usize = 14_000;

/// Writes one type, one attribute or the properties of one op.
pub struct Encoder<'a> {
    pub(super) context: &'a Context,
    version: u64,
    /// The ops so far, and after them each entry that is being written, the innermost last.
    pub(super) out: Buffer,
    pub(super) strings: Strings,
    pub(super) dialects: Dialects,
    pub(super) attributes: Entries,
    pub(super) types: Entries,
    pub(super) resources: Resources,
    attribute_numbers: FxHashMap<Attribute, u64>,
    type_numbers: FxHashMap<Type, u64>,
    location_numbers: FxHashMap<Location, u64>,
    /// Those of the latest positions in files.
    position_numbers: FxHashMap<Location, u64>,
    name_numbers: FxHashMap<Name, u64>,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(context: &'a Context, version: u64) -> Self {
        let mut dialects = Dialects::default();
        dialects.find(context, Name::new(BUILTIN));
        Self {
            context,
            version,
            out: Buffer::default(),
            strings: Strings::default(),
            dialects,
            attributes: Entries::default(),
            types: Entries::default(),
            resources: Resources::default(),
            attribute_numbers: FxHashMap::default(),
            type_numbers: FxHashMap::default(),
            location_numbers: FxHashMap::default(),
            position_numbers: FxHashMap::default(),
            name_numbers: FxHashMap::default(),
        }
    }

    /// The version of the format.
    pub fn bytecode_version(&self) -> u64 {
        self.version
    }

    /// An unsigned number.
    #[inline]
    pub fn varint(&mut self, value: u64) {
        self.out.varint(value);
    }

    /// A signed number.
    pub fn signed_varint(&mut self, value: i64) {
        self.flagged(if value < 0 { !value } else { value }.cast_unsigned(), value < 0);
    }

    /// A number of up to 63 bits, and a flag.
    #[inline]
    pub fn flagged(&mut self, value: u64, flag: bool) {
        self.out.flagged(value, flag);
    }

    /// A truth value.
    pub fn bool(&mut self, value: bool) {
        self.out.byte(value.into());
    }

    /// An integer whose width the reader knows.
    pub fn integer(&mut self, value: &ApInt) {
        let width = value.width();
        let mut words: SmallVec<[[u8; 8]; 2]> = smallvec![[0; 8]; width.div_ceil(64).max(1) as usize];
        value.write_le_bytes(&mut words.as_flattened_mut()[..width.div_ceil(8) as usize]);
        let write_word = |this: &mut Self, word| this.signed_varint(i64::from_le_bytes(word));
        match width {
            0..=8 => self.out.byte(words[0][0]),
            9..=64 => write_word(self, words[0]),
            _ => self.list(&words[..value.active_bits().div_ceil(64).max(1) as usize], write_word),
        }
    }

    /// A float whose format the reader knows.
    pub fn float(&mut self, value: ApFloat) {
        self.integer(&ApInt::from_u128(value.format().width(), value.to_bits()));
    }

    /// A string of any bytes, which the file holds once.
    pub fn string(&mut self, string: &[u8]) {
        self.out.varint(self.strings.number(string));
    }

    /// Bytes, which are not copied if they are many.
    pub fn blob(&mut self, blob: Blob) {
        self.out.count(blob.len());
        self.out.share(blob);
    }

    /// A list, each item of which `write` writes.
    pub fn list<T: Copy>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, T)) {
        self.out.count(items.len());
        items.iter().for_each(|&item| write(self, item));
    }

    /// A type.
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        let number = self.type_number(ty);
        self.varint(number);
    }

    /// An attribute.
    #[inline]
    pub fn attribute(&mut self, attribute: Attribute) {
        let number = self.attribute_number(attribute);
        self.varint(number);
    }

    /// An attribute or none.
    #[inline]
    pub fn optional_attribute(&mut self, attribute: Option<Attribute>) {
        let number = attribute.map_or(0, |attribute| self.attribute_number(attribute));
        self.flagged(number, attribute.is_some());
    }

    /// A string attribute.
    #[inline]
    pub fn name(&mut self, name: Name) {
        let number = self.name_numbers.get(&name).copied().unwrap_or_else(|| {
            let number = self.attribute_number(name.into());
            self.name_numbers.insert(name, number);
            number
        });
        self.varint(number);
    }

    /// A location.
    #[inline]
    pub fn location(&mut self, location: Location) {
        let number = self.location_number(location);
        self.varint(number);
    }

    #[inline]
    pub(super) fn type_number(&mut self, ty: Type) -> u64 {
        self.type_numbers.get(&ty).copied().unwrap_or_else(|| self.add_type(ty))
    }

    fn add_type(&mut self, ty: Type) -> u64 {
        let start = self.out.mark();
        let (dialect, has_encoding) = match *ty.kind() {
            TypeKind::Opaque { dialect, .. } => (self.dialects.find(self.context, dialect).0, false),
            TypeKind::Dialect { def, .. } => {
                let (dialect, model) = self.dialects.find(self.context, def.dialect());
                (dialect, model.is_some_and(|model| model.write_type(self, ty)))
            }
            _ => (BUILTIN_NUMBER, self.builtin_type(ty)),
        };
        if !has_encoding {
            self.out.truncate(start);
            self.text(|printer| printer.ty(ty));
        }
        let number = self.types.add(&mut self.out, start, dialect, has_encoding);
        self.type_numbers.insert(ty, number);
        number
    }

    #[inline]
    fn attribute_number(&mut self, attribute: Attribute) -> u64 {
        self.attribute_numbers.get(&attribute).copied().unwrap_or_else(|| self.add_attribute(attribute))
    }

    fn add_attribute(&mut self, attribute: Attribute) -> u64 {
        let start = self.out.mark();
        let (dialect, has_encoding) = match *attribute.kind() {
            AttributeKind::Location(location) => return self.location_number(location),
            AttributeKind::Opaque { dialect, .. } => (self.dialects.find(self.context, dialect).0, false),
            AttributeKind::Dialect { def, .. } => {
                let (dialect, model) = self.dialects.find(self.context, def.dialect());
                (dialect, model.is_some_and(|model| model.write_attribute(self, attribute)))
            }
            _ => (BUILTIN_NUMBER, self.builtin_attribute(attribute)),
        };
        if !has_encoding {
            self.out.truncate(start);
            self.text(|printer| printer.attr(attribute));
        }
        let number = self.attributes.add(&mut self.out, start, dialect, has_encoding);
        self.attribute_numbers.insert(attribute, number);
        number
    }

    fn location_number(&mut self, location: Location) -> u64 {
        let is_position = matches!(location.kind(), LocationKind::File { .. });
        if let Some(&number) = self.numbers_of_locations(is_position).get(&location) {
            return number;
        }
        let start = self.out.mark();
        self.builtin_location(location);
        let number = self.attributes.add(&mut self.out, start, BUILTIN_NUMBER, true);
        if self.position_numbers.len() == REMEMBERED_POSITIONS {
            self.position_numbers.clear();
        }
        self.numbers_of_locations(is_position).insert(location, number);
        number
    }

    fn numbers_of_locations(&mut self, are_positions: bool) -> &mut FxHashMap<Location, u64> {
        if are_positions { &mut self.position_numbers } else { &mut self.location_numbers }
    }

    fn text(&mut self, print: impl FnOnce(&mut AttrPrinter)) {
        let mut printer = AttrPrinter::new(AttrPrintOptions::default()).with_hooks(&mut self.resources);
        print(&mut printer);
        self.out.bytes(printer.buffer());
        self.out.byte(0);
    }
}
