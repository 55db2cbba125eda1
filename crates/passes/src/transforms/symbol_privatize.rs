//! `--symbol-privatize`

use terrace_ir::{Attribute, Diagnostic, Op, Rewriter, SYMBOL_VISIBILITY, Trait};

use crate::{Options, Pass, PassContext};

pub(super) struct SymbolPrivatize {
    excluded: Vec<String>,
}

impl SymbolPrivatize {
    pub fn new(options: &mut Options) -> Self {
        Self { excluded: options.optional("exclude", "The symbols to leave as they are").unwrap_or_default() }
    }
}

impl Pass for SymbolPrivatize {
    fn run(&self, rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        let is_chosen = |op: &Op| {
            op.has_trait(rw, Trait::Symbol)
                && op.symbol_name(rw).is_some_and(|name| !self.excluded.iter().any(|excluded| *excluded == *name))
        };
        let symbols: Vec<Op> =
            root.regions(rw).into_iter().flat_map(|region| region.ops(rw)).filter(is_chosen).collect();
        for symbol in symbols {
            rw.set_attribute(symbol, SYMBOL_VISIBILITY, Attribute::string("private"));
        }
        Ok(())
    }
}
