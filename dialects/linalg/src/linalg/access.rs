//! Operands together with their indexing maps, from which rewrites put new ops together.

use terrace_dialects_core::{shaped, tensor};
use terrace_interfaces::{IteratorType, check_indexing, indexed_shape, loop_sources};
use terrace_ir::{AffineMap, Ir, List, Rewriter, Type, Value};

use super::{Generic, Index, StructuredOp};

/// An operand, and which of its elements an iteration touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub value: Value,
    pub map: AffineMap,
}

impl Access {
    /// Whether the loops, if they all run, touch every element.
    pub fn covers_operand(self, ir: &Ir) -> bool {
        let mut indices = self.map.results().iter().zip(indexed_shape(self.value.ty(ir)));
        self.map.is_projected_permutation(true) && indices.all(|(index, &size)| !index.is_constant() || size == 1)
    }
}

/// Whether `accesses` give each of `loops` loops a size.
pub(crate) fn size_all_loops(accesses: impl IntoIterator<Item = Access>, loops: usize) -> bool {
    let maps: List<AffineMap> = accesses.into_iter().map(|access| access.map).collect();
    !loop_sources(&maps, loops).contains(&None)
}

/// Whether an op with these accesses has loop sizes, and stays within its static sizes.
pub(crate) fn are_consistent(ir: &Ir, accesses: &[Access]) -> bool {
    let (maps, types): (List<AffineMap>, List<Type>) = accesses.iter().map(|one| (one.map, one.value.ty(ir))).unzip();
    check_indexing(&maps, &types).is_ok()
}

/// Creates a `linalg.generic` whose first `input_count` accesses are its inputs.
pub(crate) fn build_generic(
    rw: &mut Rewriter,
    accesses: &[Access],
    input_count: usize,
    iterators: &[IteratorType],
    body: impl FnOnce(&mut Rewriter, &[Value]) -> List<Value>,
) -> Generic {
    let (values, maps): (List<Value>, List<AffineMap>) = accesses.iter().map(|one| (one.value, one.map)).unzip();
    Generic::build(rw, &values[..input_count], &values[input_count..], &maps, iterators, body)
}

/// Creates a `linalg.index`.
pub(crate) fn read_counter(rw: &mut Rewriter, counter: usize) -> Value {
    Index::create(rw, counter as i64).result(rw)
}

/// Creates an empty tensor of the type and the sizes of `model`.
pub(crate) fn empty_like(rw: &mut Rewriter, model: Value) -> Value {
    let sizes: List<Value> = shaped::mixed_sizes(rw, model).into_iter().filter_map(|size| size.as_value()).collect();
    tensor::Empty::create(rw, model.ty(rw), &sizes).result(rw)
}

impl StructuredOp {
    pub(crate) fn accesses(self, ir: &Ir) -> Vec<Access> {
        self.iter_operands(ir).zip(self.indexing_maps(ir)).map(|(value, map)| Access { value, map }).collect()
    }

    /// Whether every element of the destination at `operand` is known to be written.
    pub(crate) fn overwrites(self, ir: &Ir, operand: usize) -> bool {
        let (access, sizes) = (self.accesses(ir)[operand], self.static_loop_sizes(ir));
        let is_entered = |(is_unused, size): (bool, i64)| !is_unused || size > 0;
        access.covers_operand(ir) && access.map.unused_dims().into_iter().zip(sizes).all(is_entered)
    }
}
