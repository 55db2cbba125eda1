//! Heap and stack memory.

use cranelift_codegen::ir::{self as clif, InstBuilder};
use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects_core::memref::{self, allocated_layout};
use terrace_dialects_core::scf;
use terrace_interpreter::ScalarType;
use terrace_ir::{AffineExpr, AffineExprKind, AffineOp, Attribute, Ir, Op, Region, Type, TypedOp, Value, list};
use terrace_runtime::native::{Lifetime, Service};

use super::access::Access;
use super::{MemRef, Parts, Rule, Translator, element_size};
use crate::program::Compiled;
use crate::repr::WORD;

/// How many bytes of a function's frame its `alloca` ops may take. The rest go to the heap.
const FRAME_BUDGET: usize = 64 << 10;

pub(super) const RULES: &[Rule] = &[
    Rule(memref::Alloc::NAME, |t, op| t.allocate_result(op, Lifetime::Manual)),
    Rule(memref::Alloca::NAME, alloca),
    Rule(memref::AllocaScope::NAME, |t, op| t.allocation_scope(op.region(t.ir, 0), &[], &op.result_types(t.ir))),
    Rule(memref::Realloc::NAME, realloc),
    Rule(memref::Dealloc::NAME, |t, op| {
        let extent = t.base(op.operand(t.ir, 0)).extent;
        Ok(t.request(Service::Free, &[extent], &[]))
    }),
];

/// What is known about the allocations of one function.
#[derive(Clone, Default)]
pub(in crate::translate) struct Allocations {
    /// With whether it can be written.
    whole_and_live: FxHashMap<Value, bool>,
    in_frame: FxHashSet<Op>,
    frame_size: usize,
}

impl Allocations {
    /// What holds in another function that runs meanwhile, and is given `values`.
    pub fn for_task(&self, values: &[Value]) -> Self {
        let known = values.iter().filter_map(|&value| Some((value, *self.whole_and_live.get(&value)?)));
        Self { whole_and_live: known.collect(), ..Self::default() }
    }

    /// Records that all elements of `memref` are in live memory wherever it is used.
    pub(super) fn note_whole_and_live(&mut self, memref: Value, is_writable: bool) {
        self.whole_and_live.insert(memref, is_writable);
    }

    /// Whether `access` can't fail on any element of `memref`.
    pub(super) fn allows(&self, memref: Value, access: Access) -> bool {
        self.whole_and_live.get(&memref).is_some_and(|&is_writable| is_writable || access == Access::Read)
    }

    /// Whether `memref` is a global that is used in place.
    pub(super) fn is_constant(&self, memref: Value) -> bool {
        self.whole_and_live.get(&memref) == Some(&false)
    }

    /// Finds room in the frame for an `alloca`, if only the memory of its latest run can ever be reached.
    fn place_in_frame(&mut self, ir: &Ir, op: Op) -> bool {
        let size = frame_size(ir, op).filter(|&size| size <= FRAME_BUDGET - self.frame_size);
        if let Some(size) = size.filter(|_| !self.in_frame.contains(&op) && is_only_accessed(ir, op.result(ir, 0))) {
            self.frame_size += size;
            self.in_frame.insert(op);
        }
        self.in_frame.contains(&op)
    }
}

/// The bytes of an `alloca` that could be part of a frame.
fn frame_size(ir: &Ir, op: Op) -> Option<usize> {
    let ty = op.result(ir, 0).ty(ir);
    let count = ty.element_count().filter(|_| ty.layout().is_none())?;
    usize::try_from(count).ok()?.checked_mul(ScalarType::of(ty.element_type()?)?.size())
}

/// Whether `memref` is loaded from and stored to, and nothing else.
fn is_only_accessed(ir: &Ir, memref: Value) -> bool {
    memref
        .uses(ir)
        .all(|one| one.op().is::<memref::Load>(ir) || (one.op().is::<memref::Store>(ir) && one.position() == 1))
}

/// The `alloca` ops whose memory ends with `scope`. That of a sequential loop lasts as long, as it does upstream.
fn allocas(ir: &Ir, scope: Op) -> Vec<Op> {
    let (mut found, mut walk) = (Vec::new(), scope.walk(ir));
    while let Some(op) = walk.next() {
        if op.is::<memref::Alloca>(ir) {
            found.push(op);
        } else if op != scope
            && (op.is::<memref::AllocaScope>(ir) || op.is::<scf::Parallel>(ir) || op.is::<scf::Forall>(ir))
        {
            walk.skip_nested();
        }
    }
    found
}

pub(super) fn alignment(ir: &Ir, op: Op) -> usize {
    op.attribute(ir, "alignment").and_then(Attribute::as_i64).map_or(1, |alignment| alignment as usize)
}

impl Translator<'_, '_> {
    /// Emits the region of the current op, after which the `alloca` ops that ran in it are undone.
    pub(in crate::translate) fn allocation_scope(
        &mut self,
        body: Region,
        arguments: &[clif::Value],
        results: &[Type],
    ) -> Compiled<Parts> {
        let ir = self.ir;
        let on_heap = allocas(ir, self.op).into_iter().filter(|&op| !self.allocations.place_in_frame(ir, op)).count();
        let mark = (on_heap > 0).then(|| self.request_word(Service::EnterScope, &[]));
        let results = self.region(body, arguments, results)?;
        if let Some(mark) = mark {
            self.request(Service::LeaveScope, &[mark], &[]);
        }
        Ok(results)
    }

    /// A memref of `ty` that has its layout, and no memory yet.
    pub(super) fn unallocated(&mut self, ty: Type, dynamic_sizes: &[Value], symbols: &[Value]) -> Compiled<MemRef> {
        let (nowhere, sizes) = (self.nowhere(), self.mixed(ty.shape().unwrap_or_default(), dynamic_sizes));
        let contiguous = self.contiguous(&MemRef::from_words(&[nowhere; 3]), sizes);
        let Some(layout) = allocated_layout(ty) else { return Ok(contiguous) };
        let numbers = layout.results().iter().map(|&expr| self.evaluate(expr, symbols)).collect::<Compiled<Parts>>()?;
        Ok(MemRef { offset: numbers[0], strides: numbers[1..].into(), ..contiguous })
    }

    fn evaluate(&mut self, expr: AffineExpr, symbols: &[Value]) -> Compiled<clif::Value> {
        match expr.kind() {
            AffineExprKind::Constant(value) => Ok(self.word(value)),
            AffineExprKind::Symbol(position) if (position as usize) < symbols.len() => {
                Ok(self.value(symbols[position as usize]))
            }
            AffineExprKind::Binary(op @ (AffineOp::Add | AffineOp::Mul), lhs, rhs) => {
                let (lhs, rhs) = (self.evaluate(lhs, symbols)?, self.evaluate(rhs, symbols)?);
                Ok(if op == AffineOp::Add { self.b.ins().iadd(lhs, rhs) } else { self.b.ins().imul(lhs, rhs) })
            }
            _ => Err(self.unsupported(format!("there is no native code for '{expr}' in its layout"))),
        }
    }

    /// Gets memory for the result of the current op.
    fn allocate(&mut self, dynamic_sizes: &[Value], symbols: &[Value], lifetime: Lifetime) -> Compiled<MemRef> {
        let ty = self.op.result(self.ir, 0).ty(self.ir);
        let memref = self.unallocated(ty, dynamic_sizes, symbols)?;
        let service =
            Service::Allocate { element_size: element_size(ty), alignment: alignment(self.ir, self.op), lifetime };
        let descriptor = self.spill_memref(&memref);
        let memory = self.request(service, &[descriptor], &[WORD; 2]);
        Ok(MemRef { extent: memory[0], data: memory[1], ..memref })
    }

    fn allocate_result(&mut self, op: Op, lifetime: Lifetime) -> Compiled<Parts> {
        let ir = self.ir;
        if lifetime == Lifetime::Scoped || is_only_accessed(ir, op.result(ir, 0)) {
            self.allocations.note_whole_and_live(op.result(ir, 0), true);
        }
        let memref = self.allocate(&op.operand_group(ir, 0), &op.operand_group(ir, 1), lifetime)?;
        Ok(self.result(&memref))
    }
}

fn alloca(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let Some(size) = frame_size(t.ir, op).filter(|_| t.allocations.in_frame.contains(&op)) else {
        return t.allocate_result(op, Lifetime::Scoped);
    };
    let (result, data) = (op.result(t.ir, 0), t.stack_buffer(size));
    t.allocations.note_whole_and_live(result, true);
    let memref = t.unallocated(result.ty(t.ir), &[], &[])?;
    Ok(t.result(&MemRef { data, ..memref }))
}

fn realloc(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, memref::Realloc::wrap(op));
    let (old, new) =
        (t.memref(op.source(ir)), t.allocate(op.dynamic_result_size(ir).as_slice(), &[], Lifetime::Manual)?);
    let kept = t.b.ins().smin(old.sizes[0], new.sizes[0]);
    let [source, target] = [&old, &new].map(|memref| MemRef { sizes: list![kept], ..memref.clone() });
    t.copy(&source, &target, element_size(op.source(ir).ty(ir)));
    t.request(Service::Free, &[old.extent], &[]);
    Ok(t.result(&new))
}
