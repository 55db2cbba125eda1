//! The walk through one function.

use terrace_dialects_base::func;
use terrace_interfaces::is_trivially_dead;
use terrace_ir::{
    Attribute, DenseElements, Diagnostic, InsertionPoint, Ir, List, Op, OpState, Region, Rewriter, Type, Value,
};

use super::calls::{self, Functions};
use super::{assertions, dynamism, fold};
use crate::record::numbers;
use crate::stablehlo::verify::{Rule, compatible, constant_list};
use crate::stablehlo::{Case, Constant, CustomCall, If, While};

pub(super) fn is_hlo(ir: &Ir, op: Op) -> bool {
    matches!(op.def(ir).dialect().as_str(), "stablehlo" | "chlo")
}

fn is_dynamic(ty: Type) -> bool {
    match ty.as_tuple() {
        Some(members) => members.iter().copied().any(is_dynamic),
        None => ty.is_tensor() && !ty.has_static_shape(),
    }
}

fn has_dynamic_type(ir: &Ir, op: Op) -> bool {
    let arguments = op.regions(ir).into_iter().flat_map(|region| region.arguments(ir));
    op.iter_operands(ir).chain(op.iter_results(ir)).chain(arguments).any(|value| is_dynamic(value.ty(ir)))
}

/// Whether `op` itself has a size that is unknown or an operand, or asserts something about sizes.
pub(super) fn is_symbolic(ir: &Ir, op: Op) -> bool {
    has_dynamic_type(ir, op) || dynamism::has_size_operands(ir, op) || assertions::is_assertion(ir, op)
}

/// All that two compatible types tell. Bounds go once nothing is left to bound.
fn merge(old: Type, new: Type) -> Type {
    if let Some((old, new)) = old.as_tuple().zip(new.as_tuple()) {
        return Type::tuple(&old.iter().zip(new).map(|(&old, &new)| merge(old, new)).collect::<Vec<_>>());
    }
    let Some(found) = new.shape().filter(|_| is_dynamic(old)) else { return old };
    let sizes: Vec<i64> = old.shape().unwrap_or(found).iter().zip(found).map(|(&a, &b)| a.max(b)).collect();
    let merged = Type::tensor(&sizes, old.element_or_self());
    if old.encoding().is_some() && is_dynamic(merged) { old } else { merged }
}

/// Whether `op` stays valid, or is made so, when the types of its operands are refined.
fn accepts_refinement(ir: &Ir, op: Op, function: Op) -> bool {
    if calls::callee_property(ir, op).is_some() {
        return calls::callee(ir, op).is_some();
    }
    is_hlo(ir, op) || Some(op) == only_return(ir, function)
}

pub(super) fn only_return(ir: &Ir, function: Op) -> Option<Op> {
    function.region(ir, 0).single_block(ir)?.last_op(ir).filter(|end| end.is::<func::Return>(ir))
}

/// Refines `function` in place, for arguments of the given `types`, some of which are `constants`.
pub(super) fn refine_function(
    rw: &mut Rewriter,
    functions: &mut Functions,
    function: Op,
    types: &[Type],
    constants: &[Option<Attribute>],
) -> Result<(), Diagnostic> {
    let (body, signature) = (function.region(rw, 0), calls::signature(rw, function).expect("it has a body"));
    let others = body.walk(rw).filter(|&op| !accepts_refinement(rw, op, function));
    let others: Vec<_> = others.map(|op| (op, op.operand_types(rw))).collect();
    let (arguments, entry) = (body.arguments(rw), body.entry_block(rw).expect("it has a body"));
    for (&argument, &ty) in arguments.iter().zip(types) {
        rw.set_type(argument, merge(argument.ty(rw), ty));
    }
    for (&argument, value) in arguments.iter().zip(constants).filter_map(|(to, &value)| Some((to, value?))) {
        rw.position_at_start(entry);
        rw.set_current_location(function.location(rw));
        let constant = Constant::create(rw, value).output(rw);
        rw.replace_all_uses(argument, constant);
    }
    Walk { functions }.region(rw, body)?;
    others.into_iter().try_for_each(|(op, types)| restore_operand_types(rw, op, &types))?;
    for op in function.post_order(rw).into_iter().rev() {
        if op.is_alive(rw) && is_hlo(rw, op) && is_trivially_dead(rw, op) {
            rw.erase(op);
        }
    }
    let results = only_return(rw, function).map_or(signature.results().into(), |end| end.operand_types(rw));
    let refined = Type::function(&entry.argument_types(rw), &results);
    rw.set_attribute(function, "function_type", Attribute::of_type(refined));
    Ok(())
}

/// Casts the operands of an op of another dialect back to the `types` that they had.
fn restore_operand_types(rw: &mut Rewriter, op: Op, types: &[Type]) -> Result<(), Diagnostic> {
    if !op.is_alive(rw) {
        return Ok(());
    }
    for (position, (operand, &ty)) in op.operands(rw).into_iter().zip(types).enumerate() {
        if operand.ty(rw) != ty {
            let cast = rw.context().op_def("tensor.cast").filter(|_| ty.is_tensor());
            let refusal = || op.error(rw, format!("needs {ty}, which was refined to {}", operand.ty(rw)));
            let mut cast = OpState::new(cast.ok_or_else(refusal)?);
            cast.operands_mut().push(operand);
            cast.result_types_mut().push(ty);
            rw.focus(op);
            let cast = rw.create(&cast).result(rw, 0);
            rw.set_operand(op, position, cast);
        }
    }
    Ok(())
}

/// Adds to the types of the results of `op` what `found` tells.
pub(super) fn refine_results(rw: &mut Rewriter, op: Op, found: &[Type]) -> Result<(), Diagnostic> {
    for (result, &ty) in op.results(rw).into_iter().zip(found) {
        if !compatible(result.ty(rw), ty) {
            return Err(op.error(rw, format!("is declared to give {}, but would give {ty}", result.ty(rw))));
        }
        rw.set_type(result, merge(result.ty(rw), ty));
    }
    Ok(())
}

fn returned(ir: &Ir, region: Region) -> List<Value> {
    region.entry_block(ir).and_then(|block| block.last_op(ir)).map(|end| end.operands(ir)).unwrap_or_default()
}

/// The branch of an `if` or a `case` that is known to be taken.
fn taken_branch(ir: &Ir, op: Op) -> Option<Region> {
    if !op.is::<If>(ir) && !op.is::<Case>(ir) {
        return None;
    }
    let (choice, last) = (*constant_list(ir, op.operand(ir, 0))?.first()?, op.region_count(ir) - 1);
    let index = if op.is::<If>(ir) { usize::from(choice == 0) } else { usize::try_from(choice).unwrap_or(last) };
    Some(op.region(ir, index.min(last)))
}

struct Walk<'a> {
    functions: &'a mut Functions,
}

impl Walk<'_> {
    fn region(&mut self, rw: &mut Rewriter, region: Region) -> Result<(), Diagnostic> {
        region.ops(rw).collect::<Vec<_>>().into_iter().try_for_each(|op| self.op(rw, op))
    }

    fn op(&mut self, rw: &mut Rewriter, op: Op) -> Result<(), Diagnostic> {
        if let Some(callee) = calls::callee(rw, op) {
            return self.functions.specialize(rw, op, callee);
        }
        if let Some(branch) = taken_branch(rw, op) {
            return self.inline_branch(rw, op, branch);
        }
        if op.is::<While>(rw) {
            return self.while_loop(rw, op);
        }
        op.regions(rw).into_iter().try_for_each(|region| self.region(rw, region))?;
        if assertions::is_assertion(rw, op) {
            return assertions::check(rw, op);
        }
        if is_hlo(rw, op) {
            rw.focus(op);
            infer(rw, op)?;
            match dynamism::make_static(rw, op)? {
                Some(made) => made.into_iter().try_for_each(|new| self.op(rw, new))?,
                None => fold::fold(rw, op),
            }
        }
        Ok(())
    }

    fn inline_branch(&mut self, rw: &mut Rewriter, op: Op, branch: Region) -> Result<(), Diagnostic> {
        self.region(rw, branch)?;
        let (values, block) = (returned(rw, branch), branch.entry_block(rw).expect("a branch has one block"));
        rw.erase(block.last_op(rw).expect("a branch ends in a return"));
        rw.inline_block(block, InsertionPoint::Before(op), &[]);
        rw.replace(op, values);
        Ok(())
    }

    /// Each carried value keeps the shape that it starts with. A constant that is only passed on stays a constant.
    fn while_loop(&mut self, rw: &mut Rewriter, op: Op) -> Result<(), Diagnostic> {
        let (regions, body) = (op.regions(rw), op.region(rw, 1));
        refine_results(rw, op, &op.operand_types(rw))?;
        for (position, passed_on) in returned(rw, body).into_iter().enumerate() {
            let (start, result) = (op.operand(rw, position), op.result(rw, position));
            let carried = [0, 1].map(|region| regions[region].arguments(rw)[position]);
            for argument in carried {
                rw.set_type(argument, merge(argument.ty(rw), result.ty(rw)));
            }
            if passed_on == carried[1] && fold::small_constant(rw, start).is_some() {
                for value in carried.into_iter().chain([result]) {
                    rw.replace_all_uses(value, start);
                }
            }
        }
        regions.into_iter().try_for_each(|region| self.region(rw, region))?;
        for (next, ty) in returned(rw, body).into_iter().map(|next| next.ty(rw)).zip(op.result_types(rw)) {
            if !compatible(next, ty) || merge(next, ty) != next {
                return Err(op.error(rw, format!("cannot be specialised: its body takes {ty}, but gives {next}")));
            }
        }
        Ok(())
    }
}

fn infer(rw: &mut Rewriter, op: Op) -> Result<(), Diagnostic> {
    let is_open = op.iter_results(rw).any(|result| is_dynamic(result.ty(rw)));
    if is_open && op.is::<CustomCall>(rw) {
        return refine_results(rw, op, &custom_call_types(rw, op));
    }
    let Some(rule) = is_open.then(|| Rule::of(op.def(rw))).flatten() else { return Ok(()) };
    let types = rule.refined(rw, op).map_err(|problem| op.error(rw, problem))?;
    refine_results(rw, op, &types)
}

/// A result of a custom call has the type of the operand that it shares memory with, or a shape that an operand holds.
fn custom_call_types(ir: &Ir, op: Op) -> List<Type> {
    let (operands, mut types) = (op.operands(ir), op.result_types(ir));
    if dynamism::call_target(ir, op) == Some("Sharding") {
        return op.operand_types(ir);
    }
    let operand = |position: Attribute| operands.get(usize::try_from(position.as_i64()?).ok()?).copied();
    let holders = op.attribute(ir, dynamism::SHAPE_OPERANDS).and_then(Attribute::as_dense);
    for (ty, holder) in types.iter_mut().zip(holders.into_iter().flat_map(DenseElements::iter)) {
        let sizes = operand(holder).and_then(|holder| constant_list(ir, holder));
        if let Some(sizes) = sizes.filter(|sizes| ty.is_tensor() && sizes.iter().all(|&size| size >= 0)) {
            *ty = Type::tensor(&sizes, ty.element_or_self());
        }
    }
    let aliases = op.attribute(ir, "output_operand_aliases").and_then(Attribute::as_array).unwrap_or_default();
    for (_, alias) in aliases.iter().filter_map(|alias| alias.as_dialect()) {
        let result = match (numbers(alias[0]), types.len()) {
            ([], 1) => 0,
            (&[result], 2..) => result as usize,
            _ => continue,
        };
        if let Some(shared) = operand(alias[1]).filter(|_| numbers(alias[2]).is_empty()) {
            types[result] = shared.ty(ir);
        }
    }
    types
}
