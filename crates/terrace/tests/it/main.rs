//! Tests of the pass manager, the pattern drivers and the analyses, through the public API.

mod affine;
mod attribute_rules;
mod bounds;
mod bounds_programs;
mod conversion;
mod data_layout;
mod dataflow;
mod drivers;
mod every_pass;
#[cfg(feature = "jit")]
mod kernels;
mod loops;
mod manager;
mod memory_slots;
mod pipelines;
mod pipelining;
mod range_models;
mod range_programs;
mod result_shapes;
mod tiling;

use terrace::passes::{PassManager, Pipeline};
use terrace::prelude::*;
use terrace::text::{PrintOptions, Source, parse, print_to_string};

/// `text`, in which unknown ops are allowed, to be worked on by `threads` threads.
fn load_for(threads: usize, text: &str) -> (Ir, Op) {
    let mut context = terrace::default_context();
    context.set_allows_unregistered(true);
    context.set_threads(threads.try_into().unwrap());
    let mut ir = Ir::new(context);
    let module = parse(&mut ir, Source::new(text, "test.mlir")).unwrap();
    terrace::ir::verify(&ir, module).unwrap();
    (ir, module)
}

fn load(text: &str) -> (Ir, Op) {
    load_for(1, text)
}

fn print(ir: &Ir, op: Op) -> String {
    print_to_string(ir, op, &PrintOptions::default().with_local_scope(true))
}

/// Runs `passes` on `module`.
fn optimize(ir: &mut Ir, module: Op, passes: &str) {
    let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &terrace::default_passes()).unwrap();
    PassManager::new().run(&pipeline, ir, module).unwrap();
}
