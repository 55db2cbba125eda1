//! Memory planning: temporary buffers that are never needed at once share the bytes of one global.

use std::ops::RangeInclusive;
use terrace_analysis::BoundsAnalysis;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects_base::arith;
use terrace_dialects_core::{memref, scf, shaped};
use terrace_interfaces::{EffectKind, ShapedDim, ViewLike, own_effects};
use terrace_ir::{Ir, Op, Rewriter, Trait, Type, Value};

use super::globals::{create_global, unused_name};
use super::outermost_functions;

const ALIGNMENT: i64 = 64;
/// Larger buffers are allocated when they are needed, as a branch may never need them.
const MOST_BYTES: i64 = 1 << 31;

struct Temporary {
    alloc: memref::Alloc,
    bytes: i64,
    /// The numbers of the ops during which it holds something.
    life: RangeInclusive<usize>,
    offset: i64,
}

pub fn plan_memory(rw: &mut Rewriter, module: Op) {
    for function in outermost_functions(rw, module) {
        let mut temporaries = temporaries(rw, function);
        let Some(bytes) = place(&mut temporaries) else { continue };
        let (name, ty) = (unused_name(rw, module, "arena", &mut 0), Type::memref(&[bytes], Type::int(8)));
        rw.focus(function);
        create_global(rw, function, name, ty);
        for Temporary { alloc, offset, .. } in temporaries {
            rw.focus(alloc);
            let (arena, offset) =
                (memref::GetGlobal::create(rw, ty, name).result(rw), arith::constant_index(rw, offset));
            let view = memref::View::create(rw, alloc.memref(rw).ty(rw), arena, offset, &[]).result(rw);
            rw.replace(alloc, view);
        }
    }
}

/// Whether the regions of `op` run one at a time, and pass buffers only among themselves and to its results.
fn is_sequential(ir: &Ir, op: Op) -> bool {
    op.is::<scf::For>(ir) || op.is::<scf::While>(ir) || op.is::<scf::If>(ir) || op.is::<scf::IndexSwitch>(ir)
}

/// Whether `op` never runs twice at once in a call of `function`, and the order of the ops tells what runs between.
pub fn runs_alone(ir: &Ir, op: Op, function: Op) -> bool {
    function.region(ir, 0).single_block(ir).is_some()
        && op.ancestors(ir).take_while(|&op| op != function).all(|op| is_sequential(ir, op))
}

fn temporaries(ir: &Ir, function: Op) -> Vec<Temporary> {
    // An op has the numbers from its own to that of the last op in it.
    let mut spans: FxHashMap<Op, [usize; 2]> =
        function.walk(ir).enumerate().map(|(number, op)| (op, [number; 2])).collect();
    for op in function.post_order(ir).into_iter().filter(|&op| op != function) {
        let end = spans[&op][1];
        spans.entry(op.parent_op(ir).expect("it is in the function")).and_modify(|span| span[1] = span[1].max(end));
    }
    let temporary = |alloc: memref::Alloc| {
        let (ty, block) = (alloc.memref(ir).ty(ir), alloc.parent_block(ir)?);
        let size =
            ty.element_or_self().dense_size().filter(|_| ty.layout().is_none() && ty.memory_space().is_none())?;
        let bytes = i64::try_from(ty.element_count()?.checked_mul(size.next_power_of_two() as u64)?).ok()?;
        let is_aligned = alloc.attribute(ir, "alignment").and_then(|alignment| alignment.as_i64()) <= Some(ALIGNMENT);
        (bytes < MOST_BYTES && is_aligned && runs_alone(ir, *alloc, function) && !ty.element_or_self().is_shaped())
            .then_some(())?;
        let users = users(ir, alloc)?
            .into_iter()
            .map(|user| Some(spans[&block.ancestor_of(ir, user)?]))
            .collect::<Option<Vec<_>>>()?;
        let life = users.iter().map(|span| span[0]).min()?..=users.iter().map(|span| span[1]).max()?;
        Some(Temporary { alloc, bytes: (bytes / ALIGNMENT + 1) * ALIGNMENT, life, offset: 0 })
    };
    function.walk(ir).filter_map(|op| op.cast(ir)).filter_map(temporary).collect()
}

/// The ops that use the buffer of `alloc` under any name, unless it may be freed, be overrun or outlive the block of `alloc`.
fn users(ir: &Ir, alloc: memref::Alloc) -> Option<Vec<Op>> {
    let (mut users, mut pending, mut seen) = (Vec::new(), vec![alloc.memref(ir)], FxHashSet::<Value>::default());
    while let Some(name) = pending.pop() {
        for user in name.users(ir) {
            let passer = if user.has_trait(ir, Trait::Terminator) { user.parent_op(ir)? } else { user };
            stays_inside(ir, user).then_some(())?;
            if is_sequential(ir, passer) && !passer.contains(ir, *alloc) || user.interface::<dyn ViewLike>(ir).is_some()
            {
                let names =
                    passer.regions(ir).into_iter().flat_map(|region| region.arguments(ir)).chain(passer.results(ir));
                pending.extend(names.filter(|&name| name.ty(ir).is_memref() && seen.insert(name)));
            } else if user.interface::<dyn ShapedDim>(ir).is_none() {
                let kinds: Vec<_> = own_effects(ir, user)?
                    .iter()
                    .filter(|effect| effect.value() == Some(name))
                    .map(|effect| effect.kind())
                    .collect();
                (!kinds.is_empty() && kinds.iter().all(|kind| matches!(kind, EffectKind::Read | EffectKind::Write)))
                    .then_some(())?;
            }
            users.push(user);
        }
    }
    Some(users)
}

/// Whether `op` makes no view that may reach beyond its source. Checks at run time see only the ends of the whole global.
fn stays_inside(ir: &Ir, op: Op) -> bool {
    if op.interface::<dyn ViewLike>(ir).is_none()
        || op.operand_count(ir) == 1 && op.operand(ir, 0).ty(ir).has_static_shape()
    {
        return true;
    }
    op.is::<memref::SubView>(ir) && BoundsAnalysis::new().is_in_bounds(ir, &shaped::slice_of(ir, op), op.operand(ir, 0))
}

/// Gives each, the largest first, the lowest place that is free throughout its life. Gives the bytes of all.
fn place(temporaries: &mut [Temporary]) -> Option<i64> {
    temporaries.sort_by_key(|temporary| -temporary.bytes);
    let mut by_offset: Vec<usize> = Vec::new();
    for next in 0..temporaries.len() {
        let (Temporary { bytes, life, .. }, mut offset) = (&temporaries[next], 0);
        let rivals = by_offset.iter().map(|&other| &temporaries[other]);
        for rival in rivals.filter(|other| other.life.start() <= life.end() && life.start() <= other.life.end()) {
            if offset + bytes <= rival.offset {
                break;
            }
            offset = offset.max(rival.offset + rival.bytes);
        }
        temporaries[next].offset = offset;
        by_offset.insert(by_offset.partition_point(|&other| temporaries[other].offset <= offset), next);
    }
    temporaries.iter().map(|temporary| temporary.offset + temporary.bytes).max()
}
