//! Numbers, and the arithmetic that maps to single ops.

use std::ops;

use terrace_dialects_base::arith::{self, CmpFPredicate as FloatTest, CmpIPredicate as IntTest};
use terrace_ir::{ApFloat, ApInt, Attribute, Signedness, Type, Value};

use super::Builder;
use crate::types::lowered;

/// The families of element types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Bool,
    /// Indices too.
    Signed,
    Unsigned,
    Float,
    Complex,
}

impl Kind {
    pub fn of(ty: Type) -> Self {
        match ty.signedness() {
            _ if ty.is_float() => Self::Float,
            _ if ty.is_complex() => Self::Complex,
            Some(Signedness::Unsigned) => Self::Unsigned,
            _ if ty.int_width() == Some(1) => Self::Bool,
            _ => Self::Signed,
        }
    }
}

/// One number. Its operators have the meaning of arith: dividing integers by zero and shifting too far are undefined.
#[derive(Clone, Copy)]
pub(crate) struct Scalar<'a> {
    pub builder: Builder<'a>,
    pub value: Value,
    pub ty: Type,
}

/// A scalar, or a literal that takes the type of the other operand.
pub(crate) trait Operand<'a>: Copy {
    fn like(self, model: Scalar<'a>) -> Scalar<'a>;
}

impl<'a> Operand<'a> for Scalar<'a> {
    fn like(self, _: Scalar<'a>) -> Scalar<'a> {
        self
    }
}

impl<'a> Operand<'a> for i64 {
    fn like(self, model: Scalar<'a>) -> Scalar<'a> {
        model.builder.int(model.ty, self)
    }
}

impl<'a> Operand<'a> for f64 {
    fn like(self, model: Scalar<'a>) -> Scalar<'a> {
        model.builder.float(model.ty, self)
    }
}

impl<'a> Builder<'a> {
    pub fn scalar(self, value: Value, ty: Type) -> Scalar<'a> {
        Scalar { builder: self, value, ty }
    }

    /// A whole number of any type. An integer type keeps its low bits.
    pub fn int(self, ty: Type, number: i64) -> Scalar<'a> {
        match ty.constant_width().filter(|_| ty.is_int_or_index()) {
            Some(width) => self.element(Attribute::integer(lowered(ty), ApInt::from_i64(width, number)), ty),
            None => self.float(ty, number as f64),
        }
    }

    pub fn index(self, number: i64) -> Scalar<'a> {
        self.int(Type::index(), number)
    }

    pub fn bool(self, truth: bool) -> Scalar<'a> {
        self.int(Type::int(1), truth.into())
    }

    /// A real number of a float or complex type.
    pub fn float(self, ty: Type, number: f64) -> Scalar<'a> {
        if let Some(part) = ty.complex_element() {
            return self.float(part, number).with_imaginary(self.float(part, 0.0));
        }
        let format = ty.float_format().expect("only floats have fractions");
        self.element(Attribute::float(ty, ApFloat::from_f64(format, number)), ty)
    }

    /// An element of a constant tensor.
    pub fn element(self, element: Attribute, ty: Type) -> Scalar<'a> {
        if let Some((part, parts)) = ty.complex_element().zip(element.as_array()) {
            return self.element(parts[0], part).with_imaginary(self.element(parts[1], part));
        }
        let element = element.as_int().map_or(element, |int| Attribute::integer(lowered(ty), int.clone()));
        self.scalar(self.with(|rw| arith::constant(rw, element)), ty)
    }
}

impl<'a> Scalar<'a> {
    pub fn kind(self) -> Kind {
        Kind::of(self.ty)
    }

    /// The bits of a number that is not complex.
    pub fn width(self) -> u32 {
        self.ty.constant_width().expect("the number is real")
    }

    /// A constant of the same type.
    pub fn constant(self, number: impl Operand<'a>) -> Self {
        number.like(self)
    }

    /// The op `name` on this and `others`, with a result of type `ty`.
    pub fn apply_as(self, name: &str, others: &[Self], ty: Type) -> Self {
        let operands: Vec<Value> = [self].iter().chain(others).map(|operand| operand.value).collect();
        self.builder.scalar(self.builder.create(name, &operands, lowered(ty), &[]), ty)
    }

    /// The op `name` on this alone.
    pub fn apply(self, name: &str) -> Self {
        self.apply_as(name, &[], self.ty)
    }

    /// The op `name` on this and another of its type.
    pub fn combine(self, name: &str, other: impl Operand<'a>) -> Self {
        self.apply_as(name, &[other.like(self)], self.ty)
    }

    /// The function that math and complex both call `name`.
    pub fn function(self, name: &str) -> Self {
        self.apply(&format!("{}.{name}", if self.ty.is_complex() { "complex" } else { "math" }))
    }

    pub fn exp(self) -> Self {
        self.function("exp")
    }

    pub fn ln(self) -> Self {
        self.function("log")
    }

    pub fn sqrt(self) -> Self {
        self.function("sqrt")
    }

    pub fn recip(self) -> Self {
        self.constant(1) / self
    }

    pub fn abs(self) -> Self {
        match self.kind() {
            Kind::Bool | Kind::Unsigned => self,
            Kind::Signed => self.apply("math.absi"),
            Kind::Float => self.apply("math.absf"),
            Kind::Complex => self.part("complex.abs"),
        }
    }

    pub fn copysign(self, sign: Self) -> Self {
        self.combine("math.copysign", sign)
    }

    fn part(self, name: &str) -> Self {
        self.apply_as(name, &[], self.ty.complex_element().expect("the number is complex"))
    }

    pub fn re(self) -> Self {
        if self.ty.is_complex() { self.part("complex.re") } else { self }
    }

    pub fn im(self) -> Self {
        if self.ty.is_complex() { self.part("complex.im") } else { self.constant(0) }
    }

    pub fn conj(self) -> Self {
        if self.ty.is_complex() { self.apply("complex.conj") } else { self }
    }

    /// The complex number of which this is the real part.
    pub fn with_imaginary(self, imaginary: Self) -> Self {
        self.apply_as("complex.create", &[imaginary], Type::complex(self.ty))
    }

    /// `chosen` if this holds, and else `other`.
    pub fn select(self, chosen: Self, other: impl Operand<'a>) -> Self {
        self.apply_as("arith.select", &[chosen, other.like(chosen)], chosen.ty)
    }

    /// `replacement` where `condition` holds, and else this.
    pub fn unless(self, condition: Self, replacement: impl Operand<'a>) -> Self {
        condition.select(replacement.like(self), self)
    }

    fn test(self, other: Self, signed: IntTest, unsigned: IntTest, float: FloatTest) -> Self {
        let (left, right, kind) = (self.value, other.value, self.kind());
        let holds = self.builder.with(|rw| match kind {
            Kind::Float => arith::CmpF::create(rw, left, right, float).result(rw),
            Kind::Signed => arith::CmpI::create(rw, left, right, signed).result(rw),
            _ => arith::CmpI::create(rw, left, right, unsigned).result(rw),
        });
        self.builder.scalar(holds, Type::int(1))
    }

    /// Complex numbers are ordered by their real parts, and then by their imaginary ones.
    fn ordered(self, other: Self, signed: IntTest, unsigned: IntTest, float: FloatTest) -> Self {
        if self.kind() != Kind::Complex {
            return self.test(other, signed, unsigned, float);
        }
        let by = |left: Self, right| left.test(right, signed, unsigned, float);
        self.re().eq(other.re()).select(by(self.im(), other.im()), by(self.re(), other.re()))
    }

    pub fn eq(self, other: impl Operand<'a>) -> Self {
        self.ordered(other.like(self), IntTest::Eq, IntTest::Eq, FloatTest::Oeq)
    }

    pub fn ne(self, other: impl Operand<'a>) -> Self {
        self.ordered(other.like(self), IntTest::Ne, IntTest::Ne, FloatTest::Une)
    }

    pub fn lt(self, other: impl Operand<'a>) -> Self {
        self.ordered(other.like(self), IntTest::Slt, IntTest::Ult, FloatTest::Olt)
    }

    pub fn le(self, other: impl Operand<'a>) -> Self {
        self.ordered(other.like(self), IntTest::Sle, IntTest::Ule, FloatTest::Ole)
    }

    pub fn gt(self, other: impl Operand<'a>) -> Self {
        self.ordered(other.like(self), IntTest::Sgt, IntTest::Ugt, FloatTest::Ogt)
    }

    pub fn ge(self, other: impl Operand<'a>) -> Self {
        self.ordered(other.like(self), IntTest::Sge, IntTest::Uge, FloatTest::Oge)
    }

    pub fn is_nan(self) -> Self {
        self.ne(self)
    }

    pub fn is_infinite(self) -> Self {
        self.abs().apply_as("math.isinf", &[], Type::int(1))
    }

    /// The larger, or NaN if either is.
    pub fn max(self, other: impl Operand<'a>) -> Self {
        let other = other.like(self);
        match self.kind() {
            Kind::Signed => self.combine("arith.maxsi", other),
            Kind::Bool => self | other,
            Kind::Unsigned => self.combine("arith.maxui", other),
            Kind::Float => self.combine("arith.maximumf", other),
            Kind::Complex => self.ge(other).select(self, other),
        }
    }

    /// The smaller, or NaN if either is.
    pub fn min(self, other: impl Operand<'a>) -> Self {
        let other = other.like(self);
        match self.kind() {
            Kind::Signed => self.combine("arith.minsi", other),
            Kind::Bool => self & other,
            Kind::Unsigned => self.combine("arith.minui", other),
            Kind::Float => self.combine("arith.minimumf", other),
            Kind::Complex => self.le(other).select(self, other),
        }
    }
}

/// Implements an operator by the name of its op for each [`Kind`].
macro_rules! operator {
    ($trait:ident, $method:ident, $($kind:pat => $name:literal),+) => {
        impl<'a, T: Operand<'a>> ops::$trait<T> for Scalar<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                use Kind::*;
                self.combine(match self.kind() { $($kind => $name),+ }, other)
            }
        }
    };
}

operator!(Add, add, Bool => "arith.ori", Float => "arith.addf", Complex => "complex.add", _ => "arith.addi");
operator!(Sub, sub, Float => "arith.subf", Complex => "complex.sub", _ => "arith.subi");
operator!(Mul, mul, Bool => "arith.andi", Float => "arith.mulf", Complex => "complex.mul", _ => "arith.muli");
operator!(Div, div, Signed => "arith.divsi", Float => "arith.divf", Complex => "complex.div", _ => "arith.divui");
operator!(Rem, rem, Signed => "arith.remsi", Float | Complex => "arith.remf", _ => "arith.remui");
operator!(Shr, shr, Signed => "arith.shrsi", _ => "arith.shrui");

/// Implements an operator on bits.
macro_rules! bit_operator {
    ($trait:ident, $method:ident, $name:literal) => {
        impl<'a, T: Operand<'a>> ops::$trait<T> for Scalar<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.combine($name, other)
            }
        }
    };
}

bit_operator!(BitAnd, bitand, "arith.andi");
bit_operator!(BitOr, bitor, "arith.ori");
bit_operator!(BitXor, bitxor, "arith.xori");
bit_operator!(Shl, shl, "arith.shli");

impl ops::Neg for Scalar<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        match self.kind() {
            Kind::Float => self.apply("arith.negf"),
            Kind::Complex => self.apply("complex.neg"),
            _ => self.constant(0) - self,
        }
    }
}

impl ops::Not for Scalar<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}
