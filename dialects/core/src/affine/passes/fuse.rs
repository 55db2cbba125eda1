//! `--affine-loop-fusion`

use rustc_hash::FxHashSet;
use terrace_ir::{Block, InsertionPoint, Ir, Op, Rewriter, Rewritten};
use terrace_passes::{Options, Pass};

use super::nests::{move_body, remark_dependence, shared_touches};
use crate::affine::analysis::{Buffer, Dependence, Direction, Touch, find_conflict, touches};
use crate::affine::{AppliedMap, For};

/// How far back a partner is looked for, and how many loads and stores a fused loop may have.
const MAX_DISTANCE: usize = 64;
const MAX_TOUCHES: usize = 512;

/// Which loops are worth fusing.
#[derive(Clone, Copy)]
struct Mode {
    /// The second reads what the first writes.
    producers: bool,
    /// Both read the same buffer.
    siblings: bool,
}

pub(super) fn pass(options: &mut Options) -> impl Pass + use<> {
    let modes = [("greedy", (true, true)), ("producer", (true, false)), ("sibling", (false, true))];
    let (producers, siblings) =
        options.choice("mode", &modes, "Fuse producers with consumers, readers of one buffer, or both");
    super::infallible(move |rw: &mut Rewriter, root: Op| {
        let mut pending: Vec<Block> = blocks(rw, root).collect();
        while let Some(block) = pending.pop() {
            for op in block.ops(rw).filter_map(|op| op.cast::<For>(rw)).collect::<Vec<_>>() {
                if let Some(earlier) = partner(rw, op, Mode { producers, siblings }) {
                    rw.focus(op);
                    rw.step("fuse", |rw| Some(fuse(rw, earlier, op)));
                }
            }
            pending.extend(block.ops(rw).rev().flat_map(|op| blocks(rw, op)));
        }
    })
}

fn blocks(ir: &Ir, op: Op) -> impl Iterator<Item = Block> {
    op.regions(ir).into_iter().flat_map(|region| region.blocks(ir))
}

/// An earlier loop that can move down to `second` and share its iterations.
fn partner(ir: &Ir, second: For, mode: Mode) -> Option<For> {
    let (later, mut between) = (shared_touches(ir, second), Vec::new());
    for op in std::iter::successors(second.previous(ir), |op| op.previous(ir)).take(MAX_DISTANCE) {
        if let Some(first) = op.cast::<For>(ir).filter(|&first| have_same_range(ir, first, second)) {
            let earlier = shared_touches(ir, first);
            let can_move =
                find_conflict(&earlier, &between, |_, _| true).is_none() && earlier.len() + later.len() <= MAX_TOUCHES;
            if can_move && is_worthwhile(&earlier, &later, mode) {
                let counts = (first.induction_variable(ir), second.induction_variable(ir), Direction::Backward);
                let is_reversed = |ours, theirs| Dependence::new(ir, (ours, op), (theirs, *second)).may_have([counts]);
                match find_conflict(&earlier, &later, is_reversed) {
                    Some(pair) => remark_dependence(ir, second, "not fused with an earlier loop", pair),
                    None => return Some(first),
                }
            }
        }
        between.extend(touches(ir, op));
    }
    None
}

fn have_same_range(ir: &Ir, first: For, second: For) -> bool {
    let same = |bound: fn(For, &Ir) -> AppliedMap| bound(first, ir).normalized(ir) == bound(second, ir).normalized(ir);
    first.result_count(ir) + second.result_count(ir) == 0
        && first.step(ir) == second.step(ir)
        && same(For::lower_bound)
        && same(For::upper_bound)
}

fn is_worthwhile(earlier: &[Touch], later: &[Touch], mode: Mode) -> bool {
    let read: FxHashSet<Buffer> = later.iter().filter(|touch| !touch.is_write).map(|touch| touch.buffer).collect();
    earlier
        .iter()
        .any(|touch| read.contains(&touch.buffer) && if touch.is_write { mode.producers } else { mode.siblings })
}

fn fuse(rw: &mut Rewriter, first: For, second: For) -> Rewritten {
    rw.move_op(first, InsertionPoint::Before(*second));
    rw.replace_all_uses(second.induction_variable(rw), first.induction_variable(rw));
    move_body(rw, second, first);
    rw.erase(second)
}
