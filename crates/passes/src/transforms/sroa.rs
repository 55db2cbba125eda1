//! `--sroa`

use std::collections::BTreeMap;

use terrace_interfaces::{DestructurableAccess, DestructurableAllocation};
use terrace_ir::{Diagnostic, List, Op, Rewriter, Value};

use crate::PassContext;

pub(super) fn run(rw: &mut Rewriter, root: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
    let is_allocation = |op: &Op| *op != root && op.interface::<dyn DestructurableAllocation>(rw).is_some();
    let mut pending: Vec<_> = root.walk(rw).filter(is_allocation).collect();
    pending.reverse();
    while let Some(op) = pending.pop() {
        let Some(model) = op.is_alive(rw).then(|| op.interface::<dyn DestructurableAllocation>(rw)).flatten() else {
            continue;
        };
        for aggregate in model.aggregates(rw, op) {
            if let Some(parts) = rw.step_on("split_aggregate", op, |rw| split(rw, op, model, aggregate)) {
                cx.count("destructured slots", 1);
                // A part may be an aggregate too.
                pending.extend(parts.iter().filter_map(|part| part.defining_op(rw)));
            }
            if !op.is_alive(rw) {
                break;
            }
        }
    }
    Ok(())
}

/// Allocates each part of `aggregate` that is used on its own, if every user keeps to one, and returns the parts.
fn split(rw: &mut Rewriter, op: Op, model: &dyn DestructurableAllocation, aggregate: Value) -> Option<List<Value>> {
    let mut users: BTreeMap<u64, Vec<_>> = BTreeMap::new();
    for user in aggregate.users(rw) {
        let access = user.interface::<dyn DestructurableAccess>(rw)?;
        users.entry(access.part(rw, user, aggregate)?).or_default().push((user, access));
    }
    let mut parts = List::new();
    for (number, users) in users {
        rw.focus(op);
        let part = model.allocate_part(rw, op, aggregate, number);
        for (user, access) in users {
            if user.is_alive(rw) && user.iter_operands(rw).any(|operand| operand == aggregate) {
                rw.focus(user);
                access.redirect(rw, user, aggregate, part);
            }
        }
        parts.push(part);
    }
    if op.is_unused(rw) {
        rw.erase(op);
    }
    Some(parts)
}
