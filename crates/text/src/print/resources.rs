//! The `{-# … #-}` section at the end of a file.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use terrace_ir::{AttrPrinter, ForeignResource, Name, Resource, ResourceValue};

type Groups = IndexMap<Name, Vec<(Name, ResourceValue)>, FxBuildHasher>;

/// Prints the data of those `mentioned` resources that have any, and all the `foreign` ones.
pub(super) fn print_metadata(
    printer: &mut AttrPrinter,
    mentioned: impl Iterator<Item = (Name, Resource)>,
    foreign: &[ForeignResource],
) {
    let (mut of_dialects, mut external) = (Groups::default(), Groups::default());
    for (key, resource) in mentioned {
        if let Some((data, alignment)) = resource.blob().zip(resource.alignment()) {
            of_dialects.entry(Name::new("builtin")).or_default().push((key, ResourceValue::Blob { data, alignment }));
        }
    }
    for entry in foreign {
        let groups = if entry.of_dialect { &mut of_dialects } else { &mut external };
        groups.entry(entry.group).or_default().push((entry.key, entry.value.clone()));
    }
    if of_dialects.is_empty() && external.is_empty() {
        return;
    }
    let sections = [("dialect_resources", of_dialects), ("external_resources", external)];
    let sections = sections.iter().filter(|section| !section.1.is_empty()).map(|(name, groups)| (*name, groups));
    printer.text("\n{-#");
    print_entries(printer, 1, sections, |printer, groups| {
        print_braced(printer, 2, groups.iter().map(|(name, entries)| (name.as_str(), entries)), |printer, entries| {
            print_braced(printer, 3, entries.iter().map(|(key, value)| (key.as_str(), value)), print_value);
        });
    });
    printer.text("#-}\n");
}

fn print_braced<T>(
    printer: &mut AttrPrinter,
    level: usize,
    entries: impl Iterator<Item = (&'static str, T)>,
    print: impl FnMut(&mut AttrPrinter, T),
) {
    printer.text("{");
    print_entries(printer, level, entries, print);
    printer.text("}");
}

/// Prints a line of `key: value` for each entry, and starts the line after them.
fn print_entries<T>(
    printer: &mut AttrPrinter,
    level: usize,
    entries: impl Iterator<Item = (&'static str, T)>,
    mut print: impl FnMut(&mut AttrPrinter, T),
) {
    for (index, (key, value)) in entries.enumerate() {
        printer.text(if index == 0 { "\n" } else { ",\n" });
        printer.text(&"  ".repeat(level));
        printer.keyword_or_string(key);
        printer.text(": ");
        print(printer, value);
    }
    printer.text("\n");
    printer.text(&"  ".repeat(level - 1));
}

fn print_value(printer: &mut AttrPrinter, value: &ResourceValue) {
    match value {
        ResourceValue::Bool(value) => printer.bool(*value),
        ResourceValue::String(bytes) => printer.string_literal(bytes),
        ResourceValue::Blob { data, alignment } => {
            printer.text("\"0x");
            printer.hex(&alignment.to_le_bytes());
            printer.hex(data);
            printer.text("\"");
        }
    }
}
