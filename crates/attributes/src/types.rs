//! Types: the handle, its kinds, and the types that have no shape.

use std::sync::LazyLock;

use terrace_intern::{Interned, hash_of, internable};

use crate::storage::{Entry, keep};
use crate::traversal::Nesting;
use crate::{Attribute, FloatFormat, Name, ParametricDef, Role};

/// How an integer type reads its top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each operation decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// What a [`Type`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind<'a> {
    /// `index`
    Index,
    /// `none`
    None,
    /// `i32`, `si8`, `ui1`
    Integer {
        /// The number of bits.
        width: u32,
        /// How the top bit is read.
        signedness: Signedness,
    },
    /// `f32`, `bf16`, `f8E5M2`
    Float(FloatFormat),
    /// `complex<f32>`
    Complex(Type),
    /// `tuple<i32, f32>`
    Tuple(&'a [Type]),
    /// `(i32, i32) -> f32`
    Function {
        /// The types of the arguments.
        inputs: &'a [Type],
        /// The types of the results.
        results: &'a [Type],
    },
    /// `tensor<4x?xf32>`
    Tensor {
        /// The size of each dimension, or [`DYNAMIC`](crate::DYNAMIC).
        shape: &'a [i64],
        /// The type of the elements.
        element: Type,
        /// More about the tensor, with a meaning that some dialect gives.
        encoding: Option<Attribute>,
    },
    /// `tensor<*xf32>`
    UnrankedTensor {
        /// The type of the elements.
        element: Type,
    },
    /// `memref<4x?xf32, strided<[?, 1]>, 3>`
    MemRef {
        /// The size of each dimension, or [`DYNAMIC`](crate::DYNAMIC).
        shape: &'a [i64],
        /// The type of the elements.
        element: Type,
        /// How indices map to positions; `None` is the identity.
        layout: Option<Attribute>,
        /// The memory space; `None` is the default one.
        space: Option<Attribute>,
    },
    /// `memref<*xf32>`
    UnrankedMemRef {
        /// The type of the elements.
        element: Type,
        /// The memory space; `None` is the default one.
        space: Option<Attribute>,
    },
    /// `vector<2x[4]xf32>`
    Vector {
        /// The size of each dimension.
        shape: &'a [i64],
        /// For each dimension, whether its size is multiplied by a number known only at run time.
        scalable: &'a [bool],
        /// The type of the elements.
        element: Type,
    },
    /// A type of an unknown dialect, kept as text.
    Opaque {
        /// The dialect's name.
        dialect: Name,
        /// What follows `!dialect.`, or stands inside `!dialect<…>`.
        text: Name,
    },
    /// A type that a dialect defines.
    Dialect {
        /// Its definition.
        def: &'static ParametricDef,
        /// The values of the definition's parameters.
        parameters: &'a [Attribute],
    },
}

impl TypeKind<'_> {
    fn keep(self) -> TypeKind<'static> {
        use TypeKind::*;
        match self {
            Index => Index,
            None => None,
            Integer { width, signedness } => Integer { width, signedness },
            Float(format) => Float(format),
            Complex(element) => Complex(element),
            Tuple(types) => Tuple(keep(types)),
            Function { inputs, results } => Function { inputs: keep(inputs), results: keep(results) },
            Tensor { shape, element, encoding } => Tensor { shape: keep(shape), element, encoding },
            UnrankedTensor { element } => UnrankedTensor { element },
            MemRef { shape, element, layout, space } => MemRef { shape: keep(shape), element, layout, space },
            UnrankedMemRef { element, space } => UnrankedMemRef { element, space },
            Vector { shape, scalable, element } => Vector { shape: keep(shape), scalable: keep(scalable), element },
            Opaque { dialect, text } => Opaque { dialect, text },
            Dialect { def, parameters } => Dialect { def, parameters: keep(parameters) },
        }
    }
}

type TypeEntry = Entry<TypeKind<'static>, Nesting>;
internable!(TypeEntry);

/// The type of a value. It prints as MLIR text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(Interned<TypeEntry>);

/// Defines constructors that visit the interner only once.
macro_rules! common_types {
    ($($name:ident => $type:expr,)*) => {$(
        #[doc = concat!("`", stringify!($name), "`")]
        #[inline]
        pub fn $name() -> Self {
            static TYPE: LazyLock<Type> = LazyLock::new(|| $type);
            *TYPE
        }
    )*};
}

impl Type {
    #[inline]
    pub(crate) fn intern(kind: TypeKind<'_>) -> Self {
        let make = || Entry { kind: kind.keep(), facts: Nesting::of_type(&kind) };
        Self(Interned::find_or_make(hash_of(&kind), |entry: &TypeEntry| entry.kind == kind, make))
    }

    pub(crate) fn nesting(self) -> Nesting {
        self.0.facts
    }

    common_types! {
        index => Type::intern(TypeKind::Index),
        none => Type::intern(TypeKind::None),
        i1 => Type::int(1),
        i8 => Type::int(8),
        i16 => Type::int(16),
        i32 => Type::int(32),
        i64 => Type::int(64),
        f16 => Type::float(FloatFormat::F16),
        bf16 => Type::float(FloatFormat::BF16),
        f32 => Type::float(FloatFormat::F32),
        f64 => Type::float(FloatFormat::F64),
    }

    /// The signless integer of `width` bits.
    pub fn int(width: u32) -> Self {
        Self::integer(width, Signedness::Signless)
    }

    /// An integer of `width` bits.
    pub fn integer(width: u32, signedness: Signedness) -> Self {
        Self::intern(TypeKind::Integer { width, signedness })
    }

    /// A floating-point number.
    pub fn float(format: FloatFormat) -> Self {
        Self::intern(TypeKind::Float(format))
    }

    /// `complex<element>`
    pub fn complex(element: Type) -> Self {
        Self::intern(TypeKind::Complex(element))
    }

    /// `tuple<types>`
    pub fn tuple(types: &[Type]) -> Self {
        Self::intern(TypeKind::Tuple(types))
    }

    /// `(inputs) -> (results)`
    pub fn function(inputs: &[Type], results: &[Type]) -> Self {
        Self::intern(TypeKind::Function { inputs, results })
    }

    /// A type of an unknown dialect: `!dialect.text` or `!dialect<text>`.
    pub fn opaque(dialect: impl Into<Name>, text: impl Into<Name>) -> Self {
        Self::intern(TypeKind::Opaque { dialect: dialect.into(), text: text.into() })
    }

    /// An instance of a type that a dialect defines.
    pub fn dialect(def: &'static ParametricDef, parameters: &[Attribute]) -> Self {
        Self::intern(TypeKind::Dialect { def, parameters })
    }

    /// What it is made of.
    #[inline]
    pub fn kind(self) -> &'static TypeKind<'static> {
        &self.0.get().kind
    }

    /// Whether it is `index`.
    #[inline]
    pub fn is_index(self) -> bool {
        matches!(self.kind(), TypeKind::Index)
    }

    /// Whether it is `none`.
    #[inline]
    pub fn is_none(self) -> bool {
        matches!(self.kind(), TypeKind::None)
    }

    /// Whether it is an integer of any signedness. `index` is not one.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.as_integer().is_some()
    }

    /// Whether it is a signless integer.
    #[inline]
    pub fn is_signless_integer(self) -> bool {
        self.signedness() == Some(Signedness::Signless)
    }

    /// Whether it is the signless integer of `width` bits.
    #[inline]
    pub fn is_int(self, width: u32) -> bool {
        self.is_signless_integer() && self.int_width() == Some(width)
    }

    /// Whether it is `index` or an integer of any signedness.
    #[inline]
    pub fn is_int_or_index(self) -> bool {
        self.is_integer() || self.is_index()
    }

    /// Whether it is a floating-point number.
    #[inline]
    pub fn is_float(self) -> bool {
        self.float_format().is_some()
    }

    /// Whether it is a complex number.
    #[inline]
    pub fn is_complex(self) -> bool {
        matches!(self.kind(), TypeKind::Complex(_))
    }

    /// The width of an integer. `index` has none.
    #[inline]
    pub fn int_width(self) -> Option<u32> {
        self.as_integer().map(|(width, _)| width)
    }

    #[inline]
    fn as_integer(self) -> Option<(u32, Signedness)> {
        match *self.kind() {
            TypeKind::Integer { width, signedness } => Some((width, signedness)),
            _ => {
                if let Role::Integer(width, signedness) = self.role()?.0 {
                    Some((width, signedness))
                } else {
                    None
                }
            }
        }
    }

    /// The signedness of an integer.
    #[inline]
    pub fn signedness(self) -> Option<Signedness> {
        self.as_integer().map(|(_, signedness)| signedness)
    }

    /// The format of a float.
    #[inline]
    pub fn float_format(self) -> Option<FloatFormat> {
        match *self.kind() {
            TypeKind::Float(format) => Some(format),
            _ => {
                if let Role::Float(format) = self.role()?.0 {
                    Some(format)
                } else {
                    None
                }
            }
        }
    }

    /// The width of an integer or a float.
    #[inline]
    pub fn bit_width(self) -> Option<u32> {
        self.int_width().or_else(|| Some(self.float_format()?.width()))
    }

    /// The width of a constant of this type: [`bit_width`](Self::bit_width), or 64 for `index`.
    #[inline]
    pub fn constant_width(self) -> Option<u32> {
        if self.is_index() { Some(64) } else { self.bit_width() }
    }

    /// The type of each part of a complex number.
    #[inline]
    pub fn complex_element(self) -> Option<Type> {
        if let TypeKind::Complex(element) = *self.kind() { Some(element) } else { None }
    }

    /// The members of a tuple.
    pub fn as_tuple(self) -> Option<&'static [Type]> {
        if let TypeKind::Tuple(types) = *self.kind() { Some(types) } else { None }
    }

    /// This type, if it is a function.
    #[inline]
    pub fn as_function(self) -> Option<FunctionType> {
        matches!(self.kind(), TypeKind::Function { .. }).then_some(FunctionType(self))
    }

    /// The definition and parameters of a type that a dialect defines.
    #[inline]
    pub fn as_dialect(self) -> Option<(&'static ParametricDef, &'static [Attribute])> {
        if let TypeKind::Dialect { def, parameters } = *self.kind() { Some((def, parameters)) } else { None }
    }
}

/// A [`Type`] that is known to be a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionType(Type);

impl FunctionType {
    /// `(inputs) -> (results)`
    pub fn new(inputs: &[Type], results: &[Type]) -> Self {
        Self(Type::function(inputs, results))
    }

    /// The types of the arguments.
    #[inline]
    pub fn inputs(self) -> &'static [Type] {
        let TypeKind::Function { inputs, .. } = self.0.kind() else { unreachable!("checked when it was made") };
        inputs
    }

    /// The types of the results.
    #[inline]
    pub fn results(self) -> &'static [Type] {
        let TypeKind::Function { results, .. } = self.0.kind() else { unreachable!("checked when it was made") };
        results
    }
}

impl From<FunctionType> for Type {
    fn from(function: FunctionType) -> Self {
        function.0
    }
}
