//! Ops on vectors, which are written lane by lane in row-major order and then packed. The factor of scalable dimensions is 1.

mod arithmetic;
mod packing;
mod rearrange;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use terrace_dialects_structured::vector::{ConstantMask, CreateMask, Mask, Step, VectorScale, Yield};
use terrace_ir::{Ir, List, Op, Type, TypedOp, Value};
use terrace_runtime::Layout;

use super::control::leave_region;
use super::values::one;
use super::{Parts, Rule, Translator};
use crate::program::Compiled;

pub(super) const RULES: [&[Rule]; 3] = [arithmetic::RULES, rearrange::RULES, OWN_RULES];

const OWN_RULES: &[Rule] = &[
    Rule(VectorScale::NAME, |t, _| one(t.word(1))),
    Rule(Step::NAME, |t, op| Ok((0..result_shape(t.ir, op)[0]).map(|lane| t.word(lane)).collect())),
    Rule(ConstantMask::NAME, |t, op| {
        let bounds: Parts = ConstantMask::wrap(op).mask_dim_sizes(t.ir).iter().map(|&bound| t.word(bound)).collect();
        Ok(below_bounds(t, op, &bounds))
    }),
    Rule(CreateMask::NAME, |t, op| Ok(below_bounds(t, op, &t.operands(op)))),
    Rule(Mask::NAME, mask),
    Rule(Yield::NAME, leave_region),
];

/// Whether a lane runs; `None` if it always does.
pub(super) type Flag = Option<clif::Value>;

/// The flags of a mask that may be absent.
pub(super) struct Flags(Option<Parts>);

impl Flags {
    pub fn get(&self, lane: usize) -> Flag {
        self.0.as_ref().map(|flags| flags[lane])
    }
}

/// The sizes of a shaped value. A number has none.
pub(super) fn shape_of(ir: &Ir, value: Value) -> &'static [i64] {
    value.ty(ir).shape().unwrap_or_default()
}

pub(super) fn result_shape(ir: &Ir, op: Op) -> &'static [i64] {
    shape_of(ir, op.result(ir, 0))
}

impl Translator<'_, '_> {
    /// Emits an op on vectors by doing it for each lane. An operand that is a number serves all lanes.
    pub(super) fn lane_by_lane(&mut self, op: Op) -> Compiled<Parts> {
        let ir = self.ir;
        let (inputs, outputs, shape) = (op.operand_types(ir), op.result_types(ir), result_shape(ir, op));
        if inputs.iter().filter(|ty| ty.is_vector()).chain(&outputs).any(|ty| ty.shape() != Some(shape)) {
            return Err(self.unsupported("there is no native code for it"));
        }
        let elements = |types: &[Type]| -> List<Type> {
            types.iter().map(|&ty| if ty.is_vector() { ty.element_or_self() } else { ty }).collect()
        };
        let (input_elements, output_elements) = (elements(&inputs), elements(&outputs));
        let operands: List<Parts> = op.iter_operands(ir).map(|operand| self.lanes(operand)).collect();
        let mut results = vec![Parts::new(); outputs.len()];
        for lane in 0..shape.iter().product::<i64>() as usize {
            let own =
                operands.iter().zip(&inputs).map(|(all, ty)| if ty.is_vector() { &all[lane..=lane] } else { all });
            let own: Parts = own.flatten().copied().collect();
            let computed = self.scalar_op(op, &input_elements, &output_elements, &own)?;
            results.iter_mut().zip(computed).for_each(|(result, part)| result.push(part));
        }
        Ok(results.into_iter().flatten().collect())
    }

    pub(super) fn flags(&self, mask: Option<Value>) -> Flags {
        Flags(mask.map(|mask| self.parts(mask)))
    }

    /// Those of the `vector.mask` around the current op.
    pub(super) fn outer_flags(&self) -> Flags {
        self.flags(Mask::around(self.ir, self.op).map(|mask| mask.mask(self.ir)))
    }

    pub(super) fn both(&mut self, first: Flag, second: Flag) -> Flag {
        first.zip(second).map(|(first, second)| self.b.ins().band(first, second)).or(first).or(second)
    }

    /// `value` if the lane runs, or else `otherwise`.
    pub(super) fn if_running(&mut self, runs: Flag, value: clif::Value, otherwise: clif::Value) -> clif::Value {
        runs.map_or(value, |runs| self.choose(runs, value, otherwise))
    }
}

/// The lanes whose every index is below its bound. A vector without dimensions has one bound.
fn below_bounds(t: &mut Translator, op: Op, bounds: &[clif::Value]) -> Parts {
    let all = t.int(types::I8, 1);
    let lanes = Layout::row_major(result_shape(t.ir, op)).indices().map(|lane| {
        lane.iter().chain(&[0]).zip(bounds).fold(all, |so_far, (&index, &bound)| {
            let is_below = t.compare_with(IntCC::SignedGreaterThan, bound, index.into());
            t.b.ins().band(so_far, is_below)
        })
    });
    lanes.collect()
}

/// The op in the region, if there is one, heeds the mask itself.
fn mask(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, Mask::wrap(op));
    let results = t.region(op.mask_region(ir), &[], &op.result_types(ir))?;
    let Some(other) = op.passthru(ir).filter(|_| op.masked_op(ir).is_none()) else { return Ok(results) };
    let (flags, ty, other) = (t.lanes(op.mask(ir)), other.ty(ir), t.lanes(other));
    if op.result_types(ir)[..] != [ty] || flags.len() != other.len() {
        return Err(t.unsupported("its mask, its result and what it passes through differ in shape"));
    }
    let results = t.unpacked(&results);
    Ok((0..results.len()).map(|lane| t.choose(flags[lane], results[lane], other[lane])).collect())
}
