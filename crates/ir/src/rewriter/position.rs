//! Where new ops go, and moving ops.

use super::{Event, Rewriter};
use crate::storage::NONE;
use crate::{Block, Ir, Location, Op};

/// A place between two ops of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertionPoint {
    /// Just before this op.
    Before(Op),
    /// After the last op of this block.
    End(Block),
}

impl InsertionPoint {
    /// Just after `op`, which must be in a block.
    #[track_caller]
    pub fn after(ir: &Ir, op: Op) -> Self {
        op.next(ir).map_or_else(|| Self::End(Self::Before(op).block(ir)), Self::Before)
    }

    /// Before the first op of `block`.
    pub fn start(ir: &Ir, block: Block) -> Self {
        block.first_op(ir).map_or(Self::End(block), Self::Before)
    }

    /// The block that it lies in.
    #[track_caller]
    pub fn block(self, ir: &Ir) -> Block {
        match self {
            Self::Before(op) => op.parent_block(ir).expect("an op that is in no block has no place before it"),
            Self::End(block) => block,
        }
    }
}

impl Rewriter<'_> {
    /// Where new ops go. With none, they are created detached.
    #[inline]
    pub fn insertion_point(&self) -> Option<InsertionPoint> {
        self.point
    }

    /// Sets where new ops go. If the op after the point is erased or moved, the point stays where it was.
    #[inline]
    pub fn set_insertion_point(&mut self, point: impl Into<Option<InsertionPoint>>) {
        self.point = point.into();
    }

    /// New ops go just before `op`.
    #[inline]
    pub fn position_before(&mut self, op: impl Into<Op>) {
        self.point = Some(InsertionPoint::Before(op.into()));
    }

    /// New ops go after `op`, in the order they are created.
    pub fn position_after(&mut self, op: impl Into<Op>) {
        self.point = Some(InsertionPoint::after(self, op.into()));
    }

    /// New ops go before those that `block` has now.
    pub fn position_at_start(&mut self, block: Block) {
        self.point = Some(InsertionPoint::start(self, block));
    }

    /// New ops go to the end of `block`.
    #[inline]
    pub fn position_at_end(&mut self, block: Block) {
        self.point = Some(InsertionPoint::End(block));
    }

    /// New ops go just before `op` and inherit its location: the state in which a rewrite of `op` starts.
    pub fn focus(&mut self, op: impl Into<Op>) {
        let op = op.into();
        self.location = op.location(self);
        self.point = op.parent_block(self).map(|_| InsertionPoint::Before(op));
    }

    /// Runs `build` with another insertion point, then restores the point and the location.
    pub fn at<T>(&mut self, point: impl Into<Option<InsertionPoint>>, build: impl FnOnce(&mut Self) -> T) -> T {
        let location = self.leave_for(point.into());
        let built = build(self);
        self.come_back(location);
        built
    }

    #[inline(never)]
    fn leave_for(&mut self, point: Option<InsertionPoint>) -> Location {
        self.saved_points.push(std::mem::replace(&mut self.point, point));
        self.location
    }

    #[inline(never)]
    fn come_back(&mut self, location: Location) {
        (self.point, self.location) = (self.saved_points.pop().flatten(), location);
    }

    /// The location that new ops and arguments get.
    #[inline]
    pub fn current_location(&self) -> Location {
        self.location
    }

    /// Sets the location that new ops and arguments get.
    #[inline]
    pub fn set_current_location(&mut self, location: Location) {
        self.location = location;
    }

    /// Moves `op`, which may be detached, to `point`.
    #[track_caller]
    pub fn move_op(&mut self, op: impl Into<Op>, point: InsertionPoint) {
        let op = op.into();
        if point == InsertionPoint::Before(op) {
            return;
        }
        let into_itself = || point.block(self).parent_op(self).is_some_and(|parent| op.contains(self, parent));
        assert!(op.region_count(self) == 0 || !into_itself(), "an op cannot be moved into itself");
        let from = op.parent_block(self);
        self.unplace(op);
        self.place(op, point);
        self.changed(Event::OpMoved { op, from });
    }

    /// Takes `op` out of its block without erasing it.
    pub fn detach_op(&mut self, op: impl Into<Op>) {
        let op = op.into();
        let from = op.parent_block(self);
        self.unplace(op);
        self.changed(Event::OpMoved { op, from });
    }

    #[inline]
    #[track_caller]
    pub(super) fn place(&mut self, op: Op, point: InsertionPoint) {
        let block = point.block(self).checked(self);
        let next = match point {
            InsertionPoint::Before(next) => next.index,
            InsertionPoint::End(_) => NONE,
        };
        self.ir.storage.place_op(op.index, block, next);
        self.ir.index_symbol(op);
    }

    #[inline]
    pub(super) fn unplace(&mut self, op: Op) {
        if op.data(self).parent == NONE {
            return;
        }
        for point in self.saved_points.iter_mut().chain([&mut self.point]) {
            if *point == Some(InsertionPoint::Before(op)) {
                *point = Some(InsertionPoint::after(self.ir, op));
            }
        }
        self.ir.unindex_symbol(op);
        self.ir.storage.detach_op(op.index);
    }
}
