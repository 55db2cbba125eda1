//! Bringing a program to the ops that the code generator takes.

use terrace_interfaces::Callable;
use terrace_ir::{Diagnostic, Ir, Op, Rewriter, Type};
use terrace_passes::OptionValue;

use super::frontend::{frontend_for, lower, place_of};
use super::prepare::prepare;
use super::specialize::specialize_by_pass;
use super::{CompileOptions, TensorType, input_types};

/// Takes ops on tensors to ops on buffers.
const BUFFERIZATION: &str = "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},";
/// Lets the caller provide the buffers of the entry's results.
const OUT_PARAMETERS: &str = "buffer-results-to-out-params{entries hoist-static-allocs},";
/// Frees the buffers that [`BUFFERIZATION`] allocates.
const DEALLOCATION: &str = "buffer-deallocation-pipeline,";
/// A program whose arrays all have fewer elements would take longer to fuse than to run.
const FEWEST_ELEMENTS_TO_FUSE: u64 = 512;

/// The passes that the ops in `module` call for.
fn pipeline_for(ir: &Ir, module: Op, options: &CompileOptions) -> String {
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
    let is_large = has_value(|ty| !ty.is_vector() && ty.element_count() >= Some(FEWEST_ELEMENTS_TO_FUSE));
    let has_calls = has_op(|name| name == "func.call");
    // Canonicalization takes what does not change out of loops, and finds the sizes that casts hide.
    let has_obstacles = has_op(|name| [".while", ".for", ".cast"].iter().any(|ending| name.ends_with(ending)));
    let instructions = options.instruction_set();
    let target = format!("{{lanes={} registers={}}}", instructions.lanes(), instructions.registers());
    let fusion = format!(
        "convert-to-kernel{{distinct-arguments}},kernel-fuse,kernel-layout{target},kernel-pack{target},\
         kernel-carry-in-place,kernel-hoist-constants,"
    );
    let planning = format!("kernel-group{target},kernel-plan-memory,");
    let stages = [
        (is_large && has_calls, "inline{default-pipeline=},"),
        (is_large && has_op(|name| name.starts_with("affine.")), "any(lower-affine),"),
        (is_large && has_obstacles && (has_tensors || has_calls), "canonicalize,"),
        (is_structured, "linalg-decompose,"),
        (has_tensors, "convert-elementwise-to-linalg,"),
        (is_large, &fusion),
        (has_tensors || is_large, BUFFERIZATION),
        (has_tensors, "cse,canonicalize,"),
        (is_large, &planning),
        (has_tensors, OUT_PARAMETERS),
        (owns_all_buffers, DEALLOCATION),
        (is_structured, "convert-bufferization-to-memref,"),
        (
            is_structured,
            if is_large || has_value(|ty| ty.is_shaped() && !ty.has_static_shape()) {
                "convert-linalg-to-parallel-loops,"
            } else {
                "convert-linalg-to-loops,"
            },
        ),
    ];
    let stages: String = stages.iter().filter(|stage| stage.0).map(|stage| stage.1).collect();
    format!("{}{stages}any(strip-assumptions,lower-affine)", frontend_for(ir, module))
}

/// Erases all in the module of `entry` that it does not reach, and lowers the rest. Gives the entry as it is afterwards.
pub fn lower_for_execution(ir: &mut Ir, entry: Op, options: &CompileOptions) -> Result<Op, Diagnostic> {
    lower(ir, entry, &|ir, module| pipeline_for(ir, module, options))
}

/// The pipeline that does what [`lower_for_execution`] would. It starts by specialising to `inputs`, if any
/// are given. The passes that decide what follows are run.
pub(super) fn whole_pipeline(
    ir: &mut Ir,
    entry: Op,
    inputs: &[TensorType],
    options: &CompileOptions,
) -> Result<String, Diagnostic> {
    let (module, name) = place_of(ir, entry)?;
    let inputs = if inputs.is_empty() { &input_types(ir, entry).unwrap_or_default() } else { inputs };
    let first = specialize_by_pass(ir, entry, inputs)?.map(|pass| pass + ",").unwrap_or_default();
    prepare(&mut Rewriter::new(ir), entry)?;
    let passes = format!(
        "{first}prepare-entry{{entry={}}},{}",
        String::from(name.as_str()).spell(),
        pipeline_for(ir, module, options)
    );
    Ok(module.self_and_ancestors(ir).fold(passes, |inner, op| format!("{}({inner})", op.name(ir))))
}
