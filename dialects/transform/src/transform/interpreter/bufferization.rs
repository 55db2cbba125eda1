//! The ops that bufferize.

use terrace_dialects_bufferization::eliminate_empty_tensors;
use terrace_dialects_bufferization::one_shot::{LayoutChoice, OneShotOptions, one_shot_bufferize};
use terrace_dialects_core::memref;
use terrace_dialects_linalg::linalg;
use terrace_interfaces::Function;
use terrace_ir::{Event, Ir, Listener, Op, Rewriter, Trait};
use terrace_irdl::Natives;
use terrace_tiling::{self as tiling, AllocationOptions};

use super::cleanup::{for_each_target, inside_each};
use super::layouts::copy_kind;
use super::{Member, Outcome, State, define_transform};
use crate::transform::{BufferizeToAllocation, EliminateEmptyTensors, LayoutMapOption, OneShotBufferize};

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, bufferize);
    define_transform(natives, bufferize_to_allocation);
    define_transform(natives, |_: EliminateEmptyTensors, state, rw| inside_each(state, rw, eliminate_empty_tensors));
}

#[derive(Default)]
struct NewOps(Vec<Op>);

impl Listener for NewOps {
    fn notify(&mut self, _: &Ir, event: Event<'_>) {
        if let Event::OpCreated(op) = event {
            self.0.push(op);
        }
    }
}

/// Runs `change`, and gives the ops that it has created and left, in that order.
fn noting_new_ops<T>(rw: &mut Rewriter, change: impl FnOnce(&mut Rewriter) -> T) -> (T, Vec<Op>) {
    rw.add_listener(NewOps::default());
    let outcome = change(rw);
    let NewOps(mut created) = rw.remove_listener().unwrap_or_default();
    created.retain(|op| op.is_alive(rw));
    (outcome, created)
}

fn bufferize(op: OneShotBufferize, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, mut options) = (state.script(), OneShotOptions::default());
    options.boundary_layout = match op.function_boundary_type_conversion(script) {
        Some(LayoutMapOption::IdentityLayoutMap) => LayoutChoice::Identity,
        Some(LayoutMapOption::FullyDynamicLayoutMap) => LayoutChoice::Dynamic,
        _ => LayoutChoice::Inferred,
    };
    options.allows_new_buffers_from_loops = op.allow_return_allocs_from_loops(script);
    options.allows_unknown_ops = op.allow_unknown_ops(script);
    options.function_boundaries = op.bufferize_function_boundaries(script);
    options.dumps_alias_sets = op.dump_alias_sets(script);
    options.analysis_only = op.test_analysis_only(script);
    options.prints_conflicts = op.print_conflicts(script);
    options.checks_parallel_regions = op.check_parallel_regions(script);
    for_each_target(state, rw, |state, rw, target| {
        let is_module = target.has_trait(rw, Trait::SymbolTable);
        if !is_module && (options.function_boundaries || target.interface::<dyn Function>(rw).is_none()) {
            return Err(state.failure_on(rw, target, "needs a module, or a function whose boundary stays as it is"));
        }
        let transaction = rw.begin();
        let (outcome, created) = noting_new_ops(rw, |rw| one_shot_bufferize(rw, target, &options));
        if outcome.is_ok() {
            rw.commit(transaction)
        } else {
            rw.roll_back(transaction)
        }
        outcome.map_err(|cause| state.refusal(cause))?;
        if op.memcpy_op(script) == "linalg.copy" {
            created.into_iter().for_each(|new| copy_by_linalg(rw, new));
        }
        Ok(())
    })?;
    state.bind(&[op.transformed(script)], [state.contents(rw, op.target(script))]);
    Ok(())
}

/// memref.copy => linalg.copy, between ranked buffers.
fn copy_by_linalg(rw: &mut Rewriter, op: Op) {
    if op.is::<memref::Copy>(rw) && op.iter_operands(rw).all(|buffer| buffer.ty(rw).is_ranked_memref()) {
        rw.focus(op);
        rw.step_on("copy_by_linalg", op, |rw| {
            let copy = linalg::Copy::build(rw, op.operand(rw, 0), op.operand(rw, 1));
            Some(rw.replace(op, copy))
        });
    }
}

fn bufferize_to_allocation(op: BufferizeToAllocation, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, mut options, mut buffers) = (state.script(), AllocationOptions::default(), Vec::new());
    options.memory_space = op.memory_space(script);
    options.copy = copy_kind(op.memcpy_op(script)).unwrap_or_default();
    options.on_stack = op.alloc_op(script) == "memref.alloca";
    options.deallocates = op.emit_dealloc(script);
    options.only_destinations = op.bufferize_destination_only(script);
    let outcome = state.apply_to_each(rw, |state, rw, target| {
        let (allocated, created) = noting_new_ops(rw, |rw| tiling::bufferize_to_allocation(rw, target, options));
        buffers.push(allocated.map_err(|cause| state.refusal(cause))?[0]);
        Ok([Vec::new(), created])
    });
    state.set(rw, op.allocated_buffer(script), buffers.into_iter().map(Member::Value));
    outcome
}
