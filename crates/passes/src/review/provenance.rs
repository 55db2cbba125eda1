//! Recording in an op's location which passes and patterns made it.

use terrace_ir::{Attribute, Dictionary, List, Location, LocationKind, Name, Op, Rewriter};

const KEY: &str = "made_by";
/// Older entries give way, so that a long run of rewrites takes linear time and memory.
const MOST_ENTRIES: usize = 32;

/// The rewrites that led to an op with this location, oldest first, each as `pass` or `pass: pattern`.
pub fn provenance(location: Location) -> Vec<&'static str> {
    split(location).1.into_iter().filter_map(Attribute::as_str).collect()
}

/// The location without its provenance.
pub(super) fn origin(location: Location) -> Location {
    split(location).0
}

fn unwrap(location: Location) -> (Location, &'static [Attribute]) {
    if let LocationKind::Fused { locations, metadata: Some(metadata) } = location.kind()
        && let Some(history) = metadata.as_dictionary().and_then(|entries| entries.get(KEY)?.as_array())
    {
        return (Location::fused(locations, None), history);
    }
    (location, &[])
}

fn split(location: Location) -> (Location, Vec<Attribute>) {
    let LocationKind::Fused { locations, metadata: None } = location.kind() else {
        let (origin, history) = unwrap(location);
        return (origin, history.to_vec());
    };
    let (origins, histories): (List<_>, List<_>) = locations.iter().copied().map(unwrap).unzip();
    (Location::fused(&origins, None), histories.concat())
}

/// Adds `pass` and `step` to the provenance of `ops`.
pub(super) fn stamp(rw: &mut Rewriter, ops: &[Op], pass: &str, step: Option<&str>) {
    if ops.is_empty() {
        return;
    }
    let entry = Attribute::string(&step.map_or_else(|| pass.into(), |step| format!("{pass}: {step}")));
    for &op in ops {
        let (origin, mut history) = split(op.location(rw));
        history.push(entry);
        history.dedup();
        let recent = Attribute::array(&history[history.len().saturating_sub(MOST_ENTRIES)..]);
        rw.set_location(op, Location::fused(&[origin], Some(Dictionary::new([(Name::new(KEY), recent)]).into())));
    }
}
