//! Changing ops and values in place.

use super::{Event, OpPart, Rewriter, Rewritten};
use crate::storage::{Link, NONE};
use crate::{Attribute, Block, Dictionary, List, Location, Name, Op, Type, Use, Value, ValueOwner};

impl Rewriter<'_> {
    /// Makes operand number `position` of `op` read `value`.
    #[track_caller]
    pub fn set_operand(&mut self, op: impl Into<Op>, position: usize, value: Value) -> Rewritten {
        self.relink(op.into().operand_link(self, position), value);
        Rewritten
    }

    #[inline]
    #[track_caller]
    fn relink(&mut self, link: u32, value: Value) {
        let Link { target, owner, .. } = self.ir.storage.operands[link];
        if target != value.checked(self) {
            self.ir.storage.unlink_operand(link);
            self.ir.storage.link_operand(link, value.index);
            self.changed(Event::OperandChanged { op: Op::at(self, owner), old: Value::at(self, target) });
        }
    }

    /// Sets all operands of `op`. If groups change in length, use [`Rewriter::set_operand_group`].
    #[track_caller]
    pub fn set_operands(&mut self, op: impl Into<Op>, values: &[Value]) -> Rewritten {
        let op = op.into();
        let links = op.data(self).operands;
        if links.len as usize == values.len() {
            links.indices().zip(values).for_each(|(link, &value)| self.relink(link, value));
        } else {
            let old = self.resize_operands(op, values);
            self.announce_operands(op, &old);
        }
        Rewritten
    }

    /// Returns the old operands.
    #[track_caller]
    fn resize_operands(&mut self, op: Op, values: &[Value]) -> List<Value> {
        let (old, links) = (op.operands(self), op.data(self).operands);
        let indices: List<u32> = values.iter().map(|value| value.checked(self)).collect();
        let storage = &mut self.ir.storage;
        links.indices().for_each(|link| storage.unlink_operand(link));
        storage.operands.release(links);
        let links = storage.operands.allocate(values.len(), Link::unset(op.index));
        storage.ops[op.index].operands = links;
        links.indices().zip(indices).for_each(|(link, value)| storage.link_operand(link, value));
        old
    }

    fn announce_operands(&mut self, op: Op, old: &[Value]) {
        old.iter().for_each(|&old| self.changed(Event::OperandChanged { op, old }));
        self.changed(Event::OpModified(op));
    }

    /// Sets the operands of the definition's group number `group`, and the op's record of the groups' lengths.
    #[track_caller]
    pub fn set_operand_group(&mut self, op: impl Into<Op>, group: usize, values: &[Value]) -> Rewritten {
        let op = op.into();
        let (range, mut operands) = (op.operand_range(self, group), op.operands(self).into_vec());
        let resized = range.len() != values.len();
        operands.splice(range, values.iter().copied());
        let Some(slot) = op.def(self).operand_segments_slot().filter(|_| resized) else {
            return self.set_operands(op, &operands);
        };
        let length = |other| if other == group { values.len() } else { op.operand_range(self, other).len() } as i32;
        let sizes: List<i32> = (0..op.def(self).operands().len()).map(length).collect();
        let slot = op.data(self).properties + slot as u32;
        self.ir.storage.properties[slot] = Some(Attribute::i32_array(&sizes));
        let old = self.resize_operands(op, &operands);
        self.announce_operands(op, &old);
        Rewritten
    }

    /// Makes successor number `position` of `op` point to `block`.
    #[track_caller]
    pub fn set_successor(&mut self, op: impl Into<Op>, position: usize, block: Block) -> Rewritten {
        let op = op.into();
        let (link, block) = (op.successor_link(self, position), block.checked(self));
        self.ir.storage.unlink_successor(link);
        self.ir.storage.link_successor(link, block);
        self.changed(Event::OpModified(op));
        Rewritten
    }

    /// Sets or clears the property in `slot`.
    #[track_caller]
    pub fn set_property(&mut self, op: impl Into<Op>, slot: usize, value: impl Into<Option<Attribute>>) -> Rewritten {
        let (op, value) = (op.into(), value.into());
        if op.property(self, slot) != value {
            self.notify(Event::OpModifying { op, part: OpPart::Property });
            let index = op.data(self).properties + slot as u32;
            self.ir.unindex_symbol(op);
            self.ir.storage.properties[index] = value;
            self.ir.index_symbol(op);
            self.changed(Event::OpModified(op));
        }
        Rewritten
    }

    /// Sets all discardable attributes of `op`.
    pub fn set_discardable(&mut self, op: impl Into<Op>, attributes: Dictionary) -> Rewritten {
        let (op, attributes) = (op.into(), Some(attributes).filter(|attributes| !attributes.is_empty()));
        if op.discardable_if_any(self) != attributes {
            self.notify(Event::OpModifying { op, part: OpPart::Discardable });
            self.ir.unindex_symbol(op);
            self.ir.storage.extra_mut(op.index).discardable = attributes;
            self.ir.index_symbol(op);
            self.changed(Event::OpModified(op));
        }
        Rewritten
    }

    /// Sets or removes the property called `name` or, if the op has none, a discardable attribute.
    pub fn set_attribute(&mut self, op: impl Into<Op>, name: &str, value: impl Into<Option<Attribute>>) -> Rewritten {
        let (op, value) = (op.into(), value.into());
        match (op.def(self).property_slot(name), value) {
            (Some(slot), _) => self.set_property(op, slot, value),
            (None, Some(value)) => self.set_discardable(op, op.discardable(self).with(Name::new(name), value)),
            (None, None) => self.set_discardable(op, op.discardable(self).without(name)),
        }
    }

    /// Sets the location of `op`.
    pub fn set_location(&mut self, op: impl Into<Op>, location: Location) {
        let op = op.into();
        if op.location(self) != location {
            self.notify(Event::OpModifying { op, part: OpPart::Location });
            self.ir.storage.ops[op.index].location = location;
            self.changed(Event::OpModified(op));
        }
    }

    /// Sets the type of a result or an argument.
    pub fn set_type(&mut self, value: Value, ty: Type) -> Rewritten {
        if value.ty(self) != ty {
            self.ir.storage.values[value.index].ty = ty;
            self.changed(match value.owner(self) {
                ValueOwner::Op(op) => Event::OpModified(op),
                ValueOwner::Block(block) => Event::BlockModified(block),
            });
        }
        Rewritten
    }

    /// Makes every use of `old` read `new`.
    #[track_caller]
    pub fn replace_all_uses(&mut self, old: Value, new: Value) -> Rewritten {
        if old != new && !old.is_unused(self) {
            if self.has_listeners() && old.defining_op(self).is_some() {
                self.forwarded.insert(old, new);
            }
            self.changed(Event::ValueReplaced { old, new });
            self.move_uses(old, new);
        }
        Rewritten
    }

    #[inline]
    #[track_caller]
    pub(super) fn move_uses(&mut self, old: Value, new: Value) {
        while let link = old.data(self).first_use
            && link != NONE
        {
            self.relink(link, new);
        }
    }

    /// Makes the uses of `old` that `chosen` accepts read `new`. Returns whether there were any.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut chosen: impl FnMut(&crate::Ir, Use) -> bool) -> bool {
        let uses: List<Use> = old.uses(self).filter(|&candidate| chosen(self, candidate)).collect();
        for found in &uses {
            self.set_operand(found.op(), found.position(), new);
        }
        !uses.is_empty()
    }

    /// Makes every branch to `old` go to `new`.
    pub fn replace_block_uses(&mut self, old: Block, new: Block) {
        for edge in old.uses(self).collect::<List<_>>() {
            self.set_successor(edge.op(), edge.position(), new);
        }
    }

    /// Puts the use list of `value` in the order of `uses`, which must hold each of its uses once.
    #[track_caller]
    #[doc(hidden)]
    pub fn reorder_uses(&mut self, value: Value, uses: &[Use]) {
        assert!(uses.iter().all(|found| found.value(self) == value), "only the value's own uses can be reordered");
        for found in uses.iter().rev() {
            let link = found.op().operand_link(self, found.position());
            self.ir.storage.unlink_operand(link);
            self.ir.storage.link_operand(link, value.index);
        }
    }
}
