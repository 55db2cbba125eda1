//! The traits, interfaces and effects of ops.

use std::collections::HashSet;

use super::constraint::Constraint;
use super::cpp::{self, normalize};
use super::draft::name;
use super::op::{OpDraft, Role, class_name};
use super::records::Record;
use super::{Importer, known};

/// The traits that have another name here. Those with none only steer the generation of C++.
const TRAITS: &[(&str, &str)] = &[
    ("AlwaysSpeculatableImplTrait", "AlwaysSpeculatable"),
    ("RecursivelySpeculatableImplTrait", "RecursivelySpeculatable"),
    ("HasRecursiveMemoryEffects", "RecursiveMemoryEffects"),
    ("HasOnlyGraphRegion", "GraphRegions"),
    ("IsCommutative", "Commutative"),
    ("IsIdempotent", "Idempotent"),
    ("IsInvolution", "Involution"),
    ("IsIsolatedFromAbove", "IsolatedFromAbove"),
    ("IsTerminator", "Terminator"),
    ("FirstAttrDerivedResultType", ""),
    ("InferTypeOpAdaptor", ""),
    ("InferShapedTypeOpAdaptor", ""),
];

/// The interfaces that have another name here.
const INTERFACES: &[(&str, &str)] = &[
    ("CastOpInterface", "Cast"),
    ("InferTypeOpInterface", "InferType"),
    ("MemoryEffectOpInterface", "MemoryEffects"),
    ("OpAsmOpInterface", "AsmNames"),
    ("RegionBranchOpInterface", "RegionBranch"),
    ("SymbolUserOpInterface", "SymbolUser"),
];

const MATCHES: [&str; 5] =
    ["AllTypesMatch", "AllElementTypesMatch", "AllRanksMatch", "AllShapesMatch", "AllElementCountsMatch"];

/// Several traits, and the one that says them all.
const BUNDLES: &[(&[&str], &str)] = &[
    (&["NoMemoryEffect", "AlwaysSpeculatable"], "Pure"),
    (&["Elementwise", "Scalarizable", "Vectorizable", "Tensorizable"], "ElementwiseMappable"),
];

/// The entry of `irdl.Effects` for a memory effect on `subject`.
pub(super) fn effect(record: Record, subject: Option<&str>) -> Option<String> {
    let kind = record.is("MemoryEffect").then(|| cpp::unqualified(record.text("effect")))?;
    let resource = cpp::unqualified(record.text("resource")).trim_end_matches("Resource");
    let resource = Some(resource).filter(|resource| !["Default", ""].contains(resource)).map(name);
    let stage = record.number("stage").filter(|&stage| stage > 0).map(|stage| stage.to_string());
    let arguments = [subject.map_or("Any".into(), name)].into_iter().chain(resource).chain(stage);
    Some(Constraint::of(kind, arguments.map(Constraint::word)).to_string())
}

/// The traits of an op, with lists of traits spelt out.
fn flattened(op: Record<'_>) -> Vec<Record<'_>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut pending: Vec<_> = vec![op];
    while let Some(record) = pending.pop() {
        if !seen.insert(record.name()) {
            continue;
        }
        let inner: Vec<_> = record.records("traits").collect();
        pending.extend(inner.into_iter().rev());
        found.extend(Some(record).filter(|record| record.is("Trait") && !record.is("TraitList")));
    }
    found
}

fn add(list: &mut Vec<String>, entry: impl Into<String>) {
    let entry = entry.into();
    if !entry.is_empty() && !list.contains(&entry) {
        list.push(entry);
    }
}

fn renamed<'a>(table: &[(&str, &'a str)], name: &'a str) -> &'a str {
    table.iter().find(|entry| entry.0 == name).map_or(name, |entry| entry.1)
}

impl<'a> Importer<'a> {
    pub(super) fn traits(&self, op: &mut OpDraft<'a>) {
        for record in flattened(op.record) {
            if record.is("SideEffectsTraitBase") && record.is("MemoryEffects") {
                op.effects.extend(record.records("effects").filter_map(|listed| effect(listed, None)));
                add(&mut op.traits, "NoMemoryEffect");
            } else if record.is("InterfaceTrait") {
                interface(op, cpp::unqualified(record.text("trait").trim_end_matches("::Trait")));
            } else if record.is("PredTrait") {
                op.needs_verifier |= relation(op, record).is_none();
            } else {
                op.needs_verifier |= self.native_trait(op, &normalize(record.text("trait"))).is_none();
            }
        }
        if self.dialect.number("usePropertiesForAttributes") == Some(0) {
            add(&mut op.traits, "PropertiesAsAttributes");
        }
        tidy(op);
    }

    /// `None` if the trait names an op that is not known.
    fn native_trait(&self, op: &mut OpDraft, class: &str) -> Option<()> {
        let (head, arguments) = class.split_once('<').unwrap_or((class, ""));
        let entry = match cpp::unqualified(head) {
            head @ ("HasParent" | "SingleBlockImplicitTerminator") => {
                let ops = arguments.strip_suffix(">::Impl")?.split(',').map(|class| self.op_of_class(class));
                format!("{head}<{}>", ops.collect::<Option<Vec<_>>>()?.join(", "))
            }
            "ConstantLike" => match op.field("value") {
                Some(field) if field.quantifier.is_empty() && op.fields.len() == 2 => "ConstantLike<value>".into(),
                _ => {
                    add(&mut op.interfaces, "Fold");
                    return Some(());
                }
            },
            head => renamed(TRAITS, head).into(),
        };
        add(&mut op.traits, entry);
        Some(())
    }

    fn op_of_class(&self, class: &str) -> Option<String> {
        let (namespace, class) = class.trim_start_matches("::").rsplit_once("::").unwrap_or(("", class));
        let is_own = namespace.is_empty() || self.dialect.text("cppNamespace").ends_with(namespace);
        let own = self.ops.iter().find(|op| is_own && class_name(**op) == class);
        let standard = match (namespace, class) {
            ("", "ModuleOp") => Some("builtin.module"),
            ("func", "FuncOp") => Some("func.func"),
            _ => None,
        };
        own.map(|op| op.text("opName")).or(standard).map(name)
    }
}

/// Lists an interface, with the model that the definition implies if there is certainly one.
fn interface(op: &mut OpDraft, class: &str) {
    let operands = || op.fields.iter().filter(|field| field.role == Role::Operand);
    let lists: Vec<_> =
        operands().filter(|field| field.quantifier == "Variadic").map(|field| name(&field.name)).collect();
    let successors: Vec<_> = op.record.arguments("successors").filter_map(|successor| successor.1.ok()).collect();
    let has_list_each = lists.len() == successors.len() && successors.iter().all(|one| !one.is("VariadicSuccessor"));
    let has_plain_signature =
        op.field("function_type").is_some_and(|field| field.constraint.to_string() == "TypeAttr<FunctionType>")
            && !op.record.text("extraClassDeclaration").contains("verifyBody");
    let entry = match class {
        "SymbolOpInterface" => return add(&mut op.traits, "Symbol"),
        // Which regions are graphs is up to C++, and a graph accepts more.
        "RegionKindInterface" => return add(&mut op.traits, "GraphRegions"),
        "FunctionOpInterface" if has_plain_signature => "Function".into(),
        "BranchOpInterface" if has_list_each && !lists.is_empty() => format!("Branch<{}>", lists.join(", ")),
        "OffsetSizeAndStrideOpInterface"
            if ["offsets", "sizes", "strides"]
                .iter()
                .all(|list| op.field(list).and(op.field(&format!("static_{list}"))).is_some()) =>
        {
            "OffsetSizeAndStride".into()
        }
        _ => renamed(INTERFACES, class).into(),
    };
    add(&mut op.interfaces, entry);
}

/// Says what a trait with a predicate requires. `None` if only C++ can.
fn relation(op: &mut OpDraft, record: Record) -> Option<()> {
    if let Some(kind) = MATCHES.iter().find(|kind| record.is(kind)) {
        let subjects = record.texts("values").map(|subject| op.field(subject).map(|_| name(subject)));
        let entry = format!("{kind}<{}>", subjects.collect::<Option<Vec<_>>>()?.join(", "));
        add(&mut op.traits, entry);
        return Some(());
    }
    let test = normalize(record.record("predicate").filter(|_| record.is("TypesMatchWith"))?.text("predExpr"));
    let source =
        op.field(record.text("lhs")).filter(|_| test.contains("std::equal_to<>()") || test.contains("equal("))?;
    let term = Constraint::word(known::transformer(&normalize(record.text("transformer")), &source.name)?);
    let target =
        op.fields.iter_mut().find(|field| field.name == record.text("rhs") && field.role != Role::Attribute)?;
    // Only a bare expression gives each member of a variadic group its own type.
    target.constraint =
        if target.quantifier == "Variadic" { term } else { Constraint::all([target.constraint.clone(), term]) };
    Some(())
}

/// Drops what other entries imply or overrule, and bundles the rest.
fn tidy(op: &mut OpDraft) {
    let has = |list: &[String], wanted: &str| list.iter().any(|entry| entry == wanted);
    if !op.effects.is_empty() || has(&op.traits, "RecursiveMemoryEffects") {
        op.traits.retain(|entry| entry != "NoMemoryEffect");
    }
    let is_implied = |interface: &str| match interface {
        "MemoryEffects" => has(&op.traits, "NoMemoryEffect"),
        "ConditionallySpeculatable" => {
            has(&op.traits, "AlwaysSpeculatable") || has(&op.traits, "RecursivelySpeculatable")
        }
        "RegionBranchTerminatorOpInterface" => has(&op.traits, "ReturnLike"),
        _ => false,
    };
    op.interfaces.retain(|interface| !is_implied(interface));
    // Where C++ computes the effects, those that are declared may be only some of them.
    if has(&op.interfaces, "MemoryEffects") {
        op.effects.clear();
    }
    for (parts, whole) in BUNDLES {
        if parts.iter().all(|part| has(&op.traits, part)) {
            op.traits.retain(|entry| !parts.contains(&entry.as_str()));
            op.traits.insert(0, whole.to_string());
        }
    }
}
