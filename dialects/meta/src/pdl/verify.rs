//! The checks that the definitions cannot express.

use rustc_hash::FxHashSet;
use terrace_interfaces::InferType;
use terrace_ir::{Arity, Diagnostic, Ir, Op, OpDef, Value};
use terrace_irdl::Natives;

use super::entity::element_of;
use super::{
    ApplyNativeConstraint, ApplyNativeRewrite, Kind, Operands, Operation, Pattern, Range, Replace, Results, Rewrite,
    SingleAttribute, SingleOperand, SingleResult, SingleType, Types,
};

type Checked = Result<(), Diagnostic>;

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_attribute", verify_attribute);
    natives.verifier("verify_is_bound", verify_is_bound);
    natives.verifier("verify_native_constraint", verify_native_constraint);
    natives.verifier("verify_operation", verify_operation);
    natives.verifier("verify_pattern", verify_pattern);
    natives.verifier("verify_range", verify_range);
    natives.verifier("verify_replace", verify_replace);
    natives.verifier("verify_results", verify_results);
    natives.verifier("verify_rewrite", verify_rewrite);
    natives.verifier("verify_type", verify_type);
}

fn require(holds: bool, op: Op, ir: &Ir, otherwise: &str) -> Checked {
    if holds { Ok(()) } else { Err(op.error(ir, otherwise)) }
}

fn is_in_rewrite(ir: &Ir, op: Op) -> bool {
    op.parent_op(ir).is_some_and(|parent| parent.is::<Rewrite>(ir))
}

fn is_in_matcher(ir: &Ir, op: Op) -> bool {
    op.parent_op(ir).is_some_and(|parent| parent.is::<Pattern>(ir))
}

fn selects_results(ir: &Ir, op: Op) -> bool {
    op.is::<SingleResult>(ir) || op.is::<Results>(ir)
}

fn matches_values(ir: &Ir, op: Op) -> bool {
    op.is::<SingleOperand>(ir) || op.is::<Operands>(ir) || op.is::<Operation>(ir)
}

/// Taking the results of an op binds nothing, unless those are used in turn.
fn verify_is_bound(op: Op, ir: &Ir) -> Checked {
    let is_bound = || op.users(ir).any(|user| !selects_results(ir, user) || !user.is_unused(ir));
    require(!is_in_matcher(ir, op) || is_bound(), op, ir, "expected a bindable user in the matcher of a 'pdl.pattern'")
}

fn verify_type(op: Op, ir: &Ir) -> Checked {
    if op.property(ir, 0).is_some() { Ok(()) } else { verify_is_bound(op, ir) }
}

fn verify_attribute(op: SingleAttribute, ir: &Ir) -> Checked {
    if op.value(ir).is_some() {
        return require(op.value_type(ir).is_none(), *op, ir, "expected a type or a value, but has both");
    }
    require(!is_in_rewrite(ir, *op), *op, ir, "expected a constant value inside a 'pdl.rewrite'")?;
    verify_is_bound(*op, ir)
}

fn verify_native_constraint(op: ApplyNativeConstraint, ir: &Ir) -> Checked {
    require(!op.result_types(ir).contains(&Kind::Op.handle_type()), *op, ir, "cannot return an operation")
}

fn verify_range(op: Range, ir: &Ir) -> Checked {
    let element = element_of(op.result_types(ir)[0]);
    match op.operand_types(ir).into_iter().map(element_of).find(|&member| member != element) {
        Some(other) => {
            Err(op.error(ir, format!("expected members of type '{element}', but has one of type '{other}'")))
        }
        None => Ok(()),
    }
}

fn verify_replace(op: Replace, ir: &Ir) -> Checked {
    let has_both = op.repl_operation(ir).is_some() && !op.repl_values(ir).is_empty();
    require(!has_both, *op, ir, "expected a replacement operation or replacement values, but has both")
}

fn verify_results(op: Results, ir: &Ir) -> Checked {
    let is_range = op.val(ir).ty(ir) == Kind::Values.handle_type();
    require(
        is_range || op.attribute(ir, "index").is_some(),
        *op,
        ir,
        "must give '!pdl.range<value>' if it has no index",
    )
}

fn verify_rewrite(op: Rewrite, ir: &Ir) -> Checked {
    let has_body = !op.body_region(ir).is_empty(ir);
    if op.attribute(ir, "name").is_some() {
        return require(!has_body, *op, ir, "cannot have both a region and a native function");
    }
    require(has_body, *op, ir, "expected a region or the name of a native function")?;
    require(op.external_args(ir).is_empty(), *op, ir, "can have arguments only for a native function")
}

fn verify_operation(op: Operation, ir: &Ir) -> Checked {
    if !is_in_rewrite(ir, *op) {
        return verify_is_bound(*op, ir);
    }
    let name = op.op_name(ir).ok_or_else(|| op.error(ir, "must have an operation name inside a 'pdl.rewrite'"))?;
    match ir.context().op_def(name) {
        Some(def) if ir.context().op_interface::<dyn InferType>(def).is_none() && replaced_by(ir, op).is_none() => {
            verify_known_result_types(op, def, ir)
        }
        _ => Ok(()),
    }
}

/// The handle of an earlier op that the new op `op` replaces, and can so take its result types from.
pub(super) fn replaced_by(ir: &Ir, op: Operation) -> Option<Value> {
    let is_earlier = |old: Op| old.parent_block(ir) != op.parent_block(ir) || old.is_before(ir, *op);
    let replacements = op.users(ir).filter_map(|user| user.cast::<Replace>(ir));
    let mut replaced = replacements.map(|replace| replace.op_value(ir));
    replaced.find(|&old| old != op.result(ir, 0) && old.defining_op(ir).is_some_and(is_earlier))
}

fn verify_known_result_types(op: Operation, def: &OpDef, ir: &Ir) -> Checked {
    let error = || op.error(ir, "must have inferable or constrained result types inside a 'pdl.rewrite'");
    let types = op.type_values(ir);
    if types.is_empty() && !def.results().is_empty() && def.results().iter().all(|group| group.arity() == Arity::One) {
        return Err(error().with_note(op.location(ir), format!("'{}' does not infer its result types", def.name())));
    }
    let is_known = |source: Op| {
        let constrains = |user: Op| user.parent_block(ir) != op.parent_block(ir) && matches_values(ir, user);
        let is_plain = source.is::<SingleType>(ir) || source.is::<Types>(ir);
        source.is::<ApplyNativeRewrite>(ir)
            || source.is::<ApplyNativeConstraint>(ir)
            || source.is::<Range>(ir)
            || is_plain && (source.property(ir, 0).is_some() || source.users(ir).any(constrains))
    };
    match types.iter().position(|handle| !handle.defining_op(ir).is_some_and(is_known)) {
        Some(position) => {
            Err(error().with_note(op.location(ir), format!("nothing constrains result type #{position}")))
        }
        None => Ok(()),
    }
}

fn verify_pattern(op: Pattern, ir: &Ir) -> Checked {
    let body = op.body_region(ir);
    let is_ended = body.ops(ir).last().is_some_and(|last| last.is::<Rewrite>(ir));
    require(is_ended, *op, ir, "expected its body to end with a 'pdl.rewrite'")?;
    if let Some(foreign) = body.walk(ir).find(|inner| inner.def(ir).dialect() != "pdl") {
        let error = op.error(ir, "expected only 'pdl' operations in its body");
        return Err(error.with_note(foreign.location(ir), "this one is of another dialect"));
    }
    require(body.ops(ir).any(|inner| inner.is::<Operation>(ir)), *op, ir, "must contain at least one 'pdl.operation'")?;

    let feeds_rewrite = |part: &Op| part.users(ir).any(|user| user.is::<Rewrite>(ir) || is_in_rewrite(ir, user));
    let mut needed =
        body.ops(ir).filter(|&part| matches_values(ir, part) || selects_results(ir, part)).filter(feeds_rewrite);
    let connected = needed.next().map(|first| connected_to(ir, first)).unwrap_or_default();
    needed.find(|part| !connected.contains(part)).map_or(Ok(()), |stray| {
        let error = op.error(ir, "the operations must form a connected component");
        Err(error.with_note(stray.location(ir), "this is not connected to the rest"))
    })
}

fn connected_to(ir: &Ir, first: Op) -> FxHashSet<Op> {
    let (mut connected, mut pending) = (FxHashSet::default(), vec![first]);
    while let Some(op) = pending.pop() {
        if is_in_matcher(ir, op) && !op.is::<Rewrite>(ir) && connected.insert(op) {
            let sources = match op.cast::<Operation>(ir) {
                Some(operation) => operation.operand_values(ir),
                None if selects_results(ir, op) => op.operands(ir),
                None => Default::default(),
            };
            pending.extend(sources.into_iter().filter_map(|source| source.defining_op(ir)).chain(op.users(ir)));
        }
    }
    connected
}
