//! What callers need to know about a function, and an order of functions in which they can.

use rustc_hash::FxHashSet;
use terrace_interfaces::{Call, Function, Side};
use terrace_ir::{Attribute, Ir, List, Op, Trait, Value};

use super::Analysis;
use crate::bufferization::ACCESS;

/// What a function does to the buffer of an argument.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub reads: bool,
    pub writes: bool,
}

impl Access {
    /// What the attribute on an argument of `function` declares, if it has one.
    pub fn declared(ir: &Ir, function: Op, position: usize) -> Option<Self> {
        let declared = argument_attribute(ir, function, position, ACCESS)?.as_str()?;
        Some(Self { reads: declared.contains("read"), writes: declared.contains("write") })
    }

    pub fn keyword(self) -> &'static str {
        ["none", "read", "write", "read-write"][usize::from(self.reads) + 2 * usize::from(self.writes)]
    }
}

/// Where the buffer of a function's result comes from.
#[derive(Default)]
pub(crate) struct Returned {
    /// The arguments that it may overlap.
    pub arguments: List<usize>,
    /// The argument that it is.
    pub same_as: Option<usize>,
    /// The earlier results that it may overlap.
    pub results: List<usize>,
    pub is_read_only: bool,
}

/// The outcome of the analysis of a function, for each argument and result that is a tensor.
pub(crate) struct Summary {
    pub arguments: Vec<Option<Access>>,
    pub results: Vec<Returned>,
}

pub(crate) fn argument_attribute(ir: &Ir, function: Op, position: usize, name: &str) -> Option<Attribute> {
    function.interface::<dyn Function>(ir)?.attrs_at(ir, function, Side::Arguments, position).get(name)
}

/// The ops that return from `function`.
pub(crate) fn returns(ir: &Ir, function: Op) -> Vec<Op> {
    let terminators = function.region(ir, 0).blocks(ir).filter_map(|block| block.last_op(ir));
    terminators.filter(|op| op.has_trait(ir, Trait::ReturnLike)).collect()
}

/// The functions under `root`, each after those that it calls, as far as recursion allows.
pub(crate) fn callees_first(ir: &Ir, root: Op) -> Vec<Op> {
    let (mut functions, mut walk) = (Vec::new(), root.walk(ir));
    while let Some(op) = walk.next() {
        if op.interface::<dyn Function>(ir).is_some() {
            functions.push(op);
            walk.skip_nested();
        }
    }
    let mut unvisited: FxHashSet<Op> = functions.iter().copied().collect();
    let mut pending: Vec<(Op, bool)> = functions.iter().rev().map(|&function| (function, false)).collect();
    let mut ordered = Vec::new();
    while let Some((function, has_callees)) = pending.pop() {
        if has_callees {
            ordered.push(function);
        } else if unvisited.remove(&function) {
            pending.push((function, true));
            let callees = function.walk(ir).filter_map(|op| op.interface::<dyn Call>(ir)?.resolve(ir, op));
            pending.extend(callees.map(|callee| (callee, false)));
        }
    }
    ordered
}

impl Analysis<'_> {
    /// Records what was decided in `function`, if it has a body.
    pub(super) fn summarize(&mut self, function: Op) {
        let ir = self.facts.ir();
        let Some(model) = function.interface::<dyn Function>(ir) else { return };
        let Some(body) = model.body(ir, function) else { return };
        let (arguments, returns) = (body.arguments(ir), returns(ir, function));
        let access = |(position, &argument): (usize, &Value)| {
            let found = || Access { reads: self.facts.is_read(argument), writes: self.is_written(argument) };
            argument.ty(ir).is_tensor().then(|| Access::declared(ir, function, position).unwrap_or_else(found))
        };
        let result_count = model.signature(ir, function).results().len();
        let summary = Summary {
            arguments: arguments.iter().enumerate().map(access).collect(),
            results: (0..result_count).map(|position| self.returned(&arguments, &returns, position)).collect(),
        };
        self.facts.summaries.insert(function, summary);
    }

    fn returned(&self, arguments: &[Value], returns: &[Op], position: usize) -> Returned {
        let ir = self.facts.ir();
        let values: List<Value> = returns.iter().map(|op| op.operand(ir, position)).collect();
        if values.first().is_none_or(|value| !value.ty(ir).is_tensor()) {
            return Returned::default();
        }
        let overlap = |a: Value, b: Value| b.ty(ir).is_tensor() && self.may_alias(a, b);
        let is_returned = |&argument: &usize| values.iter().any(|&value| overlap(value, arguments[argument]));
        let is_twin =
            |&earlier: &usize| returns.iter().any(|op| overlap(op.operand(ir, position), op.operand(ir, earlier)));
        Returned {
            arguments: (0..arguments.len()).filter(is_returned).collect(),
            same_as: arguments
                .iter()
                .position(|&argument| values.iter().all(|&value| self.facts.are_equivalent(value, argument))),
            results: (0..position).filter(is_twin).collect(),
            is_read_only: values.iter().any(|&value| self.sets.of(value).has_read_only_result),
        }
    }
}
