//! The structures that stand for memrefs.
//!
//! One of known rank is `(allocated, aligned, offset, sizes, strides)`: what to free, where elements are counted from,
//! and then numbers of elements. One of unknown rank is its rank and a pointer to such a structure.

use terrace_dialects_llvm::llvm::{self, PtrType, pointer_type, struct_type};
use terrace_ir::{Attribute, DYNAMIC, List, Type, Value};
use terrace_passes::Refusal;

use crate::emitter::Emitter;
use crate::types::address_space;

const ALLOCATED: i64 = 0;
const ALIGNED: i64 = 1;
const OFFSET: i64 = 2;
const SIZES: i64 = 3;
const STRIDES: i64 = 4;

/// The type of a pointer to the elements of a memref.
pub fn pointer_into(memref: Type) -> Type {
    PtrType::get(address_space(memref).unwrap_or(0))
}

/// The position of each pointer and number in the descriptor of a memref.
pub fn field_positions(memref: Type) -> Vec<List<i64>> {
    let Some(rank) = memref.rank() else { return vec![List::from_slice(&[0]), List::from_slice(&[1])] };
    let lists =
        [SIZES, STRIDES].into_iter().flat_map(|list| (0..rank as i64).map(move |at| List::from_slice(&[list, at])));
    [ALLOCATED, ALIGNED, OFFSET].into_iter().map(|field| List::from_slice(&[field])).chain(lists).collect()
}

fn layout(memref: Type) -> (List<i64>, i64) {
    let (strides, offset) = memref.strides_and_offset().expect("a memref with a descriptor is strided");
    (List::from_slice(&strides), offset)
}

/// The fields of a ranked descriptor.
pub struct View {
    pub allocated: Value,
    pub aligned: Value,
    pub offset: Value,
    pub sizes: List<Value>,
    pub strides: List<Value>,
}

impl View {
    /// Whether the type tells all but the pointers.
    pub fn is_static(ty: Type) -> bool {
        ty.has_static_shape()
            && ty.strides_and_offset().is_some_and(|(strides, offset)| offset != DYNAMIC && !strides.contains(&DYNAMIC))
    }

    /// The view of a type that [`Self::is_static`].
    pub fn fixed(ty: Type, allocated: Value, aligned: Value, b: &mut Emitter) -> Self {
        let (strides, offset) = layout(ty);
        let offset = b.index(offset);
        let sizes = ty.shape().unwrap_or_default().iter().map(|&size| b.index(size)).collect();
        Self { allocated, aligned, offset, sizes, strides: strides.iter().map(|&stride| b.index(stride)).collect() }
    }

    /// The view of `sizes` in row-major order from `aligned` on.
    pub fn contiguous(allocated: Value, aligned: Value, sizes: List<Value>, b: &mut Emitter) -> Self {
        let (strides, _) = row_major(&sizes, b);
        Self { allocated, aligned, offset: b.index(0), sizes, strides }
    }

    /// The descriptor of a memref of type `ty`.
    pub fn pack(&self, ty: Type, b: &mut Emitter) -> Value {
        let fields = [self.allocated, self.aligned, self.offset].into_iter();
        let fields = fields.chain(self.sizes.iter().chain(&self.strides).copied());
        let empty = b.poison(b.convert(ty));
        field_positions(ty)
            .iter()
            .zip(fields)
            .fold(empty, |whole, (position, field)| b.with_member(whole, position, field))
    }
}

/// The strides of `sizes` in row-major order, and the number of elements.
pub fn row_major(sizes: &[Value], b: &mut Emitter) -> (List<Value>, Value) {
    let (mut strides, mut count) = (List::new(), b.index(1));
    for &size in sizes.iter().rev() {
        strides.insert(0, count);
        count = product(count, size, b);
    }
    (strides, count)
}

fn known(value: Value, b: &Emitter) -> Option<i64> {
    value.defined_by::<llvm::Constant>(b)?.value(b).as_i64()
}

/// The product of two indices, without an op where constants tell it.
pub fn product(lhs: Value, rhs: Value, b: &mut Emitter) -> Value {
    match (known(lhs, b), known(rhs, b)) {
        (Some(1), _) => rhs,
        (_, Some(1)) => lhs,
        (Some(lhs), Some(rhs)) => b.index(lhs.wrapping_mul(rhs)),
        _ => b.apply("mul", &[lhs, rhs]),
    }
}

/// The entries of `numbers`, with the next of `dynamic` for each that is [`DYNAMIC`].
pub fn merge(numbers: &[i64], dynamic: &mut impl Iterator<Item = Value>, b: &mut Emitter) -> List<Value> {
    let mut entry =
        |number: i64| (number == DYNAMIC).then(|| dynamic.next()).flatten().unwrap_or_else(|| b.index(number));
    numbers.iter().map(|&number| entry(number)).collect()
}

/// The descriptor of a memref whose type was `ty`. What the type tells is not read from it.
#[derive(Clone, Copy)]
pub struct Ranked {
    pub value: Value,
    pub ty: Type,
}

impl Ranked {
    pub fn element(self, b: &Emitter) -> Type {
        b.convert(self.ty.element_or_self())
    }

    pub fn pointers(self, b: &mut Emitter) -> [Value; 2] {
        [ALLOCATED, ALIGNED].map(|field| b.member(self.value, &[field]))
    }

    fn number(self, fixed: i64, position: &[i64], b: &mut Emitter) -> Value {
        if fixed == DYNAMIC { b.member(self.value, position) } else { b.index(fixed) }
    }

    pub fn size(self, dimension: usize, b: &mut Emitter) -> Value {
        self.number(self.ty.shape().unwrap_or_default()[dimension], &[SIZES, dimension as i64], b)
    }

    pub fn sizes(self, b: &mut Emitter) -> List<Value> {
        (0..self.ty.rank().unwrap_or(0)).map(|dimension| self.size(dimension, b)).collect()
    }

    pub fn stride(self, dimension: usize, b: &mut Emitter) -> Value {
        self.number(layout(self.ty).0[dimension], &[STRIDES, dimension as i64], b)
    }

    pub fn unpack(self, b: &mut Emitter) -> View {
        let ([allocated, aligned], offset) = (self.pointers(b), self.number(layout(self.ty).1, &[OFFSET], b));
        let sizes = self.sizes(b);
        let strides = (0..sizes.len()).map(|dimension| self.stride(dimension, b)).collect();
        View { allocated, aligned, offset, sizes, strides }
    }

    /// The address of the element at `indices`; without any, of the first.
    pub fn address(self, indices: &[Value], b: &mut Emitter) -> Value {
        let ((strides, offset), aligned) = (layout(self.ty), b.member(self.value, &[ALIGNED]));
        let mut distance = (offset != 0).then(|| self.number(offset, &[OFFSET], b));
        for (dimension, &index) in indices.iter().enumerate() {
            let step = if strides[dimension] == 1 { None } else { Some(self.stride(dimension, b)) };
            let term = step.map_or(index, |step| product(index, step, b));
            distance = Some(distance.map_or(term, |sum| b.apply("add", &[sum, term])));
        }
        distance.map_or(aligned, |distance| b.advance(aligned, self.element(b), distance))
    }

    /// The descriptor of unknown rank that points to a copy of this one on the stack.
    pub fn erase_rank(self, b: &mut Emitter) -> Value {
        let fields = [b.index(self.ty.rank().unwrap_or(0) as i64), b.spill(self.value)];
        b.pack(struct_type(&[b.settings.index, pointer_type()]), &fields)
    }
}

/// The descriptor of a memref whose type `ty` had no rank.
#[derive(Clone, Copy)]
pub struct Unranked {
    pub value: Value,
    pub ty: Type,
}

impl Unranked {
    pub fn rank(self, b: &mut Emitter) -> Value {
        b.member(self.value, &[0])
    }

    /// The ranked descriptor, or its start, as a `ty`.
    pub fn read(self, ty: Type, b: &mut Emitter) -> Value {
        let place = b.member(self.value, &[1]);
        b.emit("load", ty, &[place])
    }

    pub fn pointers(self, b: &mut Emitter) -> [Value; 2] {
        let pair = self.read(struct_type(&[pointer_into(self.ty); 2]), b);
        [ALLOCATED, ALIGNED].map(|field| b.member(pair, &[field]))
    }

    /// The address of number `position` after the offset, in a ranked descriptor at `start`.
    fn number_at(self, start: Value, position: Value, b: &mut Emitter) -> Value {
        let (index, pointer) = (b.settings.index, pointer_into(self.ty));
        let layout = struct_type(&[pointer, pointer, index, llvm::ArrayType::get(0, index)]);
        let path = [0, SIZES as i32, llvm::DYNAMIC_INDEX];
        llvm::GetElementPtr::create(b, pointer_type(), start, &[position], &path, layout).res(b)
    }

    pub fn size(self, dimension: Value, b: &mut Emitter) -> Value {
        let start = b.member(self.value, &[1]);
        let place = self.number_at(start, dimension, b);
        b.emit("load", b.settings.index, &[place])
    }

    /// The bytes of the ranked descriptor.
    fn byte_size(self, b: &mut Emitter) -> Value {
        let (rank, null) = (self.rank(b), b.emit("mlir.zero", pointer_type(), &[]));
        let numbers = b.apply("add", &[rank, rank]);
        let end = self.number_at(null, numbers, b);
        b.emit("ptrtoint", b.settings.index, &[end])
    }

    /// Copies the ranked descriptor to `place`, and points there.
    fn copy_to(self, place: Value, size: Value, b: &mut Emitter) -> Value {
        let source = b.member(self.value, &[1]);
        b.create_op("intr.memcpy", None, &[place, source, size], &[("isVolatile", Attribute::bool(false))]);
        b.with_member(self.value, &[1], place)
    }

    pub fn copy_to_heap(self, b: &mut Emitter) -> Result<Value, Refusal> {
        let size = self.byte_size(b);
        let place = b.ask_library("malloc", pointer_type(), &[size])?;
        Ok(self.copy_to(place, size, b))
    }

    pub fn move_to_stack(self, b: &mut Emitter) -> Result<Value, Refusal> {
        let size = self.byte_size(b);
        let slot = llvm::Alloca::create(b, pointer_type(), size, Type::int(8));
        slot.set_alignment(b, Some(8));
        let (moved, old) = (self.copy_to(slot.res(b), size, b), b.member(self.value, &[1]));
        b.call_library("free", None, &[old])?;
        Ok(moved)
    }
}

/// The allocated and the aligned pointer of a memref of any rank.
pub fn pointers(value: Value, ty: Type, b: &mut Emitter) -> [Value; 2] {
    if ty.is_ranked_memref() { Ranked { value, ty }.pointers(b) } else { Unranked { value, ty }.pointers(b) }
}
