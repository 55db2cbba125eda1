//! The passes of this crate.

mod callers;
mod empty_tensors;
mod equivalent_results;
mod hoisting;
mod out_parameters;
mod programs;

pub use empty_tensors::eliminate_empty_tensors;
use terrace_ir::{Op, Rewriter};
use terrace_passes::{PassContext, PassRegistry};

use crate::deallocation::{insert_deallocations, lower_clones, lower_deallocations, simplify_deallocations};
use crate::one_shot::{OneShotOptions, one_shot_bufferize};

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    registry
        .add_with_options("one-shot-bufferize", "Give tensors buffers, copying only where needed", |given| {
            let options = OneShotOptions::read(given);
            move |rw: &mut Rewriter, op: Op, _: &mut PassContext| one_shot_bufferize(rw, op, &options)
        })
        .on("builtin.module");
    registry.add_patterns(
        "empty-tensor-to-alloc-tensor",
        "Make each tensor.empty an allocation",
        empty_tensors::allocate,
    );
    registry.add(
        "eliminate-empty-tensors",
        "Compute tensors in the places that they are inserted into",
        |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
            eliminate_empty_tensors(rw, op);
            Ok(())
        },
    );
    registry
        .add_with_options("drop-equivalent-buffer-results", "Drop results that are buffer arguments", |given| {
            let includes_public = given.get("modify-public-functions", false, "Change public functions too");
            move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
                equivalent_results::drop_results(rw, op, includes_public);
                Ok(())
            }
        })
        .on("builtin.module");
    registry
        .add_with_options("buffer-results-to-out-params", "Let callers provide the buffers of results", |given| {
            let options = out_parameters::Options::read(given);
            move |rw: &mut Rewriter, op: Op, _: &mut PassContext| out_parameters::convert_results(rw, op, options)
        })
        .on("builtin.module");
    registry
        .add(
            "lower-ml-program",
            "Turn the globals of ml_program into constants or buffers, and its functions into func",
            |rw: &mut Rewriter, op: Op, _: &mut PassContext| programs::lower(rw, op),
        )
        .on("builtin.module");
    registry
        .add(
            "buffer-hoisting",
            "Move allocations above the branches they escape from",
            |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
                hoisting::hoist_above_branches(rw, op);
                Ok(())
            },
        )
        .on("func.func");
    registry
        .add(
            "buffer-loop-hoisting",
            "Move allocations out of loops",
            |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
                hoisting::hoist_out_of_loops(rw, op);
                Ok(())
            },
        )
        .on("func.func");
    register_deallocation(registry);
}

fn register_deallocation(registry: &mut PassRegistry) {
    registry.add(
        "ownership-based-buffer-deallocation",
        "Free each buffer at the end of the last block that owns it",
        |rw: &mut Rewriter, op: Op, _: &mut PassContext| insert_deallocations(rw, op),
    );
    registry.add(
        "buffer-deallocation-simplification",
        "Decide at compile time what bufferization.dealloc would at run time",
        |rw: &mut Rewriter, op: Op, _: &mut PassContext| simplify_deallocations(rw, op),
    );
    registry.add_patterns("bufferization-lower-deallocations", "Lower bufferization.dealloc", lower_deallocations);
    registry.add_patterns("convert-bufferization-to-memref", "Lower bufferization.clone and dealloc", |patterns| {
        lower_clones(patterns);
        lower_deallocations(patterns);
    });
    registry.add_pipeline("buffer-deallocation-pipeline", "Free all buffers automatically", |_| {
        "expand-realloc{emit-deallocs=false},canonicalize,ownership-based-buffer-deallocation,canonicalize,\
         buffer-deallocation-simplification,bufferization-lower-deallocations,cse,canonicalize"
            .into()
    });
}
