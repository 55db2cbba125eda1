//! Loops and conditionals.

use terrace_dialects_core::{scf, tensor};
use terrace_interfaces::{Folded, LoopBounds};
use terrace_ir::{InsertionPoint, Op, Rewriter, Type, Value};

use super::tensor::window;
use super::{Builder, Scalar, Tensor};
use crate::source::{other_dimensions, pick};

/// What a loop or a conditional can pass on: handles, and lists and pairs of them.
pub(crate) trait Carried: Sized {
    fn list_values(&self, values: &mut Vec<Value>);

    /// The same handles on the next of `values`.
    fn rebind(&self, values: &mut dyn Iterator<Item = Value>) -> Self;

    fn values(&self) -> Vec<Value> {
        let mut values = Vec::new();
        self.list_values(&mut values);
        values
    }

    fn bound_to(&self, values: &[Value]) -> Self {
        self.rebind(&mut values.iter().copied())
    }
}

macro_rules! carried_handle {
    ($handle:ident) => {
        impl Carried for $handle<'_> {
            fn list_values(&self, values: &mut Vec<Value>) {
                values.push(self.value);
            }

            fn rebind(&self, values: &mut dyn Iterator<Item = Value>) -> Self {
                Self { value: values.next().expect("there is a value for each handle"), ..*self }
            }
        }
    };
}

carried_handle!(Scalar);
carried_handle!(Tensor);

impl<T: Carried> Carried for Vec<T> {
    fn list_values(&self, values: &mut Vec<Value>) {
        self.iter().for_each(|item| item.list_values(values));
    }

    fn rebind(&self, values: &mut dyn Iterator<Item = Value>) -> Self {
        self.iter().map(|item| item.rebind(values)).collect()
    }
}

impl<T: Carried, const N: usize> Carried for [T; N] {
    fn list_values(&self, values: &mut Vec<Value>) {
        self.iter().for_each(|item| item.list_values(values));
    }

    fn rebind(&self, values: &mut dyn Iterator<Item = Value>) -> Self {
        self.each_ref().map(|item| item.rebind(values))
    }
}

impl<A: Carried, B: Carried> Carried for (A, B) {
    fn list_values(&self, values: &mut Vec<Value>) {
        self.0.list_values(values);
        self.1.list_values(values);
    }

    fn rebind(&self, values: &mut dyn Iterator<Item = Value>) -> Self {
        (self.0.rebind(values), self.1.rebind(values))
    }
}

/// From the parts of the inputs and of the fresh outputs to the parts of the results.
pub(crate) type PartFunction<'a, 'f> = &'f dyn Fn(&[Tensor<'a>], Vec<Tensor<'a>>) -> Vec<Tensor<'a>>;

impl<'a> Builder<'a> {
    /// Runs `build` with another insertion point.
    fn at(self, point: InsertionPoint, build: &mut dyn FnMut()) {
        let outside = self.with(|rw| rw.insertion_point());
        self.with(|rw| rw.set_insertion_point(point));
        build();
        self.with(|rw| rw.set_insertion_point(outside));
    }

    /// Gives a region of `op` a block that takes `types`, and runs `fill` in it.
    pub fn fill_region(self, op: Op, region: usize, types: &[Type], fill: &mut dyn FnMut(&[Value])) {
        let block = self.with(|rw| rw.append_block(op.region(rw, region), types));
        let arguments = self.with(|rw| block.arguments(rw));
        self.at(InsertionPoint::End(block), &mut || fill(&arguments));
    }

    fn yield_values(self, values: &[Value]) {
        self.with(|rw| scf::Yield::create(rw, values));
    }

    pub fn types_of(self, values: &[Value]) -> Vec<Type> {
        self.with(|rw| values.iter().map(|value| value.ty(rw)).collect())
    }

    /// A loop from `lower` to before `upper` by `step`.
    pub fn for_steps<C: Carried>(self, bounds: [Scalar<'a>; 3], start: C, body: &dyn Fn(Scalar<'a>, C) -> C) -> C {
        let ([lower, upper, step], inits) = (bounds.map(|bound| bound.value), start.values());
        let op: Op = self.with(|rw| scf::For::create(rw, lower, upper, step, &inits)).into();
        self.fill_region(op, 0, &self.types_of(&[&[lower], &inits[..]].concat()), &mut |arguments| {
            let counter = self.scalar(arguments[0], bounds[0].ty);
            self.yield_values(&body(counter, start.bound_to(&arguments[1..])).values());
        });
        start.bound_to(&self.with(|rw| op.results(rw)))
    }

    /// A loop from `lower` to before `upper`.
    pub fn for_range<C: Carried>(
        self,
        lower: Scalar<'a>,
        upper: Scalar<'a>,
        start: C,
        body: &dyn Fn(Scalar<'a>, C) -> C,
    ) -> C {
        self.for_steps([lower, upper, lower.constant(1)], start, body)
    }

    /// A loop from 0 to before `count`.
    pub fn repeat<C: Carried>(self, count: i64, start: C, body: &dyn Fn(Scalar<'a>, C) -> C) -> C {
        match count {
            1 => body(self.index(0), start),
            _ => self.for_range(self.index(0), self.index(count), start, body),
        }
    }

    /// Loops over the indices of `shape` in row-major order.
    pub fn for_indices<C: Carried>(self, shape: &[i64], start: C, body: &dyn Fn(&[Scalar<'a>], C) -> C) -> C {
        let Some((&size, inner)) = shape.split_first() else { return body(&[], start) };
        self.repeat(size, start, &|first, carried| {
            self.for_indices(inner, carried, &|rest, carried| body(&[&[first], rest].concat(), carried))
        })
    }

    /// `change` of `state` if `condition` holds, and else `state`.
    pub fn when<C: Carried>(self, condition: Scalar<'a>, state: C, change: &dyn Fn(C) -> C) -> C {
        let values = state.values();
        let types = self.types_of(&values);
        let op: Op = self.with(|rw| scf::If::create(rw, &types, condition.value)).into();
        self.fill_region(op, 0, &[], &mut |_| self.yield_values(&change(state.bound_to(&values)).values()));
        self.fill_region(op, 1, &[], &mut |_| self.yield_values(&values));
        state.bound_to(&self.with(|rw| op.results(rw)))
    }

    /// Applies `function` to each of the independent parts that run along the dimensions `along`, in parallel.
    /// `inputs` and `outputs` agree in the other dimensions; an output may lack those of `along` that come last.
    pub fn for_each_part(
        self,
        inputs: &[Tensor<'a>],
        outputs: Vec<Tensor<'a>>,
        along: &[usize],
        function: PartFunction<'a, '_>,
    ) -> Vec<Tensor<'a>> {
        let across = other_dimensions(inputs[0].rank(), along);
        let own_dims = |tensor: Tensor| pick(tensor.shape, &other_dimensions(tensor.rank(), &across));
        let counts = pick(inputs[0].shape, &across);
        if counts.iter().all(|&count| count == 1) {
            let parts: Vec<_> = inputs.iter().map(|&input| input.reshape(&own_dims(input))).collect();
            let fresh = outputs.iter().map(|&output| self.empty(&own_dims(output), output.element)).collect();
            return function(&parts, fresh)
                .iter()
                .zip(&outputs)
                .map(|(part, output)| part.reshape(output.shape))
                .collect();
        }
        let bound = |&count: &i64| LoopBounds::new(Folded::index(0), Folded::index(count), Folded::index(1));
        let (bounds, values): (Vec<_>, _) = (counts.iter().map(bound).collect(), outputs.values());
        let mut inside = None;
        let op = self.with(|rw| {
            scf::Forall::build(rw, &bounds, &values, |rw, counters, shared, writes| {
                inside = rw.insertion_point().map(|point| (point, counters.to_vec(), outputs.bound_to(shared), writes));
            })
        });
        let (point, counters, shared, writes) = inside.expect("the loop has a body");
        let place = |tensor: Tensor| {
            let (mut offsets, mut sizes) = (vec![Folded::index(0); tensor.rank()], tensor.shape.to_vec());
            across.iter().zip(&counters).for_each(|(&dim, &counter)| (offsets[dim], sizes[dim]) = (counter.into(), 1));
            window(&offsets, &sizes)
        };
        let parts = |tensors: &[Tensor<'a>]| {
            tensors.iter().map(|&it| it.extract(&place(it), &own_dims(it))).collect::<Vec<_>>()
        };
        self.at(point, &mut || {
            for (part, &whole) in function(&parts(inputs), parts(&shared)).iter().zip(&shared) {
                let write =
                    |rw: &mut Rewriter| tensor::ParallelInsertSlice::build(rw, part.value, whole.value, &place(whole));
                self.with(|rw| rw.at(InsertionPoint::End(writes), write));
            }
        });
        outputs.bound_to(&self.with(|rw| Op::from(op).results(rw)))
    }
}
