//! The ops that only move elements: padding, packing, insertion and copying.

use terrace_dialects_base::arith;
use terrace_dialects_core::shaped::{all_equal, constant_sizes, index_values, slice_of};
use terrace_dialects_core::{memref, tensor};
use terrace_dialects_linalg::linalg::{Pack, Relayout};
use terrace_dialects_structured::vector::CreateMask;
use terrace_dialects_structured::vector::shape::{Dim, dims, sizes_of, vector_type};
use terrace_dialects_vector_lowering::builders::{Window, filled, inverse, poison, reshape, transpose, with_mask};
use terrace_interfaces::{constant_value, reify_shape};
use terrace_ir::{AffineMap, DYNAMIC, List, Op, Rewriter, Rewritten, Type, Value};

use crate::nest::{lanes_for, size_of};
use crate::{Attempt, require};

fn whole(rw: &mut Rewriter, base: Value) -> Window {
    Window::at_origin(rw, base, AffineMap::identity(sizes_of(rw, base).len() as u32))
}

/// The lanes that are elements of `base`, unless all are.
fn mask_of(rw: &mut Rewriter, base: Value, lanes: &[Dim]) -> Option<Value> {
    (dims(base.ty(rw))[..] != *lanes).then(|| {
        let bounds: List<Value> = (0..lanes.len()).map(|dim| size_of(rw, base, dim)).collect();
        CreateMask::create(rw, vector_type(lanes, Type::i1()), &bounds).result(rw)
    })
}

/// The window on all of `base`, and its mask. Without `masks`, what does not fit just sticks out.
fn fitted(rw: &mut Rewriter, base: Value, lanes: &[Dim], masks: bool) -> (Window, Option<Value>) {
    let mut window = whole(rw, base);
    if !masks {
        window.in_bounds = dims(base.ty(rw)).iter().zip(lanes).map(|(size, lanes)| size == lanes).collect();
    }
    (window, masks.then(|| mask_of(rw, base, lanes)).flatten())
}

fn read_all(rw: &mut Rewriter, base: Value, lanes: &[Dim], padding: Option<Value>, masks: bool) -> Value {
    let ((window, mask), element) = (fitted(rw, base, lanes, masks), base.ty(rw).element_or_self());
    let padding = padding.unwrap_or_else(|| poison(rw, element));
    let read = window.read(rw, vector_type(lanes, element), padding);
    with_mask(rw, read, mask).result(rw, 0)
}

fn write_all(rw: &mut Rewriter, vector: Value, base: Value, masks: bool) -> List<Value> {
    let (window, mask) = fitted(rw, base, &dims(vector.ty(rw)), masks);
    let write = window.write(rw, vector);
    with_mask(rw, write, mask).results(rw)
}

/// What `op` pads with, as a value that can be used at the insertion point, if that is the same everywhere.
pub(crate) fn padding_of(rw: &mut Rewriter, op: tensor::Pad) -> Option<Value> {
    let value = op.padding_value(rw)?;
    if !value.is_defined_inside(rw, *op) {
        return Some(value);
    }
    constant_value(rw, value).filter(|constant| constant.ty().is_some()).map(|constant| arith::constant(rw, constant))
}

pub(crate) fn build_pad(rw: &mut Rewriter, op: tensor::Pad, sizes: &[Dim]) -> Attempt<List<Value>> {
    require(!sizes.is_empty(), "a padding needs vector sizes")?;
    require(all_equal(rw, &op.mixed_low(rw), 0), "it pads at the start of a dimension")?;
    let (ty, lanes) = (op.result(rw).ty(rw), lanes_for(sizes_of(rw, op.result(rw)), sizes)?);
    let padding = padding_of(rw, op).ok_or("it pads with different values")?;
    let shape = reify_shape(rw, op.result(rw)).ok_or("its sizes are unknown")?;
    let dynamic: List<_> =
        shape.into_iter().zip(dims(ty)).filter(|(_, dim)| dim.size == DYNAMIC).map(|(size, _)| size).collect();
    let (dynamic, vector) = (index_values(rw, &dynamic), read_all(rw, op.source(rw), &lanes, Some(padding), true));
    let empty = tensor::Empty::create(rw, ty, &dynamic).result(rw);
    Ok(write_all(rw, vector, empty, true))
}

/// `sizes` are for the packed form, of which those of a tile may be left out.
pub(crate) fn build_relayout(rw: &mut Rewriter, op: Op, relayout: Relayout, sizes: &[Dim]) -> Attempt<List<Value>> {
    let (packing, plain, packed) = (relayout.packing(rw), relayout.plain(rw), relayout.packed(rw));
    let (rank, tiles, masks) = (sizes_of(rw, plain).len(), constant_sizes(rw, packing.tiles()), !sizes.is_empty());
    require(!tiles.contains(&DYNAMIC) || sizes.len() == rank + tiles.len(), "its tiles have dynamic sizes")?;
    let tile_lanes = tiles.iter().copied().map(Dim::fixed);
    let given: List<Dim> =
        sizes.iter().copied().chain(tile_lanes.clone().filter(|_| masks && sizes.len() == rank)).collect();
    let lanes = lanes_for(sizes_of(rw, packed), &given)?;
    let is_exact = |(lanes, tile): (&Dim, Dim)| *lanes == tile || (tile.size == DYNAMIC && lanes.is_scalable);
    require(lanes[rank..].iter().zip(tile_lanes).all(is_exact), "the vector sizes of a tile must be its own")?;
    // The dimensions of the packed form in the order in which they are merged, and the lanes that this gives.
    let (mut order, mut merged) = (List::new(), List::new());
    for (dim, outer) in inverse(&packing.outer_order(rank)).into_iter().enumerate() {
        let inner = packing.tiled_dims().iter().position(|&tiled| tiled == dim).map(|tile| rank + tile);
        let (outer_lanes, tile) = (lanes[outer], inner.map_or(Dim::UNIT, |inner| lanes[inner]));
        require(!(outer_lanes.is_scalable && tile.is_scalable), "a dimension and its tile are both scalable")?;
        let size = outer_lanes.size.checked_mul(tile.size).ok_or("its vectors are too large")?;
        merged.push(Dim { size, is_scalable: outer_lanes.is_scalable || tile.is_scalable });
        order.extend([outer].into_iter().chain(inner));
    }
    if op.is::<Pack>(rw) {
        let vector = read_all(rw, plain, &merged, relayout.padding_value(rw), masks);
        let split = reshape(rw, vector, &order.iter().map(|&dim| lanes[dim]).collect::<List<_>>());
        let vector = transpose(rw, split, &inverse(&order));
        Ok(write_all(rw, vector, packed, masks))
    } else {
        let vector = read_all(rw, packed, &lanes, None, masks);
        let split = transpose(rw, vector, &order);
        let vector = reshape(rw, split, &merged);
        Ok(write_all(rw, vector, plain, masks))
    }
}

/// The window on the part of its destination that `op` replaces, if its strides are 1.
pub(crate) fn insertion_window(rw: &mut Rewriter, op: tensor::InsertSlice) -> Option<Window> {
    let (slice, dropped) = (slice_of(rw, op), op.dropped_dims(rw));
    all_equal(rw, slice.strides(), 1).then_some(())?;
    let map =
        AffineMap::projection(dropped.len() as u32, (0..dropped.len() as u32).filter(|&dim| !dropped[dim as usize]));
    let in_bounds = List::from_elem(true, map.result_count());
    Some(Window { base: op.dest(rw), indices: index_values(rw, slice.offsets()), map, in_bounds, mask: None })
}

pub(crate) fn build_insertion(rw: &mut Rewriter, op: tensor::InsertSlice, sizes: &[Dim]) -> Attempt<List<Value>> {
    let source = op.source(rw);
    let (lanes, element) = (lanes_for(sizes_of(rw, source), sizes)?, source.ty(rw).element_or_self());
    let padding = filled(rw, element, 0);
    let (from, mask) = fitted(rw, source, &lanes, true);
    let read = from.read(rw, vector_type(&lanes, element), padding);
    let vector = with_mask(rw, read, mask).result(rw, 0);
    let write = insertion_window(rw, op).ok_or("it has strides other than 1")?.write(rw, vector);
    Ok(with_mask(rw, write, mask).results(rw))
}

/// copy(a, b) => write(read(a), b), if the shape is static.
pub fn vectorize_copy(op: memref::Copy, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, target) = (op.source(rw), op.target(rw));
    let (lanes, element) = (dims(source.ty(rw)), source.ty(rw).element_or_self());
    let is_static = [source, target].iter().all(|buffer| buffer.ty(rw).has_static_shape());
    (is_static && !lanes.contains(&Dim::fixed(0)) && (element.is_int_or_index() || element.is_float())).then_some(())?;
    let vector = read_all(rw, source, &lanes, None, false);
    write_all(rw, vector, target, false);
    Some(rw.erase(op))
}
