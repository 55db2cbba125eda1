//! `--affine-scalrep`

use terrace_interfaces::{EffectKind, own_effects};
use terrace_ir::{Ir, Op, Rewriter, Trait, Value};

use crate::affine::analysis::{Buffer, Dependence, Touch, touches};
use crate::affine::{Access, If};

/// How many ops are looked at for one access, which keeps the pass linear.
const SEARCH_BUDGET: usize = 4096;
/// How many ops asking for one dependence counts as.
const DEPENDENCE_COST: usize = 32;

pub(super) fn replace_scalars(rw: &mut Rewriter, function: Op) {
    let forwarded_from = forward_to_loads(rw, function, true);
    for store in accesses(rw, function, true) {
        if is_overwritten(rw, store) {
            rw.step("erase_overwritten_store", |rw| Some(rw.erase(store.op())));
        }
    }
    for memref in forwarded_from {
        if let Some(ops) = memref.is_alive(rw).then(|| unread_allocation(rw, memref)).flatten() {
            rw.step("erase_unread_buffer", |rw| Some(rw.erase_all(&ops)));
        }
    }
    forward_to_loads(rw, function, false);
}

fn accesses(ir: &Ir, function: Op, is_write: bool) -> Vec<Access> {
    function.walk(ir).filter_map(|op| Access::of(ir, op)).filter(|access| access.is_write() == is_write).collect()
}

/// Replaces each load with what an earlier store, or else an earlier load, says is there. Returns the buffers.
fn forward_to_loads(rw: &mut Rewriter, function: Op, from_stores: bool) -> Vec<Value> {
    let (mut buffers, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    for load in accesses(rw, function, false) {
        if let Some(source) = Search::new(rw, load).earlier(from_stores) {
            buffers.extend(Some(load.memref(rw)).filter(|&buffer| seen.insert(buffer)));
            rw.focus(load.op());
            rw.step("forward_to_load", |rw| Some(rw.replace(load.op(), source.value(rw))));
        }
    }
    buffers
}

/// Whether a later store in the same block writes the same elements before anything reads them.
fn is_overwritten(ir: &Ir, store: Access) -> bool {
    let mut search = Search::new(ir, store);
    for op in std::iter::successors(store.op().next(ir), |op| op.next(ir)) {
        if search.matching(op, true).is_some() {
            return true;
        }
        if search.is_disturbed_by(op, store.op()) {
            break;
        }
    }
    false
}

/// The op that allocates `memref` and all its users, if those only store to it and free it.
fn unread_allocation(ir: &Ir, memref: Value) -> Option<Vec<Op>> {
    let allocation = memref
        .defining_op(ir)
        .filter(|op| Buffer::of(ir, memref) == Buffer::Allocation(memref) && op.result_count(ir) == 1)?;
    let only_frees = |op| {
        own_effects(ir, op).is_some_and(|effects| matches!(effects[..], [only] if only.kind() == EffectKind::Free))
    };
    let is_blind = |op: Op| match Access::of(ir, op) {
        Some(access) => access.is_write() && access.value(ir) != memref,
        None => only_frees(op) && op.result_count(ir) == 0,
    };
    memref.users(ir).all(is_blind).then(|| memref.users(ir).chain([allocation]).collect())
}

/// A look around one access for another of the same elements.
struct Search<'a> {
    ir: &'a Ir,
    access: Access,
    buffer: Buffer,
    budget: usize,
}

impl<'a> Search<'a> {
    fn new(ir: &'a Ir, access: Access) -> Self {
        Self { ir, access, buffer: Buffer::of(ir, access.memref(ir)), budget: SEARCH_BUDGET }
    }

    /// `op`, if it is a store, or else a load, of exactly the same elements.
    fn matching(&self, op: Op, is_write: bool) -> Option<Access> {
        let (ir, access) = (self.ir, self.access);
        let other =
            Access::of(ir, op).filter(|other| other.is_write() == is_write && other.memref(ir) == access.memref(ir))?;
        let (ours, theirs) = (access.indices(ir), other.indices(ir));
        let are_equal = || {
            let both = ours.concat(&theirs);
            let (ours, theirs) = both.results().split_at(ours.results().len());
            let differences =
                both.with_results(ours.iter().zip(theirs).map(|(&ours, &theirs)| ours - theirs)).composed(ir);
            differences.results().iter().all(|difference| difference.as_constant() == Some(0))
        };
        (other.value(ir).ty(ir) == access.value(ir).ty(ir) && (ours == theirs || are_equal())).then_some(other)
    }

    /// Whether running `op` may write what the access loads, or read what it stores. `holder` is or holds the access.
    fn is_disturbed_by(&mut self, op: Op, holder: Op) -> bool {
        let (ir, access) = (self.ir, self.access);
        let (buffer, size) = (self.buffer, op.walk(ir).take(self.budget + 1).count());
        let matters = |touch: &Touch| {
            let may_read = !touch.is_write || Access::of(ir, touch.op).is_none();
            (if access.is_write() { may_read } else { touch.is_write })
                && touch.buffer.may_overlap_for_some_caller(buffer)
        };
        !self.spend(size)
            || touches(ir, op).into_iter().filter(matters).any(|touch| {
                !self.spend(DEPENDENCE_COST) || Dependence::new(ir, (touch.op, op), (access.op(), holder)).may_have([])
            })
    }

    fn spend(&mut self, cost: usize) -> bool {
        self.budget.checked_sub(cost).map(|rest| self.budget = rest).is_some()
    }

    /// The store, or else the load, that always runs before this load and has its value.
    fn earlier(mut self, is_write: bool) -> Option<Access> {
        let (ir, mut holder) = (self.ir, self.access.op());
        loop {
            for op in std::iter::successors(holder.previous(ir), |op| op.previous(ir)) {
                if let Some(source) = self.matching(op, is_write) {
                    return (!is_write || Dependence::new(ir, (op, op), (self.access.op(), holder)).may_have([]))
                        .then_some(source);
                }
                (!self.is_disturbed_by(op, holder)).then_some(())?;
            }
            let is_open = |op: &Op| {
                op.has_trait(ir, Trait::RecursiveMemoryEffects) && !op.has_trait(ir, Trait::IsolatedFromAbove)
            };
            holder = holder.parent_op(ir).filter(is_open)?;
            // All of a loop may run before any one of its ops does.
            (holder.is::<If>(ir) || !self.is_disturbed_by(holder, holder)).then_some(())?;
        }
    }
}
