//! Which ops may stay.

use rustc_hash::FxHashMap;
use terrace_ir::{Ir, Name, Op};

use super::{TypeConverter, structural};

type Predicate = dyn Fn(&Ir, Op, &TypeConverter) -> bool + Send + Sync;

pub(super) enum Legality {
    Legal,
    WithContents,
    Illegal,
    Dynamic(Box<Predicate>),
}

#[derive(Default)]
pub(super) struct Target {
    /// By the name of an op or a dialect.
    rules: FxHashMap<Name, Legality>,
    others: Option<Legality>,
    pub converts_structure: bool,
}

impl Target {
    pub fn set(&mut self, subject: &str, legality: Legality) {
        if subject == "*" {
            self.others = Some(legality);
        } else {
            self.rules.insert(subject.into(), legality);
        }
    }

    /// Whether `op` is legal, if anything says.
    pub fn is_legal(&self, ir: &Ir, op: Op, types: &TypeConverter) -> Option<bool> {
        let ask = |legality: &Legality| match legality {
            Legality::Legal | Legality::WithContents => true,
            Legality::Illegal => false,
            Legality::Dynamic(is_legal) => is_legal(ir, op, types),
        };
        if let Some(own) = self.rules.get(&op.name(ir)) {
            return Some(ask(own));
        }
        let structure = self.converts_structure.then(|| structural::is_converted(ir, op, types)).flatten();
        let general = || self.rules.get(&op.def(ir).dialect()).or(self.others.as_ref()).map(ask);
        if structure == Some(false) { structure } else { general().or(structure) }
    }

    /// Whether what `op` holds is left alone.
    pub fn shields(&self, ir: &Ir, op: Op) -> bool {
        matches!(self.rules.get(&op.name(ir)), Some(Legality::WithContents))
    }
}
