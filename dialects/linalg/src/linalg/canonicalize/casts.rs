//! Static sizes that spread through structured ops.

use terrace_dialects_core::{shaped, tensor};
use terrace_interfaces::{PatternSet, check_indexing, indexed_shape};
use terrace_ir::{DYNAMIC, List, Op, Rewriter, Rewritten, Type, Value};

use crate::linalg::StructuredOp;

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(cast_of_structured);
    patterns.add(infer_static_sizes);
}

/// Replaces `op` with a copy whose operands are cast to `types`, unless those contradict each other.
fn refine(rw: &mut Rewriter, op: StructuredOp, types: &[Type]) -> Option<StructuredOp> {
    check_indexing(&op.indexing_maps(rw), types).ok()?;
    rw.focus(op);
    let operands = op.operands(rw).into_iter().zip(types);
    let operands: List<Value> = operands.map(|(operand, &ty)| shaped::cast_to(rw, operand, ty)).collect();
    let refined = op.clone_with(rw, &operands);
    shaped::replace_with_cast(rw, op, *refined);
    Some(refined)
}

/// cast(op(… outs(x))) => op(… outs(cast(x))), if the cast adds static sizes and runs whenever the op does.
fn cast_of_structured(cast: tensor::Cast, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, ty) = (cast.source(rw), cast.dest(rw).ty(rw));
    let op = StructuredOp::of(rw, source.defining_op(rw)?)?;
    if op.parent_block(rw) != cast.parent_block(rw)
        || ty == source.ty(rw)
        || !shaped::is_as_static_as(ty, source.ty(rw))
    {
        return None;
    }
    let (mut types, position) = (op.operand_types(rw), source.position(rw));
    types[op.input_count(rw) + position] = ty;
    let refined = refine(rw, op, &types)?;
    Some(rw.replace(cast, refined.result(rw, position)))
}

/// Each dynamic size of an operand becomes the static one that another operand has for the same loop.
fn infer_static_sizes(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let op = StructuredOp::of(rw, op)?;
    let is_dynamic = |ty: Type| ty.is_tensor() && !ty.has_static_shape();
    op.iter_operands(rw).any(|operand| is_dynamic(operand.ty(rw))).then_some(())?;
    let maps = op.indexing_maps(rw);
    maps.iter().all(|map| map.is_projected_permutation(false)).then_some(())?;
    let loops: Vec<Vec<u32>> = maps.iter().map(|map| map.dim_positions()).collect::<Option<_>>()?;
    let (old, mut sizes) = (op.operand_types(rw), vec![DYNAMIC; op.loop_count(rw)]);
    for (counters, &ty) in loops.iter().zip(&old).rev() {
        let known = counters.iter().zip(indexed_shape(ty)).filter(|(_, size)| **size != DYNAMIC);
        known.for_each(|(&counter, &size)| sizes[counter as usize] = size);
    }
    let refined = |(counters, &ty): (&Vec<u32>, &Type)| {
        let size = |(&counter, &own): (&u32, &i64)| if own == DYNAMIC { sizes[counter as usize] } else { own };
        let shape: List<i64> = counters.iter().zip(indexed_shape(ty)).map(size).collect();
        if is_dynamic(ty) { ty.with_shape(&shape) } else { ty }
    };
    let new: List<Type> = loops.iter().zip(&old).map(refined).collect();
    (new != old).then_some(())?;
    refine(rw, op, &new).map(|_| Rewritten)
}
