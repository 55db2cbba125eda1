//! What was checked, and how thoroughly.

use std::fmt::{self, Display};

/// How well one function was checked.
#[derive(Clone, Debug)]
pub(crate) enum Coverage {
    Exhaustive { inputs: u64 },
    Sampled { inputs: u64, undefined: u64, unfinished: u64 },
    Skipped(String),
    Failed,
}

/// For each function that changed, whether it was run on all inputs, on a sample, or not at all.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub(crate) checks: Vec<(String, Coverage)>,
}

impl Summary {
    fn count(&self, is_counted: fn(&Coverage) -> bool) -> usize {
        self.checks.iter().filter(|(_, coverage)| is_counted(coverage)).count()
    }

    /// How many functions were run on all their inputs.
    pub fn exhaustive(&self) -> usize {
        self.count(|coverage| matches!(coverage, Coverage::Exhaustive { .. }))
    }

    /// How many were run on some of their inputs.
    pub fn sampled(&self) -> usize {
        self.count(|coverage| matches!(coverage, Coverage::Sampled { .. }))
    }

    /// How many could not be compared.
    pub fn skipped(&self) -> usize {
        self.count(|coverage| matches!(coverage, Coverage::Skipped(_)))
    }

    /// How many do not refine what they were.
    pub fn failed(&self) -> usize {
        self.count(|coverage| matches!(coverage, Coverage::Failed))
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (subject, coverage) in &self.checks {
            match *coverage {
                Coverage::Exhaustive { inputs: 1 } => writeln!(f, "exhaustive  {subject}: its only input"),
                Coverage::Exhaustive { inputs } => writeln!(f, "exhaustive  {subject}: all {inputs} inputs"),
                Coverage::Sampled { inputs, undefined, unfinished } => {
                    let notes = [(undefined, "were undefined before"), (unfinished, "could not be run to the end")];
                    let notes =
                        notes.iter().filter(|note| note.0 > 0).map(|(count, what)| format!("; {count} more {what}"));
                    writeln!(f, "sampled     {subject}: {inputs} inputs agree{}", notes.collect::<String>())
                }
                Coverage::Skipped(ref reason) => writeln!(f, "skipped     {subject}: {reason}"),
                Coverage::Failed => writeln!(f, "FAILED      {subject}"),
            }?;
        }
        let caveat = if self.sampled() > 0 { " (a sample is no proof)" } else { "" };
        let [exhaustive, sampled, skipped, failed] = [self.exhaustive(), self.sampled(), self.skipped(), self.failed()];
        writeln!(
            f,
            "validation: {exhaustive} exhaustive, {sampled} sampled{caveat}, {skipped} skipped, {failed} failed"
        )
    }
}
