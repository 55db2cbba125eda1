//! What the handles of a pattern stand for.

use terrace_ir::{Attribute, Ir, List, Op, Type, Value};

use super::DIALECT;

/// What a handle stands for while a pattern runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entity {
    /// `!pdl.attribute`
    Attribute(Attribute),
    /// `!pdl.operation`
    Op(Op),
    /// `!pdl.type`
    Type(Type),
    /// `!pdl.value`
    Value(Value),
    /// `!pdl.range<type>`
    Types(List<Type>),
    /// `!pdl.range<value>`
    Values(List<Value>),
}

/// Which variant of [`Entity`] a handle stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `!pdl.attribute`
    Attribute,
    /// `!pdl.operation`
    Op,
    /// `!pdl.type`
    Type,
    /// `!pdl.value`
    Value,
    /// `!pdl.range<type>`
    Types,
    /// `!pdl.range<value>`
    Values,
}

impl Entity {
    /// Which variant it is.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Attribute(_) => Kind::Attribute,
            Self::Op(_) => Kind::Op,
            Self::Type(_) => Kind::Type,
            Self::Value(_) => Kind::Value,
            Self::Types(_) => Kind::Types,
            Self::Values(_) => Kind::Values,
        }
    }

    /// The attribute, if it is one.
    pub fn as_attribute(&self) -> Option<Attribute> {
        if let Self::Attribute(attribute) = self { Some(*attribute) } else { None }
    }

    /// The op, if it is one.
    pub fn as_op(&self) -> Option<Op> {
        if let Self::Op(op) = self { Some(*op) } else { None }
    }

    /// The one value or the range of values; nothing for another kind.
    pub fn values(&self) -> &[Value] {
        match self {
            Self::Value(value) => std::slice::from_ref(value),
            Self::Values(values) => values,
            _ => &[],
        }
    }

    /// The one type or the range of types; nothing for another kind.
    pub fn types(&self) -> &[Type] {
        match self {
            Self::Type(ty) => std::slice::from_ref(ty),
            Self::Types(types) => types,
            _ => &[],
        }
    }

    pub(super) fn is_alive(&self, ir: &Ir) -> bool {
        self.as_op().is_none_or(|op| op.is_alive(ir)) && self.values().iter().all(|value| value.is_alive(ir))
    }
}

impl Kind {
    const ALL: [Self; 6] = [Self::Attribute, Self::Op, Self::Type, Self::Value, Self::Types, Self::Values];

    /// A range of attributes or of ops has no kind: no op can give or take one.
    pub(super) fn of(handle: Type) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.handle_type() == handle)
    }

    pub(super) fn handle_type(self) -> Type {
        match self {
            Self::Attribute => handle_type("attribute", &[]),
            Self::Op => handle_type("operation", &[]),
            Self::Type => handle_type("type", &[]),
            Self::Value => handle_type("value", &[]),
            Self::Types => range_of(Self::Type.handle_type()),
            Self::Values => range_of(Self::Value.handle_type()),
        }
    }

    pub(super) fn is_range(self) -> bool {
        matches!(self, Self::Types | Self::Values)
    }

    /// The entity of this kind that `values`, or their types, make up.
    pub(super) fn gather(self, ir: &Ir, values: &[Value]) -> Option<Entity> {
        match (self, values) {
            (Self::Value, &[only]) => Some(Entity::Value(only)),
            (Self::Type, &[only]) => Some(Entity::Type(only.ty(ir))),
            (Self::Values, _) => Some(Entity::Values(values.into())),
            (Self::Types, _) => Some(Entity::Types(values.iter().map(|value| value.ty(ir)).collect())),
            _ => None,
        }
    }
}

pub(super) fn handle_type(mnemonic: &str, parameters: &[Attribute]) -> Type {
    Type::dialect(DIALECT.get().parametric(true, mnemonic).expect("the dialect defines its types").def(), parameters)
}

pub(super) fn range_of(element: Type) -> Type {
    handle_type("range", &[Attribute::of_type(element)])
}

/// The type of the members of a range. Any other type is its own.
pub(super) fn element_of(handle: Type) -> Type {
    let member = || handle.as_dialect().filter(|(def, _)| def.full_name() == "pdl.range")?.1.first()?.as_type();
    member().unwrap_or(handle)
}
