//! From a `kernel.nest` to the value that passes work on.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use terrace_dialects_base::ub;
use terrace_interfaces::constant_value;
use terrace_ir::{AffineMap, Attribute, Diagnostic, Ir, Op, Value};
use terrace_nest::{Body, Buffer, Function, Id, Linear, Node, Scalar, Sizes};

use super::{Counter, Gather, Nest, Read, Reduce, Write, linear, scalar};

/// The most points that a nest may have, so that counts of its work cannot overflow.
const MAX_POINTS: i64 = 1 << 48;

/// Numbers for the values that nests read.
#[derive(Default)]
pub struct Buffers(IndexSet<Value, FxBuildHasher>);

impl Buffers {
    /// The number of `value`, which is the next one if it is new.
    pub fn number(&mut self, value: Value) -> Buffer {
        Buffer(self.0.insert_full(value).0)
    }

    /// The value that has a number.
    pub fn value(&self, buffer: Buffer) -> Value {
        self.0[buffer.0]
    }

    /// All values, by number.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.0.iter().copied()
    }
}

/// The low bits of a number.
pub fn constant_bits(constant: Attribute) -> Option<u64> {
    constant.as_float().map(|float| float.to_bits() as u64).or_else(|| Some(constant.as_int()?.low_u64()))
}

/// The function that `op` applies. Of its types, only that there is code for its floats is checked.
pub fn function_of(ir: &Ir, op: Op) -> Option<Function> {
    let predicate = op.attribute(ir, "predicate").and_then(Attribute::as_i64);
    op.attribute(ir, "roundingmode").is_none().then_some(())?;
    let function = Function::named(op.name(ir).as_str(), predicate.map(|predicate| predicate as u8))?;
    let [from, to] = [op.operand(ir, 0), op.result(ir, 0)].map(|value| scalar(value.ty(ir)).unwrap_or(Scalar::Int(32)));
    function.takes(from, to).then_some(function)
}

impl Nest {
    /// Whether a nest can have loops of `sizes`.
    pub(crate) fn allows_loops(sizes: &[i64]) -> bool {
        let points = sizes.iter().try_fold(1i64, |points, &size| points.checked_mul(size).filter(|_| size > 0));
        sizes.len() <= terrace_nest::Nest::MAX_LOOPS && points.is_some_and(|points| points <= MAX_POINTS)
    }

    /// What a verified op computes. Its inputs are numbered in `buffers`.
    pub fn nest(self, ir: &Ir, buffers: &mut Buffers) -> terrace_nest::Nest {
        self.try_nest(ir, buffers).expect("the op was verified")
    }

    pub(super) fn try_nest(self, ir: &Ir, buffers: &mut Buffers) -> Result<terrace_nest::Nest, Diagnostic> {
        let sizes: Sizes = self.parallel(ir).iter().chain(self.reduction(ir)).copied().collect();
        if !Self::allows_loops(&sizes) {
            let most = terrace_nest::Nest::MAX_LOOPS;
            return Err(
                self.error(ir, format!("needs at most {most} loops, of positive sizes and with at most 2^48 points"))
            );
        }
        let block = self.body(ir).entry_block(ir).expect("the region has a block");
        let write = block.last_op(ir).and_then(|last| last.cast::<Write>(ir));
        let write = write.ok_or_else(|| self.error(ir, "must end in 'kernel.write'"))?;
        let mut reader = Reader { ir, inputs: &self.inputs(ir), sizes: &sizes, buffers, ids: FxHashMap::default() };
        let mut body = Body::default();
        for op in block.ops(ir).filter(|&op| op != *write) {
            let types = op.result_types(ir);
            let ty = types.first().and_then(|&ty| scalar(ty)).filter(|_| types.len() == 1);
            let ty = ty
                .ok_or_else(|| op.error(ir, "must give one i1, i8, i16, i32, f16, bf16, f32 or f64 to be in a nest"))?;
            let node = reader.node(op)?;
            reader.ids.insert(op.result(ir, 0), body.add(node, ty));
        }
        let (result, position) = (reader.id(*write, write.value(ir))?, reader.linear(*write, write.position(ir))?);
        Ok(terrace_nest::Nest {
            is_ordered: self.ordered(ir),
            ..terrace_nest::Nest::new(sizes, self.parallel(ir).len(), &body, result, position)
        })
    }
}

struct Reader<'a> {
    ir: &'a Ir,
    inputs: &'a [Value],
    sizes: &'a [i64],
    buffers: &'a mut Buffers,
    ids: FxHashMap<Value, Id>,
}

impl Reader<'_> {
    fn id(&self, op: Op, operand: Value) -> Result<Id, Diagnostic> {
        self.ids
            .get(&operand)
            .copied()
            .ok_or_else(|| op.error(self.ir, "uses a value that is not defined before it in the nest"))
    }

    fn linear(&self, op: Op, map: AffineMap) -> Result<Linear, Diagnostic> {
        let is_shaped =
            map.dim_count() as usize == self.sizes.len() && map.symbol_count() == 0 && map.result_count() == 1;
        let message =
            || format!("needs one linear function of the {} loop counters, with values of 32 bits", self.sizes.len());
        is_shaped.then(|| linear(map.results()[0], self.sizes)).flatten().ok_or_else(|| op.error(self.ir, message()))
    }

    fn buffer(&mut self, op: Op, input: i64) -> Result<Buffer, Diagnostic> {
        let (ir, count) = (self.ir, self.inputs.len());
        let value = usize::try_from(input).ok().and_then(|input| self.inputs.get(input));
        let &value = value.ok_or_else(|| op.error(ir, format!("reads input {input}, but the nest has {count}")))?;
        let (element, wanted) = (value.ty(ir).element_or_self(), op.result(ir, 0).ty(ir));
        if element != wanted {
            return Err(op.error(ir, format!("reads '{wanted}' from an input of '{element}'")));
        }
        Ok(self.buffers.number(value))
    }

    fn node(&mut self, op: Op) -> Result<Node, Diagnostic> {
        let ir = self.ir;
        let operands = op.iter_operands(ir).map(|operand| self.id(op, operand)).collect::<Result<Vec<_>, _>>()?;
        if let Some(read) = op.cast::<Read>(ir) {
            Ok(Node::Load(self.buffer(op, read.input(ir))?, self.linear(op, read.position(ir))?))
        } else if let Some(gather) = op.cast::<Gather>(ir) {
            let last =
                u32::try_from(gather.last(ir)).map_err(|_| op.error(ir, "has a last position outside its input"))?;
            Ok(Node::Gather { buffer: self.buffer(op, gather.input(ir))?, position: operands[0], last })
        } else if let Some(counter) = op.cast::<Counter>(ir) {
            Ok(Node::Counter(self.linear(op, counter.value(ir))?))
        } else if let Some(reduce) = op.cast::<Reduce>(ir) {
            let (name, ty) = (reduce.combiner(ir), reduce.result(ir).ty(ir));
            let combiner = Function::named(name, None)
                .filter(|function| function.is_combiner() && name.ends_with('f') == ty.is_float());
            let combiner = combiner.ok_or_else(|| op.error(ir, format!("cannot combine '{ty}' by '{name}'")))?;
            Ok(Node::Reduce(combiner, [operands[0], operands[1]]))
        } else if let Some(function) = function_of(ir, op) {
            Ok(Node::Apply(function, operands.into()))
        } else {
            let bits =
                constant_value(ir, op.result(ir, 0)).and_then(constant_bits).or(op.is::<ub::Poison>(ir).then_some(0));
            bits.map(Node::Constant).ok_or_else(|| op.error(ir, "has no vector code, and so cannot be in a nest"))
        }
    }
}
