//! A file of dialect definitions that a command reads.

use std::path::Path;
use std::sync::Arc;

use terrace_dialects_irdl::IrdlFile;
use terrace_ir::{Context, Diagnostic, DialectDef, Location, Name};
use terrace_irdl::{Natives, missing_hooks, syntax_of};

use super::{Reporter, SourceFile, Stop};

/// How many missing hooks a warning names.
const HOOKS_SHOWN: usize = 3;

pub(crate) struct IrdlInput {
    file: Arc<SourceFile>,
    optimizes: bool,
    pub reporter: Reporter,
}

impl IrdlInput {
    pub fn open(path: &Path, optimizes: bool) -> Result<Self, Stop> {
        let (file, mut reporter) = (Arc::new(SourceFile::open(path)?), Reporter::new());
        reporter.add_source(file.clone());
        Ok(Self { file, optimizes, reporter })
    }

    /// Runs `read` on the file, and reports its error with an excerpt.
    pub fn read<T>(&self, read: impl FnOnce(IrdlFile) -> Result<T, Diagnostic>) -> Result<T, Stop> {
        read(IrdlFile::new(self.file.name(), self.file.text()?).with_optimization(self.optimizes)).map_err(|error| {
            self.reporter.report(&error);
            Stop::Reported
        })
    }

    pub fn name(&self) -> Name {
        self.file.name().into()
    }

    /// Adds its dialects to `context`, with one warning for each that lacks native code.
    pub fn load(&self, context: &mut Context) -> Result<Vec<&'static DialectDef>, Stop> {
        let dialects = self.read(|file| file.load(context, default_natives()))?;
        for &dialect in &dialects {
            if let (missing @ [_, ..], Some(syntax)) = (&missing_hooks(dialect)[..], syntax_of(dialect)) {
                let shown = missing[..missing.len().min(HOOKS_SHOWN)].join(", ");
                let (name, count, more) =
                    (dialect.name(), missing.len(), if missing.len() > HOOKS_SHOWN { ", …" } else { "" });
                let message = format!(
                    "'{name}' is loaded without {count} native hooks ({shown}{more}), so it checks less and some ops have only the generic form"
                );
                let location = Location::file(self.name(), syntax.name.position.line, syntax.name.position.column);
                self.reporter.report(&Diagnostic::warning(location, message));
            }
        }
        Ok(dialects)
    }
}

/// The native code that a dialect can name without bringing its own.
pub fn default_natives() -> Natives {
    let mut natives = Natives::new();
    terrace_dialects_linalg::linalg::define_formulas(&mut natives);
    natives
}
