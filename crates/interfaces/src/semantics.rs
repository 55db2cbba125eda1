//! The meaning of ops that compute scalars. Folding and the interpreter both run it.

use terrace_ir::{ApFloat, ApInt, Ir, List, Op, interface};

/// One element of a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// An integer, or an index of 64 bits.
    Int(ApInt),
    /// A floating-point number.
    Float(ApFloat),
    /// A real and an imaginary part.
    Complex(ApFloat, ApFloat),
    /// No particular value: an op that is given it may give poison in turn, or have undefined behaviour.
    Poison,
}

/// Why running an op has no meaning, such as "division by zero".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UndefinedBehavior(pub &'static str);

/// An op that computes scalars from scalars, and on vectors and tensors does that for each element.
pub trait ScalarSemantics: Send + Sync {
    /// One element of each result, from one element of each operand. Operands may be poison.
    fn evaluate(&self, ir: &Ir, op: Op, operands: &[Scalar]) -> Result<List<Scalar>, UndefinedBehavior>;
}
interface!(ScalarSemantics);
