//! Printing the IR before and after passes.

use terrace_ir::{Diagnostic, Ir, Op, Rewriter, verify};
use terrace_passes::{Instrumentation, PassContext, Proceed};
use terrace_text::{PrintOptions, print_to_string};

use super::Passes;
use crate::driver::{CommandLine, Stop};

#[derive(Clone, Default)]
struct Selection {
    all: bool,
    names: Vec<String>,
}

impl Selection {
    fn is_empty(&self) -> bool {
        !self.all && self.names.is_empty()
    }

    fn contains(&self, pass: &str) -> bool {
        self.all || self.names.iter().any(|name| name == pass)
    }
}

#[derive(Clone, Default)]
pub(super) struct DumpOptions {
    before: Selection,
    after: Selection,
    only_on_change: bool,
    only_on_failure: bool,
    whole_module: bool,
}

impl DumpOptions {
    pub fn declare<'a>(&'a mut self, flags: &mut CommandLine<'a>) {
        let (before, after) = (&mut self.before, &mut self.after);
        flags.value("mlir-print-ir-before", "PASSES", "Show the IR before these passes", |names: Vec<String>| {
            before.names.extend(names)
        });
        flags.switch("mlir-print-ir-before-all", "Show the IR before each pass", &mut before.all);
        flags.value("mlir-print-ir-after", "PASSES", "Show the IR after these passes", |names: Vec<String>| {
            after.names.extend(names)
        });
        flags.switch("mlir-print-ir-after-all", "Show the IR after each pass", &mut after.all);
        flags.switch(
            "mlir-print-ir-after-change",
            "Show it only after a pass that changed it",
            &mut self.only_on_change,
        );
        flags.switch("mlir-print-ir-after-failure", "Show it only after a pass that failed", &mut self.only_on_failure);
        flags.switch(
            "mlir-print-ir-module-scope",
            "Show the whole module, not just the op of the pass",
            &mut self.whole_module,
        );
    }

    /// What prints the dumps, if any were asked for.
    pub fn instrumentation(&self, print: PrintOptions, registry: &Passes) -> Result<Option<Dump>, Stop> {
        for name in self.before.names.iter().chain(&self.after.names) {
            if registry.find(name)?.is_pipeline() {
                let advice = "name one of those that '--dump-pass-pipeline' shows";
                return Err(Stop::Error(format!("'{name}' stands for several passes: {advice}")));
            }
        }
        let mut options = self.clone();
        options.after.all |= options.after.is_empty() && (options.only_on_change || options.only_on_failure);
        Ok((!options.before.is_empty() || !options.after.is_empty()).then_some(Dump { options, print }))
    }
}

pub(super) struct Dump {
    options: DumpOptions,
    print: PrintOptions,
}

impl Dump {
    fn render(&self, ir: &Ir, op: Op, heading: &str) -> String {
        let (mut shown, mut scope) = (op, String::new());
        if self.options.whole_module {
            let symbol = op.symbol_name(ir).map_or_else(String::new, |name| format!(": @{name}"));
            (shown, scope) = (op.ancestors(ir).last().unwrap_or(op), format!(" ('{}' operation{symbol})", op.name(ir)));
        }
        let mut options = self.print;
        if verify(ir, shown).is_err() {
            options = options.with_generic(true);
        }
        if shown.parent_op(ir).is_some() {
            options = options.with_local_scope(true);
        }
        format!("// -----// IR Dump {heading}{scope} //----- //\n{}\n", print_to_string(ir, shown, &options))
    }
}

impl Instrumentation for Dump {
    fn around_pass(&self, rw: &mut Rewriter, op: Op, cx: &mut PassContext, proceed: Proceed) -> Result<(), Diagnostic> {
        let (name, title, revision) = (cx.pass().name(), cx.pass().title(), rw.revision());
        if self.options.before.contains(name) {
            cx.log(&self.render(rw, op, &format!("Before {title} ({name})")));
        }
        let outcome = proceed(rw, cx);
        let is_quiet = self.options.only_on_failure || self.options.only_on_change && rw.revision() == revision;
        if self.options.after.contains(name) && (outcome.is_err() || !is_quiet) {
            let failed = if outcome.is_err() { " Failed" } else { "" };
            cx.log(&self.render(rw, op, &format!("After {title}{failed} ({name})")));
        }
        outcome
    }

    fn needs_whole_module(&self) -> bool {
        self.options.whole_module
    }
}
