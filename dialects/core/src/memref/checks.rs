//! What is checked at run time.

use terrace_dialects_base::arith::{self, CmpIPredicate};
use terrace_interfaces::{Folded, RequireAtRuntime, RuntimeVerifiable};
use terrace_ir::{Attribute, DYNAMIC, IntoValues, Op, Rewriter, Type, TypedOp};
use terrace_irdl::Natives;

use super::*;
use crate::shaped::checks::{check_access, check_cast, check_dim, check_expansion, check_slice, compare_indices};
use crate::shaped::{cast_to, dim_size, shape_of};

pub(super) fn bind(natives: &mut Natives) {
    for name in [Load::NAME, GenericAtomicRMW::NAME] {
        natives.model::<dyn RuntimeVerifiable>(name, &check_access::<0>);
    }
    for name in [Store::NAME, AtomicRMW::NAME] {
        natives.model::<dyn RuntimeVerifiable>(name, &check_access::<1>);
    }
    natives.model::<dyn RuntimeVerifiable>(AssumeAlignment::NAME, &check_alignment);
    natives.model::<dyn RuntimeVerifiable>(Cast::NAME, &check_cast_and_layout);
    natives.model::<dyn RuntimeVerifiable>(super::Copy::NAME, &check_copy);
    natives.model::<dyn RuntimeVerifiable>(Dim::NAME, &check_dim);
    natives.model::<dyn RuntimeVerifiable>(ExpandShape::NAME, &check_expansion);
    natives.model::<dyn RuntimeVerifiable>(SubView::NAME, &check_slice::<0>);
}

fn check_alignment(rw: &mut Rewriter, op: Op, require: RequireAtRuntime) {
    let op = AssumeAlignment::wrap(op);
    let alignment = op.alignment(rw);
    let address = ExtractAlignedPointerAsIndex::create(rw, op.memref(rw)).into_values(rw)[0];
    let divisor = arith::constant_index(rw, alignment);
    let excess = arith::RemUI::create(rw, address, divisor).into_values(rw)[0];
    let is_aligned = compare_indices(rw, excess, CmpIPredicate::Eq, Folded::index(0));
    require(rw, is_aligned, &format!("memref is not aligned to {alignment}"));
}

fn check_copy(rw: &mut Rewriter, op: Op, require: RequireAtRuntime) {
    let buffers = [op.operand(rw, 0), op.operand(rw, 1)];
    let shapes = shape_of(rw, buffers[0]).iter().zip(shape_of(rw, buffers[1]));
    for (dimension, _) in shapes.enumerate().filter(|&(_, (&a, &b))| a == DYNAMIC || b == DYNAMIC) {
        let [source, target] = buffers.map(|buffer| dim_size(rw, buffer, dimension));
        let agree = compare_indices(rw, source, CmpIPredicate::Eq, target);
        require(rw, agree, &format!("size of {dimension}-th source/target dim does not match"));
    }
}

fn check_cast_and_layout(rw: &mut Rewriter, op: Op, require: RequireAtRuntime) {
    check_cast(rw, op, require);
    let (source, ty) = (op.operand(rw, 0), op.result(rw, 0).ty(rw));
    let (Some((strides, offset)), Some(element)) = (ty.strides_and_offset(), ty.element_type()) else { return };
    let known = source.ty(rw).strides_and_offset();
    let is_new = |claimed: i64, known: Option<i64>| claimed != DYNAMIC && known != Some(claimed);
    // Each claim, with the position of the result of `extract_strided_metadata` that it is about.
    let mut claims = Vec::new();
    if is_new(offset, known.as_ref().map(|known| known.1)) {
        claims.push((1, offset, "offset mismatch".to_owned()));
    }
    for (dimension, &stride) in strides.iter().enumerate() {
        if is_new(stride, known.as_ref().map(|known| known.0[dimension])) {
            claims.push((2 + strides.len() + dimension, stride, format!("stride mismatch of dim {dimension}")));
        }
    }
    if claims.is_empty() {
        return;
    }
    let unknown = vec![DYNAMIC; strides.len()];
    let vague = Type::memref_with(&unknown, element, Some(Attribute::strided(DYNAMIC, &unknown)), ty.memory_space());
    let ranked = if known.is_some() { source } else { cast_to(rw, source, vague) };
    let metadata = ExtractStridedMetadata::create(rw, ranked).into_values(rw);
    for (position, claimed, problem) in claims {
        let agrees = compare_indices(rw, metadata[position], CmpIPredicate::Eq, Folded::index(claimed));
        require(rw, agrees, &problem);
    }
}
