//! What entries, and the ops that carry them, must satisfy.

use rustc_hash::FxHashSet;
use terrace_interfaces::DataLayoutSpec;
use terrace_ir::{Attribute, Diagnostic, Ir, Name, Op, Type, VerifyDiscardable};

use super::{DlSpecAttr, Entries, MapAttr, TargetSystemSpecAttr, pairs};

/// The keys with this dialect's prefix whose value may be anything.
const OPEN_KEYS: &str = "mangling_mode default_memory_space alloca_memory_space program_memory_space \
    global_memory_space stack_alignment function_pointer_alignment legal_int_widths";

pub(super) fn key_is_not_empty(parameters: &[Attribute]) -> Result<(), String> {
    if parameters[0].as_str() == Some("") { Err("the key of an entry must not be empty".into()) } else { Ok(()) }
}

pub(super) fn keys_are_unique(parameters: &[Attribute]) -> Result<(), String> {
    let mut seen = FxHashSet::default();
    pairs(parameters[0])
        .iter()
        .find(|entry| !seen.insert(entry.0))
        .map_or(Ok(()), |(key, _)| Err(format!("the key {key} is repeated")))
}

pub(super) struct OnOps;

impl VerifyDiscardable for OnOps {
    fn verify(&self, ir: &Ir, op: Op, name: Name, value: Attribute) -> Result<(), Diagnostic> {
        let expected = match name.as_str() {
            "dlti.dl_spec" => DlSpecAttr::definition(),
            "dlti.map" => MapAttr::definition(),
            "dlti.target_system_spec" => TargetSystemSpecAttr::definition(),
            _ => {
                return Err(op.error(ir, format!("has the attribute '{name}', which the dlti dialect does not define")));
            }
        };
        if !value.as_dialect().is_some_and(|(def, _)| def == expected) {
            return Err(op.error(ir, format!("needs a #{} as its '{name}'", expected.full_name())));
        }
        if expected != DlSpecAttr::definition() {
            return Ok(());
        }
        if op.discardable(ir).entries().iter().filter(|entry| DlSpecAttr::cast(entry.1).is_some()).count() > 1 {
            return Err(op.error(ir, "has more than one data layout"));
        }
        Entries.entries(value).into_iter().try_for_each(|(key, value)| {
            let problem = key.as_type().map_or_else(|| named_problem(key, value), |ty| typed_problem(ty, value));
            problem.map_or(Ok(()), |problem| {
                Err(op.error(ir, format!("has a data layout whose entry for {key} {problem}")))
            })
        })
    }
}

fn named_problem(key: Attribute, value: Attribute) -> Option<&'static str> {
    match key.as_str()?.strip_prefix("dlti.")? {
        "endianness" => (!matches!(value.as_str(), Some("big" | "little"))).then_some(r#"must be "big" or "little""#),
        other => OPEN_KEYS.split_whitespace().all(|known| known != other).then_some("is unknown"),
    }
}

fn typed_problem(ty: Type, value: Attribute) -> Option<&'static str> {
    if ty.is_index() {
        return value.as_int().is_none().then_some("must be a width");
    }
    if ty.bit_width().is_none() {
        return (ty.kind_name().starts_with("builtin.") && ty.kind_name() != "builtin.opaque")
            .then_some("cannot be given");
    }
    let bits = value.as_dense().filter(|dense| dense.element_type().is_int(64) && (1..=2).contains(&dense.len()));
    match bits.and_then(|dense| dense.ints()).map(|bits| bits.map(|one| one.low_u64()).is_sorted()) {
        Some(true) => None,
        Some(false) => Some("prefers less alignment than it needs"),
        None => Some("must be one or two dense i64 alignments"),
    }
}
