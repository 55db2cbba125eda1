//! Reading an op's structure and its place in the IR.

use std::fmt::Display;
use std::ops::Range;

use super::{Block, Op, Region, TypedOp, Value, out_of_range};
use crate::storage::{ERASED, NONE};
use crate::{Diagnostic, Group, Interface, Ir, List, Location, Name, OpDef, Trait, Type};

impl Op {
    /// Whether it belongs to `ir` and has not been erased.
    pub fn is_alive(self, ir: &Ir) -> bool {
        self.find(ir).is_some_and(|data| data.order != ERASED)
    }

    /// Its definition.
    #[inline]
    #[track_caller]
    pub fn def(self, ir: &Ir) -> &'static OpDef {
        self.data(ir).def
    }

    /// Its full name, such as `arith.addi`.
    #[inline]
    pub fn name(self, ir: &Ir) -> Name {
        self.def(ir).name()
    }

    /// Where it came from.
    #[inline]
    pub fn location(self, ir: &Ir) -> Location {
        self.data(ir).location
    }

    /// Whether it is known to have a trait.
    #[inline]
    pub fn has_trait(self, ir: &Ir, wanted: Trait) -> bool {
        self.def(ir).has_trait(wanted)
    }

    /// Its model of an interface, as in `op.interface::<dyn LoopLike>(ir)`.
    #[inline(never)]
    pub fn interface<I: Interface + ?Sized>(self, ir: &Ir) -> Option<&'static I> {
        ir.context().op_interface(self.def(ir))
    }

    /// Whether it is a `T`.
    #[inline]
    pub fn is<T: TypedOp>(self, ir: &Ir) -> bool {
        self.def(ir).tag() == T::TAG
    }

    /// It as a `T`, if it is one.
    #[inline]
    pub fn cast<T: TypedOp>(self, ir: &Ir) -> Option<T> {
        self.is::<T>(ir).then(|| T::wrap(self))
    }

    /// An error at its location that starts `'dialect.name' op`.
    #[cold]
    pub fn error(self, ir: &Ir, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.location(ir), format_args!("'{}' op {message}", self.name(ir)))
    }

    /// How many operands it has.
    #[inline]
    pub fn operand_count(self, ir: &Ir) -> usize {
        self.data(ir).operands.len as usize
    }

    /// The operand at `position`.
    #[track_caller]
    pub fn operand(self, ir: &Ir, position: usize) -> Value {
        Value::at(ir, ir.storage.operands[self.operand_link(ir, position)].target)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn operand_link(self, ir: &Ir, position: usize) -> u32 {
        let operands = self.data(ir).operands;
        match operands.slot(position) {
            Some(link) => link,
            None => out_of_range(&self.name(ir), "operand", position, operands.len as usize),
        }
    }

    /// Its operands, borrowing the IR.
    #[inline]
    pub fn iter_operands(self, ir: &Ir) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone {
        ir.storage.operands.slice(self.data(ir).operands).iter().map(|link| Value::at(ir, link.target))
    }

    /// Its operands.
    pub fn operands(self, ir: &Ir) -> List<Value> {
        List::gather(self.iter_operands(ir))
    }

    /// The types of its operands.
    pub fn operand_types(self, ir: &Ir) -> List<Type> {
        List::gather(self.iter_operands(ir).map(|operand| operand.ty(ir)))
    }

    /// The positions of the operands in the definition's group number `group`.
    pub fn operand_range(self, ir: &Ir, group: usize) -> Range<usize> {
        let (def, count) = (self.def(ir), self.operand_count(ir));
        if group < def.fixed_groups().0.min(count) {
            return group..group + 1;
        }
        Group::range(def.operands(), group, count, self.segments(ir, def.operand_segments_slot()))
    }

    /// The operands in the definition's group number `group`.
    pub fn operand_group(self, ir: &Ir, group: usize) -> List<Value> {
        List::gather(self.operand_range(ir, group).map(|position| self.operand(ir, position)))
    }

    pub(crate) fn segments(self, ir: &Ir, slot: Option<usize>) -> Option<&'static [i32]> {
        slot.map(|slot| self.property(ir, slot).and_then(|sizes| sizes.as_i32_array()).unwrap_or_default())
    }

    /// How many results it has.
    #[inline]
    pub fn result_count(self, ir: &Ir) -> usize {
        self.data(ir).results.len as usize
    }

    /// The result at `position`.
    #[track_caller]
    pub fn result(self, ir: &Ir, position: usize) -> Value {
        let results = self.data(ir).results;
        match results.slot(position) {
            Some(index) => Value::at(ir, index),
            None => out_of_range(&self.name(ir), "result", position, results.len as usize),
        }
    }

    /// Its results, borrowing the IR.
    #[inline]
    pub fn iter_results(self, ir: &Ir) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone {
        self.data(ir).results.indices().map(|index| Value::at(ir, index))
    }

    /// Its results.
    pub fn results(self, ir: &Ir) -> List<Value> {
        List::gather(self.iter_results(ir))
    }

    /// The types of its results.
    pub fn result_types(self, ir: &Ir) -> List<Type> {
        List::gather(ir.storage.values.slice(self.data(ir).results).iter().map(|result| result.ty))
    }

    /// The positions of the results in the definition's group number `group`.
    pub fn result_range(self, ir: &Ir, group: usize) -> Range<usize> {
        let (def, count) = (self.def(ir), self.result_count(ir));
        if group < def.fixed_groups().1.min(count) {
            return group..group + 1;
        }
        Group::range(def.results(), group, count, self.segments(ir, def.result_segments_slot()))
    }

    /// The results in the definition's group number `group`.
    pub fn result_group(self, ir: &Ir, group: usize) -> List<Value> {
        List::gather(self.result_range(ir, group).map(|position| self.result(ir, position)))
    }

    /// Whether none of its results is used.
    pub fn is_unused(self, ir: &Ir) -> bool {
        ir.storage.values.slice(self.data(ir).results).iter().all(|result| result.first_use == NONE)
    }

    /// The ops that use its results, once for each use.
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.iter_results(ir).flat_map(|result| result.users(ir))
    }

    /// How many regions it has.
    pub fn region_count(self, ir: &Ir) -> usize {
        ir.storage.regions_of(self.data(ir)).len()
    }

    /// The region at `position`.
    #[track_caller]
    pub fn region(self, ir: &Ir, position: usize) -> Region {
        let regions = ir.storage.regions_of(self.data(ir));
        match regions.get(position) {
            Some(&index) => Region::at(ir, index),
            None => out_of_range(&self.name(ir), "region", position, regions.len()),
        }
    }

    /// Its regions.
    pub fn regions(self, ir: &Ir) -> List<Region> {
        List::gather(ir.storage.regions_of(self.data(ir)).iter().map(|&index| Region::at(ir, index)))
    }

    /// How many successors it has.
    pub fn successor_count(self, ir: &Ir) -> usize {
        ir.storage.successors_of(self.data(ir)).len as usize
    }

    /// The successor at `position`.
    #[track_caller]
    pub fn successor(self, ir: &Ir, position: usize) -> Block {
        Block::at(ir, ir.storage.successors[self.successor_link(ir, position)].target)
    }

    #[track_caller]
    pub(crate) fn successor_link(self, ir: &Ir, position: usize) -> u32 {
        let successors = ir.storage.successors_of(self.data(ir));
        match successors.slot(position) {
            Some(link) => link,
            None => out_of_range(&self.name(ir), "successor", position, successors.len as usize),
        }
    }

    /// The blocks that it may branch to.
    pub fn successors(self, ir: &Ir) -> List<Block> {
        let links = ir.storage.successors.slice(ir.storage.successors_of(self.data(ir)));
        links.iter().map(|link| Block::at(ir, link.target)).collect()
    }

    /// The block that holds it, unless it is detached.
    pub fn parent_block(self, ir: &Ir) -> Option<Block> {
        Block::linked(ir, self.data(ir).parent)
    }

    /// The region that holds it.
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_block(ir)?.parent_region(ir)
    }

    /// The op that holds it.
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        self.parent_region(ir)?.parent_op(ir)
    }

    /// The ops around it, innermost first.
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> {
        std::iter::successors(self.parent_op(ir), |op| op.parent_op(ir))
    }

    /// The op itself, and then the ops around it.
    pub fn self_and_ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(self), |op| op.parent_op(ir))
    }

    /// The innermost `T` around it.
    pub fn enclosing<T: TypedOp>(self, ir: &Ir) -> Option<T> {
        self.ancestors(ir).find_map(|op| op.cast(ir))
    }

    /// Whether `other` is this op or lies inside it.
    pub fn contains(self, ir: &Ir, other: Op) -> bool {
        other.self_and_ancestors(ir).any(|op| op == self)
    }

    /// The op after it in its block.
    pub fn next(self, ir: &Ir) -> Option<Op> {
        Op::linked(ir, self.data(ir).next)
    }

    /// The op before it in its block.
    pub fn previous(self, ir: &Ir) -> Option<Op> {
        Op::linked(ir, self.data(ir).previous)
    }

    /// Whether it comes before `other`, which must be in the same block. Takes constant time.
    #[track_caller]
    pub fn is_before(self, ir: &Ir, other: Op) -> bool {
        let (this, other) = (self.data(ir), other.data(ir));
        assert!(this.parent == other.parent, "only ops of one block have an order");
        this.order < other.order
    }
}
