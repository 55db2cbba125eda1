//! What the definitions of the ops cannot say.

use rustc_hash::FxHashSet;
use terrace_ir::{Attribute, Block, DYNAMIC, Diagnostic, FunctionType, Ir, Op, SymbolUser, Trait, Type, TypedOp};
use terrace_irdl::Natives;

use super::kinds::{CONSUMED, READONLY, consumed_operands};
use super::syntax::operand_index;
use super::*;

type Verdict = Result<(), Diagnostic>;

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_alternatives", verify_alternatives);
    natives.verifier("verify_apply_patterns", verify_apply_patterns);
    natives.verifier("verify_apply_registered_pass", verify_apply_registered_pass);
    natives.verifier("verify_foreach", verify_foreach);
    natives.verifier("verify_fuse", verify_fuse);
    natives.verifier("verify_interchange", verify_interchange);
    natives.verifier("verify_named_sequence", verify_named_sequence);
    natives.verifier("verify_one_shot_bufferize", verify_one_shot_bufferize);
    natives.verifier("verify_pack_transpose", verify_pack_transpose);
    natives.verifier("verify_pad", verify_pad);
    natives.verifier("verify_positions", verify_positions);
    natives.verifier("verify_sequence", verify_sequence);
    natives.verifier("verify_split", verify_split);
    natives.verifier("verify_split_handle", verify_split_handle);
    natives.verifier("verify_tile_using_for", verify_tile_using_for);
    natives.verifier("verify_tile_using_forall", verify_tile_using_forall);
    natives.model::<dyn SymbolUser>(CollectMatching::NAME, &CallsMatcher);
    natives.model::<dyn SymbolUser>(ForeachMatch::NAME, &CallsMatchersAndActions);
}

fn require(ir: &Ir, op: impl Into<Op>, holds: bool, problem: &str) -> Verdict {
    if holds { Ok(()) } else { Err(op.into().error(ir, problem)) }
}

fn are_same_kinds(first: &[Type], second: &[Type]) -> bool {
    first.iter().copied().map(HandleKind::of).eq(second.iter().copied().map(HandleKind::of))
}

/// `block` must end by yielding `types`, and use no handle after it is consumed.
fn verify_steps(ir: &Ir, op: Op, block: Block, types: &[Type]) -> Verdict {
    let last = block.last_op(ir).filter(|last| last.is::<Yield>(ir));
    let last = last.ok_or_else(|| op.error(ir, "must end with 'transform.yield'"))?;
    let yielded = last.operand_types(ir);
    let fits = if op.is::<Foreach>(ir) { are_same_kinds(&yielded, types) } else { yielded[..] == *types };
    require(ir, last, fits, &format!("must yield the result types of '{}'", op.name(ir)))?;
    let mut consumers = rustc_hash::FxHashMap::default();
    for step in block.ops(ir) {
        for handle in consumed_operands(ir, step) {
            if let Some(first) = consumers.insert(handle, step).filter(|_| op.is::<Sequence>(ir)) {
                let error = step.error(ir, "consumes a handle that is already consumed");
                return Err(error.with_note(first.location(ir), "consumed here"));
            }
        }
    }
    Ok(())
}

fn verify_named_sequence(op: NamedSequence, ir: &Ir) -> Verdict {
    let is_marked = |table: Op| table.attribute(ir, "transform.with_named_sequence").is_some();
    let table = op.ancestors(ir).find(|table| table.has_trait(ir, Trait::SymbolTable));
    require(ir, op, table.is_none_or(is_marked), "must be in a module with 'transform.with_named_sequence'")?;
    let is_nested =
        op.ancestors(ir).any(|outer| outer.def(ir).is_registered() && outer.def(ir).dialect() == "transform");
    require(ir, op, !is_nested, "cannot be inside another transform op")?;
    let (signature, body) = (op.function_type(ir), op.body(ir).entry_block(ir));
    let steps = body.into_iter().flat_map(|body| body.walk(ir));
    let consumed: FxHashSet<_> = steps.flat_map(|step| consumed_operands(ir, step)).collect();
    for position in 0..signature.inputs().len() {
        let (consumes, reads) = (op.marks(ir, position, CONSUMED), op.marks(ir, position, READONLY));
        let argument = body.filter(|body| position < body.argument_count(ir)).map(|body| body.argument(ir, position));
        let problem = match argument {
            _ if consumes && reads => "cannot be both 'transform.consumed' and 'transform.readonly'",
            None if !consumes && !reads => "must be marked 'transform.consumed' or 'transform.readonly'",
            Some(argument) if reads && consumed.contains(&argument) => {
                "is consumed in the body, so it must be marked 'transform.consumed'"
            }
            _ => continue,
        };
        return Err(op.error(ir, format!("argument #{position} {problem}")));
    }
    body.map_or(Ok(()), |body| verify_steps(ir, *op, body, signature.results()))
}

/// Without operands an op stands at the top, and its block gets the payload's root.
fn verify_entry(ir: &Ir, op: Op, block: Block) -> Verdict {
    let arguments = block.argument_types(ir);
    let takes_ops = arguments.first().is_some_and(|&first| HandleKind::of(first) == HandleKind::Ops);
    require(ir, op, takes_ops, "needs a handle to ops as the first argument of its block")?;
    if op.operand_count(ir) > 0 {
        require(ir, op, op.operand_types(ir) == arguments, "needs a block argument of the type of each operand")?;
    } else {
        let is_nested = op.ancestors(ir).any(|outer| outer.is::<Sequence>(ir) || outer.is::<Alternatives>(ir));
        require(ir, op, !is_nested, "needs an operand, since it is nested")?;
    }
    verify_steps(ir, op, block, &op.result_types(ir))
}

fn verify_entries(op: Op, ir: &Ir) -> Verdict {
    op.regions(ir).iter().filter_map(|region| region.entry_block(ir)).try_for_each(|block| verify_entry(ir, op, block))
}

fn verify_sequence(op: Sequence, ir: &Ir) -> Verdict {
    let has_root = op.root(ir).is_some() || op.operand_count(ir) == 0;
    require(ir, op, has_root, "cannot have extra operands without a root")?;
    verify_entries(*op, ir)
}

fn verify_alternatives(op: Alternatives, ir: &Ir) -> Verdict {
    require(ir, op, op.region_count(ir) > 0, "needs a region")?;
    verify_entries(*op, ir)
}

fn verify_foreach(op: Foreach, ir: &Ir) -> Verdict {
    let Some(body) = op.body(ir).entry_block(ir) else { return Ok(()) };
    let fits = op.operand_types(ir) == body.argument_types(ir);
    require(ir, op, fits, "needs a block argument of the type of each operand")?;
    verify_steps(ir, *op, body, &op.result_types(ir))
}

fn verify_split_handle(op: SplitHandle, ir: &Ir) -> Verdict {
    let is_result = |position| (0..op.result_count(ir) as i64).contains(&position);
    require(ir, op, op.overflow_result(ir).is_none_or(is_result), "has an 'overflow_result' that is not a result")?;
    let kind = HandleKind::of(op.handle(ir).ty(ir));
    let fits = op.result_types(ir).iter().all(|&ty| HandleKind::of(ty) == kind);
    require(ir, op, fits, "must give handles of the kind that it takes")
}

fn verify_positions(op: Op, ir: &Ir) -> Verdict {
    let positions = op.attribute(ir, "raw_position_list").and_then(Attribute::as_i64_array).unwrap_or_default();
    if op.attribute(ir, "is_all").is_some() {
        let is_alone = positions.is_empty() && op.attribute(ir, "is_inverted").is_none();
        return require(ir, op, is_alone, "cannot have positions beside 'all'");
    }
    require(ir, op, !positions.is_empty(), "needs positions, or 'all'")?;
    require(ir, op, positions.iter().collect::<FxHashSet<_>>().len() == positions.len(), "lists a position twice")
}

fn verify_apply_patterns(op: ApplyPatterns, ir: &Ir) -> Verdict {
    let is_step = |inner: &Op| inner.operand_count(ir) + inner.result_count(ir) > 0 || inner.is::<Yield>(ir);
    op.patterns(ir).ops(ir).find(is_step).map_or(Ok(()), |step| Err(step.error(ir, "does not name a set of patterns")))
}

fn verify_apply_registered_pass(op: ApplyRegisteredPass, ir: &Ir) -> Verdict {
    let values = op.options(ir).entries().iter().map(|(_, value)| value);
    let items = values.flat_map(|value| value.as_array().unwrap_or(std::slice::from_ref(value)));
    let mut indices: Vec<usize> = items.filter_map(|&item| operand_index(item)).collect();
    indices.sort_unstable();
    let is_exact = indices.into_iter().eq(0..op.dynamic_options(ir).len());
    require(ir, op, is_exact, "must use each parameter in its options exactly once")
}

fn require_permutation(ir: &Ir, op: impl Into<Op>, name: &str, order: &[i64]) -> Verdict {
    let mut sorted = order.to_vec();
    sorted.sort_unstable();
    require(ir, op, sorted.into_iter().eq(0..order.len() as i64), &format!("needs a permutation in '{name}'"))
}

fn require_loops(ir: &Ir, op: Op, expected: usize) -> Verdict {
    let given = op.result_count(ir) - 1;
    require(ir, op, given == expected, &format!("makes {expected} loops, but has results for {given}"))
}

fn count_tiled(sizes: &[i64]) -> usize {
    sizes.iter().filter(|&&size| size != 0).count()
}

fn verify_tile_using_for(op: TileUsingFor, ir: &Ir) -> Verdict {
    require_loops(ir, *op, count_tiled(op.static_sizes(ir)))
}

fn verify_tile_using_forall(op: TileUsingForall, ir: &Ir) -> Verdict {
    let listed = [op.static_num_threads(ir), op.static_tile_sizes(ir)].map(|sizes| usize::from(!sizes.is_empty()));
    let threads = listed[0] + usize::from(op.packed_num_threads(ir).is_some());
    let sizes = listed[1] + usize::from(op.packed_tile_sizes(ir).is_some());
    require(ir, op, threads <= 1 && sizes <= 1, "cannot have the same sizes both listed and packed")?;
    require(ir, op, threads + sizes > 0, "needs 'num_threads' or 'tile_sizes'")
}

fn verify_fuse(op: Fuse, ir: &Ir) -> Verdict {
    let (sizes, order) = (op.static_tile_sizes(ir), op.static_tile_interchange(ir));
    let mut seen = FxHashSet::default();
    let is_new_loop = |&position: &i64| (0..sizes.len() as i64).contains(&position) && seen.insert(position);
    let is_valid = order.iter().filter(|&&position| position != DYNAMIC).all(is_new_loop);
    require(ir, op, is_valid, "needs distinct positions of tile sizes in 'interchange'")?;
    require_loops(ir, *op, if op.use_forall(ir) { 1 } else { count_tiled(sizes) })
}

fn verify_interchange(op: Interchange, ir: &Ir) -> Verdict {
    require_permutation(ir, op, "iterator_interchange", op.iterator_interchange(ir))
}

fn verify_split(op: Split, ir: &Ir) -> Verdict {
    let is_dynamic = op.static_chunk_sizes(ir) == DYNAMIC;
    require(ir, op, is_dynamic == op.dynamic_chunk_sizes(ir).is_some(), "needs either a static or a dynamic size")
}

fn verify_pack_transpose(op: PackTranspose, ir: &Ir) -> Verdict {
    let (outer, inner) = (op.outer_perm(ir), op.inner_perm(ir));
    require(ir, op, outer.len() + inner.len() > 0, "needs 'outer_perm' or 'inner_perm'")?;
    require_permutation(ir, op, "outer_perm", outer)?;
    require_permutation(ir, op, "inner_perm", inner)
}

fn integers(list: Option<Attribute>) -> Vec<i64> {
    list.and_then(Attribute::as_array).unwrap_or_default().iter().filter_map(|item| item.as_i64()).collect()
}

fn verify_pad(op: Pad, ir: &Ir) -> Verdict {
    let [flags, dimensions] = ["nofold_flags", "padding_dimensions"].map(|name| integers(op.attribute(ir, name)));
    require(ir, op, flags.iter().all(|flag| (0..=1).contains(flag)), "needs zeros and ones in 'nofold_flags'")?;
    require(ir, op, dimensions.iter().all(|&dimension| dimension >= 0), "has a negative padding dimension")?;
    let multiples = op.static_pad_to_multiple_of(ir).len();
    require(ir, op, multiples == 0 || multiples == dimensions.len(), "needs a multiple for each padding dimension")?;
    for &order in op.attribute(ir, "transpose_paddings").and_then(Attribute::as_array).unwrap_or_default() {
        require_permutation(ir, op, "transpose_paddings", &integers(Some(order)))?;
    }
    let copies = ["bufferization.materialize_in_destination", "linalg.copy", "none"];
    require(ir, op, copies.contains(&op.copy_back_op(ir)), "has an unknown 'copy_back_op'")
}

fn verify_one_shot_bufferize(op: OneShotBufferize, ir: &Ir) -> Verdict {
    let reports = op.print_conflicts(ir) || op.dump_alias_sets(ir);
    require(ir, op, !reports || op.test_analysis_only(ir), "reports on the analysis only with 'test_analysis_only'")
}

/// The signature of the sequence `callee`, which must take handles like `inputs`, and only read them if it is a matcher.
fn signature(
    ir: &Ir,
    op: Op,
    callee: Attribute,
    inputs: &[Type],
    is_matcher: bool,
) -> Result<FunctionType, Diagnostic> {
    let sequence = NamedSequence::resolve(ir, op, callee);
    let ty = sequence.and_then(|sequence| sequence.attribute(ir, "function_type")?.as_type()?.as_function());
    let (sequence, ty) = sequence.zip(ty).ok_or_else(|| op.error(ir, format!("finds no named sequence {callee}")))?;
    require(ir, op, are_same_kinds(ty.inputs(), inputs), &format!("has handles that {callee} does not take"))?;
    let consumes = (0..inputs.len()).any(|position| sequence.marks(ir, position, CONSUMED));
    require(ir, op, !(is_matcher && consumes), &format!("has a matcher, {callee}, that consumes an argument"))?;
    Ok(ty)
}

struct CallsMatcher;

impl SymbolUser for CallsMatcher {
    fn verify_symbol_uses(&self, ir: &Ir, op: Op) -> Verdict {
        let matcher = signature(ir, op, CollectMatching::wrap(op).matcher(ir), &op.operand_types(ir), true)?;
        require(ir, op, are_same_kinds(matcher.results(), &op.result_types(ir)), "needs the results of its matcher")
    }
}

struct CallsMatchersAndActions;

impl SymbolUser for CallsMatchersAndActions {
    fn verify_symbol_uses(&self, ir: &Ir, op: Op) -> Verdict {
        let (typed, mut seen) = (ForeachMatch::wrap(op), FxHashSet::default());
        for (&matcher, &action) in typed.matchers(ir).iter().zip(typed.actions(ir)) {
            require(ir, op, seen.insert(matcher), &format!("lists the matcher {matcher} twice"))?;
            let found = signature(ir, op, matcher, &op.operand_types(ir), true)?.results();
            let given = signature(ir, op, action, found, false)?.results();
            require(ir, op, are_same_kinds(given, &op.result_types(ir)[1..]), "needs the results of its actions")?;
        }
        Ok(())
    }
}
