//! The parts of verified ops, by their meaning.

use terrace_interfaces::{Folded, LoopBounds};
use terrace_ir::{Block, Ir, List, Op, Region, TypedOp, Value};

use super::{Condition, For, Forall, If, InParallel, Parallel, Reduce, While};

/// The block of a region that has exactly one.
pub(super) fn block_of(ir: &Ir, region: Region) -> Block {
    region.entry_block(ir).expect("the region has a block")
}

/// The terminator of a region that has exactly one block.
pub(super) fn terminator_of(ir: &Ir, region: Region) -> Op {
    block_of(ir, region).last_op(ir).expect("the block has a terminator")
}

/// Whether `region` holds nothing, or nothing but a terminator.
pub(super) fn does_nothing(ir: &Ir, region: Region) -> bool {
    region.ops(ir).nth(1).is_none()
}

impl For {
    /// How many operands come before the initial values.
    pub const CONTROL_OPERANDS: usize = 3;

    /// The block that repeats.
    pub fn body(self, ir: &Ir) -> Block {
        block_of(ir, self.region(ir))
    }

    /// The value that counts.
    pub fn induction_variable(self, ir: &Ir) -> Value {
        self.body(ir).argument(ir, 0)
    }

    /// The arguments of the body that hold the carried values.
    pub fn iter_args(self, ir: &Ir) -> List<Value> {
        self.body(ir).arguments(ir)[1..].into()
    }

    /// The `scf.yield` that gives the carried values for the next iteration.
    pub fn terminator(self, ir: &Ir) -> Op {
        terminator_of(ir, self.region(ir))
    }

    /// Its bounds and step.
    pub fn bounds(self, ir: &Ir) -> LoopBounds {
        LoopBounds::new(self.lower_bound(ir).into(), self.upper_bound(ir).into(), self.step(ir).into())
    }
}

impl If {
    /// The region that runs if the condition is `condition`. The one for `false` may have no block.
    pub fn branch(self, ir: &Ir, condition: bool) -> Region {
        self.region(ir, usize::from(!condition))
    }

    /// What the results are if the condition is `condition`.
    pub fn yielded(self, ir: &Ir, condition: bool) -> List<Value> {
        let terminator = self.branch(ir, condition).entry_block(ir).and_then(|block| block.last_op(ir));
        terminator.map(|terminator| terminator.operands(ir)).unwrap_or_default()
    }
}

impl While {
    /// The block that decides whether the loop goes on.
    pub fn before_body(self, ir: &Ir) -> Block {
        block_of(ir, self.before(ir))
    }

    /// The block that runs if it does.
    pub fn after_body(self, ir: &Ir) -> Block {
        block_of(ir, self.after(ir))
    }

    /// The terminator of the first region.
    pub fn condition_op(self, ir: &Ir) -> Condition {
        Condition::wrap(terminator_of(ir, self.before(ir)))
    }

    /// The terminator of the second region.
    pub fn yield_op(self, ir: &Ir) -> Op {
        terminator_of(ir, self.after(ir))
    }
}

fn zip_bounds<T: Into<Folded>>(lower: List<T>, upper: List<T>, step: List<T>) -> List<LoopBounds> {
    let bounds = |((lower, upper), step): ((T, T), T)| LoopBounds::new(lower.into(), upper.into(), step.into());
    lower.into_iter().zip(upper).zip(step).map(bounds).collect()
}

impl Parallel {
    /// The block that runs for each point. Its arguments are the induction variables.
    pub fn body(self, ir: &Ir) -> Block {
        block_of(ir, self.region(ir))
    }

    /// The terminator of the body.
    pub fn terminator(self, ir: &Ir) -> Reduce {
        Reduce::wrap(terminator_of(ir, self.region(ir)))
    }

    /// The bounds of each dimension.
    pub fn bounds(self, ir: &Ir) -> List<LoopBounds> {
        zip_bounds(self.lower_bound(ir), self.upper_bound(ir), self.step(ir))
    }
}

impl Forall {
    /// The block that runs for each point.
    pub fn body(self, ir: &Ir) -> Block {
        block_of(ir, self.region(ir))
    }

    /// How many dimensions it has.
    pub fn rank(self, ir: &Ir) -> usize {
        self.static_lower_bound(ir).len()
    }

    /// The value that counts along each dimension.
    pub fn induction_variables(self, ir: &Ir) -> List<Value> {
        self.body(ir).arguments(ir)[..self.rank(ir)].into()
    }

    /// The arguments of the body that stand for the outputs.
    pub fn shared_outputs(self, ir: &Ir) -> List<Value> {
        self.body(ir).arguments(ir)[self.rank(ir)..].into()
    }

    /// The terminator of the body.
    pub fn terminator(self, ir: &Ir) -> InParallel {
        InParallel::wrap(terminator_of(ir, self.region(ir)))
    }

    /// Whether each of its writes inserts a slice, so that it is known what they do in sequence.
    pub fn writes_only_slices(self, ir: &Ir) -> bool {
        self.terminator(ir).body(ir).ops(ir).all(|write| write.is::<crate::tensor::ParallelInsertSlice>(ir))
    }

    /// The bounds of each dimension.
    pub fn bounds(self, ir: &Ir) -> List<LoopBounds> {
        zip_bounds(
            Folded::merge(self.static_lower_bound(ir), &self.dynamic_lower_bound(ir)),
            Folded::merge(self.static_upper_bound(ir), &self.dynamic_upper_bound(ir)),
            Folded::merge(self.static_step(ir), &self.dynamic_step(ir)),
        )
    }

    /// Whether each dimension counts from 0 in steps of 1.
    pub fn is_normalized(self, ir: &Ir) -> bool {
        let counts_from_zero = |bounds: &LoopBounds| {
            bounds.lower().constant_int(ir) == Some(0) && bounds.step().constant_int(ir) == Some(1)
        };
        self.bounds(ir).iter().all(counts_from_zero)
    }
}

impl InParallel {
    /// The block that holds the writes.
    pub fn body(self, ir: &Ir) -> Block {
        block_of(ir, self.region(ir))
    }
}
