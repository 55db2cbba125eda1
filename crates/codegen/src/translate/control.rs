//! Regions, blocks and branches.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, TrapCode, types};
use terrace_dialects_base::{cf, func, ub};
use terrace_dialects_core::memref;
use terrace_interfaces::Branch;
use terrace_ir::{ApInt, Attribute, DominatorTree, List, Op, Region, Type, TypedOp, Value};
use terrace_runtime::native::Service;

use super::{Parts, Rule, Translator};
use crate::program::Compiled;
use crate::repr::parts_of;

pub(super) static RULES: &[Rule] = &[
    Rule(func::Return::NAME, leave_region),
    Rule(memref::AllocaScopeReturn::NAME, leave_region),
    Rule(memref::AtomicYield::NAME, leave_region),
    Rule(cf::Branch::NAME, branch),
    Rule(cf::CondBranch::NAME, conditional_branch),
    Rule(cf::Switch::NAME, switch),
    Rule(cf::Assert::NAME, assert),
    Rule(ub::Unreachable::NAME, unreachable),
];

pub(super) fn block_arguments(parts: &[clif::Value]) -> List<BlockArg> {
    parts.iter().copied().map(BlockArg::Value).collect()
}

impl Translator<'_, '_> {
    pub(super) fn block_with(&mut self, parameters: &[clif::Type]) -> clif::Block {
        let block = self.b.create_block();
        for &parameter in parameters {
            self.b.append_block_param(block, parameter);
        }
        block
    }

    /// Goes on in `block`, and gives its parameters.
    pub(super) fn enter(&mut self, block: clif::Block) -> Parts {
        self.b.switch_to_block(block);
        self.b.block_params(block).into()
    }

    pub(super) fn jump(&mut self, block: clif::Block, arguments: &[clif::Value]) {
        self.b.ins().jump(block, &block_arguments(arguments));
    }

    /// Jumps by an integer of at most 64 bits. Gives the new blocks that it jumps to: the default, and one for each case.
    pub(super) fn jump_by_table(&mut self, flag: clif::Value, cases: impl Iterator<Item = u64>) -> Vec<clif::Block> {
        let (mut table, mut targets) = (cranelift_frontend::Switch::new(), vec![self.b.create_block()]);
        for case in cases.map(u128::from) {
            let target = self.b.create_block();
            targets.push(target);
            if !table.entries().contains_key(&case) {
                table.set_entry(case, target);
            }
        }
        let flag = self.resize(flag, types::I64);
        table.emit(&mut self.b, flag, targets[0]);
        targets
    }

    /// Emits a region of the current op in line, and gives what its terminators hand back, which has the types `results`.
    pub(super) fn region(&mut self, region: Region, arguments: &[clif::Value], results: &[Type]) -> Compiled<Parts> {
        let (ir, owner) = (self.ir, self.op);
        let entry = region.entry_block(ir).ok_or_else(|| self.unsupported("its region is empty"))?;
        let (tree, mut reached) = (DominatorTree::new(ir, region), vec![entry]);
        // Each block comes after those that dominate it, and so each value before its uses.
        let mut next = 0;
        while let Some(&block) = reached.get(next) {
            self.program.check_types(owner, &block.argument_types(ir))?;
            let native = self.block_with(&parts_of(&block.argument_types(ir)));
            self.blocks.insert(block, native);
            reached.extend(tree.children(block));
            next += 1;
        }
        let exit = self.block_with(&parts_of(results));
        let outer_exit = self.exit.replace(exit);
        self.jump(self.blocks[&entry], arguments);
        for block in reached {
            let parameters = self.enter(self.blocks[&block]);
            self.define(&block.arguments(ir), &parameters);
            block.ops(ir).try_for_each(|op| self.emit(op))?;
        }
        (self.op, self.exit) = (owner, outer_exit);
        Ok(self.enter(exit))
    }

    /// The block and the arguments of a successor of `op`.
    fn edge(&self, op: Op, successor: usize) -> (clif::Block, List<BlockArg>) {
        let branch = op.interface::<dyn Branch>(self.ir).expect("the ops of cf are branches");
        let forwarded = self.all_parts(&branch.forwarded(self.ir, op, successor));
        (self.blocks[&op.successor(self.ir, successor)], block_arguments(&forwarded))
    }
}

pub(super) fn leave_region(t: &mut Translator, op: Op) -> Compiled<Parts> {
    t.jump(t.exit.expect("a terminator is in a region"), &t.operands(op));
    Ok(Parts::new())
}

fn branch(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (target, arguments) = t.edge(op, 0);
    t.b.ins().jump(target, &arguments);
    Ok(Parts::new())
}

fn conditional_branch(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (condition, then, otherwise) = (t.value(op.operand(t.ir, 0)), t.edge(op, 0), t.edge(op, 1));
    t.b.ins().brif(condition, then.0, &then.1, otherwise.0, &otherwise.1);
    Ok(Parts::new())
}

fn switch(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (flag, cases) = (op.operand(t.ir, 0), cf::Switch::wrap(op).cases(t.ir));
    let values = cases.iter().map(|(value, _)| value);
    let edges = if flag.ty(t.ir).int_width().is_some_and(|width| width <= 64) {
        t.jump_by_table(t.value(flag), values.map(ApInt::low_u64))
    } else {
        jump_by_comparisons(t, flag, values)?
    };
    for (successor, &edge) in edges.iter().enumerate() {
        let (target, arguments) = t.edge(op, successor);
        t.enter(edge);
        t.b.ins().jump(target, &arguments);
    }
    Ok(Parts::new())
}

/// Like [`Translator::jump_by_table`], for a flag of any width.
fn jump_by_comparisons<'a>(
    t: &mut Translator,
    flag: Value,
    cases: impl Iterator<Item = &'a ApInt>,
) -> Compiled<Vec<clif::Block>> {
    let (ty, mut targets) = (flag.ty(t.ir), vec![t.b.create_block()]);
    for case in cases {
        let wanted = t.constant(Attribute::integer(ty, case.clone()), ty)?;
        let (equal, target, next) = (all_equal(t, &t.parts(flag), &wanted), t.b.create_block(), t.b.create_block());
        t.b.ins().brif(equal, target, &[], next, &[]);
        t.enter(next);
        targets.push(target);
    }
    t.jump(targets[0], &[]);
    Ok(targets)
}

fn all_equal(t: &mut Translator, left: &[clif::Value], right: &[clif::Value]) -> clif::Value {
    left.iter().zip(right).fold(t.int(types::I8, 1), |all, (&left, &right)| {
        let equal = t.b.ins().icmp(IntCC::Equal, left, right);
        t.b.ins().band(all, equal)
    })
}

fn assert(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let failed = t.not(t.value(op.operand(t.ir, 0)));
    t.fail_if(failed, Service::Fail(format!("failed: {}", cf::Assert::wrap(op).msg(t.ir))), &[]);
    Ok(Parts::new())
}

fn unreachable(t: &mut Translator, _: Op) -> Compiled<Parts> {
    t.request(Service::Fail("has undefined behaviour: reached 'ub.unreachable'".into()), &[], &[]);
    t.b.ins().trap(TrapCode::unwrap_user(1));
    Ok(Parts::new())
}
