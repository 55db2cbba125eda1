//! The roles of an op's operands.

use std::ops::Range;

use terrace_ir::{Attribute, Diagnostic, Ir, List, Name, Op, Use, Value, interface};

use crate::Folded;

/// An op whose results are its operands under other types.
pub trait Cast: Send + Sync {}
interface!(Cast);

/// An op whose result refers to the memory of one of its operands.
pub trait ViewLike: Send + Sync {
    /// The operand that is viewed.
    fn view_source(&self, ir: &Ir, op: Op) -> Value {
        op.operand(ir, 0)
    }
}
interface!(ViewLike);

/// What `view` is a view of, through any number of views; or else `view` itself.
pub fn underlying_buffer(ir: &Ir, view: Value) -> Value {
    let source = |view: &Value| {
        let op = view.defining_op(ir)?;
        Some(op.interface::<dyn ViewLike>(ir)?.view_source(ir, op))
    };
    // In a graph region, views can form a cycle.
    std::iter::successors(Some(view), source).take(ir.value_indices().end).last().unwrap_or(view)
}

/// An op that gives the size of one dimension of a shaped value.
pub trait ShapedDim: Send + Sync {
    /// The shaped value.
    fn shaped_value(&self, ir: &Ir, op: Op) -> Value {
        op.operand(ir, 0)
    }

    /// The number of the dimension.
    fn dimension(&self, ir: &Ir, op: Op) -> Folded {
        op.operand(ir, 1).into()
    }
}
interface!(ShapedDim);

/// An op that copies the contents of one buffer to another.
pub trait CopyLike: Send + Sync {
    /// The buffer that is read.
    fn copy_source(&self, ir: &Ir, op: Op) -> Value;

    /// The buffer that is written.
    fn copy_target(&self, ir: &Ir, op: Op) -> Value;

    /// Whether the op has both, which the verifier asks first. They may be missing from a variadic group.
    fn has_source_and_target(&self, _ir: &Ir, _op: Op) -> bool {
        true
    }
}
interface!(CopyLike, verify = verify_copy);

fn verify_copy(model: &dyn CopyLike, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    if !model.has_source_and_target(ir, op) {
        return Err(op.error(ir, "needs a source and a target to copy between"));
    }
    let (source, target) = (model.copy_source(ir, op).ty(ir), model.copy_target(ir, op).ty(ir));
    if source.is_shaped() && target.is_shaped() && !terrace_ir::shapes_compatible(source, target) {
        return Err(op.error(ir, format!("copies '{source}' to '{target}', which has another shape")));
    }
    Ok(())
}

/// An op whose result is one of two operands, by a condition.
pub trait SelectLike: Send + Sync {
    /// The condition, the value if it holds, and the value if it does not.
    fn choices(&self, ir: &Ir, op: Op) -> [Value; 3] {
        [0, 1, 2].map(|position| op.operand(ir, position))
    }
}
interface!(SelectLike);

/// An op that contributes one thread's part to the shared results of a parallel loop.
pub trait ParallelCombining: Send + Sync {
    /// The positions of the operands that it updates.
    fn updated_range(&self, ir: &Ir, op: Op) -> Range<usize>;
}
interface!(ParallelCombining);

/// An op with attributes that are not stored, since they follow from the rest of it.
pub trait DerivedAttribute: Send + Sync {
    /// Those that are known.
    fn derived_attributes(&self, ir: &Ir, op: Op) -> List<(Name, Attribute)>;
}
interface!(DerivedAttribute);

/// A box of elements with a distance between them in each dimension.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Slice {
    pub(crate) offsets: List<Folded>,
    pub(crate) sizes: List<Folded>,
    pub(crate) strides: List<Folded>,
}

impl Slice {
    /// Each list has one entry for each dimension.
    pub const fn new(offsets: List<Folded>, sizes: List<Folded>, strides: List<Folded>) -> Self {
        Self { offsets, sizes, strides }
    }

    /// Where it starts.
    #[inline]
    pub fn offsets(&self) -> &[Folded] {
        &self.offsets
    }

    /// With other [`offsets`](Self::offsets).
    pub fn with_offsets(self, offsets: List<Folded>) -> Self {
        Self { offsets, ..self }
    }

    /// The [`offsets`](Self::offsets), for changing.
    #[inline]
    pub fn offsets_mut(&mut self) -> &mut List<Folded> {
        &mut self.offsets
    }

    /// Replaces the [`offsets`](Self::offsets).
    #[inline]
    pub fn set_offsets(&mut self, offsets: List<Folded>) {
        self.offsets = offsets;
    }

    /// How many elements it has.
    #[inline]
    pub fn sizes(&self) -> &[Folded] {
        &self.sizes
    }

    /// The [`sizes`](Self::sizes), for changing.
    #[inline]
    pub fn sizes_mut(&mut self) -> &mut List<Folded> {
        &mut self.sizes
    }

    /// How far apart they are.
    #[inline]
    pub fn strides(&self) -> &[Folded] {
        &self.strides
    }

    /// The [`strides`](Self::strides), for changing.
    #[inline]
    pub fn strides_mut(&mut self) -> &mut List<Folded> {
        &mut self.strides
    }

    /// `[offsets, sizes, strides]`
    pub fn parts(&self) -> [&[Folded]; 3] {
        [&self.offsets, &self.sizes, &self.strides]
    }

    /// The [`parts`](Self::parts), for changing.
    pub fn parts_mut(&mut self) -> [&mut List<Folded>; 3] {
        [&mut self.offsets, &mut self.sizes, &mut self.strides]
    }

    /// Takes it apart into its [`parts`](Self::parts).
    pub fn into_parts(self) -> [List<Folded>; 3] {
        [self.offsets, self.sizes, self.strides]
    }
}

/// An op that works on a slice of a shaped value.
pub trait OffsetSizeAndStride: Send + Sync {
    /// The slice.
    fn slice(&self, ir: &Ir, op: Op) -> Slice;
}
interface!(OffsetSizeAndStride);

/// An op that is given its destinations: it updates a buffer in place, and returns a new version of a tensor.
pub trait DestinationStyle: Send + Sync {
    /// The positions of the destinations among the operands.
    fn init_range(&self, ir: &Ir, op: Op) -> Range<usize>;

    /// The destinations.
    fn inits(&self, ir: &Ir, op: Op) -> List<Value> {
        self.init_range(ir, op).map(|position| op.operand(ir, position)).collect()
    }

    /// The destination that `result` is a new version of.
    fn tied_init(&self, ir: &Ir, op: Op, result: Value) -> Use {
        Use::new(op, self.init_range(ir, op).start + result.position(ir))
    }

    /// The result that is the new version of the operand at `position`.
    fn tied_result(&self, ir: &Ir, op: Op, position: usize) -> Option<Value> {
        let inits = self.init_range(ir, op);
        (inits.contains(&position) && position - inits.start < op.result_count(ir))
            .then(|| op.result(ir, position - inits.start))
    }
}
interface!(DestinationStyle, verify = verify_destinations);

fn verify_destinations(model: &dyn DestinationStyle, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let inits: List<_> = model.inits(ir, op).iter().map(|init| init.ty(ir)).collect();
    if let Some(other) = inits.iter().find(|ty| !ty.is_tensor_like() && !ty.is_memref_like()) {
        return Err(op.error(ir, format!("expected each destination to be a tensor or a memref, but got '{other}'")));
    }
    let tensors: List<_> = inits.into_iter().filter(|ty| ty.is_tensor_like()).collect();
    let results: List<_> = op.result_types(ir).into_iter().filter(|ty| ty.is_tensor_like()).collect();
    if tensors != results {
        return Err(
            op.error(ir, format!("expected the tensor results {results:?} to match the destinations {tensors:?}"))
        );
    }
    Ok(())
}
