//! `linalg.pack` and `linalg.unpack` as padding, a reshape and a transposition.

use terrace_dialects_base::{arith, ub};
use terrace_dialects_core::shaped::{self, Reassociation};
use terrace_dialects_core::{affine, tensor};
use terrace_interfaces::Folded;
use terrace_ir::{AffineExpr, Ir, List, Rewriter, Type, Value};

use crate::linalg::permutation::{inverse, is_identity, pick};
use crate::linalg::{Copy as CopyOp, Pack, Packing, Relayout, Transpose, UnPack};

/// The form between the plain and the packed one, where each tile dimension follows the one that it was cut from.
struct StripMined {
    /// The dimensions that make up each plain one.
    groups: Reassociation,
    /// Where each dimension of the packed form is.
    places: List<usize>,
}

impl StripMined {
    fn new(packing: &Packing, rank: usize) -> Self {
        let groups =
            Reassociation::from_lengths((0..rank).map(|plain| 1 + usize::from(packing.tile_of(plain).is_some())));
        let outer = packing.outer_order(rank).into_iter().map(|plain| groups.group(plain).start);
        let places = outer.chain(packing.tiled_dims().iter().map(|&plain| groups.group(plain).start + 1)).collect();
        Self { groups, places }
    }

    /// One item for each dimension, from one for each of the packed form.
    fn arrange<T: Clone>(&self, packed: &[T]) -> List<T> {
        pick(packed, &inverse(&self.places))
    }
}

/// Whether the packed form is one tile, with the plain dimensions in their order, after dimensions of size 1.
fn is_single_tile(ir: &Ir, op: Relayout) -> bool {
    let (packing, rank) = (op.packing(ir), op.plain(ir).ty(ir).rank().unwrap_or_default());
    let packed = op.packed(ir).ty(ir).shape().unwrap_or_default();
    packing.tiled_dims().len() == rank
        && is_identity(packing.tiled_dims())
        && packed[..rank].iter().all(|&size| size == 1)
}

/// The ops that stand for a `linalg.pack`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct LoweredPack {
    /// Makes all tiles whole.
    pub pad: tensor::Pad,
    /// Splits the tiled dimensions, unless a single tile is inserted instead.
    pub expand: Option<tensor::ExpandShape>,
    /// Moves the tiles inward, unless a single tile is inserted instead.
    pub transpose: Option<Transpose>,
}

/// Replaces `op`. With `inserts_single_tile`, one that only pads becomes a `tensor.pad` and a `tensor.insert_slice`.
#[doc(hidden)]
pub fn lower_pack(rw: &mut Rewriter, op: Pack, inserts_single_tile: bool) -> LoweredPack {
    rw.focus(op);
    let (packing, source, dest) = (Relayout::from(op).packing(rw), op.source(rw), op.dest(rw));
    let (rank, element) = (source.ty(rw).rank().unwrap_or_default(), source.ty(rw).element_or_self());
    let (form, packed_sizes) = (StripMined::new(&packing, rank), shaped::mixed_sizes(rw, dest));
    let (counts, sizes) = (packing.outer_items(&packed_sizes), form.arrange(&packed_sizes));
    let (low, mut high) = (List::from_elem(Folded::index(0), rank), List::from_elem(Folded::index(0), rank));
    let excess = AffineExpr::dim(0) * AffineExpr::symbol(0) - AffineExpr::dim(1);
    for (&plain, &tile) in packing.tiled_dims().iter().zip(packing.tiles()) {
        let size = shaped::dim_size(rw, source, plain);
        high[plain] = affine::folded_expr(rw, excess, &[counts[plain], size, tile]);
    }
    let shape = shaped::static_sizes(&sizes);
    let padded_type = Type::tensor(&form.groups.collapse_shape(&shape), element);
    let padding = op.padding_value(rw).unwrap_or_else(|| unused_padding(rw, element));
    let inferred = tensor::Pad::infer_type(source.ty(rw), &shaped::static_sizes(&low), &shaped::static_sizes(&high));
    let pad = tensor::Pad::build(rw, shaped::join_types(padded_type, inferred), source, &low, &high, padding);
    let padded = shaped::cast_to(rw, pad.result(rw), padded_type);
    if inserts_single_tile && is_single_tile(rw, op.into()) {
        let inserted = tensor::InsertSlice::build(rw, padded, dest, &shaped::whole_slice(&packed_sizes));
        rw.replace(op, inserted);
        return LoweredPack { pad, expand: None, transpose: None };
    }
    let expanded = shaped::expand(rw, Type::tensor(&shape, element), padded, &form.groups, &sizes);
    let transpose = Transpose::build(rw, expanded, dest, &form.places);
    rw.replace(op, transpose);
    LoweredPack { pad, expand: expanded.defined_by(rw), transpose: Some(transpose) }
}

/// A value for a border that is empty.
fn unused_padding(rw: &mut Rewriter, element: Type) -> Value {
    if element.is_float() {
        arith::constant_float(rw, element, 0.0)
    } else if element.is_signless_integer() || element.is_index() {
        arith::constant_int(rw, element, 0)
    } else {
        ub::Poison::create(rw, element).result(rw)
    }
}

/// The ops that stand for a `linalg.unpack`. Where a single tile is extracted, only `slice` is present.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct LoweredUnPack {
    /// The destination of the transposition.
    pub empty: Option<tensor::Empty>,
    /// Moves each tile dimension next to its outer one.
    pub transpose: Option<Transpose>,
    /// Joins those pairs.
    pub collapse: Option<tensor::CollapseShape>,
    /// Drops the padding.
    pub slice: tensor::ExtractSlice,
    /// Writes the outcome to the destination.
    pub copy: Option<CopyOp>,
}

/// Replaces `op`. With `extracts_single_tile`, one that only drops padding becomes a `tensor.extract_slice`.
#[doc(hidden)]
pub fn lower_unpack(rw: &mut Rewriter, op: UnPack, extracts_single_tile: bool) -> LoweredUnPack {
    rw.focus(op);
    let (packing, source, dest) = (Relayout::from(op).packing(rw), op.source(rw), op.dest(rw));
    let (rank, element) = (dest.ty(rw).rank().unwrap_or_default(), source.ty(rw).element_or_self());
    if extracts_single_tile && is_single_tile(rw, op.into()) {
        let sizes: List<Folded> =
            std::iter::repeat_n(Folded::index(1), rank).chain(shaped::mixed_sizes(rw, dest)).collect();
        let slice = tensor::ExtractSlice::build_as(rw, dest.ty(rw), source, &shaped::whole_slice(&sizes));
        rw.replace(op, slice);
        return LoweredUnPack { empty: None, transpose: None, collapse: None, slice, copy: None };
    }
    let form = StripMined::new(&packing, rank);
    let sizes = form.arrange(&shaped::mixed_sizes(rw, source));
    let empty = tensor::Empty::build(rw, &sizes, element);
    let transpose = Transpose::build(rw, source, empty.result(rw), &inverse(&form.places));
    let padded_type = Type::tensor(&form.groups.collapse_shape(&shaped::static_sizes(&sizes)), element);
    let padded = shaped::collapse(rw, padded_type, transpose.result(rw, 0), &form.groups);
    let plain_sizes = shaped::mixed_sizes(rw, dest);
    let slice = tensor::ExtractSlice::build(rw, padded, &shaped::whole_slice(&plain_sizes));
    let copy = CopyOp::build(rw, slice.result(rw), dest);
    rw.replace(op, copy);
    LoweredUnPack {
        empty: Some(empty),
        transpose: Some(transpose),
        collapse: padded.defined_by(rw),
        slice,
        copy: Some(copy),
    }
}
