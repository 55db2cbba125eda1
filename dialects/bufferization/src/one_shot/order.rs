//! Which ops can run before, after or beside which.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_interfaces::{RegionBranch, region_reaches};
use terrace_ir::{Block, Dominance, Ir, Op, Region, Value};

use super::Facts;
use super::interface::{may_repeat, owner};
use super::spans::Span;

/// The ops under a root, numbered in the order in which they are printed.
pub(super) struct Order<'a> {
    ir: &'a Ir,
    root: Op,
    spans: FxHashMap<Op, Span>,
    repetitive: FxHashSet<Region>,
    parallel: FxHashSet<Region>,
    dominance: Dominance,
}

impl<'a> Order<'a> {
    pub fn new(facts: &Facts<'a>, root: Op) -> Self {
        let ir = facts.ir();
        let (spans, repetitive, parallel) = Default::default();
        let mut order = Self { ir, root, spans, repetitive, parallel, dominance: Dominance::new() };
        let ops: Vec<Op> = root.walk(ir).collect();
        for (position, &op) in ops.iter().enumerate().rev() {
            let regions = op.regions(ir);
            let last_nested = regions.iter().filter_map(|region| region.ops(ir).last()).next_back();
            let last = last_nested.map_or(position as u32, |nested| order.span(nested).last);
            order.spans.insert(op, Span { first: position as u32, last });
            for region in regions {
                let model = facts.model(op);
                if model.map_or_else(|| may_repeat(ir, op, region), |model| model.is_repetitive(ir, op, region)) {
                    order.repetitive.insert(region);
                }
                if model.is_some_and(|model| model.is_parallel(ir, op)) {
                    order.parallel.insert(region);
                }
            }
        }
        order
    }

    /// The positions of `op` and all that it holds. An op outside the root counts as the root.
    pub fn span(&self, op: Op) -> Span {
        *self.spans.get(&op).unwrap_or_else(|| &self.spans[&self.root])
    }

    pub fn contains(&self, outer: Op, inner: Op) -> bool {
        self.span(outer).contains(self.span(inner))
    }

    /// `op` and the ops around it below the root, each with the region that it is in.
    fn nesting(&self, op: Op) -> impl Iterator<Item = (Op, Region)> {
        let below_root = op.self_and_ancestors(self.ir).take_while(|&op| op != self.root);
        below_root.filter_map(|op| Some((op, op.parent_region(self.ir)?)))
    }

    /// The outermost op that can run `reader` again without `definition` being made anew.
    fn repeater(&self, reader: Op, definition: Value) -> Option<Op> {
        let home = definition.parent_region(self.ir)?;
        let between = self.nesting(reader).take_while(|(_, region)| !region.contains(self.ir, home));
        between.filter(|(_, region)| self.repetitive.contains(region)).last()?.1.parent_op(self.ir)
    }

    /// The span of `op` or, since blocks run in any order, of the outermost op with several blocks around it.
    fn unordered_span(&self, op: Op) -> Span {
        let branching = self.nesting(op).filter(|(_, region)| region.single_block(self.ir).is_none()).last();
        self.span(branching.and_then(|(_, region)| region.parent_op(self.ir)).unwrap_or(op))
    }

    /// A span outside which no op can run between `definition` and `reader`.
    pub fn lifetime(&self, definition: Value, reader: Op) -> Span {
        let start = self.unordered_span(owner(self.ir, definition)).first;
        let reading = self.unordered_span(self.repeater(reader, definition).unwrap_or(reader));
        reading.join(Span { first: start, last: start })
    }

    /// Whether `reader` can run after `writer` through a loop that does not make `definition` anew.
    pub fn loops_back(&self, definition: Value, writer: Op, reader: Op) -> bool {
        self.repeater(reader, definition).is_some_and(|repeater| self.contains(repeater, writer))
            || self.nesting(reader).any(|(reading, region)| self.branches_back(region, definition, writer, reading))
    }

    fn branches_back(&self, region: Region, definition: Value, writer: Op, reading: Op) -> bool {
        let ir = self.ir;
        let block_of = |op| region.ancestor_of(ir, op)?.parent_block(ir);
        let Some(from) = region.single_block(ir).is_none().then(|| block_of(writer)).flatten() else { return false };
        let home = definition.parent_block(ir).filter(|home| home.parent_region(ir) == Some(region));
        let avoided = home.or_else(|| block_of(owner(ir, definition)));
        let (mut seen, mut pending): (FxHashSet<Block>, _) = (avoided.into_iter().collect(), vec![from]);
        while let Some(block) = pending.pop() {
            for next in block.successors(ir).into_iter().filter(|&next| seen.insert(next)) {
                if reading.parent_block(ir) == Some(next) {
                    return true;
                }
                pending.push(next);
            }
        }
        false
    }

    /// The ops around `a` and around `b` that have the same parent. `None` if one holds the other.
    fn siblings(&self, a: Op, b: Op) -> Option<[(Op, Region); 2]> {
        let outermost = |inner, other| self.nesting(inner).take_while(|&(op, _)| !self.contains(op, other)).last();
        Some([outermost(a, b)?, outermost(b, a)?])
    }

    /// Whether, in one run of the innermost region around both, `a` cannot start once `b` has, loops of blocks aside.
    pub fn precedes(&self, a: Op, b: Op) -> bool {
        let Some([(a, first), (b, second)]) = self.siblings(a, b) else { return false };
        match a.parent_block(self.ir).zip(b.parent_block(self.ir)).filter(|_| first == second) {
            Some((earlier, later)) if earlier != later => self.dominance.block_dominates(self.ir, earlier, later),
            Some(_) => self.span(a).first < self.span(b).first,
            None => false,
        }
    }

    /// Whether `a` and `b` are in two regions of an op that runs at most one of them.
    pub fn are_exclusive(&self, a: Op, b: Op) -> bool {
        let ir = self.ir;
        self.siblings(a, b).is_some_and(|[(_, first), (_, second)]| {
            first != second
                && first.parent_op(ir).is_some_and(|parent| parent.interface::<dyn RegionBranch>(ir).is_some())
                && !region_reaches(ir, first, second)
                && !region_reaches(ir, second, first)
        })
    }

    /// Whether `writer` is in a parallel region that `value` is made outside of.
    pub fn is_shared_by_threads(&self, value: Value, writer: Op) -> bool {
        let innermost = self.nesting(writer).find(|(_, region)| self.parallel.contains(region));
        innermost.zip(value.parent_region(self.ir)).is_some_and(|((_, region), home)| !region.contains(self.ir, home))
    }
}
