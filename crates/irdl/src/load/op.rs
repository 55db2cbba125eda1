//! Assembling the definition of one op.

use terrace_interfaces::{InferType, MemoryEffects};
use terrace_ir::{Arity, Diagnostic, Group, Interface, Model, Name, OpDef, OpSchema, Presence, PropertyDef};
use terrace_irdl_syntax::{Expr, ExprKind, Field, Quantifier};
use terrace_text::{AsmNames, OpSyntax};

use super::signature::arity;
use super::{Compiler, Role, Signature, docs};
use crate::format::{Notation, OpFormat};
use crate::invariants::{Checker, Placement, Relation, Structural};
use crate::models::{DeclaredTypes, ResultNames};

pub(super) fn define(mut compiler: Compiler) -> Result<&'static OpDef, Diagnostic> {
    let (scope, definition) = (compiler.scope, compiler.definition);
    let name = Name::new(&format!("{}.{}", scope.syntax.name.text, definition.name.text));
    let slot_names = definition.property_slots();
    if let Some(pair) = slot_names.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(scope.error(definition.name.position, format!("the attribute '{}' is defined twice", pair[0])));
    }
    compiler.compile_signature(|position| {
        slot_names.partition_point(|name| *name < definition.properties[position].name.text.as_str())
    })?;
    let mut relations = compiler.relations()?;

    let groups =
        |fields: &[Field]| fields.iter().map(|field| Group::new(Name::new(&field.name.text), arity(field))).collect();
    let mut schema = OpSchema {
        operands: groups(&definition.operands),
        results: groups(&definition.results),
        regions: groups(&definition.regions),
        successors: groups(&definition.successors),
        properties: slot_names.iter().map(|name| property(&compiler.signature, name)).collect(),
        default_dialect: definition.default_dialect.as_ref().map(|dialect| Name::new(&dialect.text)),
        docs: docs(definition),
        ..OpSchema::default()
    };
    compiler.constrain_regions(&mut schema, &mut relations)?;
    compiler.apply_traits(&mut schema)?;
    compiler.attach_declared_models(&mut schema)?;
    scope.natives.models.get(name.as_str()).into_iter().flatten().for_each(|model| schema.models.attach(model));

    let has_native_inference = schema.models.implements(<dyn InferType>::id());
    let format =
        definition.format.as_ref().map(|written| OpFormat::compile(&compiler, written, &schema)).transpose()?.flatten();
    let signature: &'static Signature = Box::leak(Box::new(compiler.signature));
    if let Some(format) = format {
        schema.models.attach(&Model::owned::<dyn OpSyntax>(Box::new(format.finish(signature))));
    }
    if !has_native_inference && let Some(declared) = DeclaredTypes::new(signature) {
        schema.models.attach(&Model::owned::<dyn InferType>(Box::new(declared)));
    }
    scope.note_missing_models(definition, &schema.models);
    schema.invariants.insert(0, Box::new(Checker::new(scope, signature, relations)));
    Ok(OpDef::define(name, schema))
}

/// A name that the signature lacks is that of the lengths of groups.
fn property(signature: &Signature, name: &str) -> PropertyDef {
    let slot = signature.find(name).map(|slot| &signature.slots[slot]);
    let presence = slot.map_or(Presence::Required, |slot| match slot.field.quantifier {
        Quantifier::Default => Presence::Defaulted,
        Quantifier::One if !matches!(Notation::of(slot.constraint()), Notation::Unit) => Presence::Required,
        _ => Presence::Optional,
    });
    PropertyDef::new(Name::new(name), presence, slot.and_then(|slot| slot.default))
}

impl Compiler<'_> {
    /// The number of the property that `written` names.
    pub fn property(&self, written: &Expr) -> Result<usize, Diagnostic> {
        match self.signature.slots[self.slot(written)?].role {
            Role::Property(number) => Ok(number),
            _ => Err(self.scope.error(written.position, format!("'{written}' is not an attribute"))),
        }
    }

    /// The number of the operand group that `written` names.
    pub fn operand_group(&self, written: &Expr) -> Result<usize, Diagnostic> {
        match self.signature.slots[self.slot(written)?].role {
            Role::Operand(group) => Ok(group),
            _ => Err(self.scope.error(written.position, format!("'{written}' is not an operand"))),
        }
    }

    fn constrain_regions(
        &self,
        schema: &mut OpSchema,
        relations: &mut Vec<(Relation, &'static Expr)>,
    ) -> Result<(), Diagnostic> {
        for fields in [&self.definition.regions, &self.definition.successors] {
            let is_misplaced = |&(position, field): &(usize, &Field)| match arity(field) {
                Arity::One => false,
                Arity::Optional => true,
                Arity::Variadic => position + 1 < fields.len(),
            };
            if let Some((_, field)) = fields.iter().enumerate().find(is_misplaced) {
                return Err(self.scope.error(
                    field.name.position,
                    "a region or successor cannot be optional, and only the last can be variadic",
                ));
            }
        }
        for (group, field) in self.definition.regions.iter().enumerate() {
            for part in field.constraint.conjuncts() {
                let (least, most) = match (part.head(), part.children()) {
                    (Some("Any"), []) => continue,
                    (Some("SingleBlock"), []) => (1, 1),
                    (Some("AtMostOneBlock"), []) => (0, 1),
                    (Some("NonEmpty"), []) => (1, usize::MAX),
                    (Some("Blocks"), &[Expr { kind: ExprKind::Int(count @ 0..), .. }]) => {
                        (count as usize, count as usize)
                    }
                    (Some("Arguments"), each) => {
                        let constraints = each.iter().map(|one| self.constraint(one)).collect::<Result<_, _>>()?;
                        relations.push((Relation::RegionArguments(group, constraints), part));
                        continue;
                    }
                    _ => {
                        let expected = "expected Any, SingleBlock, AtMostOneBlock, NonEmpty, Blocks<n> or Arguments<…>";
                        return Err(self.scope.error(part.position, expected));
                    }
                };
                let rule = Placement::BlockCount { group, least, most };
                schema.invariants.push(Box::new(Structural { rule, scope: self.scope, required_by: part }));
            }
        }
        Ok(())
    }

    fn attach_declared_models(&self, schema: &mut OpSchema) -> Result<(), Diagnostic> {
        self.check_prerequisites()?;
        let (scope, definition, models) = (self.scope, self.definition, &mut schema.models);
        for listed in &definition.interfaces {
            self.attach_interface(listed, models)?;
        }
        if !definition.effects.is_empty() {
            models.attach(&Model::owned::<dyn MemoryEffects>(Box::new(self.effects()?)));
        }
        if let Some(first) = definition.result_names.first() {
            if definition.result_names.len() != definition.results.len() {
                return Err(scope.error(first.position, "expected one name for each result group"));
            }
            models.attach(&Model::owned::<dyn AsmNames>(Box::new(ResultNames(&definition.result_names))));
        }
        if let Some(name) = &definition.verifier {
            scope.hook(&scope.natives.verifiers, "verifier", name)?.into_iter().for_each(|model| models.attach(model));
        }
        if let Some(name) = &definition.syntax {
            scope.hook(&scope.natives.syntaxes, "syntax", name)?.into_iter().for_each(|model| models.attach(model));
        }
        Ok(())
    }
}
