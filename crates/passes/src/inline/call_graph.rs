//! Which callable calls which.

use rustc_hash::FxHashMap;
use terrace_interfaces::{Call, Callable};
use terrace_ir::{Ir, Op, Region};

/// The callables with a body inside an op, numbered in the order they are written, and the calls between them.
pub(super) struct CallGraph {
    nodes: Vec<Node>,
    numbers: FxHashMap<Op, usize>,
}

struct Node {
    op: Op,
    /// The callables that it calls, and those that it holds.
    successors: Vec<usize>,
    holds_callables: bool,
}

pub(super) fn body_of(ir: &Ir, op: Op) -> Option<Region> {
    op.interface::<dyn Callable>(ir)?.body(ir, op)
}

/// `ops` and all that they hold, except what callables hold.
pub(super) fn own_ops(ir: &Ir, ops: impl IntoIterator<Item = Op>) -> Vec<Op> {
    let mut found = Vec::new();
    for mut walk in ops.into_iter().map(|op| op.walk(ir)) {
        while let Some(op) = walk.next() {
            found.push(op);
            if op.region_count(ir) > 0 && body_of(ir, op).is_some() {
                walk.skip_nested();
            }
        }
    }
    found
}

impl CallGraph {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let callables = root.walk(ir).filter(|&op| op.region_count(ir) > 0 && body_of(ir, op).is_some());
        let nodes: Vec<Node> =
            callables.map(|op| Node { op, successors: Vec::new(), holds_callables: false }).collect();
        let numbers = nodes.iter().enumerate().map(|(number, node)| (node.op, number)).collect();
        let mut graph = Self { nodes, numbers };
        for number in 0..graph.len() {
            for op in graph.ops(ir, number) {
                let (held, called) = (graph.number(op), graph.callee(ir, op));
                graph.nodes[number].holds_callables |= held.is_some();
                graph.nodes[number].successors.extend(held.into_iter().chain(called));
            }
        }
        graph
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn op(&self, node: usize) -> Op {
        self.nodes[node].op
    }

    pub fn number(&self, op: Op) -> Option<usize> {
        self.numbers.get(&op).copied()
    }

    pub fn holds_callables(&self, node: usize) -> bool {
        self.nodes[node].holds_callables
    }

    /// The ops of its body, except what nested callables hold.
    pub fn ops(&self, ir: &Ir, node: usize) -> Vec<Op> {
        own_ops(ir, body_of(ir, self.op(node)).into_iter().flat_map(|body| body.ops(ir)))
    }

    /// The node that `op` calls, if it is a call.
    pub fn callee(&self, ir: &Ir, op: Op) -> Option<usize> {
        self.number(op.interface::<dyn Call>(ir)?.resolve(ir, op)?)
    }

    /// Whether `from` called `to` when the graph was built.
    pub fn called(&self, from: usize, to: usize) -> bool {
        self.nodes[from].successors.contains(&to)
    }

    /// The groups of nodes that reach each other, each after all that it reaches.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let mut search = Search { graph: self, entered: vec![0; self.len()], open: Vec::new(), components: Vec::new() };
        for node in 0..self.len() {
            if search.entered[node] == 0 {
                search.visit(node);
            }
        }
        search.components
    }
}

/// Tarjan's search for strongly connected components, without recursion.
struct Search<'a> {
    graph: &'a CallGraph,
    /// 0 if not seen yet, one more than its position if in `open`, and `usize::MAX` once in a component.
    entered: Vec<usize>,
    open: Vec<usize>,
    components: Vec<Vec<usize>>,
}

struct Frame {
    node: usize,
    next_successor: usize,
    /// The least entry of an open node that it reaches.
    lowest: usize,
}

impl Search<'_> {
    fn enter(&mut self, node: usize) -> Frame {
        self.open.push(node);
        self.entered[node] = self.open.len();
        Frame { node, next_successor: 0, lowest: self.open.len() }
    }

    fn visit(&mut self, start: usize) {
        let mut path = vec![self.enter(start)];
        while let Some(mut frame) = path.pop() {
            if let Some(&next) = self.graph.nodes[frame.node].successors.get(frame.next_successor) {
                frame.next_successor += 1;
                match self.entered[next] {
                    0 => path.extend([frame, self.enter(next)]),
                    entry => path.push(Frame { lowest: frame.lowest.min(entry), ..frame }),
                }
            } else if frame.lowest == self.entered[frame.node] {
                let component: Vec<usize> = self.open.drain(frame.lowest - 1..).rev().collect();
                component.iter().for_each(|&node| self.entered[node] = usize::MAX);
                self.components.push(component);
            } else if let Some(caller) = path.last_mut() {
                caller.lowest = caller.lowest.min(frame.lowest);
            }
        }
    }
}
