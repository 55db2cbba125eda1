//! How control and values flow between the ops and their regions.

use std::ops::Range;

use terrace_interfaces::RegionPoint::{self, Parent, Region};
use terrace_interfaces::{InvocationBounds, RegionBranch, RegionTerminator};
use terrace_ir::{Attribute, Ir, List, Op, TypedOp, Value, list};
use terrace_irdl::Natives;

use super::{Condition, ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, Reduce, While};

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn RegionBranch>(For::NAME, &CountedLoop);
    natives.model::<dyn RegionBranch>(While::NAME, &Alternation);
    natives.model::<dyn RegionBranch>(If::NAME, &Choice(choose_branch));
    natives.model::<dyn RegionBranch>(IndexSwitch::NAME, &Choice(choose_case));
    natives.model::<dyn RegionBranch>(ExecuteRegion::NAME, &Once);
    natives.model::<dyn RegionBranch>(Parallel::NAME, &Grid);
    natives.model::<dyn RegionBranch>(Forall::NAME, &Grid);
    natives.model::<dyn RegionTerminator>(Condition::NAME, &GoOnOrLeave);
    natives.model::<dyn RegionTerminator>(Reduce::NAME, &ForwardsNothing);
}

fn body_or_exit(ir: &Ir, op: Op) -> List<RegionPoint> {
    list![Region(op.region(ir, 0)), Parent]
}

fn first_constant(constants: &[Option<Attribute>]) -> Option<i64> {
    (*constants.first()?)?.as_i64()
}

struct CountedLoop;

impl RegionBranch for CountedLoop {
    fn successors(&self, ir: &Ir, op: Op, _: RegionPoint) -> List<RegionPoint> {
        body_or_exit(ir, op)
    }

    fn entry_operands(&self, ir: &Ir, op: Op, _: RegionPoint) -> Range<usize> {
        For::CONTROL_OPERANDS..op.operand_count(ir)
    }

    fn successor_inputs(&self, ir: &Ir, op: Op, target: RegionPoint) -> List<Value> {
        if target == Parent { op.results(ir) } else { For::wrap(op).iter_args(ir) }
    }
}

struct Alternation;

impl RegionBranch for Alternation {
    fn successors(&self, ir: &Ir, op: Op, source: RegionPoint) -> List<RegionPoint> {
        let before = Region(op.region(ir, 0));
        if source == before { list![Parent, Region(op.region(ir, 1))] } else { list![before] }
    }

    fn entry_operands(&self, ir: &Ir, op: Op, _: RegionPoint) -> Range<usize> {
        0..op.operand_count(ir)
    }
}

/// Runs one region, whose number the function gives for a value of the only operand. An empty region is skipped.
struct Choice(fn(&Ir, Op, i64) -> usize);

fn choose_branch(_: &Ir, _: Op, condition: i64) -> usize {
    usize::from(condition == 0)
}

fn choose_case(ir: &Ir, op: Op, index: i64) -> usize {
    IndexSwitch::wrap(op).cases(ir).iter().position(|&case| case == index).map_or(0, |case| case + 1)
}

fn enter(ir: &Ir, region: terrace_ir::Region) -> RegionPoint {
    if region.is_empty(ir) { Parent } else { Region(region) }
}

impl RegionBranch for Choice {
    fn successors(&self, ir: &Ir, op: Op, source: RegionPoint) -> List<RegionPoint> {
        if source == Parent { op.regions(ir).iter().map(|&region| enter(ir, region)).collect() } else { list![Parent] }
    }

    fn entry_successors(&self, ir: &Ir, op: Op, constants: &[Option<Attribute>]) -> List<RegionPoint> {
        match first_constant(constants) {
            Some(value) => list![enter(ir, op.region(ir, self.0(ir, op, value)))],
            None => self.successors(ir, op, Parent),
        }
    }

    fn successor_inputs(&self, ir: &Ir, op: Op, target: RegionPoint) -> List<Value> {
        if target == Parent { op.results(ir) } else { List::new() }
    }

    fn invocation_bounds(&self, ir: &Ir, op: Op, constants: &[Option<Attribute>]) -> List<InvocationBounds> {
        let chosen = first_constant(constants).map(|value| self.0(ir, op, value));
        let bounds = |number| {
            InvocationBounds::new(
                u64::from(chosen == Some(number)),
                Some(u64::from(chosen.is_none_or(|chosen| chosen == number))),
            )
        };
        (0..op.region_count(ir)).map(bounds).collect()
    }
}

struct Once;

impl RegionBranch for Once {
    fn successors(&self, ir: &Ir, op: Op, source: RegionPoint) -> List<RegionPoint> {
        list![if source == Parent { Region(op.region(ir, 0)) } else { Parent }]
    }
}

/// Runs its body any number of times. Results are combined from all runs, so no value is simply passed along.
struct Grid;

impl RegionBranch for Grid {
    fn successors(&self, ir: &Ir, op: Op, _: RegionPoint) -> List<RegionPoint> {
        body_or_exit(ir, op)
    }

    fn successor_inputs(&self, _: &Ir, _: Op, _: RegionPoint) -> List<Value> {
        List::new()
    }
}

struct GoOnOrLeave;

impl RegionTerminator for GoOnOrLeave {
    fn forwarded_range(&self, ir: &Ir, op: Op, _: RegionPoint) -> Range<usize> {
        1..op.operand_count(ir)
    }

    fn successors(&self, ir: &Ir, op: Op, constants: &[Option<Attribute>]) -> List<RegionPoint> {
        let Some(after) = op.parent_op(ir).map(|parent| Region(parent.region(ir, 1))) else { return List::new() };
        match first_constant(constants) {
            None => list![after, Parent],
            Some(0) => list![Parent],
            Some(_) => list![after],
        }
    }
}

struct ForwardsNothing;

impl RegionTerminator for ForwardsNothing {
    fn forwarded_range(&self, _: &Ir, _: Op, _: RegionPoint) -> Range<usize> {
        0..0
    }
}
