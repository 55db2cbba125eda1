//! Attributes: the handle and its kinds.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use terrace_intern::{Interned, hash_of, internable};

use crate::storage::{Entry, keep};
use crate::traversal::Nesting;
use crate::{
    AffineMap, ApFloat, ApInt, DenseArray, DenseElements, Dictionary, IntegerSet, Location, Name, ParametricDef,
    Resource, Signedness, Type,
};

/// What tells one distinct attribute from every other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DistinctId(u64);

/// What an [`Attribute`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttributeKind<'a> {
    /// `unit`
    Unit,
    /// `42 : i32`, `true`
    Integer {
        /// An integer type or `index`.
        ty: Type,
        /// The bits, as many as the type has.
        value: &'a ApInt,
    },
    /// `1.5 : f32`
    Float {
        /// A float type.
        ty: Type,
        /// The number, in the type's format.
        value: &'a ApFloat,
    },
    /// `"text"`
    String {
        /// The text.
        value: Name,
        /// The type written after it, if any.
        ty: Option<Type>,
    },
    /// `"\FF"`: a string that is not UTF-8.
    Bytes {
        /// The bytes.
        value: &'a [u8],
        /// The type written after it, if any.
        ty: Option<Type>,
    },
    /// A type used as an attribute.
    Type(Type),
    /// `[1, "two"]`
    Array(&'a [Attribute]),
    /// `{name = 1}`
    Dictionary(Dictionary),
    /// `@root::@leaf`, root first.
    SymbolRef(&'a [Name]),
    /// `affine_map<(d0) -> (d0 + 1)>`
    AffineMap(AffineMap),
    /// `affine_set<(d0) : (d0 >= 0)>`
    IntegerSet(IntegerSet),
    /// `strided<[4, 1], offset: ?>`
    Strided {
        /// The position of the first element, or [`DYNAMIC`](crate::DYNAMIC).
        offset: i64,
        /// The step along each dimension, or [`DYNAMIC`](crate::DYNAMIC).
        strides: &'a [i64],
    },
    /// `array<i32: 1, 2>`
    DenseArray(DenseArray<'a>),
    /// `dense<[1, 2]> : tensor<2xi32>`
    Dense(DenseElements),
    /// `sparse<[[0, 1]], [7]> : tensor<2x2xi32>`
    Sparse {
        /// The type of the whole.
        ty: Type,
        /// A row of `i64` coordinates for each value.
        indices: DenseElements,
        /// The elements that are not zero.
        values: DenseElements,
    },
    /// `dense_resource<weights> : tensor<2xf32>`
    DenseResource {
        /// A shaped type.
        ty: Type,
        /// Where the elements are.
        resource: Resource,
    },
    /// `distinct[0]<42>`
    Distinct {
        /// Its identity.
        id: DistinctId,
        /// The attribute that it carries.
        referenced: Attribute,
    },
    /// `loc("file":1:2)`
    Location(Location),
    /// An attribute of an unknown dialect, kept as text.
    Opaque {
        /// The dialect's name.
        dialect: Name,
        /// What follows `#dialect.`, or stands inside `#dialect<…>`.
        text: Name,
        /// The type written after it, if any.
        ty: Option<Type>,
    },
    /// An attribute that a dialect defines.
    Dialect {
        /// Its definition.
        def: &'static ParametricDef,
        /// The values of the definition's parameters.
        parameters: &'a [Attribute],
    },
}

impl AttributeKind<'_> {
    fn keep(self) -> AttributeKind<'static> {
        use AttributeKind::*;
        match self {
            Unit => Unit,
            Integer { ty, value } => Integer { ty, value: Box::leak(Box::new(value.clone())) },
            Float { ty, value } => Float { ty, value: Box::leak(Box::new(*value)) },
            String { value, ty } => String { value, ty },
            Bytes { value, ty } => Bytes { value: keep(value), ty },
            Type(ty) => Type(ty),
            Array(items) => Array(keep(items)),
            Dictionary(dictionary) => Dictionary(dictionary),
            SymbolRef(path) => SymbolRef(keep(path)),
            AffineMap(map) => AffineMap(map),
            IntegerSet(set) => IntegerSet(set),
            Strided { offset, strides } => Strided { offset, strides: keep(strides) },
            DenseArray(array) => DenseArray(array.keep()),
            Dense(elements) => Dense(elements),
            Sparse { ty, indices, values } => Sparse { ty, indices, values },
            DenseResource { ty, resource } => DenseResource { ty, resource },
            Distinct { id, referenced } => Distinct { id, referenced },
            Location(location) => Location(location),
            Opaque { dialect, text, ty } => Opaque { dialect, text, ty },
            Dialect { def, parameters } => Dialect { def, parameters: keep(parameters) },
        }
    }
}

type AttributeEntry = Entry<AttributeKind<'static>, Nesting>;
internable!(AttributeEntry);

/// A constant attached to an op or a type. It prints as MLIR text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attribute(Interned<AttributeEntry>);

/// `none` is how MLIR spells the lack of a type.
fn unless_none(ty: Option<Type>) -> Option<Type> {
    ty.filter(|ty| !ty.is_none())
}

impl Attribute {
    #[inline]
    pub(crate) fn intern(kind: AttributeKind<'_>) -> Self {
        let make = || Entry { kind: kind.keep(), facts: Nesting::of_attribute(&kind) };
        Self(Interned::find_or_make(hash_of(&kind), |entry: &AttributeEntry| entry.kind == kind, make))
    }

    pub(crate) fn nesting(self) -> Nesting {
        self.0.facts
    }

    /// `unit`
    pub fn unit() -> Self {
        static UNIT: LazyLock<Attribute> = LazyLock::new(|| Attribute::intern(AttributeKind::Unit));
        *UNIT
    }

    /// `true` or `false`, of type `i1`.
    pub fn bool(value: bool) -> Self {
        Self::int(Type::i1(), value.into())
    }

    /// `value`, truncated or sign-extended to the width of `ty`.
    pub fn int(ty: Type, value: i64) -> Self {
        Self::integer(ty, ApInt::from_i64(ty.constant_width().unwrap_or(64), value))
    }

    /// An integer with as many bits as `ty` has. `index` has 64.
    pub fn integer(ty: Type, value: ApInt) -> Self {
        Self::intern(AttributeKind::Integer { ty, value: &value })
    }

    /// `value : i32`
    pub fn i32(value: i32) -> Self {
        Self::int(Type::i32(), value.into())
    }

    /// `value : i64`
    pub fn i64(value: i64) -> Self {
        Self::int(Type::i64(), value)
    }

    /// `value : index`
    pub fn index(value: i64) -> Self {
        Self::int(Type::index(), value)
    }

    /// A float in the format of `ty`.
    pub fn float(ty: Type, value: ApFloat) -> Self {
        Self::intern(AttributeKind::Float { ty, value: &value })
    }

    /// `"text"`
    pub fn string(text: &str) -> Self {
        Name::new(text).into()
    }

    /// A string of any bytes.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self::typed_string(bytes, None)
    }

    /// `"bytes" : ty`
    pub fn typed_string(bytes: &[u8], ty: Option<Type>) -> Self {
        let ty = unless_none(ty);
        Self::intern(match std::str::from_utf8(bytes) {
            Ok(text) => AttributeKind::String { value: Name::new(text), ty },
            Err(_) => AttributeKind::Bytes { value: bytes, ty },
        })
    }

    /// A type as an attribute.
    pub fn of_type(ty: Type) -> Self {
        Self::intern(AttributeKind::Type(ty))
    }

    /// `[items]`
    pub fn array(items: &[Attribute]) -> Self {
        Self::intern(AttributeKind::Array(items))
    }

    /// `@name`
    pub fn symbol_ref(name: Name) -> Self {
        Self::nested_symbol_ref(&[name])
    }

    /// `@root::@leaf`, root first.
    pub fn nested_symbol_ref(path: &[Name]) -> Self {
        Self::intern(AttributeKind::SymbolRef(path))
    }

    /// `affine_map<map>`
    pub fn affine_map(map: AffineMap) -> Self {
        Self::intern(AttributeKind::AffineMap(map))
    }

    /// `affine_set<set>`
    pub fn integer_set(set: IntegerSet) -> Self {
        Self::intern(AttributeKind::IntegerSet(set))
    }

    /// `strided<[strides], offset: offset>`
    pub fn strided(offset: i64, strides: &[i64]) -> Self {
        Self::intern(AttributeKind::Strided { offset, strides })
    }

    /// Elements of type `ty` that are zero, but for `values` at the coordinates in the rows of `indices`.
    pub fn sparse(ty: Type, indices: DenseElements, values: DenseElements) -> Self {
        Self::intern(AttributeKind::Sparse { ty, indices, values })
    }

    /// Elements of type `ty` that are kept in `resource`.
    pub fn dense_resource(ty: Type, resource: Resource) -> Self {
        Self::intern(AttributeKind::DenseResource { ty, resource })
    }

    /// A new attribute that carries `referenced` and equals no other.
    pub fn distinct(referenced: Attribute) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self::intern(AttributeKind::Distinct { id: DistinctId(NEXT.fetch_add(1, Ordering::Relaxed)), referenced })
    }

    /// An attribute of an unknown dialect: `#dialect.text : ty` or `#dialect<text> : ty`.
    pub fn opaque(dialect: impl Into<Name>, text: impl Into<Name>, ty: Option<Type>) -> Self {
        Self::intern(AttributeKind::Opaque { dialect: dialect.into(), text: text.into(), ty: unless_none(ty) })
    }

    /// An instance of an attribute that a dialect defines.
    pub fn dialect(def: &'static ParametricDef, parameters: &[Attribute]) -> Self {
        Self::intern(AttributeKind::Dialect { def, parameters })
    }

    /// What it is made of.
    #[inline]
    pub fn kind(self) -> &'static AttributeKind<'static> {
        &self.0.get().kind
    }

    /// The type of the value that it stands for. To unwrap [`of_type`](Self::of_type), use [`as_type`](Self::as_type).
    pub fn ty(self) -> Option<Type> {
        use AttributeKind::*;
        match *self.kind() {
            Integer { ty, .. } | Float { ty, .. } | Sparse { ty, .. } | DenseResource { ty, .. } => Some(ty),
            String { ty, .. } | Bytes { ty, .. } | Opaque { ty, .. } => ty,
            Dense(elements) => Some(elements.ty()),
            Dialect { def, parameters } => def.behavior()?.value_type(parameters),
            _ => None,
        }
    }

    /// Whether it is `unit`.
    #[inline]
    pub fn is_unit(self) -> bool {
        matches!(self.kind(), AttributeKind::Unit)
    }

    /// Whether it is dense, sparse or resource elements.
    pub fn is_elements(self) -> bool {
        use AttributeKind::*;
        matches!(self.stored_elements().kind(), Dense(_) | Sparse { .. } | DenseResource { .. })
            || (matches!(self.role(), Some((crate::Role::Blob(_), _)))
                && self.ty().is_some_and(|ty| ty.has_static_shape()))
    }

    /// The value of an `i1`.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        match self.kind() {
            AttributeKind::Integer { ty, value } if ty.is_int(1) => Some(!value.is_zero()),
            _ => None,
        }
    }

    /// The value of an integer, if it fits. Only an unsigned type is read as unsigned, so `true` is -1.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        let AttributeKind::Integer { ty, value } = self.kind() else { return None };
        if ty.signedness() == Some(Signedness::Unsigned) { value.to_u64()?.try_into().ok() } else { value.to_i64() }
    }

    /// The bits of an integer.
    #[inline]
    pub fn as_int(self) -> Option<&'static ApInt> {
        if let AttributeKind::Integer { value, .. } = *self.kind() { Some(value) } else { None }
    }

    /// The value of a float.
    #[inline]
    pub fn as_float(self) -> Option<ApFloat> {
        if let AttributeKind::Float { value, .. } = *self.kind() { Some(*value) } else { None }
    }

    /// The text of a UTF-8 string.
    #[inline]
    pub fn as_str(self) -> Option<&'static str> {
        self.as_name().map(Name::as_str)
    }

    /// The text of a UTF-8 string, as a name.
    #[inline]
    pub fn as_name(self) -> Option<Name> {
        if let AttributeKind::String { value, .. } = *self.kind() { Some(value) } else { None }
    }

    /// The bytes of any string.
    pub fn as_bytes(self) -> Option<&'static [u8]> {
        if let AttributeKind::Bytes { value, .. } = *self.kind() {
            Some(value)
        } else {
            self.as_str().map(str::as_bytes)
        }
    }

    /// The type that it wraps.
    #[inline]
    pub fn as_type(self) -> Option<Type> {
        if let AttributeKind::Type(ty) = *self.kind() { Some(ty) } else { None }
    }

    /// The items of an array of attributes.
    #[inline]
    pub fn as_array(self) -> Option<&'static [Attribute]> {
        if let AttributeKind::Array(items) = *self.kind() { Some(items) } else { None }
    }

    /// The dictionary that it wraps.
    pub fn as_dictionary(self) -> Option<Dictionary> {
        if let AttributeKind::Dictionary(dictionary) = *self.kind() { Some(dictionary) } else { None }
    }

    /// The path of a symbol reference, root first.
    #[inline]
    pub fn as_symbol_ref(self) -> Option<&'static [Name]> {
        if let AttributeKind::SymbolRef(path) = *self.kind() { Some(path) } else { None }
    }

    /// The name in a symbol reference that is not nested.
    #[inline]
    pub fn as_flat_symbol_ref(self) -> Option<Name> {
        if let [name] = *self.as_symbol_ref()? { Some(name) } else { None }
    }

    /// The map that it wraps.
    #[inline]
    pub fn as_affine_map(self) -> Option<AffineMap> {
        if let AttributeKind::AffineMap(map) = *self.kind() { Some(map) } else { None }
    }

    /// The set that it wraps.
    pub fn as_integer_set(self) -> Option<IntegerSet> {
        if let AttributeKind::IntegerSet(set) = *self.kind() { Some(set) } else { None }
    }

    /// The offset and strides of a strided layout.
    pub fn as_strided(self) -> Option<(i64, &'static [i64])> {
        if let AttributeKind::Strided { offset, strides } = *self.kind() { Some((offset, strides)) } else { None }
    }

    /// The dense elements that it wraps.
    #[inline]
    pub fn as_dense(self) -> Option<DenseElements> {
        if let AttributeKind::Dense(elements) = *self.kind() { Some(elements) } else { None }
    }

    /// The resource that holds its elements.
    pub fn as_dense_resource(self) -> Option<Resource> {
        if let AttributeKind::DenseResource { resource, .. } = *self.kind() { Some(resource) } else { None }
    }

    /// The location that it wraps.
    pub fn as_location(self) -> Option<Location> {
        if let AttributeKind::Location(location) = *self.kind() { Some(location) } else { None }
    }

    /// The definition and parameters of an attribute that a dialect defines.
    #[inline]
    pub fn as_dialect(self) -> Option<(&'static ParametricDef, &'static [Attribute])> {
        if let AttributeKind::Dialect { def, parameters } = *self.kind() { Some((def, parameters)) } else { None }
    }
}

impl From<Name> for Attribute {
    /// The string attribute with that text.
    fn from(value: Name) -> Self {
        Self::intern(AttributeKind::String { value, ty: None })
    }
}

/// Lets each type convert to the kind of attribute that wraps it.
macro_rules! wrapped_by_attribute {
    ($($type:ident => $kind:ident),*) => {$(
        impl From<$type> for Attribute {
            fn from(value: $type) -> Self {
                Self::intern(AttributeKind::$kind(value))
            }
        }
    )*};
}

wrapped_by_attribute! {
    Type => Type, Dictionary => Dictionary, AffineMap => AffineMap, IntegerSet => IntegerSet, DenseElements => Dense,
    Location => Location
}
