//! Compiled models as files.
//!
//! A file has the magic number, the program as bytecode, its native form at a multiple of 4,096, a manifest in JSON,
//! and the manifest's length in 8 bytes. Only the native form may change from release to release.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use terrace_bytecode::{Encoded, Source, WriteOptions};
use terrace_codegen::{CompileOptions, Executable, Precompiled, host_features};
use terrace_ir::{Blob, Context, Diagnostic, Ir, Location, Op, verify};
use terrace_runtime::MappedFile;
use terrace_runtime::native::STORED_ALIGNMENT;

use super::{MODEL_MAGIC, Model, find_entry};

/// The version of the native form, and of what its code expects of the runtime.
const FORMAT_VERSION: u32 = 1;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
struct Manifest {
    format_version: u32,
    release: String,
    features: Vec<String>,
    entry: String,
    unchecked: bool,
    bytecode: Range<usize>,
    native: Range<usize>,
}

impl Manifest {
    fn read(file: &[u8]) -> Option<Self> {
        let (rest, length) = file.split_last_chunk()?;
        let start = rest.len().checked_sub(u64::from_le_bytes(*length).try_into().ok()?)?;
        let this: Self = serde_json::from_slice(&rest[start..]).ok()?;
        let is_aligned = this.native.start.is_multiple_of(STORED_ALIGNMENT);
        (is_aligned && rest.get(this.bytecode.clone()).and(rest.get(this.native.clone())).is_some()).then_some(this)
    }

    /// Why the native form can't run here.
    fn obstacle(&self) -> Option<String> {
        let (Self { format_version, release, .. }, own) = (self, host_features());
        if (*format_version, &release[..]) != (FORMAT_VERSION, RELEASE) {
            return Some(format!(
                "it is from Terrace {release} (format {format_version}), and this is {RELEASE} (format {FORMAT_VERSION})"
            ));
        }
        let missing: Vec<&str> = self.features.iter().filter(|&one| !own.contains(one)).map(String::as_str).collect();
        (!missing.is_empty()).then(|| format!("it needs {}, which this machine lacks", missing.join(", ")))
    }
}

/// A program that has been compiled to be written to a file, which [`Model::load`] reads.
pub struct ModelFile {
    bytecode: Encoded,
    native: Precompiled,
    entry: String,
    unchecked: bool,
}

impl ModelFile {
    /// Compiles as [`Model::compile`] does. C functions are looked for when the file is loaded.
    pub fn compile(ir: &mut Ir, entry: Op, options: &CompileOptions) -> Result<Self, Diagnostic> {
        let root = entry.self_and_ancestors(ir).last().unwrap_or(entry);
        let bytecode = terrace_bytecode::encode(ir, root, &WriteOptions::default())?;
        let name = entry.symbol_name(ir).map(|name| name.to_string()).unwrap_or_default();
        Ok(Self {
            bytecode,
            native: super::model::precompile(ir, entry, options)?,
            entry: name,
            unchecked: options.is_unchecked(),
        })
    }

    /// Writes the file.
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut out = Counted { out, position: 0 };
        out.write_all(MODEL_MAGIC)?;
        let bytecode = out.section(|out| self.bytecode.write_to(out))?;
        let native = out.section(|out| self.native.write_to(out))?;
        let (release, features, entry) = (RELEASE.into(), host_features(), self.entry.clone());
        let manifest = Manifest {
            format_version: FORMAT_VERSION,
            release,
            features,
            entry,
            unchecked: self.unchecked,
            bytecode,
            native,
        };
        let text = serde_json::to_vec(&manifest)?;
        out.write_all(&[&text[..], &(text.len() as u64).to_le_bytes()].concat())
    }
}

struct Counted<'a> {
    out: &'a mut dyn Write,
    position: usize,
}

impl Counted<'_> {
    /// Gives where what `write` writes lies, which is at a multiple of a page.
    fn section(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Range<usize>> {
        let start = self.position.next_multiple_of(STORED_ALIGNMENT);
        self.write_all(&[0; STORED_ALIGNMENT][..start - self.position])?;
        write(self).map(|()| start..self.position)
    }
}

impl Write for Counted<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|written| self.position += written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Model {
    /// Loads a [`ModelFile`], which is native code and must be trusted like a program. The file is mapped, and must not
    /// change in place while the model lasts. Of `options`, the threads and the libraries count.
    ///
    /// If the code is from another release or needs another processor, the program is compiled again with the dialects
    /// of `context`, and `recompiling` is first told why.
    pub fn load(
        path: impl AsRef<Path>,
        context: impl Into<Arc<Context>>,
        options: &CompileOptions,
        recompiling: impl FnOnce(&str),
    ) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let (name, context) = (path.display().to_string(), context.into());
        let refusal = |reason: &str| Diagnostic::error(Location::unknown(), format!("cannot load '{name}': {reason}"));
        let mapped = File::open(path).and_then(|file| Ok((Blob::shared(Arc::new(MappedFile::new(&file)?)), file)));
        let (bytes, file) = mapped.map_err(|error| refusal(&error.to_string()))?;
        if !bytes.starts_with(MODEL_MAGIC) {
            return Err(refusal("it is not a compiled model"));
        }
        let manifest = Manifest::read(&bytes).ok_or_else(|| refusal("it is truncated or damaged"))?;
        let (native, obstacle) = (bytes.slice(manifest.native.clone()), manifest.obstacle());
        let restore = || Executable::restore((&file, manifest.native.start), &native, context.clone(), options);
        if let Some(restored) = obstacle.is_none().then(restore).flatten() {
            return restored.map(|executable| Self { executable });
        }
        recompiling(obstacle.as_deref().unwrap_or("its native code is damaged"));
        let mut ir = Ir::new(context);
        let module = terrace_bytecode::read(&mut ir, Source::new(bytes.slice(manifest.bytecode), &name))?;
        verify(&ir, module)?;
        let entry = find_entry(&ir, module, Some(&manifest.entry))?;
        Self::compile(&mut ir, entry, &options.clone().with_unchecked(manifest.unchecked))
    }
}
