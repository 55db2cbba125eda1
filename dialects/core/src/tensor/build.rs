//! Result types, and builders that take mixed lists of constants and values.

use terrace_interfaces::{Folded, Slice, constant_value};
use terrace_ir::{DYNAMIC, InsertionPoint, Ir, List, Rewriter, Type, TypedOp, Value};

use super::{Concat, Empty, ExtractSlice, InsertSlice, Pad, ParallelInsertSlice, Yield};
use crate::shaped::{self, add_sizes, drop_dims, shape_of, slice_state, static_sizes};

impl Empty {
    /// Creates one with these sizes.
    pub fn build(rw: &mut Rewriter, sizes: &[Folded], element: Type) -> Self {
        let (shape, dynamic_sizes) = Folded::split(sizes);
        Self::create(rw, Type::tensor(&shape, element), &dynamic_sizes)
    }

    /// The size of each dimension.
    pub fn mixed_sizes(self, ir: &Ir) -> List<Folded> {
        Folded::merge(shape_of(ir, self.result(ir)), &self.dynamic_sizes(ir))
    }
}

/// For each of `sizes`, whether `part` leaves it out.
fn dropped_from(ir: &Ir, sizes: &[i64], part: Value) -> List<bool> {
    shaped::dropped_dims(sizes, shape_of(ir, part)).expect("the op is verified")
}

impl ExtractSlice {
    /// The type of `slice` of a tensor of type `source`, with all its dimensions.
    pub fn infer_type(source: Type, slice: &Slice) -> Type {
        source.with_shape(&static_sizes(slice.sizes()))
    }

    /// Like [`ExtractSlice::infer_type`], without the dimensions that are `dropped`.
    pub fn infer_reduced_type(source: Type, slice: &Slice, dropped: &[bool]) -> Type {
        source.with_shape(&drop_dims(&static_sizes(slice.sizes()), dropped))
    }

    /// Creates one whose result has all dimensions of `source`.
    pub fn build(rw: &mut Rewriter, source: Value, slice: &Slice) -> Self {
        Self::build_as(rw, Self::infer_type(source.ty(rw), slice), source, slice)
    }

    /// Creates one whose result has the type `ty`, which may leave out dimensions.
    pub fn build_as(rw: &mut Rewriter, ty: Type, source: Value, slice: &Slice) -> Self {
        Self::wrap(rw.create(&slice_state::<Self>(Some(ty), &[source], slice)))
    }

    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> List<bool> {
        dropped_from(ir, self.static_sizes(ir), self.result(ir))
    }
}

impl InsertSlice {
    /// Creates one that puts `source` at `slice` of `dest`.
    pub fn build(rw: &mut Rewriter, source: Value, dest: Value, slice: &Slice) -> Self {
        Self::wrap(rw.create(&slice_state::<Self>(Some(dest.ty(rw)), &[source, dest], slice)))
    }

    /// For each dimension of the destination, whether the source leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> List<bool> {
        dropped_from(ir, self.static_sizes(ir), self.source(ir))
    }
}

impl ParallelInsertSlice {
    /// Creates one that puts `source` at `slice` of `dest`.
    pub fn build(rw: &mut Rewriter, source: Value, dest: Value, slice: &Slice) -> Self {
        Self::wrap(rw.create(&slice_state::<Self>(None, &[source, dest], slice)))
    }

    /// For each dimension of the destination, whether the source leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> List<bool> {
        dropped_from(ir, self.static_sizes(ir), self.source(ir))
    }
}

impl Pad {
    /// The type of a tensor of type `source` with `low` elements before it and `high` after it in each dimension.
    pub fn infer_type(source: Type, low: &[i64], high: &[i64]) -> Type {
        let sizes = source.shape().unwrap_or_default().iter().zip(low).zip(high);
        let shape: List<i64> = sizes.map(|((&size, &low), &high)| add_sizes(size, add_sizes(low, high))).collect();
        Type::tensor(&shape, source.element_or_self())
    }

    /// Creates one that pads with `value`. Its result has the type `ty`, or else the inferred one.
    pub fn build(
        rw: &mut Rewriter,
        ty: Option<Type>,
        source: Value,
        low: &[Folded],
        high: &[Folded],
        value: Value,
    ) -> Self {
        let ty = ty.unwrap_or_else(|| Self::infer_type(source.ty(rw), &static_sizes(low), &static_sizes(high)));
        let pad = Self::without_body(rw, ty, source, low, high);
        let body = rw.append_block(pad.body(rw), &vec![Type::index(); low.len()]);
        rw.at(InsertionPoint::End(body), |rw| Yield::create(rw, value));
        pad
    }

    pub(super) fn without_body(rw: &mut Rewriter, ty: Type, source: Value, low: &[Folded], high: &[Folded]) -> Self {
        let ((static_low, low), (static_high, high)) = (Folded::split(low), Folded::split(high));
        Self::create(rw, ty, source, &low, &high, &static_low, &static_high)
    }

    /// How many elements come before the source, in each dimension.
    pub fn mixed_low(self, ir: &Ir) -> List<Folded> {
        Folded::merge(self.static_low(ir), &self.low(ir))
    }

    /// How many elements come after the source, in each dimension.
    pub fn mixed_high(self, ir: &Ir) -> List<Folded> {
        Folded::merge(self.static_high(ir), &self.high(ir))
    }

    /// The value of the whole border, if it comes from outside the body or from a constant op, which may be inside.
    pub fn padding_value(self, ir: &Ir) -> Option<Value> {
        let value = self.body(ir).single_block(ir)?.terminator(ir)?.operand(ir, 0);
        (constant_value(ir, value).is_some() || !value.is_defined_inside(ir, self.into())).then_some(value)
    }

    /// Like [`padding_value`](Self::padding_value), and moves a constant of the body to before the op.
    #[doc(hidden)]
    pub fn hoist_padding(self, rw: &mut Rewriter) -> Option<Value> {
        let value = self.padding_value(rw)?;
        if value.is_defined_inside(rw, *self) {
            rw.move_op(value.defining_op(rw)?, InsertionPoint::Before(*self));
        }
        Some(value)
    }
}

impl Concat {
    /// The type of `inputs` joined along `dimension`. `None` if their ranks or other sizes differ, or it is missing.
    pub fn infer_type(dimension: usize, inputs: &[Type]) -> Option<Type> {
        let (mut length, mut joined) = (0, Type::unranked_tensor(inputs.first()?.element_type()?));
        for input in inputs {
            let mut shape = List::from_slice(input.shape()?);
            length = add_sizes(length, std::mem::replace(shape.get_mut(dimension)?, DYNAMIC));
            joined = shaped::join_types(joined, Type::tensor(&shape, input.element_or_self()))?;
        }
        let mut shape = List::from_slice(joined.shape()?);
        shape[dimension] = length;
        Some(joined.with_shape(&shape))
    }
}
