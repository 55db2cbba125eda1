//! A log of each pattern and fold that was tried.

use std::fmt::Write;

use terrace_ir::{Diagnostic, Event, Ir, Listener, Op, Rewriter};

use crate::{Instrumentation, PassContext, Proceed};

/// Logs, for each pass, every rewrite that is tried and what came of it.
pub struct TraceRewrites;

impl Instrumentation for TraceRewrites {
    fn around_pass(&self, rw: &mut Rewriter, op: Op, cx: &mut PassContext, proceed: Proceed) -> Result<(), Diagnostic> {
        if rw.listener::<Tracer>().is_some() {
            return proceed(rw, cx);
        }
        cx.log(&format!("pass {} on {}\n", cx.pass().name(), describe(rw, op)));
        rw.add_listener(Tracer::default());
        let outcome = proceed(rw, cx);
        cx.log(&rw.remove_listener::<Tracer>().map_or_else(String::new, |tracer| tracer.text));
        outcome
    }
}

fn describe(ir: &Ir, op: Op) -> String {
    let symbol = op.symbol_name(ir).map_or_else(String::new, |name| format!(" @{name}"));
    let place = op.location(ir).file_position().map(|(file, line, column)| format!(" at {file}:{line}:{column}"));
    format!("'{}'{symbol}{}", op.name(ir), place.unwrap_or_default())
}

struct OpenStep {
    title: String,
    effects: Vec<String>,
}

#[derive(Default)]
struct Tracer {
    text: String,
    open: Vec<OpenStep>,
    /// The op that was just announced as replaced, whose erasure is no news.
    replaced: Option<Op>,
}

impl Tracer {
    fn record(&mut self, ir: &Ir, verb: &str, op: Op) {
        let effect = format!("{verb} {}", describe(ir, op));
        if let Some(step) = self.open.last_mut().filter(|step| step.effects.last() != Some(&effect)) {
            step.effects.push(effect);
        }
    }

    fn finish_step(&mut self, applied: bool) {
        let Some(step) = self.open.pop() else { return };
        let indent = "  ".repeat(self.open.len() + 1);
        _ = writeln!(self.text, "{indent}{}: {}", step.title, if applied { "applied" } else { "no match" });
        for effect in step.effects.iter().filter(|_| applied) {
            _ = writeln!(self.text, "{indent}  {effect}");
        }
    }
}

impl Listener for Tracer {
    fn notify(&mut self, ir: &Ir, event: Event<'_>) {
        match event {
            Event::StepStarted { name, op } => {
                let title = op.map_or_else(|| name.into(), |op| format!("{name} on {}", describe(ir, op)));
                self.open.push(OpenStep { title, effects: Vec::new() });
            }
            Event::StepFinished { applied } => self.finish_step(applied),
            Event::OpCreated(op) => self.record(ir, "created", op),
            Event::OpMoved { op, .. } => self.record(ir, "moved", op),
            Event::OpModified(op) | Event::OperandChanged { op, .. } => self.record(ir, "changed", op),
            Event::OpReplaced { op, .. } => {
                self.replaced = Some(op);
                self.record(ir, "replaced", op);
            }
            Event::OpErased(op) if self.replaced != Some(op) => self.record(ir, "erased", op),
            _ => {}
        }
    }
}
