//! `--mlir-timing`

use std::fmt::Write;
use std::time::{Duration, Instant};

use terrace_passes::Pipeline;

use super::listings::banner;

/// The wall time of each phase.
pub(super) struct Timer {
    start: Instant,
    phases: Vec<(&'static str, Duration)>,
}

impl Timer {
    /// The phase under which each pass is listed.
    pub const PASSES: &str = "Passes";

    pub fn start() -> Self {
        Self { start: Instant::now(), phases: Vec::new() }
    }

    pub fn time<T>(&mut self, phase: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = work();
        match self.phases.iter_mut().find(|entry| entry.0 == phase) {
            Some(entry) => entry.1 += start.elapsed(),
            None => self.phases.push((phase, start.elapsed())),
        }
        outcome
    }

    pub fn report(&self, pipeline: &Pipeline) -> String {
        let total = self.start.elapsed();
        let mut report = banner("Execution time report");
        _ = writeln!(report, "  Total Execution Time: {:.4} seconds", total.as_secs_f64());
        report += "  A pass's time includes verifying its result, and is summed over threads.\n\n";
        report += "  ----Wall Time----  ----Name----\n";
        let mut row = |indent: &str, name: &str, time: Duration| {
            _ = writeln!(
                report,
                "  {:8.4} ({:5.1}%)  {indent}{name}",
                time.as_secs_f64(),
                100.0 * time.div_duration_f64(total)
            );
        };
        for &(phase, time) in &self.phases {
            row("", phase, time);
            if phase == Self::PASSES {
                pipeline.passes().iter().for_each(|pass| row("  ", &pass.title(), pass.elapsed()));
            }
        }
        row("", "Total", total);
        report
    }
}
