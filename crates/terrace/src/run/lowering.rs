//! Bringing a program to the ops that the code generator takes.

use std::collections::HashSet;

use terrace_dialects_bufferization::bufferization;
use terrace_ir::{Attribute, Diagnostic, Ir, Op, Rewriter, Type};
use terrace_passes::{PassManager, Pipeline};

use crate::default_passes;

/// Takes ops on tensors to ops on buffers.
const BUFFERIZATION: &str = "convert-elementwise-to-linalg,\
    one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},cse,canonicalize,";
/// Frees the buffers that [`BUFFERIZATION`] allocates.
const DEALLOCATION: &str = "buffer-deallocation-pipeline,";
/// Takes structured ops on buffers to loops.
const LOOPS: &str = "convert-bufferization-to-memref,convert-linalg-to-loops,";

/// The passes that the ops in `module` call for.
fn pipeline_for(ir: &Ir, module: Op) -> String {
    let has_value = |test: fn(Type) -> bool| {
        module.walk(ir).any(|op| op.iter_operands(ir).chain(op.iter_results(ir)).any(|value| test(value.ty(ir))))
    };
    let has_op = |test: fn(&str) -> bool| module.walk(ir).any(|op| test(op.name(ir).as_str()));
    let has_tensors = has_value(Type::is_tensor);
    // A program with buffers of its own may keep them anywhere, and frees them itself.
    let owns_all_buffers = has_tensors
        && !has_value(Type::is_memref)
        && !has_op(|name| matches!(name, "bufferization.dealloc_tensor" | "cf.switch"));
    let is_structured = has_tensors || has_op(|name| name.starts_with("linalg.") || name.starts_with("bufferization."));
    let stages = [
        (module.walk(ir).any(|op| terrace_stablehlo_lowering::needs_lowering(ir, op)), "stablehlo-legalize-to-linalg,"),
        (is_structured, "linalg-decompose,"),
        (has_tensors, BUFFERIZATION),
        (owns_all_buffers, DEALLOCATION),
        (is_structured, LOOPS),
    ];
    let stages: String = stages.iter().filter(|stage| stage.0).map(|stage| stage.1).collect();
    format!("any({stages}any(strip-assumptions,lower-affine))")
}

/// Gives each `to_tensor` that does not promise to be the only user of its buffer a copy, of which that is true.
fn isolate_snapshots(rw: &mut Rewriter, module: Op) {
    let conversions = module.walk(rw).filter_map(|op| op.cast::<bufferization::ToTensor>(rw));
    for conversion in conversions.filter(|op| !op.restrict(rw)).collect::<Vec<_>>() {
        rw.focus(conversion);
        let (buffer, ty) = (conversion.buffer(rw), conversion.result(rw).ty(rw));
        rw.set_attribute(conversion, "restrict", Attribute::unit());
        rw.position_after(conversion);
        if buffer.ty(rw).is_ranked_memref() {
            let snapshot = conversion.result(rw);
            let copy = bufferization::AllocTensor::create(rw, ty, &[], Some(snapshot), None);
            rw.replace_uses_if(snapshot, copy.result(rw), |_, used| used.op() != *copy);
        }
    }
}

/// Erases all in the module of `entry` that it does not reach, and lowers the rest. Gives the entry as it is afterwards.
pub fn lower_for_execution(ir: &mut Ir, entry: Op) -> Result<Op, Diagnostic> {
    let place = entry.parent_op(ir).zip(entry.symbol_name(ir));
    let (module, name) = place.ok_or_else(|| entry.error(ir, "cannot be the entry: it is not a symbol of a module"))?;
    let unreached = unreached_siblings(ir, entry);
    Rewriter::new(ir).erase_all(&unreached);
    isolate_snapshots(&mut Rewriter::new(ir), module);
    PassManager::new().run(
        &Pipeline::parse(&pipeline_for(ir, module), &default_passes()).expect("these passes are built in"),
        ir,
        module,
    )?;
    Ok(module.find_symbol(ir, name).expect("lowering keeps the functions"))
}

fn unreached_siblings(ir: &Ir, entry: Op) -> Vec<Op> {
    let Some(block) = entry.parent_block(ir) else { return Vec::new() };
    let (mut reached, mut pending) = (HashSet::from([entry]), vec![entry]);
    while let Some(symbol) = pending.pop() {
        let references = symbol
            .walk(ir)
            .flat_map(|op| op.attributes(ir))
            .filter_map(|(_, attribute)| attribute.as_symbol_ref()?.first());
        pending.extend(
            references.filter_map(|&name| block.find_symbol(ir, name)).filter(|&target| reached.insert(target)),
        );
    }
    block.ops(ir).filter(|op| !reached.contains(op)).collect()
}
