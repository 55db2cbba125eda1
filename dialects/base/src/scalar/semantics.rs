//! The meaning of an op as one function for each of its results.

use terrace_interfaces::{Scalar, ScalarSemantics, UndefinedBehavior};
use terrace_ir::{ApFloat, ApInt, FloatFormat, Ir, List, Op, Type};
use terrace_irdl::Natives;

use crate::arith::{FastMathAttr, FastMathFlags, IntegerOverflowFlags, OverflowAttr};

/// Why there is no value.
pub(crate) enum Fault {
    Poison,
    Undefined(&'static str),
}

/// One element of one result. Reading a poison operand with `?` makes the result poison.
pub(crate) type Outcome<T = Scalar> = Result<T, Fault>;

/// Computes one element of one result.
pub(crate) type Kernel = fn(&Inputs) -> Outcome;

/// What an op's flags promise about its operands. A broken promise gives poison.
#[derive(Clone, Copy, Default)]
pub(crate) struct Promises {
    pub overflow: IntegerOverflowFlags,
    pub fastmath: FastMathFlags,
    pub exact: bool,
}

impl Promises {
    pub fn of(ir: &Ir, op: Op) -> Self {
        let mut promises = Self::default();
        for &property in op.properties(ir).iter().flatten() {
            if let Some(flags) = OverflowAttr::cast(property) {
                promises.overflow = flags.value();
            } else if let Some(flags) = FastMathAttr::cast(property) {
                promises.fastmath = flags.value();
            } else {
                // `isExact` is the only unit property that these dialects have.
                promises.exact |= property.is_unit();
            }
        }
        promises
    }

    fn rule_out(self, scalar: &Scalar) -> bool {
        let Scalar::Float(float) = scalar else { return false };
        (self.fastmath.contains(FastMathFlags::NNAN) && float.is_nan())
            || (self.fastmath.contains(FastMathFlags::NINF) && float.is_infinite())
    }
}

/// What a [`Kernel`] computes from.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub ir: &'a Ir,
    pub op: Op,
    pub operands: &'a [Scalar],
    pub promises: Promises,
    pub index_width: u32,
}

impl<'a> Inputs<'a> {
    /// Inputs with no promises, and an index of 64 bits.
    pub fn new(ir: &'a Ir, op: Op, operands: &'a [Scalar]) -> Self {
        Self { ir, op, operands, promises: Promises::default(), index_width: 64 }
    }

    pub fn int(&self, position: usize) -> Outcome<&'a ApInt> {
        if let Scalar::Int(int) = &self.operands[position] { Ok(int) } else { Err(Fault::Poison) }
    }

    pub fn float(&self, position: usize) -> Outcome<ApFloat> {
        if let Scalar::Float(float) = self.operands[position] { Ok(float) } else { Err(Fault::Poison) }
    }

    pub fn int_binary(&self, compute: impl FnOnce(&ApInt, &ApInt) -> ApInt) -> Outcome {
        Ok(Scalar::Int(compute(self.int(0)?, self.int(1)?)))
    }

    pub fn float_unary(&self, compute: impl FnOnce(ApFloat) -> ApFloat) -> Outcome {
        Ok(Scalar::Float(compute(self.float(0)?)))
    }

    pub fn float_binary(&self, compute: impl FnOnce(ApFloat, ApFloat) -> ApFloat) -> Outcome {
        Ok(Scalar::Float(compute(self.float(0)?, self.float(1)?)))
    }

    /// The element type of the first result.
    pub fn result_type(&self) -> Type {
        self.op.result(self.ir, 0).ty(self.ir).element_or_self()
    }

    pub fn result_width(&self) -> u32 {
        self.result_type().bit_width().unwrap_or(self.index_width)
    }

    pub fn result_format(&self) -> FloatFormat {
        self.result_type().float_format().expect("the op was verified to give floats")
    }
}

/// An `i1`.
pub(crate) fn truth(holds: bool) -> Outcome {
    Ok(Scalar::Int(ApInt::from_bool(holds)))
}

/// The name of an op, and a kernel for each of its results.
pub(crate) struct Semantics(pub &'static str, pub &'static [Kernel]);

impl ScalarSemantics for Semantics {
    fn evaluate(&self, ir: &Ir, op: Op, operands: &[Scalar]) -> Result<List<Scalar>, UndefinedBehavior> {
        let promises = Promises::of(ir, op);
        let inputs = Inputs { promises, ..Inputs::new(ir, op, operands) };
        let is_broken = operands.iter().any(|operand| promises.rule_out(operand));
        let mut results = List::new();
        for kernel in self.1 {
            results.push(match kernel(&inputs) {
                Ok(result) if !is_broken && !promises.rule_out(&result) => result,
                Ok(_) | Err(Fault::Poison) => Scalar::Poison,
                Err(Fault::Undefined(reason)) => return Err(UndefinedBehavior::new(reason)),
            });
        }
        Ok(results)
    }
}

/// Gives each op of `table` its model.
pub(crate) fn bind(natives: &mut Natives, table: &'static [Semantics]) {
    for semantics in table {
        natives.model::<dyn ScalarSemantics>(semantics.0, semantics);
    }
}
