//! Compiled code, and calling it.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use terrace_interfaces::{Callable, Scalar};

use terrace_ir::{Diagnostic, FunctionType, Ir, Location, Name, Op};
use terrace_kernels::InstructionSet;
use terrace_runtime::native::{Failure, Image, Instance};
use terrace_runtime::{Tensor, TensorType};

use crate::libraries::{Libraries, find_in_process};
use crate::program::Program;
use crate::semantics::ReferenceOps;
use crate::signature::signature;
use crate::tensors::{scalar_to_tensor, tensor_elements};

/// How to compile.
#[derive(Clone, Debug, Default)]
pub struct CompileOptions {
    pub(crate) unchecked: bool,
    pub(crate) libraries: Vec<PathBuf>,
    pub(crate) threads: Option<NonZeroUsize>,
    instructions: Option<InstructionSet>,
}

impl CompileOptions {
    /// Leaves out the checks of memory accesses and divisions. A program that is wrong can then corrupt the process.
    pub fn with_unchecked(self, unchecked: bool) -> Self {
        Self { unchecked, ..self }
    }

    /// Whether the checks are left out.
    pub fn is_unchecked(&self) -> bool {
        self.unchecked
    }

    /// The shared libraries that declared functions are looked for in first. Their code is trusted.
    pub fn with_shared_libraries(self, libraries: Vec<PathBuf>) -> Self {
        Self { libraries, ..self }
    }

    /// How many threads the code runs on. The default is one for each core. Results do not depend on it.
    pub fn with_threads(self, threads: impl Into<Option<NonZeroUsize>>) -> Self {
        Self { threads: threads.into(), ..self }
    }

    /// The vector instructions of kernels. The default is the widest that the machine has.
    pub fn with_instruction_set(self, instructions: impl Into<Option<InstructionSet>>) -> Self {
        Self { instructions: instructions.into(), ..self }
    }

    /// The vector instructions that kernels will have.
    pub fn instruction_set(&self) -> InstructionSet {
        self.instructions.unwrap_or_else(InstructionSet::host)
    }
}

/// What an error needs to know of an op.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub name: Name,
    pub location: Location,
}

impl Site {
    pub fn of(ir: &Ir, op: Op) -> Self {
        Self { name: op.name(ir), location: op.location(ir) }
    }

    pub fn error(self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.location, format_args!("'{}' op {message}", self.name))
    }
}

/// What an executable has besides its image.
pub(crate) struct Surroundings {
    pub entry: Site,
    /// The op that asks for each service.
    pub sites: Vec<Site>,
    pub reference_ops: ReferenceOps,
    pub libraries: Libraries,
}

impl Surroundings {
    pub fn initialize(&self, instance: &mut Instance) -> Result<(), Diagnostic> {
        let outcome = instance.initialize(&|op, bytes| self.reference_ops.evaluate(op, bytes), &mut std::io::stdout());
        outcome.map_err(|failure| self.explain(failure))
    }

    fn explain(&self, failure: Failure) -> Diagnostic {
        failure.service.map_or(self.entry, |service| self.sites[service]).error(failure.message)
    }
}

/// Compiles `function`. If it `links_later`, C functions need not be there yet.
pub(crate) fn build(
    ir: &Ir,
    function: Op,
    declared: FunctionType,
    options: &CompileOptions,
    links_later: bool,
) -> Result<(Image, Surroundings), Diagnostic> {
    let mut program = Program::new(ir, function, options)?;
    program.links_later = links_later;
    let signature = signature(ir, function, declared, program.function_type(function)?)
        .map_err(|reason| function.error(ir, format!("cannot be the entry: {reason}")))?;
    program.compile(function).map(|(image, surroundings)| (Image { signature, ..image }, surroundings))
}

/// A function as native code. Its globals last from one call to the next.
pub struct Executable {
    pub(crate) instance: Instance,
    pub(crate) surroundings: Surroundings,
}

impl Executable {
    /// Compiles the callable op `function`, and what it reaches. It takes and returns scalars and ranked memrefs.
    pub fn compile(ir: &Ir, function: Op, options: &CompileOptions) -> Result<Self, Diagnostic> {
        let callable = function.interface::<dyn Callable>(ir).ok_or_else(|| function.error(ir, "cannot be called"))?;
        Self::compile_as(ir, function, callable.signature(ir, function), options)
    }

    /// Like [`Executable::compile`], for a function that had the type `declared` before it was lowered. It must not
    /// write to the buffers that were tensors.
    pub fn compile_as(
        ir: &Ir,
        function: Op,
        declared: FunctionType,
        options: &CompileOptions,
    ) -> Result<Self, Diagnostic> {
        let (image, surroundings) = build(ir, function, declared, options, false)?;
        Self::start(image, surroundings, options)
    }

    /// Loads `image`, which the code generator made for this processor, and runs its initializer.
    #[allow(unsafe_code, reason = "this is where generated code is trusted")]
    pub(crate) fn start(
        image: Image,
        surroundings: Surroundings,
        options: &CompileOptions,
    ) -> Result<Self, Diagnostic> {
        let find = |name: &str| surroundings.libraries.find(name).or_else(|| find_in_process(name));
        // SAFETY: the image is the code generator's, and the libraries are dropped after the instance.
        let loaded = unsafe { Instance::load(image, None, options.threads, &find) };
        let mut instance = loaded.map_err(|error| surroundings.entry.error(error))?;
        surroundings.initialize(&mut instance)?;
        Ok(Self { instance, surroundings })
    }

    /// What it takes.
    pub fn input_types(&self) -> &[TensorType] {
        &self.instance.image().signature.input_types
    }

    /// What it gives.
    pub fn result_types(&self) -> &[TensorType] {
        &self.instance.image().signature.result_types
    }

    /// Runs it, and replaces `results` by its results, in the same memory where that fits. What it prints goes to
    /// `out`; C functions print to the process's standard output.
    pub fn call_into(
        &mut self,
        inputs: &[Tensor],
        results: &mut Vec<Tensor<'static>>,
        out: &mut dyn Write,
    ) -> Result<(), Diagnostic> {
        let Self { instance, surroundings } = self;
        instance
            .call(inputs, results, &|op, bytes| surroundings.reference_ops.evaluate(op, bytes), out)
            .map_err(|failure| surroundings.explain(failure))
    }

    /// Runs a function of scalars. A result that has several numbers gives them all.
    pub fn call(&mut self, arguments: &[Scalar], out: &mut dyn Write) -> Result<Vec<Scalar>, Diagnostic> {
        let (types, mut results) = (self.input_types(), Vec::new());
        let inputs = arguments.iter().zip(types).map(|(argument, ty)| scalar_to_tensor(argument, ty.element()));
        let inputs = inputs.collect::<Option<Vec<_>>>().filter(|_| arguments.len() == types.len());
        let refusal = || self.surroundings.entry.error("is given arguments of other types than it takes");
        self.call_into(&inputs.ok_or_else(refusal)?, &mut results, out)?;
        Ok(results.iter().flat_map(tensor_elements).collect())
    }
}
