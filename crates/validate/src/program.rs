//! The functions of a program, and what each depends on.

use rustc_hash::FxHashSet;
use terrace_interfaces::Callable;
use terrace_ir::{Attribute, Blob, Diagnostic, FunctionType, Ir, Mapping, Name, Op, Rewriter, Trait};
use terrace_passes::symbol_paths;
use terrace_text::{PrintOptions, print_to_string};

use crate::Settings;

/// The names that lead from the root to a symbol.
pub(crate) type Path = Vec<Name>;

/// `@outer::@inner`
pub(crate) fn spell(path: &[Name]) -> String {
    path.iter().map(|name| format!("@{name}")).collect::<Vec<_>>().join("::")
}

/// A verified module.
#[derive(Clone, Copy)]
pub(crate) struct Program<'a> {
    pub ir: &'a Ir,
    pub root: Op,
}

/// A module in an `Ir` of its own.
pub(crate) struct Snapshot(Ir, Op);

impl Snapshot {
    pub fn program(&self) -> Program<'_> {
        Program { ir: &self.0, root: self.1 }
    }
}

impl Program<'_> {
    /// A copy. With `needed_by`, it may lack the symbols which that op does not reach.
    pub fn snapshot(self, needed_by: Option<Op>) -> Snapshot {
        let mut ir = Ir::new(self.ir.context().clone());
        let (mut rw, mut mapping) = (Rewriter::new(&mut ir), Mapping::new());
        let is_top_level = |op: &Op| op.parent_op(self.ir) == Some(self.root) && op.operand_count(self.ir) == 0;
        let reached = needed_by.map(|op| self.reached_from(op)).filter(|reached| reached.iter().all(is_top_level));
        let root = match reached.filter(|_| self.root.has_trait(self.ir, Trait::NoTerminator)) {
            Some(reached) => {
                let mut state = terrace_ir::OpState::like(self.ir, self.root);
                state.regions_mut().push(rw.create_region());
                let root = rw.create(&state);
                let body = rw.append_block(root.region(&rw, 0), &[]);
                rw.position_at_end(body);
                reached.into_iter().for_each(|symbol| _ = rw.import(self.ir, symbol, &mut mapping));
                root
            }
            None => rw.import(self.ir, self.root, &mut mapping),
        };
        drop(rw);
        Snapshot(ir, root)
    }

    /// A copy that has gone through the lowering of `settings`, if there is one.
    pub fn lowered(self, settings: &Settings) -> Result<Option<Snapshot>, Diagnostic> {
        let Some(lower) = &settings.lowering else { return Ok(None) };
        let mut copy = self.snapshot(None);
        lower(&mut copy.0, copy.1)?;
        Ok(Some(copy))
    }

    /// `start` and the symbols that it refers to, directly or not.
    pub fn reached_from(self, start: Op) -> Vec<Op> {
        let (mut reached, mut seen, mut next) = (vec![start], FxHashSet::from_iter([start]), 0);
        while let Some(&symbol) = reached.get(next) {
            for op in symbol.walk(self.ir) {
                let references = symbol_paths(self.ir, op).into_iter().map(Attribute::nested_symbol_ref);
                let targets = references.filter_map(|reference| op.resolve_symbol(self.ir, reference));
                reached.extend(targets.filter(|&target| seen.insert(target)));
            }
            next += 1;
        }
        reached
    }

    pub fn path_of(self, symbol: Op) -> Option<Path> {
        let inner = symbol.self_and_ancestors(self.ir).take_while(|&op| op != self.root);
        let mut path: Path = inner.map(|op| op.symbol_name(self.ir).unwrap_or_else(|| "".into())).collect();
        path.reverse();
        symbol.symbol_name(self.ir).map(|_| path)
    }

    /// The symbol at `path`. A symbol table without a name has the empty one.
    pub fn find(self, path: &[Name]) -> Option<Op> {
        fn below(ir: &Ir, table: Op, path: &[Name]) -> Option<Op> {
            let Some((&name, rest)) = path.split_first() else { return Some(table) };
            if !name.is_empty() {
                return below(ir, table.find_symbol(ir, name)?, rest);
            }
            let children = table.regions(ir).into_iter().flat_map(|region| region.ops(ir));
            children
                .filter(|op| op.symbol_name(ir).is_none() && op.has_trait(ir, Trait::SymbolTable))
                .find_map(|op| below(ir, op, rest))
        }
        below(self.ir, self.root, path)
    }

    /// The signature of `op`, if it is a function with a body.
    pub fn signature(self, op: Op) -> Option<FunctionType> {
        let callable = op.interface::<dyn Callable>(self.ir)?;
        callable.body(self.ir, op).map(|_| callable.signature(self.ir, op))
    }

    /// The functions with bodies in `scope`, which may be one itself.
    pub fn functions(self, scope: Op) -> Vec<(Path, Op)> {
        let functions = scope.walk(self.ir).filter(|&op| self.signature(op).is_some());
        functions.filter_map(|op| Some((self.path_of(op)?, op))).collect()
    }

    /// The data of the resources in `op`, of which its text has only the keys.
    pub fn resources(self, op: Op) -> Vec<Blob> {
        let attributes = op.walk(self.ir).flat_map(|op| op.attributes(self.ir)).map(|(_, value)| value);
        attributes.filter(|value| value.as_dense_resource().is_some()).filter_map(|value| value.blob()).collect()
    }

    pub fn text(self, op: Op) -> String {
        print_to_string(self.ir, op, &PrintOptions::default().with_generic(true).with_local_scope(true))
    }
}
