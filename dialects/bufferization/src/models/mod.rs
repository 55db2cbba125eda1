//! The [`Bufferizable`] models of the built-in ops, attached by name so that no dialect depends on bufferization.

mod constants;
mod control_flow;
mod conversions;
mod creation;
pub(crate) mod destination;
pub(crate) mod functions;
mod gather;
mod loops;
mod slices;
mod vectors;
mod views;

use terrace_ir::Context;

use crate::one_shot::Bufferizable;

type Models = &'static [(&'static str, &'static dyn Bufferizable)];

/// Attaches the models of [`Bufferizable`] for the built-in dialects.
pub fn attach_models(context: &mut Context) {
    let all = [
        constants::MODELS,
        control_flow::MODELS,
        conversions::MODELS,
        creation::MODELS,
        destination::MODELS,
        functions::MODELS,
        gather::MODELS,
        loops::MODELS,
        slices::MODELS,
        vectors::MODELS,
        views::MODELS,
    ];
    for &(name, model) in all.into_iter().flatten() {
        context.attach::<dyn Bufferizable>(name, model);
    }
}
