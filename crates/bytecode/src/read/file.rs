//! The header and the tables of a file: everything but its ops, types and attributes.

use std::cell::Cell;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use terrace_ir::{Context, DialectDef, Ir, Name, OpDef, Resource};

use super::Source;
use super::cursor::Cursor;
use crate::format::{MAGIC, NEWEST_VERSION, is_bytecode, section, since};
use crate::properties::BY_DEFINITION;
use crate::{DialectBytecode, DialectVersion, Error, OpBytecode, Origin, Result, RetiredOp};

/// How much of the producer's name is kept for messages.
const LONGEST_PRODUCER: usize = 256;
/// The most bytes in the name of a dialect or an op. Any number of names can share one string of the file.
const LONGEST_NAME: usize = 1024;
/// What is made from a file may take this many bytes, and [`ALLOWANCE_PER_BYTE`] more for each of the file's.
const BASE_ALLOWANCE: usize = 64 << 20;
const ALLOWANCE_PER_BYTE: usize = 16;

pub(super) struct Dialect {
    pub name: Name,
    pub version: Option<DialectVersion>,
    pub model: Option<&'static dyn DialectBytecode>,
}

pub(super) struct OpName {
    pub def: &'static OpDef,
    pub dialect: usize,
    /// Whether the writer knew the op. If not, its properties are one attribute.
    pub was_registered: bool,
    pub encoding: &'static dyn OpBytecode,
    /// What the file holds, if that is not `def` itself.
    pub retired: Option<Box<dyn RetiredOp>>,
}

pub(super) struct File {
    pub source: Source,
    pub context: Arc<Context>,
    pub version: u64,
    producer: String,
    sections: [Option<Range<usize>>; section::COUNT],
    pub strings: Vec<Range<usize>>,
    pub dialects: Vec<Dialect>,
    pub op_names: Vec<OpName>,
    pub properties: Vec<Range<usize>>,
    /// The resources of dialects, in order. Attributes can refer only to the builtin dialect's.
    pub resources: Vec<Option<Resource>>,
    /// What is left for [`File::spend`].
    allowance: Cell<usize>,
}

impl File {
    /// Reads the tables of `source`, and gives its resources to `ir`.
    pub fn open(ir: &mut Ir, source: Source) -> Result<Self> {
        let blob = source.bytes.clone();
        let bytes = &*blob;
        if !is_bytecode(bytes) {
            return Err(Error::new("this is not MLIR bytecode"));
        }
        let mut cursor = Cursor::new(bytes, MAGIC.len()..bytes.len());
        let (version, producer) = (cursor.varint()?, cursor.terminated()?);
        let producer = String::from_utf8_lossy(&producer[..producer.len().min(LONGEST_PRODUCER)]).into_owned();
        if version > NEWEST_VERSION {
            let origin = Origin { producer: &producer, bytecode_version: version, dialect_version: None };
            return Err(Error::new(format_args!("the file ({origin}) is newer than version {NEWEST_VERSION}")));
        }
        let mut file = Self {
            source,
            context: ir.context().clone(),
            version,
            producer,
            sections: read_sections(cursor)?,
            strings: Vec::new(),
            dialects: Vec::new(),
            op_names: Vec::new(),
            properties: Vec::new(),
            resources: Vec::new(),
            allowance: Cell::new(bytes.len().saturating_mul(ALLOWANCE_PER_BYTE).saturating_add(BASE_ALLOWANCE)),
        };
        file.read_strings(bytes)?;
        file.read_dialects(bytes)?;
        file.read_properties(bytes)?;
        file.read_resources(bytes, ir)?;
        Ok(file)
    }

    /// Accounts for `size` bytes that are about to be made from fewer, such as a copy of a string or a wide integer.
    pub fn spend(&self, size: usize) -> Result {
        let left = self.allowance.get().checked_sub(size);
        self.allowance.set(left.ok_or_else(|| Error::new("invalid bytecode: it expands to far more than its size"))?);
        Ok(())
    }

    pub fn has_section(&self, kind: u8) -> bool {
        self.sections[usize::from(kind)].is_some()
    }

    pub fn section<'a>(&self, bytes: &'a [u8], kind: u8) -> Result<Cursor<'a>> {
        let range = self.sections[usize::from(kind)].clone();
        let missing =
            || Error::new(format_args!("invalid bytecode: section {kind} is missing; is the file cut short?"));
        Ok(Cursor::new(bytes, range.ok_or_else(missing)?))
    }

    pub fn origin(&self, dialect: usize) -> Origin<'_> {
        let dialect_version = self.dialects[dialect].version.as_ref();
        Origin { producer: &self.producer, bytecode_version: self.version, dialect_version }
    }

    /// The error for something of a dialect that cannot be understood.
    #[cold]
    pub fn dialect_error(&self, dialect: usize, message: impl Display) -> Error {
        Error::new(format_args!("dialect '{}' ({}): {message}", self.dialects[dialect].name, self.origin(dialect)))
    }

    /// The dialect whose index is next.
    pub fn dialect_index(&self, cursor: &mut Cursor) -> Result<usize> {
        let index = cursor.varint()?;
        cursor.pick(&self.dialects, index, "dialect").map(|_| index as usize)
    }

    /// Fails unless what `dialect` does not define may pass through.
    pub fn admit_unknown(&self, dialect: usize, item: impl Display) -> Result {
        let is_open = self.context.dialect(self.dialects[dialect].name).is_none_or(DialectDef::allows_unknown);
        let remedy = match (is_open, self.context.allows_unregistered()) {
            (true, true) => return Ok(()),
            (true, false) => "; define it with --irdl-file, or pass it through with --allow-unregistered-dialect",
            (false, _) => "",
        };
        Err(self.dialect_error(dialect, format_args!("{item} is unknown{remedy}")))
    }

    /// The string of this index, as the name of a dialect, an op or a resource.
    pub fn name<'a>(&self, bytes: &'a [u8], cursor: &Cursor, index: u64) -> Result<&'a str> {
        match &bytes[cursor.pick(&self.strings, index, "string")?.clone()] {
            name if name.len() > LONGEST_NAME => {
                Err(cursor.error(format_args!("a name is longer than the limit of {LONGEST_NAME} bytes")))
            }
            name => str::from_utf8(name).map_err(|_| cursor.error("a name is not UTF-8")),
        }
    }

    /// The lengths come last string first, and each counts a final zero.
    fn read_strings(&mut self, bytes: &[u8]) -> Result {
        let mut cursor = self.section(bytes, section::STRINGS)?;
        let mut end = cursor.rest().end;
        for _ in 0..cursor.count()? {
            let length = cursor.count()?;
            let start = end.checked_sub(length).filter(|&start| length != 0 && start >= cursor.rest().start);
            let start = start.ok_or_else(|| cursor.error("a string does not fit its section"))?;
            self.strings.push(start..end - 1);
            end = start;
        }
        self.strings.reverse();
        if cursor.rest().start == end { Ok(()) } else { Err(cursor.error("the strings do not fill their section")) }
    }

    fn read_dialects(&mut self, bytes: &[u8]) -> Result {
        let mut cursor = self.section(bytes, section::DIALECTS)?;
        for _ in 0..cursor.count()? {
            self.read_dialect(bytes, &mut cursor)?;
        }
        if self.version >= since::OP_NAME_COUNT {
            cursor.count()?;
        }
        while !cursor.is_at_end() {
            let dialect = self.dialect_index(&mut cursor)?;
            for _ in 0..cursor.count()? {
                let (index, was_registered) = cursor.flagged_if(self.version >= since::PROPERTIES)?;
                let (def, retired) = self.find_op(dialect, self.name(bytes, &cursor, index)?, was_registered)?;
                let encoding = self.context.op_interface::<dyn OpBytecode>(def).unwrap_or(&BY_DEFINITION);
                self.op_names.push(OpName { def, dialect, was_registered, encoding, retired });
            }
        }
        Ok(())
    }

    fn read_dialect(&mut self, bytes: &[u8], cursor: &mut Cursor) -> Result {
        let (index, has_version) = cursor.flagged_if(self.version >= since::DIALECT_VERSIONS)?;
        let name = Name::new(self.name(bytes, cursor, index)?);
        let mut version = None;
        if has_version {
            let (mut content, mut numbers) = (Cursor::new(bytes, cursor.section_of(section::DIALECT_VERSION)?), vec![]);
            while !content.is_at_end() {
                numbers.push(content.varint()?);
            }
            version = Some(DialectVersion::new(numbers));
        }
        let model = self.context.dialect_interface::<dyn DialectBytecode>(name);
        let refusal = match (&version, DialectVersion::declared(&self.context, name)) {
            (Some(written), Some(known)) if *written > known => Some(format!("the newest known version is {known}")),
            (Some(_), None) => Some("no version of it is known".to_owned()),
            _ => None,
        };
        self.dialects.push(Dialect { name, version, model });
        let dialect = self.dialects.len() - 1;
        let refusal = refusal.or_else(|| model?.refusal(self.origin(dialect)));
        refusal.map_or(Ok(()), |reason| Err(self.dialect_error(dialect, reason)))
    }

    fn find_op(
        &self,
        dialect: usize,
        suffix: &str,
        was_registered: bool,
    ) -> Result<(&'static OpDef, Option<Box<dyn RetiredOp>>)> {
        let prefix = self.dialects[dialect].name;
        let name = if suffix.is_empty() { prefix.to_string() } else { format!("{prefix}.{suffix}") };
        if name.is_empty() || name.contains('\0') || prefix.contains('.') {
            return Err(Error::new(format_args!(
                "invalid bytecode: {name:?} cannot be an op of {:?}",
                prefix.as_str()
            )));
        }
        if let Some(def) = self.context.op_def(&name) {
            return Ok((def, None));
        }
        let was_defined = was_registered || self.version < since::PROPERTIES;
        if let Some(retired) =
            self.dialects[dialect].model.filter(|_| was_defined).and_then(|model| model.retired_op(suffix))
        {
            return Ok((retired.successor(), Some(retired)));
        }
        self.admit_unknown(dialect, format_args!("the op '{name}'"))?;
        Ok((OpDef::unregistered(Name::new(&name)), None))
    }

    fn read_properties(&mut self, bytes: &[u8]) -> Result {
        if self.version < since::PROPERTIES {
            return Ok(());
        }
        let mut cursor = self.section(bytes, section::PROPERTIES)?;
        for _ in 0..if cursor.is_at_end() { 0 } else { cursor.count()? } {
            self.properties.push(cursor.skip_sized()?);
        }
        cursor.expect_end("the properties")
    }
}

fn read_sections(mut cursor: Cursor) -> Result<[Option<Range<usize>>; section::COUNT]> {
    let mut sections = [const { None }; section::COUNT];
    while !cursor.is_at_end() {
        let header = cursor;
        let (kind, content) = cursor.section()?;
        match sections.get_mut(usize::from(kind)) {
            Some(slot @ None) => *slot = Some(content),
            Some(_) => return Err(header.error(format_args!("section {kind} comes twice"))),
            None => return Err(header.error(format_args!("no section is of kind {kind}"))),
        }
    }
    Ok(sections)
}
