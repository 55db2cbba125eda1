//! Letting callers provide the buffers that functions return.

use terrace_dialects_base::func;
use terrace_dialects_core::memref;
use terrace_dialects_core::shaped::cast_to;
use terrace_interfaces::{Function, Side};
use terrace_ir::{
    Attribute, Diagnostic, Dictionary, FunctionType, Ir, List, Name, Op, OpState, Rewriter, Type, Value, Visibility,
};

use super::callers::Callers;
use crate::one_shot::calls::returns;

/// Marks an argument that stands for a result.
const RESULT: &str = "bufferize.result";

#[derive(Clone, Copy)]
pub(super) struct Options {
    marks: bool,
    hoists: bool,
    includes_public: bool,
    entries: bool,
}

impl Options {
    pub fn read(given: &mut terrace_passes::Options) -> Self {
        Self {
            marks: given.get("add-result-attr", false, "Mark each new argument with 'bufferize.result'"),
            hoists: given.get("hoist-static-allocs", false, "Use the argument in place of a returned allocation"),
            includes_public: given.get("modify-public-functions", false, "Change public functions too"),
            entries: given.get(
                "entries",
                false,
                "Change only the static results of public functions, to contiguous arguments marked with their positions",
            ),
        }
    }

    /// The type of the argument for a result of `ty`, if it gets one.
    fn parameter(self, ty: Type) -> Option<Type> {
        match self.entries {
            true => (ty.is_memref() && ty.has_static_shape()).then(|| contiguous(ty)),
            false => ty.is_ranked_memref().then_some(ty),
        }
    }
}

fn contiguous(ty: Type) -> Type {
    crate::one_shot::types::buffer_like(ty, None, ty.memory_space())
}

pub(super) fn convert_results(rw: &mut Rewriter, root: Op, options: Options) -> Result<(), Diagnostic> {
    let callers = Callers::find(rw, root);
    let is_chosen = |function: &func::Func| {
        let is_public = function.visibility(rw) == Visibility::Public;
        let has_visibility = if options.entries { is_public } else { !is_public || options.includes_public };
        has_visibility && !function.body(rw).is_empty(rw) && callers.knows_all(rw, **function)
    };
    for function in root.walk(rw).filter_map(|op| op.cast(rw)).filter(is_chosen).collect::<Vec<func::Func>>() {
        let parameters: Vec<_> = function.function_type(rw).results().iter().map(|&ty| options.parameter(ty)).collect();
        let can_be_allocated = |ty: Type| ty.has_static_shape() && memref::Cast::is_valid(contiguous(ty), ty);
        let awkward = parameters
            .iter()
            .flatten()
            .find(|&&ty| ty != contiguous(ty) && !can_be_allocated(ty) || !ty.has_static_shape());
        if let Some((ty, call)) = awkward.zip(callers.of(*function).first()) {
            return Err(call.error(rw, format!("cannot allocate its result of type '{ty}' before the call")));
        }
        if parameters.iter().any(Option::is_some) {
            rw.step("results_to_out_parameters", |rw| {
                convert_function(rw, function, &parameters, options);
                callers.of(*function).iter().for_each(|&call| convert_call(rw, call, &parameters));
                Some(())
            });
        }
    }
    Ok(())
}

/// Those of `items`, one for each result, that stay.
fn kept<T>(items: impl IntoIterator<Item = T>, parameters: &[Option<Type>]) -> List<T> {
    items.into_iter().zip(parameters).filter(|(_, parameter)| parameter.is_none()).map(|(item, _)| item).collect()
}

fn convert_function(rw: &mut Rewriter, function: func::Func, parameters: &[Option<Type>], options: Options) {
    let (op, signature) = (*function, function.function_type(rw));
    let (model, entry) = (op.interface::<dyn Function>(rw), function.body(rw).entry_block(rw));
    let Some((model, entry)) = model.zip(entry) else { return };
    let [mut attributes, result_attributes] = [Side::Arguments, Side::Results]
        .map(|side| (0..side.types(signature).len()).map(|at| model.attrs_at(rw, op, side, at)).collect::<Vec<_>>());
    let (returns, location) = (returns(rw, op), op.location(rw));
    // An allocation that is kept somewhere must outlive the caller's buffer.
    let keeps_buffers = |op: Op| op.cast::<memref::Store>(rw).is_some_and(|store| store.value(rw).ty(rw).is_memref());
    let hoists = options.hoists && !op.walk(rw).any(keeps_buffers);
    for (position, ty) in parameters.iter().enumerate().filter_map(|(position, ty)| Some((position, (*ty)?))) {
        let (argument, own) = (rw.add_argument(entry, ty, location), result_attributes[position]);
        let mark = if options.entries { Attribute::i64(position as i64) } else { Attribute::unit() };
        attributes.push(if options.marks || options.entries { own.with(Name::new(RESULT), mark) } else { own });
        match returned_allocation(rw, &returns, position).filter(|_| hoists && ty == contiguous(ty)) {
            Some(allocation) => replace_allocation(rw, allocation, argument),
            None => returns.iter().for_each(|&op| {
                rw.focus(op);
                let (returned, ty) = (op.operand(rw, position), argument.ty(rw));
                let source = returned.defined_by::<memref::Cast>(rw).map(|cast| cast.source(rw));
                memref::Copy::create(rw, source.filter(|source| source.ty(rw) == ty).unwrap_or(returned), argument);
            }),
        }
    }
    for &op in &returns {
        rw.set_operands(op, &kept(op.operands(rw), parameters));
    }
    let results = kept(signature.results().iter().copied(), parameters);
    model.set_signature(rw, op, FunctionType::new(&entry.argument_types(rw), &results));
    model.set_all_attrs(rw, op, Side::Arguments, &attributes);
    model.set_all_attrs(rw, op, Side::Results, &kept(result_attributes, parameters));
}

/// The static, contiguous allocation that runs once, and that all `returns` give at `position` in some shape.
fn returned_allocation(ir: &Ir, returns: &[Op], position: usize) -> Option<memref::Alloc> {
    let reshaped = |value: &Value| {
        let op = value.defining_op(ir)?;
        let keeps_all =
            op.is::<memref::Cast>(ir) || op.is::<memref::ExpandShape>(ir) || op.is::<memref::CollapseShape>(ir);
        keeps_all.then(|| op.operand(ir, 0))
    };
    let mut values =
        returns.iter().filter_map(|op| std::iter::successors(Some(op.operand(ir, position)), reshaped).last());
    let first = values.next().filter(|&first| values.all(|other| other == first))?;
    let (allocation, ty) = (first.defined_by::<memref::Alloc>(ir)?, first.ty(ir));
    let runs_once = allocation.parent_block(ir)?.is_entry(ir) && allocation.parent_op(ir) == returns[0].parent_op(ir);
    let is_whole =
        ty.has_static_shape() && ty.element_count() == returns[0].operand(ir, position).ty(ir).element_count();
    (runs_once && is_whole && ty == contiguous(ty)).then_some(allocation)
}

fn replace_allocation(rw: &mut Rewriter, allocation: memref::Alloc, argument: Value) {
    rw.focus(allocation);
    let ty = allocation.result(rw, 0).ty(rw);
    let view = if ty == argument.ty(rw) {
        argument
    } else {
        let (sizes, (strides, _)) = (ty.shape().unwrap_or_default(), ty.strides_and_offset().unwrap_or_default());
        memref::ReinterpretCast::create(rw, ty, argument, &[], &[], &[], &[0], sizes, &strides).result(rw)
    };
    rw.replace(allocation, view);
}

fn convert_call(rw: &mut Rewriter, call: Op, parameters: &[Option<Type>]) {
    rw.focus(call);
    let mut state = OpState::like(rw, call);
    let mut allocate = |ty: Type| {
        let buffer = memref::Alloc::create(rw, contiguous(ty), &[], &[]).result(rw, 0);
        cast_to(rw, buffer, ty)
    };
    let buffers: Vec<Option<Value>> = parameters.iter().map(|ty| ty.map(&mut allocate)).collect();
    state.append_operands(&buffers.iter().flatten().copied().collect::<Vec<_>>());
    state.set_result_types(kept(call.result_types(rw), parameters));
    let new = rw.create(&state);
    let [of_arguments, of_results] = [Side::Arguments, Side::Results].map(Side::attribute_name);
    if let Some(given) = call.attribute(rw, of_arguments).and_then(Attribute::as_array) {
        let added = buffers.iter().flatten().map(|_| Dictionary::empty().into());
        rw.set_attribute(new, of_arguments, Attribute::array(&given.iter().copied().chain(added).collect::<List<_>>()));
    }
    if let Some(given) = call.attribute(rw, of_results).and_then(Attribute::as_array) {
        let left = kept(given.iter().copied(), parameters);
        rw.set_attribute(new, of_results, (!left.is_empty()).then(|| Attribute::array(&left)));
    }
    let (mut remaining, mut results) = (new.results(rw).into_iter(), List::new());
    for (buffer, ty) in buffers.into_iter().zip(call.result_types(rw)) {
        results.extend(buffer.map(|buffer| cast_to(rw, buffer, ty)).or_else(|| remaining.next()));
    }
    rw.replace(call, results);
}
