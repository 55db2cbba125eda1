//! What the affine ops demand beyond their declarations.

use rustc_hash::FxHashMap;
use terrace_dialects_base::arith::AtomicRMWKind;
use terrace_ir::{
    AffineMap, Attribute, DYNAMIC, Diagnostic, Ir, Memo, Op, Region, Signedness, Type, Value, VerifyWithMemo,
};

use super::loops::group_sizes;
use super::maps::{DmaOperands, applied_maps, dma_map_names, map_property};
use super::validity::{Role, Roles, possible_scope};
use super::{
    Access, Apply, DelinearizeIndex, DmaStart, DmaWait, Extremum, For, If, LinearizeIndex, Parallel, Prefetch, Yield,
};

type Verdict = Result<(), Diagnostic>;

fn check_count(ir: &Ir, op: Op, what: &str, found: usize, expected: usize) -> Verdict {
    if found == expected { Ok(()) } else { Err(op.error(ir, format!("expects {expected} {what}, but has {found}"))) }
}

fn check_extremum(ir: &Ir, op: Op, what: &str, map: AffineMap, operands: usize) -> Verdict {
    if map.result_count() == 0 {
        return Err(op.error(ir, format!("expects its {what} to have at least one result")));
    }
    if operands != map.input_count() {
        return Err(op.error(ir, format!("has {operands} operands for its {what}, which takes {}", map.input_count())));
    }
    Ok(())
}

pub(super) fn apply(op: Apply, ir: &Ir) -> Verdict {
    check_count(ir, *op, "operands, one for each input of its map", op.operand_count(ir), op.map(ir).input_count())?;
    check_count(ir, *op, "result in its map", op.map(ir).result_count(), 1)
}

pub(super) fn extremum(op: Op, ir: &Ir) -> Verdict {
    check_extremum(ir, op, "map", map_property(ir, op), op.operand_count(ir))
}

pub(super) fn for_loop(op: For, ir: &Ir) -> Verdict {
    check_extremum(ir, *op, "lower bound", op.lower_bound_map(ir), op.operand_range(ir, 0).len())?;
    check_extremum(ir, *op, "upper bound", op.upper_bound_map(ir), op.operand_range(ir, 1).len())?;
    let arguments = op.body(ir).argument_types(ir);
    let Some((_, carried)) = arguments.split_first().filter(|(count, _)| count.is_index()) else {
        return Err(op.error(ir, "expects the first argument of its body to be an index, the induction variable"));
    };
    let (inits, results) = (&op.operand_types(ir)[op.operand_range(ir, 2)], op.result_types(ir));
    if *inits != *results || *carried != *results {
        let found = format!("starts with {inits:?}, carries {carried:?} and returns {results:?}");
        return Err(op.error(ir, format!("expects its loop-carried values to keep their types, but {found}")));
    }
    Ok(())
}

pub(super) fn conditional(op: If, ir: &Ir) -> Verdict {
    check_count(
        ir,
        *op,
        "operands, one for each input of its set",
        op.operand_count(ir),
        op.condition(ir).input_count(),
    )?;
    if op.result_count(ir) > 0 && op.else_region(ir).is_empty(ir) {
        return Err(op.error(ir, "must have an else region, since it has results"));
    }
    Ok(())
}

pub(super) fn parallel(op: Parallel, ir: &Ir) -> Verdict {
    let counts = op.body(ir).argument_types(ir);
    if let Some(other) = counts.iter().find(|ty| !ty.is_index()) {
        return Err(op.error(ir, format!("expects its induction variables to be indices, but one is '{other}'")));
    }
    check_count(ir, *op, "steps, one for each induction variable", op.steps(ir).len(), counts.len())?;
    let (lower, upper) = (op.lower_bounds_map(ir), op.upper_bounds_map(ir));
    check_groups(ir, op, "lower", lower, op.lower_bounds_groups(ir))?;
    check_groups(ir, op, "upper", upper, op.upper_bounds_groups(ir))?;
    check_count(ir, *op, "operands for its bounds", op.operand_count(ir), lower.input_count() + upper.input_count())?;
    check_count(ir, *op, "reductions, one for each result", op.reductions(ir).len(), op.result_count(ir))?;
    match op.reduction_kinds(ir).into_iter().zip(op.result_types(ir)).find(|&(kind, ty)| !can_reduce(kind, ty)) {
        Some((kind, ty)) => Err(op.error(ir, format!("cannot reduce values of type '{ty}' by \"{}\"", kind.keyword()))),
        None => Ok(()),
    }
}

fn check_groups(ir: &Ir, op: Parallel, side: &str, map: AffineMap, groups: Attribute) -> Verdict {
    let found = groups.as_dense().map_or(0, |sizes| sizes.len());
    check_count(ir, *op, &format!("groups of {side} bounds"), found, op.steps(ir).len())?;
    if group_sizes(groups).any(|size| size < 1) {
        return Err(op.error(ir, format!("expects at least one {side} bound for each induction variable")));
    }
    check_count(
        ir,
        *op,
        &format!("results in its {side} bounds map"),
        map.result_count(),
        group_sizes(groups).sum::<i64>() as usize,
    )
}

/// Whether an `affine.parallel` may combine values of type `ty` by `kind`.
pub(super) fn can_reduce(kind: AtomicRMWKind, ty: Type) -> bool {
    use AtomicRMWKind::*;
    match kind {
        Assign => true,
        Addf | Mulf | Maximumf | Minimumf => ty.is_float(),
        Addi | Muli | Andi | Ori => ty.is_integer(),
        Maxs | Mins => ty.signedness() == Some(Signedness::Signed),
        Maxu | Minu => ty.signedness() == Some(Signedness::Unsigned),
        Maxnumf | Minnumf | Xori => false,
    }
}

pub(super) fn terminator(op: Yield, ir: &Ir) -> Verdict {
    let (yielded, results) =
        (op.operand_types(ir), op.parent_op(ir).map(|parent| parent.result_types(ir)).unwrap_or_default());
    if yielded != results {
        return Err(op.error(ir, format!("yields {yielded:?}, but its parent returns {results:?}")));
    }
    Ok(())
}

fn check_indices(ir: &Ir, op: Op, memref: Value, map: AffineMap) -> Verdict {
    let Some(rank) = memref.ty(ir).rank().filter(|_| memref.ty(ir).is_memref()) else {
        return Err(op.error(ir, format!("expects a ranked memref, but has '{}'", memref.ty(ir))));
    };
    check_count(ir, op, "indices, one for each dimension of the memref", map.result_count(), rank)
}

/// A load, a store or a prefetch.
pub(super) fn access(op: Op, ir: &Ir) -> Verdict {
    let (position, map) = (Access::of(ir, op).map_or(0, Access::memref_position), map_property(ir, op));
    check_indices(ir, op, op.operand(ir, position), map)?;
    check_count(
        ir,
        op,
        "index operands, one for each input of its map",
        op.operand_count(ir) - position - 1,
        map.input_count(),
    )
}

pub(super) fn dma(op: Op, ir: &Ir) -> Verdict {
    let is_start = op.is::<DmaStart>(ir);
    let Some(DmaOperands { buffers, counts }) = DmaOperands::of(ir, op) else {
        let names = dma_map_names(is_start).join(", ");
        return Err(
            op.error(ir, format!("expects an affine map, a memref and the map's operands for each of: {names}"))
        );
    };
    buffers.iter().try_for_each(|(memref, indices)| check_indices(ir, op, *memref, indices.map()))?;
    check_count(ir, op, "operands after the tag", counts.len(), if is_start && counts.len() > 1 { 3 } else { 1 })?;
    match counts.iter().find(|count| !count.ty(ir).is_index()) {
        Some(other) => Err(op.error(ir, format!("expects its counts to be indices, but one is '{}'", other.ty(ir)))),
        None => Ok(()),
    }
}

fn check_basis(ir: &Ir, op: Op, digits: usize, sizes: &[i64], dynamic_sizes: usize) -> Verdict {
    if digits != sizes.len() && digits != sizes.len() + 1 {
        let message = format!("has {digits} digits and {} sizes; only the first digit may lack a size", sizes.len());
        return Err(op.error(ir, message));
    }
    check_count(ir, op, "dynamic sizes", dynamic_sizes, sizes.iter().filter(|&&size| size == DYNAMIC).count())
}

pub(super) fn delinearize(op: DelinearizeIndex, ir: &Ir) -> Verdict {
    check_basis(ir, *op, op.result_count(ir), op.static_basis(ir), op.operand_count(ir) - 1)?;
    match op.static_basis(ir).iter().find(|&&size| size < 1 && size != DYNAMIC) {
        Some(size) => Err(op.error(ir, format!("expects each size of its basis to be positive, but one is {size}"))),
        None => Ok(()),
    }
}

pub(super) fn linearize(op: LinearizeIndex, ir: &Ir) -> Verdict {
    check_basis(ir, *op, op.operand_range(ir, 0).len(), op.static_basis(ir), op.operand_range(ir, 1).len())
}

/// The first operand of a map of `op` that may not be what the map takes it for, and what that is.
pub(super) fn misplaced_operand(ir: &Ir, op: Op, roles: &mut Roles) -> Option<(Value, Role)> {
    if Extremum::of(ir, op).is_some() {
        return None;
    }
    // Outside affine loops it is plain arithmetic on any indices.
    if let Some(apply) = op.cast::<Apply>(ir) {
        let mut symbols = op.iter_operands(ir).skip(apply.map(ir).dim_count() as usize);
        return symbols
            .find(|&value| roles.find(ir, value, usize::MAX) == Some(Role::Dim))
            .map(|value| (value, Role::Symbol));
    }
    let is_lenient = op.is::<Prefetch>(ir) || op.is::<DmaStart>(ir) || op.is::<DmaWait>(ir);
    applied_maps(ir, op).iter().find_map(|applied| {
        let dims = applied.dims().iter().map(|&value| (value, Role::Dim));
        let symbols = applied.symbols().iter().map(|&value| (value, if is_lenient { Role::Dim } else { Role::Symbol }));
        dims.chain(symbols).find(|&(value, needed)| roles.find(ir, value, usize::MAX) < Some(needed))
    })
}

/// Checks the dimensions and symbols of an op.
pub(super) struct OperandRoles;

impl VerifyWithMemo for OperandRoles {
    fn verify(&self, ir: &Ir, op: Op, memo: &mut Memo) -> Verdict {
        let scope = possible_scope(ir, op);
        let roles =
            memo.get::<FxHashMap<Option<Region>, Roles>>().entry(scope).or_insert_with(|| Roles::lenient(scope));
        let Some((value, needed)) = misplaced_operand(ir, op, roles) else { return Ok(()) };
        let (noun, rule) = match needed {
            Role::Symbol => ("symbol", "a symbol is an index that cannot change within its affine scope"),
            _ => (
                "dimension id",
                "a dimension is a symbol, an affine loop's induction variable, or an affine function of those",
            ),
        };
        let error = op.error(ir, format!("operand cannot be used as a {noun}"));
        Err(error.with_note(value.location(ir), format!("it is defined here; {rule}")))
    }
}
