//! Choosing the function to run.

use terrace_interfaces::Callable;
use terrace_interpreter::ScalarType;
use terrace_ir::{Diagnostic, FunctionType, Ir, Op, Visibility};
use terrace_passes::did_you_mean;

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
