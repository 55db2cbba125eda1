//! The iterations of counted loops.

use terrace_ir::List;

use crate::{Datum, Extents, Fault, Outcome};

/// Calls `visit` with the indices of each point from `lower` up to `upper`, the last dimension innermost.
pub fn for_each_point(
    lower: &[i64],
    upper: &[i64],
    steps: &[i64],
    mut visit: impl FnMut(List<Datum>) -> Outcome,
) -> Outcome {
    if lower.iter().zip(upper).any(|(lower, upper)| lower >= upper) {
        return Ok(());
    }
    if steps.iter().any(|&step| step < 1) {
        return Err(Fault::undefined("has a step that is not positive"));
    }
    let mut point = Extents::from(lower);
    loop {
        visit(point.iter().copied().map(Datum::index).collect())?;
        let Some(advanced) = (0..point.len()).rfind(|&at| point[at].saturating_add(steps[at]) < upper[at]) else {
            return Ok(());
        };
        point[advanced] += steps[advanced];
        point[advanced + 1..].copy_from_slice(&lower[advanced + 1..]);
    }
}
