//! The passes that lower, simplify and restructure affine ops.
//!
//! One that reorders iterations asks for their dependences first, and otherwise leaves the loops alone, with a remark.

mod coalesce;
mod expand_indices;
mod extrema;
mod fuse;
mod hoist;
mod jam;
mod lower;
mod nests;
mod normalize;
mod parallelize;
mod reductions;
mod scalars;
mod simplify;
mod tile;
mod tile_sizes;
mod unroll;

pub use coalesce::coalesce_nest;
pub use jam::unroll_and_jam;
pub use lower::lower_affine;
use terrace_ir::{Op, Rewriter};
use terrace_passes::{Pass, PassContext, PassRegistry};
pub use unroll::unroll_by;

type Transform = fn(&mut Rewriter, Op);

/// A pass that does `transform`, which cannot fail.
fn infallible(transform: impl Fn(&mut Rewriter, Op) + Send + Sync) -> impl Pass {
    move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
        transform(rw, op);
        Ok(())
    }
}

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    let lower = |rw: &mut Rewriter, op, _: &mut PassContext| lower_affine(rw, op);
    registry.add("lower-affine", "Lower affine ops to arith, memref, scf and vector", lower);
    expand_indices::register(registry);
    registry.add_with_options(
        "affine-loop-fusion",
        "Fuse affine loops over the same range that share buffers",
        fuse::pass,
    );
    registry.add_with_options("affine-loop-unroll", "Unroll innermost affine loops", unroll::pass).on_functions();
    let summary = "Unroll the affine loop that starts a function, and fuse the copies of its inner loops";
    registry.add_with_options("affine-loop-unroll-jam", summary, jam::pass).on_functions();
    let summary = "Simplify affine.min and affine.max by what is known of their operands";
    registry.add_with_options("affine-simplify-min-max", summary, |_| extrema::pass()).on_functions();
    register_function_passes(registry);
}

fn register_function_passes(registry: &mut PassRegistry) {
    const FUNCTION: &str = "func.func";
    registry
        .add_with_options("affine-simplify-structures", "Simplify affine maps and sets", |_| simplify::pass())
        .on(FUNCTION);
    registry.add_with_options("affine-loop-tile", "Tile perfect nests of affine loops", tile::pass).on(FUNCTION);
    registry
        .add_with_options("affine-loop-normalize", "Make affine loops count from 0 by 1", normalize::pass)
        .on(FUNCTION);
    registry
        .add_with_options(
            "affine-parallelize",
            "Mark affine loops with independent iterations as parallel",
            parallelize::pass,
        )
        .on(FUNCTION);
    let plain: [(_, _, Transform); 3] = [
        (
            "affine-scalrep",
            "Forward affine stores to loads, and drop needless loads and stores",
            scalars::replace_scalars,
        ),
        (
            "affine-loop-invariant-code-motion",
            "Hoist what does not change out of affine loops",
            hoist::hoist_invariants,
        ),
        (
            "affine-loop-coalescing",
            "Make one loop of each perfect nest of normalized affine loops",
            coalesce::coalesce_nests,
        ),
    ];
    for (name, summary, transform) in plain {
        registry.add_with_options(name, summary, move |_| infallible(transform)).on(FUNCTION);
    }
}
