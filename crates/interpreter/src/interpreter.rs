//! Calling the functions of a program.

use std::io::Write;

use terrace_ir::{Ir, Op};
use terrace_runtime_base::on_large_stack;

use crate::dispatch::Plans;
use crate::{Datum, Failure, FailureKind, Fault, Machine, Memory};

/// How much a program may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub(crate) steps: u64,
    pub(crate) call_depth: usize,
    memory: usize,
}

/// Any number of steps, 10,000 nested calls and 2 GiB.
impl Default for Limits {
    fn default() -> Self {
        Self { steps: u64::MAX, call_depth: 10_000, memory: 2 << 30 }
    }
}

impl Limits {
    /// Limits the ops that one call may run.
    pub fn with_steps(self, steps: u64) -> Self {
        Self { steps, ..self }
    }

    /// Limits the calls that may be in progress at once.
    pub fn with_call_depth(self, call_depth: usize) -> Self {
        Self { call_depth, ..self }
    }

    /// Limits the bytes that may be allocated at once.
    pub fn with_memory(self, memory: usize) -> Self {
        Self { memory, ..self }
    }
}

/// Runs the functions of a verified program. Memory, and so globals, last from one call to the next.
pub struct Interpreter<'ir> {
    ir: &'ir Ir,
    limits: Limits,
    memory: Memory,
    plans: Plans,
}

impl<'ir> Interpreter<'ir> {
    /// An interpreter in which nothing has run.
    pub fn new(ir: &'ir Ir, limits: Limits) -> Self {
        Self { ir, limits, memory: Memory::new(limits.memory), plans: Plans::new(ir) }
    }

    /// The program's memory: the contents of memrefs that it returned, and its leaks.
    #[doc(hidden)]
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The program's memory, to make and fill memrefs for arguments.
    #[doc(hidden)]
    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    /// Calls a callable op. What it prints goes to `out`.
    pub fn call(
        &mut self,
        function: Op,
        arguments: &[Datum],
        out: &mut (dyn Write + Send),
    ) -> Result<Vec<Datum>, Failure> {
        let outcome = on_large_stack(|stack_limit| {
            let mut machine = Machine::new(self.ir, &mut self.memory, &mut self.plans, out, self.limits, stack_limit);
            machine.check_arguments(function, arguments)?;
            machine.call(function, arguments.into())
        });
        let unstarted =
            |error| Err(Fault::new(FailureKind::LimitReached, format!("cannot get a stack to run on: {error}")));
        outcome
            .unwrap_or_else(unstarted)
            .map(|results| results.into_vec())
            .map_err(|fault| fault.into_failure(self.ir, function))
    }
}
