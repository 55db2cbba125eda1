//! Slices: their bounds, the dimensions that they drop, and the ops that carry one.

use terrace_interfaces::{Folded, OffsetSizeAndStride, Slice, constant_value};
use terrace_ir::{Attribute, DYNAMIC, Diagnostic, Ir, List, Op, OpState, Type, TypedOp, Value};

use super::reshape::dynamic_count;
use super::{all_equal, fold_constants, require, same_indices, shape_of, static_sizes};

/// The operand groups that end each op with a slice, and the properties whose dynamic entries they fill.
const LISTS: [(&str, &str); 3] =
    [("offsets", "static_offsets"), ("sizes", "static_sizes"), ("strides", "static_strides")];

/// The slice that `op` works on. Panics unless it implements [`OffsetSizeAndStride`].
pub fn slice_of(ir: &Ir, op: impl Into<Op>) -> Slice {
    let op = op.into();
    op.interface::<dyn OffsetSizeAndStride>(ir).expect("the op has offsets, sizes and strides").slice(ir, op)
}

/// All elements of a value with these sizes.
pub fn whole_slice(sizes: &[Folded]) -> Slice {
    let all = |number| List::from_elem(Folded::index(number), sizes.len());
    Slice::new(all(0), sizes.into(), all(1))
}

/// Whether `slice` is known to be all elements of a value with this shape.
pub fn is_whole(ir: &Ir, slice: &Slice, shape: &[i64]) -> bool {
    all_equal(ir, slice.offsets(), 0)
        && all_equal(ir, slice.strides(), 1)
        && slice.sizes().iter().zip(shape).all(|(size, &full)| full != DYNAMIC && size.constant_int(ir) == Some(full))
}

/// Whether the two are known to be the same elements.
pub fn same_slice(ir: &Ir, a: &Slice, b: &Slice) -> bool {
    same_indices(ir, a.offsets(), b.offsets())
        && same_indices(ir, a.sizes(), b.sizes())
        && same_indices(ir, a.strides(), b.strides())
}

/// Which of `sizes`, all 1, are left out to arrive at `reduced`: the first ones, where there is a choice.
pub fn dropped_dims(sizes: &[i64], reduced: &[i64]) -> Option<List<bool>> {
    match_unit_dims(sizes, reduced.len(), |full, kept| sizes[full] == reduced[kept])
}

/// Like [`dropped_dims`], where `matches` tells whether a dimension can be a given one of the `rank` that are kept.
pub(crate) fn match_unit_dims(
    sizes: &[i64],
    rank: usize,
    matches: impl Fn(usize, usize) -> bool,
) -> Option<List<bool>> {
    let (mut dropped, mut unmatched) = (List::from_elem(false, sizes.len()), rank);
    for (position, &size) in sizes.iter().enumerate().rev() {
        if unmatched > 0 && matches(position, unmatched - 1) {
            unmatched -= 1;
        } else {
            dropped[position] = (size == 1).then_some(true)?;
        }
    }
    (unmatched == 0).then_some(dropped)
}

/// The entries of the dimensions that are not dropped.
pub fn drop_dims<T: Copy>(entries: &[T], dropped: &[bool]) -> List<T> {
    entries.iter().zip(dropped).filter(|(_, dropped)| !**dropped).map(|(&entry, _)| entry).collect()
}

/// The parts of an op that has the operands `leading` and then `slice`.
pub(crate) fn slice_state<T: TypedOp>(result_type: Option<Type>, leading: &[Value], slice: &Slice) -> OpState {
    let mut state = OpState::new(T::definition());
    let lists = slice.parts().map(Folded::split);
    let groups = leading.iter().map(std::slice::from_ref).chain(lists.iter().map(|(_, values)| &values[..]));
    state.set_operand_groups(&groups.collect::<Vec<_>>());
    for ((_, property), (statics, _)) in LISTS.iter().zip(&lists) {
        state.set_attribute(property, Attribute::i64_array(statics));
    }
    state.result_types_mut().extend(result_type);
    state
}

/// The slice of `op` with constant values written as constants, in the first list that has any. `None` if none has,
/// or if the slice would then be seen to leave `whole`.
pub(crate) fn fold_slice_constants(ir: &Ir, op: Op, whole: Value) -> Option<Slice> {
    let mut slice = has_constant_operand(ir, op).then(|| slice_of(ir, op))?;
    let changed = fold_constants(ir, slice.offsets_mut(), 0)
        || fold_constants(ir, slice.sizes_mut(), 0)
        || fold_constants(ir, slice.strides_mut(), i64::MIN);
    (changed && is_in_bounds(&slice, shape_of(ir, whole))).then_some(slice)
}

/// Whether an offset, size or stride of `op` is a constant value.
pub(crate) fn has_constant_operand(ir: &Ir, op: Op) -> bool {
    op.iter_operands(ir).any(|operand| operand.ty(ir).is_index() && constant_value(ir, operand).is_some())
}

/// Whether nothing that is written as a constant puts `slice` outside `shape`.
pub(crate) fn is_in_bounds(slice: &Slice, shape: &[i64]) -> bool {
    first_overrun(slice, shape).is_none()
}

/// The first dimension that `slice` is known to overrun, and the index that it reaches there.
fn first_overrun(slice: &Slice, shape: &[i64]) -> Option<(usize, i128)> {
    let [offsets, sizes, strides] = slice.parts().map(static_sizes);
    (0..shape.len()).filter(|&at| shape[at] != DYNAMIC && offsets[at] != DYNAMIC).find_map(|at| {
        let is_known = sizes[at] != DYNAMIC && strides[at] != DYNAMIC;
        let extent = if is_known { (i128::from(sizes[at]) - 1) * i128::from(strides[at]) } else { 0 };
        let highest = i128::from(offsets[at]) + extent.max(0);
        (highest >= i128::from(shape[at])).then_some((at, highest))
    })
}

/// Checks that `op` has `lengths` offsets, sizes and strides, with a value for each dynamic one, and returns them.
pub(crate) fn verify_slice_lists(ir: &Ir, op: Op, lengths: [usize; 3]) -> Result<Slice, Diagnostic> {
    let first_group = op.def(ir).operands().len() - LISTS.len();
    for (position, ((noun, property), length)) in LISTS.into_iter().zip(lengths).enumerate() {
        let statics = op.attribute(ir, property).and_then(Attribute::as_i64_array).unwrap_or_default();
        require!(op, ir, statics.len() == length, "expected {length} {noun}, but got {}", statics.len());
        let (dynamic, given) = (dynamic_count(statics), op.operand_range(ir, first_group + position).len());
        require!(op, ir, dynamic == given, "has {dynamic} dynamic {noun}, but {given} values for them");
        if let Some(negative) = statics.iter().find(|&&entry| entry < 0 && entry != DYNAMIC && noun != "strides") {
            return Err(op.error(ir, format!("expected {noun} that are not negative, but got {negative}")));
        }
    }
    Ok(slice_of(ir, op))
}

/// Checks that the slice of `op` lies in `whole` and has the shape of `part`, and returns it.
pub(crate) fn verify_slice(ir: &Ir, op: Op, whole: Value, part: Value) -> Result<Slice, Diagnostic> {
    let shape = shape_of(ir, whole);
    let slice = verify_slice_lists(ir, op, [shape.len(); 3])?;
    let (sizes, ty) = (static_sizes(slice.sizes()), part.ty(ir));
    require!(
        op,
        ir,
        dropped_dims(&sizes, shape_of(ir, part)).is_some(),
        "expected the slice to have the shape of '{}', less any dimensions of size 1, but it is a '{ty}'",
        ty.with_shape(&sizes)
    );
    match first_overrun(&slice, shape) {
        Some((at, index)) => {
            Err(op.error(ir, format!("reaches index {index} of dimension {at}, whose size is {}", shape[at])))
        }
        None => Ok(slice),
    }
}
