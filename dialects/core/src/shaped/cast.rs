//! Casts between types that say more or less about the same value.

use terrace_ir::{DYNAMIC, IntoValues, Ir, List, Op, Rewriter, Rewritten, Type, Value};

use crate::{memref, tensor};

/// Whether `ty` says all that `other` says: both are ranked and differ only where `other` is dynamic.
pub fn is_as_static_as(ty: Type, other: Type) -> bool {
    let refines = |mine: &[i64], theirs: &[i64]| {
        mine.len() == theirs.len()
            && mine.iter().zip(theirs).all(|(&mine, &theirs)| mine == theirs || theirs == DYNAMIC)
    };
    let layout_refines = || match (ty.strides_and_offset(), other.strides_and_offset()) {
        (Some(mine), Some(theirs)) => refines(&mine.0, &theirs.0) && refines(&[mine.1], &[theirs.1]),
        _ => false,
    };
    ty.shape().zip(other.shape()).is_some_and(|(mine, theirs)| refines(mine, theirs))
        && ty.element_type() == other.element_type()
        && ty.encoding() == other.encoding()
        && (ty.is_tensor() || layout_refines())
}

/// The tensor type that says all that either says about the shape. `None` if they contradict each other.
pub fn join_types(a: Type, b: Type) -> Option<Type> {
    let (Some(first), Some(second)) = (a.shape(), b.shape()) else {
        return Some(if a.shape().is_some() { a } else { b });
    };
    let join = |(&first, &second): (&i64, &i64)| match (first, second) {
        (DYNAMIC, size) | (size, DYNAMIC) => Some(size),
        _ => (first == second).then_some(first),
    };
    let shape: List<i64> = first.iter().zip(second).map(join).collect::<Option<_>>()?;
    (first.len() == second.len()).then(|| Type::tensor(&shape, a.element_or_self()))
}

/// What `value` was cast from, if a `tensor.cast` or `memref.cast` that only drops static information defines it.
/// Its users can then work on that source instead.
pub fn forgetful_cast_source(ir: &Ir, value: Value) -> Option<Value> {
    let cast = value.producer(ir).filter(|op| op.is::<tensor::Cast>(ir) || op.is::<memref::Cast>(ir))?;
    let source = cast.operand(ir, 0);
    (source != value && is_as_static_as(source.ty(ir), value.ty(ir))).then_some(source)
}

/// `value` under the tensor or memref type `ty`, through a cast if it has another.
pub fn cast_to(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    if value.ty(rw) == ty {
        value
    } else if ty.is_tensor() {
        tensor::Cast::create(rw, ty, value).dest(rw)
    } else {
        memref::Cast::create(rw, ty, value).dest(rw)
    }
}

/// Replaces `op` with `with`, cast to the types of the results where they differ.
pub fn replace_with_cast(rw: &mut Rewriter, op: impl Into<Op>, with: impl IntoValues) -> Rewritten {
    let op = op.into();
    let typed = with.into_values(rw).into_iter().zip(op.result_types(rw));
    let values: List<Value> = typed.map(|(value, ty)| cast_to(rw, value, ty)).collect();
    rw.replace(op, values)
}

/// Replaces each operand of `op` for which `replacement`, given its position, has another value.
pub(crate) fn replace_operands(
    rw: &mut Rewriter,
    op: Op,
    replacement: impl Fn(&Ir, usize, Value) -> Option<Value>,
) -> Option<Rewritten> {
    let mut rewritten = None;
    for position in 0..op.operand_count(rw) {
        let old = op.operand(rw, position);
        if let Some(new) = replacement(rw, position, old).filter(|&new| new != old) {
            rewritten = Some(rw.set_operand(op, position, new));
        }
    }
    rewritten
}
