//! Frames, calls and regions.

use std::io::Write;

use terrace_interfaces::{Callable, Scalar};
use terrace_ir::{Block, Ir, List, Op, Region, Type, Value};
use terrace_runtime_base::StackLimit;

use crate::dispatch::{Next, Plans};
use crate::{Datum, FailureKind, Fault, Limits, Memory, Outcome, ScalarType};

/// A running program, as the meaning of an op sees it.
pub struct Machine<'a> {
    pub(crate) ir: &'a Ir,
    pub(crate) memory: &'a mut Memory,
    pub(crate) plans: &'a mut Plans,
    pub(crate) out: &'a mut dyn Write,
    /// The op that last made poison out of what was none, and why if that is known.
    pub(crate) latest_poison: Option<(Op, Option<String>)>,
    /// The values of all calls in progress; those of the innermost start at `frame`.
    values: Vec<Datum>,
    frame: usize,
    limits: Limits,
    steps: u64,
    call_depth: usize,
    stack_limit: StackLimit,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(
        ir: &'a Ir,
        memory: &'a mut Memory,
        plans: &'a mut Plans,
        out: &'a mut dyn Write,
        limits: Limits,
        stack_limit: StackLimit,
    ) -> Self {
        Self {
            ir,
            memory,
            plans,
            out,
            latest_poison: None,
            values: Vec::new(),
            frame: 0,
            limits,
            steps: 0,
            call_depth: 0,
            stack_limit,
        }
    }

    /// The program.
    #[inline]
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// Its memory.
    #[inline]
    #[doc(hidden)]
    pub fn memory(&mut self) -> &mut Memory {
        self.memory
    }

    /// Where it prints.
    pub fn output(&mut self) -> &mut dyn Write {
        self.out
    }

    /// What `value` holds. It must belong to the function that is running.
    #[inline]
    pub fn get(&self, value: Value) -> &Datum {
        &self.values[self.frame + self.plans.slot(value)]
    }

    /// Like [`Machine::get`], but the last use of a tensor moves it, so that it can be updated without a copy.
    #[inline]
    pub fn take(&mut self, value: Value) -> Datum {
        let (ir, datum) = (self.ir, &mut self.values[self.frame + self.plans.slot(value)]);
        let is_last_use =
            || value.single_use(ir).is_some_and(|only| only.op().parent_block(ir) == value.parent_block(ir));
        if matches!(datum, Datum::Shaped(_)) && is_last_use() {
            std::mem::replace(datum, Datum::POISON)
        } else {
            datum.clone()
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, value: Value, datum: Datum) {
        self.values[self.frame + self.plans.slot(value)] = datum;
    }

    /// Counts one step against the budget.
    #[inline]
    fn count_step(&mut self) -> Outcome {
        if self.steps == self.limits.steps {
            return Err(Fault::new(FailureKind::LimitReached, format!("is past the limit of {} steps", self.steps)));
        }
        self.steps += 1;
        Ok(())
    }

    /// Runs a region from its entry block, and gives the operands of the terminator that leaves it.
    pub fn run_region(&mut self, region: Region, mut arguments: List<Datum>) -> Outcome<List<Datum>> {
        if self.stack_limit.is_reached() {
            return Err(Fault::new(FailureKind::LimitReached, "overflows the stack"));
        }
        let Some(mut block) = region.entry_block(self.ir) else { return Ok(List::new()) };
        loop {
            match self.run_block(block, arguments)? {
                (Some(successor), forwarded) => (block, arguments) = (successor, forwarded),
                (None, results) => return Ok(results),
            }
        }
    }

    fn run_block(&mut self, block: Block, arguments: List<Datum>) -> Outcome<(Option<Block>, List<Datum>)> {
        let ir = self.ir;
        for (position, argument) in arguments.into_iter().enumerate() {
            self.set(block.argument(ir, position), argument);
        }
        for op in block.ops(ir) {
            let next = self.count_step().and_then(|()| self.execute(op));
            match next.map_err(|fault| fault.at(ir, op, self.latest_poison.as_ref()))? {
                Next::Op => {}
                Next::Block(successor) => {
                    return Ok((Some(op.successor(ir, successor)), self.forwarded(op, successor)));
                }
                Next::Parent => return Ok((None, op.iter_operands(ir).map(|operand| self.take(operand)).collect())),
            }
        }
        Ok((None, List::new()))
    }

    /// Calls a callable op, or the runtime's function of its name if it has no body.
    pub fn call(&mut self, function: Op, arguments: List<Datum>) -> Outcome<List<Datum>> {
        let (ir, callable) = (self.ir, self.callable(function)?);
        let Some(body) = callable.body(ir, function) else {
            return self.call_external(function, callable.signature(ir, function), &arguments);
        };
        if self.call_depth == self.limits.call_depth {
            let message = format!("overflows the stack: {} calls are in progress", self.call_depth);
            return Err(Fault::new(FailureKind::LimitReached, message));
        }
        let (frame, size) = (self.values.len(), self.plans.frame_size(ir, function)?);
        if self.values.try_reserve(size).is_err() || !self.memory.has_room_for((frame + size) * size_of::<Datum>()) {
            return Err(Fault::new(FailureKind::LimitReached, "overflows the stack"));
        }
        self.values.resize(frame + size, Datum::POISON);
        let (outer_frame, scope) = (std::mem::replace(&mut self.frame, frame), self.memory.enter_scope());
        self.call_depth += 1;
        let results = self.run_region(body, arguments);
        self.call_depth -= 1;
        self.memory.leave_scope(scope, function.location(ir));
        self.values.truncate(frame);
        self.frame = outer_frame;
        results
    }

    fn callable(&self, function: Op) -> Outcome<&'static dyn Callable> {
        function.interface::<dyn Callable>(self.ir).ok_or_else(|| Fault::unsupported("cannot be called"))
    }

    /// Checks what the embedder passes, which no verifier has seen.
    pub(crate) fn check_arguments(&self, function: Op, arguments: &[Datum]) -> Outcome {
        let inputs = self.callable(function)?.signature(self.ir, function).inputs();
        if inputs.len() != arguments.len() {
            return Err(Fault::unsupported(format!("takes {} arguments, but got {}", inputs.len(), arguments.len())));
        }
        match inputs.iter().zip(arguments).position(|(&ty, argument)| !has_type(argument, ty)) {
            Some(at) => {
                Err(Fault::unsupported(format!("takes '{}' as argument #{at}, but got another type", inputs[at])))
            }
            None => Ok(()),
        }
    }
}

fn has_type(datum: &Datum, ty: Type) -> bool {
    let is_scalar =
        |scalar: &Scalar, ty: Type| ScalarType::of(ty).map_or(*scalar == Scalar::Poison, |ty| ty.holds(scalar));
    match datum {
        Datum::Scalar(scalar) => is_scalar(scalar, ty),
        Datum::Shaped(shaped) => {
            let elements_fit = shaped.elements().iter().all(|element| is_scalar(element, ty.element_or_self()));
            (ty.is_tensor() || ty.is_vector()) && crate::operands::fits_shape(shaped.shape(), ty) && elements_fit
        }
        Datum::MemRef(memref) => {
            let same_elements = ty.element_type() == Some(memref.element_type());
            ty.is_memref() && same_elements && crate::operands::fits_shape(&memref.layout().sizes, ty)
        }
        Datum::Function(_) => ty.as_function().is_some(),
        Datum::Opaque(_) => ScalarType::of(ty).is_none() && !ty.is_shaped(),
    }
}
