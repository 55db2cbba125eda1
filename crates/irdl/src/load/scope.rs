//! The names that one dialect defines.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use terrace_ir::{Diagnostic, Location, Name, ParametricDef, did_you_mean};
use terrace_irdl_syntax::{Alias, Dialect, PRELUDE, Position, Sigil, Text};

use crate::enums::EnumDef;
use crate::{Natives, Scrutiny};

pub(crate) struct Scope {
    pub file: Name,
    pub syntax: &'static Dialect,
    pub natives: &'static Natives,
    pub enums: Vec<EnumDef>,
    pub scrutiny: Scrutiny,
    missing: Mutex<BTreeSet<String>>,
    /// Types, then attributes.
    pub parametrics: Vec<&'static ParametricDef>,
}

pub(super) static PRELUDE_SCOPE: LazyLock<Scope> =
    LazyLock::new(|| Scope::new(Name::new("prelude.irdl"), &PRELUDE, Box::leak(Box::default()), Scrutiny::Basic));

impl Scope {
    pub fn new(file: Name, syntax: &'static Dialect, natives: &'static Natives, scrutiny: Scrutiny) -> Self {
        Self { file, syntax, natives, enums: Vec::new(), scrutiny, missing: Mutex::default(), parametrics: Vec::new() }
    }

    pub fn location(&self, position: Position) -> Location {
        Location::file(self.file, position.line, position.column)
    }

    pub fn error(&self, position: Position, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.location(position), message)
    }

    pub fn alias(&self, name: &str) -> Option<&'static Alias> {
        self.syntax.aliases.iter().find(|alias| alias.name.text == name)
    }

    /// With no sigil, a type comes before an attribute of the same name.
    pub fn parametric(&self, sigil: Option<Sigil>, name: &str) -> Option<&'static ParametricDef> {
        let fits = |def: &&ParametricDef| sigil.is_none_or(|sigil| def.is_type() == (sigil == Sigil::Type));
        self.parametrics.iter().copied().find(|def| def.mnemonic() == name && fits(def))
    }

    /// The constraints that it defines, for suggestions.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let aliases = self.syntax.aliases.iter().map(|alias| alias.name.text.as_str());
        let enums = self.syntax.enums.iter().map(|definition| definition.name.text.as_str());
        aliases.chain(enums).chain(self.parametrics.iter().map(|def| def.mnemonic().as_str()))
    }

    /// The native hook called `name`, from one of the tables of [`Natives`]. `None` if the dialect does without it.
    pub fn hook<'a, T>(
        &self,
        table: &'a FxHashMap<String, T>,
        noun: &str,
        name: &Text,
    ) -> Result<Option<&'a T>, Diagnostic> {
        let hook = table.get(&name.text);
        if hook.is_none() && !self.does_without(&name.text) {
            let hint = did_you_mean(&name.text, table.keys().map(String::as_str));
            return Err(
                self.error(name.position, format!("no native {noun} named '{}' is registered{hint}", name.text))
            );
        }
        Ok(hook)
    }

    /// Whether the dialect loads without the native code called `name`, which is then recorded as missing.
    pub fn does_without(&self, name: &str) -> bool {
        if self.syntax.has_optional_hooks {
            self.missing.lock().unwrap_or_else(PoisonError::into_inner).insert(name.into());
        }
        self.syntax.has_optional_hooks
    }

    pub fn missing_hooks(&self) -> Vec<String> {
        self.missing.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub fn check_unique<'a>(&self, names: impl Iterator<Item = &'a Text>) -> Result<(), Diagnostic> {
        let mut seen = FxHashMap::default();
        for name in names {
            if let Some(earlier) = seen.insert(name.text.as_str(), name.position) {
                let error = self.error(name.position, format!("'{}' is defined twice", name.text));
                return Err(error.with_note(self.location(earlier), "the other definition is here"));
            }
        }
        Ok(())
    }
}
