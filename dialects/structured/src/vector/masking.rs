//! Which ops `vector.mask` takes, and which masks are valid.

use terrace_dialects_core::require;
use terrace_ir::{Block, Ir, Op, Type};
use terrace_irdl::Natives;

use super::shape::{Dim, dims, vector_type};
use super::verify::Verdict;
use super::{
    ConstantMask, Contraction, Gather, Mask, MultiDimReduction, OuterProduct, Reduction, Transfer, TransferRead, Yield,
};

pub(super) fn bind(natives: &mut Natives) {
    natives.marker_trait(terrace_passes::GOVERNS_REGION);
    natives.verifier("verify_constant_mask", verify_constant_mask);
    natives.verifier("verify_mask", verify_mask);
}

/// The type of the mask that a `vector.mask` around `op` must have, if there may be one.
#[doc(hidden)]
pub fn expected_mask_type(ir: &Ir, op: Op) -> Option<Type> {
    if let Some(transfer) = Transfer::of(ir, op) {
        return Some(transfer.mask_type(ir));
    }
    let lanes = if let Some(contraction) = op.cast::<Contraction>(ir) {
        contraction.loop_dims(ir)?
    } else if op.is::<Reduction>(ir) || op.is::<MultiDimReduction>(ir) {
        dims(op.operand(ir, 0).ty(ir))
    } else if op.is::<OuterProduct>(ir) || op.is::<Gather>(ir) {
        dims(op.result(ir, 0).ty(ir))
    } else {
        return None;
    };
    Some(vector_type(&lanes, Type::i1()))
}

impl Mask {
    /// The mask that is directly around `op`.
    pub fn around(ir: &Ir, op: impl Into<Op>) -> Option<Self> {
        op.into().parent_op(ir)?.cast(ir)
    }

    /// The only block of its region.
    pub fn body(self, ir: &Ir) -> Block {
        self.mask_region(ir).entry_block(ir).expect("the region was verified")
    }

    /// The op that it masks, unless it only yields.
    pub fn masked_op(self, ir: &Ir) -> Option<Op> {
        self.body(ir).first_op(ir).filter(|op| !op.is::<Yield>(ir))
    }
}

fn verify_mask(op: Mask, ir: &Ir) -> Verdict {
    let body = op.body(ir);
    require!(op, ir, body.ops(ir).nth(2).is_none(), "can mask only one op");
    let end = body.last_op(ir).ok_or_else(|| op.error(ir, "needs a 'vector.yield'"))?;
    let (yielded, types) = (end.operand_types(ir), op.result_types(ir));
    require!(op, ir, yielded == types, "yields {yielded:?}, but has the result types {types:?}");
    let Some(inner) = op.masked_op(ir) else { return Ok(()) };
    let name = inner.name(ir);
    let expected = expected_mask_type(ir, inner).ok_or_else(|| op.error(ir, format!("cannot mask '{name}'")))?;
    require!(op, ir, inner.results(ir) == end.operands(ir), "must yield the results of '{name}'");
    let mask = op.mask(ir).ty(ir);
    require!(op, ir, mask == expected, "needs a mask of the type '{expected}' for '{name}', but has '{mask}'");
    if let Some(ty) = op.passthru(ir).map(|passthru| passthru.ty(ir)) {
        require!(op, ir, inner.is::<TransferRead>(ir), "cannot pass values through '{name}'");
        require!(op, ir, types[..] == [ty], "passes '{ty}' through, but gives '{}'", types[0]);
    }
    Ok(())
}

fn verify_constant_mask(op: ConstantMask, ir: &Ir) -> Verdict {
    let (bounds, dims) = (op.mask_dim_sizes(ir), dims(op.result(ir).ty(ir)));
    for (&bound, dim) in bounds.iter().zip(dims.iter().chain([&Dim::UNIT])) {
        require!(op, ir, (0..=dim.size).contains(&bound), "has the bound {bound} for a dimension of size {}", dim.size);
        let is_partial = bound != 0 && bound != dim.size;
        require!(op, ir, !(dim.is_scalable && is_partial), "must set all or none of a scalable dimension");
    }
    let is_consistent = !bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0);
    require!(op, ir, is_consistent, "needs all bounds to be 0 if one is, but has {bounds:?}");
    Ok(())
}
