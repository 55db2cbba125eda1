//! What a handle's type says, and which ops consume their handles.

use terrace_interfaces::{EffectKind, own_effects};
use terrace_ir::{Attribute, Ir, List, Op, Type, Value};

use super::{
    AffineMapParamType, AnyParamType, AnyValueType, BufferizeToAllocation, Include, NamedSequence, ParamType,
    TypeParamType,
};

/// What a handle points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandleKind {
    /// Ops of the payload.
    Ops,
    /// Values of the payload.
    Values,
    /// Attributes.
    Params,
}

impl HandleKind {
    /// The kind of the handles of type `ty`.
    pub fn of(ty: Type) -> Self {
        let is_typed = ParamType::cast(ty).is_some() || TypeParamType::cast(ty).is_some();
        if is_typed || AnyParamType::cast(ty).is_some() || AffineMapParamType::cast(ty).is_some() {
            Self::Params
        } else if AnyValueType::cast(ty).is_some() {
            Self::Values
        } else {
            Self::Ops
        }
    }
}

pub(super) const CONSUMED: &str = "transform.consumed";
pub(super) const READONLY: &str = "transform.readonly";

impl NamedSequence {
    /// Whether the argument at `position` carries the attribute `mark`.
    pub(super) fn marks(self, ir: &Ir, position: usize, mark: &str) -> bool {
        let all = self.attribute(ir, "arg_attrs").and_then(Attribute::as_array);
        all.and_then(|all| all.get(position)?.as_dictionary()?.get(mark)).is_some()
    }

    /// The sequence that `user` means by `reference`.
    pub(super) fn resolve(ir: &Ir, user: Op, reference: Attribute) -> Option<Self> {
        user.resolve_symbol(ir, reference)?.cast(ir)
    }
}

/// The operands of `op` that nothing may use after it: those that it frees.
pub(super) fn consumed_operands(ir: &Ir, op: Op) -> List<Value> {
    if let Some(include) = op.cast::<Include>(ir) {
        let callee = NamedSequence::resolve(ir, op, include.target(ir));
        let is_consumed = |&position: &usize| callee.is_some_and(|callee| callee.marks(ir, position, CONSUMED));
        return (0..op.operand_count(ir)).filter(is_consumed).map(|position| op.operand(ir, position)).collect();
    }
    if op.cast::<BufferizeToAllocation>(ir).is_some_and(|op| op.bufferize_destination_only(ir)) {
        return List::new();
    }
    let effects = own_effects(ir, op).unwrap_or_default();
    effects.iter().filter(|effect| effect.kind() == EffectKind::Free).filter_map(|effect| effect.value()).collect()
}
