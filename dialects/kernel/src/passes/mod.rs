//! The passes of the tensor compiler, in the order in which they run.

mod aliasing;
mod carry;
mod fuse;
mod globals;
mod graph;
mod group;
mod hoist;
mod layout;
mod memory;
mod pack;

pub(crate) use aliasing::{are_apart, can_write_beside, outermost_functions};
use terrace_dialects_core::memref;
use terrace_interfaces::{is_memory_effect_free, is_trivially_dead};
use terrace_ir::{Diagnostic, Op, Rewriter};
use terrace_nest::Target;
use terrace_passes::{PassContext, PassInfo, PassRegistry};

use crate::convert;

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    registry.add_with_options(
        "convert-to-kernel",
        "Turn structured ops, slices, padding and loops of fixed sizes into nests",
        |given| {
            let distinct = given.get(
                "distinct-arguments",
                false,
                "The memrefs given to a function that nothing calls do not overlap",
            );
            move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
                if distinct && op.symbol_block(rw).is_none() {
                    return Err(op.error(rw, "is no module, so 'distinct-arguments' cannot tell what nothing calls"));
                }
                convert::to_nests(rw, op, distinct);
                Ok(())
            }
        },
    );
    add_plain(registry, "kernel-fuse", "Compute tensors inside the nests that read them", fuse::fuse);
    add_targeted(
        registry,
        "kernel-layout",
        "Store tensors so that their nests write whole vectors",
        layout::choose_layouts,
    );
    add_targeted(
        registry,
        "kernel-pack",
        "Give nests copies of their inputs in the order in which they read them",
        pack::pack,
    );
    add_plain(
        registry,
        "kernel-carry-in-place",
        "Let the nests in a loop overwrite the tensors that it carries",
        carry::carry_in_place,
    );
    add_plain(
        registry,
        "kernel-hoist-constants",
        "Compute what depends only on constants in an initializer",
        hoist::hoist_constants,
    )
    .on("builtin.module");
    add_targeted(registry, "kernel-group", "Run neighbouring nests on buffers tile by tile", group::form_groups);
    add_plain(
        registry,
        "kernel-plan-memory",
        "Place temporary buffers in one global, for one call at a time",
        memory::plan_memory,
    )
    .on("builtin.module");
    registry.add(
        "convert-kernel-to-loops",
        "Lower nests on buffers to scf",
        |rw: &mut Rewriter, op: Op, _: &mut PassContext| convert::to_loops(rw, op),
    );
}

fn add_plain<'a>(
    registry: &'a mut PassRegistry,
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Rewriter, Op),
) -> &'a mut PassInfo {
    registry.add(name, summary, move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
        run(rw, op);
        Ok(())
    })
}

fn add_targeted(
    registry: &mut PassRegistry,
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Rewriter, Op, Target),
) {
    registry.add_with_options(name, summary, move |given| {
        let lanes = given.get("lanes", 8, "The 32-bit lanes of a vector register");
        let registers = given.get("registers", 16, "The number of vector registers");
        move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
            if !(1..=64).contains(&lanes) || !(2..=64).contains(&registers) {
                return Err(Diagnostic::error(
                    op.location(rw),
                    format!("--{name} needs 1 to 64 lanes and 2 to 64 registers"),
                ));
            }
            run(rw, op, Target { lanes, registers });
            Ok(())
        }
    });
}

/// Erases the ops in `root` that have no effect and whose results are no longer used. A load stays, since it may fail.
pub(crate) fn erase_unused(rw: &mut Rewriter, root: Op) {
    for op in root.post_order(rw).into_iter().rev().skip(1) {
        if op.is_alive(rw)
            && op.result_count(rw) > 0
            && is_trivially_dead(rw, op)
            && (op.is::<memref::Alloc>(rw) || is_memory_effect_free(rw, op))
        {
            rw.erase(op);
        }
    }
}
