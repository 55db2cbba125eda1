//! The behaviour of a dialect's types and attributes.

use std::any::Any;

use terrace_ir::{AttrPrinter, Attribute, Diagnostic, Model, Models, ParametricBehavior, ParametricDef, Type};
use terrace_text::{AttrParser, ParametricSyntax, ParseResult};

use crate::constraint::Constraint;
use crate::format::ParameterFormat;
use crate::invariants::Checker;
use crate::load::{Compiler, Role};
use crate::natives::ParameterVerifier;
use crate::roles::Roles;

/// What follows the mnemonic of a type or an attribute. An optional parameter that is absent is `unit`.
pub trait ParameterSyntax: Send + Sync {
    /// Reads the parameters. The caller verifies them.
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>>;

    /// Prints the parameters.
    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]);

    /// The name of the alias under which an instance would like to be printed.
    fn alias(&self, _parameters: &[Attribute]) -> Option<String> {
        None
    }
}

struct Behavior {
    def: &'static ParametricDef,
    checker: Checker,
    roles: Roles,
    native: Option<ParameterVerifier>,
    syntax: &'static dyn ParameterSyntax,
    is_verbatim: bool,
}

/// Stands in for a native syntax that the dialect does without: the text in brackets is kept as it is,
/// after the parameters. These are all absent, except for the type of a typed attribute.
struct Verbatim(&'static ParametricDef);

impl ParameterSyntax for Verbatim {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        let (names, text) = (self.0.parameter_names(), parser.parse_optional_bracketed_text()?);
        let mut parameters = vec![Attribute::unit(); names.len()];
        if let Some(number) = names.iter().position(|name| *name == "type" && !self.0.is_type())
            && let Some(ty) = parser.parse_optional_colon_type()?
        {
            parameters[number] = Attribute::of_type(ty);
        }
        parameters.extend(text.map(|text| Attribute::string(&text)));
        Ok(parameters)
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        printer.text(parameters.get(self.0.parameter_names().len()).and_then(|text| text.as_str()).unwrap_or_default());
    }
}

struct Parses(&'static dyn ParameterSyntax);

pub(crate) fn define(
    def: &'static ParametricDef,
    mut compiler: Compiler,
    models: &mut Models,
) -> Result<(), Diagnostic> {
    let (scope, definition) = (compiler.scope, compiler.definition);
    compiler.compile_signature(|position| position)?;
    let relations = compiler.relations()?;
    let native_syntax =
        definition.syntax.as_ref().map(|name| scope.hook(&scope.natives.parameter_syntaxes, "syntax", name));
    let syntax = match native_syntax.transpose()? {
        Some(native) => native.copied(),
        None => ParameterFormat::compile(&compiler, def.is_type())?.map(|format| &*Box::leak(Box::new(format)) as _),
    };
    let is_verbatim = syntax.is_none();
    let syntax = syntax.unwrap_or_else(|| Box::leak(Box::new(Verbatim(def))));
    let native =
        definition.verifier.as_ref().map(|name| scope.hook(&scope.natives.parameter_verifiers, "verifier", name));
    let roles = Roles::compile(&compiler, def.is_type())?;
    let checker = Checker::new(scope, Box::leak(Box::new(compiler.signature)), relations);
    let native = native.transpose()?.flatten().copied();
    def.set_behavior(Box::new(Behavior { def, checker, roles, native, syntax, is_verbatim }));
    models.attach(&Model::owned::<dyn ParametricSyntax>(Box::new(Parses(syntax))));
    Ok(())
}

/// The constraint on a parameter of a definition that has been loaded.
pub(crate) fn parameter_constraint(def: &'static ParametricDef, number: usize) -> Option<&'static Constraint> {
    let slots = &(def.behavior()? as &dyn Any).downcast_ref::<Behavior>()?.checker.signature.slots;
    slots.iter().find(|slot| slot.role == Role::Property(number)).map(|slot| slot.constraint())
}

impl ParametricSyntax for Parses {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        self.0.parse(parser)
    }
}

impl ParametricBehavior for Behavior {
    fn print(&self, parameters: &[Attribute], printer: &mut AttrPrinter) {
        self.syntax.print(printer, parameters);
    }

    fn verify(&self, parameters: &[Attribute]) -> Result<(), String> {
        if self.is_verbatim {
            return Ok(());
        }
        let (name, count) = (self.def.full_name(), self.def.parameter_names().len());
        if parameters.len() != count {
            return Err(format!("'{name}' takes {count} parameters, not {}", parameters.len()));
        }
        self.checker.run(&parameters).map_err(|violation| format!("'{name}' {}", violation.message))?;
        self.roles.verify(parameters).map_err(|problem| format!("'{name}' {problem}"))?;
        self.native.map_or(Ok(()), |verify| verify(parameters))
    }

    fn value_type(&self, parameters: &[Attribute]) -> Option<Type> {
        if let Some(terrace_ir::Role::Elements(values)) = self.role(parameters) {
            return parameters.get(values)?.ty();
        }
        parameters.get(self.def.parameter_names().iter().position(|name| *name == "type")?)?.as_type()
    }

    fn alias(&self, parameters: &[Attribute]) -> Option<String> {
        self.syntax.alias(parameters).or_else(|| self.roles.alias.map(String::from))
    }

    fn role(&self, parameters: &[Attribute]) -> Option<terrace_ir::Role> {
        self.roles.role(parameters)
    }

    fn declares(&self, name: &str) -> bool {
        self.roles.names.contains(&name)
    }
}
