//! Calling an entry on the reference interpreter.

use std::io::Write;

use terrace_interfaces::Scalar;
use terrace_interpreter::{Datum, Interpreter, Layout, Lifetime, Limits, Memory, Outcome, ScalarType, Shaped};
use terrace_ir::{DYNAMIC, Diagnostic, Ir, Location, Op, Type};
use terrace_runtime::{Tensor, TensorType};

use super::entry::{check_entry, signature};
use super::frontend::lower_for_interpretation;

/// How to interpret.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interpretation {
    pub limits: Limits,
    pub checks_leaks: bool,
}

impl Interpretation {
    pub fn call(
        self,
        ir: &mut Ir,
        entry: Op,
        inputs: &[Tensor],
        out: &mut (dyn Write + Send),
    ) -> Result<Vec<Tensor<'static>>, Diagnostic> {
        let (input_types, result_types) = check_entry(ir, entry)?;
        TensorType::check_all(&input_types, inputs).map_err(|reason| entry.error(ir, reason))?;
        super::specialize(ir, entry, &inputs.iter().map(Tensor::ty).collect::<Vec<_>>())?;
        let entry = lower_for_interpretation(ir, entry)?;
        let ir = &*ir;
        let (mut interpreter, location) = (Interpreter::new(ir, self.limits), entry.location(ir));
        let located = |fault: terrace_interpreter::Fault| fault.into_failure(ir, entry).diagnostic().clone();
        let arguments = inputs.iter().zip(signature(ir, entry).inputs());
        let arguments = arguments.map(|(input, &ty)| to_datum(input, ty, interpreter.memory_mut(), location));
        let arguments = arguments.collect::<Outcome<Vec<_>>>().map_err(located)?;
        let results = interpreter.call(entry, &arguments, out).map_err(|failure| failure.diagnostic().clone())?;
        let to_tensor = |(result, ty): (&Datum, &TensorType)| {
            let shaped = match result {
                Datum::MemRef(memref) => &interpreter.memory().elements(memref).map_err(located)?,
                Datum::Shaped(shaped) => &**shaped,
                other => &Shaped::splat(&[], other.as_scalar().cloned().unwrap_or(Scalar::Poison)).map_err(located)?,
            };
            if shaped.elements().contains(&Scalar::Poison) {
                return Err(Diagnostic::error(location, "the entry function returns poison"));
            }
            let element = ScalarType::from(ty.element());
            let fill = |bytes: &mut [u8]| {
                bytes
                    .chunks_exact_mut(element.size())
                    .zip(shaped.elements())
                    .for_each(|(to, one)| element.write(one, to))
            };
            Tensor::filled(ty.element(), shaped.shape(), fill).map_err(|reason| entry.error(ir, reason))
        };
        let tensors = results.iter().zip(&result_types).map(to_tensor).collect::<Result<_, _>>()?;
        for result in &results {
            if let Datum::MemRef(memref) = result {
                // What is returned is no leak. It may also be a global, an input or another result.
                _ = interpreter.memory_mut().free(memref, location);
            }
        }
        self.check_leaks(&interpreter).map(|()| tensors)
    }

    pub fn check_leaks(self, interpreter: &Interpreter) -> Result<(), Diagnostic> {
        let mut leaks = interpreter.memory().leaks();
        let Some(first) = leaks.next().filter(|_| self.checks_leaks) else { return Ok(()) };
        let total = Some(1 + leaks.count()).filter(|&total| total > 1);
        let total = total.map(|total| format!(" ({total} allocations leak in all)")).unwrap_or_default();
        Err(Diagnostic::error(first, format!("this memory is never freed{total}")))
    }
}

fn to_datum(tensor: &Tensor, ty: Type, memory: &mut Memory, location: Location) -> Outcome<Datum> {
    let element = ScalarType::from(tensor.element());
    Shaped::element_count(tensor.shape())?;
    let mut elements = tensor.bytes().chunks_exact(element.size()).map(|bytes| element.read(bytes));
    if ty.is_tensor() {
        return Ok(Shaped::new(tensor.shape(), elements.collect())?.into());
    } else if !ty.is_memref() {
        return Ok(elements.next().unwrap_or(Scalar::Poison).into());
    }
    let (strides, offset) = ty.strides_and_offset().unwrap_or_else(|| (vec![DYNAMIC; tensor.shape().len()].into(), 0));
    let layout = Layout { offset, sizes: tensor.shape().into(), strides }.completed(tensor.shape());
    let memref = memory.allocate(ty.element_or_self(), layout, Lifetime::Global, location)?;
    memref.layout().positions().zip(elements).try_for_each(|(at, one)| memory.store(&memref, at, &one.into()))?;
    Ok(memref.into())
}
