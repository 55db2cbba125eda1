//! Making an input for each target.

use fastrand::Rng;
use terrace::bytecode::{NEWEST_VERSION, WriteOptions, encode};
use terrace::text::{PrintOptions, print_to_string};

use super::{Subject, Target, read};
use crate::corpus::Corpus;
use crate::mutate::{NUMBERS, mutate_bytes, mutate_text, pick};

const OPTION_VALUES: &[&str] = &["true", "false", "", "f32", "main", "{}", "\"a b\"", "1.5", "cse", "func.func(cse)"];

impl Target {
    pub fn generate(self, corpus: &Corpus, subject: &Subject, rng: &mut Rng) -> Vec<u8> {
        let offspring = rng.choice(&corpus.offspring).filter(|_| rng.bool());
        let offspring_text = offspring.and_then(|bytes| str::from_utf8(bytes).ok());
        let position = rng.usize(..corpus.programs.len());
        // Neighbours in the corpus are about the same ops.
        let donor = &corpus.programs[(position + rng.usize(..20)) % corpus.programs.len()];
        let (command, program) = split_command(offspring_text.unwrap_or(&corpus.programs[position]));
        match self {
            Self::Text => mutate_text(program, donor, rng).into(),
            Self::Verifier => mutate_text(&in_generic_form(subject, program), donor, rng).into(),
            Self::Canonicalize => format!("// RUN: opt --canonicalize\n{}", mutate_text(program, donor, rng)).into(),
            Self::Passes => {
                let other = format!("// RUN: opt --{}", pick(rng, subject.passes.passes()).name());
                let command = command.filter(|_| rng.u32(..3) > 0).unwrap_or(&other);
                format!("{command}\n{}", mutate_text(program, donor, rng)).into()
            }
            Self::Pipeline => {
                format!("// RUN: opt --pass-pipeline='{}'\n{program}", pipeline(subject, command, rng)).into()
            }
            Self::Irdl => {
                let sample = offspring_text.unwrap_or(pick(rng, &corpus.dialects).as_str());
                mutate_text(sample, pick(rng, &corpus.dialects).as_str(), rng).into()
            }
            Self::Bytecode => {
                let stored = offspring.or(rng.choice(&corpus.bytecode).filter(|_| rng.bool()));
                let mut bytes = stored.cloned().or_else(|| as_bytecode(subject, program, rng)).unwrap_or_default();
                mutate_bytes(&mut bytes, rng);
                bytes
            }
            Self::Npy => {
                let mut bytes = offspring.unwrap_or(pick(rng, &corpus.arrays)).clone();
                if rng.bool() {
                    mutate_bytes(&mut bytes, rng)
                } else {
                    mutate_header(&mut bytes, rng)
                }
                bytes
            }
        }
    }

    /// Lets an input that was accepted be changed further.
    pub fn keep(self, corpus: &mut Corpus, input: Vec<u8>, rng: &mut Rng) {
        if self != Self::Pipeline {
            corpus.adopt(input, rng);
        }
    }
}

/// The `RUN` line, if there is one, and the rest.
pub fn split_command(text: &str) -> (Option<&str>, &str) {
    match text.split_once('\n') {
        Some((command, program)) if command.starts_with("// RUN:") => (Some(command), program),
        _ => (None, text),
    }
}

fn in_generic_form(subject: &Subject, program: &str) -> String {
    let Some((ir, module)) = read(&subject.context, program.as_bytes()) else { return program.into() };
    print_to_string(&ir, module, &PrintOptions::default().with_generic(true))
}

fn as_bytecode(subject: &Subject, program: &str, rng: &mut Rng) -> Option<Vec<u8>> {
    let (ir, module) = read(&subject.context, program.as_bytes())?;
    let version = if rng.bool() { NEWEST_VERSION } else { rng.u64(..NEWEST_VERSION) };
    Some(encode(&ir, module, &WriteOptions::default().with_version(version)).ok()?.to_vec())
}

/// A pass with odd options, for preference one that `command` names, in a pipeline that may be damaged.
fn pipeline(subject: &Subject, command: Option<&str>, rng: &mut Rng) -> String {
    let flags = command.unwrap_or_default().split(" --").filter_map(|flag| flag.split('=').next());
    let named: Vec<_> = flags.filter_map(|name| subject.passes.find(name.trim()).ok()).collect();
    let pass = rng.choice(named).unwrap_or(pick(rng, subject.passes.passes()));
    let mut options = Vec::new();
    for option in pass.options() {
        let value = match rng.u32(..8) {
            0 | 1 => pick(rng, NUMBERS).to_string(),
            2 => format!("{},{}", pick(rng, NUMBERS), pick(rng, NUMBERS)),
            3 => pick(rng, OPTION_VALUES).to_string(),
            4 => "true".into(),
            _ => continue,
        };
        options.push(format!("{}={value}", option.name()));
    }
    let pass = format!("{}{{{}}}", pass.name(), options.join(" "));
    let text = match rng.u32(..3) {
        0 => format!("builtin.module({pass})"),
        1 => format!("builtin.module(func.func({pass}))"),
        _ => format!("any(any({pass},cse),symbol-dce)"),
    };
    if rng.bool() { text } else { mutate_text(&text, &text, rng).replace('\n', " ") }
}

/// Changes the dictionary at the start of a `.npy` file, and corrects its length.
fn mutate_header(file: &mut Vec<u8>, rng: &mut Rng) {
    const START: usize = 10;
    const DONOR: &str =
        "{'descr': '>c16' '|b1' '<V2' '<f8' [('a', '<u4')], 'fortran_order': True, 'shape': (0, 1, 2,)}";
    let Some(length) = file.iter().skip(START).position(|&byte| byte == b'\n') else { return };
    let header = mutate_text(&String::from_utf8_lossy(&file[START..START + length]), DONOR, rng);
    file.splice(START..START + length, header.bytes());
    file[START - 2..START].copy_from_slice(&(header.len() as u16 + 1).to_le_bytes());
}
