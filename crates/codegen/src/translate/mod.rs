//! Turning the ops of one function into Cranelift's instructions.

mod calls;
mod control;
mod foreign;
mod kernel;
mod memref;
mod parallel;
mod print;
mod scalar;
mod services;
mod structured;
mod values;
mod vector;

use std::fmt::Display;
use std::sync::LazyLock;

use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;
use terrace_interfaces::constant_value;
use terrace_ir::{Diagnostic, Ir, List, Op, Value, op_tag};

use crate::program::{Compiled, Program};
use crate::repr::Repr;

/// The machine values of one value, or of several in a row.
type Parts = List<clif::Value>;

/// Emits an op, and gives the parts, or the lanes, of all its results. Only a terminator leaves the current block filled.
type Emit = fn(&mut Translator, Op) -> Compiled<Parts>;

/// The name of an op, and how to emit it.
struct Rule(&'static str, Emit);

static RULES: LazyLock<FxHashMap<u64, Emit>> = LazyLock::new(|| {
    let tables =
        [calls::RULES, control::RULES, kernel::RULES, parallel::RULES, print::RULES, structured::RULES, values::RULES]
            .into_iter()
            .chain(memref::RULES)
            .chain(vector::RULES);
    tables.flatten().map(|rule| (op_tag(rule.0), rule.1)).collect()
});

pub(crate) struct Translator<'a, 'ir> {
    ir: &'ir Ir,
    program: &'a mut Program<'ir>,
    b: FunctionBuilder<'a>,
    /// The op that is being emitted.
    op: Op,
    /// The number of the first machine value that it has made.
    first_value: u32,
    process: clif::Value,
    /// The parameters of the function, after the process.
    parameters: Parts,
    values: FxHashMap<Value, Parts>,
    blocks: FxHashMap<terrace_ir::Block, clif::Block>,
    /// Where the terminator of the innermost region goes, with its operands.
    exit: Option<clif::Block>,
    failure: services::FailureBlocks,
    allocations: memref::Allocations,
    /// Whether the function is the body of a parallel loop.
    is_task: bool,
}

impl<'a, 'ir> Translator<'a, 'ir> {
    pub fn new(program: &'a mut Program<'ir>, mut b: FunctionBuilder<'a>, function: Op) -> Self {
        let entry = b.create_block();
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        let (process, parameters) = (b.block_params(entry)[0], b.block_params(entry)[1..].into());
        let (values, blocks, failure, allocations) = Default::default();
        Self {
            ir: program.ir,
            program,
            b,
            op: function,
            first_value: 0,
            process,
            parameters,
            values,
            blocks,
            exit: None,
            failure,
            allocations,
            is_task: false,
        }
    }

    pub fn finish(mut self) {
        self.emit_failure_blocks();
        self.b.seal_all_blocks();
        self.b.finalize(self.program.isa.frontend_config());
    }

    fn emit(&mut self, op: Op) -> Compiled {
        let ir = self.ir;
        (self.op, self.first_value) = (op, self.b.func.dfg.num_values() as u32);
        self.program.check_types(op, &op.result_types(ir))?;
        let constant = op.iter_results(ir).next().and_then(|result| constant_value(ir, result));
        let parts = match (RULES.get(&op.def(ir).tag()), constant) {
            (Some(emit), _) => emit(self, op)?,
            (None, Some(constant)) => self.constant(constant, op.result(ir, 0).ty(ir))?,
            (None, None) if op.iter_results(ir).next().is_some_and(|result| result.ty(ir).is_vector()) => {
                self.lane_by_lane(op)?
            }
            (None, None) => self.scalar_op(op, &op.operand_types(ir), &op.result_types(ir), &self.operands(op))?,
        };
        let parts = self.packed(op.iter_results(ir).map(|result| Repr::known(result.ty(ir))), &parts);
        self.define(&op.results(ir), &parts);
        if self.program.is_initializing && op.parent_op(ir).is_some_and(|parent| parent.symbol_name(ir).is_some()) {
            self.release_constants(op);
        }
        Ok(())
    }

    fn unsupported(&self, reason: impl Display) -> Diagnostic {
        self.op.error(self.ir, format!("cannot be compiled: {reason}"))
    }

    fn return_with(&mut self, failed: bool, results: &[clif::Value]) {
        let status = self.int(types::I8, failed.into());
        self.b.ins().return_(&[&[status], results].concat());
    }
}
