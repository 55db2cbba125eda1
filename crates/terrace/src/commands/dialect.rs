//! `terrace dialect`: checking, lowering, describing and importing dialects.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use terrace_dialect_tools::{Statistics, lint, reference_page, to_html, to_json, to_table};
use terrace_dialects_irdl::restrict_to_upstream;
use terrace_ir::{Context, Ir, Rewriter};
use terrace_irdl::syntax_of;
use terrace_irdl_syntax::Dialect;
use terrace_passes::did_you_mean;
use terrace_text::{PrintOptions, print_to_string};

use crate::driver::{CommandLine, IrdlInput, Output, SourceFile, Stop, print_to_stderr, run_command};

/// Each action's name, arguments and summary, an example, and what it does.
type Action = (&'static str, &'static str, &'static str, &'static str, fn(Invocation) -> Result<(), Stop>);

const ACTIONS: &[Action] = &[
    ("check", "FILE", "Report the errors in a definition, and then what is dubious", "geo.irdl", check),
    ("lower", "FILE", "Print a definition in the irdl dialect", "geo.irdl --optimize --upstream", lower),
    ("doc", "FILE|NAME…", "Write reference pages in Markdown", "arith -o arith.md", doc),
    ("import", "FILE.json", "Translate the output of llvm-tblgen --dump-json", "tosa.json -o tosa.irdl", import),
    (
        "stats",
        "[FILE|NAME…]",
        "Count what dialects define, and what needs native code",
        "arith geo.irdl --html -o stats.html",
        stats,
    ),
];

/// Runs `terrace dialect` with the arguments that follow those words.
pub fn command(arguments: Vec<OsString>) -> ExitCode {
    run_command("terrace dialect", move || {
        let mut arguments = arguments.into_iter();
        let first = arguments.next().map_or("--help".into(), |first| first.to_string_lossy().into_owned());
        if let Some(action) = ACTIONS.iter().find(|action| action.0 == first) {
            return action.4(Invocation { action, arguments: arguments.collect() });
        }
        if first.starts_with('-') {
            let lines: String = ACTIONS
                .iter()
                .map(|(name, takes, summary, ..)| format!("  {:22}{summary}\n", format!("{name} {takes}")))
                .collect();
            let usage = format!(
                "Usage: terrace dialect ACTION …\n\nActions:\n{lines}\nExample:\n  terrace dialect check geo.irdl"
            );
            CommandLine::new(usage).parse([first.as_str().into()])?;
        }
        Err(Stop::Error(format!(
            "unknown action '{first}'{}",
            did_you_mean(&first, ACTIONS.iter().map(|action| action.0))
        )))
    })
}

struct Invocation {
    action: &'static Action,
    arguments: Vec<OsString>,
}

/// What every action is given.
struct Request {
    /// The built-in dialects and those of `--irdl-file`.
    context: Context,
    subjects: Vec<PathBuf>,
    output: PathBuf,
    /// `--rename`, which only `import` takes.
    new_name: Option<String>,
}

impl Invocation {
    /// Reads the common flags, and the action's own `switches`: name, help and place.
    fn parse(self, switches: Vec<(&'static str, &'static str, &mut bool)>) -> Result<Request, Stop> {
        let (name, takes, summary, example, _) = self.action;
        let (mut subjects, mut dependencies, mut output) = (Vec::new(), Vec::new(), PathBuf::from("-"));
        let usage = format!(
            "{summary}.\n\nUsage: terrace dialect {name} {takes} [OPTIONS]\n\nExample:\n  terrace dialect {name} {example}"
        );
        let mut new_name = None;
        let mut command_line = CommandLine::new(usage);
        command_line.files(&mut subjects);
        command_line.text("irdl-file", "FILE", "First load the dialects of FILE; may be repeated", |path| {
            dependencies.push(PathBuf::from(path))
        });
        if *name != "check" {
            command_line.text("o", "FILE", "Write to FILE rather than standard output", |path| output = path.into());
        }
        if *name == "import" {
            command_line.text("rename", "NAME", "Call the dialect NAME", |name| new_name = Some(name.to_string()));
        }
        switches.into_iter().for_each(|(name, help, place)| command_line.switch(name, help, place));
        command_line.parse(self.arguments)?;
        if (subjects.is_empty() && !takes.starts_with('[')) || (subjects.len() > 1 && !takes.contains('…')) {
            return Err(Stop::Error(format!("expected {takes}, as in 'terrace dialect {name} {example}'")));
        }
        let mut context = crate::default_context();
        for path in &dependencies {
            IrdlInput::open(path, true)?.load(&mut context)?;
        }
        Ok(Request { context, subjects, output, new_name })
    }
}

impl Request {
    /// The dialects that the subjects name or define; with no subject, all that are registered.
    fn dialects(&mut self) -> Result<Vec<&'static Dialect>, Stop> {
        let mut found = Vec::new();
        for subject in &self.subjects {
            let name = subject.to_string_lossy();
            match self.context.dialect(&*name) {
                Some(dialect) => found.push(dialect),
                None if subject.exists() || name.contains(['.', '/']) || name == "-" => {
                    found.extend(IrdlInput::open(subject, false)?.load(&mut self.context)?)
                }
                None => {
                    let hint = did_you_mean(&name, self.context.dialect_names().iter().map(|known| known.as_str()));
                    return Err(Stop::Error(format!("'{name}' is neither a file nor a dialect{hint}")));
                }
            }
        }
        if self.subjects.is_empty() {
            found.extend(self.context.dialect_names().into_iter().filter_map(|name| self.context.dialect(name)));
        }
        Ok(found.into_iter().filter_map(syntax_of).collect())
    }

    fn write(self, text: &str) -> Result<(), Stop> {
        let mut output = Output::new(self.output);
        output.write_with(|out| out.write_all(text.as_bytes()))?;
        output.commit()
    }
}

fn check(invocation: Invocation) -> Result<(), Stop> {
    let mut is_strict = false;
    let mut request = invocation.parse(vec![("deny-warnings", "Exit with 1 if there is a warning", &mut is_strict)])?;
    let input = IrdlInput::open(&request.subjects[0], false)?;
    let dialects = input.load(&mut request.context)?;
    let warnings: Vec<_> = dialects
        .into_iter()
        .filter_map(syntax_of)
        .flat_map(|dialect| lint(&request.context, input.name(), dialect))
        .collect();
    warnings.iter().for_each(|warning| input.reporter.report(warning));
    if is_strict && !warnings.is_empty() { Err(Stop::Reported) } else { Ok(()) }
}

fn lower(invocation: Invocation) -> Result<(), Stop> {
    let (mut optimizes, mut for_upstream) = (false, false);
    let request = invocation.parse(vec![
        ("optimize", "Simplify the constraints", &mut optimizes),
        ("upstream", "Leave out what mlir-opt cannot load, with warnings", &mut for_upstream),
    ])?;
    let input = IrdlInput::open(&request.subjects[0], false)?;
    input.load(&mut request.context.clone())?;
    let mut ir = Ir::new(request.context.clone());
    let module = input.read(|file| file.to_ir(&mut ir))?;
    let rw = &mut Rewriter::new(&mut ir);
    if for_upstream {
        restrict_to_upstream(rw, module, optimizes).iter().for_each(|warning| input.reporter.report(warning));
    } else if optimizes {
        terrace_dialects_irdl::optimize(rw, module);
    }
    request.write(&print_to_string(&ir, module, &PrintOptions::default()))
}

fn doc(invocation: Invocation) -> Result<(), Stop> {
    let mut request = invocation.parse(Vec::new())?;
    let pages: Vec<String> = request.dialects()?.into_iter().map(reference_page).collect();
    request.write(&pages.join("\n"))
}

fn import(invocation: Invocation) -> Result<(), Stop> {
    let request = invocation.parse(Vec::new())?;
    let file = SourceFile::open(&request.subjects[0])?;
    let imported = terrace_dialect_tools::import(file.text()?, request.new_name.as_deref(), &request.context)
        .map_err(|reason| Stop::Error(format!("cannot import {}: {reason}", file.name())))?;
    request.write(imported.text())?;
    print_to_stderr(imported.report());
    Ok(())
}

fn stats(invocation: Invocation) -> Result<(), Stop> {
    let (mut json, mut html) = (false, false);
    let mut request = invocation
        .parse(vec![("json", "Write JSON", &mut json), ("html", "Write an HTML page with charts", &mut html)])?;
    let figures = Statistics::of(&request.dialects()?);
    match (json, html) {
        (true, true) => Err(Stop::Error("'--json' and '--html' exclude each other".into())),
        (true, _) => request.write(&to_json(&figures)),
        (_, true) => request.write(&to_html(&figures)),
        _ => request.write(&to_table(&figures)),
    }
}
