//! Where the time of a call goes.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use terrace_ir::{Diagnostic, Location, LocationKind};
use terrace_runtime::Tensor;

use super::Model;

const PROFILE_TIME: Duration = Duration::from_secs(1);

/// Calls `model` again and again for a second. Gives a table of the mean time of each kernel, in the program's order.
pub(super) fn profile(model: &mut Model, inputs: &[Tensor]) -> Result<String, Diagnostic> {
    let (mut results, out): (_, &mut dyn Write) = (Vec::new(), &mut io::sink());
    model.call_into(inputs, &mut results, out)?;
    model.executable.start_profile();
    let (start, mut calls) = (Instant::now(), 0u32);
    while calls == 0 || start.elapsed() < PROFILE_TIME {
        model.call_into(inputs, &mut results, out)?;
        calls += 1;
    }
    let (total, entries) = (start.elapsed(), model.executable.take_profile());
    let mut table =
        format!("{:>9} {:>6} {:>6} {:>8} {:>11}  {:14} location\n", "ms", "share", "runs", "GFLOP/s", "bytes", "op");
    let times = |time: Duration| {
        format!("{:9.4} {:5.1}%", time.as_secs_f64() * 1e3 / f64::from(calls), 100.0 * time.div_duration_f64(total))
    };
    for entry in &entries {
        let (runs, place) = (entry.runs / u64::from(calls), source_of(entry.location));
        let (speed, bytes) = entry.work.map_or_else(Default::default, |(operations, bytes)| {
            (format!("{:.1}", operations as f64 * entry.runs as f64 / entry.time.as_nanos() as f64), bytes.to_string())
        });
        table += &format!("{} {runs:6} {speed:>8} {bytes:>11}  {:14} {place}\n", times(entry.time), entry.op.as_str());
    }
    let rest = total.saturating_sub(entries.iter().map(|entry| entry.time).sum());
    Ok(table + &format!("{}  all other code\n{}  one call\n", times(rest), times(total)))
}

/// The place in a file that `location` stands for, or else its name.
fn source_of(location: Location) -> String {
    match (location.file_position(), location.kind()) {
        (Some((file, line, column)), _) => format!("{file}:{line}:{column}"),
        (None, LocationKind::Name { name, .. }) => name.to_string(),
        (None, LocationKind::Fused { locations: [first, ..], .. }) => source_of(*first),
        (None, LocationKind::CallSite { callee, .. }) => source_of(callee),
        _ => "unknown".into(),
    }
}
