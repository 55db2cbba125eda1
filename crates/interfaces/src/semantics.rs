//! The meaning of ops that compute scalars. Folding and the interpreter both run it.

use terrace_ir::{ApFloat, ApInt, Attribute, DenseElements, Ir, List, Op, Type, interface};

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

impl Scalar {
    /// The integer or float that a constant is.
    #[inline]
    pub fn from_constant(constant: Attribute) -> Option<Self> {
        constant.as_int().cloned().map(Self::Int).or_else(|| constant.as_float().map(Self::Float))
    }

    /// The integer or float at `index` of `elements`.
    pub fn from_element(elements: DenseElements, index: usize) -> Option<Self> {
        elements.int(index).map(Self::Int).or_else(|| elements.float(index).map(Self::Float))
    }

    /// An integer or a float as a constant of the scalar type `ty`.
    pub fn to_constant(&self, ty: Type) -> Option<Attribute> {
        match self {
            Self::Int(int) => Some(Attribute::integer(ty, int.clone())),
            Self::Float(float) => Some(Attribute::float(ty, *float)),
            Self::Complex(..) | Self::Poison => None,
        }
    }

    /// The integer that it is.
    pub fn as_int(&self) -> Option<&ApInt> {
        if let Self::Int(int) = self { Some(int) } else { None }
    }

    /// The float that it is.
    pub fn as_float(&self) -> Option<ApFloat> {
        if let Self::Float(float) = *self { Some(float) } else { None }
    }
}

/// Why running an op has no meaning, such as "division by zero".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UndefinedBehavior(&'static str);

impl UndefinedBehavior {
    /// `reason` is a noun phrase.
    pub const fn new(reason: &'static str) -> Self {
        Self(reason)
    }

    /// What went wrong.
    pub const fn reason(self) -> &'static str {
        self.0
    }
}

/// An op that computes scalars from scalars, and on vectors and tensors does that for each element.
pub trait ScalarSemantics: Send + Sync {
    /// One element of each result, from one element of each operand. Operands may be poison.
    fn evaluate(&self, ir: &Ir, op: Op, operands: &[Scalar]) -> Result<List<Scalar>, UndefinedBehavior>;
}
interface!(ScalarSemantics);
