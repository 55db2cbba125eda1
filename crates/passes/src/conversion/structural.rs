//! Converting the ops that only pass values along, whatever their dialect.
//!
//! The op that owns a region converts the arguments of its blocks. A terminator follows once what it passes its
//! operands to has been converted.

use std::ops::Range;

use rustc_hash::FxHashSet;
use terrace_interfaces::{
    ArgAndResultAttrs, Branch, Call, Callee, Function, RegionBranch, RegionPoint, Side, region_terminator,
};
use terrace_ir::{Attribute, Dictionary, Ir, List, Op, Rewritten, Type, Value};

use super::{Converted, Converter, Operands, TypeConverter};

/// The operands, results and block arguments of an op that it only passes along.
#[derive(Default)]
struct Passed {
    operands: List<Range<usize>>,
    inputs: Vec<Value>,
    /// The types of a function's signature.
    declared: List<Type>,
}

impl Passed {
    fn by(ir: &Ir, op: Op, types: &TypeConverter) -> Option<Self> {
        let arguments_from = |first: usize| {
            let blocks = op.regions(ir).into_iter().flat_map(move |region| region.blocks(ir).skip(first));
            blocks.flat_map(|block| block.arguments(ir))
        };
        let mut passed = Self::default();
        if let Some(function) = op.interface::<dyn Function>(ir) {
            let signature = function.signature(ir, op);
            passed.declared = signature.inputs().iter().chain(signature.results()).copied().collect();
            passed.inputs.extend(arguments_from(0));
        } else if let Some(call) = op.interface::<dyn Call>(ir) {
            passed.operands.push(call.argument_range(ir, op));
            passed.inputs.extend(op.iter_results(ir));
        } else if let Some(model) = op.interface::<dyn RegionBranch>(ir) {
            let regions = op.regions(ir).into_iter().filter(|region| !region.is_empty(ir)).map(RegionPoint::Region);
            let entries = model.successors(ir, op, RegionPoint::Parent).into_iter();
            passed.operands.extend(entries.map(|target| model.entry_operands(ir, op, target)));
            passed
                .inputs
                .extend(regions.chain([RegionPoint::Parent]).flat_map(|to| model.successor_inputs(ir, op, to)));
            passed.inputs.extend(arguments_from(1));
        } else {
            passed.operands = passed_by_terminator(ir, op, types)?;
        }
        Some(passed)
    }
}

/// The operands of a terminator that go to values of legal types.
fn passed_by_terminator(ir: &Ir, op: Op, types: &TypeConverter) -> Option<List<Range<usize>>> {
    let are_legal = |values: List<Value>| values.iter().all(|value| types.is_legal(value.ty(ir)));
    if let Some(branch) = op.interface::<dyn Branch>(ir) {
        let converted = (0..op.successor_count(ir)).filter(|&edge| are_legal(op.successor(ir, edge).arguments(ir)));
        return Some(converted.map(|edge| branch.forwarded_range(ir, op, edge)).collect());
    }
    let (terminator, parent) = (region_terminator(ir, op)?, op.parent_op(ir)?);
    if let Some(function) = parent.interface::<dyn Function>(ir) {
        let is_converted = function.signature(ir, parent).results().iter().all(|&ty| types.is_legal(ty));
        return Some(is_converted.then_some(0..op.operand_count(ir)).into_iter().collect());
    }
    let model = parent.interface::<dyn RegionBranch>(ir)?;
    let targets = model.successors(ir, parent, RegionPoint::Region(op.parent_region(ir)?)).into_iter();
    let converted = targets.filter(|&target| are_legal(model.successor_inputs(ir, parent, target)));
    Some(converted.map(|target| terminator.forwarded_range(ir, op, target)).collect())
}

/// Whether all that `op` passes along has legal types, if it is an op that passes values along.
pub(super) fn is_converted(ir: &Ir, op: Op, types: &TypeConverter) -> Option<bool> {
    let Passed { operands, inputs, declared } = Passed::by(ir, op, types)?;
    let values = operands.into_iter().flatten().map(|position| op.operand(ir, position)).chain(inputs);
    Some(values.map(|value| value.ty(ir)).chain(declared).all(|ty| types.is_legal(ty)))
}

pub(super) fn convert_structure(op: Op, operands: &Operands, rw: &mut Converter) -> Converted {
    let passed = Passed::by(rw, op, rw.types()).ok_or("the op passes no values along")?;
    if let Some(function) = op.interface::<dyn Function>(rw) {
        return Ok(convert_function(op, function, rw));
    }
    let mut new_operands: List<List<Value>> = op.iter_operands(rw).map(|old| List::from_slice(&[old])).collect();
    for position in passed.operands.into_iter().flatten() {
        new_operands[position] = operands.parts(position).into();
    }
    if let Some(branch) = op.interface::<dyn Branch>(rw) {
        return Ok(convert_branch(op, branch, &new_operands, rw));
    }
    let call = op.interface::<dyn Call>(rw);
    if let Some(Callee::Value(callee)) = call.map(|call| call.callee(rw, op)) {
        let position = op.iter_operands(rw).position(|operand| operand == callee);
        let position =
            position.filter(|_| !rw.types().is_legal(callee.ty(rw))).ok_or("the callee's type is not converted")?;
        new_operands[position] = operands.parts(position).into();
    }
    let inputs: FxHashSet<Value> = passed.inputs.into_iter().collect();
    let result_types = |result: Value| match inputs.contains(&result) {
        true => rw.types().convert(result.ty(rw)),
        false => List::from_slice(&[result.ty(rw)]),
    };
    let results: List<List<Type>> = op.iter_results(rw).map(result_types).collect();
    let arguments = call.map(|call| call.argument_range(rw, op));
    let new = rw.rebuild(op, &new_operands, &results)?;
    if let Some(arguments) = arguments {
        spread_attributes(new, Side::Arguments, new_operands[arguments].iter().map(List::len), rw);
        spread_attributes(new, Side::Results, results.iter().map(List::len), rw);
    }
    for block in new.regions(rw).into_iter().flat_map(|region| region.blocks(rw)).collect::<Vec<_>>() {
        rw.convert_arguments(block, |argument| inputs.contains(&argument));
    }
    Ok(Rewritten)
}

fn convert_function(op: Op, function: &dyn Function, rw: &mut Converter) -> Rewritten {
    let (signature, types) = (function.signature(rw, op), rw.types());
    function.set_signature(rw, op, types.convert_signature(signature));
    for side in [Side::Arguments, Side::Results] {
        spread_attributes(op, side, side.types(signature).iter().map(|&ty| types.convert(ty).len()), rw);
    }
    op.regions(rw).into_iter().for_each(|region| rw.convert_region(region));
    Rewritten
}

fn convert_branch(op: Op, branch: &dyn Branch, operands: &[List<Value>], rw: &mut Converter) -> Rewritten {
    if operands.iter().all(|parts| parts.len() == 1) {
        return rw.set_operands(op, &operands.iter().map(|parts| parts[0]).collect::<List<_>>());
    }
    let ranges: List<_> = (0..op.successor_count(rw)).map(|edge| branch.forwarded_range(rw, op, edge)).collect();
    for (edge, range) in ranges.into_iter().enumerate() {
        branch.set_forwarded(rw, op, edge, &operands[range].iter().flatten().copied().collect::<List<_>>());
    }
    Rewritten
}

/// Gives the attributes of each argument, or of each result, to all that it became.
fn spread_attributes(op: Op, side: Side, counts: impl Iterator<Item = usize>, rw: &mut Converter) {
    if let Some(model) = op.interface::<dyn ArgAndResultAttrs>(rw)
        && op.attribute(rw, side.attribute_name()).and_then(Attribute::as_array).is_some()
    {
        let copies = |(position, count)| std::iter::repeat_n(model.attrs_at(rw, op, side, position), count);
        let all: Vec<Dictionary> = counts.enumerate().flat_map(copies).collect();
        model.set_all_attrs(rw, op, side, &all);
    }
}
