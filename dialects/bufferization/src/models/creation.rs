//! The tensor ops that fill a new buffer.

use terrace_dialects_base::{arith, builtin, ub};
use terrace_dialects_core::shaped::{dim_size, mixed_sizes, whole_slice};
use terrace_dialects_core::{affine, memref, scf, tensor};
use terrace_interfaces::{Folded, LoopBounds};
use terrace_ir::{
    AffineExpr, Attribute, DYNAMIC, Diagnostic, InsertionPoint, Ir, List, Op, OpState, Rewriter, Type, TypedOp, Value,
};

use super::Models;
use crate::one_shot::types::buffer_like;
use crate::one_shot::{BufferTypes, Bufferizable, Bufferizer};

pub(super) const MODELS: Models = &[
    (tensor::FromElements::NAME, &Creation(from_elements)),
    (tensor::Splat::NAME, &Creation(splat)),
    (tensor::Generate::NAME, &Creation(generate)),
    (tensor::Pad::NAME, &Creation(pad)),
    (tensor::Concat::NAME, &Creation(concat)),
    (tensor::Bitcast::NAME, &Creation(bitcast)),
    (ub::Poison::NAME, &Creation(poison)),
];

/// An op whose one result is in a new buffer, of the given type, which the function makes and fills.
pub(super) struct Creation(pub fn(&mut Rewriter, &mut Bufferizer, Op, Type) -> Result<Value, Diagnostic>);

impl Bufferizable for Creation {
    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        match value.defining_op(ir)?.iter_operands(ir).next().filter(|source| source.ty(ir).is_tensor()) {
            Some(source) => Some(buffer_like(value.ty(ir), None, types.of(ir, source)?.memory_space())),
            None => types.allocated(value.ty(ir)),
        }
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let ty = buffers.type_of(rw, op.result(rw, 0))?;
        let filled = (self.0)(rw, buffers, op, ty)?;
        if filled.ty(rw).is_tensor() {
            rw.replace(op, filled);
            return Ok(());
        }
        buffers.replace(rw, op, &[filled])
    }
}

/// A new buffer of type `ty`, with what `size` gives for each dynamic dimension.
pub(super) fn allocate_sized(
    rw: &mut Rewriter,
    buffers: &Bufferizer,
    ty: Type,
    mut size: impl FnMut(&mut Rewriter, usize) -> Folded,
) -> Value {
    let mut sizes = List::new();
    for (dimension, _) in ty.shape().unwrap_or_default().iter().enumerate().filter(|&(_, &size)| size == DYNAMIC) {
        let size = size(rw, dimension);
        sizes.push(arith::index_value(rw, size));
    }
    buffers.allocate(rw, ty, &sizes)
}

fn sum(rw: &mut Rewriter, terms: &[Folded]) -> Folded {
    let total = (0..terms.len()).map(|term| AffineExpr::symbol(term as _)).reduce(|a, b| a + b);
    total.map_or(Folded::index(0), |total| affine::folded_expr(rw, total, terms))
}

fn from_elements(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op, ty: Type) -> Result<Value, Diagnostic> {
    let (buffer, shape) = (buffers.allocate(rw, ty, &[]), ty.shape().unwrap_or_default());
    let longest = shape.iter().copied().max().filter(|_| op.operand_count(rw) > 0).unwrap_or(0);
    let numbers: Vec<Value> = (0..longest).map(|number| arith::constant_index(rw, number)).collect();
    for (mut position, element) in op.operands(rw).into_iter().enumerate() {
        let mut indices = List::new();
        for &size in shape.iter().rev() {
            indices.insert(0, numbers[position % size as usize]);
            position /= size as usize;
        }
        memref::Store::create(rw, element, buffer, &indices);
    }
    Ok(buffer)
}

fn linalg_state(ir: &Ir, op: Op, name: &str) -> Result<OpState, Diagnostic> {
    let def = ir.context().op_def(name).filter(|def| def.is_registered());
    def.map(OpState::new).ok_or_else(|| op.error(ir, format!("bufferizes to '{name}', which is not registered")))
}

/// Fills `buffer` by a `linalg.map` whose body `element` builds. Gives the buffer or, if linalg is not to be
/// bufferized, the tensor that the map returns.
fn fill(
    rw: &mut Rewriter,
    buffers: &mut Bufferizer,
    op: Op,
    buffer: Value,
    element: impl FnOnce(&mut Rewriter) -> Result<Value, Diagnostic>,
) -> Result<Value, Diagnostic> {
    let (mut map, mut end) = (linalg_state(rw, op, "linalg.map")?, linalg_state(rw, op, "linalg.yield")?);
    let ty = op.result(rw, 0).ty(rw);
    if buffers.types().options().includes_dialect("linalg") {
        map.operands_mut().push(buffer);
    } else {
        map.operands_mut().push(buffers.tensor(rw, buffer, ty));
        map.result_types_mut().push(ty);
    }
    map.regions_mut().push(rw.create_region());
    let body = rw.append_block(map.regions()[0], &[ty.element_or_self()]);
    let map = rw.create(&map);
    rw.at(InsertionPoint::End(body), |rw| {
        end.operands_mut().push(element(rw)?);
        rw.create(&end);
        Ok(map.iter_results(rw).next().unwrap_or(buffer))
    })
}

/// Moves the body of `op`, which takes indices, to the insertion point. Gives the element that it yields.
fn inline_generator(rw: &mut Rewriter, op: Op) -> Result<Value, Diagnostic> {
    let mut indices = List::new();
    for dimension in 0..op.region(rw, 0).arguments(rw).len() {
        let mut index = linalg_state(rw, op, "linalg.index")?;
        index.set_attribute("dim", Attribute::i64(dimension as i64));
        index.result_types_mut().push(Type::index());
        indices.push(rw.create(&index).result(rw, 0));
    }
    let point = rw.insertion_point().expect("a body is being built");
    Ok(terrace_interfaces::inline_region(rw, op.region(rw, 0), point, &indices)[0])
}

fn splat(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op, ty: Type) -> Result<Value, Diagnostic> {
    let buffer = buffers.allocate(rw, ty, &op.operands(rw)[1..]);
    fill(rw, buffers, op, buffer, |rw| Ok(op.operand(rw, 0)))
}

fn generate(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op, ty: Type) -> Result<Value, Diagnostic> {
    let buffer = buffers.allocate(rw, ty, &op.operands(rw));
    fill(rw, buffers, op, buffer, |rw| inline_generator(rw, op))
}

fn pad(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op, ty: Type) -> Result<Value, Diagnostic> {
    let (pad, source) = (tensor::Pad::wrap(op), buffers.buffer(rw, op.operand(rw, 0))?);
    let (low, high, sizes) = (pad.mixed_low(rw), pad.mixed_high(rw), mixed_sizes(rw, source));
    let padded = allocate_sized(rw, buffers, ty, |rw, at| sum(rw, &[sizes[at], low[at], high[at]]));
    let filled = fill(rw, buffers, op, padded, |rw| inline_generator(rw, op))?;
    let padded = buffers.buffer(rw, filled)?;
    let mut inside = whole_slice(&sizes);
    inside.set_offsets(low);
    let inside = memref::SubView::build(rw, padded, &inside).result(rw);
    memref::Copy::create(rw, source, inside);
    Ok(padded)
}

fn concat(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op, ty: Type) -> Result<Value, Diagnostic> {
    let (inputs, along) = (buffers.operands(rw, op)?, tensor::Concat::wrap(op).dim(rw) as usize);
    let whole = allocate_sized(rw, buffers, ty, |rw, dimension| {
        let counted = if dimension == along { &inputs[..] } else { &inputs[..1] };
        let sizes: List<Folded> = counted.iter().map(|&input| dim_size(rw, input, dimension)).collect();
        sum(rw, &sizes)
    });
    let mut offset = Folded::index(0);
    for (position, &input) in inputs.iter().enumerate() {
        let mut part = whole_slice(&mixed_sizes(rw, input));
        part.offsets_mut()[along] = offset;
        let view = memref::SubView::build(rw, whole, &part).result(rw);
        memref::Copy::create(rw, input, view);
        if position + 1 < inputs.len() {
            offset = sum(rw, &[offset, part.sizes()[along]]);
        }
    }
    Ok(whole)
}

/// No view gives a buffer another element type, so the elements are copied.
fn bitcast(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op, ty: Type) -> Result<Value, Diagnostic> {
    let source = buffers.buffer(rw, op.operand(rw, 0))?;
    if !source.ty(rw).is_ranked_memref() || !ty.is_ranked_memref() {
        return Err(op.error(rw, "needs ranked tensors to be bufferized"));
    }
    let sizes = mixed_sizes(rw, source);
    let copy = allocate_sized(rw, buffers, ty, |_, dimension| sizes[dimension]);
    let up_to = |&upper: &Folded| LoopBounds::new(Folded::index(0), upper, Folded::index(1));
    scf::build_loop_nest(rw, &sizes.iter().map(up_to).collect::<List<_>>(), &[], |rw, indices, _| {
        let element = memref::Load::create(rw, source, indices).result(rw);
        let element = same_bits(rw, element, ty.element_or_self());
        memref::Store::create(rw, element, copy, indices);
        List::new()
    });
    Ok(copy)
}

/// The bits of `number` under the type `ty`. `arith` takes no integers with a sign, so a cast sheds or adds that.
fn same_bits(rw: &mut Rewriter, number: Value, ty: Type) -> Value {
    let signless = |ty: Type| ty.int_width().map_or(ty, Type::int);
    let retyped = |rw: &mut Rewriter, value: Value, ty: Type| match value.ty(rw) == ty {
        true => value,
        false => builtin::UnrealizedConversionCast::create(rw, &[ty], &[value]).result(rw, 0),
    };
    let mut bits = retyped(rw, number, signless(number.ty(rw)));
    if bits.ty(rw) != signless(ty) {
        bits = arith::Bitcast::create(rw, signless(ty), bits).out(rw);
    }
    retyped(rw, bits, ty)
}

/// Any buffer will do, and one without elements where the sizes are open.
fn poison(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op, ty: Type) -> Result<Value, Diagnostic> {
    if !ty.is_ranked_memref() {
        return Err(op.error(rw, "cannot get a buffer without a rank"));
    }
    let sizes: List<Value> = (0..ty.dynamic_dim_count()).map(|_| arith::constant_index(rw, 0)).collect();
    Ok(buffers.allocate(rw, ty, &sizes))
}
