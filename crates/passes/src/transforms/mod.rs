//! The passes that know interfaces and traits, but no dialect.

mod canonicalize;
mod cse;
mod derived_attributes;
mod given_patterns;
mod hoist;
mod hoist_subsets;
mod mem2reg;
mod reconcile_casts;
mod remove_dead_values;
mod sccp;
mod sink;
mod sroa;
mod strip_debuginfo;
mod symbol_dce;
mod symbol_privatize;
mod view_op_graph;

use canonicalize::Canonicalize;
pub use cse::{CseCounts, GOVERNS_REGION, eliminate_common_subexpressions};
pub use given_patterns::register_patterns;
pub use hoist::hoist_loop_invariant_code;
pub use hoist_subsets::hoist_loop_invariant_subsets;
use mem2reg::Mem2Reg;
pub use reconcile_casts::reconcile_unrealized_casts;
pub use remove_dead_values::RemoveDeadValues;
pub use symbol_dce::symbol_paths;
pub(crate) use symbol_dce::{is_exported, referenced_symbols};
use symbol_privatize::SymbolPrivatize;
use view_op_graph::ViewOpGraph;

use terrace_interfaces::PatternSet;

use crate::PassRegistry;
use crate::inline::Inline;

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    register_canonicalize(registry, PatternSet::new());
    registry.add("control-flow-sink", "Move ops into the one branch that uses them", sink::run);
    registry.add("cse", "Compute equal values once", cse::run).titled("CSE");
    registry.add_with_options("inline", "Replace calls with the bodies that they call", Inline::new).titled("Inliner");
    registry.add("loop-invariant-code-motion", "Move what does not change in a loop out of it", hoist::run);
    registry.add(
        "materialize-derived-attributes",
        "Store the attributes that ops derive, for other tools to read",
        derived_attributes::run,
    );
    registry.add(
        "loop-invariant-subset-hoisting",
        "Carry a part of a tensor through a loop by itself",
        hoist_subsets::run,
    );
    registry
        .add_with_options("mem2reg", "Turn memory that holds one value into values", Mem2Reg::new)
        .titled("Mem2Reg");
    registry.add("sroa", "Allocate the parts of small aggregates one by one", sroa::run).titled("SROA");
    registry.add("reconcile-unrealized-casts", "Erase conversion casts that cancel out", reconcile_casts::run);
    registry.add("sccp", "Propagate constants along the control flow that can happen", sccp::run).titled("SCCP");
    registry.add("strip-debuginfo", "Make every location unknown", strip_debuginfo::run).titled("StripDebugInfo");
    registry.add("symbol-dce", "Erase the symbols that nothing can reach", symbol_dce::run).titled("SymbolDCE");
    registry.add_with_options("symbol-privatize", "Make the symbols of the top level private", SymbolPrivatize::new);
    registry.add_with_options("view-op-graph", "Write the ops as a Graphviz graph to standard error", ViewOpGraph::new);
}

fn register_canonicalize(registry: &mut PassRegistry, extra: PatternSet) {
    let summary = "Fold ops and bring them into their canonical form";
    registry
        .add_with_options("canonicalize", summary, move |options| Canonicalize::new(options, &extra))
        .titled("Canonicalizer");
}
