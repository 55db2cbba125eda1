//! `--cse`

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use terrace_interfaces::{EffectKind, is_trivially_dead, own_effects};
use terrace_ir::{Block, Diagnostic, Dominance, DominatorTree, Ir, Op, Region, Rewriter, Rewritten, Trait};

use crate::equivalence::{fuse_location, hash_op};
use crate::{PassContext, are_equivalent, merge_duplicate};

/// The trait of an op, such as `vector.mask`, that changes what the op in its region computes. That op equals none
/// outside, and no other may join it.
pub const GOVERNS_REGION: &str = "GovernsRegion";

/// What [`eliminate_common_subexpressions`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CseCounts {
    pub(crate) merged: usize,
    pub(crate) erased: usize,
}

impl CseCounts {
    /// The ops that an equal one replaced.
    pub fn merged(&self) -> usize {
        self.merged
    }

    /// The ops that were erased because nothing used them.
    pub fn erased(&self) -> usize {
        self.erased
    }
}

pub(super) fn run(rw: &mut Rewriter, op: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
    let counts = eliminate_common_subexpressions(rw, op);
    cx.count("num-cse'd", counts.merged);
    cx.count("num-dce'd", counts.erased);
    cx.preserve::<Dominance>();
    Ok(())
}

/// Replaces each op inside `root` with an equal one that dominates it, and erases the ops that are dead to begin with.
/// An op that reads memory is replaced only from the same block, and only if nothing may write in between.
pub fn eliminate_common_subexpressions(rw: &mut Rewriter, root: Op) -> CseCounts {
    let mut cse = Cse::default();
    cse.visit_regions(rw, root);
    let mut counts = CseCounts { merged: cse.merged, erased: 0 };
    for op in cse.dead {
        if op.is_alive(rw) && op.is_unused(rw) {
            counts.erased += usize::from(rw.step_on("erase_dead_op", op, |rw| Some(rw.erase(op))).is_some());
        }
    }
    counts
}

/// What running an op may do to memory, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    None,
    Reads,
    /// It allocates or frees, or holds ops that read.
    Other,
    Writes,
}

fn own_access(ir: &Ir, op: Op) -> Access {
    let access_of = |kind| match kind {
        EffectKind::Read => Access::Reads,
        EffectKind::Allocate | EffectKind::Free => Access::Other,
        EffectKind::Write => Access::Writes,
    };
    let Some(effects) = own_effects(ir, op) else { return Access::Writes };
    effects.iter().map(|effect| access_of(effect.kind())).max().unwrap_or(Access::None)
}

fn hash_in_era(ir: &Ir, op: Op, era: u64) -> u64 {
    FxBuildHasher.hash_one((hash_op(ir, op), era))
}

#[derive(Clone, Copy)]
struct Known {
    hash: u64,
    op: Op,
    /// An op can stand for another only in the same era.
    era: u64,
}

#[derive(Default)]
struct Cse {
    known: HashTable<Known>,
    /// The entries of `known`, oldest first, so that leaving a scope can take its own out.
    entered: Vec<Known>,
    /// The era of ops that touch no memory: it changes in an isolated op.
    era: u64,
    eras_begun: u64,
    dead: Vec<Op>,
    merged: usize,
}

impl Cse {
    fn begin_era(&mut self) -> u64 {
        self.eras_begun += 1;
        self.eras_begun
    }

    fn visit_regions(&mut self, rw: &mut Rewriter, op: Op) -> Access {
        let outer_era = self.era;
        if op.def(rw).might_have_trait(Trait::IsolatedFromAbove) || op.def(rw).has_trait_named(GOVERNS_REGION) {
            self.era = self.begin_era();
        }
        let access = op.regions(rw).into_iter().map(|region| self.visit_region(rw, region)).max();
        self.era = outer_era;
        access.unwrap_or(Access::None)
    }

    fn visit_region(&mut self, rw: &mut Rewriter, region: Region) -> Access {
        let (height, mut access) = (self.entered.len(), Access::None);
        if let Some(block) = region.single_block(rw) {
            access = self.visit_block(rw, block, region.has_ssa_dominance(rw));
        } else if let Some(entry) = region.entry_block(rw) {
            let (tree, mut pending) = (DominatorTree::new(rw, region), vec![(entry, height)]);
            while let Some((block, height)) = pending.pop() {
                self.forget_above(height);
                access = access.max(self.visit_block(rw, block, true));
                pending.extend(tree.children(block).iter().rev().map(|&child| (child, self.entered.len())));
            }
        }
        self.forget_above(height);
        access
    }

    fn forget_above(&mut self, height: usize) {
        for Known { hash, op, .. } in self.entered.drain(height..) {
            if let Ok(entry) = self.known.find_entry(hash, |known| known.op == op) {
                entry.remove();
            }
        }
    }

    fn visit_block(&mut self, rw: &mut Rewriter, block: Block, is_ordered: bool) -> Access {
        let (mut next, mut most, mut memory_era) = (block.first_op(rw), Access::None, self.begin_era());
        while let Some(op) = next {
            next = op.next(rw);
            let (mut access, mut is_simple) = (own_access(rw, op), true);
            if op.region_count(rw) > 0 {
                let nested = self.visit_regions(rw, op);
                if nested != Access::None && op.has_trait(rw, Trait::RecursiveMemoryEffects) {
                    access = access.max(nested).max(Access::Other);
                }
                is_simple = op.regions(rw).iter().all(|region| region.entry_block(rw) == region.last_block(rw));
            }
            most = most.max(access);
            match access {
                _ if is_trivially_dead(rw, op) => self.dead.push(op),
                Access::Writes => memory_era = self.begin_era(),
                _ if !is_simple || op.has_trait(rw, Trait::Terminator) => {}
                Access::None => self.merge_or_enter(rw, op, self.era, is_ordered),
                Access::Reads => self.merge_or_enter(rw, op, memory_era, is_ordered),
                Access::Other => {}
            }
        }
        most
    }

    fn merge_or_enter(&mut self, rw: &mut Rewriter, op: Op, era: u64, is_ordered: bool) {
        let hash = hash_in_era(rw, op, era);
        let is_equal = |known: &Known| known.hash == hash && known.era == era && are_equivalent(rw, known.op, op);
        let Some(&Known { op: kept, .. }) = self.known.find(hash, is_equal) else {
            self.known.insert_unique(hash, Known { hash, op, era }, |known| known.hash);
            return self.entered.push(Known { hash, op, era });
        };
        let merged = rw.step_on("cse", op, |rw| {
            Some(if is_ordered { merge_duplicate(rw, op, kept) } else { self.merge_in_graph(rw, op, kept) })
        });
        self.merged += usize::from(merged.is_some());
    }

    /// In a graph, a user may have been entered already. It keeps its operands, by which it is known.
    fn merge_in_graph(&self, rw: &mut Rewriter, duplicate: Op, kept: Op) -> Rewritten {
        let is_entered =
            |ir: &Ir, user: Op| self.known.find(hash_in_era(ir, user, self.era), |known| known.op == user).is_some();
        if !duplicate.users(rw).any(|user| is_entered(rw, user)) {
            return merge_duplicate(rw, duplicate, kept);
        }
        for (old, new) in duplicate.results(rw).into_iter().zip(kept.results(rw)) {
            rw.replace_uses_if(old, new, |ir, operand| !is_entered(ir, operand.op()));
        }
        fuse_location(rw, kept, duplicate.location(rw));
        Rewritten
    }
}
