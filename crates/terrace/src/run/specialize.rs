//! Giving a StableHLO program with symbolic sizes the sizes of its inputs.

pub use terrace_dialects_stablehlo::has_symbolic_sizes;
use terrace_ir::{DYNAMIC, Diagnostic, Ir, Op, Rewriter, Type, verify};
use terrace_passes::OptionValue;
use terrace_runtime::TensorType;

use super::entry::{input_types, signature};

/// Specialises `entry`, and all that it reaches, to inputs of the given types, and checks its shape assertions. A program
/// without [symbolic sizes](has_symbolic_sizes) stays as it is.
pub fn specialize(ir: &mut Ir, entry: Op, inputs: &[TensorType]) -> Result<(), Diagnostic> {
    specialize_by_pass(ir, entry, inputs).map(drop)
}

/// Does what [`specialize`] does, and gives the pass that does the same, if there was anything to do.
pub(super) fn specialize_by_pass(ir: &mut Ir, entry: Op, inputs: &[TensorType]) -> Result<Option<String>, Diagnostic> {
    let Some(module) = entry.parent_op(ir).filter(|&module| has_symbolic_sizes(ir, module)) else { return Ok(None) };
    check_inputs(ir, entry, inputs)?;
    let sized = |(&declared, input): (&Type, &TensorType)| {
        let sizes: Vec<i64> = input.shape().iter().map(|&size| if size < 0 { DYNAMIC } else { size }).collect();
        if declared.is_tensor() { Type::tensor(&sizes, declared.element_or_self()) } else { declared }
    };
    let types: Vec<Type> = signature(ir, entry).inputs().iter().zip(inputs).map(sized).collect();
    terrace_dialects_stablehlo::specialize(&mut Rewriter::new(ir), entry, &types)?;
    verify(ir, module).map_err(|mut errors| errors.remove(0))?;
    let name = entry.symbol_name(ir).map(|name| name.to_string()).unwrap_or_default();
    let texts: Vec<String> = types.iter().map(Type::to_string).collect();
    Ok(Some(format!("stablehlo-refine-shapes{{entry={} types={}}}", name.spell(), texts.spell())))
}

/// Checks what [`terrace_dialects_stablehlo::specialize`] cannot, since it is given only the shapes.
fn check_inputs(ir: &Ir, entry: Op, given: &[TensorType]) -> Result<(), Diagnostic> {
    let declared = input_types(ir, entry)?;
    if declared.len() != given.len() {
        return Err(entry.error(ir, format!("takes {} inputs, but is given {}", declared.len(), given.len())));
    }
    match declared.iter().zip(given).position(|(declared, given)| declared.element() != given.element()) {
        Some(at) => Err(entry.error(ir, format!("takes {} as input #{at}, but is given {}", declared[at], given[at]))),
        None => Ok(()),
    }
}
