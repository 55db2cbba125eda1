//! What is checked at run time: that the loops fit every operand.

use terrace_dialects_base::arith::{self, CmpIPredicate};
use terrace_dialects_core::affine::folded_apply;
use terrace_dialects_core::shaped::{compare_indices, dim_size};
use terrace_interfaces::{Folded, RequireAtRuntime, RuntimeVerifiable};
use terrace_ir::{AffineExpr, AffineMap, IntoValues, List, Op, Rewriter, Type, TypedOp, Value};
use terrace_irdl::Natives;

use super::{Broadcast, Generic, Map, Reduce, StructuredOp, Transpose};

pub(super) fn bind(natives: &mut Natives) {
    for name in [Generic::NAME, Map::NAME, Reduce::NAME, Transpose::NAME, Broadcast::NAME] {
        natives.model::<dyn RuntimeVerifiable>(name, &check_operands);
    }
}

pub(super) fn check_operands(rw: &mut Rewriter, op: Op, require: RequireAtRuntime) {
    let Some(nest) = StructuredOp::of(rw, op) else { return };
    let loop_sizes = nest.loop_sizes(rw);
    for (position, (operand, map)) in op.operands(rw).into_iter().zip(nest.indexing_maps(rw)).enumerate() {
        for (dimension, &index) in map.results().iter().enumerate() {
            let size = dim_size(rw, operand, dimension);
            let fits = match index.as_dim() {
                Some(counter) if loop_sizes[counter as usize] == size => continue,
                Some(counter) => compare_indices(rw, loop_sizes[counter as usize], CmpIPredicate::Eq, size),
                None => stays_inside(rw, index, &loop_sizes, size),
            };
            let problem = format!(
                "dimension #{dimension} of input/output operand #{position} is incompatible with inferred dimension size"
            );
            require(rw, fits, &problem);
        }
    }
}

/// Whether no iteration runs, or `index` is below `size` and not negative in the first and in the last.
fn stays_inside(rw: &mut Rewriter, index: AffineExpr, loop_sizes: &[Folded], size: Folded) -> Value {
    let count = loop_sizes.len() as u32;
    let corners: [List<_>; 2] =
        [(0..count).map(|_| 0.into()).collect(), (0..count).map(|at| AffineExpr::symbol(at) - 1).collect()];
    let mut holds = arith::constant_int(rw, Type::int(1), 1);
    for corner in corners {
        let reached = folded_apply(rw, AffineMap::new(0, count, &[index.replace(&corner, &[])]), loop_sizes);
        for (predicate, limit) in [(CmpIPredicate::Sge, Folded::index(0)), (CmpIPredicate::Slt, size)] {
            let condition = compare_indices(rw, reached, predicate, limit);
            holds = arith::AndI::create(rw, holds, condition).into_values(rw)[0];
        }
    }
    loop_sizes.iter().fold(holds, |holds, &trips| {
        let is_empty = compare_indices(rw, trips, CmpIPredicate::Eq, Folded::index(0));
        arith::OrI::create(rw, holds, is_empty).into_values(rw)[0]
    })
}
