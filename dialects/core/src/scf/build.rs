//! Builders that take the bodies as closures.
//!
//! A closure starts with the insertion point at the end of its block. The builder adds the terminator, and leaves the
//! insertion point where it was.

use terrace_dialects_base::arith;
use terrace_interfaces::{Folded, LoopBounds};
use terrace_ir::{Block, InsertionPoint, List, OpState, Region, Rewriter, Type, TypedOp, Value};

use super::{Condition, For, Forall, If, InParallel, Parallel, Reduce, ReduceReturn, While, Yield};

pub(super) fn types_of(rw: &Rewriter, values: &[Value]) -> List<Type> {
    values.iter().map(|value| value.ty(rw)).collect()
}

/// Gives `region` a block with arguments of `types`, and runs `fill` in it.
fn fill_block<T>(
    rw: &mut Rewriter,
    region: Region,
    types: &[Type],
    fill: impl FnOnce(&mut Rewriter, &[Value]) -> T,
) -> T {
    let block = rw.append_block(region, types);
    let arguments = block.arguments(rw);
    rw.at(InsertionPoint::End(block), |rw| fill(rw, &arguments))
}

/// Like [`fill_block`], and ends the block with a yield of what `fill` returns.
fn fill_yielding(
    rw: &mut Rewriter,
    region: Region,
    types: &[Type],
    fill: impl FnOnce(&mut Rewriter, &[Value]) -> List<Value>,
) {
    fill_block(rw, region, types, |rw, arguments| {
        let yielded = fill(rw, arguments);
        Yield::create(rw, &yielded);
    });
}

/// A value for each of `indices`: constants are created at the insertion point.
pub(super) fn index_values(rw: &mut Rewriter, indices: impl IntoIterator<Item = Folded>) -> List<Value> {
    indices.into_iter().map(|index| arith::index_value(rw, index)).collect()
}

/// The lower bounds, the upper bounds and the steps, as values.
fn bound_values(rw: &mut Rewriter, bounds: &[LoopBounds]) -> [List<Value>; 3] {
    columns(bounds).map(|column| index_values(rw, column))
}

/// The lower bounds, the upper bounds and the steps.
pub(super) fn columns(bounds: &[LoopBounds]) -> [List<Folded>; 3] {
    let column = |part: fn(&LoopBounds) -> Folded| bounds.iter().map(part).collect();
    [column(|bounds| bounds.lower()), column(|bounds| bounds.upper()), column(|bounds| bounds.step())]
}

impl For {
    /// Creates a loop with signed bounds. `body` is given the induction variable and the carried values, and returns
    /// those for the next iteration.
    pub fn build(
        rw: &mut Rewriter,
        [lower, upper, step]: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Rewriter, Value, &[Value]) -> List<Value>,
    ) -> Self {
        let op = Self::create(rw, lower, upper, step, inits);
        let mut types = types_of(rw, inits);
        types.insert(0, lower.ty(rw));
        fill_yielding(rw, op.region(rw), &types, |rw, arguments| body(rw, arguments[0], &arguments[1..]));
        op
    }
}

/// Creates an `scf.for` for each of `bounds`, the first outermost, and returns the last carried values. `body` is given
/// the induction variables and the carried values, and returns those for the next iteration.
pub fn build_loop_nest(
    rw: &mut Rewriter,
    bounds: &[LoopBounds],
    inits: &[Value],
    body: impl FnOnce(&mut Rewriter, &[Value], &[Value]) -> List<Value>,
) -> List<Value> {
    let [lower, upper, step] = bound_values(rw, bounds);
    let (mut loops, mut counters, mut carried) = (List::<For>::new(), List::new(), List::from_slice(inits));
    let results = rw.at(rw.insertion_point(), |rw| {
        for dimension in 0..bounds.len() {
            let control = [lower[dimension], upper[dimension], step[dimension]];
            let op = For::build(rw, control, &carried, |_, _, carried| carried.into());
            rw.position_before(op.terminator(rw));
            counters.push(op.induction_variable(rw));
            carried = op.iter_args(rw);
            loops.push(op);
        }
        body(rw, &counters, &carried)
    });
    loops.iter().rev().fold(results, |yielded, op| {
        rw.set_operands(op.terminator(rw), &yielded);
        op.results(rw)
    })
}

impl If {
    /// Creates a conditional with results of `types`, which the two closures give.
    pub fn build(
        rw: &mut Rewriter,
        types: &[Type],
        condition: Value,
        then: impl FnOnce(&mut Rewriter) -> List<Value>,
        otherwise: impl FnOnce(&mut Rewriter) -> List<Value>,
    ) -> Self {
        let op = Self::create(rw, types, condition);
        fill_yielding(rw, op.then_region(rw), &[], |rw, _| then(rw));
        fill_yielding(rw, op.else_region(rw), &[], |rw, _| otherwise(rw));
        op
    }

    /// Creates a conditional without results and without an `else`.
    pub fn build_then(rw: &mut Rewriter, condition: Value, then: impl FnOnce(&mut Rewriter)) -> Self {
        let op = Self::create(rw, &[], condition);
        fill_yielding(rw, op.then_region(rw), &[], |rw, _| {
            then(rw);
            List::new()
        });
        op
    }
}

impl While {
    /// Creates a loop with results of `types`. `before` returns the condition and the values that it passes on;
    /// `after` is given those, and returns the next arguments of `before`.
    pub fn build(
        rw: &mut Rewriter,
        types: &[Type],
        inits: &[Value],
        before: impl FnOnce(&mut Rewriter, &[Value]) -> (Value, List<Value>),
        after: impl FnOnce(&mut Rewriter, &[Value]) -> List<Value>,
    ) -> Self {
        let op = Self::create(rw, types, inits);
        fill_block(rw, op.before(rw), &types_of(rw, inits), |rw, arguments| {
            let (condition, passed) = before(rw, arguments);
            Condition::create(rw, condition, &passed);
        });
        fill_yielding(rw, op.after(rw), types, after);
        op
    }
}

impl Parallel {
    /// Creates a loop without reductions. `body` is given the induction variables.
    pub fn build(rw: &mut Rewriter, bounds: &[LoopBounds], body: impl FnOnce(&mut Rewriter, &[Value])) -> Self {
        let op = Self::without_body(rw, bounds, &[]);
        fill_block(rw, op.region(rw), &vec![Type::index(); bounds.len()], |rw, counters| {
            body(rw, counters);
            Reduce::create(rw, &[]);
        });
        op
    }

    /// Creates a loop that reduces into `inits`. `body` returns what one point adds to each; `combine` is given the
    /// number of a reduction and two of its values.
    pub fn build_reducing(
        rw: &mut Rewriter,
        bounds: &[LoopBounds],
        inits: &[Value],
        body: impl FnOnce(&mut Rewriter, &[Value]) -> List<Value>,
        mut combine: impl FnMut(&mut Rewriter, usize, Value, Value) -> Value,
    ) -> Self {
        let op = Self::without_body(rw, bounds, inits);
        let reduce = fill_block(rw, op.region(rw), &vec![Type::index(); bounds.len()], |rw, counters| {
            let parts = body(rw, counters);
            Reduce::create(rw, &parts)
        });
        for (number, ty) in types_of(rw, inits).into_iter().enumerate() {
            let region = rw.add_region(reduce);
            fill_block(rw, region, &[ty, ty], |rw, pair| {
                let combined = combine(rw, number, pair[0], pair[1]);
                ReduceReturn::create(rw, combined);
            });
        }
        op
    }

    pub(super) fn without_body(rw: &mut Rewriter, bounds: &[LoopBounds], inits: &[Value]) -> Self {
        let [lower, upper, step] = bound_values(rw, bounds);
        Self::create(rw, &lower, &upper, &step, inits)
    }
}

impl Forall {
    /// Creates a loop whose terminator writes nothing yet. `body` is given the induction variables, the shared outputs
    /// and the block for the writes to them.
    pub fn build(
        rw: &mut Rewriter,
        bounds: &[LoopBounds],
        outputs: &[Value],
        body: impl FnOnce(&mut Rewriter, &[Value], &[Value], Block),
    ) -> Self {
        let mut state = Self::state_over(bounds, outputs);
        state.set_result_types(types_of(rw, outputs));
        state.regions_mut().push(rw.create_region());
        let op = Self::wrap(rw.create(&state));
        let types: List<Type> =
            std::iter::repeat_n(Type::index(), bounds.len()).chain(state.result_types().iter().copied()).collect();
        fill_block(rw, op.region(rw), &types, |rw, arguments| {
            let terminator = InParallel::build(rw);
            let (counters, shared) = arguments.split_at(bounds.len());
            rw.position_before(terminator);
            body(rw, counters, shared, terminator.body(rw));
        });
        op
    }

    /// The operands and properties of a loop over `bounds`.
    pub(super) fn state_over(bounds: &[LoopBounds], outputs: &[Value]) -> OpState {
        let [lower, upper, step] = columns(bounds).map(|column| Folded::split(&column));
        Self::state(&lower.1, &upper.1, &step.1, outputs, &lower.0, &upper.0, &step.0)
    }
}

impl InParallel {
    /// Creates a terminator that writes nothing yet.
    pub fn build(rw: &mut Rewriter) -> Self {
        let op = Self::create(rw);
        rw.append_block(op.region(rw), &[]);
        op
    }
}
