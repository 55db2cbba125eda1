//! Operands and results that a `linalg.generic` can do without.

use rustc_hash::FxHashMap;
use terrace_dialects_base::arith;
use terrace_dialects_core::tensor;
use terrace_interfaces::{PatternSet, is_indexed, is_memory_effect_free};
use terrace_ir::{Ir, List, Rewriter, Rewritten, Use, Value};

use crate::linalg::access::{Access, are_consistent, build_generic, read_counter, size_all_loops};
use crate::linalg::{Generic, StructuredOp};

/// Adds the patterns that drop repeated and unused operands, and unused results.
#[doc(hidden)]
pub fn add_unused_operand_patterns(patterns: &mut PatternSet) {
    patterns.add(drop_operands);
    patterns.add(unused_accumulation);
}

/// What becomes of an operand.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    Unused,
    SameAs(usize),
}

/// Whether neither the result of the destination at `operand` is used, nor its element, except to yield it back.
fn is_dead_output(ir: &Ir, op: StructuredOp, operand: usize) -> bool {
    let (element, position) = (op.body(ir).argument(ir, operand), operand - op.input_count(ir));
    let is_yielded_back = |used: Use| used.op() == op.terminator(ir) && used.position() == position;
    op.result(ir, position).is_unused(ir) && element.uses(ir).all(is_yielded_back)
}

fn fates(ir: &Ir, op: StructuredOp, accesses: &[Access]) -> Vec<Fate> {
    let (input_count, yielded, loops) = (op.input_count(ir), op.yielded(ir), op.loop_count(ir));
    let (mut fates, mut seen) = (vec![Fate::Kept; accesses.len()], FxHashMap::default());
    for operand in 0..if op.is_on_tensors(ir) { accesses.len() } else { input_count } {
        let (is_input, is_read) = (operand < input_count, op.reads(ir, operand));
        let is_unused = if is_input { !is_read } else { is_dead_output(ir, op, operand) };
        if is_unused {
            let others = || (0..accesses.len()).filter(|&other| other != operand && fates[other] == Fate::Kept);
            let has_array = others().any(|other| is_indexed(accesses[other].value.ty(ir)));
            if (has_array || others().next().is_none()) && size_all_loops(others().map(|other| accesses[other]), loops)
            {
                fates[operand] = Fate::Unused;
                continue;
            }
        }
        if is_input || !is_read {
            let key = (accesses[operand], (!is_input).then(|| yielded[operand - input_count]));
            let first = *seen.entry(key).or_insert(operand);
            fates[operand] = if first == operand { Fate::Kept } else { Fate::SameAs(first) };
        }
    }
    fates
}

/// Drops the operands that are repeated, and the unused ones that no loop needs for its size.
fn drop_operands(generic: Generic, rw: &mut Rewriter) -> Option<Rewritten> {
    let op = generic.structured(rw);
    let (accesses, input_count) = (op.accesses(rw), op.input_count(rw));
    let fates = fates(rw, op, &accesses);
    let kept: List<usize> = (0..fates.len()).filter(|&operand| fates[operand] == Fate::Kept).collect();
    let remaining: Vec<Access> = kept.iter().map(|&operand| accesses[operand]).collect();
    (kept.len() < fates.len() && are_consistent(rw, &remaining)).then_some(())?;
    let new_position = |operand: usize| match fates[operand] {
        Fate::Kept => kept.binary_search(&operand).ok(),
        Fate::SameAs(first) => kept.binary_search(&first).ok(),
        Fate::Unused => None,
    };
    let kept_inputs = kept.partition_point(|&operand| operand < input_count);
    let new = build_generic(rw, &remaining, kept_inputs, &op.iterator_types(rw), |rw, elements| {
        let element = |operand| new_position(operand).map_or(accesses[operand].value, |position| elements[position]);
        let elements: List<Value> = (0..fates.len()).map(element).collect();
        let yielded = op.clone_body_with(rw, &elements, &mut read_counter);
        kept[kept_inputs..].iter().map(|operand| yielded[operand - input_count]).collect()
    });
    new.inherit_attributes(rw, generic);
    let result = |operand| match new_position(operand) {
        Some(position) => new.result(rw, position - kept_inputs),
        None => accesses[operand].value,
    };
    let results: List<Value> = (input_count..input_count + op.result_count(rw)).map(result).collect();
    Some(rw.replace(op, results))
}

/// An op that only updates an accumulator, whose result is unused, is dropped.
fn unused_accumulation(generic: Generic, rw: &mut Rewriter) -> Option<Rewritten> {
    let op = generic.structured(rw);
    let (update, element) = op.iter_results(rw).filter(|result| result.is_unused(rw)).find_map(|result| {
        let element = op.body(rw).argument(rw, op.input_count(rw) + result.position(rw));
        let update = element.single_use(rw)?.op();
        let yielded = (update.result_count(rw) == 1).then(|| update.result(rw, 0).single_use(rw))??;
        let is_cycle = yielded.op() == op.terminator(rw) && yielded.position() == result.position(rw);
        (is_cycle && is_memory_effect_free(rw, update)).then_some((update, element))
    })?;
    Some(rw.replace(update, element))
}

/// Replaces `op` with one that lacks the inputs at `dropped`, whose elements `element` gives in the body.
pub(super) fn replace_inputs(
    rw: &mut Rewriter,
    op: StructuredOp,
    dropped: &[usize],
    mut element: impl FnMut(&mut Rewriter, Access) -> Value,
) -> Option<Rewritten> {
    let accesses = op.accesses(rw);
    let kept = (0..accesses.len()).filter(|operand| !dropped.contains(operand));
    let remaining: Vec<Access> = kept.map(|operand| accesses[operand]).collect();
    let is_valid = op.result_count(rw) > 0 && are_consistent(rw, &remaining);
    (is_valid && !dropped.is_empty()).then_some(())?;
    let new =
        build_generic(rw, &remaining, op.input_count(rw) - dropped.len(), &op.iterator_types(rw), |rw, elements| {
            let mut elements = List::from_slice(elements);
            dropped.iter().for_each(|&input| elements.insert(input, element(rw, accesses[input])));
            op.clone_body_with(rw, &elements, &mut read_counter)
        });
    Some(rw.replace(op, new))
}

/// An input whose indices are constants is read in the body, by a `tensor.extract` if it is a tensor.
#[doc(hidden)]
pub fn inline_scalar_operands(generic: Generic, rw: &mut Rewriter) -> Option<Rewritten> {
    let op = generic.structured(rw);
    let maps = op.indexing_maps(rw);
    let scalars: List<usize> = (0..op.input_count(rw)).filter(|&input| maps[input].as_constants().is_some()).collect();
    replace_inputs(rw, op, &scalars, |rw, Access { value, map }| {
        let indices: List<Value> =
            map.as_constants().into_iter().flatten().map(|index| arith::constant_index(rw, index)).collect();
        if value.ty(rw).is_tensor() { tensor::Extract::create(rw, value, &indices).result(rw) } else { value }
    })
}
