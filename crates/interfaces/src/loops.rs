//! Loops.

use std::ops::Range;

use terrace_ir::{Ir, List, Op, Region, Rewriter, Rewritten, Use, Value, interface};

use crate::Folded;

/// One dimension of a counted loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopBounds {
    pub(crate) lower: Folded,
    pub(crate) upper: Folded,
    pub(crate) step: Folded,
}

impl LoopBounds {
    /// From `lower`, by `step`, up to but not including `upper`.
    pub const fn new(lower: Folded, upper: Folded, step: Folded) -> Self {
        Self { lower, upper, step }
    }

    /// The first value.
    pub fn lower(&self) -> Folded {
        self.lower
    }

    /// The value at which the loop ends, which it does not take.
    pub fn upper(&self) -> Folded {
        self.upper
    }

    /// The distance between values.
    pub fn step(&self) -> Folded {
        self.step
    }

    /// `[lower, upper, step]`
    pub fn parts(&self) -> [Folded; 3] {
        [self.lower, self.upper, self.step]
    }
}

/// An op that runs its regions repeatedly.
///
/// Loop-carried values line up by position: initial operand, region argument, yielded operand, result.
pub trait LoopLike: Send + Sync {
    /// The regions that repeat.
    fn loop_regions(&self, ir: &Ir, op: Op) -> List<Region> {
        op.regions(ir)
    }

    /// The induction variable of each dimension, if the loop counts.
    fn induction_variables(&self, _ir: &Ir, _op: Op) -> List<Value> {
        List::new()
    }

    /// The bounds of each induction variable, where values or constants give them.
    fn bounds(&self, _ir: &Ir, _op: Op) -> Option<List<LoopBounds>> {
        None
    }

    /// Whether the bounds are compared as unsigned numbers.
    fn has_unsigned_bounds(&self, _ir: &Ir, _op: Op) -> bool {
        false
    }

    /// How often the body runs, if that is known.
    fn trip_count(&self, _ir: &Ir, _op: Op) -> Option<u64> {
        None
    }

    /// The positions of the operands that start the loop-carried values.
    fn init_range(&self, _ir: &Ir, _op: Op) -> Range<usize> {
        0..0
    }

    /// The region arguments that hold the loop-carried values.
    fn iter_args(&self, _ir: &Ir, _op: Op) -> List<Value> {
        List::new()
    }

    /// The operands that give the loop-carried values for the next iteration, if a terminator does that.
    fn yielded(&self, _ir: &Ir, _op: Op) -> Option<List<Use>> {
        None
    }

    /// The results that hold the last loop-carried values, if the loop returns them.
    fn loop_results(&self, _ir: &Ir, _op: Op) -> Option<List<Value>> {
        None
    }

    /// Replaces the loop with one that also carries values which start as `inits`. `next` is given their region
    /// arguments, with the insertion point before the terminator, and returns their values for the next iteration.
    /// Returns the new loop, or `None`, with nothing changed, if this kind of loop can't.
    fn add_carried_values(
        &self,
        _rw: &mut Rewriter,
        _op: Op,
        _inits: &[Value],
        _next: &mut dyn FnMut(&mut Rewriter, &[Value]) -> List<Value>,
    ) -> Option<Op> {
        None
    }

    /// Replaces the loop with its body, if that runs exactly once.
    fn promote_single_iteration(&self, _rw: &mut Rewriter, _op: Op) -> Option<Rewritten> {
        None
    }
}
interface!(LoopLike);
