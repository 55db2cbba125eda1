//! The rule for each op.

mod batch_norm;
mod control;
mod convolution;
mod custom_calls;
mod elementwise;
mod fourier;
mod indexing;
mod matrices;
mod merge_sort;
mod movement;
mod products;
mod ragged;
mod random;
mod reductions;
mod sort;

use terrace_ir::{Ir, Op, Type};

use crate::build::Tensor;
use crate::functions;
use crate::source::Source;
use crate::types::lowered;

/// The results of an op, or why it cannot be lowered.
pub(crate) type Lowered<'a> = Result<Vec<Tensor<'a>>, String>;

#[derive(Clone, Copy)]
enum Rule {
    /// For an op without effects that has one result, which is not empty.
    Single(for<'a> fn(&Source<'a>) -> Tensor<'a>),
    /// For an op without effects, of whose results one is not empty.
    Several(for<'a> fn(&Source<'a>) -> Vec<Tensor<'a>>),
    /// For an op that may have effects, or attributes that are refused.
    General(for<'a> fn(&Source<'a>) -> Lowered<'a>),
}

fn find(name: &str) -> Option<Rule> {
    use Rule::*;
    Some(match name {
        "stablehlo.constant" | "chlo.constant" => Single(movement::constant),
        "chlo.constant_like" => General(movement::constant_like),
        "stablehlo.iota" | "stablehlo.dynamic_iota" => Single(movement::iota),
        "stablehlo.broadcast" => Single(movement::broadcast),
        "stablehlo.broadcast_in_dim" | "stablehlo.dynamic_broadcast_in_dim" => Single(movement::broadcast_in_dim),
        "stablehlo.reshape" | "stablehlo.dynamic_reshape" => Single(|op| op.operand(0).reshape(op.shape())),
        "stablehlo.transpose" => Single(movement::transpose),
        "stablehlo.reverse" => Single(movement::reverse),
        "stablehlo.slice" => Single(movement::slice),
        "stablehlo.dynamic_slice" => Single(movement::dynamic_slice),
        "stablehlo.real_dynamic_slice" => Single(movement::real_dynamic_slice),
        "stablehlo.dynamic_update_slice" => Single(movement::dynamic_update_slice),
        "stablehlo.pad" => Single(movement::pad),
        "stablehlo.dynamic_pad" => Single(movement::dynamic_pad),
        "stablehlo.concatenate" => Single(|op| op.builder.concatenate(&op.operands(), op.dimension("dimension"))),
        "stablehlo.get_dimension_size" => Single(movement::get_dimension_size),
        "stablehlo.set_dimension_size" => General(movement::set_dimension_size),

        "stablehlo.bitcast_convert" => Single(elementwise::bitcast_convert),
        "stablehlo.map" => Single(elementwise::map),

        "stablehlo.gather" | "stablehlo.dynamic_gather" => Single(indexing::gather),
        "stablehlo.scatter" => Several(indexing::scatter),
        "stablehlo.torch_index_select" => General(indexing::torch_index_select),

        "stablehlo.reduce" => Several(reductions::reduce),
        "stablehlo.reduce_window" => Several(reductions::reduce_window),
        "stablehlo.select_and_scatter" => Single(reductions::select_and_scatter),
        "stablehlo.sort" => Several(sort::sort),
        "chlo.top_k" => Several(|op| sort::top_k(op.operand(0), op.int("k").unwrap_or_default())),

        "stablehlo.dot" => Single(products::dot),
        "stablehlo.dot_general" => Single(products::dot_general),
        "stablehlo.einsum" | "stablehlo.unary_einsum" => General(products::einsum),
        "stablehlo.convolution" => Single(convolution::convolution),
        "stablehlo.dynamic_conv" => General(convolution::dynamic_conv),
        "chlo.ragged_dot" => Single(ragged::ragged_dot),
        "stablehlo.cholesky" => Single(matrices::cholesky),
        "stablehlo.triangular_solve" => Single(matrices::triangular_solve),
        "stablehlo.fft" => General(fourier::fft),

        "stablehlo.batch_norm_inference" => Single(batch_norm::inference),
        "stablehlo.batch_norm_training" => Several(batch_norm::training),
        "stablehlo.batch_norm_grad" => Several(batch_norm::gradients),
        "stablehlo.rng_bit_generator" => General(random::rng_bit_generator),
        "stablehlo.rng" => General(random::rng),
        "stablehlo.custom_call" => General(custom_calls::custom_call),
        "stablehlo.while" => General(control::while_loop),
        "stablehlo.if" => General(control::if_else),
        "stablehlo.case" => General(control::case),
        "chlo.scan" => General(control::scan),
        "stablehlo.return" => General(|_| Err("cannot be lowered outside an op of stablehlo".into())),
        "stablehlo.optimization_barrier" => Several(|op| op.operands()),
        "stablehlo.create_token" | "stablehlo.after_all" => General(control::token),
        "stablehlo.replica_id" | "stablehlo.partition_id" => Single(|op| op.builder.zeros(&[], op.element())),
        _ => return functions::find(name).map(|_| Single(elementwise::elementwise)),
    })
}

fn takes_whole_tensors(ir: &Ir, op: Op) -> bool {
    let mut arguments = op.regions(ir).into_iter().flat_map(|region| region.arguments(ir));
    arguments.any(|argument| argument.ty(ir).element_count() != Some(1))
}

/// Says why `op` has no rule.
pub(crate) fn check_supported(ir: &Ir, op: Op) -> Result<(), String> {
    let name = op.name(ir).as_str();
    let element = op.iter_operands(ir).next().map(|operand| operand.ty(ir).element_or_self());
    if let Some(element) = element.filter(|&element| functions::is_undefined(name, element)) {
        return Err(format!("cannot be lowered: it has no meaning for '{element}'"));
    }
    let reason = match name.strip_prefix("stablehlo.").unwrap_or(name) {
        // An earlier step removes these.
        "tuple" | "get_tuple_element" => return Ok(()),
        "custom_call" => {
            let target = op.attribute(ir, "call_target_name").and_then(|name| name.as_str()).unwrap_or_default();
            let unknown = || match target == "ApproxTopK" || target.starts_with("mhlo.") {
                true => {
                    format!("cannot be lowered: the target '{target}' is not known with these operands and attributes")
                }
                false => format!("cannot be lowered: the target '{target}' is not known"),
            };
            return custom_calls::is_known(target).then_some(()).ok_or_else(unknown);
        }
        "reduce" | "reduce_window" | "scatter" | "select_and_scatter" | "map" | "sort"
            if takes_whole_tensors(ir, op) =>
        {
            "its region must take single elements"
        }
        _ if find(name).is_some() => return Ok(()),
        "all_gather"
        | "all_reduce"
        | "all_to_all"
        | "reduce_scatter"
        | "collective_broadcast"
        | "collective_permute"
        | "cross-replica-sum"
        | "async_start"
        | "async_done" => "collective ops need several devices, and programs run on one",
        "send" | "recv" | "infeed" | "outfeed" => "there is no host or other device to exchange data with",
        "uniform_quantize" | "uniform_dequantize" => "quantized types are not supported",
        _ => "it is not supported",
    };
    Err(format!("cannot be lowered: {reason}"))
}

/// Builds the replacement of an op that [`check_supported`] has accepted.
pub(crate) fn lower<'a>(op: &Source<'a>) -> Lowered<'a> {
    let types: Vec<_> = op.result_types().into_iter().map(lowered).collect();
    let is_empty = types.iter().all(|ty| ty.element_count() == Some(0));
    let results = match find(op.name()).ok_or("cannot be lowered: it is not supported")? {
        Rule::General(rule) => rule(op)?,
        _ if is_empty => {
            types.iter().map(|ty| op.builder.empty(ty.shape().unwrap_or_default(), ty.element_or_self())).collect()
        }
        Rule::Single(rule) => vec![rule(op)],
        Rule::Several(rule) => rule(op),
    };
    let built: Vec<_> = results.iter().map(|it| Type::tensor(it.shape, lowered(it.element))).collect();
    let agree = |(a, b): (&Type, &Type)| a.shape() == b.shape() && a.element_type() == b.element_type();
    if built.len() != types.len() || !built.iter().zip(&types).all(agree) {
        return Err(format!("cannot be lowered: its operands give results of types {built:?}, not {types:?}"));
    }
    Ok(results)
}
