//! `--sccp`

use terrace_analysis::{Constant, ConstantPropagation};
use terrace_interfaces::would_be_trivially_dead;
use terrace_ir::{Attribute, Block, Diagnostic, Ir, List, Name, Op, Rewriter, Rewritten, Value};

use crate::{Folder, PassContext};

pub(super) fn run(rw: &mut Rewriter, op: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let facts = ConstantPropagation::solve(rw, op);
    replace_constant_values(rw, op, |_, value| match facts.get(value)? {
        &Constant::Known(attribute, dialect) => Some((attribute, dialect)),
        Constant::Varying => None,
    });
    Ok(())
}

/// Replaces each value inside `root` for which `constant_of` gives a constant and the dialect that is to create it.
/// Erases the ops that are left with nothing to do.
pub fn replace_constant_values(
    rw: &mut Rewriter,
    root: Op,
    constant_of: impl Fn(&Ir, Value) -> Option<(Attribute, Name)>,
) {
    let mut folder = Folder::new();
    let mut create = |rw: &mut Rewriter, block: Block, value: Value| {
        let (attribute, dialect) = constant_of(rw, value)?;
        rw.set_current_location(value.location(rw));
        folder.constant(rw, block, dialect, attribute, value.ty(rw))
    };
    let mut pending = Vec::new();
    push_blocks(rw, root, &mut pending);
    while let Some(block) = pending.pop() {
        for op in block.ops(rw).collect::<Vec<_>>() {
            rw.step_on("replace_constant", op, |rw| {
                let constants: List<_> = op.results(rw).into_iter().map(|result| create(rw, block, result)).collect();
                replace_results(rw, op, &constants)
            });
            if op.is_alive(rw) {
                push_blocks(rw, op, &mut pending);
            }
        }
        for argument in block.arguments(rw) {
            rw.step("replace_constant", |rw| {
                let constant = create(rw, block, argument)?;
                Some(rw.replace_all_uses(argument, constant))
            });
        }
    }
}

fn push_blocks(ir: &Ir, op: Op, pending: &mut Vec<Block>) {
    for region in op.regions(ir) {
        let start = pending.len();
        pending.extend(region.blocks(ir));
        pending[start..].reverse();
    }
}

fn replace_results(rw: &mut Rewriter, op: Op, constants: &[Option<Value>]) -> Option<Rewritten> {
    if !constants.is_empty() && constants.iter().all(Option::is_some) && would_be_trivially_dead(rw, op) {
        return Some(rw.replace_partly(op, constants));
    }
    let pairs = op.results(rw).into_iter().zip(constants);
    pairs.filter_map(|(result, &constant)| Some(rw.replace_all_uses(result, constant?))).last()
}
