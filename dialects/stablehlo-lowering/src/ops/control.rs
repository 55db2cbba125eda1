//! Loops and branches, whose ops move into ops of scf, and tokens.

use terrace_dialects_core::scf;
use terrace_ir::{InsertionPoint, Op, Region, Rewriter, Type, Value};

use super::Lowered;
use crate::build::Tensor;
use crate::source::{Source, pick};

/// A carried tensor of at most this many elements is copied back to its place. That costs less than a new buffer in each
/// iteration, whose ownership would have to be compared with that of every other.
const LARGEST_COPIED: i64 = 1024;

pub(super) fn token<'a>(op: &Source<'a>) -> Lowered<'a> {
    Ok(vec![op.builder.empty(&[0], Type::int(1))])
}

/// Moves the block of `old` into `new`, and ends it with a yield.
fn move_yielding_body(rw: &mut Rewriter, old: Region, new: Region) {
    rw.move_blocks(old, new, None);
    let end = new.entry_block(rw).and_then(|block| block.last_op(rw)).expect("the op is verified");
    let yielded = end.operands(rw);
    rw.at(InsertionPoint::Before(end), |rw| scf::Yield::create(rw, &yielded));
    rw.erase(end);
}

fn results<'a>(op: &Source<'a>, new: Op) -> Lowered<'a> {
    let values = op.builder.with(|rw| new.results(rw));
    Ok(values.into_iter().map(|value| op.builder.tensor(value)).collect())
}

/// What a loop only passes on is not carried at all, and a tensor of rank 0 is carried as its element.
pub(super) fn while_loop<'a>(op: &Source<'a>) -> Lowered<'a> {
    let (builder, inits) = (op.builder, op.operands());
    let [condition, body] = [0, 1].map(|region| op.computation(region));
    let (arguments, returned) = (builder.with(|rw| body.block.arguments(rw)), body.returned());
    let changing: Vec<usize> = (0..inits.len()).filter(|&position| arguments[position] != returned[position]).collect();
    let pack = |tensors: &[Tensor<'a>]| -> Vec<Value> {
        pick(tensors, &changing).iter().map(|it| if it.rank() == 0 { it.only().value } else { it.value }).collect()
    };
    let unpack = |carried: &[Value]| {
        let mut tensors = inits.clone();
        for (&position, &value) in changing.iter().zip(carried) {
            tensors[position] = match inits[position].rank() {
                0 => builder.tensor_of(&[], &[builder.scalar(value, inits[position].element)]),
                _ => inits[position].with_value(value),
            };
        }
        tensors
    };
    let start = pack(&inits);
    let types = builder.types_of(&start);
    let new = Op::from(builder.with(|rw| scf::While::create(rw, &types, &start)));
    builder.fill_region(new, 0, &types, &mut |carried| {
        let holds = condition.move_onto(&unpack(carried))[0].only();
        builder.with(|rw| scf::Condition::create(rw, holds.value, carried));
    });
    builder.fill_region(new, 1, &types, &mut |carried| {
        let old = unpack(carried);
        let mut new = body.move_onto(&old);
        for &position in changing.iter().filter(|&&it| old[it].rank() > 0 && old[it].count() <= LARGEST_COPIED) {
            new[position] = new[position].copy_into(old[position]);
        }
        let next = pack(&new);
        builder.with(|rw| scf::Yield::create(rw, &next));
    });
    Ok(unpack(&builder.with(|rw| new.results(rw))))
}

pub(super) fn if_else<'a>(op: &Source<'a>) -> Lowered<'a> {
    let (old, condition, types) = (op.op, op.operand(0).only().value, op.result_types());
    let new = op.builder.with(|rw| {
        let new = Op::from(scf::If::create(rw, &types, condition));
        (0..2).for_each(|branch| move_yielding_body(rw, old.region(rw, branch), new.region(rw, branch)));
        new
    });
    results(op, new)
}

/// The last branch is the default.
pub(super) fn case<'a>(op: &Source<'a>) -> Lowered<'a> {
    let (index, types) = (op.operand(0).only().convert(Type::index()).value, op.result_types());
    let new = op.builder.with(|rw| {
        let branches = op.op.regions(rw);
        let (&last, numbered) = branches.split_last().expect("the op is verified");
        let cases: Vec<i64> = (0..numbered.len() as i64).collect();
        let new = Op::from(scf::IndexSwitch::create(rw, &types, index, &cases));
        move_yielding_body(rw, last, new.region(rw, 0));
        for &branch in numbered {
            let region = rw.add_region(new);
            move_yielding_body(rw, branch, region);
        }
        new
    });
    results(op, new)
}

/// A loop over the slices of the inputs, with the body in it.
pub(super) fn scan<'a>(op: &Source<'a>) -> Lowered<'a> {
    let (builder, dim, body) = (op.builder, op.dimension("dimension"), op.computation(0));
    let (mut inputs, types) = (op.operands(), op.result_types());
    let inits = inputs.split_off(builder.with(|rw| op.op.operand_range(rw, 0).len()));
    let fresh = |ty: &Type| builder.empty(ty.shape().unwrap_or_default(), ty.element_or_self());
    let outputs: Vec<Tensor> = types[..types.len() - inits.len()].iter().map(fresh).collect();
    let length = inputs.iter().chain(&outputs).map(|tensor| tensor.shape[dim]).next().or(op.int("scan_dim_size"));
    let length =
        length.filter(|&length| length >= 0).ok_or("cannot be lowered: the number of its steps is not known")?;
    let (outputs, carries) = builder.repeat(length, (outputs, inits), &|step, (outputs, carries)| {
        let index = if op.flag("is_reverse") { builder.index(length - 1) - step } else { step };
        let slices = inputs.iter().map(|input| input.subtensor(dim, index));
        let mut results = body.move_onto(&slices.chain(carries).collect::<Vec<_>>());
        let carries = results.split_off(outputs.len());
        (outputs.iter().zip(results).map(|(output, slice)| output.with_subtensor(dim, index, slice)).collect(), carries)
    });
    Ok([outputs, carries].concat())
}
