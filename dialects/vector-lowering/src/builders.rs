//! Short ways to create vector ops.

use terrace_dialects_base::{arith, ub};
use terrace_dialects_structured::vector::shape::{
    Dim, dims, part_type, rank_of, sizes, vector_or_element, vector_type,
};
use terrace_dialects_structured::vector::{self, CombiningKind, Mask, Transfer, TransferRead, TransferWrite};
use terrace_interfaces::fold_new;
use terrace_ir::{AffineMap, Attribute, InsertionPoint, Ir, List, Op, Rewriter, Rewritten, Type, Value};

/// A rewrite that would split a vector into more pieces than this does not apply.
const MAX_PIECES: i64 = 1 << 16;

/// How many positions there are in `dims`, if they are fixed and few enough to make an op for each.
pub fn piece_count(dims: &[Dim]) -> Option<i64> {
    let product = |count: i64, dim: &Dim| count.checked_mul(dim.size).filter(|_| !dim.is_scalable);
    dims.iter().try_fold(1, product).filter(|&count| count <= MAX_PIECES)
}

/// The size of the first dimension of `ty`, if [`piece_count`] allows it, and the rows that those are cut into in their turn.
pub fn row_count(ty: Type) -> Option<i64> {
    let dims = dims(ty);
    let outer: List<Dim> = dims.iter().rev().skip(1).map(|dim| Dim::fixed(dim.size)).collect();
    piece_count(&outer).and(piece_count(dims.get(..1)?))
}

/// The indices of the element at a row-major position in `shape`.
pub fn indices_at(shape: &[i64], mut position: i64) -> List<i64> {
    let mut indices = List::from_elem(0, shape.len());
    for (index, size) in indices.iter_mut().zip(shape).rev() {
        (*index, position) = (position % size, position / size);
    }
    indices
}

/// What the new op `op`, which has one result, folds to.
pub fn folded(rw: &mut Rewriter, op: impl Into<Op>) -> Value {
    fold_new(rw, op)[0]
}

/// A poison value.
pub fn poison(rw: &mut Rewriter, ty: Type) -> Value {
    ub::Poison::create(rw, ty).result(rw)
}

/// A constant that is `value` in every lane, or poison if `arith` has no constants of that type.
pub fn filled(rw: &mut Rewriter, ty: Type, value: i64) -> Value {
    match ty.element_or_self() {
        element if element.is_float() => arith::constant_float(rw, ty, value as f64),
        element if element.is_signless_integer() || element.is_index() => arith::constant_int(rw, ty, value),
        _ => poison(rw, ty),
    }
}

/// What lies at `position` in `source`.
pub fn extract(rw: &mut Rewriter, source: Value, position: &[i64]) -> Value {
    let ty = part_type(source.ty(rw), position.len());
    let op = vector::Extract::create(rw, ty, source, &[], position);
    folded(rw, op)
}

/// `dest` with `value` at `position`.
pub fn insert(rw: &mut Rewriter, value: Value, dest: Value, position: &[i64]) -> Value {
    vector::Insert::create(rw, value, dest, &[], position).result(rw)
}

/// `dest` with each of its first `count` rows replaced by what `row` makes.
pub fn stack(rw: &mut Rewriter, dest: Value, count: i64, mut row: impl FnMut(&mut Rewriter, i64) -> Value) -> Value {
    (0..count).fold(dest, |dest, at| {
        let value = row(rw, at);
        insert(rw, value, dest, &[at])
    })
}

/// `source` repeated to the type `ty`.
pub fn broadcast(rw: &mut Rewriter, source: Value, ty: Type) -> Value {
    if source.ty(rw) == ty { source } else { vector::Broadcast::create(rw, ty, source).vector(rw) }
}

/// The elements of `source` under other dimensions.
pub fn reshape(rw: &mut Rewriter, source: Value, dims: &[Dim]) -> Value {
    let ty = vector_type(dims, source.ty(rw).element_or_self());
    if source.ty(rw) == ty { source } else { vector::ShapeCast::create(rw, ty, source).result(rw) }
}

/// `source` with its dimension `order[i]` as the `i`th.
pub fn transpose(rw: &mut Rewriter, source: Value, order: &[usize]) -> Value {
    if order.is_sorted() {
        return source;
    }
    vector::Transpose::build(rw, source, &order.iter().map(|&dim| dim as i64).collect::<List<_>>())
}

/// The order that moves the dimension `dim` of `rank` to the front.
pub fn to_front(dim: usize, rank: usize) -> List<usize> {
    std::iter::once(dim).chain((0..rank).filter(|&other| other != dim)).collect()
}

/// The permutation that undoes `order`. For other distinct numbers: their positions from the least to the greatest.
pub fn inverse(order: &[usize]) -> List<usize> {
    let mut positions: List<usize> = (0..order.len()).collect();
    positions.sort_by_key(|&position| order[position]);
    positions
}

/// `source` repeated to the dimensions `target`, of which its own dimension `i` is `places[i]`.
pub fn spread(rw: &mut Rewriter, source: Value, places: &[usize], target: &[Dim]) -> Value {
    let added = (0..target.len()).filter(|dim| !places.contains(dim));
    let order: List<usize> = added.chain(places.iter().copied()).collect();
    let wide: List<Dim> = order.iter().map(|&dim| target[dim]).collect();
    let repeated = broadcast(rw, source, vector_type(&wide, source.ty(rw).element_or_self()));
    transpose(rw, repeated, &inverse(&order))
}

/// What lies at the index `at` of the dimension `dim` of `source`.
pub fn slice_along(rw: &mut Rewriter, source: Value, dim: usize, at: i64) -> Value {
    if dim == 0 {
        return extract(rw, source, &[at]);
    }
    let (ty, mut kept) = (source.ty(rw), dims(source.ty(rw)));
    kept.remove(dim);
    let start = filled(rw, vector_or_element(&kept, ty.element_or_self()), 0);
    stack(rw, start, sizes(ty)[0], |rw, row| {
        let part = extract(rw, source, &[row]);
        slice_along(rw, part, dim - 1, at)
    })
}

/// `dest` with `value` at the index `at` of its dimension `dim`.
pub fn insert_along(rw: &mut Rewriter, value: Value, dest: Value, dim: usize, at: i64) -> Value {
    if dim == 0 {
        return insert(rw, value, dest, &[at]);
    }
    (0..sizes(dest.ty(rw))[0]).fold(dest, |dest, row| {
        let (old, new) = (extract(rw, dest, &[row]), extract(rw, value, &[row]));
        let merged = insert_along(rw, new, old, dim - 1, at);
        insert(rw, merged, dest, &[row])
    })
}

/// Whether [`combine`] can merge values of the type `ty` by `kind`.
pub fn can_combine(kind: CombiningKind, ty: Type) -> bool {
    let element = ty.element_or_self();
    (!element.is_integer() || element.is_signless_integer()) && kind.on(element).is_some()
}

/// `value` merged into `acc`, in the lanes of `mask`. [`can_combine`] must hold.
pub fn combine(rw: &mut Rewriter, kind: CombiningKind, value: Value, acc: Value, mask: Option<Value>) -> Value {
    let state = kind.state(rw, value, acc).expect("the kind applies to the type");
    let merged = rw.create(&state).result(rw, 0);
    select(rw, mask, merged, acc)
}

/// `chosen` in the lanes of `mask`, and `other` in the rest.
pub fn select(rw: &mut Rewriter, mask: Option<Value>, chosen: Value, other: Value) -> Value {
    mask.map_or(chosen, |mask| arith::Select::create(rw, mask, chosen, other).result(rw))
}

/// Puts the new op `op` into a `vector.mask`, if there is a mask. Returns the outer op.
pub fn with_mask(rw: &mut Rewriter, op: impl Into<Op>, mask: Option<Value>) -> Op {
    let op = op.into();
    let Some(mask) = mask else { return op };
    let (types, results) = (op.result_types(rw), op.results(rw));
    let outer = Mask::create(rw, &types, mask, None);
    let body = InsertionPoint::End(rw.append_block(outer.mask_region(rw), &[]));
    rw.move_op(op, body);
    rw.at(body, |rw| vector::Yield::create(rw, &results));
    *outer
}

/// An op together with the `vector.mask` around it, if there is one.
#[derive(Clone, Copy)]
pub(crate) struct Masked {
    outer: Op,
    pub mask: Option<Value>,
}

impl Masked {
    /// Also moves the insertion point out of the mask, which has room for nothing else.
    pub fn enter(rw: &mut Rewriter, op: impl Into<Op>) -> Self {
        let op = op.into();
        let around = Mask::around(rw, op);
        let outer = around.map_or(op, Op::from);
        rw.position_before(outer);
        Self { outer, mask: around.map(|around| around.mask(rw)) }
    }

    pub fn replace(self, rw: &mut Rewriter, value: Value) -> Rewritten {
        rw.replace(self.outer, value)
    }
}

/// The parts of a transfer, other than its vector and its padding.
#[derive(Clone)]
pub struct Window {
    /// The buffer or tensor.
    pub base: Value,
    /// Where the box starts.
    pub indices: List<Value>,
    /// The permutation map.
    pub map: AffineMap,
    /// For each dimension of the vector, whether it is promised not to stick out.
    pub in_bounds: List<bool>,
    /// The transfer's own mask.
    pub mask: Option<Value>,
}

impl Window {
    /// That of `op`.
    pub fn of(ir: &Ir, op: Transfer) -> Self {
        let (base, indices, map) = (op.base(ir), op.indices(ir), op.permutation_map(ir));
        Self { base, indices, map, in_bounds: op.in_bounds_flags(ir), mask: op.mask(ir) }
    }

    /// One without a mask that starts at the first element of `base` and is promised to fit.
    pub fn at_origin(rw: &mut Rewriter, base: Value, map: AffineMap) -> Self {
        let rank = rank_of(rw, base);
        let indices = if rank == 0 { List::new() } else { List::from_elem(arith::constant_index(rw, 0), rank) };
        Self { base, indices, map, in_bounds: List::from_elem(true, map.result_count()), mask: None }
    }

    fn flags(&self) -> List<Attribute> {
        self.in_bounds.iter().copied().map(Attribute::bool).collect()
    }

    /// Creates a `transfer_read`.
    pub fn read(&self, rw: &mut Rewriter, ty: Type, padding: Value) -> TransferRead {
        TransferRead::create(rw, ty, self.base, &self.indices, padding, self.mask, self.map, &self.flags())
    }

    /// Creates a `transfer_write`.
    pub fn write(&self, rw: &mut Rewriter, vector: Value) -> TransferWrite {
        let result = Some(self.base.ty(rw)).filter(|ty| ty.is_tensor());
        TransferWrite::create(rw, result, vector, self.base, &self.indices, self.mask, self.map, &self.flags())
    }
}
