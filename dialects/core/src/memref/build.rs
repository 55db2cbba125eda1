//! Builders that take mixed lists of constants and values.

use terrace_interfaces::{Folded, Slice};
use terrace_ir::{Attribute, Ir, Rewriter, Type, TypedOp, Value};

use super::layout::strided_view;
use super::{Alloc, GetGlobal, Global, ReinterpretCast, SubView};
use crate::shaped::{slice_state, static_sizes};

impl Alloc {
    /// Creates a contiguous buffer with these sizes.
    pub fn build(rw: &mut Rewriter, sizes: &[Folded], element: Type, space: Option<Attribute>) -> Self {
        let (shape, dynamic_sizes) = Folded::split(sizes);
        Self::create(rw, Type::memref_with(&shape, element, None, space), &dynamic_sizes, &[])
    }
}

impl SubView {
    /// Creates the view of `slice` of `source`, with all its dimensions. Panics unless `source` is strided.
    pub fn build(rw: &mut Rewriter, source: Value, slice: &Slice) -> Self {
        let ty = Self::infer_type(source.ty(rw), slice).expect("the source of a subview is strided");
        Self::build_as(rw, ty, source, slice)
    }

    /// Creates the view of `slice` of `source` under the type `ty`, which may leave out dimensions.
    pub fn build_as(rw: &mut Rewriter, ty: Type, source: Value, slice: &Slice) -> Self {
        Self::wrap(rw.create(&slice_state::<Self>(Some(ty), &[source], slice)))
    }
}

impl ReinterpretCast {
    /// Creates a view of the buffer under `source`. `view` has one offset, and its strides count elements.
    pub fn build(rw: &mut Rewriter, source: Value, view: &Slice) -> Self {
        let [offsets, shape, strides] = view.parts().map(static_sizes);
        Self::build_as(rw, strided_view(source.ty(rw), &shape, &strides, offsets[0]), source, view)
    }

    /// Like [`ReinterpretCast::build`], under the type `ty`.
    pub fn build_as(rw: &mut Rewriter, ty: Type, source: Value, view: &Slice) -> Self {
        Self::wrap(rw.create(&slice_state::<Self>(Some(ty), &[source], view)))
    }
}

impl GetGlobal {
    /// The global that it names.
    pub fn global(self, ir: &Ir) -> Option<Global> {
        self.resolve_name(ir, self.name(ir))?.cast(ir)
    }
}

impl Global {
    /// The elements that it always holds, if it is constant and defined here.
    pub fn constant_elements(self, ir: &Ir) -> Option<Attribute> {
        self.initial_value(ir).filter(|value| self.constant(ir) && value.is_elements())
    }
}
