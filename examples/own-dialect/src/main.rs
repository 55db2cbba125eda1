//! `dsp-opt`: `terrace opt` with one more dialect, one more pass, and another idea of division.
//!
//! The dialect has its own loop and its own integer type, and LICM, SCCP and range analysis work on both unchanged.

pub mod cycles;
pub mod dsp;

use cycles::{Cycles, Takes};
use terrace::interfaces::ConditionallySpeculatable;
use terrace::prelude::*;

/// On this processor a division never traps, so it may leave a loop that might not run.
struct NeverTraps;

impl ConditionallySpeculatable for NeverTraps {
    fn is_speculatable(&self, _: &Ir, _: Op) -> bool {
        true
    }
}

fn main() -> std::process::ExitCode {
    let mut opt = terrace::Opt::new("dsp-opt");
    opt.dialect(&dsp::DIALECT);
    opt.context().attach::<dyn ConditionallySpeculatable>("arith.divui", &NeverTraps);
    opt.context().attach::<dyn Cycles>("arith.addi", &Takes(1));
    opt.context().attach::<dyn Cycles>("arith.divui", &Takes(12));
    opt.passes().add("count-cycles", "Say how many cycles each function takes", cycles::count_cycles).on_functions();
    opt.run(std::env::args_os().skip(1))
}
