//! Loops: each new version of a carried tensor goes where the old one was, so that no iteration allocates.

use terrace_dialects_core::{scf, tensor};
use terrace_ir::{Block, Ir, Op, Rewriter, Value};
use terrace_nest::{Linear, Nest, Node};

use super::graph::tensor_nest;
use super::{can_write_beside, erase_unused};
use crate::kernel::{self, Buffers};

pub fn carry_in_place(rw: &mut Rewriter, root: Op) {
    for body in root.walk(rw).filter_map(|op| repeated_block(rw, op)).collect::<Vec<_>>() {
        let last = body.last_op(rw).expect("a loop body has a terminator");
        let skipped = body.argument_count(rw) - last.operand_count(rw);
        let (mut copies, carried) = (Vec::new(), body.arguments(rw));
        for (position, &old) in carried[skipped..].iter().enumerate() {
            let new = last.operand(rw, position);
            let Some(first) = first_writer(rw, new, body) else { continue };
            let is_only_one = new.uses(rw).filter(|used| used.op() == last).count() == 1;
            if is_only_one && can_overwrite(rw, first, old, body) {
                rw.set_operand(first, first.operand_count(rw) - 1, old);
            } else {
                copies.push((position, old));
            }
        }
        for (position, old) in copies {
            rw.focus(last);
            let copy = copy_into(rw, last.operand(rw, position), old);
            rw.set_operand(last, position, copy);
        }
    }
    erase_unused(rw, root);
}

/// The block of a loop whose last arguments are, in the next iteration, what it yields.
fn repeated_block(ir: &Ir, op: Op) -> Option<Block> {
    let Some(repeat) = op.cast::<scf::While>(ir) else { return op.cast::<scf::For>(ir)?.region(ir).entry_block(ir) };
    let before = repeat.before(ir).entry_block(ir)?;
    (before.last_op(ir)?.operands(ir)[1..] == before.arguments(ir)[..]).then(|| repeat.after(ir).entry_block(ir))?
}

/// The first of the nests in `body` that give `tensor` its elements, if that starts from an empty tensor.
fn first_writer(ir: &Ir, tensor: Value, body: Block) -> Option<kernel::Nest> {
    let writer =
        |value: Value| tensor_nest(ir, value.defining_op(ir)?).filter(|nest| nest.parent_block(ir) == Some(body));
    let first = std::iter::successors(writer(tensor), |nest| writer(nest.output(ir))).last()?;
    first.output(ir).defined_by::<tensor::Empty>(ir).map(|_| first)
}

/// Whether nothing needs `old` once `writer` has begun. Bufferization would notice otherwise, but then allocate.
fn can_overwrite(ir: &Ir, writer: kernel::Nest, old: Value, body: Block) -> bool {
    let mut buffers = Buffers::default();
    let only_reads = |user: Op| user.is::<kernel::Nest>(ir) || user.is::<tensor::Extract>(ir);
    let is_done =
        |user: Op| only_reads(user) && body.ancestor_of(ir, user).is_some_and(|user| !writer.is_before(ir, user));
    old.users(ir).all(is_done) && can_write_beside(ir, &writer.nest(ir, &mut buffers), &buffers, old, &[])
}

fn copy_into(rw: &mut Rewriter, source: Value, target: Value) -> Value {
    let (ty, mut buffers) = (source.ty(rw), Buffers::default());
    let (sizes, element) =
        ([ty.element_count().unwrap_or(1) as i64], kernel::scalar(ty.element_or_self()).expect("a nest wrote it"));
    let nest = Nest::of_node(
        &sizes,
        Node::Load(buffers.number(source), Linear::row_major(&sizes)),
        element,
        Linear::row_major(&sizes),
    );
    kernel::Nest::build(rw, &nest.simplified(), &buffers, target).result(rw).expect("it is on tensors")
}
