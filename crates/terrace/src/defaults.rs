//! The built-in dialects and passes.

use terrace_bytecode::{Inline, InlineProperties, OpBytecode};
use terrace_ir::Context;
use terrace_passes::PassRegistry;

/// A context with every built-in dialect. Each is loaded at its first use.
pub fn default_context() -> Context {
    let mut context = Context::new();
    let crates = [
        terrace_dialects_base::DIALECTS,
        terrace_dialects_bufferization::DIALECTS,
        terrace_dialects_core::DIALECTS,
        terrace_dialects_irdl::DIALECTS,
        #[cfg(feature = "jit")]
        terrace_dialects_kernel::DIALECTS,
        terrace_dialects_llvm::DIALECTS,
        terrace_dialects_meta::DIALECTS,
        terrace_dialects_linalg::DIALECTS,
        terrace_dialects_stablehlo::DIALECTS,
        terrace_dialects_structured::DIALECTS,
        terrace_dialects_transform::DIALECTS,
    ];
    for &dialect in crates.into_iter().flatten() {
        context.register(dialect);
    }
    terrace_dialects_bufferization::attach_models(&mut context);
    terrace_tiling::attach_models(&mut context);
    context.attach::<dyn OpBytecode>(
        "affine.linearize_index",
        &const { InlineProperties::new(&[("disjoint", Inline::Flag)]) },
    );
    context
}

/// A registry with every built-in pass.
pub fn default_passes() -> PassRegistry {
    let mut registry = PassRegistry::new();
    terrace_passes::register_passes(&mut registry);
    terrace_dialects_base::register_passes(&mut registry);
    terrace_dialects_bufferization::register_passes(&mut registry);
    terrace_dialects_core::register_passes(&mut registry);
    terrace_dialects_irdl::register_passes(&mut registry);
    #[cfg(feature = "jit")]
    terrace_dialects_kernel::register_passes(&mut registry);
    terrace_dialects_linalg::register_passes(&mut registry);
    terrace_dialects_stablehlo::register_passes(&mut registry);
    terrace_dialects_structured::register_passes(&mut registry);
    terrace_stablehlo_lowering::register_passes(&mut registry);
    terrace_dialects_vector_lowering::register_passes(&mut registry);
    crate::run::register_passes(&mut registry);
    terrace_to_llvm::register_passes(&mut registry, default_passes);
    terrace_tiling::register_passes(&mut registry);
    // Last, so that its scripts can run all the others.
    terrace_dialects_transform::register_passes(&mut registry);
    registry
}
