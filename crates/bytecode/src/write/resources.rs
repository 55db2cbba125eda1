//! Writing the resource sections.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use terrace_ir::{ForeignResource, Name, PrintHooks, Resource, ResourceValue};

use super::Encoder;
use super::buffer::Buffer;
use super::encoder::BUILTIN_NUMBER;
use super::tables::Strings;
use crate::format::resource_kind;
use crate::{Error, Result};

/// An alignment is met by padding, so a larger one would blow the file up.
const LARGEST_ALIGNMENT: u32 = 1 << 20;

/// The resources that attributes refer to, each with a key that no other has.
#[derive(Default)]
pub(super) struct Resources {
    keys: IndexMap<Resource, Name, FxBuildHasher>,
    /// For each key that is taken, the last suffix that was tried to make another from it.
    suffixes: FxHashMap<Name, usize>,
}

impl Resources {
    pub fn number(&mut self, resource: Resource) -> usize {
        self.keys.get_index_of(&resource).unwrap_or_else(|| {
            let mut key = resource.key();
            while self.suffixes.contains_key(&key) {
                let suffix = self.suffixes.entry(resource.key()).or_default();
                *suffix += 1;
                key = Name::new(&format!("{}_{suffix}", resource.key()));
            }
            self.suffixes.insert(key, 0);
            self.keys.insert_full(resource, key).0
        })
    }
}

impl PrintHooks for Resources {
    fn resource_key(&mut self, resource: Resource) -> Name {
        let number = self.number(resource);
        self.keys[number]
    }
}

/// The keys in a group, and their data if they have any.
type Group = Vec<(Name, Option<ResourceValue>)>;
/// Groups by the number of their dialect or of their name.
type Groups = IndexMap<u64, Group, FxBuildHasher>;

#[derive(Default)]
pub(super) struct ResourceSections {
    pub sizes: Buffer,
    pub data: Buffer,
    /// What the start of `data` must be aligned to.
    pub alignment: usize,
}

impl ResourceSections {
    fn add_group(&mut self, strings: &mut Strings, owner: u64, group: Group) -> Result {
        self.sizes.varint(owner);
        self.sizes.count(group.len());
        for (key, value) in group {
            let start = self.data.mark();
            let kind = value.map_or(Ok(resource_kind::BLOB), |value| self.add_value(strings, key, value))?;
            self.sizes.varint(strings.number(key.as_bytes()));
            self.sizes.count(self.data.length_since(start));
            self.sizes.byte(kind);
        }
        Ok(())
    }

    /// Gives its kind.
    fn add_value(&mut self, strings: &mut Strings, key: Name, value: ResourceValue) -> Result<u8> {
        match value {
            ResourceValue::Bool(value) => {
                self.data.byte(value.into());
                Ok(resource_kind::BOOL)
            }
            ResourceValue::String(text) => {
                self.data.varint(strings.number(&text));
                Ok(resource_kind::STRING)
            }
            ResourceValue::Blob { alignment, .. } if alignment > LARGEST_ALIGNMENT => Err(Error::new(format_args!(
                "the alignment of the resource '{key}', {alignment}, is above the limit of {LARGEST_ALIGNMENT}"
            ))),
            ResourceValue::Blob { data, alignment } => {
                let alignment = alignment.next_power_of_two() as usize;
                self.alignment = self.alignment.max(alignment);
                self.data.count(alignment);
                self.data.count(data.len());
                self.data.align(alignment);
                self.data.share(data);
                Ok(resource_kind::BLOB)
            }
        }
    }
}

impl Encoder<'_> {
    /// The external groups come first. Of the dialects' groups the builtin one does, as its numbers assume.
    pub(super) fn resource_sections(&mut self, foreign: &[ForeignResource]) -> Result<ResourceSections> {
        let (mut external, mut of_dialects) = (Groups::default(), Groups::default());
        for (resource, &key) in &self.resources.keys {
            let content = resource.blob().zip(resource.alignment());
            let group = of_dialects.entry(BUILTIN_NUMBER as u64).or_default();
            group.push((key, content.map(|(data, alignment)| ResourceValue::Blob { data, alignment })));
        }
        for resource in foreign {
            let group = match resource.of_dialect {
                true => of_dialects.entry(self.dialects.find(self.context, resource.group).0 as u64),
                false => external.entry(self.strings.number(resource.group.as_bytes())),
            };
            group.or_default().push((resource.key, Some(resource.value.clone())));
        }
        let mut sections = ResourceSections::default();
        sections.sizes.count(external.len());
        for (owner, group) in external.into_iter().chain(of_dialects) {
            sections.add_group(&mut self.strings, owner, group)?;
        }
        Ok(sections)
    }
}
