//! The tiled layouts of `linalg.pack` and `linalg.unpack`.

use std::ops::Deref;

use terrace_dialects_core::{affine, shaped, tensor};
use terrace_interfaces::Folded;
use terrace_ir::{AffineExpr, Attribute, DYNAMIC, Ir, List, Op, OpState, Rewriter, TypedOp, Value};

use super::permutation::{inverse, numbers, pick, positions};
use super::{Pack, UnPack};

/// Which dimensions of a plain tensor are cut into tiles of which sizes, and the order of the outer dimensions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Packing {
    tiled_dims: List<usize>,
    tiles: List<Folded>,
    outer_order: List<usize>,
}

impl Packing {
    /// An empty `outer_order` leaves the outer dimensions as they are.
    pub fn new(tiled_dims: &[usize], tiles: &[Folded], outer_order: &[usize]) -> Self {
        Self { tiled_dims: tiled_dims.into(), tiles: tiles.into(), outer_order: outer_order.into() }
    }

    /// The dimension that each tile size applies to.
    pub fn tiled_dims(&self) -> &[usize] {
        &self.tiled_dims
    }

    /// The sizes of a tile.
    pub fn tiles(&self) -> &[Folded] {
        &self.tiles
    }

    /// The size of the tiles that a plain dimension is cut into, if it is.
    pub fn tile_of(&self, dimension: usize) -> Option<Folded> {
        self.tiled_dims.iter().position(|&tiled| tiled == dimension).map(|position| self.tiles[position])
    }

    /// The order of the outer dimensions as it is written, which may be empty.
    pub fn written_outer_order(&self) -> &[usize] {
        &self.outer_order
    }

    /// For each outer dimension of the packed form of a tensor of `rank`, the plain dimension that it stands for.
    pub fn outer_order(&self, rank: usize) -> List<usize> {
        if self.outer_order.is_empty() { (0..rank).collect() } else { self.outer_order.clone() }
    }

    /// Of one item for each dimension of the packed form, those of the outer dimensions, in the plain order.
    pub fn outer_items<T: Clone>(&self, packed: &[T]) -> List<T> {
        pick(packed, &inverse(&self.outer_order(packed.len() - self.tiles.len())))
    }

    /// The shape of the packed form of a tensor of shape `plain`.
    pub fn packed_shape(&self, plain: &[i64]) -> List<i64> {
        let (mut outer, tiles) = (List::from_slice(plain), shaped::static_sizes(&self.tiles));
        for (&dimension, &tile) in self.tiled_dims.iter().zip(&tiles) {
            let is_known = outer[dimension] != DYNAMIC && tile > 0;
            outer[dimension] = if is_known { (outer[dimension] as u64).div_ceil(tile as u64) as i64 } else { DYNAMIC };
        }
        pick(&outer, &self.outer_order(plain.len())).into_iter().chain(tiles).collect()
    }

    /// The sizes of the packed form of a tensor of sizes `plain`.
    pub fn packed_sizes(&self, rw: &mut Rewriter, plain: &[Folded]) -> List<Folded> {
        let (mut outer, count) = (List::from_slice(plain), AffineExpr::symbol(0).ceil_div(AffineExpr::symbol(1)));
        for (&dimension, &tile) in self.tiled_dims.iter().zip(&self.tiles) {
            outer[dimension] = affine::folded_expr(rw, count, &[outer[dimension], tile]);
        }
        pick(&outer, &self.outer_order(plain.len())).into_iter().chain(self.tiles.iter().copied()).collect()
    }

    /// Whether the last tile in some dimension is known to be partial.
    pub fn needs_padding(&self, ir: &Ir, plain: &[i64], packed: &[i64]) -> bool {
        let counts = self.outer_items(packed);
        self.tiled_dims.iter().zip(&self.tiles).any(|(&dimension, tile)| {
            let divisor = tile.constant_int(ir).unwrap_or(counts[dimension]);
            plain[dimension] != DYNAMIC && divisor > 0 && plain[dimension] % divisor != 0
        })
    }

    fn finish(&self, rw: &mut Rewriter, mut state: OpState) -> Op {
        if !self.outer_order.is_empty() {
            state.set_attribute("outer_dims_perm", Attribute::i64_array(&numbers(&self.outer_order)));
        }
        state.set_result_types(List::from_slice(&[state.operands()[1].ty(rw)]));
        rw.create(&state)
    }
}

impl Pack {
    /// Creates one that writes `source` into `dest`.
    pub fn build(rw: &mut Rewriter, source: Value, dest: Value, packing: &Packing, padding: Option<Value>) -> Self {
        let (statics, values) = Folded::split(&packing.tiles);
        let state = Self::state(source, dest, padding, &values, &numbers(&packing.tiled_dims), &statics);
        Self::wrap(packing.finish(rw, state))
    }

    /// Creates an empty tensor to pack `source` into.
    pub fn empty_dest(rw: &mut Rewriter, source: Value, packing: &Packing) -> Value {
        let plain = shaped::mixed_sizes(rw, source);
        let (sizes, element) = (packing.packed_sizes(rw, &plain), source.ty(rw).element_or_self());
        tensor::Empty::build(rw, &sizes, element).result(rw)
    }
}

impl UnPack {
    /// Creates one that writes `source` into `dest`.
    pub fn build(rw: &mut Rewriter, source: Value, dest: Value, packing: &Packing) -> Self {
        let (statics, values) = Folded::split(&packing.tiles);
        Self::wrap(packing.finish(rw, Self::state(source, dest, &values, &numbers(&packing.tiled_dims), &statics)))
    }
}

/// A `linalg.pack` or a `linalg.unpack`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Relayout(Op);

impl Deref for Relayout {
    type Target = Op;

    fn deref(&self) -> &Op {
        &self.0
    }
}

impl From<Pack> for Relayout {
    fn from(op: Pack) -> Self {
        Self(*op)
    }
}

impl From<UnPack> for Relayout {
    fn from(op: UnPack) -> Self {
        Self(*op)
    }
}

impl Relayout {
    /// `op`, if it is one of the two.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        (op.is::<Pack>(ir) || op.is::<UnPack>(ir)).then_some(Self(op))
    }

    /// The operand without tiles.
    pub fn plain(self, ir: &Ir) -> Value {
        self.operand(ir, usize::from(self.is::<UnPack>(ir)))
    }

    /// The operand with tiles.
    pub fn packed(self, ir: &Ir) -> Value {
        self.operand(ir, usize::from(self.is::<Pack>(ir)))
    }

    /// What fills partial tiles.
    pub fn padding_value(self, ir: &Ir) -> Option<Value> {
        self.cast::<Pack>(ir)?.padding_value(ir)
    }

    /// The layout of the packed operand.
    pub fn packing(self, ir: &Ir) -> Packing {
        let values = self.operand_group(ir, self.def(ir).operands().len() - 1);
        Packing {
            tiled_dims: positions(self.list(ir, "inner_dims_pos")),
            tiles: Folded::merge(self.list(ir, "static_inner_tiles"), &values),
            outer_order: positions(self.list(ir, "outer_dims_perm")),
        }
    }

    /// Creates an op of the same kind, with the same padding and discardable attributes.
    pub fn rebuild(self, rw: &mut Rewriter, source: Value, dest: Value, packing: &Packing) -> Self {
        let new: Self = match self.is::<Pack>(rw) {
            true => Pack::build(rw, source, dest, packing, self.padding_value(rw)).into(),
            false => UnPack::build(rw, source, dest, packing).into(),
        };
        if let Some(attributes) = self.discardable_if_any(rw) {
            rw.set_discardable(*new, attributes);
        }
        new
    }

    pub(crate) fn list(self, ir: &Ir, name: &str) -> &'static [i64] {
        self.attribute(ir, name).and_then(Attribute::as_i64_array).unwrap_or_default()
    }
}
