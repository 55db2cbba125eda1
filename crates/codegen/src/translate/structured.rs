//! The sequential loops and the conditionals of `scf`.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use terrace_dialects_core::scf;
use terrace_interfaces::{Folded, LoopBounds};
use terrace_ir::{List, Op, Region, Type, TypedOp};
use terrace_runtime::native::Service;

use super::control::{block_arguments, leave_region};
use super::{Parts, Rule, Translator};
use crate::program::Compiled;
use crate::repr::parts_of;

pub(super) static RULES: &[Rule] = &[
    Rule(scf::For::NAME, counted_loop),
    Rule(scf::While::NAME, while_loop),
    Rule(scf::If::NAME, conditional),
    Rule(scf::IndexSwitch::NAME, index_switch),
    Rule(scf::ExecuteRegion::NAME, |t, op| t.region(op.region(t.ir, 0), &[], &op.result_types(t.ir))),
    Rule(scf::Yield::NAME, leave_region),
    Rule(scf::Condition::NAME, leave_region),
    Rule(scf::Reduce::NAME, leave_region),
    Rule(scf::ReduceReturn::NAME, leave_region),
    Rule(scf::InParallel::NAME, leave_region),
];

/// Emits one iteration. It is given the counts and then the carried values, and gives the next carried values.
pub(super) type Body<'a> = &'a mut dyn FnMut(&mut Translator, &[clif::Value]) -> Compiled<Parts>;

/// The values that an integer of `width` bits takes in a loop.
#[derive(Clone, Copy)]
struct Counter {
    /// The lower and the upper bound, and the step.
    bounds: [clif::Value; 3],
    known_step: Option<i64>,
    width: u32,
    is_unsigned: bool,
}

impl Counter {
    fn of_index(t: &mut Translator, bounds: LoopBounds) -> Self {
        Self { bounds: t.bounds(bounds), known_step: bounds.step().constant_int(t.ir), width: 64, is_unsigned: false }
    }

    fn is_below(self, t: &mut Translator, a: clif::Value, b: clif::Value) -> clif::Value {
        if self.is_unsigned {
            return t.b.ins().icmp(IntCC::UnsignedLessThan, a, b);
        }
        let [a, b] = [a, b].map(|value| t.sign_extend(value, self.width, types::I8));
        t.b.ins().icmp(IntCC::SignedLessThan, a, b)
    }

    /// Emits the loop, with its test at the bottom. It ends rather than let the count wrap around.
    fn emit(self, t: &mut Translator, carried: &[clif::Value], body: Body) -> Compiled<Parts> {
        let ([lower, upper, step], known_step) = (self.bounds, self.known_step);
        let first = [&[lower], carried].concat();
        let types: List<_> = first.iter().map(|&value| t.type_of(value)).collect();
        let (start, head, done) = (t.b.create_block(), t.block_with(&types), t.block_with(&types[1..]));
        let runs = self.is_below(t, lower, upper);
        t.b.ins().brif(runs, start, &[], done, &block_arguments(carried));

        t.enter(start);
        if t.program.checked && known_step.is_none_or(|step| step < 1) {
            let zero = t.int(types[0], 0);
            let advances = self.is_below(t, zero, step);
            let is_stuck = t.not(advances);
            t.fail_if(is_stuck, Service::Fail("has a step that is not positive".into()), &[]);
        }
        t.jump(head, &first);

        let current = t.enter(head);
        let carried = body(t, &current)?;
        let next = t.b.ins().iadd(current[0], step);
        let next = t.normalize(next, self.width);
        let goes_on = if known_step == Some(1) {
            t.b.ins().icmp(IntCC::NotEqual, next, upper)
        } else {
            let left = t.b.ins().isub(upper, current[0]);
            let left = t.normalize(left, self.width);
            t.b.ins().icmp(IntCC::UnsignedGreaterThan, left, step)
        };
        t.b.ins().brif(
            goes_on,
            head,
            &block_arguments(&[&[next], &carried[..]].concat()),
            done,
            &block_arguments(&carried),
        );
        Ok(t.enter(done))
    }
}

impl Translator<'_, '_> {
    /// The lower and the upper bound, and the step.
    pub(super) fn bounds(&mut self, bounds: LoopBounds) -> [clif::Value; 3] {
        bounds.parts().map(|bound| match bound {
            Folded::Value(value) => self.value(value),
            Folded::Constant(constant) => self.word(constant.as_i64().unwrap_or(0)),
        })
    }
}

/// Emits a loop over the words from `begin` up to `end`.
pub(super) fn count(
    t: &mut Translator,
    begin: clif::Value,
    end: clif::Value,
    carried: &[clif::Value],
    body: Body,
) -> Compiled<Parts> {
    Counter { bounds: [begin, end, t.word(1)], known_step: Some(1), width: 64, is_unsigned: true }
        .emit(t, carried, body)
}

/// Emits a loop for each of `bounds`, the last innermost.
pub(super) fn loop_nest(
    t: &mut Translator,
    bounds: &[LoopBounds],
    carried: &[clif::Value],
    body: Body,
) -> Compiled<Parts> {
    let Some((&outermost, inner)) = bounds.split_first() else { return body(t, carried) };
    Counter::of_index(t, outermost).emit(t, carried, &mut |t, outer| {
        loop_nest(t, inner, &outer[1..], &mut |t, inner| body(t, &[&outer[..1], inner].concat()))
    })
}

fn counted_loop(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, scf::For::wrap(op));
    let width = op.step(ir).ty(ir).constant_width().filter(|&width| width <= 128);
    let width = width.ok_or_else(|| t.unsupported("a loop counts with 128 bits at most"))?;
    let counter = Counter { width, is_unsigned: op.unsigned_cmp(ir), ..Counter::of_index(t, op.bounds(ir)) };
    counter.emit(t, &t.all_parts(&op.init_args(ir)), &mut |t, arguments| {
        t.region(op.region(ir), arguments, &op.result_types(ir))
    })
}

fn while_loop(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, scf::While::wrap(op));
    let (inputs, results) = (op.operand_types(ir), op.result_types(ir));
    let (head, again, done) = (t.block_with(&parts_of(&inputs)), t.b.create_block(), t.b.create_block());
    t.jump(head, &t.operands(*op));
    let arguments = t.enter(head);
    let mut passed = t.region(op.before(ir), &arguments, &[&[Type::int(1)], &results[..]].concat())?;
    t.b.ins().brif(passed.remove(0), again, &[], done, &[]);
    t.enter(again);
    let next = t.region(op.after(ir), &passed, &inputs)?;
    t.jump(head, &next);
    t.enter(done);
    Ok(passed)
}

/// Emits each region of the current op from its block on, and joins them.
fn alternatives(t: &mut Translator, starts: &[clif::Block], regions: &[Region]) -> Compiled<Parts> {
    let results = t.op.result_types(t.ir);
    let done = t.block_with(&parts_of(&results));
    for (&start, &region) in starts.iter().zip(regions) {
        t.enter(start);
        let yielded = if region.is_empty(t.ir) { Parts::new() } else { t.region(region, &[], &results)? };
        t.jump(done, &yielded);
    }
    Ok(t.enter(done))
}

fn conditional(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (condition, starts) = (t.value(op.operand(t.ir, 0)), [t.b.create_block(), t.b.create_block()]);
    t.b.ins().brif(condition, starts[0], &[], starts[1], &[]);
    alternatives(t, &starts, &op.regions(t.ir))
}

fn index_switch(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let cases = scf::IndexSwitch::wrap(op).cases(t.ir).iter().map(|&case| case as u64);
    let starts = t.jump_by_table(t.value(op.operand(t.ir, 0)), cases);
    alternatives(t, &starts, &op.regions(t.ir))
}
