//! Ops that stand for other ops: composites, some custom calls, and calls in the computations of reductions.

use terrace_dialects_base::func;
use terrace_dialects_stablehlo::stablehlo;
use terrace_ir::{
    Attribute, Dictionary, InsertionPoint, Ir, List, Mapping, Op, OpState, Rewriter, Type, Value, verify,
};

use crate::{functions, needs_lowering};

/// Calls nested deeper than this stay, so that recursion ends.
const DEEPEST_CALL: usize = 8;

/// Replaces composites, and the custom calls with which portable artifacts spell ops of chlo, by what they stand for.
pub(crate) fn expand(rw: &mut Rewriter, op: Op) {
    let text = |rw: &Rewriter, name| op.attribute(rw, name).and_then(Attribute::as_str).unwrap_or_default();
    rw.focus(op);
    if let Some(composite) = op.cast::<stablehlo::Composite>(rw) {
        if restore_chlo(rw, op, text(rw, "name"), "composite_attributes").is_none() {
            let (types, operands, callee) = (op.result_types(rw), op.operands(rw), composite.decomposition(rw));
            let call = func::Call::create(rw, &types, &operands, callee);
            rw.replace(op, call);
        }
    } else if op.is::<stablehlo::Return>(rw) && op.parent_op(rw).is_some_and(|parent| parent.is::<func::Func>(rw)) {
        // JAX ends the comparators of custom calls this way.
        let operands = op.operands(rw);
        func::Return::create(rw, &operands);
        rw.erase(op);
    } else if op.is::<stablehlo::CustomCall>(rw) {
        match text(rw, "call_target_name") {
            "ApproxTopK" => sort_and_slice(rw, op),
            "mhlo.topk" => restore_chlo(rw, op, "chlo.top_k", "mhlo.attributes"),
            target => target
                .strip_prefix("mhlo.")
                .and_then(|name| restore_chlo(rw, op, &format!("chlo.{name}"), "mhlo.attributes")),
        };
    }
}

fn dictionary(ir: &Ir, op: Op, name: &str) -> Dictionary {
    op.attribute(ir, name).and_then(Attribute::as_dictionary).unwrap_or_else(Dictionary::empty)
}

/// Replaces `op` by `results` of the ops `created` if those are valid, and else erases them.
fn replace_if_valid(rw: &mut Rewriter, op: Op, created: &[Op], results: &[Value]) -> Option<()> {
    let is_valid = created.iter().all(|&new| verify(rw, new).is_ok());
    if is_valid {
        rw.replace(op, results);
    } else {
        rw.erase_all(created);
    }
    is_valid.then_some(())
}

/// Replaces `op` by the op of chlo called `name`, whose own lowering is faster than a decomposition.
fn restore_chlo(rw: &mut Rewriter, op: Op, name: &str, attributes: &str) -> Option<()> {
    let is_known = name == "chlo.top_k" || (name.starts_with("chlo.") && functions::find(name).is_some());
    let mut state = OpState::new(rw.context().op_def(name).filter(|_| is_known)?);
    state.set_operands(op.operands(rw));
    state.set_result_types(op.result_types(rw));
    for &(key, value) in dictionary(rw, op, attributes).entries() {
        match state.def().property_slot(key.as_str()) {
            Some(slot) => state.properties_mut()[slot] = Some(value),
            None => (key.as_str() == "largest" && value.as_bool() == Some(true)).then_some(())?,
        }
    }
    let new = rw.create(&state);
    replace_if_valid(rw, op, &[new], &new.results(rw))
}

/// Answers an approximate search for the best elements exactly. The second half of its operands are initial values.
fn sort_and_slice(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (types, operands) = (op.result_types(rw), op.operands(rw));
    let inputs = operands.get(..types.len()).filter(|_| types.iter().all(|ty| ty.has_static_shape()))?;
    let dimension = dictionary(rw, op, "mhlo.backend_config").get("reduction_dim")?;
    let comparator = op.attribute(rw, "called_computations")?.as_array()?.first()?.as_flat_symbol_ref()?;
    let input_types: List<Type> = inputs.iter().map(|input| input.ty(rw)).collect();
    let sort = Op::from(stablehlo::Sort::create(rw, &input_types, inputs));
    rw.set_attribute(sort, "dimension", dimension);
    let arguments: List<Type> =
        input_types.iter().flat_map(|ty| [Type::tensor(&[], ty.element_or_self()); 2]).collect();
    let block = rw.append_block(sort.region(rw, 0), &arguments);
    let (arguments, truth) = (block.arguments(rw), Type::tensor(&[], Type::int(1)));
    rw.at(InsertionPoint::End(block), |rw| {
        let precedes = Op::from(func::Call::create(rw, &[truth], &arguments, comparator)).results(rw);
        stablehlo::Return::create(rw, &precedes);
    });
    let mut created = vec![sort];
    for (sorted, ty) in sort.results(rw).into_iter().zip(types) {
        let sizes = ty.shape().unwrap_or_default();
        created
            .push(stablehlo::Slice::create(rw, ty, sorted, &vec![0; sizes.len()], sizes, &vec![1; sizes.len()]).into());
    }
    let results: List<Value> = created[1..].iter().map(|slice| slice.result(rw, 0)).collect();
    replace_if_valid(rw, op, &created, &results)
}

/// Whether the regions of `op` work on single elements.
fn has_computation(ir: &Ir, op: Op) -> bool {
    let is_control = op.is::<stablehlo::While>(ir) || op.is::<stablehlo::If>(ir) || op.is::<stablehlo::Case>(ir);
    needs_lowering(ir, op) && !is_control
}

/// Inlines the calls in regions that work on single elements, so that they become scalar code.
pub(crate) fn inline_into_computations(rw: &mut Rewriter, root: Op) {
    for _ in 0..DEEPEST_CALL {
        let calls = root.walk(rw).filter_map(|op| op.cast::<func::Call>(rw));
        let calls: Vec<_> = calls.filter(|call| call.ancestors(rw).any(|op| has_computation(rw, op))).collect();
        if calls.into_iter().filter_map(|call| inline(rw, call)).count() == 0 {
            return;
        }
    }
}

fn inline(rw: &mut Rewriter, call: func::Call) -> Option<()> {
    let callee = call.resolve_name(rw, call.callee(rw))?;
    let is_recursive = callee.contains(rw, *call);
    let body = callee.region(rw, 0).single_block(rw).filter(|_| !is_recursive)?;
    let returned = body.terminator(rw)?.operands(rw);
    let mut mapping = Mapping::new();
    mapping.map_all(&body.arguments(rw), &Op::from(call).operands(rw));
    rw.focus(call);
    for op in body.ops_without_terminator(rw).collect::<Vec<_>>() {
        rw.clone_op(op, &mut mapping);
    }
    rw.replace(call, mapping.values(&returned));
    Some(())
}
