//! What has become of the payload's ops and values.
//!
//! A change never updates a handle. The tracker records heirs and consumptions with their times, and a handle looks its
//! members up when it is used, so neither costs more as handles grow in number.

use rustc_hash::FxHashMap;
use terrace_dialects_core::tensor;
use terrace_interfaces::Cast;
use terrace_ir::{Attribute, Event, Ir, Listener, Location, Op, Value};

/// One of the things that a handle points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    /// An op of the payload.
    Op(Op),
    /// A value of the payload.
    Value(Value),
    /// A parameter.
    Param(Attribute),
}

impl Member {
    fn is_alive(self, ir: &Ir) -> bool {
        match self {
            Self::Op(op) => op.is_alive(ir),
            Self::Value(value) => value.is_alive(ir),
            Self::Param(_) => true,
        }
    }
}

/// The number of consumptions so far.
pub(super) type Time = usize;

#[derive(Default)]
pub(super) struct Tracker {
    heirs: FxHashMap<Member, (Member, Time)>,
    /// When each member was last consumed, itself or as a part of an op.
    consumed: FxHashMap<Member, Time>,
    /// The transform op behind each consumption.
    consumers: Vec<Location>,
    /// The entries of `heirs` as they were before each change in the open transactions.
    undo: Vec<(Member, Option<(Member, Time)>)>,
    transactions: Vec<usize>,
}

impl Tracker {
    pub fn now(&self) -> Time {
        self.consumers.len()
    }

    /// Invalidates every existing handle to `members`, or to anything that they hold or define.
    pub fn consume(&mut self, ir: &Ir, members: &[Member], consumer: Location) {
        self.consumers.push(consumer);
        let now = self.now();
        for &member in members {
            self.consumed.extend(matches!(member, Member::Value(_)).then_some((member, now)));
            let Member::Op(root) = member else { continue };
            for op in root.walk(ir) {
                let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
                let values = op.iter_results(ir).chain(blocks.flat_map(|block| block.arguments(ir)));
                self.consumed.extend(values.map(Member::Value).chain([Member::Op(op)]).map(|part| (part, now)));
            }
        }
    }

    /// What stands for `member` now, if anything, and the first op that has consumed it on the way after `since`.
    pub fn follow(&self, ir: &Ir, mut member: Member, mut since: Time) -> (Option<Member>, Option<Location>) {
        let mut consumer = None;
        // Values that took each other's uses in turn can form a cycle.
        for _ in 0..=self.heirs.len() {
            let time = self.consumed.get(&member).filter(|&&time| time > since);
            consumer = consumer.or(time.map(|time| self.consumers[time - 1]));
            if member.is_alive(ir) {
                return (Some(member), consumer);
            }
            let Some(&(heir, time)) = self.heirs.get(&member) else { break };
            (member, since) = (heir, since.max(time));
        }
        (None, consumer)
    }

    fn bequeath(&mut self, old: Member, new: Member) {
        let before = self.heirs.insert(old, (new, self.now()));
        if !self.transactions.is_empty() {
            self.undo.push((old, before));
        }
    }

    fn finish_transaction(&mut self, committed: bool) {
        let Some(start) = self.transactions.pop() else { return };
        if !committed {
            for (member, before) in self.undo.drain(start..).rev() {
                self.heirs.remove(&member);
                self.heirs.extend(before.map(|before| (member, before)));
            }
        } else if self.transactions.is_empty() {
            self.undo.clear();
        }
    }
}

impl Listener for Tracker {
    fn notify(&mut self, ir: &Ir, event: Event<'_>) {
        match event {
            Event::OpReplaced { op, with } => {
                for (old, new) in op.iter_results(ir).zip(with).filter_map(|(old, new)| Some((old, (*new)?))) {
                    self.bequeath(Member::Value(old), Member::Value(new));
                }
                if let Some(heir) = heir_of(ir, op, with) {
                    self.bequeath(Member::Op(op), Member::Op(heir));
                }
            }
            Event::ValueReplaced { old, new } => self.bequeath(Member::Value(old), Member::Value(new)),
            Event::TransactionStarted => self.transactions.push(self.undo.len()),
            Event::TransactionFinished { committed } => self.finish_transaction(committed),
            _ => {}
        }
    }
}

/// How many casts, reshapes and slices are looked through for an heir.
const MAX_WRAPPERS: usize = 8;

/// An op like `old` that is behind the casts, reshapes and slices that replace it; else the one op behind the casts.
fn heir_of(ir: &Ir, old: Op, with: &[Option<Value>]) -> Option<Op> {
    let is_cast = |op: Op| op.interface::<dyn Cast>(ir).is_some();
    let is_view = |op: Op| {
        op.is::<tensor::ExpandShape>(ir) || op.is::<tensor::CollapseShape>(ir) || op.is::<tensor::ExtractSlice>(ir)
    };
    let unwrap = |&op: &Op| op.iter_operands(ir).next().filter(|_| is_cast(op) || is_view(op))?.defining_op(ir);
    let chain = |value: &Value| std::iter::successors(value.defining_op(ir), unwrap).take(MAX_WRAPPERS);
    let alike = with.iter().flatten().flat_map(chain).find(|&op| op != old && op.name(ir) == old.name(ir));
    alike.or_else(|| {
        let mut sources = with.iter().flatten().map(|new| chain(new).find(|&op| !is_cast(op)).or(new.defining_op(ir)));
        let first = sources.next()??;
        (first != old && sources.all(|source| source == Some(first))).then_some(first)
    })
}
