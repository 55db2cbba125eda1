//! What the traits of a definition imply.

use terrace_interfaces::Fold;
use terrace_ir::{Diagnostic, Model, Name, OpSchema, Trait, did_you_mean};
use terrace_irdl_syntax::Expr;

use super::{Compiler, Role};
use crate::constraint::Term;
use crate::constraint::functions::type_of;
use crate::invariants::{Aspect, Placement, Relation, Structural};
use crate::models::ConstantProperty;

/// Traits that list their subjects.
const LISTED: [(&str, Aspect); 5] = [
    ("AllTypesMatch", Aspect::Type),
    ("AllElementTypesMatch", Aspect::ElementType),
    ("AllRanksMatch", Aspect::Rank),
    ("AllShapesMatch", Aspect::Shape),
    ("AllElementCountsMatch", Aspect::ElementCount),
];

/// Traits about all operands, and whether about the results too.
const IMPLICIT: [(&str, Aspect, bool); 7] = [
    ("SameTypeOperands", Aspect::Type, false),
    ("SameOperandsShape", Aspect::CompatibleShape, false),
    ("SameOperandsElementType", Aspect::ElementType, false),
    ("SameOperandsAndResultType", Aspect::CompatibleType, true),
    ("SameOperandsAndResultShape", Aspect::CompatibleShape, true),
    ("SameOperandsAndResultElementType", Aspect::ElementType, true),
    ("SameOperandsAndResultRank", Aspect::Rank, true),
];

const IMPLIED: [(&str, &[&str]); 5] = [
    ("Pure", &["NoMemoryEffect", "AlwaysSpeculatable"]),
    ("ReturnLike", &["Terminator"]),
    ("SingleBlockImplicitTerminator", &["SingleBlock"]),
    ("ElementwiseMappable", &["Elementwise", "Scalarizable", "Vectorizable", "Tensorizable"]),
    ("RecursivelyPure", &["RecursiveMemoryEffects", "RecursivelySpeculatable"]),
];

/// Traits that need nothing here.
const MARKERS: [&str; 8] = [
    "AttrSizedOperandSegments",
    "AttrSizedResultSegments",
    "SameVariadicOperandSize",
    "SameVariadicResultSize",
    "MemRefsNormalizable",
    "Scalarizable",
    "Vectorizable",
    "Tensorizable",
];

/// The names of the traits that every dialect can use.
pub fn standard_traits() -> impl Iterator<Item = &'static str> {
    let typed = LISTED.iter().map(|entry| entry.0).chain(IMPLICIT.iter().map(|entry| entry.0));
    Trait::NAMES.iter().copied().chain(MARKERS).chain(IMPLIED.map(|entry| entry.0)).chain(typed).chain(["HasParent"])
}

/// The name of a listed trait, and those of the traits that it implies.
pub(super) fn implied_traits(listed: &Expr) -> impl Iterator<Item = &str> {
    let implied =
        IMPLIED.iter().filter(|entry| listed.head() == Some(entry.0)).flat_map(|entry| entry.1.iter().copied());
    listed.head().into_iter().chain(implied)
}

impl Compiler<'_> {
    /// The relations that the traits and `irdl.Require` declare. Those that make types equal also become rules.
    pub fn relations(&mut self) -> Result<Vec<(Relation, &'static Expr)>, Diagnostic> {
        let mut relations = Vec::new();
        for listed in &self.definition.traits {
            let name = listed.head().unwrap_or_default();
            let (aspect, slots): (_, Vec<usize>) = if let Some(&(_, aspect)) =
                LISTED.iter().find(|entry| entry.0 == name)
            {
                (aspect, listed.children().iter().map(|subject| self.slot(subject)).collect::<Result<_, _>>()?)
            } else if let Some(&(_, aspect, with_results)) = IMPLICIT.iter().find(|entry| entry.0 == name) {
                (aspect, self.signature.operands().chain(self.signature.results().filter(|_| with_results)).collect())
            } else {
                self.check_known(listed)?;
                continue;
            };
            if matches!(aspect, Aspect::Type | Aspect::CompatibleType) {
                self.tie_types(&slots);
            }
            relations.push((Relation::Match(aspect, slots), listed));
        }
        for requirement in &self.definition.requirements {
            relations.push((Relation::Holds(self.term(requirement)?), requirement));
        }
        Ok(relations)
    }

    fn tie_types(&mut self, slots: &[usize]) {
        let are_lists = slots.iter().all(|&slot| self.signature.is_variadic(slot));
        for &source in slots {
            let is_property = |slot: usize| matches!(self.signature.slots[slot].role, Role::Property(_));
            let (mut term, mut is_list) = (Term::Slot(source), self.signature.is_variadic(source));
            if is_property(source) {
                term = Term::Call(&type_of, vec![term]);
            } else if is_list && !are_lists {
                (term, is_list) = (Term::Call(&crate::constraint::functions::first_type, vec![term]), false);
            }
            let targets: Vec<usize> =
                slots.iter().copied().filter(|&target| target != source && !is_property(target)).collect();
            targets.into_iter().for_each(|target| self.signature.add_rule(target, term.clone(), is_list));
        }
    }

    fn check_known(&self, listed: &Expr) -> Result<(), Diagnostic> {
        let name = listed.head().unwrap_or_default();
        let plain = || {
            let registered = self.scope.natives.traits.keys().map(String::as_str);
            Trait::NAMES.iter().copied().chain(MARKERS).chain(IMPLIED.iter().map(|entry| entry.0)).chain(registered)
        };
        let counts = match name {
            _ if self.scope.natives.traits.contains_key(name) => 0..=usize::MAX,
            "HasParent" => 1..=usize::MAX,
            "SingleBlockImplicitTerminator" => 1..=1,
            "ConstantLike" => 0..=1,
            _ if plain().any(|known| known == name) => 0..=0,
            _ if self.scope.does_without(name) => 0..=usize::MAX,
            _ => {
                let hint = did_you_mean(name, plain().chain(standard_traits().map(|known| -> &str { known })));
                return Err(self.scope.error(listed.position, format!("unknown trait '{listed}'{hint}")));
            }
        };
        if !counts.contains(&listed.children().len()) {
            return Err(self.scope.error(listed.position, format!("'{name}' has the wrong number of arguments")));
        }
        Ok(())
    }

    /// Records an op's traits, and adds the checks and models of those that are not relations.
    pub(super) fn apply_traits(&self, schema: &mut OpSchema) -> Result<(), Diagnostic> {
        for listed in &self.definition.traits {
            let name = listed.head().unwrap_or_default();
            schema.traits.extend(implied_traits(listed).map(Name::new));
            if let Some(native) = self.scope.natives.traits.get(name) {
                schema.invariants.extend(self.build_listed(native, listed)?);
            }
            let mut require =
                |rule| schema.invariants.push(Box::new(Structural { rule, scope: self.scope, required_by: listed }));
            match (name, listed.children()) {
                ("Elementwise" | "ElementwiseMappable", _) => require(Placement::Elementwise),
                ("HasParent", parents) => {
                    require(Placement::HasParent(parents.iter().map(|parent| self.op_name(parent)).collect()))
                }
                ("SingleBlockImplicitTerminator", [terminator]) => {
                    schema.implicit_terminator = Some(self.op_name(terminator))
                }
                ("ConstantLike", [property]) => {
                    let slot = self.property(property)?;
                    schema.models.attach(&Model::owned::<dyn Fold>(Box::new(ConstantProperty(slot))));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The full name of an op of this dialect, or the name as it is written.
    fn op_name(&self, written: &Expr) -> Name {
        let (name, dialect) = (written.as_word().unwrap_or_default(), self.scope.syntax);
        let is_own = !name.contains('.') || dialect.ops.iter().any(|op| op.name.text == name);
        if is_own { Name::new(&format!("{}.{name}", dialect.name.text)) } else { Name::new(name) }
    }
}
