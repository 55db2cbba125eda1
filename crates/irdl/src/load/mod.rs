//! From the syntax tree of a dialect to its definition.

mod discardable;
mod expression;
mod op;
mod prerequisites;
mod scope;
mod signature;
mod traits;

use terrace_ir::{
    Diagnostic, DialectDef, DialectSchema, Docs, InterfaceId, Location, Models, Name, ParametricDef, ParametricEntry,
};
use terrace_irdl_syntax::{Definition, Dialect, Text};

use crate::enums::EnumDef;
use crate::{Natives, parametric};
pub(crate) use expression::Compiler;
pub use expression::standard_constraints;
pub(crate) use scope::Scope;
pub(crate) use signature::{Role, Signature, Slot};
pub use traits::standard_traits;

/// Finds the dialects that a definition refers to.
pub(crate) type Resolver<'a> = &'a dyn Fn(&str) -> Option<&'static DialectDef>;

/// Loads the dialects of the IRDL text `source`, which errors call `file`. They live as long as the process.
///
/// `find` gives the other dialects that the text refers to. A dialect can also refer to those before it in the text.
pub fn load_dialects(
    file: &str,
    source: &str,
    natives: Natives,
    find: Resolver,
) -> Result<Vec<&'static DialectDef>, Diagnostic> {
    let file = Name::new(file);
    load_syntax(file, parse_dialects(file, source)?, natives, find, Scrutiny::Basic)
}

/// The syntax trees of the dialects in `source`, which errors call `file`.
pub fn parse_dialects(file: Name, source: &str) -> Result<Vec<Dialect>, Diagnostic> {
    terrace_irdl_syntax::parse(source).map_err(|error| {
        Diagnostic::error(Location::file(file, error.position.line, error.position.column), error.message)
    })
}

/// The syntax tree that a dialect was loaded from.
pub fn syntax_of(dialect: &DialectDef) -> Option<&'static Dialect> {
    dialect.origin::<&'static Scope>().map(|scope| scope.syntax)
}

/// The native hooks that a dialect with `irdl.OptionalHooks` was loaded without, sorted.
pub fn missing_hooks(dialect: &DialectDef) -> Vec<String> {
    dialect.origin::<&'static Scope>().map(|scope| scope.missing_hooks()).unwrap_or_default()
}

/// How hard the loader looks for mistakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scrutiny {
    /// It refuses what it cannot compile.
    Basic,
    /// It also refuses ambiguous formats, and constraints that nothing meets.
    Full,
}

/// Like [`load_dialects`], from syntax trees.
pub fn load_syntax(
    file: Name,
    dialects: Vec<Dialect>,
    natives: Natives,
    find: Resolver,
    scrutiny: Scrutiny,
) -> Result<Vec<&'static DialectDef>, Diagnostic> {
    let natives: &'static Natives = Box::leak(Box::new(natives));
    let mut loaded: Vec<&'static DialectDef> = Vec::new();
    for syntax in dialects.leak() {
        let find = |name: &str| loaded.iter().copied().find(|earlier| earlier.name() == name).or_else(|| find(name));
        loaded.push(load_dialect(Scope::new(file, syntax, natives, scrutiny), &find)?);
    }
    Ok(loaded)
}

fn load_dialect(mut scope: Scope, find: Resolver) -> Result<&'static DialectDef, Diagnostic> {
    let (syntax, natives, name) = (scope.syntax, scope.natives, Name::new(&scope.syntax.name.text));
    if name.is_empty() || name.contains('.') {
        return Err(scope.error(syntax.name.position, "a dialect's name must not be empty or hold a '.'"));
    }
    scope
        .check_unique(syntax.aliases.iter().map(|alias| &alias.name).chain(syntax.enums.iter().map(|one| &one.name)))?;
    for definitions in [&syntax.types, &syntax.attributes, &syntax.ops] {
        scope.check_unique(definitions.iter().map(|definition| &definition.name))?;
    }
    for definition in &syntax.enums {
        scope.check_unique(definition.cases.iter().map(|case| &case.0))?;
        scope.enums.push(EnumDef::new(definition).map_err(|reason| scope.error(definition.name.position, reason))?);
    }
    let parametrics =
        || syntax.types.iter().map(|one| (true, one)).chain(syntax.attributes.iter().map(|one| (false, one)));
    for (is_type, definition) in parametrics() {
        let parameters = definition.properties.iter().map(|field| Name::new(&field.name.text)).collect();
        scope.parametrics.push(ParametricDef::define(is_type, name, Name::new(&definition.name.text), parameters));
    }
    let scope: &'static Scope = Box::leak(Box::new(scope));

    let mut schema = DialectSchema {
        allows_unknown: syntax.allows_unknown,
        version: syntax.version.clone(),
        models: scope.native_models(&name),
        docs: Docs::new(text(&syntax.summary), text(&syntax.description), Vec::new()),
        origin: Some(Box::new(scope)),
        ..DialectSchema::default()
    };
    for (&def, (is_type, definition)) in scope.parametrics.iter().zip(parametrics()) {
        let mut models = scope.native_models(&format!("{}{}", if is_type { '!' } else { '#' }, def.full_name()));
        parametric::define(def, Compiler::new(scope, find, definition), &mut models)?;
        definition
            .interfaces
            .iter()
            .filter_map(|listed| listed.head())
            .for_each(|name| scope.promise(name, &mut models));
        scope.note_missing_models(definition, &models);
        schema.parametrics.push(ParametricEntry::new(def, models, docs(definition)));
    }
    discardable::define(scope, find, &mut schema.models)?;
    for definition in &syntax.ops {
        schema.ops.push(op::define(Compiler::new(scope, find, definition))?);
    }
    let dialect = DialectDef::define(name, schema);
    match natives.models.keys().filter(|subject| is_missing(dialect, subject)).min() {
        Some(subject) => {
            Err(scope.error(syntax.name.position, format!("a model was given for '{subject}', which is not defined")))
        }
        None => Ok(dialect),
    }
}

/// Whether `subject` has the prefix of `dialect` but is not in it.
fn is_missing(dialect: &DialectDef, subject: &str) -> bool {
    subject.trim_start_matches(['!', '#']).split_once('.').is_some_and(|(prefix, mnemonic)| {
        let is_defined = match subject.as_bytes()[0] {
            sigil @ (b'!' | b'#') => dialect.parametric(sigil == b'!', mnemonic).is_some(),
            _ => dialect.op(subject).is_some(),
        };
        dialect.name() == prefix && !is_defined
    })
}

impl Scope {
    /// Using a promised interface that has no model is an error, so a dialect that can do without makes no promise.
    pub fn promise(&self, interface: &str, models: &mut Models) {
        if !self.syntax.has_optional_hooks {
            models.promise(InterfaceId::named(interface));
        }
    }

    /// Counts the interfaces that `definition` lists and `models` lacks among the missing hooks.
    fn note_missing_models(&self, definition: &Definition, models: &Models) {
        let listed = definition.interfaces.iter().filter(|_| self.syntax.has_optional_hooks);
        for name in listed.filter_map(|listed| listed.head()) {
            if !models.implements(InterfaceId::named(name)) {
                self.does_without(name);
            }
        }
    }

    fn native_models(&self, subject: &str) -> Models {
        let mut models = Models::default();
        self.natives.models.get(subject).into_iter().flatten().for_each(|model| models.attach(model));
        models
    }
}

fn text(written: &Option<Text>) -> String {
    written.as_ref().map(|written| written.text.clone()).unwrap_or_default()
}

fn docs(definition: &Definition) -> Docs {
    let examples = definition.examples.iter().map(|example| example.text.clone()).collect();
    Docs::new(text(&definition.summary), text(&definition.description), examples)
}
