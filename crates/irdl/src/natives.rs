//! The Rust code that a definition refers to by name.

use rustc_hash::FxHashMap;
use terrace_interfaces::{AttributeConverter, Fold, FoldInPlace, Folded, Inheritance, IntoFolded};
use terrace_ir::{
    Attribute, Diagnostic, Interface, Invariant, Ir, List, Model, Op, PatternRoot, Rewriter, Rewritten, TypedOp, Verify,
};
use terrace_text::OpSyntax;

use crate::constraint::{Function, Predicate};
use crate::{CustomArguments, Datum, Directive, ParameterDirective, ParameterSyntax};

pub(crate) type ParameterVerifier = &'static (dyn Fn(&[Attribute]) -> Result<(), String> + Send + Sync);

/// An argument of a trait or an interface that was defined in Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ListedArgument {
    /// The operand group with this number.
    Operands(usize),
    /// The result group with this number.
    Results(usize),
    /// The region group with this number.
    Regions(usize),
    /// The property in this slot.
    Property(usize),
    /// A number, a string, a list or a type.
    Value(Datum),
}

type Build<T> = dyn Fn(&[ListedArgument]) -> Result<T, String> + Send + Sync;

/// A trait or an interface that definitions can list.
pub(crate) struct Listed<T> {
    pub requires: Vec<String>,
    pub build: Box<Build<T>>,
}

impl<T> Listed<T> {
    fn new(requires: &[&str], build: impl Fn(&[ListedArgument]) -> Result<T, String> + Send + Sync + 'static) -> Self {
        Self { requires: requires.iter().map(|&name| name.into()).collect(), build: Box::new(build) }
    }
}

/// The hooks and interface models that a dialect is loaded with. What is put here lives as long as the process.
#[derive(Default)]
pub struct Natives {
    pub(crate) verifiers: FxHashMap<String, Model>,
    pub(crate) syntaxes: FxHashMap<String, Model>,
    pub(crate) directives: FxHashMap<String, &'static dyn Directive>,
    pub(crate) parameter_verifiers: FxHashMap<String, ParameterVerifier>,
    pub(crate) parameter_syntaxes: FxHashMap<String, &'static dyn ParameterSyntax>,
    pub(crate) parameter_directives: FxHashMap<String, &'static dyn ParameterDirective>,
    pub(crate) predicates: FxHashMap<String, Predicate>,
    pub(crate) functions: FxHashMap<String, Function>,
    pub(crate) converters: FxHashMap<String, AttributeConverter>,
    pub(crate) traits: FxHashMap<String, Listed<Option<Box<dyn Invariant>>>>,
    pub(crate) interfaces: FxHashMap<String, Listed<Model>>,
    pub(crate) models: FxHashMap<String, Vec<Model>>,
}

impl Natives {
    /// No hooks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Binds `irdl.Verifier name` of ops. The function takes a typed op, or any [`Op`].
    pub fn verifier<T: PatternRoot>(&mut self, name: &str, verify: fn(T, &Ir) -> Result<(), Diagnostic>) {
        struct Hook<T>(fn(T, &Ir) -> Result<(), Diagnostic>);
        impl<T: PatternRoot> Verify for Hook<T> {
            fn verify(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
                self.0(T::from_root(op), ir)
            }
        }
        self.add_verifier(name, Box::new(Hook(verify)));
    }

    fn add_verifier(&mut self, name: &str, verifier: Box<dyn Verify>) {
        self.verifiers.insert(name.into(), Model::owned(verifier));
    }

    /// Binds `irdl.Syntax name` of ops.
    pub fn syntax(&mut self, name: &str, syntax: &'static dyn OpSyntax) {
        self.syntaxes.insert(name.into(), Model::new(syntax));
    }

    /// Binds `custom<name>(…)` in the formats of ops.
    pub fn directive(&mut self, name: &str, directive: &'static dyn Directive) {
        self.directives.insert(name.into(), directive);
    }

    /// Binds `irdl.Verifier name` of types and attributes.
    pub fn parameter_verifier(
        &mut self,
        name: &str,
        verify: impl Fn(&[Attribute]) -> Result<(), String> + Send + Sync + 'static,
    ) {
        self.parameter_verifiers.insert(name.into(), Box::leak(Box::new(verify)));
    }

    /// Binds `irdl.Syntax name` of types and attributes.
    pub fn parameter_syntax(&mut self, name: &str, syntax: &'static dyn ParameterSyntax) {
        self.parameter_syntaxes.insert(name.into(), syntax);
    }

    /// Binds `custom<name>(…)` in the formats of types and attributes.
    pub fn parameter_directive(&mut self, name: &str, directive: &'static dyn ParameterDirective) {
        self.parameter_directives.insert(name.into(), directive);
    }

    /// Defines the constraint `name` or `name<arguments>`. The test gets what is constrained, and the arguments' values.
    pub fn predicate(&mut self, name: &str, test: impl Fn(Datum, &[Datum]) -> bool + Send + Sync + 'static) {
        self.custom_constraint(name, move |subject, arguments| {
            let values: Option<List<Datum>> =
                (0..arguments.count()).map(|position| arguments.value(position)).collect();
            values.is_some_and(|values| test(subject, &values))
        });
    }

    /// Defines the constraint `custom<name>(arguments)`, whose arguments may be values or constraints.
    pub fn custom_constraint(
        &mut self,
        name: &str,
        test: impl Fn(Datum, &mut CustomArguments) -> bool + Send + Sync + 'static,
    ) {
        self.predicates.insert(name.into(), Box::leak(Box::new(test)));
    }

    /// Defines the function `name(arguments)`. It gives `None` for arguments that it does not take.
    pub fn function(&mut self, name: &str, function: impl Fn(&[Datum]) -> Option<Datum> + Send + Sync + 'static) {
        self.functions.insert(name.into(), Box::leak(Box::new(function)));
    }

    /// Binds `convert name` of `irdl.Discardable`.
    pub fn attribute_converter(
        &mut self,
        name: &str,
        convert: impl Fn(&Ir, &Inheritance) -> Option<Attribute> + Send + Sync + 'static,
    ) {
        self.converters.insert(name.into(), std::sync::Arc::new(convert));
    }

    /// Defines a trait that only marks ops, for [`OpDef::has_trait_named`](terrace_ir::OpDef::has_trait_named).
    pub fn marker_trait(&mut self, name: &str) {
        self.traits.insert(name.into(), Listed::new(&[], |_| Ok(None)));
    }

    /// Defines a trait of ops. `build` is given its arguments, and returns the check that each op must pass.
    /// An op that lists it must also have the traits and interfaces that it `requires`.
    pub fn define_trait(
        &mut self,
        name: &str,
        requires: &[&str],
        build: impl Fn(&[ListedArgument]) -> Result<Box<dyn Invariant>, String> + Send + Sync + 'static,
    ) {
        self.traits.insert(name.into(), Listed::new(requires, move |arguments| build(arguments).map(Some)));
    }

    /// Lets `irdl.Interfaces (name<arguments>)` give an op a model, which `build` makes from the arguments.
    /// The op must also have the traits and interfaces that it `requires`.
    pub fn define_interface(
        &mut self,
        name: &str,
        requires: &[&str],
        build: impl Fn(&[ListedArgument]) -> Result<Model, String> + Send + Sync + 'static,
    ) {
        self.interfaces.insert(name.into(), Listed::new(requires, build));
    }

    /// Gives `subject` a model: `geo.midpoint` is an op, `!geo.point` a type, `#geo.at` an attribute, `geo` the dialect.
    #[inline(never)]
    pub fn model<I: Interface + ?Sized>(&mut self, subject: &str, model: &'static I) {
        self.add_model(subject, Model::new(model));
    }

    /// Like [`Natives::model`], for a model whose interface is known only at run time.
    pub fn add_model(&mut self, subject: &str, model: Model) {
        self.models.entry(subject.into()).or_default().push(model);
    }

    /// [`Natives::add_model`] for several subjects.
    pub fn add_models<'a>(&mut self, models: impl IntoIterator<Item = (&'a str, Model)>) {
        models.into_iter().for_each(|(subject, model)| self.add_model(subject, model));
    }

    /// Makes a function the [`Fold`] model of the op that it takes.
    pub fn fold<T: TypedOp, R: IntoFolded + 'static>(&mut self, fold: fn(T, &Ir, &[Option<Attribute>]) -> Option<R>) {
        self.fold_for(T::NAME, fold);
    }

    /// Makes a function of a typed op, or of any [`Op`], the [`Fold`] model of the op called `name`.
    pub fn fold_for<T: PatternRoot, R: IntoFolded + 'static>(
        &mut self,
        name: &str,
        fold: fn(T, &Ir, &[Option<Attribute>]) -> Option<R>,
    ) {
        struct Hook<T, R>(fn(T, &Ir, &[Option<Attribute>]) -> Option<R>);
        impl<T: PatternRoot, R: IntoFolded> Fold for Hook<T, R> {
            fn fold(&self, ir: &Ir, op: Op, constants: &[Option<Attribute>]) -> Option<List<Folded>> {
                self.0(T::from_root(op), ir, constants).map(R::into_folded)
            }
        }
        self.model::<dyn Fold>(name, Box::leak(Box::new(Hook(fold))));
    }

    /// Makes a function the [`FoldInPlace`] model of the op that it takes.
    pub fn fold_in_place<T: TypedOp>(&mut self, fold: fn(T, &mut Rewriter) -> Option<Rewritten>) {
        self.fold_in_place_for(T::NAME, fold);
    }

    /// Makes a function of a typed op, or of any [`Op`], the [`FoldInPlace`] model of the op called `name`.
    pub fn fold_in_place_for<T: PatternRoot>(&mut self, name: &str, fold: fn(T, &mut Rewriter) -> Option<Rewritten>) {
        struct Hook<T>(fn(T, &mut Rewriter) -> Option<Rewritten>);
        impl<T: PatternRoot> FoldInPlace for Hook<T> {
            fn fold_in_place(&self, rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
                self.0(T::from_root(op), rw)
            }
        }
        self.model::<dyn FoldInPlace>(name, Box::leak(Box::new(Hook(fold))));
    }
}
