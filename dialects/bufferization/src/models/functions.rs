//! Functions, calls and returns.

use terrace_dialects_base::func;
use terrace_dialects_core::memref;
use terrace_interfaces::Side;
use terrace_ir::{Attribute, Diagnostic, FunctionType, Ir, List, Op, Rewriter, Type, TypedOp, Use, Value};

use super::Models;
use super::control_flow::branched_type;
use crate::bufferization::{BUFFER_LAYOUT, WRITABLE};
use crate::one_shot::calls::{Access, Summary, argument_attribute, returns};
use crate::one_shot::interface::owner;
use crate::one_shot::types::buffer_like;
use crate::one_shot::{Alias, BufferTypes, Bufferizable, Bufferizer, Facts};

pub(super) const MODELS: Models =
    &[(func::Func::NAME, &Function), (func::Call::NAME, &Call), (func::Return::NAME, &Return)];

fn boundary_type(types: &BufferTypes, ty: Type) -> Option<Type> {
    if ty.is_tensor() { types.with_layout(ty, types.options().boundary_layout) } else { Some(ty) }
}

/// The type that an argument of `function` has once that is bufferized.
fn argument_type(ir: &Ir, types: &BufferTypes, function: func::Func, position: usize) -> Option<Type> {
    let given = function.function_type(ir).inputs()[position];
    let ty = boundary_type(types, given)?;
    let layout = argument_attribute(ir, *function, position, BUFFER_LAYOUT).filter(|_| given.is_ranked_tensor());
    layout.map_or(Some(ty), |layout| {
        Some(buffer_like(ty, Some(layout), ty.memory_space())).filter(|ty| ty.verify().is_ok())
    })
}

fn signature(ir: &Ir, types: &BufferTypes, function: func::Func) -> Result<FunctionType, Diagnostic> {
    let given = function.function_type(ir);
    let inputs: Option<Vec<Type>> =
        (0..given.inputs().len()).map(|at| argument_type(ir, types, function, at)).collect();
    let results: Option<Vec<Type>> = given.results().iter().map(|&ty| boundary_type(types, ty)).collect();
    let signature = inputs.zip(results).map(|(inputs, results)| FunctionType::new(&inputs, &results));
    signature
        .ok_or_else(|| function.error(ir, "has a tensor in its signature for which no memory space and layout follow"))
}

struct Function;

impl Bufferizable for Function {
    fn is_writable(&self, facts: &Facts, value: Value) -> bool {
        let ir = facts.ir();
        let declared = || argument_attribute(ir, owner(ir, value), value.position(ir), WRITABLE)?.as_bool();
        !value.defining_block(ir).is_some_and(|block| block.is_entry(ir)) || declared().unwrap_or(true)
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        if !value.defining_block(ir)?.is_entry(ir) {
            return branched_type(ir, types, value);
        }
        argument_type(ir, types, func::Func::wrap(owner(ir, value)), value.position(ir))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let signature = signature(rw, buffers.types(), func::Func::wrap(op))?;
        func::Func::wrap(op).set_function_type(rw, signature);
        drop_spent_attributes(rw, op, signature.inputs().len());
        buffers.retype(rw, op)
    }
}

/// Removes from the arguments what only said how to bufferize them.
fn drop_spent_attributes(rw: &mut Rewriter, op: Op, count: usize) {
    let Some(function) = op.interface::<dyn terrace_interfaces::Function>(rw) else { return };
    let rest = |position| function.attrs_at(rw, op, Side::Arguments, position).without(WRITABLE).without(BUFFER_LAYOUT);
    let attributes: Vec<_> = (0..count).map(rest).collect();
    function.set_all_attrs(rw, op, Side::Arguments, &attributes);
}

struct Return;

impl Bufferizable for Return {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let Some(function) = op.enclosing::<func::Func>(rw) else { return Ok(()) };
        let mut results = function.function_type(rw).results().iter().enumerate();
        results.try_for_each(|(position, &ty)| buffers.pass_as(rw, Use::new(op, position), ty))
    }
}

/// Gives each result that was a tensor in the signature `before` the layout of what is returned, if all returns agree.
pub(crate) fn tighten_results(rw: &mut Rewriter, function: Op, before: Option<Attribute>) {
    let before = before.and_then(|before| before.as_type()?.as_function());
    let Some((function, before)) = function.cast::<func::Func>(rw).zip(before) else { return };
    let (signature, returns) = (function.function_type(rw), returns(rw, *function));
    let mut results = signature.results().to_vec();
    for (position, ty) in results.iter_mut().enumerate().filter(|&(position, _)| before.results()[position].is_tensor())
    {
        let uncast = |op: &Op| Some(op.operand(rw, position).defined_by::<memref::Cast>(rw)?.source(rw));
        let sources: List<Value> = returns.iter().map(uncast).collect::<Option<_>>().unwrap_or_default();
        let tight = sources.first().map(|source| source.ty(rw)).filter(|tight| tight.shape() == ty.shape());
        if let Some(tight) = tight.filter(|&tight| sources.iter().all(|source| source.ty(rw) == tight)) {
            *ty = tight;
            for (&op, source) in returns.iter().zip(sources) {
                rw.set_operand(op, position, source);
            }
        }
    }
    if results != signature.results() {
        function.set_function_type(rw, FunctionType::new(signature.inputs(), &results));
    }
}

struct Call;

fn callee(ir: &Ir, call: Op) -> Option<func::Func> {
    call.resolve_name(ir, func::Call::wrap(call).callee(ir))?.cast(ir)
}

fn summary<'a>(facts: &'a Facts, call: Op) -> Option<&'a Summary> {
    facts.summary(*callee(facts.ir(), call)?)
}

fn access(facts: &Facts, operand: Use) -> Access {
    let found = summary(facts, operand.op()).and_then(|summary| summary.arguments[operand.position()]);
    let declared = || Access::declared(facts.ir(), *callee(facts.ir(), operand.op())?, operand.position());
    found.or_else(declared).unwrap_or(Access { reads: true, writes: true })
}

impl Bufferizable for Call {
    fn reads(&self, facts: &Facts, operand: Use) -> bool {
        access(facts, operand).reads
    }

    fn writes(&self, facts: &Facts, operand: Use) -> bool {
        access(facts, operand).writes
    }

    fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
        let results =
            operand.op().iter_results(facts.ir()).enumerate().filter(|(_, result)| result.ty(facts.ir()).is_tensor());
        let summary = summary(facts, operand.op());
        let alias = |(position, result): (usize, Value)| match summary.map(|summary| &summary.results[position]) {
            Some(returned) if returned.same_as == Some(operand.position()) => Some(Alias::same(result)),
            Some(returned) if !returned.arguments.contains(&operand.position()) => None,
            _ => Some(Alias::unknown(result)),
        };
        results.filter_map(alias).collect()
    }

    fn defines(&self, facts: &Facts, result: Value) -> Option<bool> {
        let summary = summary(facts, result.defining_op(facts.ir())?);
        summary.is_none_or(|summary| summary.results[result.position(facts.ir())].same_as.is_none()).then_some(true)
    }

    fn shared_results(&self, facts: &Facts, op: Op) -> Vec<[Value; 2]> {
        let (results, returned) =
            (op.results(facts.ir()), summary(facts, op).map_or(&[][..], |summary| &summary.results));
        let twins = returned
            .iter()
            .zip(&results)
            .flat_map(|(returned, &result)| returned.results.iter().map(move |&twin| (result, twin)));
        twins.map(|(result, twin)| [result, results[twin]]).collect()
    }

    /// A function whose body is not analyzed yet could return a constant.
    fn is_writable(&self, facts: &Facts, value: Value) -> bool {
        let (ir, call) = (facts.ir(), owner(facts.ir(), value));
        match summary(facts, call) {
            Some(summary) => !summary.results[value.position(ir)].is_read_only,
            None => callee(ir, call).is_some_and(|callee| callee.body(ir).is_empty(ir)),
        }
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        boundary_type(types, callee(ir, owner(ir, value))?.function_type(ir).results()[value.position(ir)])
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let callee = callee(rw, op).ok_or_else(|| op.error(rw, "calls something that is not a 'func.func'"))?;
        buffers.called.insert(*callee);
        for (position, &ty) in signature(rw, buffers.types(), callee)?.inputs().iter().enumerate() {
            buffers.pass_as(rw, Use::new(op, position), ty)?;
        }
        buffers.retype(rw, op)
    }
}
