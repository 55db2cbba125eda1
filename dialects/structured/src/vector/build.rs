//! Builders, and the result types that follow from operands.

use terrace_interfaces::{Folded, InferType};
use terrace_ir::{Attribute, Ir, List, OpState, Rewriter, Type, Value, list};
use terrace_irdl::Natives;

use super::shape::{Dim, dims, part_type, permuted, rank_of, sizes, vector_type};
use super::{Extract, ExtractStridedSlice, Insert, InsertStridedSlice, Transpose};

/// The most results that `vector.to_elements` may have.
const MAX_ELEMENTS: u64 = 1 << 20;

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn InferType>("vector.shuffle", &ShuffledType);
    natives.model::<dyn InferType>("vector.to_elements", &ElementTypes);
}

fn first_vector(ir: &Ir, state: &OpState) -> Result<Type, String> {
    let ty = state.operands().first().map(|operand| operand.ty(ir));
    ty.filter(|ty| ty.is_vector()).ok_or_else(|| "takes a vector".into())
}

struct ShuffledType;

impl InferType for ShuffledType {
    fn infer(&self, ir: &Ir, state: &OpState) -> Result<List<Type>, String> {
        let ty = first_vector(ir, state)?;
        let mask = state.attribute("mask").and_then(Attribute::as_i64_array).filter(|mask| !mask.is_empty());
        let rows = mask.ok_or("must pick at least one row")?.len() as i64;
        let shape: List<i64> = [rows].into_iter().chain(sizes(ty).iter().copied().skip(1)).collect();
        Ok(list![Type::vector(&shape, ty.element_or_self())])
    }
}

struct ElementTypes;

impl InferType for ElementTypes {
    fn infer(&self, ir: &Ir, state: &OpState) -> Result<List<Type>, String> {
        let ty = first_vector(ir, state)?;
        let count = ty.element_count().filter(|&count| count <= MAX_ELEMENTS);
        let count = count.ok_or_else(|| format!("can give at most {MAX_ELEMENTS} elements, but '{ty}' has more"))?;
        Ok(list![ty.element_or_self(); count as usize])
    }
}

/// The type of the products of each element of the vector `lhs` with each of `rhs`, which may be a number.
pub(super) fn outer_product_type(lhs: Type, rhs: Type) -> Type {
    let leading = |ty: Type| dims(ty).first().copied().filter(|_| ty.is_vector());
    vector_type(&[lhs, rhs].into_iter().filter_map(leading).collect::<List<Dim>>(), lhs.element_or_self())
}

/// `ty` with other sizes in its leading dimensions.
pub(super) fn slice_type(ty: Type, sizes: &[i64]) -> Type {
    let mut dims = dims(ty);
    dims.iter_mut().zip(sizes).for_each(|(dim, &size)| dim.size = size);
    vector_type(&dims, ty.element_or_self())
}

pub(super) fn number_attributes(numbers: &[i64]) -> List<Attribute> {
    numbers.iter().copied().map(Attribute::i64).collect()
}

impl Extract {
    /// Extracts the element or the smaller vector at `position`.
    pub fn build(rw: &mut Rewriter, source: Value, position: &[Folded]) -> Value {
        let ((statics, values), ty) = (Folded::split(position), part_type(source.ty(rw), position.len()));
        Self::create(rw, ty, source, &values, &statics).result(rw)
    }

    /// Its static and dynamic indices together.
    pub fn position(self, ir: &Ir) -> List<Folded> {
        Folded::merge(self.static_position(ir), &self.dynamic_position(ir))
    }
}

impl Insert {
    /// Its static and dynamic indices together.
    pub fn position(self, ir: &Ir) -> List<Folded> {
        Folded::merge(self.static_position(ir), &self.dynamic_position(ir))
    }
}

impl ExtractStridedSlice {
    /// Extracts the box of these sizes at these offsets.
    pub fn build(rw: &mut Rewriter, source: Value, offsets: &[i64], sizes: &[i64]) -> Value {
        let (ty, strides) = (slice_type(source.ty(rw), sizes), vec![Attribute::i64(1); sizes.len()]);
        Self::create(rw, ty, source, &number_attributes(offsets), &number_attributes(sizes), &strides).result(rw)
    }
}

impl InsertStridedSlice {
    /// Puts `value` into `dest` at these offsets.
    pub fn build(rw: &mut Rewriter, value: Value, dest: Value, offsets: &[i64]) -> Value {
        let strides = vec![Attribute::i64(1); rank_of(rw, value)];
        Self::create(rw, value, dest, &number_attributes(offsets), &strides).result(rw)
    }
}

impl Transpose {
    /// Reorders the dimensions of `vector`.
    pub fn build(rw: &mut Rewriter, vector: Value, permutation: &[i64]) -> Value {
        let ty = vector_type(&permuted(&dims(vector.ty(rw)), permutation), vector.ty(rw).element_or_self());
        Self::create(rw, ty, vector, permutation).result(rw)
    }
}
