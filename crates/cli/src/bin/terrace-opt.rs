//! `terrace opt` under a name of its own, for where `mlir-opt` stood.

fn main() -> std::process::ExitCode {
    terrace::Opt::new("terrace-opt").run(std::env::args_os().skip(1))
}
