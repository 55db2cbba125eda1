//! `--loop-invariant-subset-hoisting`

use terrace_analysis::BoundsAnalysis;
use terrace_interfaces::{LoopLike, Relation, ShapedDim, Slice, Subset, SubsetExtraction, SubsetInsertion};
use terrace_ir::{Diagnostic, InsertionPoint, Ir, List, Mapping, Op, Rewriter, Type, Use, Value};

use crate::PassContext;

/// All accesses to one carried value are compared with each other, so one with more is left alone.
const MAX_ACCESSES: usize = 256;

pub(super) fn run(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let loops: Vec<_> = root.post_order(rw).into_iter().filter(|&op| op != root && op.region_count(rw) > 0).collect();
    BoundsAnalysis::during(rw, |rw| {
        for op in loops {
            hoist_loop_invariant_subsets(rw, op);
        }
    });
    Ok(())
}

/// If `op` is a loop that extracts a fixed part of a carried tensor and inserts it again, makes it carry that part
/// instead. Returns the loop that takes the place of `op`, if anything changed.
pub fn hoist_loop_invariant_subsets(rw: &mut Rewriter, op: Op) -> Option<Op> {
    let model = op.interface::<dyn LoopLike>(rw)?;
    let parts: Vec<_> = BoundsAnalysis::ask(rw, |bounds, ir| {
        let carried = Carried::of(ir, op).into_iter().enumerate();
        carried.flat_map(|(position, carried)| hoistable_parts(bounds, ir, op, position, carried)).collect()
    });
    (!parts.is_empty()).then_some(())?;
    rw.focus(op);
    rw.step_on("hoist_subsets", op, |rw| rw.attempt(|rw| hoist(rw, op, model, &parts)))
}

/// The places of one value that a loop carries.
#[derive(Clone, Copy)]
struct Carried {
    init: Use,
    argument: Value,
    yielded: Use,
    result: Value,
}

impl Carried {
    fn of(ir: &Ir, op: Op) -> List<Self> {
        let all = || {
            let model = op.interface::<dyn LoopLike>(ir)?;
            let ends = model.yielded(ir, op)?.into_iter().zip(model.loop_results(ir, op)?);
            let places = model.init_range(ir, op).zip(model.iter_args(ir, op)).zip(ends);
            Some(
                places
                    .map(|((init, argument), (yielded, result))| Self {
                        init: Use::new(op, init),
                        argument,
                        yielded,
                        result,
                    })
                    .collect(),
            )
        };
        all().unwrap_or_default()
    }
}

/// A subset op on some version of a carried tensor.
#[derive(Clone)]
struct Access {
    op: Op,
    container: Use,
    insertion: Option<&'static dyn SubsetInsertion>,
    slice: Slice,
    part_type: Type,
    /// Whether it touches all of the slice, and a version that no inner loop carries.
    is_movable: bool,
}

impl Access {
    fn of(ir: &Ir, container: Use, is_outermost: bool) -> Option<Self> {
        let op = container.op();
        let model = op.interface::<dyn Subset>(ir).filter(|model| model.container(ir, op) == container)?;
        let insertion = op.interface::<dyn SubsetInsertion>(ir);
        let part = match insertion {
            Some(insertion) => insertion.inserted(ir, op).value(ir),
            None => op.interface::<dyn SubsetExtraction>(ir).map(|_| op.result(ir, 0))?,
        };
        let (slice, is_movable) = (model.touched_slice(ir, op)?, is_outermost && model.is_whole_slice(ir, op));
        Some(Self { op, container, insertion, slice, part_type: part.ty(ir), is_movable })
    }

    fn is_invariant(&self, ir: &Ir, loop_op: Op) -> bool {
        let inserted = self.insertion.map(|model| model.inserted(ir, self.op));
        let mut operands = (0..self.op.operand_count(ir)).map(|position| Use::new(self.op, position));
        operands.all(|it| it == self.container || Some(it) == inserted || !it.value(ir).is_defined_inside(ir, loop_op))
    }
}

/// All that is done with a carried tensor, in order, if it goes from the argument to the terminator along one chain of
/// insertions and inner loops, and is otherwise only extracted from or measured.
fn accesses(ir: &Ir, outermost: Carried) -> Option<Vec<Access>> {
    let (mut accesses, mut loops, mut version) = (Vec::new(), vec![outermost], outermost.argument);
    // The limit also ends a chain that runs in a circle, as unreachable code may.
    for _ in 0..2 * MAX_ACCESSES {
        let mut onward = None;
        for usage in version.uses(ir).filter(|usage| usage.op().interface::<dyn ShapedDim>(ir).is_none()) {
            match Access::of(ir, usage, loops.len() == 1) {
                Some(access) if access.insertion.is_none() => accesses.push(access),
                access if onward.is_none() => onward = Some((usage, access)),
                _ => return None,
            }
        }
        let (usage, insertion) = onward.filter(|_| accesses.len() <= MAX_ACCESSES)?;
        version = if let Some(access) = insertion {
            let updated = access.insertion?.updated(ir, access.op)?;
            accesses.push(access);
            updated
        } else if usage == loops.last()?.yielded {
            let finished = loops.pop()?;
            if loops.is_empty() {
                return Some(accesses);
            }
            finished.result
        } else {
            loops.push(Carried::of(ir, usage.op()).into_iter().find(|inner| inner.init == usage)?);
            loops.last()?.argument
        };
    }
    None
}

/// The accesses to one part of a carried tensor, which no other access touches.
struct Part {
    position: usize,
    accesses: Vec<Access>,
    /// The two that move out of the loop.
    extraction: Access,
    insertion: Access,
}

fn hoistable_parts(bounds: &mut BoundsAnalysis, ir: &Ir, op: Op, position: usize, carried: Carried) -> Vec<Part> {
    let all = accesses(ir, carried).unwrap_or_default();
    let mut parts: Vec<Part> = Vec::new();
    for extraction in all.iter().filter(|access| access.insertion.is_none() && access.is_invariant(ir, op)) {
        if parts.iter().any(|part| part.accesses.iter().any(|access| access.op == extraction.op)) {
            continue;
        }
        let Some(accesses) = accesses_to_same_part(bounds, ir, extraction, &all) else { continue };
        let insertion =
            accesses.iter().find(|access| access.insertion.is_some() && access.is_invariant(ir, op)).cloned();
        // Where the loop does not run, an access that is out of bounds would spoil its result.
        let is_safe = always_runs(bounds, ir, op) || bounds.is_in_bounds(ir, &extraction.slice, carried.init.value(ir));
        if let Some(insertion) = insertion.filter(|_| is_safe) {
            parts.push(Part { position, accesses, extraction: extraction.clone(), insertion });
        }
    }
    parts
}

/// Those of `all` that touch what `wanted` does, if they agree on it exactly and the others keep clear of it.
fn accesses_to_same_part(bounds: &mut BoundsAnalysis, ir: &Ir, wanted: &Access, all: &[Access]) -> Option<Vec<Access>> {
    let mut same = Vec::new();
    for access in all {
        if bounds.are_equivalent_slices(ir, &wanted.slice, &access.slice) == Some(true) {
            (access.is_movable && access.part_type == wanted.part_type).then(|| same.push(access.clone()))?;
        } else if bounds.are_overlapping_slices(ir, &wanted.slice, &access.slice) != Some(false) {
            return None;
        }
    }
    Some(same)
}

fn always_runs(bounds: &mut BoundsAnalysis, ir: &Ir, op: Op) -> bool {
    let Some(model) = op.interface::<dyn LoopLike>(ir) else { return false };
    if let Some(count) = model.trip_count(ir, op) {
        return count > 0;
    }
    let dimensions = model.bounds(ir, op).filter(|_| !model.has_unsigned_bounds(ir, op));
    dimensions
        .is_some_and(|all| all.iter().all(|range| bounds.proves(ir, range.lower(), Relation::Less, range.upper())))
}

fn hoist(rw: &mut Rewriter, op: Op, model: &dyn LoopLike, parts: &[Part]) -> Option<Op> {
    let carried = Carried::of(rw, op);
    let extract = |part: &Part| {
        let extraction = copy(rw, &part.extraction, InsertionPoint::Before(op), carried[part.position].init.value(rw));
        extraction.result(rw, 0)
    };
    let inits: List<_> = parts.iter().map(extract).collect();
    // The new values pass through at first, so that there is a place to yield the last version of each part.
    let new = model.add_carried_values(rw, op, &inits, &mut |_, arguments| arguments.into())?;
    let widened = Carried::of(rw, new);
    for (part, added) in parts.iter().zip(&widened[carried.len()..]) {
        let (whole, insertion) = (widened[part.position].result, part.insertion.insertion?);
        let after = copy(rw, &part.insertion, InsertionPoint::after(rw, new), whole);
        rw.set_operand(after, insertion.inserted(rw, after).position(), added.result);
        rw.replace_uses_if(whole, insertion.updated(rw, after)?, |_, usage| usage.op() != after);
        let last = forward_part(rw, part, added.argument);
        rw.set_operand(added.yielded.op(), added.yielded.position(), last);
    }
    Some(new)
}

/// A copy of `access` at `point` that works on `container`.
fn copy(rw: &mut Rewriter, access: &Access, point: InsertionPoint, container: Value) -> Op {
    let copy = rw.at(point, |rw| rw.clone_op(access.op, &mut Mapping::new()));
    rw.set_operand(copy, access.container.position(), container);
    copy
}

/// Replaces the accesses to `part`, which starts as `current`, and returns what it ends as.
fn forward_part(rw: &mut Rewriter, part: &Part, mut current: Value) -> Value {
    for access in &part.accesses {
        match access.insertion {
            Some(insertion) => {
                current = insertion.inserted(rw, access.op).value(rw);
                rw.replace(access.op, access.container.value(rw))
            }
            None => rw.replace(access.op, current),
        };
    }
    current
}
