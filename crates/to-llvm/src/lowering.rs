//! `--lower-to-llvm`: all passes between any mix of the built-in dialects and the llvm dialect.

use terrace_dialects_base::builtin::UnrealizedConversionCast;
use terrace_dialects_bufferization::bufferization::WRITABLE;
use terrace_dialects_core::memref::AllocaScope;
use terrace_interfaces::{Callable, Function, Side};
use terrace_ir::{Attribute, Diagnostic, Ir, Name, Op, Rewriter, Type, Visibility};
use terrace_passes::{Pass, PassContext, PassRegistry, Pipeline, reconcile_unrealized_casts};

use crate::memref::inline_alloca_scope;
use crate::passes::Convert;

/// Passes, which run if the module as the stages before left it calls for them.
struct Stage {
    is_needed: fn(&Ir, Op) -> bool,
    passes: &'static str,
}

const BUFFERIZATION: &str = "convert-elementwise-to-linalg,\
    one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},cse,canonicalize";

/// From tensors to buffers.
const TO_BUFFERS: &[Stage] = &[
    Stage { is_needed: |ir, module| has_op(ir, module, &["ml_program."]), passes: "lower-ml-program" },
    Stage {
        is_needed: |ir, module| has_op(ir, module, &["stablehlo.", "chlo."]),
        passes: "stablehlo-legalize-to-linalg",
    },
    Stage { is_needed: |ir, module| has_op(ir, module, &["linalg.", "tensor."]), passes: "linalg-decompose" },
    Stage { is_needed: |ir, module| has_op(ir, module, &["vector.mask"]), passes: "func.func(lower-vector-mask)" },
    Stage { is_needed: |ir, module| has_value(ir, module, Type::is_tensor), passes: BUFFERIZATION },
];

/// From structured ops on buffers to `scf`, whole buffers and rows.
const TO_SCF: &[Stage] = &[
    Stage {
        is_needed: |ir, module| has_op(ir, module, &["bufferization."]),
        passes: "convert-bufferization-to-memref",
    },
    Stage { is_needed: |ir, module| has_op(ir, module, &["linalg."]), passes: "convert-linalg-to-loops" },
    Stage { is_needed: |ir, module| has_op(ir, module, &["assume."]), passes: "strip-assumptions" },
    LOWER_AFFINE,
    Stage { is_needed: |ir, module| has_op(ir, module, &["vector."]), passes: "lower-vector-to-1d" },
    Stage { is_needed: |ir, module| has_op(ir, module, &["memref.realloc"]), passes: "expand-realloc" },
    Stage { is_needed: |ir, module| has_op(ir, module, &["memref."]), passes: "expand-strided-metadata" },
    LOWER_AFFINE,
    Stage { is_needed: has_narrow_floats, passes: "arith-expand{include-f8e8m0 include-f4e2m1}" },
];

const LOWER_AFFINE: Stage = Stage { is_needed: |ir, module| has_op(ir, module, &["affine."]), passes: "lower-affine" };

fn has_op(ir: &Ir, module: Op, prefixes: &[&str]) -> bool {
    module.walk(ir).any(|op| prefixes.iter().any(|prefix| op.name(ir).starts_with(prefix)))
}

fn has_value(ir: &Ir, module: Op, test: fn(Type) -> bool) -> bool {
    module.walk(ir).any(|op| {
        let signature = op.interface::<dyn Callable>(ir).map(|callable| callable.signature(ir, op));
        let declared = signature.into_iter().flat_map(|ty| ty.inputs().iter().chain(ty.results()).copied());
        op.iter_results(ir).map(|result| result.ty(ir)).chain(declared).any(test)
    })
}

fn has_narrow_floats(ir: &Ir, module: Op) -> bool {
    has_value(ir, module, |ty| ty.element_or_self().float_format().is_some_and(|format| format.width() <= 8))
}

/// A program with buffers of its own may keep them anywhere, and frees them itself.
fn owns_all_buffers(ir: &Ir, module: Op) -> bool {
    has_value(ir, module, Type::is_tensor)
        && !has_value(ir, module, Type::is_memref)
        && !has_op(ir, module, &["bufferization.dealloc_tensor", "cf.switch", "ml_program.global_store"])
}

/// A caller from outside keeps its tensors as they were, unless an argument is marked as writable.
fn protect_inputs(rw: &mut Rewriter, module: Op) {
    for op in module.walk(rw).filter(|op| op.visibility(rw) == Visibility::Public).collect::<Vec<_>>() {
        let Some(function) = op.interface::<dyn Function>(rw) else { continue };
        let inputs = function.signature(rw, op).inputs();
        if function.body(rw, op).is_none() || !inputs.iter().any(|ty| ty.is_tensor()) {
            continue;
        }
        let protected = inputs.iter().enumerate().map(|(position, ty)| {
            let given = function.attrs_at(rw, op, Side::Arguments, position);
            let is_open = ty.is_tensor() && given.get(WRITABLE).is_none();
            if is_open { given.with(Name::new(WRITABLE), Attribute::bool(false)) } else { given }
        });
        let protected: Vec<_> = protected.collect();
        function.set_all_attrs(rw, op, Side::Arguments, &protected);
    }
}

pub struct Lowering {
    pub last_step: Convert,
    pub all_passes: fn() -> PassRegistry,
}

impl Pass for Lowering {
    fn run(&self, rw: &mut Rewriter, module: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
        let (registry, frees_buffers) = ((self.all_passes)(), owns_all_buffers(rw, module));
        let mut run = |rw: &mut Rewriter, passes: &str| {
            let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &registry);
            cx.run_pipeline(rw, module, &pipeline.map_err(|problem| module.error(rw, problem))?)
        };
        protect_inputs(rw, module);
        let deallocation =
            frees_buffers.then_some(Stage { is_needed: |_, _| true, passes: "buffer-deallocation-pipeline" });
        for stage in TO_BUFFERS.iter().chain(&deallocation).chain(TO_SCF) {
            if (stage.is_needed)(rw, module) {
                run(rw, stage.passes)?;
            }
        }
        // A scope has one block, so it goes before what it holds becomes branches.
        for scope in module.walk(rw).filter_map(|op| op.cast::<AllocaScope>(rw)).collect::<Vec<_>>() {
            rw.focus(scope);
            rw.step_on("inline_alloca_scope", *scope, |rw| inline_alloca_scope(scope, rw));
        }
        run(rw, "convert-scf-to-cf")?;
        self.last_step.patterns(module).conversion.apply_fully(rw, module)?;

        let casts: Vec<Op> = module.walk(rw).filter(|op| op.is::<UnrealizedConversionCast>(rw)).collect();
        match reconcile_unrealized_casts(rw, &casts).first() {
            Some(cast) => Err(cast.error(rw, "does not cancel out, and has no counterpart in LLVM")),
            None => run(rw, "cse"),
        }
    }
}
