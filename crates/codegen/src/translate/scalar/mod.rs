//! Ops that compute numbers from numbers.
//!
//! A kernel sees integers with zeros above their width, and floats as `f32` or `f64`. It may give any integer or any
//! float: what it gives is cut or rounded to the type of the result.

mod complex;
mod division;
mod float;
mod integer;
mod reference;
mod small_float;

use std::sync::LazyLock;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use rustc_hash::FxHashMap;
use terrace_interpreter::ScalarType;
use terrace_ir::{FloatFormat, List, Op, Type, op_tag};

use super::{Parts, Translator};
use crate::program::Compiled;
use crate::repr::container;

/// What a kernel works on.
struct Inputs {
    op: Op,
    values: Parts,
    /// The type of each operand.
    types: List<Type>,
    /// The width of the first operand.
    width: u32,
    result: Type,
}

impl Inputs {
    fn pair(&self) -> (clif::Value, clif::Value) {
        (self.values[0], self.values[1])
    }
}

type Kernel = fn(&mut Translator, &Inputs) -> clif::Value;

/// The name of an op, and a kernel for each of its results.
struct Kernels(&'static str, &'static [Kernel]);

/// With the width of the widest integer that they take.
static KERNELS: LazyLock<FxHashMap<u64, (u32, &[Kernel])>> = LazyLock::new(|| {
    let tables =
        [(128, integer::KERNELS), (64, integer::WIDENING_KERNELS), (128, division::KERNELS), (64, float::KERNELS)];
    tables.into_iter().flat_map(|(width, table)| table.iter().map(move |one| (op_tag(one.0), (width, one.1)))).collect()
});

impl Translator<'_, '_> {
    /// Emits an op, or one lane of it, by its kernels or else as a call of its semantics.
    pub(super) fn scalar_op(
        &mut self,
        op: Op,
        types: &[Type],
        results: &[Type],
        operands: &[clif::Value],
    ) -> Compiled<Parts> {
        let native =
            float::rounds_natively(self.ir, op).then(|| self.kernels(op.def(self.ir).tag(), types, results, operands));
        let native = native.flatten().or_else(|| complex::emit(self, op, types, operands));
        native.map_or_else(|| self.call_semantics(op, types, results, operands), Ok)
    }

    /// Computes what the op with the tag `tag` would, if it has kernels for these types.
    pub(super) fn kernels(
        &mut self,
        tag: u64,
        types: &[Type],
        results: &[Type],
        operands: &[clif::Value],
    ) -> Option<Parts> {
        let &(max_width, kernels) = KERNELS.get(&tag)?;
        let is_native = |&ty: &Type| match ScalarType::of(ty) {
            Some(ScalarType::Int(width)) => (1..=max_width).contains(&width),
            Some(ScalarType::Float(format)) => is_machine_format(format) || small_float::is_small(format),
            _ => false,
        };
        if !types.iter().chain(results).all(is_native) {
            return None;
        }
        let values = operands.iter().zip(types).map(|(&operand, &ty)| self.for_kernel(operand, ty)).collect();
        let width = types.first().and_then(|ty| ty.constant_width()).unwrap_or(0);
        let mut inputs = Inputs { op: self.op, values, types: types.into(), width, result: results[0] };
        let compute = |(kernel, &result): (&Kernel, &Type)| {
            inputs.result = result;
            let value = kernel(self, &inputs);
            self.fit(value, result)
        };
        Some(kernels.iter().zip(results).map(compute).collect())
    }

    fn for_kernel(&mut self, value: clif::Value, ty: Type) -> clif::Value {
        ty.float_format().filter(|&format| !is_machine_format(format)).map_or(value, |format| self.widen(value, format))
    }

    /// Cuts an integer, or rounds a float, to `ty`.
    fn fit(&mut self, value: clif::Value, ty: Type) -> clif::Value {
        match ty.float_format() {
            Some(format) if format == FloatFormat::F32 && self.type_of(value) == types::F32 => value,
            Some(format) if format == FloatFormat::F32 => self.b.ins().fdemote(types::F32, value),
            Some(format) if format == FloatFormat::F64 => self.to_f64(value),
            Some(format) => {
                let value = self.to_f64(value);
                self.narrow(value, format)
            }
            None => {
                let width = ty.constant_width().expect("the result is a number");
                let value = self.resize(value, container(width));
                self.normalize(value, width)
            }
        }
    }

    #[allow(clippy::wrong_self_convention, reason = "it converts its argument")]
    fn to_f64(&mut self, value: clif::Value) -> clif::Value {
        if self.type_of(value) == types::F64 { value } else { self.b.ins().fpromote(types::F64, value) }
    }

    /// Truncates an integer, or extends it with zeros.
    pub(super) fn resize(&mut self, value: clif::Value, ty: clif::Type) -> clif::Value {
        match self.type_of(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => self.b.ins().uextend(ty, value),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.b.ins().ireduce(ty, value),
        }
    }

    /// Clears the bits above `width`.
    pub(super) fn normalize(&mut self, value: clif::Value, width: u32) -> clif::Value {
        if self.type_of(value).bits() == width {
            return value;
        }
        let mask = self.like(value, ((1u128 << width) - 1) as i128);
        self.b.ins().band(value, mask)
    }

    /// The signed reading of an integer of `width` bits, as `ty` or, if that is narrower, as the type that it has.
    pub(super) fn sign_extend(&mut self, mut value: clif::Value, width: u32, ty: clif::Type) -> clif::Value {
        let bits = self.type_of(value).bits();
        if width < bits {
            let spare = self.word((bits - width).into());
            let raised = self.b.ins().ishl(value, spare);
            value = self.b.ins().sshr(raised, spare);
        }
        if bits < ty.bits() { self.b.ins().sextend(ty, value) } else { value }
    }

    fn signed(&mut self, value: clif::Value, width: u32) -> clif::Value {
        self.sign_extend(value, width, types::I8)
    }

    /// A constant integer of the type of `value`.
    fn like(&mut self, value: clif::Value, constant: i128) -> clif::Value {
        self.int(self.type_of(value), constant)
    }

    pub(super) fn compare_with(&mut self, condition: IntCC, value: clif::Value, constant: i128) -> clif::Value {
        let constant = self.like(value, constant);
        self.b.ins().icmp(condition, value, constant)
    }

    /// Whether an integer is zero.
    pub(super) fn not(&mut self, value: clif::Value) -> clif::Value {
        self.compare_with(IntCC::Equal, value, 0)
    }
}

fn is_machine_format(format: FloatFormat) -> bool {
    format == FloatFormat::F32 || format == FloatFormat::F64
}
