//! The pass that finds a script and runs it.

use std::sync::Arc;

use terrace_ir::{Diagnostic, Ir, Mapping, Op, Rewriter};
use terrace_passes::{Options, Pass, PassContext, PassRegistry, Pipeline};

use super::state::{Contents, State};
use super::tracker::{Member, Tracker};
use crate::transform::NamedSequence;

/// Registers the interpreter. Its scripts can run the passes that `registry` has by now.
#[doc(hidden)]
pub fn register_passes(registry: &mut PassRegistry) {
    let passes = Arc::new(registry.clone());
    let build = move |options: &mut Options| Interpreter::new(options, passes.clone());
    registry.add_with_options("transform-interpreter", "Run a script of the transform dialect", build);
}

struct Interpreter {
    entry_point: String,
    root_tag: String,
    passes: Arc<PassRegistry>,
}

impl Interpreter {
    fn new(options: &mut Options, passes: Arc<PassRegistry>) -> Self {
        Self {
            entry_point: options.get("entry-point", "__transform_main".to_owned(), "The named sequence to run"),
            root_tag: options.get(
                "debug-payload-root-tag",
                String::new(),
                "Transform only the op with this 'transform.target_tag'",
            ),
            passes,
        }
    }

    fn find_entry(&self, ir: &Ir, root: Op) -> Result<NamedSequence, Diagnostic> {
        let is_named = |op: &Op| op.symbol_name(ir).is_some_and(|name| name.as_str() == self.entry_point);
        let entry = root.walk(ir).filter(|&op| op != root).filter(is_named).find_map(|op| op.cast(ir));
        entry.ok_or_else(|| root.error(ir, format!("holds no named sequence @{}", self.entry_point)))
    }

    fn find_payload(&self, ir: &Ir, root: Op) -> Result<Op, Diagnostic> {
        let is_tagged =
            |op: &Op| op.attribute(ir, "transform.target_tag").and_then(|tag| tag.as_str()) == Some(&self.root_tag);
        if self.root_tag.is_empty() {
            return Ok(root);
        }
        match root.walk(ir).filter(is_tagged).collect::<Vec<_>>()[..] {
            [payload] => Ok(payload),
            ref all => {
                Err(root.error(ir, format!("holds {} ops with the tag '{}', not one", all.len(), self.root_tag)))
            }
        }
    }
}

impl Pass for Interpreter {
    fn run(&self, rw: &mut Rewriter, root: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
        let (entry, payload) = (self.find_entry(rw, root)?, self.find_payload(rw, root)?);
        let takes_root = |body: &terrace_ir::Block| body.argument_count(rw) == 1;
        if entry.body(rw).entry_block(rw).filter(takes_root).is_none() {
            return Err(entry.error(rw, "needs a body and one argument to be the entry point"));
        }
        let is_closed = |table: &Op| table.has_trait(rw, terrace_ir::Trait::IsolatedFromAbove);
        let library = entry.ancestors(rw).find(is_closed).unwrap_or(root);
        let (mut script, mut copies) = (Ir::new(rw.context().clone()), Mapping::new());
        Rewriter::new(&mut script).import(rw, library, &mut copies);
        let body = copies.block(entry.body(rw).entry_block(rw).expect("it has a body"));

        let mut run_pass = |rw: &mut Rewriter, target: Op, name: &str, options: &str| {
            let mut pipeline = Pipeline::new(target.name(rw).as_str());
            let added = pipeline.add_by_name(name, options, &self.passes);
            added.map_err(|error| Diagnostic::error(target.location(rw), error))?;
            if pipeline.passes().iter().any(|pass| pass.name() == cx.pass().name()) {
                return Err(Diagnostic::error(target.location(rw), "a script cannot start the interpreter again"));
            }
            cx.run_pipeline(rw, target, &pipeline)
        };
        rw.add_listener(Tracker::default());
        let arguments = vec![Contents::new(rw, vec![Member::Op(payload)])];
        let outcome = State::new(&script, payload, &mut run_pass).run_block(rw, body, arguments, false);
        rw.remove_listener::<Tracker>();
        outcome.map(drop).map_err(Diagnostic::from)
    }
}
