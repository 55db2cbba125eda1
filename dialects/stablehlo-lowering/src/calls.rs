//! Composites become calls, and calls in the computations of reductions and their like disappear.

use terrace_dialects_base::func;
use terrace_dialects_stablehlo::stablehlo;
use terrace_ir::{Ir, Mapping, Op, Rewriter};

use crate::needs_lowering;

/// Calls nested deeper than this stay, so that recursion ends.
const DEEPEST_CALL: usize = 8;

/// Replaces each composite among `ops` by a call of its decomposition.
pub(crate) fn expand_composites(rw: &mut Rewriter, ops: &[Op]) {
    for &op in ops {
        if let Some(composite) = op.cast::<stablehlo::Composite>(rw) {
            rw.focus(op);
            let (types, operands, callee) = (op.result_types(rw), op.operands(rw), composite.decomposition(rw));
            let call = func::Call::create(rw, &types, &operands, callee);
            rw.replace(op, call);
        }
    }
}

/// Whether the regions of `op` work on single elements.
fn has_computation(ir: &Ir, op: Op) -> bool {
    let is_control = op.is::<stablehlo::While>(ir) || op.is::<stablehlo::If>(ir) || op.is::<stablehlo::Case>(ir);
    needs_lowering(ir, op) && !is_control
}

/// Inlines the calls in regions that work on single elements, so that they become scalar code.
pub(crate) fn inline_into_computations(rw: &mut Rewriter, root: Op) {
    for _ in 0..DEEPEST_CALL {
        let calls = root.walk(rw).filter_map(|op| op.cast::<func::Call>(rw));
        let calls: Vec<_> = calls.filter(|call| call.ancestors(rw).any(|op| has_computation(rw, op))).collect();
        if calls.into_iter().filter_map(|call| inline(rw, call)).count() == 0 {
            return;
        }
    }
}

fn inline(rw: &mut Rewriter, call: func::Call) -> Option<()> {
    let callee = call.resolve_name(rw, call.callee(rw))?;
    let is_recursive = callee.contains(rw, *call);
    let body = callee.region(rw, 0).single_block(rw).filter(|_| !is_recursive)?;
    let returned = body.terminator(rw)?.operands(rw);
    let mut mapping = Mapping::new();
    mapping.map_all(&body.arguments(rw), &Op::from(call).operands(rw));
    rw.focus(call);
    for op in body.ops_without_terminator(rw).collect::<Vec<_>>() {
        rw.clone_op(op, &mut mapping);
    }
    rw.replace(call, mapping.values(&returned));
    Some(())
}
