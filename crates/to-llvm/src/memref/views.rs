//! The ops that only read or make descriptors.

use terrace_dialects_core::memref;
use terrace_dialects_llvm::llvm::{self, ICmpPredicate};
use terrace_interfaces::constant_int;
use terrace_ir::{Attribute, List, Op, Type, Value};
use terrace_passes::Converted;

use super::descriptor::{Ranked, Unranked, View, merge, pointer_into, pointers};
use crate::emitter::Emitter;
use crate::patterns::Patterns;

pub fn populate(patterns: &mut Patterns) {
    patterns.add(dim);
    patterns.add(rank);
    patterns.add(aligned_pointer);
    patterns.add(strided_metadata);
    patterns.add(assume_alignment);
    patterns.add(distinct_objects);
    patterns.add(cast);
    patterns.add(memory_space_cast);
    patterns.add(reinterpret_cast);
    patterns.add(reshape);
    patterns.add(transpose);
    patterns.add(view);
}

/// The first operand of `op`, which need not have a rank if only its value and its type are used.
fn source(op: Op, operands: &[Value], b: &Emitter) -> Ranked {
    Ranked { value: operands[0], ty: op.operand(b, 0).ty(b) }
}

fn replace_with_view(op: Op, view: &View, b: &mut Emitter) -> Converted {
    let descriptor = view.pack(op.result(b, 0).ty(b), b);
    Ok(b.replace(op, descriptor))
}

fn dim(op: memref::Dim, operands: &[Value], b: &mut Emitter) -> Converted {
    let (memref @ Ranked { value, ty }, dimension) = (source(*op, operands, b), operands[1]);
    let converted = dimension.defined_by::<llvm::Constant>(b).and_then(|constant| constant.value(b).as_i64());
    let size = match (ty.rank(), converted.or_else(|| constant_int(b, op.index(b)))) {
        (None, _) => Unranked { value, ty }.size(dimension, b),
        (Some(rank), Some(known)) if (0..rank as i64).contains(&known) => memref.size(known as usize, b),
        (Some(rank), _) => (1..rank).fold(memref.size(0, b), |chosen, other| {
            let (number, size) = (b.index(other as i64), memref.size(other, b));
            let is_meant = b.compare(ICmpPredicate::Eq, dimension, number);
            b.apply("select", &[is_meant, size, chosen])
        }),
    };
    Ok(b.replace(op, size))
}

fn rank(op: memref::Rank, operands: &[Value], b: &mut Emitter) -> Converted {
    let Ranked { value, ty } = source(*op, operands, b);
    let rank = match ty.rank() {
        Some(rank) => b.index(rank as i64),
        None => Unranked { value, ty }.rank(b),
    };
    Ok(b.replace(op, rank))
}

fn aligned_pointer(op: memref::ExtractAlignedPointerAsIndex, operands: &[Value], b: &mut Emitter) -> Converted {
    let [_, aligned] = pointers(operands[0], op.source(b).ty(b), b);
    let address = b.emit("ptrtoint", b.settings.index, &[aligned]);
    Ok(b.replace(op, address))
}

fn strided_metadata(op: memref::ExtractStridedMetadata, operands: &[Value], b: &mut Emitter) -> Converted {
    let (view, ty) = (source(*op, operands, b).unpack(b), op.base_buffer(b).ty(b));
    let buffer = View::contiguous(view.allocated, view.aligned, List::new(), b).pack(ty, b);
    Ok(b.replace(op, [&[buffer, view.offset], &view.sizes[..], &view.strides[..]].concat()))
}

fn assume_alignment(op: memref::AssumeAlignment, operands: &[Value], b: &mut Emitter) -> Converted {
    let bundle = [source(*op, operands, b).address(&[], b), b.index(op.alignment(b))];
    let always = b.int(Type::int(1), 1);
    llvm::IntrAssume::create(b, always, &bundle, &[2]).set_op_bundle_tags(b, Some(&[Attribute::string("align")]));
    Ok(b.replace(op, operands[0]))
}

fn distinct_objects(op: memref::DistinctObjects, operands: &[Value], b: &mut Emitter) -> Converted {
    Ok(b.replace(op, operands))
}

fn cast(op: memref::Cast, operands: &[Value], b: &mut Emitter) -> Converted {
    let memref @ Ranked { value, ty } = source(*op, operands, b);
    let result = match (ty.is_ranked_memref(), op.dest(b).ty(b).is_ranked_memref()) {
        (true, false) => memref.erase_rank(b),
        (false, true) => Unranked { value, ty }.read(b.result_type(), b),
        _ => value,
    };
    Ok(b.replace(op, result))
}

fn memory_space_cast(op: memref::MemorySpaceCast, operands: &[Value], b: &mut Emitter) -> Converted {
    let (memref, pointer) = (source(*op, operands, b), pointer_into(op.dest(b).ty(b)));
    if pointer == pointer_into(memref.ty) {
        return Ok(b.replace(op, memref.value));
    }
    memref.ty.rank().ok_or("it needs a memref of known rank")?;
    let view = memref.unpack(b);
    let [allocated, aligned] = [view.allocated, view.aligned].map(|old| b.emit("addrspacecast", pointer, &[old]));
    replace_with_view(*op, &View { allocated, aligned, ..view }, b)
}

fn reinterpret_cast(op: memref::ReinterpretCast, operands: &[Value], b: &mut Emitter) -> Converted {
    let [allocated, aligned] = pointers(operands[0], op.source(b).ty(b), b);
    let dynamic = &mut operands[1..].iter().copied();
    let [offsets, sizes, strides] =
        [op.static_offsets(b), op.static_sizes(b), op.static_strides(b)].map(|list| merge(list, dynamic, b));
    replace_with_view(*op, &View { allocated, aligned, offset: offsets[0], sizes, strides }, b)
}

fn reshape(op: memref::Reshape, operands: &[Value], b: &mut Emitter) -> Converted {
    let (shape, result) = (Ranked { value: operands[1], ty: op.shape(b).ty(b) }, op.result(b).ty(b));
    let rank = shape.ty.element_count().ok_or("the length of its shape is not static")?;
    let [allocated, aligned] = pointers(operands[0], op.source(b).ty(b), b);
    let mut size = |dimension: u64| {
        let position = b.index(dimension as i64);
        let place = shape.address(&[position], b);
        let size = b.emit("load", shape.element(b), &[place]);
        b.resize(size, b.settings.index, true)
    };
    let sizes: List<Value> = (0..rank).map(&mut size).collect();
    let ty = Type::memref_with(
        &vec![terrace_ir::DYNAMIC; sizes.len()],
        result.element_or_self(),
        None,
        result.memory_space(),
    );
    let value = View::contiguous(allocated, aligned, sizes, b).pack(ty, b);
    let descriptor = if result.is_ranked_memref() { value } else { Ranked { value, ty }.erase_rank(b) };
    Ok(b.replace(op, descriptor))
}

fn transpose(op: memref::Transpose, operands: &[Value], b: &mut Emitter) -> Converted {
    let view = source(*op, operands, b).unpack(b);
    let order: List<usize> =
        op.permutation(b).results().iter().filter_map(|one| Some(one.as_dim()? as usize)).collect();
    let [sizes, strides] = [&view.sizes, &view.strides].map(|list| order.iter().map(|&from| list[from]).collect());
    replace_with_view(*op, &View { sizes, strides, ..view }, b)
}

fn view(op: memref::View, operands: &[Value], b: &mut Emitter) -> Converted {
    let [allocated, start] = source(*op, operands, b).pointers(b);
    let aligned = b.advance(start, Type::int(8), operands[1]);
    let sizes = merge(op.result(b).ty(b).shape().unwrap_or_default(), &mut operands[2..].iter().copied(), b);
    let view = View::contiguous(allocated, aligned, sizes, b);
    replace_with_view(*op, &view, b)
}
