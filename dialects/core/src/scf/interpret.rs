//! What the ops do when they run. Parallel loops run their iterations in order.

use std::sync::Arc;

use terrace_interfaces::Scalar;
use terrace_interpreter::{Datum, Fault, Machine, Outcome, for_each_point, meaning};
use terrace_ir::{ApInt, List, list};
use terrace_irdl::Natives;

use super::{ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, While};
use crate::tensor::{self, ParallelInsertSlice};

type Results = Outcome<List<Datum>>;

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([
        meaning(counted_loop),
        meaning(while_loop),
        meaning(parallel),
        meaning(forall),
        meaning(index_switch),
        meaning(|op: If, m| m.run_region(op.branch(m.ir(), m.condition(op.condition(m.ir()))?), List::new())),
        meaning(|op: ExecuteRegion, m| m.run_region(op.region(m.ir()), List::new())),
    ]);
}

fn counted_loop(op: For, m: &mut Machine) -> Results {
    let ir = m.ir();
    let [mut count, end, step] =
        [m.int(op.lower_bound(ir))?, m.int(op.upper_bound(ir))?, m.int(op.step(ir))?].map(ApInt::clone);
    let (is_unsigned, mut carried) = (op.unsigned_cmp(ir), m.take_all(&op.init_args(ir)));
    while if is_unsigned { count.ucmp(&end) } else { count.scmp(&end) }.is_lt() {
        if step.is_zero() || (!is_unsigned && step.is_negative()) {
            return Err(Fault::undefined("has a step that is not positive"));
        }
        let (next, wraps) = if is_unsigned { count.uadd_overflow(&step) } else { count.sadd_overflow(&step) };
        carried.insert(0, count.into());
        carried = m.run_region(op.region(ir), carried)?;
        count = if wraps { end.clone() } else { next };
    }
    Ok(carried)
}

fn while_loop(op: While, m: &mut Machine) -> Results {
    let (ir, mut carried) = (m.ir(), m.take_all(&op.inits(m.ir())));
    loop {
        carried = m.run_region(op.before(ir), carried)?;
        match carried.remove(0) {
            Datum::Scalar(Scalar::Int(goes_on)) if goes_on.is_zero() => return Ok(carried),
            Datum::Scalar(Scalar::Int(_)) => carried = m.run_region(op.after(ir), carried)?,
            _ => return Err(Fault::poison("branches on poison")),
        }
    }
}

fn index_switch(op: IndexSwitch, m: &mut Machine) -> Results {
    let (ir, value) = (m.ir(), m.index(op.arg(m.ir()))?);
    let case = op.cases(ir).iter().position(|&case| case == value);
    m.run_region(case.map_or(op.default_region(ir), |case| op.case_regions(ir)[case]), List::new())
}

fn parallel(op: Parallel, m: &mut Machine) -> Results {
    let (ir, mut totals) = (m.ir(), m.take_all(&op.init_vals(m.ir())));
    let (lower, upper, steps) =
        (m.indices(&op.lower_bound(ir))?, m.indices(&op.upper_bound(ir))?, m.indices(&op.step(ir))?);
    let reductions = op.terminator(ir).reductions(ir);
    for_each_point(&lower, &upper, &steps, |point| {
        for ((total, term), &reduction) in totals.iter_mut().zip(m.run_region(op.region(ir), point)?).zip(&reductions) {
            *total = m.run_region(reduction, list![total.clone(), term])?.remove(0);
        }
        Ok(())
    })?;
    Ok(totals)
}

/// Every iteration reads the outputs as they were before the loop.
fn forall(op: Forall, m: &mut Machine) -> Results {
    let ir = m.ir();
    let lower = m.mixed(op.static_lower_bound(ir), &op.dynamic_lower_bound(ir))?;
    let upper = m.mixed(op.static_upper_bound(ir), &op.dynamic_upper_bound(ir))?;
    let steps = m.mixed(op.static_step(ir), &op.dynamic_step(ir))?;
    let initial = op.outputs(ir).into_iter().map(|output| m.shaped(output)).collect::<Outcome<List<_>>>()?;
    let (mut results, shared) = (initial.clone(), op.shared_outputs(ir));
    for_each_point(&lower, &upper, &steps, |mut arguments| {
        arguments.extend(initial.iter().cloned().map(Datum::Shaped));
        m.run_region(op.region(ir), arguments)?;
        for update in op.terminator(ir).body(ir).ops(ir) {
            let target = update
                .cast::<ParallelInsertSlice>(ir)
                .and_then(|insert| shared.iter().position(|&one| one == insert.dest(ir)));
            let target = target
                .ok_or_else(|| Fault::unsupported(format!("cannot be interpreted with '{}'", update.name(ir))))?;
            tensor::insert_into(m, update, Arc::make_mut(&mut results[target]))?;
        }
        Ok(())
    })?;
    Ok(results.into_iter().map(Datum::Shaped).collect())
}
