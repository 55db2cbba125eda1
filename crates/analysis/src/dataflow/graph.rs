//! All the ways in which control and values pass from one op to a place other than the next op.

use std::ops::Range;

use rustc_hash::FxHashMap;
use terrace_interfaces::{Branch, Call, Callable, RegionBranch, RegionPoint, region_terminator};
use terrace_ir::{Block, Ir, List, Op, Region, Trait, Value};

use super::callers::Callers;

/// Where an edge leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// To the start of a block, whose arguments receive values.
    Block(Block),
    /// To just after an op with regions, or a call, whose results receive values.
    After(Op),
}

impl Target {
    /// The arguments or the results.
    pub fn values(self, ir: &Ir) -> List<Value> {
        match self {
            Self::Block(block) => block.arguments(ir),
            Self::After(op) => op.results(ir),
        }
    }
}

/// Why control passes along an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EdgeKind {
    /// A terminator goes to its successor of this number.
    Successor(usize),
    /// A [`RegionBranch`] op starts, and goes to this point.
    Enter(RegionPoint),
    /// A terminator in a [`RegionBranch`] op goes to this point.
    Leave(RegionPoint),
    /// A call goes to its callee.
    Call,
    /// A terminator goes back to one call.
    Return,
    /// A region is entered from somewhere unknown, such as a public function from another module. The source is the
    /// op that holds the region.
    Unknown,
}

/// Names an edge of a [`FlowGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EdgeId(pub(super) u32);

/// One way for control to go.
#[derive(Clone, Debug)]
pub struct Edge {
    kind: EdgeKind,
    source: Op,
    target: Target,
    /// For each value of the target, the position of the operand that it receives.
    positions: List<Option<u32>>,
}

impl Edge {
    /// Why control passes.
    pub fn kind(&self) -> EdgeKind {
        self.kind
    }

    /// The op that control leaves.
    pub fn source(&self) -> Op {
        self.source
    }

    /// Where control arrives.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Each value of the target, with the operand of the source that it receives, if it simply receives one.
    pub fn transfers(&self, ir: &Ir) -> impl Iterator<Item = (Value, Option<Value>)> {
        let operand = |position: &Option<u32>| position.map(|position| self.source.operand(ir, position as usize));
        self.target.values(ir).into_iter().zip(self.positions.iter().map(operand))
    }
}

/// An op that has edges, or that ends a block.
struct Node {
    edges: Range<u32>,
    /// Whether control may also leave for a place that is not known.
    escapes: bool,
}

/// The control flow inside one op, as far as interfaces tell. It knows nothing of constants.
pub struct FlowGraph {
    root: Op,
    edges: Vec<Edge>,
    nodes: FxHashMap<Op, Node>,
    callers: Callers,
}

impl FlowGraph {
    /// The graph of the regions of `root`.
    pub fn new(ir: &Ir, root: Op) -> Self {
        let mut graph = Self { root, edges: Vec::new(), nodes: FxHashMap::default(), callers: Callers::of(ir, root) };
        for op in root.walk(ir) {
            let first = graph.edges.len() as u32;
            let mut builder = EdgeBuilder { ir, op, root, callers: &graph.callers, edges: &mut graph.edges };
            builder.add_entries();
            let escapes = op != root && builder.add_exits();
            let edges = first..graph.edges.len() as u32;
            if escapes || !edges.is_empty() || op.has_trait(ir, Trait::Terminator) {
                graph.nodes.insert(op, Node { edges, escapes });
            }
        }
        graph
    }

    /// The op whose regions the graph describes.
    pub fn root(&self) -> Op {
        self.root
    }

    /// The edge that `id` names.
    pub fn edge(&self, id: EdgeId) -> &Edge {
        &self.edges[id.0 as usize]
    }

    /// The edges whose source is `op`.
    pub fn edges_from(&self, op: Op) -> impl Iterator<Item = EdgeId> + Clone + use<> {
        self.nodes.get(&op).map_or(0..0, |node| node.edges.clone()).map(EdgeId)
    }

    /// Whether `op` ends a region from which control may go to a place that is not known.
    pub fn escapes(&self, op: Op) -> bool {
        self.nodes.get(&op).is_some_and(|node| node.escapes)
    }

    /// Whether edges describe all that happens between the start of `op` and its end.
    pub fn is_transparent(&self, op: Op) -> bool {
        let leads_through = |id| matches!(self.edge(id).kind, EdgeKind::Enter(_) | EdgeKind::Call);
        self.edges_from(op).next().is_some_and(leads_through)
    }

    /// The direct calls to `callable`, if nothing else can call it.
    pub fn all_calls_to(&self, callable: Op) -> Option<&[Op]> {
        self.callers.is_closed(callable).then(|| self.callers.calls_to(callable))
    }

    /// The operands of `op` that do more than go along edges to the values that receive them.
    pub fn consumed_operands(&self, ir: &Ir, op: Op) -> List<Value> {
        let Some(node) = self.nodes.get(&op).filter(|node| !node.escapes) else { return op.operands(ir) };
        if op.has_trait(ir, Trait::ReturnLike) && op.parent_op(ir).is_some_and(|parent| self.callers.is_closed(parent))
        {
            return List::new();
        }
        if self.callers.callee_of(op).is_some_and(|callee| !self.callers.is_closed(callee)) {
            return op.operands(ir);
        }
        let mut operands: List<Option<Value>> = op.iter_operands(ir).map(Some).collect();
        for &position in node.edges.clone().flat_map(|id| self.edge(EdgeId(id)).positions.iter().flatten()) {
            operands[position as usize] = None;
        }
        operands.into_iter().flatten().collect()
    }
}

/// Adds the edges of one op.
struct EdgeBuilder<'a> {
    ir: &'a Ir,
    op: Op,
    root: Op,
    callers: &'a Callers,
    edges: &'a mut Vec<Edge>,
}

impl EdgeBuilder<'_> {
    /// Adds an edge along which the operands at `operands` go to `inputs`, which are among the values of `target`.
    fn add(&mut self, kind: EdgeKind, target: Target, operands: Range<usize>, inputs: &[Value]) {
        let values = target.values(self.ir);
        let mut positions = List::from_elem(None, values.len());
        for (position, &input) in operands.zip(inputs) {
            let slot = input.position(self.ir);
            if values.get(slot) == Some(&input) && self.op.operand(self.ir, position).ty(self.ir) == input.ty(self.ir) {
                positions[slot] = Some(position as u32);
            }
        }
        self.edges.push(Edge { kind, source: self.op, target, positions });
    }

    fn region_branch(&self, op: Op) -> Option<&'static dyn RegionBranch> {
        op.interface::<dyn RegionBranch>(self.ir).filter(|_| op != self.root)
    }

    fn add_region_edge(&mut self, kind: fn(RegionPoint) -> EdgeKind, owner: Op, to: RegionPoint, from: Range<usize>) {
        let target = match to {
            RegionPoint::Parent => Some(Target::After(owner)),
            RegionPoint::Region(region) => region.entry_block(self.ir).map(Target::Block),
        };
        if let Some((target, model)) = target.zip(self.region_branch(owner)) {
            self.add(kind(to), target, from, &model.successor_inputs(self.ir, owner, to));
        }
    }

    /// Adds the edges into the op's regions, or into its callee.
    fn add_entries(&mut self) {
        let (ir, op) = (self.ir, self.op);
        if let Some(model) = self.region_branch(op) {
            for point in model.successors(ir, op, RegionPoint::Parent) {
                self.add_region_edge(EdgeKind::Enter, op, point, model.entry_operands(ir, op, point));
            }
            return;
        }
        if let Some((callee, call)) = self.callers.callee_of(op).zip(op.interface::<dyn Call>(ir))
            && let Some(entry) = body_of(ir, callee).and_then(|body| body.entry_block(ir))
        {
            self.add(EdgeKind::Call, Target::Block(entry), call.argument_range(ir, op), &entry.arguments(ir));
        }
        for region in op.regions(ir) {
            let is_closed = self.callers.is_closed(op) && body_of(ir, op) == Some(region);
            if let Some(entry) = region.entry_block(ir).filter(|_| !is_closed) {
                self.add(EdgeKind::Unknown, Target::Block(entry), 0..0, &[]);
            }
        }
    }

    /// Adds the edges of an op that ends a block. Returns whether control may go elsewhere too.
    fn add_exits(&mut self) -> bool {
        let (ir, op) = (self.ir, self.op);
        if op.next(ir).is_some() {
            return false;
        }
        let branch = op.interface::<dyn Branch>(ir);
        for (number, block) in op.successors(ir).into_iter().enumerate() {
            let operands = branch.map_or(0..0, |branch| branch.forwarded_range(ir, op, number));
            let produced = branch.map_or(0, |branch| branch.produced_count(ir, op, number));
            self.add(EdgeKind::Successor(number), Target::Block(block), operands, &block.arguments(ir)[produced..]);
        }
        // An unknown op with successors might leave the region as well.
        let stays_in_region = op.successor_count(ir) > 0 && op.def(ir).is_registered();
        match op.parent_region(ir).zip(op.parent_op(ir)) {
            Some((region, parent)) if !stays_in_region => self.add_region_exits(region, parent),
            _ => false,
        }
    }

    fn add_region_exits(&mut self, region: Region, parent: Op) -> bool {
        let (ir, op) = (self.ir, self.op);
        if let Some(model) = self.region_branch(parent) {
            let terminator = region_terminator(ir, op);
            for point in model.successors(ir, parent, RegionPoint::Region(region)) {
                let operands = terminator.map_or(0..0, |terminator| terminator.forwarded_range(ir, op, point));
                self.add_region_edge(EdgeKind::Leave, parent, point, operands);
            }
            return false;
        }
        if body_of(ir, parent) != Some(region) {
            return true;
        }
        let returned = if op.has_trait(ir, Trait::ReturnLike) { op.operand_count(ir) } else { 0 };
        for &call in self.callers.calls_to(parent) {
            self.add(EdgeKind::Return, Target::After(call), 0..returned, &call.results(ir));
        }
        !self.callers.is_closed(parent)
    }
}

fn body_of(ir: &Ir, callable: Op) -> Option<Region> {
    callable.interface::<dyn Callable>(ir)?.body(ir, callable)
}
