//! Simplifying constraints without changing what they accept.
//!
//! A shared value means equality, so two constraints that look alike cannot simply be merged. Only stateless ones
//! can, and the first step finds the constraints that may as well be.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{Attribute, Ir, List, Op, OpState, Rewriter, Rewritten, Use, Value};

use crate::irdl::{self, Variadicity, contents, entries, is_stateless};

/// How many instances a parametric constraint is spelt out into.
const MAX_INSTANCES: usize = 16;

/// Optimises the definitions in `root`.
pub fn optimize(rw: &mut Rewriter, root: Op) {
    simplify(rw, root, true);
}

/// Upstream refuses the choices between instances that `distributes` makes.
pub(crate) fn simplify(rw: &mut Rewriter, root: Op, distributes: bool) {
    for definition in root.walk(rw).filter(|&op| irdl::is_definition(rw, op)).collect::<Vec<_>>() {
        let unshared = unshared(rw, definition);
        for op in constraints(rw, definition) {
            if unshared.contains(&op) || is_constant(rw, op.result(rw, 0)) {
                rw.step("make_stateless", |rw| Some(rw.set_attribute(op, irdl::STATELESS, Attribute::unit())));
            }
            rw.focus(op);
            if rw.step("flatten", |rw| flatten(rw, op)).is_none() && distributes {
                rw.step("distribute", |rw| distribute(rw, op));
            }
        }
        merge_stateless(rw, definition);
        erase_unused(rw, definition);
    }
}

/// The constraint ops of a definition, other than named variables, which expressions and formats may refer to.
pub(crate) fn constraints(ir: &Ir, definition: Op) -> Vec<Op> {
    let is_constraint =
        |op: &Op| op.result_count(ir) == 1 && irdl::AttributeType::cast(op.result(ir, 0).ty(ir)).is_some();
    contents(ir, definition)
        .into_iter()
        .filter(|op| is_constraint(op) && op.def(ir).dialect() == "irdl" && !op.is::<irdl::Var>(ir))
        .collect()
}

/// The constraints that are tested once at most for each op, so that they have nothing to be equal to.
pub(crate) fn unshared(ir: &Ir, definition: Op) -> FxHashSet<Op> {
    let has_variadic_region = contents(ir, definition)
        .iter()
        .any(|op| op.cast::<irdl::RegionShape>(ir).is_some_and(|shape| shape.variadic(ir)));
    let is_tested_once = |operand: Use| {
        let user = operand.op();
        match user.result_count(ir) {
            0 => entries(ir, user).get(operand.position()).is_some_and(|entry| entry.1 != Variadicity::Variadic),
            _ if user.is::<irdl::RegionConstraint>(ir) => {
                !has_variadic_region && user.result(ir, 0).single_use(ir).is_some()
            }
            // What a named constraint does with its arguments is its own affair.
            _ => !is_stateless(ir, user) && !user.is::<irdl::Named>(ir),
        }
    };
    constraints(ir, definition)
        .into_iter()
        .filter(|op| op.result(ir, 0).single_use(ir).is_some_and(is_tested_once))
        .collect()
}

/// Whether the constraint accepts exactly one type or attribute. Its operands have been looked at before it.
fn is_constant(ir: &Ir, constraint: Value) -> bool {
    let is_exact = |op: Op| op.is::<irdl::Is>(ir);
    constraint.defining_op(ir).is_some_and(|op| {
        is_exact(op)
            || (op.is::<irdl::Parametric>(ir)
                && op.iter_operands(ir).all(|part| part.defining_op(ir).is_some_and(is_exact)))
    })
}

fn stateless_op(ir: &Ir, constraint: Value) -> Option<Op> {
    constraint.defining_op(ir).filter(|&op| is_stateless(ir, op))
}

/// any_of(a, any_of(b, a)) => any_of(a, b), likewise all_of, which also loses `any`; and any_of(a) => a.
fn flatten(rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
    let is_conjunction = op.is::<irdl::AllOf>(rw);
    if !is_conjunction && !op.is::<irdl::AnyOf>(rw) {
        return None;
    }
    let (old, mut parts, mut seen) = (op.operands(rw), List::new(), FxHashSet::default());
    for &part in &old {
        match stateless_op(rw, part) {
            Some(inner) if inner.def(rw) == op.def(rw) => parts.extend(inner.iter_operands(rw)),
            Some(inner) if is_conjunction && inner.is::<irdl::Any>(rw) => {}
            _ => parts.push(part),
        }
    }
    parts.retain(|part| seen.insert(*part));
    match parts[..] {
        [] if is_stateless(rw, op) => Some(rw.replace(op, old[0])),
        [only] if is_stateless(rw, op) => Some(rw.replace(op, only)),
        _ => (!parts.is_empty() && parts != old).then(|| rw.set_operands(op, &parts)),
    }
}

/// point<any_of(f32, f64)> => any_of(point<f32>, point<f64>), whose choices are compared by address.
fn distribute(rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
    let parametric = op.cast::<irdl::Parametric>(rw)?;
    let mut instances: Vec<List<Value>> = vec![List::new()];
    for part in parametric.args(rw) {
        let choices = stateless_op(rw, part)
            .and_then(|inner| inner.cast::<irdl::AnyOf>(rw))
            .map_or([part][..].into(), |any_of| any_of.args(rw));
        if instances.len() * choices.len() > MAX_INSTANCES || !choices.iter().all(|&choice| is_constant(rw, choice)) {
            return None;
        }
        let extended = |earlier: &List<Value>| {
            choices.iter().map(|&choice| earlier.iter().copied().chain([choice]).collect()).collect::<Vec<_>>()
        };
        instances = instances.iter().flat_map(extended).collect();
    }
    // A format that spells some parameters of a variable takes the others from this op.
    if instances.len() < 2 || (op.operand_count(rw) > 1 && op.users(rw).any(|user| user.is::<irdl::Var>(rw))) {
        return None;
    }
    let create = |parameters: &List<Value>| {
        let mut state = OpState::like(rw, op);
        state.set_operands(parameters.clone());
        state.set_attribute(irdl::STATELESS, Attribute::unit());
        rw.create(&state).result(rw, 0)
    };
    let choices: Vec<Value> = instances.iter().map(create).collect();
    let any_of = irdl::AnyOf::create(rw, &choices);
    rw.set_discardable(any_of, op.discardable(rw));
    Some(rw.replace(op, any_of))
}

fn merge_stateless(rw: &mut Rewriter, definition: Op) {
    let mut first_seen = FxHashMap::default();
    for op in constraints(rw, definition).into_iter().filter(|&op| is_stateless(rw, op)).collect::<Vec<_>>() {
        let kept = *first_seen.entry((op.name(rw), op.operands(rw), op.attributes(rw))).or_insert(op);
        if kept != op {
            rw.step("merge_stateless", |rw| Some(rw.replace(op, kept)));
        }
    }
}

pub(crate) fn erase_unused(rw: &mut Rewriter, definition: Op) {
    for op in constraints(rw, definition).into_iter().rev() {
        if op.is_unused(rw) {
            rw.step("erase_unused", |rw| Some(rw.erase(op)));
        }
    }
}
