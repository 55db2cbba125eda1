//! `--strip-debuginfo`

use terrace_ir::{Diagnostic, List, Location, Op, Rewriter, Value};

use crate::PassContext;

pub(super) fn run(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    for op in root.walk(rw).collect::<Vec<_>>() {
        rw.set_location(op, Location::unknown());
        let blocks = op.regions(rw).into_iter().flat_map(|region| region.blocks(rw));
        let arguments = blocks.flat_map(|block| block.arguments(rw));
        for argument in arguments.filter(|argument| !argument.location(rw).is_unknown()).collect::<List<Value>>() {
            rw.set_argument_location(argument, Location::unknown());
        }
    }
    Ok(())
}
