//! From the `irdl` dialect to the syntax tree that the loader takes.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{Attribute, Diagnostic, Ir, Op, Value};
use terrace_irdl::scalar_type;
use terrace_irdl_syntax::{
    Definition, Dialect, Expr, ExprKind, Field, Position, Quantifier, Sigil, Text, parse_expression,
};

use crate::clauses::{EXPRESSION_LISTS, TEXT_LISTS, TEXTS, clause};
use crate::irdl::{self, Variadicity, contents, entries, referenced};
use crate::optimize::unshared;

/// How many nodes one constraint may have once its stateless parts are written out, and how deep it may be.
const MAX_NODES: usize = 20_000;
const MAX_DEPTH: usize = 100;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The syntax tree of a verified `irdl.dialect`. A constraint that can be tested more than once becomes a variable.
pub(crate) fn raise(ir: &Ir, op: irdl::Dialect) -> Result<Dialect> {
    let items: Vec<Op> = contents(ir, *op).into_iter().filter(|item| item.is::<irdl::Item>(ir)).collect();
    let mut dialect = Dialect { name: text(ir, *op, op.sym_name(ir)), ..Dialect::default() };
    for item in items {
        let written = text(ir, item, clause_text(ir, item));
        dialect.add_item(&written).map_err(|error| item.error(ir, error.message))?;
    }
    for member in contents(ir, *op).into_iter().filter(|member| !member.is::<irdl::Item>(ir)) {
        if !irdl::is_definition(ir, member) {
            return Err(member.error(ir, "cannot stand in a dialect that is to be loaded"));
        }
        let mut definition = Raising::definition(ir, member)?;
        if member.is::<irdl::Operation>(ir) {
            if op.attribute(ir, irdl::EXTENDED).is_none() {
                definition.traits.push(Expr::name("PropertiesAsAttributes", definition.name.position));
            }
            dialect.ops.push(definition);
        } else if member.is::<irdl::TypeDefinition>(ir) {
            dialect.types.push(definition);
        } else {
            dialect.attributes.push(definition);
        }
    }
    Ok(dialect)
}

fn position(ir: &Ir, op: Op) -> Position {
    op.location(ir).file_position().map_or(Position::default(), |(_, line, column)| Position { line, column })
}

fn text(ir: &Ir, op: Op, text: &str) -> Text {
    Text { text: text.into(), position: position(ir, op) }
}

fn clause_text(ir: &Ir, op: Op) -> &'static str {
    op.attribute(ir, "text").and_then(Attribute::as_str).unwrap_or_default()
}

/// The name of a dialect or a definition, without the sigil that its symbol may have.
fn own_name(ir: &Ir, op: Op) -> &'static str {
    op.symbol_name(ir).map_or("", |symbol| symbol.as_str().trim_start_matches(['!', '#']))
}

fn expression(ir: &Ir, op: Op, written: &str) -> Result<Expr> {
    fn relocate(expression: &mut Expr, position: Position) {
        expression.position = position;
        expression.children_mut().iter_mut().for_each(|child| relocate(child, position));
    }
    let mut parsed = parse_expression(written).map_err(|error| op.error(ir, error.message))?;
    relocate(&mut parsed, position(ir, op));
    Ok(parsed)
}

fn field(name: Text, quantifier: Quantifier, constraint: Expr) -> Field {
    Field { name, quantifier, constraint, written: None, default: None }
}

struct Raising<'a> {
    ir: &'a Ir,
    definition: Definition,
    /// What each constraint so far is spelt as, with its depth.
    spelt: FxHashMap<Value, (Expr, usize)>,
    unshared: FxHashSet<Op>,
}

impl Raising<'_> {
    fn definition(ir: &Ir, op: Op) -> Result<Definition> {
        let definition = Definition { name: text(ir, op, own_name(ir, op)), ..Definition::default() };
        let mut raising = Raising { ir, definition, spelt: FxHashMap::default(), unshared: unshared(ir, op) };
        let (amendments, others): (Vec<Op>, Vec<Op>) = contents(ir, op)
            .into_iter()
            .partition(|inner| inner.is::<irdl::Optional>(ir) || inner.is::<irdl::RegionShape>(ir));
        for inner in others {
            if inner.result_count(ir) == 1 { raising.constraint(inner)? } else { raising.clause(inner)? }
        }
        amendments.into_iter().try_for_each(|amendment| raising.amend(amendment))?;
        Ok(raising.definition)
    }

    fn operands(&self, op: Op) -> Result<Vec<Expr>> {
        let outside = || op.error(self.ir, "uses a constraint from outside its definition");
        op.iter_operands(self.ir).map(|operand| Ok(self.spelt.get(&operand).ok_or_else(outside)?.0.clone())).collect()
    }

    fn constraint(&mut self, op: Op) -> Result<()> {
        let (ir, at) = (self.ir, position(self.ir, op));
        let mut spelt = self.spell(op, self.operands(op)?)?;
        let mut depth = 1 + op.iter_operands(ir).map(|operand| self.spelt[&operand].1).max().unwrap_or(0);
        if depth > MAX_DEPTH || spelt.node_count() > MAX_NODES {
            return Err(op.error(ir, "is too large or too deeply nested to be loaded"));
        }
        let is_inline =
            self.unshared.contains(&op) || irdl::is_stateless(ir, op) || op.is::<irdl::RegionConstraint>(ir);
        let variable = op.cast::<irdl::Var>(ir).map(|var| var.variable(ir).to_owned());
        if let Some(name) =
            variable.or_else(|| (!is_inline).then(|| format!("_shared{}", self.definition.variables.len())))
        {
            let constraint = std::mem::replace(&mut spelt, Expr::name(&name, at));
            self.definition.variables.push(field(Text { text: name, position: at }, Quantifier::One, constraint));
            depth = 1;
        }
        self.spelt.insert(op.result(ir, 0), (spelt, depth));
        Ok(())
    }

    fn spell(&self, op: Op, mut parts: Vec<Expr>) -> Result<Expr> {
        let (ir, position) = (self.ir, position(self.ir, op));
        let node = |kind| Expr { kind, position };
        let named = |name: &str, parts| node(ExprKind::Name(None, name.into(), parts));
        let reference = |reference: Attribute, parts| {
            let target = referenced(ir, op, reference).expect("references were verified");
            let sigil = if target.is::<irdl::TypeDefinition>(ir) { Sigil::Type } else { Sigil::Attribute };
            let dialect = target.parent_op(ir).map_or("", |dialect| own_name(ir, dialect));
            node(ExprKind::Name(Some(sigil), format!("{dialect}.{}", own_name(ir, target)), parts))
        };
        Ok(if let Some(is) = op.cast::<irdl::Is>(ir) {
            let spelling = is.expected(ir).to_string();
            match scalar_type(&spelling) {
                Some(_) => named(&spelling, parts),
                None => node(ExprKind::Call("parse".into(), vec![node(ExprKind::Str(spelling))])),
            }
        } else if let Some(base) = op.cast::<irdl::Base>(ir) {
            match (base.base_ref(ir), base.base_name(ir).unwrap_or_default()) {
                (Some(target), _) => reference(target, parts),
                (_, name) => expression(
                    ir,
                    op,
                    name.strip_prefix("!builtin.").filter(|rest| scalar_type(rest).is_some()).unwrap_or(name),
                )?,
            }
        } else if let Some(parametric) = op.cast::<irdl::Parametric>(ir) {
            reference(parametric.base_type(ir), parts)
        } else if let Some(region) = op.cast::<irdl::RegionConstraint>(ir) {
            let blocks = region.number_of_blocks(ir).map(|count| named("Blocks", vec![node(ExprKind::Int(count))]));
            named(
                "And",
                blocks.into_iter().chain(region.constrained_arguments(ir).then(|| named("Arguments", parts))).collect(),
            )
        } else if let Some(computed) = op.cast::<irdl::Computed>(ir) {
            expression(ir, op, computed.expression(ir))?
        } else if let Some(constraint) = op.cast::<irdl::Named>(ir) {
            match expression(ir, op, constraint.constraint(ir))?.kind {
                ExprKind::Name(sigil, name, _) => node(ExprKind::Name(sigil, name, parts)),
                _ => return Err(op.error(ir, "needs a name")),
            }
        } else {
            match op.name(ir).as_str() {
                "irdl.var" => parts.remove(0),
                "irdl.any" => named("Any", parts),
                "irdl.any_of" => named("AnyOf", parts),
                "irdl.all_of" => named("And", parts),
                "irdl.c_pred" => {
                    return Err(
                        op.error(ir, "holds C++, which cannot be loaded: use irdl.named with a native predicate")
                    );
                }
                _ => return Err(op.error(ir, "is not a constraint that can be loaded")),
            }
        })
    }

    fn fields(&self, list: Op) -> Result<Vec<Field>> {
        let raise = |((name, count), constraint)| {
            let quantifier = match count {
                Variadicity::Single => Quantifier::One,
                Variadicity::Optional => Quantifier::Optional,
                Variadicity::Variadic => Quantifier::Variadic,
            };
            field(text(self.ir, list, name), quantifier, constraint)
        };
        Ok(entries(self.ir, list).into_iter().zip(self.operands(list)?).map(raise).collect())
    }

    fn clause(&mut self, op: Op) -> Result<()> {
        let (ir, name, fields) = (self.ir, op.name(self.ir), self.fields(op)?);
        let (definition, written) = (&mut self.definition, clause_text(ir, op));
        match name.as_str() {
            "irdl.operands" => definition.operands = fields,
            "irdl.results" => definition.results = fields,
            "irdl.attributes" | "irdl.parameters" => definition.properties = fields,
            "irdl.regions" => definition.regions = fields,
            _ if let Some(successor) = op.cast::<irdl::Successor>(ir) => {
                let quantifier = if successor.variadic(ir) { Quantifier::Variadic } else { Quantifier::One };
                definition.successors.push(field(
                    text(ir, op, successor.field(ir)),
                    quantifier,
                    Expr::name("Any", position(ir, op)),
                ));
            }
            _ if let Some(single) = clause(TEXTS, &name, definition) => *single = Some(text(ir, op, written)),
            _ if let Some(list) = clause(TEXT_LISTS, &name, definition) => list.push(text(ir, op, written)),
            _ if let Some(list) = clause(EXPRESSION_LISTS, &name, definition) => {
                list.push(expression(ir, op, written)?)
            }
            _ => return Err(op.error(ir, "cannot stand in a definition that is to be loaded")),
        }
        Ok(())
    }

    /// Applies `irdl.optional` or `irdl.region_shape` to the field that it names.
    fn amend(&mut self, op: Op) -> Result<()> {
        let (ir, name) = (self.ir, op.attribute(self.ir, "field").and_then(Attribute::as_str).unwrap_or_default());
        let fields =
            if op.is::<irdl::Optional>(ir) { &mut self.definition.properties } else { &mut self.definition.regions };
        let field = fields.iter_mut().find(|field| field.name.text == name);
        let field =
            field.ok_or_else(|| op.error(ir, format!("names '{name}', which this definition does not list")))?;
        if let Some(optional) = op.cast::<irdl::Optional>(ir) {
            field.default = optional.fallback(ir).map(|written| expression(ir, op, written)).transpose()?;
            field.quantifier =
                if optional.stored(ir) && field.default.is_some() { Quantifier::Default } else { Quantifier::Optional };
        } else if let (Some(shape), ExprKind::Name(_, _, parts)) =
            (op.cast::<irdl::RegionShape>(ir), &mut field.constraint.kind)
        {
            parts.push(expression(ir, op, shape.shape(ir))?);
            field.quantifier = if shape.variadic(ir) { Quantifier::Variadic } else { Quantifier::One };
        }
        Ok(())
    }
}
