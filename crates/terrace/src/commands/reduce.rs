//! Shrinking a program that shows a fault: `terrace reduce`.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use terrace_reduce::reduce;
use terrace_text::{PrintOptions, print_to_string};
use wait_timeout::ChildExt;

use crate::default_context;
use crate::driver::{CommandLine, InputOptions, Output, Stop, print_to_stderr, run_command};

const USAGE: &str = "Shrinks a program while it stays valid and a command still finds it interesting.

Usage: terrace reduce [FILE] --test COMMAND [OPTIONS]

The shell runs COMMAND with the path of each candidate in place of %s, or else at its end.
A candidate is interesting if COMMAND exits as it does on FILE.

Example:
  terrace reduce big.mlir --test 'terrace opt %s --canonicalize 2>&1 | grep -q panicked' -o small.mlir";

/// How a run of the test ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Exited(std::process::ExitStatus),
    TimedOut,
}

struct Test<'a> {
    script: String,
    path: &'a Path,
    timeout: Duration,
}

impl Test<'_> {
    fn run(&self, text: &str) -> Result<Ending, Stop> {
        std::fs::write(self.path, text).map_err(|error| Stop::io("write", &self.path.to_string_lossy(), &error))?;
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &self.script, "sh"])
            .arg(self.path)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let finish = |mut child: std::process::Child| match child.wait_timeout(self.timeout)? {
            Some(status) => Ok(Ending::Exited(status)),
            None => child.kill().and_then(|()| child.wait()).map(|_| Ending::TimedOut),
        };
        shell.spawn().and_then(finish).map_err(|error| Stop::io("run", &self.script, &error))
    }
}

/// Does what `terrace reduce` does with `arguments`. It is meant to be the whole of `main`.
pub fn command(arguments: Vec<OsString>) -> ExitCode {
    run_command("terrace reduce", || {
        let (mut input, mut test, mut output, mut seconds) = (InputOptions::default(), None, "-".to_owned(), 60);
        let mut flags = CommandLine::new(USAGE);
        input.declare(&mut flags);
        flags.section("Reducing");
        flags.text("test", "COMMAND", "The command that judges each candidate", |text| test = Some(text.to_owned()));
        flags.value("timeout", "SECONDS", "Stop waiting for the command after this long (default: 60)", |limit| {
            seconds = limit
        });
        flags.text("o", "FILE", "Write the smallest program to FILE", |path| output = path.into());
        flags.parse(arguments)?;
        let test = test.ok_or_else(|| Stop::Error("needs '--test COMMAND'".into()))?;
        let (mut ir, module) = input.open(default_context())?.load()?;

        let folder = tempfile::tempdir().map_err(|error| Stop::io("create", "a temporary folder", &error))?;
        let script = if test.contains("%s") { test.replace("%s", "\"$1\"") } else { format!("{test} \"$1\"") };
        let test = Test { script, path: &folder.path().join("candidate.mlir"), timeout: Duration::from_secs(seconds) };
        let wanted = test.run(&print_to_string(&ir, module, &PrintOptions::default()))?;
        if test.run("module {\n}\n")? == wanted {
            return Err(Stop::Error("the test ends the same way on an empty module as on the input".into()));
        }
        let (ops, mut runs) = (module.walk(&ir).count(), 0);
        let text = reduce(&mut ir, module, &mut |text| {
            runs += 1;
            if std::io::stderr().is_terminal() {
                print_to_stderr(&format!("candidate {runs}: {} lines  \r", text.lines().count()));
            }
            test.run(text).map(|ending| ending == wanted)
        })?;
        print_to_stderr(&format!("reduced {ops} ops to {}, trying {runs} candidates\n", module.walk(&ir).count()));
        let mut output = Output::new(output);
        output.write_with(|out| out.write_all(text.as_bytes()))?;
        output.commit()
    })
}
