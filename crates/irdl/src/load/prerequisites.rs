//! What the standard traits and interfaces take for granted, so that no pass meets an op that lacks it.

use terrace_ir::Diagnostic;
use terrace_irdl_syntax::{Expr, Field, Quantifier};

use super::Compiler;
use super::traits::implied_traits;

fn single_ones(fields: &[Field]) -> usize {
    fields.iter().filter(|field| field.quantifier == Quantifier::One).count()
}

impl Compiler<'_> {
    pub(super) fn check_prerequisites(&self) -> Result<(), Diagnostic> {
        let mut listed = self.definition.traits.iter().chain(&self.definition.interfaces);
        listed.try_for_each(|listed| match self.unmet_prerequisite(listed) {
            Some(needed) => Err(self.scope.error(listed.position, format!("'{listed}' needs {needed}"))),
            None => Ok(()),
        })
    }

    fn unmet_prerequisite(&self, listed: &Expr) -> Option<&'static str> {
        let (operands, results) = (&self.definition.operands, &self.definition.results);
        let is_variadic = |group: &Expr| {
            self.operand_group(group).ok().is_none_or(|group| operands[group].quantifier == Quantifier::Variadic)
        };
        let (is_met, needed) = match listed.head()? {
            name if self.scope.natives.interfaces.contains_key(name) => return None,
            "ConstantLike" => {
                (operands.is_empty() && results.len() == 1 && single_ones(results) == 1, "no operands and one result")
            }
            "ViewLike" | "ForwardsOperand" => (single_ones(operands) >= 1, "an operand that is always there"),
            "ShapedDim" => (single_ones(operands) >= 2, "two operands that are always there"),
            "SelectLike" => (single_ones(operands) >= 3, "three operands that are always there"),
            "Branch" => {
                (listed.children().iter().all(is_variadic), "variadic operands, since passes add and drop them")
            }
            _ if implied_traits(listed).any(|name| name == "NoMemoryEffect") => {
                (self.definition.effects.is_empty(), "an op without 'irdl.Effects'")
            }
            _ => return None,
        };
        (!is_met).then_some(needed)
    }
}
