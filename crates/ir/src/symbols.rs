//! Symbols, and finding them by name in constant time.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::storage::NONE;
use crate::{Attribute, Block, Ir, Name, Op, Trait};

/// The attribute that names a symbol.
pub const SYMBOL_NAME: &str = "sym_name";
/// The attribute that gives a symbol's [`Visibility`].
pub const SYMBOL_VISIBILITY: &str = "sym_visibility";

/// From where a symbol may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// From anywhere, also outside the IR.
    Public,
    /// From its own symbol table.
    Private,
    /// From anywhere in the IR.
    Nested,
}

#[derive(Default)]
struct Table {
    /// One op of each name.
    symbols: FxHashMap<Name, u32>,
    /// The other ops of a name, which it has while a rewrite replaces its symbol.
    namesakes: FxHashMap<Name, FxHashSet<u32>>,
}

impl Table {
    fn insert(&mut self, name: Name, op: u32) {
        if let Some(other) = self.symbols.insert(name, op).filter(|&other| other != op) {
            self.namesakes.entry(name).or_default().insert(other);
        }
    }

    fn remove(&mut self, name: Name, op: u32) {
        let Some(others) = self.namesakes.get_mut(&name) else {
            self.symbols.remove(&name);
            return;
        };
        if !others.remove(&op) {
            self.symbols.extend(others.extract_if(|_| true).next().map(|heir| (name, heir)));
        }
        if others.is_empty() {
            self.namesakes.remove(&name);
        }
    }

    /// The first op called `name`.
    fn find(&self, ir: &Ir, name: Name) -> Option<Op> {
        let (one, others) = (Op::at(ir, *self.symbols.get(&name)?), self.namesakes.get(&name));
        let others = others.into_iter().flatten().map(|&index| Op::at(ir, index));
        Some(others.fold(one, |first, op| if op.is_before(ir, first) { op } else { first }))
    }
}

type Tables = Arc<RwLock<FxHashMap<u32, Table>>>;

/// The symbols of each block that has been searched. A table is built by the first lookup and then kept up to date.
#[derive(Default)]
pub(crate) struct SymbolIndex {
    own: Tables,
    /// In an overlay, the tables of the frozen blocks.
    base: Option<Tables>,
    updates: u64,
}

impl SymbolIndex {
    pub fn overlay(&self) -> Self {
        Self { base: Some(self.own.clone()), ..Self::default() }
    }

    /// Counts the changes to symbols.
    pub fn updates(&self) -> u64 {
        self.updates
    }

    /// Drops the table of an erased block.
    pub fn forget(&mut self, block: u32) {
        self.own.write().unwrap_or_else(PoisonError::into_inner).remove(&block);
    }

    /// Drops all tables, if symbols changed after `updates` was read.
    pub fn forget_since(&mut self, updates: u64) {
        if self.updates != updates {
            self.own.write().unwrap_or_else(PoisonError::into_inner).clear();
        }
    }

    fn update(&mut self, block: u32, change: impl FnOnce(&mut Table)) {
        self.updates += 1;
        self.own.write().unwrap_or_else(PoisonError::into_inner).get_mut(&block).map(change);
    }
}

impl Ir {
    #[inline]
    fn placed_symbol(&self, op: Op) -> Option<(u32, Name)> {
        let data = op.data(self);
        let may_be_named = data.extra != NONE || data.def.symbol_name_slot().is_some() || !data.def.is_registered();
        if may_be_named && data.parent != NONE { Some((data.parent, op.symbol_name(self)?)) } else { None }
    }

    /// To be called after `op` entered a block or changed its attributes.
    #[inline]
    pub(crate) fn index_symbol(&mut self, op: Op) {
        if let Some((block, name)) = self.placed_symbol(op) {
            self.symbols.update(block, |table| table.insert(name, op.index));
        }
    }

    /// To be called before `op` leaves its block or changes its attributes.
    #[inline]
    pub(crate) fn unindex_symbol(&mut self, op: Op) {
        if let Some((block, name)) = self.placed_symbol(op) {
            self.symbols.update(block, |table| table.remove(name, op.index));
        }
    }
}

impl Block {
    /// The first op of this block that is named `name`.
    pub fn find_symbol(self, ir: &Ir, name: Name) -> Option<Op> {
        let is_frozen = self.checked(ir) < ir.storage.blocks.floor();
        let tables = ir.symbols.base.as_ref().filter(|_| is_frozen).unwrap_or(&ir.symbols.own);
        if let Some(table) = tables.read().unwrap_or_else(PoisonError::into_inner).get(&self.index) {
            return table.find(ir, name);
        }
        let mut table = Table::default();
        for (name, op) in self.ops(ir).filter_map(|op| Some((op.symbol_name(ir)?, op))) {
            table.insert(name, op.index);
        }
        tables.write().unwrap_or_else(PoisonError::into_inner).entry(self.index).or_insert(table).find(ir, name)
    }
}

impl Op {
    /// Its `sym_name`.
    pub fn symbol_name(self, ir: &Ir) -> Option<Name> {
        let def = self.def(ir);
        match def.symbol_name_slot() {
            Some(slot) => self.property(ir, slot),
            None if def.is_registered() => self.discardable_if_any(ir)?.get(SYMBOL_NAME),
            None => self.attribute(ir, SYMBOL_NAME),
        }?
        .as_name()
    }

    /// From where it may be used, if it is a symbol.
    pub fn visibility(self, ir: &Ir) -> Visibility {
        match self.attribute(ir, SYMBOL_VISIBILITY).and_then(|visibility| visibility.as_str()) {
            Some("private") => Visibility::Private,
            Some("nested") => Visibility::Nested,
            _ => Visibility::Public,
        }
    }

    /// The block that holds its symbols, if it is a symbol table or an unknown op that may be one.
    pub fn symbol_block(self, ir: &Ir) -> Option<Block> {
        let may_be_table = self.def(ir).might_have_trait(Trait::SymbolTable) && self.region_count(ir) == 1;
        may_be_table.then(|| self.region(ir, 0).single_block(ir))?
    }

    /// The symbol called `name` directly in this symbol table.
    pub fn find_symbol(self, ir: &Ir, name: Name) -> Option<Op> {
        self.symbol_block(ir)?.find_symbol(ir, name)
    }

    /// The innermost op around it that is known to be a symbol table.
    pub fn enclosing_symbol_table(self, ir: &Ir) -> Option<Op> {
        self.ancestors(ir).find(|op| op.has_trait(ir, Trait::SymbolTable))
    }

    /// The symbol that `name` means in this op's attributes. The search ends at the innermost symbol table, and on
    /// the way there looks into the unknown ops that may be one.
    pub fn resolve_name(self, ir: &Ir, name: Name) -> Option<Op> {
        for scope in self.ancestors(ir) {
            let found = scope.find_symbol(ir, name);
            if found.is_some() || scope.has_trait(ir, Trait::SymbolTable) {
                return found;
            }
        }
        None
    }

    /// The symbol that a reference such as `@outer::@inner` means in this op's attributes.
    pub fn resolve_symbol(self, ir: &Ir, reference: Attribute) -> Option<Op> {
        let (&root, nested) = reference.as_symbol_ref()?.split_first()?;
        nested.iter().try_fold(self.resolve_name(ir, root)?, |table, &name| table.find_symbol(ir, name))
    }
}
