//! What follows from the models alone, whichever operands stay in place.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{Ir, List, Op, Use, Value};

use super::calls::Summary;
use super::interface::{model_of, owner, tensor_operands};
use super::{Alias, Bufferizable, OneShotOptions};

/// A value that gives tensors their elements, or that leaves them undefined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Origin {
    pub value: Value,
    pub is_defined: bool,
}

/// Questions about the tensors of a program. An op without a model is taken to read, write and alias everything.
pub struct Facts<'a> {
    ir: &'a Ir,
    options: &'a OneShotOptions,
    pub(super) summaries: FxHashMap<Op, Summary>,
    /// Links towards the representative of the values that are one and the same buffer.
    pub(super) equivalents: FxHashMap<Value, Value>,
    read_values: RefCell<FxHashMap<Value, bool>>,
    origins: RefCell<FxHashMap<Value, Rc<[Origin]>>>,
}

impl<'a> Facts<'a> {
    pub(super) fn new(ir: &'a Ir, options: &'a OneShotOptions) -> Self {
        let (summaries, equivalents, read_values, origins) = Default::default();
        Self { ir, options, summaries, equivalents, read_values, origins }
    }

    /// The program.
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// The options of this run.
    #[doc(hidden)]
    pub fn options(&self) -> &'a OneShotOptions {
        self.options
    }

    pub(crate) fn model(&self, op: Op) -> Option<&'static dyn Bufferizable> {
        model_of(self.ir, self.options, op)
    }

    pub(crate) fn summary(&self, function: Op) -> Option<&Summary> {
        self.summaries.get(&function)
    }

    /// See [`Bufferizable::reads`].
    pub fn reads(&self, operand: Use) -> bool {
        self.model(operand.op()).is_none_or(|model| model.reads(self, operand))
    }

    /// See [`Bufferizable::writes`].
    pub fn writes(&self, operand: Use) -> bool {
        self.model(operand.op()).is_none_or(|model| model.writes(self, operand))
    }

    /// See [`Bufferizable::aliases`].
    pub fn aliases(&self, operand: Use) -> List<Alias> {
        let (ir, op) = (self.ir, operand.op());
        if let Some(model) = self.model(op) {
            return model.aliases(self, operand);
        }
        let arguments = op.regions(ir).into_iter().flat_map(|region| region.arguments(ir));
        op.iter_results(ir).chain(arguments).filter(|value| value.ty(ir).is_tensor()).map(Alias::unknown).collect()
    }

    /// The operands whose buffer `result` may share, and how.
    pub(super) fn sources(&self, result: Value) -> List<(Use, Alias)> {
        let Some(op) = result.defining_op(self.ir) else { return List::new() };
        let candidates = match self.model(op) {
            Some(model) => model.alias_candidates(self, op),
            None => tensor_operands(self.ir, op).collect(),
        };
        let link = |operand| Some((operand, self.aliases(operand).into_iter().find(|alias| alias.value == result)?));
        candidates.into_iter().filter_map(link).collect()
    }

    pub(super) fn is_writable(&self, value: Value) -> bool {
        self.model(owner(self.ir, value)).is_some_and(|model| model.is_writable(self, value))
    }

    /// Whether two values are known to be the same buffer. That is only worked out once their function is decided.
    pub fn are_equivalent(&self, a: Value, b: Value) -> bool {
        self.representative(a) == self.representative(b)
    }

    pub(super) fn representative(&self, value: Value) -> Value {
        self.equivalents.get(&value).copied().unwrap_or(value)
    }

    /// Whether the elements of `operand` matter to its op, or to a reader of a view that the op makes of it.
    pub(super) fn is_needed(&self, operand: Use) -> bool {
        self.reads(operand)
            || !self.writes(operand) && self.aliases(operand).iter().any(|alias| self.is_read(alias.value))
    }

    /// Whether anything reads `value`, or a view of it.
    pub fn is_read(&self, value: Value) -> bool {
        let (mut seen, mut pending) = (FxHashSet::from_iter([value]), vec![value]);
        let mut is_read = false;
        while let Some(next) = pending.pop().filter(|_| !is_read) {
            let known = self.read_values.borrow().get(&next).copied();
            is_read = known.unwrap_or_else(|| next.uses(self.ir).any(|operand| self.reads(operand)));
            if known.is_none() && !is_read {
                let views = next.uses(self.ir).filter(|&operand| !self.writes(operand));
                let views = views.flat_map(|operand| self.aliases(operand)).map(|alias| alias.value);
                pending.extend(views.filter(|&view| seen.insert(view)));
            }
        }
        self.read_values.borrow_mut().insert(value, is_read);
        is_read
    }

    /// Where the elements of `value` come from, looking through the ops that only pass a buffer on.
    pub(super) fn origins(&self, value: Value) -> Rc<[Origin]> {
        if let Some(known) = self.origins.borrow().get(&value) {
            return known.clone();
        }
        // Sources first, without recursion. A value on a cycle, which only a graph region allows, is its own origin.
        let mut pending = vec![(value, false)];
        while let Some((next, has_sources)) = pending.pop() {
            if has_sources {
                let origins = self.origins_from_sources(next);
                self.origins.borrow_mut().insert(next, origins);
            } else if !self.origins.borrow().contains_key(&next) {
                self.origins.borrow_mut().insert(next, Rc::new([Origin { value: next, is_defined: true }]));
                pending.push((next, true));
                pending.extend(self.sources(next).iter().map(|(operand, _)| (operand.value(self.ir), false)));
            }
        }
        self.origins.borrow()[&value].clone()
    }

    fn origins_from_sources(&self, value: Value) -> Rc<[Origin]> {
        let itself = |is_defined| -> Rc<[Origin]> { Rc::new([Origin { value, is_defined }]) };
        let Some((op, model)) = value.defining_op(self.ir).and_then(|op| Some((op, self.model(op)?))) else {
            return itself(true);
        };
        if let Some(is_defined) = model.defines(self, value) {
            return itself(is_defined);
        }
        let sources = self.sources(value);
        if sources.is_empty() || sources.iter().any(|&(operand, _)| self.writes(operand)) {
            return itself(true);
        }
        let mut seen = FxHashSet::default();
        let mut origins = Vec::new();
        for (operand, _) in sources {
            origins.extend(self.origins(operand.value(self.ir)).iter().filter(|origin| seen.insert(origin.value)));
        }
        let is_inside = |origin: &Origin| origin.is_defined && origin.value.is_defined_inside(self.ir, op);
        if origins.iter().any(is_inside) { itself(true) } else { origins.into() }
    }

    /// Whether a copy of `operand` must have its elements, rather than just its shape.
    pub(super) fn needs_elements(&self, operand: Use) -> bool {
        self.origins(operand.value(self.ir)).iter().any(|origin| origin.is_defined) && self.is_needed(operand)
    }
}
