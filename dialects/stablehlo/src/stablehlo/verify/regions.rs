//! Control flow, calls, tuples, and the ops that apply a region to elements.

use terrace_ir::{Attribute, Op, Type};

use super::subject::*;
use crate::record::numbers;

/// Whether the elements of `from` widen to those of `to`.
fn promotes(from: Type, to: Type) -> bool {
    let class = |ty: Type| {
        let element = ty.element_or_self();
        ((element.is_integer(), element.is_complex()), element.complex_element().unwrap_or(element).bit_width())
    };
    class(from).0 == class(to).0 && class(from).1 <= class(to).1
}

/// Checks a region that combines `inputs`, starting from `inits`, and the elements of the op's results.
/// The region works on scalars, or on some of the `kept` dimensions.
pub(super) fn reduces(op: Subject, region: usize, inputs: &[Type], inits: &[Type], kept: &[i64]) -> Check {
    let ((arguments, returned), results) = (op.signature(region)?, op.results());
    ensure!(
        returned.len() == inputs.len() && results.len() == inputs.len(),
        "needs a result, of the op and of its region, for each of {} inputs",
        inputs.len()
    );
    all_compatible("region arguments", &arguments, &returned.repeat(2))?;
    for (((&total, &input), &init), result) in returned.iter().zip(inputs).zip(inits).zip(results) {
        ensure!(
            total.is_ranked_tensor() && promotes(input, total) && promotes(init, total),
            "cannot accumulate {input:?} and {init:?} in {total:?}"
        );
        ensure!(result.element_type() == total.element_type(), "accumulates in {total:?}, but gives {result:?}");
        has_shape("an initial value", init, shape(total))?;
        let mut kept = kept.iter();
        ensure!(
            shape(total).iter().all(|&size| kept.any(|&other| sizes_agree(size, other))),
            "accumulates in {total:?}, whose dimensions the result lacks"
        );
    }
    Ok(())
}

/// The shape of the results of a `reduce`.
pub(super) fn reduced(op: Subject) -> Check<Vec<i64>> {
    let input = first_half_shape(op)?;
    Ok(pick(&input, &other_dims("dimensions", &[op.list("dimensions")], input.len())?))
}

pub(super) fn reduce(op: Subject) -> Check {
    let (types, kept) = (op.operands(), reduced(op)?);
    let (inputs, inits) = types.split_at(types.len() / 2);
    reduces(op, 0, inputs, inits, &kept)?;
    op.gives(&kept)
}

/// Checks that the first region takes `expected` and gives one boolean.
pub(super) fn decides(op: Subject, expected: &[Type]) -> Check {
    let (arguments, returned) = op.signature(0)?;
    all_compatible("region arguments", &arguments, expected)?;
    all_compatible("region results", &returned, &[scalar(Type::int(1))])
}

pub(super) fn map(op: Subject) -> Check {
    let (rank, (arguments, returned)) = (common_shape(&op.operands())?.len() as i64, op.signature(0)?);
    ensure!(
        op.list("dimensions").iter().copied().eq(0..rank),
        "needs all {rank} dimensions, in order, in 'dimensions'"
    );
    all_compatible("region arguments", &arguments, &op.operands().into_iter().map(scalar).collect::<Vec<_>>())?;
    all_compatible("region results", &returned, &[scalar(op.result())])
}

pub(super) fn sort(op: Subject) -> Check {
    let (rank, dim) = (common_shape(&op.operands())?.len() as i64, op.int("dimension").unwrap_or(-1));
    ensure!((-rank..rank).contains(&dim), "sorts along dimension {dim}, but the rank is {rank}");
    decides(op, &op.operands().into_iter().flat_map(|ty| [scalar(ty); 2]).collect::<Vec<_>>())?;
    all_compatible("results", &op.results(), &op.operands())
}

pub(super) fn branches(op: Subject) -> Check {
    ensure!(!op.state.regions().is_empty(), "needs at least one branch");
    (0..op.state.regions().len()).try_for_each(|region| {
        let (arguments, returned) = op.signature(region)?;
        ensure!(arguments.is_empty(), "needs branches without arguments");
        all_compatible("branch results", &returned, &op.results())
    })
}

pub(super) fn while_loop(op: Subject) -> Check {
    let (arguments, returned) = op.signature(1)?;
    decides(op, &op.operands())?;
    all_compatible("body arguments", &arguments, &op.operands())?;
    all_compatible("body results", &returned, &op.operands())?;
    optimization_barrier(op)
}

pub(super) fn optimization_barrier(op: Subject) -> Check {
    all_compatible("results", &op.results(), &op.operands())
}

pub(super) fn tuple(op: Subject) -> Check {
    all_compatible("results", &op.results(), &[Type::tuple(&op.operands())])
}

/// The member of nested tuples at `path`.
pub(super) fn member(ty: Type, path: &[i64]) -> Check<Type> {
    let step = |ty: Type, index: i64| ty.as_tuple()?.get(usize::try_from(index).ok()?).copied();
    path.iter().try_fold(ty, |ty, &index| step(ty, index).ok_or_else(|| format!("refers to member {index} of {ty:?}")))
}

pub(super) fn get_tuple_element(op: Subject) -> Check {
    all_compatible("results", &op.results(), &[member(op.operand(0), op.int("index").as_slice())?])
}

pub(super) fn composite(op: Subject, composite: Op) -> Check {
    let name = op.attribute("name").and_then(Attribute::as_str).unwrap_or_default();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    let is_name =
        name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.contains('.') && name.split('.').all(is_word);
    ensure!(is_name, "needs a name such as 'dialect.op', not '{name}'");
    let function = op.attribute("decomposition").and_then(|symbol| composite.resolve_symbol(op.ir, symbol));
    let signature = function.and_then(|function| function.attribute(op.ir, "function_type")?.as_type());
    let expected = Type::function(&op.operands(), &op.results());
    ensure!(signature == Some(expected), "needs a function of type {expected:?} as its decomposition");
    Ok(())
}

fn has_layouts(types: &[Type], layouts: &[Attribute]) -> Check {
    ensure!(types.len() == layouts.len(), "has {} layouts for {} values", layouts.len(), types.len());
    for (&ty, layout) in types.iter().zip(layouts) {
        ensure!(ty.as_tuple().is_none(), "cannot give a layout to {ty:?}");
        let rank = shape(ty).len();
        let order = layout
            .as_dense()
            .filter(|order| order.len() == rank)
            .ok_or(format!("needs a layout of {rank} dimensions for {ty:?}"))?;
        other_dims("layout dimensions", &[&order.iter().filter_map(Attribute::as_i64).collect::<Vec<_>>()], rank)?;
    }
    Ok(())
}

pub(super) fn custom_call(op: Subject) -> Check {
    const TYPED_FFI: i64 = 4;
    let (operands, array) = (Type::tuple(&op.operands()), |name| op.attribute(name).and_then(Attribute::as_array));
    let output = if op.results().len() == 1 { op.result() } else { Type::tuple(&op.results()) };
    match (array("operand_layouts"), array("result_layouts")) {
        (Some(inputs), Some(outputs)) => {
            has_layouts(&op.operands(), inputs)?;
            has_layouts(output.as_tuple().unwrap_or(&[output]), outputs)?;
        }
        (None, None) => {}
        _ => return Err("needs layouts for both its operands and its results, or for neither".into()),
    }
    for (_, alias) in array("output_operand_aliases").unwrap_or_default().iter().filter_map(|alias| alias.as_dialect())
    {
        let from = member(member(operands, alias[1].as_i64().as_slice())?, numbers(alias[2]))?;
        let to = member(output, numbers(alias[0]))?;
        ensure!(from == to, "lets a result of type {to:?} share memory with an operand of type {from:?}");
    }
    let is_typed = op.int("api_version") == Some(TYPED_FFI);
    ensure!(
        op.attribute("backend_config").is_none_or(|config| config.as_dictionary().is_some() == is_typed),
        "needs a dictionary as 'backend_config' under API version {TYPED_FFI}, and else a string"
    );
    Ok(())
}
