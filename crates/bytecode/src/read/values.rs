//! Which value each number stands for, and the order of each value's uses.
//!
//! A region reserves the numbers of all its values when it starts, and they count from the nearest isolated region.
//! Uses are linked in the order of the file, the last first, which is the order that a stored one is relative to.

use rustc_hash::FxHashMap;
use terrace_ir::{Location, Rewriter, Type, Use, Value};

use super::cursor::Cursor;
use crate::Result;

/// The order of a value's uses, as stored.
pub(super) struct UseOrder {
    /// The position of the value among its op's results or its block's arguments.
    pub position: usize,
    /// For each use, its place in the list; or pairs of a place and a use, for the uses that moved.
    numbers: Vec<u64>,
    is_pairs: bool,
}

impl UseOrder {
    /// The orders of some of `value_count` results or arguments.
    pub fn read_all(cursor: &mut Cursor, value_count: usize) -> Result<Vec<Self>> {
        let count = if value_count > 1 { cursor.count()? } else { 1 };
        let read = |_| {
            let position = if value_count > 1 { cursor.varint()? } else { 0 };
            if position >= value_count as u64 {
                return Err(cursor.error("an order of uses belongs to no value"));
            }
            let (length, is_pairs) = cursor.flagged()?;
            let numbers = (0..length).map(|_| cursor.varint()).collect::<Result<_>>()?;
            Ok(Self { position: position as usize, numbers, is_pairs })
        };
        let orders: Vec<Self> = (0..count).map(read).collect::<Result<_>>()?;
        let mut positions: Vec<usize> = orders.iter().map(|order| order.position).collect();
        positions.sort_unstable();
        positions.dedup();
        if positions.len() == count { Ok(orders) } else { Err(cursor.error("a value has two orders of uses")) }
    }

    /// `uses` in this order, unless it is no permutation of them.
    fn arrange(self, uses: &[Use]) -> Option<Vec<Use>> {
        let mut places = self.numbers;
        if self.is_pairs {
            let pairs = std::mem::replace(&mut places, (0..uses.len() as u64).collect());
            let (pairs, []) = pairs.as_chunks() else { return None };
            for &[place, used] in pairs {
                *places.get_mut(usize::try_from(used).ok()?)? = place;
            }
        }
        let mut arranged = vec![None; uses.len()];
        for (&place, &used) in places.iter().zip(uses) {
            *arranged.get_mut(usize::try_from(place).ok()?)? = Some(used);
        }
        arranged.into_iter().collect::<Option<_>>().filter(|_| places.len() == uses.len())
    }
}

/// The part of [`Values`] that belongs to one region.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    /// The slot of number 0.
    base: usize,
    start: usize,
    /// The slot of the next value to be defined.
    next: usize,
    first_order: usize,
}

#[derive(Default)]
pub(super) struct Values {
    slots: Vec<Option<Value>>,
    scope: Scope,
    /// Stands in for every value that is used before it is defined.
    placeholder: Option<Value>,
    /// Those uses, by slot.
    early_uses: FxHashMap<usize, Vec<Use>>,
    orders: Vec<(Value, UseOrder)>,
}

impl Values {
    /// Starts a region of `count` values, and gives the scope to go back to.
    pub fn enter(&mut self, count: usize, is_isolated: bool) -> Scope {
        let start = self.slots.len();
        self.slots.resize(start + count, None);
        let base = if is_isolated { start } else { self.scope.base };
        std::mem::replace(&mut self.scope, Scope { base, start, next: start, first_order: self.orders.len() })
    }

    /// Ends a region, whose values have all their uses by now.
    pub fn leave(&mut self, rw: &mut Rewriter, cursor: &Cursor, outer: Scope) -> Result {
        let scope = std::mem::replace(&mut self.scope, outer);
        if scope.next != self.slots.len() {
            return Err(cursor.error("a region has fewer values than it announced"));
        }
        self.slots.truncate(scope.start);
        for (value, order) in self.orders.drain(scope.first_order..) {
            let arranged = order.arrange(&value.uses(rw).collect::<Vec<_>>());
            rw.reorder_uses(value, &arranged.ok_or_else(|| cursor.error("an order of uses does not fit its value"))?);
        }
        Ok(())
    }

    #[inline]
    pub fn define(&mut self, rw: &mut Rewriter, cursor: &Cursor, value: Value) -> Result {
        let slot = self.scope.next;
        *self.slots.get_mut(slot).ok_or_else(|| cursor.error("a region has more values than it announced"))? =
            Some(value);
        self.scope.next += 1;
        if !self.early_uses.is_empty() {
            for used in self.early_uses.remove(&slot).into_iter().flatten() {
                rw.set_operand(used.op(), used.position(), value);
            }
        }
        Ok(())
    }

    /// The value whose number is next or, if it is not yet defined, its slot.
    #[inline]
    pub fn read(&self, cursor: &mut Cursor) -> Result<Result<Value, usize>> {
        let number = cursor.varint()?;
        let value = cursor.pick(&self.slots[self.scope.base..], number, "value")?;
        Ok(value.ok_or(self.scope.base + number as usize))
    }

    pub fn placeholder(&mut self, rw: &mut Rewriter) -> Value {
        *self.placeholder.get_or_insert_with(|| {
            let block = rw.create_detached_block();
            rw.add_argument(block, Type::none(), Location::unknown())
        })
    }

    /// Has `used` read the value of `slot` once that is defined.
    pub fn add_early_use(&mut self, slot: usize, used: Use) {
        self.early_uses.entry(slot).or_default().push(used);
    }

    /// Has the uses of `value` put in `order` at the end of its region.
    pub fn add_order(&mut self, value: Value, order: UseOrder) {
        self.orders.push((value, order));
    }

    /// Removes the placeholder, once every region has ended.
    pub fn finish(self, rw: &mut Rewriter) {
        if let Some(block) = self.placeholder.and_then(|placeholder| placeholder.defining_block(rw)) {
            rw.erase_block(block);
        }
    }
}
