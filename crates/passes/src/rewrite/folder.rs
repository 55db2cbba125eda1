//! Folding ops while keeping one op for each constant.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_interfaces::{Folded, constant_operands, constant_value, fold, fold_in_place, materialize_constant};
use terrace_ir::{Attribute, Block, InsertionPoint, Ir, List, Name, Op, Rewriter, Rewritten, Trait, Type, Value};

use crate::merge_duplicate;

/// The block that holds a constant, its dialect, its value and its type.
type Key = (Block, Name, Attribute, Type);

/// Keeps one op for each constant, at the start of the innermost isolated region. Upstream calls it
/// `OperationFolder`. It needs no word of erased ops.
#[derive(Default)]
pub struct Folder {
    constants: FxHashMap<Key, Op>,
    owned: FxHashSet<Op>,
}

/// Where the constants that `block` uses belong.
fn home_of(ir: &Ir, mut block: Block) -> Block {
    while let Some(region) = block.parent_region(ir) {
        let open_parent = region.parent_op(ir).filter(|op| !op.def(ir).might_have_trait(Trait::IsolatedFromAbove));
        match open_parent.and_then(|op| op.parent_block(ir)) {
            Some(outer) => block = outer,
            None => return region.entry_block(ir).unwrap_or(block),
        }
    }
    block
}

impl Folder {
    /// A folder that knows no constants.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes over `op` if it is a constant: hoists it, or replaces it with an equal one. Returns whether `op` stays.
    pub fn adopt(&mut self, rw: &mut Rewriter, op: Op) -> bool {
        let Some(key) = key_of(rw, op) else { return true };
        if let Some(kept) = self.find(rw, &key).filter(|&kept| kept != op) {
            return rw.step_on("unique_constant", op, |rw| Some(merge_duplicate(rw, op, kept))).is_none();
        }
        self.hoist(rw, op, key.0);
        self.remember(key, op);
        true
    }

    /// The constant `value` of type `ty` as `dialect` makes it, for use in `block`. A new one gets the current location.
    pub fn constant(
        &mut self,
        rw: &mut Rewriter,
        block: Block,
        dialect: Name,
        value: Attribute,
        ty: Type,
    ) -> Option<Value> {
        let home = home_of(rw, block);
        let key = (home, dialect, value, ty);
        if let Some(known) = self.find(rw, &key) {
            return Some(known.result(rw, 0));
        }
        let mut op = rw.at(InsertionPoint::start(rw, home), |rw| materialize_constant(rw, dialect, value, ty))?;
        // A dialect may borrow another's constant op.
        let own_key = (home, op.def(rw).dialect(), value, ty);
        if let Some(known) = self.find(rw, &own_key) {
            rw.erase(std::mem::replace(&mut op, known));
        }
        self.remember(own_key, op);
        self.remember(key, op);
        Some(op.result(rw, 0))
    }

    /// Folds `op`, which is then either replaced or changed in place.
    pub fn fold(&mut self, rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
        if op.has_trait(rw, Trait::ConstantLike) {
            return (!self.adopt(rw, op)).then_some(Rewritten);
        }
        let (block, dialect) = (op.parent_block(rw)?, op.def(rw).dialect());
        rw.focus(op);
        rw.step_on("fold", op, |rw| {
            let Some(folded) = fold(rw, op, &constant_operands(rw, op)) else { return fold_in_place(rw, op) };
            rw.attempt(|rw| {
                let value_of = |(position, entry)| match entry {
                    Folded::Value(value) => Some(value),
                    Folded::Constant(value) => self.constant(rw, block, dialect, value, op.result(rw, position).ty(rw)),
                };
                let values: List<Value> = folded.into_iter().enumerate().map(value_of).collect::<Option<_>>()?;
                Some(rw.replace(op, values))
            })
        })
    }

    fn find(&self, ir: &Ir, key: &Key) -> Option<Op> {
        self.constants.get(key).copied().filter(|op| op.is_alive(ir) && op.parent_block(ir) == Some(key.0))
    }

    fn remember(&mut self, key: Key, op: Op) {
        self.constants.insert(key, op);
        self.owned.insert(op);
    }

    fn hoist(&self, rw: &mut Rewriter, op: Op, home: Block) {
        let leads =
            op.parent_block(rw) == Some(home) && op.previous(rw).is_none_or(|other| self.owned.contains(&other));
        if !leads {
            rw.step_on("hoist_constant", op, |rw| {
                rw.move_op(op, InsertionPoint::start(rw, home));
                Some(Rewritten)
            });
        }
    }
}

fn key_of(ir: &Ir, op: Op) -> Option<Key> {
    let result = op.iter_results(ir).next().filter(|_| op.has_trait(ir, Trait::ConstantLike))?;
    let value = constant_value(ir, result)?;
    Some((home_of(ir, op.parent_block(ir)?), op.def(ir).dialect(), value, result.ty(ir)))
}
