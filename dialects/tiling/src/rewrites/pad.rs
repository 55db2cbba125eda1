//! Making the loops of a structured op longer, by padding its operands.

use terrace_dialects_core::{affine, require, shaped, tensor};
use terrace_dialects_linalg::linalg::StructuredOp;
use terrace_interfaces::{Folded, Quantity, reify_shape};
use terrace_ir::{AffineExpr, Attribute, DYNAMIC, Diagnostic, List, Op, Rewriter, Value};

use super::{CopyKind, copy_tensor, dim, filler, on_tensors, shape_of};
use crate::indices::{is_zero, max, sub, upper_bound, zero};
use crate::models::{is_monotone, linear_extent};
use crate::{Tile, atomically};

/// Which loops are made longer, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PadOptions {
    /// Each loop that is padded, with a number that its size becomes a multiple of.
    pub loops: Vec<(usize, i64)>,
    /// For each operand, the constant that it is padded with. If there are none, each is zero. They must leave the
    /// results of the reductions that are padded as they are.
    pub values: Vec<Attribute>,
    /// For the first operands, whether they get a `tensor.pad` that stays even if it adds nothing.
    pub nofold: Vec<bool>,
    /// Whether a dynamic size is only rounded up, even if it has a constant bound to pad to.
    pub keeps_sizes_dynamic: bool,
    /// How the results are copied back into the original destinations, if they are.
    pub copy_back: Option<CopyKind>,
}

/// The ops that stand for one that was padded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Padded {
    /// The op on the padded operands.
    pub op: Op,
    /// Those that pad them.
    pub pads: Vec<Op>,
    /// Those that copy the results back.
    pub copies: Vec<Op>,
}

/// The size that the loop `counter` is padded to, if that is a constant.
fn static_size(rw: &Rewriter, nest: StructuredOp, (counter, multiple): (usize, i64), uses_bounds: bool) -> Option<i64> {
    let accesses = nest.iter_operands(rw).zip(nest.indexing_maps(rw));
    let dimensions = accesses.filter_map(|(operand, map)| Some((operand, map.result_position(dim(counter))?)));
    let bound = |(operand, dimension): (Value, usize)| match shape_of(rw, operand)[dimension] {
        DYNAMIC => uses_bounds.then(|| upper_bound(rw, Quantity::Size(operand, dimension)))?,
        size => Some(size),
    };
    let least = u64::try_from(dimensions.filter_map(bound).min()?).ok()?;
    least.checked_next_multiple_of(multiple as u64)?.try_into().ok()
}

fn round_up(rw: &mut Rewriter, size: Folded, multiple: i64) -> Folded {
    affine::folded_expr(rw, AffineExpr::symbol(0).ceil_div(multiple) * multiple, &[size])
}

struct Padder<'a> {
    nest: StructuredOp,
    options: &'a PadOptions,
    /// For each loop that is padded, its multiple, and its new size if that is a constant.
    loops: List<Option<(i64, Option<i64>)>>,
}

impl Padder<'_> {
    /// The new size of a loop, which now has the size of a dimension of `operand`.
    fn loop_size(&self, rw: &mut Rewriter, counter: usize, (operand, dimension): (Value, usize)) -> Folded {
        if let Some((_, Some(size))) = self.loops[counter] {
            return Folded::index(size);
        }
        let size = shaped::dim_size(rw, operand, dimension);
        self.loops[counter].map_or(size, |(multiple, _)| round_up(rw, size, multiple))
    }

    /// The size that a dimension of `operand` needs for `index`. `None` if it stays as it is.
    fn needed_size(
        &self,
        rw: &mut Rewriter,
        place: (Value, usize),
        index: AffineExpr,
    ) -> Result<Option<Folded>, Diagnostic> {
        let is_used = |counter: usize| index.uses_dim(counter as u32);
        let may_grow = |(counter, padding): (usize, &Option<(i64, Option<i64>)>)| {
            is_used(counter) && padding.is_some_and(|(multiple, size)| multiple > 1 || size.is_some())
        };
        if !self.loops.iter().enumerate().any(may_grow) {
            return Ok(None);
        } else if let Some(counter) = index.as_dim() {
            return Ok(Some(self.loop_size(rw, counter as usize, place)));
        }
        let sources = self.nest.loop_sources(rw).into_iter().enumerate();
        let size = |(counter, source)| if is_used(counter) { self.loop_size(rw, counter, source) } else { zero() };
        let sizes: List<Folded> = sources.map(size).collect();
        let extent = is_monotone(index).then(|| linear_extent(rw, index, &sizes)).flatten();
        let extent =
            extent.ok_or_else(|| self.nest.error(rw, format!("cannot be padded along the index '{index}'")))?;
        let bound = upper_bound(rw, Quantity::Size(place.0, place.1)).zip(extent.constant_int(rw));
        let size = bound.map_or_else(|| shaped::dim_size(rw, place.0, place.1), |(bound, _)| Folded::index(bound));
        Ok(Some(max(rw, extent, size)))
    }

    /// Pads the operand at `position`, unless it has the right sizes already.
    fn pad_operand(&self, rw: &mut Rewriter, position: usize) -> Result<Option<tensor::Pad>, Diagnostic> {
        let (operand, map) = (self.nest.operand(rw, position), self.nest.indexing_maps(rw)[position]);
        let (ty, is_kept) = (operand.ty(rw), self.options.nofold.get(position) == Some(&true));
        let (mut shape, mut high) =
            (List::from_slice(shape_of(rw, operand)), List::from_elem(zero(), map.result_count()));
        for (dimension, &index) in map.results().iter().enumerate() {
            if let Some(needed) = self.needed_size(rw, (operand, dimension), index)? {
                let size = shaped::dim_size(rw, operand, dimension);
                (shape[dimension], high[dimension]) =
                    (needed.constant_int(rw).unwrap_or(DYNAMIC), sub(rw, needed, size));
            }
        }
        let is_needless = shape[..] == *shape_of(rw, operand) && high.iter().all(|&border| is_zero(rw, border));
        if !ty.is_tensor() || (is_needless && !is_kept) {
            return Ok(None);
        }
        let value = filler(rw, *self.nest, self.options.values.get(position).copied(), ty.element_or_self())?;
        let low = List::from_elem(zero(), high.len());
        let pad = tensor::Pad::build(rw, Some(ty.with_shape(&shape)), operand, &low, &high, value);
        rw.set_attribute(pad, "nofold", is_kept.then(Attribute::unit));
        Ok(Some(pad))
    }
}

/// Replaces `op` with one whose loops have padded sizes, static ones where their bounds are known, and takes the
/// original part of its results.
pub fn pad(rw: &mut Rewriter, op: Op, options: &PadOptions) -> Result<Padded, Diagnostic> {
    atomically(rw, op, |rw| {
        let nest = on_tensors(rw, op)?;
        let (count, given) = (op.operand_count(rw), options.values.len());
        require!(op, rw, given == 0 || given >= count, "has {count} operands, but {given} padding values");
        let mut padder = Padder { nest, options, loops: List::from_elem(None, nest.loop_count(rw)) };
        for &(counter, multiple) in &options.loops {
            require!(op, rw, counter < padder.loops.len(), "has no loop {counter} to pad");
            require!(op, rw, multiple > 0, "cannot be padded to a multiple of {multiple}");
            let size = static_size(rw, nest, (counter, multiple), !options.keeps_sizes_dynamic);
            padder.loops[counter] = Some((multiple, size));
        }
        let (mut operands, mut pads) = (op.operands(rw), Vec::new());
        for (position, operand) in operands.iter_mut().enumerate() {
            if let Some(pad) = padder.pad_operand(rw, position)? {
                *operand = pad.result(rw);
                pads.push(*pad);
            }
        }
        let (inits, mut parts) = (nest.inits(rw), Vec::new());
        for (result, &init) in op.results(rw).into_iter().zip(&inits) {
            parts.push(Tile::whole(&reify_shape(rw, result).unwrap_or_else(|| shaped::mixed_sizes(rw, init))));
        }
        let (padded, mut copies, mut results) = (*nest.clone_with(rw, &operands), Vec::new(), List::new());
        for ((whole, part), init) in padded.results(rw).into_iter().zip(parts).zip(inits) {
            let part = part.cut(rw, op, whole)?;
            let part = shaped::cast_to(rw, part, init.ty(rw));
            let copy = options.copy_back.map(|kind| copy_tensor(rw, op, kind, part, init)).transpose()?;
            results.push(copy.map_or(part, |copy| copy.result(rw, 0)));
            copies.extend(copy);
        }
        rw.replace(op, results);
        Ok(Padded { op: padded, pads, copies })
    })
}
