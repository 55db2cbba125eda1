//! Files that hold a program together with the pipeline that fails on it.

use std::sync::{Arc, Mutex, PoisonError};

use terrace_ir::{Diagnostic, ForeignResource, Ir, Mapping, Op, ResourceValue, Rewriter};
use terrace_passes::{Instrumentation, PassContext, PassRegistry, Pipeline, Proceed};
use terrace_text::{PrintOptions, print_to_string};

use crate::driver::{CommandLine, Output, Stop};

/// The group of external resources that describes the run.
const GROUP: &str = "mlir_reproducer";

#[derive(Default)]
pub(super) struct ReproducerOptions {
    pub on_failure: Option<String>,
    pub always: Option<String>,
    pub is_local: bool,
    pub runs: bool,
}

impl ReproducerOptions {
    pub fn declare<'a>(&'a mut self, flags: &mut CommandLine<'a>) {
        flags.text(
            "mlir-pass-pipeline-crash-reproducer",
            "FILE",
            "If a pass fails, write the input and the pipeline to FILE",
            |path| {
                self.on_failure = Some(path.into());
            },
        );
        flags.switch(
            "mlir-pass-pipeline-local-reproducer",
            "Write only the failing pass, and what it was given",
            &mut self.is_local,
        );
        flags.text(
            "mlir-generate-reproducer",
            "FILE",
            "Write the input and the pipeline to FILE in any case",
            |path| {
                self.always = Some(path.into());
            },
        );
        flags.switch("run-reproducer", "Run the pipeline that the input holds", &mut self.runs);
    }
}

/// A copy of `module` with the foreign resources of `ir`, less those of a reproducer.
fn without_reproducer(ir: &Ir, module: Op) -> (Ir, Op) {
    let mut copy = Ir::new(ir.context().clone());
    let module = Rewriter::new(&mut copy).import(ir, module, &mut Mapping::new());
    copy.add_foreign_resources(ir.foreign_resources().iter().filter(|resource| resource.group != GROUP).cloned());
    (copy, module)
}

/// The text of a reproducer.
pub(super) fn text(ir: &Ir, module: Op, pipeline: &str, verifies_each: bool) -> String {
    let (mut copy, module) = without_reproducer(ir, module);
    let entries = [
        ("pipeline", ResourceValue::String(pipeline.into())),
        ("disable_threading", ResourceValue::Bool(false)),
        ("verify_each", ResourceValue::Bool(verifies_each)),
    ];
    copy.add_foreign_resources(entries.map(|(key, value)| ForeignResource {
        of_dialect: false,
        group: GROUP.into(),
        key: key.into(),
        value,
    }));
    let generic = terrace_ir::verify(&copy, module).is_err();
    print_to_string(&copy, module, &PrintOptions::default().with_debuginfo(true).with_generic(generic))
}

pub(super) fn write(path: &str, text: &str) -> Result<(), Stop> {
    let mut output = Output::new(path);
    output.write_with(|out| out.write_all(text.as_bytes()))?;
    output.commit()
}

/// What a reproducer asks for.
pub(super) struct Replay {
    pub pipeline: Pipeline,
    pub verifies_each: Option<bool>,
}

/// Takes the description of a run out of the program.
pub(super) fn take(ir: &mut Ir, module: &mut Op, registry: &PassRegistry) -> Result<Replay, Diagnostic> {
    let location = module.location(ir);
    let entry = |key: &str| {
        ir.foreign_resources().iter().find(|entry| entry.group == GROUP && entry.key == key).map(|entry| &entry.value)
    };
    let Some(ResourceValue::String(text)) = entry("pipeline") else {
        return Err(Diagnostic::error(
            location,
            format!("this is no reproducer: it has no '{GROUP}' resource with a 'pipeline'"),
        ));
    };
    let pipeline = Pipeline::parse(&String::from_utf8_lossy(text), registry)
        .map_err(|error| Diagnostic::error(location, error))?;
    let verifies_each = entry("verify_each").map(|value| !matches!(value, ResourceValue::Bool(false)));
    (*ir, *module) = without_reproducer(ir, *module);
    Ok(Replay { pipeline, verifies_each })
}

/// Keeps a reproducer for the first pass that fails, of that pass alone. Its clones share it.
#[derive(Clone)]
pub(super) struct LocalReproducer {
    verifies_each: bool,
    text: Arc<Mutex<Option<String>>>,
}

impl LocalReproducer {
    pub fn new(verifies_each: bool) -> Self {
        Self { verifies_each, text: Arc::default() }
    }

    pub fn take(&self) -> Option<String> {
        self.text.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Instrumentation for LocalReproducer {
    fn around_pass(&self, rw: &mut Rewriter, op: Op, cx: &mut PassContext, proceed: Proceed) -> Result<(), Diagnostic> {
        let pipeline = op
            .self_and_ancestors(rw)
            .fold(cx.pass().to_string(), |inner, anchor| format!("{}({inner})", anchor.name(rw)));
        let (before, module) = without_reproducer(rw, op.ancestors(rw).last().unwrap_or(op));
        proceed(rw, cx).inspect_err(|_| {
            let mut kept = self.text.lock().unwrap_or_else(PoisonError::into_inner);
            kept.get_or_insert_with(|| text(&before, module, &pipeline, self.verifies_each));
        })
    }

    fn needs_whole_module(&self) -> bool {
        true
    }
}
