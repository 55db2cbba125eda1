//! Unrolling an `scf.for`, and merging the copies of its inner loops.

use rustc_hash::FxHashMap;
use terrace_dialects_base::arith;
use terrace_dialects_core::memref;
use terrace_dialects_core::scf::For;
use terrace_interfaces::{EffectKind, LoopLike, ViewLike, fold_new, own_effects};
use terrace_ir::{Block, InsertionPoint, Ir, Mapping, Op, Rewriter, Rewritten, Trait, TypedOp, Value};

use super::unroll::known;

/// How many views are looked through. In a graph region they can form a cycle.
const MAX_VIEWS: usize = 1 << 10;

/// The buffer that `memref` is a view of.
fn underlying(ir: &Ir, memref: Value) -> Value {
    let source =
        |view: &Value| view.defining_op(ir).and_then(|op| Some(op.interface::<dyn ViewLike>(ir)?.view_source(ir, op)));
    std::iter::successors(Some(memref), source).take(MAX_VIEWS).last().unwrap_or(memref)
}

/// The memref that `op` loads from or stores to, and its first dimension that `counter` indexes.
fn access_at(ir: &Ir, op: Op, counter: Value) -> Option<(Value, usize)> {
    let first = op.is::<memref::Load>(ir).then_some(0).or(op.is::<memref::Store>(ir).then_some(1))?;
    Some((op.operand(ir, first), op.iter_operands(ir).skip(first + 1).position(|index| index == counter)?))
}

/// Whether each iteration has its own elements of every buffer that is written. Different values that are no views
/// are taken to be different buffers.
fn are_iterations_independent(ir: &Ir, op: For) -> bool {
    let mut buffers = FxHashMap::<Value, (bool, Vec<Option<(Value, usize)>>)>::default();
    for inner in op.walk(ir).filter(|inner| !inner.has_trait(ir, Trait::RecursiveMemoryEffects)) {
        let Some(effects) = own_effects(ir, inner) else { return false };
        for effect in effects {
            let Some(memref) = effect.value() else { return false };
            let (is_written, accesses) = buffers.entry(underlying(ir, memref)).or_default();
            *is_written |= effect.kind() != EffectKind::Read;
            accesses.push(access_at(ir, inner, op.induction_variable(ir)));
        }
    }
    buffers.into_iter().all(|(buffer, (is_written, accesses))| {
        let is_private = buffer.is_defined_inside(ir, *op) && buffer.defined_by::<memref::Alloc>(ir).is_some();
        !is_written || is_private || accesses.iter().all(|access| access.is_some() && *access == accesses[0])
    })
}

/// Repeats the body `factor` times, or as often as it runs. That must be known, and be a multiple of the factor.
pub(super) fn unroll_and_jam(rw: &mut Rewriter, op: For, factor: u64) -> Option<Rewritten> {
    if factor == 1 || op.body(rw).ops_without_terminator(rw).next().is_none() {
        return Some(Rewritten);
    }
    let (count, step) =
        (op.trip_count(rw).filter(|&count| count > 0)?, known(rw, op.step(rw)).filter(|&step| step > 0)?);
    let (factor, ty) = (factor.min(count), op.step(rw).ty(rw));
    let width = if ty.is_index() { 64 } else { ty.bit_width()?.clamp(1, 64) };
    step.checked_mul(factor as i64).filter(|stride| stride >> (width - 1) == 0)?;
    let inner_loops: Vec<For> = op.walk(rw).skip(1).filter_map(|inner| inner.cast(rw)).collect();
    let is_invariant = |inner: &For| inner.iter_operands(rw).take(3).all(|bound| !bound.is_defined_inside(rw, *op));
    let can_merge =
        inner_loops.is_empty() || (inner_loops.iter().all(is_invariant) && are_iterations_independent(rw, op));
    (op.result_count(rw) == 0 && count % factor == 0 && can_merge).then_some(())?;

    let counter = op.induction_variable(rw);
    let mut jammer = Jammer { counter: (!counter.is_unused(rw)).then_some(counter), step, copies: Vec::new() };
    jammer.copies.resize_with(factor as usize - 1, Mapping::new);
    jammer.jam(rw, op.body(rw));
    let factor = arith::constant_int(rw, ty, factor as i64);
    let stride = arith::MulI::create(rw, op.step(rw), factor);
    let stride = fold_new(rw, stride)[0];
    op.set_step(rw, stride);
    op.promote_single_iteration(rw).or(Some(Rewritten))
}

/// Repeats each run of ops between loops once for each further iteration.
struct Jammer {
    /// The induction variable, if it is used.
    counter: Option<Value>,
    step: i64,
    copies: Vec<Mapping>,
}

impl Jammer {
    fn jam(&mut self, rw: &mut Rewriter, block: Block) {
        let ops: Vec<Op> = block.ops_without_terminator(rw).collect();
        let runs: Vec<&[Op]> = ops.chunk_by(|first, second| !first.is::<For>(rw) && !second.is::<For>(rw)).collect();
        for run in runs {
            match run[0].cast::<For>(rw) {
                Some(inner) if inner.result_count(rw) > 0 => self.jam_carrying(rw, inner),
                Some(inner) => self.jam(rw, inner.body(rw)),
                None => rw.at(InsertionPoint::after(rw, run[run.len() - 1]), |rw| self.repeat(rw, run)),
            }
        }
    }

    fn repeat(&mut self, rw: &mut Rewriter, run: &[Op]) {
        for (copy, mapping) in (1..).zip(&mut self.copies) {
            if let Some(counter) = self.counter {
                let offset = arith::constant_int(rw, counter.ty(rw), copy * self.step);
                mapping.map(counter, arith::AddI::create(rw, counter, offset).result(rw));
            }
            run.iter().for_each(|&op| _ = rw.clone_op(op, mapping));
        }
    }

    /// What each copy has in place of `values`, which are used by `user`.
    fn counterparts(&mut self, rw: &mut Rewriter, user: Op, values: &[Value]) -> Vec<Value> {
        if self.counter.is_some_and(|counter| values.contains(&counter)) {
            rw.at(InsertionPoint::Before(user), |rw| self.repeat(rw, &[]));
        }
        self.copies.iter().flat_map(|mapping| mapping.values(values)).collect()
    }

    /// An inner loop carries its values once for each copy.
    fn jam_carrying(&mut self, rw: &mut Rewriter, inner: For) {
        let (count, inits) = (inner.result_count(rw), self.counterparts(rw, *inner, &inner.init_args(rw)));
        let model = inner.interface::<dyn LoopLike>(rw);
        let wider = model.and_then(|model| model.add_carried_values(rw, *inner, &inits, &mut |_, added| added.into()));
        let inner = For::wrap(wider.expect("such a loop can carry more"));
        for values in [inner.iter_args(rw), inner.results(rw)] {
            let copies = self.copies.iter_mut().zip(values[count..].chunks(count));
            copies.for_each(|(mapping, counterparts)| mapping.map_all(&values[..count], counterparts));
        }
        self.jam(rw, inner.body(rw));
        let yielded = &inner.terminator(rw).operands(rw)[..count];
        let counterparts = self.counterparts(rw, inner.terminator(rw), yielded);
        rw.set_operands(inner.terminator(rw), &[yielded, &counterparts].concat());
    }
}
