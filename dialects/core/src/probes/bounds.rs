//! `--test-affine-reify-value-bounds`, which answers `test.reify_bound` and `test.compare`.

use terrace_analysis::{BoundKind, BoundsAnalysis, Formula};
use terrace_dialects_base::arith;
use terrace_interfaces::{Function, Interval, Quantity, Relation};
use terrace_ir::{AffineMap, Diagnostic, Ir, Op, OpState, Rewriter, Type, Value};
use terrace_irdl::Natives;
use terrace_passes::{Pass, PassContext, PassRegistry};

use super::{Compare, ReifyBound};
use crate::affine::AppliedMap;
use crate::shaped::require;

const SIDES: [(&str, BoundKind); 3] = [("EQ", BoundKind::Exact), ("LB", BoundKind::Lower), ("UB", BoundKind::Upper)];
const RELATIONS: [(&str, Relation); 5] = [
    ("EQ", Relation::Equal),
    ("LT", Relation::Less),
    ("LE", Relation::AtMost),
    ("GT", Relation::Greater),
    ("GE", Relation::AtLeast),
];

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_reify_bound", verify_reify_bound);
    natives.verifier("verify_compare", verify_compare);
}

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    let summary = "Answer test.reify_bound and test.compare";
    let info = registry.add_with_options("test-affine-reify-value-bounds", summary, |options| Answer {
        to_arguments: options.get("reify-to-func-args", false, "Give bounds in terms of the function's arguments"),
        as_arith: options.get("use-arith-ops", false, "Build bounds from arith ops rather than affine.apply"),
    });
    info.on_functions();
}

/// What the string property `name` stands for in `table`.
fn choice<T: Copy>(ir: &Ir, op: Op, name: &str, table: &[(&str, T)]) -> Result<T, Diagnostic> {
    let given = op.attribute(ir, name).and_then(|attribute| attribute.as_str());
    table.iter().find(|entry| Some(entry.0) == given).map(|entry| entry.1).ok_or_else(|| {
        let spellings: Vec<_> = table.iter().map(|entry| entry.0).collect();
        op.error(ir, format!("needs '{name}' to be one of {}", spellings.join(", ")))
    })
}

fn verify_reify_bound(op: ReifyBound, ir: &Ir) -> Result<(), Diagnostic> {
    let (ty, is_scalable) = (op.var(ir).ty(ir), op.scalable(ir));
    match op.dim(ir) {
        Some(dim) => {
            require!(op, ir, (0..ty.rank().unwrap_or(0) as i64).contains(&dim), "asks for dimension {dim} of '{ty}'");
        }
        None => {
            require!(op, ir, ty.is_int_or_index(), "expected 'dim' attribute for a value of type '{ty}'");
        }
    }
    for (name, limit) in [("vscale_min", op.vscale_min(ir)), ("vscale_max", op.vscale_max(ir))] {
        require!(op, ir, limit.is_some() == is_scalable, "expected '{name}' if and only if 'scalable'");
    }
    require!(op, ir, op.vscale_min(ir) <= op.vscale_max(ir), "has 'vscale_min' above 'vscale_max'");
    choice(ir, *op, "type", &SIDES).map(drop)
}

fn maps(ir: &Ir, op: Compare) -> [AffineMap; 2] {
    [op.lhs_map(ir), op.rhs_map(ir)].map(|map| map.unwrap_or_else(|| AffineMap::identity(1)))
}

fn verify_compare(op: Compare, ir: &Ir) -> Result<(), Diagnostic> {
    let (maps, given) = (maps(ir, op), op.operand_count(ir));
    let has_map = op.lhs_map(ir).or(op.rhs_map(ir)).is_some();
    require!(op, ir, !(op.compose(ir) && has_map), "cannot have both 'compose' and a map");
    require!(op, ir, maps.iter().all(|map| map.result_count() == 1), "needs maps with one result");
    let wanted = maps[0].input_count() + maps[1].input_count();
    require!(op, ir, given == wanted, "expected {wanted} operands, but got {given}");
    choice(ir, *op, "cmp", &RELATIONS).map(drop)
}

struct Answer {
    to_arguments: bool,
    as_arith: bool,
}

impl Pass for Answer {
    fn run(&self, rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        let ops: Vec<_> = root.walk(rw).filter(|op| op.is::<ReifyBound>(rw) || op.is::<Compare>(rw)).collect();
        BoundsAnalysis::during(rw, |rw| {
            ops.into_iter().try_for_each(|op| match op.cast::<ReifyBound>(rw) {
                Some(probe) => self.reify(rw, probe),
                None => compare(rw, op.cast(rw).expect("it is one of the two probes")),
            })
        })
    }
}

impl Answer {
    fn reify(&self, rw: &mut Rewriter, op: ReifyBound) -> Result<(), Diagnostic> {
        let side = choice(rw, *op, "type", &SIDES)?;
        let bound = BoundsAnalysis::ask(rw, |bounds, ir| self.find(bounds, ir, op, side));
        rw.focus(op);
        // A step that an attribute blocks is no failure.
        let mut is_built = false;
        rw.step_on("reify_bound", *op, |rw| {
            let value = rw.attempt(|rw| self.build(rw, &bound?))?;
            is_built = true;
            Some(rw.replace(op, value))
        });
        if is_built { Ok(()) } else { Err(op.error(rw, "could not reify bound")) }
    }

    fn find(&self, bounds: &mut BoundsAnalysis, ir: &Ir, op: ReifyBound, side: BoundKind) -> Option<Formula> {
        let subject = op.dim(ir).map_or(Quantity::Value(op.var(ir)), |dim| Quantity::Size(op.var(ir), dim as usize));
        bounds.assume_vector_scale(Interval::new(op.vscale_min(ir), op.vscale_max(ir)));
        if op.scalable(ir) {
            return bounds.dependent_bound(ir, subject, side, &[Quantity::VectorScale]);
        }
        let is_argument = |value: Value| {
            let owner =
                value.defining_block(ir).filter(|block| block.is_entry(ir)).and_then(|block| block.parent_op(ir));
            owner.is_some_and(|owner| owner.interface::<dyn Function>(ir).is_some())
        };
        let is_input = |quantity: Quantity| match quantity.value() {
            Some(value) if !op.constant(ir) => quantity != subject && (!self.to_arguments || is_argument(value)),
            _ => false,
        };
        let closed = bounds.bound(ir, subject, side, &is_input)?;
        Some(if side == BoundKind::Upper { (closed + 1).simplified() } else { closed })
    }

    fn build(&self, rw: &mut Rewriter, bound: &Formula) -> Option<Value> {
        let scale = if bound.operands().contains(&Quantity::VectorScale) { Some(vector_scale(rw)?) } else { None };
        let applied = AppliedMap::of_formula(rw, bound, scale)?;
        Some(match applied.as_folded() {
            Some(folded) => arith::index_value(rw, folded),
            None if self.as_arith => applied.expand(rw)[0],
            None => applied.create_apply(rw),
        })
    }
}

/// The vector dialect builds on this crate, so its op is found by name.
fn vector_scale(rw: &mut Rewriter) -> Option<Value> {
    let mut state = OpState::new(rw.context().op_def("vector.vscale")?);
    state.result_types_mut().push(Type::index());
    Some(rw.create(&state).result(rw, 0))
}

fn compare(rw: &mut Rewriter, op: Compare) -> Result<(), Diagnostic> {
    let ([lhs_map, rhs_map], operands) = (maps(rw, op), op.operands(rw));
    let (lhs, rhs) = operands.split_at(lhs_map.input_count());
    let [lhs, rhs] =
        [(lhs_map, lhs), (rhs_map, rhs)].map(|(map, operands)| Formula::results_of(map, operands).remove(0));
    let relation = choice(rw, *op, "cmp", &RELATIONS)?;
    let answer = BoundsAnalysis::ask(rw, |bounds, ir| {
        bounds.assume_vector_scale(Interval::default());
        bounds.compare(ir, lhs, relation, rhs)
    });
    let is_delta = op.compose(rw) && relation == Relation::Equal;
    let [yes, no, unknown] =
        if is_delta { ["equal", "different", "could not determine equality"] } else { ["true", "false", "unknown"] };
    rw.emit(match answer {
        Some(holds) => Diagnostic::remark(op.location(rw), if holds { yes } else { no }),
        None => Diagnostic::error(op.location(rw), unknown),
    });
    Ok(())
}
