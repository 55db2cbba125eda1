//! Which types, attributes and locations get an alias, and under what name.

use std::borrow::Cow;
use std::cell::RefCell;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use terrace_ir::{AttrPrinter, Attribute, AttributeKind, Child, Name, ParametricDef, PrintHooks, Resource, TypeKind};

use super::census::CensusTaker;
use super::names::sanitize;

/// A tuple with more members than this gets an alias.
const LONG_TUPLE: usize = 16;

fn instance(item: Child) -> Option<(&'static ParametricDef, &'static [Attribute])> {
    match item {
        Child::Type(ty) => ty.as_dialect(),
        Child::Attribute(attr) => attr.as_dialect(),
        Child::Location(_) => None,
    }
}

/// The name from which the alias of `item` is made, if it gets one.
pub(super) fn alias_stem(item: Child) -> Option<Cow<'static, str>> {
    if let Some((def, parameters)) = instance(item) {
        let wanted = def.behavior()?.alias(parameters).filter(|wanted| !wanted.is_empty())?;
        let mut stem = Vec::new();
        sanitize(wanted.as_bytes(), b"$_-", &mut stem);
        return Some(String::from_utf8_lossy(&stem).into_owned().into());
    }
    Some(Cow::Borrowed(match item {
        Child::Type(ty) if matches!(ty.kind(), TypeKind::Tuple(types) if types.len() > LONG_TUPLE) => "tuple",
        Child::Type(_) => return None,
        Child::Attribute(attr) => match attr.kind() {
            AttributeKind::AffineMap(_) => "map",
            AttributeKind::IntegerSet(_) => "set",
            AttributeKind::Distinct { referenced, .. } if !referenced.is_unit() => "distinct",
            _ => return None,
        },
        Child::Location(_) => "loc",
    }))
}

/// Collects the direct parts of an item as it is printed.
#[derive(Default)]
struct Parts(Vec<Child>);

impl PrintHooks for Parts {
    fn alias(&mut self, item: Child) -> Option<&str> {
        self.0.push(item);
        Some("")
    }
}

/// The direct parts of `item` that are printed as such. A dialect may print its parameters in other ways.
fn printed_parts(item: Child) -> Vec<Child> {
    let mut parts = Parts::default();
    match instance(item) {
        Some(_) => AttrPrinter::default().with_hooks(&mut parts).alias_definition(item),
        None => item.for_each_child(|part| parts.0.push(part)),
    }
    if let Child::Location(location) = item
        && matches!(location.kind(), terrace_ir::LocationKind::Name { .. })
    {
        parts.0.retain(|&part| part != Child::Location(terrace_ir::Location::unknown()));
    }
    parts.0
}

struct Sighting {
    stem: Option<Cow<'static, str>>,
    /// One more than that of its deepest part that has or holds an alias; 1 for an alias without such parts.
    depth: u32,
    /// Whether it has only been seen in the trailing locations of ops, so that it can be defined after them.
    deferred: bool,
}

/// Everything that is printed, in the order of first sight.
#[derive(Default)]
pub(super) struct Survey {
    seen: IndexMap<Child, Sighting, FxBuildHasher>,
    pub(super) census: CensusTaker,
}

impl Survey {
    /// Records `item` and its parts, and gives its depth.
    pub(super) fn visit(&mut self, item: Child, deferred: bool) -> u32 {
        let item = match item {
            Child::Attribute(attr) => attr.as_location().map_or(item, Child::Location),
            _ => item,
        };
        if let Some(sighting) = self.seen.get_mut(&item) {
            let (depth, was_deferred) = (sighting.depth, sighting.deferred);
            if was_deferred && !deferred {
                sighting.deferred = false;
                self.visit_parts(item, false);
            }
            return depth;
        }
        let stem = alias_stem(item);
        let has_alias = stem.is_some();
        let (index, _) = self.seen.insert_full(item, Sighting { stem, depth: 0, deferred });
        let deepest = self.visit_parts(item, deferred);
        let depth = if deepest > 0 { deepest + 1 } else { has_alias.into() };
        self.seen[index].depth = depth;
        depth
    }

    fn visit_parts(&mut self, item: Child, deferred: bool) -> u32 {
        printed_parts(item).into_iter().map(|part| self.visit(part, deferred)).max().unwrap_or(0)
    }

    /// Orders the aliases so that each comes after those that it uses, and numbers those that share a stem.
    pub(super) fn into_aliases(self) -> Aliases {
        let wanted =
            self.seen.into_iter().filter_map(|(item, seen)| Some((item, seen.stem?, seen.depth, seen.deferred)));
        let mut wanted: Vec<_> = wanted.collect();
        let is_attribute = |item: Child| !matches!(item, Child::Type(_));
        wanted.sort_by(|a, b| (a.2, is_attribute(a.0), &a.1).cmp(&(b.2, is_attribute(b.0), &b.1)));
        let mut names = UniqueNames::default();
        let aliases = wanted.into_iter().map(|(item, stem, _, deferred)| {
            let separator = if stem.ends_with(|last: char| last.is_ascii_digit()) { "_" } else { "" };
            let name = format!("{}{}", if is_attribute(item) { '#' } else { '!' }, names.take(&stem, separator));
            (item, Alias { name, deferred })
        });
        Aliases(aliases.collect())
    }
}

/// Hands out each name once, numbering repeats from 1.
#[derive(Default)]
struct UniqueNames {
    taken: FxHashSet<String>,
    repeats: FxHashMap<String, usize>,
}

impl UniqueNames {
    fn take(&mut self, stem: &str, separator: &str) -> String {
        let mut name = stem.to_owned();
        while self.taken.contains(&name) {
            let repeats = self.repeats.entry(stem.to_owned()).or_default();
            *repeats += 1;
            name = format!("{stem}{separator}{repeats}");
        }
        self.taken.insert(name.clone());
        name
    }
}

/// Reports to a survey whatever is about to be printed, and spares the printer the work.
pub(super) struct SurveyHooks<'a>(pub(super) &'a RefCell<Survey>);

impl PrintHooks for SurveyHooks<'_> {
    fn alias(&mut self, item: Child) -> Option<&str> {
        self.0.borrow_mut().visit(item, false);
        Some("")
    }
}

struct Alias {
    /// With its `#` or `!`.
    name: String,
    deferred: bool,
}

/// The aliases of a file, in the order of their definitions.
#[derive(Default)]
pub(super) struct Aliases(IndexMap<Child, Alias, FxBuildHasher>);

impl Aliases {
    /// Prints the definitions that follow the ops, or else those that come before them.
    pub(super) fn print_definitions(&self, printer: &mut AttrPrinter, deferred: bool) {
        for (&item, alias) in self.0.iter().filter(|(_, alias)| alias.deferred == deferred) {
            printer.text(&alias.name);
            printer.text(" = ");
            printer.alias_definition(item);
            printer.text("\n");
            printer.flush_if_full();
        }
    }
}

/// Gives a printer the aliases, and notes the resources that it mentions.
pub(super) struct FileHooks<'a> {
    aliases: &'a Aliases,
    resources: IndexMap<Resource, Name, FxBuildHasher>,
    keys: UniqueNames,
}

impl<'a> FileHooks<'a> {
    pub(super) fn new(aliases: &'a Aliases) -> Self {
        Self { aliases, resources: IndexMap::default(), keys: UniqueNames::default() }
    }

    /// The resources that were mentioned, in order, with the keys that they were given.
    pub(super) fn resources(&self) -> impl Iterator<Item = (Name, Resource)> {
        self.resources.iter().map(|(&resource, &key)| (key, resource))
    }
}

impl PrintHooks for FileHooks<'_> {
    fn alias(&mut self, item: Child) -> Option<&str> {
        self.aliases.0.get(&item).map(|alias| alias.name.as_str())
    }

    fn resource_key(&mut self, resource: Resource) -> Name {
        *self.resources.entry(resource).or_insert_with(|| Name::new(&self.keys.take(&resource.key(), "_")))
    }
}
