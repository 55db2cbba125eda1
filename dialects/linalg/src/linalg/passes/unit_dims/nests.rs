//! Loops that run once.

use terrace_dialects_base::arith;
use terrace_dialects_core::{memref, shaped};
use terrace_interfaces::indexed_shape;
use terrace_ir::{AffineExpr, AffineMap, InsertionPoint, Ir, List, Rewriter, Rewritten, Type, Value};

use super::RankReduction;
use crate::linalg::Generic;
use crate::linalg::access::{Access, build_generic, empty_like, read_counter, size_all_loops};
use crate::linalg::permutation::pick;

/// For each dimension of `access`, whose map has lost its loops of size 1, whether it can go.
fn droppable_dims(ir: &Ir, access: Access) -> List<bool> {
    let dimensions = access.map.results().iter().zip(indexed_shape(access.value.ty(ir)));
    dimensions.map(|(index, &size)| size == 1 && index.as_constant() == Some(0)).collect()
}

/// Whether `ty` has no layout or encoding, which would have to lose dimensions too.
fn is_plain(ty: Type) -> bool {
    if ty.is_memref() { memref::has_identity_layout(ty) } else { ty.encoding().is_none() }
}

/// Replaces `generic` with one that lacks the loops and the operand dimensions of size 1, if it has any.
pub fn drop_unit_dims(rw: &mut Rewriter, generic: Generic, reduction: RankReduction) -> Option<Generic> {
    let op = generic.structured(rw);
    let (old, sizes, input_count) = (op.accesses(rw), op.static_loop_sizes(rw), op.input_count(rw));
    let kept: List<usize> = (0..sizes.len()).filter(|&counter| sizes[counter] != 1).collect();
    let renumbered =
        |counter| kept.binary_search(&counter).map_or(AffineExpr::constant(0), |new| AffineExpr::dim(new as u32));
    let counters: List<AffineExpr> = (0..sizes.len()).map(renumbered).collect();
    let (mut new, mut dropped) = (old.clone(), Vec::new());
    for access in &mut new {
        access.map = access.map.replace(&counters, &[], kept.len() as u32, 0);
        let units = droppable_dims(rw, *access);
        (is_plain(access.value.ty(rw)) || !units.contains(&true)).then_some(())?;
        let indices = shaped::drop_dims(access.map.results(), &units);
        access.map = AffineMap::new(kept.len() as u32, 0, &indices);
        dropped.push(units);
    }
    (new != old && size_all_loops(new.iter().copied(), kept.len())).then_some(())?;
    rw.focus(op);
    for (access, units) in new.iter_mut().zip(&dropped).filter(|(_, units)| units.contains(&true)) {
        access.value = reduction.shrink(rw, access.value, units);
    }
    let iterators = pick(&op.iterator_types(rw), &kept);
    let smaller = build_generic(rw, &new, input_count, &iterators, |rw, elements| {
        op.clone_body_with(rw, elements, &mut |rw, counter| match kept.binary_search(&counter) {
            Ok(new) => read_counter(rw, new),
            Err(_) => arith::constant_index(rw, 0),
        })
    });
    let mut results = smaller.results(rw);
    for (result, init) in results.iter_mut().zip(input_count..).filter(|(_, init)| dropped[*init].contains(&true)) {
        *result = reduction.restore(rw, *result, old[init].value, &dropped[init]);
    }
    rw.replace(op, results);
    Some(smaller)
}

/// A parallel op reads the old elements of a destination from an input instead, and writes to an empty tensor.
pub(super) fn read_destination_as_input(generic: Generic, rw: &mut Rewriter) -> Option<Rewritten> {
    let op = generic.structured(rw);
    (op.is_on_tensors(rw) && op.is_parallel(rw)).then_some(())?;
    let (mut accesses, input_count) = (op.accesses(rw), op.input_count(rw));
    let is_written_once = |access: Access| access.covers_operand(rw) && !access.map.unused_dims().contains(&true);
    let read: List<usize> =
        (input_count..accesses.len()).filter(|&init| op.reads(rw, init) && is_written_once(accesses[init])).collect();
    read.first()?;
    let inputs: Vec<Access> = read.iter().map(|&init| accesses[init]).collect();
    for &init in &read {
        let old = accesses[init].value;
        let point = match old.defining_op(rw) {
            Some(producer) => InsertionPoint::after(rw, producer),
            None => InsertionPoint::start(rw, old.defining_block(rw)?),
        };
        accesses[init].value = rw.at(point, |rw| empty_like(rw, old));
    }
    accesses.splice(input_count..input_count, inputs);
    let new = build_generic(rw, &accesses, input_count + read.len(), &op.iterator_types(rw), |rw, all| {
        let mut elements: List<Value> =
            all[..input_count].iter().chain(&all[input_count + read.len()..]).copied().collect();
        read.iter().zip(&all[input_count..]).for_each(|(&init, &element)| elements[init] = element);
        op.clone_body_with(rw, &elements, &mut read_counter)
    });
    new.inherit_attributes(rw, generic);
    Some(rw.replace(op, new))
}
