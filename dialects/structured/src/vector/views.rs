//! The parts of `--fold-memref-alias-ops` and `--fold-tensor-subset-ops` that make vector accesses bypass views.

use terrace_dialects_core::affine::LinearizeIndex;
use terrace_dialects_core::memref::{self, SubView, source_indices};
use terrace_dialects_core::shaped::{Reshape, all_equal, indices_in_whole, slice_of};
use terrace_dialects_core::tensor::{self, ExtractSlice, InsertSlice};
use terrace_interfaces::{PatternSet, Slice};
use terrace_ir::{AffineExpr, AffineMap, Attribute, Ir, List, Op, OpState, Rewriter, Rewritten, TypedOp, Value};
use terrace_passes::PassRegistry;

use super::shape::{Dim, dims, rank_of, sizes_of};
use super::verify::broken_access_rule;
use super::{Load, Mask, MaskedLoad, MaskedStore, Store, Transfer, TransferRead, TransferWrite};

/// Registers both passes in place of those that know no vectors.
pub(crate) fn register_passes(registry: &mut PassRegistry) {
    registry.add_patterns("fold-memref-alias-ops", "Make loads, stores and transfers bypass views", |patterns| {
        memref::add_alias_patterns(patterns);
        add_alias_patterns(patterns);
    });
    registry.add_patterns("fold-tensor-subset-ops", "Fold tensor slices into insertions and transfers", |patterns| {
        tensor::add_subset_patterns(patterns);
        add_subset_patterns(patterns);
    });
}

/// Adds the patterns that make vector loads, stores and transfers work on the source of a view.
pub fn add_alias_patterns(patterns: &mut PatternSet) {
    for name in [Load::NAME, Store::NAME, MaskedLoad::NAME, MaskedStore::NAME] {
        patterns.add_for(name, access_through_view);
    }
    for name in [TransferRead::NAME, TransferWrite::NAME] {
        patterns.add_for(name, transfer_through_view);
    }
}

/// Adds the patterns that merge slices of tensors into transfers.
pub fn add_subset_patterns(patterns: &mut PatternSet) {
    patterns.add(read_of_slice);
    patterns.add(insert_of_write);
}

/// For each dimension of a view, the dimension of its source that advances by one with it, if there is one.
type Steps = List<Option<usize>>;

fn slice_steps(ir: &Ir, slice: &Slice, dropped: &[bool]) -> Steps {
    let step = |dim: usize| all_equal(ir, &slice.strides()[dim..=dim], 1).then_some(dim);
    (0..dropped.len()).filter(|&dim| !dropped[dim]).map(step).collect()
}

/// The source of a subview, an expansion or a collapse that has elements, and the steps there.
fn view_steps(ir: &Ir, view: Value) -> Option<(Value, Steps)> {
    let op = view.defining_op(ir).filter(|_| view.ty(ir).is_memref() && !sizes_of(ir, view).contains(&0))?;
    if let Some(subview) = op.cast::<SubView>(ir) {
        return Some((subview.source(ir), slice_steps(ir, &slice_of(ir, op), &subview.dropped_dims(ir))));
    }
    let (reshape, mut steps) = (Reshape::of(ir, op)?, Steps::from_elem(None, rank_of(ir, view)));
    for (collapsed, group) in reshape.groups.groups().enumerate() {
        let (own, source) =
            if reshape.output_shape.is_some() { (group.end - 1, collapsed) } else { (collapsed, group.end - 1) };
        steps[own] = Some(source);
    }
    Some((reshape.source, steps))
}

/// load(view(x), i) => load(x, j), and likewise for stores and with masks, if the lanes run along the same dimensions.
fn access_through_view(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let position = usize::from(op.is::<Store>(rw));
    let (view, mut operands) = (op.operand(rw, position), op.operands(rw));
    let vector =
        op.iter_operands(rw).chain(op.iter_results(rw)).map(|value| value.ty(rw)).rfind(|ty| ty.is_vector())?;
    let (source, steps) = view_steps(rw, view)?;
    let runs_alike = dims(vector).into_iter().rev().enumerate().all(|(back, lanes)| {
        let step = steps.iter().rev().nth(back).copied().flatten();
        lanes == Dim::UNIT || step.is_some_and(|dim| dim + back + 1 == rank_of(rw, source))
    });
    let can_access = broken_access_rule(source.ty(rw), vector).is_none();
    // A view without dimensions only says where a row starts.
    let is_start = view.ty(rw).element_type() == Some(vector) || (steps.is_empty() && vector.rank() == Some(1));
    let is_masked = op.is::<MaskedLoad>(rw) || op.is::<MaskedStore>(rw);
    if !(if can_access { runs_alike || is_start } else { runs_alike && is_masked }) {
        return None;
    }
    let old: List<Value> = operands.drain(position..=position + steps.len()).collect();
    let (source, indices) = source_indices(rw, view, &old[1..])?;
    // These ops may start out of bounds, so the new indices promise nothing.
    for index in indices.iter().filter(|index| !old.contains(index)) {
        if let Some(flat) = index.defined_by::<LinearizeIndex>(rw) {
            flat.set_disjoint(rw, Attribute::bool(false));
        }
    }
    operands.insert_from_slice(position, &[&[source], &indices[..]].concat());
    Some(rw.set_operands(op, &operands))
}

/// The permutation map of `transfer` for the source of its base, unless it may stick out or does not run along that.
fn map_in_source(ir: &Ir, transfer: Transfer, source: Value, steps: &Steps) -> Option<Attribute> {
    let result = |dim: Option<usize>| match dim {
        Some(dim) => Some(AffineExpr::dim(steps[dim]? as u32)),
        None => Some(AffineExpr::constant(0)),
    };
    let results: List<_> = transfer.base_dims(ir).into_iter().map(result).collect::<Option<_>>()?;
    let map = AffineMap::new(rank_of(ir, source) as u32, 0, &results);
    (!transfer.may_stick_out(ir)).then(|| Attribute::affine_map(map))
}

/// Moves the insertion point out of the `vector.mask` around `op`, which has room for nothing else.
fn position_outside_mask(rw: &mut Rewriter, op: Op) {
    let outer = Mask::around(rw, op).map_or(op, Op::from);
    rw.position_before(outer);
}

fn retarget(rw: &mut Rewriter, transfer: Transfer, base: Value, indices: &[Value], map: Attribute) -> Rewritten {
    rw.set_operand(*transfer, transfer.base_position(), base);
    rw.set_operand_group(*transfer, transfer.base_position() + 1, indices);
    rw.set_attribute(*transfer, "permutation_map", map)
}

/// transfer(subview(x), i) => transfer(x, j), and likewise of an expansion.
fn transfer_through_view(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let transfer = Transfer::of(rw, op)?;
    let (view, indices) = (transfer.base(rw), transfer.indices(rw));
    // A box in a collapsed dimension may span several rows of the source.
    let (source, steps) = view_steps(rw, view).filter(|_| view.defined_by::<memref::CollapseShape>(rw).is_none())?;
    let map = map_in_source(rw, transfer, source, &steps)?;
    position_outside_mask(rw, op);
    let (source, indices) = source_indices(rw, view, &indices)?;
    Some(retarget(rw, transfer, source, &indices, map))
}

/// read(extract_slice(t), i) => read(t, i + offsets)
fn read_of_slice(op: TransferRead, rw: &mut Rewriter) -> Option<Rewritten> {
    let part = op.base(rw).defined_by::<ExtractSlice>(rw).filter(|_| op.mask(rw).is_none())?;
    let (read, source, slice, dropped) =
        (Transfer::Read(op), part.source(rw), slice_of(rw, part), part.dropped_dims(rw));
    let steps = Some(slice_steps(rw, &slice, &dropped)).filter(|_| all_equal(rw, slice.strides(), 1))?;
    let (map, indices) = (map_in_source(rw, read, source, &steps)?, op.indices(rw));
    position_outside_mask(rw, *op);
    let indices = indices_in_whole(rw, &slice, &dropped, &indices);
    Some(retarget(rw, read, source, &indices, map))
}

/// insert_slice(write(v, t), u) => write(v, u, offsets), if v covers t.
fn insert_of_write(op: InsertSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let write = Transfer::Write(op.source(rw).defined_by(rw)?);
    let (dest, slice, dropped) = (op.dest(rw), slice_of(rw, op), op.dropped_dims(rw));
    // A write that is as large as its base and in bounds can only start at 0.
    let covers = write.extents(rw) == dims(write.base(rw).ty(rw));
    if !covers || write.is_masked(rw) || !all_equal(rw, slice.strides(), 1) {
        return None;
    }
    let (map, indices) = (map_in_source(rw, write, dest, &slice_steps(rw, &slice, &dropped))?, write.indices(rw));
    let (indices, mut state) = (indices_in_whole(rw, &slice, &dropped, &indices), OpState::like(rw, *write));
    state.set_operand_groups(&[&[write.vector(rw)], &[dest], &indices, &[]]);
    state.set_attribute("permutation_map", map);
    state.result_types_mut()[0] = dest.ty(rw);
    let written = rw.create(&state);
    Some(rw.replace(op, written))
}
