//! Tensors of static shape, and the ops that make, reshape, cut and pad them.

use terrace_dialects_base::arith;
use terrace_dialects_base::builtin::UnrealizedConversionCast as Cast;
use terrace_dialects_core::shaped::{self, Reassociation};
use terrace_dialects_core::tensor;
use terrace_dialects_linalg::linalg;
use terrace_interfaces::{Folded, Slice};
use terrace_ir::{Attribute, AttributeKind, DenseElements, Ir, List, Op, Rewriter, Type, Value};

use super::{Builder, Scalar};
use crate::types::lowered;

/// A tensor whose shape is static.
#[derive(Clone, Copy)]
pub(crate) struct Tensor<'a> {
    pub builder: Builder<'a>,
    pub value: Value,
    pub shape: &'static [i64],
    pub element: Type,
}

/// Constant elements under their lowered type, sharing the data. Any other attribute stays.
pub(crate) fn signless_elements(attribute: Attribute) -> Attribute {
    let Some(ty) = attribute.ty().filter(|&ty| ty.is_tensor() && lowered(ty) != ty).map(lowered) else {
        return attribute;
    };
    match *attribute.kind() {
        AttributeKind::Dense(elements) => elements.bitcast(ty).into(),
        AttributeKind::DenseResource { resource, .. } => Attribute::dense_resource(ty, resource),
        AttributeKind::Sparse { indices, values, .. } => {
            Attribute::sparse(ty, indices, values.bitcast(lowered(values.ty())))
        }
        _ => attribute,
    }
}

/// The element of a tensor of rank 0 that was made from it.
pub(crate) fn wrapped_scalar(ir: &Ir, tensor: Value) -> Option<Value> {
    let wrapper = tensor.defined_by::<tensor::FromElements>(ir).filter(|_| tensor.ty(ir).rank() == Some(0))?;
    Some(Op::from(wrapper).operand(ir, 0))
}

fn folded(numbers: &[i64]) -> List<Folded> {
    numbers.iter().copied().map(Folded::index).collect()
}

/// A slice at `offsets` with the stride 1.
pub(super) fn window(offsets: &[Folded], sizes: &[i64]) -> Slice {
    Slice::new(offsets.into(), folded(sizes), folded(&vec![1; sizes.len()]))
}

impl<'a> Builder<'a> {
    /// The tensor that a value of the old program stands for.
    pub fn tensor(self, value: Value) -> Tensor<'a> {
        self.with(|rw| {
            let (old, new) = (value.ty(rw), lowered(value.ty(rw)));
            let source = value.defined_by::<Cast>(rw).and_then(|cast| Op::from(cast).iter_operands(rw).next());
            let value = match source.filter(|source| source.ty(rw) == new) {
                _ if old == new => value,
                Some(source) => source,
                None => Cast::create(rw, &[new], &[value]).result(rw, 0),
            };
            let element = old.element_type().unwrap_or(new.element_or_self());
            Tensor { builder: self, value, shape: new.shape().unwrap_or_default(), element }
        })
    }

    /// The tensor that `create` gives for the lowered type.
    fn make(self, shape: &[i64], element: Type, create: impl FnOnce(&mut Rewriter, Type) -> Value) -> Tensor<'a> {
        let ty = Type::tensor(shape, lowered(element));
        let value = self.with(|rw| create(rw, ty));
        Tensor { builder: self, value, shape: ty.shape().unwrap_or_default(), element }
    }

    pub fn empty(self, shape: &[i64], element: Type) -> Tensor<'a> {
        self.make(shape, element, |rw, ty| tensor::Empty::create(rw, ty, &[]).result(rw))
    }

    pub fn filled(self, shape: &[i64], value: Scalar<'a>) -> Tensor<'a> {
        let empty = self.empty(shape, value.ty);
        empty.with_value(self.with(|rw| Op::from(linalg::Fill::build(rw, value.value, empty.value)).result(rw, 0)))
    }

    pub fn zeros(self, shape: &[i64], element: Type) -> Tensor<'a> {
        self.filled(shape, self.int(element, 0))
    }

    /// A tensor of `elements`, of which there is at least one.
    pub fn tensor_of(self, shape: &[i64], elements: &[Scalar<'a>]) -> Tensor<'a> {
        let values: Vec<Value> = elements.iter().map(|element| element.value).collect();
        self.make(shape, elements[0].ty, |rw, ty| tensor::FromElements::create(rw, ty, &values).result(rw))
    }

    /// A constant that shares the data of `elements`.
    pub fn constant(self, elements: Attribute) -> Tensor<'a> {
        let ty = elements.ty().expect("elements have a type");
        let shape = ty.shape().unwrap_or_default();
        self.make(shape, ty.element_or_self(), |rw, _| arith::constant(rw, signless_elements(elements)))
    }

    /// A constant of `f32` or `f64` numbers.
    pub fn table(self, shape: &[i64], element: Type, numbers: impl Iterator<Item = f64>) -> Tensor<'a> {
        let bytes: Vec<u8> = match element == Type::f32() {
            true => numbers.flat_map(|number| (number as f32).to_le_bytes()).collect(),
            false => numbers.flat_map(f64::to_le_bytes).collect(),
        };
        let elements = self.with(|rw| DenseElements::from_bytes(Type::tensor(shape, element), bytes, rw.blobs()));
        self.constant(elements.expect("there is a number for each element").into())
    }

    /// Joins `parts`, of which there is at least one, along `dim`.
    pub fn concatenate(self, parts: &[Tensor<'a>], dim: usize) -> Tensor<'a> {
        let mut shape = parts[0].shape.to_vec();
        shape[dim] = parts.iter().map(|part| part.shape[dim]).sum();
        let values: Vec<Value> = parts.iter().filter(|part| part.shape[dim] > 0).map(|part| part.value).collect();
        self.make(&shape, parts[0].element, |rw, ty| match values[..] {
            [] => parts[0].value,
            [only] => only,
            _ => tensor::Concat::create(rw, ty, &values, dim as i64).result(rw),
        })
    }
}

impl<'a> Tensor<'a> {
    pub fn rank(self) -> usize {
        self.shape.len()
    }

    pub fn count(self) -> i64 {
        self.shape.iter().product()
    }

    /// Another value of the same type.
    pub fn with_value(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// A value of the old program's type `ty`.
    pub fn viewed_as(self, ty: Type) -> Value {
        self.builder.with(|rw| match self.value.ty(rw) == ty {
            true => self.value,
            false => Cast::create(rw, &[ty], &[self.value]).result(rw, 0),
        })
    }

    /// The elements, if they are constant.
    pub fn constant_elements(self) -> Option<DenseElements> {
        self.builder.with(|rw| self.value.defined_by::<arith::Constant>(rw)?.attribute(rw, "value")?.as_dense())
    }

    /// The element of a tensor of rank 0 that was made from it.
    pub fn wrapped_scalar(self) -> Option<Scalar<'a>> {
        let element = self.builder.with(|rw| wrapped_scalar(rw, self.value))?;
        Some(self.builder.scalar(element, self.element))
    }

    pub fn at(self, indices: &[Scalar<'a>]) -> Scalar<'a> {
        if let Some(element) = self.constant_elements().and_then(DenseElements::splat_value) {
            return self.builder.element(element, self.element);
        }
        let indices: Vec<Value> = indices.iter().map(|index| index.value).collect();
        let value = self.builder.with(|rw| tensor::Extract::create(rw, self.value, &indices).result(rw));
        self.builder.scalar(value, self.element)
    }

    /// The element of a tensor that has one.
    pub fn only(self) -> Scalar<'a> {
        let extract = || self.at(&self.shape.iter().map(|_| self.builder.index(0)).collect::<Vec<_>>());
        self.wrapped_scalar().unwrap_or_else(extract)
    }

    /// The tensor with `element` at `indices`.
    pub fn set(self, indices: &[Scalar<'a>], element: Scalar<'a>) -> Self {
        let indices: Vec<Value> = indices.iter().map(|index| index.value).collect();
        self.with_value(
            self.builder.with(|rw| tensor::Insert::create(rw, element.value, self.value, &indices).result(rw)),
        )
    }

    /// The same tensor, written to where `destination` is.
    pub fn copy_into(self, destination: Self) -> Self {
        self.with_value(
            self.builder.with(|rw| Op::from(linalg::Copy::build(rw, self.value, destination.value)).result(rw, 0)),
        )
    }

    /// The same elements in the same order: a collapse, an expansion, or one after the other.
    pub fn reshape(self, shape: &[i64]) -> Self {
        if shape == self.shape {
            return self;
        }
        if self.count() == 0 {
            return self.builder.empty(shape, self.element);
        }
        let (common, from, to) = common_grouping(self.shape, shape);
        let collapsed = self.builder.make(&common, self.element, |rw, ty| match common == self.shape {
            true => self.value,
            false => shaped::collapse(rw, ty, self.value, &Reassociation::from_lengths(from)),
        });
        self.builder.make(shape, self.element, |rw, ty| match common == shape {
            true => collapsed.value,
            false => shaped::expand(rw, ty, collapsed.value, &Reassociation::from_lengths(to), &folded(shape)),
        })
    }

    /// Splits the dimension `dim` into `groups` equal parts, which becomes a dimension before it.
    pub fn split(self, dim: usize, groups: i64) -> Self {
        let mut shape = self.shape.to_vec();
        shape.splice(dim..=dim, [groups, self.shape[dim] / groups]);
        let lengths = (0..self.rank()).map(|position| if position == dim { 2 } else { 1 });
        self.builder.make(&shape, self.element, |rw, ty| {
            shaped::expand(rw, ty, self.value, &Reassociation::from_lengths(lengths), &folded(&shape))
        })
    }

    /// `slice` of the tensor, with the shape `shape`, which may leave out sizes of 1.
    pub(super) fn extract(self, slice: &Slice, shape: &[i64]) -> Self {
        self.builder
            .make(shape, self.element, |rw, ty| tensor::ExtractSlice::build_as(rw, ty, self.value, slice).result(rw))
    }

    fn insert(self, part: Self, slice: &Slice) -> Self {
        self.with_value(
            self.builder.with(|rw| tensor::InsertSlice::build(rw, part.value, self.value, slice).result(rw)),
        )
    }

    pub fn slice(self, offsets: &[i64], sizes: &[i64], strides: &[i64]) -> Self {
        if sizes == self.shape {
            return self;
        }
        if sizes.contains(&0) {
            return self.builder.empty(sizes, self.element);
        }
        self.extract(&Slice::new(folded(offsets), folded(sizes), folded(strides)), sizes)
    }

    /// The `size` entries from `start` along `dim`.
    pub fn narrow(self, dim: usize, start: i64, size: i64) -> Self {
        let (mut offsets, mut sizes) = (vec![0; self.rank()], self.shape.to_vec());
        (offsets[dim], sizes[dim]) = (start, size);
        self.slice(&offsets, &sizes, &vec![1; self.rank()])
    }

    /// The part of shape `sizes` at `offsets`, which must lie inside.
    pub fn slice_at(self, offsets: &[Folded], sizes: &[i64]) -> Self {
        self.extract(&window(offsets, sizes), sizes)
    }

    /// The tensor with `part` at `offsets`, where it must lie inside.
    pub fn update_at(self, offsets: &[Folded], part: Self) -> Self {
        self.insert(part, &window(offsets, part.shape))
    }

    /// The slice that has `index` along `dim`.
    fn layer(self, dim: usize, index: Scalar<'a>) -> Slice {
        let mut slice = window(&folded(&vec![0; self.rank()]), self.shape);
        slice.offsets_mut()[dim] = index.value.into();
        slice.sizes_mut()[dim] = Folded::index(1);
        slice
    }

    /// The elements that have `index` along `dim`, without that dimension.
    pub fn subtensor(self, dim: usize, index: Scalar<'a>) -> Self {
        self.extract(&self.layer(dim, index), &[&self.shape[..dim], &self.shape[dim + 1..]].concat())
    }

    /// The tensor with `part` as its [`Tensor::subtensor`].
    pub fn with_subtensor(self, dim: usize, index: Scalar<'a>, part: Self) -> Self {
        self.insert(part, &self.layer(dim, index))
    }

    /// Puts `value` around the elements, which are `spacing` apart. Negative padding removes elements.
    pub fn pad(self, value: Scalar<'a>, low: &[i64], high: &[i64], spacing: &[i64]) -> Self {
        let (mut shape, mut first, mut kept, mut offsets) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (dim, &size) in self.shape.iter().enumerate() {
            let [size, step, low, high] = [size, spacing[dim], low[dim], high[dim]].map(i128::from);
            let padded = (low + high + if size == 0 { 0 } else { (size - 1) * step + 1 }).max(0);
            // How many elements land before `position`.
            let before = |position: i128| (position - low + step - 1).div_euclid(step).clamp(0, size);
            shape.push(padded as i64);
            first.push(before(0) as i64);
            kept.push((before(padded) - before(0)) as i64);
            offsets.push((low + before(0) * step) as i64);
        }
        if kept.contains(&0) {
            return self.builder.filled(&shape, value);
        }
        let part = self.slice(&first, &kept, &vec![1; self.rank()]);
        if shape == kept {
            return part;
        }
        if spacing.iter().any(|&step| step != 1) {
            let slice = Slice::new(folded(&offsets), folded(&kept), folded(spacing));
            return self.builder.filled(&shape, value).insert(part, &slice);
        }
        let after: Vec<i64> = (0..self.rank()).map(|dim| shape[dim] - offsets[dim] - kept[dim]).collect();
        self.builder.make(&shape, self.element, |rw, ty| {
            tensor::Pad::build(rw, Some(ty), part.value, &folded(&offsets), &folded(&after), value.value).result(rw)
        })
    }
}

/// The finest shape that both `a` and `b` collapse to, and how many dimensions of each go into each of its own.
fn common_grouping(a: &[i64], b: &[i64]) -> (Vec<i64>, Vec<usize>, Vec<usize>) {
    let (mut common, mut lengths, mut next) = (Vec::new(), [Vec::new(), Vec::new()], [0, 0]);
    while next[0] < a.len() && next[1] < b.len() {
        let (start, mut products) = (next, [a[next[0]], b[next[1]]]);
        next = [start[0] + 1, start[1] + 1];
        while products[0] != products[1] {
            let side = usize::from(products[1] < products[0]);
            products[side] *= [a, b][side][next[side]];
            next[side] += 1;
        }
        common.push(products[0]);
        (0..2).for_each(|side| lengths[side].push(next[side] - start[side]));
    }
    // What is left has the size 1.
    for (side, shape) in [a, b].into_iter().enumerate() {
        if let Some(last) = lengths[side].last_mut() {
            *last += shape.len() - next[side];
        }
    }
    let [from, to] = lengths;
    (common, from, to)
}
