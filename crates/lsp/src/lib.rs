//! The language server for `.mlir` and `.irdl` files.
//!
//! Two views of a document are kept. The *index* is made from tokens alone and never fails, so navigation works in a
//! broken file. Diagnostics and types come from the real parser, verifier and loader, which are run again without each
//! statement that they refuse.
//!
//! Internal to Terrace: run `terrace lsp` instead.

mod check;
mod features;
mod index;
mod recovery;
mod server;
mod text;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use terrace::driver::{CommandLine, Stop, run_command};

use workspace::Workspace;

const USAGE: &str = "Serve an editor over the Language Server Protocol, on standard input and output.

Usage: terrace lsp [OPTIONS]

Example:
  terrace lsp --irdl-file=geo.irdl";

/// Runs `terrace lsp` with the arguments that follow those words.
pub fn command(arguments: Vec<OsString>) -> ExitCode {
    run_command("terrace lsp", move || {
        let (mut files, mut allows_unregistered, mut uses_stdio) = (Vec::new(), false, true);
        let mut command_line = CommandLine::new(USAGE);
        command_line.text("irdl-file", "FILE", "Load the dialects of FILE; may be repeated", |path| {
            files.push(PathBuf::from(path))
        });
        command_line.switch("allow-unregistered-dialect", "Accept ops of unknown dialects", &mut allows_unregistered);
        command_line.switch("stdio", "Use standard input and output, which is the only way", &mut uses_stdio);
        command_line.parse(arguments)?;
        if !uses_stdio {
            return Err(Stop::Error("the server speaks only on standard input and output".into()));
        }
        let mut context = terrace::default_context();
        context.set_allows_unregistered(allows_unregistered);
        let mut workspace = Workspace::new(context);
        for path in files {
            workspace.add_dialect_file(&path).map_err(|error| Stop::io("read", &path.to_string_lossy(), &error))?;
        }
        server::serve(workspace)
    })
}
