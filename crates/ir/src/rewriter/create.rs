//! Creating ops and regions.

use super::{Event, OpState, Rewriter};
use crate::storage::{Link, NONE, OpData, RegionData, Span, Storage, ValueData};
use crate::{Location, Op, OpDef, Presence, Region, Type};

impl Storage {
    /// A detached op with unset operands, empty property slots and no regions.
    #[inline]
    pub(super) fn new_op(&mut self, def: &'static OpDef, location: Location, operands: usize, results: &[Type]) -> u32 {
        let stamp = self.fresh_stamp();
        let op = self.ops.add(OpData {
            def,
            location,
            order: 1,
            stamp,
            parent: NONE,
            previous: NONE,
            next: NONE,
            operands: Span::default(),
            results: Span::default(),
            properties: self.properties.allocate(def.properties().len(), None).start,
            extra: NONE,
        });
        self.ops[op].operands = self.operands.allocate(operands, Link::unset(op));
        if let Some(&ty) = results.first() {
            let first = ValueData { ty, stamp, owner: op, argument: NONE, first_use: NONE };
            let span = self.values.allocate(results.len(), first);
            span.indices().zip(results).skip(1).for_each(|(result, &ty)| self.values[result].ty = ty);
            self.ops[op].results = span;
        }
        op
    }

    /// Gives an op that has no successors these.
    pub(super) fn link_successors(&mut self, op: u32, blocks: &[u32]) {
        let span = self.successors.allocate(blocks.len(), Link::unset(op));
        self.extra_mut(op).successors = span;
        span.indices().zip(blocks).for_each(|(link, &block)| self.link_successor(link, block));
    }

    pub(super) fn new_region(&mut self) -> u32 {
        let stamp = self.fresh_stamp();
        self.regions.add(RegionData { stamp, parent: NONE, position: 0, first_block: NONE, last_block: NONE })
    }

    pub(super) fn adopt_region(&mut self, op: u32, region: u32) {
        let regions = &mut self.extra_mut(op).regions;
        let position = regions.len() as u32;
        regions.push(region);
        let data = &mut self.regions[region];
        (data.parent, data.position) = (op, position);
    }
}

impl Rewriter<'_> {
    /// Creates an op at the insertion point. It is not verified.
    #[track_caller]
    pub fn create(&mut self, state: &OpState) -> Op {
        let def = state.def;
        assert!(state.properties.len() == def.properties().len(), "{} needs one slot for each property", def.name());
        for operand in &state.operands {
            operand.checked(self);
        }
        let location = state.location.unwrap_or(self.location);
        let storage = &mut self.ir.storage;
        let index = storage.new_op(def, location, state.operands.len(), &state.result_types);
        let OpData { operands, properties, .. } = storage.ops[index];
        for (link, operand) in operands.indices().zip(&state.operands) {
            storage.link_operand(link, operand.index);
        }
        for ((slot, given), property) in (properties..).zip(&state.properties).zip(def.properties()) {
            storage.properties[slot] = given.or(property.default.filter(|_| property.presence == Presence::Defaulted));
        }
        if state.discardable.is_some() || !state.successors.is_empty() || !state.regions.is_empty() {
            self.add_extras(index, state);
        }
        let op = Op::at(self, index);
        if let Some(point) = self.point {
            self.place(op, point);
        }
        self.changed(Event::OpCreated(op));
        op
    }

    #[track_caller]
    fn add_extras(&mut self, op: u32, state: &OpState) {
        if let Some(discardable) = state.discardable.filter(|discardable| !discardable.is_empty()) {
            self.ir.storage.extra_mut(op).discardable = Some(discardable);
        }
        if !state.successors.is_empty() {
            let blocks: crate::List<u32> = state.successors.iter().map(|block| block.checked(self)).collect();
            self.ir.storage.link_successors(op, &blocks);
        }
        for region in &state.regions {
            assert!(region.parent_op(self).is_none(), "a region can belong to one op only");
            self.ir.storage.adopt_region(op, region.index);
        }
    }

    /// An empty region that belongs to no op yet, for [`OpState::regions`].
    pub fn create_region(&mut self) -> Region {
        let index = self.ir.storage.new_region();
        Region::at(self, index)
    }

    /// Gives `op` one more region, which is empty.
    pub fn add_region(&mut self, op: impl Into<Op>) -> Region {
        let (op, region) = (op.into(), self.create_region());
        let index = op.checked(self);
        self.ir.storage.adopt_region(index, region.index);
        self.changed(Event::OpModified(op));
        region
    }
}
