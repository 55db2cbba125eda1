//! What an op does to memory, and whether it can run where it otherwise would not.

use terrace_ir::{Ir, List, Name, Op, Trait, Value, interface};

/// What is done to a piece of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    /// It comes into being.
    Allocate,
    /// It ends.
    Free,
    /// It is read.
    Read,
    /// It is written.
    Write,
}

/// One effect of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    pub(crate) kind: EffectKind,
    pub(crate) value: Option<Value>,
    pub(crate) resource: Option<Name>,
    pub(crate) stage: u8,
}

impl Effect {
    /// The resource of allocations that end with the enclosing allocation scope.
    pub const STACK: &str = "AutomaticAllocationScope";

    /// An effect on ordinary memory, at stage 0.
    pub fn new(kind: EffectKind, value: impl Into<Option<Value>>) -> Self {
        Self { kind, value: value.into(), resource: None, stage: 0 }
    }

    /// What is done.
    pub fn kind(&self) -> EffectKind {
        self.kind
    }

    /// The value that refers to the memory; `None` if it could be any memory of the resource.
    pub fn value(&self) -> Option<Value> {
        self.value
    }

    /// With another [`value`](Self::value).
    pub fn with_value(self, value: impl Into<Option<Value>>) -> Self {
        Self { value: value.into(), ..self }
    }

    /// What the memory is part of; `None` for ordinary memory.
    pub fn resource(&self) -> Option<Name> {
        self.resource
    }

    /// With another [`resource`](Self::resource).
    pub fn with_resource(self, resource: impl Into<Option<Name>>) -> Self {
        Self { resource: resource.into(), ..self }
    }

    /// Effects of a lower stage happen first.
    pub fn stage(&self) -> u8 {
        self.stage
    }

    /// With another [`stage`](Self::stage).
    pub fn with_stage(self, stage: u8) -> Self {
        Self { stage, ..self }
    }
}

/// An op that knows its effects. One with neither this, nor [`Trait::NoMemoryEffect`], nor
/// [`Trait::RecursiveMemoryEffects`] may do anything.
pub trait MemoryEffects: Send + Sync {
    /// The effects of `op` itself.
    fn effects(&self, ir: &Ir, op: Op) -> List<Effect>;
}
interface!(MemoryEffects);

/// The effects of `op` itself, apart from those of its nested ops; `None` if it may do anything.
#[inline]
pub fn own_effects(ir: &Ir, op: Op) -> Option<List<Effect>> {
    let def = op.def(ir);
    if def.has_trait(Trait::NoMemoryEffect) {
        return Some(List::new());
    }
    match op.interface::<dyn MemoryEffects>(ir) {
        Some(model) => Some(model.effects(ir, op)),
        None => def.has_trait(Trait::RecursiveMemoryEffects).then(List::new),
    }
}

/// Whether `accepts` holds for `root` and, below each op with `recursive`, for the nested ops.
fn all_reached(ir: &Ir, root: Op, recursive: Trait, mut accepts: impl FnMut(Op) -> bool) -> bool {
    if !root.has_trait(ir, recursive) {
        return accepts(root);
    }
    let mut walk = root.walk(ir);
    while let Some(op) = walk.next() {
        if !accepts(op) {
            return false;
        }
        if !op.has_trait(ir, recursive) {
            walk.skip_nested();
        }
    }
    true
}

/// The effects of running `op`, with those of the ops that it runs; `None` if it may do anything.
pub fn all_effects(ir: &Ir, op: Op) -> Option<List<Effect>> {
    let mut effects = List::new();
    let collect = |op| own_effects(ir, op).map(|own| effects.extend(own)).is_some();
    all_reached(ir, op, Trait::RecursiveMemoryEffects, collect).then_some(effects)
}

/// Whether running `op` is known not to touch memory.
#[inline]
pub fn is_memory_effect_free(ir: &Ir, op: Op) -> bool {
    all_reached(ir, op, Trait::RecursiveMemoryEffects, |op| own_effects(ir, op).is_some_and(|own| own.is_empty()))
}

/// An op that is speculatable for some operands or attributes only.
pub trait ConditionallySpeculatable: Send + Sync {
    /// Whether `op` itself always ends and has no undefined behaviour. If the op has
    /// [`Trait::RecursivelySpeculatable`], its nested ops are asked as well.
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool;
}
interface!(ConditionallySpeculatable);

/// Whether running `op` is known to end and to have no undefined behaviour.
pub fn is_speculatable(ir: &Ir, op: Op) -> bool {
    all_reached(ir, op, Trait::RecursivelySpeculatable, |op| match op.interface::<dyn ConditionallySpeculatable>(ir) {
        Some(model) => model.is_speculatable(ir, op),
        None => op.has_trait(ir, Trait::AlwaysSpeculatable) || op.has_trait(ir, Trait::RecursivelySpeculatable),
    })
}

/// Whether `op` can be run anywhere, any number of times.
pub fn is_pure(ir: &Ir, op: Op) -> bool {
    is_memory_effect_free(ir, op) && is_speculatable(ir, op)
}

/// Whether `op` could be erased if its results were unused: at most it reads, or allocates what it returns.
#[inline]
pub fn would_be_trivially_dead(ir: &Ir, op: Op) -> bool {
    let def = op.def(ir);
    if def.might_have_trait(Trait::Terminator) || def.has_trait(Trait::Symbol) {
        return false;
    }
    def.has_trait(Trait::NoMemoryEffect)
        || all_reached(ir, op, Trait::RecursiveMemoryEffects, |op| {
            own_effects(ir, op).is_some_and(|effects| {
                let is_own_allocation = |value: Value| {
                    value.defining_op(ir) == Some(op)
                        && effects
                            .iter()
                            .any(|effect| effect.kind == EffectKind::Allocate && effect.value == Some(value))
                };
                effects
                    .iter()
                    .all(|effect| effect.kind == EffectKind::Read || effect.value.is_some_and(is_own_allocation))
            })
        })
}

/// Whether `op` can be erased.
#[inline]
pub fn is_trivially_dead(ir: &Ir, op: Op) -> bool {
    op.is_unused(ir) && would_be_trivially_dead(ir, op)
}
