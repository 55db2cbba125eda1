//! From the functions and globals of `ml_program` to those of `func`, to constants and to buffers.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects_base::{arith, func};
use terrace_dialects_core::memref;
use terrace_dialects_structured::ml_program as ml;
use terrace_ir::{Attribute, DenseElements, Diagnostic, Ir, Name, Op, Rewriter, Type, TypedOp, Value, Visibility};

use crate::bufferization::{AllocTensor, MaterializeInDestination, ToTensor};

pub(super) fn lower(rw: &mut Rewriter, root: Op) -> Result<(), Diagnostic> {
    let ops: Vec<Op> = root.walk(rw).filter(|op| op.name(rw).as_str().starts_with("ml_program.")).collect();
    if let Some(graph) = ops.iter().find(|op| op.is::<ml::Subgraph>(rw)) {
        return Err(graph.error(rw, "cannot be lowered: its ops have no order"));
    }
    let (mut accesses, mut stored) = (FxHashMap::<Op, Vec<Op>>::default(), FxHashSet::default());
    for (op, global) in ops.iter().filter_map(|&op| Some((op, accessed(rw, op)?))) {
        if !(op.is::<ml::GlobalLoad>(rw) || op.is::<ml::GlobalLoadConst>(rw) || op.is::<ml::GlobalStore>(rw)) {
            return Err(op.error(rw, "cannot be lowered: it is ordered by tokens"));
        }
        accesses.entry(global).or_default().push(op);
        stored.extend(op.is::<ml::GlobalStore>(rw).then_some(global));
    }
    let functions: Vec<Op> =
        ops.iter().copied().filter(|op| op.is::<ml::Func>(rw) || op.is::<ml::Return>(rw)).collect();
    for global in ops.iter().filter_map(|op| op.cast(rw)).collect::<Vec<ml::Global>>() {
        let may_change =
            stored.contains(&*global) || global.is_mutable(rw) && global.visibility(rw) == Visibility::Public;
        lower_global(rw, global, accesses.get(&global).map_or(&[], Vec::as_slice), may_change)?;
    }
    functions.into_iter().for_each(|op| lower_structure(rw, op));
    Ok(())
}

fn accessed(ir: &Ir, op: Op) -> Option<Op> {
    let reference = op.attribute(ir, "global")?;
    op.self_and_ancestors(ir)
        .find_map(|scope| scope.resolve_symbol(ir, reference).filter(|one| one.is::<ml::Global>(ir)))
}

fn lower_global(rw: &mut Rewriter, global: ml::Global, accesses: &[Op], may_change: bool) -> Result<(), Diagnostic> {
    let (ty, value) = (global.type_(rw), global.value(rw));
    let is_constant = |value: Attribute| value.is_elements() || value.as_int().is_some() || value.as_float().is_some();
    if let Some(value) = value.filter(|&value| !is_constant(value) || value.ty() != Some(ty)) {
        return Err(global.error(rw, format!("cannot be lowered: {value} is not a constant of type '{ty}'")));
    }
    match value.filter(|_| !may_change) {
        Some(value) => accesses.iter().for_each(|&load| {
            rw.focus(load);
            let constant = arith::Constant::create(rw, value).result(rw);
            rw.replace(load, constant);
        }),
        None if ty.is_tensor() && !ty.has_static_shape() || accesses.iter().any(|&op| is_nested(rw, op, *global)) => {
            return Err(
                global.error(rw, "cannot become a buffer: that needs a static shape, and uses in its own module")
            );
        }
        None => {
            let buffer = create_buffer(rw, global);
            accesses.iter().for_each(|&op| lower_access(rw, op, Name::new(buffer.sym_name(rw)), buffer.type_(rw)));
            return Ok(());
        }
    }
    rw.erase(global);
    Ok(())
}

fn is_nested(ir: &Ir, access: Op, global: Op) -> bool {
    access.enclosing_symbol_table(ir) != global.parent_op(ir)
}

/// Replaces `global` by one that is a buffer.
fn create_buffer(rw: &mut Rewriter, global: ml::Global) -> memref::Global {
    let (ty, value) = (global.type_(rw), global.value(rw));
    let (shape, element) =
        if ty.is_tensor() { (ty.shape().unwrap_or_default(), ty.element_or_self()) } else { (&[][..], ty) };
    let as_elements =
        |value| if ty.is_tensor() { value } else { DenseElements::splat(Type::tensor(&[], ty), value).into() };
    let mut state = memref::Global::state(global.sym_name(rw), Type::memref(shape, element));
    state.set_attribute("initial_value", value.map_or(Attribute::unit(), as_elements));
    if global.visibility(rw) != Visibility::Public {
        state.set_attribute("sym_visibility", Attribute::string("private"));
    }
    rw.focus(global);
    rw.position_after(global);
    rw.erase(global);
    memref::Global::wrap(rw.create(&state))
}

fn lower_access(rw: &mut Rewriter, op: Op, name: Name, ty: Type) {
    rw.focus(op);
    let buffer = memref::GetGlobal::create(rw, ty, name).result(rw);
    let Some(value) = op.iter_operands(rw).next() else {
        let loaded = load(rw, buffer, op.result(rw, 0).ty(rw));
        rw.replace(op, loaded);
        return;
    };
    if value.ty(rw).is_tensor() {
        let store = MaterializeInDestination::create(rw, None, value, buffer);
        rw.set_attribute(store, "writable", Attribute::unit());
    } else {
        memref::Store::create(rw, value, buffer, &[]);
    }
    rw.erase(op);
}

/// A tensor is a copy, which later stores don't change.
fn load(rw: &mut Rewriter, buffer: Value, ty: Type) -> Value {
    if !ty.is_tensor() {
        return memref::Load::create(rw, buffer, &[]).result(rw);
    }
    let snapshot = ToTensor::create(rw, ty, buffer);
    rw.set_attribute(snapshot, "restrict", Attribute::unit());
    let snapshot = snapshot.result(rw);
    AllocTensor::create(rw, ty, &[], Some(snapshot), None).result(rw)
}

/// Replaces a function or its return by the namesake in `func`.
fn lower_structure(rw: &mut Rewriter, op: Op) {
    rw.focus(op);
    let Some(function) = op.cast::<ml::Func>(rw) else {
        let values = op.operands(rw);
        func::Return::create(rw, &values);
        rw.erase(op);
        return;
    };
    let mut state = func::Func::state(function.sym_name(rw), function.function_type(rw));
    op.attributes(rw).iter().for_each(|(name, value)| state.set_attribute(name.as_str(), *value));
    rw.position_after(op);
    rw.detach_op(op);
    let new = rw.create(&state);
    let (from, to) = (op.region(rw, 0), rw.add_region(new));
    rw.move_blocks(from, to, None);
    rw.erase(op);
}
