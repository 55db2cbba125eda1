//! The tables that ops refer to. Items are numbered as they are met, so the IR is written in one pass.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use terrace_ir::{Context, Name, OpDef};

use super::buffer::{Buffer, Mark};
use crate::format::{section, since};
use crate::{DialectBytecode, DialectVersion, Error, Result};

#[derive(Default)]
pub(super) struct Strings(IndexSet<Box<[u8]>, FxBuildHasher>);

impl Strings {
    pub fn number(&mut self, string: &[u8]) -> u64 {
        self.0.get_index_of(string).unwrap_or_else(|| self.0.insert_full(string.into()).0) as u64
    }

    pub fn into_section(self) -> Buffer {
        let mut out = Buffer::default();
        out.count(self.0.len());
        self.0.iter().rev().for_each(|string| out.count(string.len() + 1));
        for string in &self.0 {
            out.bytes(string);
            out.byte(0);
        }
        out
    }
}

/// A list of items that is stored as runs, each of one dialect.
#[derive(Default)]
pub(super) struct Runs {
    count: usize,
    finished: Buffer,
    /// The dialect of the last run, and the number of its first item.
    last: Option<(usize, usize)>,
    last_items: Buffer,
}

impl Runs {
    /// Starts an item, and gives its number and the buffer to write it to.
    #[inline]
    pub fn push(&mut self, dialect: usize) -> (u64, &mut Buffer) {
        if self.last.is_none_or(|last| last.0 != dialect) {
            self.end_run();
            self.last = Some((dialect, self.count));
        }
        self.count += 1;
        (self.count as u64 - 1, &mut self.last_items)
    }

    fn end_run(&mut self) {
        if let Some((dialect, first)) = self.last.take() {
            self.finished.count(dialect);
            self.finished.count(self.count - first);
            self.finished.append(std::mem::take(&mut self.last_items));
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn into_buffer(mut self) -> Buffer {
        self.end_run();
        self.finished
    }
}

/// The dialects, and the names of ops.
#[derive(Default)]
pub(super) struct Dialects {
    models: IndexMap<Name, Option<&'static dyn DialectBytecode>, FxBuildHasher>,
    op_names: Runs,
}

impl Dialects {
    /// The number and the model of a dialect.
    pub fn find(&mut self, context: &Context, name: Name) -> (usize, Option<&'static dyn DialectBytecode>) {
        let entry = self.models.entry(name);
        (entry.index(), *entry.or_insert_with(|| context.dialect_interface::<dyn DialectBytecode>(name)))
    }

    /// Gives the name of `def` a new number.
    pub fn add_op_name(&mut self, context: &Context, strings: &mut Strings, def: &OpDef, version: u64) -> u64 {
        let name = def.name().as_str();
        let (prefix, suffix) = name.split_once('.').unwrap_or((name, ""));
        let dialect = self.find(context, Name::new(prefix)).0;
        let (number, out) = self.op_names.push(dialect);
        out.flagged_if(version >= since::PROPERTIES, strings.number(suffix.as_bytes()), def.is_registered());
        number
    }

    pub fn into_section(self, context: &Context, strings: &mut Strings, version: u64) -> Result<Buffer> {
        let (mut out, has_versions) = (Buffer::default(), version >= since::DIALECT_VERSIONS);
        out.count(self.models.len());
        for name in self.models.into_keys() {
            let dialect_version = DialectVersion::declared(context, name);
            out.flagged_if(has_versions, strings.number(name.as_bytes()), dialect_version.is_some());
            let Some(dialect_version) = dialect_version else { continue };
            if !has_versions {
                return Err(Error::new(format_args!("bytecode version 0 cannot record the version of '{name}'")));
            }
            let start = out.mark();
            dialect_version.numbers().iter().for_each(|&number| out.varint(number));
            out.enclose(start, section::DIALECT_VERSION);
        }
        if version >= since::OP_NAME_COUNT {
            out.count(self.op_names.count());
        }
        out.append(self.op_names.into_buffer());
        Ok(out)
    }
}

/// The encoded attributes, or the encoded types.
#[derive(Default)]
pub(super) struct Entries {
    pub sizes: Runs,
    pub data: Buffer,
}

impl Entries {
    /// Makes an entry of what `out` holds since `start`, and gives its number.
    #[inline]
    pub fn add(&mut self, out: &mut Buffer, start: Mark, dialect: usize, has_encoding: bool) -> u64 {
        let (number, sizes) = self.sizes.push(dialect);
        sizes.flagged(out.length_since(start) as u64, has_encoding);
        out.move_since(start, &mut self.data);
        number
    }
}

/// The encoded properties of ops, equal ones once.
#[derive(Default)]
pub(super) struct Properties {
    numbers: FxHashMap<Box<[u8]>, u64>,
    count: u64,
    data: Buffer,
}

impl Properties {
    /// Takes what `out` holds since `start`, and gives its number.
    pub fn add(&mut self, out: &mut Buffer, start: Mark) -> u64 {
        if let Some(bytes) = out.own_since(start) {
            if let Some(&number) = self.numbers.get(bytes) {
                out.truncate(start);
                return number;
            }
            self.numbers.insert(bytes.into(), self.count);
        }
        self.data.count(out.length_since(start));
        out.move_since(start, &mut self.data);
        self.count += 1;
        self.count - 1
    }

    pub fn into_section(self) -> Buffer {
        let mut out = Buffer::default();
        out.varint(self.count);
        out.append(self.data);
        out
    }
}
