//! Running analyses until their facts stand still.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use terrace_ir::{Block, Ir, Op};

use super::facts::Task;
use super::{EdgeId, Fact, Facts, FlowGraph};

/// How often one edge may change a fact before the fact is widened.
const CHANGES_BEFORE_WIDENING: u32 = 3;

/// How often all edges together may make the readers of a fact repeat. Without this limit, each of many calls could
/// have its callee analysed again.
const UPSETS_BEFORE_WIDENING: u32 = 32;

/// The order in which an analysis gets to its fixed point soonest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The order in which ops are printed.
    Forward,
    /// The opposite. These visits wait until no forward one is pending.
    Backward,
}

/// The most general kind of analysis. It is shown each op and edge that control can reach: once, and again whenever
/// a fact that it read during that visit has changed.
pub trait Analysis {
    /// The order of its visits.
    fn direction(&self) -> Direction {
        Direction::Forward
    }

    /// Whether it is the one that finds [`Reached`] and [`Taken`]. In a solver without such an analysis all code counts
    /// as reachable.
    fn finds_reachable_code(&self) -> bool {
        false
    }

    /// Visits the root, whose surroundings are not analysed.
    fn visit_root(&mut self, _cx: &mut Visit, _root: Op) {}

    /// Visits an op inside the root.
    fn visit_op(&mut self, cx: &mut Visit, op: Op);

    /// Visits an edge.
    fn visit_edge(&mut self, cx: &mut Visit, edge: EdgeId);
}

/// Declares a fact that is either found or not.
macro_rules! mark {
    ($(#[$doc:meta])* $name:ident on $anchor:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name;

        impl $crate::dataflow::Fact for $name {
            type Anchor = $anchor;

            fn join(&self, _: &Self) -> Self {
                Self
            }

            fn is_final(&self) -> bool {
                true
            }
        }
    };
}
pub(crate) use mark;

mark!(
    /// The block may run.
    Reached on Block
);
mark!(
    /// Control may pass along the edge.
    Taken on EdgeId
);

/// The pending visits, lowest number first. At the start all are pending.
struct Queue {
    /// The first of the tasks that have never been taken.
    fresh: Task,
    repeats: BinaryHeap<Reverse<Task>>,
    is_pending: Vec<bool>,
}

impl Queue {
    fn push(&mut self, task: Task) {
        if !std::mem::replace(&mut self.is_pending[task as usize], true) {
            self.repeats.push(Reverse(task));
        }
    }

    fn pop(&mut self) -> Option<Task> {
        let task = self.repeats.pop().map_or(self.fresh, |Reverse(task)| task);
        *self.is_pending.get_mut(task as usize)? = false;
        self.fresh = self.fresh.max(task + 1);
        Some(task)
    }
}

/// What an analysis can see and do during one visit.
pub struct Visit<'a> {
    ir: &'a Ir,
    graph: &'a FlowGraph,
    facts: Facts,
    queue: Queue,
    task: Task,
    /// For a task and the number of one of its calls to [`Visit::join_or_widen`], how often that changed a fact.
    changes: FxHashMap<(Task, usize), u32>,
    knows_reachable_code: bool,
}

impl<'a> Visit<'a> {
    /// The IR.
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// Its control flow.
    pub fn graph(&self) -> &'a FlowGraph {
        self.graph
    }

    /// What is known of `anchor` so far. This visit is repeated if that changes.
    pub fn get<F: Fact>(&mut self, anchor: F::Anchor) -> Option<F> {
        let cell = self.facts.cell::<F>(anchor);
        if !cell.fact.as_ref().is_some_and(F::is_final) && cell.readers.last() != Some(&self.task) {
            cell.readers.push(self.task);
        }
        cell.fact.clone()
    }

    /// Adds `fact` to what is possible for `anchor`.
    pub fn join<F: Fact>(&mut self, anchor: F::Anchor, fact: F) {
        self.update(anchor, fact, F::join);
    }

    /// Like [`Visit::join`], but widens once this visit has changed the fact a few times. `slot` tells apart the facts
    /// of one visit. Every cycle of facts must pass through here.
    pub fn join_or_widen<F: Fact>(&mut self, anchor: F::Anchor, fact: F, slot: usize) {
        let key = (self.task, slot);
        let is_restless = self.changes.get(&key).is_some_and(|&changes| changes >= CHANGES_BEFORE_WIDENING)
            || self.facts.cell::<F>(anchor).upsets >= UPSETS_BEFORE_WIDENING;
        if self.update(anchor, fact, if is_restless { F::widen } else { F::join }) {
            *self.changes.entry(key).or_default() += 1;
        }
    }

    /// Returns whether a fact that was there has changed.
    fn update<F: Fact>(&mut self, anchor: F::Anchor, fact: F, combine: fn(&F, &F) -> F) -> bool {
        let cell = self.facts.cell::<F>(anchor);
        let combined = match &cell.fact {
            Some(old) => combine(old, &fact),
            None => fact,
        };
        if cell.fact.as_ref() == Some(&combined) {
            return false;
        }
        cell.upsets += u32::from(!cell.readers.is_empty());
        std::mem::take(&mut cell.readers).into_iter().for_each(|reader| self.queue.push(reader));
        cell.fact.replace(combined).is_some()
    }

    fn reaches(&mut self, point: Point) -> bool {
        match point {
            _ if !self.knows_reachable_code => true,
            Point::Op(op) if op == self.graph.root() => true,
            Point::Op(op) => op.parent_block(self.ir).is_some_and(|block| self.get::<Reached>(block).is_some()),
            Point::Edge(edge) => self.get::<Taken>(edge).is_some(),
        }
    }
}

#[derive(Clone, Copy)]
enum Point {
    Op(Op),
    Edge(EdgeId),
}

/// Runs several analyses together.
#[derive(Default)]
pub struct Solver<'a> {
    forward: Vec<Box<dyn Analysis + 'a>>,
    backward: Vec<Box<dyn Analysis + 'a>>,
}

impl<'a> Solver<'a> {
    /// A solver without analyses.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `analysis`.
    pub fn with(mut self, analysis: impl Analysis + 'a) -> Self {
        match analysis.direction() {
            Direction::Forward => self.forward.push(Box::new(analysis)),
            Direction::Backward => self.backward.push(Box::new(analysis)),
        }
        self
    }

    /// The facts about what lies inside `root`.
    pub fn solve(self, ir: &Ir, root: Op) -> Facts {
        self.solve_graph(ir, &FlowGraph::new(ir, root))
    }

    /// Like [`Solver::solve`], for a graph that is already there.
    pub fn solve_graph(mut self, ir: &Ir, graph: &FlowGraph) -> Facts {
        let op_and_edges = |op| std::iter::once(Point::Op(op)).chain(graph.edges_from(op).map(Point::Edge));
        let points: Vec<Point> = graph.root().walk(ir).flat_map(op_and_edges).collect();
        let (forward, backward) = (self.forward.len(), self.backward.len());
        let is_pending = vec![true; points.len() * (forward + backward)];
        let mut cx = Visit {
            ir,
            graph,
            facts: Facts::default(),
            queue: Queue { fresh: 0, repeats: BinaryHeap::new(), is_pending },
            task: 0,
            changes: FxHashMap::default(),
            knows_reachable_code: self.forward.iter().any(|analysis| analysis.finds_reachable_code()),
        };
        while let Some(task) = cx.queue.pop() {
            cx.task = task;
            let task = task as usize;
            let (analysis, point) = match task.checked_sub(points.len() * forward) {
                None => (&mut self.forward[task % forward], points[task / forward]),
                Some(task) => (&mut self.backward[task % backward], points[points.len() - 1 - task / backward]),
            };
            match point {
                _ if !cx.reaches(point) => {}
                Point::Op(op) if op == graph.root() => analysis.visit_root(&mut cx, op),
                Point::Op(op) => analysis.visit_op(&mut cx, op),
                Point::Edge(edge) => analysis.visit_edge(&mut cx, edge),
            }
        }
        cx.facts
    }
}
