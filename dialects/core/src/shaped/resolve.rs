//! The passes that put what ops know of their results' sizes to use.

use terrace_dialects_base::arith;
use terrace_interfaces::{
    DestinationStyle, Folded, InferShapedType, LoopLike, PatternSet, ShapedDim, rebuild_op, reify_shape, reify_size,
};
use terrace_ir::{DYNAMIC, Diagnostic, IntoValues, Ir, List, Op, OpState, Rewriter, Rewritten, TypedOp, Value};
use terrace_passes::{FrozenPatterns, GreedyConfig, Options, Pass, PassContext, PassRegistry, apply_patterns_greedily};

use super::{cast_to, constant_dimension, shape_of};
use crate::{memref, tensor};

const DIMS: [&str; 2] = [tensor::Dim::NAME, memref::Dim::NAME];

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    registry.add_with_options(
        "resolve-ranked-shaped-type-result-dims",
        "Compute the sizes of ranked results from the operands",
        |options| resolving_pass(options, add_ranked_dim_patterns),
    );
    registry.add_with_options(
        "resolve-shaped-type-result-dims",
        "Compute the sizes of shaped results from the operands",
        |options| resolving_pass(options, add_dim_patterns),
    );
    registry.add("reify-result-shapes", "Give pads and concatenations the static sizes that they have", refine_results);
}

/// Adds the patterns that resolve `dim` ops through `ReifyRankedShapedType`.
pub fn add_ranked_dim_patterns(patterns: &mut PatternSet) {
    for name in DIMS {
        patterns.add_for(name, dim_of_ranked_result);
        patterns.add_for(name, dim_of_shared_output);
    }
}

/// Adds those of [`add_ranked_dim_patterns`], and the patterns that go through `InferShapedType`.
pub fn add_dim_patterns(patterns: &mut PatternSet) {
    add_ranked_dim_patterns(patterns);
    for name in DIMS {
        patterns.add_for(name, dim_of_shaped_result);
    }
}

fn resolving_pass(options: &mut Options, populate: fn(&mut PatternSet)) -> impl Pass + use<> {
    let must_converge = options.get("error-on-pattern-iteration-limit", true, "Fail if the rewrites do not settle");
    let patterns = FrozenPatterns::from_fn(populate);
    move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
        let outcome = apply_patterns_greedily(rw, op, &patterns, &GreedyConfig::default())?;
        if must_converge && !outcome.converged() {
            return Err(op.error(rw, "has sizes whose resolution does not settle"));
        }
        Ok(())
    }
}

fn dim_parts(ir: &Ir, op: Op) -> Option<(Value, Folded)> {
    let model = op.interface::<dyn ShapedDim>(ir)?;
    Some((model.shaped_value(ir, op), model.dimension(ir, op)))
}

/// dim(op(…), i) => the size, computed from the operands.
fn dim_of_ranked_result(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (shaped, dimension) = dim_parts(rw, op)?;
    let dimension = constant_dimension(rw, shaped, dimension.constant_int(rw))?;
    let size = reify_size(rw, shaped, dimension)?;
    let size = arith::index_value(rw, size);
    Some(rw.replace(op, size))
}

/// dim(op(…), i) => extract(the shape, i)
fn dim_of_shaped_result(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (shaped, dimension) = dim_parts(rw, op)?;
    let producer = shaped.defining_op(rw)?;
    let model = producer.interface::<dyn InferShapedType>(rw)?;
    rw.attempt(|rw| {
        let shape = model.reify_shape_tensor(rw, producer, shaped)?;
        let ty = shape.ty(rw);
        (ty.is_tensor() && ty.rank() == Some(1) && ty.element_or_self().is_index()).then_some(())?;
        let dimension = arith::index_value(rw, dimension);
        let size = tensor::Extract::create(rw, shape, &[dimension]);
        Some(rw.replace(op, size))
    })
}

/// dim(carried) => dim(init), in a loop that updates its destinations and so keeps their shapes.
fn dim_of_shared_output(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (shaped, _) = dim_parts(rw, op)?;
    let owner = shaped.defining_block(rw)?.parent_op(rw)?;
    let position = owner.interface::<dyn LoopLike>(rw)?.iter_args(rw, owner).iter().position(|&it| it == shaped)?;
    let init = *owner.interface::<dyn DestinationStyle>(rw)?.inits(rw, owner).get(position)?;
    Some(rw.set_operand(op, 0, init))
}

fn refine_results(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    // These two accept a result type that is more static than the one that they infer.
    let ops: Vec<_> = root.walk(rw).filter(|op| op.is::<tensor::Pad>(rw) || op.is::<tensor::Concat>(rw)).collect();
    for op in ops.into_iter().filter(|&op| op != root) {
        rw.focus(op);
        rw.step_on("refine_result", op, |rw| refine_result(op, rw));
    }
    Ok(())
}

/// op : T => cast(op : U), where U has the sizes that turn out to be constants.
fn refine_result(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (result, trial) = (op.result(rw, 0), rw.begin());
    let constant = |ir: &Ir, size: &Folded| size.constant_int(ir).filter(|&size| size >= 0).unwrap_or(DYNAMIC);
    let shape = reify_shape(rw, result).map(|sizes| sizes.iter().map(|size| constant(rw, size)).collect::<List<_>>());
    rw.roll_back(trial);
    let (shape, ty) = (shape.filter(|shape| shape[..] != *shape_of(rw, result))?, result.ty(rw));
    let mut state = OpState::like(rw, op);
    state.result_types_mut()[0] = ty.with_shape(&shape);
    let refined = rebuild_op(rw, op, state).into_values(rw)[0];
    let cast = cast_to(rw, refined, ty);
    Some(rw.replace(op, cast))
}
