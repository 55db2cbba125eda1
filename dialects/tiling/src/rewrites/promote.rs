//! Copying the views that a structured op works on into buffers of their own.

use terrace_dialects_base::arith;
use terrace_dialects_core::{memref, require, shaped};
use terrace_dialects_linalg::linalg::{self, Fill, StructuredOp};
use terrace_interfaces::{DataLayout, Folded, fold_new};
use terrace_ir::{Attribute, DYNAMIC, Diagnostic, List, Op, Rewriter, Type, Value};

use super::filler;
use crate::indices::upper_bound;
use crate::{Tile, atomically};

/// Which operands get a buffer of their own, and of what kind.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PromotionOptions {
    /// The positions of the operands; all if there are none. Only the results of `memref.subview` are promoted.
    pub operands: Vec<usize>,
    /// For the first operands, whether the op gets the whole buffer, with zeros around the copy. It then runs over
    /// those too, so they must do no harm, and the operands must still agree in their sizes.
    pub full_tiles: Vec<bool>,
    /// The same for the other operands.
    pub full_tiles_by_default: bool,
    /// Whether a buffer has the sizes of the view, even if they have constant bounds.
    pub keeps_sizes: bool,
    /// Whether the buffers are on the stack.
    pub on_stack: bool,
    /// Their memory space.
    pub memory_space: Option<Attribute>,
    /// Their alignment in bytes.
    pub alignment: Option<i64>,
}

/// The buffer for one operand.
struct Promoted {
    position: usize,
    bytes: Value,
    /// The part of it that has the sizes of the operand.
    copy: Value,
}

/// Allocates bytes for elements of type `element` in `sizes`.
fn allocate(
    rw: &mut Rewriter,
    op: Op,
    sizes: &[Value],
    element: Type,
    options: &PromotionOptions,
) -> Result<Value, Diagnostic> {
    let width = DataLayout::of(rw, op).size(element).and_then(|width| i64::try_from(width).ok());
    let width =
        width.ok_or_else(|| op.error(rw, format!("has elements of type '{element}', whose size is unknown")))?;
    let known: Option<List<i64>> = sizes.iter().map(|&size| Folded::from(size).constant_int(rw)).collect();
    let length = match known {
        Some(sizes) => {
            let length = sizes.into_iter().try_fold(width, i64::checked_mul).filter(|&length| length >= 0);
            Folded::index(length.ok_or_else(|| op.error(rw, "needs a buffer of an impossible size"))?)
        }
        None => {
            let width = arith::constant_index(rw, width);
            let multiply = |product, size| {
                let product = arith::MulI::create(rw, product, size);
                fold_new(rw, product)[0]
            };
            sizes.iter().copied().chain([width]).reduce(multiply).unwrap_or(width).into()
        }
    };
    let (shape, lengths) = Folded::split(&[length]);
    let ty = Type::memref_with(&shape, Type::int(8), None, options.memory_space);
    let allocation = match options.on_stack {
        true => *memref::Alloca::create(rw, ty, &lengths, &[]),
        false => *memref::Alloc::create(rw, ty, &lengths, &[]),
    };
    rw.set_attribute(allocation, "alignment", options.alignment.map(Attribute::i64));
    Ok(allocation.result(rw, 0))
}

/// Gives `op` a new buffer for the operand at `position`, which does not hold its elements yet.
fn promote_operand(
    rw: &mut Rewriter,
    op: Op,
    position: usize,
    options: &PromotionOptions,
) -> Result<Promoted, Diagnostic> {
    let operand = op.operand(rw, position);
    let (view, element) =
        (operand.defined_by::<memref::SubView>(rw).expect("it was picked so"), operand.ty(rw).element_or_self());
    let sizes = shaped::drop_dims(shaped::slice_of(rw, view).sizes(), &view.dropped_dims(rw));
    let bound = |&size: &Folded| upper_bound(rw, size).filter(|_| !options.keeps_sizes).map_or(size, Folded::index);
    let bounds: List<Folded> = sizes.iter().map(bound).collect();
    let bounds = shaped::index_values(rw, &bounds);
    let start = arith::constant_index(rw, 0);
    let bytes = allocate(rw, op, &bounds, element, options)?;
    let ty = Type::memref_with(&vec![DYNAMIC; sizes.len()], element, None, options.memory_space);
    let whole = memref::View::create(rw, ty, bytes, start, &bounds).result(rw);
    let copy = Tile::whole(&sizes).cut(rw, op, whole)?;
    let is_full = options.full_tiles.get(position).copied().unwrap_or(options.full_tiles_by_default);
    if is_full {
        let zero = filler(rw, op, None, element)?;
        Fill::build(rw, zero, whole);
    }
    rw.set_operand(op, position, if is_full { whole } else { copy });
    Ok(Promoted { position, bytes, copy })
}

/// Makes `op` work on contiguous copies of its operands. Those of its destinations are copied back after it.
pub fn promote(rw: &mut Rewriter, op: Op, options: &PromotionOptions) -> Result<(), Diagnostic> {
    atomically(rw, op, |rw| {
        let nest = StructuredOp::of(rw, op).filter(|nest| nest.is_on_buffers(rw));
        let (nest, operands) =
            (nest.ok_or_else(|| op.error(rw, "is not a structured op on buffers"))?, op.operands(rw));
        let missing = options.operands.iter().find(|&&position| position >= operands.len());
        require!(op, rw, missing.is_none(), "has no operand {} to promote", missing.unwrap_or(&0));
        let is_aligned = options.alignment.is_none_or(|bytes| bytes > 0 && bytes.count_ones() == 1);
        require!(op, rw, is_aligned, "needs an alignment that is a power of two");
        let is_wanted = |position: &usize| options.operands.is_empty() || options.operands.contains(position);
        let is_view = |position: &usize| operands[*position].defined_by::<memref::SubView>(rw).is_some();
        let positions: List<usize> = (0..operands.len()).filter(is_wanted).filter(is_view).collect();
        require!(op, rw, !positions.is_empty(), "has no 'memref.subview' among the operands to promote");
        let promoted = positions.into_iter().map(|position| promote_operand(rw, op, position, options));
        let promoted = promoted.collect::<Result<Vec<_>, _>>()?;
        for one in &promoted {
            linalg::Copy::build(rw, operands[one.position], one.copy);
        }
        rw.position_after(op);
        let first_init = nest.input_count(rw);
        for one in promoted.iter().filter(|one| one.position >= first_init) {
            linalg::Copy::build(rw, one.copy, operands[one.position]);
        }
        for one in promoted.iter().filter(|_| !options.on_stack) {
            memref::Dealloc::create(rw, one.bytes);
        }
        Ok(())
    })
}
