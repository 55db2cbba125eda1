//! Whether a builder can do without result types. The loader infers at least what is recognised here.

use terrace_irdl_syntax::{Definition, Expr, ExprKind, Field, Quantifier};

use crate::Scope;

pub(crate) fn has_inferable_results(scope: &Scope, op: &Definition) -> bool {
    let is_native = op.interfaces.iter().any(|listed| listed.head() == Some("InferType")) && op.regions.is_empty();
    let inference = Inference { scope, op };
    !op.results.is_empty() && (is_native || op.results.iter().all(|result| inference.covers(result)))
}

struct Inference<'a> {
    scope: &'a Scope<'a>,
    op: &'a Definition,
}

impl Inference<'_> {
    fn covers(&self, result: &Field) -> bool {
        if result.quantifier != Quantifier::One {
            let is_source =
                |operand: &Field| operand.quantifier == result.quantifier && mentions_only(&result.constraint, operand);
            return self.op.operands.iter().any(is_source);
        }
        let is_tied = |listed: &Expr| {
            let names = || listed.children().iter().filter_map(Expr::head);
            match listed.head() {
                Some("AllTypesMatch") => {
                    names().any(|name| name == result.name.text) && names().any(|name| self.is_given(name))
                }
                Some("SameOperandsAndResultType") => {
                    self.op.operands.iter().any(|operand| operand.quantifier == Quantifier::One)
                }
                _ => false,
            }
        };
        self.op.traits.iter().any(is_tied) || self.is_determined(&result.constraint)
    }

    fn is_determined(&self, constraint: &Expr) -> bool {
        let (Scope { dialect, .. }, constraint) = self.scope.resolve(constraint);
        let is_singleton = |name: &str| dialect.types.iter().any(|ty| ty.name.text == name && ty.properties.is_empty());
        match &constraint.kind {
            ExprKind::Name(_, name, parts) if name == "And" => parts.iter().any(|part| self.is_determined(part)),
            ExprKind::Name(_, name, parts) => {
                parts.is_empty() && (is_scalar_type(name) || is_singleton(name) || self.is_given(name))
            }
            ExprKind::Call(_, arguments) => arguments.iter().all(|argument| self.is_determined(argument)),
            ExprKind::Int(_) | ExprKind::Str(_) => true,
            _ => false,
        }
    }

    /// Whether `name` is a required operand or property, or a variable that one of them binds.
    fn is_given(&self, name: &str) -> bool {
        let is_variable = self.op.variables.iter().any(|variable| variable.name.text == name);
        let mut given =
            self.op.operands.iter().chain(&self.op.properties).filter(|field| field.quantifier == Quantifier::One);
        given.any(|field| field.name.text == name || (is_variable && binds(&field.constraint, name)))
    }
}

fn mentions_only(constraint: &Expr, operand: &Field) -> bool {
    match &constraint.kind {
        ExprKind::Call(name, arguments) => {
            name == "type" && arguments.iter().all(|argument| mentions_only(argument, operand))
        }
        _ => constraint.head() == Some(&operand.name.text),
    }
}

fn binds(constraint: &Expr, variable: &str) -> bool {
    match constraint.head() {
        None | Some("AnyOf" | "Like" | "Not" | "ArrayOf" | "TupleOf") => false,
        Some(name) => name == variable || constraint.children().iter().any(|part| binds(part, variable)),
    }
}

fn is_scalar_type(name: &str) -> bool {
    let width = ["i", "si", "ui", "f", "bf"].iter().find_map(|prefix| name.strip_prefix(prefix)?.parse::<u32>().ok());
    width.is_some() || name == "index" || name == "none"
}
