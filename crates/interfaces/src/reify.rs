//! The shapes of results, computed from the operands.

use terrace_ir::{DYNAMIC, Diagnostic, Ir, List, Op, Rewriter, Type, Value, interface};

use crate::Folded;

/// An op that can compute the sizes of its ranked results without running. A function is a model.
pub trait ReifyRankedShapedType: Send + Sync {
    /// The size of a dynamic dimension of `result`, built at the insertion point from what `op` uses.
    fn reify_size(&self, rw: &mut Rewriter, op: Op, result: Value, dimension: usize) -> Option<Folded>;
}
interface!(ReifyRankedShapedType);

impl<F: Fn(&mut Rewriter, Op, Value, usize) -> Option<Folded> + Send + Sync> ReifyRankedShapedType for F {
    fn reify_size(&self, rw: &mut Rewriter, op: Op, result: Value, dimension: usize) -> Option<Folded> {
        self(rw, op, result, dimension)
    }
}

/// The size of a dimension of `result`, from its type or its op's model. With `None`, nothing has changed.
pub fn reify_size(rw: &mut Rewriter, result: Value, dimension: usize) -> Option<Folded> {
    let size = *result.ty(rw).shape()?.get(dimension)?;
    if size != DYNAMIC {
        return Some(Folded::index(size));
    }
    let op = result.defining_op(rw)?;
    let model = op.interface::<dyn ReifyRankedShapedType>(rw)?;
    rw.attempt(|rw| model.reify_size(rw, op, result, dimension))
}

/// [`reify_size`] of every dimension of `result`.
pub fn reify_shape(rw: &mut Rewriter, result: Value) -> Option<List<Folded>> {
    let rank = result.ty(rw).rank()?;
    rw.attempt(|rw| (0..rank).map(|dimension| reify_size(rw, result, dimension)).collect())
}

/// What is known of a shaped type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShapeComponents {
    pub(crate) shape: Option<List<i64>>,
    pub(crate) element: Option<Type>,
}

impl ShapeComponents {
    /// Whether a value of type `ty` can be like this.
    pub fn admits(&self, ty: Type) -> bool {
        let sizes_agree = |(&a, &b): (&i64, &i64)| a == b || a == DYNAMIC || b == DYNAMIC;
        let shapes = self.shape.as_deref().zip(ty.shape());
        shapes.is_none_or(|(known, actual)| known.len() == actual.len() && known.iter().zip(actual).all(sizes_agree))
            && self.element.is_none_or(|element| element == ty.element_or_self())
    }

    /// What is known of a shaped type: `None` for an unknown rank or element type.
    pub const fn new(shape: Option<List<i64>>, element: Option<Type>) -> Self {
        Self { shape, element }
    }

    /// The sizes, some of which may be dynamic, if the rank is known.
    pub fn shape(&self) -> Option<&[i64]> {
        self.shape.as_deref()
    }

    /// The type of the elements.
    pub fn element(&self) -> Option<Type> {
        self.element
    }
}

/// An op whose operands tell something of the shapes of its results, which need not be ranked.
pub trait InferShapedType: Send + Sync {
    /// What follows for each result from the types of the operands and from the properties.
    fn infer_components(&self, ir: &Ir, op: Op) -> Result<List<ShapeComponents>, String>;

    /// The sizes of `result` as a one-dimensional tensor of indices, built at the insertion point.
    fn reify_shape_tensor(&self, _rw: &mut Rewriter, _op: Op, _result: Value) -> Option<Value> {
        None
    }
}
interface!(InferShapedType, verify = verify_components);

fn verify_components(model: &dyn InferShapedType, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let inferred = model.infer_components(ir, op).map_err(|reason| op.error(ir, reason))?;
    match op.result_types(ir).into_iter().zip(&inferred).find(|(ty, components)| !components.admits(*ty)) {
        Some((ty, _)) => Err(op.error(ir, format!("has a result of type '{ty}', which its operands rule out"))),
        None => Ok(()),
    }
}
