//! Reading and writing elements.

use terrace_dialects_base::arith::AtomicRMWKind;
use terrace_dialects_core::memref::{self, has_identity_layout};
use terrace_dialects_llvm::llvm::{self, AtomicBinOp, AtomicOrdering, pointer_type};
use terrace_ir::{Attribute, Block, InsertionPoint, List, Op, Type, Value};
use terrace_passes::Converted;

use super::descriptor::{Ranked, row_major};
use crate::elementwise::require_native_floats;
use crate::emitter::Emitter;
use crate::patterns::Patterns;

pub fn populate(patterns: &mut Patterns) {
    patterns.add(load);
    patterns.add(store);
    patterns.add(prefetch);
    patterns.add(copy);
    patterns.add(atomic_update);
    patterns.add(generic_atomic_update);
}

/// The address that the memref at `position` among the operands and the indices after it stand for.
fn address(op: Op, operands: &[Value], position: usize, b: &mut Emitter) -> Value {
    Ranked { value: operands[position], ty: op.operand(b, position).ty(b) }.address(&operands[position + 1..], b)
}

/// The alignment of an access, and whether it bypasses the cache.
pub fn hints(op: Op, b: &Emitter) -> List<(&'static str, Attribute)> {
    let is_streaming = op.attribute(b, "nontemporal").and_then(Attribute::as_bool) == Some(true);
    let alignment = op.attribute(b, "alignment").map(|bytes| ("alignment", bytes));
    alignment.into_iter().chain(is_streaming.then(|| ("nontemporal", Attribute::unit()))).collect()
}

fn load(op: memref::Load, operands: &[Value], b: &mut Emitter) -> Converted {
    let place = address(*op, operands, 0, b);
    let value = b.emit_with("load", b.result_type(), &[place], &hints(*op, b));
    Ok(b.replace(op, value))
}

fn store(op: memref::Store, operands: &[Value], b: &mut Emitter) -> Converted {
    let place = address(*op, operands, 1, b);
    let store = b.create_op("store", None, &[operands[0], place], &hints(*op, b));
    Ok(b.replace(op, store))
}

fn prefetch(op: memref::Prefetch, operands: &[Value], b: &mut Emitter) -> Converted {
    let place = address(*op, operands, 0, b);
    let (writes, locality, is_data) = (op.is_write(b), op.locality_hint(b), op.is_data_cache(b));
    let hint = llvm::IntrPrefetch::create(b, place, writes.into(), locality, is_data.into());
    Ok(b.replace(op, hint))
}

/// Whether the elements lie one after another, in row-major order.
fn is_contiguous(ty: Type) -> bool {
    let Some((shape, (strides, _))) = ty.shape().zip(ty.strides_and_offset()) else { return false };
    let mut dimensions = shape.iter().zip(strides).rev();
    let span = dimensions.try_fold(1, |span: i64, (&size, stride)| {
        (size >= 0 && (size == 1 || stride == span)).then(|| span.checked_mul(size)).flatten()
    });
    has_identity_layout(ty) || span.is_some()
}

/// Anything but two contiguous memrefs goes to `memrefCopy` of the runner's library.
fn copy(op: memref::Copy, operands: &[Value], b: &mut Emitter) -> Converted {
    let [source, target] = [0, 1].map(|at| Ranked { value: operands[at], ty: op.operand(b, at).ty(b) });
    if is_contiguous(source.ty) && is_contiguous(target.ty) {
        let sizes = source.sizes(b);
        let (_, count) = row_major(&sizes, b);
        let arguments = [target.address(&[], b), source.address(&[], b), b.byte_size(source.element(b), count)];
        b.create_op("intr.memmove", None, &arguments, &[("isVolatile", Attribute::bool(false))]);
    } else {
        let (saved, one) = (b.emit("intr.stacksave", pointer_type(), &[]), b.index(1));
        let element_size = b.byte_size(source.element(b), one);
        let [source, target] = [source, target].map(|side| {
            let unranked = if side.ty.is_ranked_memref() { side.erase_rank(b) } else { side.value };
            b.spill(unranked)
        });
        b.call_library("memrefCopy", None, &[element_size, source, target])?;
        llvm::IntrStackrestore::create(b, saved);
    }
    Ok(b.erase(op))
}

fn atomic_update(op: memref::AtomicRMW, operands: &[Value], b: &mut Emitter) -> Converted {
    use AtomicRMWKind as Kind;
    require_native_floats(*op, b)?;
    let place = address(*op, operands, 1, b);
    let operation = match Kind::from_attribute(op.kind(b)).ok_or("its kind is unknown")? {
        Kind::Addf => AtomicBinOp::Fadd,
        Kind::Addi => AtomicBinOp::Add,
        Kind::Andi => AtomicBinOp::And,
        Kind::Assign => AtomicBinOp::Xchg,
        Kind::Maximumf => AtomicBinOp::Fmaximum,
        Kind::Maxnumf => AtomicBinOp::Fmax,
        Kind::Maxs => AtomicBinOp::Max,
        Kind::Maxu => AtomicBinOp::Umax,
        Kind::Minimumf => AtomicBinOp::Fminimum,
        Kind::Minnumf => AtomicBinOp::Fmin,
        Kind::Mins => AtomicBinOp::Min,
        Kind::Minu => AtomicBinOp::Umin,
        Kind::Ori => AtomicBinOp::Or,
        Kind::Xori => AtomicBinOp::Xor,
        kind @ (Kind::Mulf | Kind::Muli) => {
            let mnemonic = if kind == Kind::Mulf { "fmul" } else { "mul" };
            return retry_until_stored(*op, place, b, |old, _, b| b.apply(mnemonic, &[old, operands[0]]));
        }
    };
    let old = llvm::Atomicrmw::create(b, place, operands[0], operation, AtomicOrdering::AcqRel);
    Ok(b.replace(op, old))
}

fn generic_atomic_update(op: memref::GenericAtomicRMW, operands: &[Value], b: &mut Emitter) -> Converted {
    require_native_floats(*op, b)?;
    let place = address(*op, operands, 0, b);
    let body = op.atomic_body(b).single_block(b).ok_or("its body has several blocks")?;
    let exit = body.terminator(b).ok_or("its body has no terminator")?;
    retry_until_stored(*op, place, b, |old, attempt, b| {
        b.inline_block(body, InsertionPoint::End(attempt), &[old]);
        let new = exit.operand(b, 0);
        b.erase(exit);
        new
    })
}

/// Replaces `op` with a loop that stores what `update` makes of the value at `place`, unless that has changed meanwhile.
fn retry_until_stored(
    op: Op,
    place: Value,
    b: &mut Emitter,
    update: impl FnOnce(Value, Block, &mut Emitter) -> Value,
) -> Converted {
    let ty = b.result_type();
    let bits = Type::int(ty.bit_width().ok_or("its element is no number")?);
    let reinterpret =
        |value: Value, to: Type, b: &mut Emitter| if ty == bits { value } else { b.emit("bitcast", to, &[value]) };
    let [before, attempt, after] = b.split_around_new_block(&[bits])?;
    b.position_at_end(before);
    let first = b.emit("load", bits, &[place]);
    let first = b.apply("freeze", &[first]);
    llvm::Br::create(b, &[first], attempt);

    b.position_at_end(attempt);
    let expected = attempt.argument(b, 0);
    let old = reinterpret(expected, ty, b);
    let new = update(old, attempt, b);
    let new = reinterpret(new, bits, b);
    let outcome =
        llvm::Cmpxchg::create(b, place, expected, new, AtomicOrdering::AcqRel, AtomicOrdering::Monotonic).res(b);
    let [found, is_stored] = [0, 1].map(|field| b.member(outcome, &[field]));
    llvm::CondBr::create(b, is_stored, &[], &[found], after, attempt);
    Ok(b.replace(op, old))
}
