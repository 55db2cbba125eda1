//! The ops that split, join and outline loops.

use terrace_dialects_base::{arith, func};
use terrace_dialects_core::{affine, scf};
use terrace_interfaces::{EffectKind, Folded, all_effects};
use terrace_ir::{
    AffineExpr, Dominance, FunctionType, InsertionPoint, Ir, List, Mapping, Name, Op, Rewriter, Type, TypedOp, Value,
};
use terrace_irdl::Natives;

use super::unroll::{continue_after, known};
use super::{Outcome, State, define_transform};
use crate::transform::{FuseSibling, Outline, Peel};

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, fuse_sibling);
    define_transform(natives, outline);
    define_transform(natives, peel);
}

/// Where the first iteration ends, or the partial last one starts. `None` if it is known that there is no such one.
fn peeling_point(rw: &mut Rewriter, op: scf::For, peels_front: bool) -> Option<Value> {
    let bounds = [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)];
    let [lower, upper, step] = bounds.map(|bound| known(rw, bound).map(i128::from));
    let is_needless = match (lower, upper, step) {
        (Some(lower), Some(upper), Some(step)) if peels_front => upper - lower <= step,
        (Some(lower), Some(upper), Some(step)) => step <= 1 || upper <= lower || (upper - lower) % step == 0,
        _ => !peels_front && step.is_some_and(|step| step <= 1),
    };
    (!is_needless).then_some(())?;
    let is_ordered = lower.zip(upper).is_some();
    let end = if is_ordered { bounds[1] } else { arith::MaxSI::create(rw, bounds[0], bounds[1]).result(rw) };
    let [lower, upper, step] = [0, 1, 2].map(AffineExpr::symbol);
    let point = if peels_front { lower + step } else { upper - (upper - lower) % step };
    let point = affine::folded_expr(rw, point, &[bounds[0], end, bounds[2]].map(Folded::from));
    let point = arith::index_value(rw, point);
    let may_overshoot = peels_front && known(rw, point).zip(known(rw, end)).is_none();
    Some(if may_overshoot { arith::MinSI::create(rw, point, end).result(rw) } else { point })
}

fn peel(op: Peel, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let peels_front = op.peel_front(state.script());
    state.apply_to_each(rw, |state, rw, target| {
        let first = scf::For::wrap(target);
        if !first.step(rw).ty(rw).is_index() || target.attribute(rw, "unsignedCmp").is_some() {
            return Err(state.failure_on(rw, target, "needs a loop with signed bounds of type 'index'"));
        }
        let point = match peeling_point(rw, first, peels_front) {
            Some(point) => point,
            None if !peels_front && !op.fail_if_already_divisible(state.script()) => return Ok([vec![target], vec![]]),
            None => return Err(state.failure_on(rw, target, "finds no iteration to peel")),
        };
        let second = *continue_after(rw, first, point);
        first.set_upper_bound(rw, point);
        Ok(if peels_front { [vec![second], vec![target]] } else { [vec![target], vec![second]] })
    })
}

/// Whether `target` can run inside `source`: their bounds agree, neither writes memory, and no use gets ahead.
fn can_fuse(ir: &Ir, target: scf::For, source: scf::For) -> bool {
    let is_same = |(a, b): (Value, Value)| {
        a == b || a.ty(ir) == b.ty(ir) && known(ir, a).is_some() && known(ir, a) == known(ir, b)
    };
    let only_reads = |op| all_effects(ir, op).is_some_and(|all| all.iter().all(|one| one.kind == EffectKind::Read));
    if target.parent_block(ir) != source.parent_block(ir) || *target == *source {
        return false;
    }
    let (first, last) = if target.is_before(ir, *source) { (*target, *source) } else { (*source, *target) };
    let mut between = std::iter::successors(Some(first), |&op| op.next(ir).filter(|_| op != last));
    let (dominance, captured) = (Dominance::new(), target.region(ir).captured_values(ir));
    let is_outside = |user: Op| !source.contains(ir, user) && dominance.properly_dominates(ir, *source, user);
    target.iter_operands(ir).zip(source.iter_operands(ir)).take(3).all(is_same)
        && target.attribute(ir, "unsignedCmp") == source.attribute(ir, "unsignedCmp")
        && only_reads(*source)
        && only_reads(*target)
        && (all_effects(ir, *target).is_some_and(|all| all.is_empty()) || between.all(only_reads))
        && target.users(ir).all(is_outside)
        && target.init_args(ir).into_iter().chain(captured).all(|used| dominance.value_dominates(ir, used, *source))
}

fn fuse_loops(rw: &mut Rewriter, loops: [scf::For; 2]) -> Op {
    let bounds = [loops[1].lower_bound(rw), loops[1].upper_bound(rw), loops[1].step(rw)];
    let (inits, split) = (loops.map(|op| op.init_args(rw)).concat(), loops[0].result_count(rw));
    let fused = scf::For::build(rw, bounds, &inits, |rw, counter, carried| {
        let (mut mapping, mut yielded) = (Mapping::new(), List::new());
        for (op, carried) in loops.into_iter().zip([&carried[..split], &carried[split..]]) {
            mapping.map(op.induction_variable(rw), counter);
            mapping.map_all(&op.iter_args(rw), carried);
            for inner in op.body(rw).ops_without_terminator(rw).collect::<Vec<_>>() {
                rw.clone_op(inner, &mut mapping);
            }
            yielded.extend(mapping.values(&op.terminator(rw).operands(rw)));
        }
        yielded
    });
    rw.set_attribute(fused, "unsignedCmp", loops[1].attribute(rw, "unsignedCmp"));
    let results = fused.results(rw);
    rw.replace(loops[0], &results[..split]);
    rw.replace(loops[1], &results[split..]);
    *fused
}

fn fuse_sibling(op: FuseSibling, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let (target, source) = (state.single_op(rw, op.target(script))?, state.single_op(rw, op.source(script))?);
    let loops = target.cast(rw).zip(source.cast(rw)).filter(|&(target, source)| can_fuse(rw, target, source));
    let problem = "needs two independent 'scf.for' of one block, with the same bounds, that write no memory";
    let loops = loops.ok_or_else(|| state.failure_on(rw, target, problem))?;
    let fused = state.rewrite(rw, source, |_, rw| Ok(fuse_loops(rw, loops.into())))?;
    state.set_ops(rw, op.fused_loop(script), [fused]);
    Ok(())
}

/// Makes a function of `op` before `neighbour`, and puts a call in the place of `op`.
fn outline_op(rw: &mut Rewriter, op: Op, neighbour: Op, name: &str) -> [Vec<Op>; 2] {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut inputs: Vec<Value> = op.walk(rw).flat_map(|user| user.operands(rw)).collect();
    inputs.retain(|&used| used.defining_op(rw) != Some(op) && !used.is_defined_inside(rw, op) && seen.insert(used));
    let (types, results): (List<Type>, _) = (inputs.iter().map(|input| input.ty(rw)).collect(), op.result_types(rw));
    rw.position_before(neighbour);
    let function = func::Func::build(rw, name, FunctionType::new(&types, &results));
    let (body, mut mapping) = (function.entry_block(rw).expect("it was built with one"), Mapping::new());
    rw.set_insertion_point(InsertionPoint::start(rw, body));
    mapping.map_all(&inputs, &body.arguments(rw));
    let returned = rw.clone_op(op, &mut mapping).results(rw);
    func::Return::create(rw, &returned);
    rw.position_before(op);
    let call = func::Call::create(rw, &results, &inputs, Name::new(name));
    rw.replace(op, call.results(rw));
    [vec![*function], vec![*call]]
}

fn outline(op: Outline, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let base = op.func_name(state.script());
    let mut names = std::iter::once(base.to_owned()).chain((0..).map(|number: u64| format!("{base}_{number}")));
    state.apply_to_each(rw, |state, rw, target| {
        let around = target.enclosing::<func::Func>(rw).filter(|&around| *around != target);
        let around = around.filter(|_| !target.has_trait(rw, terrace_ir::Trait::Terminator));
        let around = around.ok_or_else(|| state.failure_on(rw, target, "needs a loop inside a 'func.func'"))?;
        let name = names.find(|name| around.resolve_name(rw, Name::new(name)).is_none()).unwrap_or_default();
        Ok(outline_op(rw, target, *around, &name))
    })
}
