//! Reading a module as the flags say.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use terrace_ir::{Blob, Context, Diagnostic, Ir, Op, VerifyError, verify};
use terrace_text::{Source, parse};

use super::{CommandLine, IrdlInput, Progress, Reporter, SourceFile, Stop};

/// The most threads that can be asked for.
pub const MOST_THREADS: usize = 1024;

/// The input file, and the flags that say how to read it.
#[derive(Default)]
pub struct InputOptions {
    path: Option<PathBuf>,
    irdl_files: Vec<PathBuf>,
    skips_irdl_optimization: bool,
    allows_unregistered: bool,
    disables_threading: bool,
    threads: Option<usize>,
}

impl InputOptions {
    /// Adds the file argument and the flags to `command_line`.
    pub fn declare<'a>(&'a mut self, command_line: &mut CommandLine<'a>) {
        command_line.section("Input");
        command_line.file(&mut self.path);
        command_line.switch(
            "allow-unregistered-dialect",
            "Pass ops, types and attributes of unknown dialects through",
            &mut self.allows_unregistered,
        );
        command_line.text("irdl-file", "FILE", "Load the dialects that FILE defines; may be repeated", |path| {
            self.irdl_files.push(path.into())
        });
        command_line.switch(
            "no-irdl-optimize",
            "Check the constraints of loaded dialects as they are written",
            &mut self.skips_irdl_optimization,
        );
        command_line.switch("mlir-disable-threading", "Work on one thread", &mut self.disables_threading);
        command_line.value("threads", "N", "Work on N threads (default: one for each core)", |count| {
            self.threads = Some(count)
        });
    }

    /// The file that was named, unless it is standard input.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref().filter(|&path| path != Path::new("-"))
    }

    /// The number of threads that the flags ask for.
    pub fn threads(&self) -> Option<NonZeroUsize> {
        self.disables_threading.then_some(1).or(self.threads).and_then(NonZeroUsize::new)
    }

    /// `context`, with the settings and the dialects of the flags.
    pub fn configure(&self, mut context: Context) -> Result<Context, Stop> {
        if self.allows_unregistered {
            context.set_allows_unregistered(true);
        }
        if let Some(threads) = self.disables_threading.then_some(1).or(self.threads) {
            let refusal = || Stop::Error(format!("'--threads' must be from 1 to {MOST_THREADS}, not {threads}"));
            context.set_threads(NonZeroUsize::new(threads).filter(|_| threads <= MOST_THREADS).ok_or_else(refusal)?);
        }
        for path in &self.irdl_files {
            IrdlInput::open(path, !self.skips_irdl_optimization)?.load(&mut context)?;
        }
        Ok(context)
    }

    /// Opens the input, to be read with the dialects of `context`.
    pub fn open(&self, context: Context) -> Result<Input, Stop> {
        self.open_path(self.path.as_deref().unwrap_or(Path::new("-")), context)
    }

    pub(crate) fn open_path(&self, path: &Path, context: Context) -> Result<Input, Stop> {
        let context = Arc::new(self.configure(context)?);
        let file = Arc::new(SourceFile::open(path)?);
        let mut reporter = Reporter::new();
        reporter.add_source(file.clone());
        Ok(Input { context, file, reporter })
    }
}

/// An input that has been opened.
pub struct Input {
    context: Arc<Context>,
    file: Arc<SourceFile>,
    reporter: Reporter,
}

impl Input {
    /// The dialects and settings in force.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// Its name and bytes.
    pub fn file(&self) -> &SourceFile {
        &self.file
    }

    /// Shows diagnostics with excerpts from this input.
    pub fn reporter(&self) -> &Reporter {
        &self.reporter
    }

    /// Opens another file, to be read with the same dialects. This input's diagnostics quote it too.
    pub fn open_beside(&mut self, path: &Path) -> Result<Self, Stop> {
        let (file, mut reporter) = (Arc::new(SourceFile::open(path)?), Reporter::new());
        reporter.add_source(file.clone());
        self.reporter.add_source(file.clone());
        Ok(Self { context: self.context.clone(), file, reporter })
    }

    /// Parses and verifies all of it, and reports what is wrong.
    pub fn load(&self) -> Result<(Ir, Op), Stop> {
        let mut ir = Ir::new(self.context.clone());
        let verified = Progress::during("reading", || {
            let module = self.parse_part(&mut ir, 0..self.file.bytes().len(), 1)?;
            verify(&ir, module).map(|()| module)
        });
        let errors = verified.as_ref().err().into_iter().flat_map(VerifyError::diagnostics);
        ir.take_diagnostics().iter().chain(errors).for_each(|diagnostic| self.reporter.report(diagnostic));
        Ok((ir, verified.map_err(|_| Stop::Reported)?))
    }

    /// Bytecode has no parts: it is read whole.
    pub(crate) fn parse_part(&self, ir: &mut Ir, part: Range<usize>, first_line: u32) -> Result<Op, Diagnostic> {
        if self.file.is_bytecode() {
            return self.read_bytecode(ir);
        }
        let released = AtomicUsize::new(0);
        let release = |consumed: usize| {
            self.file
                .release(part.start + released.swap(consumed, Ordering::Relaxed).min(consumed)..part.start + consumed);
        };
        let source = Source::new(&self.file.bytes()[part.clone()], self.file.name());
        let module = parse(ir, source.starting_at_line(first_line).with_progress(&release));
        self.file.release(part.clone());
        module
    }

    fn read_bytecode(&self, ir: &mut Ir) -> Result<Op, Diagnostic> {
        let file = self.file.clone();
        let source = terrace_bytecode::Source::new(Blob::shared(file.clone()), file.name());
        let module = terrace_bytecode::read(ir, source.with_release(move |range| file.release(range)));
        self.file.release(0..self.file.bytes().len());
        module
    }
}
