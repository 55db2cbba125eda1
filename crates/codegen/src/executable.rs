//! Compiled code, and calling it.

#![allow(unsafe_code, reason = "this is where generated code is entered")]

use std::io::Write;
use std::path::PathBuf;

use terrace_interfaces::{Callable, Scalar};
use terrace_interpreter::ScalarType;
use terrace_ir::{Diagnostic, Ir, Location, Op, Type};
use terrace_runtime::native::Process;
use terrace_runtime::on_large_stack;

use crate::libraries::Libraries;
use crate::program::Program;

/// How to compile.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) unchecked: bool,
    libraries: Vec<PathBuf>,
}

impl Options {
    /// Leaves out the checks of memory accesses and divisions. A program that is wrong can then corrupt the process.
    pub fn unchecked(self, unchecked: bool) -> Self {
        Self { unchecked, ..self }
    }

    /// The shared libraries that declared functions are looked for in first. Their code is trusted.
    pub fn shared_libraries(self, libraries: Vec<PathBuf>) -> Self {
        Self { libraries, ..self }
    }
}

/// Reads the arguments from the buffer, writes the results over them, and returns whether it failed.
type EntryPoint = unsafe extern "C" fn(&mut Process, *mut u8) -> bool;

/// A function from scalars to scalars, as native code. Its globals last from one call to the next.
pub struct Executable<'ir> {
    program: Program<'ir>,
    function: Op,
    entry_point: EntryPoint,
    inputs: Vec<ScalarType>,
    results: Vec<ScalarType>,
}

impl<'ir> Executable<'ir> {
    /// Compiles the callable op `function`, and what it reaches.
    pub fn compile(ir: &'ir Ir, function: Op, options: &Options) -> Result<Self, Diagnostic> {
        let callable = function.interface::<dyn Callable>(ir).ok_or_else(|| function.error(ir, "cannot be called"))?;
        let scalar = |&ty: &Type| {
            ScalarType::of(ty)
                .ok_or_else(|| function.error(ir, format!("cannot be the entry: '{ty}' is not a scalar type")))
        };
        let signature = callable.signature(ir, function);
        let inputs = signature.inputs().iter().map(scalar).collect::<Result<_, _>>()?;
        let results = signature.results().iter().map(scalar).collect::<Result<_, _>>()?;
        let libraries =
            Libraries::load(&options.libraries).map_err(|error| Diagnostic::error(Location::unknown(), error))?;
        let mut program = Program::new(ir, libraries, options).map_err(|error| function.error(ir, error))?;
        // SAFETY: `compile_entry` gives the address of code that was generated with this signature.
        let entry_point = unsafe { std::mem::transmute::<*const u8, EntryPoint>(program.compile_entry(function)?) };
        Ok(Self { program, function, entry_point, inputs, results })
    }

    /// Runs it. What it prints goes to `out`; C functions print to the process's standard output.
    pub fn call(&mut self, arguments: &[Scalar], out: &mut (dyn Write + Send)) -> Result<Vec<Scalar>, Diagnostic> {
        let Program { ir, heap, services, sites, .. } = &mut self.program;
        let size = |types: &[ScalarType]| types.iter().map(|ty| ty.size()).sum::<usize>();
        let mut buffer = vec![0; size(&self.inputs).max(size(&self.results))];
        if arguments.len() != self.inputs.len() || !self.inputs.iter().zip(arguments).all(|(ty, one)| ty.holds(one)) {
            return Err(self.function.error(ir, "is given arguments of other types than it takes"));
        }
        placed(&self.inputs)
            .zip(arguments)
            .for_each(|((ty, start), argument)| ty.write(argument, &mut buffer[start..]));
        let entry_point = self.entry_point;
        let outcome = on_large_stack(|stack_limit| {
            let mut process = Process::new(heap, services, out, stack_limit);
            // SAFETY: the code was generated for this heap and these services, and the buffer holds either list of
            // values. It checks its accesses and its stack, unless the caller chose otherwise.
            unsafe { entry_point(&mut process, buffer.as_mut_ptr()) };
            process.finish()
        });
        let outcome =
            outcome.map_err(|error| self.function.error(ir, format!("cannot get a stack to run on: {error}")))?;
        outcome.map_err(|failure| sites[failure.service].error(ir, failure.message))?;
        Ok(placed(&self.results).map(|(ty, start)| ty.read(&buffer[start..])).collect())
    }
}

/// Each type with where it starts, if they follow each other without gaps.
pub(crate) fn placed(types: &[ScalarType]) -> impl Iterator<Item = (ScalarType, usize)> {
    types.iter().scan(0, |end, &ty| Some((ty, std::mem::replace(end, *end + ty.size()))))
}
