//! The nests on tensors under one op, while a pass changes them.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects_core::tensor;
use terrace_interfaces::constant_value;
use terrace_ir::{Ir, Op, Rewriter, Type, Value};
use terrace_nest::{Buffer, Nest};

use super::erase_unused;
use crate::kernel::{self, Buffers};

pub struct Draft {
    pub op: kernel::Nest,
    pub nest: Nest,
    pub result: Buffer,
    is_changed: bool,
}

pub struct Graph {
    pub buffers: Buffers,
    /// Each after those that it reads, but for those that a pass added.
    pub drafts: Vec<Draft>,
    /// The positions of the drafts that read each buffer, in order.
    readers: FxHashMap<Buffer, Vec<usize>>,
    /// The buffers that are the same in every call.
    constants: FxHashSet<Buffer>,
}

/// `op`, if it is a nest that has only values for operands.
pub fn tensor_nest(ir: &Ir, op: Op) -> Option<kernel::Nest> {
    op.cast::<kernel::Nest>(ir).filter(|_| !op.iter_operands(ir).any(|operand| operand.ty(ir).is_memref()))
}

/// Whether `value` is used as anything but the input of a nest on tensors.
pub fn escapes(ir: &Ir, value: Value) -> bool {
    value.uses(ir).any(|used| tensor_nest(ir, used.op()).is_none() || kernel::Nest::is_output(ir, used))
}

impl Graph {
    pub fn read(ir: &Ir, root: Op) -> Self {
        let (buffers, drafts, readers, constants) = Default::default();
        let mut graph = Self { buffers, drafts, readers, constants };
        for op in root.walk(ir).filter_map(|op| tensor_nest(ir, op)) {
            graph.include(ir, op);
        }
        graph
    }

    /// Adds a draft for `op`. The result of one on buffers is its output.
    pub fn include(&mut self, ir: &Ir, op: kernel::Nest) {
        let nest = op.nest(ir, &mut self.buffers);
        let given =
            nest.buffers().into_iter().filter(|&buffer| constant_value(ir, self.buffers.value(buffer)).is_some());
        self.constants.extend(given);
        self.add(ir, op, nest);
    }

    fn add(&mut self, ir: &Ir, op: kernel::Nest, nest: Nest) -> usize {
        let result = self.buffers.number(op.result(ir).unwrap_or(op.output(ir)));
        if op.result(ir).is_some()
            && op.fills_output(ir)
            && nest.buffers().iter().all(|input| self.constants.contains(input))
        {
            self.constants.insert(result);
        }
        nest.buffers().into_iter().for_each(|input| self.readers.entry(input).or_default().push(self.drafts.len()));
        self.drafts.push(Draft { op, nest, result, is_changed: false });
        self.drafts.len() - 1
    }

    /// Creates an op for `nest` at the insertion point, which writes `output` or else a new tensor. Gives its draft.
    pub fn create(&mut self, rw: &mut Rewriter, nest: Nest, output: Option<Value>) -> usize {
        let ty = Type::tensor(&nest.sizes[..nest.parallel], kernel::Nest::element_type(&nest));
        let output = output.unwrap_or_else(|| tensor::Empty::create(rw, ty, &[]).result(rw));
        let op = kernel::Nest::build(rw, &nest, &self.buffers, output);
        self.add(rw, op, nest)
    }

    pub fn readers(&self, buffer: Buffer) -> &[usize] {
        self.readers.get(&buffer).map_or(&[], Vec::as_slice)
    }

    pub fn is_constant(&self, buffer: Buffer) -> bool {
        self.constants.contains(&buffer)
    }

    /// Gives a draft another nest.
    pub fn change(&mut self, position: usize, nest: Nest) {
        let (before, after) = (self.drafts[position].nest.buffers(), nest.buffers());
        self.stop_reading(position, before.iter().filter(|input| !after.contains(input)));
        for &input in after.iter().filter(|input| !before.contains(input)) {
            self.readers.entry(input).or_default().push(position);
        }
        (self.drafts[position].nest, self.drafts[position].is_changed) = (nest, true);
    }

    /// Notes that nothing needs a draft any more.
    pub fn retire(&mut self, position: usize) {
        self.stop_reading(position, self.drafts[position].nest.buffers().iter());
        self.drafts[position].is_changed = false;
    }

    fn stop_reading<'a>(&mut self, position: usize, inputs: impl Iterator<Item = &'a Buffer>) {
        inputs.for_each(|input| self.readers.entry(*input).or_default().retain(|&reader| reader != position));
    }

    /// Makes the ops what the drafts are.
    pub fn commit(self, rw: &mut Rewriter, root: Op) {
        for draft in self.drafts.iter().filter(|draft| draft.is_changed) {
            draft.op.assign(rw, &draft.nest, &self.buffers);
        }
        erase_unused(rw, root);
    }
}
