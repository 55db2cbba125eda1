//! Cutting definitions down to what `mlir-opt --irdl-file` can load.
//!
//! What upstream cannot say is left out, so that the result accepts more. The one exception is a variadic group,
//! whose members upstream always requires to be equal.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{Attribute, Diagnostic, Ir, Op, OpState, Rewriter, TypedOp, Value};

use crate::irdl::{self, Variadicity, contents, entries, is_stateless, name_problem, referenced};
use crate::optimize::{constraints, erase_unused, simplify};

/// The named constraints that are exactly one of upstream's bases or, with arguments, at least imply it.
const BASES: &[(&str, &str, bool)] = &[
    ("IntegerType", "!builtin.integer", true),
    ("SignlessInteger", "!builtin.integer", false),
    ("SignedInteger", "!builtin.integer", false),
    ("UnsignedInteger", "!builtin.integer", false),
    ("FunctionType", "!builtin.function", true),
    ("builtin.complex", "!builtin.complex", true),
    ("RankedTensorOf", "!builtin.tensor", true),
    ("UnrankedTensorOf", "!builtin.unranked_tensor", true),
    ("MemRefOf", "!builtin.memref", true),
    ("UnrankedMemRefOf", "!builtin.unranked_memref", true),
    ("VectorOf", "!builtin.vector", true),
    ("TupleOf", "!builtin.tuple", true),
    ("IntegerAttr", "#builtin.integer", true),
    ("FloatAttr", "#builtin.float", true),
    ("StringAttr", "#builtin.string", true),
    ("SymbolName", "#builtin.string", true),
    ("SymbolRefAttr", "#builtin.symbol_ref", true),
    ("FlatSymbolRefAttr", "#builtin.symbol_ref", false),
    ("ArrayOf", "#builtin.array", true),
    ("DenseArrayOf", "#builtin.dense_array", true),
    ("DictionaryAttr", "#builtin.dictionary", true),
    ("AffineMapAttr", "#builtin.affine_map", true),
    ("IntegerSetAttr", "#builtin.integer_set", true),
];

/// Clauses that say nothing about what is valid.
const DOCUMENTATION: [&str; 4] = ["irdl.summary", "irdl.description", "irdl.example", "irdl.rust_name"];

/// Makes the dialects in `root` loadable by upstream. Returns a warning for each definition that lost something.
/// With `optimizes`, they are first optimised as far as upstream can follow.
pub fn restrict_to_upstream(rw: &mut Rewriter, root: Op, optimizes: bool) -> Vec<Diagnostic> {
    if optimizes {
        simplify(rw, root, false);
    }
    let (mut warnings, ops) = (Vec::new(), root.walk(rw).collect::<Vec<_>>());
    let (definitions, dialects): (Vec<Op>, Vec<Op>) = ops
        .into_iter()
        .filter(|&op| irdl::is_definition(rw, op) || op.is::<irdl::Dialect>(rw))
        .partition(|&op| irdl::is_definition(rw, op));
    let mut kept = Vec::new();
    for definition in definitions {
        let name = definition.symbol_name(rw).map_or("", |name| name.as_str());
        if let Some(problem) = name_problem(name.trim_start_matches(['!', '#'])) {
            warnings.push(Diagnostic::warning(
                definition.location(rw),
                format!("'{name}' is left out: upstream's names {problem}"),
            ));
            rw.erase(definition);
        } else {
            kept.push((definition, name));
        }
    }
    for (definition, name) in kept {
        let mut restriction = Restriction { rw, lost: Vec::new() };
        restriction.definition(definition);
        if !restriction.lost.is_empty() {
            let message = format!("upstream's IRDL cannot express this of '{name}': {}", restriction.lost.join("; "));
            warnings.push(Diagnostic::warning(definition.location(rw), message));
        }
    }
    for dialect in dialects {
        rw.set_attribute(dialect, irdl::EXTENDED, None);
        rw.erase_all(&contents(rw, dialect).into_iter().filter(|item| item.is::<irdl::Item>(rw)).collect::<Vec<_>>());
    }
    warnings
}

struct Restriction<'a, 'ir> {
    rw: &'a mut Rewriter<'ir>,
    lost: Vec<String>,
}

impl Restriction<'_, '_> {
    fn lose(&mut self, what: impl Into<String>) {
        let what = what.into();
        if !self.lost.contains(&what) {
            self.lost.push(what);
        }
    }

    fn definition(&mut self, definition: Op) {
        for op in
            contents(self.rw, definition).into_iter().filter(|op| op.result_count(self.rw) == 0).collect::<Vec<_>>()
        {
            self.clause(op);
        }
        for op in
            contents(self.rw, definition).into_iter().filter(|op| op.result_count(self.rw) == 1).collect::<Vec<_>>()
        {
            self.rw.focus(op);
            self.constraint(op);
        }
        erase_unused(self.rw, definition);
        self.unshare(definition);
    }

    fn clause(&mut self, op: Op) {
        let name = op.name(self.rw);
        match name.as_str() {
            "irdl.attributes" => {}
            "irdl.operands" | "irdl.results" | "irdl.parameters" | "irdl.regions" => self.list(op),
            _ => {
                let subject = op
                    .attribute(self.rw, "field")
                    .or_else(|| op.attribute(self.rw, "text"))
                    .and_then(Attribute::as_str);
                let (kind, subject) = (name.trim_start_matches("irdl.").replace('_', " "), subject.unwrap_or_default());
                if op.is::<irdl::Optional>(self.rw) {
                    self.drop_attribute(op, subject);
                }
                if !DOCUMENTATION.contains(&name.as_str()) {
                    self.lose(if op.is::<irdl::Format>(self.rw) {
                        "its format".into()
                    } else {
                        format!("{kind} {subject}")
                    });
                }
                self.rw.erase(op);
            }
        }
    }

    /// Upstream's attributes are all required, and it ignores the ones that are not listed.
    fn drop_attribute(&mut self, optional: Op, name: &str) {
        let rw = &mut *self.rw;
        let list = optional
            .parent_op(rw)
            .and_then(|parent| contents(rw, parent).into_iter().find_map(|op| op.cast::<irdl::Attributes>(rw)));
        let Some(list) = list else { return };
        let pairs = list.attribute_value_names(rw).iter().zip(list.attribute_values(rw));
        let (names, values): (Vec<Attribute>, Vec<Value>) =
            pairs.filter(|pair| pair.0.as_str() != Some(name)).map(|(&name, value)| (name, value)).unzip();
        list.set_attribute_value_names(rw, &names);
        list.set_attribute_values(rw, &values);
    }

    /// Names of values matter to no program, so they are respelt as upstream wants them.
    fn list(&mut self, list: Op) {
        let entries = entries(self.rw, list);
        let respell = |(position, (name, _)): (usize, &(&str, Variadicity))| {
            let snake = name.chars().fold(String::new(), |mut snake, letter| {
                snake.extend((letter.is_ascii_uppercase() && !snake.is_empty()).then_some('_'));
                snake + &letter.to_ascii_lowercase().to_string()
            });
            let is_fine =
                name_problem(&snake).is_none() && (snake == *name || entries.iter().all(|other| other.0 != snake));
            Attribute::string(&if is_fine {
                snake
            } else {
                format!("{}_{position}", &list.name(self.rw).as_str()["irdl.".len()..])
            })
        };
        let names: Vec<Attribute> = entries.iter().enumerate().map(respell).collect();
        self.rw.set_attribute(list, "names", Attribute::array(&names));
        for ((name, count), constraint) in entries.into_iter().zip(list.operands(self.rw)) {
            let may_differ = constraint
                .defining_op(self.rw)
                .is_some_and(|op| is_stateless(self.rw, op) && !op.is::<irdl::Is>(self.rw));
            if count == Variadicity::Variadic && may_differ {
                self.lose(format!("that the members of '{name}' may differ in type"));
            }
        }
    }

    fn constraint(&mut self, op: Op) {
        let ir: &Ir = self.rw;
        let is_any = |part: Value| part.defined_by::<irdl::Any>(ir).is_some_and(|any| is_stateless(ir, *any));
        let reference = op.attribute(ir, "base_ref").or_else(|| op.attribute(ir, "base_type"));
        let mut base = None;
        let lost;
        if let Some(var) = op.cast::<irdl::Var>(ir) {
            let constraint = var.constraint(ir);
            let shared = irdl::AllOf::create(self.rw, &[constraint]);
            self.rw.replace(op, shared);
            return;
        } else if let Some(named) = op.cast::<irdl::Named>(ir) {
            let name = named.constraint(ir);
            let known = BASES.iter().find(|entry| entry.0 == name.trim_start_matches(['!', '#']));
            base = known.map(|entry| entry.1);
            lost = (!known.is_some_and(|entry| entry.2) || !named.args(ir).into_iter().all(is_any))
                .then(|| format!("constraint {name}"));
        } else if let Some(computed) = op.cast::<irdl::Computed>(ir) {
            lost = (!op.users(ir).all(|user| user.is::<irdl::Named>(ir)))
                .then(|| format!("constraint {}", computed.expression(ir)));
        } else if let Some(reference) = reference.filter(|&reference| referenced(ir, op, reference).is_none()) {
            lost = Some(format!("constraint {reference}"));
        } else if op.is::<irdl::AnyOf>(ir) && has_overlapping_choices(ir, op) {
            lost = Some("a choice between instances of one definition".into());
        } else {
            return;
        }
        let mut state = OpState::new(if base.is_some() { irdl::Base::definition() } else { irdl::Any::definition() });
        state.set_result_types(op.result_types(ir));
        state.set_discardable(op.discardable_if_any(ir));
        base.into_iter().for_each(|base| state.set_attribute("base_name", Attribute::string(base)));
        let weaker = self.rw.create(&state);
        self.rw.replace(op, weaker);
        lost.into_iter().for_each(|what| self.lose(what));
    }

    /// Gives each use of a stateless constraint its own copy, so that sharing does not come to mean equality.
    fn unshare(&mut self, definition: Op) {
        let rw = &mut *self.rw;
        for op in constraints(rw, definition).into_iter().rev().filter(|&op| is_stateless(rw, op)).collect::<Vec<_>>() {
            rw.set_attribute(op, irdl::STATELESS, None);
            rw.focus(op);
            for extra in op.result(rw, 0).uses(rw).skip(1).filter(|_| !op.is::<irdl::Is>(rw)).collect::<Vec<_>>() {
                let copy = rw.create(&OpState::like(rw, op));
                rw.set_operand(extra.op(), extra.position(), copy.result(rw, 0));
            }
        }
    }
}

/// Upstream cannot take back what a failed choice has bound, and so refuses choices that could both start to match.
fn has_overlapping_choices(ir: &Ir, any_of: Op) -> bool {
    let (mut choices, mut visited) = (any_of.operands(ir).into_vec(), FxHashSet::default());
    let mut instances: FxHashMap<Attribute, usize> = FxHashMap::default();
    while let Some(choice) = choices.pop() {
        match choice.defining_op(ir).filter(|&op| visited.insert(op)) {
            Some(op) if op.is::<irdl::AnyOf>(ir) || op.is::<irdl::AllOf>(ir) => choices.extend(op.iter_operands(ir)),
            Some(op) if let Some(parametric) = op.cast::<irdl::Parametric>(ir) => {
                *instances.entry(parametric.base_type(ir)).or_default() += 1
            }
            _ => {}
        }
    }
    instances.values().any(|&count| count > 1)
}
