//! `linalg.generic`, and the common ops that are one.

use terrace_dialects_linalg::linalg;
use terrace_interfaces::IteratorType;
use terrace_ir::{AffineExpr, AffineMap, Attribute, Op, Type, Value};

use super::{Builder, Scalar, Tensor};
use crate::types::lowered;

/// The expressions for some loops.
pub(crate) fn loop_dims(loops: impl IntoIterator<Item = usize>) -> Vec<AffineExpr> {
    loops.into_iter().map(|position| AffineExpr::dim(position as u32)).collect()
}

/// From an element of each input and of each output to a new one for each output.
type Body<'a, 'f> = &'f dyn Fn(&[Scalar<'a>], &[Scalar<'a>]) -> Vec<Scalar<'a>>;

/// A `linalg.generic` that is being described. The loops that no output runs along are reductions.
pub(crate) struct Nest<'a> {
    builder: Builder<'a>,
    loops: usize,
    inputs: Vec<(Tensor<'a>, AffineMap)>,
    outputs: Vec<(Tensor<'a>, AffineMap)>,
}

impl<'a> Nest<'a> {
    pub fn new(builder: Builder<'a>, loops: usize) -> Self {
        Self { builder, loops, inputs: Vec::new(), outputs: Vec::new() }
    }

    /// One with a loop for each dimension of `shape`, and a fresh output of that shape for each of `elements`.
    pub fn over(builder: Builder<'a>, shape: &[i64], elements: &[Type]) -> Self {
        let outputs: Vec<_> = elements.iter().map(|&element| builder.empty(shape, element)).collect();
        Self::new(builder, shape.len()).outputs(&outputs, &loop_dims(0..shape.len()))
    }

    pub fn input(self, tensor: Tensor<'a>, indices: &[AffineExpr]) -> Self {
        self.inputs(&[tensor], indices)
    }

    pub fn inputs(mut self, tensors: &[Tensor<'a>], indices: &[AffineExpr]) -> Self {
        let map = AffineMap::new(self.loops as u32, 0, indices);
        self.inputs.extend(tensors.iter().map(|&tensor| (tensor, map)));
        self
    }

    /// An input whose dimensions run along `loops` of an output of shape `shape`, or are repeated if their size is 1.
    pub fn broadcast_input(self, tensor: Tensor<'a>, loops: &[usize], shape: &[i64]) -> Self {
        let index = |(&position, &size): (&usize, &i64)| match size == shape[position] {
            true => AffineExpr::dim(position as u32),
            false => AffineExpr::constant(0),
        };
        self.input(tensor, &loops.iter().zip(tensor.shape).map(index).collect::<Vec<_>>())
    }

    pub fn outputs(mut self, tensors: &[Tensor<'a>], indices: &[AffineExpr]) -> Self {
        let map = AffineMap::new(self.loops as u32, 0, indices);
        self.outputs.extend(tensors.iter().map(|&tensor| (tensor, map)));
        self
    }

    /// Creates the op, and gives its results.
    pub fn build(self, body: Body<'a, '_>) -> Vec<Tensor<'a>> {
        let builder = self.builder;
        let operands = || self.inputs.iter().chain(&self.outputs);
        let values: Vec<Value> = operands().map(|(tensor, _)| tensor.value).collect();
        let maps: Vec<AffineMap> = operands().map(|&(_, map)| map).collect();
        let types: Vec<Type> = operands().map(|(tensor, _)| lowered(tensor.element)).collect();
        let iterator = |position| match self.outputs[0].1.uses_dim(position as u32) {
            true => IteratorType::Parallel,
            false => IteratorType::Reduction,
        };
        let iterators: Vec<IteratorType> = (0..self.loops).map(iterator).collect();
        let (inputs, outputs) = values.split_at(self.inputs.len());
        let op: Op = builder.with(|rw| linalg::Generic::without_body(rw, inputs, outputs, &maps, &iterators)).into();
        builder.fill_region(op, 0, &types, &mut |arguments| {
            let elements =
                arguments.iter().zip(operands()).map(|(&value, (tensor, _))| builder.scalar(value, tensor.element));
            let elements: Vec<Scalar> = elements.collect();
            let (inputs, outputs) = elements.split_at(inputs.len());
            let yielded: Vec<Value> = body(inputs, outputs).iter().map(|element| element.value).collect();
            builder.with(|rw| linalg::Yield::create(rw, &yielded));
        });
        let results = builder.with(|rw| op.results(rw));
        self.outputs.iter().zip(results).map(|((tensor, _), value)| tensor.with_value(value)).collect()
    }

    /// Creates an op with one output that is a function of the inputs.
    pub fn compute(self, body: &dyn Fn(&[Scalar<'a>]) -> Scalar<'a>) -> Tensor<'a> {
        self.build(&|inputs, _| vec![body(inputs)])[0]
    }
}

impl<'a> Builder<'a> {
    /// In the body of a nest, the counter of a loop.
    pub fn counter(self, position: usize) -> Scalar<'a> {
        let dim = [("dim", Attribute::i64(position as i64))];
        self.scalar(self.create("linalg.index", &[], Type::index(), &dim), Type::index())
    }

    /// The tensor whose elements are `function` of their indices.
    pub fn generate(self, shape: &[i64], element: Type, function: &dyn Fn(&[Scalar<'a>]) -> Scalar<'a>) -> Tensor<'a> {
        Nest::over(self, shape, &[element])
            .compute(&|_| function(&(0..shape.len()).map(|dim| self.counter(dim)).collect::<Vec<_>>()))
    }

    /// Applies `function` to the elements of `tensors`, which have one shape.
    pub fn map(
        self,
        tensors: &[Tensor<'a>],
        element: Type,
        function: &dyn Fn(&[Scalar<'a>]) -> Scalar<'a>,
    ) -> Tensor<'a> {
        Nest::over(self, tensors[0].shape, &[element])
            .inputs(tensors, &loop_dims(0..tensors[0].rank()))
            .compute(function)
    }
}

impl<'a> Tensor<'a> {
    pub fn map(self, element: Type, function: &dyn Fn(Scalar<'a>) -> Scalar<'a>) -> Self {
        self.builder.map(&[self], element, &|elements| function(elements[0]))
    }

    pub fn convert(self, element: Type) -> Self {
        if element == self.element { self } else { self.map(element, &|number| number.convert(element)) }
    }

    /// The tensor of shape `shape` whose elements are read at `indices`.
    pub fn rearrange(self, shape: &[i64], indices: &[AffineExpr]) -> Self {
        if shape == self.shape && indices == loop_dims(0..self.rank()) {
            return self;
        }
        Nest::over(self.builder, shape, &[self.element]).input(self, indices).compute(&|elements| elements[0])
    }

    /// Dimension `i` of the result is dimension `permutation[i]` of this.
    pub fn transpose(self, permutation: &[usize]) -> Self {
        let mut loops = vec![0; self.rank()];
        permutation.iter().enumerate().for_each(|(position, &dim)| loops[dim] = position);
        self.rearrange(&crate::source::pick(self.shape, permutation), &loop_dims(loops))
    }

    pub fn reverse(self, dims: &[usize]) -> Self {
        let mut indices = loop_dims(0..self.rank());
        for &dim in dims.iter().filter(|&&dim| self.shape[dim] > 1) {
            indices[dim] = -indices[dim] + (self.shape[dim] - 1);
        }
        self.rearrange(self.shape, &indices)
    }
}
