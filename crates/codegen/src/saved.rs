//! Code that is compiled to be stored, and loading it again.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;

use terrace_ir::{Blob, Context, Diagnostic, FunctionType, Ir, Location, Name, Op};
use terrace_runtime::Buffer;
use terrace_runtime::native::{Instance, Notes, StoredSite, restore};

use crate::executable::{Site, Surroundings, build};
use crate::libraries::Libraries;
use crate::semantics::ReferenceOps;
use crate::{CompileOptions, Executable, backend};

/// A function as native code that has never been called, and so can be stored.
pub struct Precompiled {
    pub(crate) instance: Instance,
    pub(crate) surroundings: Surroundings,
    pub(crate) notes: Notes,
}

impl Precompiled {
    /// Compiles as [`Executable::compile_as`] does, but leaves it to the loader to find C functions.
    #[allow(unsafe_code, reason = "this is where generated code is trusted")]
    pub fn compile_as(
        ir: &Ir,
        function: Op,
        declared: FunctionType,
        options: &CompileOptions,
    ) -> Result<Self, Diagnostic> {
        let (image, surroundings) = build(ir, function, declared, options, true)?;
        // SAFETY: the image is the code generator's, and none of its code runs if it calls C functions.
        let loaded = unsafe { Instance::load(image, None, options.threads, &|_| Some(0)) };
        let mut instance = loaded.map_err(|error| surroundings.entry.error(error))?;
        // Otherwise a global may get an address, so the initializer must run at each start.
        if !instance.image().keeps_allocations {
            surroundings.initialize(&mut instance)?;
        }
        let (entry, sites) = (store(&surroundings.entry), surroundings.sites.iter().map(store).collect());
        let notes = Notes { entry, sites, reference_ops: surroundings.reference_ops.to_bytecode()? };
        Ok(Self { instance, surroundings, notes })
    }

    /// Writes what [`Executable::restore`] reads.
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.instance.save(&self.notes, true, out)
    }
}

/// The architecture and the system of this machine, and the features of its processor that compiled code may use.
pub fn host_features() -> Vec<String> {
    let flags = backend::host().map(|isa| isa.isa_flags()).unwrap_or_default();
    let features =
        flags.iter().filter(|flag| flag.as_bool() == Some(true)).map(|flag| flag.name.trim_start_matches("has_"));
    [std::env::consts::ARCH, std::env::consts::OS].into_iter().chain(features).map(String::from).collect()
}

impl Executable {
    /// Loads what a [`Precompiled`] of this release wrote for this processor, or gives `None` if that is damaged.
    /// `stored` is what `file` has from the byte `start` on, which is a multiple of 4,096. Its code is trusted.
    pub fn restore(
        (file, start): (&File, usize),
        stored: &Blob,
        context: Arc<Context>,
        options: &CompileOptions,
    ) -> Option<Result<Self, Diagnostic>> {
        let map = |range: std::ops::Range<usize>| Buffer::mapped(file, start + range.start, range.len()).ok();
        let (image, notes) = restore(stored, &|range| Arc::new(stored.slice(range)), &map)?;
        let reference_ops = ReferenceOps::from_bytecode(context, notes.reference_ops);
        let libraries =
            Libraries::load(&options.libraries).map_err(|error| Diagnostic::error(Location::unknown(), error));
        let (entry, sites) = (load(&notes.entry), notes.sites.iter().map(load).collect());
        Some(reference_ops.and_then(|reference_ops| {
            Self::start(image, Surroundings { entry, sites, reference_ops, libraries: libraries? }, options)
        }))
    }
}

fn store(site: &Site) -> StoredSite {
    let place = site.location.file_position().map(|(file, line, column)| (file.to_string(), line, column));
    StoredSite { name: site.name.to_string(), place }
}

fn load(site: &StoredSite) -> Site {
    let location = site.place.as_ref().map(|(file, line, column)| Location::file(Name::new(file), *line, *column));
    Site { name: Name::new(&site.name), location: location.unwrap_or_default() }
}
