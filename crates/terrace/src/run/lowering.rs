//! Bringing a program to the ops that the code generator takes.

use terrace_interfaces::Callable;
use terrace_ir::{Diagnostic, Ir, Name, Op, Rewriter, Type};
use terrace_passes::{PassManager, Pipeline};

use super::prepare::prepare;
use crate::default_passes;

/// Takes ops on tensors to ops on buffers.
const BUFFERIZATION: &str = "convert-elementwise-to-linalg,\
    one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},cse,canonicalize,\
    buffer-results-to-out-params{entries hoist-static-allocs},";
/// Frees the buffers that [`BUFFERIZATION`] allocates.
const DEALLOCATION: &str = "buffer-deallocation-pipeline,";
/// Takes structured ops on buffers to loops.
const LOOPS: &str = "convert-bufferization-to-memref,convert-linalg-to-loops,";

/// The passes for the ops in `module` that have no meaning but their lowering.
fn frontend_for(ir: &Ir, module: Op) -> String {
    let stages = [
        (module.walk(ir).any(|op| op.name(ir).as_str().starts_with("ml_program.")), "lower-ml-program,"),
        (module.walk(ir).any(|op| terrace_stablehlo_lowering::needs_lowering(ir, op)), "stablehlo-legalize-to-linalg,"),
    ];
    stages.iter().filter(|stage| stage.0).map(|stage| stage.1).collect()
}

/// The passes that the ops in `module` call for.
fn pipeline_for(ir: &Ir, module: Op) -> String {
    let has_value = |test: fn(Type) -> bool| {
        let inputs = |op: Op| op.interface::<dyn Callable>(ir).map_or(&[][..], |one| one.signature(ir, op).inputs());
        module.walk(ir).any(|op| op.result_types(ir).iter().chain(inputs(op)).any(|&ty| test(ty)))
    };
    let has_op = |test: fn(&str) -> bool| module.walk(ir).any(|op| test(op.name(ir).as_str()));
    let has_tensors = has_value(Type::is_tensor);
    // A program with buffers of its own may keep them anywhere, and frees them itself.
    let owns_all_buffers = has_tensors
        && !has_value(Type::is_memref)
        && !has_op(|name| matches!(name, "bufferization.dealloc_tensor" | "cf.switch"));
    let is_structured = has_tensors || has_op(|name| name.starts_with("linalg.") || name.starts_with("bufferization."));
    let stages = [
        (is_structured, "linalg-decompose,"),
        (has_tensors, BUFFERIZATION),
        (owns_all_buffers, DEALLOCATION),
        (is_structured, LOOPS),
    ];
    let stages: String = stages.iter().filter(|stage| stage.0).map(|stage| stage.1).collect();
    format!("{}{stages}any(strip-assumptions,lower-affine)", frontend_for(ir, module))
}

/// The module of `entry`, and its name there.
fn place_of(ir: &Ir, entry: Op) -> Result<(Op, Name), Diagnostic> {
    let place = entry.parent_op(ir).zip(entry.symbol_name(ir));
    place.ok_or_else(|| entry.error(ir, "cannot be the entry: it is not a symbol of a module"))
}

/// Erases all in the module of `entry` that it does not reach, and lowers the rest. Gives the entry as it is afterwards.
pub fn lower_for_execution(ir: &mut Ir, entry: Op) -> Result<Op, Diagnostic> {
    lower(ir, entry, pipeline_for)
}

/// Like [`lower_for_execution`], but only as far as the interpreter needs.
pub(super) fn lower_for_interpretation(ir: &mut Ir, entry: Op) -> Result<Op, Diagnostic> {
    let is_needed = entry.parent_op(ir).is_some_and(|module| !frontend_for(ir, module).is_empty());
    if is_needed { lower(ir, entry, frontend_for) } else { Ok(entry) }
}

fn lower(ir: &mut Ir, entry: Op, passes: fn(&Ir, Op) -> String) -> Result<Op, Diagnostic> {
    let (module, name) = place_of(ir, entry)?;
    prepare(&mut Rewriter::new(ir), entry)?;
    let pipeline = Pipeline::parse(&format!("any({})", passes(ir, module).trim_end_matches(',')), &default_passes());
    PassManager::new().run(&pipeline.expect("these passes are built in"), ir, module)?;
    Ok(module.find_symbol(ir, name).expect("lowering keeps the functions"))
}

/// The pipeline that does what [`lower_for_execution`] would. It starts by specialising to `inputs`, if any
/// are given. The passes that decide what follows are run.
#[cfg(feature = "jit")]
pub(super) fn whole_pipeline(ir: &mut Ir, entry: Op, inputs: &[super::TensorType]) -> Result<String, Diagnostic> {
    use terrace_passes::OptionValue;

    use super::input_types;
    use super::specialize::specialize_by_pass;

    let (module, name) = place_of(ir, entry)?;
    let inputs = if inputs.is_empty() { &input_types(ir, entry).unwrap_or_default() } else { inputs };
    let first = specialize_by_pass(ir, entry, inputs)?.map(|pass| pass + ",").unwrap_or_default();
    prepare(&mut Rewriter::new(ir), entry)?;
    let passes =
        format!("{first}prepare-entry{{entry={}}},{}", String::from(name.as_str()).spell(), pipeline_for(ir, module));
    Ok(module.self_and_ancestors(ir).fold(passes, |inner, op| format!("{}({inner})", op.name(ir))))
}
