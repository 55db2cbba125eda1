//! The parts of an op that is about to be created.

use crate::{Attribute, Block, Context, Dictionary, Ir, List, Location, Name, Op, OpDef, Region, Type, Value};

/// What [`Rewriter::create`](crate::Rewriter::create) makes an op from.
#[derive(Clone, Debug)]
pub struct OpState {
    pub(crate) def: &'static OpDef,
    pub(crate) location: Option<Location>,
    pub(crate) operands: List<Value>,
    pub(crate) result_types: List<Type>,
    pub(crate) properties: List<Option<Attribute>>,
    pub(crate) discardable: Option<Dictionary>,
    pub(crate) successors: List<Block>,
    pub(crate) regions: List<Region>,
}

impl OpState {
    /// An op with nothing but its kind.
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

    /// An op of the kind called `name`, such as `arith.addi`, if `context` defines it.
    pub fn named(context: &Context, name: &str) -> Option<Self> {
        context.op_def(name).map(Self::new)
    }

    /// With these operands, of all groups.
    pub fn with_operands(self, operands: &[Value]) -> Self {
        Self { operands: operands.into(), ..self }
    }

    /// With results of these types, of all groups.
    pub fn with_result_types(self, types: &[Type]) -> Self {
        Self { result_types: types.into(), ..self }
    }

    /// With this [property or attribute](Self::set_attribute).
    pub fn with_attribute(mut self, name: &str, value: Attribute) -> Self {
        self.set_attribute(name, value);
        self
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

    /// Empties it for another op, and keeps its memory.
    #[doc(hidden)]
    pub fn reset(&mut self, def: &'static OpDef, location: Location) {
        (self.def, self.location, self.discardable) = (def, Some(location), None);
        self.operands.clear();
        self.result_types.clear();
        self.successors.clear();
        self.properties.clear();
        self.properties.resize(def.properties().len(), None);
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

    /// Adds operands to the last group.
    pub fn append_operands(&mut self, operands: &[Value]) {
        self.operands.extend_from_slice(operands);
        let sizes = self.def.operand_segments_slot().and_then(|slot| self.properties[slot]?.as_i32_array());
        if let Some((last, others)) = sizes.and_then(<[i32]>::split_last) {
            let others = others.iter().map(|&size| size as usize);
            self.set_operand_segments(&others.chain([*last as usize + operands.len()]).collect::<List<_>>());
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

    /// The kind of op.
    #[inline]
    pub fn def(&self) -> &'static OpDef {
        self.def
    }

    /// With none, the op gets the rewriter's current location.
    #[inline]
    pub fn location(&self) -> Option<Location> {
        self.location
    }

    /// Replaces the [`location`](Self::location).
    #[inline]
    pub fn set_location(&mut self, location: impl Into<Option<Location>>) {
        self.location = location.into();
    }

    /// All groups, one after another.
    #[inline]
    pub fn operands(&self) -> &[Value] {
        &self.operands
    }

    /// The [`operands`](Self::operands), for changing.
    #[inline]
    pub fn operands_mut(&mut self) -> &mut List<Value> {
        &mut self.operands
    }

    /// Replaces the [`operands`](Self::operands).
    #[inline]
    pub fn set_operands(&mut self, operands: List<Value>) {
        self.operands = operands;
    }

    /// All groups, one after another.
    #[inline]
    pub fn result_types(&self) -> &[Type] {
        &self.result_types
    }

    /// The [`result_types`](Self::result_types), for changing.
    #[inline]
    pub fn result_types_mut(&mut self) -> &mut List<Type> {
        &mut self.result_types
    }

    /// Replaces the [`result_types`](Self::result_types).
    #[inline]
    pub fn set_result_types(&mut self, result_types: List<Type>) {
        self.result_types = result_types;
    }

    /// One slot for each property of `def`. An empty slot gets its default, if it is defaulted.
    #[inline]
    pub fn properties(&self) -> &[Option<Attribute>] {
        &self.properties
    }

    /// The [`properties`](Self::properties), for changing.
    #[inline]
    pub fn properties_mut(&mut self) -> &mut [Option<Attribute>] {
        &mut self.properties
    }

    /// Replaces the [`properties`](Self::properties).
    #[inline]
    pub fn set_properties(&mut self, properties: List<Option<Attribute>>) {
        self.properties = properties;
    }

    /// The attributes that `def` does not know.
    #[inline]
    pub fn discardable(&self) -> Option<Dictionary> {
        self.discardable
    }

    /// Replaces the [`discardable`](Self::discardable).
    #[inline]
    pub fn set_discardable(&mut self, discardable: impl Into<Option<Dictionary>>) {
        self.discardable = discardable.into();
    }

    /// The blocks that the op may branch to.
    #[inline]
    pub fn successors(&self) -> &[Block] {
        &self.successors
    }

    /// The [`successors`](Self::successors), for changing.
    #[inline]
    pub fn successors_mut(&mut self) -> &mut List<Block> {
        &mut self.successors
    }

    /// Replaces the [`successors`](Self::successors).
    #[inline]
    pub fn set_successors(&mut self, successors: List<Block>) {
        self.successors = successors;
    }

    /// Detached regions, which the op takes over.
    #[inline]
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// The [`regions`](Self::regions), for changing.
    #[inline]
    pub fn regions_mut(&mut self) -> &mut List<Region> {
        &mut self.regions
    }

    /// Replaces the [`regions`](Self::regions).
    #[inline]
    pub fn set_regions(&mut self, regions: List<Region>) {
        self.regions = regions;
    }
}
