//! What generated code stands on.

use terrace_ir::Arity;
pub use terrace_ir::{
    AffineMap, Attribute, Block, Dictionary, FunctionType, IntegerSet, Ir, List, Name, Op, OpDef, OpState,
    ParametricDef, Region, Rewriter, Rewritten, Type, TypedOp, Value,
};

pub use crate::{Source, typed_enum, typed_flags, typed_op, typed_parametric};

#[inline]
pub fn decode<T>(attribute: Option<Attribute>, decode: impl FnOnce(Attribute) -> Option<T>) -> Option<T> {
    attribute.and_then(decode)
}

#[inline]
#[track_caller]
pub fn required<T>(decoded: Option<T>, ir: &Ir, op: Op, slot: usize) -> T {
    match decoded {
        Some(value) => value,
        None => malformed(ir, op, slot),
    }
}

#[cold]
#[track_caller]
fn malformed(ir: &Ir, op: Op, slot: usize) -> ! {
    panic!("the property '{}' of '{}' is missing or malformed", op.def(ir).properties()[slot].name(), op.name(ir))
}

/// A string attribute's text, with U+FFFD for what is not UTF-8.
pub fn text(attribute: Attribute) -> Option<&'static str> {
    attribute.as_str().or_else(|| Some(Name::new(&String::from_utf8_lossy(attribute.as_bytes()?)).as_str()))
}

/// An optional parameter that is absent is stored as `unit`.
pub fn parameter(instance: Option<(&ParametricDef, &[Attribute])>, position: usize) -> Option<Attribute> {
    instance?.1.get(position).copied().filter(|parameter| !parameter.is_unit())
}

/// The number that an enum's attribute holds.
pub fn enum_value(attribute: Attribute) -> Option<i64> {
    attribute.as_int().map(|value| value.low_u64() as i64)
}

#[track_caller]
pub fn create(rw: &mut Rewriter, state: &mut OpState, infer: bool) -> Op {
    for _ in state.def().regions().iter().filter(|group| group.arity() == Arity::One) {
        state.regions_mut().push(rw.create_region());
    }
    if infer { terrace_interfaces::create_inferred(rw, state) } else { rw.create(state) }
}

#[doc(hidden)]
#[macro_export]
macro_rules! typed_op {
    ($(#[$doc:meta])* $name:ident, $full_name:literal, $index:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(rt::Op);

        impl rt::TypedOp for $name {
            const NAME: &'static str = $full_name;

            #[inline]
            fn definition() -> &'static rt::OpDef {
                DIALECT.get().ops()[$index]
            }

            #[inline]
            fn wrap(op: rt::Op) -> Self {
                Self(op)
            }
        }

        impl ::core::convert::From<$name> for rt::Op {
            #[inline]
            fn from(typed: $name) -> Self {
                typed.0
            }
        }

        impl ::core::ops::Deref for $name {
            type Target = rt::Op;

            #[inline]
            fn deref(&self) -> &rt::Op {
                &self.0
            }
        }

        impl $name {
            /// The untyped op.
            #[inline]
            pub fn op(self) -> rt::Op {
                self.0
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! typed_parametric {
    ($(#[$doc:meta])* $name:ident, $handle:ident, $index:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(rt::$handle);

        impl $name {
            /// What all instances share.
            pub fn definition() -> &'static rt::ParametricDef {
                DIALECT.get().parametrics()[$index].def()
            }

            /// `handle` as an instance of this definition, if it is one.
            pub fn cast(handle: rt::$handle) -> Option<Self> {
                handle.as_dialect().is_some_and(|(def, _)| def == Self::definition()).then_some(Self(handle))
            }
        }

        impl ::core::convert::From<$name> for rt::$handle {
            fn from(typed: $name) -> Self {
                typed.0
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! typed_enum {
    ($name:ident, $width:literal, $($case:ident = $value:literal as $keyword:literal),*) => {
        #[doc = concat!("The enum `", stringify!($name), "`.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(i64)]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`")] $case = $value,)*
        }

        impl $name {
            /// Every case.
            pub const ALL: &[Self] = &[$(Self::$case),*];

            /// How the custom form spells it.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$case => $keyword,)*
                }
            }

            /// The case that is spelt `keyword`.
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|case| case.keyword() == keyword)
            }

            /// The case that an integer attribute holds.
            pub fn from_attribute(attribute: rt::Attribute) -> Option<Self> {
                let value = rt::enum_value(attribute)?;
                Self::ALL.iter().copied().find(|&case| case as i64 == value || Some(case as i64) == attribute.as_i64())
            }

            /// The integer attribute that holds it.
            pub fn to_attribute(self) -> rt::Attribute {
                rt::Attribute::int(rt::Type::int($width), self as i64)
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! typed_flags {
    ($name:ident, $width:literal, $($case:ident = $value:literal as $keyword:literal),*) => {
        #[doc = concat!("A set of `", stringify!($name), "`.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(i64);

        impl $name {
            $(#[doc = concat!("`", $keyword, "`")] pub const $case: Self = Self($value);)*

            /// Whether all of `flags` are set.
            pub fn contains(self, flags: Self) -> bool {
                self.0 & flags.0 == flags.0
            }

            /// Whether no flag is set.
            pub fn is_empty(self) -> bool {
                self.0 == 0
            }

            /// The flags that an integer attribute holds.
            pub fn from_attribute(attribute: rt::Attribute) -> Option<Self> {
                rt::enum_value(attribute).map(Self)
            }

            /// The integer attribute that holds them.
            pub fn to_attribute(self) -> rt::Attribute {
                rt::Attribute::int(rt::Type::int($width), self.0)
            }
        }

        impl ::core::ops::BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl ::core::ops::BitAnd for $name {
            type Output = Self;

            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }
    };
}
