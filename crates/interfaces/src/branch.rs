//! Control flow between the blocks of a region.

use std::ops::Range;

use terrace_ir::{Attribute, Diagnostic, Ir, List, Op, Rewriter, Value, interface};

/// A terminator that passes operands to the arguments of its successors.
pub trait Branch: Send + Sync {
    /// The positions of the operands that go to successor number `successor`.
    fn forwarded_range(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize>;

    /// Makes `values` the operands that go to successor number `successor`.
    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, successor: usize, values: &[Value]);

    /// How many leading arguments of the successor the op itself produces.
    fn produced_count(&self, _ir: &Ir, _op: Op, _successor: usize) -> usize {
        0
    }

    /// The number of the successor that is taken if the operands are `constants`.
    fn taken_successor(&self, ir: &Ir, op: Op, _constants: &[Option<Attribute>]) -> Option<usize> {
        (op.successor_count(ir) == 1).then_some(0)
    }

    /// The operands that go to successor number `successor`.
    fn forwarded(&self, ir: &Ir, op: Op, successor: usize) -> List<Value> {
        self.forwarded_range(ir, op, successor).map(|position| op.operand(ir, position)).collect()
    }
}
interface!(Branch, verify = verify_branch);

fn verify_branch(model: &dyn Branch, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    for (successor, block) in op.successors(ir).into_iter().enumerate() {
        let (forwarded, produced) = (model.forwarded(ir, op, successor), model.produced_count(ir, op, successor));
        let (given, wanted) = (produced + forwarded.len(), block.argument_count(ir));
        if given != wanted {
            return Err(
                op.error(ir, format!("has {given} operands for successor #{successor}, but the block has {wanted}"))
            );
        }
        for (position, value) in (produced..).zip(forwarded) {
            let (given, wanted) = (value.ty(ir), block.argument(ir, position).ty(ir));
            if given != wanted {
                let edge = format!("argument #{position} of successor #{successor}");
                return Err(op.error(ir, format!("passes '{given}' to {edge}, which has type '{wanted}'")));
            }
        }
    }
    Ok(())
}
