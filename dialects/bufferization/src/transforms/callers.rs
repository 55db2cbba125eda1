//! The calls of each function, for passes that change signatures.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects_base::func;
use terrace_ir::{Ir, Name, Op};

#[derive(Default)]
pub(super) struct Callers {
    calls: FxHashMap<Op, Vec<Op>>,
    otherwise_used: FxHashSet<Name>,
}

impl Callers {
    pub fn find(ir: &Ir, root: Op) -> Self {
        let mut this = Self::default();
        for op in root.walk(ir) {
            match op.cast::<func::Call>(ir).and_then(|call| op.resolve_name(ir, call.callee(ir))) {
                Some(callee) => this.calls.entry(callee).or_default().push(op),
                None => {
                    let attributes = op.attributes(ir);
                    this.otherwise_used
                        .extend(attributes.iter().filter_map(|(_, value)| value.as_symbol_ref()?.last()));
                }
            }
        }
        this
    }

    pub fn of(&self, function: Op) -> &[Op] {
        self.calls.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Whether only calls name `function`.
    pub fn knows_all(&self, ir: &Ir, function: Op) -> bool {
        function.symbol_name(ir).is_some_and(|name| !self.otherwise_used.contains(&name))
    }
}
