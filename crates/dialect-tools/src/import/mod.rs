//! From `llvm-tblgen --dump-json` of an ODS dialect to the concise language.
//!
//! Whatever is C++ becomes a named hook. The result is loaded before it is handed out, and an entry that the loader
//! refuses becomes a hook too, so an import that succeeds always loads.

mod constraint;
mod cpp;
mod draft;
mod format;
mod known;
mod op;
mod parametric;
mod predicate;
mod records;
mod traits;
mod values;

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use terrace_ir::{Context, Diagnostic, DialectDef, Name};
use terrace_irdl::{Natives, Scrutiny, load_syntax, missing_hooks, parse_dialects, syntax_of};

use constraint::{Constraint, is_reserved};
use draft::Draft;
use records::{Record, Records};

/// How deeply records and snippets of C++ may nest.
const MAX_DEPTH: usize = 64;

/// An imported dialect.
pub struct Import {
    text: String,
    report: String,
}

impl Import {
    /// The IRDL file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Lines for the user: what was imported, and each hook that stands for C++.
    pub fn report(&self) -> &str {
        &self.report
    }
}

/// Imports the dialect that has the most ops in the dump `json`, under its own name or `new_name`.
/// It may refer to the types and attributes of the dialects in `context`.
pub fn import(json: &str, new_name: Option<&str>, context: &Context) -> Result<Import, String> {
    let dump: serde_json::Value = serde_json::from_str(json).map_err(|error| format!("it is not JSON: {error}"))?;
    let records = dump.as_object().filter(|dump| dump.contains_key("!instanceof")).map(Records);
    let records = records.ok_or("it is not the output of 'llvm-tblgen --dump-json'")?;
    let size = |dialect: &Record| (ops_of(records, *dialect).count(), parametrics_of(records, *dialect).count());
    let dialect = records.instances("Dialect").max_by_key(size).ok_or("it defines no dialect")?;
    let name = new_name.unwrap_or(dialect.text("name"));
    if !cpp::is_identifier(name) {
        return Err(format!("'{name}' cannot be the name of a dialect: use letters, digits and '_'"));
    }
    let mut report = String::new();
    let (text, loaded) = settle(Importer::new(records, dialect, name, context).run()?, context, &mut report)?;
    for other in records.instances("Dialect").filter(|other| other.name() != dialect.name() && size(other).0 > 0) {
        _ = writeln!(report, "warning: the ops of '{}' are left out: dump them on their own", other.text("name"));
    }
    if context.dialect_names().contains(&Name::new(name)) {
        _ = writeln!(report, "warning: a dialect named '{name}' is already loaded, so this one needs --rename");
    }
    describe(loaded, &mut report);
    Ok(Import { text, report })
}

fn ops_of<'a>(records: Records<'a>, dialect: Record<'a>) -> impl Iterator<Item = Record<'a>> {
    records.instances("Op").filter(move |op| op.refers_to("opDialect", dialect))
}

fn parametrics_of<'a>(records: Records<'a>, dialect: Record<'a>) -> impl Iterator<Item = Record<'a>> {
    let all = records.instances("TypeDef").chain(records.instances("AttrDef"));
    all.filter(move |definition| definition.refers_to("dialect", dialect))
}

/// Loads `draft`, with a hook in place of each entry that the loader refuses.
fn settle(mut draft: Draft, context: &Context, report: &mut String) -> Result<(String, &'static DialectDef), String> {
    let file = Name::new("import");
    loop {
        let rendered = draft.render();
        let load = |syntax| load_syntax(file, syntax, Natives::new(), &|name| context.dialect(name), Scrutiny::Full);
        let error: Diagnostic = match parse_dialects(file, &rendered.text).and_then(load) {
            Ok(loaded) => return Ok((rendered.text, loaded[0])),
            Err(error) => error,
        };
        let (_, line, column) = error.location().file_position().unwrap_or((file, 1, 1));
        let line_start: usize = rendered.text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
        let Some(owner) = draft.fall_back(&rendered, line_start + column as usize - 1) else {
            let culprit = rendered.text[line_start..].lines().next().unwrap_or_default().trim();
            return Err(format!("{}, in '{culprit}'", error.message()));
        };
        _ = writeln!(report, "note: a part of {owner} is left to a hook: {}", error.message());
    }
}

fn describe(dialect: &DialectDef, report: &mut String) {
    let (Some(syntax), hooks) = (syntax_of(dialect), missing_hooks(dialect)) else { return };
    let (ops, types, attributes) = (syntax.ops.len(), syntax.types.len(), syntax.attributes.len());
    _ = writeln!(report, "imported '{}': {ops} ops, {types} types, {attributes} attributes", dialect.name());
    if !hooks.is_empty() {
        _ = writeln!(report, "{} hooks stand for C++: {}", hooks.len(), hooks.join(", "));
    }
}

struct Importer<'a> {
    records: Records<'a>,
    dialect: Record<'a>,
    context: &'a Context,
    ops: Vec<Record<'a>>,
    /// The enums, types and attributes, by the name of their C++ class without its namespace.
    classes: HashMap<&'a str, Vec<Record<'a>>>,
    /// For a predicate, the named constraint on types that is made of just that.
    type_constraints: HashMap<&'a str, Record<'a>>,
    /// What each record has become.
    translated: HashMap<&'a str, Constraint>,
    /// The names of the aliases, enums and constraint hooks so far.
    names: HashSet<String>,
    draft: Draft,
    depth: usize,
    visits: usize,
    is_too_deep: bool,
}

impl<'a> Importer<'a> {
    fn new(records: Records<'a>, dialect: Record<'a>, name: &str, context: &'a Context) -> Self {
        let mut classes = HashMap::<_, Vec<_>>::new();
        for record in records.instances("AttrOrTypeDef").chain(records.instances("EnumInfo")) {
            classes.entry(cpp::unqualified(record.text("cppType"))).or_default().push(record);
        }
        let mut type_constraints = HashMap::new();
        for record in records.instances("Type").filter(|record| !record.is_anonymous()) {
            type_constraints.entry(record.record("predicate").map_or("", Record::name)).or_insert(record);
        }
        let is_own = |record: Record| record.refers_to("dialect", dialect) && !record.is("AttrOrTypeDef");
        let draft = Draft {
            name: name.into(),
            summary: dialect.text("summary").into(),
            description: dialect.exact_text("description").unwrap_or_default().into(),
            allows_unknown: dialect.flag("isExtensible")
                || records.instances("DialectType").chain(records.instances("DialectAttr")).any(is_own),
            ..Draft::default()
        };
        let mut ops: Vec<_> = ops_of(records, dialect).collect();
        ops.sort_by_key(|op| op.text("opName"));
        let (translated, names, depth, visits, is_too_deep) = Default::default();
        Self {
            records,
            dialect,
            context,
            ops,
            classes,
            type_constraints,
            translated,
            names,
            draft,
            depth,
            visits,
            is_too_deep,
        }
    }

    fn run(mut self) -> Result<Draft, String> {
        let mut seen = HashSet::new();
        for record in parametrics_of(self.records, self.dialect) {
            if seen.insert((record.is("TypeDef"), parametric::mnemonic(record))) {
                let definition = self.parametric(record);
                self.draft.definitions.push(definition);
            }
        }
        for record in self.ops.clone() {
            let definition = self.op(record);
            self.draft.definitions.push(definition);
        }
        if self.is_too_deep {
            Err("its constraints refer to themselves, or nest too deeply".into())
        } else {
            Ok(self.draft)
        }
    }

    /// The record of `kind` whose C++ class is `class`, which may be named from inside the dialect's namespace.
    fn find_class(&self, kind: &str, class: &str) -> Option<Record<'a>> {
        let (class, namespace) = (class.trim_start_matches("::"), self.dialect.text("cppNamespace"));
        let suffix = format!("::{class}");
        let fits = |record: &Record| record.is(kind) && format!("::{}", record.text("cppType")).ends_with(&suffix);
        let candidates = self.classes.get(cpp::unqualified(class))?.iter().copied().filter(fits);
        candidates.min_by_key(|record| !record.text("cppType").contains(namespace.trim_start_matches("::")))
    }

    /// `stem`, with a number after it if it is taken.
    fn fresh_name(&mut self, stem: &str) -> String {
        let mut candidates = std::iter::once(stem.into()).chain((2..).map(|number| format!("{stem}_{number}")));
        candidates.find(|name: &String| !is_reserved(name) && self.names.insert(name.clone())).unwrap_or_default()
    }
}
