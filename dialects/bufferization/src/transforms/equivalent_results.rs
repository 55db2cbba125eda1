//! Dropping the results of functions that only hand a buffer argument back.

use terrace_dialects_base::func;
use terrace_dialects_core::memref;
use terrace_dialects_core::shaped::cast_to;
use terrace_interfaces::{Function, Side};
use terrace_ir::{FunctionType, Ir, List, Op, OpState, Rewriter, Type, Value, Visibility};

use super::callers::Callers;
use crate::one_shot::calls::returns;

pub(super) fn drop_results(rw: &mut Rewriter, root: Op, includes_public: bool) {
    let callers = Callers::find(rw, root);
    let may_change = |function: &func::Func| {
        **function != root
            && (includes_public || function.visibility(rw) != Visibility::Public)
            && callers.knows_all(rw, **function)
    };
    for function in root.walk(rw).filter_map(|op| op.cast(rw)).filter(may_change).collect::<Vec<func::Func>>() {
        let returns = returns(rw, *function);
        let positions = 0..function.function_type(rw).results().len();
        let arguments: Vec<Option<usize>> =
            positions.map(|position| returned_argument(rw, &returns, position)).collect();
        if arguments.iter().any(Option::is_some) {
            rw.step("drop_equivalent_results", |rw| {
                shrink_function(rw, function, &returns, &arguments);
                callers.of(*function).iter().for_each(|&call| shrink_call(rw, call, &arguments));
                Some(())
            });
        }
    }
}

/// The buffer argument that all `returns` give at `position`, casts aside.
fn returned_argument(ir: &Ir, returns: &[Op], position: usize) -> Option<usize> {
    let uncast = |value: &Value| Some(value.defined_by::<memref::Cast>(ir)?.source(ir));
    let mut values =
        returns.iter().filter_map(|op| std::iter::successors(Some(op.operand(ir, position)), uncast).last());
    let first = values.next().filter(|first| first.ty(ir).is_memref() && values.all(|other| other == *first))?;
    let (from, to) = (first.ty(ir), returns[0].operand(ir, position).ty(ir));
    let is_argument = first.defining_block(ir)?.is_entry(ir);
    (is_argument && (from == to || memref::Cast::is_valid(from, to))).then(|| first.position(ir))
}

/// Those of `items`, one for each result, that stay.
fn kept<T>(items: impl IntoIterator<Item = T>, arguments: &[Option<usize>]) -> List<T> {
    items.into_iter().zip(arguments).filter(|(_, argument)| argument.is_none()).map(|(item, _)| item).collect()
}

fn shrink_attributes(rw: &mut Rewriter, op: Op, arguments: &[Option<usize>]) {
    let name = Side::Results.attribute_name();
    if let Some(attributes) = op.attribute(rw, name).and_then(|all| all.as_array()) {
        let attributes = kept(attributes.iter().copied(), arguments);
        rw.set_attribute(op, name, (!attributes.is_empty()).then(|| terrace_ir::Attribute::array(&attributes)));
    }
}

fn shrink_function(rw: &mut Rewriter, function: func::Func, returns: &[Op], arguments: &[Option<usize>]) {
    let signature = function.function_type(rw);
    let results: List<Type> = kept(signature.results().iter().copied(), arguments);
    if let Some(model) = function.interface::<dyn Function>(rw) {
        model.set_signature(rw, *function, FunctionType::new(signature.inputs(), &results));
    }
    shrink_attributes(rw, *function, arguments);
    for &op in returns {
        rw.set_operands(op, &kept(op.operands(rw), arguments));
    }
}

fn shrink_call(rw: &mut Rewriter, call: Op, arguments: &[Option<usize>]) {
    rw.focus(call);
    let mut state = OpState::like(rw, call);
    state.set_result_types(kept(call.result_types(rw), arguments));
    let new = rw.create(&state);
    shrink_attributes(rw, new, arguments);
    let (mut remaining, mut results) = (new.results(rw).into_iter(), List::new());
    for (argument, ty) in arguments.iter().zip(call.result_types(rw)) {
        results
            .extend(argument.map(|argument| cast_to(rw, state.operands()[argument], ty)).or_else(|| remaining.next()));
    }
    rw.replace(call, results);
}
