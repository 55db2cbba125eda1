//! `--reconcile-unrealized-casts`

use rustc_hash::FxHashSet;
use terrace_ir::{Diagnostic, Ir, List, Op, Rewriter, Rewritten, Value};

use crate::PassContext;
use crate::conversion::is_conversion_cast;

pub(super) fn run(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let casts: Vec<Op> = root.walk(rw).filter(|&op| is_conversion_cast(rw, op)).collect();
    reconcile_unrealized_casts(rw, &casts);
    Ok(())
}

/// Replaces each of `casts` that ends a chain which started from its own result types, and erases those that are
/// then unused. Returns the casts that remain.
pub fn reconcile_unrealized_casts(rw: &mut Rewriter, casts: &[Op]) -> Vec<Op> {
    for &cast in casts.iter().rev() {
        if let Some(origin) = origin_of(rw, cast, casts.len()) {
            rw.step_on("reconcile_casts", cast, |rw| Some(rw.replace(cast, origin)));
        }
    }
    let alive: FxHashSet<Op> = casts.iter().copied().filter(|cast| cast.is_alive(rw)).collect();
    let mut pending: Vec<Op> = casts.iter().copied().filter(|cast| alive.contains(cast)).collect();
    pending.retain(|cast| cast.users(rw).any(|user| !alive.contains(&user)));
    let mut needed = FxHashSet::default();
    while let Some(cast) = pending.pop() {
        if needed.insert(cast) {
            pending.extend(
                cast.iter_operands(rw).filter_map(|input| input.defining_op(rw)).filter(|op| alive.contains(op)),
            );
        }
    }
    let (remaining, dead): (Vec<Op>, Vec<Op>) =
        casts.iter().filter(|cast| alive.contains(cast)).partition(|cast| needed.contains(cast));
    if !dead.is_empty() {
        rw.step("erase_dead_casts", |rw| -> Option<Rewritten> { Some(rw.erase_all(&dead)) });
    }
    remaining
}

/// The nearest values up the chain that have the result types of `cast`. In a graph, a chain can be a cycle.
fn origin_of(ir: &Ir, cast: Op, longest_chain: usize) -> Option<List<Value>> {
    let input_cast = |op: &Op| {
        let input = op
            .iter_operands(ir)
            .next()?
            .defining_op(ir)
            .filter(|&input| input != cast && is_conversion_cast(ir, input))?;
        input.iter_results(ir).eq(op.iter_operands(ir)).then_some(input)
    };
    let types = cast.result_types(ir);
    let mut chain = std::iter::successors(Some(cast), input_cast).take(longest_chain + 1);
    let origin = chain.find(|op| op.operand_types(ir) == types)?.operands(ir);
    (!origin.is_empty() && origin.iter().all(|value| value.defining_op(ir) != Some(cast))).then_some(origin)
}
