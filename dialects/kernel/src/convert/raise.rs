//! From loops of loads and stores to nests: one for each store, if running those one after another changes nothing.

use rustc_hash::FxHashSet;
use terrace_dialects_base::arith;
use terrace_dialects_core::{memref, scf};
use terrace_interfaces::{LoopBounds, is_pure};
use terrace_ir::{AffineExpr, Ir, List, Op, Rewriter, Trait, Value};
use terrace_nest::{Linear, Nest, Node, Sizes};

use super::body::Expression;
use super::structured::accumulation;
use crate::kernel::{self, Buffers, linear};
use crate::passes::{are_apart, can_write_beside};

/// A shorter loop is over before a kernel has started.
const FEWEST_POINTS: i64 = 256;
const MOST_STORES: usize = 32;

/// Replaces the outermost loops in `root` that can be. `distinct` has the functions whose arguments do not overlap.
pub fn raise_loops(rw: &mut Rewriter, root: Op, distinct: &[Op]) {
    for op in root.walk(rw).filter(|&op| counters(rw, op).is_some() && op.result_count(rw) == 0).collect::<Vec<_>>() {
        let mut buffers = Buffers::default();
        let Some(statements) = op.is_alive(rw).then(|| statements(rw, op, &mut buffers, distinct)).flatten() else {
            continue;
        };
        for statement in statements {
            rw.position_before(op);
            rw.set_current_location(statement.store.location(rw));
            kernel::Nest::build(rw, &statement.nest, &buffers, statement.store.memref(rw));
        }
        rw.erase(op);
    }
}

/// An induction variable that takes `count` values, `step` apart.
#[derive(Clone, Copy, PartialEq)]
struct Counter {
    value: Value,
    first: i64,
    step: i64,
    count: i64,
}

fn counters(ir: &Ir, op: Op) -> Option<List<Counter>> {
    let bounds = match op.cast::<scf::For>(ir) {
        Some(op) if !op.unsigned_cmp(ir) && op.induction_variable(ir).ty(ir).is_index() => {
            List::from_elem(op.bounds(ir), 1)
        }
        _ => op.cast::<scf::Parallel>(ir).filter(|op| op.result_count(ir) == 0)?.bounds(ir),
    };
    let counter = |(bounds, value): (&LoopBounds, Value)| {
        let [first, end, step] = bounds.parts().map(|bound| i32::try_from(bound.constant_int(ir)?).ok().map(i64::from));
        let (first, end, step) = (first?, end?, step?);
        (first < end && step > 0).then(|| Counter { value, first, step, count: (end - first + step - 1) / step })
    };
    bounds.iter().zip(op.region(ir, 0).arguments(ir)).map(counter).collect()
}

struct Access {
    buffer: Value,
    indices: Vec<Linear>,
}

/// A store, and all that gives its value.
struct Statement {
    store: memref::Store,
    /// Those of the loops around the store, outermost first.
    counters: Vec<Counter>,
    /// The store's last.
    accesses: Vec<Access>,
    nest: Nest,
}

fn statements(ir: &Ir, root: Op, buffers: &mut Buffers, distinct: &[Op]) -> Option<Vec<Statement>> {
    let mut stores = Vec::new();
    for op in root.walk(ir) {
        stores.extend(op.cast::<memref::Store>(ir));
        let is_plain =
            op.region_count(ir) == 0 && (op.is::<memref::Store>(ir) || op.is::<memref::Load>(ir) || is_pure(ir, op));
        let is_known = is_plain || counters(ir, op).is_some() || op.has_trait(ir, Trait::Terminator);
        (is_known && stores.len() <= MOST_STORES).then_some(())?;
    }
    let is_written = |buffer: Value| stores.iter().any(|store| !are_apart(ir, buffer, store.memref(ir), distinct));
    let statements =
        stores.iter().map(|&store| statement(ir, root, store, buffers, &is_written)).collect::<Option<Vec<_>>>()?;
    let is_alone_right = |one: &Statement| can_write_beside(ir, &one.nest, buffers, one.store.memref(ir), distinct);
    let can_follow = |(position, later): (usize, &Statement)| {
        statements[..position].iter().all(|earlier| {
            meet_in_one_iteration(ir, earlier, later, distinct) && meet_in_one_iteration(ir, later, earlier, distinct)
        })
    };
    let is_long = statements.iter().any(|one| one.nest.points() >= FEWEST_POINTS);
    (is_long && statements.iter().all(is_alone_right) && statements.iter().enumerate().all(can_follow))
        .then_some(statements)
}

/// Whether `other` accesses an element that `writer` writes only in the same iteration of the loops that they share.
fn meet_in_one_iteration(ir: &Ir, writer: &Statement, other: &Statement, distinct: &[Op]) -> bool {
    let written = writer.accesses.last().expect("a statement writes");
    let shared = writer.counters.iter().zip(&other.counters).take_while(|(a, b)| a == b).count();
    other.accesses.iter().filter(|access| !are_apart(ir, access.buffer, written.buffer, distinct)).all(|access| {
        let pins = |counter: usize, (a, b): (&Linear, &Linear)| {
            a.loops() == 1 << counter
                && b.loops() == 1 << counter
                && (a.offset, a.strides[counter]) == (b.offset, b.strides[counter])
        };
        let is_pinned = |counter: usize| {
            writer.counters[counter].count == 1
                || written.indices.iter().zip(&access.indices).any(|pair| pins(counter, pair))
        };
        shared == 0 || access.buffer == written.buffer && (0..shared).all(is_pinned)
    })
}

/// The loops, one directly in another, that carry one value from the start of `outermost` to its result.
fn carrying_loops(ir: &Ir, outermost: scf::For) -> Option<Vec<scf::For>> {
    let mut loops = vec![outermost];
    loop {
        let last = loops[loops.len() - 1];
        let (&[_, carried], body) = (&last.region(ir).arguments(ir)[..], last.region(ir).entry_block(ir)?) else {
            return None;
        };
        match body
            .last_op(ir)?
            .operand(ir, 0)
            .defined_by::<scf::For>(ir)
            .filter(|inner| inner.parent_block(ir) == Some(body))
        {
            Some(inner) if inner.init_args(ir)[..] == [carried] => loops.push(inner),
            _ => return Some(loops),
        }
    }
}

/// The ops in `root` that `store` needs, without the terminators of loops.
fn needed_ops(ir: &Ir, root: Op, store: Op) -> Option<FxHashSet<Op>> {
    let (mut needed, mut pending) = (FxHashSet::default(), vec![store]);
    while let Some(op) = pending.pop() {
        let yielded = op
            .cast::<scf::For>(ir)
            .and_then(|op| op.region(ir).entry_block(ir)?.last_op(ir))
            .map(|last| last.operands(ir));
        let producers =
            op.iter_operands(ir).chain(yielded.into_iter().flatten()).filter_map(|value| value.defining_op(ir));
        pending.extend(producers.filter(|&producer| root.contains(ir, producer) && needed.insert(producer)));
        (needed.len() <= Nest::MAX_NODES).then_some(())?;
    }
    Some(needed)
}

/// Whether `load` runs in the same iteration as `store`, and nothing is stored between them.
fn is_just_before(ir: &Ir, load: Op, store: Op) -> bool {
    let first = store.parent_block(ir).and_then(|block| block.ancestor_of(ir, load));
    let mut between = std::iter::successors(first, |op| op.next(ir)).take_while(|&op| op != store);
    first.is_some() && between.all(|op| !op.walk(ir).any(|inner| inner.is::<memref::Store>(ir)))
}

fn statement(
    ir: &Ir,
    root: Op,
    store: memref::Store,
    buffers: &mut Buffers,
    is_written: &dyn Fn(Value) -> bool,
) -> Option<Statement> {
    let mut around: Vec<Op> = store.ancestors(ir).take_while(|&op| op != root).chain([root]).collect();
    around.reverse();
    around.iter().all(|op| op.result_count(ir) == 0).then_some(())?;
    let needed = needed_ops(ir, root, *store)?;
    let mut beside = needed
        .iter()
        .filter_map(|op| op.cast::<scf::For>(ir))
        .filter(|op| op.parent_block(ir) == store.parent_block(ir));
    let carrying = beside.next().map_or(Some(Vec::new()), |outermost| carrying_loops(ir, outermost))?;
    let loops = around.iter().copied().chain(carrying.iter().map(|op| **op));
    let all: Vec<Counter> = loops.map(|op| counters(ir, op)).collect::<Option<Vec<_>>>()?.concat();
    let sizes: Sizes = all.iter().map(|counter| counter.count).collect();
    (beside.next().is_none() && kernel::Nest::allows_loops(&sizes)).then_some(())?;

    let (mut expression, mut accesses) = (Expression::new(ir, root, &sizes, buffers), Vec::new());
    for (counter, position) in all.iter().zip(0..) {
        let id = expression.counter(linear(AffineExpr::dim(position) * counter.step + counter.first, &sizes)?);
        expression.define(counter.value, id);
    }
    let access = |expression: &mut Expression, buffer: Value, indices: &[Value]| {
        let indices =
            indices.iter().map(|&index| expression.linear(AffineExpr::dim(0), 1, &[index])).collect::<Option<_>>()?;
        (!buffer.is_defined_inside(ir, root)).then_some(Access { buffer, indices })
    };
    let mut order = None;
    for op in root.post_order(ir).into_iter().filter(|op| needed.contains(op)) {
        if let Some(load) = op.cast::<memref::Load>(ir) {
            let read = access(&mut expression, load.memref(ir), &load.indices(ir))?;
            (!is_written(read.buffer) || is_just_before(ir, op, *store)).then_some(())?;
            expression.define_element(load.result(ir), read.buffer, &read.indices)?;
            accesses.push(read);
        } else if let [outermost, ..] = carrying[..]
            && *outermost == op
        {
            let body = carrying[carrying.len() - 1].region(ir).entry_block(ir)?;
            let next = body.last_op(ir)?.operand(ir, 0);
            let id = reduce(ir, &mut expression, next, body.argument(ir, 1), outermost.init_args(ir)[0])?;
            expression.define(op.result(ir, 0), id);
            order = Some(next);
        } else {
            expression.add(op);
        }
    }

    let written = access(&mut expression, store.memref(ir), &store.indices(ir))?;
    let (write, value, outer) =
        (expression.position(written.buffer, &written.indices)?, store.value(ir), all.len() - carrying.len());
    // A loop that comes back to the same element must accumulate in it.
    let (parallel, reducing): (Vec<usize>, Vec<usize>) =
        (0..all.len()).partition(|&counter| counter < outer && (write.strides[counter] != 0 || sizes[counter] == 1));
    let result = if parallel.len() < outer {
        let old = Node::Load(expression.buffers.number(written.buffer), write.clone());
        let mut operands = value.defining_op(ir).filter(|_| carrying.is_empty())?.iter_operands(ir);
        let total =
            operands.find(|&operand| expression.id(operand).is_some_and(|id| *expression.body.node(id) == old))?;
        let id = reduce(ir, &mut expression, value, total, total)?;
        let term = expression.body.cone(expression.body.node(id).operands()[1]);
        order = Some(value);
        term.into_iter().all(|id| expression.body.node(id).buffer() != old.buffer()).then_some(id)?
    } else {
        expression.id(value)?
    };
    let mut nest = Nest::new(sizes.clone(), sizes.len(), &expression.body, result, write)
        .reorder(&[&parallel[..], &reducing].concat());
    (nest.parallel, nest.is_ordered) = (parallel.len(), order.is_some_and(|step| needs_order(ir, step)));
    let is_injective =
        Linear { offset: 0, strides: nest.write.strides[..nest.parallel].into() }.is_injective(&nest.sizes);
    accesses.push(written);
    (is_injective && nest.body.nodes().len() <= Nest::MAX_NODES).then(|| Statement {
        store,
        counters: all[..outer].into(),
        accesses,
        nest: nest.simplified(),
    })
}

/// The node for what comes of `start`, if `next` follows from `total` at each step.
fn reduce(ir: &Ir, expression: &mut Expression, next: Value, total: Value, start: Value) -> Option<usize> {
    let (function, term) = accumulation(ir, next, total)?;
    let operands = [expression.id(start)?, expression.id(term)?];
    kernel::scalar(total.ty(ir)).map(|ty| expression.body.add(Node::Reduce(function, operands), ty))
}

/// Whether the op that gives `step` rounds, and has no flags that leave the order and the precision open.
fn needs_order(ir: &Ir, step: Value) -> bool {
    let op = step.defining_op(ir).expect("it accumulates");
    let flags = op
        .cast::<arith::AddF>(ir)
        .map(|op| op.fastmath(ir))
        .or_else(|| op.cast::<arith::MulF>(ir).map(|op| op.fastmath(ir)));
    flags.is_some_and(|flags| !flags.contains(arith::FastMathFlags::REASSOC | arith::FastMathFlags::CONTRACT))
}
