//! The parts of a command that reads MLIR: flags, input, error reports and output.
//!
//! ```no_run
//! use terrace::driver::{CommandLine, InputOptions, run_command};
//!
//! fn main() -> std::process::ExitCode {
//!     run_command("count-ops", || {
//!         let mut options = InputOptions::default();
//!         let mut command_line = CommandLine::new("Usage: count-ops [FILE] [OPTIONS]");
//!         options.declare(&mut command_line);
//!         command_line.parse(std::env::args_os().skip(1))?;
//!
//!         let (ir, module) = options.open(terrace::default_context())?.load()?;
//!         println!("{}", module.walk(&ir).count());
//!         Ok(())
//!     })
//! }
//! ```

mod command_line;
mod input;
mod irdl_input;
mod output;
mod process;
mod progress;
mod report;
mod source_file;

pub use command_line::CommandLine;
pub use input::{Input, InputOptions};
pub(crate) use irdl_input::IrdlInput;
pub use output::Output;
pub use process::{Stop, print_to_stderr, print_to_stdout, run_command};
pub use progress::Progress;
pub use report::Reporter;
pub use source_file::SourceFile;
