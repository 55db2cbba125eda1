//! `--sccp`

use terrace_analysis::dataflow::Facts;
use terrace_analysis::{Constant, ConstantPropagation};
use terrace_interfaces::{ConstantResults, replace_constant_results, would_be_trivially_dead};
use terrace_ir::{Block, Diagnostic, Ir, List, Op, Rewriter, Rewritten, Value};

use crate::{Folder, PassContext};

pub(super) fn run(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let mut constants = Constants { facts: ConstantPropagation::solve(rw, root), folder: Folder::new() };
    let (mut pending, mut partly_constant) = (Vec::new(), Vec::new());
    push_blocks(rw, root, &mut pending);
    while let Some(block) = pending.pop() {
        for op in block.ops(rw).collect::<Vec<_>>() {
            rw.step_on("replace_constant", op, |rw| constants.replace_results(rw, block, op));
            if op.is_alive(rw) {
                push_blocks(rw, op, &mut pending);
                partly_constant.extend(op.interface::<dyn ConstantResults>(rw).map(|_| op));
            }
        }
        for argument in block.arguments(rw) {
            rw.step("replace_constant", |rw| {
                let constant = constants.create(rw, block, argument)?;
                Some(rw.replace_all_uses(argument, constant))
            });
        }
    }
    for op in partly_constant {
        rw.focus(op);
        rw.step_on("replace_constant", op, |rw| replace_constant_results(rw, op));
    }
    Ok(())
}

/// Pushes them so that the blocks of each region are popped in their order.
fn push_blocks(ir: &Ir, op: Op, pending: &mut Vec<Block>) {
    for region in op.regions(ir) {
        let start = pending.len();
        pending.extend(region.blocks(ir));
        pending[start..].reverse();
    }
}

struct Constants {
    facts: Facts,
    folder: Folder,
}

impl Constants {
    /// The constant that `value` of `block` is known to be.
    fn create(&mut self, rw: &mut Rewriter, block: Block, value: Value) -> Option<Value> {
        let &Constant::Known(attribute, dialect) = self.facts.get(value)? else { return None };
        rw.set_current_location(value.location(rw));
        self.folder.constant(rw, block, dialect, attribute, value.ty(rw))
    }

    fn replace_results(&mut self, rw: &mut Rewriter, block: Block, op: Op) -> Option<Rewritten> {
        let results = op.results(rw);
        let constants: List<_> = results.iter().map(|&result| self.create(rw, block, result)).collect();
        if !constants.is_empty() && constants.iter().all(Option::is_some) && would_be_trivially_dead(rw, op) {
            return Some(rw.replace_partly(op, &constants));
        }
        let known = results.into_iter().zip(constants).filter_map(|(result, constant)| Some((result, constant?)));
        known.fold(None, |_, (result, constant)| Some(rw.replace_all_uses(result, constant)))
    }
}
