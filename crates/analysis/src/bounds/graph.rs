//! The summaries that have been made, the order in which they are made, and when they are forgotten.

use rustc_hash::FxHashMap;
use terrace_interfaces::{Interval, Quantity};
use terrace_ir::{AffineOp, Event, Ir, List, Op};
use terrace_presburger::Linear;

use super::recorder::{Record, Recorder};
use super::summary::Summary;

/// The number of a node, which is also its variable in linear forms.
pub(super) type NodeId = usize;

/// How often what a loop computes is redone for the sake of one carried value. Many that feed each other would
/// otherwise take exponential time.
const MAX_REVISITS: u8 = 8;

/// What a node stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Quantity(Quantity),
    /// A result that is not linear in its operands.
    Operation(AffineOp, Linear, Linear),
}

struct Node {
    term: Term,
    summary: Option<Box<Summary>>,
    progress: Progress,
    /// The nodes whose summaries were made from this one's.
    readers: Vec<NodeId>,
    revisits: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Idle,
    /// It waits for other summaries, since a time when this many nodes were open.
    Waiting(usize),
    /// It is carried by a loop, and stands for itself while its next value is summarized.
    Open,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    ids: FxHashMap<Term, NodeId>,
    /// The nodes that were summarized by looking at each op.
    watchers: FxHashMap<Op, List<NodeId>>,
    /// The ops that have changed in the running transactions, and where each transaction starts among them.
    journal: Vec<Op>,
    transactions: Vec<usize>,
    open_count: usize,
    pub vector_scale: Interval,
    pub summaries_made: usize,
}

impl Graph {
    pub fn node(&mut self, term: Term) -> NodeId {
        *self.ids.entry(term).or_insert_with_key(|term| {
            let term = term.clone();
            self.nodes.push(Node { term, summary: None, progress: Progress::Idle, readers: Vec::new(), revisits: 0 });
            self.nodes.len() - 1
        })
    }

    pub fn term(&self, id: NodeId) -> &Term {
        &self.nodes[id].term
    }

    pub fn quantity(&self, id: NodeId) -> Option<Quantity> {
        if let Term::Quantity(quantity) = *self.term(id) { Some(quantity) } else { None }
    }

    pub fn summary(&self, id: NodeId) -> Option<&Summary> {
        self.nodes[id].summary.as_deref()
    }

    pub fn is_ready(&self, id: NodeId) -> bool {
        self.nodes[id].summary.is_some() || self.nodes[id].progress == Progress::Open
    }

    /// Lets `id` stand for itself until it is summarized.
    pub fn open(&mut self, id: NodeId) {
        if std::mem::replace(&mut self.nodes[id].progress, Progress::Open) != Progress::Open {
            self.open_count += 1;
        }
    }

    /// Summarizes `roots`, after all that they need.
    pub fn summarize(&mut self, ir: &Ir, roots: &[NodeId]) {
        // Finishing a carried value can undo the summary of an earlier root.
        while roots.iter().any(|&root| self.summary(root).is_none()) {
            let mut pending: Vec<_> = roots.iter().rev().copied().collect();
            while let Some(&id) = pending.last() {
                let missing = if self.summary(id).is_some() { List::new() } else { self.attempt(ir, id) };
                if missing.is_empty() {
                    pending.pop();
                }
                pending.extend(missing.into_iter().rev());
            }
        }
    }

    /// Summarizes `id`, or returns what must come first.
    fn attempt(&mut self, ir: &Ir, id: NodeId) -> List<NodeId> {
        let mut record = Recorder::describe(self, ir, id);
        let waiting = Progress::Waiting(self.open_count);
        if self.nodes[id].progress != Progress::Open {
            self.nodes[id].progress = waiting;
        }
        if record.missing.iter().any(|&other| self.nodes[other].progress == waiting) {
            // It is computed from itself, as is possible in a graph region or in unreachable code.
            record.statements.clear();
        } else if !record.missing.is_empty() {
            return record.missing;
        }
        self.finish(ir, id, record);
        List::new()
    }

    fn finish(&mut self, ir: &Ir, id: NodeId, record: Record) {
        for &op in &record.ops {
            self.watchers.entry(op).or_default().push(id);
        }
        let (sources, has_news) = (record.operands.clone(), !record.statements.is_empty());
        let summary = Summary::of_quantity(self, ir, id, record);
        let node = &mut self.nodes[id];
        if std::mem::replace(&mut node.progress, Progress::Idle) == Progress::Open {
            self.open_count -= 1;
            if has_news && node.revisits < MAX_REVISITS {
                node.revisits += 1;
                self.forget_provisional(id);
            }
        }
        self.store(id, summary, sources);
    }

    pub fn store(&mut self, id: NodeId, summary: Summary, sources: impl IntoIterator<Item = NodeId>) {
        sources.into_iter().for_each(|source| self.nodes[source].readers.push(id));
        self.nodes[id].summary = Some(Box::new(summary));
        self.summaries_made += 1;
    }

    /// Forgets what was found while nothing was known of `id`. The links stay, since `id` itself depends on it.
    fn forget_provisional(&mut self, id: NodeId) {
        let mut pending = self.nodes[id].readers.clone();
        while let Some(reader) = pending.pop() {
            if self.nodes[reader].summary.take().is_some() {
                pending.extend(&self.nodes[reader].readers);
            }
        }
    }

    fn forget(&mut self, mut pending: Vec<NodeId>) {
        while let Some(id) = pending.pop() {
            let node = &mut self.nodes[id];
            (node.summary, node.revisits) = (None, 0);
            pending.append(&mut node.readers);
        }
    }

    pub fn set_vector_scale(&mut self, range: Interval) {
        if std::mem::replace(&mut self.vector_scale, range) != range {
            let scale = self.node(Term::Quantity(Quantity::VectorScale));
            self.forget(vec![scale]);
        }
    }

    /// Forgets what `event` may have made false.
    pub fn notice(&mut self, ir: &Ir, event: Event<'_>) {
        let changed = match event {
            Event::OpCreated(op)
            | Event::OpModified(op)
            | Event::OpErased(op)
            | Event::OperandChanged { op, .. }
            | Event::OpMoved { op, .. } => [Some(op), None],
            Event::BlockCreated(block) | Event::BlockModified(block) | Event::BlockErased(block) => {
                [block.parent_op(ir), None]
            }
            Event::BlockMoved { block, from } => [block.parent_op(ir), from.and_then(|region| region.parent_op(ir))],
            Event::TransactionStarted => return self.transactions.push(self.journal.len()),
            Event::TransactionFinished { committed } => return self.end_transaction(committed),
            _ => return,
        };
        for op in changed.into_iter().flatten() {
            if !self.transactions.is_empty() {
                self.journal.push(op);
            }
            self.forget_watchers(op);
        }
    }

    fn forget_watchers(&mut self, op: Op) {
        if let Some(watchers) = self.watchers.remove(&op) {
            self.forget(watchers.into_vec());
        }
    }

    /// A rollback changes the same ops again, without events.
    fn end_transaction(&mut self, committed: bool) {
        match self.transactions.pop() {
            Some(start) if !committed => {
                self.journal.split_off(start).into_iter().for_each(|op| self.forget_watchers(op))
            }
            None if !committed => *self = Self { vector_scale: self.vector_scale, ..Self::default() },
            _ if self.transactions.is_empty() => self.journal.clear(),
            _ => {}
        }
    }
}
