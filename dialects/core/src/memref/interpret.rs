//! What the ops that allocate and access memory do when they run.

use terrace_dialects_base::arith::AtomicRMWKind;
use terrace_interpreter::{
    Datum, Extents, Fault, Layout, Lifetime, Machine, MemRef, Outcome, Shaped, meaning, meaning_for,
};
use terrace_ir::{Ir, List, Op, Type, TypedOp, Value, list};
use terrace_irdl::Natives;

use super::storage::concrete_layout;
use super::{
    Alloc, Alloca, AllocaScope, AtomicRMW, Copy, Dealloc, DmaStart, DmaWait, GenericAtomicRMW, GetGlobal, Load,
    Prefetch, Realloc, Store, strided_end,
};

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([
        meaning_for(Alloc::NAME, |op: Op, m| allocate(op, m, Lifetime::Manual)),
        meaning_for(Alloca::NAME, |op: Op, m| allocate(op, m, Lifetime::Scoped)),
        meaning(|op: AllocaScope, m| m.run_region(op.body_region(m.ir()), List::new())),
        meaning(realloc),
        meaning(dealloc),
        meaning(get_global),
        meaning(|op: Load, m| m.load(op.memref(m.ir()), &m.indices(&op.indices(m.ir()))?)),
        meaning(store),
        meaning(copy),
        meaning(atomic_by_kind),
        meaning(atomic_by_region),
        meaning(dma_start),
        // A transfer is over when `dma_start` is, and a prefetch is only a hint.
        meaning(|_: DmaWait, _| Ok(())),
        meaning(|_: Prefetch, _| Ok(())),
    ]);
}

fn allocate(op: Op, m: &mut Machine, lifetime: Lifetime) -> Outcome<MemRef> {
    let (ir, ty) = (m.ir(), op.result(m.ir(), 0).ty(m.ir()));
    let sizes = m.mixed(ty.shape().unwrap_or_default(), &op.operand_group(ir, 0))?;
    let layout = concrete_layout(ty, &sizes, &m.indices(&op.operand_group(ir, 1))?);
    let layout = layout.ok_or_else(|| Fault::undefined("has a layout that overflows"))?;
    m.memory().allocate(ty.element_or_self(), layout, lifetime, op.location(ir))
}

fn realloc(op: Realloc, m: &mut Machine) -> Outcome<MemRef> {
    let (ir, old) = (m.ir(), m.memref(op.source(m.ir()))?);
    let sizes = m.mixed(op.result(ir).ty(ir).shape().unwrap_or_default(), op.dynamic_result_size(ir).as_slice())?;
    let new = m.memory().allocate(old.element_type(), Layout::row_major(&sizes), Lifetime::Manual, op.location(ir))?;
    let kept = Layout::row_major(&[sizes[0].min(old.layout().sizes[0])]);
    m.memory().copy(&old.with_layout(kept.clone()), &new.with_layout(kept))?;
    m.memory().free(&old, op.location(ir)).map(|()| new)
}

fn dealloc(op: Dealloc, m: &mut Machine) -> Outcome {
    let (memref, location) = (m.memref(op.memref(m.ir()))?, op.location(m.ir()));
    m.memory().free(&memref, location)
}

fn get_global(op: GetGlobal, m: &mut Machine) -> Outcome<MemRef> {
    let ir = m.ir();
    let global = op.global(ir).ok_or_else(|| Fault::unsupported("names a global that cannot be found"))?;
    m.memory().global(*global, |memory| {
        let (layout, elements) =
            global.storage(ir).map_err(|reason| Fault::unsupported(format!("names a global that {reason}")))?;
        let memref =
            memory.allocate(global.type_(ir).element_or_self(), layout, Lifetime::Global, global.location(ir))?;
        memory.initialize(&memref, elements, global.constant(ir)).map(|()| memref)
    })
}

fn store(op: Store, m: &mut Machine) -> Outcome {
    let ir = m.ir();
    m.store(op.memref(ir), &m.indices(&op.indices(ir))?, &m.get(op.value(ir)).clone())
}

fn copy(op: Copy, m: &mut Machine) -> Outcome {
    let (source, target) = (m.memref(op.source(m.ir()))?, m.memref(op.target(m.ir()))?);
    m.memory().copy(&source, &target)
}

impl AtomicRMW {
    /// How it merges its value into the element.
    pub fn update_kind(self, ir: &Ir) -> AtomicRMWKind {
        AtomicRMWKind::from_attribute(self.kind(ir)).expect("the kind was verified")
    }
}

fn atomic_by_kind(op: AtomicRMW, m: &mut Machine) -> Outcome<Datum> {
    let (ir, indices) = (m.ir(), m.indices(&op.indices(m.ir()))?);
    let old = m.load(op.memref(ir), &indices)?.into_element()?;
    let new = op.update_kind(ir).combine(&old, &m.take(op.value(ir)).into_element()?);
    m.store(op.memref(ir), &indices, &new.into()).map(|()| old.into())
}

fn atomic_by_region(op: GenericAtomicRMW, m: &mut Machine) -> Outcome<Datum> {
    let (ir, indices) = (m.ir(), m.indices(&op.indices(m.ir()))?);
    let old = m.load(op.memref(ir), &indices)?;
    let new = m.run_region(op.atomic_body(ir), list![old.clone()])?;
    m.store(op.memref(ir), &indices, &new[0]).map(|()| old)
}

fn dma_start(op: DmaStart, m: &mut Machine) -> Outcome {
    let transfer = op.transfer(m.ir());
    let [(source, from), (target, to)] = transfer.ends();
    run_transfer(m, [source, target], [m.indices(from)?, m.indices(to)?], &transfer.counts())
}

/// Does a DMA transfer from and to these elements. `counts` is as for [`Transfer::counts`](super::Transfer::counts).
pub(crate) fn run_transfer(m: &mut Machine, buffers: [Value; 2], indices: [Extents; 2], counts: &[Value]) -> Outcome {
    let (counts, memrefs) = (m.indices(counts)?, [m.memref(buffers[0])?, m.memref(buffers[1])?]);
    let (stride, chunk) = if let [_, stride, chunk] = counts[..] { (stride, chunk) } else { (1, 1) };
    if chunk < 1 {
        return Err(Fault::undefined("has chunks without elements"));
    }
    let strided = strided_end(m.ir(), buffers).map_err(Fault::unsupported)?;
    let starts = [memrefs[0].position(&indices[0])?, memrefs[1].position(&indices[1])?];
    for number in 0..counts[0] {
        let mut distances = [number; 2];
        distances[strided] = (number / chunk).wrapping_mul(stride).wrapping_add(number % chunk);
        let element = m.memory().load(&memrefs[0], starts[0].wrapping_add(distances[0]))?;
        m.memory().store(&memrefs[1], starts[1].wrapping_add(distances[1]), &element)?;
    }
    Ok(())
}

/// The elements of `memref` that a vector of `shape` covers from `indices` on, in its innermost dimensions.
fn window(m: &Machine, memref: Value, indices: &[i64], shape: &[i64]) -> Outcome<MemRef> {
    let memref = m.memref(memref)?;
    let (rank, offset) = (indices.len(), memref.position(indices)?);
    let mut layout = Layout { offset, ..Layout::row_major(shape) };
    let shared = rank.min(shape.len());
    layout.strides[shape.len() - shared..].copy_from_slice(&memref.layout().strides[rank - shared..]);
    Ok(memref.with_layout(layout))
}

/// Interprets the load of a vector of type `ty` from a memref of its elements, or of such vectors.
#[doc(hidden)]
pub fn load_vector(m: &mut Machine, memref: Value, indices: &[i64], ty: Type) -> Outcome<Datum> {
    if memref.ty(m.ir()).element_type() == Some(ty) {
        return m.load(memref, indices);
    }
    let window = window(m, memref, indices, ty.shape().unwrap_or_default())?;
    m.memory().elements(&window).map(Shaped::into)
}

/// Interprets the store of a vector to a memref of its elements, or of such vectors.
#[doc(hidden)]
pub fn store_vector(m: &mut Machine, memref: Value, indices: &[i64], value: Value) -> Outcome {
    let vector = m.shaped(value)?;
    if memref.ty(m.ir()).element_type() == Some(value.ty(m.ir())) {
        return m.store(memref, indices, &Datum::Shaped(vector));
    }
    let window = window(m, memref, indices, vector.shape())?;
    let mut elements = window.layout().positions().zip(vector.elements());
    elements.try_for_each(|(position, element)| m.memory().store(&window, position, &element.clone().into()))
}
