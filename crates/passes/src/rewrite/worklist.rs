//! The ops that the greedy driver has yet to visit, kept up to date by the rewriter's events.

use rustc_hash::FxHashSet;
use terrace_ir::{Event, Ir, List, Listener, Op, Region, Value};

use crate::side_table::SideTable;

/// The position of an op whose erasure has been announced.
const ERASED: u32 = u32::MAX;
/// How far a use list is searched for ops that stay.
const USES_SEARCHED: usize = 16;

/// How often an op is visited again at once because something inside it changed. Each visit may cost as much as the
/// op is large, so after that it waits until all else is done.
const PROMPT_REVISITS: u8 = 100;

/// A stack that holds each op at most once.
pub(super) struct Worklist {
    /// Ops outside it are never added.
    scope: Option<Region>,
    /// If set, only these ops are added.
    admitted: Option<FxHashSet<Op>>,
    admits_new: bool,
    /// May hold ops that were erased since.
    stack: Vec<Op>,
    /// Where an op is, if `stack` agrees.
    positions: SideTable<u32>,
    /// How often each op was added for a change inside it.
    revisits: SideTable<u8>,
    /// The ops that are past [`PROMPT_REVISITS`].
    postponed: Vec<Op>,
    /// The height of the stack at the start of each open transaction.
    marks: Vec<usize>,
}

impl Worklist {
    pub fn new(scope: Option<Region>, admitted: Option<FxHashSet<Op>>, admits_new: bool) -> Self {
        Self {
            scope,
            admitted,
            admits_new,
            stack: Vec::new(),
            positions: SideTable::default(),
            revisits: SideTable::default(),
            postponed: Vec::new(),
            marks: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.stack.len()
    }

    pub fn clear(&mut self) {
        self.stack.clear();
    }

    #[inline]
    fn contains(&self, op: Op) -> bool {
        self.stack.get(self.positions.get(op.index()) as usize) == Some(&op)
    }

    #[inline]
    pub fn push(&mut self, op: Op) {
        if !self.contains(op) && self.admitted.as_ref().is_none_or(|admitted| admitted.contains(&op)) {
            self.positions.set(op.index(), self.stack.len() as u32);
            self.stack.push(op);
        }
    }

    /// Adds `op` and then the ops around it, up to the scope, if it lies in the scope.
    #[inline]
    pub fn push_with_ancestors(&mut self, ir: &Ir, op: Op) {
        let mut ancestors = List::new();
        let mut region = op.parent_region(ir);
        while region != self.scope {
            let Some(parent) = region.and_then(|region| region.parent_op(ir)) else { return };
            ancestors.push(parent);
            region = parent.parent_region(ir);
        }
        self.push(op);
        ancestors.into_iter().for_each(|ancestor| self.revisit(ancestor));
    }

    fn revisit(&mut self, op: Op) {
        let count = self.revisits.get(op.index());
        if count <= PROMPT_REVISITS && !self.contains(op) {
            self.revisits.set(op.index(), count + 1);
            if count < PROMPT_REVISITS { self.push(op) } else { self.postponed.push(op) }
        }
    }

    #[inline]
    pub fn pop(&mut self, ir: &Ir) -> Option<Op> {
        loop {
            match self.stack.pop() {
                Some(op) if op.is_alive(ir) => return Some(op),
                Some(_) => {}
                None => {
                    let op = self.postponed.pop()?;
                    if op.is_alive(ir) {
                        self.revisits.set(op.index(), 0);
                        self.push(op);
                    }
                }
            }
        }
    }

    pub fn reverse(&mut self, ir: &Ir) {
        self.stack.retain(|op| op.is_alive(ir));
        self.stack.reverse();
        for (position, op) in (0..).zip(&self.stack) {
            self.positions.set(op.index(), position);
        }
    }

    /// An op whose result is left with one user or none may now be dead, or match a pattern.
    fn push_definers(&mut self, ir: &Ir, erased: Op) {
        self.positions.set(erased.index(), ERASED);
        if erased.region_count(ir) > 0 {
            self.revisits.set(erased.index(), 0);
        }
        for operand in erased.iter_operands(ir) {
            if let Some(definer) = operand.defining_op(ir)
                && !self.keeps_several_users(ir, operand)
            {
                self.push_with_ancestors(ir, definer);
            }
        }
    }

    fn keeps_several_users(&self, ir: &Ir, value: Value) -> bool {
        let mut users = value.users(ir).take(USES_SEARCHED).filter(|user| self.positions.get(user.index()) != ERASED);
        users.next().is_some_and(|first| users.any(|other| other != first))
    }
}

impl Listener for Worklist {
    #[inline]
    fn notify(&mut self, ir: &Ir, event: Event<'_>) {
        match event {
            Event::OpCreated(op) | Event::OpMoved { op, .. } => {
                if let Some(admitted) = self.admitted.as_mut().filter(|_| self.admits_new) {
                    admitted.insert(op);
                }
                self.push_with_ancestors(ir, op);
            }
            Event::OpModified(op) | Event::OperandChanged { op, .. } => self.push_with_ancestors(ir, op),
            Event::OpErased(op) => self.push_definers(ir, op),
            Event::TransactionStarted => self.marks.push(self.stack.len()),
            Event::TransactionFinished { committed } => {
                if let Some(height) = self.marks.pop().filter(|_| !committed) {
                    self.stack.truncate(height);
                }
            }
            _ => {}
        }
    }
}
