//! `vector.contract` and `vector.outerproduct`.

mod form;
mod lower;
mod outer_product;

pub use form::{add_extension_folding_patterns, add_reduction_to_contraction_patterns};
pub use lower::{ContractionStrategy, add_contraction_patterns};
pub use outer_product::add_outer_product_patterns;
use terrace_dialects_structured::vector::shape::{Dim, dims};
use terrace_dialects_structured::vector::{CombiningKind, Contraction, IteratorType, IteratorTypeAttr};
use terrace_ir::{AffineMap, Attribute, Ir, List, Rewriter, Value};

/// The parts of a contraction.
#[derive(Clone)]
pub(crate) struct Product {
    /// The two factors and the accumulator.
    pub operands: [Value; 3],
    /// For each operand, the loop that indexes each dimension.
    pub loops: [List<usize>; 3],
    pub iterators: List<IteratorType>,
    pub kind: CombiningKind,
}

impl Product {
    pub fn of(ir: &Ir, op: Contraction) -> Self {
        let maps = op.maps(ir);
        let loops = |at: usize| maps[at].dim_positions().into_iter().flatten().map(|dim| dim as usize).collect();
        let operands = [op.lhs(ir), op.rhs(ir), op.acc(ir)];
        Self { operands, loops: [0, 1, 2].map(loops), iterators: op.iterators(ir), kind: op.kind(ir) }
    }

    /// The dimension of an operand that the loop `index` runs along.
    pub fn position(&self, operand: usize, index: usize) -> Option<usize> {
        self.loops[operand].iter().position(|&other| other == index)
    }

    pub fn extent(&self, ir: &Ir, index: usize) -> Dim {
        let along = |operand: usize| Some(dims(self.operands[operand].ty(ir))[self.position(operand, index)?]);
        (0..3).find_map(along).unwrap_or(Dim::UNIT)
    }

    pub fn reductions(&self) -> List<usize> {
        (0..self.iterators.len()).filter(|&index| self.position(2, index).is_none()).collect()
    }

    /// Whether a reduction runs along both factors, as one must.
    pub fn contracts(&self, index: usize) -> bool {
        self.position(0, index).is_some() && self.position(1, index).is_some() && self.position(2, index).is_none()
    }

    /// Drops the loop `index` from the maps, and renumbers the others. The operands are left as they are.
    pub fn remove_loop(&mut self, index: usize) {
        self.iterators.remove(index);
        for loops in &mut self.loops {
            loops.retain(|other| *other != index);
            loops.iter_mut().for_each(|other| *other -= usize::from(*other > index));
        }
    }

    pub fn create(&self, rw: &mut Rewriter) -> Contraction {
        let count = self.iterators.len() as u32;
        let map = |loops: &List<usize>| AffineMap::projection(count, loops.iter().map(|&index| index as u32));
        let maps = self.loops.each_ref().map(|loops| Attribute::affine_map(map(loops)));
        let iterators: List<_> = self.iterators.iter().copied().map(IteratorTypeAttr::get).collect();
        let [lhs, rhs, acc] = self.operands;
        let op = Contraction::create(rw, lhs, rhs, acc, &maps, &iterators);
        op.set_kind(rw, self.kind);
        op
    }
}
