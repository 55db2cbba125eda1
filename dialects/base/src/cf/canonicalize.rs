//! Canonical forms of branches.

use rustc_hash::FxHashSet;
use terrace_interfaces::{PatternSet, constant_value};
use terrace_ir::{ApInt, Attribute, Block, Ir, List, Op, Rewriter, Rewritten, Use, Value};

use super::{Assert, Branch, CondBranch, Edge, Switch};
use crate::{arith, ub};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(assert_of_true);
    patterns.add(merge_with_only_successor);
    patterns.add(branch_past_empty_block);
    patterns.add(cond_branch_on_constant);
    patterns.add(cond_branch_past_empty_blocks);
    patterns.add(cond_branch_to_one_block);
    patterns.add(cond_branch_on_decided_condition);
    patterns.add(propagate_condition);
    patterns.add(cond_branch_to_unreachable);
    patterns.add(switch_without_cases);
    patterns.add(drop_cases_like_default);
    patterns.add(switch_on_constant);
    patterns.add(switch_past_empty_blocks);
    patterns.add(switch_on_decided_flag);
}

fn constant_integer(ir: &Ir, value: Value) -> Option<&'static ApInt> {
    constant_value(ir, value)?.as_int()
}

fn replace_with_branch(rw: &mut Rewriter, op: impl Into<Op>, edge: &Edge) -> Option<Rewritten> {
    let branch = edge.branch(rw);
    Some(rw.replace(op, branch))
}

/// The only edge into `block`, as its terminator and successor number. `None` too if it comes from `block` itself.
fn only_entry(ir: &Ir, block: Block) -> Option<Use> {
    block.single_predecessor(ir).filter(|&predecessor| predecessor != block)?;
    block.uses(ir).next()
}

/// Where `edge` leads if its target does nothing but branch on.
fn past_one_block(ir: &Ir, edge: &Edge) -> Option<Edge> {
    let branch = edge.target.first_op(ir)?.cast::<Branch>(ir)?;
    if edge.target.arguments(ir).iter().flat_map(|argument| argument.users(ir)).any(|user| user != *branch) {
        return None;
    }
    let passed = |value: Value| match value.defining_block(ir) {
        Some(block) if block == edge.target => edge.operands[value.position(ir)],
        _ => value,
    };
    Some(Edge { target: branch.dest(ir), operands: branch.iter_operands(ir).map(passed).collect() })
}

/// Where `edge` leads after one or more such blocks. `None` too if they go round in a circle. The blocks on the way
/// then branch there at once, so that the other edges into a long chain need not follow all of it.
fn past_empty_block(rw: &mut Rewriter, edge: &Edge) -> Option<Edge> {
    let (mut furthest, mut passed, mut seen) = (past_one_block(rw, edge)?, vec![edge.target], FxHashSet::default());
    while let Some(further) = past_one_block(rw, &furthest) {
        seen.insert(furthest.target).then_some(())?;
        passed.push(std::mem::replace(&mut furthest, further).target);
    }
    for block in passed.into_iter().rev().skip(1) {
        if let Some(branch) = block.first_op(rw).and_then(|op| op.cast::<Branch>(rw))
            && let Some(shortcut) = past_one_block(rw, &branch.edge(rw))
        {
            rw.set_successor(branch, 0, shortcut.target);
            rw.set_operands(branch, &shortcut.operands);
        }
    }
    Some(furthest)
}

/// Takes each of `edges` past an empty block. `None` if none leads to one.
fn skip_empty_blocks<'a>(rw: &mut Rewriter, edges: impl IntoIterator<Item = &'a mut Edge>) -> Option<()> {
    let skipped = edges.into_iter().filter_map(|edge| past_empty_block(rw, edge).map(|further| *edge = further));
    (skipped.count() > 0).then_some(())
}

/// assert(true) => nothing
fn assert_of_true(op: Assert, rw: &mut Rewriter) -> Option<Rewritten> {
    constant_integer(rw, op.arg(rw))?.is_one().then(|| rw.erase(op))
}

/// A block that only one `br` leads to joins the block of that branch.
fn merge_with_only_successor(op: Branch, rw: &mut Rewriter) -> Option<Rewritten> {
    let (block, Edge { target, operands }) = (op.parent_block(rw)?, op.edge(rw));
    only_entry(rw, target)?;
    // In code that never runs, a block can be passed its own values.
    if operands.iter().any(|operand| operand.parent_block(rw) == Some(target)) {
        return None;
    }
    rw.erase(op);
    rw.inline_block(target, terrace_ir::InsertionPoint::End(block), &operands);
    Some(Rewritten)
}

/// br ^a, where ^a: br ^b => br ^b
fn branch_past_empty_block(op: Branch, rw: &mut Rewriter) -> Option<Rewritten> {
    let edge = op.edge(rw);
    let edge = past_empty_block(rw, &edge)?;
    replace_with_branch(rw, op, &edge)
}

/// cond_br true, ^a, ^b => br ^a
fn cond_branch_on_constant(op: CondBranch, rw: &mut Rewriter) -> Option<Rewritten> {
    let edge = op.edge(rw, constant_integer(rw, op.condition(rw))?.is_one());
    replace_with_branch(rw, op, &edge)
}

/// cond_br c, ^a, ^b, where ^a: br ^x => cond_br c, ^x, ^b
fn cond_branch_past_empty_blocks(op: CondBranch, rw: &mut Rewriter) -> Option<Rewritten> {
    let (mut taken, mut other) = (op.edge(rw, true), op.edge(rw, false));
    skip_empty_blocks(rw, [&mut taken, &mut other])?;
    let new = CondBranch::create(rw, op.condition(rw), &taken.operands, &other.operands, taken.target, other.target);
    new.set_branch_weights(rw, op.branch_weights(rw));
    Some(rw.replace(op, new))
}

/// cond_br c, ^a(x), ^a(y) => br ^a(select(c, x, y)). Selects are only worth it if the blocks can then merge.
fn cond_branch_to_one_block(op: CondBranch, rw: &mut Rewriter) -> Option<Rewritten> {
    let (taken, other) = (op.edge(rw, true), op.edge(rw, false));
    let is_only_way_in = || taken.target.uses(rw).all(|edge| edge.op() == *op);
    if taken.target != other.target || !(taken == other || is_only_way_in()) {
        return None;
    }
    let condition = op.condition(rw);
    let choose =
        |(&a, &b): (&Value, &Value)| if a == b { a } else { arith::Select::create(rw, condition, a, b).result(rw) };
    let operands = taken.operands.iter().zip(&other.operands).map(choose).collect();
    replace_with_branch(rw, op, &Edge { target: taken.target, operands })
}

/// cond_br c, ^a, ^b => br ^a, in a block that is only reached when c is true.
fn cond_branch_on_decided_condition(op: CondBranch, rw: &mut Rewriter) -> Option<Rewritten> {
    let entry = only_entry(rw, op.parent_block(rw)?)?;
    entry.op().cast::<CondBranch>(rw).filter(|earlier| earlier.condition(rw) == op.condition(rw))?;
    let edge = op.edge(rw, entry.position() == 0);
    replace_with_branch(rw, op, &edge)
}

/// c => true, in a block that is only reached when c is true; and likewise for false.
fn propagate_condition(op: CondBranch, rw: &mut Rewriter) -> Option<Rewritten> {
    let (condition, mut changed) = (op.condition(rw), None);
    for (target, known) in op.successors(rw).into_iter().zip([true, false]) {
        if only_entry(rw, target).is_none() || condition.parent_block(rw) == Some(target) {
            continue;
        }
        let uses: List<Use> = condition.uses_among(rw, target.ops(rw), |user| user.parent_block(rw) == Some(target));
        if !uses.is_empty() {
            let constant = arith::Constant::create(rw, Attribute::bool(known)).result(rw);
            changed = uses.iter().map(|used| rw.set_operand(used.op(), used.position(), constant)).last();
        }
    }
    changed
}

/// cond_br c, ^a, ^b, where ^b: unreachable => br ^a
fn cond_branch_to_unreachable(op: CondBranch, rw: &mut Rewriter) -> Option<Rewritten> {
    let is_dead_end = |block: &Block| block.first_op(rw).is_some_and(|first| first.is::<ub::Unreachable>(rw));
    let edge = op.edge(rw, op.successors(rw).iter().position(is_dead_end)? == 1);
    replace_with_branch(rw, op, &edge)
}

fn replace_switch(rw: &mut Rewriter, op: Switch, default: &Edge, cases: &[(ApInt, Edge)]) -> Option<Rewritten> {
    let new = Switch::build(rw, op.flag(rw), default, cases);
    Some(rw.replace(op, new))
}

/// Drops the cases that `is_needless` accepts.
fn drop_cases(rw: &mut Rewriter, op: Switch, mut is_needless: impl FnMut(&ApInt, &Edge) -> bool) -> Option<Rewritten> {
    let mut cases = op.cases(rw);
    cases.retain(|(value, edge)| !is_needless(value, edge));
    (cases.len() + 1 < op.successor_count(rw)).then_some(())?;
    replace_switch(rw, op, &op.default_edge(rw), &cases)
}

/// Replaces `op` with a branch to where it goes for `flag`.
fn decide_switch(rw: &mut Rewriter, op: Switch, flag: &ApInt) -> Option<Rewritten> {
    let case = op.cases(rw).into_iter().find(|(value, _)| value == flag);
    let edge = case.map_or_else(|| op.default_edge(rw), |(_, edge)| edge);
    replace_with_branch(rw, op, &edge)
}

/// switch x [default: ^a] => br ^a
fn switch_without_cases(op: Switch, rw: &mut Rewriter) -> Option<Rewritten> {
    (op.successor_count(rw) == 1).then_some(())?;
    replace_with_branch(rw, op, &op.default_edge(rw))
}

/// switch x [default: ^a, 1: ^a, 2: ^b] => switch x [default: ^a, 2: ^b]. A later case of the same value goes too,
/// or it would come into effect.
fn drop_cases_like_default(op: Switch, rw: &mut Rewriter) -> Option<Rewritten> {
    let (default, mut dropped) = (op.default_edge(rw), FxHashSet::default());
    drop_cases(rw, op, |value, edge| {
        if *edge == default {
            dropped.insert(value.clone());
        }
        dropped.contains(value)
    })
}

/// switch 1 [default: ^a, 1: ^b] => br ^b
fn switch_on_constant(op: Switch, rw: &mut Rewriter) -> Option<Rewritten> {
    decide_switch(rw, op, constant_integer(rw, op.flag(rw))?)
}

/// switch x [1: ^a], where ^a: br ^b => switch x [1: ^b]
fn switch_past_empty_blocks(op: Switch, rw: &mut Rewriter) -> Option<Rewritten> {
    let (mut default, mut cases) = (op.default_edge(rw), op.cases(rw));
    skip_empty_blocks(rw, cases.iter_mut().map(|(_, edge)| edge).chain([&mut default]))?;
    replace_switch(rw, op, &default, &cases)
}

/// Behind one case of a switch on the same flag, the flag is known. Behind its default, the flag is none of its cases.
fn switch_on_decided_flag(op: Switch, rw: &mut Rewriter) -> Option<Rewritten> {
    let entry = only_entry(rw, op.parent_block(rw)?)?;
    let earlier = entry.op().cast::<Switch>(rw).filter(|earlier| earlier.flag(rw) == op.flag(rw))?.cases(rw);
    if let Some(case) = entry.position().checked_sub(1) {
        return decide_switch(rw, op, &earlier[case].0);
    }
    let excluded: FxHashSet<ApInt> = earlier.into_iter().map(|(value, _)| value).collect();
    drop_cases(rw, op, |value, _| excluded.contains(value))
}
