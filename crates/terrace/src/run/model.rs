//! A program that is compiled once and called many times.

use std::io::{self, Write};
use std::path::Path;

use terrace_codegen::{CompileOptions, Executable, Precompiled};
use terrace_ir::{Diagnostic, FunctionType, Ir, Op};
use terrace_runtime::{Tensor, TensorType};

use super::entry::{check_entry, signature};
use super::{MODEL_MAGIC, find_entry, lower_for_execution};
use crate::{default_context, file};

/// A function of scalars, tensors and memrefs as native code, with its threads and its memory. It does not need the
/// `Ir` that it came from, and its globals last from one call to the next.
///
/// ```
/// use terrace::ir::Ir;
/// use terrace::run::{CompileOptions, Model, Tensor, find_entry};
/// use terrace::text::Source;
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let text = "func.func @main(%x: tensor<?xi8>) -> tensor<?xi8> {
///   %0 = arith.addi %x, %x : tensor<?xi8>
///   return %0 : tensor<?xi8>
/// }";
/// let mut ir = Ir::new(terrace::default_context());
/// let module = terrace::text::parse(&mut ir, Source::new(text, "twice.mlir"))?;
/// terrace::ir::verify(&ir, module)?;
///
/// let entry = find_entry(&ir, module, None)?;
/// let mut model = Model::compile(&mut ir, entry, &CompileOptions::default())?;
/// let results = model.call(&[Tensor::from_slice(&[3], &[1_i8, 2, 3])?])?;
/// assert_eq!(results[0].as_slice::<i8>()?, [2, 4, 6]);
/// # Ok(())
/// # }
/// ```
pub struct Model {
    pub(super) executable: Executable,
}

const _: () = is_send::<Model>();
const fn is_send<T: Send>() {}

impl Model {
    /// Compiles the function `entry` of a verified module, which is lowered in place. StableHLO with symbolic sizes must
    /// have been [specialised](super::specialize).
    pub fn compile(ir: &mut Ir, entry: Op, options: &CompileOptions) -> Result<Self, Diagnostic> {
        let (entry, declared) = lower(ir, entry, options)?;
        Ok(Self { executable: Executable::compile_as(ir, entry, declared, options)? })
    }

    /// Loads a [compiled model](Self::load), or compiles the [entry](find_entry) of a file of text or bytecode. It may
    /// use the built-in dialects.
    pub fn open(path: impl AsRef<Path>, options: &CompileOptions) -> Result<Self, Diagnostic> {
        let file = file::open(path.as_ref())?;
        if file.bytes().starts_with(MODEL_MAGIC) {
            return Self::load(path.as_ref(), default_context(), options, |_| {});
        }
        let mut ir = Ir::new(default_context());
        let module = file::read_opened(&mut ir, file)?;
        let entry = find_entry(&ir, module, None)?;
        Self::compile(&mut ir, entry, options)
    }

    /// What it takes. A scalar is a tensor without dimensions.
    pub fn input_types(&self) -> &[TensorType] {
        self.executable.input_types()
    }

    /// What it gives.
    pub fn result_types(&self) -> &[TensorType] {
        self.executable.result_types()
    }

    /// Runs it. Inputs are never written, and only those for memrefs are copied. It prints to standard output.
    pub fn call(&mut self, inputs: &[Tensor]) -> Result<Vec<Tensor<'static>>, Diagnostic> {
        let mut results = Vec::new();
        self.call_into(inputs, &mut results, &mut io::stdout()).map(|()| results)
    }

    /// Runs it, and replaces `results` by its results, in the same memory where that fits. It prints to `out`.
    pub fn call_into(
        &mut self,
        inputs: &[Tensor],
        results: &mut Vec<Tensor<'static>>,
        out: &mut dyn Write,
    ) -> Result<(), Diagnostic> {
        self.executable.call_into(inputs, results, out)
    }
}

/// Gives the entry as it is afterwards, and its type before.
fn lower(ir: &mut Ir, entry: Op, options: &CompileOptions) -> Result<(Op, FunctionType), Diagnostic> {
    check_entry(ir, entry)?;
    let declared = signature(ir, entry);
    let entry = lower_for_execution(ir, entry, options)?;
    Ok((entry, declared))
}

/// Compiles as [`Model::compile`] does, to be stored.
pub(super) fn precompile(ir: &mut Ir, entry: Op, options: &CompileOptions) -> Result<Precompiled, Diagnostic> {
    let (entry, declared) = lower(ir, entry, options)?;
    Precompiled::compile_as(ir, entry, declared, options)
}
