//! How large dialects are, what their ops look like, and how much of them needs native code.

mod html;

use std::fmt::Write;

pub use html::to_html;
use serde_json::json;
use terrace_irdl_syntax::{Definition, Dialect, Expr, ExprKind, Field};

type Groups = fn(&Definition) -> &[Field];

/// What an op has groups of.
const PARTS: [(&str, Groups); 4] = [
    ("operands", |op| &op.operands),
    ("results", |op| &op.results),
    ("attributes", |op| &op.properties),
    ("regions", |op| &op.regions),
];

/// The last class of a spread holds that count and all above it.
const CLASSES: [&str; 5] = ["0", "1", "2", "3", "4+"];

/// How many definitions of one kind there are, and how many of them need native code.
#[derive(Clone, Copy, Default)]
struct Nativeness {
    total: usize,
    syntax: usize,
    verifier: usize,
    either: usize,
}

impl Nativeness {
    fn add(&mut self, definition: &Definition, dialect: &Dialect) {
        let syntax = definition.syntax.is_some()
            || definition.format.as_ref().is_some_and(|format| format.text.contains("custom<"));
        let fields = [&definition.variables, &definition.operands, &definition.results, &definition.properties];
        let verifier = definition.verifier.is_some()
            || fields.into_iter().flatten().any(|field| is_native(field.shown(), dialect, &mut Vec::new()));
        self.total += 1;
        self.syntax += usize::from(syntax);
        self.verifier += usize::from(verifier);
        self.either += usize::from(syntax || verifier);
    }

    fn json(self) -> serde_json::Value {
        json!({"count": self.total, "native_syntax": self.syntax, "native_verifier": self.verifier, "native": self.either})
    }
}

/// `seen` holds the aliases that have been looked into.
fn is_native<'a>(constraint: &'a Expr, dialect: &'a Dialect, seen: &mut Vec<&'a str>) -> bool {
    let alias = dialect
        .aliases
        .iter()
        .find(|alias| constraint.head() == Some(&alias.name.text) && !seen.contains(&alias.name.text.as_str()));
    seen.extend(alias.map(|alias| alias.name.text.as_str()));
    let mut inner = constraint.children().iter().chain(alias.map(|alias| &alias.body));
    matches!(constraint.kind, ExprKind::Custom(..)) || inner.any(|part| is_native(part, dialect, seen))
}

/// The figures of one dialect, or of several together.
#[derive(Clone, Default)]
pub struct Statistics {
    name: String,
    ops: Nativeness,
    types: Nativeness,
    attributes: Nativeness,
    /// For each of [`PARTS`], how many ops fall into each of [`CLASSES`].
    spreads: [[usize; CLASSES.len()]; PARTS.len()],
}

impl Statistics {
    /// The figures of each dialect and, if there are several, of all together.
    pub fn of(dialects: &[&Dialect]) -> Vec<Self> {
        let each = dialects.iter().map(|&dialect| Self::count(&dialect.name.text, &[dialect]));
        each.chain((dialects.len() > 1).then(|| Self::count("(all)", dialects))).collect()
    }

    fn count(name: &str, dialects: &[&Dialect]) -> Self {
        let mut figures = Self { name: name.into(), ..Self::default() };
        for dialect in dialects {
            dialect.types.iter().for_each(|ty| figures.types.add(ty, dialect));
            dialect.attributes.iter().for_each(|attribute| figures.attributes.add(attribute, dialect));
            for op in &dialect.ops {
                figures.ops.add(op, dialect);
                for ((_, groups), spread) in PARTS.iter().zip(&mut figures.spreads) {
                    spread[groups(op).len().min(CLASSES.len() - 1)] += 1;
                }
            }
        }
        figures
    }

    /// One line of the table, under [`HEAD`].
    fn cells(&self) -> Vec<String> {
        let (ops, types) = (self.ops, self.types);
        let counts = [ops.total, types.total, self.attributes.total].map(|count| count.to_string());
        let shares =
            [(ops.syntax, ops.total), (ops.verifier, ops.total), (ops.either, ops.total), (types.either, types.total)];
        let spreads = self.spreads.map(|spread| spread.map(|count| count.to_string()).join("/"));
        [self.name.clone()].into_iter().chain(counts).chain(shares.map(percentage)).chain(spreads).collect()
    }
}

const HEAD: [&str; 12] = [
    "dialect",
    "ops",
    "types",
    "attrs",
    "native syntax",
    "native verifier",
    "native ops",
    "native types",
    "operands",
    "results",
    "attributes",
    "regions",
];
const LEGEND: &str = "The last four columns count the ops that have 0/1/2/3/4+ such groups.";

fn percentage((part, whole): (usize, usize)) -> String {
    if whole == 0 { "-".into() } else { format!("{:.0}%", 100.0 * part as f64 / whole as f64) }
}

/// The figures as a table of plain text.
pub fn to_table(all: &[Statistics]) -> String {
    let rows: Vec<Vec<String>> =
        [HEAD.map(String::from).to_vec()].into_iter().chain(all.iter().map(Statistics::cells)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let mut table = String::new();
    for row in &rows {
        _ = write!(table, "{:1$}", row[0], width(0));
        (1..HEAD.len()).for_each(|column| _ = write!(table, "  {:>1$}", row[column], width(column)));
        table.push('\n');
    }
    format!("{table}\n{LEGEND}\n")
}

/// The figures as a JSON object with one member for each dialect.
pub fn to_json(all: &[Statistics]) -> String {
    let entry = |figures: &Statistics| {
        let spread = |spread: &[usize; 5]| {
            CLASSES.iter().zip(spread).map(|(&class, &count)| (class, count)).collect::<serde_json::Value>()
        };
        let spreads: serde_json::Value =
            PARTS.iter().map(|part| part.0).zip(figures.spreads.iter().map(spread)).collect();
        let members = json!({"ops": figures.ops.json(), "types": figures.types.json(), "attributes": figures.attributes.json(), "ops_by_group_count": spreads});
        (figures.name.clone(), members)
    };
    format!("{:#}\n", all.iter().map(entry).collect::<serde_json::Value>())
}
