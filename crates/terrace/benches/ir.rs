//! The cost of creating, walking and replacing ops, and of finding an interface: `cargo bench -p terrace`.

use std::hint::black_box;
use std::time::Instant;

use terrace::dialects::{arith, func};
use terrace::interfaces::ScalarSemantics;
use terrace::prelude::*;
use terrace::text::{Source, parse};

const OPS: usize = 200_000;
const RUNS: usize = 15;

/// A function that takes an `i32`, and the op that returns from it.
fn empty_function() -> (Ir, Op, Op) {
    let mut ir = Ir::new(terrace::default_context());
    let module =
        parse(&mut ir, Source::new("func.func @f(%x: i32) { %y = arith.addi %x, %x : i32  return }", "bench.mlir"));
    let module = module.expect("the text is valid");
    let end = module.walk(&ir).find(|op| op.is::<func::Return>(&ir)).expect("the function returns");
    (ir, module, end)
}

fn create_chain(ir: &mut Ir, end: Op) {
    let argument = end.parent_block(ir).expect("it is in the function").argument(ir, 0);
    let mut rw = Rewriter::new(ir);
    rw.position_before(end);
    (0..OPS).fold(argument, |sum, _| arith::AddI::create(&mut rw, sum, argument).result(&rw));
}

fn replace_all(ir: &mut Ir, module: Op) {
    let sums: Vec<arith::AddI> = module.walk(ir).filter_map(|op| op.cast(ir)).collect();
    let mut rw = Rewriter::new(ir);
    for sum in sums {
        let (lhs, rhs) = (sum.lhs(&rw), sum.rhs(&rw));
        rw.focus(sum);
        let product = arith::MulI::create(&mut rw, lhs, rhs).result(&rw);
        rw.replace(sum, product);
    }
}

fn main() {
    let mut best = [f64::INFINITY; 4];
    for _ in 0..RUNS {
        let (mut ir, module, end) = empty_function();
        let jobs: [&dyn Fn(&mut Ir); 4] = [
            &|ir| create_chain(ir, end),
            &|ir| _ = black_box(module.walk(ir).count()),
            &|ir| _ = black_box(module.walk(ir).filter(|op| op.interface::<dyn ScalarSemantics>(ir).is_some()).count()),
            &|ir| replace_all(ir, module),
        ];
        for (job, best) in jobs.into_iter().zip(&mut best) {
            let start = Instant::now();
            job(&mut ir);
            *best = best.min(start.elapsed().as_secs_f64() * 1e9 / OPS as f64);
        }
    }
    for (name, time) in
        ["create", "walk", "walk and find an interface", "create, replace and erase"].into_iter().zip(best)
    {
        println!("{name:28}{time:6.1} ns an op");
    }
}
