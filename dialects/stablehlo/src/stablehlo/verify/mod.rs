//! The constraints of the StableHLO specification that the definitions cannot declare, and the result types that follow
//! from them.

mod collectives;
mod indexing;
mod infer;
mod numerics;
mod regions;
mod shapes;
mod subject;
mod windows;

use terrace_ir::{Diagnostic, Ir, Op};
use terrace_irdl::Natives;

pub(crate) use infer::Rule;
use subject::{Check, Subject, examine};
pub(crate) use subject::{compatible, constant_list};

fn verify(ir: &Ir, op: Op, check: impl FnOnce(Subject) -> Check) -> Result<(), Diagnostic> {
    examine(ir, op, check).map_err(|problem| op.error(ir, problem))
}

/// Checks the results against what `shape` makes of the operands, unless one of those has no rank.
fn verify_shape(ir: &Ir, op: Op, shape: fn(Subject) -> Check<Vec<i64>>) -> Result<(), Diagnostic> {
    let is_ranked = op.iter_operands(ir).all(|operand| operand.ty(ir).is_ranked_tensor());
    verify(ir, op, |subject| if is_ranked { subject.gives(&shape(subject)?) } else { Ok(()) })
}

/// Binds each function, run by `$run`, as the verifier of the same name.
macro_rules! bind_all {
    ($natives:ident, $run:ident: $($module:ident::$name:ident,)*) => {
        $($natives.verifier::<Op>(stringify!($name), |op, ir| $run(ir, op, $module::$name));)*
    };
}

pub(super) fn bind(natives: &mut Natives) {
    natives.parameter_verifier("known_algorithm", numerics::known_algorithm);
    natives.parameter_verifier("tolerances", numerics::tolerances);
    natives.verifier::<Op>("composite", |op, ir| verify(ir, op, |subject| regions::composite(subject, op)));
    bind_all! { natives, verify:
        collectives::all_gather, collectives::all_reduce, collectives::all_to_all, collectives::recv,
        collectives::reduce_scatter, indexing::scatter, numerics::fft, numerics::batch_norm, numerics::rng,
        numerics::rng_bit_generator, regions::reduce, regions::map, regions::sort, regions::branches,
        regions::while_loop, regions::optimization_barrier, regions::tuple, regions::get_tuple_element,
        regions::custom_call, shapes::compatible_types, shapes::abs, shapes::select, shapes::bitcast_convert,
        shapes::dynamic_iota, shapes::broadcast_in_dim, shapes::dynamic_broadcast_in_dim, shapes::reshape,
        shapes::dynamic_reshape, windows::reduce_window, windows::select_and_scatter,
    }
    bind_all! { natives, verify_shape:
        indexing::gather, numerics::dot, numerics::dot_general, numerics::triangular_solve, shapes::clamp,
        shapes::broadcast, shapes::transpose, shapes::reverse, shapes::slice, shapes::dynamic_slice,
        shapes::dynamic_update_slice, shapes::pad, shapes::dynamic_pad, shapes::concatenate, windows::convolution,
    }
    infer::bind(natives, "stablehlo");
}

/// Binds the verifiers and the inference of the `chlo` dialect.
pub(crate) fn bind_chlo(natives: &mut Natives) {
    natives.verifier::<Op>("scan", |op, ir| verify(ir, op, |subject| numerics::scan(subject, op)));
    bind_all! { natives, verify_shape: numerics::ragged_dot, shapes::implicit_broadcast, }
    infer::bind(natives, "chlo");
}
