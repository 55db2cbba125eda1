//! The ways to make a program smaller. A move need not keep it valid: the search verifies it.

use terrace_dialects_base::{arith, cf, ub};
use terrace_interfaces::{Branch, Function};
use terrace_ir::{Dictionary, FunctionType, InsertionPoint, List, Op, Rewriter, Trait, Type, Value};
use terrace_passes::erase_unreachable_blocks;

/// Changes the program at an op, from an insertion point before it.
pub(crate) type Move = fn(&mut Rewriter, Op) -> Option<()>;

pub(crate) const MOVES: &[Move] = &[
    erase_unused,
    drop_results,
    |rw, op| take_branch(rw, op, 0),
    |rw, op| take_branch(rw, op, 1),
    merge_successor,
    replace_with_operands,
    replace_with_constants,
    |rw, op| inline_region(rw, op, 0),
    |rw, op| inline_region(rw, op, 1),
    replace_with_arguments,
    drop_arguments,
    drop_attributes,
];

fn is_removable(rw: &Rewriter, op: Op) -> bool {
    !op.has_trait(rw, Trait::Terminator) && op.successor_count(rw) == 0
}

/// Whether the symbol table around `symbol` holds a reference to it from elsewhere.
fn is_referenced(rw: &Rewriter, symbol: Op) -> bool {
    let Some((name, table)) = symbol.symbol_name(rw).zip(symbol.parent_op(rw)) else { return false };
    let refers = |op: Op| terrace_passes::symbol_paths(rw, op).iter().any(|path| path.contains(&name));
    table.walk(rw).any(|op| refers(op) && !symbol.contains(rw, op))
}

fn erase_unused(rw: &mut Rewriter, op: Op) -> Option<()> {
    (is_removable(rw, op) && op.is_unused(rw) && !is_referenced(rw, op)).then(|| _ = rw.erase(op))
}

/// A value of the type `ty` that depends on nothing: zero if `arith` has one, and otherwise poison.
fn placeholder(rw: &mut Rewriter, ty: Type) -> Value {
    let (element, is_dense) = (ty.element_or_self(), !ty.is_shaped() || (!ty.is_memref() && ty.has_static_shape()));
    if is_dense && element.is_float() {
        arith::constant_float(rw, ty, 0.0)
    } else if is_dense && (element.is_signless_integer() || element.is_index()) {
        arith::constant_int(rw, ty, 0)
    } else {
        ub::Poison::create(rw, ty).result(rw)
    }
}

/// Replaces each used result of `op` with what `pick` gives for its type.
fn replace_by_type(
    rw: &mut Rewriter,
    op: Op,
    mut pick: impl FnMut(&mut Rewriter, Type) -> Option<Value>,
) -> Option<()> {
    (is_removable(rw, op) && !op.is_unused(rw)).then_some(())?;
    let mut values = List::new();
    for result in op.results(rw) {
        let ty = result.ty(rw);
        values.push(if result.is_unused(rw) {
            None
        } else {
            Some(pick(rw, ty).filter(|value| !value.is_defined_inside(rw, op) && value.defining_op(rw) != Some(op))?)
        });
    }
    rw.replace_partly(op, &values);
    Some(())
}

fn replace_with_operands(rw: &mut Rewriter, op: Op) -> Option<()> {
    replace_by_type(rw, op, |rw, ty| op.iter_operands(rw).find(|operand| operand.ty(rw) == ty))
}

fn replace_with_constants(rw: &mut Rewriter, op: Op) -> Option<()> {
    replace_by_type(rw, op, |rw, ty| Some(placeholder(rw, ty)))
}

/// Uses the first earlier value of the same type: an argument of a region around `op`, or a result in its block.
fn replace_with_arguments(rw: &mut Rewriter, op: Op) -> Option<()> {
    replace_by_type(rw, op, |rw, ty| {
        let visible = op
            .self_and_ancestors(rw)
            .take_while(|&outer| outer == op || !outer.has_trait(rw, Trait::IsolatedFromAbove));
        let arguments = visible.filter_map(|outer| outer.parent_region(rw)).flat_map(|region| region.arguments(rw));
        let earlier =
            op.parent_block(rw)?.ops(rw).take_while(|&other| other != op).flat_map(|other| other.iter_results(rw));
        arguments.chain(earlier).find(|value| value.ty(rw) == ty)
    })
}

/// Replaces `op` with one run of one of its regions.
fn inline_region(rw: &mut Rewriter, op: Op, region: usize) -> Option<()> {
    let block = op.regions(rw).get(region)?.single_block(rw)?;
    (is_removable(rw, op) && op.interface::<dyn Function>(rw).is_none()).then_some(())?;
    let end = block.terminator(rw).filter(|end| end.has_trait(rw, Trait::Terminator));
    let mut arguments = List::new();
    for ty in block.argument_types(rw) {
        let operand = op.iter_operands(rw).find(|operand| operand.ty(rw) == ty);
        arguments.push(operand.unwrap_or_else(|| placeholder(rw, ty)));
    }
    rw.inline_block(block, InsertionPoint::Before(op), &arguments);
    let mut yielded = end.map(|end| end.operands(rw)).unwrap_or_default();
    let mut results = List::new();
    for ty in op.result_types(rw) {
        let found = yielded.iter().position(|value| value.ty(rw) == ty).map(|at| yielded.remove(at));
        results.push(found.unwrap_or_else(|| placeholder(rw, ty)));
    }
    end.into_iter().for_each(|end| _ = rw.erase(end));
    rw.replace(op, &results);
    Some(())
}

/// Makes a conditional branch go to one of its successors.
fn take_branch(rw: &mut Rewriter, op: Op, successor: usize) -> Option<()> {
    let branch = op.interface::<dyn Branch>(rw).filter(|_| op.successor_count(rw) > 1 && op.is_unused(rw))?;
    let (region, operands) = (op.parent_region(rw)?, op.operands(rw));
    cf::Edge::new(op.successor(rw, successor), &operands[branch.forwarded_range(rw, op, successor)]).branch(rw);
    rw.erase(op);
    erase_unreachable_blocks(rw, region);
    Some(())
}

/// Joins a block to the only one that branches to it.
fn merge_successor(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (block, target) = (op.parent_block(rw)?, op.cast::<cf::Branch>(rw)?.successor(rw, 0));
    let arguments = op.operands(rw);
    let is_own = arguments.iter().any(|argument| argument.parent_block(rw) == Some(target));
    (target != block && target.uses(rw).count() == 1 && !is_own).then_some(())?;
    rw.set_insertion_point(None);
    rw.erase(op);
    rw.inline_block(target, InsertionPoint::End(block), &arguments);
    Some(())
}

/// Makes a function that nothing calls return nothing.
fn drop_results(rw: &mut Rewriter, op: Op) -> Option<()> {
    let function = op.interface::<dyn Function>(rw).filter(|_| !is_referenced(rw, op))?;
    let (signature, body) = (function.signature(rw, op), function.body(rw, op)?);
    signature.results().first()?;
    let returns: Vec<Op> = body.ops(rw).filter(|end| end.has_trait(rw, Trait::ReturnLike)).collect();
    returns.into_iter().for_each(|end| _ = rw.set_operands(end, &[]));
    rw.set_attribute(op, "res_attrs", None);
    function.set_signature(rw, op, FunctionType::new(signature.inputs(), &[]));
    Some(())
}

/// Drops the unused arguments of a function that nothing calls.
fn drop_arguments(rw: &mut Rewriter, op: Op) -> Option<()> {
    let function = op.interface::<dyn Function>(rw).filter(|_| !is_referenced(rw, op))?;
    let (signature, entry) = (function.signature(rw, op), function.body(rw, op)?.entry_block(rw)?);
    let is_unused: Vec<bool> = entry.arguments(rw).iter().map(|argument| argument.is_unused(rw)).collect();
    is_unused.contains(&true).then_some(())?;
    rw.erase_arguments(entry, |at| is_unused[at]);
    rw.set_attribute(op, "arg_attrs", None);
    function.set_signature(rw, op, FunctionType::new(&entry.argument_types(rw), signature.results()));
    Some(())
}

fn drop_attributes(rw: &mut Rewriter, op: Op) -> Option<()> {
    (!op.discardable(rw).is_empty()).then(|| _ = rw.set_discardable(op, Dictionary::empty()))
}
