//! The passes.

use terrace_dialects_base::func;
use terrace_dialects_vector_lowering::lower_to_rows;
use terrace_ir::{Attribute, Diagnostic, Op, Rewriter, Type};
use terrace_passes::{Options, Pass, PassContext, PassRegistry, did_you_mean};

use crate::lowering::Lowering;
use crate::patterns::{Patterns, Settings};
use crate::{arith, c_interface, cf, complex, math, memref, vector};

type Populate = fn(&mut Patterns);

/// The dialects that can be converted.
const DIALECTS: &[(&str, Populate)] = &[
    ("arith", arith::populate_arith),
    ("cf", cf::populate),
    ("complex", complex::populate),
    ("func", crate::func::populate),
    ("index", arith::populate_index),
    ("math", math::populate),
    ("memref", memref::populate),
    ("ub", arith::populate_ub),
    ("vector", vector::populate),
];

/// Registers the passes of this crate. `all_passes` gives those that `--lower-to-llvm` runs on the way.
pub fn register_passes(registry: &mut PassRegistry, all_passes: fn() -> PassRegistry) {
    let singles = [
        ("convert-arith-to-llvm", "Convert the arith dialect to the llvm dialect", "arith"),
        ("convert-cf-to-llvm", "Convert the cf dialect to the llvm dialect", "cf"),
        ("convert-complex-to-llvm", "Convert the complex dialect to the llvm dialect", "complex"),
        ("convert-func-to-llvm", "Convert the func dialect to the llvm dialect", "func"),
        ("convert-index-to-llvm", "Convert the index dialect to the llvm dialect", "index"),
        ("convert-math-to-llvm", "Convert the math dialect to the llvm dialect", "math"),
        ("convert-ub-to-llvm", "Convert the ub dialect to the llvm dialect", "ub"),
        ("convert-vector-to-llvm", "Convert the vector dialect to the llvm dialect", "vector"),
        ("finalize-memref-to-llvm", "Convert the memref dialect to the llvm dialect", "memref"),
    ];
    for (name, summary, dialect) in singles {
        let info = registry.add_with_options(name, summary, move |options| Convert::new(options, vec![dialect]));
        if matches!(dialect, "func" | "memref") {
            info.on("builtin.module");
        }
    }
    registry.add_with_options("convert-to-llvm", "Convert all that has a counterpart to the llvm dialect", |options| {
        let chosen: Vec<String> = options
            .optional("filter-dialects", "The dialects to convert, such as arith,cf; else all")
            .unwrap_or_default();
        let mut known = all_dialects();
        if let Some(unknown) = chosen.iter().find(|name| !known.contains(&name.as_str())) {
            options.reject(format!("there is no conversion of '{unknown}'{}", did_you_mean(unknown, &known)));
        }
        known.retain(|dialect| chosen.is_empty() || chosen.iter().any(|name| name == dialect));
        Convert::new(options, known)
    });
    registry
        .add_with_options("lower-to-llvm", "Take any mix of built-in dialects to the llvm dialect", move |options| {
            Lowering { last_step: Convert::new(options, all_dialects()), all_passes }
        })
        .on("builtin.module");
    registry
        .add("llvm-request-c-wrappers", "Ask for a C interface to each function", request_c_interface)
        .on("func.func");
}

fn all_dialects() -> Vec<&'static str> {
    DIALECTS.iter().map(|dialect| dialect.0).collect()
}

fn request_c_interface(rw: &mut Rewriter, op: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    if op.is::<func::Func>(rw) {
        rw.set_attribute(op, c_interface::REQUEST, Attribute::unit());
    }
    Ok(())
}

/// Converts the ops of some dialects, and leaves those that it cannot.
pub struct Convert {
    dialects: Vec<&'static str>,
    settings: Settings,
}

impl Convert {
    /// Takes the options that bear on `dialects`.
    fn new(options: &mut Options, dialects: Vec<&'static str>) -> Self {
        let mut settings = Settings::default();
        match options.get("index-bitwidth", 0_usize, "The bits of an index; 0 means 64") {
            0 => {}
            width @ (16 | 32 | 64) => settings.index = Type::int(width as u32),
            _ => options.reject("'index-bitwidth' must be 0, 16, 32 or 64"),
        }
        let mut switch = |dialect, name, doc| dialects.contains(&dialect) && options.get(name, false, doc);
        settings.bare_pointers = switch("func", "use-bare-ptr-memref-call-conv", "Pass a static memref as one pointer");
        settings.aligned_alloc =
            switch("memref", "use-aligned-alloc", "Allocate with aligned_alloc rather than malloc");
        settings.generic_functions =
            switch("memref", "use-generic-functions", "Allocate with _mlir_memref_to_llvm_alloc and its like");
        settings.reassociates_reductions =
            switch("vector", "reassociate-fp-reductions", "Let LLVM reduce floats in any order");
        Self { dialects, settings }
    }

    pub fn patterns(&self, root: Op) -> Patterns {
        let mut patterns = Patterns::new(self.settings, root);
        let chosen = DIALECTS.iter().filter(|(dialect, _)| self.dialects.contains(dialect));
        chosen.for_each(|(_, populate)| populate(&mut patterns));
        patterns
    }
}

impl Pass for Convert {
    fn run(&self, rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        if self.dialects.contains(&"vector") && root.walk(rw).any(|op| op.def(rw).dialect() == "vector") {
            lower_to_rows(rw, root)?;
        }
        self.patterns(root).conversion.apply_partially(rw, root)
    }
}
