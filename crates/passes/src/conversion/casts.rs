//! The casts that stand between converted values and the others.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use terrace_ir::{Diagnostic, InsertionPoint, Ir, List, Op, OpDef, OpState, Rewriter, Type, Value, ValueOwner};

use super::TypeConverter;
use super::types::{Direction, have_types};
use crate::reconcile_unrealized_casts;

const CAST: &str = "builtin.unrealized_conversion_cast";

pub(crate) fn is_conversion_cast(ir: &Ir, op: Op) -> bool {
    op.name(ir) == CAST
}

/// The casts that one conversion has made. Those of a pattern that was undone are no longer alive.
pub(super) struct Casts {
    def: &'static OpDef,
    made: IndexMap<Op, Direction, FxBuildHasher>,
    to_target: FxHashMap<Value, Op>,
}

impl Casts {
    pub fn new(ir: &Ir, root: Op) -> Result<Self, Diagnostic> {
        let missing = || root.error(ir, "cannot be converted without the builtin dialect");
        let def = ir.context().op_def(CAST).ok_or_else(missing)?;
        Ok(Self { def, made: IndexMap::default(), to_target: FxHashMap::default() })
    }

    pub fn contains(&self, op: Op) -> bool {
        self.made.contains_key(&op)
    }

    fn create(&mut self, rw: &mut Rewriter, direction: Direction, inputs: &[Value], types: &[Type]) -> Op {
        let mut state = OpState::new(self.def);
        state.set_operands(inputs.into());
        state.set_result_types(types.into());
        let cast = rw.create(&state);
        self.made.insert(cast, direction);
        cast
    }

    /// A value of the original type `ty` that `parts` stand for. If it takes a cast, that goes to the insertion point.
    pub fn as_source(&mut self, rw: &mut Rewriter, parts: &[Value], ty: Type) -> Value {
        match parts {
            &[only] if only.ty(rw) == ty => only,
            _ => self.create(rw, Direction::ToSource, parts, &[ty]).result(rw, 0),
        }
    }

    /// The values of `types` that stand for `value`, for use at the insertion point.
    pub fn as_target(&mut self, rw: &mut Rewriter, value: Value, types: &[Type]) -> List<Value> {
        if types.is_empty() {
            return List::new();
        }
        if types == [value.ty(rw)] {
            return List::from_slice(&[value]);
        }
        let source_cast = value.defining_op(rw).filter(|op| self.made.get(op) == Some(&Direction::ToSource));
        if let Some(parts) = source_cast.map(|cast| cast.operands(rw)).filter(|parts| have_types(rw, parts, types)) {
            return parts;
        }
        if let Some(known) = self.to_target.get(&value).filter(|cast| cast.is_alive(rw) && cast.operand(rw, 0) == value)
        {
            return known.results(rw);
        }
        let point = match value.owner(rw) {
            ValueOwner::Block(block) => Some(InsertionPoint::start(rw, block)),
            ValueOwner::Op(op) => op.next(rw).map(InsertionPoint::Before),
        };
        let cast = rw.at(point.or(rw.insertion_point()), |rw| self.create(rw, Direction::ToTarget, &[value], types));
        self.to_target.extend(point.map(|_| (value, cast)));
        cast.results(rw)
    }

    /// Erases the casts that cancel out or are unused, and materializes the others. Returns those that remain.
    pub fn resolve(&self, rw: &mut Rewriter, types: &TypeConverter) -> Vec<Op> {
        let alive: Vec<Op> = self.made.keys().copied().filter(|cast| cast.is_alive(rw)).collect();
        let mut remaining = reconcile_unrealized_casts(rw, &alive);
        remaining.retain(|&cast| {
            rw.focus(cast);
            let (inputs, wanted) = (cast.operands(rw), cast.result_types(rw));
            let materialized = rw.step_on("materialize", cast, |rw| {
                let values = types.materialize(rw, self.made[&cast], &inputs, &wanted)?;
                Some(rw.replace(cast, values))
            });
            materialized.is_none()
        });
        remaining
    }
}
