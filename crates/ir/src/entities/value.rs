//! Reading a value and its uses.

use super::{Block, Op, Region, TypedOp, Value};
use crate::Trait;
use crate::storage::NONE;
use crate::{Ir, List, Location, Type};

/// What defines a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueOwner {
    /// It is a result of this op.
    Op(Op),
    /// It is an argument of this block.
    Block(Block),
}

/// One operand of an op or, among the uses of a block, one successor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    op: Op,
    position: usize,
}

impl Use {
    /// Operand or successor number `position` of `op`.
    #[inline]
    pub fn new(op: Op, position: usize) -> Self {
        Self { op, position }
    }

    /// The op that it belongs to.
    #[inline]
    pub fn op(self) -> Op {
        self.op
    }

    /// Its position among the op's operands or successors.
    pub fn position(self) -> usize {
        self.position
    }

    /// The value that the operand reads.
    pub fn value(self, ir: &Ir) -> Value {
        self.op.operand(ir, self.position)
    }
}

impl Value {
    /// Whether it belongs to `ir` and has not been erased.
    pub fn is_alive(self, ir: &Ir) -> bool {
        self.find(ir).is_some()
            && match self.owner(ir) {
                ValueOwner::Op(op) => op.is_alive(ir),
                ValueOwner::Block(block) => {
                    let position = self.position(ir);
                    block.is_alive(ir) && position < block.argument_count(ir) && block.argument(ir, position) == self
                }
            }
    }

    /// Its type.
    #[inline]
    #[track_caller]
    pub fn ty(self, ir: &Ir) -> Type {
        self.data(ir).ty
    }

    /// The op or block that defines it.
    pub fn owner(self, ir: &Ir) -> ValueOwner {
        let data = self.data(ir);
        match data.argument {
            NONE => ValueOwner::Op(Op::at(ir, data.owner)),
            _ => ValueOwner::Block(Block::at(ir, data.owner)),
        }
    }

    /// The op whose result it is.
    pub fn defining_op(self, ir: &Ir) -> Option<Op> {
        let data = self.data(ir);
        (data.argument == NONE).then(|| Op::at(ir, data.owner))
    }

    /// The op whose result it is, or else its [`Value::producer`], if that is a `T`.
    #[inline]
    pub fn defined_by<T: TypedOp>(self, ir: &Ir) -> Option<T> {
        self.defined_by_tag(ir, T::TAG).map(T::wrap)
    }

    fn defined_by_tag(self, ir: &Ir, tag: u64) -> Option<Op> {
        let (op, has_tag) = (self.defining_op(ir)?, |op: &Op| op.def(ir).tag() == tag);
        let producer = || op.has_trait(ir, Trait::ForwardsOperand).then(|| self.producer(ir))?;
        Some(op).filter(has_tag).or_else(|| producer().filter(has_tag))
    }

    /// The op that computes it, for a pattern to match. Ops with [`Trait::ForwardsOperand`] are passed over, if the
    /// op before them has just one result.
    pub fn producer(self, ir: &Ir) -> Option<Op> {
        let op = self.defining_op(ir)?;
        if !op.has_trait(ir, Trait::ForwardsOperand) {
            return Some(op);
        }
        self.before_forwarding(ir).defining_op(ir).filter(|origin| origin.result_count(ir) == 1).or(Some(op))
    }

    /// The same value as it was before ops with [`Trait::ForwardsOperand`] passed it on.
    fn before_forwarding(self, ir: &Ir) -> Self {
        // In a graph region the chain can be a cycle.
        const LONGEST_CHAIN: usize = 32;
        let forwarded = |value: &Self| {
            let op = value.defining_op(ir).filter(|op| op.has_trait(ir, Trait::ForwardsOperand))?;
            op.iter_operands(ir).next()
        };
        std::iter::successors(Some(self), forwarded).take(LONGEST_CHAIN).last().unwrap_or(self)
    }

    /// The block whose argument it is.
    pub fn defining_block(self, ir: &Ir) -> Option<Block> {
        let data = self.data(ir);
        (data.argument != NONE).then(|| Block::at(ir, data.owner))
    }

    /// Its position among its op's results or its block's arguments.
    pub fn position(self, ir: &Ir) -> usize {
        let data = self.data(ir);
        match data.argument {
            NONE => (self.index - ir.storage.ops[data.owner].results.start) as usize,
            position => position as usize,
        }
    }

    /// The location of its op, or its own if it is an argument.
    pub fn location(self, ir: &Ir) -> Location {
        match self.owner(ir) {
            ValueOwner::Op(op) => op.location(ir),
            ValueOwner::Block(block) => {
                ir.storage.arguments.slice(block.data(ir).arguments)[self.position(ir)].location
            }
        }
    }

    /// The block in which it is defined.
    pub fn parent_block(self, ir: &Ir) -> Option<Block> {
        match self.owner(ir) {
            ValueOwner::Op(op) => op.parent_block(ir),
            ValueOwner::Block(block) => Some(block),
        }
    }

    /// The region in which it is defined.
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_block(ir)?.parent_region(ir)
    }

    /// Whether it is defined in one of the regions of `op`, at any depth.
    pub fn is_defined_inside(self, ir: &Ir, op: Op) -> bool {
        self.parent_block(ir).and_then(|block| block.parent_op(ir)).is_some_and(|parent| op.contains(ir, parent))
    }

    /// The operands that read it, the most recently set first.
    #[inline]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> + Clone {
        let present = |link: u32| (link != NONE).then_some(link);
        let links = &ir.storage.operands;
        std::iter::successors(present(self.data(ir).first_use), move |&link| present(links[link].next)).map(|link| {
            let op = Op::at(ir, links[link].owner);
            Use::new(op, (link - op.data(ir).operands.start) as usize)
        })
    }

    /// The ops that read it, once for each use.
    #[inline]
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.uses(ir).map(Use::op)
    }

    /// Its uses by `ops`, which are just the ops that `is_among` accepts. Looks at the shorter of the two lists, so a
    /// value with many uses is cheap to find in a small region, and the other way round.
    pub fn uses_among(
        self,
        ir: &Ir,
        ops: impl Iterator<Item = Op> + Clone,
        is_among: impl Fn(Op) -> bool,
    ) -> List<Use> {
        let (mut uses_left, mut ops_left) = (self.uses(ir), ops.clone());
        while uses_left.next().is_some() {
            if ops_left.next().is_none() {
                let operands = |op: Op| (0..op.operand_count(ir)).map(move |position| Use::new(op, position));
                return ops.flat_map(operands).filter(|operand| operand.value(ir) == self).collect();
            }
        }
        self.uses(ir).filter(|used| is_among(used.op())).collect()
    }

    /// Whether nothing reads it.
    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        self.data(ir).first_use == NONE
    }

    /// Its use, if it has exactly one.
    pub fn single_use(self, ir: &Ir) -> Option<Use> {
        let mut uses = self.uses(ir);
        uses.next().filter(|_| uses.next().is_none())
    }
}
