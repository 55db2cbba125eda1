//! The `scf` dialect.

mod access;
mod bounds;
mod build;
mod canonicalize;
mod control_flow;
mod interpret;
mod loops;
mod passes;
mod pipeline;
mod syntax;
mod trip_count;
mod verify;

use terrace_dialects_base::{arith, cf, ub};
use terrace_interfaces::{Canonicalize, InlineAnywhere, Inliner, ValueBounds};
use terrace_irdl::{Natives, StaticDialect};

pub use build::build_loop_nest;
use build::index_values;
pub(crate) use passes::register_passes;
pub use passes::{forall_to_for, forall_to_parallel};
pub use pipeline::{MOST_STAGES, PipelineOptions, PipelinePart, Predicate, Schedule, pipeline_loop, pipeline_loops};
pub use trip_count::constant_trip_count;

include!(concat!(env!("OUT_DIR"), "/scf.rs"));

/// The `scf` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&arith::DIALECT, &cf::DIALECT, &ub::DIALECT], bind);

fn bind(natives: &mut Natives) {
    natives.marker_trait(terrace_passes::COMBINES_IN_ANY_ORDER);
    interpret::bind(natives);
    syntax::bind(natives);
    verify::bind(natives);
    control_flow::bind(natives);
    loops::bind(natives);
    natives.model::<dyn ValueBounds>("scf.forall", &bounds::shared_output);
    natives.fold_in_place(canonicalize::swap_negated_branches);
    natives.model::<dyn Canonicalize>("scf", &canonicalize::populate);
    natives.model::<dyn Inliner>("scf", &InlineAnywhere);
}
