//! `--mem2reg`
//!
//! All slots of a region are promoted together, in one walk of its dominator tree, and the outcome is planned in full
//! before anything changes.

mod frontiers;
mod plan;

use plan::{Content, Plan, Slot};
use rustc_hash::FxHashMap;
use terrace_interfaces::{Branch, PromotableAccess, PromotableAllocation};
use terrace_ir::{Diagnostic, Ir, Op, Region, Rewriter, Rewritten, Value};

use crate::{Options, Pass, PassContext, erase_dead_code, erase_unreachable_blocks};

pub(super) struct Mem2Reg {
    simplifies_regions: bool,
}

impl Mem2Reg {
    pub fn new(options: &mut Options) -> Self {
        let doc = "Erase unreachable blocks and dead code afterwards";
        Self { simplifies_regions: options.get("region-simplify", false, doc) }
    }
}

impl Pass for Mem2Reg {
    fn run(&self, rw: &mut Rewriter, root: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
        let regions: Vec<_> = root.walk(rw).flat_map(|op| op.regions(rw)).collect();
        for region in regions {
            // A slot whose pointer was stored in another is free once that one is gone.
            while let promoted @ 1.. = promote_slots(rw, region) {
                cx.count("promoted slots", promoted);
            }
        }
        for region in root.regions(rw).into_iter().filter(|_| self.simplifies_regions) {
            erase_unreachable_blocks(rw, region);
            erase_dead_code(rw, region);
        }
        Ok(())
    }
}

/// Turns into values the slots that are allocated and used directly in `region`, and returns how many.
fn promote_slots(rw: &mut Rewriter, region: Region) -> usize {
    let slots = promotable_slots(rw, region);
    if slots.is_empty() || !region.has_ssa_dominance(rw) {
        return 0;
    }
    let plan = Plan::new(rw, region, slots);
    let count = plan.slots.iter().filter(|slot| slot.is_promoted).count();
    let is_done = count > 0 && rw.step("promote_slots", |rw| Some(Promotion::new(&plan).carry_out(rw))).is_some();
    if is_done { count } else { 0 }
}

fn promotable_slots(ir: &Ir, region: Region) -> Vec<Slot> {
    let mut slots = Vec::new();
    for allocation in region.ops(ir) {
        let Some(model) = allocation.interface::<dyn PromotableAllocation>(ir) else { continue };
        for memory in model.slots(ir, allocation) {
            let access = |user: Op| {
                let access = user.interface::<dyn PromotableAccess>(ir)?.access(ir, user, memory)?;
                (user.parent_region(ir) == Some(region)).then_some((user, access))
            };
            if let Some(accesses) = memory.pointer().users(ir).map(access).collect() {
                slots.push(Slot { allocation, model, memory, accesses, is_promoted: true });
            }
        }
    }
    slots
}

struct Promotion<'a> {
    plan: &'a Plan,
    initial_values: FxHashMap<usize, Value>,
    arguments: FxHashMap<usize, Value>,
}

impl<'a> Promotion<'a> {
    fn new(plan: &'a Plan) -> Self {
        Self { plan, initial_values: FxHashMap::default(), arguments: FxHashMap::default() }
    }

    fn carry_out(mut self, rw: &mut Rewriter) -> Rewritten {
        let plan = self.plan;
        for slot in plan.slots_read_before_written() {
            let Slot { allocation, model, memory, .. } = plan.slots[slot];
            rw.focus(allocation);
            rw.position_at_start(allocation.parent_block(rw).expect("it was found in a block"));
            self.initial_values.insert(slot, model.initial_value(rw, allocation, memory));
        }
        for (number, merge) in plan.needed_merges() {
            let memory = plan.slots[merge.slot].memory;
            self.arguments
                .insert(number, rw.add_argument(merge.block, memory.content(), memory.pointer().location(rw)));
        }
        for (branch, successor, contents) in plan.needed_edges() {
            let model = branch.interface::<dyn Branch>(rw).expect("a slot behind another terminator is not promoted");
            let mut operands = model.forwarded(rw, branch, successor);
            operands.extend(contents.into_iter().map(|content| self.value(rw, content)));
            model.set_forwarded(rw, branch, successor, &operands);
        }
        // In dominance order, so what a store stores is final by the time that it is read.
        for &(load, slot, content) in &plan.loads {
            if plan.slots[slot].is_promoted {
                rw.replace(load, self.value(rw, content));
            }
        }
        self.erase_memory(rw);
        Rewritten
    }

    fn value(&self, ir: &Ir, content: Content) -> Value {
        match content {
            Content::Initial(slot) => self.initial_values[&slot],
            Content::Stored(operand) => operand.value(ir),
            Content::Merged(merge) => self.arguments[&merge],
        }
    }

    fn erase_memory(&self, rw: &mut Rewriter) {
        let promoted = || self.plan.slots.iter().filter(|slot| slot.is_promoted);
        let accesses = promoted().flat_map(|slot| &slot.accesses).map(|&(op, _)| op);
        for op in accesses.chain(promoted().map(|slot| slot.allocation)) {
            if op.is_alive(rw) && op.is_unused(rw) {
                rw.erase(op);
            }
        }
    }
}
