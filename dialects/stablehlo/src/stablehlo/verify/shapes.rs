//! The ops that work element by element, or rearrange elements.

use terrace_ir::{DYNAMIC, Type};

use super::subject::*;

pub(super) fn compatible_types(op: Subject) -> Check {
    let types = [op.operands(), op.results()].concat();
    types.iter().try_for_each(|&ty| all_compatible("operands and results", &types, &vec![ty; types.len()]))
}

pub(super) fn real_element(ty: Type) -> Type {
    ty.element_or_self().complex_element().unwrap_or(ty.element_or_self())
}

pub(super) fn abs(op: Subject) -> Check {
    all_compatible("results", &op.results(), &[op.operand(0).with_element_type(real_element(op.operand(0)))])
}

fn scalar_or_like(what: &str, ty: Type, other: Type) -> Check {
    if shape(ty).is_empty() { Ok(()) } else { has_shape(what, ty, shape(other)) }
}

pub(super) fn select(op: Subject) -> Check {
    scalar_or_like("a scalar condition or one", op.operand(0), op.operand(1))?;
    all_compatible("choices", &op.operands()[1..], &[op.operand(2), op.operand(1)])?;
    all_compatible("choices", &op.operands()[1..], &[op.result(); 2])
}

pub(super) fn clamp(op: Subject) -> Check<Vec<i64>> {
    [0, 2]
        .into_iter()
        .try_for_each(|limit| scalar_or_like("scalar limits or ones", op.operand(limit), op.operand(1)))?;
    Ok(op.shape(1).to_vec())
}

/// The width of an element.
pub(super) fn bits(ty: Type) -> u32 {
    real_element(ty).bit_width().unwrap_or(1) << u32::from(ty.element_or_self().is_complex())
}

pub(super) fn bitcast_convert(op: Subject) -> Check {
    let is_complex = |ty: Type| ty.element_or_self().is_complex();
    let mut types = [op.operand(0), op.result()];
    types.sort_by_key(|&ty| bits(ty));
    let [narrow, wide] = types;
    ensure!(is_complex(narrow) == is_complex(wide), "cannot convert between real and complex numbers");
    ensure!(bits(wide).is_multiple_of(bits(narrow)), "cannot split {} bits into parts of {}", bits(wide), bits(narrow));
    let parts = Some(i64::from(bits(wide) / bits(narrow))).filter(|&parts| parts > 1);
    has_shape("the narrower elements in a tensor", narrow, &[shape(wide), parts.as_slice()].concat())
}

/// Checks the result against the operand that holds its shape.
pub(super) fn shape_operand(op: Subject, operand: usize) -> Check {
    let rank = shape(op.result()).len();
    has_shape("one size for each dimension of the result, in a tensor", op.operand(operand), &[rank as i64])?;
    op.constant(operand).map_or(Ok(()), |sizes| op.gives(&sizes))
}

pub(super) fn dynamic_iota(op: Subject) -> Check {
    shape_operand(op, 0)
}

pub(super) fn broadcast(op: Subject) -> Check<Vec<i64>> {
    Ok([op.list("broadcast_sizes"), op.shape(0)].concat())
}

fn has_known_extent(ty: Type) -> Check {
    ensure!(
        ty.has_static_shape() || (ty.dynamic_dim_count() == 1 && ty.encoding().is_some()),
        "needs a result that is static but for one bounded dimension, not {ty:?}"
    );
    Ok(())
}

fn places_dimensions(op: Subject) -> Check {
    let (dims, result) = (op.list_of("broadcast_dimensions", op.shape(0).len())?, shape(op.result()));
    other_dims("broadcast dimensions", &[dims], result.len())?;
    for (&from, to) in op.shape(0).iter().zip(pick(result, dims)) {
        ensure!(from == 1 || sizes_agree(from, to), "cannot broadcast a dimension of size {from} to {to}");
    }
    Ok(())
}

pub(super) fn broadcast_in_dim(op: Subject) -> Check {
    has_known_extent(op.result())?;
    places_dimensions(op)
}

pub(super) fn dynamic_broadcast_in_dim(op: Subject) -> Check {
    let known = [op.list("known_expanding_dimensions"), op.list("known_nonexpanding_dimensions")];
    other_dims("known dimensions", &known, op.shape(0).len())?;
    places_dimensions(op)?;
    shape_operand(op, 1)
}

fn keeps_element_count(op: Subject, result: &[i64]) -> Check {
    let count = |shape: &[i64]| shape.iter().try_fold(1u64, |count, &size| count.checked_mul(size.try_into().ok()?));
    let Some((from, to)) = count(op.shape(0)).zip(count(result)) else { return Ok(()) };
    ensure!(from == to, "changes the element count from {from} to {to}");
    Ok(())
}

pub(super) fn reshape(op: Subject) -> Check {
    has_known_extent(op.result())?;
    keeps_element_count(op, shape(op.result()))
}

pub(super) fn dynamic_reshape(op: Subject) -> Check {
    shape_operand(op, 1)?;
    keeps_element_count(op, &op.constant(1).unwrap_or_else(|| shape(op.result()).to_vec()))
}

pub(super) fn transpose(op: Subject) -> Check<Vec<i64>> {
    let permutation = op.list_of("permutation", op.shape(0).len())?;
    other_dims("permuted dimensions", &[permutation], permutation.len())?;
    Ok(pick(op.shape(0), permutation))
}

pub(super) fn reverse(op: Subject) -> Check<Vec<i64>> {
    other_dims("dimensions", &[op.list("dimensions")], op.shape(0).len())?;
    Ok(op.shape(0).to_vec())
}

pub(super) fn slice(op: Subject) -> Check<Vec<i64>> {
    let [starts, limits, strides] =
        ["start_indices", "limit_indices", "strides"].map(|name| op.list_of(name, op.shape(0).len()));
    let mut result = Vec::new();
    for (((&start, &limit), &stride), &size) in starts?.iter().zip(limits?).zip(strides?).zip(op.shape(0)) {
        ensure!(
            0 <= start && start <= limit && fits(limit, size),
            "has the range {start}:{limit}, which is not within its dimension"
        );
        ensure!(stride > 0, "has the stride {stride}");
        result.push((limit - start).unsigned_abs().div_ceil(stride.unsigned_abs()) as i64);
    }
    Ok(result)
}

/// Checks that a slice of `sizes` can lie within the first operand.
pub(super) fn slice_fits(op: Subject, sizes: &[i64]) -> Check {
    let operand = op.shape(0);
    ensure!(
        sizes.len() == operand.len() && sizes.iter().zip(operand).all(|(&size, &limit)| fits(size, limit)),
        "has a slice of sizes {sizes:?}, which does not fit {:?}",
        op.operand(0)
    );
    Ok(())
}

fn start_indices(op: Subject, first: usize) -> Check {
    let indices = &op.operands()[first..];
    ensure!(indices.len() == op.shape(0).len(), "needs {} start indices, not {}", op.shape(0).len(), indices.len());
    ensure!(indices.iter().all(|&ty| ty == indices[0]), "needs start indices of one type, not {indices:?}");
    Ok(())
}

pub(super) fn dynamic_slice(op: Subject) -> Check<Vec<i64>> {
    start_indices(op, 1)?;
    slice_fits(op, op.list("slice_sizes"))?;
    Ok(op.list("slice_sizes").to_vec())
}

pub(super) fn dynamic_update_slice(op: Subject) -> Check<Vec<i64>> {
    start_indices(op, 2)?;
    slice_fits(op, op.shape(1))?;
    Ok(op.shape(0).to_vec())
}

fn padded(op: Subject, low: &[i64], high: &[i64], interior: &[i64]) -> Check<Vec<i64>> {
    let sizes = op.shape(0).iter().zip(low).zip(high).zip(interior).map(|(((&old, &low), &high), &gap)| {
        if old == DYNAMIC {
            return Ok(DYNAMIC);
        }
        size(i128::from(old) + i128::from(low) + i128::from(high) + i128::from((old - 1).max(0)) * i128::from(gap))
    });
    sizes.collect::<Check<Vec<_>>>()
}

pub(super) fn pad(op: Subject) -> Check<Vec<i64>> {
    let list = |name| op.list_of(name, op.shape(0).len());
    padded(op, list("edge_padding_low")?, list("edge_padding_high")?, list("interior_padding")?)
}

pub(super) fn dynamic_pad(op: Subject) -> Check<Vec<i64>> {
    ensure!(op.constant(4).unwrap_or_default().iter().all(|&gap| gap >= 0), "has a negative interior padding");
    let [Some(low), Some(high), Some(interior)] = [2, 3, 4].map(|operand| op.constant(operand)) else {
        return Ok(vec![DYNAMIC; op.shape(0).len()]);
    };
    padded(op, &low, &high, &interior)
}

pub(super) fn concatenate(op: Subject) -> Check<Vec<i64>> {
    let (dim, mut total, mut others) = (op.int("dimension").unwrap_or_default() as usize, Some(0), Vec::new());
    for ty in op.operands() {
        let mut sizes = shape(ty).to_vec();
        ensure!(dim < sizes.len(), "joins along dimension {dim}, which {ty:?} lacks");
        let own = std::mem::replace(&mut sizes[dim], DYNAMIC);
        total = total.filter(|_| own != DYNAMIC).map(|total| total + i128::from(own));
        others.push(ty.with_shape(&sizes));
    }
    let mut result = common_shape(&others)?;
    result[dim] = total.map_or(Ok(DYNAMIC), size)?;
    Ok(result)
}

/// The ops of `chlo` whose operands are aligned at their last dimension, unless `broadcast_dimensions` places them.
pub(super) fn implicit_broadcast(op: Subject) -> Check<Vec<i64>> {
    let mut shapes: Vec<_> = op.operands().into_iter().map(shape).collect();
    shapes.sort_by_key(|shape| shape.len());
    let mut result = shapes.pop().unwrap_or_default().to_vec();
    for smaller in shapes {
        let dims = match op.attribute("broadcast_dimensions") {
            Some(_) if smaller.len() < result.len() => op.list_of("broadcast_dimensions", smaller.len())?.to_vec(),
            _ => (result.len() - smaller.len()..result.len()).map(|dim| dim as i64).collect(),
        };
        other_dims("broadcast dimensions", &[&dims], result.len())?;
        for (dim, &size) in dims.into_iter().zip(smaller).filter(|&(_, &size)| size != 1) {
            let known = &mut result[dim as usize];
            ensure!(*known == 1 || sizes_agree(*known, size), "cannot broadcast the sizes {known} and {size} together");
            *known = if *known == 1 { size } else { size.max(*known) };
        }
    }
    Ok(result)
}
