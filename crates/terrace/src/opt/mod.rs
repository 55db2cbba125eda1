//! The `opt` command: read, verify, run passes, print.

mod annotations;
mod dump;
mod expectations;
mod listings;
mod options;
pub(crate) mod patterns;
mod reproducer;
mod roundtrip;
mod session;
mod split;
mod timing;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::LazyLock;

use terrace_dialects_meta::pdl::Hooks;
use terrace_ir::{Context, DialectSource};
use terrace_passes::{AttributePolicy, Instrumentation, PassManager, PassRegistry, TraceRewrites, register_patterns};

use crate::driver::{Stop, print_to_stderr, print_to_stdout, run_command};
use crate::validate::ValidatePasses;
use crate::{default_context, default_passes};
use options::OptOptions;
use reproducer::LocalReproducer;
use session::Session;

/// Made at first use, which a run that only reads and writes never comes to.
type Passes = LazyLock<PassRegistry>;

/// A tool like `terrace opt`, to which dialects and passes can be added.
///
/// ```no_run
/// use terrace::prelude::*;
///
/// fn count_ops(rw: &mut Rewriter, op: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
///     rw.emit(Diagnostic::remark(op.location(rw), format!("{} ops", op.walk(rw).count())));
///     Ok(())
/// }
///
/// fn main() -> std::process::ExitCode {
///     let mut opt = terrace::Opt::new("my-opt");
///     opt.passes().add("count-ops", "Say how many ops there are", count_ops);
///     opt.run(std::env::args_os().skip(1))
/// }
/// ```
pub struct Opt {
    name: &'static str,
    context: Context,
    passes: Passes,
    manager: PassManager,
    pattern_hooks: Hooks,
}

impl Opt {
    /// A tool with the built-in dialects and passes, which calls itself `name` in help and errors.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            context: default_context(),
            passes: LazyLock::new(default_passes),
            manager: PassManager::new(),
            pattern_hooks: Hooks::new(),
        }
    }

    /// Adds a dialect.
    pub fn dialect(&mut self, dialect: &'static dyn DialectSource) -> &mut Self {
        self.context.register(dialect);
        self
    }

    /// Its dialects and interface models.
    pub fn context(&mut self) -> &mut Context {
        &mut self.context
    }

    /// Its passes, each of which is a flag.
    pub fn passes(&mut self) -> &mut PassRegistry {
        &mut self.passes
    }

    /// Its rules for discardable attributes, to which `--attr-policy` adds.
    pub fn attribute_policy(&mut self) -> &mut AttributePolicy {
        self.manager.attribute_policy()
    }

    /// The native constraints and rewrites that the patterns of `--patterns` can call.
    pub fn pattern_hooks(&mut self) -> &mut Hooks {
        &mut self.pattern_hooks
    }

    /// Wraps each pass in `instrumentation`.
    pub fn instrument(&mut self, instrumentation: impl Instrumentation + 'static) -> &mut Self {
        self.manager.instrument(instrumentation);
        self
    }

    /// Does what `arguments` say, which don't include the program's name. It is meant to be the whole of `main`:
    /// it sets the panic hook, and leaves the IR for the end of the process to free.
    pub fn run(self, arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
        let arguments: Vec<OsString> = arguments.into_iter().collect();
        run_command(self.name, || self.execute(arguments))
    }

    fn execute(mut self, arguments: Vec<OsString>) -> Result<(), Stop> {
        let options = OptOptions::parse(self.name, arguments, &self.passes)?;
        if options.shows_dialects {
            return print_to_stdout(&listings::dialects(&options.input.configure(self.context)?));
        }
        if options.lists_passes {
            return print_to_stdout(&listings::passes(&self.passes));
        }
        let mut opened = None;
        if !options.pattern_files.is_empty() {
            let input = opened.insert(options.input.open(self.context.clone())?);
            register_patterns(&mut self.passes, patterns::load(&options.pattern_files, &self.pattern_hooks, input)?);
        }
        let pipeline = options.pipeline(&self.passes)?;
        if options.dumps_pipeline && !options.reproducer.runs {
            print_to_stderr(&listings::pipeline(&pipeline));
        }
        self.manager.set_verifies(options.verifies_each);
        if let Some(dump) = options.dump.instrumentation(options.print.options(), &self.passes)? {
            self.manager.instrument(dump);
        }
        for text in &options.attribute_policies {
            let policy = text.parse().map_err(|reason| Stop::Error(format!("'--attr-policy': {reason}")))?;
            self.attribute_policy().extend(policy);
        }
        if options.reports_dropped_attributes {
            self.attribute_policy().report_dropped();
        }
        if options.tracks_provenance {
            self.manager.track_provenance();
        }
        if options.traces_rewrites {
            self.manager.instrument(TraceRewrites);
        }
        let mut input = opened.map_or_else(|| options.input.open(self.context), Ok)?;
        let local = options.reproducer.is_local.then(|| LocalReproducer::new(options.verifies_each));
        local.iter().for_each(|local| self.manager.instrument(local.clone()));
        let settings =
            options.validates.then(|| options.validation.settings(&self.passes, &self.pattern_hooks, &mut input));
        let validator = settings.transpose()?.map(ValidatePasses::new);
        validator.iter().for_each(|validator| self.manager.instrument(validator.clone()));
        let outcome = Session::new(&options, &input, self.manager, pipeline, &self.passes, local).run();
        validator.iter().for_each(|validator| print_to_stderr(&validator.summary().to_string()));
        outcome
    }
}
