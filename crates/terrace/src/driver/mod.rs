//! The parts of a command that reads MLIR: flags, input, error reports and output.

mod command_line;
mod input;
mod irdl_input;
mod output;
mod process;
mod progress;
mod report;
mod source_file;

pub use command_line::CommandLine;
pub use input::{Input, InputOptions, MOST_THREADS};
pub(crate) use irdl_input::IrdlInput;
pub use irdl_input::default_natives;
pub use output::Output;
pub use process::{Stop, print_to_stderr, print_to_stdout, run_command};
pub use progress::Progress;
pub use report::Reporter;
pub use source_file::SourceFile;
