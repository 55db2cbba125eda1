//! What is fuzzed: for each target, how an input is made and what must hold for it.

mod check;
mod generate;

use std::num::NonZeroUsize;
use std::sync::Arc;

use terrace::ir::{Context, Ir, Op, verify};
use terrace::passes::PassRegistry;
use terrace::text::{Source, parse};

/// Something that no input may cause. Of the faults of one `kind`, only the first is reported.
pub struct Fault {
    pub kind: String,
    pub detail: String,
}

/// The dialects and passes under test.
pub struct Subject {
    pub context: Arc<Context>,
    passes: PassRegistry,
}

impl Subject {
    pub fn new() -> Self {
        let mut context = terrace::default_context();
        context.set_allows_unregistered(true);
        context.set_threads(NonZeroUsize::MIN);
        Self { context: context.into(), passes: terrace::default_passes() }
    }
}

/// The module of `text`, if it is valid.
fn read(context: &Arc<Context>, text: &[u8]) -> Option<(Ir, Op)> {
    let mut ir = Ir::new(context.clone());
    let module = parse(&mut ir, Source::new(text, "input")).ok()?;
    verify(&ir, module).ok().map(|()| (ir, module))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// The custom forms, and printing them again.
    Text,
    /// The generic form, in which an op can have any operands, properties and regions.
    Verifier,
    Canonicalize,
    /// The passes that a sample's `RUN` line names, or any other.
    Passes,
    Bytecode,
    /// Loading and documenting a dialect, and reading its examples.
    Irdl,
    /// The text of a pipeline, and running it with the options that it gives.
    Pipeline,
    Npy,
}

impl Target {
    pub fn named(name: &str) -> Option<Self> {
        use Target::*;
        [Text, Verifier, Canonicalize, Passes, Bytecode, Irdl, Pipeline, Npy].into_iter().find(|one| one.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Verifier => "verifier",
            Self::Canonicalize => "canonicalize",
            Self::Passes => "passes",
            Self::Bytecode => "bytecode",
            Self::Irdl => "irdl",
            Self::Pipeline => "pipeline",
            Self::Npy => "npy",
        }
    }

    pub fn suffix(self) -> &'static str {
        match self {
            Self::Bytecode => "mlirbc",
            Self::Irdl => "irdl",
            Self::Npy => "npy",
            _ => "mlir",
        }
    }
}
