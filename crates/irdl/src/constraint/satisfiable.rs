//! Finding constraints that nothing meets. A constraint that is flagged is certainly such; not all are found.

use std::sync::LazyLock;

use terrace_ir::{BlobOwner, Context};

use super::builtins::Arguments;
use super::{Constraint, Datum, Slots, Term};

/// A set of classes of types and attributes, one bit for each of the samples, and two for all that have none.
type Classes = u64;

const OTHER_TYPES: Classes = 1 << 62;
const OTHER_ATTRIBUTES: Classes = 1 << 63;

/// One member of each class. A builtin constraint that is not in [`FINER`] treats a whole class alike.
static SAMPLES: LazyLock<Vec<Datum>> = LazyLock::new(|| {
    let text = r#"[i1, si1, ui1, index, none, f32, complex<f32>, tuple<>, () -> (), tensor<f32>, tensor<*xf32>,
        memref<f32>, memref<*xf32>, vector<f32>, unit, 1, 1.0, "s", "\FF", [], {}, @a, @a::@b, affine_map<() -> ()>,
        affine_set<() : (0 == 0)>, array<i8>, dense<1> : tensor<i8>, sparse<> : tensor<1xi8>, loc(unknown)]"#;
    let samples =
        terrace_text::parse_attribute(&Context::new(), &BlobOwner::new(), text).expect("the samples are valid");
    Datum::from(samples).members().unwrap_or_default().into_vec()
});

/// The builtin constraints without numbers that tell members of one class apart.
const FINER: [&str; 8] =
    ["BuiltAs", "PoisonAttr", "StaticShape", "Strided", "Scalable", "PowerOfTwo", "TypedAttr", "ElementsAttr"];

/// False if nothing meets `constraint`, or no type does although one must.
pub(crate) fn may_be_met(constraint: &Constraint, needs_type: bool, slot_count: usize) -> bool {
    let wanted = if needs_type { sampled(|sample| sample.as_type().is_some()) | OTHER_TYPES } else { Classes::MAX };
    classes(constraint, slot_count) & wanted != 0
}

fn sampled(test: impl Fn(Datum) -> bool) -> Classes {
    SAMPLES.iter().enumerate().map(|(bit, &sample)| Classes::from(test(sample)) << bit).sum()
}

/// The classes in which something may meet `constraint`.
fn classes(constraint: &Constraint, slot_count: usize) -> Classes {
    let of = |part| classes(part, slot_count);
    let has_empty_part = || constraint.children().iter().any(|part| of(part) == 0);
    match constraint {
        Constraint::Equals(Term::Constant(Datum::Type(ty))) => {
            let is_alike =
                |other: terrace_ir::Type| other.kind_name() == ty.kind_name() && other.signedness() == ty.signedness();
            Some(sampled(|sample| sample.as_type().is_some_and(is_alike)))
                .filter(|&found| found != 0)
                .unwrap_or(OTHER_TYPES)
        }
        Constraint::AnyOf(choices) => choices.iter().fold(0, |all, choice| all | of(choice)),
        Constraint::All(parts) if contradicts(constraint, parts, slot_count) => 0,
        Constraint::All(parts) => parts.iter().fold(Classes::MAX, |all, part| all & of(part)),
        Constraint::Variable(_, inner) => of(inner),
        Constraint::Not(inner) if matches!(**inner, Constraint::Any) => 0,
        Constraint::Not(inner) if inner.children().is_empty() && is_coarse(inner) => {
            !of(inner) | OTHER_TYPES | OTHER_ATTRIBUTES
        }
        Constraint::Builtin { builtin, .. } if matches!(builtin.arguments, Arguments::Parts(_)) && has_empty_part() => {
            0
        }
        Constraint::Builtin { builtin, .. } if is_coarse(constraint) => {
            // A dialect's type may act as one of the builtin types.
            let found = sampled(|sample| (builtin.test)(sample, &[]));
            if found & sampled(|sample| sample.as_type().is_some()) == 0 { found } else { found | OTHER_TYPES }
        }
        Constraint::Parametric(..) if has_empty_part() => 0,
        Constraint::Parametric(def, _) => {
            if def.is_type() {
                OTHER_TYPES
            } else {
                OTHER_ATTRIBUTES
            }
        }
        _ => Classes::MAX,
    }
}

fn is_coarse(constraint: &Constraint) -> bool {
    matches!(constraint, Constraint::Builtin { builtin, numbers, .. } if numbers.is_empty() && !FINER.contains(&builtin.name))
}

/// Whether the parts of a conjunction name different definitions, or one lists types that the whole refuses.
fn contradicts(all: &Constraint, parts: &[Constraint], slot_count: usize) -> bool {
    let mut defs = parts.iter().filter_map(Constraint::parametric).map(|found| found.0);
    let mut reads_slots = false;
    all.for_each_read(&mut |_| reads_slots = true);
    let is_refused = |choice: &Constraint| matches!(choice, Constraint::Equals(Term::Constant(ty @ Datum::Type(_))) if !all.accepts(*ty, &mut Slots::from_elem(None, slot_count)));
    let is_exhausted = |part: &Constraint| {
        if let Constraint::AnyOf(choices) = part { choices.iter().all(is_refused) } else { is_refused(part) }
    };
    let refuses_itself = |part: &Constraint| matches!(part, Constraint::Not(inner) if parts.iter().any(|other| is_same_test(inner, other)));
    let is_open = |part: &Constraint| {
        matches!(part, Constraint::Not(inner) if inner.size() > 1) || matches!(part, Constraint::Native(..))
    };
    parts.iter().any(refuses_itself)
        || are_disjoint_kinds(parts, slot_count)
        || defs.next().is_some_and(|first| defs.any(|other| other != first))
        || (!reads_slots && !parts.iter().any(is_open) && parts.iter().any(is_exhausted))
}

fn is_same_test(left: &Constraint, right: &Constraint) -> bool {
    let name = |one: &Constraint| if let Constraint::Builtin { builtin, .. } = one { Some(builtin.name) } else { None };
    is_coarse(left) && left.children().is_empty() && name(left) == name(right)
}

/// Whether the builtin parts of a conjunction have no class in common. A dialect's type acts as one kind at most.
fn are_disjoint_kinds(parts: &[Constraint], slot_count: usize) -> bool {
    let is_exclusive = |part: &&Constraint| {
        is_coarse(part) && !matches!(part, Constraint::Builtin { builtin, .. } if builtin.name.ends_with("Like"))
    };
    let common = parts.iter().filter(is_exclusive).fold(Classes::MAX, |all, part| all & classes(part, slot_count));
    common & !OTHER_TYPES == 0
}
