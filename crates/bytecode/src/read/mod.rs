//! The reader.

mod builtin;
mod cursor;
mod decoder;
mod entries;
mod file;
mod ops;
mod resources;
mod values;

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use terrace_ir::{Blob, Diagnostic, Ir, Location, Name, Op, Rewriter};

pub use decoder::Decoder;
use entries::Entries;
use file::File;
use ops::{Deferred, OpReader};

use crate::format::section;

type Release = Box<dyn Fn(Range<usize>) + Send + Sync>;

/// Bytecode to read, and where it came from. Large constants and resources go on sharing its bytes.
pub struct Source {
    bytes: Blob,
    location: Location,
    release: Option<Release>,
}

impl Source {
    /// `bytes`, whose errors name `file`.
    pub fn new(bytes: impl Into<Blob>, file: &str) -> Self {
        Self { bytes: bytes.into(), location: Location::file(Name::new(file), 0, 0), release: None }
    }

    /// Tells `release` where each large constant is once it has been read, so that mapped pages can leave memory. They
    /// must stay readable.
    #[must_use]
    #[doc(hidden)]
    pub fn with_release(self, release: impl Fn(Range<usize>) + Send + Sync + 'static) -> Self {
        Self { release: Some(Box::new(release)), ..self }
    }
}

/// Reads a file into `ir`, lets its dialects upgrade it, and gives its `builtin.module`: the one op of the file if it is
/// that, or else a new one around all its ops. Nothing is verified but types and attributes. After an error, `ir` holds
/// stray parts.
pub fn read(ir: &mut Ir, source: Source) -> Result<Op, Diagnostic> {
    LazyModule::start(ir, source, false)?.finish(ir)
}

/// A module whose functions are read when they are asked for. Until then, their regions are empty.
///
/// A function is any op that is isolated from above and is not a symbol table. Files before version 2 are read at once.
pub struct LazyModule {
    file: File,
    entries: Entries,
    module: Op,
    unloaded: IndexMap<Op, Deferred, FxBuildHasher>,
}

impl LazyModule {
    /// Reads all of `source` into `ir` but the bodies of its functions.
    pub fn open(ir: &mut Ir, source: Source) -> Result<Self, Diagnostic> {
        Self::start(ir, source, true)
    }

    fn start(ir: &mut Ir, source: Source, defers: bool) -> Result<Self, Diagnostic> {
        let location = source.location;
        let start = || -> crate::Result<Self> {
            let file = File::open(ir, source)?;
            let (mut entries, mut deferred) = (Entries::open(&file, ir.blobs().clone())?, Vec::new());
            let decoder = Decoder::new(&file, &mut entries, file.section(&file.source.bytes, section::IR)?.rest());
            let reader = OpReader::new(decoder, Rewriter::new(ir), defers.then_some(&mut deferred));
            let module = reader.read_module(location)?;
            Ok(Self { file, entries, module, unloaded: deferred.into_iter().collect() })
        };
        start().map_err(|error| Diagnostic::error(location, error))
    }

    /// The `builtin.module`.
    pub fn module(&self) -> Op {
        self.module
    }

    /// Whether the regions of `op` have been read.
    pub fn is_loaded(&self, op: Op) -> bool {
        !self.unloaded.contains_key(&op)
    }

    /// Reads the regions of `op`, unless that has been done. After an error they are empty again, and `ir` holds stray
    /// parts.
    pub fn load(&mut self, ir: &mut Ir, op: Op) -> Result<(), Diagnostic> {
        let Some(deferred) = self.unloaded.get(&op) else { return Ok(()) };
        let decoder = Decoder::new(&self.file, &mut self.entries, deferred.range.clone());
        if let Err(error) = OpReader::new(decoder, Rewriter::new(ir), None).read_deferred(op, deferred) {
            let mut rw = Rewriter::new(ir);
            op.regions(&rw).into_iter().for_each(|region| rw.clear_region(region));
            return Err(Diagnostic::error(self.file.source.location, error));
        }
        self.unloaded.swap_remove(&op);
        Ok(())
    }

    /// Reads the functions that are left and were not erased, lets the dialects upgrade the module, and gives it.
    pub fn finish(mut self, ir: &mut Ir) -> Result<Op, Diagnostic> {
        let left: Vec<Op> = self.unloaded.keys().copied().filter(|op| op.is_alive(ir)).collect();
        left.into_iter().try_for_each(|op| self.load(ir, op))?;
        let mut upgraded = FxHashSet::default();
        for (index, dialect) in self.file.dialects.iter().enumerate() {
            if let Some(model) = dialect.model.filter(|_| upgraded.insert(dialect.name)) {
                model.upgrade(&mut Rewriter::new(ir), self.module, self.file.origin(index))?;
            }
        }
        Ok(self.module)
    }
}
