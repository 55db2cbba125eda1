//! Inserting `bufferization.dealloc` at the end of every block.
//!
//! A buffer that passes from one block to another, as an argument or as a result of a region, is followed by a flag that
//! tells whether the ownership passes with it. A view owns nothing: retaining it retains the buffer that it is of.

use rustc_hash::FxHashMap;
use terrace_dialects_base::arith;
use terrace_dialects_core::{memref, scf};
use terrace_interfaces::{
    Branch, Call, Effect, EffectKind, Function, RegionBranch, constant_int, own_effects, rebuild_op, region_terminator,
};
use terrace_ir::{Block, Diagnostic, InsertionPoint, Ir, List, Op, OpState, Region, Rewriter, Trait, Type, Value};

use super::liveness::live_buffers;
use crate::bufferization::{Clone, Dealloc, MANUAL_DEALLOCATION};

/// A buffer, and whether the block must free it.
type Owned = (Value, Value);

/// Makes every function under `root` free the buffers that it allocates and does not return.
pub(crate) fn insert_deallocations(rw: &mut Rewriter, root: Op) -> Result<(), Diagnostic> {
    let has_body = |op: &Op| op.interface::<dyn Function>(rw).is_some_and(|function| function.body(rw, *op).is_some());
    for function in root.walk(rw).filter(has_body).collect::<Vec<_>>() {
        function.walk(rw).try_for_each(|op| check_supported(rw, op))?;
        rw.step("insert_deallocations", |rw| {
            free_in_region(rw, function.region(rw, 0), Entry::Borrows);
            Some(())
        });
    }
    Ok(())
}

fn buffers(ir: &Ir, values: impl IntoIterator<Item = Value>) -> List<Value> {
    values.into_iter().filter(|value| value.ty(ir).is_memref()).collect()
}

fn automatic_effects(ir: &Ir, op: Op, kind: EffectKind) -> impl Iterator<Item = Effect> {
    let effects = own_effects(ir, op).filter(|_| op.attribute(ir, MANUAL_DEALLOCATION).is_none()).unwrap_or_default();
    let is_stack = |effect: &Effect| effect.resource().is_some_and(|resource| resource.as_str() == Effect::STACK);
    effects.into_iter().filter(move |effect| effect.kind() == kind && !is_stack(effect))
}

/// Whether buffers go into or come out of the regions of `op` as operands of its terminators.
fn passes_buffers(ir: &Ir, op: Op) -> bool {
    let arguments = op.regions(ir).into_iter().flat_map(|region| region.arguments(ir));
    op.region_count(ir) > 0 && !buffers(ir, arguments.chain(op.iter_results(ir))).is_empty()
}

fn check_supported(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let is_branch = || op.interface::<dyn Branch>(ir).is_some();
    let is_known_flow = || {
        op.interface::<dyn RegionBranch>(ir).is_some() && !op.is::<scf::Parallel>(ir)
            || op.interface::<dyn Function>(ir).is_some()
    };
    let problem = if op.is::<Dealloc>(ir) || automatic_effects(ir, op, EffectKind::Free).next().is_some() {
        "frees a buffer, so automatic deallocation could free it again"
    } else if op.successor_count(ir) > 0 && !is_branch() {
        "branches in an unknown way, so the owners of buffers cannot be followed"
    } else if op.successor_count(ir) > 1 && !op.is::<terrace_dialects_base::cf::CondBranch>(ir) {
        "has several successors, which automatic deallocation only takes of 'cf.cond_br'"
    } else if passes_buffers(ir, op) && !is_known_flow() {
        "passes buffers through its regions in an unknown way, so their owners cannot be followed"
    } else {
        return Ok(());
    };
    Err(op.error(ir, problem))
}

/// What the entry block of a region has of the buffers among its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Borrows,
    MayOwn,
}

fn flag(rw: &mut Rewriter, value: bool) -> Value {
    arith::constant_int(rw, Type::int(1), value.into())
}

/// Buffers that are live across blocks without being passed get a flag each too, after those of the arguments.
fn free_in_region(rw: &mut Rewriter, region: Region, entry: Entry) {
    // This replaces some results, so it comes before any value is noted as live.
    let blocks: Vec<Block> = region.blocks(rw).collect();
    let acquire_all =
        |block: &Block| block.ops(rw).collect::<Vec<_>>().into_iter().flat_map(|op| acquire(rw, op)).collect();
    let acquired: Vec<Vec<Owned>> = blocks.iter().map(acquire_all).collect();
    let mut live = live_buffers(rw, region);
    if let Some(first) = region.entry_block(rw) {
        live.remove(&first);
    }
    for (block, acquired) in blocks.into_iter().zip(acquired) {
        let mut incoming = buffers(rw, block.arguments(rw));
        incoming.extend(live.get(&block).into_iter().flatten().copied());
        if block.is_entry(rw) && entry == Entry::Borrows {
            incoming.clear();
        }
        let with_flag = |buffer: Value| (buffer, rw.add_argument(block, Type::int(1), buffer.location(rw)));
        let owned: Vec<Owned> = incoming.into_iter().map(with_flag).chain(acquired).collect();
        end_block(rw, block, &owned, &live);
    }
}

/// Handles the regions of `op`, and gives the results that the block may now own.
fn acquire(rw: &mut Rewriter, op: Op) -> List<Owned> {
    if op.interface::<dyn Function>(rw).is_some() {
        return List::new();
    }
    if passes_buffers(rw, op) {
        return thread_flags(rw, op);
    }
    for region in op.regions(rw) {
        free_in_region(rw, region, Entry::Borrows);
    }
    let allocated = match op.interface::<dyn Call>(rw) {
        Some(_) => buffers(rw, op.results(rw)),
        None => buffers(rw, automatic_effects(rw, op, EffectKind::Allocate).filter_map(|effect| effect.value())),
    };
    rw.focus(op);
    allocated.into_iter().map(|buffer| (buffer, flag(rw, true))).collect()
}

/// Gives an op with regions a flag for each buffer that goes in, around and out. What goes in is only lent.
fn thread_flags(rw: &mut Rewriter, op: Op) -> List<Owned> {
    rw.focus(op);
    let mut state = OpState::like(rw, op);
    let (count, passed_out) = (op.result_count(rw), buffers(rw, op.results(rw)).len());
    let flags: List<Value> = buffers(rw, op.operands(rw)).iter().map(|_| flag(rw, false)).collect();
    state.append_operands(&flags);
    state.result_types_mut().extend(std::iter::repeat_n(Type::int(1), passed_out));
    let new = rebuild_op(rw, op, state);
    let results = new.results(rw);
    rw.replace(op, &results[..count]);
    for region in new.regions(rw) {
        free_in_region(rw, region, Entry::MayOwn);
    }
    buffers(rw, results.clone()).into_iter().zip(results[count..].iter().copied()).collect()
}

/// Frees those of `owned` that are not among `retained`, if `condition` holds. Gives a flag for each retained buffer.
fn release(rw: &mut Rewriter, owned: &[Owned], retained: &[Value], condition: Option<Value>) -> List<Value> {
    if owned.is_empty() {
        return retained.iter().map(|_| flag(rw, false)).collect();
    }
    let entry = |&(buffer, owns): &Owned| {
        (
            whole_allocation(rw, buffer),
            condition.map_or(owns, |condition| arith::AndI::create(rw, owns, condition).result(rw)),
        )
    };
    let entries: Vec<Owned> = owned.iter().map(entry).collect();
    Dealloc::build(rw, &entries, retained).results(rw)
}

/// A value by which the allocation that `buffer` is in can be freed.
fn whole_allocation(rw: &mut Rewriter, mut buffer: Value) -> Value {
    let ty = buffer.ty(rw);
    if buffer.defined_by::<memref::Alloc>(rw).is_some() || ty.is_ranked_memref() && ty.strides_and_offset().is_none() {
        return buffer;
    }
    if !ty.is_ranked_memref() {
        let mut point = terrace_interfaces::Slice::default();
        point.offsets_mut().push(terrace_interfaces::Folded::index(0));
        let scalar = Type::memref_with(&[], ty.element_or_self(), None, ty.memory_space());
        buffer = memref::ReinterpretCast::build_as(rw, scalar, buffer, &point).result(rw);
    }
    memref::ExtractStridedMetadata::create(rw, buffer).base_buffer(rw)
}

fn end_block(rw: &mut Rewriter, block: Block, owned: &[Owned], live: &FxHashMap<Block, Vec<Value>>) {
    let Some(last) = block.last_op(rw) else { return };
    rw.focus(last);
    if !last.def(rw).might_have_trait(Trait::Terminator) {
        rw.at(InsertionPoint::End(block), |rw| release(rw, owned, &[], None));
    } else if let Some(branch) = last.interface::<dyn Branch>(rw) {
        (0..last.successor_count(rw)).for_each(|edge| end_edge(rw, last, branch, edge, owned, live));
    } else {
        let passed = buffers(rw, last.operands(rw));
        let flags = release(rw, owned, &passed, None);
        let parent = last.parent_op(rw).expect("the block is in a function");
        if parent.interface::<dyn Function>(rw).is_some() {
            own_returned(rw, last, owned, &flags);
        } else if region_terminator(rw, last).is_some() && passes_buffers(rw, parent) {
            let operands: List<Value> = last.operands(rw).into_iter().chain(flags).collect();
            rw.set_operands(last, &operands);
        }
    }
}

fn end_edge(
    rw: &mut Rewriter,
    op: Op,
    branch: &dyn Branch,
    edge: usize,
    owned: &[Owned],
    live: &FxHashMap<Block, Vec<Value>>,
) {
    let is_taken = (op.successor_count(rw) > 1 && !owned.is_empty()).then(|| {
        let condition = op.operand(rw, 0);
        if edge == 0 {
            return condition;
        }
        let yes = flag(rw, true);
        arith::XOrI::create(rw, condition, yes).result(rw)
    });
    let mut forwarded = branch.forwarded(rw, op, edge);
    let mut retained = buffers(rw, forwarded.clone());
    retained.extend(live.get(&op.successor(rw, edge)).into_iter().flatten().copied());
    if !retained.is_empty() || !owned.is_empty() {
        forwarded.extend(release(rw, owned, &retained, is_taken));
        branch.set_forwarded(rw, op, edge, &forwarded);
    }
}

/// Makes `op` return a clone of each buffer that the function turns out not to own.
fn own_returned(rw: &mut Rewriter, op: Op, owned: &[Owned], flags: &[Value]) {
    let positions: List<usize> =
        (0..op.operand_count(rw)).filter(|&at| op.operand(rw, at).ty(rw).is_memref()).collect();
    for (position, &owns) in positions.into_iter().zip(flags) {
        let buffer = op.operand(rw, position);
        if owned.iter().any(|&(other, owns)| other == buffer && constant_int(rw, owns).is_some_and(|owns| owns != 0)) {
            continue;
        }
        let ty = buffer.ty(rw);
        let cloned = |rw: &mut Rewriter| Clone::create(rw, ty, buffer).results(rw);
        let returned = match constant_int(rw, owns) {
            Some(_) => cloned(rw),
            None => (*scf::If::build(rw, &[ty], owns, |_| List::from_slice(&[buffer]), cloned)).results(rw),
        };
        rw.set_operand(op, position, returned[0]);
    }
}
