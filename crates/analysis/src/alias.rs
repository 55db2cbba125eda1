//! Whether two values may refer to the same memory.

use terrace_interfaces::{Callable, EffectKind, SelectLike, ViewLike, all_effects, own_effects};
use terrace_ir::{Ir, List, Op, Trait, Value, list};

use crate::dataflow::{EdgeId, EdgeKind, Fact, Facts, Solver, SparseForward, Visit};

/// How many allocations are told apart for one value.
const MAX_ALLOCATIONS: usize = 8;

/// Whether two values refer to the same memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aliasing {
    /// They never overlap.
    No,
    /// They may overlap.
    May,
    /// They are the same.
    Must,
}

/// What an op may do to some memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ModRef {
    pub(crate) modifies: bool,
    pub(crate) reads: bool,
}

impl ModRef {
    /// Whether memory may be modified, and whether it may be read.
    pub const fn new(modifies: bool, reads: bool) -> Self {
        Self { modifies, reads }
    }

    /// It may write or free it.
    pub fn modifies(&self) -> bool {
        self.modifies
    }

    /// It may read it.
    pub fn reads(&self) -> bool {
        self.reads
    }
}

/// Where the memory of a value may come from.
#[derive(Clone, Debug, PartialEq)]
enum Origins {
    Among {
        allocations: List<Value>,
        /// Memory that an unknown caller passed in, and which is therefore older than all of `allocations`.
        from_caller: bool,
    },
    Anywhere,
}

impl Fact for Origins {
    type Anchor = Value;

    fn join(&self, other: &Self) -> Self {
        let (Self::Among { allocations, from_caller }, Self::Among { allocations: more, from_caller: also }) =
            (self, other)
        else {
            return Self::Anywhere;
        };
        let new = more.iter().filter(|allocation| !allocations.contains(allocation));
        let allocations: List<Value> = allocations.iter().chain(new).copied().collect();
        match allocations.len() {
            0..=MAX_ALLOCATIONS => Self::Among { allocations, from_caller: *from_caller || *also },
            _ => Self::Anywhere,
        }
    }

    fn is_final(&self) -> bool {
        *self == Self::Anywhere
    }
}

struct OriginAnalysis;

impl SparseForward for OriginAnalysis {
    type Fact = Origins;

    fn unknown(&self, _: &Ir, _: Value) -> Origins {
        Origins::Anywhere
    }

    fn transfer(&mut self, cx: &mut Visit, op: Op, _: &[Origins]) -> Option<List<Origins>> {
        op.iter_results(cx.ir()).map(|result| Some(origins_of(cx, op, result).unwrap_or(Origins::Anywhere))).collect()
    }

    fn produced(&mut self, cx: &mut Visit, edge: EdgeId, _: Value) -> Option<Origins> {
        let (ir, edge) = (cx.ir(), cx.graph().edge(edge));
        let is_function = edge.source().interface::<dyn Callable>(ir).is_some()
            && edge.source().has_trait(ir, Trait::IsolatedFromAbove);
        Some(match edge.kind() {
            EdgeKind::Unknown if is_function => Origins::Among { allocations: List::new(), from_caller: true },
            _ => Origins::Anywhere,
        })
    }
}

fn origins_of(cx: &mut Visit, op: Op, result: Value) -> Option<Origins> {
    let ir = cx.ir();
    if let Some(view) = op.interface::<dyn ViewLike>(ir) {
        return cx.get(view.view_source(ir, op));
    }
    if let Some(select) = op.interface::<dyn SelectLike>(ir) {
        let [_, first, second] = select.choices(ir, op);
        return Some(cx.get::<Origins>(first)?.join(&cx.get(second)?));
    }
    let effects = own_effects(ir, op)?;
    let is_allocated =
        effects.iter().any(|effect| effect.kind() == EffectKind::Allocate && effect.value() == Some(result));
    // An op that frees as well, as a reallocation does, may hand the same memory back.
    let frees = effects.iter().any(|effect| effect.kind() == EffectKind::Free);
    (is_allocated && !frees).then(|| Origins::Among { allocations: list![result], from_caller: false })
}

/// Traces values back to allocations, through views, selections, branches, regions and calls.
pub struct AliasAnalysis {
    facts: Facts,
}

impl AliasAnalysis {
    /// Analyses what lies inside `root`. Values that are created later may alias anything.
    pub fn new(ir: &Ir, root: Op) -> Self {
        Self { facts: Solver::new().with_sparse_forward(OriginAnalysis).solve(ir, root) }
    }

    /// Whether `a` and `b`, two values of one function, refer to the same memory.
    pub fn alias(&self, a: Value, b: Value) -> Aliasing {
        match (self.facts.get(a), self.facts.get(b)) {
            _ if a == b => Aliasing::Must,
            (
                Some(Origins::Among { allocations, from_caller }),
                Some(Origins::Among { allocations: others, from_caller: also }),
            ) if !(*from_caller && *also || allocations.iter().any(|one| others.contains(one))) => Aliasing::No,
            _ => Aliasing::May,
        }
    }

    /// What `op`, with the ops that it runs, may do to the memory of `value`.
    pub fn mod_ref(&self, ir: &Ir, op: Op, value: Value) -> ModRef {
        let Some(effects) = all_effects(ir, op) else { return ModRef { modifies: true, reads: true } };
        let has = |kind| {
            let on_value = |target: Option<Value>| target.is_none_or(|other| self.alias(other, value) != Aliasing::No);
            effects.iter().any(|effect| effect.kind() == kind && on_value(effect.value()))
        };
        ModRef { modifies: has(EffectKind::Write) || has(EffectKind::Free), reads: has(EffectKind::Read) }
    }
}
