//! A pattern in the form that runs. It no longer refers to the IR that it was written in.

use std::ops::Range;
use std::sync::Arc;

use terrace_ir::{Attribute, BlobOwner, Group, Ir, List, Location, Name, Op, OpDef};

use super::hooks::{Constraint, NativeRewrite};
use super::{Entity, Kind};

/// The number of a handle.
pub(super) type Slot = usize;

/// What each handle stands for, as far as that is known.
pub(super) type Bindings = Vec<Option<Entity>>;

/// What a `pdl.operation` says of an op.
#[derive(Clone)]
pub(super) struct Shape {
    pub def: Option<&'static OpDef>,
    pub operands: List<Slot>,
    pub attributes: List<(Name, Slot)>,
    pub types: List<Slot>,
}

/// Which results of an op.
#[derive(Clone, Copy)]
pub(super) enum Selection {
    At(usize),
    Group(usize),
    All,
}

/// What the op that defines a handle says of it.
#[derive(Clone)]
pub(super) enum Node {
    /// Anything of its kind, with the types of this other handle.
    Any {
        ty: Option<Slot>,
    },
    Constant(Entity),
    Op(Box<Shape>),
    Results {
        parent: Slot,
        selection: Selection,
    },
}

pub(super) struct Call<F: ?Sized> {
    pub name: Name,
    pub function: Arc<F>,
    pub arguments: List<Slot>,
    pub results: List<Slot>,
}

/// What is done, once the root is bound, to bind the other handles of the matcher.
pub(super) enum Search {
    /// Binds a constant, or results of an op that is bound.
    Derive(Slot),
    /// Tries each user of a bound value as this op.
    Users {
        op: Slot,
        of: Slot,
    },
    Check {
        call: Call<Constraint>,
        is_negated: bool,
    },
}

pub(super) enum Action {
    Derive(Slot),
    /// Without `types`, they are inferred, or else are those of the op that the new one `replaces`.
    Create {
        op: Slot,
        shape: Shape,
        replaces: Option<Slot>,
    },
    Join {
        range: Slot,
        members: List<Slot>,
    },
    Replace {
        op: Slot,
        with: List<Slot>,
    },
    Erase(Slot),
    Call(Call<NativeRewrite>),
}

pub(super) struct Program {
    pub nodes: Vec<Node>,
    pub kinds: Vec<Kind>,
    pub root: Slot,
    pub searches: Vec<Search>,
    pub actions: Vec<(Action, Location)>,
    /// Keeps the data of the pattern's constants alive.
    pub blobs: BlobOwner,
}

impl Program {
    /// What a constant, or a selection of the results of a bound op, stands for.
    pub fn derive(&self, ir: &Ir, slot: Slot, bindings: &Bindings) -> Option<Entity> {
        match self.nodes[slot] {
            Node::Constant(ref constant) => Some(constant.clone()),
            Node::Results { parent, selection } => {
                let op = bindings[parent].as_ref()?.as_op().filter(|op| op.is_alive(ir))?;
                let results = op.results(ir);
                let range = match selection {
                    Selection::At(position) => position..position.saturating_add(1),
                    Selection::Group(group) => Members::Results.group(ir, op, group)?,
                    Selection::All => 0..results.len(),
                };
                self.kinds[slot].gather(ir, results.get(range)?)
            }
            _ => None,
        }
    }

    /// Whether `entities` are what the handles in `slots` can stand for, if there are any.
    pub fn fits(&self, entities: &[Entity], slots: &[Slot]) -> bool {
        slots.is_empty() || entities.iter().map(Entity::kind).eq(slots.iter().map(|&slot| self.kinds[slot]))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Members {
    Operands,
    Results,
}

impl Members {
    pub fn groups(self, def: &OpDef) -> &[Group] {
        if self == Self::Operands { def.operands() } else { def.results() }
    }

    /// The positions in one of the op's groups. An unregistered op that records no sizes has all from `group` on.
    pub fn group(self, ir: &Ir, op: Op, group: usize) -> Option<Range<usize>> {
        let (def, is_operands) = (op.def(ir), self == Self::Operands);
        if def.is_registered() {
            let range = || if is_operands { op.operand_range(ir, group) } else { op.result_range(ir, group) };
            return (group < self.groups(def).len()).then(range);
        }
        let (name, total) = match self {
            Self::Operands => (terrace_ir::OPERAND_SEGMENTS, op.operand_count(ir)),
            Self::Results => (terrace_ir::RESULT_SEGMENTS, op.result_count(ir)),
        };
        let Some(sizes) = op.attribute(ir, name).and_then(Attribute::as_i32_array) else {
            return (group <= total).then_some(group..total);
        };
        let length = |sizes: &[i32]| sizes.iter().map(|&size| usize::try_from(size).ok()).sum::<Option<usize>>();
        Some(length(sizes.get(..group)?)?..length(sizes.get(..=group)?)?)
    }
}
