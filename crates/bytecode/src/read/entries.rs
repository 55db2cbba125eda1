//! The table of attributes and types, each of which is decoded when it is first needed.

use std::ops::Range;

use rustc_hash::FxHashMap;
use terrace_ir::{Attribute, AttributeKind, BlobOwner, Child, FileLocations, Location, Name, Replacer, Resource, Type};
use terrace_text::{AttrParser, MAX_ALIAS_EXPANSION, MAX_ATTRIBUTE_DEPTH};

use super::Decoder;
use super::cursor::Cursor;
use super::file::File;
use crate::Result;
use crate::format::{BUILTIN, section};

/// The most that an entry's own bytes add to its weight, so that a large constant may be mentioned often.
const HEAVIEST_LEAF: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Table {
    Attributes,
    Types,
}

impl Table {
    fn noun(self) -> &'static str {
        if self == Self::Types { "type" } else { "attribute" }
    }
}

enum Entry {
    Encoded {
        range: Range<usize>,
        dialect: u32,
        is_text: bool,
    },
    Decoded {
        value: Child,
        /// Roughly its size if shared parts were written out, as printing does.
        weight: usize,
    },
}

pub(super) struct Entries {
    tables: [Vec<Entry>; 2],
    pub blobs: BlobOwner,
    builtin: Option<usize>,
    resources_by_key: FxHashMap<Name, Resource>,
    /// The file of the latest location.
    pub latest_file: Option<(Name, FileLocations)>,
    /// How many entries are being decoded, each for the one before.
    depth: u32,
    /// The weight so far of the innermost of them.
    weight: usize,
}

impl Entries {
    pub fn open(file: &File, blobs: BlobOwner) -> Result<Self> {
        let bytes = &*file.source.bytes;
        let (mut sizes, mut data) =
            (file.section(bytes, section::ENTRY_SIZES)?, file.section(bytes, section::ENTRIES)?);
        let (attributes, types) = (sizes.count()?, sizes.count()?);
        let mut table = |count| read_table(file, &mut sizes, &mut data, count);
        let tables = [table(attributes)?, table(types)?];
        sizes.expect_end("the sizes of attributes and types")?;
        Ok(Self {
            tables,
            blobs,
            builtin: file.dialects.iter().position(|dialect| dialect.name == BUILTIN),
            resources_by_key: file.resources.iter().flatten().map(|&resource| (resource.key(), resource)).collect(),
            latest_file: None,
            depth: 0,
            weight: 0,
        })
    }
}

fn read_table(file: &File, sizes: &mut Cursor, data: &mut Cursor, count: usize) -> Result<Vec<Entry>> {
    let mut entries = Vec::with_capacity(count);
    while entries.len() < count {
        let dialect = file.dialect_index(sizes)? as u32;
        for _ in 0..sizes.count()? {
            let (size, has_encoding) = sizes.flagged()?;
            entries.push(Entry::Encoded { range: data.skip(size)?, dialect, is_text: !has_encoding });
        }
    }
    if entries.len() == count { Ok(entries) } else { Err(sizes.error("there are more entries than were announced")) }
}

impl Decoder<'_> {
    #[inline]
    pub(super) fn entry(&mut self, table: Table, index: u64) -> Result<Child> {
        match *self.cursor.pick(&self.entries.tables[table as usize], index, table.noun())? {
            Entry::Decoded { value, weight } => {
                self.entries.weight = self.entries.weight.saturating_add(weight);
                Ok(value)
            }
            Entry::Encoded { ref range, dialect, is_text } => {
                let content = Cursor::new(self.bytes, range.clone());
                self.decode_entry(table, index as usize, content, dialect as usize, is_text)
            }
        }
    }

    fn decode_entry(
        &mut self,
        table: Table,
        index: usize,
        content: Cursor,
        dialect: usize,
        is_text: bool,
    ) -> Result<Child> {
        let too_deep = || content.error(format_args!("nesting is deeper than the limit of {MAX_ATTRIBUTE_DEPTH}"));
        if self.entries.depth > MAX_ATTRIBUTE_DEPTH {
            return Err(too_deep());
        }
        let outer_weight = std::mem::replace(&mut self.entries.weight, content.rest().len().min(HEAVIEST_LEAF));
        self.entries.depth += 1;
        let value = self.within(content.rest(), dialect, table.noun(), |decoder| match is_text {
            true => decoder.parse_text(table),
            false => decoder.decode(table),
        });
        self.entries.depth -= 1;
        let (value, weight) = (value?, self.entries.weight);
        let depth = match value {
            Child::Type(ty) => ty.verify().map(|()| ty.depth()),
            Child::Attribute(attribute) => attribute.verify().map(|()| attribute.depth()),
            Child::Location(location) => Ok(location.depth()),
        };
        if depth.map_err(|message| content.error(message))? > MAX_ATTRIBUTE_DEPTH + 1 {
            return Err(too_deep());
        }
        if weight > MAX_ALIAS_EXPANSION + self.bytes.len() {
            let (noun, limit) = (table.noun(), MAX_ALIAS_EXPANSION >> 20);
            return Err(content.error(format_args!("this {noun} expands to more than the limit of {limit} MiB")));
        }
        self.entries.weight = outer_weight.saturating_add(weight);
        self.entries.tables[table as usize][index] = Entry::Decoded { value, weight };
        Ok(value)
    }

    fn decode(&mut self, table: Table) -> Result<Child> {
        let mut start = self.cursor;
        let value = match (self.file.dialects[self.dialect].model, table) {
            (_, Table::Attributes) if Some(self.dialect) == self.entries.builtin => self.builtin_attribute()?,
            (_, Table::Types) if Some(self.dialect) == self.entries.builtin => self.builtin_type()?.map(Child::Type),
            (Some(model), Table::Attributes) => model.read_attribute(self)?.map(Child::Attribute),
            (Some(model), Table::Types) => model.read_type(self)?.map(Child::Type),
            (None, _) => None,
        };
        value.ok_or_else(|| {
            let code = start.varint().map_or(String::new(), |code| format!(" {code}"));
            self.file.dialect_error(self.dialect, format_args!("{} encoding{code} is unknown", table.noun()))
        })
    }

    fn parse_text(&mut self, table: Table) -> Result<Child> {
        let (text, file) = (self.cursor.terminated()?, self.file);
        let source = terrace_text::Source::new(text, "<bytecode>");
        let parsed = AttrParser::parse_all(&file.context, &self.entries.blobs, source, |parser| {
            let mut linker = ResourceLinker(&self.entries.resources_by_key);
            Ok(match table {
                Table::Types => Child::Type(linker.ty(parser.parse_type()?)),
                Table::Attributes => Child::Attribute(linker.attr(parser.parse_attribute()?)),
            })
        });
        parsed.map_err(|error| {
            let text = String::from_utf8_lossy(text);
            file.dialect_error(self.dialect, format_args!("cannot read '{text:.80}': {}", error.message()))
        })
    }
}

/// Makes the resources that a text names be those of the file.
struct ResourceLinker<'a>(&'a FxHashMap<Name, Resource>);

impl Replacer for ResourceLinker<'_> {
    fn ty(&mut self, ty: Type) -> Type {
        if self.0.is_empty() { ty } else { ty.replace_children(self) }
    }

    fn attr(&mut self, attr: Attribute) -> Attribute {
        match *attr.kind() {
            _ if self.0.is_empty() => attr,
            AttributeKind::DenseResource { ty, resource } => {
                self.0.get(&resource.key()).map_or(attr, |&resource| Attribute::dense_resource(ty, resource))
            }
            _ => attr.replace_children(self),
        }
    }

    fn location(&mut self, location: Location) -> Location {
        location.replace_children(self)
    }
}
