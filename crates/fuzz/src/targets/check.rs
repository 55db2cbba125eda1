//! Running an input. Any error is a fine answer, but what is accepted must print and read back.

use std::sync::Arc;

use terrace::bytecode::{self, WriteOptions};
use terrace::ir::{Context, Diagnostic, Ir, Op, verify};
use terrace::irdl::{IrdlFile, Natives};
use terrace::passes::{PassManager, Pipeline};
use terrace::run::npy;
use terrace::text::{PrintOptions, Source, parse, print_to_string};
use terrace_dialect_tools::{lint, reference_page};
use terrace_irdl::syntax_of;

use super::generate::split_command;
use super::{Fault, Subject, Target, read};

/// Whether the input was accepted.
type Verdict = Result<bool, Fault>;

impl Target {
    pub fn run(self, subject: &Subject, input: &[u8]) -> Verdict {
        let text = String::from_utf8_lossy(input);
        match self {
            Self::Text | Self::Verifier => read_text(&subject.context, input),
            Self::Canonicalize | Self::Passes | Self::Pipeline => run_passes(subject, &text),
            Self::Bytecode => read_bytecode(subject, input),
            Self::Irdl => load_dialect(subject, &text),
            Self::Npy => read_array(input),
        }
    }
}

impl Fault {
    /// Numbers and what is quoted differ between faults of one kind.
    fn of(what: &str, error: &Diagnostic) -> Self {
        let words = error.message().split(' ').filter(|word| word.chars().all(char::is_alphabetic)).take(5);
        Self { kind: format!("{what} ({})", words.collect::<Vec<_>>().join(" ")), detail: error.to_string() }
    }
}

fn read_text(context: &Arc<Context>, text: &[u8]) -> Verdict {
    read(context, text).map_or(Ok(false), |(ir, module)| check_written_forms(&ir, module))
}

fn check_written_forms(ir: &Ir, module: Op) -> Verdict {
    let reread = |what: &str, read: &dyn Fn(&mut Ir) -> Result<Op, Diagnostic>| {
        let mut copy = Ir::new(ir.context().clone());
        let module = read(&mut copy).map_err(|error| Fault::of(what, &error))?;
        verify(&copy, module).map_err(|errors| Fault::of(what, errors.first()))
    };
    for (what, generic) in
        [("the generic form does not read back", true), ("the custom form does not read back", false)]
    {
        let text = print_to_string(ir, module, &PrintOptions::default().with_generic(generic));
        reread(what, &|copy| parse(copy, Source::new(&text, "printed")))?;
    }
    if let Ok(encoded) = bytecode::encode(ir, module, &WriteOptions::default()) {
        let read = |copy: &mut Ir| bytecode::read(copy, bytecode::Source::new(encoded.to_vec(), "written"));
        reread("the bytecode does not read back", &read)?;
    }
    Ok(true)
}

fn run_passes(subject: &Subject, text: &str) -> Verdict {
    let Some(pipeline) = split_command(text).0.and_then(|command| pipeline_of(subject, command)) else {
        return Ok(false);
    };
    let Some((mut ir, module)) = read(&subject.context, text.as_bytes()) else { return Ok(false) };
    let outcome = PassManager::new().run_with_log(&pipeline, &mut ir, module, &mut |_| {});
    let Err(error) = outcome else { return Ok(!print_to_string(&ir, module, &PrintOptions::default()).is_empty()) };
    match error.notes().iter().find(|note| note.message().starts_with("after pass")) {
        Some(blame) => Err(Fault::of(&format!("invalid {}", blame.message()), &error)),
        None => Ok(false),
    }
}

/// The passes among the flags of a `RUN` line.
fn pipeline_of(subject: &Subject, command: &str) -> Option<Pipeline> {
    let mut pipeline = Pipeline::new("builtin.module");
    for flag in command.split(" --").skip(1) {
        let (name, value) = flag.trim().split_once('=').unwrap_or((flag.trim(), ""));
        let value = value.trim_matches(['"', '\'']);
        if name == "pass-pipeline" {
            return Pipeline::parse(value, &subject.passes).ok();
        }
        if subject.passes.find(name).is_ok() {
            pipeline.add_by_name(name, value, &subject.passes).ok()?;
        }
    }
    Some(pipeline)
}

fn read_bytecode(subject: &Subject, bytes: &[u8]) -> Verdict {
    let mut ir = Ir::new(subject.context.clone());
    let module = bytecode::read(&mut ir, bytecode::Source::new(bytes.to_vec(), "input"));
    let Some(module) = module.ok().filter(|&module| verify(&ir, module).is_ok()) else { return Ok(false) };
    // Bytecode can hold names that text cannot, so its text need not read back.
    print_to_string(&ir, module, &PrintOptions::default().with_debuginfo(true));
    Ok(bytecode::encode(&ir, module, &WriteOptions::default()).is_ok())
}

fn load_dialect(subject: &Subject, text: &str) -> Verdict {
    let (mut context, file) = (Context::clone(&subject.context), IrdlFile::new("input", text));
    _ = file.to_ir(&mut Ir::new(subject.context.clone()));
    let Ok(dialects) = file.load(&mut context, Natives::new()) else { return Ok(false) };
    let context = Arc::new(context);
    for dialect in dialects {
        if let Some(syntax) = syntax_of(dialect) {
            lint(&context, "input".into(), syntax);
            reference_page(syntax);
        }
        for example in dialect.ops().iter().flat_map(|op| op.docs().examples()) {
            if let Some((ir, module)) = read(&context, example.as_bytes()) {
                print_to_string(&ir, module, &PrintOptions::default());
            }
        }
    }
    Ok(true)
}

fn read_array(bytes: &[u8]) -> Verdict {
    let Ok(array) = npy::read(bytes, None) else { return Ok(false) };
    let mut written = Vec::new();
    let again = npy::write(&array, &mut written).ok().and_then(|()| npy::read(&written, None).ok());
    match again {
        Some(again) if again.shape() == array.shape() && again.bytes() == array.bytes() => Ok(true),
        _ => Err(Fault { kind: "the array does not read back".into(), detail: array.ty().to_string() }),
    }
}
