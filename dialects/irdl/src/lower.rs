//! From the concise language to the `irdl` dialect.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{Attribute, InsertionPoint, Location, Name, Op, OpState, Rewriter, Value};
use terrace_irdl::scalar_type;
use terrace_irdl_syntax::{Definition, Dialect, Expr, ExprKind, Field, Position, Quantifier, Sigil, Text};

use crate::clauses::{EXPRESSION_LISTS, TEXT_LISTS, TEXTS};
use crate::expand::expand;
use crate::irdl::{self, Variadicity, VariadicityArrayAttr, VariadicityAttr};

/// Creates the `irdl.dialect` for `dialect` at the insertion point, with locations in `file`.
pub(crate) fn lower(rw: &mut Rewriter, file: Name, dialect: &Dialect) -> Op {
    let mut lowering = Lowering { rw, file, dialect, symbols: symbols(dialect), variables: FxHashMap::default() };
    lowering.locate(dialect.name.position);
    let op = irdl::Dialect::create(lowering.rw, &dialect.name.text).op();
    lowering.rw.set_attribute(op, irdl::EXTENDED, Attribute::unit());
    lowering.within(op, Lowering::contents);
    op
}

/// The symbol of each type, attribute and op, by its sigil and its name. Where kinds share a name, the sigil is added.
fn symbols(dialect: &Dialect) -> FxHashMap<(Option<char>, &str), Name> {
    let mut taken = FxHashSet::default();
    let kinds = [(None, &dialect.ops), (Some('!'), &dialect.types), (Some('#'), &dialect.attributes)];
    let names = kinds
        .into_iter()
        .flat_map(|(sigil, definitions)| definitions.iter().map(move |one| (sigil, one.name.text.as_str())));
    let symbol = |(sigil, name): (Option<char>, _)| {
        let symbol =
            if taken.insert(name) { Name::new(name) } else { Name::new(&format!("{}{name}", sigil.unwrap_or('_'))) };
        ((sigil, name), symbol)
    };
    names.map(symbol).collect()
}

struct Lowering<'a, 'ir> {
    rw: &'a mut Rewriter<'ir>,
    file: Name,
    dialect: &'a Dialect,
    symbols: FxHashMap<(Option<char>, &'a str), Name>,
    variables: FxHashMap<String, Value>,
}

impl<'a> Lowering<'a, '_> {
    fn locate(&mut self, position: Position) {
        self.rw.set_current_location(Location::file(self.file, position.line, position.column));
    }

    fn within(&mut self, container: Op, fill: impl FnOnce(&mut Self)) {
        let outside = self.rw.insertion_point();
        let block = self.rw.append_block(container.region(self.rw, 0), &[]);
        self.rw.set_insertion_point(InsertionPoint::End(block));
        fill(self);
        self.rw.set_insertion_point(outside);
    }

    fn clause(&mut self, op: &str, text: &str, position: Position) {
        let mut state = OpState::new(irdl::DIALECT.get().op(op).expect("each clause has its op"));
        state.set_attribute("text", Attribute::string(text));
        self.locate(position);
        self.rw.create(&state);
    }

    fn contents(&mut self) {
        let dialect = self.dialect;
        dialect.items.iter().for_each(|Text { text, position }| self.clause("irdl.item", text, *position));
        for (sigil, definitions) in
            [(Some('!'), &dialect.types), (Some('#'), &dialect.attributes), (None, &dialect.ops)]
        {
            for definition in definitions {
                self.locate(definition.name.position);
                let symbol = self.symbols[&(sigil, definition.name.text.as_str())];
                let op = match sigil {
                    Some('!') => irdl::TypeDefinition::create(self.rw, &symbol).op(),
                    Some(_) => irdl::AttributeDefinition::create(self.rw, &symbol).op(),
                    None => irdl::Operation::create(self.rw, &symbol).op(),
                };
                self.within(op, |lowering| lowering.definition(definition, sigil.is_none()));
            }
        }
    }

    fn definition(&mut self, definition: &Definition, is_op: bool) {
        self.variables.clear();
        for variable in &definition.variables {
            let constraint = self.field(variable, definition);
            let value = irdl::Var::create(self.rw, constraint, &variable.name.text).output(self.rw);
            self.variables.insert(variable.name.text.clone(), value);
        }
        if let Some((values, names, counts)) = self.list(&definition.operands, definition) {
            irdl::Operands::create(self.rw, &values, &names, counts);
        }
        if let Some((values, names, counts)) = self.list(&definition.results, definition) {
            irdl::Results::create(self.rw, &values, &names, counts);
        }
        match self.list(&definition.properties, definition) {
            Some((values, names, _)) if is_op => drop(irdl::Attributes::create(self.rw, &values, &names)),
            Some((values, names, _)) => drop(irdl::Parameters::create(self.rw, &values, &names)),
            None => {}
        }
        for field in definition
            .properties
            .iter()
            .filter(|field| matches!(field.quantifier, Quantifier::Optional | Quantifier::Default))
        {
            self.locate(field.name.position);
            let optional = irdl::Optional::create(self.rw, &field.name.text);
            optional.set_fallback(self.rw, field.default.as_ref().map(Expr::to_string).as_deref());
            optional.set_stored(self.rw, field.quantifier == Quantifier::Default);
        }
        self.regions(definition);
        for successor in &definition.successors {
            self.locate(successor.name.position);
            irdl::Successor::create(self.rw, &successor.name.text)
                .set_variadic(self.rw, successor.quantifier == Quantifier::Variadic);
        }
        self.text_clauses(&mut definition.clone());
    }

    fn text_clauses(&mut self, definition: &mut Definition) {
        for (op, clause) in EXPRESSION_LISTS {
            clause(definition).iter().for_each(|entry| self.clause(op, &entry.to_string(), entry.position));
        }
        for (op, clause) in TEXTS {
            clause(definition).iter().for_each(|entry| self.clause(op, &entry.text, entry.position));
        }
        for (op, clause) in TEXT_LISTS {
            clause(definition).iter().for_each(|entry| self.clause(op, &entry.text, entry.position));
        }
    }

    /// The constraints, names and variadicities of some fields, if there are any.
    fn list(&mut self, fields: &[Field], definition: &Definition) -> Option<(Vec<Value>, Vec<Attribute>, Attribute)> {
        let values = fields.iter().map(|field| self.field(field, definition)).collect();
        let count = |field: &Field| match field.quantifier {
            Quantifier::Optional => Variadicity::Optional,
            Quantifier::Variadic => Variadicity::Variadic,
            Quantifier::One | Quantifier::Default => Variadicity::Single,
        };
        let counts: Vec<Attribute> = fields.iter().map(count).map(VariadicityAttr::get).collect();
        self.locate(fields.first()?.name.position);
        Some((values, names(fields), VariadicityArrayAttr::get(&counts)))
    }

    fn regions(&mut self, definition: &Definition) {
        let mut values = Vec::new();
        for field in &definition.regions {
            let (mut arguments, mut blocks, mut shapes) = (None, None, Vec::new());
            let is_variadic = field.quantifier == Quantifier::Variadic;
            for part in field.constraint.conjuncts() {
                match (part.head(), part.children()) {
                    (Some("SingleBlock"), []) => blocks = Some(1),
                    (Some("Blocks"), &[Expr { kind: ExprKind::Int(count @ 1..=0x7fff_ffff), .. }]) => {
                        blocks = Some(count)
                    }
                    (Some("Arguments"), each) => {
                        let lower = |one| self.constraint(&expand(one, definition, self.dialect), is_variadic);
                        arguments = Some(each.iter().map(lower).collect::<Vec<_>>());
                    }
                    (Some("Any"), _) => {}
                    _ => shapes.push(part.to_string()),
                }
            }
            self.locate(field.name.position);
            let region = irdl::RegionConstraint::create(self.rw, arguments.as_deref().unwrap_or_default());
            region.set_constrained_arguments(self.rw, arguments.is_some());
            region.set_number_of_blocks(self.rw, blocks);
            values.push(region.output(self.rw));
            if is_variadic && shapes.is_empty() {
                shapes.push("Any".into());
            }
            for shape in shapes {
                irdl::RegionShape::create(self.rw, &field.name.text, &shape).set_variadic(self.rw, is_variadic);
            }
        }
        if !values.is_empty() {
            irdl::Regions::create(self.rw, &values, &names(&definition.regions));
        }
    }

    fn field(&mut self, field: &Field, definition: &Definition) -> Value {
        self.constraint(&expand(&field.constraint, definition, self.dialect), field.quantifier == Quantifier::Variadic)
    }

    /// A constraint that `is_repeated` may be tested on several subjects, which need not be equal.
    fn constraint(&mut self, written: &Expr, is_repeated: bool) -> Value {
        let (ExprKind::Name(sigil, name, arguments), position) = (&written.kind, written.position) else {
            self.locate(written.position);
            let computed = irdl::Computed::create(self.rw, &written.to_string()).op();
            return self.finish(computed, is_repeated);
        };
        if let Some(&variable) = self.variables.get(name).filter(|_| arguments.is_empty()) {
            return variable;
        }
        let own = self.own_definition(*sigil, name).filter(|(_, count)| arguments.len() <= *count);
        let is_structural = own.is_some() || matches!(name.as_str(), "AnyOf" | "And" | "AllOf");
        let mut parts: Vec<Value> =
            arguments.iter().map(|part| self.constraint(part, is_repeated || !is_structural)).collect();
        self.locate(position);
        let op = match (own, name.as_str(), parts.len()) {
            (Some((reference, _)), _, 0) => {
                let mut state = irdl::Base::state();
                state.set_attribute("base_ref", reference);
                terrace_interfaces::create_inferred(self.rw, &mut state)
            }
            (Some((reference, count)), ..) => {
                parts.resize_with(count, || self.constraint(&Expr::name("Any", position), is_repeated));
                irdl::Parametric::create(self.rw, &parts, reference).op()
            }
            (_, "Any", 0) => irdl::Any::create(self.rw).op(),
            (_, "AnyOf", 1..) => irdl::AnyOf::create(self.rw, &parts).op(),
            (_, "And" | "AllOf", 1..) => irdl::AllOf::create(self.rw, &parts).op(),
            (_, _, 0) if let Some(ty) = scalar_type(name) => irdl::Is::create(self.rw, Attribute::of_type(ty)).op(),
            _ => irdl::Named::create(
                self.rw,
                &parts,
                &Expr { kind: ExprKind::Name(*sigil, name.clone(), Vec::new()), position }.to_string(),
            )
            .op(),
        };
        self.finish(op, is_repeated)
    }

    fn finish(&mut self, constraint: Op, is_repeated: bool) -> Value {
        if is_repeated {
            self.rw.set_attribute(constraint, irdl::STATELESS, Attribute::unit());
        }
        constraint.result(self.rw, 0)
    }

    /// The reference to a type or an attribute of this dialect, and how many parameters it has.
    fn own_definition(&self, sigil: Option<Sigil>, name: &str) -> Option<(Attribute, usize)> {
        let dialect = self.dialect;
        let name = name.strip_prefix(&dialect.name.text).and_then(|rest| rest.strip_prefix('.')).unwrap_or(name);
        let kinds = [(Sigil::Type, '!', &dialect.types), (Sigil::Attribute, '#', &dialect.attributes)];
        kinds.into_iter().filter(|kind| sigil.is_none_or(|sigil| sigil == kind.0)).find_map(
            |(_, prefix, definitions)| {
                let definition = definitions.iter().find(|definition| definition.name.text == name)?;
                let path =
                    [Name::new(&dialect.name.text), self.symbols[&(Some(prefix), definition.name.text.as_str())]];
                Some((Attribute::nested_symbol_ref(&path), definition.properties.len()))
            },
        )
    }
}

fn names(fields: &[Field]) -> Vec<Attribute> {
    fields.iter().map(|field| Attribute::string(&field.name.text)).collect()
}
