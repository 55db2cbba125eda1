//! The constraints of the StableHLO specification that the definitions cannot declare.

mod collectives;
mod indexing;
mod numerics;
mod regions;
mod shapes;
mod subject;
mod windows;

use terrace_ir::Op;
use terrace_irdl::Natives;

use subject::Subject;

/// Binds each function as the verifier of the same name.
macro_rules! bind_all {
    ($natives:ident: $($module:ident::$name:ident,)*) => {
        $($natives.verifier::<Op>(stringify!($name), |op, ir| {
            $module::$name(Subject { ir, op }).map_err(|problem| op.error(ir, problem))
        });)*
    };
}

pub(super) fn bind(natives: &mut Natives) {
    natives.parameter_verifier("known_algorithm", numerics::known_algorithm);
    natives.parameter_verifier("tolerances", numerics::tolerances);
    bind_all! { natives:
        collectives::all_gather, collectives::all_reduce, collectives::all_to_all, collectives::recv,
        collectives::reduce_scatter,
        indexing::gather, indexing::scatter, numerics::dot, numerics::dot_general, numerics::triangular_solve,
        numerics::fft, numerics::batch_norm, numerics::rng, numerics::rng_bit_generator, regions::reduce,
        regions::map, regions::sort, regions::branches, regions::while_loop, regions::optimization_barrier,
        regions::tuple, regions::get_tuple_element, regions::composite, regions::custom_call,
        shapes::compatible_types, shapes::abs, shapes::select, shapes::clamp, shapes::bitcast_convert,
        shapes::dynamic_iota, shapes::broadcast, shapes::broadcast_in_dim, shapes::dynamic_broadcast_in_dim,
        shapes::reshape, shapes::dynamic_reshape, shapes::transpose, shapes::reverse, shapes::slice,
        shapes::dynamic_slice, shapes::dynamic_update_slice, shapes::pad, shapes::dynamic_pad, shapes::concatenate,
        windows::reduce_window, windows::select_and_scatter, windows::convolution,
    }
}

/// Binds the verifiers of the `chlo` dialect.
pub(crate) fn bind_chlo(natives: &mut Natives) {
    bind_all! { natives: numerics::ragged_dot, numerics::scan, shapes::implicit_broadcast, }
}
