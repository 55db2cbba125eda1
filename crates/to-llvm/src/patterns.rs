//! Collecting the patterns of a conversion.

use terrace_interfaces::function_name;
use terrace_ir::{Op, PatternRoot, Type, Value};
use terrace_passes::{Conversion, Converted, TypeConverter};

use crate::emitter::Emitter;
use crate::types;

/// What the options of the passes choose.
#[derive(Clone, Copy)]
pub struct Settings {
    /// The integer that stands for an index.
    pub index: Type,
    /// Whether functions take and return a memref as one pointer.
    pub bare_pointers: bool,
    pub aligned_alloc: bool,
    /// Whether memory comes from `_mlir_memref_to_llvm_alloc` and its like rather than from the C library.
    pub generic_functions: bool,
    pub reassociates_reductions: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            index: Type::int(64),
            bare_pointers: false,
            aligned_alloc: false,
            generic_functions: false,
            reassociates_reductions: false,
        }
    }
}

/// A conversion of what one op holds, after which the llvm dialect is legal.
pub struct Patterns {
    pub conversion: Conversion,
    settings: Settings,
    root: Op,
}

impl Patterns {
    pub fn new(settings: Settings, root: Op) -> Self {
        let mut converter = TypeConverter::new();
        converter.add(move |ty| types::convert(ty, settings.index));
        let mut conversion = Conversion::new(converter);
        conversion.legal(&["llvm", "builtin"]);
        Self { conversion, settings, root }
    }

    /// Adds a pattern for the op of its first parameter. It is given the converted operands.
    pub fn add<T: PatternRoot, F>(&mut self, convert: F)
    where
        F: Fn(T, &[Value], &mut Emitter) -> Converted + Send + Sync + 'static,
    {
        let (root, name) = (T::ROOT.expect("the pattern is for one kind of op"), std::any::type_name::<F>());
        self.insert(root, function_name(name), Box::new(move |op, operands, b| convert(T::from_root(op), operands, b)));
    }

    /// Adds a pattern for the ops called `root`.
    pub fn add_for(
        &mut self,
        root: &'static str,
        convert: impl Fn(Op, &[Value], &mut Emitter) -> Converted + Send + Sync + 'static,
    ) {
        self.insert(root, root, Box::new(convert));
    }

    /// A pattern only meets ops whose operands and results have LLVM types.
    fn insert(&mut self, root: &str, name: &'static str, convert: Box<Convert>) {
        let (settings, scope) = (self.settings, self.root);
        let pattern = self.conversion.add_for(root, move |op, operands, rw| {
            let b = &mut Emitter::new(rw, settings, scope, op);
            b.require_types(&op.operand_types(b))?;
            b.require_types(&op.result_types(b))?;
            convert(op, &operands.all(), b)
        });
        pattern.set_name(name);
    }
}

type Convert = dyn Fn(Op, &[Value], &mut Emitter) -> Converted + Send + Sync;
