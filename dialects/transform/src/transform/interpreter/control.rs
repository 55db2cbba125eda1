//! The ops that run other steps.

use terrace_ir::{Attribute, Block, Op, Rewriter};
use terrace_irdl::Natives;

use super::state::Contents;
use super::{Failure, Member, Outcome, State, define_transform};
use crate::transform::{
    Alternatives, CollectMatching, FailurePropagationMode, Foreach, ForeachMatch, Include, NamedSequence, Sequence,
};

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, alternatives);
    define_transform(natives, collect_matching);
    define_transform(natives, foreach);
    define_transform(natives, foreach_match);
    define_transform(natives, include);
    define_transform(natives, sequence);
}

fn body_of(state: &State, op: Op) -> Outcome<Block> {
    let body = op.region(state.script(), 0).entry_block(state.script());
    Ok(body.ok_or_else(|| state.error("runs a sequence that has no body"))?)
}

fn callee(state: &State, op: Op, name: Attribute) -> Outcome<Block> {
    let sequence = NamedSequence::resolve(state.script(), op, name);
    body_of(state, *sequence.ok_or_else(|| state.error(format_args!("finds no named sequence {name}")))?)
}

/// The operands of `op`, or else the root of the payload.
fn operands_or_root(state: &State, rw: &mut Rewriter, op: Op) -> Vec<Contents> {
    match op.operand_count(state.script()) {
        0 => vec![Contents::new(rw, vec![Member::Op(state.root())])],
        _ => state.operands(rw, op),
    }
}

/// Turns a silenceable failure into `None`.
fn silenced<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(Failure::Silenceable(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// What several runs of a block have yielded, joined for each position.
struct Gathered(Vec<Vec<Member>>);

impl Gathered {
    fn new(count: usize) -> Self {
        Self(vec![Vec::new(); count])
    }

    fn add(&mut self, yielded: Vec<Contents>) {
        self.0.iter_mut().zip(yielded).for_each(|(all, more)| all.extend(more.members));
    }

    fn finish(self, state: &mut State, rw: &mut Rewriter, results: &[terrace_ir::Value]) {
        results.iter().zip(self.0).for_each(|(&result, members)| state.set(rw, result, members));
    }
}

fn sequence(op: Sequence, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, body, arguments) = (state.script(), body_of(state, *op)?, operands_or_root(state, rw, *op));
    if arguments.len() != body.argument_count(script) {
        return Err(state.error("needs an operand for each argument of its block").into());
    }
    let suppresses = op.failure_propagation_mode(script) == FailurePropagationMode::Suppress;
    let yielded = state.run_block(rw, body, arguments, suppresses)?;
    state.bind(&op.results(script), yielded);
    Ok(())
}

fn include(op: Include, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let (body, arguments) = (callee(state, *op, op.target(script))?, state.operands(rw, *op));
    let suppresses = op.failure_propagation_mode(script) == FailurePropagationMode::Suppress;
    let yielded = state.run_block(rw, body, arguments, suppresses)?;
    state.bind(&op.results(script), yielded);
    Ok(())
}

fn alternatives(op: Alternatives, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    for body in op.regions(script).into_iter().filter_map(|region| region.entry_block(script)) {
        let (arguments, transaction) = (operands_or_root(state, rw, *op), rw.begin());
        match state.run_block(rw, body, arguments, false) {
            Ok(yielded) => {
                rw.commit(transaction);
                state.bind(&op.results(script), yielded);
                return Ok(());
            }
            failed => {
                rw.roll_back(transaction);
                silenced(failed)?;
            }
        }
    }
    Err(state.failure("has no alternative that succeeds"))
}

fn foreach(op: Foreach, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, body, targets) = (state.script(), body_of(state, *op)?, state.operands(rw, *op));
    let lengths = targets.iter().map(|target| target.members.len());
    let (shortest, longest) = (lengths.clone().min().unwrap_or(0), lengths.max().unwrap_or(0));
    if shortest != longest && !op.with_zip_shortest(script) {
        return Err(state.failure(format_args!("zips handles of {shortest} and of {longest} members")));
    }
    let mut gathered = Gathered::new(op.result_count(script));
    for position in 0..shortest {
        let arguments = targets.iter().map(|target| target.part(&target.members[position..=position])).collect();
        gathered.add(state.run_block(rw, body, arguments, false)?);
    }
    gathered.finish(state, rw, &op.results(script));
    Ok(())
}

fn collect_matching(op: CollectMatching, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let (matcher, mut gathered) = (callee(state, *op, op.matcher(script))?, Gathered::new(op.result_count(script)));
    for root in state.ops(rw, op.root(script)) {
        for candidate in if root.is_alive(rw) { root.post_order(rw) } else { Vec::new() } {
            let arguments = vec![Contents::new(rw, vec![Member::Op(candidate)])];
            gathered.add(silenced(state.run_block(rw, matcher, arguments, false))?.unwrap_or_default());
        }
    }
    gathered.finish(state, rw, &op.results(script));
    Ok(())
}

fn foreach_match(op: ForeachMatch, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let pair = |(&matcher, &action)| Ok((callee(state, *op, matcher)?, callee(state, *op, action)?));
    let rules = op.matchers(script).iter().zip(op.actions(script)).map(pair).collect::<Outcome<Vec<_>>>()?;
    let (roots, mut outcome) = (state.ops(rw, op.root(script)), Ok(()));
    let mut gathered = Gathered::new(op.result_count(script) - 1);
    // As upstream does, only `restrict_root` offers a root itself to the matchers.
    let within =
        |&root: &Op| root.post_order(rw).into_iter().filter(move |&inner| inner != root || op.restrict_root(script));
    for candidate in roots.iter().flat_map(within).collect::<Vec<_>>() {
        match silenceable_apart(first_action(state, rw, op, &rules, candidate))? {
            Ok(yielded) => gathered.add(yielded),
            Err(failure) => outcome = outcome.and(Err(failure)),
        }
    }
    state.set_ops(rw, op.updated(script), roots);
    gathered.finish(state, rw, &op.forwarded_outputs(script));
    outcome
}

/// Keeps a silenceable failure for later, and passes a definite one on.
fn silenceable_apart<T>(outcome: Outcome<T>) -> Outcome<Outcome<T>> {
    if let Err(definite @ Failure::Definite(_)) = outcome { Err(definite) } else { Ok(outcome) }
}

/// Runs the action of the first matcher that accepts `candidate`, and gives what it yields.
fn first_action(
    state: &mut State,
    rw: &mut Rewriter,
    op: ForeachMatch,
    rules: &[(Block, Block)],
    candidate: Op,
) -> Outcome<Vec<Contents>> {
    let script = state.script();
    for &(matcher, action) in if candidate.is_alive(rw) { rules } else { &[] } {
        let mut arguments = vec![Contents::new(rw, vec![Member::Op(candidate)])];
        arguments.extend(op.forwarded_inputs(script).into_iter().map(|input| state.contents(rw, input)));
        let Some(found) = silenced(state.run_block(rw, matcher, arguments, false))? else { continue };
        let yielded = state.run_block(rw, action, found, false)?;
        if !op.flatten_results(script) && yielded.iter().any(|handle| handle.members.len() != 1) {
            return Err(state.error("needs 'flatten_results' for an action that yields more or less than one").into());
        }
        return Ok(yielded);
    }
    Ok(Vec::new())
}
