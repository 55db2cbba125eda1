//! Who calls what.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_interfaces::{Call, Callable, Callee};
use terrace_ir::{Attribute, Child, Ir, Op, Trait, Visibility};

/// The direct calls to callables that have a body inside one op.
#[derive(Default)]
pub(super) struct Callers {
    callee_of: FxHashMap<Op, Op>,
    calls_to: FxHashMap<Op, Vec<Op>>,
    /// The callables that nothing can call but `calls_to`.
    closed: FxHashSet<Op>,
}

impl Callers {
    pub fn of(ir: &Ir, root: Op) -> Self {
        let has_body = |op: &Op| op.interface::<dyn Callable>(ir).is_some_and(|model| model.body(ir, *op).is_some());
        let callables: FxHashSet<Op> = root.walk(ir).filter(has_body).collect();
        let closed = callables.iter().copied().filter(|&callable| is_hidden(ir, callable, root)).collect();
        let mut callers = Self { closed, ..Self::default() };
        for op in root.walk(ir) {
            let direct = op.interface::<dyn Call>(ir).and_then(|call| match call.callee(ir, op) {
                Callee::Symbol(reference) => Some((reference, call.resolve(ir, op)?)),
                Callee::Value(_) => None,
            });
            if let Some((_, callee)) = direct.filter(|(_, callee)| callables.contains(callee)) {
                callers.callee_of.insert(op, callee);
                callers.calls_to.entry(callee).or_default().push(op);
            }
            if !callers.closed.is_empty() {
                callers.open_mentioned(ir, op, direct.map(|(reference, _)| reference));
            }
        }
        callers
    }

    /// Opens the callables to which `op` refers other than as its `callee`.
    fn open_mentioned(&mut self, ir: &Ir, op: Op, mut callee: Option<Attribute>) {
        // It could be a symbol table, and then there is no telling what the references inside it mean.
        if op.region_count(ir) == 1 && ir.context().dialect(op.def(ir).dialect()).is_none() {
            return self.closed.clear();
        }
        let stored = op.properties(ir).iter().flatten().copied().chain(op.discardable_if_any(ir).map(Attribute::from));
        let others = stored.filter(|&one| one.contains_symbol_ref() && callee.take_if(|name| *name == one).is_none());
        let (mut pending, mut seen) = (others.collect::<Vec<_>>(), FxHashSet::default());
        while let Some(attribute) = pending.pop() {
            if attribute.as_symbol_ref().is_some()
                && let Some(symbol) = op.resolve_symbol(ir, attribute)
            {
                self.closed.remove(&symbol);
            }
            attribute.for_each_child(|child| match child {
                Child::Attribute(inner) if inner.contains_symbol_ref() && seen.insert(inner) => pending.push(inner),
                _ => {}
            });
        }
    }

    pub fn callee_of(&self, call: Op) -> Option<Op> {
        self.callee_of.get(&call).copied()
    }

    pub fn calls_to(&self, callable: Op) -> &[Op] {
        self.calls_to.get(&callable).map_or(&[], Vec::as_slice)
    }

    pub fn is_closed(&self, callable: Op) -> bool {
        self.closed.contains(&callable)
    }
}

/// Whether nothing outside `root` can refer to `callable`.
fn is_hidden(ir: &Ir, callable: Op, root: Op) -> bool {
    let is_in_table = callable.parent_op(ir).is_some_and(|parent| parent.has_trait(ir, Trait::SymbolTable));
    let is_invisible = || match callable.visibility(ir) {
        Visibility::Public => false,
        Visibility::Nested => root.parent_op(ir).is_none(),
        Visibility::Private => true,
    };
    callable != root && is_in_table && callable.has_trait(ir, Trait::Symbol) && is_invisible()
}
