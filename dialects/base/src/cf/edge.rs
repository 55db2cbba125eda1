//! One way out of a block.

use terrace_ir::{Block, Ir, List, Rewriter, Value};

use super::{Branch, CondBranch};

/// A successor, and the values that go to its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Edge {
    /// Where control goes.
    pub target: Block,
    /// One value for each argument of the target.
    pub operands: List<Value>,
}

impl Edge {
    /// An edge that passes `operands` to `target`.
    pub fn new(target: Block, operands: &[Value]) -> Self {
        Self { target, operands: operands.into() }
    }

    /// Creates a `cf.br` along it.
    pub fn branch(&self, rw: &mut Rewriter) -> Branch {
        Branch::create(rw, &self.operands, self.target)
    }
}

impl Branch {
    /// Where it goes.
    pub fn edge(self, ir: &Ir) -> Edge {
        Edge { target: self.dest(ir), operands: self.dest_operands(ir) }
    }
}

impl CondBranch {
    /// Where it goes if its condition is `condition`.
    pub fn edge(self, ir: &Ir, condition: bool) -> Edge {
        let successor = usize::from(!condition);
        Edge { target: self.successor(ir, successor), operands: self.operand_group(ir, 1 + successor) }
    }
}
