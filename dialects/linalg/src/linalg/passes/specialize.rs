//! From `linalg.generic` to a named op. Each candidate is built, and kept if it has the same loops and body.

use terrace_interfaces::{IteratorType, constant_value, indexed_shape, is_indexed};
use terrace_ir::{
    AffineExpr, AffineOp, Attribute, DenseElements, Ir, List, Op, OpDef, Rewriter, Trait, Type, TypedOp, Value,
};

use crate::linalg::named::is_named;
use crate::linalg::permutation::{complement, inverse, pick};
use crate::linalg::{
    Add, BatchMatmul, Broadcast, ConvolutionDims, Copy as CopyOp, DIALECT, Div, Exp, Fill, Generic, Matmul, Mul,
    StructuredOp, Sub, Transpose, TypeFn, TypeFnAttr, build_named,
};

/// Replaces `generic` with a copy, fill, broadcast, transposition, `exp`, basic arithmetic op, matrix product,
/// convolution or pooling, if it is one.
pub fn specialize(rw: &mut Rewriter, generic: Generic) -> Option<Op> {
    let op = generic.structured(rw);
    (op.inits(rw).len() == 1).then_some(())?;
    rw.focus(op);
    let named = as_fill(rw, op).or_else(|| as_elementwise(rw, op)).or_else(|| as_movement(rw, op));
    let named = named.or_else(|| as_product(rw, op)).or_else(|| as_window(rw, op))?;
    rw.replace(op, named);
    Some(named)
}

/// What the body yields, if it does nothing else.
fn forwarded(ir: &Ir, op: StructuredOp) -> Option<Value> {
    (op.body(ir).first_op(ir) == op.body(ir).last_op(ir)).then(|| op.yielded(ir)[0])
}

fn as_fill(rw: &mut Rewriter, op: StructuredOp) -> Option<Op> {
    let (yielded, inputs) = (forwarded(rw, op)?, op.inputs(rw));
    let value = match inputs[..] {
        [] => constant_value(rw, yielded).map(|_| yielded)?,
        [input] if yielded == op.body(rw).argument(rw, 0) && !is_indexed(input.ty(rw)) => input,
        _ => return None,
    };
    (op.is_parallel(rw) && op.overwrites(rw, inputs.len())).then(|| *Fill::build(rw, value, op.inits(rw)[0]))
}

fn as_movement(rw: &mut Rewriter, op: StructuredOp) -> Option<Op> {
    let &[source, target] = &op.accesses(rw)[..] else { return None };
    let moves = forwarded(rw, op)? == op.body(rw).argument(rw, 0) && is_indexed(source.value.ty(rw));
    (moves && op.is_parallel(rw) && target.map.is_permutation()).then_some(())?;
    // The dimension of the target that each dimension of the source goes to.
    let places = source.map.compose(target.map.inverse_permutation()?);
    let places: List<usize> = places.dim_positions()?.into_iter().map(|place| place as usize).collect();
    let shape = indexed_shape(target.value.ty(rw));
    (source.map.is_projected_permutation(false) && pick(shape, &places)[..] == *indexed_shape(source.value.ty(rw)))
        .then_some(())?;
    if places.len() == shape.len() {
        return Some(*Transpose::build(rw, source.value, target.value, &inverse(&places)));
    }
    places.is_sorted().then(|| *Broadcast::build(rw, source.value, target.value, &complement(&places, shape.len())))
}

fn as_elementwise(rw: &mut Rewriter, op: StructuredOp) -> Option<Op> {
    op.indexing_maps(rw).iter().all(|map| map.is_identity()).then_some(())?;
    let (order, defs): (&[usize], &[&'static OpDef]) = match op.input_count(rw) {
        1 if forwarded(rw, op).is_some() => (&[0], &[CopyOp::definition()]),
        1 => (&[0], &[Exp::definition()]),
        2 => {
            let first = op.body(rw).first_op(rw)?.iter_operands(rw).next();
            let order: &[usize] = if first == Some(op.body(rw).argument(rw, 1)) { &[1, 0] } else { &[0, 1] };
            (order, &[Add::definition(), Sub::definition(), Mul::definition(), Div::definition()])
        }
        _ => return None,
    };
    defs.iter().find_map(|def| try_named(rw, op, def, order, &[]))
}

fn as_product(rw: &mut Rewriter, op: StructuredOp) -> Option<Op> {
    op.is_contraction(rw).then_some(())?;
    let def = if op.loop_count(rw) == 3 { Matmul::definition() } else { BatchMatmul::definition() };
    let unsigned = [("cast", TypeFnAttr::get(TypeFn::CastUnsigned))];
    try_named(rw, op, def, &[0, 1], &[]).or_else(|| try_named(rw, op, def, &[0, 1], &unsigned))
}

fn as_window(rw: &mut Rewriter, op: StructuredOp) -> Option<Op> {
    let (dims, order) = (ConvolutionDims::of(rw, op)?, List::from_iter(0..op.input_count(rw)));
    let steps = |steps: &[i64]| {
        let ty = Type::tensor(&[steps.len() as i64], Type::int(64));
        Attribute::from(DenseElements::from_attributes(ty, steps.iter().map(|&step| Attribute::i64(step)), rw.blobs()))
    };
    let attributes = [("strides", steps(&dims.strides)), ("dilations", steps(&dims.dilations))];
    DIALECT.get().ops().iter().filter(|def| is_named(def)).find_map(|def| {
        let attributes = if def.property_slot("strides").is_some() { &attributes[..] } else { &[] };
        try_named(rw, op, def, &order, attributes)
    })
}

/// Creates the op `def` on the inputs of `op` in `order`, if it does what `op` does.
fn try_named(
    rw: &mut Rewriter,
    op: StructuredOp,
    def: &'static OpDef,
    order: &[usize],
    attributes: &[(&str, Attribute)],
) -> Option<Op> {
    let operands: List<usize> = order.iter().copied().chain([order.len()]).collect();
    rw.attempt(|rw| {
        let named = build_named(rw, def, &pick(&op.inputs(rw), order), &op.inits(rw), attributes).ok()?;
        let (named, unchanged) = (StructuredOp::of(rw, named)?, List::from_iter(0..operands.len()));
        let (ours, theirs) = (op.body(rw), named.body(rw));
        let elements: Vec<_> = pick(&ours.arguments(rw), &operands).into_iter().zip(theirs.arguments(rw)).collect();
        let is_same = ours.ops(rw).count() == theirs.ops(rw).count()
            && loop_roles(rw, op, &operands)? == loop_roles(rw, named, &unchanged)?
            && compute_alike(rw, op.yielded(rw)[0], named.yielded(rw)[0], &elements);
        is_same.then_some(*named)
    })
}

/// Whether a loop is a reduction, and its factor in each index that it is part of.
type LoopRole = (bool, Vec<(usize, usize, i64)>);

/// The roles of the loops, sorted, if all indices are sums of scaled counters. Operands are numbered as in `operands`.
fn loop_roles(ir: &Ir, op: StructuredOp, operands: &[usize]) -> Option<Vec<LoopRole>> {
    let maps = Some(op.indexing_maps(ir)).filter(|maps| maps.len() == operands.len())?;
    let mut roles: Vec<LoopRole> =
        op.iterator_types(ir).iter().map(|&kind| (kind == IteratorType::Reduction, vec![])).collect();
    for (operand, map) in pick(&maps, operands).into_iter().enumerate() {
        for (dimension, &index) in map.results().iter().enumerate() {
            let mut terms: Vec<AffineExpr> = vec![index];
            while let Some(term) = terms.pop() {
                if let Some((left, right)) = term.as_binary(AffineOp::Add) {
                    terms.extend([left, right]);
                } else {
                    let (counter, factor) = term.as_binary_with_constant(AffineOp::Mul).unwrap_or((term, 1));
                    roles.get_mut(counter.as_dim()? as usize)?.1.push((operand, dimension, factor));
                }
            }
        }
    }
    roles.sort_unstable();
    Some(roles)
}

/// Whether `ours` is computed as `theirs` is, flags aside, from `elements` that correspond. The depth is that
/// of a formula.
fn compute_alike(ir: &Ir, ours: Value, theirs: Value, elements: &[(Value, Value)]) -> bool {
    let Some((a, b)) = ours.defining_op(ir).zip(theirs.defining_op(ir)) else {
        return elements.contains(&(ours, theirs));
    };
    let agree = |operands: &mut dyn Iterator<Item = Value>| {
        operands.zip(b.iter_operands(ir)).all(|(ours, theirs)| compute_alike(ir, ours, theirs, elements))
    };
    let rounds_alike = a.attribute(ir, "roundingmode") == b.attribute(ir, "roundingmode");
    (a.name(ir), ours.ty(ir), a.operand_count(ir)) == (b.name(ir), theirs.ty(ir), b.operand_count(ir))
        && rounds_alike
        && (agree(&mut a.iter_operands(ir))
            || (a.has_trait(ir, Trait::Commutative) && agree(&mut a.iter_operands(ir).rev())))
}
