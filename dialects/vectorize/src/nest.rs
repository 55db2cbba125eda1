//! The lanes that stand for the iterations of a structured op, and their masks.

use terrace_dialects_base::arith;
use terrace_dialects_core::{memref, tensor};
use terrace_dialects_linalg::linalg::StructuredOp;
use terrace_dialects_structured::vector::CreateMask;
use terrace_dialects_structured::vector::shape::{Dim, vector_type};
use terrace_ir::{DYNAMIC, List, Rewriter, Type, Value};

use crate::{Attempt, Options, require};

/// The lanes for dimensions of the sizes `shape`: those `given`, or else one for each index.
pub(crate) fn lanes_for(shape: &[i64], given: &[Dim]) -> Attempt<List<Dim>> {
    if given.is_empty() {
        require(!shape.contains(&DYNAMIC), "it has dynamic sizes, and no vector sizes are given")?;
        return Ok(shape.iter().copied().map(Dim::fixed).collect());
    }
    require(given.len() == shape.len(), "the number of vector sizes is not that of its dimensions")?;
    let covers = |(&size, lanes): (&i64, &Dim)| size == DYNAMIC || size <= lanes.size;
    require(shape.iter().zip(given).all(covers), "a vector size is less than the size of its dimension")?;
    Ok(given.into())
}

/// A constant or a `dim` op for one size of a tensor or a buffer.
pub(crate) fn size_of(rw: &mut Rewriter, shaped: Value, dim: usize) -> Value {
    let ty = shaped.ty(rw);
    if let Some(size) = ty.shape().map(|shape| shape[dim]).filter(|&size| size != DYNAMIC) {
        return arith::constant_index(rw, size);
    }
    let dim = arith::constant_index(rw, dim as i64);
    if ty.is_tensor() {
        tensor::Dim::create(rw, shaped, dim).result(rw)
    } else {
        memref::Dim::create(rw, shaped, dim).result(rw)
    }
}

/// A loop nest as vectors, with a dimension for each loop.
pub(crate) struct Nest {
    pub lanes: List<Dim>,
    sizes: List<Value>,
    /// For each loop, whether it is known to have an iteration for each lane.
    is_full: List<bool>,
    pub assumes_full_vectors: bool,
    masks: Vec<(List<usize>, Value)>,
}

impl Nest {
    pub fn new(rw: &mut Rewriter, op: StructuredOp, options: &Options) -> Attempt<Self> {
        let shape = op.static_loop_sizes(rw);
        let (lanes, assumes_full_vectors) = (lanes_for(&shape, &options.sizes)?, options.assumes_full_vectors);
        let sizes = op.loop_sources(rw).into_iter().map(|(operand, dim)| size_of(rw, operand, dim)).collect();
        let fills =
            |(&size, &lanes): (&i64, &Dim)| lanes == Dim::fixed(size) || (size == DYNAMIC && assumes_full_vectors);
        let is_full = shape.iter().zip(&lanes).map(fills).collect();
        Ok(Self { lanes, sizes, is_full, assumes_full_vectors, masks: Vec::new() })
    }

    /// The vector with a dimension for each of `loops`.
    pub fn vector_type(&self, loops: &[usize], element: Type) -> Type {
        vector_type(&loops.iter().map(|&index| self.lanes[index]).collect::<List<_>>(), element)
    }

    /// The lanes of `loops` that are iterations, unless all are.
    pub fn mask(&mut self, rw: &mut Rewriter, loops: &[usize]) -> Option<Value> {
        loops.iter().find(|&&index| !self.is_full[index])?;
        if let Some(&(_, mask)) = self.masks.iter().find(|(known, _)| known[..] == *loops) {
            return Some(mask);
        }
        let bounds: List<Value> = loops.iter().map(|&index| self.sizes[index]).collect();
        let mask = CreateMask::create(rw, self.vector_type(loops, Type::i1()), &bounds).result(rw);
        self.masks.push((loops.into(), mask));
        Some(mask)
    }

    pub fn all_loops(&self) -> List<usize> {
        (0..self.lanes.len()).collect()
    }
}
