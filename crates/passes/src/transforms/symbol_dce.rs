//! `--symbol-dce`

use rustc_hash::FxHashSet;
use terrace_ir::{Child, Diagnostic, Ir, List, Name, Op, Rewriter, Trait, Visibility};

use crate::PassContext;
use crate::review::Blocked;

pub(super) fn run(rw: &mut Rewriter, root: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
    if !root.has_trait(rw, Trait::SymbolTable) {
        return Err(root.error(rw, "is not a symbol table, so pass 'symbol-dce' cannot run on it"));
    }
    let blocked = Blocked::of(rw);
    let live = live_symbols(rw, root, &blocked);
    let (mut dead, mut walk) = (Vec::new(), root.walk(rw));
    walk.next();
    while let Some(op) = walk.next() {
        if is_table_entry(rw, op) && !live.contains(&op) {
            dead.push(op);
            walk.skip_nested();
        }
    }
    cx.count("num-dce'd", dead.len());
    for symbol in dead {
        rw.step_on("erase_dead_symbol", symbol, |rw| Some(rw.erase(symbol)));
    }
    Ok(())
}

fn is_table_entry(ir: &Ir, op: Op) -> bool {
    op.has_trait(ir, Trait::Symbol)
        && op.symbol_name(ir).is_some()
        && op.parent_op(ir).is_some_and(|parent| parent.has_trait(ir, Trait::SymbolTable))
}

/// The entries of symbol tables that can be seen from outside `root` or must stay, and what those refer to.
fn live_symbols(ir: &Ir, root: Op, blocked: &Blocked) -> FxHashSet<Op> {
    let mut live = FxHashSet::default();
    let mut pending = vec![root];
    while let Some(owner) = pending.pop() {
        let mut walk = owner.walk(ir);
        while let Some(op) = walk.next() {
            if op != owner && is_table_entry(ir, op) {
                walk.skip_nested();
                if (is_exported(ir, op, root) || !op.is_unused(ir) || blocked.keeps(ir, op)) && live.insert(op) {
                    pending.push(op);
                }
            } else {
                pending.extend(
                    referenced_symbols(ir, op)
                        .into_iter()
                        .filter(|&symbol| symbol != root && root.contains(ir, symbol) && live.insert(symbol)),
                );
            }
        }
    }
    live
}

/// Whether `symbol` is public, or has nested visibility and can be named from outside `root`.
pub(crate) fn is_exported(ir: &Ir, symbol: Op, root: Op) -> bool {
    let can_be_named = |table: Op| is_table_entry(ir, table) && table.visibility(ir) != Visibility::Private;
    match symbol.visibility(ir) {
        Visibility::Public => true,
        Visibility::Private => false,
        Visibility::Nested => can_be_named(root) && symbol.ancestors(ir).take_while(|&op| op != root).all(can_be_named),
    }
}

/// Every symbol along each path that the attributes of `op` name. An unknown op around it may or may not be a symbol
/// table, so a path is followed from both.
pub(crate) fn referenced_symbols(ir: &Ir, op: Op) -> List<Op> {
    let mut symbols = List::new();
    for path in symbol_paths(ir, op) {
        let Some((&first, rest)) = path.split_first() else { continue };
        let in_known_table = op.enclosing_symbol_table(ir).and_then(|table| table.find_symbol(ir, first));
        for start in [op.resolve_name(ir, first), in_known_table] {
            let mut names = rest.iter();
            symbols.extend(std::iter::successors(start, |table| table.find_symbol(ir, *names.next()?)));
        }
    }
    symbols
}

/// The references to symbols in the attributes of `op`, at any depth.
pub fn symbol_paths(ir: &Ir, op: Op) -> Vec<&'static [Name]> {
    let attributes = op.properties(ir).iter().flatten().copied().chain(op.discardable_if_any(ir).map(Into::into));
    let mut pending: Vec<Child> =
        attributes.filter(|attribute| attribute.contains_symbol_ref()).map(Child::Attribute).collect();
    let (mut paths, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(child) = pending.pop() {
        match child {
            _ if !seen.insert(child) => {}
            Child::Attribute(attribute) => {
                paths.extend(attribute.as_symbol_ref());
                attribute.for_each_child(|inner| pending.push(inner));
            }
            Child::Type(ty) => ty.for_each_child(|inner| pending.push(inner)),
            Child::Location(_) => {}
        }
    }
    paths
}
