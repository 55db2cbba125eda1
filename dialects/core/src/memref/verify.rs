//! Verifiers of the ops that allocate and access buffers.

use terrace_dialects_base::arith::AtomicRMWKind;
use terrace_interfaces::is_memory_effect_free;
use terrace_ir::{DYNAMIC, Diagnostic, Ir, Op, SymbolUser, Trait, Type, TypedOp};
use terrace_irdl::Natives;

use super::{Alloca, AtomicRMW, AtomicYield, GenericAtomicRMW, GetGlobal, Global, Realloc, has_identity_layout};
use crate::shaped::require;

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_alloc", verify_layout_symbols);
    natives.verifier("verify_alloca", verify_alloca);
    natives.verifier("verify_realloc", verify_realloc);
    natives.verifier("verify_global", verify_global);
    natives.verifier("verify_atomic_rmw", verify_atomic_rmw);
    natives.verifier("verify_generic_atomic_rmw", verify_generic_atomic_rmw);
    natives.verifier("verify_atomic_yield", verify_atomic_yield);
    natives.model::<dyn SymbolUser>(GetGlobal::NAME, &NamesGlobal);
}

/// The number of symbols of a memref's layout, unless that is of an unknown kind.
fn layout_symbol_count(ty: Type) -> Option<usize> {
    let Some(layout) = ty.layout() else { return Some(0) };
    match layout.as_strided() {
        Some((offset, strides)) => Some(strides.iter().chain([&offset]).filter(|&&entry| entry == DYNAMIC).count()),
        None => Some(layout.as_affine_map()?.symbol_count() as usize),
    }
}

fn verify_layout_symbols(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let given = op.operand_range(ir, 1).len();
    let needed = layout_symbol_count(op.result(ir, 0).ty(ir)).unwrap_or(given);
    require!(op, ir, given == needed, "has {given} symbol operands, but the layout has {needed} symbols");
    Ok(())
}

fn verify_alloca(op: Alloca, ir: &Ir) -> Result<(), Diagnostic> {
    let is_scoped = op.ancestors(ir).any(|outer| outer.def(ir).might_have_trait(Trait::AutomaticAllocationScope));
    require!(op, ir, is_scoped, "must be inside an allocation scope, such as a function");
    verify_layout_symbols(op.into(), ir)
}

/// Checks that the first operand and the result of `op` have no layout.
pub(super) fn verify_contiguous(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    for ty in [op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir)] {
        require!(op, ir, has_identity_layout(ty), "needs memrefs with the identity layout, but got '{ty}'");
    }
    Ok(())
}

/// Checks that the first operand and the result of `op` are in one memory space.
pub(super) fn verify_same_space(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let (source, result) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let is_same = source.memory_space() == result.memory_space();
    require!(op, ir, is_same, "cannot change the memory space, but goes from '{source}' to '{result}'");
    Ok(())
}

fn verify_realloc(op: Realloc, ir: &Ir) -> Result<(), Diagnostic> {
    verify_contiguous(ir, op.into())?;
    verify_same_space(ir, op.into())?;
    match (op.result(ir).ty(ir).has_static_shape(), op.dynamic_result_size(ir)) {
        (true, Some(_)) => Err(op.error(ir, "takes no size, since the result has a static one")),
        (false, None) => Err(op.error(ir, "needs a size, since the result has a dynamic one")),
        _ => Ok(()),
    }
}

fn verify_global(op: Global, ir: &Ir) -> Result<(), Diagnostic> {
    let Some(value) = op.initial_value(ir).filter(|value| !value.is_unit()) else { return Ok(()) };
    let Some(given) = value.ty().filter(|_| value.is_elements()) else {
        return Err(op.error(ir, format!("expected elements or a unit as the initial value, but got {value}")));
    };
    let ty = op.type_(ir);
    let fits = given.shape() == ty.shape() && given.element_type() == ty.element_type();
    require!(op, ir, fits, "has the type '{ty}', but its initial value is a '{given}'");
    Ok(())
}

struct NamesGlobal;

impl SymbolUser for NamesGlobal {
    fn verify_symbol_uses(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        let op = GetGlobal::wrap(op);
        let name = op.name(ir);
        let Some(global) = op.global(ir) else {
            return Err(op.error(ir, format!("refers to @{name}, which is not a 'memref.global'")));
        };
        let (declared, used) = (global.type_(ir), op.result(ir).ty(ir));
        require!(op, ir, declared == used, "has the type '{used}', but the global @{name} is a '{declared}'");
        Ok(())
    }
}

fn verify_atomic_rmw(op: AtomicRMW, ir: &Ir) -> Result<(), Diagnostic> {
    use AtomicRMWKind::{Addf, Assign, Maximumf, Maxnumf, Minimumf, Minnumf, Mulf};
    let (kind, ty) = (AtomicRMWKind::from_attribute(op.kind(ir)).unwrap_or(Assign), op.value(ir).ty(ir));
    let needs_float = matches!(kind, Addf | Mulf | Maximumf | Minimumf | Maxnumf | Minnumf);
    let wanted = if needs_float { "a float" } else { "an integer" };
    require!(op, ir, kind == Assign || ty.is_float() == needs_float, "of this kind needs {wanted}, but got '{ty}'");
    Ok(())
}

fn verify_generic_atomic_rmw(op: GenericAtomicRMW, ir: &Ir) -> Result<(), Diagnostic> {
    let (body, ty) = (op.atomic_body(ir), op.result(ir).ty(ir));
    let takes_element = body.entry_block(ir).is_some_and(|block| block.argument_types(ir)[..] == [ty]);
    require!(op, ir, takes_element, "expected its body to take one argument, of type '{ty}'");
    match body.ops(ir).find(|&nested| !is_memory_effect_free(ir, nested)) {
        Some(nested) => Err(nested.error(ir, "may touch memory, so it cannot be in a 'memref.generic_atomic_rmw'")),
        None => Ok(()),
    }
}

fn verify_atomic_yield(op: AtomicYield, ir: &Ir) -> Result<(), Diagnostic> {
    let given = op.result(ir).ty(ir);
    let wanted = op.parent_op(ir).map_or(given, |parent| parent.result(ir, 0).ty(ir));
    require!(op, ir, given == wanted, "yields a '{given}', but the element is a '{wanted}'");
    Ok(())
}
