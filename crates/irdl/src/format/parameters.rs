//! The format of a type or an attribute.

use terrace_ir::{Arity, AttrPrinter, Attribute, Diagnostic, List, did_you_mean};
use terrace_irdl_syntax::Text;
use terrace_text::{AttrParser, ParseResult, Token};

use super::elements::{self, Element, LeafCompiler, LeafReader, LeafWriter, Spacing};
use super::syntax::{self, Node, NodeKind, Problem};
use super::{Notation, ParameterDirective, has_directives, located};
use crate::ParameterSyntax;
use crate::load::{Compiler, Role};

#[derive(Clone, Copy)]
struct Parameter {
    name: &'static str,
    number: usize,
    notation: Notation,
    /// What spells it in a `struct`, in place of its notation.
    directive: Option<&'static dyn ParameterDirective>,
    /// What is stored where it is not written, if it may be left out.
    absent: Option<Attribute>,
}

#[derive(Clone)]
enum Leaf {
    /// One parameter, or several with commas between them.
    Values(Vec<Parameter>),
    /// `name = value`, in any order.
    Struct(Vec<Parameter>),
    Custom(&'static dyn ParameterDirective, Vec<Parameter>),
}

impl Leaf {
    fn parameters(&self) -> &[Parameter] {
        let (Self::Values(parameters) | Self::Struct(parameters) | Self::Custom(_, parameters)) = self;
        parameters
    }
}

pub(crate) struct ParameterFormat {
    elements: Vec<Element<Leaf>>,
    parameters: Vec<Parameter>,
}

struct Leaves<'a, 'c> {
    compiler: &'a Compiler<'c>,
    parameters: Vec<Parameter>,
    is_spelt: Vec<bool>,
}

impl ParameterFormat {
    /// With no format, the parameters are listed in angle brackets.
    /// `None` if the format needs a native directive that the dialect does without.
    pub fn compile(compiler: &Compiler, is_type: bool) -> Result<Option<Self>, Diagnostic> {
        let (scope, definition) = (compiler.scope, compiler.definition);
        let parse =
            |format: &'static Text| syntax::parse(&format.text).map_err(|problem| located(scope, format, problem));
        let written = definition.format.as_ref();
        if let Some(format) = written
            && !has_directives(scope, format, &parse(format)?, &scope.natives.parameter_directives)?
        {
            return Ok(None);
        }
        let parameter = |slot: &crate::load::Slot| {
            let Role::Property(number) = slot.role else { return None };
            let notation = Notation::of(slot.constraint());
            let notation = if written.is_some() { notation } else { notation.qualified() };
            Some(Parameter {
                name: slot.name(),
                number,
                notation,
                directive: None,
                absent: slot.default.or((slot.arity == Arity::Optional).then(Attribute::unit)),
            })
        };
        let parameters: Vec<Parameter> = compiler.signature.slots.iter().filter_map(parameter).collect();
        let format = written.unwrap_or_else(|| {
            let text = if parameters.is_empty() { "" } else { "< params >" };
            Box::leak(Box::new(Text { text: text.into(), position: definition.name.position }))
        });
        let mut leaves = Leaves { compiler, is_spelt: vec![false; parameters.len()], parameters };
        let elements = elements::compile(&mut leaves, &parse(format)?);
        let elements = elements.map_err(|problem| located(compiler.scope, format, problem))?;
        // The type of an attribute that its format leaves out is filled in from what follows the attribute.
        if let Some(own_type) =
            leaves.parameters.iter_mut().find(|one| one.name == "type" && !leaves.is_spelt[one.number] && !is_type)
        {
            (own_type.absent, leaves.is_spelt[own_type.number]) =
                (Some(Attribute::of_type(terrace_ir::Type::none())), true);
        }
        match leaves.parameters.iter().find(|parameter| !leaves.is_spelt[parameter.number]) {
            Some(missing) => {
                Err(compiler.scope.error(format.position, format!("this format leaves out '${}'", missing.name)))
            }
            None => Ok(Some(Self { elements, parameters: leaves.parameters })),
        }
    }
}

impl Leaves<'_, '_> {
    /// The parameters that a variable, `params`, `qualified(…)` or `ref(…)` stands for.
    fn select(&mut self, node: &Node, is_ref: bool) -> Result<Vec<Parameter>, Problem> {
        let selected = match &node.kind {
            NodeKind::Variable(name) => match self.parameters.iter().find(|parameter| parameter.name == *name) {
                Some(&parameter) => vec![parameter],
                None => {
                    return node.problem(format!(
                        "'${name}' is not a parameter{}",
                        did_you_mean(name, self.parameters.iter().map(|one| one.name))
                    ));
                }
            },
            NodeKind::Directive { name: "params", .. } => self.parameters.clone(),
            NodeKind::Directive { name: "ref", arguments, .. } => return self.select_all(arguments, true),
            NodeKind::Directive { name: "qualified", arguments, .. } => {
                let qualify = |one: Parameter| Parameter { notation: one.notation.qualified(), ..one };
                return Ok(self.select_all(arguments, is_ref)?.into_iter().map(qualify).collect());
            }
            _ => {
                return node
                    .problem("expected a parameter, 'params', 'struct' or 'custom'; a keyword goes between backticks");
            }
        };
        if !is_ref && selected.iter().any(|parameter| std::mem::replace(&mut self.is_spelt[parameter.number], true)) {
            return node.problem("this already appears in the format");
        }
        Ok(selected)
    }

    /// The members of a `struct`. A directive spells its parameter, which stays in its place if it is listed already.
    fn select_fields(&mut self, nodes: &[Node]) -> Result<Vec<Parameter>, Problem> {
        let mut fields = Vec::<Parameter>::new();
        for node in nodes {
            let NodeKind::Directive { name: "custom", hook, arguments } = &node.kind else {
                fields.extend(self.select(node, false)?);
                continue;
            };
            let [parameter] = self.select_all(arguments, true)?[..] else {
                return node.problem("a directive in a 'struct' takes one parameter");
            };
            let place = fields.iter().position(|field| field.number == parameter.number).unwrap_or(fields.len());
            if place == fields.len() {
                fields.extend(self.select_all(arguments, false)?);
            }
            fields[place].directive = Some(self.compiler.scope.natives.parameter_directives[*hook]);
        }
        Ok(fields)
    }

    fn select_all(&mut self, nodes: &[Node], is_ref: bool) -> Result<Vec<Parameter>, Problem> {
        Ok(nodes.iter().map(|node| self.select(node, is_ref)).collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl LeafCompiler for Leaves<'_, '_> {
    type Leaf = Leaf;

    fn leaf(&mut self, node: &Node, _: bool) -> Result<(Leaf, Spacing), Problem> {
        let leaf = match &node.kind {
            NodeKind::Directive { name: "struct", arguments, .. } => Leaf::Struct(self.select_fields(arguments)?),
            NodeKind::Directive { name: "custom", hook, arguments } => {
                let directive = &self.compiler.scope.natives.parameter_directives[*hook];
                Leaf::Custom(*directive, self.select_all(arguments, false)?)
            }
            _ => Leaf::Values(self.select(node, false)?),
        };
        Ok((leaf, Spacing::Normal))
    }

    fn can_be_absent(&self, leaf: &Leaf) -> bool {
        leaf.parameters().iter().any(|parameter| parameter.absent.is_some())
    }
}

impl ParameterSyntax for ParameterFormat {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        let mut reader = Reader { parser, values: List::from_elem(None, self.parameters.len()) };
        reader.read_all(&self.elements)?;
        let value = |parameter: &Parameter| {
            let missing =
                || reader.parser.error(format_args!("the parameter '{}' is missing before this", parameter.name));
            reader.values[parameter.number].or(parameter.absent).ok_or_else(missing)
        };
        self.parameters.iter().map(value).collect()
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        Writer { printer, values: parameters }.write_all(&self.elements);
    }
}

struct Reader<'r, 'source> {
    parser: &'r mut AttrParser<'source>,
    values: List<Option<Attribute>>,
}

impl Reader<'_, '_> {
    fn read_struct(&mut self, parameters: &[Parameter]) -> ParseResult {
        let mut more = self.parser.peek_keyword().is_some();
        while more {
            let unread = |parameter: &&Parameter| self.values[parameter.number].is_none();
            let Some(parameter) =
                parameters.iter().filter(unread).find(|parameter| self.parser.at_keyword(parameter.name))
            else {
                let names: Vec<&str> = parameters.iter().filter(unread).map(|parameter| parameter.name).collect();
                return Err(self.parser.expected(format_args!("one of: {}", names.join(", "))));
            };
            self.parser.advance();
            self.parser.expect(Token::Equal)?;
            let value = &mut self.values[parameter.number];
            match parameter.directive {
                Some(directive) => directive.parse(self.parser, std::slice::from_mut(value))?,
                None => *value = Some(parameter.notation.parse(self.parser, true)?),
            }
            more = parameters.iter().any(|parameter| self.values[parameter.number].is_none())
                && self.parser.eat(Token::Comma);
        }
        Ok(())
    }
}

impl<'source> LeafReader<'source, Leaf> for Reader<'_, 'source> {
    fn parser(&mut self) -> &mut AttrParser<'source> {
        self.parser
    }

    fn starts(&mut self, leaf: &Leaf) -> bool {
        match leaf {
            Leaf::Values(parameters) => parameters.first().is_some_and(|first| first.notation.starts(self.parser)),
            Leaf::Struct(parameters) => parameters.iter().any(|parameter| self.parser.at_keyword(parameter.name)),
            Leaf::Custom(directive, _) => directive.starts(self.parser),
        }
    }

    fn read(&mut self, leaf: &Leaf) -> ParseResult {
        match leaf {
            Leaf::Values(parameters) => {
                let mut is_first = true;
                for parameter in parameters {
                    let checkpoint = self.parser.checkpoint();
                    let is_separated = is_first || self.parser.eat(Token::Comma);
                    if parameter.absent.is_some() && !(is_separated && parameter.notation.starts(self.parser)) {
                        self.parser.rewind(checkpoint);
                    } else if is_separated {
                        self.values[parameter.number] = Some(parameter.notation.parse(self.parser, true)?);
                        is_first = false;
                    } else {
                        return Err(self.parser.expected(format_args!("',' and the parameter '{}'", parameter.name)));
                    }
                }
            }
            Leaf::Struct(parameters) => self.read_struct(parameters)?,
            Leaf::Custom(directive, parameters) => {
                let mut values: List<_> = parameters.iter().map(|parameter| self.values[parameter.number]).collect();
                directive.parse(self.parser, &mut values)?;
                parameters.iter().zip(values).for_each(|(parameter, value)| self.values[parameter.number] = value);
            }
        }
        Ok(())
    }
}

struct Writer<'w, 'out> {
    printer: &'w mut AttrPrinter<'out>,
    values: &'w [Attribute],
}

impl Writer<'_, '_> {
    fn given(&self, parameter: &Parameter) -> Option<Attribute> {
        self.values.get(parameter.number).copied().filter(|&value| Some(value) != parameter.absent)
    }
}

impl<'out> LeafWriter<'out, Leaf> for Writer<'_, 'out> {
    fn printer(&mut self) -> &mut AttrPrinter<'out> {
        self.printer
    }

    fn newline(&mut self) {
        self.printer.text("\n");
    }

    fn is_present(&self, leaf: &Leaf) -> bool {
        leaf.parameters().iter().any(|parameter| self.given(parameter).is_some())
    }

    fn write(&mut self, leaf: &Leaf) {
        if let Leaf::Custom(directive, parameters) = leaf {
            let values: List<_> = parameters.iter().map(|parameter| self.given(parameter)).collect();
            return directive.print(self.printer, &values);
        }
        // Values without names are told apart by position, so a default is written if another value follows it.
        let last = leaf.parameters().iter().rposition(|parameter| self.given(parameter).is_some());
        let shown = |(position, parameter): (usize, &Parameter)| match leaf {
            Leaf::Values(_) if Some(position) < last => {
                self.values.get(parameter.number).copied().filter(|value| !value.is_unit()).or(self.given(parameter))
            }
            _ => self.given(parameter),
        };
        let numbered = leaf.parameters().iter().enumerate();
        let given: List<_> = numbered.filter_map(|entry| Some((entry.1, shown(entry)?))).collect();
        self.printer.comma_separated(given, |printer, (parameter, value)| {
            if let Leaf::Struct(_) = leaf {
                printer.text(parameter.name);
                printer.text(" = ");
            }
            match parameter.directive {
                Some(directive) => directive.print(printer, &[Some(value)]),
                None => parameter.notation.print(printer, value, true),
            }
        });
    }
}
