//! The Rust types that tensors can hold.

use terrace_numeric::FloatFormat;

use crate::NumberKind;

mod sealed {
    pub trait Number: bytemuck::Pod {}
}

/// A primitive integer or float.
pub trait Element: sealed::Number {
    /// What a tensor of these holds.
    const KIND: NumberKind;
}

macro_rules! elements {
    ($($ty:ty: $kind:ident($detail:expr)),*) => {$(
        impl sealed::Number for $ty {}

        impl Element for $ty {
            const KIND: NumberKind = NumberKind::$kind($detail);
        }
    )*};
}

elements!(i8: Signed(8), i16: Signed(16), i32: Signed(32), i64: Signed(64));
elements!(u8: Unsigned(8), u16: Unsigned(16), u32: Unsigned(32), u64: Unsigned(64));
elements!(f32: Float(FloatFormat::F32), f64: Float(FloatFormat::F64));
