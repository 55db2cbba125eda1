//! From ODS's constraints and their predicate trees to constraints, aliases and hooks.

use super::constraint::{Constraint, is_reserved};
use super::cpp::{self, between, normalize};
use super::draft::Entry;
use super::records::Record;
use super::{Importer, MAX_DEPTH, known};

/// How many predicates one import may visit, so that a dump whose predicates share parts cannot take for ever.
const MAX_VISITS: usize = 1_000_000;

impl<'a> Importer<'a> {
    /// Runs `translate` one level deeper. Beyond the limits, the import fails.
    fn nested(&mut self, translate: impl FnOnce(&mut Self) -> Constraint) -> Constraint {
        self.visits += 1;
        self.is_too_deep |= self.depth > MAX_DEPTH || self.visits > MAX_VISITS;
        if self.is_too_deep {
            return Constraint::any();
        }
        self.depth += 1;
        let translated = translate(self);
        self.depth -= 1;
        translated
    }

    /// A constraint on a type or an attribute, under ODS's name for it if it has one.
    pub(super) fn constraint(&mut self, record: Record<'a>) -> Constraint {
        if let Some(translated) = self.translated.get(record.name()) {
            return translated.clone();
        }
        let (name, mut body) = (record.name(), self.nested(|importer| importer.constraint_body(record)));
        let is_named = !record.is_anonymous() && cpp::is_identifier(name) && !is_reserved(name);
        if is_named && !body.is_word() && self.names.insert(name.into()) {
            let hook = format!("{name} = custom<{name}>()");
            self.draft.aliases.push(Entry::or(format!("{name} = {body}"), hook));
            body = Constraint::word(name);
        } else if terrace_irdl_syntax::PRELUDE.aliases.iter().any(|alias| is_same_alias(alias, name, &body)) {
            body = Constraint::word(name);
        }
        self.translated.insert(name, body.clone());
        body
    }

    fn constraint_body(&mut self, record: Record<'a>) -> Constraint {
        let predicate = record.record("predicate");
        let has_same_predicate = |base: &Record| predicate.is_some_and(|own| base.refers_to("predicate", own));
        match record.record("baseAttr") {
            _ if record.is("EnumInfo") => self.enumeration(record),
            _ if record.name() == "SymbolNameAttr" => Constraint::word("SymbolName"),
            Some(base) if record.is("ConfinedAttr") => {
                let parts = std::iter::once(base).chain(record.records("attrConstraints"));
                Constraint::all(parts.map(|part| self.constraint(part)).collect::<Vec<_>>())
            }
            Some(base) if has_same_predicate(&base) => self.constraint(base),
            _ => {
                let tested = predicate.map_or_else(Constraint::any, |predicate| self.predicate_body(predicate));
                let built = known::built_vector(&normalize(record.text("builderCall")));
                Constraint::all([tested].into_iter().chain(built))
            }
        }
    }

    fn predicate(&mut self, record: Record<'a>) -> Constraint {
        match self.type_constraints.get(record.name()) {
            Some(&named) => self.constraint(named),
            None => self.nested(|importer| importer.predicate_body(record)),
        }
    }

    fn children(&mut self, record: Record<'a>) -> Vec<Constraint> {
        record.records("children").map(|child| self.predicate(child)).collect()
    }

    fn predicate_body(&mut self, record: Record<'a>) -> Constraint {
        if record.is("CPred") {
            return self.condition(&normalize(record.text("predExpr")), record.text("predExpr"));
        }
        let (part, child) = (normalize(record.text("replacement")), record.records("children").next());
        match record.record("kind").map_or("", Record::name) {
            "PredCombinerAnd" if requires_dialect_class(record, 0) => {
                // A dialect's type may be shaped in C++, but here only builtin types are.
                let parts = record.records("children").map(|part| match requires_dialect_class(part, 0) {
                    true => self.predicate(part),
                    false => self.hook_constraint(&source_of(part, 0)),
                });
                Constraint::all(parts.collect::<Vec<_>>())
            }
            "PredCombinerAnd" => Constraint::all(self.children(record)),
            "PredCombinerOr" => Constraint::any_of(self.children(record)),
            "PredCombinerNot" => Constraint::all(self.children(record)).negated(),
            "PredCombinerSubstLeaves"
                if record.text("pattern") == "$_self"
                    && let Some((_, project)) = known::PROJECTIONS.iter().find(|known| known.0 == part) =>
            {
                project(Constraint::all(self.children(record)))
            }
            "PredCombinerConcat"
                if let Some(child) = child.filter(|child| child.text("pattern") == "$_self")
                    && let Some(head) = container(record, child.text("replacement")) =>
            {
                Constraint::of(head, [Constraint::all(self.children(child))])
            }
            _ => self.hook_constraint(&source_of(record, 0)),
        }
    }

    /// A normalized C++ condition on `$_self`. If a part of it is unknown, all of `written` becomes one hook.
    fn condition(&mut self, code: &str, written: &str) -> Constraint {
        self.known_condition(code, 0).unwrap_or_else(|| self.hook_constraint(written))
    }

    fn known_condition(&self, code: &str, depth: usize) -> Option<Constraint> {
        let code = Some(cpp::unparenthesized(code)).filter(|_| depth < MAX_DEPTH)?;
        let inner = |code: &str| self.known_condition(code, depth + 1);
        let each = |parts: &[&str]| parts.iter().map(|part| inner(part)).collect::<Option<Vec<_>>>();
        if let choices @ [_, _, ..] = &cpp::split_outside(code, "||")[..] {
            return each(choices).map(Constraint::any_of);
        }
        if let parts @ [_, _, ..] = &cpp::split_outside(code, "&&")[..] {
            return each(parts).map(Constraint::all);
        }
        let is_only_use = |part: &str| code.contains(part) && !code.replace(part, "").contains("$_self");
        let plain = cpp::without_casts(code);
        match code {
            "true" => Some(Constraint::any()),
            _ if let Some(negated) = code.strip_prefix('!') => inner(negated).map(Constraint::negated),
            _ if let Some((part, project)) = known::PROJECTIONS.iter().find(|known| is_only_use(known.0)) => {
                inner(&code.replace(part, "$_self")).map(project)
            }
            _ if let Some(classes) = between(code, "isa<", ">($_self)") => {
                classes.split(',').map(|class| self.class(class)).collect::<Option<_>>().map(Constraint::any_of)
            }
            _ if let Some(values) = between(&plain, "is_contained({", "},$_self.getInt())") => {
                Some(Constraint::any_of(cpp::integers(values)?.into_iter().map(Constraint::word).collect()))
            }
            _ => known::method(plain.strip_prefix("$_self.")?),
        }
    }

    /// The constraint for the instances of a C++ class: a builtin one, this dialect's, or a loaded dialect's.
    pub(super) fn class(&self, class: &str) -> Option<Constraint> {
        known::class(class).or_else(|| {
            let definition = self.find_class("AttrOrTypeDef", class)?;
            let (is_type, mnemonic) = (definition.is("TypeDef"), super::parametric::mnemonic(definition));
            let (sigil, home) = (if is_type { '!' } else { '#' }, definition.record("dialect")?);
            let prefix = match home.name() == self.dialect.name() {
                true if !mnemonic.contains('.') => return Some(Constraint::word(format!("{sigil}{mnemonic}"))),
                true => self.draft.name.as_str(),
                false => {
                    self.context.dialect(home.text("name"))?.parametric(is_type, mnemonic).map(|_| home.text("name"))?
                }
            };
            Some(Constraint::word(format!("{sigil}{prefix}.{mnemonic}")))
        })
    }

    /// `custom<name>()` for a C++ condition, named after what the condition mentions.
    pub(super) fn hook_constraint(&mut self, code: &str) -> Constraint {
        let (normal, code) = (cpp::without_casts(&normalize(code)), cpp::one_line(code));
        let known = self.draft.conditions.iter().find(|(_, known)| **known == code).map(|entry| entry.0.clone());
        let name = known.unwrap_or_else(|| {
            let is_telling = |word: &&str| {
                word.starts_with(|first: char| first.is_ascii_alphanumeric()) && !["isa", "cast"].contains(word)
            };
            let words = normal.split(|character| !cpp::is_word_part(character) && character != ':');
            let words: Vec<_> = words.map(cpp::unqualified).filter(is_telling).take(3).collect();
            let stem = Some(words.join("_")).filter(|stem| cpp::is_identifier(stem));
            let name = self.fresh_name(stem.as_deref().unwrap_or("condition"));
            self.draft.conditions.insert(name.clone(), code);
            name
        });
        Constraint::word(format!("custom<{name}>()"))
    }
}

/// Whether `predicate` is, or is a conjunction with, a test for a class that is not builtin.
fn requires_dialect_class(predicate: Record, depth: usize) -> bool {
    const SEARCHED_DEPTH: usize = 4;
    let code = normalize(predicate.text("predExpr"));
    match between(cpp::unparenthesized(&code), "isa<", ">($_self)") {
        Some(classes) => classes.split(',').any(|class| known::class(class).is_none()),
        None => {
            let is_conjunction = depth < SEARCHED_DEPTH && predicate.is("And");
            is_conjunction && predicate.records("children").any(|part| requires_dialect_class(part, depth + 1))
        }
    }
}

fn is_same_alias(alias: &terrace_irdl_syntax::Alias, name: &str, body: &Constraint) -> bool {
    alias.name.text == name && alias.body.to_string().trim_end_matches("<Any>") == body.to_string()
}

/// The constraint for a `Concat` that tests each `member` of an array, or the element type of a shaped type.
fn container(concat: Record, member: &str) -> Option<&'static str> {
    let around = normalize(&format!("{}@{}", concat.text("prefix"), concat.text("suffix")));
    match (around.as_str(), member) {
        ("[](TypeelementType){return@;}(cast<ShapedType>($_self).getElementType())", "elementType") => Some("ShapedOf"),
        ("all_of(cast<ArrayAttr>($_self),[&](Attributeattr){returnattr&&(@);})", "attr") => Some("ArrayOf"),
        ("all_of(cast<TupleType>($_self).getTypes(),[](Typet){returnt&&(@);})", "t") => Some("TupleOf"),
        _ => None,
    }
}

/// The C++ that a predicate stands for, cut short where it nests deeply.
fn source_of(predicate: Record, depth: usize) -> String {
    const SHOWN_DEPTH: usize = 6;
    const SHOWN_CHILDREN: usize = 8;
    if predicate.is("CPred") {
        return predicate.text("predExpr").into();
    }
    let shown = |(position, child)| {
        if depth < SHOWN_DEPTH && position < SHOWN_CHILDREN { source_of(child, depth + 1) } else { "…".into() }
    };
    let children: Vec<String> = predicate.records("children").enumerate().take(SHOWN_CHILDREN + 1).map(shown).collect();
    match predicate.record("kind").map_or("", Record::name) {
        "PredCombinerOr" => format!("({})", children.join(" || ")),
        "PredCombinerNot" => format!("!({})", children.concat()),
        "PredCombinerSubstLeaves" => {
            children.concat().replace(predicate.text("pattern"), predicate.text("replacement"))
        }
        "PredCombinerConcat" => {
            format!("{} {} {}", predicate.text("prefix"), children.concat(), predicate.text("suffix"))
        }
        _ => format!("({})", children.join(" && ")),
    }
}
