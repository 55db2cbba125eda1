//! Linear algebra, transforms and statistics.

use terrace_ir::{Attribute, DYNAMIC, Op, Type};

use super::shapes::shape_operand;
use super::subject::*;
use crate::record::{Field, numbers};
use crate::stablehlo::{DotAttr, FftType, PrecisionAttr, ResultAccuracyModeAttr, RngDistribution, TransposeKind};

pub(super) fn precisions(op: Subject) -> Check<&'static [Attribute]> {
    let all = op.attribute("precision_config").and_then(Attribute::as_array).unwrap_or_default();
    ensure!(all.len() <= 2, "has {} precisions for two operands", all.len());
    Ok(all)
}

/// The shape of a product, by the batching and then the contracting dimensions of each side.
fn product_shape(op: Subject, [lhs_batch, rhs_batch, lhs_sum, rhs_sum]: [&[i64]; 4]) -> Check<Vec<i64>> {
    let (lhs, rhs) = (op.shape(0), op.shape(1));
    let lhs_free = other_dims("dimensions of lhs", &[lhs_batch, lhs_sum], lhs.len())?;
    let rhs_free = other_dims("dimensions of rhs", &[rhs_batch, rhs_sum], rhs.len())?;
    for (left, right) in [(lhs_batch, rhs_batch), (lhs_sum, rhs_sum)] {
        ensure!(
            shapes_agree(&pick(lhs, left), &pick(rhs, right)),
            "pairs the dimensions {left:?} of lhs with {right:?} of rhs, whose sizes differ"
        );
    }
    precisions(op)?;
    Ok([pick(lhs, lhs_batch), pick(lhs, &lhs_free), pick(rhs, &rhs_free)].concat())
}

pub(super) fn dot(op: Subject) -> Check<Vec<i64>> {
    product_shape(op, [&[], &[], &[op.shape(0).len() as i64 - 1], &[0]])
}

pub(super) fn is_byte_float(ty: Type) -> bool {
    ty.is_float() && ty.bit_width() == Some(8)
}

/// Checks that the parameters of a `#stablehlo.dot_algorithm` name one that some hardware has.
pub(super) fn known_algorithm(fields: &[Attribute]) -> Check {
    let [lhs, rhs, total] = [0, 1, 2].map(|field| fields[field].as_type().map(|ty| ty.to_string()).unwrap_or_default());
    let [lhs_parts, rhs_parts, steps] = [3, 4, 5].map(|field| fields[field].as_i64().unwrap_or_default());
    let is_known = if fields[..2].iter().all(|field| field.as_type().is_some_and(is_byte_float)) {
        total == "f32" && steps == 1
    } else {
        lhs == rhs
            && fields[6] == Attribute::bool(false)
            && matches!(
                (&*lhs, &*total, steps),
                ("f16", "f16" | "f32", 1)
                    | ("bf16", "bf16", 1)
                    | ("bf16", "f32", 1 | 3 | 6 | 9)
                    | ("tf32", "f32", 1 | 3)
                    | ("f32", "f32", 1)
                    | ("f64", "f64", 1)
            )
    };
    ensure!(is_known && lhs_parts == 1 && rhs_parts == 1, "no known algorithm has these number formats and counts");
    Ok(())
}

/// Checks the parameters of a `#stablehlo.result_accuracy`.
pub(super) fn tolerances(fields: &[Attribute]) -> Check {
    let (zero, ulps) = (Field::Float.zero(), fields[2].as_i64().unwrap_or_default());
    let is_negative = fields[..2].iter().filter_map(|field| field.as_float()).any(|limit| limit.to_f64() < 0.0);
    ensure!(!is_negative && ulps >= 0, "a tolerance cannot be negative");
    let has_limits = ResultAccuracyModeAttr::cast(fields[3]).is_some_and(|mode| mode.value().keyword() == "TOLERANCE");
    ensure!(has_limits || (fields[..2] == [zero; 2] && ulps == 0), "only the mode TOLERANCE takes tolerances");
    Ok(())
}

pub(super) fn dot_general(op: Subject) -> Check<Vec<i64>> {
    let is_default = |&it: &Attribute| PrecisionAttr::cast(it).is_some_and(|it| it.value().keyword() == "DEFAULT");
    ensure!(
        op.attribute("algorithm").is_none() || precisions(op)?.iter().all(is_default),
        "needs the default precision with an algorithm"
    );
    let fields = op.record("dot_dimension_numbers", DotAttr::definition())?;
    product_shape(op, [0, 1, 2, 3].map(|field| numbers(fields[field])))
}

pub(super) fn ragged_dot(op: Subject) -> Check<Vec<i64>> {
    let fields = op.record("ragged_dot_dimension_numbers", crate::chlo::RaggedDotAttr::definition())?;
    let [lhs_batch, rhs_batch, lhs_sum, rhs_sum, ragged, group] =
        [0, 1, 2, 3, 4, 5].map(|field| numbers(fields[field]));
    let (lhs, rhs) = (op.shape(0), op.shape(1));
    product_shape(op, [lhs_batch, rhs_batch, lhs_sum, rhs_sum])?;
    other_dims("ragged dimensions", &[ragged], lhs.len())?;
    let &[ragged] = ragged else { return Err("needs exactly one ragged dimension".into()) };
    let lhs_free = other_dims("dimensions of lhs", &[lhs_batch, lhs_sum], lhs.len())?;
    let rhs_free = other_dims("dimensions of rhs", &[rhs_batch, rhs_sum, group], rhs.len())?;
    let wanted = usize::from(lhs_free.contains(&ragged));
    ensure!(group.len() == wanted, "needs {wanted} group dimensions in rhs, not {}", group.len());
    let count = *op.shape(2).last().ok_or("needs a list of group sizes")?;
    let is_summed = lhs_sum.contains(&ragged);
    let outer = lhs_batch.iter().chain(if is_summed { lhs_sum } else { &lhs_free }).take_while(|&&dim| dim != ragged);
    let outer = outer.filter(|_| op.shape(2).len() > 1).map(|&dim| lhs[dim as usize]);
    has_shape(
        "group sizes",
        op.operand(2),
        &outer.chain([*pick(rhs, group).first().unwrap_or(&count)]).collect::<Vec<_>>(),
    )?;
    Ok([Vec::from_iter(is_summed.then_some(count)), pick(lhs, lhs_batch), pick(lhs, &lhs_free), pick(rhs, &rhs_free)]
        .concat())
}

pub(super) fn scan(op: Subject, scan: Op) -> Check {
    let (operands, results, (arguments, returned)) = (op.operands(), op.results(), op.signature(0)?);
    let (inputs, inits) = operands.split_at(scan.operand_range(op.ir, 0).len());
    let (outputs, carries) = results.split_at(scan.result_range(op.ir, 0).len());
    all_compatible("carried results", carries, inits)?;
    let (dim, mut length) =
        (op.int("dimension").unwrap_or_default() as usize, op.int("scan_dim_size").unwrap_or(DYNAMIC));
    let mut step = |&ty: &Type| {
        let Some(mut sizes) = ty.shape().map(<[i64]>::to_vec) else { return Ok(ty) };
        ensure!(dim < sizes.len(), "runs along dimension {dim}, which {ty:?} lacks");
        ensure!(sizes_agree(sizes[dim], length), "takes {length} steps, which does not fit {ty:?}");
        length = length.max(sizes.remove(dim));
        Ok(Type::tensor(&sizes, ty.element_or_self()))
    };
    for (what, found, whole) in [("region arguments", arguments, inputs), ("region results", returned, outputs)] {
        all_compatible(what, &found, &[&whole.iter().map(&mut step).collect::<Check<Vec<_>>>()?, inits].concat())?;
    }
    Ok(())
}

pub(super) fn triangular_solve(op: Subject) -> Check<Vec<i64>> {
    let kind = op.choice("transpose_a", TransposeKind::from_attribute).map(TransposeKind::keyword);
    ensure!(kind != Some("TRANSPOSE_INVALID"), "needs a valid 'transpose_a'");
    let (mut expected, is_left) = (op.shape(0).to_vec(), op.attribute("left_side") == Some(Attribute::bool(true)));
    ensure!(expected.len() >= 2, "needs matrices, not {:?}", op.operand(0));
    expected[op.shape(0).len() - if is_left { 1 } else { 2 }] = DYNAMIC;
    has_shape("right-hand sides", op.operand(1), &expected)?;
    Ok(op.shape(1).to_vec())
}

pub(super) fn fft(op: Subject) -> Check {
    let kind = op.choice("fft_type", FftType::from_attribute).map_or("", FftType::keyword);
    let (lengths, mut signal, mut spectrum) = (op.list("fft_length"), op.operand(0), op.result());
    if kind == "IRFFT" {
        std::mem::swap(&mut signal, &mut spectrum);
    }
    let (mut sizes, element) = (shape(signal).to_vec(), signal.element_or_self());
    ensure!(
        (1..=sizes.len().min(3)).contains(&lengths.len()),
        "cannot transform {} dimensions of {signal:?}",
        lengths.len()
    );
    ensure!(lengths.iter().all(|&length| length >= 0), "has the negative lengths {lengths:?}");
    let is_real = kind.ends_with("RFFT");
    ensure!(element.is_complex() != is_real, "cannot take {signal:?} as the signal of an {kind}");
    if !is_real {
        return all_compatible("results", &[spectrum], &[signal]);
    }
    let (last, length) = (sizes.len() - 1, lengths[lengths.len() - 1]);
    has_shape("a signal", signal, &[&sizes[..sizes.len() - lengths.len()], lengths].concat())?;
    sizes[last] = if length == 0 { 0 } else { length / 2 + 1 };
    all_compatible("a spectrum", &[spectrum], &[Type::tensor(&sizes, Type::complex(element))])
}

pub(super) fn batch_norm(op: Subject) -> Check {
    let dim = op.int("feature_index").unwrap_or_default() as usize;
    let features =
        *op.shape(0).get(dim).ok_or_else(|| format!("has features in dimension {dim}, which its operand lacks"))?;
    has_shape("a result", op.result(), op.shape(0))?;
    op.operands().into_iter().chain(op.results()).try_for_each(|ty| match shape(ty).len() {
        1 => has_shape("a value for each feature, in a tensor", ty, &[features]),
        _ => has_shape("a tensor", ty, op.shape(0)),
    })
}

pub(super) fn rng(op: Subject) -> Check {
    let kind = op.choice("rng_distribution", RngDistribution::from_attribute).map(RngDistribution::keyword);
    ensure!(
        kind != Some("NORMAL") || op.result().element_or_self().is_float(),
        "needs floats for a normal distribution"
    );
    shape_operand(op, 2)
}

pub(super) fn rng_bit_generator(op: Subject) -> Check {
    all_compatible("a next state", &[op.result()], &[op.operand(0)])
}
