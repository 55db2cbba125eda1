//! The parts of an op that is about to be created.

use crate::{Attribute, Block, Dictionary, Ir, List, Location, Name, Op, OpDef, Region, Type, Value};

/// What [`Rewriter::create`](crate::Rewriter::create) makes an op from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpState {
    /// The kind of op.
    pub def: &'static OpDef,
    /// With none, the op gets the rewriter's current location.
    pub location: Option<Location>,
    /// All groups, one after another.
    pub operands: List<Value>,
    /// All groups, one after another.
    pub result_types: List<Type>,
    /// One slot for each property of `def`. An empty slot gets its default, if it is defaulted.
    pub properties: List<Option<Attribute>>,
    /// The attributes that `def` does not know.
    pub discardable: Option<Dictionary>,
    /// The blocks that the op may branch to.
    pub successors: List<Block>,
    /// Detached regions, which the op takes over.
    pub regions: List<Region>,
}

impl OpState {
    /// An op with nothing but its kind.
    #[inline]
    pub fn new(def: &'static OpDef) -> Self {
        Self {
            def,
            location: None,
            operands: List::new(),
            result_types: List::new(),
            properties: List::from_elem(None, def.properties().len()),
            discardable: None,
            successors: List::new(),
            regions: List::new(),
        }
    }

    /// All of `op` but its regions, to make a variant of it from.
    pub fn like(ir: &Ir, op: impl Into<Op>) -> Self {
        let op = op.into();
        Self {
            def: op.def(ir),
            location: Some(op.location(ir)),
            operands: op.operands(ir),
            result_types: op.result_types(ir),
            properties: List::from_slice(op.properties(ir)),
            discardable: op.discardable_if_any(ir),
            successors: op.successors(ir),
            regions: List::new(),
        }
    }

    /// Sets the property called `name` or, if the definition has none, a discardable attribute.
    pub fn set_attribute(&mut self, name: &str, value: Attribute) {
        match self.def.property_slot(name) {
            Some(slot) => self.properties[slot] = Some(value),
            None => {
                self.discardable = Some(self.discardable.unwrap_or_else(Dictionary::empty).with(Name::new(name), value))
            }
        }
    }

    /// The property or discardable attribute called `name`.
    pub fn attribute(&self, name: &str) -> Option<Attribute> {
        match self.def.property_slot(name) {
            Some(slot) => self.properties[slot],
            None => self.discardable?.get(name),
        }
    }

    /// Records how many operands each group has, if ops of this kind need to.
    pub fn set_operand_segments(&mut self, sizes: &[usize]) {
        self.set_segments(self.def.operand_segments_slot(), sizes);
    }

    /// Records how many results each group has, if ops of this kind need to.
    pub fn set_result_segments(&mut self, sizes: &[usize]) {
        self.set_segments(self.def.result_segments_slot(), sizes);
    }

    fn set_segments(&mut self, slot: Option<usize>, sizes: &[usize]) {
        if let Some(slot) = slot {
            let sizes: smallvec::SmallVec<[i32; 8]> = sizes.iter().map(|&size| size as i32).collect();
            self.properties[slot] = Some(Attribute::i32_array(&sizes));
        }
    }

    /// Sets all operands, from one list for each group of the definition.
    pub fn set_operand_groups(&mut self, groups: &[&[Value]]) {
        self.operands.clear();
        groups.iter().for_each(|group| self.operands.extend_from_slice(group));
        if self.def.operand_segments_slot().is_some() {
            self.set_operand_segments(&groups.iter().map(|group| group.len()).collect::<List<_>>());
        }
    }

    /// Sets all result types, from one list for each group of the definition.
    pub fn set_result_groups(&mut self, groups: &[&[Type]]) {
        self.result_types.clear();
        groups.iter().for_each(|group| self.result_types.extend_from_slice(group));
        if self.def.result_segments_slot().is_some() {
            self.set_result_segments(&groups.iter().map(|group| group.len()).collect::<List<_>>());
        }
    }
}
