//! How the inputs and results that a function was declared with reach it once it is lowered.

use terrace_interfaces::{Function, Side};
use terrace_interpreter::boundary_type;
use terrace_ir::{DYNAMIC, FunctionType, Ir, Op, Type};
use terrace_runtime::native::{Passing, Signature};
use terrace_runtime::{Layout, TensorType};

use crate::repr::static_layout;

/// On an argument that stands for a result: the position of that result.
const RESULT: &str = "bufferize.result";

fn tensor_type(ty: Type) -> Result<TensorType, String> {
    let found = boundary_type(ty).map(|(element, shape)| TensorType::new(element, shape));
    found.ok_or_else(|| format!("'{ty}' is neither a scalar nor a ranked memref of scalars"))
}

/// The signature of `function`, which had the type `declared` before it was lowered and now has the type `lowered`.
pub(crate) fn signature(
    ir: &Ir,
    function: Op,
    declared: FunctionType,
    lowered: FunctionType,
) -> Result<Signature, String> {
    let all = |types: &[Type]| types.iter().copied().map(tensor_type).collect::<Result<Vec<_>, _>>();
    let (input_types, result_types) = (all(declared.inputs())?, all(declared.results())?);
    let mismatch =
        || format!("lowering has changed its type from '{}' to '{}'", Type::from(declared), Type::from(lowered));
    let passing = |wanted: &TensorType, ty: Type, is_in_place: bool| {
        let given = tensor_type(ty)?;
        if given.element().size() != wanted.element().size() || given.shape().len() != wanted.shape().len() {
            return Err(mismatch());
        }
        Ok(match ty.is_memref().then(|| static_layout(ty)) {
            Some(layout) if is_in_place && admits_row_major(&layout) => Passing::InPlace(layout),
            Some(layout) => Passing::Copied(layout),
            None => Passing::Scalar,
        })
    };
    if lowered.inputs().len() + lowered.results().len() != input_types.len() + result_types.len() {
        return Err(mismatch());
    }
    let (inputs, outputs) = lowered.inputs().split_at_checked(input_types.len()).ok_or_else(mismatch)?;
    let input = |at: usize| match tensor_type(inputs[at])?.shape() == input_types[at].shape() {
        true => passing(&input_types[at], inputs[at], declared.inputs()[at].is_tensor()),
        false => Err(mismatch()),
    };
    let result_of = |argument: usize| {
        function.interface::<dyn Function>(ir)?.attrs_at(ir, function, Side::Arguments, argument).get(RESULT)?.as_i64()
    };
    let mut outputs = outputs.iter().copied().zip(inputs.len()..).peekable();
    let mut returned = lowered.results().iter().copied();
    let result = |(wanted, position): (&TensorType, i64)| match outputs
        .next_if(|&(_, argument)| result_of(argument) == Some(position))
    {
        Some((ty, _)) => match passing(wanted, ty, ty.has_static_shape())? {
            passing @ Passing::InPlace(_) => Ok(passing),
            _ => Err(mismatch()),
        },
        None => passing(wanted, returned.next().ok_or_else(mismatch)?, false),
    };
    let results = result_types.iter().zip(0..).map(result).collect::<Result<_, _>>()?;
    Ok(Signature {
        inputs: (0..inputs.len()).map(input).collect::<Result<_, _>>()?,
        results,
        input_types,
        result_types,
    })
}

/// Whether contiguous memory of any shape that `layout` allows has that layout.
fn admits_row_major(layout: &Layout) -> bool {
    let mut run = Some(1i64);
    let mut dimensions = layout.sizes.iter().zip(&layout.strides).rev();
    [0, DYNAMIC].contains(&layout.offset)
        && dimensions.all(|(&size, &stride)| {
            let fits = stride == DYNAMIC || run == Some(stride);
            run = run.filter(|_| size != DYNAMIC).and_then(|run| run.checked_mul(size));
            fits
        })
}
