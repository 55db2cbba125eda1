//! `bufferization.dealloc` and `bufferization.clone` in terms of memref, arith and scf.

use terrace_dialects_base::arith::{self, CmpIPredicate};
use terrace_dialects_core::shaped::cast_to;
use terrace_dialects_core::{memref, scf};
use terrace_interfaces::PatternSet;
use terrace_ir::{List, Rewriter, Rewritten, Type, Value};

use crate::bufferization::{Clone, Dealloc, dynamic_sizes};

pub(crate) fn lower_deallocations(patterns: &mut PatternSet) {
    patterns.add(dealloc_by_address);
}

pub(crate) fn lower_clones(patterns: &mut PatternSet) {
    patterns.add(clone_by_copy);
}

fn compare(rw: &mut Rewriter, predicate: CmpIPredicate, a: Value, b: Value) -> Value {
    arith::CmpI::create(rw, a, b, predicate).result(rw)
}

fn both(rw: &mut Rewriter, a: Value, b: Value) -> Value {
    arith::AndI::create(rw, a, b).result(rw)
}

fn either(rw: &mut Rewriter, a: Value, b: Value) -> Value {
    arith::OrI::create(rw, a, b).result(rw)
}

fn addresses(rw: &mut Rewriter, buffers: &[Value]) -> Vec<Value> {
    buffers.iter().map(|&buffer| memref::ExtractAlignedPointerAsIndex::create(rw, buffer).aligned_pointer(rw)).collect()
}

/// A buffer is freed if it is owned, is at no retained address, and no earlier one at its address is owned.
fn dealloc_by_address(op: Dealloc, rw: &mut Rewriter) -> Option<Rewritten> {
    let (entries, retained) = (op.entries(rw), op.retained(rw));
    let needs_addresses = entries.len() + retained.len() > 1;
    let freed = if needs_addresses { addresses(rw, &op.memrefs(rw)) } else { Vec::new() };
    let kept = addresses(rw, &retained);
    let mut flags: List<Option<Value>> = List::from_elem(None, retained.len());
    for (position, &(buffer, owns)) in entries.iter().enumerate() {
        let mut frees = owns;
        for (flag, &address) in flags.iter_mut().zip(&kept) {
            let [same, other] =
                [CmpIPredicate::Eq, CmpIPredicate::Ne].map(|test| compare(rw, test, freed[position], address));
            let inherits = both(rw, same, owns);
            *flag = Some(flag.map_or(inherits, |earlier| either(rw, earlier, inherits)));
            frees = both(rw, frees, other);
        }
        for (&(_, earlier_owns), &address) in entries[..position].iter().zip(&freed) {
            let same = compare(rw, CmpIPredicate::Eq, freed[position], address);
            let (is_done, yes) = (both(rw, same, earlier_owns), arith::constant_int(rw, Type::int(1), 1));
            let is_left = arith::XOrI::create(rw, is_done, yes).result(rw);
            frees = both(rw, frees, is_left);
        }
        scf::If::build_then(rw, frees, |rw| {
            memref::Dealloc::create(rw, buffer);
        });
    }
    let flags: List<Value> =
        flags.iter().map(|flag| flag.unwrap_or_else(|| arith::constant_int(rw, Type::int(1), 0))).collect();
    Some(rw.replace(op, flags))
}

/// clone(m) => a new buffer that m is copied to, if one of that type can be allocated.
fn clone_by_copy(op: Clone, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, ty) = (op.input(rw), op.output(rw).ty(rw));
    let plain = Type::memref_with(ty.shape()?, ty.element_or_self(), None, ty.memory_space());
    let is_fixed = || memref::allocated_layout(ty).is_some_and(|layout| layout.symbol_count() == 0);
    let allocated = if plain == ty || memref::Cast::is_valid(plain, ty) { plain } else { is_fixed().then_some(ty)? };
    let sizes = dynamic_sizes(rw, source, ty);
    let copy = memref::Alloc::create(rw, allocated, &sizes, &[]).memref(rw);
    let copy = cast_to(rw, copy, ty);
    memref::Copy::create(rw, source, copy);
    Some(rw.replace(op, copy))
}
