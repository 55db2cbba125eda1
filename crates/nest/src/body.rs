//! Expressions, as a graph in which equal nodes are one.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use crate::{Function, Linear, Scalar};

/// A buffer that a nest reads, by a number that its user gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Buffer(pub usize);

/// The position of a node in its [`Body`].
pub type Id = usize;

/// One step of an expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// These bits.
    Constant(u64),
    /// A function of the loop counters, as a 32-bit integer.
    Counter(Linear),
    /// The element at a position.
    Load(Buffer, Linear),
    /// The element at a position that is computed. A position outside `0..=last` stands for `last`.
    Gather {
        /// What is read.
        buffer: Buffer,
        /// A 32-bit integer.
        position: Id,
        /// The greatest position that is read.
        last: u32,
    },
    /// A function of other nodes.
    Apply(Function, SmallVec<[Id; 3]>),
    /// The first node, combined with the value of the second at every point of the reduction loops.
    Reduce(Function, [Id; 2]),
}

impl Node {
    /// The nodes that it is computed from.
    pub fn operands(&self) -> &[Id] {
        match self {
            Self::Constant(_) | Self::Counter(_) | Self::Load(..) => &[],
            Self::Gather { position, .. } => std::slice::from_ref(position),
            Self::Apply(_, operands) => operands,
            Self::Reduce(_, operands) => operands,
        }
    }

    fn operands_mut(&mut self) -> &mut [Id] {
        match self {
            Self::Constant(_) | Self::Counter(_) | Self::Load(..) => &mut [],
            Self::Gather { position, .. } => std::slice::from_mut(position),
            Self::Apply(_, operands) => operands,
            Self::Reduce(_, operands) => operands,
        }
    }

    /// Its function of the loop counters, if it has one.
    pub fn linear(&self) -> Option<&Linear> {
        if let Self::Counter(linear) | Self::Load(_, linear) = self { Some(linear) } else { None }
    }

    /// The buffer that it reads, if any.
    pub fn buffer(&self) -> Option<Buffer> {
        if let Self::Load(buffer, _) | Self::Gather { buffer, .. } = self { Some(*buffer) } else { None }
    }

    /// This with `counters`, which are functions of `loops` other loops, in place of its own.
    pub(crate) fn substitute(mut self, counters: &[Linear], loops: usize) -> Self {
        if let Self::Counter(linear) | Self::Load(_, linear) = &mut self {
            *linear = linear.substitute(counters, loops);
        }
        self
    }
}

/// Nodes with their types, each after its operands.
#[derive(Clone, Debug, Default)]
pub struct Body(IndexSet<(Node, Scalar), FxBuildHasher>);

impl Body {
    /// Adds a node, unless there is an equal one.
    pub fn add(&mut self, node: Node, ty: Scalar) -> Id {
        self.0.insert_full((node, ty)).0
    }

    /// Adds a function of two nodes that has the type of the first.
    pub fn binary(&mut self, function: Function, lhs: Id, rhs: Id) -> Id {
        self.add(Node::Apply(function, smallvec![lhs, rhs]), self.ty(lhs))
    }

    /// The node `id`.
    pub fn node(&self, id: Id) -> &Node {
        &self.0[id].0
    }

    /// The type of the node `id`.
    pub fn ty(&self, id: Id) -> Scalar {
        self.0[id].1
    }

    /// All nodes, in order.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &Node> + Clone {
        self.0.iter().map(|entry| &entry.0)
    }

    /// The nodes that `root` is computed from, in order, and itself.
    pub fn cone(&self, root: Id) -> Vec<Id> {
        self.reached([root], Node::operands)
    }

    /// Likewise for several roots, but without what only the terms of reductions need.
    pub fn outer_cone(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        self.reached(roots, |node| if let Node::Reduce(_, operands) = node { &operands[..1] } else { node.operands() })
    }

    fn reached(&self, roots: impl IntoIterator<Item = Id>, operands: fn(&Node) -> &[Id]) -> Vec<Id> {
        let mut is_reached = vec![false; self.0.len()];
        roots.into_iter().for_each(|root| is_reached[root] = true);
        for id in (0..is_reached.len()).rev() {
            if is_reached[id] {
                operands(self.node(id)).iter().for_each(|&operand| is_reached[operand] = true);
            }
        }
        (0..is_reached.len()).filter(|&id| is_reached[id]).collect()
    }

    /// Copies the expression `root` to `target`. `add` is given each node's old id, and the node with its new operands.
    pub fn copy(&self, root: Id, target: &mut Self, mut add: impl FnMut(&mut Self, Id, Node) -> Id) -> Id {
        let mut copies = vec![0; root + 1];
        for id in self.cone(root) {
            let mut node = self.node(id).clone();
            node.operands_mut().iter_mut().for_each(|operand| *operand = copies[*operand]);
            copies[id] = add(target, id, node);
        }
        copies[root]
    }

    /// Copies the expression `root` to `target`, with `counters` of `loops` loops in place of its own.
    pub(crate) fn copy_at(&self, root: Id, target: &mut Self, counters: &[Linear], loops: usize) -> Id {
        self.copy(root, target, |target, id, node| target.add(node.substitute(counters, loops), self.ty(id)))
    }
}

impl PartialEq for Body {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_slice() == other.0.as_slice()
    }
}

impl Eq for Body {}

impl std::hash::Hash for Body {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.as_slice().hash(state);
    }
}
