//! The `affine` dialect.
//!
//! An [`AppliedMap`] is a map with its operands. Other dialects do index arithmetic with [`folded_apply`] and its kin.

mod analysis;
mod applied;
mod basis;
mod bounds;
mod builders;
mod canonicalize;
mod compose;
mod expand;
mod fold;
mod interpret;
mod loop_ranges;
mod loops;
mod maps;
mod models;
mod passes;
mod ranges;
mod syntax;
mod validity;
mod verify;

pub use applied::AppliedMap;
pub use basis::Basis;
pub use builders::{Extremum, composed_apply, folded_apply, folded_expr, folded_max, folded_min, folded_results};
pub use expand::expand_expr;
pub use maps::{Access, applied_maps};
pub(crate) use passes::register_passes;
pub use passes::{coalesce_nest, lower_affine, unroll_and_jam, unroll_by};
pub use validity::{Role, affine_scope, induction_owner, role};

use terrace_dialects_base::{arith, ub};
use terrace_interfaces::{
    Canonicalize, ConditionallySpeculatable, Inliner, LoopLike, MaterializeConstant, RegionBranch,
};
use terrace_ir::{TypedOp, VerifyWithMemo};
use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/affine.rs"));

/// The `affine` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&arith::DIALECT, &ub::DIALECT], bind);

fn bind(natives: &mut Natives) {
    interpret::bind(natives);
    syntax::bind(natives);
    bind_verifiers(natives);
    bind_folds(natives);
    ranges::bind(natives);
    bounds::bind(natives);
    natives.model::<dyn LoopLike>(For::NAME, &models::ForModel);
    natives.model::<dyn RegionBranch>(For::NAME, &models::ForModel);
    natives.model::<dyn ConditionallySpeculatable>(For::NAME, &models::ForModel);
    natives.model::<dyn LoopLike>(Parallel::NAME, &models::ParallelModel);
    natives.model::<dyn RegionBranch>(If::NAME, &models::IfModel);
    natives.model::<dyn Inliner>("affine", &models::AffineInliner);
    natives.model::<dyn MaterializeConstant>("affine", &arith::Constants);
    natives.model::<dyn Canonicalize>("affine", &canonicalize::populate);
}

fn bind_verifiers(natives: &mut Natives) {
    natives.verifier("verify_apply", verify::apply);
    natives.verifier("verify_extremum", verify::extremum);
    natives.verifier("verify_for", verify::for_loop);
    natives.verifier("verify_if", verify::conditional);
    natives.verifier("verify_parallel", verify::parallel);
    natives.verifier("verify_yield", verify::terminator);
    natives.verifier("verify_access", verify::access);
    natives.verifier("verify_dma", verify::dma);
    natives.verifier("verify_delinearize", verify::delinearize);
    natives.verifier("verify_linearize", verify::linearize);
    let accesses =
        [Load::NAME, Store::NAME, VectorLoad::NAME, VectorStore::NAME, Prefetch::NAME, DmaStart::NAME, DmaWait::NAME];
    for name in [Apply::NAME, For::NAME, If::NAME, Parallel::NAME].into_iter().chain(accesses) {
        natives.model::<dyn VerifyWithMemo>(name, &verify::OperandRoles);
    }
}

fn bind_folds(natives: &mut Natives) {
    natives.fold(fold::apply);
    natives.fold(fold::loop_results);
    natives.fold(fold::load);
    natives.fold(fold::delinearize);
    natives.fold(fold::linearize);
    natives.fold_in_place(fold::loop_bounds);
    natives.fold_in_place(fold::parallel_bounds);
    natives.fold_in_place(fold::condition);
    for name in [Min::NAME, Max::NAME] {
        natives.fold_for(name, fold::extremum);
        natives.fold_in_place_for(name, fold::extremum_results);
    }
    for name in [DelinearizeIndex::NAME, LinearizeIndex::NAME] {
        natives.fold_in_place_for(name, fold::constant_sizes);
    }
    for name in [Load::NAME, Store::NAME, Prefetch::NAME, DmaStart::NAME, DmaWait::NAME] {
        natives.fold_in_place_for(name, fold::buffer_casts);
    }
}
