//! Where each op keeps its maps and their operands.

use terrace_ir::{AffineMap, Attribute, IntegerSet, Ir, List, Op, OpState, Rewriter, Rewritten, Value};

use super::{
    AppliedMap, Apply, DmaStart, DmaWait, For, If, Load, Max, Min, Parallel, Prefetch, Store, VectorLoad, VectorStore,
};

impl Apply {
    /// The map with its operands.
    pub fn applied(self, ir: &Ir) -> AppliedMap {
        AppliedMap::new(self.map(ir), &self.operands(ir))
    }
}

impl If {
    /// The left sides of the constraints, with their operands.
    pub fn constraints(self, ir: &Ir) -> AppliedMap {
        AppliedMap::new(self.condition(ir).as_map(), &self.operands(ir))
    }

    /// Sets the constraints, of which those marked in `equalities` must be zero and the others at least zero.
    pub fn set_constraints(self, rw: &mut Rewriter, constraints: &AppliedMap, equalities: &[bool]) -> Rewritten {
        self.set_condition(rw, IntegerSet::from_map(constraints.map(), equalities));
        rw.set_operands(self, constraints.operands())
    }
}

/// An affine load or store, of an element or of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Access {
    op: Op,
    is_write: bool,
}

impl Access {
    /// `op`, if it is one.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let is_write = op.is::<Store>(ir) || op.is::<VectorStore>(ir);
        (is_write || op.is::<Load>(ir) || op.is::<VectorLoad>(ir)).then_some(Self { op, is_write })
    }

    /// The op.
    pub fn op(self) -> Op {
        self.op
    }

    /// Whether it stores.
    pub fn is_write(self) -> bool {
        self.is_write
    }

    /// Whether it moves several elements of the buffer.
    pub fn is_vector(self, ir: &Ir) -> bool {
        self.op.is::<VectorLoad>(ir) || self.op.is::<VectorStore>(ir)
    }

    /// The buffer.
    pub fn memref(self, ir: &Ir) -> Value {
        self.op.operand(ir, self.memref_position())
    }

    /// What is stored or loaded.
    pub fn value(self, ir: &Ir) -> Value {
        if self.is_write { self.op.operand(ir, 0) } else { self.op.result(ir, 0) }
    }

    /// The index in each dimension of the buffer.
    pub fn indices(self, ir: &Ir) -> AppliedMap {
        sole_map(ir, self.op)
    }

    pub(super) fn memref_position(self) -> usize {
        self.is_write.into()
    }
}

/// The property `map` of an op that has it.
pub(super) fn map_property(ir: &Ir, op: Op) -> AffineMap {
    op.attribute(ir, "map").and_then(Attribute::as_affine_map).expect("the op's definition demands a map")
}

/// The property `map` of a verified op, over the op's last operands.
pub(super) fn sole_map(ir: &Ir, op: Op) -> AppliedMap {
    let (map, operands) = (map_property(ir, op), op.operands(ir));
    AppliedMap::new(map, &operands[operands.len() - map.input_count()..])
}

/// Replaces an op that has a [`sole_map`] with one that has `applied` there.
pub(super) fn replace_sole_map(rw: &mut Rewriter, op: Op, applied: &AppliedMap) -> Rewritten {
    let mut state = OpState::like(rw, op);
    state.operands_mut().truncate(op.operand_count(rw) - map_property(rw, op).input_count());
    state.operands_mut().extend_from_slice(applied.operands());
    state.set_attribute("map", Attribute::affine_map(applied.map()));
    state.set_discardable(None);
    let new = rw.create(&state);
    rw.replace(op, new)
}

/// The names of the attributes that hold the maps of a DMA op.
pub(super) fn dma_map_names(is_start: bool) -> &'static [&'static str] {
    if is_start { &["src_map", "dst_map", "tag_map"] } else { &["tag_map"] }
}

/// The operands of an `affine.dma_start` or an `affine.dma_wait`.
pub(super) struct DmaOperands {
    /// Each buffer, with the indices into it.
    pub buffers: List<(Value, AppliedMap)>,
    /// The number of elements, and perhaps the stride and the elements at each stride.
    pub counts: List<Value>,
}

impl DmaOperands {
    /// `None` if a map or some of its operands are missing.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let (operands, mut buffers) = (op.operands(ir), List::new());
        let mut rest = &operands[..];
        for name in dma_map_names(op.is::<DmaStart>(ir)) {
            let map = op.attribute(ir, name)?.as_affine_map()?;
            let (own, later) = rest.split_at_checked(1 + map.input_count())?;
            buffers.push((own[0], AppliedMap::new(map, &own[1..])));
            rest = later;
        }
        Some(Self { buffers, counts: rest.into() })
    }
}

/// Every map and set of a verified op of this dialect, with its operands.
#[doc(hidden)]
pub fn applied_maps(ir: &Ir, op: Op) -> List<AppliedMap> {
    if let Some(counting) = op.cast::<For>(ir) {
        List::from_iter([counting.lower_bound(ir), counting.upper_bound(ir)])
    } else if let Some(parallel) = op.cast::<Parallel>(ir) {
        List::from_iter([parallel.lower_bounds(ir), parallel.upper_bounds(ir)])
    } else if let Some(condition) = op.cast::<If>(ir) {
        List::from_iter([condition.constraints(ir)])
    } else if op.is::<DmaStart>(ir) || op.is::<DmaWait>(ir) {
        DmaOperands::of(ir, op).into_iter().flat_map(|dma| dma.buffers).map(|(_, indices)| indices).collect()
    } else {
        let computes = op.is::<Apply>(ir) || op.is::<Min>(ir) || op.is::<Max>(ir);
        let has_one = computes || Access::of(ir, op).is_some() || op.is::<Prefetch>(ir);
        has_one.then(|| sole_map(ir, op)).into_iter().collect()
    }
}
