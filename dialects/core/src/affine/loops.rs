//! Reading, changing and creating `affine.for` and `affine.parallel`.

use terrace_dialects_base::arith::{AtomicRMWKind, constant_index};
use terrace_ir::{
    Attribute, Block, DenseElements, InsertionPoint, Ir, List, Op, Region, Rewriter, Rewritten, Trait, Type, Value,
};

use super::{AppliedMap, Extremum, For, Parallel, Yield};

pub(super) fn only_block(ir: &Ir, region: Region) -> Block {
    region.entry_block(ir).expect("the region has a block")
}

pub(super) fn terminator(ir: &Ir, block: Block) -> Op {
    block.last_op(ir).expect("the block ends in a yield")
}

/// The start of the function around `op`, or of whatever else its operands cannot come from outside of.
fn constants_home(ir: &Ir, op: Op) -> InsertionPoint {
    let is_top_level =
        |op: &Op| op.parent_op(ir).is_some_and(|parent| parent.def(ir).might_have_trait(Trait::IsolatedFromAbove));
    let region = op.self_and_ancestors(ir).find(is_top_level).and_then(|top| top.parent_region(ir));
    region.map_or(InsertionPoint::Before(op), |region| InsertionPoint::start(ir, only_block(ir, region)))
}

impl For {
    /// Creates a loop whose body only yields the carried values that it receives.
    pub fn build(rw: &mut Rewriter, lower: &AppliedMap, upper: &AppliedMap, step: i64, inits: &[Value]) -> Self {
        let new = Self::without_body(rw, lower, upper, step, inits);
        let types: List<Type> = std::iter::once(Type::index()).chain(new.result_types(rw)).collect();
        let body = rw.append_block(new.region(rw), &types);
        let carried = new.iter_args(rw);
        rw.at(InsertionPoint::End(body), |rw| Yield::create(rw, &carried));
        new
    }

    pub(super) fn without_body(
        rw: &mut Rewriter,
        lower: &AppliedMap,
        upper: &AppliedMap,
        step: i64,
        inits: &[Value],
    ) -> Self {
        let types: List<Type> = inits.iter().map(|init| init.ty(rw)).collect();
        Self::create(rw, &types, lower.operands(), upper.operands(), inits, lower.map(), upper.map(), step)
    }

    /// The block that repeats.
    pub fn body(self, ir: &Ir) -> Block {
        only_block(ir, self.region(ir))
    }

    /// The `affine.yield` at the end of the body.
    pub fn terminator(self, ir: &Ir) -> Op {
        terminator(ir, self.body(ir))
    }

    /// The count.
    pub fn induction_variable(self, ir: &Ir) -> Value {
        self.body(ir).argument(ir, 0)
    }

    /// The arguments of the body that hold the carried values.
    pub fn iter_args(self, ir: &Ir) -> List<Value> {
        self.body(ir).arguments(ir)[1..].into()
    }

    /// The loop starts at the greatest of these.
    pub fn lower_bound(self, ir: &Ir) -> AppliedMap {
        AppliedMap::new(self.lower_bound_map(ir), &self.lower_bound_operands(ir))
    }

    /// The loop ends at the least of these.
    pub fn upper_bound(self, ir: &Ir) -> AppliedMap {
        AppliedMap::new(self.upper_bound_map(ir), &self.upper_bound_operands(ir))
    }

    /// Sets the lower bound.
    pub fn set_lower_bound(self, rw: &mut Rewriter, bound: &AppliedMap) -> Rewritten {
        self.set_lower_bound_map(rw, bound.map());
        self.set_lower_bound_operands(rw, bound.operands())
    }

    /// Sets the upper bound.
    pub fn set_upper_bound(self, rw: &mut Rewriter, bound: &AppliedMap) -> Rewritten {
        self.set_upper_bound_map(rw, bound.map());
        self.set_upper_bound_operands(rw, bound.operands())
    }

    /// The lower and the upper bound, if both are numbers.
    pub fn constant_bounds(self, ir: &Ir) -> Option<(i64, i64)> {
        self.lower_bound_map(ir).as_single_constant().zip(self.upper_bound_map(ir).as_single_constant())
    }

    /// How often the body runs, if both bounds are numbers.
    pub(super) fn evident_trip_count(self, ir: &Ir) -> Option<u64> {
        let (lower, upper) = self.constant_bounds(ir)?;
        let step = u64::try_from(self.step(ir)).ok().filter(|&step| step > 0)?;
        Some(if upper > lower { upper.abs_diff(lower).div_ceil(step) } else { 0 })
    }

    /// The loop runs as often as the least of these says, or never if that is negative. `None` if the lower bound
    /// has several results.
    pub fn trip_counts(self, ir: &Ir) -> Option<AppliedMap> {
        let (both, step) = (self.upper_bound(ir).concat(&self.lower_bound(ir)), self.step(ir));
        let (uppers, &[lower]) = both.results().split_at(self.upper_bound_map(ir).result_count()) else { return None };
        let spans = both.with_results(uppers.iter().map(|&upper| upper - lower)).normalized(ir);
        (step > 0).then(|| spans.with_results(spans.results().iter().map(|span| span.ceil_div(step))))
    }

    /// How often the body runs, if that is the same each time.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        let by_difference = || Some(Extremum::Min.pick(self.trip_counts(ir)?.map().as_constants()?)?.max(0) as u64);
        self.evident_trip_count(ir).or_else(by_difference)
    }

    /// Replaces the loop with its body, if that runs exactly once.
    pub fn promote_single_iteration(self, rw: &mut Rewriter) -> Option<Rewritten> {
        self.trip_count(rw).filter(|&count| count == 1)?;
        let (lower, count) = (self.lower_bound(rw), self.induction_variable(rw));
        if !count.is_unused(rw) {
            let first = match (lower.map().as_single_constant(), lower.map().is_identity()) {
                (Some(constant), _) => rw.at(constants_home(rw, self.op()), |rw| constant_index(rw, constant)),
                (None, true) => lower.operands()[0],
                (None, false) => rw.at(InsertionPoint::Before(self.op()), |rw| lower.create_apply(rw)),
            };
            rw.replace_all_uses(count, first);
        }
        for (argument, init) in self.iter_args(rw).into_iter().zip(self.inits(rw)) {
            rw.replace_all_uses(argument, init);
        }
        let results = self.terminator(rw).operands(rw);
        for op in self.body(rw).ops_without_terminator(rw).collect::<Vec<_>>() {
            rw.move_op(op, InsertionPoint::Before(self.op()));
        }
        Some(rw.replace(self, results))
    }
}

impl Parallel {
    /// Creates a loop with an empty region, and with a lower bound, an upper bound and a step for each dimension.
    pub fn without_body(
        rw: &mut Rewriter,
        reductions: &[(AtomicRMWKind, Type)],
        lower: &[AppliedMap],
        upper: &[AppliedMap],
        steps: &[i64],
    ) -> Self {
        let [(lower, lower_groups), (upper, upper_groups)] = [lower, upper].map(|bounds| join_groups(rw, bounds));
        let (kinds, types): (List<_>, List<_>) = reductions.iter().map(|&(kind, ty)| (kind.to_attribute(), ty)).unzip();
        let steps: List<_> = steps.iter().map(|&step| Attribute::i64(step)).collect();
        let operands = [lower.operands(), upper.operands()].concat();
        Self::create(rw, &types, &operands, &kinds, lower.map(), lower_groups, upper.map(), upper_groups, &steps)
    }

    /// The block that repeats. Its arguments are the induction variables.
    pub fn body(self, ir: &Ir) -> Block {
        only_block(ir, self.region(ir))
    }

    /// The lower bounds of all dimensions, one group after another.
    pub fn lower_bounds(self, ir: &Ir) -> AppliedMap {
        let map = self.lower_bounds_map(ir);
        AppliedMap::new(map, &self.operands(ir)[..map.input_count()])
    }

    /// The upper bounds of all dimensions, one group after another.
    pub fn upper_bounds(self, ir: &Ir) -> AppliedMap {
        AppliedMap::new(self.upper_bounds_map(ir), &self.operands(ir)[self.lower_bounds_map(ir).input_count()..])
    }

    /// Sets the bounds, whose groups keep their sizes.
    pub fn set_bounds(self, rw: &mut Rewriter, lower: &AppliedMap, upper: &AppliedMap) -> Rewritten {
        self.set_lower_bounds_map(rw, lower.map());
        self.set_upper_bounds_map(rw, upper.map());
        rw.set_operands(self, &[lower.operands(), upper.operands()].concat())
    }

    /// The lower bound, the upper bound and the step of each dimension.
    pub fn ranges(self, ir: &Ir) -> Vec<(AppliedMap, AppliedMap, i64)> {
        let lower = split_groups(self.lower_bounds(ir), self.lower_bounds_groups(ir));
        let upper = split_groups(self.upper_bounds(ir), self.upper_bounds_groups(ir));
        let steps = self.steps(ir).iter().filter_map(|step| step.as_i64());
        lower.zip(upper).zip(steps).map(|((lower, upper), step)| (lower, upper, step)).collect()
    }

    /// How each result combines what is yielded.
    pub fn reduction_kinds(self, ir: &Ir) -> List<AtomicRMWKind> {
        self.reductions(ir).iter().filter_map(|&kind| AtomicRMWKind::from_attribute(kind)).collect()
    }
}

/// The sizes in a `lowerBoundsGroups` or an `upperBoundsGroups`.
pub(super) fn group_sizes(groups: Attribute) -> impl Iterator<Item = i64> {
    groups.as_dense().into_iter().flat_map(|sizes| sizes.iter()).filter_map(Attribute::as_i64)
}

fn split_groups(bounds: AppliedMap, groups: Attribute) -> impl Iterator<Item = AppliedMap> {
    let mut results = bounds.results().iter().copied();
    group_sizes(groups).map(move |size| bounds.with_results(results.by_ref().take(size as usize)))
}

/// The bounds of all dimensions as one map in which each operand appears once, and the size of each group.
pub(super) fn join_groups(ir: &Ir, groups: &[AppliedMap]) -> (AppliedMap, Attribute) {
    let (mut inputs, mut results) = (super::applied::Inputs::default(), List::new());
    for group in groups {
        let dims: List<_> = group.dims().iter().map(|&value| inputs.share(value, true)).collect();
        let symbols: List<_> = group.symbols().iter().map(|&value| inputs.share(value, false)).collect();
        results.extend(group.results().iter().map(|result| result.replace(&dims, &symbols)));
    }
    let sizes = groups.iter().map(|group| Attribute::i32(group.results().len() as i32));
    let ty = Type::tensor(&[groups.len() as i64], Type::i32());
    (inputs.apply(&results), DenseElements::from_attributes(ty, sizes, ir.blobs()).into())
}
