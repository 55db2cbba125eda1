//! Facts about an op that passes share.

use std::any::{Any, TypeId};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use terrace_ir::{Dominance, Ir, Op, Rewriter};

/// Something computed from an op, which [`PassContext::analysis`](super::PassContext::analysis) keeps until the IR
/// changes.
pub trait Analysis: Any {
    /// Computes it for `op`.
    fn compute(ir: &Ir, op: Op) -> Self;
}

impl Analysis for Dominance {
    fn compute(_: &Ir, _: Op) -> Self {
        Self::new()
    }
}

struct Cached {
    revision: u64,
    analysis: Rc<dyn Any>,
}

/// The analyses of the passes that run on one op.
#[derive(Default)]
pub(super) struct Analyses {
    cached: FxHashMap<(TypeId, Op), Cached>,
    preserved: Vec<TypeId>,
}

impl Analyses {
    pub fn get<A: Analysis>(&mut self, rw: &Rewriter, op: Op) -> Rc<A> {
        let key = (TypeId::of::<A>(), op);
        let current = self.cached.get(&key).filter(|cached| cached.revision == rw.revision());
        if let Some(analysis) = current.and_then(|cached| cached.analysis.clone().downcast().ok()) {
            return analysis;
        }
        let analysis = Rc::new(A::compute(rw, op));
        // After a rollback, other changes can lead to the same revision.
        if !rw.in_transaction() {
            self.cached.insert(key, Cached { revision: rw.revision(), analysis: analysis.clone() });
        }
        analysis
    }

    pub fn preserve<A: Analysis>(&mut self) {
        self.preserved.push(TypeId::of::<A>());
    }

    /// Drops what a pass, or a nested pipeline, has made stale.
    pub fn finish_pass(&mut self, revision: u64) {
        let preserved = std::mem::take(&mut self.preserved);
        self.cached.retain(|(kind, _), cached| {
            std::mem::replace(&mut cached.revision, revision) == revision || preserved.contains(kind)
        });
    }
}
