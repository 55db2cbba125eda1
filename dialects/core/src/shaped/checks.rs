//! `--generate-runtime-verification`, and the checks that tensors and memrefs share.

use terrace_dialects_base::arith::CmpIPredicate::{self, Eq, Sge, Sle, Slt};
use terrace_dialects_base::{arith, cf};
use terrace_interfaces::{Folded, RequireAtRuntime, RuntimeVerifiable, fold_new};
use terrace_ir::{Attribute, DYNAMIC, IntoValues, Ir, List, Op, Rewriter, Rewritten, Type, Value};
use terrace_passes::{Options, Pass, PassContext, PassRegistry};

use super::{Reshape, dim_size, shape_of, slice_of};
use crate::{memref, tensor};

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    registry.add_with_options("generate-runtime-verification", "Assert what ops require of their operands", pass);
}

fn pass(options: &mut Options) -> impl Pass + use<> {
    let levels = [("1", true), ("0", false)];
    let describes_ops =
        options.choice("verbose-level", &levels, "1 to name the op and its types in messages, 0 not to");
    move |rw: &mut Rewriter, root: Op, _: &mut PassContext| {
        let checked = root.walk(rw).filter(|&op| op != root && may_follow_assertion(rw, op));
        let checked: Vec<_> = checked.filter_map(|op| Some((op, op.interface::<dyn RuntimeVerifiable>(rw)?))).collect();
        for (op, model) in checked {
            rw.focus(op);
            rw.step_on("check_at_runtime", op, |rw| {
                let revision = rw.revision();
                model.build_checks(rw, op, &mut |rw, condition, problem| {
                    let message = message(rw, op, problem, describes_ops);
                    cf::Assert::create(rw, condition, message.as_str());
                });
                (rw.revision() != revision).then_some(Rewritten)
            });
        }
        Ok(())
    }
}

/// The body of an atomic update may have no effects.
fn may_follow_assertion(ir: &Ir, op: Op) -> bool {
    op.enclosing::<memref::GenericAtomicRMW>(ir).is_none()
}

/// Tools search for the first line, so it is upstream's.
fn message(ir: &Ir, op: Op, problem: &str, describes_op: bool) -> String {
    let signature = || Type::function(&op.operand_types(ir), &op.result_types(ir));
    let description = if describes_op { format!("{} : {}\n", op.name(ir), signature()) } else { String::new() };
    format!(
        "ERROR: Runtime op verification failed\n{description}^ {problem}\nLocation: {}",
        Attribute::from(op.location(ir))
    )
}

fn folded(rw: &mut Rewriter, op: impl Into<Op>) -> Value {
    fold_new(rw, op)[0]
}

/// Compares two indices at the insertion point.
pub fn compare_indices(
    rw: &mut Rewriter,
    lhs: impl Into<Folded>,
    predicate: CmpIPredicate,
    rhs: impl Into<Folded>,
) -> Value {
    let [lhs, rhs] = [lhs.into(), rhs.into()].map(|side| arith::index_value(rw, side));
    arith::CmpI::create(rw, lhs, rhs, predicate).into_values(rw)[0]
}

fn all(rw: &mut Rewriter, conditions: &[Value]) -> Option<Value> {
    conditions.iter().copied().reduce(|all, next| arith::AndI::create(rw, all, next).into_values(rw)[0])
}

/// `0 <= index`, and `index` stands in `relation` to `limit`.
fn is_within(rw: &mut Rewriter, index: Folded, relation: CmpIPredicate, limit: Folded) -> Value {
    let (above, below) =
        (compare_indices(rw, index, Sge, Folded::index(0)), compare_indices(rw, index, relation, limit));
    arith::AndI::create(rw, above, below).into_values(rw)[0]
}

fn rank_of(rw: &mut Rewriter, shaped: Value) -> Value {
    let rank: Op = if shaped.ty(rw).is_tensor() {
        tensor::Rank::create(rw, shaped).into()
    } else {
        memref::Rank::create(rw, shaped).into()
    };
    folded(rw, rank)
}

/// An access to the operand at `POSITION`, at the indices that follow it.
pub(crate) fn check_access<const POSITION: usize>(rw: &mut Rewriter, op: Op, require: RequireAtRuntime) {
    let operands = op.operands(rw);
    let is_inside = |(dimension, &index): (usize, &Value)| {
        let size = dim_size(rw, operands[POSITION], dimension);
        is_within(rw, index.into(), Slt, size)
    };
    let conditions: List<_> = operands[POSITION + 1..].iter().enumerate().map(is_inside).collect();
    if let Some(condition) = all(rw, &conditions) {
        require(rw, condition, "out-of-bounds access");
    }
}

pub(crate) fn check_dim(rw: &mut Rewriter, op: Op, require: RequireAtRuntime) {
    let rank = rank_of(rw, op.operand(rw, 0));
    let exists = is_within(rw, op.operand(rw, 1).into(), Slt, rank.into());
    require(rw, exists, "index is out of bounds");
}

/// The rank and the sizes that a cast claims.
pub(crate) fn check_cast(rw: &mut Rewriter, op: Op, require: RequireAtRuntime) {
    let (source, Some(shape)) = (op.operand(rw, 0), op.result(rw, 0).ty(rw).shape()) else { return };
    if source.ty(rw).rank().is_none() {
        let rank = rank_of(rw, source);
        let agrees = compare_indices(rw, rank, Eq, Folded::index(shape.len() as i64));
        require(rw, agrees, "rank mismatch");
    }
    for (dimension, &size) in shape.iter().enumerate() {
        if size != DYNAMIC && shape_of(rw, source).get(dimension) != Some(&size) {
            let actual = dim_size(rw, source, dimension);
            let agrees = compare_indices(rw, actual, Eq, Folded::index(size));
            require(rw, agrees, &format!("size mismatch of dim {dimension}"));
        }
    }
}

/// A slice of the operand at `POSITION`. An empty one may start at the very end.
pub(crate) fn check_slice<const POSITION: usize>(rw: &mut Rewriter, op: Op, require: RequireAtRuntime) {
    let (whole, slice) = (op.operand(rw, POSITION), slice_of(rw, op));
    let name = op.name(rw).as_str().rsplit('.').next().unwrap_or_default();
    for dimension in 0..slice.sizes().len() {
        let extent = dim_size(rw, whole, dimension);
        let entries =
            [slice.offsets()[dimension], slice.sizes()[dimension], slice.strides()[dimension], Folded::index(1)];
        let [offset, size, stride, one] = entries.map(|entry| arith::index_value(rw, entry));
        let is_empty = compare_indices(rw, size, Eq, Folded::index(0));
        let [starts_by_end, starts_inside] = [Sle, Slt].map(|relation| is_within(rw, offset.into(), relation, extent));
        let starts_well = arith::Select::create(rw, is_empty, starts_by_end, starts_inside).into_values(rw)[0];
        require(rw, starts_well, &format!("offset {dimension} is out-of-bounds"));

        let steps = arith::SubI::create(rw, size, one).into_values(rw)[0];
        let span = arith::MulI::create(rw, steps, stride).into_values(rw)[0];
        let last = arith::AddI::create(rw, offset, span).into_values(rw)[0];
        let conditions = [compare_indices(rw, size, Sge, one), is_within(rw, last.into(), Slt, extent)];
        let ends_inside = arith::AndI::create(rw, conditions[0], conditions[1]).into_values(rw)[0];
        let ends_well = arith::OrI::create(rw, is_empty, ends_inside).into_values(rw)[0];
        require(rw, ends_well, &format!("{name} runs out-of-bounds along dimension {dimension}"));
    }
}

/// The sizes that each dimension is split into multiply to its size.
pub(crate) fn check_expansion(rw: &mut Rewriter, op: Op, require: RequireAtRuntime) {
    let Some(Reshape { source, groups, output_shape: Some(sizes), .. }) = Reshape::of(rw, op) else { return };
    for (dimension, group) in groups.groups().enumerate() {
        if shape_of(rw, source)[dimension] == DYNAMIC {
            let factors = super::index_values(rw, &sizes[group]).into_iter();
            let product = factors.reduce(|product, factor| arith::MulI::create(rw, product, factor).into_values(rw)[0]);
            let size = dim_size(rw, source, dimension);
            let agrees = compare_indices(rw, product.map_or(Folded::index(1), Folded::Value), Eq, size);
            require(rw, agrees, &format!("the sizes that dim {dimension} is split into do not multiply to its size"));
        }
    }
}
