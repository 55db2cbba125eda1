//! Applying patterns and folds until none applies.

use std::collections::BTreeSet;

use terrace_interfaces::{FoldInPlace, constant_operands, fold, fold_in_place, is_trivially_dead, materialize_folded};
use terrace_ir::{Diagnostic, Ir, Location, Op, Region, Rewriter, Rewritten, Trait};

use super::patterns::Matcher;
use super::worklist::Worklist;
use super::{Folder, FrozenPatterns};
use crate::{erase_dead_code, erase_unreachable_blocks, merge_identical_blocks};

/// More rewrites than this, and [`REWRITES_PER_OP`] for each op, are taken for a cycle.
const REWRITES_ALWAYS_ALLOWED: usize = 200_000;
const REWRITES_PER_OP: usize = 200;
/// How many more rewrites are watched, to learn which patterns make up the cycle.
const REWRITES_WATCHED: usize = 200;

/// How much is done to blocks between two rounds of patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegionSimplification {
    /// Nothing.
    Disabled,
    /// Dead ops and block arguments are erased.
    Normal,
    /// Identical blocks are merged as well.
    Aggressive,
}

/// Which ops the driver may rewrite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strictness {
    /// Any op that a rewrite touches.
    AnyOp,
    /// Those that it was given, and those that it creates.
    ExistingAndNewOps,
    /// Only those that it was given.
    ExistingOps,
}

/// The settings of the greedy driver. The defaults are those of upstream's `GreedyRewriteConfig`.
#[derive(Clone, Copy, Debug)]
pub struct GreedyConfig {
    pub(crate) top_down: bool,
    pub(crate) region_simplification: RegionSimplification,
    pub(crate) max_iterations: Option<usize>,
    pub(crate) max_rewrites: Option<usize>,
    pub(crate) folds: bool,
    pub(crate) uniques_constants: bool,
    pub(crate) strictness: Strictness,
}

impl Default for GreedyConfig {
    fn default() -> Self {
        Self {
            top_down: false,
            region_simplification: RegionSimplification::Aggressive,
            max_iterations: Some(10),
            max_rewrites: None,
            folds: true,
            uniques_constants: true,
            strictness: Strictness::AnyOp,
        }
    }
}

impl GreedyConfig {
    /// The settings of `--canonicalize`.
    pub fn canonicalization() -> Self {
        Self { top_down: true, region_simplification: RegionSimplification::Normal, ..Self::default() }
    }

    /// Whether ops are first visited in the order they are printed, rather than last to first.
    pub fn with_top_down(self, top_down: bool) -> Self {
        Self { top_down, ..self }
    }

    /// What is done to blocks.
    pub fn with_region_simplification(self, region_simplification: RegionSimplification) -> Self {
        Self { region_simplification, ..self }
    }

    /// How often all ops are visited at most; `None` for no limit.
    pub fn with_max_iterations(self, max_iterations: impl Into<Option<usize>>) -> Self {
        Self { max_iterations: max_iterations.into(), ..self }
    }

    /// How many patterns are applied in one iteration at most; `None` for no limit.
    pub fn with_max_rewrites(self, max_rewrites: impl Into<Option<usize>>) -> Self {
        Self { max_rewrites: max_rewrites.into(), ..self }
    }

    /// Whether ops are folded.
    pub fn with_folds(self, folds: bool) -> Self {
        Self { folds, ..self }
    }

    /// Whether constants are hoisted, and equal ones merged.
    pub fn with_uniques_constants(self, uniques_constants: bool) -> Self {
        Self { uniques_constants, ..self }
    }

    /// Which ops may be rewritten.
    pub fn with_strictness(self, strictness: Strictness) -> Self {
        Self { strictness, ..self }
    }
}

/// What the greedy driver did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GreedyOutcome {
    pub(crate) changed: bool,
    pub(crate) converged: bool,
}

impl GreedyOutcome {
    /// Whether it changed the IR.
    pub fn changed(&self) -> bool {
        self.changed
    }

    /// Whether it stopped because nothing more applied, rather than at a limit.
    pub fn converged(&self) -> bool {
        self.converged
    }
}

/// Folds, erases and rewrites the ops inside `root` until nothing changes. Fails, naming the patterns, if one
/// changes the IR and reports no match, or if they undo each other without end.
pub fn apply_patterns_greedily(
    rw: &mut Rewriter,
    root: Op,
    patterns: &FrozenPatterns,
    config: &GreedyConfig,
) -> Result<GreedyOutcome, Diagnostic> {
    let (revision, mut converged) = (rw.revision(), true);
    for region in root.regions(rw) {
        converged &= apply_patterns_to_region(rw, region, patterns, config)?.converged;
    }
    Ok(GreedyOutcome { changed: rw.revision() != revision, converged })
}

/// Like [`apply_patterns_greedily`], for one region.
pub fn apply_patterns_to_region(
    rw: &mut Rewriter,
    region: Region,
    patterns: &FrozenPatterns,
    config: &GreedyConfig,
) -> Result<GreedyOutcome, Diagnostic> {
    let worklist = new_worklist(Some(region), region.walk(rw), config);
    Driver::new(patterns, config).drive(rw, worklist, |driver, rw| driver.iterate(rw, region))
}

/// Like [`apply_patterns_greedily`], starting from `ops` alone, last to first, and staying in the innermost region
/// that holds them all. Constants and blocks are left where they are.
pub fn apply_patterns_to_ops(
    rw: &mut Rewriter,
    ops: &[Op],
    patterns: &FrozenPatterns,
    config: &GreedyConfig,
) -> Result<GreedyOutcome, Diagnostic> {
    let mut worklist = new_worklist(common_region(rw, ops), ops.iter().copied(), config);
    let mut driver = Driver::new(patterns, config);
    for &op in ops {
        driver.matcher.meet(rw.context(), op.def(rw));
        worklist.push(op);
    }
    driver.drive(rw, worklist, |driver, rw| {
        driver.empty_worklist(rw)?;
        Ok(next_op(rw).is_none())
    })
}

fn new_worklist(scope: Option<Region>, existing: impl Iterator<Item = Op>, config: &GreedyConfig) -> Worklist {
    let admitted = (config.strictness != Strictness::AnyOp).then(|| existing.collect());
    Worklist::new(scope, admitted, config.strictness == Strictness::ExistingAndNewOps)
}

fn common_region(ir: &Ir, ops: &[Op]) -> Option<Region> {
    let widen = |region: Region, &op: &Op| {
        std::iter::successors(Some(region), |inner| inner.parent_region(ir))
            .find(|outer| outer.ancestor_of(ir, op).is_some())
    };
    ops.iter().try_fold(ops.first()?.parent_region(ir)?, widen)
}

#[inline]
fn worklist<'a>(rw: &'a mut Rewriter) -> (&'a mut Worklist, &'a Ir) {
    rw.listener_with_ir().expect("the driver's worklist listens while it runs")
}

#[inline]
fn next_op(rw: &mut Rewriter) -> Option<Op> {
    let (worklist, ir) = worklist(rw);
    worklist.pop(ir)
}

struct Driver<'a> {
    config: &'a GreedyConfig,
    matcher: Matcher<'a>,
    /// The rewrites so far.
    spent: usize,
    /// How many rewrites can be made before they count as a cycle; set by the first iteration.
    budget: Option<usize>,
    /// What was applied beyond the budget.
    cycle: Vec<&'static str>,
}

impl<'a> Driver<'a> {
    fn new(patterns: &'a FrozenPatterns, config: &'a GreedyConfig) -> Self {
        Self { config, matcher: Matcher::new(patterns), spent: 0, budget: None, cycle: Vec::new() }
    }

    /// Runs `work`, which returns whether it converged, with `worklist` listening.
    fn drive(
        mut self,
        rw: &mut Rewriter,
        worklist: Worklist,
        work: impl FnOnce(&mut Self, &mut Rewriter) -> Result<bool, Diagnostic>,
    ) -> Result<GreedyOutcome, Diagnostic> {
        let revision = rw.revision();
        rw.add_listener(worklist);
        let converged = rw.at(None, |rw| work(&mut self, rw));
        rw.remove_listener::<Worklist>();
        Ok(GreedyOutcome { changed: rw.revision() != revision, converged: converged? })
    }

    fn iterate(&mut self, rw: &mut Rewriter, region: Region) -> Result<bool, Diagnostic> {
        for _ in 0..self.config.max_iterations.unwrap_or(usize::MAX) {
            let has_branches = self.fill_worklist(rw, region);
            // In code that never runs an op may use itself, which patterns don't expect.
            let mut changed = has_branches && erase_unreachable_blocks(rw, region);
            changed |= self.empty_worklist(rw)?;
            changed |= self.simplify_blocks(rw, region);
            if !changed {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns whether any region has several blocks.
    fn fill_worklist(&mut self, rw: &mut Rewriter, region: Region) -> bool {
        let ops: Vec<Op> = match self.config.top_down {
            true => region.walk(rw).collect(),
            false => region.ops(rw).flat_map(|op| op.post_order(rw)).collect(),
        };
        worklist(rw).0.clear();
        let (mut folder, mut has_branches) = (Folder::new(), false);
        for op in ops {
            let def = op.def(rw);
            self.matcher.meet(rw.context(), def);
            if def.might_have_trait(Trait::Terminator) {
                has_branches |= op.parent_block(rw).is_some_and(|block| !block.is_entry(rw));
            }
            if !(self.config.uniques_constants && def.has_trait(Trait::ConstantLike)) || folder.adopt(rw, op) {
                let (worklist, ir) = worklist(rw);
                // From the top down, the ops around this one have been added already.
                if self.config.top_down { worklist.push(op) } else { worklist.push_with_ancestors(ir, op) }
            }
        }
        if self.config.top_down {
            let (worklist, ir) = worklist(rw);
            worklist.reverse(ir);
        }
        has_branches
    }

    /// Returns whether anything changed.
    fn empty_worklist(&mut self, rw: &mut Rewriter) -> Result<bool, Diagnostic> {
        let size = worklist(rw).0.len();
        let budget = *self.budget.get_or_insert(REWRITES_ALWAYS_ALLOWED + REWRITES_PER_OP * size);
        let mut patterns_left = self.config.max_rewrites.unwrap_or(usize::MAX);
        let (spent_before, revision) = (self.spent, rw.revision());
        while patterns_left > 0
            && let Some(op) = next_op(rw)
        {
            let location = op.location(rw);
            let applied =
                if is_trivially_dead(rw, op) && rw.step_on("erase_dead_op", op, |rw| Some(rw.erase(op))).is_some() {
                    "erase_dead_op"
                } else if self.config.folds && try_fold(rw, op).is_some() {
                    "fold"
                } else if let Some(pattern) = self.matcher.rewrite(rw, op)? {
                    patterns_left -= 1;
                    pattern
                } else {
                    continue;
                };
            self.spent += 1;
            if self.spent > budget {
                self.watch(applied, location)?;
            }
        }
        let changed = self.spent != spent_before && rw.revision() != revision;
        // Rewrites can also undo each other from one iteration to the next, each of which visits every op.
        if patterns_left > 0 {
            self.spent += size;
        }
        Ok(changed)
    }

    #[cold]
    fn watch(&mut self, applied: &'static str, location: Location) -> Result<(), Diagnostic> {
        self.cycle.push(applied);
        if self.cycle.len() < REWRITES_WATCHED {
            return Ok(());
        }
        let names: Vec<String> = BTreeSet::from_iter(&self.cycle).iter().map(|name| format!("'{name}'")).collect();
        Err(Diagnostic::error(location, format!("rewriting does not end: it keeps applying {}", names.join(", "))))
    }

    fn simplify_blocks(&self, rw: &mut Rewriter, region: Region) -> bool {
        match self.config.region_simplification {
            RegionSimplification::Disabled => false,
            RegionSimplification::Normal => erase_dead_code(rw, region),
            RegionSimplification::Aggressive => erase_dead_code(rw, region) | merge_identical_blocks(rw, region),
        }
    }
}

#[inline]
fn try_fold(rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
    if op.has_trait(rw, Trait::ConstantLike) {
        return None;
    }
    let folded = fold(rw, op, &constant_operands(rw, op));
    if folded.is_none() && !op.has_trait(rw, Trait::Commutative) && op.interface::<dyn FoldInPlace>(rw).is_none() {
        return None;
    }
    rw.focus(op);
    rw.step_on("fold", op, |rw| match folded.filter(|folded| !folded.is_empty()) {
        Some(folded) => materialize_folded(rw, op, &folded).map(|values| rw.replace(op, values)),
        None => {
            let revision = rw.revision();
            fold_in_place(rw, op).filter(|_| rw.revision() != revision)
        }
    })
}
