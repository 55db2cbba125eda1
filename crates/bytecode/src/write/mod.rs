//! The writer.

mod buffer;
mod builtin;
mod encoder;
mod ops;
mod resources;
mod tables;

use std::io;

use terrace_ir::{Diagnostic, Ir, Op};

use buffer::Buffer;
pub use encoder::Encoder;
use ops::OpWriter;

use crate::format::{MAGIC, NEWEST_VERSION, section, since};
use crate::{Error, Result};

/// How bytecode is written.
#[derive(Clone, Copy, Debug)]
pub struct WriteOptions<'a> {
    pub(crate) version: u64,
    pub(crate) producer: &'a str,
}

impl<'a> WriteOptions<'a> {
    /// The version of the format; the newest by default.
    pub fn with_version(self, version: u64) -> Self {
        Self { version, ..self }
    }

    /// The tool that the file says it was written by.
    pub fn with_producer(self, producer: &'a str) -> Self {
        Self { producer, ..self }
    }
}

impl Default for WriteOptions<'_> {
    fn default() -> Self {
        Self { version: NEWEST_VERSION, producer: concat!("Terrace ", env!("CARGO_PKG_VERSION")) }
    }
}

/// A whole file of bytecode. It shares the data of large constants with the IR.
pub struct Encoded(Buffer);

impl Encoded {
    /// Sends it to `out`, in a few large pieces.
    pub fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        self.0.write_to(out)
    }

    /// A copy of it.
    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.0.len());
        self.write_to(&mut bytes).expect("writing to a vector cannot fail");
        bytes
    }
}

/// The bytecode of `op` with all that it holds, and of the foreign resources of `ir`.
pub fn encode(ir: &Ir, op: Op, options: &WriteOptions) -> Result<Encoded, Diagnostic> {
    let locate = |error: Error| Diagnostic::error(op.location(ir), format_args!("cannot write bytecode: {error}"));
    let header = header(options).map_err(locate)?;
    add_sections(header, ir, OpWriter::write(ir, op, options.version)?).map(Encoded).map_err(locate)
}

fn header(&WriteOptions { version, producer }: &WriteOptions) -> Result<Buffer> {
    if version > NEWEST_VERSION {
        return Err(Error::new(format_args!("the versions are 0 to {NEWEST_VERSION}, not {version}")));
    }
    if producer.contains('\0') {
        return Err(Error::new("the producer's name holds a null character"));
    }
    let mut file = Buffer::default();
    file.bytes(MAGIC);
    file.varint(version);
    file.bytes(producer.as_bytes());
    file.byte(0);
    Ok(file)
}

fn add_sections(mut file: Buffer, ir: &Ir, OpWriter { mut encoder, properties, .. }: OpWriter) -> Result<Buffer> {
    let (version, resources) = (encoder.bytecode_version(), encoder.resource_sections(ir.foreign_resources())?);
    let Encoder { out: ops, mut strings, dialects, attributes, types, .. } = encoder;
    let (mut sizes, mut entries) = (Buffer::default(), attributes.data);
    sizes.count(attributes.sizes.count());
    sizes.count(types.sizes.count());
    sizes.append(attributes.sizes.into_buffer());
    sizes.append(types.sizes.into_buffer());
    entries.append(types.data);

    file.section(section::DIALECTS, dialects.into_section(ir.context(), &mut strings, version)?, 1);
    file.section(section::ENTRY_SIZES, sizes, 1);
    file.section(section::ENTRIES, entries, 1);
    file.section(section::IR, ops, 1);
    file.section(section::RESOURCE_SIZES, resources.sizes, 1);
    file.section(section::RESOURCES, resources.data, resources.alignment);
    file.section(section::STRINGS, strings.into_section(), 1);
    if version >= since::PROPERTIES {
        file.section(section::PROPERTIES, properties.into_section(), 1);
    }
    Ok(file)
}
