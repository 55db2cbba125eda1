//! How a command starts and ends.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use corosensei::stack::DefaultStack;
use terrace_passes::{PipelineError, panic_message};

use super::Output;

/// Why a command ends early.
#[derive(Debug, PartialEq, Eq)]
pub enum Stop {
    /// It has done what was asked, such as printing help. The exit code is 0.
    Finished,
    /// It failed, and has said why.
    Reported,
    /// It failed, for this reason.
    Error(String),
}

impl Stop {
    /// An error such as `cannot read 'x.mlir': no such file or directory`.
    pub fn io(action: &str, name: &str, error: &io::Error) -> Self {
        let reason = error.to_string();
        let reason = reason.split(" (os error").next().unwrap_or(&reason).to_lowercase();
        Self::Error(format!("cannot {action} '{name}': {reason}"))
    }
}

impl From<PipelineError> for Stop {
    fn from(error: PipelineError) -> Self {
        Self::Error(error.to_string())
    }
}

/// Room for the deepest nesting that the parser accepts.
const STACK_BYTES: usize = 256 << 20;

/// Runs `command` on a large stack, and turns its error or panic into one line that starts with `name`.
pub fn run_command(name: &str, command: impl FnOnce() -> Result<(), Stop> + Send) -> ExitCode {
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|setting| setting == "0") {
        std::panic::set_hook(Box::new(|_| {}));
    }
    // Switching stacks is far quicker than starting a thread that has a large one.
    let run = |stack| corosensei::on_stack(stack, || catch_unwind(AssertUnwindSafe(command)));
    let outcome = match DefaultStack::new(STACK_BYTES).map(run) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(panic)) => {
            Err(Stop::Error(format!("internal error: {} (RUST_BACKTRACE=1 shows where)", panic_message(&*panic))))
        }
        Err(error) => Err(Stop::io("start", name, &error)),
    };
    match outcome {
        Ok(()) | Err(Stop::Finished) => return ExitCode::SUCCESS,
        Err(Stop::Reported) => {}
        Err(Stop::Error(message)) => print_to_stderr(&format!("{name}: error: {message}\n")),
    }
    ExitCode::FAILURE
}

/// Like `eprint!`, but a closed standard error is no reason to panic.
pub fn print_to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// Like `print!`, but a closed pipe is an error rather than a panic.
pub fn print_to_stdout(text: &str) -> Result<(), Stop> {
    let mut output = Output::new("-");
    output.write_with(|out| out.write_all(text.as_bytes()))?;
    output.commit()
}
