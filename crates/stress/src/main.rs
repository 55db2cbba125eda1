//! Checks passes and compiled code against the interpreter, on random programs.

mod check;
mod generator;
mod pipelines;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use check::{Case, Coverage};
use terrace::driver::{CommandLine, Stop, print_to_stderr, print_to_stdout, run_command};
use terrace_passes::panic_message;

const USAGE: &str = "Checks random pipelines and compiled code against the interpreter, on random programs.

Usage: terrace-stress [OPTIONS]

Example:
  terrace-stress --programs 100000 --faults faults";

/// A line of progress is shown after this many programs.
const PROGRESS: u64 = 1000;
const STACK_BYTES: usize = 64 << 20;

struct Options {
    programs: u64,
    first_seed: u64,
    jobs: usize,
    folder: Option<PathBuf>,
    prints: bool,
    compiles: bool,
}

#[derive(Default)]
struct Tally {
    programs: u64,
    validations: usize,
    skips: usize,
    refused: usize,
    compiled: usize,
    faults: usize,
}

impl Tally {
    fn add(&mut self, outcome: &Result<Coverage, String>) {
        self.programs += 1;
        let Ok(coverage) = outcome else { return self.faults += 1 };
        self.validations += coverage.validations;
        self.skips += coverage.skips;
        self.refused += usize::from(coverage.is_refused);
        self.compiled += usize::from(coverage.is_compiled);
    }

    fn line(&self) -> String {
        let Self { programs, validations, skips, refused, compiled, faults } = self;
        format!(
            "{programs} programs: {validations} validations ({skips} skipped), {refused} pipelines refused, \
             {compiled} compiled runs compared, {faults} faults\n"
        )
    }
}

fn main() -> ExitCode {
    run_command("terrace-stress", || {
        let jobs = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let mut options = Options { programs: 1000, first_seed: 0, jobs, folder: None, prints: false, compiles: true };
        let mut flags = CommandLine::new(USAGE);
        flags.value("programs", "N", "Check N programs (default: 1000)", |count| options.programs = count);
        flags.value("seed", "N", "Start with the program of this seed (default: 0)", |seed| options.first_seed = seed);
        flags.value("jobs", "N", "Check N programs at a time (default: one for each core)", |jobs| options.jobs = jobs);
        flags.text("faults", "FOLDER", "Write each failing program to FOLDER/SEED.mlir", |path| {
            options.folder = Some(path.into())
        });
        flags.switch("compile", "Compare compiled code with the interpreter (default: true)", &mut options.compiles);
        flags.switch("print", "Print the first program, and exit", &mut options.prints);
        flags.parse(std::env::args_os().skip(1))?;
        if options.prints {
            return print_to_stdout(&Case::new(options.first_seed).text());
        }
        let tally = check_all(&options)?;
        print_to_stdout(&tally.line())?;
        if tally.faults == 0 { Ok(()) } else { Err(Stop::Reported) }
    })
}

fn check_all(options: &Options) -> Result<Tally, Stop> {
    let (mut context, registry) = (terrace::default_context(), terrace::default_passes());
    context.set_threads(NonZeroUsize::MIN);
    let (context, next, tally) = (Arc::new(context), AtomicU64::new(0), Mutex::new(Tally::default()));
    let work = || loop {
        let number = next.fetch_add(1, Ordering::Relaxed);
        if number >= options.programs {
            return Ok(());
        }
        let seed = options.first_seed.wrapping_add(number);
        let case = Case::new(seed);
        let outcome = catch_unwind(AssertUnwindSafe(|| case.check(&context, &registry, options.compiles)));
        let outcome = outcome.unwrap_or_else(|panic| Err(format!("panic: {}", panic_message(&*panic))));
        let mut tally = tally.lock().unwrap_or_else(PoisonError::into_inner);
        tally.add(&outcome);
        if let Err(fault) = outcome {
            report(seed, &case, &fault, options)?;
        }
        if tally.programs % PROGRESS == 0 && tally.programs < options.programs {
            print_to_stderr(&tally.line());
        }
    };
    std::thread::scope(|scope| {
        let start = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let threads: Vec<_> = (0..options.jobs.max(1))
            .map(start)
            .collect::<Result<_, _>>()
            .map_err(|error| Stop::io("start", "a thread", &error))?;
        threads.into_iter().try_for_each(|thread| thread.join().unwrap_or(Err(Stop::Reported)))
    })?;
    Ok(tally.into_inner().unwrap_or_else(PoisonError::into_inner))
}

fn report(seed: u64, case: &Case, fault: &str, options: &Options) -> Result<(), Stop> {
    print_to_stdout(&format!("seed {seed}: {}\n", fault.replace('\n', "\n  ")))?;
    let Some(folder) = &options.folder else { return Ok(()) };
    let written =
        std::fs::create_dir_all(folder).and_then(|()| std::fs::write(folder.join(format!("{seed}.mlir")), case.text()));
    written.map_err(|error| Stop::io("write to", &folder.to_string_lossy(), &error))
}
