//! Tuples become their members, in order, in the signatures of functions too.

use terrace_dialects_base::func;
use terrace_dialects_stablehlo::stablehlo::{CustomCall, GetTupleElement, Tuple};
use terrace_ir::{Attribute, Diagnostic, Ir, Op, OpState, Rewriter, Type, Value};

fn is_tuple(ty: Type) -> bool {
    ty.as_tuple().is_some()
}

fn leaf_types(types: &[Type]) -> Vec<Type> {
    types.iter().flat_map(|&ty| ty.as_tuple().map_or_else(|| vec![ty], leaf_types)).collect()
}

/// Takes apart the tuples among `values`.
fn leaves(rw: &mut Rewriter, values: &[Value]) -> Vec<Value> {
    let mut found = Vec::new();
    for &value in values {
        let Some(types) = value.ty(rw).as_tuple() else {
            found.push(value);
            continue;
        };
        for (index, &ty) in types.iter().enumerate() {
            let member = GetTupleElement::create(rw, ty, value, index as _).result(rw);
            found.extend(leaves(rw, &[member]));
        }
    }
    found
}

/// Puts a value of type `ty` together from the next of `leaves`.
fn assemble(rw: &mut Rewriter, ty: Type, leaves: &mut dyn Iterator<Item = Value>) -> Value {
    let Some(types) = ty.as_tuple() else { return leaves.next().expect("there is a value for each leaf") };
    let members: Vec<Value> = types.iter().map(|&member| assemble(rw, member, leaves)).collect();
    Tuple::create(rw, ty, &members).result(rw)
}

fn touches_tuples(ir: &Ir, op: Op) -> bool {
    op.iter_operands(ir).chain(op.iter_results(ir)).any(|value| is_tuple(value.ty(ir)))
}

/// Removes all tuples that are passed between functions, custom calls and the tuple ops.
pub(crate) fn flatten_tuples(rw: &mut Rewriter, root: Op) -> Result<(), Diagnostic> {
    for op in root.walk(rw).collect::<Vec<_>>() {
        if let Some(function) = op.cast::<func::Func>(rw) {
            flatten_signature(rw, function);
        } else if (op.is::<func::Call>(rw) || op.is::<func::Return>(rw) || op.is::<CustomCall>(rw))
            && touches_tuples(rw, op)
        {
            flatten_op(rw, op);
        }
    }
    for op in root.walk(rw).filter_map(|op| op.cast::<GetTupleElement>(rw)).collect::<Vec<_>>() {
        let untyped = Op::from(op);
        let tuple = untyped.operand(rw, 0).defined_by::<Tuple>(rw);
        let tuple = tuple.ok_or_else(|| op.error(rw, "cannot be lowered: the op that makes its tuple is not known"))?;
        rw.replace(op, Op::from(tuple).operand(rw, op.index(rw) as usize));
    }
    for op in root.walk(rw).filter(|op| op.is::<Tuple>(rw)).collect::<Vec<_>>().into_iter().rev() {
        if let Some(user) = op.users(rw).next() {
            return Err(user.error(rw, "cannot be lowered: it takes a tuple"));
        }
        rw.erase(op);
    }
    Ok(())
}

fn flatten_op(rw: &mut Rewriter, op: Op) {
    rw.focus(op);
    let (mut state, types) = (OpState::like(rw, op), op.result_types(rw));
    state.set_operands(leaves(rw, &op.operands(rw)).into());
    state.set_result_types(leaf_types(&types).into());
    let mut flat = rw.create(&state).results(rw).into_iter();
    let results: Vec<Value> = types.iter().map(|&ty| assemble(rw, ty, &mut flat)).collect();
    rw.replace(op, &results[..]);
}

fn flatten_signature(rw: &mut Rewriter, function: func::Func) {
    let signature = function.function_type(rw);
    let (inputs, results) = (signature.inputs(), signature.results());
    if !inputs.iter().chain(results).copied().any(is_tuple) {
        return;
    }
    let flat = Type::function(&leaf_types(inputs), &leaf_types(results));
    rw.set_attribute(function, "function_type", Attribute::of_type(flat));
    for (name, types) in [("arg_attrs", inputs), ("res_attrs", results)] {
        if let Some(entries) = function.attribute(rw, name).and_then(Attribute::as_array) {
            let repeated = entries.iter().zip(types).flat_map(|(&entry, &ty)| vec![entry; leaf_types(&[ty]).len()]);
            rw.set_attribute(function, name, Attribute::array(&repeated.collect::<Vec<_>>()));
        }
    }
    let Some(entry) = function.entry_block(rw) else { return };
    rw.focus(function);
    rw.position_at_start(entry);
    for old in entry.arguments(rw) {
        let (ty, location) = (old.ty(rw), old.location(rw));
        let new: Vec<Value> =
            leaf_types(&[ty]).into_iter().map(|leaf| rw.add_argument(entry, leaf, location)).collect();
        let whole = assemble(rw, ty, &mut new.into_iter());
        rw.replace_all_uses(old, whole);
    }
    rw.erase_arguments(entry, |position| position < inputs.len());
}
