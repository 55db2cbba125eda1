//! The parts of values: finding them, making constant ones, and moving them to and from memory.

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, StackSlotData, StackSlotKind, types};
use terrace_dialects_base::{arith, builtin, ub};
use terrace_interfaces::Scalar;
use terrace_interpreter::{ScalarType, constant_scalar, place_elements};
use terrace_ir::{Attribute, Op, Type, TypedOp, Value, list};
use terrace_runtime::Layout;
use terrace_runtime::native::Process;

use super::{Parts, Rule, Translator};
use crate::program::Compiled;
use crate::repr::{Repr, WORD};

pub(super) static RULES: &[Rule] = &[
    Rule(ub::Poison::NAME, |t, op| Ok(t.poison(Repr::known(op.result(t.ir, 0).ty(t.ir))))),
    Rule(arith::Select::NAME, select),
    Rule(arith::Bitcast::NAME, bitcast),
    Rule(builtin::UnrealizedConversionCast::NAME, |t, op| {
        let is_identity = op.operand_types(t.ir) == op.result_types(t.ir);
        if is_identity {
            Ok(t.operands(op))
        } else {
            Err(t.unsupported("a conversion that changes types has no meaning"))
        }
    }),
];

/// For addresses that are valid, but perhaps not aligned.
pub(super) const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();
/// For what never changes during a run.
pub(super) const CONSTANT_MEMORY: MemFlagsData = MemFlagsData::trusted().with_readonly();

fn select(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let is_by_lane = op.operand(t.ir, 0).ty(t.ir).is_vector();
    let operands = [0, 1, 2].map(|position| op.operand(t.ir, position));
    let [condition, if_true, if_false] = operands.map(|value| if is_by_lane { t.lanes(value) } else { t.parts(value) });
    let pairs = if_true.iter().zip(&if_false).zip(condition.iter().cycle());
    Ok(pairs.map(|((&a, &b), &condition)| t.choose(condition, a, b)).collect())
}

fn bitcast(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let targets = Repr::known(op.result(t.ir, 0).ty(t.ir)).lanes();
    Ok(t.operand_lanes(op).into_iter().zip(targets).map(|(part, target)| t.reinterpret(target, part)).collect())
}

impl Translator<'_, '_> {
    /// Deals `parts` out to `values`.
    pub(super) fn define(&mut self, values: &[Value], mut parts: &[clif::Value]) {
        for &value in values {
            let (own, rest) = parts.split_at(Repr::known(value.ty(self.ir)).parts().len());
            self.values.insert(value, own.into());
            parts = rest;
        }
    }

    pub(super) fn parts(&self, value: Value) -> Parts {
        self.values[&value].clone()
    }

    /// The only part of `value`.
    pub(super) fn value(&self, value: Value) -> clif::Value {
        self.values[&value][0]
    }

    pub(super) fn all_parts(&self, values: &[Value]) -> Parts {
        values.iter().flat_map(|value| &self.values[value]).copied().collect()
    }

    pub(super) fn operands(&self, op: Op) -> Parts {
        self.all_parts(&op.operands(self.ir))
    }

    pub(super) fn type_of(&self, value: clif::Value) -> clif::Type {
        self.b.func.dfg.value_type(value)
    }

    /// The same bits as another type of their size.
    pub(super) fn reinterpret(&mut self, ty: clif::Type, value: clif::Value) -> clif::Value {
        if self.type_of(value) == ty { value } else { self.b.ins().bitcast(ty, MemFlagsData::new(), value) }
    }

    /// `select`, by halves for 128 bits: Cranelift would make a minimum of some, for which it then has no instructions.
    pub(super) fn choose(
        &mut self,
        condition: clif::Value,
        if_true: clif::Value,
        if_false: clif::Value,
    ) -> clif::Value {
        if self.type_of(if_true) != types::I128 {
            return self.b.ins().select(condition, if_true, if_false);
        }
        let (if_true, if_false) = (self.b.ins().isplit(if_true), self.b.ins().isplit(if_false));
        let (low, high) =
            (self.choose(condition, if_true.0, if_false.0), self.choose(condition, if_true.1, if_false.1));
        self.b.ins().iconcat(low, high)
    }

    /// The low bits of `bits`, as any machine type.
    pub(super) fn int(&mut self, ty: clif::Type, bits: i128) -> clif::Value {
        match ty {
            types::F32 => self.b.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.b.ins().f64const(Ieee64::with_bits(bits as u64)),
            _ if ty.is_vector() => {
                let constant = self.b.func.dfg.constants.insert(bits.to_le_bytes()[..].into());
                self.b.ins().vconst(ty, constant)
            }
            types::I128 => {
                let (low, high) = (self.word(bits as i64), self.word((bits >> 64) as i64));
                self.b.ins().iconcat(low, high)
            }
            _ => self.b.ins().iconst(ty, (bits as u64 & (u64::MAX >> (64 - ty.bits()))) as i64),
        }
    }

    pub(super) fn word(&mut self, value: i64) -> clif::Value {
        self.b.ins().iconst(WORD, value)
    }

    pub(super) fn constant(&mut self, constant: Attribute, ty: Type) -> Compiled<Parts> {
        if let repr @ Repr::Vector(element, _) = Repr::known(ty) {
            let (mut bytes, layout) = (vec![0; repr.size()], Layout::row_major(ty.shape().unwrap_or_default()));
            place_elements(constant, &layout, element.size(), &mut bytes, 0)
                .map_err(|error| self.op.error(self.ir, error))?;
            return Ok(self.constants(&bytes, &repr.parts()));
        }
        let unknown = || self.unsupported(format!("its constant of type '{ty}' is not known"));
        let (ty, scalar) = ScalarType::of(ty).zip(constant_scalar(constant)).ok_or_else(unknown)?;
        Ok(self.scalar_constant(&scalar, ty))
    }

    pub(super) fn scalar_constant(&mut self, scalar: &Scalar, ty: ScalarType) -> Parts {
        let mut bytes = vec![0; ty.size()];
        ty.write(scalar, &mut bytes);
        self.constants(&bytes, &Repr::Scalar(ty).parts())
    }

    /// The parts, all of one type, that have these bytes in memory.
    pub(super) fn constants(&mut self, bytes: &[u8], parts: &[clif::Type]) -> Parts {
        let bits = bytes
            .chunks(parts[0].bytes() as usize)
            .map(|part| part.iter().rev().fold(0, |bits, &byte| bits << 8 | i128::from(byte)));
        parts.iter().zip(bits).map(|(&part, bits)| self.int(part, bits)).collect()
    }

    /// Zeros, which as a memref refer to nothing.
    pub(super) fn poison(&mut self, repr: Repr) -> Parts {
        let zeros = repr.parts().into_iter().map(|part| self.int(part, 0)).collect();
        self.make_valid(repr, zeros)
    }

    pub(super) fn nowhere(&mut self) -> clif::Value {
        self.b.ins().load(WORD, CONSTANT_MEMORY, self.process, Process::NOWHERE)
    }

    /// Restores what [`Repr`] promises of parts that may be zeros or, if they are numbers, any bits.
    pub(super) fn make_valid(&mut self, repr: Repr, mut parts: Parts) -> Parts {
        match repr {
            Repr::Scalar(ScalarType::Int(width)) if width <= 128 => parts[0] = self.normalize(parts[0], width),
            Repr::Scalar(ScalarType::Float(format)) => parts[0] = self.normalize(parts[0], format.width()),
            Repr::Vector(..) if self.type_of(parts[0]).is_vector() => {}
            Repr::Vector(element, _) => {
                parts.iter_mut().for_each(|lane| *lane = self.make_valid(Repr::Scalar(element), list![*lane])[0]);
            }
            Repr::MemRef(_) | Repr::UnrankedMemRef => {
                let nowhere = self.nowhere();
                parts[0] = self.b.ins().select(parts[0], parts[0], nowhere);
            }
            Repr::Scalar(_) | Repr::Function => {}
        }
        parts
    }

    /// Loads parts that follow each other.
    pub(super) fn load_parts(&mut self, parts: &[clif::Type], address: clif::Value, mut offset: i32) -> Parts {
        let load = |&part: &clif::Type| {
            offset += part.bytes() as i32;
            self.b.ins().load(part, MEMORY, address, offset - part.bytes() as i32)
        };
        parts.iter().map(load).collect()
    }

    /// Stores parts one after another.
    pub(super) fn store_parts(&mut self, parts: &[clif::Value], address: clif::Value) {
        let mut offset = 0;
        for &part in parts {
            self.b.ins().store(MEMORY, part, address, offset);
            offset += self.type_of(part).bytes() as i32;
        }
    }

    /// The address of `size` bytes of the frame, aligned to 16.
    pub(super) fn stack_buffer(&mut self, size: usize) -> clif::Value {
        let slot = self.b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size as u32, 4));
        self.b.ins().stack_addr(WORD, slot, 0)
    }

    /// The address of a copy of `parts` in the frame.
    pub(super) fn spill(&mut self, parts: &[clif::Value]) -> clif::Value {
        let buffer = self.stack_buffer(parts.iter().map(|&part| self.type_of(part).bytes() as usize).sum());
        self.store_parts(parts, buffer);
        buffer
    }
}

/// The results of an op that has one of a single part.
pub(super) fn one(value: clif::Value) -> Compiled<Parts> {
    Ok(list![value])
}
