//! Chains of casts, and casts that feed ops in destination style.

use terrace_interfaces::{DestinationStyle, LoopLike, OffsetSizeAndStride, PatternSet};
use terrace_ir::{Ir, List, Op, OpState, Rewriter, Rewritten, Value};
use terrace_passes::GOVERNS_REGION;

use super::{Bitcast, Cast};
use crate::shaped::{forgetful_cast_source, join_types, replace_with_cast};

/// The trait of an op in destination style whose operands must agree on which sizes are static.
const EXACT_SHAPES: &str = "ExactShapes";

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(cast_of_cast);
    patterns.add(bitcast_of_bitcast);
    patterns.add(destination_style_of_cast);
}

/// cast(cast(x)) => cast(x), unless the type between them claims something of its own.
fn cast_of_cast(op: Cast, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = op.source(rw).defined_by::<Cast>(rw).filter(|&inner| inner != op)?.source(rw);
    let (between, dest) = (op.source(rw).ty(rw), op.dest(rw).ty(rw));
    let direct = join_types(source.ty(rw), dest)?;
    if join_types(direct, between)?.shape() != direct.shape() {
        return None;
    }
    let cast = Cast::create(rw, dest, source);
    Some(rw.replace(op, cast))
}

/// bitcast(bitcast(x)) => bitcast(x)
fn bitcast_of_bitcast(op: Bitcast, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = op.source(rw).defined_by::<Bitcast>(rw).filter(|&inner| inner != op)?.source(rw);
    let dest = op.dest(rw).ty(rw);
    let cast = terrace_ir::shapes_compatible(source.ty(rw), dest).then(|| Bitcast::create(rw, dest, source))?;
    Some(rw.replace(op, cast))
}

/// op(cast(x)) => cast(op(x)), if x has the more static type. Loops and slices have patterns of their own.
fn destination_style_of_cast(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    op.interface::<dyn DestinationStyle>(rw)?;
    let has_own_pattern = op.interface::<dyn LoopLike>(rw).is_some()
        || op.interface::<dyn OffsetSizeAndStride>(rw).is_some()
        || op.def(rw).has_trait_named(EXACT_SHAPES);
    let is_governed = op.parent_op(rw).is_some_and(|parent| parent.def(rw).has_trait_named(GOVERNS_REGION));
    let mut state = if has_own_pattern || is_governed { None } else { absorb_casts(rw, op) }?;
    state.set_regions(op.regions(rw).iter().map(|_| rw.create_region()).collect());
    let refined = rw.create(&state);
    for (old, new) in op.regions(rw).into_iter().zip(refined.regions(rw)) {
        rw.move_blocks(old, new, None);
    }
    Some(replace_with_cast(rw, op, refined))
}

/// The parts of `op`, which is in destination style, without the casts that only drop static information from its
/// tensor operands, and with the result types that follow. `None` if there are no such casts.
#[doc(hidden)]
pub fn absorb_casts(ir: &Ir, op: Op) -> Option<OpState> {
    let model = op.interface::<dyn DestinationStyle>(ir)?;
    let source = |operand: Value| forgetful_cast_source(ir, operand).filter(|&from| from.ty(ir).is_tensor());
    op.iter_operands(ir).find_map(source)?;
    let mut state = OpState::like(ir, op);
    state.operands_mut().iter_mut().for_each(|operand| *operand = source(*operand).unwrap_or(*operand));
    let inits: List<_> =
        state.operands()[model.init_range(ir, op)].iter().map(|init| init.ty(ir)).filter(|ty| ty.is_tensor()).collect();
    for (result, init) in state.result_types_mut().iter_mut().filter(|ty| ty.is_tensor()).zip(inits) {
        *result = init;
    }
    Some(state)
}
