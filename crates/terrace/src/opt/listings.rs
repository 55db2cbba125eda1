//! The lists of dialects, passes and statistics.

use std::fmt::Write;

use terrace_ir::Context;
use terrace_passes::{PassRegistry, Pipeline};

const SUMMARY_COLUMN: usize = 38;

pub(super) fn dialects(context: &Context) -> String {
    let names: Vec<&str> = context.dialect_names().into_iter().map(|name| name.as_str()).collect();
    format!("Available Dialects: {}\n", names.join(","))
}

pub(super) fn passes(registry: &PassRegistry) -> String {
    let mut text = String::from("Passes:\n");
    for info in registry.passes() {
        _ = writeln!(text, "{:SUMMARY_COLUMN$}  {}", format!("  --{}", info.name()), info.summary());
        for option in info.options() {
            let default = option.value().map_or_else(String::new, |value| format!("; default {value}"));
            let name = format!("      {}", option.name());
            _ = writeln!(text, "{name:SUMMARY_COLUMN$}    {} ({}{default})", option.doc(), option.expected());
        }
    }
    text
}

pub(super) fn statistics(pipeline: &Pipeline) -> String {
    let mut text = banner("Pass statistics report");
    for pass in pipeline.passes() {
        _ = writeln!(text, "{}", pass.title());
        for (name, count) in pass.statistics() {
            _ = writeln!(text, "  (S) {count} {name}");
        }
    }
    text + "\n"
}

pub(super) fn banner(title: &str) -> String {
    let (rule, title) = (format!("==={}===", "-".repeat(73)), format!("... {title} ..."));
    format!("{rule}\n{}\n{rule}\n", format!("{title:^80}").trim_end())
}

/// The passes that will run.
pub(super) fn pipeline(pipeline: &Pipeline) -> String {
    format!("Pass Manager with {} passes:\n{pipeline:#}\n\n", pipeline.passes().len())
}
