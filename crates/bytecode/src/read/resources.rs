//! Reading the resource sections.

use terrace_ir::{ForeignResource, Ir, Name, Resource, ResourceValue};

use super::cursor::Cursor;
use super::file::File;
use crate::Result;
use crate::format::{BUILTIN, resource_kind, section};

/// The two sections, which are read in step.
struct Sections<'a> {
    bytes: &'a [u8],
    sizes: Cursor<'a>,
    data: Cursor<'a>,
}

impl File {
    /// The external groups come first, and then those of dialects.
    pub(super) fn read_resources(&mut self, bytes: &[u8], ir: &mut Ir) -> Result {
        if !self.has_section(section::RESOURCES) && !self.has_section(section::RESOURCE_SIZES) {
            return Ok(());
        }
        let (sizes, data) = (self.section(bytes, section::RESOURCE_SIZES)?, self.section(bytes, section::RESOURCES)?);
        let mut sections = Sections { bytes, sizes, data };
        for _ in 0..sections.sizes.count()? {
            let group = self.next_name(&mut sections)?;
            self.read_group(&mut sections, ir, group, false)?;
        }
        while !sections.sizes.is_at_end() {
            let dialect = self.dialect_index(&mut sections.sizes)?;
            let group = self.dialects[dialect].name;
            if group != BUILTIN {
                self.admit_unknown(dialect, "its group of resources")?;
            }
            self.read_group(&mut sections, ir, group, true)?;
        }
        Ok(())
    }

    fn next_name(&self, sections: &mut Sections) -> Result<Name> {
        let index = sections.sizes.varint()?;
        self.name(sections.bytes, &sections.sizes, index).map(Name::new)
    }

    fn read_group(&mut self, sections: &mut Sections, ir: &mut Ir, group: Name, of_dialect: bool) -> Result {
        for _ in 0..sections.sizes.count()? {
            let key = self.next_name(sections)?;
            let (size, kind) = (sections.sizes.varint()?, sections.sizes.byte()?);
            let content = Cursor::new(sections.bytes, sections.data.skip(size)?);
            let is_only_declared = of_dialect && size == 0;
            let value = if is_only_declared { None } else { Some(self.read_value(content, kind)?) };
            let resource = (of_dialect && group == BUILTIN).then(|| Resource::new(key));
            match (resource, value) {
                (Some(resource), Some(ResourceValue::Blob { data, alignment })) => {
                    resource.set_blob(data, alignment, ir.blobs());
                }
                (Some(_), Some(_)) => return Err(content.error(format_args!("the resource '{key}' is not a blob"))),
                (None, Some(value)) => ir.add_foreign_resources([ForeignResource { of_dialect, group, key, value }]),
                (_, None) => {}
            }
            if of_dialect {
                self.resources.push(resource);
            }
        }
        Ok(())
    }

    fn read_value(&self, mut content: Cursor, kind: u8) -> Result<ResourceValue> {
        let value = match kind {
            resource_kind::BLOB => {
                let (alignment, size) = (content.varint()?, content.varint()?);
                content.align(alignment)?;
                let alignment = alignment.try_into().map_err(|_| content.error("the alignment is too large"))?;
                ResourceValue::Blob { data: self.source.bytes.slice(content.skip(size)?), alignment }
            }
            resource_kind::BOOL => ResourceValue::Bool(content.byte()? != 0),
            resource_kind::STRING => {
                let text = &self.source.bytes[content.one_of(&self.strings, "string")?.clone()];
                self.spend(text.len())?;
                ResourceValue::String(text.to_vec())
            }
            _ => return Err(content.error(format_args!("no resource is of kind {kind}"))),
        };
        content.expect_end("a resource").map(|()| value)
    }
}
