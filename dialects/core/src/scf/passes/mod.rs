//! Passes that turn one form of control flow into another.

mod loop_forms;
mod to_cf;

use terrace_passes::PassRegistry;

pub use loop_forms::{forall_to_for, forall_to_parallel};

/// Registers the passes of the dialect.
pub(crate) fn register_passes(registry: &mut PassRegistry) {
    registry.add("convert-scf-to-cf", "Lower structured control flow to branches between blocks", to_cf::run);
    registry.add("scf-forall-to-for", "Turn each scf.forall into a nest of scf.for", loop_forms::run_forall_to_for);
    registry.add(
        "scf-forall-to-parallel",
        "Turn each scf.forall into an scf.parallel",
        loop_forms::run_forall_to_parallel,
    );
    registry.add("scf-for-to-while", "Turn each scf.for into an scf.while", loop_forms::run_for_to_while);
    registry.add_with_options(
        "scf-pipeline",
        "Overlap the iterations of loops whose ops have stages",
        super::pipeline::PipelineLoops::new,
    );
}
