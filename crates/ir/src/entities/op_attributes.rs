//! Reading an op's properties and discardable attributes.

use super::Op;
use crate::{Attribute, Dictionary, Ir, List, Name};

impl Op {
    /// Its properties by slot, in the order of [`OpDef::properties`](crate::OpDef::properties).
    pub fn properties(self, ir: &Ir) -> &[Option<Attribute>] {
        ir.storage.properties.slice(self.data(ir).property_span())
    }

    /// The property in `slot`, if the op carries it.
    pub fn property(self, ir: &Ir, slot: usize) -> Option<Attribute> {
        self.properties(ir)[slot]
    }

    /// The property in `slot`, or else its default.
    pub fn property_or_default(self, ir: &Ir, slot: usize) -> Option<Attribute> {
        self.property(ir, slot).or_else(|| self.def(ir).properties()[slot].default)
    }

    /// The attributes that its definition does not know.
    pub fn discardable(self, ir: &Ir) -> Dictionary {
        self.discardable_if_any(ir).unwrap_or_else(Dictionary::empty)
    }

    /// Like [`Op::discardable`], but `None` in place of an empty dictionary.
    #[doc(hidden)]
    pub fn discardable_if_any(self, ir: &Ir) -> Option<Dictionary> {
        ir.storage.extra(self.data(ir))?.discardable
    }

    /// The discardable attributes that another op must share to be merged with this one: all, but for those with a rule
    /// that says how to merge them.
    #[doc(hidden)]
    pub fn identifying_discardable(self, ir: &Ir) -> Option<Dictionary> {
        let all = self.discardable_if_any(ir)?;
        let Some(is_mergeable) = &ir.mergeable else { return Some(all) };
        let rest = all.entries().iter().copied().filter(|&(name, _)| !is_mergeable(ir.context(), name));
        Some(Dictionary::new(rest)).filter(|rest| !rest.is_empty())
    }

    /// The property or discardable attribute called `name`.
    pub fn attribute(self, ir: &Ir, name: &str) -> Option<Attribute> {
        match self.def(ir).property_slot(name) {
            Some(slot) => self.property(ir, slot),
            None => self.opaque_properties(ir).into_iter().chain(self.discardable_if_any(ir)).find_map(|d| d.get(name)),
        }
    }

    /// The properties that it carries, in name order, and then its discardable attributes.
    pub fn attributes(self, ir: &Ir) -> List<(Name, Attribute)> {
        let named = self.def(ir).properties().iter().zip(self.properties(ir));
        let mut attributes: List<_> = match self.opaque_properties(ir) {
            Some(opaque) => opaque.entries().into(),
            None => named.filter_map(|(def, &value)| Some((def.name, value?))).collect(),
        };
        attributes.extend_from_slice(self.discardable_if_any(ir).map_or(&[], |discardable| discardable.entries()));
        attributes
    }

    /// The properties of an unregistered op, where they form a dictionary.
    fn opaque_properties(self, ir: &Ir) -> Option<Dictionary> {
        if self.def(ir).is_registered() { None } else { self.property(ir, 0)?.as_dictionary() }
    }
}
