//! The op that is being lowered.

use terrace_ir::{Attribute, List, Op, Type};

use crate::build::{Builder, Tensor};
use crate::region::Computation;

/// A verified op with static shapes, and the place where its replacement is built.
pub(crate) struct Source<'a> {
    pub builder: Builder<'a>,
    pub op: Op,
}

/// The numbers of a dense array, or none.
pub(crate) fn numbers(list: impl Into<Option<Attribute>>) -> &'static [i64] {
    list.into().and_then(Attribute::as_i64_array).unwrap_or_default()
}

/// The numbers of a dense array that names dimensions.
pub(crate) fn dimensions(list: impl Into<Option<Attribute>>) -> Vec<usize> {
    numbers(list).iter().map(|&dim| dim as usize).collect()
}

/// The dimensions below `rank` that are not in `named`.
pub(crate) fn other_dimensions(rank: usize, named: &[usize]) -> Vec<usize> {
    (0..rank).filter(|dim| !named.contains(dim)).collect()
}

/// The entries of `list` at `positions`.
pub(crate) fn pick<T: Copy>(list: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| list[position]).collect()
}

impl<'a> Source<'a> {
    pub fn new(builder: Builder<'a>, op: Op) -> Self {
        Self { builder, op }
    }

    /// The name of the op, with its dialect.
    pub fn name(&self) -> &'static str {
        self.builder.with(|rw| self.op.name(rw).as_str())
    }

    pub fn operand(&self, position: usize) -> Tensor<'a> {
        self.builder.tensor(self.builder.with(|rw| self.op.operand(rw, position)))
    }

    pub fn operands(&self) -> Vec<Tensor<'a>> {
        self.builder.with(|rw| self.op.operands(rw)).into_iter().map(|value| self.builder.tensor(value)).collect()
    }

    pub fn result_types(&self) -> List<Type> {
        self.builder.with(|rw| self.op.result_types(rw))
    }

    /// The shape of the first result.
    pub fn shape(&self) -> &'static [i64] {
        self.result_types()[0].shape().unwrap_or_default()
    }

    /// The element type of the first result.
    pub fn element(&self) -> Type {
        self.result_types()[0].element_or_self()
    }

    pub fn attribute(&self, name: &str) -> Option<Attribute> {
        self.builder.with(|rw| self.op.attribute(rw, name))
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        self.attribute(name)?.as_i64()
    }

    /// A required attribute that names a dimension.
    pub fn dimension(&self, name: &str) -> usize {
        self.int(name).unwrap_or_default() as usize
    }

    pub fn flag(&self, name: &str) -> bool {
        self.attribute(name).and_then(Attribute::as_bool).unwrap_or(false)
    }

    pub fn text(&self, name: &str) -> &'static str {
        self.attribute(name).and_then(Attribute::as_str).unwrap_or_default()
    }

    pub fn list(&self, name: &str) -> &'static [i64] {
        numbers(self.attribute(name))
    }

    /// An optional list of `count` strides or dilations.
    pub fn factors(&self, name: &str, count: usize) -> Vec<i64> {
        (0..count).map(|position| self.list(name).get(position).copied().unwrap_or(1)).collect()
    }

    /// The low and the high column of the optional table `padding`, which has `count` rows.
    pub fn padding(&self, count: usize) -> [Vec<i64>; 2] {
        let table = self.attribute("padding").and_then(Attribute::as_dense).filter(|table| table.len() == 2 * count);
        let entry = |position| table.and_then(|table| table.get(position).as_i64()).unwrap_or(0);
        [0, 1].map(|side| (0..count).map(|row| entry(2 * row + side)).collect())
    }

    /// The parameters of the attribute `name`.
    pub fn fields(&self, name: &str) -> &'static [Attribute] {
        self.attribute(name).and_then(Attribute::as_dialect).map_or(&[], |(_, parameters)| parameters)
    }

    /// The case of the enum attribute `name`.
    pub fn choice<T>(&self, name: &str, decode: fn(Attribute) -> Option<T>) -> Option<T> {
        decode(*self.fields(name).first()?)
    }

    pub fn computation(&self, position: usize) -> Computation<'a> {
        let block = self.builder.with(|rw| self.op.region(rw, position).entry_block(rw));
        Computation::new(self.builder, block.expect("the op is verified"))
    }
}
