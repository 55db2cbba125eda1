//! The ops that compiled code computes by their reference semantics.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrace_dialects_base::{builtin, ub};
use terrace_interfaces::ScalarSemantics;
use terrace_interpreter::ScalarType;
use terrace_ir::{Block, Context, Diagnostic, Ir, List, Mapping, Op, Rewriter, Type};

/// An op, with the types of one lane of its operands and results.
struct Entry {
    op: Op,
    inputs: List<ScalarType>,
    outputs: List<ScalarType>,
}

/// Copies of such ops, by number, in a module of their own so that the program's can be dropped.
pub(crate) struct ReferenceOps {
    ir: Ir,
    body: Option<Block>,
    entries: Vec<Entry>,
    numbers: FxHashMap<Op, usize>,
}

impl ReferenceOps {
    pub fn new(context: Arc<Context>) -> Self {
        Self { ir: Ir::new(context), body: None, entries: Vec::new(), numbers: FxHashMap::default() }
    }

    /// The number of `op`, which has scalar semantics, and operands and results that are numbers or vectors of them.
    pub fn number(&mut self, source: &Ir, op: Op) -> usize {
        if let Some(&number) = self.numbers.get(&op) {
            return number;
        }
        let (mut rw, mut mapping) = (Rewriter::new(&mut self.ir), Mapping::new());
        let body = *self.body.get_or_insert_with(|| {
            let module = builtin::Module::create(&mut rw);
            let region = module.region(&rw, 0);
            region.entry_block(&rw).unwrap_or_else(|| rw.append_block(region, &[]))
        });
        rw.position_at_end(body);
        for operand in op.operands(source) {
            mapping.map(operand, ub::Poison::create(&mut rw, operand.ty(source)).result(&rw));
        }
        let copy = rw.import(source, op, &mut mapping);
        drop(rw);
        self.add(copy);
        *self.numbers.entry(op).or_insert(self.entries.len() - 1)
    }

    /// What [`ReferenceOps::from_bytecode`] reads: nothing if there are no ops.
    pub fn to_bytecode(&self) -> Result<Vec<u8>, Diagnostic> {
        let Some(module) = self.body.and_then(|body| body.parent_op(&self.ir)) else { return Ok(Vec::new()) };
        Ok(terrace_bytecode::encode(&self.ir, module, &Default::default())?.to_vec())
    }

    pub fn from_bytecode(context: Arc<Context>, bytecode: Vec<u8>) -> Result<Self, Diagnostic> {
        let mut this = Self::new(context);
        if !bytecode.is_empty() {
            let module = terrace_bytecode::read(&mut this.ir, terrace_bytecode::Source::new(bytecode, "<model>"))?;
            let ops = module.symbol_block(&this.ir).into_iter().flat_map(|body| body.ops(&this.ir));
            ops.filter(|op| !op.is::<ub::Poison>(&this.ir)).collect::<Vec<_>>().into_iter().for_each(|op| this.add(op));
        }
        Ok(this)
    }

    fn add(&mut self, op: Op) {
        let lanes = |types: &[Type]| types.iter().filter_map(|ty| ScalarType::of(ty.element_or_self())).collect();
        let (inputs, outputs) = (lanes(&op.operand_types(&self.ir)), lanes(&op.result_types(&self.ir)));
        self.entries.push(Entry { op, inputs, outputs });
    }

    /// Replaces the operands in `bytes` by the results.
    pub fn evaluate(&self, number: usize, bytes: &mut [u8]) -> Result<(), String> {
        let Entry { op, inputs, outputs } = &self.entries[number];
        let semantics = op.interface::<dyn ScalarSemantics>(&self.ir).ok_or("has no meaning in this context")?;
        let operands: List<_> = placed(inputs).map(|(ty, start)| ty.read(&bytes[start..])).collect();
        let results = semantics.evaluate(&self.ir, *op, &operands);
        let results = results.map_err(|fault| format!("has undefined behaviour: {}", fault.reason()))?;
        placed(outputs).zip(&results).for_each(|((ty, start), result)| ty.write(result, &mut bytes[start..]));
        Ok(())
    }
}

/// Each type with where it starts, if they follow each other without gaps.
fn placed(types: &[ScalarType]) -> impl Iterator<Item = (ScalarType, usize)> {
    types.iter().scan(0, |end, &ty| Some((ty, std::mem::replace(end, *end + ty.size()))))
}
