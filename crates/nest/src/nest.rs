//! A nest, and what can be asked of one.

use crate::{Body, Buffer, Function, Id, Linear, Node, Scalar, Sizes};

/// At each point of the parallel loops, writes the last node of the body to a position that no other point writes.
/// The reduction loops run inside each [`Node::Reduce`], and those do not nest.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Nest {
    /// How often each loop runs: the parallel ones, and then those that reduce.
    pub sizes: Sizes,
    /// The number of parallel loops.
    pub parallel: usize,
    /// The expression, without unused nodes.
    pub body: Body,
    /// Where it is written.
    pub write: Linear,
    /// Whether reductions take their terms in the order of the loops, and round after each op.
    pub is_ordered: bool,
}

impl Nest {
    /// The most loops that a nest may have. Sets of loops are words, and splitting makes up to one loop for each bit of
    /// the number of points.
    pub const MAX_LOOPS: usize = 16;
    /// The most nodes that a nest may have.
    pub const MAX_NODES: usize = 512;

    /// A nest that writes the node `result` of `body`.
    pub fn new(sizes: Sizes, parallel: usize, body: &Body, result: Id, write: Linear) -> Self {
        let mut used = Body::default();
        body.copy(result, &mut used, |used, id, node| used.add(node, body.ty(id)));
        Self { sizes, parallel, body: used, write, is_ordered: false }
    }

    /// A nest of parallel loops that writes a single node.
    pub fn of_node(sizes: &[i64], node: Node, ty: Scalar, write: Linear) -> Self {
        let mut body = Body::default();
        body.add(node, ty);
        Self { sizes: sizes.into(), parallel: sizes.len(), body, write, is_ordered: false }
    }

    /// The node that is written.
    pub fn result(&self) -> Id {
        self.body.nodes().len() - 1
    }

    /// The type of what is written.
    pub fn element(&self) -> Scalar {
        self.body.ty(self.result())
    }

    /// The number of elements that it writes.
    pub fn written(&self) -> i64 {
        self.sizes[..self.parallel].iter().product()
    }

    /// The number of points of all loops.
    pub fn points(&self) -> i64 {
        self.sizes.iter().product()
    }

    /// The number of points of a set of loops.
    pub fn points_of(&self, loops: u64) -> i64 {
        self.members(loops).map(|counter| self.sizes[counter]).product()
    }

    /// The loops in a set, in order.
    pub fn members(&self, loops: u64) -> impl DoubleEndedIterator<Item = usize> + use<> {
        (0..self.sizes.len()).filter(move |counter| loops >> counter & 1 == 1)
    }

    /// The set of the reduction loops.
    pub fn reduction_loops(&self) -> u64 {
        (1 << self.sizes.len()) - (1 << self.parallel)
    }

    /// Whether any node reduces.
    pub fn reduces(&self) -> bool {
        self.body.nodes().any(|node| matches!(node, Node::Reduce(..)))
    }

    /// The lanes of 32 bits that each element takes in a register.
    pub fn spread(&self) -> i64 {
        let needs_doubles = |(id, node): (Id, &Node)| {
            self.body.ty(id) == Scalar::F64
                || matches!(node, Node::Apply(Function::Sin | Function::Cos | Function::PowF, _))
        };
        if self.body.nodes().enumerate().any(needs_doubles) { 2 } else { 1 }
    }

    /// For each node, the set of loops that its value depends on.
    pub fn dependences(&self) -> Vec<u64> {
        let mut sets = Vec::<u64>::with_capacity(self.body.nodes().len());
        for node in self.body.nodes() {
            let own = node.linear().map_or(0, Linear::loops);
            let set = node.operands().iter().fold(own, |set, &operand| set | sets[operand]);
            sets.push(if matches!(node, Node::Reduce(..)) { set & !self.reduction_loops() } else { set });
        }
        sets
    }

    /// How often a node that depends on `loops` is computed, if no point shares it with another.
    pub fn evaluations(&self, loops: u64) -> i64 {
        if loops & self.reduction_loops() == 0 { self.written() } else { self.points() }
    }

    /// The buffers that it reads, in the order of their first use.
    pub fn buffers(&self) -> Vec<Buffer> {
        let mut buffers = Vec::new();
        for buffer in self.body.nodes().filter_map(Node::buffer) {
            if !buffers.contains(&buffer) {
                buffers.push(buffer);
            }
        }
        buffers
    }

    /// The positions at which it reads `buffer`, unless it computes some.
    pub fn reads_of(&self, buffer: Buffer) -> Option<Vec<&Linear>> {
        self.body.nodes().filter(|node| node.buffer() == Some(buffer)).map(Node::linear).collect()
    }

    /// The cost of the functions that give the node `root`.
    pub fn cost_of(&self, root: Id) -> u32 {
        let cost = |id| match self.body.node(id) {
            Node::Apply(function, _) | Node::Reduce(function, _) => function.cost(),
            Node::Gather { .. } => 16,
            _ => 0,
        };
        self.body.cone(root).into_iter().map(cost).sum()
    }

    /// The number of functions that it applies in all.
    pub fn operations(&self) -> i64 {
        let count = |(node, loops): (&Node, u64)| match node {
            Node::Apply(..) => self.evaluations(loops),
            Node::Reduce(..) => self.points(),
            _ => 0,
        };
        self.body.nodes().zip(self.dependences()).map(count).fold(0, i64::saturating_add)
    }

    /// This with each node as `change` makes it, which is given the node's old id.
    pub fn map_nodes(&self, mut change: impl FnMut(Id, Node) -> Node) -> Self {
        let mut body = Body::default();
        let result =
            self.body.copy(self.result(), &mut body, |body, id, node| body.add(change(id, node), self.body.ty(id)));
        Self {
            is_ordered: self.is_ordered,
            ..Self::new(self.sizes.clone(), self.parallel, &body, result, self.write.clone())
        }
    }

    /// This with other numbers for its buffers.
    pub fn map_buffers(&self, mut rename: impl FnMut(Buffer) -> Buffer) -> Self {
        self.map_nodes(|_, mut node| {
            if let Node::Load(buffer, _) | Node::Gather { buffer, .. } = &mut node {
                *buffer = rename(*buffer);
            }
            node
        })
    }
}
