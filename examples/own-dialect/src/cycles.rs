//! An interface of this crate's own, and a pass that uses it.

use terrace::interfaces::LoopLike;
use terrace::ir::interface;
use terrace::prelude::*;

/// An op whose running time is known.
pub trait Cycles: Send + Sync {
    /// How many cycles `op` takes.
    fn cycles(&self, ir: &Ir, op: Op) -> u64;
}
interface!(Cycles);

/// The model of an op that always takes this long.
pub struct Takes(pub u64);

impl Cycles for Takes {
    fn cycles(&self, _: &Ir, _: Op) -> u64 {
        self.0
    }
}

/// Says how many cycles a function takes, counting each op as often as the loops around it run.
pub fn count_cycles(rw: &mut Rewriter, function: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let mut total = 0_u64;
    for op in function.walk(rw) {
        let Some(model) = op.interface::<dyn Cycles>(rw) else { continue };
        let mut cycles = model.cycles(rw, op);
        for (around, looping) in op.ancestors(rw).filter_map(|one| Some((one, one.interface::<dyn LoopLike>(rw)?))) {
            let trips =
                looping.trip_count(rw, around).ok_or_else(|| around.error(rw, "runs an unknown number of times"))?;
            cycles = cycles.saturating_mul(trips);
        }
        total = total.saturating_add(cycles);
    }
    rw.emit(Diagnostic::remark(function.location(rw), format!("takes {total} cycles")));
    Ok(())
}
