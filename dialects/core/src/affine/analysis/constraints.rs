//! Affine maps, loops and conditions as linear constraints. What is not linear is left free, so the points of a
//! system include all that can happen.

use rustc_hash::FxHashMap;
use terrace_interfaces::{ShapedDim, constant_int};
use terrace_ir::{AffineExpr, AffineExprKind, AffineOp, IntegerSet, Ir, List, Op, Value};
use terrace_presburger::{Budget, Linear, Polyhedron};

use crate::affine::{AppliedMap, Apply, For, If, Parallel};

/// How many `affine.apply` ops deep a value is followed.
const MAX_DEPTH: usize = 16;

/// One run of the ops inside `holder`. Values from outside it are the same in all instances.
pub struct Instance {
    holder: Op,
    values: FxHashMap<Value, Linear>,
}

impl Instance {
    pub fn new(holder: Op) -> Self {
        Self { holder, values: FxHashMap::default() }
    }
}

/// What is known about some values of the IR.
pub struct Constraints<'a> {
    ir: &'a Ir,
    pub set: Polyhedron,
    shared: FxHashMap<Value, Linear>,
    depth: usize,
}

impl<'a> Constraints<'a> {
    pub fn new(ir: &'a Ir) -> Self {
        Self { ir, set: Polyhedron::default(), shared: FxHashMap::default(), depth: 0 }
    }

    /// The points of `set`.
    pub fn of_set(ir: &'a Ir, set: IntegerSet) -> Self {
        let mut constraints = Self { set: Polyhedron::new(set.input_count()), ..Self::new(ir) };
        constraints.add_set(set, &(0..set.input_count()).map(Linear::var).collect::<Vec<_>>());
        constraints
    }

    /// Whether there is known to be no point.
    pub fn is_empty(&self) -> bool {
        self.set.is_empty(&mut Budget::default()) == Ok(true)
    }

    fn is_never_negative(&self, expr: &Linear) -> bool {
        self.set.implies(expr, &mut Budget::default()) == Ok(true)
    }

    /// A new variable that is at least zero.
    pub fn natural(&mut self) -> Linear {
        let variable = Linear::var(self.set.add_var());
        self.set.add_inequality(variable.clone());
        variable
    }

    pub fn value(&mut self, instance: &mut Instance, value: Value) -> Linear {
        if let Some(known) = instance.values.get(&value).or(self.shared.get(&value)) {
            return known.clone();
        }
        let linear = self.define(instance, value);
        let is_own = value.is_defined_inside(self.ir, instance.holder);
        (if is_own { &mut instance.values } else { &mut self.shared }).insert(value, linear.clone());
        linear
    }

    fn define(&mut self, instance: &mut Instance, value: Value) -> Linear {
        let ir = self.ir;
        if let Some(constant) = constant_int(ir, value) {
            constant.into()
        } else if let Some(apply) = value.defined_by::<Apply>(ir).filter(|_| self.depth < MAX_DEPTH) {
            self.depth += 1;
            let result = self.results(instance, &apply.applied(ir)).remove(0);
            self.depth -= 1;
            result
        } else if value.defining_op(ir).is_some_and(|op| op.interface::<dyn ShapedDim>(ir).is_some()) {
            self.natural()
        } else {
            Linear::var(self.set.add_var())
        }
    }

    pub fn results(&mut self, instance: &mut Instance, applied: &AppliedMap) -> Vec<Linear> {
        let operands: Vec<_> = applied.operands().iter().map(|&operand| self.value(instance, operand)).collect();
        let (dims, symbols) = operands.split_at(applied.dims().len());
        applied.results().iter().map(|&result| self.expr(result, dims, symbols)).collect()
    }

    fn expr(&mut self, expr: AffineExpr, dims: &[Linear], symbols: &[Linear]) -> Linear {
        match expr.kind() {
            AffineExprKind::Dim(position) => dims[position as usize].clone(),
            AffineExprKind::Symbol(position) => symbols[position as usize].clone(),
            AffineExprKind::Constant(value) => value.into(),
            AffineExprKind::Binary(op, lhs, rhs) => {
                let (lhs, rhs) = (self.expr(lhs, dims, symbols), self.expr(rhs, dims, symbols));
                self.binary(op, lhs, rhs)
            }
        }
    }

    fn binary(&mut self, op: AffineOp, lhs: Linear, rhs: Linear) -> Linear {
        match (op, rhs.as_constant().and_then(|constant| constant.to_i64())) {
            (AffineOp::Add, _) => lhs + rhs,
            (AffineOp::Mul, Some(factor)) => lhs * factor,
            (AffineOp::FloorDiv, Some(divisor @ 1..)) => Linear::var(self.set.add_floor_div(lhs, divisor)),
            (AffineOp::CeilDiv, Some(divisor @ 1..)) => -Linear::var(self.set.add_floor_div(-lhs, divisor)),
            (AffineOp::Mod, Some(modulus @ 1..)) => {
                lhs.clone() - Linear::var(self.set.add_floor_div(lhs, modulus)) * modulus
            }
            // A divisor that is not a number is positive by definition.
            (AffineOp::Mod, None) => self.natural(),
            (AffineOp::FloorDiv | AffineOp::CeilDiv, None) if self.is_never_negative(&lhs) => self.natural(),
            _ => Linear::var(self.set.add_var()),
        }
    }

    /// Adds what the affine loops and conditions around `op` say whenever it runs.
    pub fn enter(&mut self, instance: &mut Instance, op: Op) {
        let ir = self.ir;
        let regions: List<_> = op.self_and_ancestors(ir).filter_map(|op| op.parent_region(ir)).collect();
        for (region, parent) in regions.into_iter().rev().filter_map(|region| Some((region, region.parent_op(ir)?))) {
            if let Some(counting) = parent.cast::<For>(ir) {
                let range = (counting.lower_bound(ir), counting.upper_bound(ir), counting.step(ir));
                self.add_range(instance, counting.induction_variable(ir), &range);
            } else if let Some(parallel) = parent.cast::<Parallel>(ir) {
                for (count, range) in region.arguments(ir).into_iter().zip(parallel.ranges(ir)) {
                    self.add_range(instance, count, &range);
                }
            } else if let Some(conditional) = parent.cast::<If>(ir).filter(|op| op.then_region(ir) == region) {
                let inputs: Vec<_> = conditional.iter_operands(ir).map(|value| self.value(instance, value)).collect();
                self.add_set(conditional.condition(ir), &inputs);
            }
        }
    }

    fn add_set(&mut self, set: IntegerSet, inputs: &[Linear]) {
        let (dims, symbols) = inputs.split_at(set.dim_count() as usize);
        for (&constraint, &is_equality) in set.constraints().iter().zip(set.equalities()) {
            let constraint = self.expr(constraint, dims, symbols);
            if is_equality { self.set.add_equality(constraint) } else { self.set.add_inequality(constraint) }
        }
    }

    fn add_range(
        &mut self,
        instance: &mut Instance,
        count: Value,
        (lower, upper, step): &(AppliedMap, AppliedMap, i64),
    ) {
        let (count, starts) = (self.value(instance, count), self.results(instance, lower));
        if let ([start], 2..) = (&starts[..], *step) {
            let steps = self.natural();
            self.set.add_equality(start.clone() + steps * *step - count.clone());
        }
        for start in starts {
            self.set.add_inequality(count.clone() - start);
        }
        for end in self.results(instance, upper) {
            self.set.add_inequality(end - count.clone() - 1);
        }
    }
}

/// Whether each result of `applied` is known to be at least zero wherever `op` runs.
pub fn is_never_negative(ir: &Ir, op: Op, applied: &AppliedMap) -> bool {
    let (mut constraints, mut instance) = (Constraints::new(ir), Instance::new(op));
    constraints.enter(&mut instance, op);
    constraints.results(&mut instance, applied).iter().all(|result| constraints.is_never_negative(result))
}
