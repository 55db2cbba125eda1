//! The type of the buffer of each tensor.

use rustc_hash::FxHashMap;
use terrace_ir::{Attribute, DYNAMIC, Ir, Op, Type, Value};

use super::interface::{defined_tensors, model_of, owner};
use super::{DefaultSpace, LayoutChoice, OneShotOptions};
use crate::bufferization::ToTensor;

/// The types of the buffers of tensors, as far as they are known.
pub struct BufferTypes<'a> {
    options: &'a OneShotOptions,
    known: FxHashMap<Value, Type>,
}

impl<'a> BufferTypes<'a> {
    pub(super) fn new(options: &'a OneShotOptions) -> Self {
        Self { options, known: FxHashMap::default() }
    }

    /// Works out the types in `ops`. A loop may yield a looser type than it is given, so this repeats until none changes.
    pub(super) fn infer(&mut self, ir: &Ir, ops: &[Op]) {
        let mut tensors = Vec::new();
        for &op in ops {
            let values = defined_tensors(ir, op);
            tensors.extend(
                model_of(ir, self.options, op)
                    .into_iter()
                    .flat_map(|model| values.iter().map(move |&value| (value, model))),
            );
        }
        // The results of an op come after what it holds, from which they may follow.
        let positions: FxHashMap<Op, usize> = ops.iter().copied().zip(0..).collect();
        let position = |value: Value| match value.defining_op(ir) {
            Some(op) => op.walk(ir).last().map(|last| (positions[&last], 2 * usize::from(last != op) + 1)),
            None => value.defining_block(ir).and_then(|block| block.first_op(ir)).map(|first| (positions[&first], 0)),
        };
        tensors.sort_by_cached_key(|&(value, _)| position(value));
        for _ in 0..=tensors.len() {
            let mut has_changed = false;
            for &(value, model) in &tensors {
                if let Some(ty) = model.buffer_type(ir, self, value) {
                    has_changed |= self.known.insert(value, ty) != Some(ty);
                }
            }
            if !has_changed {
                break;
            }
        }
    }

    /// The options of this run.
    #[doc(hidden)]
    pub fn options(&self) -> &'a OneShotOptions {
        self.options
    }

    /// The type of the buffer of `value`.
    pub fn of(&self, ir: &Ir, value: Value) -> Option<Type> {
        if let Some(conversion) = value.defined_by::<ToTensor>(ir) {
            return Some(conversion.buffer(ir).ty(ir));
        }
        let unknown = || {
            let is_foreign = model_of(ir, self.options, owner(ir, value)).is_none();
            self.with_layout(value.ty(ir), self.options.unknown_layout).filter(|_| is_foreign)
        };
        self.known.get(&value).copied().or_else(unknown)
    }

    /// The type of a new buffer for a tensor of type `ty`. `None` if it may have no default memory space.
    pub fn allocated(&self, ty: Type) -> Option<Type> {
        self.with_layout(ty, LayoutChoice::Identity)
    }

    pub(crate) fn with_layout(&self, ty: Type, layout: LayoutChoice) -> Option<Type> {
        let space = match self.options.default_space {
            DefaultSpace::Default => None,
            DefaultSpace::Encoding => ty.encoding(),
            DefaultSpace::Refused => return None,
        };
        Some(if layout == LayoutChoice::Identity { buffer_like(ty, None, space) } else { any_layout(ty, space) })
    }

    /// A type that the buffers of all `incoming` can be cast to.
    pub fn merged(&self, ir: &Ir, incoming: impl IntoIterator<Item = Value>) -> Option<Type> {
        let types = incoming.into_iter().filter_map(|value| self.of(ir, value));
        types.reduce(|a, b| if a == b { a } else { any_layout(a, a.memory_space()) })
    }
}

/// The memref type with the shape and elements of `ty`.
pub(crate) fn buffer_like(ty: Type, layout: Option<Attribute>, space: Option<Attribute>) -> Type {
    let space = space.filter(|space| space.as_i64() != Some(0));
    match ty.shape() {
        Some(shape) => Type::memref_with(shape, ty.element_or_self(), layout, space),
        None => Type::unranked_memref(ty.element_or_self(), space),
    }
}

/// [`buffer_like`] with a dynamic offset and dynamic strides.
pub(crate) fn any_layout(ty: Type, space: Option<Attribute>) -> Type {
    buffer_like(ty, Some(Attribute::strided(DYNAMIC, &vec![DYNAMIC; ty.rank().unwrap_or(0)])), space)
}
