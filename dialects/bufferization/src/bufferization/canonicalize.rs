//! The canonicalization patterns, and those of `alloc_tensor`.

use terrace_dialects_base::arith;
use terrace_dialects_core::shaped::{cast_to, constant_sizes};
use terrace_dialects_core::tensor;
use terrace_interfaces::{Folded, PatternSet, constant_int};
use terrace_ir::{DYNAMIC, List, OpState, Rewriter, Rewritten, Value};

use super::{AllocTensor, clones, conversions, deallocs, models};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(alloc_tensor_of_constant_size);
    patterns.add(dim_of_alloc_tensor);
    patterns.add(clones::clone_then_free);
    conversions::populate(patterns);
    deallocs::populate(patterns);
}

/// alloc_tensor(%c4) : tensor<?xf32> => cast(alloc_tensor() : tensor<4xf32>)
fn alloc_tensor_of_constant_size(op: AllocTensor, rw: &mut Rewriter) -> Option<Rewritten> {
    let ty = op.result(rw).ty(rw);
    let old_shape = ty.shape().filter(|_| op.copy(rw).is_none())?;
    let sizes = Folded::merge(old_shape, &op.dynamic_sizes(rw));
    let shape: List<i64> =
        constant_sizes(rw, &sizes).iter().map(|&size| if size < 0 { DYNAMIC } else { size }).collect();
    if shape[..] == *old_shape {
        return None;
    }
    let still_dynamic = sizes.iter().zip(&shape).filter(|&(_, &size)| size == DYNAMIC);
    let dynamic: List<Value> = still_dynamic.filter_map(|(size, _)| size.as_value()).collect();
    let mut state = OpState::like(rw, op);
    state.set_operand_groups(&[&dynamic, &[], op.size_hint(rw).as_slice()]);
    state.result_types_mut()[0] = ty.with_shape(&shape);
    let refined = rw.create(&state).result(rw, 0);
    let cast = cast_to(rw, refined, ty);
    Some(rw.replace(op, cast))
}

/// dim(alloc_tensor(%n), 0) => %n
fn dim_of_alloc_tensor(op: tensor::Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, dimension) = (op.source(rw), usize::try_from(constant_int(rw, op.index(rw))?).ok()?);
    let allocation = source.defined_by::<AllocTensor>(rw)?;
    source.ty(rw).shape()?.get(dimension).filter(|&&size| size == DYNAMIC)?;
    let size = models::allocated_size(rw, *allocation, source, dimension)?;
    let size = arith::index_value(rw, size);
    Some(rw.replace(op, size))
}
