//! Pipelines, and Python functions as passes, patterns and attribute rules.

use std::collections::BTreeMap;
use std::sync::Arc;

use pyo3::prelude::*;
use terrace::attribute_rules::{AttributeRule, Inheritance};
use terrace::ir::{Name, verify};
use terrace::passes::Pattern;
use terrace::passes::{Instrumentation, PassManager, Pipeline, Proceed};
use terrace::prelude::*;

use crate::attributes::PyAttribute;
use crate::create::{converting, find_op};
use crate::failure::{Fallible, Raised, refusal};
use crate::op::{PyOp, Replacement};
use crate::store::{Handle, Store};

/// Text, or else a function.
#[derive(FromPyObject)]
pub(crate) enum Step {
    Text(String),
    Function(Py<PyAny>),
}

pub(crate) type Rule = Step;

/// A `terrace.Pattern`.
#[derive(FromPyObject)]
pub(crate) struct PyPattern {
    name: String,
    root: Option<String>,
    benefit: u16,
    function: Py<PyAny>,
}

/// A Python function that is called on parts of one module.
#[derive(Clone)]
struct Callback {
    function: Arc<Py<PyAny>>,
    store: Arc<Store>,
    raised: Raised,
}

impl Callback {
    fn op(&self, op: Op) -> PyOp {
        PyOp(Handle::new(&self.store, op))
    }

    /// As a pattern. All that it did is undone if it raises.
    fn rewrite(&self, op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
        let (revision, error) = (rw.revision(), op.error(rw, "made a Python pattern raise"));
        let call = |py: Python| {
            let returned: Option<Replacement> = self.function.call1(py, (self.op(op),))?.extract(py)?;
            returned.map_or(Ok(()), |replacement| self.op(op).replace(replacement))
        };
        match rw.attempt(|rw| self.store.lend(rw, || self.raised.catch(call))) {
            Some(()) => (rw.revision() != revision).then_some(Rewritten),
            None => {
                rw.fail(error);
                None
            }
        }
    }

    /// As an attribute rule.
    fn convert(&self, ir: &Ir, question: &Inheritance) -> Option<Attribute> {
        let call = |py: Python| {
            let value = PyAttribute::owned_by(ir.blobs(), question.value());
            let answer =
                self.function.bind(py).call1((value, self.op(question.old_op()), self.op(question.new_op())))?;
            (!answer.is_none()).then(|| converting(&self.store, |converter| converter.attribute(&answer))).transpose()
        };
        self.store.show(ir, || self.raised.catch(call))?
    }
}

impl Pass for Callback {
    fn run(&self, rw: &mut Rewriter, op: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        let error = op.error(rw, "made a Python pass raise");
        let call = |py: Python| Ok(self.function.call1(py, (self.op(op),)).map(drop)?);
        self.store.lend(rw, || self.raised.catch(call)).ok_or(error)
    }
}

/// Makes passes run in place and on one thread, so that Python's handles are those of the module itself.
struct InPlace;

impl Instrumentation for InPlace {
    fn around_pass(&self, rw: &mut Rewriter, _: Op, cx: &mut PassContext, proceed: Proceed) -> Result<(), Diagnostic> {
        proceed(rw, cx)
    }

    fn needs_whole_module(&self) -> bool {
        true
    }
}

/// Names are kept for good, as all names in the IR are.
fn lasting(name: &str) -> &'static str {
    Name::new(name).as_str()
}

/// Gives the warnings and remarks.
pub(crate) fn run(
    root: &Handle<Op>,
    steps: Vec<Step>,
    passes: BTreeMap<String, Py<PyAny>>,
    rules: BTreeMap<String, Rule>,
) -> Fallible<Vec<Diagnostic>> {
    let (raised, mut manager, mut registry) = (Raised::default(), PassManager::new(), terrace::default_passes());
    if !passes.is_empty() || rules.values().any(|rule| matches!(rule, Rule::Function(_))) {
        manager.instrument(InPlace);
    }
    let callback =
        |function| Callback { function: Arc::new(function), store: root.store.clone(), raised: raised.clone() };
    for (name, function) in passes {
        registry.add(lasting(&name), "A Python function", callback(function));
    }
    for (pattern, rule) in rules {
        let rule = match rule {
            Rule::Text(text) => {
                let (keyword, merge) =
                    text.split_once(':').map_or((&*text, None), |(keyword, merge)| (keyword, Some(merge)));
                AttributeRule::named(keyword, merge).map_err(refusal)?
            }
            Rule::Function(function) => {
                let callback = callback(function);
                AttributeRule::convert(move |ir, question| callback.convert(ir, question))
            }
        };
        manager.attribute_policy().set(&pattern, rule);
    }
    let anchor = root.read(|ir, op| op.name(ir))?;
    let mut pipeline = Pipeline::new(&anchor);
    for step in steps {
        match step {
            Step::Text(text) => pipeline.append(without_anchor(&text, &anchor), &registry)?,
            Step::Function(function) => _ = pipeline.add("python", callback(function)),
        }
    }
    raised.or(root.store.exclusively(|ir| {
        let op = root.get(ir)?;
        verify(ir, op)?;
        let outcome = manager.run(&pipeline, ir, op);
        let mut diagnostics = ir.take_diagnostics();
        match outcome {
            Ok(()) => Ok(diagnostics),
            Err(error) => {
                diagnostics.push(error);
                Err(diagnostics.into())
            }
        }
    }))
}

/// `cse` from `builtin.module(cse)`, which is how `--pass-pipeline` spells a pipeline for a module.
fn without_anchor<'a>(text: &'a str, anchor: &str) -> &'a str {
    let inner = text.trim().strip_prefix(anchor).and_then(|rest| rest.strip_prefix('(')?.strip_suffix(')'));
    let deepen = |depth: u32, c| if c == ')' { depth.checked_sub(1) } else { Some(depth + u32::from(c == '(')) };
    inner.filter(|inner| inner.chars().try_fold(0, deepen).is_some()).unwrap_or(text)
}

pub(crate) fn apply_patterns(root: &Handle<Op>, patterns: Vec<PyPattern>, folds: bool) -> Fallible<bool> {
    let (raised, mut set) = (Raised::default(), PatternSet::new());
    for PyPattern { name, root: kind, benefit, function } in patterns {
        let kind = kind.map(|kind| root.try_read(|ir, _| find_op(ir.context(), &kind))).transpose()?;
        let callback = Callback { function: Arc::new(function), store: root.store.clone(), raised: raised.clone() };
        let pattern = Pattern::new(lasting(&name), kind.map(|def| def.name()), move |op, rw| callback.rewrite(op, rw));
        set.push(pattern).set_benefit(benefit);
    }
    let config = GreedyConfig::canonicalization().with_folds(folds);
    raised.or(root.store.rewrite(|rw| {
        let op = root.get(rw)?;
        verify(rw, op)?;
        let outcome = apply_patterns_greedily(rw, op, &FrozenPatterns::new(&set), &config)?;
        verify(rw, op)?;
        Ok(outcome.changed())
    }))
}
