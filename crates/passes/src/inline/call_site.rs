//! Putting a body in the place of one call.

use terrace_interfaces::{Call, Callable, Inliner};
use terrace_ir::{
    Block, InsertionPoint, Ir, List, Location, LocationKind, Mapping, Op, Region, Rewriter, Trait, Value,
};

use super::call_graph::body_of;
use crate::transforms::referenced_symbols;

fn inliner_of(ir: &Ir, op: Op) -> Option<&'static dyn Inliner> {
    ir.context().dialect_interface::<dyn Inliner>(op.def(ir).dialect())
}

fn is_return(ir: &Ir, op: Op) -> bool {
    op.has_trait(ir, Trait::ReturnLike)
}

/// The return of a body that is one block and returns.
fn only_return(ir: &Ir, body: Region) -> Option<Op> {
    body.single_block(ir)?.last_op(ir).filter(|&last| is_return(ir, last))
}

/// Whether the body of `callable` can take the place of `call`: the dialects of the call, of the op around it and of
/// each op in the body agree, and the types match.
pub fn can_inline_call(ir: &Ir, call: Op, callable: Op) -> bool {
    check(ir, call, callable).is_some()
}

fn check(ir: &Ir, call: Op, callable: Op) -> Option<()> {
    let (body, target, parent) = (body_of(ir, callable)?, call.parent_region(ir)?, call.parent_op(ir)?);
    let signature = callable.interface::<dyn Callable>(ir)?.signature(ir, callable);
    let arguments = call.interface::<dyn Call>(ir)?.arguments(ir, call).into_iter().map(|argument| argument.ty(ir));
    let types_match =
        arguments.eq(body.entry_block(ir)?.argument_types(ir)) && call.result_types(ir)[..] == *signature.results();
    let has_room = only_return(ir, body).is_some()
        || !(parent.has_trait(ir, Trait::SingleBlock) || parent.has_trait(ir, Trait::GraphRegions));
    let is_allowed = !call.has_trait(ir, Trait::Terminator)
        && !callable.contains(ir, call)
        && inliner_of(ir, call)?.can_inline_call(ir, call, callable)
        && inliner_of(ir, parent)?.can_inline_into(ir, target, body);
    // Under another symbol table, the names in the body would mean something else.
    let keeps_names = call.enclosing_symbol_table(ir) == callable.enclosing_symbol_table(ir);
    let can_move = |op: Op| {
        inliner_of(ir, op).is_some_and(|inliner| inliner.can_inline_op(ir, op, call))
            && (keeps_names || referenced_symbols(ir, op).is_empty())
    };
    let leaves_properly = |end: Op| !is_return(ir, end) || end.operand_types(ir) == call.result_types(ir);
    let mut ends = body.blocks(ir).filter_map(|block| block.last_op(ir));
    (types_match && has_room && is_allowed && ends.all(leaves_properly) && body.walk(ir).all(can_move)).then_some(())
}

/// What becomes of the callable's own body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyUse {
    /// It stays as it is.
    Copy,
    /// It is taken away, and the callable is to be erased.
    Move,
}

/// Replaces `call`, which [`can_inline_call`] accepts, with the body of `callable`. Returns the ops that stand in its
/// place, without those that they hold; or `None`, with nothing changed, if a return's dialect has no branch.
pub fn inline_call(rw: &mut Rewriter, call: Op, callable: Op, body_use: BodyUse) -> Option<Vec<Op>> {
    let body = body_of(rw, callable)?;
    let arguments = call.interface::<dyn Call>(rw)?.arguments(rw, call);
    let inline = |rw: &mut Rewriter| {
        let blocks = bring_blocks(rw, call, body, body_use)?;
        match blocks[..] {
            [only] if only.last_op(rw).is_some_and(|last| is_return(rw, last)) => {
                splice_block(rw, call, only, &arguments)
            }
            _ => splice_blocks(rw, call, &blocks, &arguments),
        }
    };
    rw.focus(call);
    rw.step_on("inline_call", call, |rw| if only_return(rw, body).is_some() { inline(rw) } else { rw.attempt(inline) })
}

/// Puts the blocks of `body` after the block of `call`, located as called from there.
fn bring_blocks(rw: &mut Rewriter, call: Op, body: Region, body_use: BodyUse) -> Option<List<Block>> {
    let (target, next) = (call.parent_region(rw)?, call.parent_block(rw)?.next(rw));
    let blocks = match body_use {
        BodyUse::Copy => rw.clone_region(body, target, next, &mut Mapping::new()),
        BodyUse::Move => {
            let blocks = body.blocks(rw).collect();
            rw.move_blocks(body, target, next);
            blocks
        }
    };
    let caller = call.location(rw);
    let ops: Vec<Op> = blocks.iter().flat_map(|block| block.walk(rw)).collect();
    let nested = ops.iter().flat_map(|op| op.regions(rw)).flat_map(|region| region.blocks(rw));
    let arguments: Vec<Value> = blocks.iter().copied().chain(nested).flat_map(|block| block.arguments(rw)).collect();
    for argument in arguments {
        rw.set_argument_location(argument, called_from(argument.location(rw), caller));
    }
    for op in ops {
        rw.set_location(op, called_from(op.location(rw), caller));
    }
    Some(blocks)
}

/// A chain of call sites stops growing here, well below the depth of attributes that the parser reads.
const DEEPEST_CALL_SITE: u32 = 128;

/// `location` with `call` as the outermost of its callers.
fn called_from(location: Location, call: Location) -> Location {
    if location.depth() + call.depth() >= DEEPEST_CALL_SITE {
        return location;
    }
    match location.kind() {
        LocationKind::CallSite { callee, caller } => Location::call_site(callee, called_from(caller, call)),
        _ => Location::call_site(location, call),
    }
}

fn splice_block(rw: &mut Rewriter, call: Op, block: Block, arguments: &[Value]) -> Option<Vec<Op>> {
    let mut ops: Vec<Op> = block.ops(rw).collect();
    let end = ops.pop()?;
    rw.inline_block(block, InsertionPoint::Before(call), arguments);
    let results = end.operands(rw);
    rw.erase(end);
    rw.replace(call, results);
    Some(ops)
}

/// The first block joins that of the call, and each return becomes a branch to the ops after the call.
fn splice_blocks(rw: &mut Rewriter, call: Op, blocks: &[Block], arguments: &[Value]) -> Option<Vec<Op>> {
    let (region, home, after_body) = (call.parent_region(rw)?, call.parent_block(rw)?, blocks.last()?.next(rw));
    let rest = rw.split_block(InsertionPoint::after(rw, call));
    rw.move_block(rest, region, after_body);
    let results: List<Value> =
        call.result_types(rw).into_iter().map(|ty| rw.add_argument(rest, ty, call.location(rw))).collect();
    let returns: List<Op> =
        blocks.iter().filter_map(|block| block.last_op(rw)).filter(|&end| is_return(rw, end)).collect();
    for end in returns {
        rw.focus(end);
        let branch = inliner_of(rw, end)?.create_branch(rw, rest, &end.operands(rw))?;
        rw.replace(end, branch);
    }
    let ops = blocks.iter().flat_map(|block| block.ops(rw)).collect();
    rw.inline_block(blocks[0], InsertionPoint::End(home), arguments);
    rw.replace(call, results);
    Some(ops)
}
