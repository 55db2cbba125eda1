//! From structured ops to nests.

use terrace_dialects_linalg::linalg::{Index, StructuredOp};
use terrace_interfaces::{IteratorType, is_memory_effect_free};
use terrace_ir::{AffineExpr, AffineMap, Ir, List, Op, Rewriter, Value};
use terrace_nest::{Function, Linear, Nest, Node, Sizes};

use super::body::Expression;
use super::emit;
use crate::kernel::{self, Buffers, function_of, linear};
use crate::passes::can_write_beside;

/// Creates a nest for each output of `op`, and gives their results. `distinct` has the functions whose arguments do not overlap.
pub fn convert(rw: &mut Rewriter, op: StructuredOp, distinct: &[Op]) -> Option<List<Value>> {
    let (outputs, mut buffers) = (op.inits(rw), Buffers::default());
    (op.body(rw).ops(rw).all(|inner| is_memory_effect_free(rw, inner))).then_some(())?;
    let nests = (0..outputs.len()).map(|output| nest(rw, op, output, &mut buffers)).collect::<Option<Vec<_>>>()?;
    if op.is_on_buffers(rw) {
        let ([nest], false) = (&nests[..], op.is_on_tensors(rw)) else { return None };
        // A nest would read the element as it was before the reduction, not as each step leaves it.
        (!nest.reduces() || !op.inputs(rw).contains(&outputs[0])).then_some(())?;
        can_write_beside(rw, nest, &buffers, outputs[0], distinct).then_some(())?;
    }
    Some(nests.iter().zip(outputs).filter_map(|(nest, output)| emit(rw, nest, &buffers, output)).collect())
}

fn nest(ir: &Ir, op: StructuredOp, output: usize, buffers: &mut Buffers) -> Option<Nest> {
    let (parallel, given_sizes) = (op.loops_of(ir, IteratorType::Parallel), op.static_loop_sizes(ir));
    let order: List<usize> = parallel.iter().copied().chain(op.loops_of(ir, IteratorType::Reduction)).collect();
    let sizes: Sizes = order.iter().map(|&counter| given_sizes.get(counter).copied()).collect::<Option<_>>()?;
    kernel::Nest::allows_loops(&sizes).then_some(())?;
    let counter =
        |old: usize| AffineExpr::dim(order.iter().position(|&other| other == old).expect("all are there") as u32);
    let counters: List<AffineExpr> = (0..sizes.len()).map(counter).collect();
    let indices = |map: AffineMap| {
        map.results().iter().map(|index| linear(index.replace(&counters, &[]), &sizes)).collect::<Option<Vec<_>>>()
    };

    let (maps, operands, own) = (op.indexing_maps(ir), op.operands(ir), op.input_count(ir) + output);
    let (arguments, reduces) = (op.body(ir).arguments(ir), sizes[parallel.len()..].iter().any(|&size| size > 1));
    let mut expression = Expression::new(ir, *op, &sizes, buffers);
    let write = expression.position(operands[own], &indices(maps[own])?)?;
    let written = Linear { offset: 0, strides: write.strides[..parallel.len()].into() };
    (written.is_injective(&sizes) && write.loops() >> parallel.len() == 0).then_some(())?;
    for position in (0..operands.len()).filter(|&position| !reduces || position < op.input_count(ir) || position == own)
    {
        if let Some(indices) = indices(maps[position]) {
            expression.define_element(arguments[position], operands[position], &indices);
        }
    }

    let start = expression.id(arguments[own])?;
    if reduces {
        expression.forget(arguments[own]);
    }
    for inner in op.body(ir).ops(ir) {
        match inner.cast::<Index>(ir) {
            Some(index) => {
                let id = expression.counter(linear(counters[index.dim(ir) as usize], &sizes)?);
                expression.define(index.result(ir), id);
            }
            None => expression.add(inner),
        }
    }
    let yielded = op.yielded(ir)[output];
    let result = if reduces {
        let (function, term) = accumulation(ir, yielded, arguments[own])?;
        let node = Node::Reduce(function, [start, expression.id(term)?]);
        expression.body.add(node, expression.body.ty(start))
    } else {
        expression.id(yielded)?
    };
    let nest = Nest::new(sizes.clone(), parallel.len(), &expression.body, result, write);
    Some(nest).filter(|nest| nest.body.nodes().len() <= Nest::MAX_NODES)
}

/// The function and the term by which `next` follows from `total`.
pub fn accumulation(ir: &Ir, next: Value, total: Value) -> Option<(Function, Value)> {
    let op = next.defining_op(ir)?;
    let function = function_of(ir, op).filter(|function| function.is_combiner())?;
    let position = op.iter_operands(ir).position(|operand| operand == total)?;
    Some((function, op.operand(ir, 1 - position)))
}
