//! What the definitions cannot declare. The values that flow between regions are checked by `RegionBranch`.

use rustc_hash::FxHashSet;
use terrace_interfaces::ParallelCombining;
use terrace_interfaces::constant_int;
use terrace_ir::{AttributeKind, Diagnostic, Ir, List, Op, Region, Type, TypedOp};
use terrace_irdl::Natives;

use super::access::terminator_of;
use super::{Condition, For, Forall, If, InParallel, IndexSwitch, Parallel, Reduce, ReduceReturn, While, Yield};

type Verdict = Result<(), Diagnostic>;

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_for", verify_for);
    natives.verifier("verify_if", verify_if);
    natives.verifier("verify_while", verify_while);
    natives.verifier("verify_index_switch", verify_index_switch);
    natives.verifier("verify_parallel", verify_parallel);
    natives.verifier("verify_reduce", verify_reduce);
    natives.verifier("verify_forall", verify_forall);
    natives.verifier("verify_in_parallel", verify_in_parallel);
}

fn spell(types: &[Type]) -> String {
    format!("({})", types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
}

/// Fails unless the arguments of `region` have the types `expected`, which `roles` explains.
fn check_arguments(ir: &Ir, op: Op, region: Region, expected: &[Type], roles: &str) -> Verdict {
    let found: List<Type> = region.arguments(ir).iter().map(|argument| argument.ty(ir)).collect();
    if found[..] == *expected {
        return Ok(());
    }
    let (number, expected, found) = (region.position(ir), spell(expected), spell(&found));
    Err(op.error(ir, format!("expects region #{number} to take {roles} {expected}, but it takes {found}")))
}

fn expect_terminator<T: TypedOp>(ir: &Ir, op: Op, region: Region) -> Result<T, Diagnostic> {
    let last = terminator_of(ir, region);
    last.cast::<T>(ir).ok_or_else(|| {
        let error = op.error(ir, format!("expects region #{} to end with '{}'", region.position(ir), T::NAME));
        error.with_note(last.location(ir), format_args!("it ends with '{}'", last.name(ir)))
    })
}

fn verify_for(op: For, ir: &Ir) -> Verdict {
    let mut expected = op.result_types(ir);
    expected.insert(0, op.lower_bound(ir).ty(ir));
    check_arguments(ir, *op, op.region(ir), &expected, "the induction variable and the carried values")
}

fn verify_if(op: If, ir: &Ir) -> Verdict {
    if op.result_count(ir) > 0 && op.else_region(ir).is_empty(ir) {
        return Err(op.error(ir, "must have an else block if defining values"));
    }
    Ok(())
}

fn verify_while(op: While, ir: &Ir) -> Verdict {
    expect_terminator::<Condition>(ir, *op, op.before(ir))?;
    expect_terminator::<Yield>(ir, *op, op.after(ir)).map(drop)
}

fn verify_index_switch(op: IndexSwitch, ir: &Ir) -> Verdict {
    let (cases, region_count) = (op.cases(ir), op.region_count(ir) - 1);
    if cases.len() != region_count {
        return Err(op.error(ir, format!("has {region_count} case regions but {} case values", cases.len())));
    }
    let mut seen = FxHashSet::default();
    match cases.iter().find(|&case| !seen.insert(case)) {
        Some(case) => Err(op.error(ir, format!("has duplicate case value: {case}"))),
        None => Ok(()),
    }
}

fn verify_parallel(op: Parallel, ir: &Ir) -> Verdict {
    let steps = op.step(ir);
    if let Some(step) = steps.iter().filter_map(|&step| constant_int(ir, step)).find(|&step| step <= 0) {
        return Err(op.error(ir, format!("constant step operand must be positive, but is {step}")));
    }
    check_arguments(ir, *op, op.region(ir), &vec![Type::index(); steps.len()], "an induction variable for each step")?;
    let (reduce, results) = (op.terminator(ir), op.result_types(ir));
    if reduce.operand_types(ir) != results {
        let (reduced, results) = (spell(&reduce.operand_types(ir)), spell(&results));
        return Err(reduce.error(ir, format!("reduces {reduced}, but the loop's results are {results}")));
    }
    Ok(())
}

fn verify_reduce(op: Reduce, ir: &Ir) -> Verdict {
    let (types, regions) = (op.operand_types(ir), op.reductions(ir));
    if types.len() != regions.len() {
        return Err(op.error(ir, format!("has {} operands, but {} reduction regions", types.len(), regions.len())));
    }
    for (ty, region) in types.into_iter().zip(regions) {
        check_arguments(ir, *op, region, &[ty, ty], "two values of the reduced type")?;
        let end = expect_terminator::<ReduceReturn>(ir, *op, region)?;
        let returned = end.result(ir).ty(ir);
        if returned != ty {
            return Err(end.error(ir, format!("must return the reduced type '{ty}', but returns '{returned}'")));
        }
    }
    Ok(())
}

fn verify_forall(op: Forall, ir: &Ir) -> Verdict {
    let expected: List<Type> = std::iter::repeat_n(Type::index(), op.rank(ir)).chain(op.result_types(ir)).collect();
    check_arguments(ir, *op, op.region(ir), &expected, "the induction variables and the shared outputs")?;
    let mapping = op.mapping(ir).unwrap_or_default();
    let is_of_a_dialect =
        |kind: &AttributeKind| matches!(kind, AttributeKind::Opaque { .. } | AttributeKind::Dialect { .. });
    if let Some(other) = mapping.iter().find(|entry| !is_of_a_dialect(entry.kind())) {
        return Err(op.error(ir, format!("expects 'mapping' to hold device mapping attributes, but it has {other}")));
    }
    // One more entry may mask the devices that take part.
    if !mapping.is_empty() && !(op.rank(ir)..=op.rank(ir) + 1).contains(&mapping.len()) {
        return Err(op.error(ir, format!("has {} dimensions, but a mapping for {}", op.rank(ir), mapping.len())));
    }
    Ok(())
}

fn verify_in_parallel(op: InParallel, ir: &Ir) -> Verdict {
    let Some(forall) = op.parent_op(ir).and_then(|parent| parent.cast::<Forall>(ir)) else { return Ok(()) };
    for write in op.body(ir).ops(ir) {
        let Some(model) = write.interface::<dyn ParallelCombining>(ir) else {
            let error =
                op.error(ir, "may only hold ops that combine in parallel, such as 'tensor.parallel_insert_slice'");
            return Err(error.with_note(write.location(ir), format_args!("it holds '{}'", write.name(ir))));
        };
        if model.updated_range(ir, write).any(|at| write.operand(ir, at).defining_block(ir) != Some(forall.body(ir))) {
            return Err(write.error(ir, "may only insert into a shared output of the enclosing 'scf.forall'"));
        }
    }
    Ok(())
}
