//! What constraints are about, and what expressions compute.

use std::fmt;

use terrace_ir::{Attribute, DYNAMIC, List, ParametricDef, Type};

/// A type, an attribute, or something computed from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Datum {
    /// A type, also where an attribute holds one.
    Type(Type),
    /// Any other attribute.
    Attribute(Attribute),
    /// A number.
    Int(i64),
    /// Whether a relation holds.
    Bool(bool),
    /// Numbers, such as a shape, of which each may be [`DYNAMIC`].
    Ints(&'static [i64]),
    /// The types of a variadic group.
    Types(&'static [Type]),
    /// A dynamic size, an unranked shape or an absent optional.
    Unknown,
}

impl From<Attribute> for Datum {
    #[inline]
    fn from(attribute: Attribute) -> Self {
        attribute.as_type().map_or(Self::Attribute(attribute), Self::Type)
    }
}

impl Datum {
    /// A size, which may be [`DYNAMIC`].
    pub fn size(size: i64) -> Self {
        if size == DYNAMIC { Self::Unknown } else { Self::Int(size) }
    }

    /// A list of numbers.
    pub fn ints(numbers: &[i64]) -> Self {
        Self::Ints(Attribute::i64_array(numbers).as_i64_array().unwrap_or_default())
    }

    /// A list of types.
    pub fn types(types: &[Type]) -> Self {
        Self::Types(Type::tuple(types).as_tuple().unwrap_or_default())
    }

    /// The type that it is.
    #[inline]
    pub fn as_type(self) -> Option<Type> {
        if let Self::Type(ty) = self { Some(ty) } else { None }
    }

    /// The attribute that it is, unless it is a type.
    #[inline]
    pub fn as_attribute(self) -> Option<Attribute> {
        if let Self::Attribute(attribute) = self { Some(attribute) } else { None }
    }

    /// The type that it is, or that a typed attribute has.
    pub fn own_type(self) -> Option<Type> {
        self.as_type().or_else(|| self.as_attribute()?.ty())
    }

    /// The number that it is, or that an integer attribute holds.
    pub fn as_int(self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(number),
            Self::Bool(holds) => Some(holds.into()),
            Self::Attribute(attribute) => attribute.as_bool().map(i64::from).or_else(|| attribute.as_i64()),
            _ => None,
        }
    }

    /// The numbers that it is, or that an array or dense attribute holds.
    pub fn as_ints(self) -> Option<List<i64>> {
        /// Keeps a huge splat from being spelt out.
        const MAX_DENSE_LENGTH: usize = 1 << 16;
        match self {
            Self::Ints(numbers) => Some(numbers.into()),
            Self::Attribute(attribute) => match (attribute.as_i64_array(), attribute.as_dense()) {
                (Some(numbers), _) => Some(numbers.into()),
                (_, Some(dense)) if dense.len() <= MAX_DENSE_LENGTH => {
                    dense.ints()?.map(|number| number.to_i64()).collect()
                }
                _ => self.members()?.into_iter().map(Self::as_int).collect(),
            },
            _ => None,
        }
    }

    /// The members of a list, an array or a tuple.
    pub fn members(self) -> Option<List<Self>> {
        Some(match self {
            Self::Ints(numbers) => numbers.iter().copied().map(Self::size).collect(),
            Self::Types(types) => types.iter().copied().map(Self::Type).collect(),
            Self::Type(ty) => return Self::Types(ty.as_tuple()?).members(),
            Self::Attribute(attribute) => match attribute.as_array() {
                Some(items) => items.iter().copied().map(Self::from).collect(),
                None => attribute.as_dense_array()?.iter().map(Self::Attribute).collect(),
            },
            _ => return None,
        })
    }

    /// The definition and parameters of a dialect's type or attribute.
    #[inline]
    pub fn as_dialect(self) -> Option<(&'static ParametricDef, &'static [Attribute])> {
        match self {
            Self::Type(ty) => ty.as_dialect(),
            Self::Attribute(attribute) => attribute.as_dialect(),
            _ => None,
        }
    }

    /// It as an attribute, to be a property or a parameter.
    pub fn to_attribute(self) -> Option<Attribute> {
        match self {
            Self::Type(ty) => Some(Attribute::of_type(ty)),
            Self::Attribute(attribute) => Some(attribute),
            Self::Int(number) => Some(Attribute::i64(number)),
            Self::Bool(holds) => Some(Attribute::bool(holds)),
            Self::Ints(numbers) => Some(Attribute::i64_array(numbers)),
            Self::Types(_) | Self::Unknown => None,
        }
    }

    /// Whether the two could be equal. Numbers compare by value, and what is unknown equals anything.
    pub fn may_equal(self, other: Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Int(_) | Self::Bool(_), _) | (_, Self::Int(_) | Self::Bool(_)) => self.as_int() == other.as_int(),
            (Self::Ints(_), _) | (_, Self::Ints(_)) => {
                self.as_ints().zip(other.as_ints()).is_some_and(|(left, right)| {
                    let agree = |(&left, &right): (&i64, &i64)| left == right || left == DYNAMIC || right == DYNAMIC;
                    left.len() == right.len() && left.iter().zip(&right).all(agree)
                })
            }
            _ => self == other,
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(ty) => write!(f, "'{ty}'"),
            Self::Attribute(attribute) => write!(f, "{attribute}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Bool(holds) => write!(f, "{holds}"),
            Self::Ints(_) | Self::Types(_) => {
                write!(
                    f,
                    "[{}]",
                    self.members().unwrap_or_default().iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
                )
            }
            Self::Unknown => f.write_str("?"),
        }
    }
}
