//! Memrefs as machine values.

mod access;
mod allocation;
mod atomic;
mod globals;
mod rows;
mod vectors;
mod views;

use cranelift_codegen::ir::{self as clif, InstBuilder};
use terrace_ir::{DYNAMIC, Type, Value, list};
use terrace_runtime::native::{DescriptorWord, Extent, Service};

pub(super) use allocation::Allocations;
pub(super) use atomic::combining_op;

use super::values::MEMORY;
use super::{Parts, Rule, Translator};
use crate::repr::{Repr, WORD, layout_words};

pub(super) const RULES: [&[Rule]; 6] =
    [access::RULES, allocation::RULES, atomic::RULES, globals::RULES, vectors::RULES, views::RULES];

/// A ranked memref, with a machine value even for what its type fixes.
#[derive(Clone)]
pub(super) struct MemRef {
    extent: clif::Value,
    data: clif::Value,
    offset: clif::Value,
    sizes: Parts,
    strides: Parts,
}

impl MemRef {
    fn from_words(words: &[clif::Value]) -> Self {
        let (sizes, strides) = words[3..].split_at((words.len() - 3) / 2);
        Self { extent: words[0], data: words[1], offset: words[2], sizes: sizes.into(), strides: strides.into() }
    }

    /// Its descriptor, without the rank.
    pub fn words(&self) -> Parts {
        [self.extent, self.data, self.offset].iter().chain(&self.sizes).chain(&self.strides).copied().collect()
    }
}

/// The bytes of an element of a memref type.
pub(super) fn element_size(ty: Type) -> usize {
    element_repr(ty).size()
}

fn element_repr(ty: Type) -> Repr {
    Repr::known(ty.element_type().expect("a memref has elements"))
}

impl Translator<'_, '_> {
    /// A ranked memref from its parts.
    pub(super) fn unpack(&mut self, ty: Type, parts: &[clif::Value]) -> MemRef {
        let (mut words, mut dynamic) = (Parts::from(&parts[..2]), parts[2..].iter().copied());
        words.extend(layout_words(ty).into_iter().map(|word| self.static_or(word, &mut dynamic)));
        MemRef::from_words(&words)
    }

    fn static_or(&mut self, word: i64, dynamic: &mut impl Iterator<Item = clif::Value>) -> clif::Value {
        if word == DYNAMIC { dynamic.next().expect("each dynamic number has a value") } else { self.word(word) }
    }

    /// A mixed index list, in which each [`DYNAMIC`] stands for the next of `values`.
    pub(super) fn mixed(&mut self, statics: &[i64], values: &[Value]) -> Parts {
        let mut dynamic = self.all_parts(values).into_iter();
        statics.iter().map(|&word| self.static_or(word, &mut dynamic)).collect()
    }

    fn memref(&mut self, value: Value) -> MemRef {
        self.unpack(value.ty(self.ir), &self.parts(value))
    }

    /// The parts of `memref` as a value of `ty`, which is trusted in what it says of the layout.
    fn pack(&mut self, memref: &MemRef, ty: Type) -> Parts {
        if !ty.is_ranked_memref() {
            let descriptor = self.spill_memref(memref);
            return list![self.request_word(Service::Keep, &[descriptor])];
        }
        let words = memref.words();
        let dynamic =
            words[2..].iter().zip(layout_words(ty)).filter(|&(_, word)| word == DYNAMIC).map(|(value, _)| value);
        words[..2].iter().chain(dynamic).copied().collect()
    }

    /// `memref` as the only result of the current op.
    fn result(&mut self, memref: &MemRef) -> Parts {
        self.pack(memref, self.op.result(self.ir, 0).ty(self.ir))
    }

    fn spill_memref(&mut self, memref: &MemRef) -> clif::Value {
        let mut words = memref.words();
        words.insert(0, self.word(memref.sizes.len() as i64));
        self.spill(&words)
    }

    /// The address of a descriptor of a ranked or unranked memref, which is good until the current op runs again.
    pub(super) fn descriptor(&mut self, ty: Type, parts: &[clif::Value]) -> clif::Value {
        if !ty.is_ranked_memref() {
            return parts[0];
        }
        let memref = self.unpack(ty, parts);
        self.spill_memref(&memref)
    }

    fn descriptor_of(&mut self, value: Value) -> clif::Value {
        self.descriptor(value.ty(self.ir), &self.parts(value))
    }

    pub(super) fn descriptor_word(&mut self, descriptor: clif::Value, word: DescriptorWord) -> clif::Value {
        self.b.ins().load(WORD, MEMORY, descriptor, 8 * word as i32)
    }

    /// The first `rank` dimensions' worth of a descriptor, which must have that many.
    fn read_descriptor(&mut self, descriptor: clif::Value, rank: usize) -> MemRef {
        let words = self.load_parts(&vec![WORD; 3 + 2 * rank], descriptor, 8 * DescriptorWord::Extent as i32);
        MemRef::from_words(&self.make_valid(Repr::UnrankedMemRef, words))
    }

    /// The parts of a value of `ty` from a descriptor of its rank that stays valid.
    pub(super) fn memref_from_descriptor(&mut self, descriptor: clif::Value, ty: Type) -> Parts {
        let Some(rank) = ty.rank() else { return list![descriptor] };
        let memref = self.read_descriptor(descriptor, rank);
        self.pack(&memref, ty)
    }

    /// A ranked or unranked memref without its dimensions.
    fn base(&mut self, value: Value) -> MemRef {
        if value.ty(self.ir).is_ranked_memref() {
            MemRef::from_words(&self.memref(value).words()[..3])
        } else {
            self.read_descriptor(self.value(value), 0)
        }
    }

    pub(super) fn extent_start(&mut self, extent: clif::Value) -> clif::Value {
        self.b.ins().load(WORD, MEMORY, extent, Extent::START)
    }

    /// The strides of `sizes` if the innermost elements are `stride` apart and there are no other gaps.
    fn strides_from(&mut self, mut stride: clif::Value, sizes: &[clif::Value]) -> Parts {
        let mut strides: Parts = list![stride; sizes.len()];
        for inner in (1..sizes.len()).rev() {
            stride = self.b.ins().imul(stride, sizes[inner]);
            strides[inner - 1] = stride;
        }
        strides
    }

    /// A row-major view of `sizes` at the data of `base`.
    fn contiguous(&mut self, base: &MemRef, sizes: Parts) -> MemRef {
        let (offset, one) = (self.word(0), self.word(1));
        MemRef { extent: base.extent, data: base.data, offset, strides: self.strides_from(one, &sizes), sizes }
    }

    /// The extent of a ranked memref, and the address of its first element.
    pub(super) fn first_element(&mut self, value: Value) -> [clif::Value; 2] {
        let memref = self.memref(value);
        let bytes = self.b.ins().imul_imm_u(memref.offset, element_size(value.ty(self.ir)) as i64);
        [memref.extent, self.b.ins().iadd(memref.data, bytes)]
    }

    /// Where the element at `indices` is, counted in elements.
    fn position(&mut self, memref: &MemRef, indices: &[clif::Value]) -> clif::Value {
        indices.iter().zip(&memref.strides).fold(memref.offset, |position, (&index, &stride)| {
            let distance = self.b.ins().imul(index, stride);
            self.b.ins().iadd(position, distance)
        })
    }
}
