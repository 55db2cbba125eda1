//! What follows from an op's other interfaces.

use terrace_interfaces::Reading::Signed;
use terrace_interfaces::Relation::{AtLeast, AtMost, Equal, Less};
use terrace_interfaces::{
    BoundsBuilder, DestinationStyle, InferIntRange, IntRange, Interval, LoopBounds, LoopLike, RegionBranch, SelectLike,
    ShapedDim, constant_value,
};
use terrace_ir::{AffineExpr, ApInt, Attribute, List, Op, Trait, Value};

use super::graph::Term;
use super::intervals;
use super::recorder::{Recorder, integer_width};

impl Recorder<'_> {
    pub fn describe_by_interfaces(&mut self, op: Op, value: Value) {
        let ir = self.ir;
        let is_result = value.defining_op(ir).is_some();
        if let Some(constant) = constant_value(ir, value).and_then(Attribute::as_i64) {
            return self.state(Equal, constant.into());
        }
        if let Some(model) = op.interface::<dyn DestinationStyle>(ir).filter(|_| is_result && value.ty(ir).is_tensor())
        {
            self.state_same_as(model.tied_init(ir, op, value).value(ir));
        } else if let Some(model) = op.interface::<dyn LoopLike>(ir) {
            self.describe_loop_value(model, op, value);
        } else if !is_result {
            return;
        } else if let Some(model) = op.interface::<dyn ShapedDim>(ir) {
            self.describe_dim(model, op);
        } else if let Some(model) = op.interface::<dyn SelectLike>(ir) {
            self.describe_select(op, model.choices(ir, op));
        } else if let Some(model) = op.interface::<dyn RegionBranch>(ir) {
            self.describe_branch_result(model, op, value);
        } else if op.has_trait(ir, Trait::ForwardsOperand) {
            self.state_same_as(op.operand(ir, 0));
            self.limit_by_range(op, value);
        }
        if is_result && self.record.statements.is_empty() {
            self.limit_by_range(op, value);
        }
    }

    pub fn state_same_as(&mut self, value: Value) {
        let same = self.expr(self.subject.of(value));
        self.state(Equal, same);
    }

    fn describe_dim(&mut self, model: &dyn ShapedDim, op: Op) {
        let shaped = model.shaped_value(self.ir, op);
        match self.folded(model.dimension(self.ir, op)).as_constant().and_then(|number| usize::try_from(number).ok()) {
            Some(dimension) => {
                let size = self.size(shaped, dimension);
                self.state(Equal, size);
            }
            None => self.record.limits = self.record.limits.with_min(Some(0)),
        }
    }

    fn limit_by_range(&mut self, op: Op, result: Value) {
        let ir = self.ir;
        let Some((model, width)) = op.interface::<dyn InferIntRange>(ir).zip(integer_width(ir, result)) else { return };
        let operands: List<_> = op.iter_operands(ir).map(|operand| self.range_of(operand)).collect();
        let ranges = model.result_ranges(ir, op, &operands);
        if let Some(range) = ranges.get(result.position(ir)).filter(|range| range.width() == width) {
            let [min, max] = range.bounds(Signed).each_ref().map(ApInt::to_i64);
            let limits = Interval::new(min.filter(|&min| min > i64::MIN), max.filter(|&max| max < i64::MAX));
            self.record.limits = self.record.limits.intersection(limits);
        }
    }

    fn range_of(&mut self, value: Value) -> IntRange {
        let Some(width) = integer_width(self.ir, value) else { return IntRange::of_type(value.ty(self.ir)) };
        let expr = self.value(value);
        match self.interval(expr).intersection(Interval::signed(width)).parts() {
            [Some(min), Some(max)] if min <= max => {
                IntRange::between(Signed, ApInt::from_i64(width, min), ApInt::from_i64(width, max))
            }
            _ => IntRange::full(width),
        }
    }

    fn describe_loop_value(&mut self, model: &dyn LoopLike, op: Op, value: Value) -> Option<()> {
        let ir = self.ir;
        let position_in = |values: &[Value]| values.iter().position(|&other| other == value);
        if let Some(dimension) = position_in(&model.induction_variables(ir, op)) {
            let bounds = *model.bounds(ir, op)?.get(dimension)?;
            return self.describe_counter(value, bounds, model.has_unsigned_bounds(ir, op));
        }
        let arguments = model.iter_args(ir, op);
        let position = position_in(&arguments).or_else(|| position_in(&model.loop_results(ir, op)?))?;
        let (argument, next) = (*arguments.get(position)?, *model.yielded(ir, op)?.get(position)?);
        let init = self.expr(self.subject.of(op.operand(ir, model.init_range(ir, op).nth(position)?)));
        self.reads(next.op());
        if value == argument {
            self.describe_carried(init, next.value(ir))
        } else {
            self.describe_loop_result(model, op, init, argument)
        }
    }

    fn describe_counter(&mut self, counter: Value, bounds: LoopBounds, is_unsigned: bool) -> Option<()> {
        let [lower, upper, step] = bounds.parts().map(|bound| self.folded(bound));
        let is_plain = if is_unsigned {
            [lower, upper, step].into_iter().all(|bound| self.interval(bound).is_at_least(0))
        } else {
            !self.interval(step).is_at_most(0)
        };
        is_plain.then_some(())?;
        let greatest = Interval::signed(integer_width(self.ir, counter)?).max()?;
        let stops_before_wrapping = counter.ty(self.ir).is_index()
            || step.as_constant() == Some(1)
            || self.interval(upper + step - 1).is_at_most(greatest);
        if stops_before_wrapping {
            self.state(AtLeast, lower);
        }
        self.state(Less, upper);
        Some(())
    }

    /// By induction: a value that no iteration makes smaller is at least what it starts as, and so on.
    fn describe_carried(&mut self, init: AffineExpr, next: Value) -> Option<()> {
        self.is_complete().then(|| self.graph.open(self.id))?;
        let (next, current) = (self.expr(self.subject.of(next)), self.symbol(self.id));
        self.record.growth = self.interval(next - current);
        self.state_excess(init, intervals::product(self.record.growth, intervals::NATURAL));
        Some(())
    }

    fn describe_loop_result(&mut self, model: &dyn LoopLike, op: Op, init: AffineExpr, argument: Value) -> Option<()> {
        self.expr(self.subject.of(argument));
        let carried = self.graph.node(Term::Quantity(self.subject.of(argument)));
        let growth = self.graph.summary(carried)?.growth;
        let trips = if growth.as_constant() == Some(0) { None } else { self.trip_count(model, op) };
        let Some(trips) = trips else {
            self.state_excess(init, intervals::product(growth, intervals::NATURAL));
            return Some(());
        };
        if let Some(amount) = growth.as_constant() {
            self.state(Equal, init + trips * amount);
        } else {
            growth.min().into_iter().for_each(|min| self.state(AtLeast, init + trips * min));
            growth.max().into_iter().for_each(|max| self.state(AtMost, init + trips * max));
        }
        Some(())
    }

    fn trip_count(&mut self, model: &dyn LoopLike, op: Op) -> Option<AffineExpr> {
        let ir = self.ir;
        let symbolic = match model.bounds(ir, op).as_deref() {
            Some([bounds]) => Some(bounds.parts().map(|bound| self.folded(bound))),
            _ => None,
        };
        let is_index = model.induction_variables(ir, op).iter().all(|counter| counter.ty(ir).is_index());
        is_index.then_some(())?;
        if let Some(count) = model.trip_count(ir, op) {
            return i64::try_from(count).ok().map(AffineExpr::constant);
        }
        let [lower, upper, step] = symbolic.filter(|_| !model.has_unsigned_bounds(ir, op))?;
        let step = step.as_constant().filter(|&step| step > 0)?;
        self.interval(upper - lower).is_at_least(0).then(|| (upper - lower).ceil_div(step))
    }
}
