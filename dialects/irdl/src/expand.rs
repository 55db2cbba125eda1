//! Writing out the aliases in a constraint.

use terrace_irdl_syntax::{Alias, Definition, Dialect, Expr, ExprKind, PRELUDE};

/// How many aliases are expanded for one constraint. Past that, the name is left for the loader to expand or refuse.
const MAX_EXPANSIONS: usize = 2000;
const MAX_DEPTH: usize = 64;

/// `constraint` without the aliases of `dialect` and of the prelude. Those of other dialects keep their names.
pub(crate) fn expand(constraint: &Expr, definition: &Definition, dialect: &Dialect) -> Expr {
    let mut expander = Expander { definition, dialect, budget: MAX_EXPANSIONS };
    expander.expand(constraint, None, 0).unwrap_or_else(|| constraint.clone())
}

struct Expander<'a> {
    definition: &'a Definition,
    dialect: &'a Dialect,
    budget: usize,
}

impl Expander<'_> {
    /// `inside` is the alias whose body `written` is part of, with its expanded arguments.
    fn expand(&mut self, written: &Expr, inside: Option<(&Alias, &[Expr])>, depth: usize) -> Option<Expr> {
        let name = written.head().unwrap_or_default();
        if let Some((alias, arguments)) = inside
            && let Some(position) = alias.parameters.iter().position(|parameter| parameter.text == name)
        {
            let argument = arguments.get(position).cloned().unwrap_or_else(|| Expr::name("Any", written.position));
            self.budget = self.budget.checked_sub(argument.node_count())?;
            return Some(argument);
        }
        let is_variable = self.definition.variables.iter().any(|variable| variable.name.text == name);
        if is_variable {
            // In an alias, the name means something else, which the variable must not capture.
            return inside.is_none().then(|| written.clone());
        }
        let Definition { operands, results, properties, .. } = self.definition;
        let is_field = || operands.iter().chain(results).chain(properties).any(|field| field.name.text == name);
        if inside.is_some() && written.children().is_empty() && is_field() {
            return None;
        }
        let mut expanded = written.clone();
        for child in expanded.children_mut() {
            *child = self.expand(child, inside, depth)?;
        }
        let Some(alias) = self.dialect.aliases.iter().chain(&PRELUDE.aliases).find(|alias| alias.name.text == name)
        else {
            return Some(expanded);
        };
        let ExprKind::Name(_, _, arguments) = &expanded.kind else { return None };
        self.budget =
            self.budget.checked_sub(1).filter(|_| depth < MAX_DEPTH && arguments.len() <= alias.parameters.len())?;
        let mut body = self.expand(&alias.body, Some((alias, arguments)), depth + 1)?;
        body.position = written.position;
        Some(body)
    }
}
