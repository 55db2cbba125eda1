//! Patterns for `affine.if`.

use terrace_ir::{InsertionPoint, Rewriter, Rewritten};

use crate::affine::If;
use crate::affine::loops::terminator;

/// if { a } else { } => if { a }
pub(super) fn drop_empty_else(op: If, rw: &mut Rewriter) -> Option<Rewritten> {
    let block = op.else_region(rw).entry_block(rw)?;
    (op.result_count(rw) == 0 && block.ops_without_terminator(rw).next().is_none()).then(|| {
        rw.erase_block(block);
        Rewritten
    })
}

/// if (0 == 0) { a } else { b } => a, and if (1 == 0) { a } else { b } => b
pub(super) fn inline_decided_condition(op: If, rw: &mut Rewriter) -> Option<Rewritten> {
    let set = op.condition(rw);
    let taken = match (set.as_map().as_single_constant()?, set.equalities()) {
        (0, [true]) => op.then_region(rw),
        (1, [true]) => op.else_region(rw),
        _ => return None,
    };
    let Some(block) = taken.entry_block(rw) else { return Some(rw.erase(op)) };
    let last = terminator(rw, block);
    let results = last.operands(rw);
    rw.erase(last);
    rw.inline_block(block, InsertionPoint::Before(op.op()), &[]);
    Some(rw.replace(op, results))
}
