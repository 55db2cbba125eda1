//! The file that is being written. Each entry that the loader may refuse has a hook to stand in for it.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::cpp::is_word_part;

const WIDTH: usize = 120;

/// An alias, a clause's argument or an item of its list.
pub(super) struct Entry {
    text: String,
    fallback: Option<String>,
}

impl Entry {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), fallback: None }
    }

    pub fn or(text: String, fallback: String) -> Self {
        Self { text, fallback: Some(fallback) }
    }
}

enum Clause {
    /// Its entry is all of it.
    Single(Entry),
    List(&'static str, Vec<Entry>),
}

pub(super) struct Definition {
    keyword: &'static str,
    name: String,
    clauses: Vec<Clause>,
}

impl Definition {
    pub fn new(keyword: &'static str, name: &str, summary: &str, description: &str) -> Self {
        let clauses = docs(summary, description, "    ").into_iter().map(Entry::new).map(Clause::Single).collect();
        Self { keyword, name: name.into(), clauses }
    }

    pub fn clause(&mut self, entry: Entry) {
        self.clauses.push(Clause::Single(entry));
    }

    pub fn list(&mut self, keyword: &'static str, entries: Vec<Entry>) {
        self.clauses.extend((!entries.is_empty()).then_some(Clause::List(keyword, entries)));
    }

    fn entries(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.clauses.iter_mut().flat_map(|clause| match clause {
            Clause::Single(entry) => std::slice::from_mut(entry),
            Clause::List(_, entries) => entries,
        })
    }
}

#[derive(Default)]
pub(super) struct Draft {
    pub name: String,
    pub summary: String,
    pub description: String,
    pub allows_unknown: bool,
    /// Each constraint hook, and the C++ that it stands for.
    pub conditions: BTreeMap<String, String>,
    pub enums: Vec<String>,
    pub aliases: Vec<Entry>,
    pub definitions: Vec<Definition>,
}

/// The text of a draft, and the offset of each entry in it.
#[derive(Default)]
pub(super) struct Rendered {
    pub text: String,
    starts: Vec<usize>,
}

impl Rendered {
    fn entry(&mut self, before: &str, entry: &Entry, after: &str) {
        self.text.push_str(before);
        self.starts.push(self.text.len());
        self.text.extend([&entry.text, after]);
    }

    fn list(&mut self, keyword: &str, entries: &[Entry]) {
        let opening = format!("    irdl.{keyword} (");
        let fits = opening.len() + entries.iter().map(|entry| entry.text.len() + 2).sum::<usize>() <= WIDTH;
        self.text.push_str(&opening);
        for (position, entry) in entries.iter().enumerate() {
            let before = if fits { if position == 0 { "" } else { ", " } } else { "\n      " };
            self.entry(before, entry, if fits { "" } else { "," });
        }
        self.text.push_str(if fits { ")\n" } else { "\n    )\n" });
    }
}

impl Draft {
    pub fn render(&self) -> Rendered {
        let mut out = Rendered { text: "// Imported from ODS.\n".into(), ..Rendered::default() };
        if !self.conditions.is_empty() {
            out.text.push_str("//\n// The constraint hooks, and the C++ that each stands for:\n");
        }
        self.conditions.iter().for_each(|(name, code)| _ = writeln!(out.text, "//   {name}: {code}"));
        _ = writeln!(out.text, "irdl.Dialect {} {{", name(&self.name));
        let flags = ["irdl.OptionalHooks"].into_iter().chain(self.allows_unknown.then_some("irdl.AllowUnknown"));
        let header = docs(&self.summary, &self.description, "  ").into_iter().chain(flags.map(String::from));
        header.for_each(|line| _ = writeln!(out.text, "  {line}"));
        out.text.push_str(if self.enums.is_empty() { "" } else { "\n" });
        self.enums.iter().for_each(|line| _ = writeln!(out.text, "  {line}"));
        out.text.push_str(if self.aliases.is_empty() { "" } else { "\n" });
        self.aliases.iter().for_each(|alias| out.entry("  irdl.Alias ", alias, "\n"));
        for definition in &self.definitions {
            _ = writeln!(out.text, "\n  irdl.{} {} {{", definition.keyword, name(&definition.name));
            for clause in &definition.clauses {
                match clause {
                    Clause::Single(entry) => out.entry("    ", entry, "\n"),
                    Clause::List(keyword, entries) => out.list(keyword, entries),
                }
            }
            out.text.push_str("  }\n");
        }
        out.text.push_str("}\n");
        out
    }

    /// Puts the fallback in place of the entry at `offset` of `rendered`, and says whose that is, unless it has none.
    pub fn fall_back(&mut self, rendered: &Rendered, offset: usize) -> Option<String> {
        let number = rendered.starts.partition_point(|&start| start <= offset).checked_sub(1)?;
        let aliases = self.aliases.iter_mut().map(|alias| ("an alias".to_owned(), alias));
        let clauses = self.definitions.iter_mut().flat_map(|definition| {
            let owner = format!("'{}'", definition.name);
            definition.entries().map(move |entry| (owner.clone(), entry))
        });
        let (owner, entry) = aliases.chain(clauses).nth(number)?;
        entry.text = entry.fallback.take()?;
        Some(owner)
    }
}

/// The entries of an enum or a list of flags, wrapped if they are long.
pub(super) fn braced(opening: String, cases: &[String]) -> String {
    let line = format!("{opening} {{ {} }}", cases.join(", "));
    if line.len() + 2 <= WIDTH { line } else { format!("{opening} {{\n    {},\n  }}", cases.join(",\n    ")) }
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// `text` as an identifier, or else as a string.
pub(super) fn name(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.chars().all(|character| is_word_part(character) || character == '.');
    if is_plain { text.into() } else { quoted(text) }
}

fn docs(summary: &str, description: &str, indentation: &str) -> Vec<String> {
    let lines = || description.lines().map(str::trim_end).skip_while(|line| line.is_empty());
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let common = lines().filter(|line| !line.is_empty()).map(depth).min().unwrap_or(0);
    let indented =
        |line: &str| if line.is_empty() { "\n".into() } else { format!("{indentation}  {}\n", &line[common..]) };
    let body = lines().map(indented).collect::<String>().replace("\"\"\"", "'''");
    let summary = (!summary.is_empty()).then(|| format!("irdl.Summary {}", quoted(&super::cpp::one_line(summary))));
    let description =
        (!body.is_empty()).then(|| format!("irdl.Description \"\"\"\n{}\n{indentation}\"\"\"", body.trim_end()));
    summary.into_iter().chain(description).collect()
}
