//! Canonical forms of structured control flow.

mod conditional;
mod for_loop;
mod forall;
mod parallel;
mod while_loop;

use terrace_dialects_base::arith;
use terrace_interfaces::{Function, PatternSet, add_forwarding_patterns, constant_int, inline_only_region};
use terrace_ir::{Attribute, Ir, Op, Rewriter, Rewritten, Type, TypedOp, Value};

pub(super) use conditional::swap_negated_branches;

use super::{ExecuteRegion, For, If, IndexSwitch, While};
use crate::tensor;

pub(super) fn populate(patterns: &mut PatternSet) {
    conditional::populate(patterns);
    for_loop::populate(patterns);
    forall::populate(patterns);
    parallel::populate(patterns);
    while_loop::populate(patterns);
    patterns.add(switch_on_constant);
    patterns.add(inline_executed_region);
    for name in [ExecuteRegion::NAME, For::NAME, If::NAME, IndexSwitch::NAME, While::NAME] {
        add_forwarding_patterns(patterns, name);
    }
}

/// index_switch 1 case 1 { body } => body
fn switch_on_constant(op: IndexSwitch, rw: &mut Rewriter) -> Option<Rewritten> {
    constant_int(rw, op.arg(rw))?;
    inline_only_region(*op, rw)
}

/// execute_region { body } => body. Several blocks need a parent that can hold them.
fn inline_executed_region(op: ExecuteRegion, rw: &mut Rewriter) -> Option<Rewritten> {
    if op.no_inline(rw) {
        return None;
    }
    let holds_blocks = |parent: Op| parent.is::<ExecuteRegion>(rw) || parent.interface::<dyn Function>(rw).is_some();
    let has_room = op.parent_op(rw).is_some_and(holds_blocks);
    inline_only_region(*op, rw).or_else(|| has_room.then(|| inline_blocks_from(op, rw)))
}

/// Inlines `first`, and the regions of several blocks after it from last to first. Taking each on its own would move
/// the rest of the block every time.
fn inline_blocks_from(first: ExecuteRegion, rw: &mut Rewriter) -> Rewritten {
    let rest = std::iter::successors(first.next(rw), |op| op.next(rw)).filter_map(|op| op.cast::<ExecuteRegion>(rw));
    let later: Vec<_> = rest.filter(|op| !op.no_inline(rw) && op.region(rw).single_block(rw).is_none()).collect();
    for op in later.into_iter().rev().chain([first]) {
        rw.focus(op);
        op.replace_with_blocks(rw);
    }
    Rewritten
}

fn boolean(rw: &mut Rewriter, value: bool) -> Value {
    arith::Constant::create(rw, Attribute::bool(value)).result(rw)
}

fn cast_tensor(rw: &mut Rewriter, tensor: Value, ty: Type) -> Value {
    Op::from(tensor::Cast::create(rw, ty, tensor)).result(rw, 0)
}

/// The tensor that `value` is a cast of, if its type says all that the type of `value` does, and more.
fn more_static_source(ir: &Ir, value: Value) -> Option<Value> {
    let differs = |source: &Value| source.ty(ir).is_ranked_tensor() && source.ty(ir) != value.ty(ir);
    crate::shaped::forgetful_cast_source(ir, value).filter(|source| differs(source) && value.ty(ir).rank().is_some())
}
