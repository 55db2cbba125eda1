//! Where a discardable attribute can sit: on an op, or on an argument or a result of a function or a call.

use terrace_interfaces::{ArgAndResultAttrs, Callable, Side};
use terrace_ir::{Attribute, Dictionary, FunctionType, Ir, Name, Op, Rewriter, VerifyDiscardable};

pub(super) const SIDES: [Side; 2] = [Side::Arguments, Side::Results];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub op: Op,
    pub slot: Option<(Side, usize)>,
}

impl From<Op> for Place {
    fn from(op: Op) -> Self {
        Self { op, slot: None }
    }
}

impl Place {
    pub fn get(self, ir: &Ir, name: Name) -> Option<Attribute> {
        match self.slot {
            None => self.op.discardable(ir).get(&name),
            Some((side, position)) => stored(ir, self.op, side).get(position)?.as_dictionary()?.get(&name),
        }
    }

    /// Whether `value` would be a discardable attribute here, and one that its dialect allows.
    pub fn admits(self, ir: &Ir, name: Name, value: Attribute) -> bool {
        let owner = || ir.context().dialect_interface::<dyn VerifyDiscardable>(name.split_once('.')?.0.into());
        if self.slot.is_some() {
            return owner().is_none_or(|owner| owner.verify_in_signature(ir, self.op, name, value).is_ok());
        }
        self.op.def(ir).property_slot(&name).is_none()
            && owner().is_none_or(|owner| owner.verify(ir, self.op, name, value).is_ok())
    }

    pub fn set(self, rw: &mut Rewriter, name: Name, value: Option<Attribute>) {
        let updated = |old: Dictionary| value.map_or_else(|| old.without(&name), |value| old.with(name, value));
        let Some((side, position)) = self.slot else {
            rw.set_discardable(self.op, updated(self.op.discardable(rw)));
            return;
        };
        let Some(model) = self.op.interface::<dyn ArgAndResultAttrs>(rw) else { return };
        let positions = 0..slot_count(rw, self.op, side);
        let mut all: Vec<Dictionary> = positions.map(|position| model.attrs_at(rw, self.op, side, position)).collect();
        all[position] = updated(all[position]);
        model.set_all_attrs(rw, self.op, side, &all);
    }

    pub fn describe(self, ir: &Ir) -> String {
        let op = self.op.name(ir);
        match self.slot {
            None => format!("'{op}'"),
            Some((Side::Arguments, position)) => format!("argument #{position} of '{op}'"),
            Some((Side::Results, position)) => format!("result #{position} of '{op}'"),
        }
    }
}

/// How many arguments or results a function or a call has.
pub(super) fn slot_count(ir: &Ir, op: Op, side: Side) -> usize {
    match (op.interface::<dyn Callable>(ir), op.interface::<dyn terrace_interfaces::Call>(ir), side) {
        (Some(callable), ..) => side.types(callable.signature(ir, op)).len(),
        (_, Some(call), Side::Arguments) => call.argument_range(ir, op).len(),
        (.., Side::Arguments) => op.operand_count(ir),
        (.., Side::Results) => op.result_count(ir),
    }
}

fn stored(ir: &Ir, op: Op, side: Side) -> &'static [Attribute] {
    let array = op.interface::<dyn ArgAndResultAttrs>(ir).and_then(|_| op.attribute(ir, side.attribute_name()));
    array.and_then(Attribute::as_array).unwrap_or_default()
}

/// All the discardable attributes of an op at one moment.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    pub op: Op,
    pub own: Dictionary,
    arguments: &'static [Attribute],
    results: &'static [Attribute],
    /// Of a function whose arguments or results have attributes.
    pub signature: Option<FunctionType>,
}

impl Carried {
    pub fn by(ir: &Ir, op: Op) -> Self {
        let [arguments, results] = SIDES.map(|side| stored(ir, op, side));
        let callable = op.interface::<dyn Callable>(ir).filter(|_| arguments.len() + results.len() > 0);
        let signature = callable.map(|callable| callable.signature(ir, op));
        Self { op, own: op.discardable(ir), arguments, results, signature }
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_empty() && self.arguments.is_empty() && self.results.is_empty()
    }

    /// How many arguments or results there are, if any of them has attributes.
    pub fn slot_count(&self, side: Side) -> usize {
        self.slots(side).len()
    }

    /// The attributes of the arguments, or of the results, each with its position.
    pub fn on(self, side: Side) -> impl Iterator<Item = (usize, Name, Attribute)> {
        let entries = |one: &Attribute| one.as_dictionary().map_or(&[][..], Dictionary::entries);
        let slots = self.slots(side).iter().map(entries).enumerate();
        slots.flat_map(|(position, entries)| entries.iter().map(move |&(name, value)| (position, name, value)))
    }

    pub fn names(self) -> impl Iterator<Item = Name> {
        let in_slots = SIDES.into_iter().flat_map(move |side| self.on(side)).map(|entry| entry.1);
        self.own.entries().iter().map(|entry| entry.0).chain(in_slots)
    }

    fn slots(&self, side: Side) -> &'static [Attribute] {
        if side == Side::Arguments { self.arguments } else { self.results }
    }
}
