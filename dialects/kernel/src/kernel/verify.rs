//! What makes a nest safe to run without checks.

use terrace_dialects_core::memref;
use terrace_ir::{Diagnostic, Ir, Value};
use terrace_irdl::Natives;
use terrace_nest::{Linear, Node};

use super::{Buffers, End, Group, Nest, element_span, scalar};

type Verdict = Result<(), Diagnostic>;

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_nest", verify_nest);
    natives.verifier("verify_group", verify_group);
}

fn verify_nest(op: Nest, ir: &Ir) -> Verdict {
    if let Some(ty) = op.operand_types(ir).into_iter().find(|&ty| element_span(ty).is_none()) {
        return Err(op.error(
            ir,
            format!(
                "cannot work on '{ty}': it needs fixed sizes and strides, under 2 GiB, of numbers that have vector code"
            ),
        ));
    }
    let (output, mut buffers) = (op.output(ir), Buffers::default());
    if op.result(ir).map(|result| result.ty(ir)) != Some(output.ty(ir)).filter(|ty| ty.is_tensor()) {
        return Err(op.error(ir, "must have a result of its output's type if, and only if, that is a tensor"));
    }
    let nest = op.try_nest(ir, &mut buffers)?;
    if nest.body.nodes().len() > terrace_nest::Nest::MAX_NODES {
        return Err(op.error(ir, format!("has more than {} ops", terrace_nest::Nest::MAX_NODES)));
    }
    if Some(nest.element()) != scalar(output.ty(ir).element_or_self()) {
        return Err(op.error(ir, format!("writes elements of another type than those of '{}'", output.ty(ir))));
    }
    let check = |value: Value, position: &Linear| {
        let (range, span) = (position.range(&nest.sizes), element_span(value.ty(ir)).expect("it was checked"));
        let message = || format!("accesses the positions {range:?} of '{}', which has {span:?}", value.ty(ir));
        if span.contains(range.start()) && span.contains(range.end()) { Ok(()) } else { Err(op.error(ir, message())) }
    };
    check(output, &nest.write)?;
    for node in nest.body.nodes() {
        match *node {
            Node::Load(buffer, ref position) => check(buffers.value(buffer), position)?,
            Node::Gather { buffer, last, .. } => check(buffers.value(buffer), &Linear::constant(0, last.into()))?,
            _ => {}
        }
    }
    verify_loops(op, ir, &nest)
}

/// Each keeps its total in a register.
const MOST_REDUCTIONS: usize = 8;

fn verify_loops(op: Nest, ir: &Ir, nest: &terrace_nest::Nest) -> Verdict {
    let (dependences, is_reduction) =
        (nest.dependences(), |&id: &usize| matches!(nest.body.node(id), Node::Reduce(..)));
    let reductions = || (0..dependences.len()).filter(is_reduction).map(|id| nest.body.node(id).operands());
    let outer_loops = reductions()
        .fold(dependences[nest.result()] | nest.write.loops(), |set, operands| set | dependences[operands[0]]);
    if outer_loops & nest.reduction_loops() != 0 {
        return Err(op.error(ir, "uses a reduction loop outside the term of a 'kernel.reduce'"));
    }
    if reductions().count() > MOST_REDUCTIONS {
        return Err(op.error(ir, format_args!("has more than {MOST_REDUCTIONS} reductions")));
    }
    if reductions().flatten().any(|&operand| nest.body.cone(operand).iter().any(is_reduction)) {
        return Err(op.error(ir, "has a 'kernel.reduce' that another one needs"));
    }
    let shared = match op.parent_op(ir).and_then(|parent| parent.cast::<Group>(ir)) {
        Some(group) => {
            let message = format!("has no leading loops that count the {} tiles of its group", group.tiles(ir));
            let shared = nest.loops_counting(group.tiles(ir)).ok_or_else(|| op.error(ir, message))?;
            if op.output(ir).is_defined_inside(ir, *group) { shared } else { 0 }
        }
        None => 0,
    };
    let write = Linear { offset: 0, strides: nest.write.strides[shared..nest.parallel].into() };
    if !write.is_injective(&nest.sizes[shared..nest.parallel]) {
        return Err(op.error(ir, "may write one position at several points"));
    }
    Ok(())
}

fn verify_group(group: Group, ir: &Ir) -> Verdict {
    if group.tiles(ir) < 1 {
        return Err(group.error(ir, "needs at least one tile"));
    }
    let is_scratch = |ty: terrace_ir::Type| ty.layout().is_none() && element_span(ty).is_some();
    let stray = group.body(ir).ops(ir).find(|op| match op.cast::<memref::Alloca>(ir) {
        Some(alloca) => !is_scratch(alloca.memref(ir).ty(ir)),
        None => !(op.is::<End>(ir) || op.is::<Nest>(ir) && !op.operand_types(ir).iter().any(|ty| ty.is_tensor())),
    });
    stray.map_or(Ok(()), |op| {
        Err(op.error(ir, "cannot be in a group, which has only nests on buffers and their scratch memory"))
    })
}
