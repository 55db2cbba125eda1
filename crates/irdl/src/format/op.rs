//! Compiling the format of an op, and checking that it says everything once.

use terrace_ir::{Arity, Diagnostic, Group, Ir, Name, Op, OpSchema, OpState, ParametricDef, Presence, did_you_mean};
use terrace_irdl_syntax::Text;
use terrace_text::{OpParser, OpPrinter, OpSyntax, ParseResult};

use super::elements::{self, Element, LeafCompiler, Spacing};
use super::syntax::{self, Node, NodeKind, Problem};
use super::{Directive, Notation, ambiguity, has_directives, located, op_parse, op_print};
use crate::Scrutiny;
use crate::constraint::{Constraint, Term};
use crate::inference::{Plan, Rule};
use crate::load::{Compiler, Role, Signature};

/// One group, or all of a kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Which {
    Group(usize),
    All,
}

/// The values whose types are meant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Typed {
    Operands(Which),
    Results(Which),
}

#[derive(Clone)]
pub(super) enum Leaf {
    Operands(Which),
    Regions(Which),
    Successors(Which),
    Property(usize, Notation),
    /// A unit property that the literals around it stand for.
    Flag(usize),
    /// With the definition whose prefix they may leave out.
    Types(Typed, Option<&'static ParametricDef>),
    FunctionalType(Typed, Typed),
    /// A variable or one of its parameters: the slot that it is parsed into, and the term that prints it.
    Variable(usize, Term, Notation),
    AttrDict {
        keyword: bool,
    },
    /// Where an implied `attr-dict` is accepted besides where it is printed.
    LateAttrDict,
    PropDict,
    IndexList {
        group: usize,
        property: usize,
    },
    /// Each argument with whether it is a `ref`.
    Custom(&'static dyn Directive, Vec<(Leaf, bool)>),
}

/// A format that still lacks its signature, which is moved to its final place once the format is compiled.
pub(crate) struct OpFormat {
    pub(super) elements: Vec<Element<Leaf>>,
    /// The properties that `attr-dict` leaves out.
    pub(super) elided: Vec<Name>,
    pub(super) has_prop_dict: bool,
    /// The number of slots, with those for parameters of variables.
    pub(super) slot_count: usize,
    /// From what is written to the types that are not.
    pub(super) parse_plan: Plan,
    pub(super) parse_inputs: Vec<usize>,
    /// From the op to its variables.
    pub(super) print_plan: Plan,
    pub(super) first_operand_slot: usize,
    pub(super) first_result_slot: usize,
    /// For each slot, whether the format spells its types.
    pub(super) is_written: Vec<bool>,
    /// Whether `InferType` gives the results.
    pub(super) infers_natively: bool,
}

pub(crate) struct BoundFormat {
    pub(super) format: OpFormat,
    pub(super) signature: &'static Signature,
}

impl OpSyntax for BoundFormat {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        op_parse::parse(self, parser, state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        op_print::print(self, printer, op);
    }
}

impl BoundFormat {
    /// The value of a variable's term for `op`.
    pub(super) fn evaluate(&self, ir: &Ir, op: Op, term: &Term) -> Option<crate::Datum> {
        let mut slots: Vec<_> = self.signature.slots.iter().map(|slot| slot.read(ir, op)).collect();
        self.format.print_plan.run(&mut slots);
        term.evaluate(&slots)
    }
}

struct Leaves<'a, 'c> {
    compiler: &'a Compiler<'c>,
    schema: &'a OpSchema,
    /// What has been spelt so far, other than by `ref`.
    seen: Vec<Leaf>,
    /// For each slot added for a parameter of a variable: the variable, its definition and the parameter.
    members: Vec<(usize, &'static ParametricDef, usize)>,
}

impl OpFormat {
    /// `None` if it needs a native directive or type inference that the dialect does without.
    pub fn compile(compiler: &Compiler, format: &'static Text, schema: &OpSchema) -> Result<Option<Self>, Diagnostic> {
        let (scope, leaves) = (compiler.scope, Leaves { compiler, schema, seen: Vec::new(), members: Vec::new() });
        let compile = |nodes: Vec<Node>| {
            let is_complete = has_directives(scope, format, &nodes, &scope.natives.directives)?;
            is_complete.then(|| leaves.compile(nodes).map_err(|problem| located(scope, format, problem))).transpose()
        };
        let lacks_inference = |compiled: &Self| {
            compiled.infers_natively
                && !schema.models.implements(terrace_ir::InterfaceId::named("InferType"))
                && scope.does_without("InferType")
        };
        let nodes = syntax::parse(&format.text).map_err(|problem| located(scope, format, problem))?;
        compile(nodes).map(|compiled| compiled.filter(|compiled| !lacks_inference(compiled)))
    }

    pub fn finish(self, signature: &'static Signature) -> BoundFormat {
        BoundFormat { format: self, signature }
    }
}

impl Leaves<'_, '_> {
    fn compile(mut self, mut nodes: Vec<Node>) -> Result<OpFormat, Problem> {
        let is_implied = !nodes.iter().any(|node| {
            node.any(&|inner| inner.is_directive("attr-dict") || inner.is_directive("attr-dict-with-keyword"))
        });
        if is_implied {
            let colon = nodes.iter().rposition(|node| matches!(node.kind, NodeKind::Literal(":")));
            let kind = NodeKind::Directive { name: "attr-dict", hook: "", arguments: Vec::new() };
            nodes.insert(colon.unwrap_or(nodes.len()), Node { kind, offset: 0, is_anchor: false });
        }
        let mut elements = elements::compile(&mut self, &nodes)?;
        if self.compiler.scope.scrutiny == Scrutiny::Full {
            ambiguity::check(&elements, self.schema).map_err(|message| (0, message))?;
        }
        elements.extend(is_implied.then_some(Element::Leaf(Leaf::LateAttrDict)));
        self.check_complete()?;

        let signature = &self.compiler.signature;
        let slot_count = signature.slots.len() + self.members.len();
        let is_written: Vec<bool> = (0..slot_count).map(|slot| self.is_written(slot)).collect();
        let is_property =
            |slot: usize| signature.slots.get(slot).is_some_and(|slot| matches!(slot.role, Role::Property(_)));
        let mut known: Vec<bool> = (0..slot_count).map(|slot| is_written[slot] || is_property(slot)).collect();
        let rules: Vec<Rule> = signature.rules.iter().cloned().chain(self.member_rules()).collect();
        let parse_plan = Plan::new(&rules, &mut known, signature.operands().chain(signature.results()));
        let can_infer = self.compiler.definition.interfaces.iter().any(|listed| listed.head() == Some("InferType"))
            || self.schema.models.implements(terrace_ir::InterfaceId::named("InferType"));
        if let Some(slot) =
            signature.operands().chain(signature.results().filter(|_| !can_infer)).find(|&slot| !known[slot])
        {
            let name = signature.slots[slot].name();
            return Err((
                0,
                format!("this format cannot infer the type of '{name}': add type(${name}), or constrain it"),
            ));
        }
        let first_operand_slot = signature.slots.len() - self.schema.operands.len() - self.schema.results.len();
        Ok(OpFormat {
            elements,
            elided: self.elided(),
            has_prop_dict: self.seen.iter().any(|leaf| matches!(leaf, Leaf::PropDict)),
            slot_count,
            parse_inputs: parse_plan.inputs(),
            parse_plan,
            print_plan: self.print_plan()?,
            first_operand_slot,
            first_result_slot: first_operand_slot + self.schema.operands.len(),
            infers_natively: signature.results().any(|slot| !known[slot]),
            is_written,
        })
    }

    fn has(&self, wanted: impl Fn(&Leaf) -> bool) -> bool {
        self.seen.iter().any(wanted)
    }

    fn is_written(&self, slot: usize) -> bool {
        let covers = |which: &Which, group| *which == Which::All || *which == Which::Group(group);
        match self.compiler.signature.slots.get(slot).map(|slot| slot.role) {
            Some(Role::Operand(group)) => {
                self.has(|leaf| matches!(leaf, Leaf::Types(Typed::Operands(which), _) if covers(which, group)))
            }
            Some(Role::Result(group)) => {
                self.has(|leaf| matches!(leaf, Leaf::Types(Typed::Results(which), _) if covers(which, group)))
            }
            _ => self.has(|leaf| matches!(leaf, Leaf::Variable(written, ..) if *written == slot)),
        }
    }

    fn check_complete(&self) -> Result<(), Problem> {
        let kinds = [
            (&self.schema.operands, Leaf::Operands as fn(Which) -> Leaf),
            (&self.schema.regions, Leaf::Regions),
            (&self.schema.successors, Leaf::Successors),
        ];
        for (groups, leaf) in kinds {
            let is_missing = |&group: &usize| !self.has(|seen| overlap(seen, &leaf(Which::Group(group))));
            if let Some(group) = (0..groups.len()).find(is_missing) {
                return Err((0, format!("this format leaves out '${}'", groups[group].name())));
            }
        }
        Ok(())
    }

    /// A variable follows from its parameters, where each is written or has only one possible value.
    fn member_rules(&self) -> impl Iterator<Item = Rule> {
        let signature = &self.compiler.signature;
        self.members.iter().filter_map(|&(variable, def, _)| {
            let parts = signature.slots[variable].constraint().parametric()?.1;
            let parameter =
                |number: usize| match self.members.iter().position(|&member| member == (variable, def, number)) {
                    Some(member) => Some(Term::Slot(signature.slots.len() + member)),
                    None => parts.get(number)?.builders().into_iter().next(),
                };
            let parameters = (0..def.parameter_names().len()).map(parameter).collect::<Option<_>>()?;
            Some(Rule { target: variable, term: Term::Instance(def, parameters) })
        })
    }

    fn print_plan(&self) -> Result<Plan, Problem> {
        let (signature, mut printed) = (&self.compiler.signature, Vec::new());
        for leaf in &self.seen {
            if let Leaf::Variable(_, term, _) = leaf {
                term.for_each_slot(&mut |slot| printed.push(slot));
            }
        }
        let mut known: Vec<bool> = signature.slots.iter().map(|slot| slot.role != Role::Variable).collect();
        let plan =
            Plan::new(if printed.is_empty() { &[] } else { &signature.rules }, &mut known, printed.iter().copied());
        match printed.iter().find(|&&slot| !known[slot]) {
            Some(&slot) => Err((
                0,
                format!(
                    "'${}' cannot be printed: no operand, result or attribute fixes it",
                    signature.slots[slot].name()
                ),
            )),
            None => Ok(plan),
        }
    }

    fn elided(&self) -> Vec<Name> {
        let is_spelt = |slot: usize| self.has(|leaf| overlap(leaf, &Leaf::Flag(slot)));
        let is_elided = |(slot, name): &(usize, Name)| match name.as_str() {
            terrace_ir::OPERAND_SEGMENTS => !self.has(|leaf| matches!(leaf, Leaf::Operands(Which::All))),
            terrace_ir::RESULT_SEGMENTS => !self.has(|leaf| matches!(leaf, Leaf::Types(Typed::Results(Which::All), _))),
            _ => is_spelt(*slot),
        };
        self.schema
            .properties
            .iter()
            .map(|property| property.name())
            .enumerate()
            .filter(is_elided)
            .map(|entry| entry.1)
            .collect()
    }

    /// The leaf for a node, which is not yet counted as spelt.
    fn resolve(&mut self, node: &Node) -> Result<Leaf, Problem> {
        let (name, hook, arguments) = match &node.kind {
            NodeKind::Variable(name) => return self.variable(node, name),
            NodeKind::Directive { name, hook, arguments } => (*name, *hook, &arguments[..]),
            _ => return node.problem("expected a variable or a directive"),
        };
        Ok(match (name, arguments) {
            ("operands", _) => Leaf::Operands(Which::All),
            ("regions", _) => Leaf::Regions(Which::All),
            ("successors", _) => Leaf::Successors(Which::All),
            ("attr-dict" | "attr-dict-with-keyword", _) => Leaf::AttrDict { keyword: name != "attr-dict" },
            ("prop-dict", _) => Leaf::PropDict,
            ("type", [values]) => self.types(values)?,
            ("functional-type", [inputs, results]) => {
                Leaf::FunctionalType(self.typed(inputs)?.0, self.typed(results)?.0)
            }
            ("qualified", [inner]) => match self.resolve(inner)? {
                Leaf::Property(slot, notation) => Leaf::Property(slot, notation.qualified()),
                Leaf::Types(typed, _) => Leaf::Types(typed, None),
                other => other,
            },
            ("index-list", [values, numbers]) => match (self.resolve(values)?, self.resolve(numbers)?) {
                (Leaf::Operands(Which::Group(group)), Leaf::Property(property, _)) => {
                    Leaf::IndexList { group, property }
                }
                _ => return node.problem("index-list takes an operand group and an attribute"),
            },
            ("custom", _) => self.custom(node, hook, arguments)?,
            ("type" | "functional-type" | "qualified" | "index-list", _) => {
                return node.problem(format!("'{name}' has the wrong number of arguments"));
            }
            _ => {
                return node.problem(format!(
                    "'{name}' is not a directive that can stand here; a keyword goes between backticks"
                ));
            }
        })
    }

    fn custom(&mut self, node: &Node, hook: &str, arguments: &[Node]) -> Result<Leaf, Problem> {
        let directive = self.compiler.scope.natives.directives[hook];
        if let Some(count) = directive.argument_count().filter(|&count| count != arguments.len()) {
            return node.problem(format!("custom<{hook}> takes {count} arguments"));
        }
        let argument = |argument: &Node| {
            let (inner, is_ref) = match &argument.kind {
                NodeKind::Directive { name: "ref", arguments, .. } if arguments.len() == 1 => (&arguments[0], true),
                _ => (argument, false),
            };
            match self.resolve(inner)? {
                Leaf::FunctionalType(..) | Leaf::IndexList { .. } | Leaf::Custom(..) | Leaf::PropDict => {
                    inner.problem("this cannot be an argument")
                }
                leaf => Ok((leaf, is_ref)),
            }
        };
        Ok(Leaf::Custom(directive, arguments.iter().map(argument).collect::<Result<_, _>>()?))
    }

    fn variable(&mut self, node: &Node, written: &str) -> Result<Leaf, Problem> {
        let (signature, schema) = (&self.compiler.signature, self.schema);
        let (name, member) = written.split_once('.').map_or((written, None), |(name, member)| (name, Some(member)));
        let among = |groups: &[Group]| groups.iter().position(|group| group.name() == written).map(Which::Group);
        let Some(slot) = signature.find(name) else {
            let groups = schema.regions.iter().chain(&schema.successors).map(|group| group.name().as_str());
            let hint = || did_you_mean(name, signature.slots.iter().map(|slot| slot.name()).chain(groups));
            let leaf =
                among(&schema.regions).map(Leaf::Regions).or_else(|| among(&schema.successors).map(Leaf::Successors));
            return leaf.map_or_else(|| node.problem(format!("'${name}' is not defined{}", hint())), Ok);
        };
        let constraint = signature.slots[slot].constraint();
        match (signature.slots[slot].role, member) {
            (Role::Operand(group), None) => Ok(Leaf::Operands(Which::Group(group))),
            (Role::Property(number), None) => Ok(Leaf::Property(number, Notation::of(constraint))),
            (Role::Variable, None) => Ok(Leaf::Variable(slot, Term::Slot(slot), Notation::of(constraint).qualified())),
            (Role::Variable, Some(member)) => {
                let (def, number) = self
                    .compiler
                    .member(slot, member, Default::default())
                    .or_else(|error| node.problem(error.message()))?;
                self.members.push((slot, def, number));
                let notation =
                    crate::parametric::parameter_constraint(def, number).map_or(Notation::Plain, Notation::of);
                let term = Term::Parameter(Box::new(Term::Slot(slot)), number);
                Ok(Leaf::Variable(signature.slots.len() + self.members.len() - 1, term, notation.qualified()))
            }
            (_, Some(_)) => node.problem("only a variable's parameters can be named"),
            (Role::Result(_), None) => node.problem(format!("a result appears as its type only: write type(${name})")),
        }
    }

    fn typed(&self, node: &Node) -> Result<(Typed, &Constraint), Problem> {
        let slot = match node.kind {
            NodeKind::Variable(name) => {
                self.compiler.signature.find(name).map(|slot| &self.compiler.signature.slots[slot])
            }
            _ if node.is_directive("operands") => return Ok((Typed::Operands(Which::All), &Constraint::Any)),
            _ if node.is_directive("results") => return Ok((Typed::Results(Which::All), &Constraint::Any)),
            _ => None,
        };
        match slot.map(|slot| (slot.role, slot.constraint())) {
            Some((Role::Operand(group), constraint)) => Ok((Typed::Operands(Which::Group(group)), constraint)),
            Some((Role::Result(group), constraint)) => Ok((Typed::Results(Which::Group(group)), constraint)),
            _ => node.problem("expected an operand, a result, 'operands' or 'results'"),
        }
    }

    fn types(&self, node: &Node) -> Result<Leaf, Problem> {
        let (typed, constraint) = self.typed(node)?;
        let is_single = self.typed_arity(typed) != Arity::Variadic;
        Ok(Leaf::Types(typed, constraint.own_parametric().filter(|_| is_single).map(|found| found.0)))
    }

    fn typed_arity(&self, typed: Typed) -> Arity {
        match typed {
            Typed::Operands(which) => which.arity(&self.schema.operands),
            Typed::Results(which) => which.arity(&self.schema.results),
        }
    }

    fn record(&mut self, node: &Node, leaf: &Leaf) -> Result<(), Problem> {
        match leaf {
            Leaf::FunctionalType(inputs, results) => {
                [*inputs, *results].iter().try_for_each(|&typed| self.record(node, &Leaf::Types(typed, None)))
            }
            &Leaf::IndexList { group, property } => {
                self.record(node, &Leaf::Operands(Which::Group(group)))?;
                self.record(node, &Leaf::Flag(property))
            }
            Leaf::Custom(_, arguments) => {
                arguments.iter().filter(|argument| !argument.1).try_for_each(|argument| self.record(node, &argument.0))
            }
            _ if self.has(|seen| overlap(seen, leaf)) => node.problem("this already appears in the format"),
            _ => {
                self.seen.push(leaf.clone());
                Ok(())
            }
        }
    }
}

impl Which {
    pub fn arity(self, groups: &[Group]) -> Arity {
        if let Self::Group(group) = self { groups[group].arity() } else { Arity::Variadic }
    }
}

/// Whether two leaves spell the same thing.
fn overlap(left: &Leaf, right: &Leaf) -> bool {
    let meet = |left: &Which, right: &Which| left == right || *left == Which::All || *right == Which::All;
    match (left, right) {
        (Leaf::Operands(left), Leaf::Operands(right))
        | (Leaf::Regions(left), Leaf::Regions(right))
        | (Leaf::Successors(left), Leaf::Successors(right))
        | (Leaf::Types(Typed::Operands(left), _), Leaf::Types(Typed::Operands(right), _))
        | (Leaf::Types(Typed::Results(left), _), Leaf::Types(Typed::Results(right), _)) => meet(left, right),
        (Leaf::Property(left, _) | Leaf::Flag(left), Leaf::Property(right, _) | Leaf::Flag(right)) => left == right,
        (Leaf::AttrDict { .. }, Leaf::AttrDict { .. }) | (Leaf::PropDict, Leaf::PropDict) => true,
        _ => false,
    }
}

impl LeafCompiler for Leaves<'_, '_> {
    type Leaf = Leaf;

    fn leaf(&mut self, node: &Node, may_be_silent: bool) -> Result<(Leaf, Spacing), Problem> {
        let leaf = self.resolve(node)?;
        self.record(node, &leaf)?;
        Ok(match leaf {
            Leaf::Property(slot, Notation::Unit) if may_be_silent => (Leaf::Flag(slot), Spacing::Silent),
            Leaf::AttrDict { .. } | Leaf::PropDict => (leaf, Spacing::Own),
            _ => (leaf, Spacing::Normal),
        })
    }

    fn can_be_absent(&self, leaf: &Leaf) -> bool {
        match leaf {
            Leaf::Operands(which) => which.arity(&self.schema.operands) != Arity::One,
            Leaf::Successors(which) => which.arity(&self.schema.successors) != Arity::One,
            Leaf::Property(slot, _) | Leaf::Flag(slot) => {
                self.schema.properties[*slot].presence() != Presence::Required
            }
            Leaf::Types(typed, _) => self.typed_arity(*typed) != Arity::One,
            Leaf::Regions(_) | Leaf::FunctionalType(..) | Leaf::IndexList { .. } | Leaf::Custom(..) => true,
            Leaf::Variable(..) | Leaf::AttrDict { .. } | Leaf::LateAttrDict | Leaf::PropDict => false,
        }
    }
}
