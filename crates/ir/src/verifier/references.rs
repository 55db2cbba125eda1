//! What an op refers to: dominance and isolation of its operands, and the names in a symbol table.

use crate::{Diagnostic, Dominance, Ir, Op, Trait, Value};

#[inline]
pub(super) fn check_operands(ir: &Ir, op: Op, dominance: &Dominance) -> Result<(), Diagnostic> {
    let block = op.parent_block(ir);
    for (position, operand) in op.iter_operands(ir).enumerate() {
        let is_plainly_earlier = operand.parent_block(ir) == block
            && operand.defining_op(ir).is_none_or(|earlier| earlier.is_before(ir, op));
        if !is_plainly_earlier {
            check_operand(ir, op, position, operand, dominance)?;
        }
    }
    Ok(())
}

fn check_operand(ir: &Ir, op: Op, position: usize, operand: Value, dominance: &Dominance) -> Result<(), Diagnostic> {
    let home = operand.parent_region(ir);
    let not_dominated = || {
        Diagnostic::error(op.location(ir), format_args!("operand #{position} does not dominate this use"))
            .with_note(operand.location(ir), "operand defined here")
    };
    let mut user = op;
    while user.parent_region(ir) != home {
        user = user.parent_op(ir).ok_or_else(not_dominated)?;
        if user.has_trait(ir, Trait::IsolatedFromAbove) {
            let error = op.error(ir, "using value defined outside the region");
            return Err(error.with_note(user.location(ir), "required by region isolation constraints"));
        }
    }
    // Code that never runs may use its values in any order.
    let is_dead = || op.parent_block(ir).is_some_and(|block| !dominance.is_reachable(ir, block));
    if dominance.value_dominates(ir, operand, user) || is_dead() { Ok(()) } else { Err(not_dominated()) }
}

pub(super) fn check_symbol_table(ir: &Ir, table: Op) -> Result<(), Diagnostic> {
    let Some(block) = table.symbol_block(ir) else {
        return Err(table.error(ir, "is a symbol table, so it must have one region with exactly one block"));
    };
    let mut symbols = block.ops(ir).filter_map(|op| Some((op, op.symbol_name(ir)?))).peekable();
    let Some(first) = symbols.next().filter(|_| symbols.peek().is_some()) else { return Ok(()) };
    let mut seen = rustc_hash::FxHashMap::from_iter([(first.1, first.0)]);
    for (op, name) in symbols {
        if let Some(earlier) = seen.insert(name, op) {
            let error = Diagnostic::error(op.location(ir), format_args!("redefinition of symbol named '{name}'"));
            return Err(error.with_note(earlier.location(ir), "see existing symbol definition here"));
        }
    }
    Ok(())
}
