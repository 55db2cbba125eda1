//! How types are converted, and how a value gets from the old types to the new ones and back.

use terrace_ir::{FunctionType, Ir, List, Op, Rewriter, Type, Value};

type Rule = dyn Fn(Type, &TypeConverter) -> Option<Vec<Type>> + Send + Sync;
type Materialization = dyn Fn(&mut Rewriter, &[Value], &[Type]) -> Option<Vec<Value>> + Send + Sync;

/// Which way a cast goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    ToSource,
    ToTarget,
}

/// Maps each type to any number of types. One that no rule knows stays as it is. Later rules are asked first.
#[derive(Default)]
pub struct TypeConverter {
    rules: Vec<Box<Rule>>,
    materializations: Vec<(Direction, Box<Materialization>)>,
}

impl TypeConverter {
    /// A converter under which every type is legal.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule that gives one type for another, or `None` for a type that it does not know.
    pub fn add(&mut self, rule: impl Fn(Type) -> Option<Type> + Send + Sync + 'static) -> &mut Self {
        self.add_expansion(move |ty, _| Some(vec![rule(ty)?]))
    }

    /// Adds a rule that gives any number of types. It can ask the converter about the parts of a type.
    pub fn add_expansion(
        &mut self,
        rule: impl Fn(Type, &Self) -> Option<Vec<Type>> + Send + Sync + 'static,
    ) -> &mut Self {
        self.rules.push(Box::new(rule));
        self
    }

    /// Adds a way to build, from converted values, one of the original type for a user that was not converted.
    pub fn add_source_materialization(
        &mut self,
        build: impl Fn(&mut Rewriter, &[Value], Type) -> Option<Value> + Send + Sync + 'static,
    ) -> &mut Self {
        let build = move |rw: &mut Rewriter, inputs: &[Value], types: &[Type]| Some(vec![build(rw, inputs, types[0])?]);
        self.materializations.push((Direction::ToSource, Box::new(build)));
        self
    }

    /// Adds a way to build values of the converted types from one that was not converted.
    pub fn add_target_materialization(
        &mut self,
        build: impl Fn(&mut Rewriter, Value, &[Type]) -> Option<Vec<Value>> + Send + Sync + 'static,
    ) -> &mut Self {
        let build = move |rw: &mut Rewriter, inputs: &[Value], types: &[Type]| build(rw, inputs[0], types);
        self.materializations.push((Direction::ToTarget, Box::new(build)));
        self
    }

    /// The types that stand for `ty`.
    pub fn convert(&self, ty: Type) -> List<Type> {
        self.rules.iter().rev().find_map(|rule| rule(ty, self)).map_or_else(|| List::from_slice(&[ty]), List::from)
    }

    /// The types that stand for `types`, one after another.
    pub fn convert_all(&self, types: &[Type]) -> List<Type> {
        types.iter().flat_map(|&ty| self.convert(ty)).collect()
    }

    /// The signature with its inputs and results converted.
    pub fn convert_signature(&self, signature: FunctionType) -> FunctionType {
        FunctionType::new(&self.convert_all(signature.inputs()), &self.convert_all(signature.results()))
    }

    /// Whether `ty` stands for itself.
    pub fn is_legal(&self, ty: Type) -> bool {
        self.convert(ty)[..] == [ty]
    }

    /// Whether the types of all operands and results of `op` are legal.
    pub fn has_legal_types(&self, ir: &Ir, op: Op) -> bool {
        op.iter_operands(ir).chain(op.iter_results(ir)).all(|value| self.is_legal(value.ty(ir)))
    }

    /// Builds values of `types` from `inputs`, if some materialization can.
    pub(super) fn materialize(
        &self,
        rw: &mut Rewriter,
        direction: Direction,
        inputs: &[Value],
        types: &[Type],
    ) -> Option<Vec<Value>> {
        self.materializations.iter().rev().filter(|entry| entry.0 == direction).find_map(|(_, build)| {
            rw.attempt(|rw| build(rw, inputs, types).filter(|values| have_types(rw, values, types)))
        })
    }
}

pub(super) fn have_types(ir: &Ir, values: &[Value], types: &[Type]) -> bool {
    values.iter().map(|value| value.ty(ir)).eq(types.iter().copied())
}
