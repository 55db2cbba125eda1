//! A number as another type: by its value, or by its bits.

use terrace_ir::{Signedness, Type};

use super::{Kind, Scalar};

/// `f32` for a float of fewer bits, and else `ty`.
pub(crate) fn widened(ty: Type) -> Type {
    if ty.is_float() && ty.constant_width() < Some(32) { Type::f32() } else { ty }
}

impl Scalar<'_> {
    /// The same bits, read as another type of integer.
    fn relabel(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// An integer's bits as a signed number.
    pub fn signed(self) -> Self {
        self.relabel(Type::int(self.width()))
    }

    /// An integer's bits as an unsigned number.
    pub fn unsigned(self) -> Self {
        self.relabel(Type::integer(self.width(), Signedness::Unsigned))
    }

    /// The nearest value of type `ty`. Integers wrap, floats saturate as integers with NaN as 0, and a complex number
    /// gives its real part.
    pub fn convert(self, ty: Type) -> Self {
        match (self.kind(), Kind::of(ty)) {
            _ if self.ty == ty => self,
            (_, Kind::Complex) => {
                let part = ty.complex_element().expect("the type is complex");
                self.re().convert(part).with_imaginary(self.im().convert(part))
            }
            (Kind::Complex, _) => self.re().convert(ty),
            (_, Kind::Bool) => self.ne(0),
            (Kind::Float, Kind::Float) => self.resize_float(ty),
            (Kind::Float, _) if ty.is_index() => self.saturate(Type::int(64)).convert(ty),
            (Kind::Float, _) => self.saturate(ty),
            (_, Kind::Float) if self.ty.is_index() => self.convert(Type::int(64)).convert(ty),
            (Kind::Signed, Kind::Float) => self.apply_as("arith.sitofp", &[], ty),
            (_, Kind::Float) => self.apply_as("arith.uitofp", &[], ty),
            (kind, _) => self.resize_integer(ty, kind == Kind::Signed),
        }
    }

    fn resize_integer(self, ty: Type, is_signed: bool) -> Self {
        let width = ty.constant_width().expect("the type is an integer");
        let name = match is_signed {
            true if self.ty.is_index() || ty.is_index() => "arith.index_cast",
            false if ty.is_index() => "arith.index_castui",
            _ if width == self.width() => return self.relabel(ty),
            _ if width < self.width() => "arith.trunci",
            true => "arith.extsi",
            false => "arith.extui",
        };
        self.apply_as(name, &[], ty)
    }

    fn resize_float(self, ty: Type) -> Self {
        let width = ty.constant_width().expect("the type is a float");
        if width < self.width() {
            self.apply_as("arith.truncf", &[], ty)
        } else if width >= 32 {
            self.apply_as("arith.extf", &[], ty)
        } else {
            self.convert(Type::f32()).convert(ty)
        }
    }

    /// A float of fewer than 32 bits as an `f32`.
    pub fn widened(self) -> Self {
        self.convert(widened(self.ty))
    }

    fn saturate(self, ty: Type) -> Self {
        let (number, width) = (self.widened(), ty.constant_width().expect("the type is an integer").min(64));
        let (name, digits, lowest) = match Kind::of(ty) {
            Kind::Signed => ("arith.fptosi", width - 1, -(2f64.powi(width as i32 - 1))),
            _ => ("arith.fptoui", width, 0.0),
        };
        let is_large = number.ge(2f64.powi(digits as i32));
        let fitting = number.max(lowest).unless(is_large | number.is_nan(), 0);
        fitting.apply_as(name, &[], ty).unless(is_large, ((1u128 << digits) - 1) as i64)
    }

    /// The bits as an unsigned integer. The real part of a complex number is the lower half.
    pub fn bits(self) -> Self {
        match self.kind() {
            Kind::Float => self.apply_as("arith.bitcast", &[], Type::int(self.width())).unsigned(),
            Kind::Complex => {
                let (low, high) = (self.re().bits(), self.im().bits());
                let whole = Type::integer(2 * low.width(), Signedness::Unsigned);
                low.convert(whole) | high.convert(whole) << i64::from(low.width())
            }
            _ => self.unsigned(),
        }
    }

    /// The number of type `ty` that has the same bits.
    pub fn bitcast(self, ty: Type) -> Self {
        match ty.complex_element() {
            _ if ty == self.ty => self,
            Some(part) => {
                let (bits, width) = (self.bits(), part.constant_width().expect("the parts are floats"));
                let half = |bits: Self| bits.convert(Type::int(width)).bitcast(part);
                half(bits).with_imaginary(half(bits >> i64::from(width)))
            }
            None if ty.is_float() => self.bits().apply_as("arith.bitcast", &[], ty),
            None => self.bits().relabel(ty),
        }
    }

    /// A float as a signed integer whose order is the total order of IEEE 754.
    pub fn total_order_key(self) -> Self {
        let bits = self.bits().signed();
        if self.ty.float_format().is_some_and(|format| !format.has_sign()) {
            return bits ^ (-1 << (self.width() - 1));
        }
        bits ^ ((bits >> i64::from(self.width() - 1)).unsigned() >> 1).signed()
    }

    /// An integer as the nearest index from 0 to `limit`.
    pub fn clamped_index(self, limit: i64) -> Self {
        let index = self.convert(Type::index());
        match self.kind() {
            Kind::Signed => index.max(0).min(limit),
            _ => index.combine("arith.minui", limit),
        }
    }
}
