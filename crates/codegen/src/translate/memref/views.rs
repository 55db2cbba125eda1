//! Ops that describe a memref or view it differently. None of them touches its elements, or can fail.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use terrace_dialects_core::memref;
use terrace_dialects_core::shaped::{Reassociation, drop_dims, slice_of};
use terrace_interfaces::Folded;
use terrace_interpreter::ScalarType;
use terrace_ir::{Attribute, DYNAMIC, Op, Type, TypedOp, list};
use terrace_runtime::native::{DescriptorWord, Service};

use super::{MEMORY, MemRef, Parts, Rule, Translator};
use crate::program::Compiled;
use crate::repr::{WORD, static_layout};
use crate::translate::values::one;

pub(super) const RULES: &[Rule] = &[
    Rule(memref::Cast::NAME, cast),
    Rule(memref::MemorySpaceCast::NAME, |t, op| Ok(t.operands(op))),
    Rule(memref::AssumeAlignment::NAME, |t, op| Ok(t.operands(op))),
    Rule(memref::DistinctObjects::NAME, |t, op| Ok(t.operands(op))),
    Rule(memref::SubView::NAME, subview),
    Rule(memref::ReinterpretCast::NAME, reinterpret_cast),
    Rule(memref::ExpandShape::NAME, expand_shape),
    Rule(memref::CollapseShape::NAME, collapse_shape),
    Rule(memref::Reshape::NAME, reshape),
    Rule(memref::Transpose::NAME, transpose),
    Rule(memref::View::NAME, view),
    Rule(memref::Rank::NAME, rank),
    Rule(memref::Dim::NAME, dim),
    Rule(memref::ExtractAlignedPointerAsIndex::NAME, |t, op| one(t.base(op.operand(t.ir, 0)).data)),
    Rule(memref::ExtractStridedMetadata::NAME, |t, op| Ok(t.memref(op.operand(t.ir, 0)).words())),
];

fn cast(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (source, ty) = (op.operand(t.ir, 0), op.result(t.ir, 0).ty(t.ir));
    let mut memref = match (source.ty(t.ir).rank(), ty.rank()) {
        (Some(_), _) => t.memref(source),
        (None, Some(rank)) => {
            let descriptor = t.request_word(Service::ExpectRank(rank), &t.parts(source));
            t.read_descriptor(descriptor, rank)
        }
        (None, None) => return Ok(t.parts(source)),
    };
    if t.program.checked && ty.is_ranked_memref() {
        let (fits, nowhere) = (has_layout_of(t, &memref, ty), t.nowhere());
        memref.extent = t.b.ins().select(fits, memref.extent, nowhere);
    }
    Ok(t.result(&memref))
}

/// Whether `memref` is as `ty` says. The stride of a dimension with one element does not matter.
fn has_layout_of(t: &mut Translator, memref: &MemRef, ty: Type) -> clif::Value {
    let (wanted, mut fits) = (static_layout(ty), t.int(types::I8, 1));
    let sizes = memref.sizes.iter().zip(&wanted.sizes).map(|(&size, &wanted)| (size, wanted, None));
    let strides = memref
        .strides
        .iter()
        .zip(&wanted.strides)
        .zip(&memref.sizes)
        .map(|((&stride, &wanted), &size)| (stride, wanted, Some(size)));
    for (value, wanted, size) in
        sizes.chain(strides).chain([(memref.offset, wanted.offset, None)]).filter(|one| one.1 != DYNAMIC)
    {
        let mut agrees = t.compare_with(IntCC::Equal, value, wanted.into());
        if let Some(size) = size {
            let is_unused = t.compare_with(IntCC::SignedLessThan, size, 2);
            agrees = t.b.ins().bor(agrees, is_unused);
        }
        fits = t.b.ins().band(fits, agrees);
    }
    fits
}

/// The offsets, sizes and strides of `op`.
fn slice(t: &mut Translator, op: Op) -> [Parts; 3] {
    let slice = slice_of(t.ir, op);
    slice.parts().map(|list| {
        let (statics, values) = Folded::split(list);
        t.mixed(&statics, &values)
    })
}

fn subview(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (source, [offsets, sizes, steps]) = (t.memref(op.operand(t.ir, 0)), slice(t, op));
    let strides: Parts = source.strides.iter().zip(steps).map(|(&stride, step)| t.b.ins().imul(stride, step)).collect();
    let (offset, dropped) = (t.position(&source, &offsets), memref::SubView::wrap(op).dropped_dims(t.ir));
    Ok(t.result(&MemRef {
        offset,
        sizes: drop_dims(&sizes, &dropped),
        strides: drop_dims(&strides, &dropped),
        ..source
    }))
}

fn reinterpret_cast(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (base, [offsets, sizes, strides]) = (t.base(op.operand(t.ir, 0)), slice(t, op));
    Ok(t.result(&MemRef { offset: offsets[0], sizes, strides, ..base }))
}

fn groups(reassociation: &[Attribute]) -> Reassociation {
    Reassociation::from_attributes(reassociation).expect("the groups were verified")
}

fn expand_shape(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, memref::ExpandShape::wrap(op));
    let (source, sizes) = (t.memref(op.src(ir)), t.mixed(op.static_output_shape(ir), &op.output_shape(ir)));
    // A memref of rank 0 has no groups, and expands to dimensions of size 1.
    let mut strides: Parts = list![t.word(1); sizes.len()];
    for (group, &stride) in groups(op.reassociation(ir)).groups().zip(&source.strides) {
        strides[group.clone()].copy_from_slice(&t.strides_from(stride, &sizes[group]));
    }
    Ok(t.result(&MemRef { sizes, strides, ..source }))
}

/// A group has the stride of its innermost dimension whose size is not 1.
fn collapse_shape(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, memref::CollapseShape::wrap(op));
    let source = t.memref(op.src(ir));
    let collapse = |group: std::ops::Range<usize>| {
        let outermost = (source.sizes[group.start], source.strides[group.start]);
        group.skip(1).fold(outermost, |(size, stride), inner| {
            let is_unit = t.compare_with(IntCC::Equal, source.sizes[inner], 1);
            (t.b.ins().imul(size, source.sizes[inner]), t.b.ins().select(is_unit, stride, source.strides[inner]))
        })
    };
    let (sizes, strides) = groups(op.reassociation(ir)).groups().map(collapse).unzip();
    Ok(t.result(&MemRef { sizes, strides, ..source }))
}

fn reshape(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (source, shape, ty) = (op.operand(t.ir, 0), op.operand(t.ir, 1), op.result(t.ir, 0).ty(t.ir));
    let width = shape.ty(t.ir).element_or_self().constant_width().unwrap_or(64);
    let descriptors = [t.descriptor_of(source), t.descriptor_of(shape)];
    let descriptor = t.request_word(Service::Reshape(width), &descriptors);
    Ok(t.memref_from_descriptor(descriptor, ty))
}

fn transpose(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (source, permutation) = (t.memref(op.operand(t.ir, 0)), memref::Transpose::wrap(op).permutation(t.ir));
    let dimensions = permutation.results().iter().filter_map(|result| result.as_dim());
    let (sizes, strides) = dimensions.map(|from| (source.sizes[from as usize], source.strides[from as usize])).unzip();
    Ok(t.result(&MemRef { sizes, strides, ..source }))
}

fn view(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, memref::View::wrap(op));
    let (source, ty, shift) = (t.memref(op.source(ir)), op.result(ir).ty(ir), t.value(op.byte_shift(ir)));
    if ScalarType::of(ty.element_or_self()).is_none() {
        return Err(t.unsupported(format!("bytes cannot be viewed as '{}'", ty.element_or_self())));
    }
    let (data, sizes) = (t.b.ins().iadd(source.data, shift), t.mixed(ty.shape().unwrap_or_default(), &op.sizes(ir)));
    let viewed = t.contiguous(&MemRef { data, ..source }, sizes);
    Ok(t.result(&viewed))
}

fn rank(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let source = op.operand(t.ir, 0);
    one(match source.ty(t.ir).rank() {
        Some(rank) => t.word(rank as i64),
        None => t.descriptor_word(t.value(source), DescriptorWord::Rank),
    })
}

/// A dimension that does not exist has any size.
fn dim(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (source, dimension) = (op.operand(t.ir, 0), t.value(op.operand(t.ir, 1)));
    if source.ty(t.ir).is_ranked_memref() {
        return one(t.memref(source).sizes.into_iter().zip(0..).fold(dimension, |found, (size, position)| {
            let is_wanted = t.compare_with(IntCC::Equal, dimension, position);
            t.b.ins().select(is_wanted, size, found)
        }));
    }
    let (descriptor, rank) = (t.value(source), rank(t, op)?[0]);
    let (exists, before_first) = (t.b.ins().icmp(IntCC::UnsignedLessThan, dimension, rank), t.word(-1));
    let position = t.b.ins().select(exists, dimension, before_first);
    let bytes = t.b.ins().imul_imm_u(position, 8);
    let address = t.b.ins().iadd(descriptor, bytes);
    one(t.b.ins().load(WORD, MEMORY, address, 8 * DescriptorWord::Sizes as i32))
}
