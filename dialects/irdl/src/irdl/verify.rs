//! The native verifiers of the `irdl` dialect.

use rustc_hash::FxHashSet;
use terrace_ir::{Attribute, Diagnostic, Ir, Op};

use super::{
    Attributes, Base, Dialect, EXTENDED, Operands, Parameters, Parametric, Regions, Results, contents, entries,
    referenced,
};

/// Why upstream would not take `name`, if it would not.
pub(crate) fn name_problem(name: &str) -> Option<&'static str> {
    if name.is_empty() {
        Some("must not be empty")
    } else if !name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_') {
        Some("must hold only lowercase letters, digits and underscores")
    } else {
        (name.starts_with('_') || name.contains("__")).then_some("must not have leading or double underscores")
    }
}

fn check_name(ir: &Ir, op: Op, name: &str) -> Result<(), Diagnostic> {
    let is_extended =
        op.self_and_ancestors(ir).any(|one| one.is::<Dialect>(ir) && one.attribute(ir, EXTENDED).is_some());
    match name_problem(name).filter(|_| !is_extended) {
        Some(problem) => Err(op.error(ir, format!("has the name '{name}', which {problem}"))),
        None => Ok(()),
    }
}

pub(super) fn container(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let name = op.symbol_name(ir).map_or("", |name| name.as_str());
    check_name(ir, op, name.strip_prefix(['!', '#']).unwrap_or(name))?;
    let (mut kinds, mut names) = (FxHashSet::default(), FxHashSet::default());
    for list in contents(ir, op) {
        let has_values =
            list.is::<Operands>(ir) || list.is::<Results>(ir) || list.is::<Regions>(ir) || list.is::<Parameters>(ir);
        if (has_values || list.is::<Attributes>(ir)) && !kinds.insert(list.name(ir)) {
            return Err(list.error(ir, "can appear once at most in a definition"));
        }
        if has_values && let Some((name, _)) = entries(ir, list).into_iter().find(|entry| !names.insert(entry.0)) {
            return Err(list.error(ir, format!("uses the name '{name}' a second time")));
        }
    }
    Ok(())
}

pub(super) fn names(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    entries(ir, op).into_iter().try_for_each(|(name, _)| check_name(ir, op, name))
}

pub(super) fn base(op: Base, ir: &Ir) -> Result<(), Diagnostic> {
    match (op.base_ref(ir), op.base_name(ir)) {
        (Some(reference), None) => check_reference(ir, *op, reference),
        (None, Some(name)) if name.starts_with(['!', '#']) => Ok(()),
        (None, Some(_)) => Err(op.error(ir, "needs a name that starts with '!' or '#'")),
        _ => Err(op.error(ir, "needs either a reference or a name")),
    }
}

pub(super) fn parametric(op: Parametric, ir: &Ir) -> Result<(), Diagnostic> {
    check_reference(ir, *op, op.base_type(ir))
}

fn check_reference(ir: &Ir, op: Op, reference: Attribute) -> Result<(), Diagnostic> {
    match referenced(ir, op, reference) {
        Some(_) => Ok(()),
        None => Err(
            op.error(ir, format!("refers to {reference}, which is not a type or an attribute; write @dialect::@name"))
        ),
    }
}
