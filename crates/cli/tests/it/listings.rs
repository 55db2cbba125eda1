//! What is generated from the command and kept in the checkout. `UPDATE_EXPECT=1` rewrites it.

use expect_test::expect_file;

use crate::{in_checkout, printed_by};

/// They exist for reading other tools' files, and for testing the analyses.
const UNLISTED_DIALECTS: [&str; 3] = ["sdy", "test", "vhlo"];

/// The help of `command`, and of all under it. Each must have an example.
fn help_of(command: &str) -> String {
    let help = printed_by(".", &format!("{command} --help"));
    assert!(help.contains("\nExample"), "'terrace {command} --help' has no example");
    let listed = help.lines().skip_while(|line| !matches!(*line, "Commands:" | "Actions:")).skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let nested: String = names.map(|name| help_of(&format!("{command} {name}"))).collect();
    format!("$ terrace{command} --help\n{help}\n{nested}")
}

#[test]
fn the_command_line_is_as_listed() {
    expect_file![in_checkout("tests/surface/commands.txt")].assert_eq(&help_of(""));
    expect_file![in_checkout("tests/surface/passes.txt")].assert_eq(&printed_by(".", "opt --list-passes"));
}

#[test]
fn the_dialect_reference_is_current() {
    let context = terrace::default_context();
    let mut index = String::from(
        "# Dialect reference\n\n`terrace dialect doc NAME` writes these pages from the definitions, and \
         does the same for your own.\n\n| Dialect | Ops | Summary |\n|---|---|---|\n",
    );
    for name in context.dialect_names().into_iter().filter(|name| !UNLISTED_DIALECTS.contains(&name.as_str())) {
        let (dialect, page) = (context.dialect(name).unwrap(), printed_by(".", &format!("dialect doc {name}")));
        expect_file![in_checkout(&format!("docs/dialects/{name}.md"))].assert_eq(&page);
        index += &format!("| [{name}]({name}.md) | {} | {} |\n", dialect.ops().len(), dialect.docs().summary());
    }
    expect_file![in_checkout("docs/dialects/README.md")].assert_eq(&index);
}
