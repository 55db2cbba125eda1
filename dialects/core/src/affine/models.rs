//! How the affine ops with regions take part in control flow, loop passes and inlining.

use std::ops::Range;

use terrace_interfaces::{
    ConditionallySpeculatable, Folded, Inliner, InvocationBounds, LoopBounds, LoopLike, RegionBranch, RegionPoint,
    is_memory_effect_free,
};
use terrace_ir::{Attribute, InsertionPoint, Ir, List, Op, Region, Rewriter, Rewritten, Trait, TypedOp, Use, Value};

use super::validity::{Roles, affine_scope, possible_scope};
use super::verify::misplaced_operand;
use super::{Access, For, If, Parallel};

pub(super) struct ForModel;

impl LoopLike for ForModel {
    fn induction_variables(&self, ir: &Ir, op: Op) -> List<Value> {
        List::from_slice(&[For::wrap(op).induction_variable(ir)])
    }

    fn bounds(&self, ir: &Ir, op: Op) -> Option<List<LoopBounds>> {
        let op = For::wrap(op);
        let (lower, upper) = (op.lower_bound(ir).as_folded()?, op.upper_bound(ir).as_folded()?);
        Some(List::from_slice(&[LoopBounds::new(lower, upper, Folded::index(op.step(ir)))]))
    }

    fn trip_count(&self, ir: &Ir, op: Op) -> Option<u64> {
        For::wrap(op).trip_count(ir)
    }

    fn init_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        op.operand_range(ir, 2)
    }

    fn iter_args(&self, ir: &Ir, op: Op) -> List<Value> {
        For::wrap(op).iter_args(ir)
    }

    fn yielded(&self, ir: &Ir, op: Op) -> Option<List<Use>> {
        let last = For::wrap(op).terminator(ir);
        Some((0..last.operand_count(ir)).map(|position| Use::new(last, position)).collect())
    }

    fn loop_results(&self, ir: &Ir, op: Op) -> Option<List<Value>> {
        Some(op.results(ir))
    }

    fn add_carried_values(
        &self,
        rw: &mut Rewriter,
        op: Op,
        inits: &[Value],
        next: &mut dyn FnMut(&mut Rewriter, &[Value]) -> List<Value>,
    ) -> Option<Op> {
        let old = For::wrap(op);
        let (lower, upper, step, body) = (old.lower_bound(rw), old.upper_bound(rw), old.step(rw), old.body(rw));
        let all_inits = [&old.inits(rw), inits].concat();
        let new = rw.at(InsertionPoint::Before(op), |rw| {
            rw.focus(op);
            For::without_body(rw, &lower, &upper, step, &all_inits)
        });
        rw.move_block(body, new.region(rw), None);
        let added: List<_> = inits.iter().map(|init| rw.add_argument(body, init.ty(rw), init.location(rw))).collect();
        let last = new.terminator(rw);
        let yielded = rw.at(InsertionPoint::Before(last), |rw| next(rw, &added));
        rw.set_operands(last, &[last.operands(rw), yielded].concat());
        rw.replace(op, &new.results(rw)[..op.result_count(rw)]);
        Some(new.op())
    }

    fn promote_single_iteration(&self, rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
        For::wrap(op).promote_single_iteration(rw)
    }
}

impl RegionBranch for ForModel {
    fn successors(&self, ir: &Ir, op: Op, source: RegionPoint) -> List<RegionPoint> {
        let body = RegionPoint::Region(op.region(ir, 0));
        match (source, For::wrap(op).evident_trip_count(ir)) {
            (RegionPoint::Parent, Some(1..)) => List::from_slice(&[body]),
            (_, Some(0 | 1)) => List::from_slice(&[RegionPoint::Parent]),
            _ => List::from_slice(&[body, RegionPoint::Parent]),
        }
    }

    fn entry_operands(&self, ir: &Ir, op: Op, _target: RegionPoint) -> Range<usize> {
        self.init_range(ir, op)
    }

    fn successor_inputs(&self, ir: &Ir, op: Op, target: RegionPoint) -> List<Value> {
        if target == RegionPoint::Parent { op.results(ir) } else { self.iter_args(ir, op) }
    }

    fn invocation_bounds(&self, ir: &Ir, op: Op, _constants: &[Option<Attribute>]) -> List<InvocationBounds> {
        let count = For::wrap(op).evident_trip_count(ir);
        List::from_slice(&[InvocationBounds::new(count.unwrap_or(0), count)])
    }
}

impl ConditionallySpeculatable for ForModel {
    /// With a longer step, the count could wrap around and never meet the bound.
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool {
        For::wrap(op).step(ir) == 1
    }
}

pub(super) struct ParallelModel;

impl LoopLike for ParallelModel {
    fn induction_variables(&self, ir: &Ir, op: Op) -> List<Value> {
        Parallel::wrap(op).body(ir).arguments(ir)
    }

    fn bounds(&self, ir: &Ir, op: Op) -> Option<List<LoopBounds>> {
        let ranges = Parallel::wrap(op).ranges(ir).into_iter();
        ranges
            .map(|(lower, upper, step)| {
                Some(LoopBounds::new(lower.as_folded()?, upper.as_folded()?, Folded::index(step)))
            })
            .collect()
    }
}

pub(super) struct IfModel;

impl RegionBranch for IfModel {
    fn successors(&self, ir: &Ir, op: Op, source: RegionPoint) -> List<RegionPoint> {
        let entry =
            |region: Region| if region.is_empty(ir) { RegionPoint::Parent } else { RegionPoint::Region(region) };
        match source {
            RegionPoint::Parent => op.regions(ir).into_iter().map(entry).collect(),
            RegionPoint::Region(_) => List::from_slice(&[RegionPoint::Parent]),
        }
    }

    fn invocation_bounds(&self, _ir: &Ir, _op: Op, _constants: &[Option<Attribute>]) -> List<InvocationBounds> {
        List::from_elem(InvocationBounds::new(0, Some(1)), 2)
    }
}

pub(super) struct AffineInliner;

impl Inliner for AffineInliner {
    /// Affine loops and conditions take only what leaves their memory accesses open to analysis.
    fn can_inline_into(&self, ir: &Ir, _target: Region, body: Region) -> bool {
        let is_analyzable =
            |op: Op| Access::of(ir, op).is_some() || (op.region_count(ir) == 0 && is_memory_effect_free(ir, op));
        body.single_block(ir).is_some_and(|block| block.ops(ir).all(is_analyzable))
    }

    /// What was top-level in the callee need not be so where the call is.
    fn can_inline_op(&self, ir: &Ir, op: Op, call: Op) -> bool {
        let Some(parent) = call.parent_op(ir) else { return false };
        if parent.has_trait(ir, Trait::AffineScope) {
            return true;
        }
        let (Some(body), Some(model)) = (affine_scope(ir, op), call.interface::<dyn terrace_interfaces::Call>(ir))
        else {
            return false;
        };
        if body.parent_op(ir) != model.resolve(ir, call) {
            return true;
        }
        let passed = body.arguments(ir).into_iter().zip(model.arguments(ir, call));
        let mut roles = Roles::new(possible_scope(ir, call)).with_stand_ins(passed);
        (parent.is::<For>(ir) || parent.is::<Parallel>(ir) || parent.is::<If>(ir))
            && misplaced_operand(ir, op, &mut roles).is_none()
    }
}
