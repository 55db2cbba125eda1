//! The sizes of the tensors that a loop carries.

use terrace_analysis::BoundsAnalysis;
use terrace_dialects_core::{scf, tensor};
use terrace_interfaces::{Quantity, Relation, constant_int};
use terrace_ir::{Rewriter, Rewritten};

/// dim(carried) => dim(init), if each iteration keeps that size.
pub(super) fn size_of_carried_tensor(op: tensor::Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    let (tensor, dim) = (op.source(rw), usize::try_from(constant_int(rw, op.index(rw))?).ok()?);
    let (looping, position) = match tensor.defined_by::<scf::For>(rw) {
        Some(looping) => (looping, tensor.position(rw)),
        None => (tensor.defining_block(rw)?.parent_op(rw)?.cast(rw)?, tensor.position(rw).checked_sub(1)?),
    };
    let init =
        Some(looping.init_args(rw)[position]).filter(|init| init.ty(rw).rank().is_some_and(|rank| dim < rank))?;
    let [size, first_size] = [tensor, init].map(|value| Quantity::Size(value, dim));
    BoundsAnalysis::new().proves(rw, size, Relation::Equal, first_size).then(|| op.set_source(rw, init))
}
