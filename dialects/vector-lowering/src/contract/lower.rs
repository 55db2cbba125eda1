//! Contractions as outer products, dot products or smaller contractions.

use terrace_dialects_base::arith;
use terrace_dialects_structured::vector::shape::{Dim, dims, rank_of};
use terrace_dialects_structured::vector::{CombiningKind, Contraction, OuterProduct, Reduction};
use terrace_interfaces::PatternSet;
use terrace_ir::{List, Rewriter, Rewritten, Type, Value};

use super::Product;
use super::outer_product::multiply_into;
use crate::builders::{
    Masked, can_combine, combine, extract, filled, insert, insert_along, piece_count, slice_along, spread, to_front,
    transpose, with_mask,
};

/// What a contraction becomes once it is small enough. Until then, it is split along one loop at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContractionStrategy {
    /// A matrix product is a reduction for each element of the result.
    Dot,
    /// A matrix product is a sum of outer products.
    OuterProduct,
    /// A contraction that reduces only dimensions of size 1 is elementwise arithmetic.
    ParallelArith,
    /// It is split until each part is the dot product of two rows.
    Rows,
}

/// Adds the pattern that lowers `vector.contract`.
pub fn add_contraction_patterns(patterns: &mut PatternSet, strategy: ContractionStrategy) {
    patterns.add(move |op: Contraction, rw: &mut Rewriter| lower(op, rw, strategy)).set_name("lower_contraction");
}

fn lower(op: Contraction, rw: &mut Rewriter, strategy: ContractionStrategy) -> Option<Rewritten> {
    let product = Product::of(rw, op);
    let [factor, element] = [0, 2].map(|operand| product.operands[operand].ty(rw).element_or_self());
    let is_promotable = can_combine(CombiningKind::Mul, factor) && (element.is_float() || !factor.is_float());
    (can_combine(product.kind, element) && is_promotable).then_some(())?;
    let masked = Masked::enter(rw, op);
    let preferred = match (strategy, masked.mask) {
        (ContractionStrategy::OuterProduct, mask) => as_outer_products(rw, &product, mask),
        (ContractionStrategy::Dot, None) => as_dot_products(rw, &product),
        (ContractionStrategy::ParallelArith, None) => as_elementwise(rw, &product),
        _ => None,
    };
    let result = preferred.or_else(|| split(rw, &product, masked.mask))?;
    Some(masked.replace(rw, result))
}

/// A factor with the element type of the accumulator. Integers keep their sign.
fn promote(rw: &mut Rewriter, factor: Value, acc: Value) -> Value {
    let (old, element) = (factor.ty(rw), acc.ty(rw).element_or_self());
    let with = |element: Type| if old.is_vector() { old.with_element_type(element) } else { element };
    let (from, ty) = (old.element_or_self(), with(element));
    let widens = from.bit_width() < element.bit_width();
    if from == element {
        factor
    } else if from.is_index() && element.is_float() {
        let int = arith::IndexCast::create(rw, with(Type::int(64)), factor).out(rw);
        arith::SIToFP::create(rw, ty, int).out(rw)
    } else if from.is_index() || element.is_index() {
        arith::IndexCast::create(rw, ty, factor).out(rw)
    } else if !from.is_float() && element.is_float() {
        arith::SIToFP::create(rw, ty, factor).out(rw)
    } else if !from.is_float() {
        if widens {
            arith::ExtSI::create(rw, ty, factor).out(rw)
        } else {
            arith::TruncI::create(rw, ty, factor).out(rw)
        }
    } else if widens {
        arith::ExtF::create(rw, ty, factor).out(rw)
    } else {
        let is_as_wide = from.bit_width() == element.bit_width();
        let wide = if is_as_wide { arith::ExtF::create(rw, with(Type::f64()), factor).out(rw) } else { factor };
        arith::TruncF::create(rw, ty, wide).out(rw)
    }
}

/// For a product of a matrix and a matrix or a vector: its reduction, and the factors in the order of the dimensions
/// of the result that they give.
fn matrix_product(product: &Product) -> Option<(usize, [usize; 2])> {
    let (&[reduction], kept) = (&product.reductions()[..], &product.loops[2]) else { return None };
    let first = usize::from(product.position(0, *kept.first()?).is_none());
    let is_plain = |factor: usize, own: &[usize]| {
        product.loops[factor].len() == own.len() + 1 && own.iter().all(|index| product.loops[factor].contains(index))
    };
    let fits = kept.len() <= 2 && is_plain(first, &kept[..1]) && is_plain(1 - first, &kept[1..]);
    (fits && product.contracts(reduction)).then_some((reduction, [first, 1 - first]))
}

fn as_outer_products(rw: &mut Rewriter, product: &Product, mask: Option<Value>) -> Option<Value> {
    let (reduction, factors) = matrix_product(product)?;
    let (count, acc) = (piece_count(&[product.extent(rw, reduction)])?, product.operands[2]);
    // An outer product cannot have scalable rows beside fixed columns.
    (acc.ty(rw).scalable_dims() != [true, false]).then_some(())?;
    let factors = factors.map(|factor| {
        let order = to_front(product.position(factor, reduction).unwrap_or(0), product.loops[factor].len());
        transpose(rw, product.operands[factor], &order)
    });
    let mask = mask.map(|mask| transpose(rw, mask, &[&[reduction], &product.loops[2][..]].concat()));
    Some((0..count).fold(acc, |acc, at| {
        let [lhs, rhs] = factors.map(|factor| extract(rw, factor, &[at])).map(|part| promote(rw, part, acc));
        let mask = mask.map(|mask| extract(rw, mask, &[at]));
        let outer = OuterProduct::create(rw, acc.ty(rw), lhs, rhs, Some(acc));
        outer.set_kind(rw, product.kind);
        with_mask(rw, outer, mask).result(rw, 0)
    }))
}

fn as_dot_products(rw: &mut Rewriter, product: &Product) -> Option<Value> {
    let (reduction, factors) = matrix_product(product).filter(|_| product.kind == CombiningKind::Add)?;
    let (acc, shape) = (product.operands[2], dims(product.operands[2].ty(rw)));
    piece_count(&shape)?;
    let [lhs, rhs] = factors.map(|factor| {
        let is_flipped = product.loops[factor].last() != Some(&reduction);
        let rows = transpose(rw, product.operands[factor], if is_flipped { &[1, 0] } else { &[] });
        promote(rw, rows, acc)
    });
    let (mut sums, mut columns) = (filled(rw, acc.ty(rw), 0), Vec::new());
    for row in 0..shape[0].size {
        let left = extract(rw, lhs, &[row]);
        for column in 0..shape.get(1).map_or(1, |dim| dim.size) {
            if row == 0 {
                columns.push(if shape.len() == 1 { rhs } else { extract(rw, rhs, &[column]) });
            }
            let terms = combine(rw, CombiningKind::Mul, left, columns[column as usize], None);
            let sum = Reduction::create(rw, terms, None, CombiningKind::Add).dest(rw);
            sums = insert(rw, sum, sums, &[row, column][..shape.len()]);
        }
    }
    Some(combine(rw, CombiningKind::Add, sums, acc, None))
}

fn as_elementwise(rw: &mut Rewriter, product: &Product) -> Option<Value> {
    let (reductions, acc) = (product.reductions(), product.operands[2]);
    reductions.iter().all(|&index| product.extent(rw, index) == Dim::UNIT).then_some(())?;
    let aligned = [0, 1].map(|factor| {
        let own = product.loops[factor].iter().filter(|index| reductions.contains(index));
        let order: List<usize> = own.chain(&product.loops[2]).copied().collect();
        let place = |index: &usize| order.iter().position(|other| other == index);
        let places: List<usize> = product.loops[factor].iter().filter_map(place).collect();
        let target: List<Dim> = order.iter().map(|&index| product.extent(rw, index)).collect();
        spread(rw, product.operands[factor], &places, &target)
    });
    let factors = aligned.map(|factor| {
        let part = extract(rw, factor, &vec![0; rank_of(rw, factor) - product.loops[2].len()]);
        promote(rw, part, acc)
    });
    Some(multiply_into(rw, product.kind, factors, Some(acc), None))
}

/// A contraction for each step of one loop: a batch, else one that a single factor has, else a reduction.
fn split(rw: &mut Rewriter, product: &Product, mask: Option<Value>) -> Option<Value> {
    let ([lhs, rhs, acc], count) = (product.operands, product.iterators.len());
    if count == 1 {
        let [lhs, rhs] = [lhs, rhs].map(|factor| promote(rw, factor, acc));
        let terms = combine(rw, CombiningKind::Mul, lhs, rhs, None);
        let sum = Reduction::create(rw, terms, Some(acc), product.kind);
        return Some(with_mask(rw, sum, mask).result(rw, 0));
    }
    let batch = (0..count).filter(|&index| (0..3).all(|operand| product.position(operand, index).is_some()));
    let free = product.loops[..2].iter().flatten().copied().filter(|&index| !product.contracts(index));
    let index = batch.chain(free).next().unwrap_or(0);
    let steps = piece_count(&[product.extent(rw, index)])?;
    let places = [0, 1, 2].map(|operand| product.position(operand, index));
    for (whole, place) in product.operands.into_iter().zip(places).chain(mask.map(|mask| (mask, Some(index)))) {
        piece_count(&dims(whole.ty(rw))[..place.map_or(0, |place| place + 1)])?;
    }
    let mut part = product.clone();
    part.remove_loop(index);
    let start = if places[2].is_some() { filled(rw, acc.ty(rw), 0) } else { acc };
    Some((0..steps).fold(start, |result, at| {
        let wholes = [lhs, rhs, if places[2].is_some() { acc } else { result }];
        part.operands = [0, 1, 2].map(|i| places[i].map_or(wholes[i], |dim| slice_along(rw, wholes[i], dim, at)));
        let mask = mask.map(|mask| slice_along(rw, mask, index, at));
        let smaller = part.create(rw);
        let value = with_mask(rw, smaller, mask).result(rw, 0);
        places[2].map_or(value, |dim| insert_along(rw, value, result, dim, at))
    }))
}
