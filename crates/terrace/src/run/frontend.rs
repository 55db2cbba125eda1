//! The lowering that both the interpreter and the code generator need.

use terrace_ir::{Diagnostic, Ir, Name, Op, Rewriter};
use terrace_passes::{PassManager, Pipeline};

use super::prepare::prepare;
use crate::default_passes;

/// The passes for the ops in `module` that have no meaning but their lowering.
pub(super) fn frontend_for(ir: &Ir, module: Op) -> String {
    let stages = [
        (module.walk(ir).any(|op| op.name(ir).as_str().starts_with("ml_program.")), "lower-ml-program,"),
        (module.walk(ir).any(|op| terrace_stablehlo_lowering::needs_lowering(ir, op)), "stablehlo-legalize-to-linalg,"),
        // Its counter becomes a global.
        (module.walk(ir).any(|op| op.name(ir).as_str() == "stablehlo.rng"), "lower-ml-program,"),
    ];
    stages.iter().filter(|stage| stage.0).map(|stage| stage.1).collect()
}

/// The module of `entry`, and its name there.
pub(super) fn place_of(ir: &Ir, entry: Op) -> Result<(Op, Name), Diagnostic> {
    let place = entry.parent_op(ir).zip(entry.symbol_name(ir));
    place.ok_or_else(|| entry.error(ir, "cannot be the entry: it is not a symbol of a module"))
}

/// Lowers the module of `entry` as far as the interpreter needs. Gives the entry as it is afterwards.
pub(super) fn lower_for_interpretation(ir: &mut Ir, entry: Op) -> Result<Op, Diagnostic> {
    let is_needed = entry.parent_op(ir).is_some_and(|module| !frontend_for(ir, module).is_empty());
    if is_needed { lower(ir, entry, &frontend_for) } else { Ok(entry) }
}

/// Erases all in the module of `entry` that it does not reach, and runs `passes` on the rest.
pub(super) fn lower(ir: &mut Ir, entry: Op, passes: &dyn Fn(&Ir, Op) -> String) -> Result<Op, Diagnostic> {
    let (module, name) = place_of(ir, entry)?;
    prepare(&mut Rewriter::new(ir), entry)?;
    let pipeline = Pipeline::parse(&format!("any({})", passes(ir, module).trim_end_matches(',')), &default_passes());
    PassManager::new().run(&pipeline.expect("these passes are built in"), ir, module)?;
    Ok(module.find_symbol(ir, name).expect("lowering keeps the functions"))
}
