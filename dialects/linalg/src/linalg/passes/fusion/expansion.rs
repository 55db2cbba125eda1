//! Fusion of a structured op with a reshape, by splitting its loops.

use terrace_dialects_base::arith;
use terrace_dialects_core::shaped::{self, Reassociation, Reshape};
use terrace_dialects_core::{affine, tensor};
use terrace_interfaces::Folded;
use terrace_ir::{AffineExpr, Dominance, Ir, List, Op, Rewriter, Rewritten, Value};

use crate::linalg::access::{Access, are_consistent, build_generic, read_counter};
use crate::linalg::models::projection;
use crate::linalg::permutation::{inverse, positions};
use crate::linalg::{Copy as CopyOp, Fill, StructuredOp, Transpose};

fn is_expandable(ir: &Ir, op: StructuredOp, operand: usize) -> bool {
    let maps = op.indexing_maps(ir);
    op.is_on_tensors(ir)
        && maps[operand].result_count() > 0
        && maps.iter().all(|map| map.is_projected_permutation(false))
}

/// op(collapse_shape(x)) => collapse_shape(op(x)), if the reshape has no other use.
pub(super) fn structured_of_collapse(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let op = StructuredOp::of(rw, op)?;
    op.inputs(rw).into_iter().enumerate().find_map(|(input, value)| {
        let reshape = Reshape::of(rw, *value.defined_by::<tensor::CollapseShape>(rw)?)?;
        (value.single_use(rw).is_some() && is_expandable(rw, op, input)).then_some(())?;
        rw.attempt(|rw| {
            let sizes = shaped::mixed_sizes(rw, reshape.source);
            let expansion = Expansion::new(rw, op, input, &reshape.groups, &sizes)?;
            expansion.apply(rw, op, Some((input, reshape.source))).map(|_| Rewritten)
        })
    })
}

/// expand_shape(op(x)) => op(expand_shape(x)), if the op has no other use.
pub(super) fn expand_of_structured(expand: tensor::ExpandShape, rw: &mut Rewriter) -> Option<Rewritten> {
    let reshape = Reshape::of(rw, *expand)?;
    let (op, position) = (StructuredOp::of(rw, reshape.source.defining_op(rw)?)?, reshape.source.position(rw));
    let init = op.input_count(rw) + position;
    (op.users(rw).nth(1).is_none() && is_expandable(rw, op, init)).then_some(())?;
    rw.attempt(|rw| {
        let sizes = reshape.output_shape.as_ref()?;
        sizes.iter().filter_map(|size| size.as_value()).try_for_each(|size| make_available(rw, size, *op, 0))?;
        rw.focus(op);
        let expanded = Expansion::new(rw, op, init, &reshape.groups, sizes)?.apply(rw, op, None)?;
        rw.focus(expand);
        Some(shaped::replace_with_cast(rw, expand, expanded.result(rw, position)))
    })
}

/// Moves the pure ops that compute `value` before `user`, unless they depend on it or lie too deep.
fn make_available(rw: &mut Rewriter, value: Value, user: Op, depth: usize) -> Option<()> {
    const MAX_DEPTH: usize = 16;
    if Dominance::new().value_dominates(rw, value, user) {
        return Some(());
    }
    let op = value.defining_op(rw).filter(|&op| op != user && op.region_count(rw) == 0 && depth < MAX_DEPTH)?;
    let runs_anyway = op.parent_block(rw) == user.parent_block(rw) && terrace_interfaces::is_memory_effect_free(rw, op);
    (runs_anyway || terrace_interfaces::is_pure(rw, op)).then_some(())?;
    op.operands(rw).into_iter().try_for_each(|operand| make_available(rw, operand, user, depth + 1))?;
    rw.move_op(op, terrace_ir::InsertionPoint::Before(user));
    Some(())
}

/// The loops that each loop of an op is split into.
struct Expansion {
    loops: Reassociation,
    sizes: List<Folded>,
}

impl Expansion {
    /// The split that gives `operand` the `sizes`, in `groups`.
    fn new(
        rw: &mut Rewriter,
        op: StructuredOp,
        operand: usize,
        groups: &Reassociation,
        sizes: &[Folded],
    ) -> Option<Self> {
        let mut parts: Vec<List<Folded>> = op.loop_sizes(rw).iter().map(|&size| List::from_slice(&[size])).collect();
        for (counter, group) in op.indexing_maps(rw)[operand].dim_positions()?.into_iter().zip(groups.groups()) {
            parts[counter as usize] = sizes[group].into();
        }
        let loops = Reassociation::from_lengths(parts.iter().map(|part| part.len()));
        Some(Self { loops, sizes: parts.into_iter().flatten().collect() })
    }

    /// The new loops that index an operand, and which of them make up each old dimension.
    fn split(&self, access: Access) -> (List<usize>, Reassociation) {
        let groups =
            || access.map.results().iter().filter_map(|index| index.as_dim()).map(|old| self.loops.group(old as usize));
        (groups().flatten().collect(), Reassociation::from_lengths(groups().map(|group| group.len())))
    }

    fn expand(&self, rw: &mut Rewriter, access: Access, given: Option<Value>) -> Option<Access> {
        let ((counters, groups), ty) = (self.split(access), access.value.ty(rw));
        let map = projection(self.sizes.len(), &counters);
        if given.is_some() || counters.len() == access.map.result_count() {
            return Some(Access { value: given.unwrap_or(access.value), map });
        }
        let sizes: List<Folded> = counters.iter().map(|&counter| self.sizes[counter]).collect();
        let shape = shaped::static_sizes(&sizes);
        (groups.collapse_shape(&shape)[..] == *ty.shape()?).then_some(())?;
        Some(Access { value: shaped::expand(rw, ty.with_shape(&shape), access.value, &groups, &sizes), map })
    }

    /// Replaces `op` with one over the new loops. `given` is an operand that is at hand in its expanded form.
    fn apply(&self, rw: &mut Rewriter, op: StructuredOp, given: Option<(usize, Value)>) -> Option<Op> {
        let (old, input_count) = (op.accesses(rw), op.input_count(rw));
        let given = |operand| given.filter(|given| given.0 == operand).map(|given| given.1);
        let new: Vec<Access> = (0..old.len()).map(|at| self.expand(rw, old[at], given(at))).collect::<Option<_>>()?;
        are_consistent(rw, &new).then_some(())?;
        let expanded = self.create(rw, op, &new);
        let mut results = expanded.results(rw);
        for (result, &init) in results.iter_mut().zip(&old[input_count..]) {
            if result.ty(rw) != init.value.ty(rw) {
                *result = shaped::collapse(rw, init.value.ty(rw), *result, &self.split(init).1);
            }
        }
        rw.replace(op, results);
        Some(expanded)
    }

    fn create(&self, rw: &mut Rewriter, op: StructuredOp, accesses: &[Access]) -> Op {
        let operands: List<Value> = accesses.iter().map(|access| access.value).collect();
        if op.is::<Fill>(rw) || op.is::<CopyOp>(rw) {
            return *op.clone_with(rw, &operands);
        } else if let Some(transpose) = op.cast::<Transpose>(rw) {
            let input_loops = inverse(&positions(transpose.permutation(rw)));
            let input_loops: List<usize> = input_loops.into_iter().flat_map(|old| self.loops.group(old)).collect();
            return *Transpose::build(rw, operands[0], operands[1], &inverse(&input_loops));
        }
        let kinds = op.iterator_types(rw).into_iter().zip(self.loops.groups());
        let iterators: List<_> = kinds.flat_map(|(kind, group)| group.map(move |_| kind)).collect();
        *build_generic(rw, accesses, op.input_count(rw), &iterators, |rw, elements| {
            op.clone_body_with(rw, elements, &mut |rw, old| self.old_counter(rw, old))
        })
    }

    fn old_counter(&self, rw: &mut Rewriter, old: usize) -> Value {
        let group = self.loops.group(old);
        let digits: List<Value> = (group.start + 1..group.end).map(|counter| read_counter(rw, counter)).collect();
        let mut counter = Folded::from(read_counter(rw, group.start));
        let step = AffineExpr::dim(0) + AffineExpr::dim(1) * AffineExpr::symbol(0);
        for (digit, &size) in digits.into_iter().zip(&self.sizes[group.start + 1..]) {
            counter = affine::folded_expr(rw, step, &[digit.into(), counter, size]);
        }
        arith::index_value(rw, counter)
    }
}
