//! The handles of a running script, and the running of its steps.

use std::any::Any;
use std::fmt::Display;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{Attribute, Block, Diagnostic, Ir, Location, Op, Rewriter, Type, Value};

use super::tracker::{Member, Time, Tracker};
use super::{Failure, Outcome, Transform};
use crate::transform::kinds::consumed_operands;
use crate::transform::{AffineMapParamType, HandleKind, OperationType, ParamType, TypeParamType, Yield};

/// How deeply blocks and calls of a script may nest.
const MAX_DEPTH: usize = 64;

/// Runs the pass of a name, with options, on an op.
pub(super) type RunPass<'a> = &'a mut dyn FnMut(&mut Rewriter, Op, &str, &str) -> Result<(), Diagnostic>;

/// What a handle holds.
#[derive(Clone, Default)]
pub(super) struct Contents {
    pub members: Vec<Member>,
    /// When the members were known to be valid.
    pub since: Time,
    consumer: Option<Location>,
    data: Option<Rc<dyn Any>>,
}

impl Contents {
    pub fn new(rw: &mut Rewriter, members: Vec<Member>) -> Self {
        Self { members, since: tracker(rw).0.now(), ..Self::default() }
    }

    /// A handle to some of the same members, which is valid for as long as those are.
    pub fn part(&self, members: &[Member]) -> Self {
        Self { members: members.to_vec(), since: self.since, consumer: None, data: self.data.clone() }
    }
}

fn tracker<'a>(rw: &'a mut Rewriter) -> (&'a mut Tracker, &'a Ir) {
    rw.listener_with_ir().expect("the interpreter listens while it runs")
}

type ApplyToNumbered<'f, 'a> = dyn FnMut(&mut State<'a>, &mut Rewriter, usize, Op) -> Outcome<Vec<Vec<Op>>> + 'f;

/// A running script. Handles are values of [`State::script`], and their members are in the rewriter's IR.
pub struct State<'a> {
    script: &'a Ir,
    root: Op,
    pub(super) run_pass: RunPass<'a>,
    handles: FxHashMap<Value, Contents>,
    /// The steps that are running, outermost first.
    steps: Vec<Op>,
}

impl<'a> State<'a> {
    pub(super) fn new(script: &'a Ir, root: Op, run_pass: RunPass<'a>) -> Self {
        Self { script, root, run_pass, handles: FxHashMap::default(), steps: Vec::new() }
    }

    /// The transform ops. They are a copy, so no change to the payload disturbs them.
    pub fn script(&self) -> &'a Ir {
        self.script
    }

    /// The op that holds the whole payload.
    pub fn root(&self) -> Op {
        self.root
    }

    /// What `handle` points to now. Members that were erased without an heir are left out.
    pub fn members(&self, rw: &mut Rewriter, handle: Value) -> Vec<Member> {
        let ((tracker, ir), Some(contents)) = (tracker(rw), self.handles.get(&handle)) else { return Vec::new() };
        contents.members.iter().filter_map(|&member| tracker.follow(ir, member, contents.since).0).collect()
    }

    /// The ops that `handle` points to.
    pub fn ops(&self, rw: &mut Rewriter, handle: Value) -> Vec<Op> {
        let op = |member| if let Member::Op(op) = member { Some(op) } else { None };
        self.members(rw, handle).into_iter().filter_map(op).collect()
    }

    /// The op that `handle` points to. More or fewer are a silenceable failure.
    pub fn single_op(&self, rw: &mut Rewriter, handle: Value) -> Outcome<Op> {
        match self.ops(rw, handle)[..] {
            [op] => Ok(op),
            ref ops => Err(self.failure(format_args!("needs a handle to one op, but got one to {}", ops.len()))),
        }
    }

    /// The values that `handle` points to.
    pub fn values(&self, rw: &mut Rewriter, handle: Value) -> Vec<Value> {
        let value = |member| if let Member::Value(value) = member { Some(value) } else { None };
        self.members(rw, handle).into_iter().filter_map(value).collect()
    }

    /// The parameters that `handle` holds.
    pub fn params(&self, handle: Value) -> Vec<Attribute> {
        let members = self.handles.get(&handle).map_or(&[][..], |contents| &contents.members);
        members
            .iter()
            .filter_map(|&member| if let Member::Param(param) = member { Some(param) } else { None })
            .collect()
    }

    /// Makes `handle` point to `members`.
    pub fn set(&mut self, rw: &mut Rewriter, handle: Value, members: impl IntoIterator<Item = Member>) {
        let data = self.handles.remove(&handle).and_then(|old| old.data);
        self.handles.insert(handle, Contents { data, ..Contents::new(rw, members.into_iter().collect()) });
    }

    /// Makes `handle` point to `ops`.
    pub fn set_ops(&mut self, rw: &mut Rewriter, handle: Value, ops: impl IntoIterator<Item = Op>) {
        self.set(rw, handle, ops.into_iter().map(Member::Op));
    }

    /// Keeps `data` on `handle`. It goes along through casts, splits, block arguments and yields.
    pub fn set_data(&mut self, handle: Value, data: impl Any) {
        self.handles.entry(handle).or_default().data = Some(Rc::new(data));
    }

    /// The data on `handle`, if it is a `T`.
    pub fn data<T: Any>(&self, handle: Value) -> Option<&T> {
        self.handles.get(&handle)?.data.as_ref()?.downcast_ref()
    }

    /// An error at the running step.
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.step().error(self.script, message)
    }

    /// A silenceable failure of the running step.
    pub fn failure(&self, message: impl Display) -> Failure {
        Failure::Silenceable(self.error(message))
    }

    /// A silenceable failure of the running step, with a note at `target`.
    pub fn failure_on(&self, payload: &Ir, target: Op, message: impl Display) -> Failure {
        let note = format!("when applied to this '{}'", target.name(payload));
        Failure::Silenceable(self.error(message).with_note(target.location(payload), note))
    }

    /// A silenceable failure of the running step, because of `cause`, an error in the payload.
    pub fn refusal(&self, cause: Diagnostic) -> Failure {
        let error = self.error(format_args!("does not apply: {}", cause.message()));
        Failure::Silenceable(error.with_note(cause.location(), "at this op"))
    }

    /// Runs `apply` on each op of the step's first operand, as a rewrite of its own. It gives a list for each of the
    /// step's results, which get those lists joined. A silenceable failure on one op does not keep it from the others.
    pub fn apply_to_each<const RESULTS: usize>(
        &mut self,
        rw: &mut Rewriter,
        mut apply: impl FnMut(&mut Self, &mut Rewriter, Op) -> Outcome<[Vec<Op>; RESULTS]>,
    ) -> Outcome {
        self.apply_to_numbered(rw, &mut |state, rw, _, target| apply(state, rw, target).map(Vec::from))
    }

    /// Like [`State::apply_to_each`], for any number of results. `apply` also gets the op's position in the handle.
    pub fn apply_to_numbered(&mut self, rw: &mut Rewriter, apply: &mut ApplyToNumbered<'_, 'a>) -> Outcome {
        let (step, script, mut outcome) = (self.step(), self.script, Ok(()));
        let mut results = vec![Vec::new(); step.result_count(script)];
        for (number, target) in self.ops(rw, step.operand(script, 0)).into_iter().enumerate() {
            if !target.is_alive(rw) {
                return Err(self.error("erased one of its targets while it transformed an earlier one").into());
            }
            match self.rewrite(rw, target, |state, rw| apply(state, rw, number, target)) {
                Ok(lists) => results.iter_mut().zip(lists).for_each(|(result, list)| result.extend(list)),
                Err(failure @ Failure::Silenceable(_)) => outcome = outcome.and(Err(failure)),
                Err(definite) => return Err(definite),
            }
        }
        step.iter_results(script).zip(results).for_each(|(result, ops)| self.set_ops(rw, result, ops));
        outcome
    }

    /// Runs `change` as one rewrite of `target`, from an insertion point before it.
    pub fn rewrite<T>(
        &mut self,
        rw: &mut Rewriter,
        target: Op,
        change: impl FnOnce(&mut Self, &mut Rewriter) -> Outcome<T>,
    ) -> Outcome<T> {
        let (name, mut failure) = (self.step().name(self.script).as_str(), None);
        if target.parent_block(rw).is_some() {
            rw.focus(target);
        }
        let done = rw.step_on(name, target, |rw| change(self, rw).map_err(|error| failure = Some(error)).ok());
        rw.set_insertion_point(None);
        done.ok_or_else(|| failure.unwrap_or_else(|| self.failure("is blocked by the rule for an attribute")))
    }

    pub(super) fn step(&self) -> Op {
        *self.steps.last().expect("a step is running")
    }

    /// A new handle to what `handle` points to, with its data.
    pub(super) fn contents(&self, rw: &mut Rewriter, handle: Value) -> Contents {
        let (members, data) = (self.members(rw, handle), self.handles.get(&handle).and_then(|old| old.data.clone()));
        Contents { data, ..Contents::new(rw, members) }
    }

    pub(super) fn operands(&self, rw: &mut Rewriter, op: Op) -> Vec<Contents> {
        op.iter_operands(self.script).map(|operand| self.contents(rw, operand)).collect()
    }

    pub(super) fn bind(&mut self, handles: &[Value], contents: impl IntoIterator<Item = Contents>) {
        self.handles.extend(handles.iter().copied().zip(contents));
    }

    /// Runs the steps of `block`, and gives what it yields.
    pub(super) fn run_block(
        &mut self,
        rw: &mut Rewriter,
        block: Block,
        arguments: Vec<Contents>,
        suppresses: bool,
    ) -> Outcome<Vec<Contents>> {
        let (script, handles) = (self.script, block.arguments(self.script));
        if self.steps.len() >= MAX_DEPTH {
            return Err(self.error(format_args!("is nested more than {MAX_DEPTH} levels deep")).into());
        }
        if self.steps.iter().any(|step| step.parent_block(script) == Some(block)) {
            return Err(self.error("calls a sequence that is already running").into());
        }
        self.bind(&handles, arguments);
        handles.iter().try_for_each(|&handle| self.check_type(rw, handle).map_err(Failure::Silenceable))?;
        for step in block.ops(script) {
            step.iter_operands(script).try_for_each(|handle| self.check_use(rw, step, handle))?;
            if step.is::<Yield>(script) {
                return Ok(self.operands(rw, step));
            }
            self.steps.push(step);
            let outcome = self.run_step(rw, step);
            self.steps.pop();
            if !(suppresses && matches!(outcome, Err(Failure::Silenceable(_)))) {
                outcome?;
            }
        }
        Ok(Vec::new())
    }

    fn run_step(&mut self, rw: &mut Rewriter, step: Op) -> Outcome {
        let (script, results) = (self.script, step.results(self.script));
        let model = step.interface::<dyn Transform>(script).ok_or_else(|| self.error("cannot be interpreted yet"))?;
        self.bind(&results, std::iter::repeat_with(Contents::default));
        consumed_operands(script, step).into_iter().try_for_each(|handle| self.consume(rw, handle))?;
        model.apply(step, self, rw)?;
        let checked = results.iter().try_for_each(|&result| self.check_type(rw, result));
        if checked.is_err() {
            self.bind(&results, std::iter::repeat_with(Contents::default));
        }
        checked.map_err(Failure::Silenceable)
    }

    fn consume(&mut self, rw: &mut Rewriter, handle: Value) -> Outcome {
        let (members, location) = (self.members(rw, handle), self.step().location(self.script));
        let is_unique = members.iter().collect::<FxHashSet<_>>().len() == members.len();
        let may_repeat = self.step().def(self.script).has_trait_named("RepeatedTargets");
        if !is_unique && !may_repeat && HandleKind::of(handle.ty(self.script)) != HandleKind::Params {
            return Err(self.failure("consumes a handle that points to the same op or value twice"));
        }
        let (tracker, ir) = tracker(rw);
        tracker.consume(ir, &members, location);
        self.handles.entry(handle).or_default().consumer = Some(location);
        Ok(())
    }

    fn check_use(&self, rw: &mut Rewriter, user: Op, handle: Value) -> Result<(), Diagnostic> {
        let ((tracker, ir), script) = (tracker(rw), self.script);
        let contents = self.handles.get(&handle);
        let contents = contents.ok_or_else(|| user.error(script, "uses a value that no step has set"))?;
        let through_payload =
            || contents.members.iter().find_map(|&member| tracker.follow(ir, member, contents.since).1);
        let (consumer, note) = match (contents.consumer, through_payload()) {
            (Some(consumer), _) => (consumer, "this op consumed it"),
            (_, Some(consumer)) => (consumer, "this op consumed a handle to the same payload, or to an op around it"),
            _ => return self.check_type(rw, handle),
        };
        let error = user.error(script, "uses a handle invalidated by a previously executed transform op");
        Err(error.with_note(consumer, note).with_note(handle.location(script), "the handle is defined here"))
    }

    fn check_type(&self, rw: &mut Rewriter, handle: Value) -> Result<(), Diagnostic> {
        let ty = handle.ty(self.script);
        let found = match self.members(rw, handle).into_iter().find(|&member| !admits(rw, ty, member)) {
            None => return Ok(()),
            Some(Member::Op(op)) => format!("the op '{}'", op.name(rw)),
            Some(Member::Value(_)) => "a value".to_owned(),
            Some(Member::Param(param)) => format!("the parameter {param}"),
        };
        Err(Diagnostic::error(handle.location(self.script), format!("a handle of type '{ty}' cannot hold {found}")))
    }
}

fn admits(payload: &Ir, ty: Type, member: Member) -> bool {
    match (HandleKind::of(ty), member) {
        (HandleKind::Ops, Member::Op(op)) => {
            OperationType::cast(ty).is_none_or(|ty| op.name(payload) == ty.operation_name())
        }
        (HandleKind::Values, Member::Value(_)) => true,
        (HandleKind::Params, Member::Param(param)) => {
            ParamType::cast(ty).is_none_or(|ty| param.as_int().is_some() && param.ty() == ty.type_().as_type())
                && (TypeParamType::cast(ty).is_none() || param.as_type().is_some())
                && (AffineMapParamType::cast(ty).is_none() || param.as_affine_map().is_some())
        }
        _ => false,
    }
}
