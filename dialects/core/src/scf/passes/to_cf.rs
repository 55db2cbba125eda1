//! `--convert-scf-to-cf`
//!
//! Outer ops are lowered before inner ones, so each finds its regions with one block. The ops of one block are lowered
//! from last to first, so splitting the block moves each op only once.

use terrace_dialects_base::arith;
use terrace_dialects_base::cf::{self, Edge};
use terrace_interfaces::{constant_int, fold_in_place};
use terrace_ir::{
    ApInt, Attribute, AttributeKind, Block, Diagnostic, InsertionPoint, Ir, List, Op, Region, Rewriter, Rewritten,
    Trait, Type, TypedOp, Value,
};
use terrace_passes::PassContext;

use super::loop_forms::{check_sequential_meaning, forall_to_for, parallel_to_for};
use crate::scf::access::{block_of, does_nothing};
use crate::scf::{ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, While, Yield};

pub(super) fn run(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let mut pending = vec![root];
    while let Some(op) = pending.pop() {
        let Some(lowering) = lowering_of(rw, op) else {
            push_children(rw, op, &mut pending);
            continue;
        };
        if let Some(parent) = op.parent_op(rw).filter(|&parent| has_single_blocks(rw, parent)) {
            let problem = format!("cannot become branches inside '{}', whose regions have one block", parent.name(rw));
            return Err(op.error(rw, problem).with_note(parent.location(rw), "lower this op first"));
        }
        op.cast(rw).map_or(Ok(()), |forall| check_sequential_meaning(rw, forall))?;
        match lowering {
            Lowering::ToBranches(name, lower) => {
                push_children(rw, op, &mut pending);
                rw.focus(op);
                rw.step_on(name, op, |rw| Some(lower(op, rw)));
            }
            Lowering::ToLoops(name, lower) => {
                let (block, previous, next) = (op.parent_block(rw), op.previous(rw), op.next(rw));
                rw.focus(op);
                if rw.step_on(name, op, |rw| Some(lower(op, rw))).is_none() {
                    push_children(rw, op, &mut pending);
                    continue;
                }
                let first = previous.map_or_else(|| block?.first_op(rw), |previous| previous.next(rw));
                let created = std::iter::successors(first, |op| op.next(rw)).take_while(|&op| Some(op) != next);
                pending.extend(created.filter(|op| op.region_count(rw) > 0));
            }
        }
    }
    Ok(())
}

enum Lowering {
    ToBranches(&'static str, fn(Op, &mut Rewriter) -> Rewritten),
    /// The ops that take its place are lowered in turn.
    ToLoops(&'static str, fn(Op, &mut Rewriter) -> Rewritten),
}

fn lowering_of(ir: &Ir, op: Op) -> Option<Lowering> {
    use Lowering::{ToBranches, ToLoops};
    Some(match op.def(ir).tag() {
        For::TAG => ToBranches("lower_for", |op, rw| lower_for(For::wrap(op), rw)),
        If::TAG => ToBranches("lower_if", |op, rw| lower_if(If::wrap(op), rw)),
        While::TAG => ToBranches("lower_while", |op, rw| lower_while(While::wrap(op), rw)),
        IndexSwitch::TAG => ToBranches("lower_index_switch", |op, rw| lower_index_switch(IndexSwitch::wrap(op), rw)),
        ExecuteRegion::TAG => {
            ToBranches("lower_execute_region", |op, rw| ExecuteRegion::wrap(op).replace_with_blocks(rw))
        }
        Parallel::TAG => ToLoops("parallel_to_for", |op, rw| parallel_to_for(Parallel::wrap(op), rw)),
        Forall::TAG => ToLoops("forall_to_for", |op, rw| forall_to_for(Forall::wrap(op), rw)),
        _ => return None,
    })
}

fn has_single_blocks(ir: &Ir, op: Op) -> bool {
    op.has_trait(ir, Trait::SingleBlock) || op.has_trait(ir, Trait::GraphRegions)
}

fn push_children(ir: &Ir, op: Op, pending: &mut Vec<Op>) {
    for region in op.regions(ir) {
        pending.extend(region.ops(ir).filter(|child| child.region_count(ir) > 0));
    }
}

/// The block that follows an op once its own is split there.
struct Exit {
    block: Block,
}

impl Exit {
    /// Splits the block after `op`, which stays last in the first half. New ops go just before it.
    fn after(rw: &mut Rewriter, op: Op) -> Self {
        Self { block: rw.split_block(InsertionPoint::after(rw, op)) }
    }

    /// Gives the block an argument for each result of `op`.
    fn receive_results(&self, rw: &mut Rewriter, op: Op) -> List<Value> {
        op.result_types(rw).into_iter().map(|ty| rw.add_argument(self.block, ty, op.location(rw))).collect()
    }

    /// Moves the blocks of `region` in front of the block, and returns the first of them.
    fn take(&self, rw: &mut Rewriter, region: Region) -> Block {
        let (entry, home) = (block_of(rw, region), self.block.parent_region(rw).expect("the op was in a region"));
        rw.move_blocks(region, home, Some(self.block));
        entry
    }

    /// Like [`Exit::take`], and makes each yield a branch to the block.
    fn take_yielding(&self, rw: &mut Rewriter, region: Region) -> Block {
        let ends: List<Op> =
            region.blocks(rw).filter_map(|block| block.last_op(rw)).filter(|end| end.is::<Yield>(rw)).collect();
        for end in ends {
            yield_to(rw, end, self.block);
        }
        self.take(rw, region)
    }
}

/// Replaces the terminator `old` with the one that `create` makes.
fn replace_terminator<T: TypedOp>(rw: &mut Rewriter, old: Op, create: impl FnOnce(&mut Rewriter) -> T) -> T {
    let new = rw.at(InsertionPoint::Before(old), create);
    rw.replace(old, new);
    new
}

fn yield_to(rw: &mut Rewriter, end: Op, target: Block) -> cf::Branch {
    replace_terminator(rw, end, |rw| cf::Branch::create(rw, &end.operands(rw), target))
}

/// Puts those attributes of a loop whose values are of the `llvm` dialect on its back edge, where LLVM looks for them.
fn keep_loop_annotations(rw: &mut Rewriter, op: Op, back_edge: Op) {
    let is_of_llvm = |value: Attribute| match *value.kind() {
        AttributeKind::Opaque { dialect, .. } => dialect == "llvm",
        AttributeKind::Dialect { def, .. } => def.dialect() == "llvm",
        _ => false,
    };
    for &(name, value) in op.discardable(rw).entries().iter().filter(|entry| is_of_llvm(entry.1)) {
        rw.set_attribute(back_edge, &name, value);
    }
}

/// The body's block keeps its arguments and tests the counter; its ops move to a new block that branches back.
fn lower_for(op: For, rw: &mut Rewriter) -> Rewritten {
    let (counter, results, end) = (op.induction_variable(rw), op.iter_args(rw), op.terminator(rw));
    let exit = Exit::after(rw, *op);
    let header = exit.take(rw, op.region(rw));
    let body = rw.split_block(InsertionPoint::start(rw, header));
    let with_counter = |mut carried: List<Value>, counter| {
        carried.insert(0, counter);
        carried
    };
    let back_edge = replace_terminator(rw, end, |rw| {
        let next = arith::AddI::create(rw, counter, op.step(rw)).result(rw);
        cf::Branch::create(rw, &with_counter(end.operands(rw), next), header)
    });
    keep_loop_annotations(rw, *op, *back_edge);
    cf::Branch::create(rw, &with_counter(op.init_args(rw), op.lower_bound(rw)), header);
    rw.at(InsertionPoint::End(header), |rw| {
        let goes_on = arith::CmpI::create(rw, counter, op.upper_bound(rw), op.predicate(rw)).result(rw);
        cf::CondBranch::create(rw, goes_on, &[], &[], body, exit.block);
    });
    rw.replace(op, results)
}

/// Results are the arguments of a block of their own, where the branches meet.
fn lower_if(op: If, rw: &mut Rewriter) -> Rewritten {
    fold_in_place(rw, *op);
    let mut exit = Exit::after(rw, *op);
    if op.result_count(rw) > 0 {
        let rest = exit.block;
        exit.block = rw.insert_block_before(rest, &op.result_types(rw));
        rw.at(InsertionPoint::End(exit.block), |rw| cf::Branch::create(rw, &[], rest));
    }
    let [then, otherwise] = [true, false].map(|condition| match op.branch(rw, condition) {
        region if region.is_empty(rw) => exit.block,
        region => exit.take_yielding(rw, region),
    });
    cf::CondBranch::create(rw, op.condition(rw), &[], &[], then, otherwise);
    rw.replace(op, exit.block.arguments(rw))
}

/// If the second region only hands its arguments back, the first branches straight to itself.
fn lower_while(op: While, rw: &mut Rewriter) -> Rewritten {
    let (test, end) = (op.condition_op(rw), op.yield_op(rw));
    let is_do_while = does_nothing(rw, op.after(rw)) && end.operands(rw) == op.after(rw).arguments(rw);
    let exit = Exit::after(rw, *op);
    let before = exit.take(rw, op.before(rw));
    let next = if is_do_while { before } else { exit.take(rw, op.after(rw)) };
    cf::Branch::create(rw, &op.inits(rw), before);
    let results = test.args(rw);
    rw.set_current_location(test.location(rw));
    let decision = replace_terminator(rw, *test, |rw| {
        cf::CondBranch::create(rw, test.condition(rw), &results, &[], next, exit.block)
    });
    rw.set_current_location(end.location(rw));
    let back_edge = if is_do_while { *decision } else { *yield_to(rw, end, before) };
    keep_loop_annotations(rw, *op, back_edge);
    rw.replace(op, results)
}

fn lower_index_switch(op: IndexSwitch, rw: &mut Rewriter) -> Rewritten {
    let exit = Exit::after(rw, *op);
    let results = exit.receive_results(rw, *op);
    let width = if fits_in_32_bits(rw, op) { 32 } else { 64 };
    let cases = op.cases(rw).iter().zip(op.case_regions(rw));
    let case = |(&value, region)| (ApInt::from_i64(width, value), Edge::new(exit.take_yielding(rw, region), &[]));
    let cases: Vec<_> = cases.map(case).collect();
    let default = Edge::new(exit.take_yielding(rw, op.default_region(rw)), &[]);
    let flag = arith::IndexCast::create(rw, Type::int(width), op.arg(rw));
    cf::Switch::build(rw, Op::from(flag).result(rw, 0), &default, &cases);
    rw.replace(op, results)
}

/// Whether the index and all cases are known to survive a cast to `i32`.
fn fits_in_32_bits(ir: &Ir, op: IndexSwitch) -> bool {
    let fits = |value: i64| i32::try_from(value).is_ok();
    let is_widened = |cast: arith::IndexCast| cast.operand(ir, 0).ty(ir).int_width().is_some_and(|width| width <= 32);
    let index = op.arg(ir);
    op.cases(ir).iter().all(|&case| fits(case))
        && (constant_int(ir, index).is_some_and(fits) || index.defined_by(ir).is_some_and(is_widened))
}

impl ExecuteRegion {
    /// Replaces the op, which must be at the insertion point, with a branch to its blocks.
    pub(in crate::scf) fn replace_with_blocks(self, rw: &mut Rewriter) -> Rewritten {
        let exit = Exit::after(rw, *self);
        let results = exit.receive_results(rw, *self);
        let entry = exit.take_yielding(rw, self.region(rw));
        cf::Branch::create(rw, &[], entry);
        rw.replace(self, results)
    }
}
