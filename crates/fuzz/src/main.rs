//! Feeds damaged files to the readers and the passes behind them, and reports each kind of panic, hang and crash.

mod corpus;
mod mutate;
mod supervisor;
mod targets;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;

use targets::Target;
use terrace::driver::{CommandLine, Stop, run_command};

const USAGE: &str = "Damages sample files, and feeds them to one of Terrace's readers.

Usage: terrace-fuzz --target NAME [OPTIONS] FOLDER…

The samples are the .mlir, .irdl, .mlirbc and .npy files under the folders, and the examples of the dialects.

Example:
  terrace-fuzz --target bytecode --seconds 1200 --faults faults tests/files";

struct Options {
    target: Target,
    folders: Vec<PathBuf>,
    faults: PathBuf,
    seed: u64,
    inputs: u64,
    seconds: u64,
    /// How long one input may take, in seconds.
    patience: u64,
    is_worker: bool,
}

fn main() -> ExitCode {
    run_command("terrace-fuzz", || {
        let options = parse_options()?;
        if options.is_worker { worker::run(&options) } else { supervisor::run(&options) }
    })
}

fn parse_options() -> Result<Options, Stop> {
    let (mut target, mut folders, mut faults) = (String::new(), Vec::new(), PathBuf::from("faults"));
    let (mut seed, mut inputs, mut seconds, mut patience, mut is_worker) = (0, u64::MAX, 60, 10, false);
    let mut flags = CommandLine::new(USAGE);
    flags.files(&mut folders);
    flags.text("target", "NAME", "text, verifier, canonicalize, passes, bytecode, irdl, pipeline or npy", |name| {
        target = name.into()
    });
    flags.text("faults", "FOLDER", "Write an input of each kind of fault here (default: faults)", |path| {
        faults = path.into()
    });
    flags.value("seed", "N", "Choose the mutations by N (default: 0)", |number| seed = number);
    flags.value("inputs", "N", "Stop after N inputs", |count| inputs = count);
    flags.value("seconds", "N", "Stop after N seconds (default: 60)", |count| seconds = count);
    flags.value("patience", "N", "Call it a hang if an input takes N seconds (default: 10)", |count| patience = count);
    flags.section(None);
    flags.switch("worker", "Run the inputs in this process", &mut is_worker);
    flags.parse(std::env::args_os().skip(1))?;
    let target = Target::named(&target).ok_or_else(|| Stop::Error(format!("'{target}' is no target; see --help")))?;
    Ok(Options { target, folders, faults, seed, inputs, seconds, patience, is_worker })
}
