//! The `compile` command.

use std::ffi::OsString;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use terrace_ir::Diagnostic;
use terrace_runtime::TensorType;

use super::model::precompile;
use super::values::read_input_type;
use super::{CompileOptions, MODEL_MAGIC, ModelFile, find_entry, has_symbolic_sizes, input_types, specialize};
use crate::default_context;
use crate::driver::{CommandLine, InputOptions, Output, Progress, Stop, run_command};

const USAGE: &str = "Compiles a function and what it reaches to a file of native code for this machine.

Usage: terrace compile [FILE] -o OUTPUT [OPTIONS]

Examples:
  terrace compile model.mlirbc -o model.trc
  terrace compile model.mlirbc --emit=object -o model.o";

#[derive(Default)]
struct Options {
    input: InputOptions,
    entry: Option<String>,
    inputs: Vec<String>,
    output: Option<PathBuf>,
    emit: Option<String>,
    unchecked: bool,
    instructions: Option<String>,
}

/// Does what `terrace compile` does with `arguments`. It is meant to be the whole of `main`.
pub fn compile_command(arguments: Vec<OsString>) -> ExitCode {
    run_command("terrace compile", || Options::parse(arguments)?.compile())
}

impl Options {
    fn parse(arguments: Vec<OsString>) -> Result<Self, Stop> {
        let mut this = Self::default();
        let mut flags = CommandLine::new(USAGE);
        this.input.declare(&mut flags);
        flags.text("e", "NAME", "Compile the function NAME (default: main)", |name| this.entry = Some(name.into()));
        flags.text("input", "TYPE", "For symbolic sizes: the next argument, as in 2x3xf32, or a .npy file", |ty| {
            this.inputs.push(ty.into())
        });
        flags.section("Output");
        flags.text("o", "FILE", "Write to FILE", |path| this.output = Some(path.into()));
        flags.text(
            "emit",
            "KIND",
            "'model' for 'terrace run' (default), or 'object' with a C header beside it",
            |kind| this.emit = Some(kind.into()),
        );
        flags.switch("unchecked", "Don't check memory accesses and divisions", &mut this.unchecked);
        flags.text("instructions", "SET", "Use no vectors wider than those of portable, avx2 or avx512", |set| {
            this.instructions = Some(set.into())
        });
        flags.parse(arguments).map(|()| this)
    }

    fn compile(&self) -> Result<(), Stop> {
        let path = self.output.as_deref().ok_or_else(|| Stop::Error("'-o FILE' must name the output".into()))?;
        let c_name = match self.emit.as_deref() {
            None | Some("model") => None,
            Some("object") => Some(c_name(path)?),
            Some(other) => return Err(Stop::Error(format!("'--emit' must be 'model' or 'object', not '{other}'"))),
        };
        let input = self.input.open(default_context())?;
        if input.file().bytes().starts_with(MODEL_MAGIC) {
            return Err(Stop::Error(format!("'{}' is compiled already", input.file().name())));
        }
        let report = |error: Diagnostic| {
            input.reporter().report(&error);
            Stop::Reported
        };
        let (mut ir, module) = input.load()?;
        let entry = find_entry(&ir, module, self.entry.as_deref()).map_err(report)?;
        let declared = input_types(&ir, entry).map_err(report)?;
        let given =
            self.input_types(&declared, entry.parent_op(&ir).is_some_and(|own| has_symbolic_sizes(&ir, own)))?;
        specialize(&mut ir, entry, &given).map_err(report)?;
        let options = CompileOptions::default().with_unchecked(self.unchecked).with_threads(self.input.threads());
        let options = options
            .with_instruction_set(self.instructions.as_deref().map(str::parse).transpose().map_err(Stop::Error)?);
        let Some(name) = c_name else {
            let file =
                Progress::during("compiling", || ModelFile::compile(&mut ir, entry, &options)).map_err(report)?;
            let mut output = Output::new(path);
            let write = |out: &mut dyn Write| {
                let mut buffered = BufWriter::new(out);
                file.write_to(&mut buffered).and_then(|()| buffered.flush())
            };
            return Progress::during("writing", || output.write_with(write).and_then(|()| output.commit()));
        };
        let compiled = Progress::during("compiling", || precompile(&mut ir, entry, &options)?.to_object(&name));
        let (object, header) = compiled.map_err(report)?;
        let mut outputs = [Output::new(path), Output::new(path.with_extension("h"))];
        outputs[0].write_with(|out| out.write_all(&object))?;
        outputs[1].write_with(|out| out.write_all(header.as_bytes()))?;
        outputs.into_iter().try_for_each(Output::commit)
    }

    fn input_types(&self, declared: &[TensorType], is_symbolic: bool) -> Result<Vec<TensorType>, Stop> {
        let read = |(at, text): (usize, &String)| read_input_type(text, declared.get(at).map(TensorType::element));
        match self.inputs.is_empty() {
            true => Ok(declared.into()),
            false if is_symbolic => self.inputs.iter().enumerate().map(read).collect(),
            false => Err(Stop::Error("'--input' is for programs with symbolic sizes, and this has none".into())),
        }
    }
}

/// What the names in C start with: the file's stem, as an identifier.
fn c_name(object: &Path) -> Result<String, Stop> {
    let is_plain = object != Path::new("-") && object.extension().is_none_or(|extension| extension != "h");
    let stem = object.file_stem().filter(|_| is_plain);
    let stem =
        stem.ok_or_else(|| Stop::Error("'-o' must name an object file, so that its header can lie beside it".into()))?;
    let name = stem.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    Ok(if name.starts_with(|c: char| c.is_ascii_alphabetic()) && name != "terrace" {
        name
    } else {
        format!("model_{name}")
    })
}
