//! The numbers that a step is given: constants, parameters, and values that the payload computes.

use terrace_interfaces::Folded;
use terrace_ir::{Attribute, Dominance, List, Op, Rewriter, Value};

use super::{Member, Outcome, State};

/// A number that names a loop, a dimension or an operand.
pub(super) fn position(state: &State, number: i64) -> Outcome<usize> {
    usize::try_from(number).map_err(|_| state.failure(format_args!("has the negative position {number}")))
}

pub(super) fn positions(state: &State, numbers: impl IntoIterator<Item = i64>) -> Outcome<Vec<usize>> {
    numbers.into_iter().map(|number| position(state, number)).collect()
}

/// The numbers in the array attribute `name` of the running step.
pub(super) fn listed(state: &State, name: &str) -> impl Iterator<Item = i64> + use<> {
    let items = state.step().attribute(state.script(), name).and_then(Attribute::as_array);
    items.unwrap_or_default().iter().filter_map(|item| item.as_i64())
}

/// What `member` stands for as a size of `target`: an integer, or the one result of an op, an index.
fn size_from(state: &State, rw: &Rewriter, member: Member, target: Op) -> Outcome<Folded> {
    match member {
        Member::Op(op) if op.result_count(rw) == 1 && op.result(rw, 0).ty(rw).is_index() => {
            let is_available = Dominance::new().value_dominates(rw, op.result(rw, 0), target);
            is_available
                .then(|| op.result(rw, 0).into())
                .ok_or_else(|| state.failure_on(rw, op, "needs a size that is computed before its target"))
        }
        Member::Op(op) => Err(state.failure_on(rw, op, "needs a size from an op with one result, of type 'index'")),
        Member::Param(param) => param
            .as_i64()
            .map(Folded::index)
            .ok_or_else(|| state.failure(format_args!("needs a size, but got {param}"))),
        Member::Value(_) => Err(state.failure("needs a size from an op or a parameter")),
    }
}

/// A list of sizes for each target of the running step.
pub(super) struct Sizes {
    /// For each size, one member for all targets, or one for each.
    entries: Vec<Vec<Member>>,
}

impl Sizes {
    /// `constants`, with the next of `handles` for each that is dynamic.
    pub fn mixed(state: &State, rw: &mut Rewriter, constants: &[i64], handles: &[Value]) -> Outcome<Self> {
        let targets = state.ops(rw, state.step().operand(state.script(), 0)).len();
        let entry = |size: Folded| match size {
            Folded::Value(handle) => match state.members(rw, handle) {
                members if members.len() == 1 || members.len() == targets || targets == 0 => Ok(members),
                members => {
                    Err(state.failure(format_args!("has {targets} targets, but {} sizes in a handle", members.len())))
                }
            },
            constant => Ok(constant.constant(rw).into_iter().map(Member::Param).collect()),
        };
        Ok(Self { entries: Folded::merge(constants, handles).into_iter().map(entry).collect::<Outcome<_>>()? })
    }

    /// Like [`Sizes::mixed`], unless there is a `packed` handle, which has all sizes.
    pub fn mixed_or_packed(
        state: &State,
        rw: &mut Rewriter,
        (constants, handles): (&[i64], &[Value]),
        packed: Option<Value>,
    ) -> Outcome<Self> {
        let Some(packed) = packed else { return Self::mixed(state, rw, constants, handles) };
        Ok(Self { entries: state.members(rw, packed).into_iter().map(|member| vec![member]).collect() })
    }

    /// Those for `target`, which is at the position `number` of its handle.
    pub fn of(&self, state: &State, rw: &Rewriter, number: usize, target: Op) -> Outcome<List<Folded>> {
        self.entries.iter().map(|members| size_from(state, rw, members[number % members.len()], target)).collect()
    }

    /// Like [`Sizes::of`], where they must be known.
    pub fn constants_of(&self, state: &State, rw: &Rewriter, number: usize, target: Op) -> Outcome<Vec<i64>> {
        let known = self.of(state, rw, number, target)?.iter().map(|size| size.constant_int(rw)).collect::<Option<_>>();
        known.ok_or_else(|| state.failure_on(rw, target, "needs constants, not numbers that the payload computes"))
    }
}
