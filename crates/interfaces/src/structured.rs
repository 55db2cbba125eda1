//! Ops that are a nest of loops over their operands.

use terrace_ir::{AffineMap, Block, DYNAMIC, Diagnostic, Ir, List, Op, Type, interface};

use crate::DestinationStyle;

/// How the iterations of a loop relate to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IteratorType {
    /// They are independent.
    Parallel,
    /// They accumulate into the same elements.
    Reduction,
}

/// Whether an operand of this type is accessed element by element. Any other, a vector too, is used whole.
pub fn is_indexed(ty: Type) -> bool {
    ty.is_tensor() || ty.is_memref()
}

/// The sizes that the indexing map of an operand of type `ty` ranges over.
pub fn indexed_shape(ty: Type) -> &'static [i64] {
    ty.shape().filter(|_| is_indexed(ty)).unwrap_or_default()
}

/// The type of what one iteration sees of an operand of type `ty`.
pub fn indexed_element(ty: Type) -> Type {
    if is_indexed(ty) { ty.element_or_self() } else { ty }
}

/// An op that says which element of each operand an iteration of its loops touches.
pub trait IndexingMap: Send + Sync {
    /// For each operand, the map from the loop counters to its indices.
    fn indexing_maps(&self, ir: &Ir, op: Op) -> List<AffineMap>;
}
interface!(IndexingMap, verify = verify_indexing);

/// For each of `loops` loops, the first operand and dimension that its counter indexes alone, which gives its size.
pub fn loop_sources(maps: &[AffineMap], loops: usize) -> List<Option<(usize, usize)>> {
    let mut sources = List::from_elem(None, loops);
    for (operand, map) in maps.iter().enumerate() {
        for (dimension, index) in map.results().iter().enumerate() {
            if let Some(source) = index.as_dim().and_then(|counter| sources.get_mut(counter as usize)) {
                source.get_or_insert((operand, dimension));
            }
        }
    }
    sources
}

fn verify_indexing(model: &dyn IndexingMap, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let (maps, types) = (model.indexing_maps(ir, op), op.operand_types(ir));
    check_indexing(&maps, &types).map_err(|reason| op.error(ir, reason))
}

/// Checks that `maps` fit operands of `types`, give every loop a size, and stay within the static sizes.
pub fn check_indexing(maps: &[AffineMap], types: &[Type]) -> Result<(), String> {
    if maps.len() != types.len() {
        return Err(format!("has {} indexing maps for {} operands", maps.len(), types.len()));
    }
    let loops = maps.first().map_or(0, |map| map.dim_count());
    for (operand, (map, &ty)) in maps.iter().zip(types).enumerate() {
        if map.symbol_count() > 0 || map.dim_count() != loops {
            return Err(format!("expected indexing map #{operand} to have {loops} dimensions and no symbols"));
        }
        if (is_indexed(ty) && ty.rank().is_none()) || map.result_count() != indexed_shape(ty).len() {
            return Err(format!("gives {} indices for operand #{operand} of type '{ty}'", map.result_count()));
        }
    }
    let mut sizes = List::new();
    for (counter, source) in loop_sources(maps, loops as usize).into_iter().enumerate() {
        let (operand, dimension) =
            source.ok_or_else(|| format!("has no size for loop d{counter}: no dimension is indexed by it alone"))?;
        sizes.push(indexed_shape(types[operand])[dimension]);
    }
    if sizes.contains(&DYNAMIC) { Ok(()) } else { check_bounds(maps, types, &sizes) }
}

/// Checks the indices of the first and of the last iteration.
fn check_bounds(maps: &[AffineMap], types: &[Type], loop_sizes: &[i64]) -> Result<(), String> {
    let first = List::from_elem(0, loop_sizes.len());
    let last: List<i64> = loop_sizes.iter().map(|size| size - 1).collect();
    for (operand, (map, &ty)) in maps.iter().zip(types).enumerate() {
        for (dimension, (index, &size)) in map.results().iter().zip(indexed_shape(ty)).enumerate() {
            if size == DYNAMIC || size == 0 {
                continue;
            }
            let place = || format!("dimension #{dimension} of operand #{operand}");
            let ends = index.evaluate(&first, &[]).zip(index.evaluate(&last, &[]));
            let (start, end) = ends.ok_or_else(|| format!("cannot compute the index '{index}' of {}", place()))?;
            let needed = i128::from(start.max(end)) + 1;
            if start.min(end) < 0 {
                return Err(format!("reaches the negative index {} in {}", start.min(end), place()));
            } else if index.as_dim().is_some() && needed != size.into() {
                return Err(format!("expected {} to have the size {needed}, but it has {size}", place()));
            } else if needed > size.into() {
                return Err(format!("expected {} to have at least the size {needed}, but it has {size}", place()));
            }
        }
    }
    Ok(())
}

/// A perfect nest of loops, which runs a body on one element of each operand and stores what it yields in the
/// destinations. The inputs come before the destinations.
pub trait Structured: DestinationStyle + IndexingMap {
    /// The kind of each loop, outermost first.
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType>;

    /// The block that takes one element of each operand.
    fn body(&self, ir: &Ir, op: Op) -> Block {
        op.region(ir, 0).entry_block(ir).expect("a structured op has a body")
    }
}
interface!(Structured, extends = [DestinationStyle, IndexingMap], verify = verify_structure);

fn verify_structure(model: &dyn Structured, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let types = op.operand_types(ir);
    if !types.is_empty() && types.iter().any(|ty| ty.is_tensor()) == types.iter().any(|ty| ty.is_memref()) {
        return Err(op.error(ir, "expected to work either on tensors or on memrefs"));
    }
    let loops = model.iterator_types(ir, op).len();
    if let Some(map) = model.indexing_maps(ir, op).iter().find(|map| map.dim_count() as usize != loops) {
        return Err(op.error(ir, format!("has {loops} loops, but indexing maps of {} dimensions", map.dim_count())));
    }
    if op.region_count(ir) != 1 || op.region(ir, 0).single_block(ir).is_none() {
        return Err(op.error(ir, "expected one region of one block"));
    }
    let elements: List<Type> = types.into_iter().map(indexed_element).collect();
    let arguments = model.body(ir, op).argument_types(ir);
    if arguments != elements {
        return Err(op.error(ir, format!("expected the body to take {elements:?}, but it takes {arguments:?}")));
    }
    Ok(())
}
