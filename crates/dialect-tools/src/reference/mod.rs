//! A dialect's reference page, in Markdown.

mod words;

use std::fmt::Write;

use terrace_irdl_syntax::{Definition, Dialect, Expr, Field, Quantifier, Text};

/// The page for `dialect`: its enums and aliases, and the syntax, parts, invariants and examples of each definition.
pub fn reference_page(dialect: &Dialect) -> String {
    let mut page = Page(String::new());
    let name = &dialect.name.text;
    page.paragraph(format!("# The {} dialect", code(name)));
    page.prose(&dialect.summary, &dialect.description);
    for (title, sigil, definitions) in
        [("Operations", "", &dialect.ops), ("Types", "!", &dialect.types), ("Attributes", "#", &dialect.attributes)]
    {
        if !definitions.is_empty() {
            page.paragraph(format!("## {title}"));
        }
        for definition in definitions {
            page.definition(&format!("{sigil}{name}.{}", definition.name.text), definition, sigil.is_empty());
        }
    }
    let enums = dialect.enums.iter().map(|definition| {
        let cases: Vec<String> =
            definition.cases.iter().map(|(case, value)| format!("{} = {value}", code(&case.text))).collect();
        let kind = if definition.separator.is_some() { "any set of " } else { "one of " };
        vec![code(&definition.name.text), format!("{kind}{}", cases.join(", "))]
    });
    page.section("Enums", &["Name", "Cases"], enums.collect());
    let aliases = dialect.aliases.iter().map(|alias| {
        let parameters: Vec<&str> = alias.parameters.iter().map(|parameter| parameter.text.as_str()).collect();
        let head = if parameters.is_empty() {
            alias.name.text.clone()
        } else {
            format!("{}<{}>", alias.name.text, parameters.join(", "))
        };
        vec![code(&head), code(&alias.body.to_string())]
    });
    page.section("Aliases", &["Name", "Stands for"], aliases.collect());
    page.0.trim_end().to_owned() + "\n"
}

/// The part of a reference page that is about one op, type or attribute, whose full name is `name`.
pub fn reference_entry(name: &str, definition: &Definition) -> String {
    let mut page = Page(String::new());
    page.definition(name, definition, !name.starts_with(['!', '#']));
    page.0
}

struct Page(String);

impl Page {
    fn paragraph(&mut self, text: impl AsRef<str>) {
        _ = write!(self.0, "{}\n\n", text.as_ref());
    }

    fn prose(&mut self, summary: &Option<Text>, description: &Option<Text>) {
        summary.iter().for_each(|summary| self.paragraph(as_text(&summary.text)));
        description.iter().for_each(|description| self.paragraph(without_html(&description.text)));
    }

    fn block(&mut self, language: &str, text: &str) {
        let fence = "`".repeat(3.max(longest_backticks(text) + 1));
        self.paragraph(format!("{fence}{language}\n{text}\n{fence}"));
    }

    fn table(&mut self, head: &[&str], rows: &[Vec<String>]) {
        let line = |cells: &[String]| {
            format!("| {} |", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
        };
        let lines = rows.iter().map(|row| line(row)).collect::<Vec<_>>().join("\n");
        if !rows.is_empty() {
            self.paragraph(format!("| {} |\n|{}\n{lines}", head.join(" | "), "---|".repeat(head.len())));
        }
    }

    fn section(&mut self, title: &str, head: &[&str], rows: Vec<Vec<String>>) {
        if !rows.is_empty() {
            self.paragraph(format!("## {title}"));
        }
        self.table(head, &rows);
    }

    fn definition(&mut self, name: &str, definition: &Definition, is_op: bool) {
        self.paragraph(format!("### {}", code(name)));
        self.prose(&definition.summary, &definition.description);
        match (&definition.format, &definition.syntax) {
            (Some(format), _) => self.block("", format!("{name} {}", format.text).trim_end()),
            (_, Some(_)) => self.paragraph("Its syntax is written in Rust; the examples show it."),
            _ if is_op => self.paragraph("It has only the generic form."),
            _ => {}
        }
        let parts = [
            ("operand", &definition.operands),
            ("result", &definition.results),
            (if is_op { "attribute" } else { "parameter" }, &definition.properties),
            ("region", &definition.regions),
            ("successor", &definition.successors),
        ];
        let rows = parts.into_iter().flat_map(|(role, fields)| fields.iter().map(move |field| row(role, field)));
        self.table(&["Name", "Role", "Constraint"], &rows.collect::<Vec<_>>());
        let invariants = words::invariants(definition);
        if !invariants.is_empty() {
            self.paragraph(invariants.iter().map(|sentence| format!("- {sentence}")).collect::<Vec<_>>().join("\n"));
        }
        if !definition.interfaces.is_empty() {
            self.paragraph(format!("Interfaces: {}.", list(&definition.interfaces)));
        }
        definition.examples.iter().for_each(|example| self.block("mlir", &example.text));
    }
}

fn row(role: &str, field: &Field) -> Vec<String> {
    let role = match (field.quantifier, &field.default) {
        (Quantifier::Variadic, _) => format!("any number of {role}s"),
        (_, Some(default)) => format!("{role}, by default {}", code(&default.to_string())),
        (Quantifier::Optional, _) => format!("optional {role}"),
        _ => role.into(),
    };
    vec![code(&field.name.text), role, code(&field.shown().to_string())]
}

fn longest_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// `text` as inline code, whatever it holds.
fn code(text: &str) -> String {
    let (fence, padding) = ("`".repeat(longest_backticks(text) + 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", text.replace(['\n', '\r'], " "))
}

/// "`a`, `b` and `c`".
fn list(items: &[Expr]) -> String {
    let mut spelt: Vec<String> = items.iter().map(|item| code(&item.to_string())).collect();
    let last = spelt.pop().unwrap_or_default();
    if spelt.is_empty() { last } else { format!("{} and {last}", spelt.join(", ")) }
}

/// `text` with its inline code as it is, and `plain` applied to the rest.
fn outside_code(text: &str, plain: fn(&str) -> String) -> String {
    let (mut spelt, mut rest) = (String::new(), text);
    while let Some((before, tail)) = rest.split_once('`') {
        let is_code = |&(inside, after): &(&str, &str)| {
            !inside.is_empty() && !inside.contains('\n') && !after.starts_with('`') && !before.ends_with('\\')
        };
        if let Some((inside, after)) = tail.split_once('`').filter(is_code) {
            spelt += &format!("{}`{inside}`", plain(before));
            rest = after;
        } else {
            let after = tail.trim_start_matches('`');
            spelt += &plain(&rest[..rest.len() - after.len()]);
            rest = after;
        }
    }
    spelt + &plain(rest)
}

/// A summary is one line of text, in which only inline code is markup.
fn as_text(summary: &str) -> String {
    outside_code(summary.replace(['\n', '\r'], " ").trim(), |plain| {
        let spelt = |character| "\\`*_[]#<&".contains(character).then_some('\\').into_iter().chain([character]);
        plain.chars().flat_map(spelt).collect()
    })
}

/// A description is Markdown, whose tags are shown as text.
fn without_html(description: &str) -> String {
    outside_code(description, |plain| plain.replace('<', "&lt;"))
}
