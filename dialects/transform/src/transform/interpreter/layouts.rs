//! The ops that pad, pack and promote the operands of structured ops.

use terrace_ir::{Attribute, Op, Rewriter};
use terrace_irdl::Natives;
use terrace_tiling::{self as tiling, CopyKind, PadOptions, PromotionOptions};

use super::sizes::{Sizes, listed, positions};
use super::{Outcome, State, define_transform};
use crate::transform::{Pack, PackTranspose, Pad, Promote};

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, pack);
    define_transform(natives, pack_transpose);
    define_transform(natives, pad);
    define_transform(natives, promote);
}

/// The kind of copy that the op `name` makes, if it makes one.
pub(super) fn copy_kind(name: &str) -> Option<CopyKind> {
    match name {
        "bufferization.materialize_in_destination" => Some(CopyKind::Materialize),
        "linalg.copy" => Some(CopyKind::Linalg),
        "memref.copy" => Some(CopyKind::Memref),
        _ => None,
    }
}

fn array(state: &State, name: &str) -> &'static [Attribute] {
    state.step().attribute(state.script(), name).and_then(Attribute::as_array).unwrap_or_default()
}

/// `value`, or what it spells if it is a string, as a constant for the operand at `position` of `target`.
fn padding_value(state: &State, rw: &Rewriter, target: Op, position: usize, value: Attribute) -> Outcome<Attribute> {
    let Some((text, operand)) = value.as_str().zip(target.iter_operands(rw).nth(position)) else { return Ok(value) };
    let parse = |text: &str| terrace_text::parse_attribute(rw.context(), rw.blobs(), text);
    let parsed = parse(&format!("{text} : {}", operand.ty(rw).element_or_self())).or_else(|_| parse(text));
    parsed.map_err(|cause| state.failure(format_args!("cannot read the padding value {value}: {}", cause.message())))
}

fn pad(op: Pad, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, mut options) = (state.script(), PadOptions::default());
    let is_identity =
        |order: &Attribute| (0..).zip(order.as_array().unwrap_or_default()).all(|(at, item)| item.as_i64() == Some(at));
    if !array(state, "transpose_paddings").iter().all(is_identity) {
        return Err(state.error("does not support 'transpose_paddings', which is for pads that are hoisted").into());
    }
    let loops = positions(state, listed(state, "padding_dimensions"))?;
    let multiples = Sizes::mixed(state, rw, op.static_pad_to_multiple_of(script), &op.pad_to_multiple_of(script))?;
    options.nofold = listed(state, "nofold_flags").map(|flag| flag != 0).collect();
    options.keeps_sizes_dynamic = op.use_prescribed_tensor_shapes(script);
    options.copy_back = copy_kind(op.copy_back_op(script));
    state.apply_to_numbered(rw, &mut |state, rw, number, target| {
        let multiples = multiples.constants_of(state, rw, number, target)?.into_iter().chain(std::iter::repeat(1));
        options.loops = loops.iter().copied().zip(multiples).collect();
        let values = array(state, "padding_values").iter().enumerate();
        options.values =
            values.map(|(at, &value)| padding_value(state, rw, target, at, value)).collect::<Outcome<_>>()?;
        let padded = tiling::pad(rw, target, &options).map_err(|cause| state.refusal(cause))?;
        Ok(vec![vec![padded.op], padded.pads, padded.copies])
    })
}

fn pack(op: Pack, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let sizes = Sizes::mixed(state, rw, op.static_packed_sizes(script), &op.packed_sizes(script))?;
    state.apply_to_numbered(rw, &mut |state, rw, number, target| {
        let sizes = sizes.of(state, rw, number, target)?;
        Ok(vec![vec![*tiling::pack(rw, target, &sizes).map_err(|cause| state.refusal(cause))?]])
    })
}

fn pack_transpose(op: PackTranspose, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    if state.ops(rw, op.target_pack_or_un_pack_op(script)).is_empty() {
        return Ok(());
    }
    let relayout = state.single_op(rw, op.target_pack_or_un_pack_op(script))?;
    let compute = state.single_op(rw, op.target_linalg_op(script))?;
    let [outer, inner] =
        [op.outer_perm(script), op.inner_perm(script)].map(|order| positions(state, order.iter().copied()));
    let orders = [&outer?[..], &inner?[..]];
    let (generic, pack, unpack) = state.rewrite(rw, compute, |state, rw| {
        tiling::transpose_packing(rw, relayout, compute, orders).map_err(|cause| state.refusal(cause))
    })?;
    state.set_ops(rw, op.packed_op(script), [*generic]);
    state.set_ops(rw, op.pack_op(script), [*pack]);
    state.set_ops(rw, op.un_pack_op(script), unpack.map(Op::from));
    Ok(())
}

fn promote(op: Promote, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, mut options) = (state.script(), PromotionOptions::default());
    if !array(state, "mapping").is_empty() {
        return Err(state.error("does not support 'mapping', which is for the memories of a GPU").into());
    }
    options.operands = positions(state, listed(state, "operands_to_promote"))?;
    options.full_tiles = array(state, "use_full_tile_buffers").iter().filter_map(|flag| flag.as_bool()).collect();
    options.full_tiles_by_default = op.use_full_tiles_by_default(script);
    options.keeps_sizes = op.use_original_subview_size(script);
    options.on_stack = op.use_alloca(script);
    options.memory_space = op.memory_space(script);
    options.alignment = op.alignment(script);
    state.apply_to_each(rw, |state, rw, target| {
        tiling::promote(rw, target, &options).map_err(|cause| state.refusal(cause))?;
        Ok([vec![target]])
    })
}
