//! Regions on tensors of rank 0, such as reducers and comparators, as scalar code.

use std::collections::{HashMap, HashSet};

use terrace_ir::{Block, Mapping, Op, Type, Value};

use crate::build::{Builder, Scalar, Tensor};
use crate::functions;
use crate::source::Source;

/// The block of a region, which mostly takes and returns single elements.
#[derive(Clone, Copy)]
pub(crate) struct Computation<'a> {
    builder: Builder<'a>,
    pub block: Block,
}

/// What stands for the values of a block while it is copied.
struct Environment<'a> {
    builder: Builder<'a>,
    scalars: HashMap<Value, Scalar<'a>>,
    /// The copies of the ops that stay on tensors.
    copies: Mapping,
}

impl<'a> Computation<'a> {
    pub fn new(builder: Builder<'a>, block: Block) -> Self {
        Self { builder, block }
    }

    /// The element type of each argument.
    pub fn argument_types(self) -> Vec<Type> {
        self.builder.with(|rw| self.block.argument_types(rw)).into_iter().map(Type::element_or_self).collect()
    }

    /// The values that the block returns.
    pub fn returned(self) -> Vec<Value> {
        self.builder.with(|rw| self.block.last_op(rw).map(|end| end.operands(rw).to_vec())).unwrap_or_default()
    }

    /// Builds the code for `arguments`, which are first promoted to the types that the block takes.
    pub fn apply(self, arguments: &[Scalar<'a>]) -> Vec<Scalar<'a>> {
        self.evaluate(arguments, &self.returned())
    }

    /// Like [`Computation::apply`], but builds only what `wanted` depend on, and gives those.
    pub fn evaluate(self, arguments: &[Scalar<'a>], wanted: &[Value]) -> Vec<Scalar<'a>> {
        let parameters = self.builder.with(|rw| self.block.arguments(rw));
        let promoted = arguments.iter().zip(self.argument_types()).map(|(argument, ty)| argument.convert(ty));
        let scalars = parameters.into_iter().zip(promoted).collect();
        let mut environment = Environment { builder: self.builder, scalars, copies: Mapping::new() };
        self.needed_for(wanted).into_iter().for_each(|op| environment.add(op));
        wanted.iter().map(|&value| environment.scalar(value)).collect()
    }

    /// Moves the ops to the insertion point, where they are lowered later, for whole tensors as `arguments`.
    pub fn move_onto(self, arguments: &[Tensor<'a>]) -> Vec<Tensor<'a>> {
        for (parameter, argument) in self.builder.with(|rw| self.block.arguments(rw)).into_iter().zip(arguments) {
            let value = argument.viewed_as(self.builder.with(|rw| parameter.ty(rw)));
            self.builder.with(|rw| rw.replace_all_uses(parameter, value));
        }
        self.builder.with(|rw| {
            let point = rw.insertion_point().expect("a rule has an insertion point");
            self.block.ops_without_terminator(rw).collect::<Vec<_>>().into_iter().for_each(|op| rw.move_op(op, point));
        });
        self.returned().into_iter().map(|value| self.builder.tensor(value)).collect()
    }

    /// The ops that `wanted` depend on, and those that are there for their effects, in order.
    fn needed_for(self, wanted: &[Value]) -> Vec<Op> {
        self.builder.with(|rw| {
            let mut live: HashSet<Value> = wanted.iter().copied().collect();
            let mut needed = Vec::new();
            for op in self.block.ops_without_terminator(rw).rev() {
                if op.result_count(rw) == 0 || op.iter_results(rw).any(|result| live.contains(&result)) {
                    live.extend(op.walk(rw).flat_map(|inner| inner.operands(rw)));
                    needed.push(op);
                }
            }
            needed.reverse();
            needed
        })
    }
}

impl<'a> Environment<'a> {
    fn scalar(&self, value: Value) -> Scalar<'a> {
        self.scalars.get(&value).copied().unwrap_or_else(|| self.builder.tensor(self.copies.value(value)).only())
    }

    fn add(&mut self, op: Op) {
        let source = Source::new(self.builder, op);
        let (operands, results, is_single) = self.builder.with(|rw| {
            let is_single =
                op.iter_operands(rw).chain(op.iter_results(rw)).all(|it| it.ty(rw).element_count() == Some(1));
            (op.operands(rw), op.results(rw), is_single)
        });
        let scalars = || operands.iter().map(|&operand| self.scalar(operand)).collect::<Vec<_>>();
        let result = match source.name() {
            _ if !is_single => None,
            "stablehlo.reshape" | "stablehlo.broadcast_in_dim" | "stablehlo.broadcast" => Some(scalars()[0]),
            "stablehlo.constant" | "chlo.constant" => {
                let elements = source.attribute("value").and_then(|value| value.as_dense());
                elements.map(|elements| self.builder.element(elements.get(0), source.element()))
            }
            name => functions::find(name).map(|function| function.apply(&source, &scalars())),
        };
        match result {
            Some(result) => drop(self.scalars.insert(results[0], result)),
            None => self.copy(op),
        }
    }

    /// Copies an op that is no function of single elements, to be lowered later.
    fn copy(&mut self, op: Op) {
        let used: Vec<Value> = self.builder.with(|rw| op.walk(rw).flat_map(|inner| inner.operands(rw)).collect());
        for value in used {
            if let Some(scalar) = self.scalars.get(&value).filter(|_| self.copies.get(value).is_none()) {
                let ty = self.builder.with(|rw| value.ty(rw));
                let tensor = self.builder.tensor_of(ty.shape().unwrap_or_default(), &[*scalar]);
                self.copies.map(value, tensor.viewed_as(ty));
            }
        }
        self.builder.with(|rw| rw.clone_op(op, &mut self.copies));
    }
}
