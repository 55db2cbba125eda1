//! `--materialize-derived-attributes`.

use terrace_interfaces::DerivedAttribute;
use terrace_ir::{Diagnostic, Op, Rewriter};

use crate::PassContext;

pub(super) fn run(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let derived = |op: Op| Some((op, op.interface::<dyn DerivedAttribute>(rw)?.derived_attributes(rw, op)));
    for (op, attributes) in root.walk(rw).filter_map(derived).collect::<Vec<_>>() {
        let all = op.discardable(rw).entries().iter().copied().chain(attributes).collect();
        rw.step("materialize_derived_attributes", |rw| Some(rw.set_discardable(op, all)));
    }
    Ok(())
}
