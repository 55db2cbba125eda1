//! Transfers as loops over smaller transfers, or over elements.

use terrace_dialects_base::arith::{self, CmpIPredicate};
use terrace_dialects_core::shaped::dim_size;
use terrace_dialects_core::{affine, memref, scf};
use terrace_dialects_structured::vector::shape::{Dim, dims, part_type, rank_of, sizes};
use terrace_dialects_structured::vector::{self, Transfer, TypeCast};
use terrace_interfaces::{Folded, PatternSet};
use terrace_ir::{AffineExpr, AffineMap, InsertionPoint, List, Op, Rewriter, Rewritten, Trait, Type, Value};

use super::{add_for_transfers, has_contiguous_rows, moves_elements};
use crate::builders::{Window, broadcast, extract, insert, row_count, to_front, transpose};
use crate::masks::both;

/// The settings of [`add_transfer_loop_patterns`].
#[derive(Clone, Copy, Debug)]
pub struct LoopOptions {
    /// Transfers of at most this many dimensions are not split.
    pub target_rank: usize,
    /// Whether each row gets a transfer of its own, rather than a step of a loop through a buffer on the stack.
    pub unrolls: bool,
    /// Whether transfers on tensors are split too.
    pub lowers_tensors: bool,
}

/// Adds the patterns that split transfers along their first dimension, and that move a row which is not contiguous in
/// its buffer one element at a time.
pub fn add_transfer_loop_patterns(patterns: &mut PatternSet, options: LoopOptions) {
    add_for_transfers(patterns, "transfer_by_rows", move |op, rw| transfer_by_rows(op, rw, options));
    if options.target_rank <= 1 {
        add_for_transfers(patterns, "transfer_by_elements", transfer_by_elements);
    }
}

/// The number of lanes of `dim`.
pub(crate) fn lane_count(rw: &mut Rewriter, dim: Dim) -> Value {
    let size = arith::constant_index(rw, dim.size);
    if !dim.is_scalable {
        return size;
    }
    let scale = vector::VectorScale::create(rw).res(rw);
    arith::MulI::create(rw, scale, size).result(rw)
}

/// A loop over the lanes of `dim`. Returns the last carried values.
pub(crate) fn for_each_lane(
    rw: &mut Rewriter,
    dim: Dim,
    inits: &[Value],
    body: impl FnOnce(&mut Rewriter, Value, &[Value]) -> List<Value>,
) -> List<Value> {
    let bounds = [arith::constant_index(rw, 0), lane_count(rw, dim), arith::constant_index(rw, 1)];
    Op::from(scf::For::build(rw, bounds, inits, body)).results(rw)
}

/// What `then` gives if `condition` holds or is missing, and `otherwise` if not.
fn guarded(
    rw: &mut Rewriter,
    condition: Option<Value>,
    otherwise: &[Value],
    then: impl FnOnce(&mut Rewriter) -> List<Value>,
) -> List<Value> {
    let Some(condition) = condition else { return then(rw) };
    if otherwise.is_empty() {
        scf::If::build_then(rw, condition, |rw| drop(then(rw)));
        return List::new();
    }
    let types: List<Type> = otherwise.iter().map(|value| value.ty(rw)).collect();
    Op::from(scf::If::build(rw, &types, condition, then, |_| otherwise.into())).results(rw)
}

/// The part of `whole` at the index `at` of the first dimension of its vector, without a mask, and the condition for
/// that to be in bounds.
fn row_window(rw: &mut Rewriter, whole: &Window, at: Folded) -> (Window, Option<Value>) {
    let map = whole.map.slice(1..whole.map.result_count());
    let mut row = Window { map, in_bounds: whole.in_bounds[1..].into(), mask: None, ..whole.clone() };
    let Some(dim) = whole.map.results()[0].as_dim().map(|dim| dim as usize) else { return (row, None) };
    let sum = AffineMap::new(2, 0, &[AffineExpr::dim(0) + AffineExpr::dim(1)]);
    let index = affine::folded_apply(rw, sum, &[whole.indices[dim].into(), at]);
    row.indices[dim] = arith::index_value(rw, index);
    let is_inside = (!whole.in_bounds[0]).then(|| {
        let size = dim_size(rw, whole.base, dim);
        let size = arith::index_value(rw, size);
        arith::CmpI::create(rw, size, row.indices[dim], CmpIPredicate::Sgt).result(rw)
    });
    (row, is_inside)
}

/// A buffer for one vector, allocated outside the sequential loops around `op`, and a view of it as a list of rows.
fn stack_buffer(rw: &mut Rewriter, op: Op, ty: Type) -> (Value, Value) {
    let is_passed =
        |op: Op| op.is::<scf::For>(rw) || op.is::<affine::For>(rw) || op.is::<scf::If>(rw) || op.is::<affine::If>(rw);
    let is_last = |op: &Op| op.parent_op(rw).is_none_or(|parent| !is_passed(parent));
    let outermost = op.self_and_ancestors(rw).find(is_last).unwrap_or(op);
    let is_scope = outermost.parent_op(rw).is_some_and(|parent| parent.has_trait(rw, Trait::AutomaticAllocationScope));
    let entry = outermost.parent_region(rw).and_then(|region| region.entry_block(rw)).filter(|_| is_scope);
    let point = entry.map_or(InsertionPoint::Before(outermost), |entry| InsertionPoint::start(rw, entry));
    let whole = rw.at(point, |rw| memref::Alloca::create(rw, Type::memref(&[], ty), &[], &[]).memref(rw));
    (whole, TypeCast::create(rw, Type::memref(&sizes(ty)[..1], part_type(ty, 1)), whole).result(rw))
}

/// The rows of a vector, in a form that a constant or, in a loop, a variable can index.
#[derive(Clone, Copy)]
struct Rows(Value);

impl Rows {
    fn of(rw: &mut Rewriter, op: Op, vector: Value, in_loop: bool) -> Self {
        if !in_loop || rank_of(rw, vector) == 1 {
            return Self(vector);
        }
        let (whole, rows) = stack_buffer(rw, op, vector.ty(rw));
        memref::Store::create(rw, vector, whole, &[]);
        Self(rows)
    }

    fn at(self, rw: &mut Rewriter, at: Folded) -> Value {
        match at {
            Folded::Value(at) if self.0.ty(rw).is_memref() => memref::Load::create(rw, self.0, &[at]).result(rw),
            _ => vector::Extract::build(rw, self.0, &[at]),
        }
    }
}

/// The steps of a transfer along the first dimension of its vector.
struct Steps {
    whole: Window,
    /// The mask with that dimension first, unless it is the same for all steps.
    masks: Option<Rows>,
}

impl Steps {
    fn new(rw: &mut Rewriter, op: Transfer, in_loop: bool) -> Self {
        let (whole, along) = (Window::of(rw, op), op.base_dims(rw));
        let masks = whole.mask.filter(|_| along[0].is_some()).map(|mask| {
            let place = along.iter().filter(|dim| dim.is_some() && **dim < along[0]).count();
            let mask = transpose(rw, mask, &to_front(place, rank_of(rw, mask)));
            Rows::of(rw, *op, mask, in_loop)
        });
        Self { whole, masks }
    }

    /// The window of one step, and the condition for it to happen.
    fn at(&self, rw: &mut Rewriter, at: Folded) -> (Window, Option<Value>) {
        let (mut row, is_inside) = row_window(rw, &self.whole, at);
        match self.masks.map(|masks| masks.at(rw, at)).or(self.whole.mask) {
            Some(flag) if !flag.ty(rw).is_vector() => return (row, Some(both(rw, flag, is_inside))),
            mask => row.mask = mask,
        }
        (row, is_inside)
    }
}

fn transfer_by_rows(op: Transfer, rw: &mut Rewriter, options: LoopOptions) -> Option<Rewritten> {
    let (ty, base) = (op.vector(rw).ty(rw), op.base(rw));
    let is_wanted = sizes(ty).len() > options.target_rank.max(1) && (options.lowers_tensors || base.ty(rw).is_memref());
    (is_wanted && moves_elements(rw, op) && !dims(ty)[0].is_scalable).then_some(())?;
    let count = if options.unrolls { Some(row_count(ty)?) } else { None };
    let steps = Steps::new(rw, op, count.is_none());
    let results = match op {
        Transfer::Read(read) => List::from_elem(read_rows(rw, read, &steps, count), 1),
        Transfer::Write(_) => {
            let rows = Rows::of(rw, *op, op.vector(rw), count.is_none());
            let write_row = |rw: &mut Rewriter, at: Folded, tensor: &[Value]| {
                let (mut window, condition) = steps.at(rw, at);
                window.base = tensor.first().copied().unwrap_or(base);
                guarded(rw, condition, tensor, |rw| {
                    let row = rows.at(rw, at);
                    Op::from(window.write(rw, row)).results(rw)
                })
            };
            let tensor: List<Value> = Some(base).filter(|base| base.ty(rw).is_tensor()).into_iter().collect();
            match count {
                Some(count) => (0..count).fold(tensor, |tensor, at| write_row(rw, Folded::index(at), &tensor)),
                None => for_each_lane(rw, dims(ty)[0], &tensor, |rw, at, tensor| write_row(rw, at.into(), tensor)),
            }
        }
    };
    Some(rw.replace(*op, &results))
}

/// Reads `count` rows one by one, or all in a loop.
fn read_rows(rw: &mut Rewriter, op: vector::TransferRead, steps: &Steps, count: Option<i64>) -> Value {
    let (ty, padding) = (op.vector(rw).ty(rw), op.padding(rw));
    let read_row = |rw: &mut Rewriter, window: &Window| window.read(rw, part_type(ty, 1), padding).vector(rw);
    if let Some(count) = count {
        let start = broadcast(rw, padding, ty);
        return (0..count).fold(start, |vector, at| {
            let (window, condition) = steps.at(rw, Folded::index(at));
            guarded(rw, condition, &[vector], |rw| {
                let row = read_row(rw, &window);
                List::from_elem(insert(rw, row, vector, &[at]), 1)
            })[0]
        });
    }
    let (whole, rows) = stack_buffer(rw, *op, ty);
    let outside = broadcast(rw, padding, part_type(ty, 1));
    for_each_lane(rw, dims(ty)[0], &[], |rw, at, _| {
        let (window, condition) = steps.at(rw, at.into());
        let row = guarded(rw, condition, &[outside], |rw| List::from_elem(read_row(rw, &window), 1))[0];
        memref::Store::create(rw, row, rows, &[at]);
        List::new()
    });
    memref::Load::create(rw, whole, &[]).result(rw)
}

/// Moves a row that no load or store can move, or a single lane under a mask.
fn transfer_by_elements(op: Transfer, rw: &mut Rewriter) -> Option<Rewritten> {
    let (whole, vector) = (Window::of(rw, op), op.vector(rw));
    let (ty, base) = (vector.ty(rw), whole.base);
    let is_accessible = whole.map.is_minor_identity() && has_contiguous_rows(base.ty(rw));
    let is_wanted = match sizes(ty) {
        [] => whole.mask.is_some() || !is_accessible,
        [_] => !is_accessible,
        _ => false,
    };
    (is_wanted && base.ty(rw).is_memref() && moves_elements(rw, op)).then_some(())?;
    let start: List<Value> = match op {
        Transfer::Read(read) => List::from_elem(broadcast(rw, read.padding(rw), ty), 1),
        Transfer::Write(_) => List::new(),
    };
    let move_lane = |rw: &mut Rewriter, lane: &[Folded], carried: &[Value]| {
        let (window, is_inside) = lane.first().map_or((whole.clone(), None), |&at| row_window(rw, &whole, at));
        let is_moving = op.base_dims(rw).iter().any(Option::is_some);
        let flag = whole
            .mask
            .map(|mask| if is_moving { vector::Extract::build(rw, mask, lane) } else { extract(rw, mask, &[0]) });
        let condition = flag.map(|flag| both(rw, flag, is_inside)).or(is_inside);
        guarded(rw, condition, carried, |rw| {
            let Some(&dest) = carried.first() else {
                let element = vector::Extract::build(rw, vector, lane);
                memref::Store::create(rw, element, base, &window.indices);
                return List::new();
            };
            let (element, (statics, values)) = (memref::Load::create(rw, base, &window.indices), Folded::split(lane));
            List::from_elem(vector::Insert::create(rw, element.result(rw), dest, &values, &statics).result(rw), 1)
        })
    };
    let results = match dims(ty).first() {
        Some(&dim) => for_each_lane(rw, dim, &start, |rw, at, carried| move_lane(rw, &[at.into()], carried)),
        None => move_lane(rw, &[], &start),
    };
    Some(rw.replace(*op, &results))
}
