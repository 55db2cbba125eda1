//! Loops and branches, whose blocks move into ops of scf.

use terrace_dialects_core::scf;
use terrace_ir::{Op, Region, Rewriter, Type, Value};

use super::Lowered;
use crate::build::Tensor;
use crate::source::Source;

pub(super) fn token<'a>(op: &Source<'a>) -> Tensor<'a> {
    op.builder.empty(&[0], Type::int(1))
}

/// Moves the block of `old` into `new`, and gives the op that ends it.
fn move_body(rw: &mut Rewriter, old: Region, new: Region) -> Op {
    rw.move_blocks(old, new, None);
    new.entry_block(rw).and_then(|block| block.last_op(rw)).expect("the op is verified")
}

fn move_yielding_body(rw: &mut Rewriter, old: Region, new: Region) {
    let end = move_body(rw, old, new);
    let yielded = end.operands(rw);
    rw.at(terrace_ir::InsertionPoint::Before(end), |rw| scf::Yield::create(rw, &yielded));
    rw.erase(end);
}

fn results<'a>(op: &Source<'a>, new: Op) -> Lowered<'a> {
    let values = op.builder.with(|rw| new.results(rw));
    Ok(values.into_iter().map(|value| op.builder.tensor(value)).collect())
}

pub(super) fn while_loop<'a>(op: &Source<'a>) -> Lowered<'a> {
    let old = op.op;
    let new = op.builder.with(|rw| {
        let (types, inits) = (old.result_types(rw), old.operands(rw));
        let new = scf::While::create(rw, &types, &inits);
        move_yielding_body(rw, old.region(rw, 1), new.after(rw));
        let end = move_body(rw, old.region(rw, 0), new.before(rw));
        let (condition, carried) = (end.operand(rw, 0), new.before(rw).arguments(rw));
        rw.at(terrace_ir::InsertionPoint::Before(end), |rw| {
            let holds: Value = terrace_dialects_core::tensor::Extract::create(rw, condition, &[]).result(rw);
            scf::Condition::create(rw, holds, &carried);
        });
        rw.erase(end);
        new
    });
    results(op, new.into())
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

/// A loop over the slices of the inputs, with a copy of the body in it.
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
        let mut results = body.copy_onto(&slices.chain(carries).collect::<Vec<_>>());
        let carries = results.split_off(outputs.len());
        (outputs.iter().zip(results).map(|(output, slice)| output.with_subtensor(dim, index, slice)).collect(), carries)
    });
    Ok([outputs, carries].concat())
}
