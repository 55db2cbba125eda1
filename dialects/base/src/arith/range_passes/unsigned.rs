//! `--arith-unsigned-when-equivalent`

use terrace_analysis::dataflow::Facts;
use terrace_ir::{Diagnostic, Ir, Op, OpDef, OpState, Rewriter, TypedOp};
use terrace_passes::PassContext;

use super::{analyse, ranges_around, ranges_of};
use crate::arith::*;

enum Change {
    Op(&'static OpDef),
    Predicate(CmpIPredicate),
}

pub(super) fn run(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let facts = analyse(rw, root);
    let changes: Vec<_> = root.walk(rw).skip(1).filter_map(|op| Some((op, change_of(rw, &facts, op)?))).collect();
    for (op, change) in changes {
        rw.focus(op);
        rw.step_on("unsigned_when_equivalent", op, |rw| match change {
            Change::Predicate(predicate) => Some(CmpI::wrap(op).set_predicate(rw, predicate)),
            Change::Op(def) => {
                let mut state = OpState::new(def);
                state.set_operands(op.operands(rw));
                state.set_result_types(op.result_types(rw));
                op.attributes(rw).into_iter().for_each(|(name, value)| state.set_attribute(&name, value));
                let unsigned = rw.create(&state);
                Some(rw.replace(op, unsigned))
            }
        });
    }
    Ok(())
}

fn change_of(ir: &Ir, facts: &Facts, op: Op) -> Option<Change> {
    let (change, ranges) = match op.cast::<CmpI>(ir) {
        Some(compare) => {
            (Change::Predicate(unsigned_predicate(compare.predicate(ir))?), ranges_of(facts, op.iter_operands(ir))?)
        }
        None => (Change::Op(unsigned_op(&op.name(ir))?), ranges_around(ir, facts, op)?),
    };
    ranges.iter().all(|range| range.is_non_negative()).then_some(change)
}

fn unsigned_op(name: &str) -> Option<&'static OpDef> {
    Some(match name {
        DivSI::NAME | FloorDivSI::NAME => DivUI::definition(),
        CeilDivSI::NAME => CeilDivUI::definition(),
        RemSI::NAME => RemUI::definition(),
        MinSI::NAME => MinUI::definition(),
        MaxSI::NAME => MaxUI::definition(),
        ExtSI::NAME => ExtUI::definition(),
        _ => return None,
    })
}

fn unsigned_predicate(predicate: CmpIPredicate) -> Option<CmpIPredicate> {
    predicate.is_signed().then(|| CmpIPredicate::accepting(false, |order| predicate.accepts(order)))?
}
