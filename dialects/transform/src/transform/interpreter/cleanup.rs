//! The ops that apply patterns and passes.

use terrace_dialects_linalg::linalg;
use terrace_interfaces::{Canonicalize, LoopLike, PatternSet, is_trivially_dead};
use terrace_ir::{Attribute, Ir, Name, Op, Rewriter, Rewritten, Trait, TypedOp};
use terrace_irdl::Natives;
use terrace_passes::{
    FrozenPatterns, GreedyConfig, apply_patterns_greedily, apply_patterns_to_ops, eliminate_common_subexpressions,
    hoist_loop_invariant_code, hoist_loop_invariant_subsets,
};

use super::{Outcome, PatternDescriptor, State, define_transform};
use crate::transform::syntax::operand_index;
use crate::transform::{
    ApplyCse, ApplyDce, ApplyLicm, ApplyPatterns, ApplyRegisteredPass, CanonicalizationPatterns,
    FoldTensorEmptyPatterns, HoistLoopInvariantSubsets, TilingCanonicalizationPatterns,
};

/// How often patterns and CSE may take turns.
const MAX_ROUNDS: usize = 50;

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, apply_patterns);
    define_transform(natives, apply_registered_pass);
    define_transform(natives, |_: ApplyCse, state, rw| inside_each(state, rw, eliminate_common_subexpressions));
    define_transform(natives, |_: ApplyDce, state, rw| inside_each(state, rw, erase_dead_ops));
    define_transform(natives, |_: ApplyLicm, state, rw| on_each_loop(state, rw, hoist_loop_invariant_code));
    define_transform(natives, |_: HoistLoopInvariantSubsets, state, rw| {
        on_each_loop(state, rw, hoist_loop_invariant_subsets)
    });
    natives.model::<dyn PatternDescriptor>(FoldTensorEmptyPatterns::NAME, &fold_tensor_empty);
    natives.model::<dyn PatternDescriptor>(TilingCanonicalizationPatterns::NAME, &tiling_canonicalization);
}

/// Runs `apply` on each target that an earlier run has not erased. It makes its own rewrite steps.
pub(super) fn for_each_target(
    state: &mut State,
    rw: &mut Rewriter,
    mut apply: impl FnMut(&mut State, &mut Rewriter, Op) -> Outcome,
) -> Outcome {
    let targets = state.ops(rw, state.step().operand(state.script(), 0));
    targets.into_iter().try_for_each(|target| if target.is_alive(rw) { apply(state, rw, target) } else { Ok(()) })
}

pub(super) fn inside_each<T>(state: &mut State, rw: &mut Rewriter, apply: fn(&mut Rewriter, Op) -> T) -> Outcome {
    for_each_target(state, rw, |_, rw, target| {
        apply(rw, target);
        Ok(())
    })
}

fn on_each_loop<T>(state: &mut State, rw: &mut Rewriter, apply: fn(&mut Rewriter, Op) -> T) -> Outcome {
    for_each_target(state, rw, |state, rw, target| {
        target.interface::<dyn LoopLike>(rw).ok_or_else(|| state.failure_on(rw, target, "needs a loop"))?;
        apply(rw, target);
        Ok(())
    })
}

fn erase_dead_ops(rw: &mut Rewriter, root: Op) {
    let mut worklist: Vec<Op> = root.walk(rw).skip(1).collect();
    while let Some(op) = worklist.pop() {
        if op.is_alive(rw) && is_trivially_dead(rw, op) {
            let producers = op.walk(rw).flat_map(|user| user.operands(rw)).filter_map(|used| used.defining_op(rw));
            worklist.extend(producers.filter(|&producer| producer != root && root.contains(rw, producer)));
            rw.step_on("erase_dead_op", op, |rw| Some(rw.erase(op)));
        }
    }
}

fn fold_tensor_empty(script: &Ir, op: Op, patterns: &mut PatternSet) {
    let (mut all, is_sparing) = (PatternSet::new(), FoldTensorEmptyPatterns::wrap(op).fold_single_use_only(script));
    linalg::add_empty_tensor_patterns(&mut all);
    for pattern in all.patterns() {
        let (name, pattern) = (pattern.name(), pattern.clone());
        let guarded = move |user: Op, rw: &mut Rewriter| -> Option<Rewritten> {
            let is_shared = || user.iter_operands(rw).next().is_some_and(|empty| empty.single_use(rw).is_none());
            let is_root = pattern.root().is_none_or(|root| root == user.name(rw));
            (is_root && !(is_sparing && is_shared())).then(|| pattern.apply(rw, user))?
        };
        patterns.add(guarded).set_name(name);
    }
}

/// The canonicalizations of linalg, and of the ops that tiling creates.
fn tiling_canonicalization(script: &Ir, _: Op, patterns: &mut PatternSet) {
    const ROOTS: &[(&str, &[&str])] = &[
        ("affine", &["apply", "for", "max", "min"]),
        ("memref", &["subview", "view"]),
        ("scf", &["for", "parallel"]),
        ("tensor", &["cast", "empty", "extract_slice", "insert_slice", "pad"]),
    ];
    let canonicalizations = |dialect: &str, patterns: &mut PatternSet| {
        if let Some(model) = script.context().dialect_interface::<dyn Canonicalize>(Name::new(dialect)) {
            model.populate(patterns);
        }
    };
    canonicalizations("linalg", patterns);
    for &(dialect, ops) in ROOTS {
        let mut all = PatternSet::new();
        canonicalizations(dialect, &mut all);
        let is_listed = |root: Name| root.as_str().split_once('.').is_some_and(|(_, op)| ops.contains(&op));
        for pattern in all.patterns().iter().filter(|pattern| pattern.root().is_some_and(is_listed)) {
            patterns.push(pattern.clone());
        }
    }
}

fn listed_patterns(script: &Ir, op: ApplyPatterns) -> Outcome<FrozenPatterns> {
    let (mut set, mut canonicalizes) = (PatternSet::new(), false);
    for listed in op.patterns(script).ops(script) {
        match listed.interface::<dyn PatternDescriptor>(script) {
            Some(descriptor) => descriptor.populate(script, listed, &mut set),
            None if listed.is::<CanonicalizationPatterns>(script) => canonicalizes = true,
            None => return Err(listed.error(script, "cannot be interpreted yet").into()),
        }
    }
    let patterns = FrozenPatterns::new(&set);
    Ok(if canonicalizes { patterns.with_canonicalization(|_| true) } else { patterns })
}

fn apply_patterns(op: ApplyPatterns, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let [max_iterations, max_rewrites] =
        [op.max_iterations(script), op.max_num_rewrites(script)].map(|limit| usize::try_from(limit).ok());
    let config = GreedyConfig::default().with_max_iterations(max_iterations).with_max_rewrites(max_rewrites);
    let patterns = listed_patterns(script, op)?;
    for_each_target(state, rw, |state, rw, target| {
        for _ in 0..MAX_ROUNDS {
            let outcome = if target.has_trait(rw, Trait::IsolatedFromAbove) {
                apply_patterns_greedily(rw, target, &patterns, &config)?
            } else {
                let nested: Vec<Op> = target.post_order(rw).into_iter().filter(|&inner| inner != target).collect();
                apply_patterns_to_ops(rw, &nested, &patterns, &config)?
            };
            let revision = rw.revision();
            if !outcome.converged() {
                break;
            } else if op.apply_cse(script) && target.is_alive(rw) {
                eliminate_common_subexpressions(rw, target);
            }
            if rw.revision() == revision {
                return Ok(());
            }
        }
        Err(state.failure("did not reach a fixed point within its limits"))
    })
}

/// An option's value as the command line has it.
fn spell(value: Attribute, operands: &[Vec<Attribute>]) -> String {
    let join =
        |items: &[Attribute], operands| items.iter().map(|&item| spell(item, operands)).collect::<Vec<_>>().join(",");
    if let Some(params) = operand_index(value).and_then(|index| operands.get(index)) {
        return join(params, &[]);
    }
    let plain = value.as_str().map(str::to_owned).or_else(|| value.as_bool().map(|flag| flag.to_string()));
    let plain = plain.or_else(|| value.as_i64().map(|number| number.to_string()));
    plain.or_else(|| Some(join(value.as_array()?, operands))).unwrap_or_else(|| value.to_string())
}

fn apply_registered_pass(op: ApplyRegisteredPass, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let operands: Vec<_> = op.dynamic_options(script).into_iter().map(|param| state.params(param)).collect();
    let options =
        op.options(script).entries().iter().map(|&(name, value)| format!("{name}={}", spell(value, &operands)));
    let (name, options) = (op.pass_name(script), options.collect::<Vec<_>>().join(" "));
    for_each_target(state, rw, |state, rw, target| {
        (state.run_pass)(rw, target, name, &options).map_err(|cause| {
            let error = state.error(format_args!("failed to run '{name}': {}", cause.message()));
            error.with_note(cause.location(), "at this op").into()
        })
    })?;
    state.bind(&[op.result(script)], [state.contents(rw, op.target(script))]);
    Ok(())
}
