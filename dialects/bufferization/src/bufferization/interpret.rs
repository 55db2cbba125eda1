//! What the ops do when they run.

use terrace_dialects_core::memref::allocated_layout;
use terrace_interfaces::Scalar;
use terrace_interpreter::{Datum, Fault, Layout, Lifetime, Machine, MemRef, Outcome, Shaped, meaning};
use terrace_ir::{ApInt, List, Op, Value};
use terrace_irdl::Natives;

use super::{AllocTensor, Clone, Dealloc, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor};

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([
        meaning(alloc_tensor),
        meaning(|_: DeallocTensor, _| Ok(())),
        meaning(materialize),
        meaning(|op: ToTensor, m| {
            let buffer = m.memref(op.buffer(m.ir()))?;
            m.memory().elements(&buffer)
        }),
        meaning(|op: ToBuffer, m| {
            let buffer = allocate_like_operand(m, *op, Lifetime::Global)?;
            store_all(m, op.tensor(m.ir()), &buffer).map(|()| buffer)
        }),
        meaning(|op: Clone, m| {
            let (source, copy) = (m.memref(op.input(m.ir()))?, allocate_like_operand(m, *op, Lifetime::Manual)?);
            m.memory().copy(&source, &copy).map(|()| copy)
        }),
        meaning(dealloc),
    ]);
}

fn alloc_tensor(op: AllocTensor, m: &mut Machine) -> Outcome<Datum> {
    let ir = m.ir();
    if let Some(original) = op.copy(ir) {
        return Ok(m.take(original));
    }
    let sizes = m.mixed(op.result(ir).ty(ir).shape().unwrap_or_default(), &op.dynamic_sizes(ir))?;
    Shaped::splat(&sizes, Scalar::Poison).map(Datum::from)
}

fn materialize(op: MaterializeInDestination, m: &mut Machine) -> Outcome<List<Datum>> {
    let (source, dest) = (op.source(m.ir()), op.dest(m.ir()));
    if m.shape(source)? != m.shape(dest)? {
        return Err(Fault::undefined("has a destination of another shape"));
    }
    if dest.ty(m.ir()).is_tensor() {
        return Ok([m.take(source)].into_iter().collect());
    }
    let buffer = m.memref(dest)?;
    store_all(m, source, &buffer).map(|()| List::new())
}

fn allocate_like_operand(m: &mut Machine, op: Op, lifetime: Lifetime) -> Outcome<MemRef> {
    let (ir, ty) = (m.ir(), op.result(m.ir(), 0).ty(m.ir()));
    let mut layout = Layout::row_major(m.shape(op.operand(ir, 0))?);
    let fixed = allocated_layout(ty).filter(|map| map.symbol_count() == 0).and_then(|map| map.evaluate(&[]));
    if let Some(numbers) = fixed {
        (layout.offset, layout.strides) = (numbers[0], numbers[1..].into());
    }
    m.memory().allocate(ty.element_or_self(), layout, lifetime, op.location(ir))
}

fn store_all(m: &mut Machine, tensor: Value, buffer: &MemRef) -> Outcome {
    let tensor = m.shaped(tensor)?;
    let mut places = buffer.layout().positions().zip(tensor.elements());
    places.try_for_each(|(position, element)| m.memory().store(buffer, position, &element.clone().into()))
}

fn dealloc(op: Dealloc, m: &mut Machine) -> Outcome<List<Datum>> {
    let ir = m.ir();
    let mut owned = Vec::new();
    for (buffer, condition) in op.entries(ir) {
        if m.condition(condition)? {
            let buffer = m.memref(buffer)?;
            owned.push((m.memory().address(&buffer), buffer));
        }
    }
    owned.sort_by_key(|entry| entry.0);
    owned.dedup_by_key(|entry| entry.0);
    let retained = op.retained(ir).into_iter().map(|buffer| m.memref(buffer).map(|buffer| m.memory().address(&buffer)));
    let retained: Vec<u64> = retained.collect::<Outcome<_>>()?;
    for (_, buffer) in owned.iter().filter(|entry| !retained.contains(&entry.0)) {
        m.memory().free(buffer, op.location(ir))?;
    }
    Ok(retained
        .iter()
        .map(|&address| Scalar::Int(ApInt::from_bool(owned.iter().any(|entry| entry.0 == address))).into())
        .collect())
}
