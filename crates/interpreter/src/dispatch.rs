//! Finding out how an op runs, once, and running it.

use terrace_interfaces::{Branch, Call, Callee, Scalar, ScalarSemantics, SelectLike, constant_value};
use terrace_ir::{Attribute, Ir, List, Op, Trait, Value, list};

use crate::constant::constant_datum;
use crate::{Datum, Fault, Interpret, Machine, Outcome, Shaped};

/// Where control goes after an op.
pub(crate) enum Next {
    Op,
    /// The successor with this number.
    Block(usize),
    Parent,
}

#[derive(Clone, Copy)]
enum Plan {
    Model(&'static dyn Interpret),
    Select(&'static dyn SelectLike, Option<&'static dyn ScalarSemantics>),
    Scalars(&'static dyn ScalarSemantics),
    Constant(usize),
    Branch(&'static dyn Branch),
    /// With the callee, unless that is an operand.
    Call(&'static dyn Call, Result<Op, Value>),
    Leave,
}

/// What has been worked out about the program, in tables by the index of an op or a value.
pub(crate) struct Plans {
    /// For each op, one more than its position in `plans`, or zero.
    planned: Vec<u32>,
    plans: Vec<Plan>,
    constants: Vec<Datum>,
    /// For each function, one more than its number of values, or zero.
    frame_sizes: Vec<u32>,
    /// For each value, its place in the frame of its function.
    slots: Vec<u32>,
}

impl Plans {
    pub fn new(ir: &Ir) -> Self {
        let (ops, values) = (ir.op_indices().end, ir.value_indices().end);
        let (planned, frame_sizes, slots) = (vec![0; ops], vec![0; ops], vec![0; values]);
        Self { planned, plans: Vec::new(), constants: Vec::new(), frame_sizes, slots }
    }

    #[inline]
    pub fn slot(&self, value: Value) -> usize {
        self.slots[value.index()] as usize
    }

    /// The number of values of `function`, which get their slots the first time.
    pub fn frame_size(&mut self, ir: &Ir, function: Op) -> Outcome<usize> {
        if self.frame_sizes[function.index()] == 0 {
            if !function.has_trait(ir, Trait::IsolatedFromAbove) {
                return Err(Fault::unsupported("cannot be interpreted: its callee is not isolated from above"));
            }
            let (mut values, mut walk) = (Vec::new(), function.walk(ir));
            while let Some(op) = walk.next() {
                values.extend(op.iter_results(ir).filter(|_| op != function));
                if op != function && op.has_trait(ir, Trait::IsolatedFromAbove) && op.symbol_name(ir).is_some() {
                    walk.skip_nested();
                } else {
                    values.extend(
                        op.regions(ir)
                            .iter()
                            .flat_map(|region| region.blocks(ir))
                            .flat_map(|block| block.arguments(ir)),
                    );
                }
            }
            (0..).zip(&values).for_each(|(slot, value)| self.slots[value.index()] = slot);
            self.frame_sizes[function.index()] = values.len() as u32 + 1;
        }
        Ok(self.frame_sizes[function.index()] as usize - 1)
    }

    #[inline]
    fn plan(&mut self, ir: &Ir, op: Op) -> Outcome<Plan> {
        if self.planned[op.index()] == 0 {
            let plan = self.make_plan(ir, op)?;
            self.plans.push(plan);
            self.planned[op.index()] = self.plans.len() as u32;
        }
        Ok(self.plans[self.planned[op.index()] as usize - 1])
    }

    #[cold]
    fn make_plan(&mut self, ir: &Ir, op: Op) -> Outcome<Plan> {
        let scalars = op.interface::<dyn ScalarSemantics>(ir);
        let constant = op.iter_results(ir).next().and_then(|result| Some((constant_value(ir, result)?, result.ty(ir))));
        Ok(if let Some(model) = op.interface::<dyn Interpret>(ir) {
            Plan::Model(model)
        } else if let Some(select) = op.interface::<dyn SelectLike>(ir) {
            Plan::Select(select, scalars)
        } else if let Some(scalars) = scalars {
            Plan::Scalars(scalars)
        } else if let Some((constant, ty)) = constant {
            self.constants.push(constant_datum(ir, op, constant, ty)?);
            Plan::Constant(self.constants.len() - 1)
        } else if let Some(branch) = op.interface::<dyn Branch>(ir) {
            Plan::Branch(branch)
        } else if let Some(call) = op.interface::<dyn Call>(ir) {
            let unresolved = || Fault::unsupported("calls a function that cannot be found");
            match call.callee(ir, op) {
                Callee::Symbol(_) => Plan::Call(call, Ok(call.resolve(ir, op).ok_or_else(unresolved)?)),
                Callee::Value(callee) => Plan::Call(call, Err(callee)),
            }
        } else if op.has_trait(ir, Trait::Terminator) && op.successor_count(ir) == 0 {
            Plan::Leave
        } else {
            return Err(no_meaning());
        })
    }
}

fn no_meaning() -> Fault {
    Fault::unsupported("cannot be interpreted: it has neither an Interpret nor a ScalarSemantics model")
}

impl Machine<'_> {
    #[inline]
    pub(crate) fn execute(&mut self, op: Op) -> Outcome<Next> {
        let ir = self.ir;
        let plan = self.plans.plan(ir, op)?;
        let results = match plan {
            Plan::Model(model) => self.run_model(model, op)?,
            Plan::Select(select, scalars) => self.select(select, scalars, op)?,
            Plan::Scalars(scalars) => self.map_scalars(scalars, op)?,
            Plan::Constant(number) => list![self.plans.constants[number].clone()],
            Plan::Branch(branch) => return self.taken_successor(branch, op).map(Next::Block),
            Plan::Call(call, callee) => {
                let callee = callee.or_else(|value| self.function(value))?;
                let arguments =
                    call.argument_range(ir, op).map(|position| self.take(op.operand(ir, position))).collect();
                self.call(callee, arguments)?
            }
            Plan::Leave => return Ok(Next::Parent),
        };
        if results.len() != op.result_count(ir) {
            return Err(Fault::unsupported(format!(
                "has {} results, but its meaning gave {}",
                op.result_count(ir),
                results.len()
            )));
        }
        if results.iter().any(Datum::is_poison) && op.region_count(ir) == 0 && !matches!(plan, Plan::Call(..)) {
            self.note_poison(op);
        }
        op.iter_results(ir).zip(results).for_each(|(result, datum)| self.set(result, datum));
        Ok(if op.has_trait(ir, Trait::Terminator) { Next::Parent } else { Next::Op })
    }

    fn run_model(&mut self, model: &dyn Interpret, op: Op) -> Outcome<List<Datum>> {
        let (ir, scope) = (self.ir, self.memory.enter_scope());
        let results = model.interpret(self, op);
        if op.has_trait(ir, Trait::AutomaticAllocationScope) {
            self.memory.leave_scope(scope, op.location(ir));
        }
        let is_pure = || op.has_trait(ir, Trait::NoMemoryEffect) || op.has_trait(ir, Trait::AlwaysSpeculatable);
        let Some((reason, is_new)) = results.as_ref().err().and_then(Fault::poison_reason).filter(|_| is_pure()) else {
            return results;
        };
        if is_new {
            self.latest_poison = Some((op, Some(reason.into())));
        }
        Ok(list![Datum::POISON; op.result_count(ir)])
    }

    /// Remembers `op`, which gave poison, unless it only passed that on or is remembered with its reason.
    #[cold]
    fn note_poison(&mut self, op: Op) {
        let passes_on = op.iter_operands(self.ir).any(|operand| self.get(operand).is_poison());
        if !passes_on && self.latest_poison.as_ref().is_none_or(|(latest, _)| *latest != op) {
            self.latest_poison = Some((op, None));
        }
    }

    fn select(
        &mut self,
        select: &dyn SelectLike,
        scalars: Option<&dyn ScalarSemantics>,
        op: Op,
    ) -> Outcome<List<Datum>> {
        let [condition, if_true, if_false] = select.choices(self.ir, op);
        match self.get(condition) {
            Datum::Scalar(Scalar::Int(holds)) => {
                Ok(list![self.get(if holds.is_zero() { if_false } else { if_true }).clone()])
            }
            Datum::Scalar(_) => Ok(list![Datum::POISON]),
            _ => self.map_scalars(scalars.ok_or_else(no_meaning)?, op),
        }
    }

    fn map_scalars(&self, scalars: &dyn ScalarSemantics, op: Op) -> Outcome<List<Datum>> {
        let mut operands = List::new();
        for operand in op.iter_operands(self.ir) {
            match self.get(operand) {
                Datum::Scalar(scalar) => operands.push(scalar.clone()),
                Datum::Shaped(shaped) => return self.map_elements(scalars, op, shaped),
                _ => return Err(Fault::unsupported(format!("cannot be interpreted on '{}'", operand.ty(self.ir)))),
            }
        }
        Ok(self.evaluate(scalars, op, &operands)?.into_iter().map(Datum::Scalar).collect())
    }

    /// Operands that are scalars go with every element of those that have the shape of `like`.
    fn map_elements(&self, scalars: &dyn ScalarSemantics, op: Op, like: &Shaped) -> Outcome<List<Datum>> {
        let mut results = vec![Vec::with_capacity(like.elements().len()); op.result_count(self.ir)];
        for position in 0..like.elements().len() {
            let element = |operand| match self.get(operand) {
                Datum::Shaped(shaped) if shaped.shape() == like.shape() => Ok(shaped.elements()[position].clone()),
                Datum::Scalar(scalar) => Ok(scalar.clone()),
                _ => Err(Fault::undefined("has operands of different shapes")),
            };
            let operands = op.iter_operands(self.ir).map(element).collect::<Outcome<List<_>>>()?;
            results.iter_mut().zip(self.evaluate(scalars, op, &operands)?).for_each(|(result, one)| result.push(one));
        }
        results.into_iter().map(|elements| Ok(Shaped::new(like.shape(), elements)?.into())).collect()
    }

    #[inline]
    fn evaluate(&self, scalars: &dyn ScalarSemantics, op: Op, operands: &[Scalar]) -> Outcome<List<Scalar>> {
        let undefined = |reason| Fault::undefined(format!("has undefined behaviour: {reason}"));
        scalars.evaluate(self.ir, op, operands).map_err(|behavior| undefined(behavior.reason()))
    }

    /// Asks the branch where it goes, with the operands that it does not forward as constants.
    fn taken_successor(&self, branch: &dyn Branch, op: Op) -> Outcome<usize> {
        let ir = self.ir;
        let ranges = (0..op.successor_count(ir)).map(|successor| branch.forwarded_range(ir, op, successor));
        let first_forwarded = ranges.filter(|range| !range.is_empty()).map(|range| range.start).next();
        let mut constants: List<_> = list![None; op.operand_count(ir)];
        for (constant, operand) in
            constants.iter_mut().zip(op.iter_operands(ir)).take(first_forwarded.unwrap_or(usize::MAX))
        {
            *constant = match self.get(operand) {
                Datum::Scalar(Scalar::Int(value)) => Some(Attribute::integer(operand.ty(ir), value.clone())),
                Datum::Scalar(Scalar::Poison) => return Err(Fault::poison("branches on poison")),
                _ => None,
            };
        }
        let taken = branch.taken_successor(ir, op, &constants);
        taken.filter(|&successor| branch.produced_count(ir, op, successor) == 0).ok_or_else(no_meaning)
    }

    /// What the branch `op` passes to a successor.
    pub(crate) fn forwarded(&mut self, op: Op, successor: usize) -> List<Datum> {
        let Ok(Plan::Branch(branch)) = self.plans.plan(self.ir, op) else {
            unreachable!("only branches have successors")
        };
        branch
            .forwarded_range(self.ir, op, successor)
            .map(|position| self.take(op.operand(self.ir, position)))
            .collect()
    }
}
