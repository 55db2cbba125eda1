//! What `transfer_read` and `transfer_write` have in common.

use std::ops::Deref;

use terrace_dialects_core::require;
use terrace_interfaces::{ConditionallySpeculatable, Effect, EffectKind, MemoryEffects, constant_int};
use terrace_ir::{AffineMap, Attribute, Ir, List, Op, Rewriter, Rewritten, Type, TypedOp, Value};
use terrace_irdl::Natives;

use super::shape::{Dim, dims, row_bits, sizes, vector_type};
use super::verify::Verdict;
use super::{Mask, TransferRead, TransferWrite};

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_transfer", verify_transfer);
    for name in [TransferRead::NAME, TransferWrite::NAME] {
        natives.model::<dyn MemoryEffects>(name, &OnBuffersOnly);
        natives.model::<dyn ConditionallySpeculatable>(name, &OnBuffersOnly);
    }
}

/// A `transfer_read` or a `transfer_write`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Transfer {
    /// From the base to a vector.
    Read(TransferRead),
    /// From a vector to the base.
    Write(TransferWrite),
}

impl Deref for Transfer {
    type Target = Op;

    fn deref(&self) -> &Op {
        match self {
            Self::Read(op) => op,
            Self::Write(op) => op,
        }
    }
}

macro_rules! shared_accessors {
    ($($(#[$doc:meta])* $name:ident -> $output:ty;)*) => {$(
        $(#[$doc])*
        pub fn $name(self, ir: &Ir) -> $output {
            match self {
                Self::Read(op) => op.$name(ir),
                Self::Write(op) => op.$name(ir),
            }
        }
    )*};
}

impl Transfer {
    /// `op`, if it is a transfer.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        op.cast(ir).map(Self::Read).or_else(|| op.cast(ir).map(Self::Write))
    }

    shared_accessors! {
        /// The buffer or tensor.
        base -> Value;
        /// Where the box starts.
        indices -> List<Value>;
        /// Its own mask, whose dimensions are in the order of the base.
        mask -> Option<Value>;
        /// For each dimension of the vector, the dimension of the base that it runs along, or 0 if it repeats.
        permutation_map -> AffineMap;
        /// For each dimension of the vector, whether it is promised not to stick out.
        in_bounds -> &'static [Attribute];
    }

    /// The vector that is read or written.
    pub fn vector(self, ir: &Ir) -> Value {
        match self {
            Self::Read(op) => op.vector(ir),
            Self::Write(op) => op.value_to_store(ir),
        }
    }

    /// The position of the base among the operands. The indices follow it.
    pub fn base_position(self) -> usize {
        usize::from(matches!(self, Self::Write(_)))
    }

    /// The permutation map as a list: `None` for a dimension that repeats.
    pub fn base_dims(self, ir: &Ir) -> List<Option<usize>> {
        self.permutation_map(ir).results().iter().map(|result| result.as_dim().map(|dim| dim as usize)).collect()
    }

    /// [`Self::in_bounds`] as truth values.
    pub fn in_bounds_flags(self, ir: &Ir) -> List<bool> {
        self.in_bounds(ir).iter().map(|flag| flag.as_bool() == Some(true)).collect()
    }

    /// Changes which dimensions are promised not to stick out.
    pub fn set_in_bounds(self, rw: &mut Rewriter, flags: &[bool]) -> Rewritten {
        let flags: List<_> = flags.iter().copied().map(Attribute::bool).collect();
        rw.set_attribute(*self, "in_bounds", Attribute::array(&flags))
    }

    /// Whether some dimension may stick out of the base.
    pub fn may_stick_out(self, ir: &Ir) -> bool {
        self.in_bounds_flags(ir).contains(&false)
    }

    /// Whether it has a mask of its own or a `vector.mask` around it.
    pub fn is_masked(self, ir: &Ir) -> bool {
        self.mask(ir).is_some() || Mask::around(ir, *self).is_some()
    }

    /// How far its box reaches in each dimension of the base.
    pub fn extents(self, ir: &Ir) -> List<Dim> {
        let mut extents = List::from_elem(Dim::UNIT, self.indices(ir).len());
        for (dim, lanes) in self.base_dims(ir).into_iter().zip(dims(self.vector(ir).ty(ir))) {
            dim.into_iter().for_each(|dim| extents[dim] = lanes);
        }
        extents
    }

    /// Whether its box is all of the base.
    pub fn covers_base(self, ir: &Ir) -> bool {
        let starts_at_zero = self.indices(ir).into_iter().all(|index| constant_int(ir, index) == Some(0));
        starts_at_zero && self.extents(ir) == dims(self.base(ir).ty(ir))
    }

    /// Whether each of its lanes has the indices of the same lane of `other`.
    pub fn has_box_of(self, ir: &Ir, other: Self) -> bool {
        let parts = |op: Self| (op.indices(ir), op.vector(ir).ty(ir), op.permutation_map(ir));
        parts(self) == parts(other)
    }

    /// The type that a mask for it has.
    pub fn mask_type(self, ir: &Ir) -> Type {
        mask_type(self.vector(ir).ty(ir), self.permutation_map(ir))
    }
}

/// The dimensions of `vector` that do not repeat, in the order of the base.
pub(super) fn mask_type(vector: Type, map: AffineMap) -> Type {
    let along = |(result, dim): (&terrace_ir::AffineExpr, Dim)| Some((result.as_dim()?, dim));
    let mut moving: List<_> = map.results().iter().zip(dims(vector)).filter_map(along).collect();
    moving.sort_by_key(|&(position, _)| position);
    let lanes: List<Dim> = moving.into_iter().map(|(_, dim)| dim).collect();
    vector_type(if lanes.is_empty() { &[Dim::UNIT] } else { &lanes }, Type::i1())
}

/// How many leading dimensions of `vector` are transferred: the others are those of the elements of `base`.
pub(super) fn transfer_rank(base: Type, vector: Type) -> Option<usize> {
    sizes(vector).len().checked_sub(sizes(base.element_or_self()).len())
}

fn verify_transfer(op: Op, ir: &Ir) -> Verdict {
    let Some(transfer) = Transfer::of(ir, op) else { return Ok(()) };
    let (base, vector, map) = (transfer.base(ir).ty(ir), transfer.vector(ir).ty(ir), transfer.permutation_map(ir));
    let (element, is_read) = (base.element_or_self(), matches!(transfer, Transfer::Read(_)));
    require!(op, ir, op.attribute(ir, "masked").is_none(), "takes 'in_bounds', not 'masked'");
    let is_whole = row_bits(vector).zip(row_bits(element)).is_none_or(|(row, one)| one != 0 && row % one == 0);
    require!(op, ir, is_whole, "needs each row of '{vector}' to be a whole number of '{element}'");
    require!(op, ir, !is_read || !element.is_complex(), "cannot read elements of the type '{element}'");
    let fits = map.symbol_count() == 0
        && map.input_count() == sizes(base).len()
        && Some(map.result_count()) == transfer_rank(base, vector);
    require!(op, ir, fits, "cannot map '{base}' to '{vector}' by {map}");
    let mut along: List<_> =
        map.results().iter().filter(|result| !is_read || result.as_constant() != Some(0)).collect();
    along.sort_by_key(|result| result.as_dim());
    let is_distinct =
        along.iter().all(|result| result.as_dim().is_some()) && along.windows(2).all(|two| two[0] != two[1]);
    let allowed = if is_read { "distinct dimensions or 0" } else { "distinct dimensions" };
    require!(op, ir, is_distinct, "needs a permutation map that gives {allowed}, but has {map}");
    let flags = transfer.in_bounds(ir).len();
    require!(op, ir, flags == map.result_count(), "has {flags} 'in_bounds' flags for the map {map}");
    if let Some(mask) = transfer.mask(ir).map(|mask| mask.ty(ir)) {
        let expected = transfer.mask_type(ir);
        require!(op, ir, !element.is_vector(), "cannot have a mask, since the elements of '{base}' are vectors");
        require!(op, ir, mask == expected, "needs a mask of the type '{expected}', but has '{mask}'");
    }
    let gives_base = op.result_types(ir).into_iter().eq(base.is_tensor().then_some(base));
    require!(op, ir, is_read || gives_base, "must give the tensor that it writes to, and nothing for a buffer");
    Ok(())
}

/// A transfer on a tensor is pure.
struct OnBuffersOnly;

impl MemoryEffects for OnBuffersOnly {
    fn effects(&self, ir: &Ir, op: Op) -> List<Effect> {
        let kind = if op.is::<TransferRead>(ir) { EffectKind::Read } else { EffectKind::Write };
        let buffer = Transfer::of(ir, op).map(|transfer| transfer.base(ir)).filter(|base| base.ty(ir).is_memref());
        buffer.map(|buffer| Effect::new(kind, buffer)).into_iter().collect()
    }
}

impl ConditionallySpeculatable for OnBuffersOnly {
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool {
        self.effects(ir, op).is_empty()
    }
}
