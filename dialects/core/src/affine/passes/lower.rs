//! `--lower-affine`

use terrace_dialects_base::arith::{self, CmpIPredicate, constant_index};
use terrace_interfaces::{constant_operands, fold, fold_in_place, materialize_folded};
use terrace_ir::{
    AffineExprKind, AffineOp, Diagnostic, InsertionPoint, Ir, List, Op, OpState, Region, Rewriter, Rewritten, Trait,
    Type, Value,
};

use super::expand_indices::{delinearize_to_arith, linearize_to_arith};
use super::reductions::Reduction;
use crate::affine::expand::compare;
use crate::affine::loops::terminator;
use crate::affine::maps::{DmaOperands, sole_map};
use crate::affine::{Access, AppliedMap, DmaStart, Extremum, For, If, Parallel, Prefetch, Yield, applied_maps};
use crate::{memref, scf};

/// The dialects whose ops stay as they are. Those of any other are folded if they can be.
const TARGET_DIALECTS: [&str; 4] = ["arith", "memref", "scf", "vector"];

/// Replaces the affine ops inside `root` with ops of `arith`, `memref`, `scf` and `vector`.
#[doc(hidden)]
pub fn lower_affine(rw: &mut Rewriter, root: Op) -> Result<(), Diagnostic> {
    let is_source = |op: &Op| !TARGET_DIALECTS.contains(&op.def(rw).dialect().as_str()) && !op.is::<Yield>(rw);
    let (holders, plain): (Vec<Op>, Vec<Op>) =
        root.walk(rw).skip(1).filter(is_source).partition(|op| op.region_count(rw) > 0);
    // Users go before what they use, so that each op is folded with its operands as they were written.
    for op in holders.into_iter().chain(plain.into_iter().rev()) {
        if op.is_alive(rw) && !fold_away(rw, op) && op.def(rw).dialect().as_str() == "affine" {
            check_lowerable(rw, op)?;
            rw.focus(op);
            rw.step("lower_affine", |rw| lower(rw, op));
        }
    }
    Ok(())
}

/// Folds `op` as far as it goes, and says whether it is gone.
fn fold_away(rw: &mut Rewriter, op: Op) -> bool {
    let fold_once = |rw: &mut Rewriter| {
        let folded = fold(rw, op, &constant_operands(rw, op));
        match folded.and_then(|folded| materialize_folded(rw, op, &folded)) {
            Some(values) => Some(rw.replace(op, values)),
            None => fold_in_place(rw, op),
        }
    };
    if !op.has_trait(rw, Trait::ConstantLike) {
        rw.focus(op);
        while op.is_alive(rw) && rw.step("fold", fold_once).is_some() {}
    }
    !op.is_alive(rw)
}

fn check_lowerable(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let mut fault = None;
    for result in applied_maps(ir, op).iter().flat_map(AppliedMap::results) {
        result.walk(&mut |node| {
            if let AffineExprKind::Binary(AffineOp::Mod | AffineOp::FloorDiv | AffineOp::CeilDiv, _, divisor) =
                node.kind()
                && divisor.as_constant().is_some_and(|divisor| divisor < 1)
            {
                fault = Some(format!("the divisor in '{node}' is not positive"));
            }
        });
    }
    if let Some(parallel) = op.cast::<Parallel>(ir).filter(|&parallel| reductions(ir, parallel).is_none()) {
        fault = Some(format!("'arith' cannot do its reductions on {:?}", parallel.result_types(ir)));
    }
    if Access::of(ir, op).is_some_and(|access| access.is_vector(ir)) && ir.context().op_def("vector.load").is_none() {
        fault = Some("the vector dialect is not registered".into());
    }
    fault.map_or(Ok(()), |fault| Err(op.error(ir, format!("cannot be lowered: {fault}"))))
}

fn lower(rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
    let results = if let Some(access) = Access::of(rw, op) {
        lower_access(rw, access)?.results(rw)
    } else if let Some(counting) = op.cast(rw) {
        lower_for(rw, counting).results(rw)
    } else if let Some(conditional) = op.cast(rw) {
        lower_if(rw, conditional).results(rw)
    } else if let Some(parallel) = op.cast(rw) {
        lower_parallel(rw, parallel)?.results(rw)
    } else if let Some(extremum) = Extremum::of(rw, op) {
        List::from_slice(&[sole_map(rw, op).expand_extremum(rw, extremum)])
    } else if let Some(split) = op.cast(rw) {
        return delinearize_to_arith(split, rw);
    } else if let Some(join) = op.cast(rw) {
        return linearize_to_arith(join, rw);
    } else if let Some(prefetch) = op.cast(rw) {
        lower_prefetch(rw, prefetch).results(rw)
    } else if let Some(operands) = DmaOperands::of(rw, op).filter(|_| op.result_count(rw) == 0) {
        lower_dma(rw, op, &operands).results(rw)
    } else {
        sole_map(rw, op).expand(rw)
    };
    Some(rw.replace(op, results))
}

fn lower_access(rw: &mut Rewriter, access: Access) -> Option<Op> {
    let (buffer, value, indices) = (access.memref(rw), access.value(rw), access.indices(rw).expand(rw));
    Some(match (access.is_vector(rw), access.is_write()) {
        (false, false) => memref::Load::create(rw, buffer, &indices).op(),
        (false, true) => memref::Store::create(rw, value, buffer, &indices).op(),
        (true, is_write) => {
            let mut state = OpState::new(rw.context().op_def(if is_write { "vector.store" } else { "vector.load" })?);
            state.set_operands(is_write.then_some(value).into_iter().chain([buffer]).chain(indices).collect());
            state.set_result_types(access.op().result_types(rw));
            rw.create(&state)
        }
    })
}

fn lower_prefetch(rw: &mut Rewriter, op: Prefetch) -> Op {
    let indices = sole_map(rw, op.op()).expand(rw);
    memref::Prefetch::create(rw, op.memref(rw), &indices, op.is_write(rw), op.locality_hint(rw), op.is_data_cache(rw))
        .op()
}

fn lower_dma(rw: &mut Rewriter, op: Op, DmaOperands { buffers, counts }: &DmaOperands) -> Op {
    let expand = |(buffer, indices): &(Value, AppliedMap)| [&[*buffer], &indices.expand(rw)[..]].concat();
    let mut elements: Vec<Vec<Value>> = buffers.iter().map(expand).collect();
    if !op.is::<DmaStart>(rw) {
        return memref::DmaWait::create(rw, elements[0][0], &elements[0][1..], counts[0]).op();
    }
    elements.insert(2, counts[..1].into());
    elements.push(counts[1..].into());
    memref::DmaStart::create(rw, &elements.concat()).op()
}

/// Moves the block of `source`, if it has one, to `target`, and ends it with what `end` creates from the yielded values.
fn move_body(rw: &mut Rewriter, source: Region, target: Region, end: impl FnOnce(&mut Rewriter, &[Value]) -> Op) {
    let Some(block) = source.entry_block(rw) else { return };
    rw.move_block(block, target, None);
    let old = terminator(rw, block);
    rw.focus(old);
    let new = end(rw, &old.operands(rw));
    rw.replace(old, new);
}

fn scf_yield(rw: &mut Rewriter, values: &[Value]) -> Op {
    scf::Yield::create(rw, values).op()
}

fn lower_for(rw: &mut Rewriter, op: For) -> Op {
    let lower = op.lower_bound(rw).expand_extremum(rw, Extremum::Max);
    let upper = op.upper_bound(rw).expand_extremum(rw, Extremum::Min);
    let step = constant_index(rw, op.step(rw));
    let new = scf::For::create(rw, lower, upper, step, &op.inits(rw));
    move_body(rw, op.region(rw), new.region(rw), scf_yield);
    new.op()
}

fn lower_if(rw: &mut Rewriter, op: If) -> Op {
    let (zero, constraints, mut holds) = (constant_index(rw, 0), op.constraints(rw), None);
    for (&constraint, &is_equality) in constraints.results().iter().zip(op.condition(rw).equalities()) {
        let value = crate::affine::expand_expr(rw, constraint, constraints.dims(), constraints.symbols());
        let is_met = compare(rw, if is_equality { CmpIPredicate::Eq } else { CmpIPredicate::Sge }, value, zero);
        holds = Some(holds.map_or(is_met, |earlier| arith::AndI::create(rw, earlier, is_met).result(rw)));
    }
    let holds = holds.unwrap_or_else(|| arith::constant_int(rw, Type::i1(), 1));
    let new = scf::If::create(rw, &op.result_types(rw), holds);
    move_body(rw, op.then_region(rw), new.then_region(rw), scf_yield);
    move_body(rw, op.else_region(rw), new.else_region(rw), scf_yield);
    new.op()
}

fn reductions(ir: &Ir, op: Parallel) -> Option<List<(Reduction, Type)>> {
    let kinds = op.reduction_kinds(ir).into_iter().zip(op.result_types(ir));
    kinds.map(|(kind, ty)| Some((Reduction::of_kind(kind, ty)?, ty))).collect()
}

fn lower_parallel(rw: &mut Rewriter, op: Parallel) -> Option<Op> {
    let (ranges, reductions) = (op.ranges(rw), reductions(rw, op)?);
    let expand = |(lower, upper, _): &(AppliedMap, AppliedMap, _)| {
        (lower.expand_extremum(rw, Extremum::Max), upper.expand_extremum(rw, Extremum::Min))
    };
    let (mut lower, mut upper): (List<_>, List<_>) = ranges.iter().map(expand).unzip();
    let mut steps: List<_> = ranges.iter().map(|&(.., step)| constant_index(rw, step)).collect();
    // An `scf.parallel` has at least one dimension.
    if ranges.is_empty() {
        let [zero, one] = [0, 1].map(|value| constant_index(rw, value));
        [lower, upper, steps] = [zero, one, one].map(|value| List::from_slice(&[value]));
        rw.add_argument(op.body(rw), Type::index(), op.location(rw));
    }
    let inits: List<_> = reductions.iter().map(|&(reduction, ty)| reduction.neutral(rw, ty)).collect();
    let new = scf::Parallel::create(rw, &lower, &upper, &steps, &inits);
    move_body(rw, op.region(rw), new.region(rw), |rw, parts| {
        let reduce = scf::Reduce::create(rw, parts);
        for &(reduction, ty) in &reductions {
            let region = rw.add_region(reduce);
            let block = rw.append_block(region, &[ty, ty]);
            rw.at(InsertionPoint::End(block), |rw| {
                let combined = reduction.combine(rw, block.argument(rw, 0), block.argument(rw, 1));
                scf::ReduceReturn::create(rw, combined);
            });
        }
        reduce.op()
    });
    Some(new.op())
}
