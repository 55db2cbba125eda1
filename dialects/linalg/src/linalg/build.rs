//! Builders that also make the body and work out the result types.

use terrace_interfaces::{IteratorType, indexed_element};
use terrace_ir::{
    AffineMap, Attribute, Block, InsertionPoint, Ir, List, Op, OpState, Region, Rewriter, Type, TypedOp, Value,
};

use super::models::map_attributes;
use super::permutation::numbers;
use super::{
    Broadcast, Fill, Generic, IteratorKind, IteratorTypeAttr, Map, Reduce, StructuredOp, Transpose, Yield, build_named,
};

/// The results of an op with these destinations.
pub(crate) fn result_types(ir: &Ir, inits: &[Value]) -> List<Type> {
    inits.iter().map(|init| init.ty(ir)).filter(|ty| ty.is_tensor()).collect()
}

/// Adds to `region` the block that takes one element of each of `operands`.
pub(crate) fn add_body(rw: &mut Rewriter, region: Region, operands: &[Value]) -> Block {
    let elements: List<Type> = operands.iter().map(|operand| indexed_element(operand.ty(rw))).collect();
    rw.append_block(region, &elements)
}

/// Fills the empty `block` with what `body` makes of its arguments, and a yield.
pub(crate) fn fill_body(rw: &mut Rewriter, block: Block, body: impl FnOnce(&mut Rewriter, &[Value]) -> List<Value>) {
    let arguments = block.arguments(rw);
    rw.at(InsertionPoint::End(block), |rw| {
        let yielded = body(rw, &arguments);
        Yield::create(rw, &yielded);
    });
}

fn with_body<T: TypedOp>(rw: &mut Rewriter, op: T, body: impl FnOnce(&mut Rewriter, &[Value]) -> List<Value>) -> T {
    let untyped: Op = op.into();
    let block = add_body(rw, untyped.region(rw, 0), &untyped.operands(rw));
    fill_body(rw, block, body);
    op
}

/// A body that yields the element of the first operand.
pub(crate) fn forward(_: &mut Rewriter, elements: &[Value]) -> List<Value> {
    elements.iter().copied().take(1).collect()
}

impl Generic {
    /// Creates one with a result for each tensor in `outputs`. `body` gets an element of each operand, and
    /// gives one for each output.
    pub fn build(
        rw: &mut Rewriter,
        inputs: &[Value],
        outputs: &[Value],
        maps: &[AffineMap],
        iterators: &[IteratorType],
        body: impl FnOnce(&mut Rewriter, &[Value]) -> List<Value>,
    ) -> Self {
        let op = Self::without_body(rw, inputs, outputs, maps, iterators);
        with_body(rw, op, body)
    }

    /// Like [`Generic::build`], but leaves the region without a block.
    pub fn without_body(
        rw: &mut Rewriter,
        inputs: &[Value],
        outputs: &[Value],
        maps: &[AffineMap],
        iterators: &[IteratorType],
    ) -> Self {
        let kind = |kind: &IteratorType| match kind {
            IteratorType::Parallel => IteratorTypeAttr::get(IteratorKind::Parallel),
            IteratorType::Reduction => IteratorTypeAttr::get(IteratorKind::Reduction),
        };
        let kinds: List<Attribute> = iterators.iter().map(kind).collect();
        Self::create(rw, &result_types(rw, outputs), inputs, outputs, &map_attributes(maps), &kinds)
    }

    /// Takes over all attributes of `old` that do not describe its loops.
    pub(crate) fn inherit_attributes(self, rw: &mut Rewriter, old: Self) {
        rw.set_discardable(self, old.discardable(rw));
        for name in ["doc", "library_call"] {
            rw.set_attribute(self, name, old.attribute(rw, name));
        }
    }

    /// The op as a structured one.
    pub fn structured(self, ir: &Ir) -> StructuredOp {
        StructuredOp::of(ir, self).expect("linalg.generic is structured")
    }
}

impl StructuredOp {
    /// Creates a copy, body and all, that works on other `operands`, as many as before.
    pub fn clone_with(self, rw: &mut Rewriter, operands: &[Value]) -> Self {
        let mut state = OpState::like(rw, self);
        state.set_operands(operands.into());
        state.set_result_types(result_types(rw, &operands[self.input_count(rw)..]));
        let region = rw.create_region();
        rw.clone_region(self.region(rw, 0), region, None, &mut terrace_ir::Mapping::new());
        state.regions_mut().push(region);
        let copy = rw.create(&state);
        Self::of(rw, copy).expect("a copy has the same interfaces")
    }
}

impl Fill {
    /// Creates one that sets each element of `output` to `value`, which has their type.
    pub fn build(rw: &mut Rewriter, value: Value, output: Value) -> Self {
        Self::wrap(build_named(rw, Self::definition(), &[value], &[output], &[]).expect("any value can be yielded"))
    }

    /// What the elements are set to.
    pub fn value(self, ir: &Ir) -> Value {
        self.operand(ir, 0)
    }

    /// The destination.
    pub fn output(self, ir: &Ir) -> Value {
        self.operand(ir, 1)
    }
}

impl super::Copy {
    /// Creates one between operands of the same element type.
    pub fn build(rw: &mut Rewriter, input: Value, output: Value) -> Self {
        Self::wrap(build_named(rw, Self::definition(), &[input], &[output], &[]).expect("the element types are equal"))
    }
}

impl Map {
    /// Creates one whose `body` gets an element of each input and of `init`.
    pub fn build(
        rw: &mut Rewriter,
        inputs: &[Value],
        init: Value,
        body: impl FnOnce(&mut Rewriter, &[Value]) -> Value,
    ) -> Self {
        let op = Self::create(rw, &result_types(rw, &[init]), inputs, init);
        with_body(rw, op, |rw, elements| List::from_slice(&[body(rw, elements)]))
    }
}

impl Reduce {
    /// Creates one whose `body` gets an element of each input, and then the accumulators.
    pub fn build(
        rw: &mut Rewriter,
        inputs: &[Value],
        inits: &[Value],
        dimensions: &[usize],
        body: impl FnOnce(&mut Rewriter, &[Value]) -> List<Value>,
    ) -> Self {
        let op = Self::create(rw, &result_types(rw, inits), inputs, inits, &numbers(dimensions));
        with_body(rw, op, body)
    }
}

impl Transpose {
    /// Creates one where dimension `i` of `init` is dimension `permutation[i]` of `input`.
    pub fn build(rw: &mut Rewriter, input: Value, init: Value, permutation: &[usize]) -> Self {
        let op = Self::create(rw, &result_types(rw, &[init]), input, init, &numbers(permutation));
        with_body(rw, op, forward)
    }
}

impl Broadcast {
    /// Creates one where `init` adds `dimensions` to those of `input`.
    pub fn build(rw: &mut Rewriter, input: Value, init: Value, dimensions: &[usize]) -> Self {
        let op = Self::create(rw, &result_types(rw, &[init]), input, init, &numbers(dimensions));
        with_body(rw, op, forward)
    }
}
