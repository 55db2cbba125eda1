//! Interface models that follow from a definition, with no native code.

use std::ops::Range;

use terrace_interfaces::{
    ArgAndResultAttrs, Branch, Call, Callable, Callee, Cast, CopyLike, DerivedAttribute, DestinationStyle, Effect,
    EffectKind, Fold, Folded, Function, InferType, LoopLike, MemoryEffects, OffsetSizeAndStride, ParallelCombining,
    RegionTerminator, SelectLike, ShapedDim, Slice, ViewLike,
};
use terrace_ir::{
    Attribute, Diagnostic, FunctionType, Group, Ir, List, Model, Models, Name, Op, OpState, Rewriter, SymbolUser, Type,
    Value, list,
};
use terrace_irdl_syntax::{Expr, ExprKind, Text};
use terrace_text::{AsmNames, Namer};

use crate::constraint::{Datum, Slots, Term};
use crate::control_flow::{DeclaredLoop, DeclaredReference};
use crate::inference::{Plan, extend_with_group, group_datum};
use crate::load::{Compiler, Role, Signature, Slot};

/// `ConstantLike<property>`.
pub(crate) struct ConstantProperty(pub usize);

impl Fold for ConstantProperty {
    fn fold(&self, ir: &Ir, op: Op, _: &[Option<Attribute>]) -> Option<List<Folded>> {
        // A number of another type than the result's does not say what the result is.
        let is_misfit = |value: Attribute| {
            (value.as_int().is_some() || value.as_float().is_some()) && value.ty() != Some(op.result(ir, 0).ty(ir))
        };
        op.property_or_default(ir, self.0).filter(|&value| !is_misfit(value)).map(|value| list![value.into()])
    }
}

/// `irdl.ResultNames`.
pub(crate) struct ResultNames(pub &'static [Text]);

impl AsmNames for ResultNames {
    fn name_results(&self, ir: &Ir, op: Op, namer: &mut Namer) {
        for (group, name) in self.0.iter().enumerate() {
            op.result_range(ir, group).take(1).for_each(|first| namer.value(op.result(ir, first), &name.text));
        }
    }
}

/// Result types that the constraints fix.
pub(crate) struct DeclaredTypes {
    signature: &'static Signature,
    plan: Plan,
    inputs: Vec<usize>,
}

impl DeclaredTypes {
    pub fn new(signature: &'static Signature) -> Option<Self> {
        signature.results().next()?;
        let mut known: Vec<bool> =
            signature.slots.iter().map(|slot| matches!(slot.role, Role::Operand(_) | Role::Property(_))).collect();
        let plan = Plan::new(&signature.rules, &mut known, signature.results());
        signature.results().all(|slot| known[slot]).then(|| Self { signature, inputs: plan.inputs(), plan })
    }
}

impl InferType for DeclaredTypes {
    fn infer(&self, ir: &Ir, state: &OpState) -> Result<List<Type>, String> {
        let sizes = state.def().operand_segments_slot().and_then(|slot| state.properties()[slot]?.as_i32_array());
        let mut slots = Slots::from_elem(None, self.signature.slots.len());
        for &input in &self.inputs {
            let slot = &self.signature.slots[input];
            slots[input] = match slot.role {
                Role::Property(number) => state.properties()[number].or(slot.default).map(Datum::from),
                Role::Operand(group) => {
                    let operands =
                        &state.operands()[Group::range(state.def().operands(), group, state.operands().len(), sizes)];
                    group_datum(slot.arity, &operands.iter().map(|operand| operand.ty(ir)).collect::<List<_>>())
                }
                Role::Result(_) | Role::Variable => None,
            };
        }
        self.plan.run(&mut slots);
        let mut types = List::new();
        for slot in self.signature.results() {
            let unknown =
                || format!("the type of '{}' does not follow from these operands", self.signature.slots[slot].name());
            extend_with_group(&mut types, slots[slot], 1).ok_or_else(unknown)?;
        }
        Ok(types)
    }

    /// The constraints have been checked, and they allow what they allow.
    fn verify(&self, _: &Ir, _: Op) -> Result<(), Diagnostic> {
        Ok(())
    }
}

/// `irdl.Effects`: each effect, with the group that it is on.
pub(crate) struct DeclaredEffects(Vec<(Effect, Option<Role>)>);

impl MemoryEffects for DeclaredEffects {
    fn effects(&self, ir: &Ir, op: Op) -> List<Effect> {
        let mut effects = List::new();
        for &(mut effect, role) in &self.0 {
            let values = match role {
                Some(Role::Operand(group)) => op.operand_group(ir, group),
                Some(Role::Result(group)) => op.result_group(ir, group),
                _ => {
                    effects.push(effect);
                    continue;
                }
            };
            for value in values {
                effect = effect.with_value(value);
                effects.push(effect);
            }
        }
        effects
    }
}

/// The model whose default methods all fit.
struct Conventional;
impl Cast for Conventional {}
impl ViewLike for Conventional {}
impl ShapedDim for Conventional {}
impl SelectLike for Conventional {}
impl ArgAndResultAttrs for Conventional {}
impl RegionTerminator for Conventional {}
impl LoopLike for Conventional {}

/// The slot of the signature.
struct DeclaredFunction(usize);
impl ArgAndResultAttrs for DeclaredFunction {}
impl Function for DeclaredFunction {}

impl Callable for DeclaredFunction {
    fn signature(&self, ir: &Ir, op: Op) -> FunctionType {
        op.property(ir, self.0)
            .and_then(|ty| ty.as_type()?.as_function())
            .unwrap_or_else(|| FunctionType::new(&[], &[]))
    }
}

struct DeclaredCall {
    callee: Role,
    arguments: usize,
}

impl Call for DeclaredCall {
    fn callee(&self, ir: &Ir, op: Op) -> Callee {
        match self.callee {
            Role::Operand(group) if let Some(&function) = op.operand_group(ir, group).first() => {
                Callee::Value(function)
            }
            Role::Property(slot) if let Some(symbol) = op.property(ir, slot) => Callee::Symbol(symbol),
            _ => Callee::Symbol(Attribute::unit()),
        }
    }

    fn argument_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        op.operand_range(ir, self.arguments)
    }
}

/// Operand groups, in the order that the interface takes them.
struct Groups(Vec<usize>);

impl Branch for Groups {
    fn forwarded_range(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize> {
        self.0.get(successor).map_or(0..0, |&group| op.operand_range(ir, group))
    }

    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, successor: usize, values: &[Value]) {
        rw.set_operand_group(op, self.0[successor], values);
    }
}

impl DestinationStyle for Groups {
    fn init_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        op.operand_range(ir, self.0[0])
    }
}

impl ParallelCombining for Groups {
    fn updated_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        op.operand_range(ir, self.0[0])
    }
}

/// `DerivedAttribute<name, expression, …>`, with what the slots of the expressions stand for.
struct Derived {
    slots: Vec<Slot>,
    attributes: Vec<(Name, Term)>,
}

impl DerivedAttribute for Derived {
    fn derived_attributes(&self, ir: &Ir, op: Op) -> List<(Name, Attribute)> {
        let slots: Slots = self.slots.iter().map(|slot| slot.read(ir, op)).collect();
        self.attributes
            .iter()
            .filter_map(|(name, term)| Some((*name, term.evaluate(&slots)?.to_attribute()?)))
            .collect()
    }
}

impl CopyLike for Groups {
    fn copy_source(&self, ir: &Ir, op: Op) -> Value {
        op.operand(ir, op.operand_range(ir, self.0[0]).start)
    }

    fn copy_target(&self, ir: &Ir, op: Op) -> Value {
        op.operand(ir, op.operand_range(ir, self.0[1]).start)
    }

    fn has_source_and_target(&self, ir: &Ir, op: Op) -> bool {
        self.0.iter().all(|&group| !op.operand_range(ir, group).is_empty())
    }
}

/// The operand group and the property of the offsets, the sizes and the strides.
struct IndexLists([(usize, usize); 3]);

impl OffsetSizeAndStride for IndexLists {
    fn slice(&self, ir: &Ir, op: Op) -> Slice {
        let [offsets, sizes, strides] = self.0.map(|(group, slot)| {
            Folded::merge(
                op.property(ir, slot).and_then(Attribute::as_i64_array).unwrap_or_default(),
                &op.operand_group(ir, group),
            )
        });
        Slice::new(offsets, sizes, strides)
    }
}

impl Compiler<'_> {
    /// Attaches the model that an entry of `irdl.Interfaces` describes, or else promises one.
    pub fn attach_interface(&self, listed: &'static Expr, models: &mut Models) -> Result<(), Diagnostic> {
        let name =
            listed.head().ok_or_else(|| self.scope.error(listed.position, "expected the name of an interface"))?;
        let named = |name: &str| Expr::name(name, listed.position);
        let groups = || {
            listed
                .children()
                .iter()
                .map(|group| self.operand_group(group))
                .collect::<Result<_, _>>()
                .map(Groups)
                .map(Box::new)
        };
        let model = match (name, listed.children()) {
            _ if let Some(native) = self.scope.natives.interfaces.get(name) => self.build_listed(native, listed)?,
            ("LoopLike", [_, _, _] | [_, _, _, _]) => DeclaredLoop::attach(groups()?.0, models),
            ("ParallelCombining", [_]) => Model::owned::<dyn ParallelCombining>(groups()?),
            ("DerivedAttribute", [_, ..]) => {
                Model::owned::<dyn DerivedAttribute>(Box::new(self.derived_attributes(listed)?))
            }
            ("SymbolUser", [reference]) => {
                Model::owned::<dyn SymbolUser>(Box::new(DeclaredReference(self.property(reference)?)))
            }
            ("Cast", []) => Model::new::<dyn Cast>(&Conventional),
            ("ViewLike", []) => Model::new::<dyn ViewLike>(&Conventional),
            ("ShapedDim", []) => Model::new::<dyn ShapedDim>(&Conventional),
            ("SelectLike", []) => Model::new::<dyn SelectLike>(&Conventional),
            ("ArgAndResultAttrs", []) => Model::new::<dyn ArgAndResultAttrs>(&Conventional),
            ("LoopLike", []) => Model::new::<dyn LoopLike>(&Conventional),
            ("RegionTerminator", []) => Model::new::<dyn RegionTerminator>(&Conventional),
            ("Function", []) => {
                Model::owned::<dyn Function>(Box::new(DeclaredFunction(self.property(&named("function_type"))?)))
            }
            ("Call", [callee, arguments]) => {
                let callee = self.signature.slots[self.slot(callee)?].role;
                if let Role::Property(slot) = callee {
                    models.attach(&Model::owned::<dyn SymbolUser>(Box::new(DeclaredReference(slot))));
                }
                Model::owned::<dyn Call>(Box::new(DeclaredCall { callee, arguments: self.operand_group(arguments)? }))
            }
            ("Branch", given @ [_, ..]) if given.len() == self.definition.successors.len() => {
                Model::owned::<dyn Branch>(groups()?)
            }
            ("DestinationStyle", [_]) => Model::owned::<dyn DestinationStyle>(groups()?),
            ("CopyLike", [_, _]) => Model::owned::<dyn CopyLike>(groups()?),
            ("OffsetSizeAndStride", []) => {
                let list = |name| {
                    Ok::<_, Diagnostic>((
                        self.operand_group(&named(name))?,
                        self.property(&named(&format!("static_{name}")))?,
                    ))
                };
                Model::owned::<dyn OffsetSizeAndStride>(Box::new(IndexLists([
                    list("offsets")?,
                    list("sizes")?,
                    list("strides")?,
                ])))
            }
            (_, []) => {
                self.scope.promise(name, models);
                return Ok(());
            }
            _ => {
                return Err(self
                    .scope
                    .error(listed.position, format!("the interface '{name}' does not take these arguments")));
            }
        };
        models.attach(&model);
        Ok(())
    }

    fn derived_attributes(&self, listed: &'static Expr) -> Result<Derived, Diagnostic> {
        let attribute = |pair: &'static [Expr]| match pair {
            [name, expression] if let Some(name) = name.as_word() => Ok((Name::new(name), self.term(expression)?)),
            _ => Err(self.scope.error(pair[0].position, "expected a name, and then an expression")),
        };
        Ok(Derived {
            slots: self.signature.slots.clone(),
            attributes: listed.children().chunks(2).map(attribute).collect::<Result<_, _>>()?,
        })
    }

    pub fn effects(&self) -> Result<DeclaredEffects, Diagnostic> {
        self.definition.effects.iter().map(|listed| self.effect(listed)).collect::<Result<_, _>>().map(DeclaredEffects)
    }

    fn effect(&self, listed: &Expr) -> Result<(Effect, Option<Role>), Diagnostic> {
        let kind = match listed.head() {
            Some("Allocate") => EffectKind::Allocate,
            Some("Free") => EffectKind::Free,
            Some("Read") => EffectKind::Read,
            Some("Write") => EffectKind::Write,
            _ => return Err(self.scope.error(listed.position, "expected Allocate, Free, Read or Write")),
        };
        let (mut effect, mut role) = (Effect::new(kind, None), None);
        for (position, argument) in listed.children().iter().enumerate() {
            match (&argument.kind, argument.as_word()) {
                (_, Some("Any")) if position == 0 => {}
                _ if position == 0 => role = Some(self.signature.slots[self.slot(argument)?].role),
                (&ExprKind::Int(stage), _) if let Ok(stage) = stage.try_into() => effect = effect.with_stage(stage),
                (_, Some(resource)) if position == 1 => effect = effect.with_resource(Some(Name::new(resource))),
                _ => return Err(self.scope.error(argument.position, "expected a resource, or a stage from 0 to 255")),
            }
        }
        Ok((effect, role))
    }
}
