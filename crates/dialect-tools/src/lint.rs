//! What is legal in a definition, but probably not what its author wants.

use terrace_ir::{Context, Diagnostic, Ir, Location, Name, verify};
use terrace_irdl_syntax::{Definition, Dialect, Expr, ExprKind, Field, Position, Quantifier, Text};
use terrace_text::{PrintOptions, Source, parse, print_to_string};

/// Warnings about `dialect`, which was read from `file` and is registered in `context`, in the order of the file.
pub fn lint(context: &Context, file: Name, dialect: &Dialect) -> Vec<Diagnostic> {
    let mut linter = Linter { context, file, found: Vec::new() };
    let kinds = [("!", &dialect.types), ("#", &dialect.attributes), ("", &dialect.ops)];
    for (sigil, definitions) in kinds {
        for definition in definitions {
            let name = format!("{sigil}{}.{}", dialect.name.text, definition.name.text);
            linter.documentation(&name, definition, sigil.is_empty());
            linter.loose_operands(&name, definition);
            linter.repeated_types(definition);
        }
    }
    linter.found.sort_by_key(|warning| warning.location().file_position().map(|(_, line, column)| (line, column)));
    linter.found
}

struct Linter<'a> {
    context: &'a Context,
    file: Name,
    found: Vec<Diagnostic>,
}

impl Linter<'_> {
    fn warn(&mut self, position: Position, message: String) {
        self.found.push(Diagnostic::warning(Location::file(self.file, position.line, position.column), message));
    }

    fn documentation(&mut self, name: &str, definition: &Definition, is_op: bool) {
        if definition.summary.is_none() {
            self.warn(definition.name.position, format!("'{name}' has no summary"));
        }
        if is_op && definition.examples.is_empty() {
            self.warn(definition.name.position, format!("'{name}' has no example"));
        }
        for example in &definition.examples {
            if let Err(error) = self.try_example(example) {
                let (_, line, column) = error.location().file_position().unwrap_or((self.file, 1, 1));
                let position =
                    Position { line: example.position.line + line - 1, column: example.position.column + column - 1 };
                self.warn(position, format!("this example of '{name}' does not verify: {}", error.message()));
            }
        }
    }

    /// An example must verify, and so must what it is printed as.
    fn try_example(&self, example: &Text) -> Result<(), Diagnostic> {
        let read = |text: &str| {
            let mut ir = Ir::new(self.context.clone());
            let module = parse(&mut ir, Source::new(text, &self.file))?;
            verify(&ir, module)?;
            Ok(print_to_string(&ir, module, &PrintOptions::default()))
        };
        let unreadable =
            |error: Diagnostic| Diagnostic::error(Location::unknown(), format!("once printed, {}", error.message()));
        read(&read(&example.text)?).map(drop).map_err(unreadable)
    }

    fn loose_operands(&mut self, name: &str, op: &Definition) {
        let is_open = |constraint: &Expr| matches!(constraint.as_word(), Some("Any" | "AnyType"));
        let relates_all = op
            .traits
            .iter()
            .filter_map(Expr::head)
            .any(|name| name.starts_with("SameOperands") || name == "SameTypeOperands");
        let is_loose = |operand: &&Field| {
            operand.quantifier != Quantifier::Variadic
                && is_open(operand.shown())
                && !expressions(op).any(|one| mentions(one, &operand.name.text))
        };
        let loose: Vec<&Field> = op.operands.iter().filter(is_loose).collect();
        if let [first, second, ..] = loose[..]
            && op.verifier.is_none()
            && !relates_all
        {
            let operands = format!("'{}' and '{}'", first.name.text, second.name.text);
            self.warn(
                second.name.position,
                format!("the operands {operands} of '{name}' have unconstrained and unrelated types"),
            );
        }
    }

    fn repeated_types(&mut self, op: &Definition) {
        for property in &op.properties {
            let (name, constraint) = (property.name.text.as_str(), property.shown());
            let held =
                if constraint.head() == Some("TypeAttr") { constraint.children().first() } else { Some(constraint) };
            let is_type = constraint.head() == Some("TypeAttr");
            let variable = held
                .and_then(plain_name)
                .filter(|&held| op.variables.iter().any(|variable| variable.name.text == held));
            let is_repeated = |result: &&Field| {
                let (own, tied) = (plain_name(result.shown()), [name, &result.name.text]);
                let is_match = |listed: &Expr| {
                    listed.head() == Some("AllTypesMatch") && tied.iter().all(|name| mentions(listed, name))
                };
                (variable.is_some() && own == variable)
                    || held.and_then(plain_name) == Some(tied[1])
                    || (is_type && (own == Some(name) || op.traits.iter().any(is_match)))
            };
            if let Some(result) = op.results.iter().find(is_repeated) {
                self.warn(
                    property.name.position,
                    format!("the attribute '{name}' only repeats the type of the result '{}'", result.name.text),
                );
            }
        }
    }
}

/// `x`, from `x` or `type(x)`.
fn plain_name(written: &Expr) -> Option<&str> {
    match &written.kind {
        ExprKind::Call(function, arguments) if function == "type" => plain_name(arguments.first()?),
        ExprKind::Name(..) => written.as_word(),
        _ => None,
    }
}

fn expressions(op: &Definition) -> impl Iterator<Item = &Expr> {
    let fields = [&op.variables, &op.operands, &op.results, &op.properties, &op.regions].into_iter().flatten();
    fields.map(Field::shown).chain([&op.traits, &op.interfaces, &op.requirements].into_iter().flatten())
}

fn mentions(written: &Expr, name: &str) -> bool {
    written.head().is_some_and(|head| head.split('.').next() == Some(name))
        || written.children().iter().any(|child| mentions(child, name))
}
