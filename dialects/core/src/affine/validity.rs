//! Which values may be the dimensions and the symbols of affine maps.

use rustc_hash::FxHashMap;
use terrace_interfaces::{ShapedDim, is_pure};
use terrace_ir::{DYNAMIC, Ir, List, Op, Region, Trait, Value};

use super::{Apply, DelinearizeIndex, For, LinearizeIndex, Parallel};
use crate::memref;

/// How many values a rewrite looks at to classify one, so that a long chain is not walked again for each user.
const REWRITE_BUDGET: usize = 256;

/// What a value may be in an affine map. Every symbol may be a dimension too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub enum Role {
    /// Neither.
    None,
    /// A dimension.
    Dim,
    /// A symbol.
    Symbol,
}

/// The closest region around `op` that is known to start an affine scope.
pub fn affine_scope(ir: &Ir, op: Op) -> Option<Region> {
    enclosing_regions(ir, op.parent_region(ir)).find(|&region| starts_scope(ir, region))
}

/// The closest region around `op` that may start an affine scope, as that of an unknown op may.
pub(super) fn possible_scope(ir: &Ir, op: Op) -> Option<Region> {
    let may_start = |op: Op| op.def(ir).might_have_trait(Trait::AffineScope);
    enclosing_regions(ir, op.parent_region(ir)).find(|region| region.parent_op(ir).is_some_and(may_start))
}

/// The role of `value` in the scope of its definition; `None` if finding out would take long.
#[doc(hidden)]
pub fn role(ir: &Ir, value: Value) -> Option<Role> {
    let scope = enclosing_regions(ir, value.parent_region(ir)).find(|&region| starts_scope(ir, region));
    Roles::new(scope).find(ir, value, REWRITE_BUDGET)
}

/// The `affine.for` or `affine.parallel` whose induction variable is `value`.
#[doc(hidden)]
pub fn induction_owner(ir: &Ir, value: Value) -> Option<Op> {
    let owner = value.defining_block(ir)?.parent_op(ir)?;
    (owner.is::<Parallel>(ir) || (owner.is::<For>(ir) && value.position(ir) == 0)).then_some(owner)
}

fn enclosing_regions(ir: &Ir, innermost: Option<Region>) -> impl Iterator<Item = Region> {
    std::iter::successors(innermost, |region| region.parent_region(ir))
}

fn starts_scope(ir: &Ir, region: Region) -> bool {
    region.parent_op(ir).is_some_and(|op| op.has_trait(ir, Trait::AffineScope))
}

/// How the role of a value follows from those of others.
enum Rule {
    Is(Role),
    /// The least role among the values, except that `Dim` becomes the given role.
    Least(List<Value>, Role),
}

/// The roles of values in one scope, each worked out once.
pub(super) struct Roles {
    scope: Option<Region>,
    known: FxHashMap<Value, Role>,
    /// Values that are judged as if others stood in their place.
    stand_ins: FxHashMap<Value, Value>,
    /// Whether an unknown op counts as pure, which a verifier may assume and a rewrite may not.
    is_lenient: bool,
}

impl Roles {
    pub fn new(scope: Option<Region>) -> Self {
        Self { scope, known: FxHashMap::default(), stand_ins: FxHashMap::default(), is_lenient: false }
    }

    /// The roles that values may have, given that an unknown op may be pure.
    pub fn lenient(scope: Option<Region>) -> Self {
        Self { is_lenient: true, ..Self::new(scope) }
    }

    /// Judges the first value of each pair as if it were replaced by the second.
    pub fn with_stand_ins(self, pairs: impl Iterator<Item = (Value, Value)>) -> Self {
        Self { stand_ins: pairs.collect(), ..self }
    }

    /// The role of `value`, unless that takes looking at more than `budget` new values.
    pub fn find(&mut self, ir: &Ir, value: Value, mut budget: usize) -> Option<Role> {
        if let Rule::Is(role) = self.rule(ir, value) {
            return Some(role);
        }
        // Each value comes up twice: to find its rule, and with that rule once its inputs are known.
        let mut pending = vec![(value, None)];
        while let Some((value, waiting)) = pending.pop() {
            if let Some(Rule::Least(inputs, for_dim)) = waiting {
                let least = inputs.iter().map(|input| self.known[input]).min().unwrap_or(Role::Symbol);
                self.known.insert(value, if least == Role::Dim { for_dim } else { least });
            } else if !self.known.contains_key(&value) {
                budget = budget.checked_sub(1)?;
                // A value that depends on itself, as it can in a graph region, keeps this first answer.
                self.known.insert(value, Role::None);
                match self.rule(ir, value) {
                    Rule::Is(role) => _ = self.known.insert(value, role),
                    Rule::Least(inputs, for_dim) => {
                        pending.push((value, Some(Rule::Least(inputs.clone(), for_dim))));
                        pending.extend(inputs.into_iter().map(|input| (input, None)));
                    }
                }
            }
        }
        Some(self.known[&value])
    }

    fn stand_in(&self, value: Value) -> Value {
        self.stand_ins.get(&value).copied().unwrap_or(value)
    }

    fn is_top_level(&self, ir: &Ir, value: Value) -> bool {
        let home = value.parent_region(ir);
        enclosing_regions(ir, self.scope).any(|region| Some(region) == home)
    }

    fn rule(&self, ir: &Ir, value: Value) -> Rule {
        let value = self.stand_in(value);
        if !value.ty(ir).is_index() {
            return Rule::Is(Role::None);
        }
        if self.is_top_level(ir, value) {
            return Rule::Is(Role::Symbol);
        }
        let Some(op) = value.defining_op(ir) else {
            return Rule::Is(if induction_owner(ir, value).is_some() { Role::Dim } else { Role::None });
        };
        if op.has_trait(ir, Trait::ConstantLike) {
            Rule::Is(Role::Symbol)
        } else if op.is::<Apply>(ir) || op.is::<DelinearizeIndex>(ir) || op.is::<LinearizeIndex>(ir) {
            Rule::Least(op.operands(ir), Role::Dim)
        } else if let Some(size) = op.interface::<dyn ShapedDim>(ir) {
            self.size_rule(ir, size.shaped_value(ir, op), size.dimension(ir, op).constant_int(ir))
                .unwrap_or(Rule::Is(Role::None))
        } else if is_pure(ir, op) || (self.is_lenient && !op.def(ir).is_registered()) {
            Rule::Least(op.operands(ir), Role::None)
        } else {
            Rule::Is(Role::None)
        }
    }

    /// A size is a symbol if the shaped value is top-level, or was made with a size that is a symbol.
    fn size_rule(&self, ir: &Ir, shaped: Value, dimension: Option<i64>) -> Option<Rule> {
        let shaped = self.stand_in(shaped);
        if self.is_top_level(ir, shaped) {
            return Some(Rule::Is(Role::Symbol));
        }
        let cast_source = |value: &Value| Some(value.defined_by::<memref::Cast>(ir)?.source(ir));
        let made = std::iter::successors(Some(shaped), cast_source).take(REWRITE_BUDGET).last()?;
        let maker = made.defining_op(ir)?;
        let sizes = (maker.cast::<memref::Alloc>(ir).map(|alloc| alloc.dynamic_sizes(ir)))
            .or_else(|| Some(maker.cast::<memref::View>(ir)?.sizes(ir)))
            .or_else(|| Some(maker.cast::<memref::SubView>(ir)?.sizes(ir)))?;
        let (&size, before) = made.ty(ir).shape()?.get(..=usize::try_from(dimension?).ok()?)?.split_last()?;
        if size != DYNAMIC {
            return Some(Rule::Is(Role::Symbol));
        }
        let operand = sizes.get(before.iter().filter(|&&size| size == DYNAMIC).count())?;
        Some(Rule::Least(List::from_slice(&[*operand]), Role::None))
    }
}
