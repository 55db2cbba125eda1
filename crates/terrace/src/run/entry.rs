//! Choosing the function to run.

use terrace_interfaces::{Callable, DataLayout};
use terrace_interpreter::{ScalarType, boundary_type};
use terrace_ir::{Diagnostic, FunctionType, Ir, Op, Type, Visibility};
use terrace_passes::did_you_mean;
use terrace_runtime::TensorType;

/// How many functions an error offers to choose from.
const LISTED_CHOICES: usize = 10;

/// The function called `name` in `module` or a module inside it. Without a name it is `main`, or else the only public
/// function that returns something.
pub fn find_entry(ir: &Ir, module: Op, name: Option<&str>) -> Result<Op, Diagnostic> {
    let (functions, wanted) = (defined_functions(ir, module), name.unwrap_or("main"));
    let returns_something =
        |&&(_, op): &&(&str, Op)| op.visibility(ir) == Visibility::Public && !signature(ir, op).results().is_empty();
    let named = functions.iter().find(|(name, _)| *name == wanted);
    match (named, name, &functions.iter().filter(returns_something).collect::<Vec<_>>()[..]) {
        (Some(&(_, entry)), ..) | (None, None, &[&(_, entry)]) => Ok(entry),
        _ => {
            let names: Vec<&str> = functions.iter().map(|&(name, _)| name).collect();
            Err(Diagnostic::error(
                module.location(ir),
                format!("there is no function '{wanted}' to run{}", advice(wanted, &names)),
            ))
        }
    }
}

fn advice(wanted: &str, names: &[&str]) -> String {
    let suggestion = did_you_mean(wanted, names);
    if !suggestion.is_empty() || names.is_empty() {
        return suggestion;
    }
    let rest = if names.len() > LISTED_CHOICES { ", …" } else { "" };
    format!("; '-e' can choose {}{rest}", names[..names.len().min(LISTED_CHOICES)].join(", "))
}

/// The functions that have a body, those of outer modules first.
fn defined_functions(ir: &Ir, module: Op) -> Vec<(&'static str, Op)> {
    let (mut functions, mut tables) = (Vec::new(), std::collections::VecDeque::from([module]));
    while let Some(table) = tables.pop_front() {
        for op in table.symbol_block(ir).into_iter().flat_map(|block| block.ops(ir)) {
            match op.interface::<dyn Callable>(ir) {
                Some(callable) => {
                    functions.extend(callable.body(ir, op).and(op.symbol_name(ir)).map(|name| (name.as_str(), op)))
                }
                None => tables.push_back(op),
            }
        }
    }
    functions
}

/// The type of a function that [`find_entry`] gave.
pub(super) fn signature(ir: &Ir, function: Op) -> FunctionType {
    function.interface::<dyn Callable>(ir).expect("an entry is callable").signature(ir, function)
}

/// What a caller gives or gets for a value of `ty`, if that is a scalar, or a ranked tensor or memref of scalars.
pub(super) fn tensor_type(ty: Type) -> Option<TensorType> {
    boundary_type(ty).map(|(element, shape)| TensorType::new(element, shape))
}

/// What a function that [`find_entry`] gave takes, if it can be run.
pub fn input_types(ir: &Ir, entry: Op) -> Result<Vec<TensorType>, Diagnostic> {
    check_entry(ir, entry).map(|(inputs, _)| inputs)
}

/// The types of the inputs and of the results of `entry`, if it can be run.
pub(super) fn check_entry(ir: &Ir, entry: Op) -> Result<(Vec<TensorType>, Vec<TensorType>), Diagnostic> {
    // A program for another target would silently compute something else here.
    let layout = DataLayout::of(ir, entry);
    if layout.size_in_bits(Type::index()) != Some(64) || layout.is_big_endian() {
        return Err(entry.error(ir, "cannot be run: its data layout is not little-endian with a 64-bit index"));
    }
    let refusal = |ty: Type| {
        entry.error(
            ir,
            format!("cannot be the entry: '{ty}' is neither a scalar nor a ranked tensor or memref of scalars"),
        )
    };
    let all = |types: &[Type]| -> Result<Vec<_>, _> {
        types.iter().map(|&ty| tensor_type(ty).ok_or_else(|| refusal(ty))).collect()
    };
    Ok((all(signature(ir, entry).inputs())?, all(signature(ir, entry).results())?))
}

/// Checks that `entry` takes `given` scalars, and returns scalars.
pub(super) fn check_signature(ir: &Ir, entry: Op, given: usize) -> Result<(), Diagnostic> {
    let (inputs, results) = (signature(ir, entry).inputs(), signature(ir, entry).results());
    if inputs.len() != given {
        return Err(
            entry.error(ir, format!("cannot be the entry: it is given {given} arguments, but takes {}", inputs.len()))
        );
    }
    match inputs.iter().chain(results).find(|&&ty| ScalarType::of(ty).is_none()) {
        Some(ty) => Err(entry.error(ir, format!("cannot be the entry: '{ty}' is not a scalar type"))),
        None => Ok(()),
    }
}
