//! Bounds of integers and sizes, by constants and by each other.
//!
//! Each quantity is summarized once, from the summaries of those that it is computed from. Equalities are substituted
//! away, which leaves a linear form over *atoms*: the quantities, quotients and products that are only constrained. A
//! query solves the constraints of the nearest atoms, and takes a digest of what lies behind them, so its cost does not
//! grow with the program.

mod choices;
mod formula;
mod graph;
mod implied;
mod intervals;
mod recorder;
mod slices;
mod summary;
mod symbolic;
mod system;
mod terms;

pub use formula::Formula;
use graph::{Graph, NodeId, Term};
use symbolic::Dependents;
use terms::Lowered;
use terrace_interfaces::{Interval, Quantity, Relation};
use terrace_ir::{Event, Ir, List, Listener, Rewriter};

/// Which bound is wanted. Bounds are inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoundKind {
    /// What it is at least.
    Lower,
    /// What it is at most.
    Upper,
    /// What it equals.
    Exact,
}

/// Answers questions about integers and sizes, and keeps what it finds for the next.
///
/// Answers hold wherever the values asked about exist and are not poison. `index` arithmetic is taken not to wrap. If
/// the IR changes between queries, it must listen to the rewriter: see [`Self::during`].
#[derive(Default)]
pub struct BoundsAnalysis {
    graph: Graph,
    dependents: Dependents,
}

impl BoundsAnalysis {
    /// One that knows nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs `work`, in which all calls of [`Self::ask`] share one analysis that follows the changes.
    pub fn during<T>(rw: &mut Rewriter, work: impl FnOnce(&mut Rewriter) -> T) -> T {
        rw.add_listener(Self::new());
        let outcome = work(rw);
        rw.remove_listener::<Self>();
        outcome
    }

    /// Puts `question` to the analysis that listens to `rw`, or else to a new one.
    pub fn ask<T>(rw: &mut Rewriter, question: impl FnOnce(&mut Self, &Ir) -> T) -> T {
        match rw.listener_with_ir::<Self>() {
            Some((analysis, ir)) => question(analysis, ir),
            None => question(&mut Self::new(), rw),
        }
    }

    /// Takes [`Quantity::VectorScale`] to lie in `range` from now on. It is always positive.
    pub fn assume_vector_scale(&mut self, range: Interval) {
        self.graph.set_vector_scale(range);
    }

    /// How often a quantity has been summarized, which measures the work that queries share.
    #[doc(hidden)]
    pub fn summaries_made(&self) -> usize {
        self.graph.summaries_made
    }

    /// The constant bounds of `formula`.
    pub fn interval(&mut self, ir: &Ir, formula: impl Into<Formula>) -> Interval {
        let (lowered, _) = self.lower(ir, &formula.into());
        self.graph.tight_interval(&lowered)
    }

    /// Whether `lhs` is known to stand in `relation` to `rhs`.
    pub fn proves(&mut self, ir: &Ir, lhs: impl Into<Formula>, relation: Relation, rhs: impl Into<Formula>) -> bool {
        let (difference, _) = self.lower(ir, &(lhs.into() - rhs.into()));
        self.graph.proves(&difference, relation)
    }

    /// Whether `lhs` stands in `relation` to `rhs` always or never, if either is known.
    pub fn compare(
        &mut self,
        ir: &Ir,
        lhs: impl Into<Formula>,
        relation: Relation,
        rhs: impl Into<Formula>,
    ) -> Option<bool> {
        let (difference, _) = self.lower(ir, &(lhs.into() - rhs.into()));
        if self.graph.proves(&difference, relation) {
            return Some(true);
        }
        let opposites: &[_] = match relation {
            Relation::Less => &[Relation::AtLeast],
            Relation::AtMost => &[Relation::Greater],
            Relation::Equal => &[Relation::Less, Relation::Greater],
            Relation::AtLeast => &[Relation::Less],
            Relation::Greater => &[Relation::AtMost],
        };
        opposites.iter().any(|&opposite| self.graph.proves(&difference, opposite)).then_some(false)
    }

    fn summarized(&mut self, ir: &Ir, quantities: &[Quantity]) -> List<NodeId> {
        let nodes: List<_> = quantities.iter().map(|&quantity| self.graph.node(Term::Quantity(quantity))).collect();
        self.graph.summarize(ir, &nodes);
        nodes
    }

    /// `formula` over atoms, and the node of each of its operands.
    fn lower(&mut self, ir: &Ir, formula: &Formula) -> (Lowered, List<NodeId>) {
        let operands = self.summarized(ir, formula.operands());
        (self.graph.lower(formula.expr(), &operands), operands)
    }
}

impl Listener for BoundsAnalysis {
    fn notify(&mut self, ir: &Ir, event: Event<'_>) {
        self.graph.notice(ir, event);
    }
}
