//! The `terrace` command.

fn main() -> std::process::ExitCode {
    terrace_cli::run(std::env::args_os().skip(1))
}
