//! Folding the arithmetic on small tensors of integers by which programs compute sizes.

use terrace_interfaces::constant_value;
use terrace_ir::{ApInt, Attribute, DenseElements, Ir, Op, Rewriter, Signedness, Type, Value};

use crate::record::numbers;
use crate::stablehlo::{ComparisonDirectionAttr, Constant};

/// A shape, or the padding of one, has no more elements.
const LONGEST: u64 = 64;

/// The number of elements of a short tensor of integers.
fn small_count(ty: Type) -> Option<usize> {
    let is_plain = ty.is_ranked_tensor() && ty.element_or_self().int_width().is_some_and(|width| width <= 64);
    ty.element_count().filter(|&count| is_plain && count <= LONGEST).map(|count| count as usize)
}

/// Whether a value of type `ty` could hold sizes.
pub(super) fn is_small(ty: Type) -> bool {
    small_count(ty).is_some()
}

/// The elements of `value`, if it is a constant that could hold sizes.
pub(super) fn small_constant(ir: &Ir, value: Value) -> Option<DenseElements> {
    small_count(value.ty(ir))?;
    value.defined_by::<Constant>(ir).and_then(|_| constant_value(ir, value))?.as_dense()
}

fn integers(ir: &Ir, value: Value) -> Option<Vec<i128>> {
    let elements = small_constant(ir, value)?;
    let ty = elements.element_type();
    let is_unsigned = ty.is_int(1) || ty.signedness() == Some(Signedness::Unsigned);
    elements
        .ints()?
        .map(|int| if is_unsigned { int.to_u64().map(i128::from) } else { int.to_i64().map(i128::from) })
        .collect()
}

/// Replaces `op` by a constant, if its one result is a short tensor of integers that is known.
pub(super) fn fold(rw: &mut Rewriter, op: Op) {
    let &[ty] = &*op.result_types(rw) else { return };
    let Some((count, width)) = small_count(ty).zip(ty.element_or_self().int_width()) else { return };
    let Some(values) = evaluate(rw, op, count, width == 1).filter(|values| values.len() == count) else { return };
    let wrapped = values.into_iter().map(|value| ApInt::from_i128(128, value).trunc(width));
    let elements = DenseElements::from_ints(ty, wrapped, rw.blobs());
    let constant = Constant::create(rw, elements.into());
    rw.replace(op, constant);
}

/// The `count` elements of the result, before they wrap around.
fn evaluate(ir: &Ir, op: Op, count: usize, is_bool: bool) -> Option<Vec<i128>> {
    let name = op.name(ir).as_str().strip_prefix("stablehlo.")?;
    let dimension = op.attribute(ir, "dimension").and_then(Attribute::as_i64);
    if name == "get_dimension_size" {
        let size = *op.operand(ir, 0).ty(ir).shape()?.get(usize::try_from(dimension?).ok()?)?;
        return i32::try_from(size).ok().map(|size| vec![size.into()]);
    }
    let operands = op.iter_operands(ir).map(|operand| integers(ir, operand)).collect::<Option<Vec<_>>>()?;
    let list = |name| numbers(op.attribute(ir, name));
    match (name, &*operands) {
        ("reshape", [all]) => Some(all.clone()),
        ("broadcast" | "broadcast_in_dim", [all]) if all.len() == 1 => Some(all.repeat(count)),
        ("broadcast_in_dim", [all]) if list("broadcast_dimensions").is_sorted() => Some(all.clone()),
        ("concatenate", _) if count > 0 => {
            let rows = op.result(ir, 0).ty(ir).shape()?.get(..dimension? as usize)?.iter().product::<i64>() as usize;
            let row = |row| {
                operands.iter().flat_map(move |all| all.iter().skip(row * all.len() / rows).take(all.len() / rows))
            };
            Some((0..rows).flat_map(row).copied().collect())
        }
        ("slice", [all]) => match [list("start_indices"), list("strides")] {
            [&[start], &[stride]] => {
                Some(all.iter().copied().skip(start as usize).step_by(stride as usize).take(count).collect())
            }
            _ => None,
        },
        (_, []) => None,
        _ => (0..count)
            .map(|index| {
                // A condition or a limit may be one scalar for all elements.
                let elements = operands.iter().map(|all| all.get(index).or(all.first()).copied());
                element(ir, op, name, &elements.collect::<Option<Vec<_>>>()?, is_bool)
            })
            .collect(),
    }
}

fn element(ir: &Ir, op: Op, name: &str, operands: &[i128], is_bool: bool) -> Option<i128> {
    Some(match (name, operands) {
        ("convert", &[a]) if is_bool => (a != 0).into(),
        ("convert", &[a]) => a,
        ("negate", &[a]) => -a,
        ("abs", &[a]) => a.abs(),
        ("sign", &[a]) => a.signum(),
        ("not", &[a]) => !a,
        ("add", &[a, b]) if !is_bool => a + b,
        ("subtract", &[a, b]) => a - b,
        ("multiply", &[a, b]) => a.wrapping_mul(b),
        ("divide", &[a, b]) => a.checked_div(b)?,
        ("remainder", &[a, b]) => a.checked_rem(b)?,
        ("maximum", &[a, b]) => a.max(b),
        ("minimum", &[a, b]) => a.min(b),
        ("and", &[a, b]) => a & b,
        ("or" | "add", &[a, b]) => a | b,
        ("xor", &[a, b]) => a ^ b,
        ("clamp", &[low, a, high]) => a.max(low).min(high),
        ("select", &[0, _, chosen] | &[_, chosen, _]) => chosen,
        ("compare", &[a, b]) => {
            let direction = ComparisonDirectionAttr::cast(op.attribute(ir, "comparison_direction")?)?;
            i128::from(match direction.value().keyword() {
                "EQ" => a == b,
                "NE" => a != b,
                "GE" => a >= b,
                "GT" => a > b,
                "LE" => a <= b,
                _ => a < b,
            })
        }
        _ => return None,
    })
}
