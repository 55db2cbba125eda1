//! `irdl.Discardable`: the attributes that a dialect puts on other dialects' ops.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use terrace_interfaces::{AttributeRule, AttributeRules};
use terrace_ir::{Attribute, Diagnostic, Ir, Model, Models, Name, Op, VerifyDiscardable, did_you_mean};
use terrace_irdl_syntax::{Definition, Discardable};

use super::{Compiler, Resolver, Scope};
use crate::constraint::{Constraint, Slots};

struct Declared {
    syntax: &'static Discardable,
    constraint: Constraint,
    rule: Option<AttributeRule>,
}

struct Declarations {
    scope: &'static Scope,
    by_name: FxHashMap<Name, Declared>,
    /// The dialect's native model, which has its say afterwards.
    native: Option<&'static dyn VerifyDiscardable>,
}

/// Gives the dialect's `models` what its `irdl.Discardable` items declare.
pub(super) fn define(scope: &'static Scope, find: Resolver, models: &mut Models) -> Result<(), Diagnostic> {
    static NO_DEFINITION: LazyLock<Definition> = LazyLock::new(Definition::default);
    let items = &scope.syntax.discardables;
    if items.is_empty() {
        return Ok(());
    }
    scope.check_unique(items.iter().map(|item| &item.name))?;
    let mut by_name = FxHashMap::default();
    for syntax in items {
        let constraint = Compiler::new(scope, find, &NO_DEFINITION).constraint(&syntax.constraint)?;
        let name = Name::new(&format!("{}.{}", scope.syntax.name.text, syntax.name.text));
        by_name.insert(name, Declared { syntax, constraint, rule: rule_of(scope, syntax)? });
    }
    let declarations: &'static Declarations =
        Box::leak(Box::new(Declarations { scope, by_name, native: models.get() }));
    models.attach(&Model::new::<dyn VerifyDiscardable>(declarations));
    if items.iter().any(|item| item.rule.is_some()) {
        models.attach(&Model::new::<dyn AttributeRules>(declarations));
    }
    Ok(())
}

fn rule_of(scope: &Scope, item: &Discardable) -> Result<Option<AttributeRule>, Diagnostic> {
    let Some(keyword) = &item.rule else { return Ok(None) };
    Ok(Some(match &item.argument {
        Some(function) if keyword.text == "convert" => {
            // Without its function, the attribute cannot be kept true.
            let convert = scope.hook(&scope.natives.converters, "attribute converter", function)?;
            convert.cloned().map_or(AttributeRule::Drop, AttributeRule::Convert)
        }
        argument => AttributeRule::named(&keyword.text, argument.as_ref().map(|merge| merge.text.as_str()))
            .map_err(|reason| scope.error(keyword.position, reason))?,
    }))
}

impl AttributeRules for Declarations {
    fn rule(&self, name: Name) -> Option<AttributeRule> {
        self.by_name.get(&name)?.rule.clone()
    }
}

impl VerifyDiscardable for Declarations {
    fn verify(&self, ir: &Ir, op: Op, name: Name, value: Attribute) -> Result<(), Diagnostic> {
        self.check(ir, op, name, value)?;
        self.native.map_or(Ok(()), |native| native.verify(ir, op, name, value))
    }

    fn verify_in_signature(&self, ir: &Ir, op: Op, name: Name, value: Attribute) -> Result<(), Diagnostic> {
        self.check(ir, op, name, value)?;
        self.native.map_or(Ok(()), |native| native.verify_in_signature(ir, op, name, value))
    }
}

impl Declarations {
    fn check(&self, ir: &Ir, op: Op, name: Name, value: Attribute) -> Result<(), Diagnostic> {
        match self.by_name.get(&name) {
            Some(Declared { syntax, constraint, .. }) if !constraint.accepts(value.into(), &mut Slots::new()) => {
                let error = op.error(ir, format!("attribute '{name}' must be {}, but is {value}", syntax.constraint));
                Err(error.with_note(self.scope.location(syntax.name.position), "the attribute is declared here"))
            }
            None if !self.scope.syntax.allows_unknown => {
                let hint = did_you_mean(&name, self.by_name.keys().map(|known| known.as_str()));
                Err(op.error(ir, format!("has the attribute '{name}', which its dialect does not declare{hint}")))
            }
            _ => Ok(()),
        }
    }
}
