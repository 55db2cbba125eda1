//! Taking a view apart with `extract_strided_metadata`, and putting it together with `reinterpret_cast`.

use terrace_interfaces::{ConstantResults, Folded, InferType, PatternSet, Slice, replace_constant_results};
use terrace_ir::{Attribute, DYNAMIC, Ir, List, Op, OpState, Rewriter, Rewritten, Type, TypedOp};
use terrace_irdl::Natives;

use super::fold::fold_casts;
use super::{Cast, ExtractStridedMetadata, ReinterpretCast};
use crate::shaped::{fold_constants, replace_with_cast, same_slice, slice_of, static_sizes};

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn InferType>(ExtractStridedMetadata::NAME, &MetadataTypes);
    natives.model::<dyn ConstantResults>(ExtractStridedMetadata::NAME, &StaticMetadata);
}

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(static_metadata);
    patterns.add(reinterpret_of_metadata);
    patterns.add(reinterpret_of_constants);
}

struct MetadataTypes;

impl InferType for MetadataTypes {
    fn infer(&self, ir: &Ir, state: &OpState) -> Result<List<Type>, String> {
        let source = state.operands().first().map(|source| source.ty(ir)).filter(|source| source.is_ranked_memref());
        let source = source.ok_or("expected a ranked memref")?;
        let mut types = List::from_elem(Type::index(), 2 + 2 * source.rank().unwrap_or(0));
        types[0] = Type::memref_with(&[], source.element_or_self(), None, source.memory_space());
        Ok(types)
    }
}

/// `view`, which describes a memref of type `ty`, with all that is static in the type written as constants.
pub(super) fn with_static_entries(mut view: Slice, ty: Type) -> Slice {
    let (strides, offset) = ty.strides_and_offset().unwrap_or_default();
    let in_type = [&[offset], ty.shape().unwrap_or_default(), &strides].concat();
    let entries = view.parts_mut().into_iter().flatten();
    for (entry, known) in entries.zip(in_type).filter(|&(_, known)| known != DYNAMIC) {
        *entry = Folded::index(known);
    }
    view
}

/// Like [`with_static_entries`], with the values that are constants written as such too.
fn with_known_entries(ir: &Ir, mut view: Slice, ty: Type) -> Slice {
    fold_constants(ir, view.offsets_mut(), 0);
    fold_constants(ir, view.sizes_mut(), 0);
    fold_constants(ir, view.strides_mut(), i64::MIN);
    with_static_entries(view, ty)
}

impl ExtractStridedMetadata {
    /// The offset, sizes and strides of the source, as constants where its type has them.
    pub fn view(self, ir: &Ir) -> Slice {
        let folded = |values: &[_]| values.iter().copied().map(Folded::Value).collect();
        let (offsets, sizes, strides) =
            (folded(&[self.offset(ir)]), folded(&self.sizes(ir)), folded(&self.strides(ir)));
        with_static_entries(Slice::new(offsets, sizes, strides), self.source(ir).ty(ir))
    }
}

struct StaticMetadata;

impl ConstantResults for StaticMetadata {
    fn constant_results(&self, ir: &Ir, op: Op) -> List<Option<Attribute>> {
        let [offsets, sizes, strides] = ExtractStridedMetadata::wrap(op).view(ir).into_parts();
        let known = [offsets, sizes, strides].map(|list| static_sizes(&list)).concat();
        let numbers = known.into_iter().map(|number| (number != DYNAMIC).then(|| Attribute::index(number)));
        std::iter::once(None).chain(numbers).collect()
    }
}

/// What the type of the source tells becomes a constant. After that, a cast of the source has no more to say.
pub(super) fn static_metadata(op: ExtractStridedMetadata, rw: &mut Rewriter) -> Option<Rewritten> {
    let rewritten = replace_constant_results(rw, op.into());
    let is_strided = |cast: Cast| cast.source(rw).ty(rw).strides_and_offset().is_some();
    let can_skip_cast = op.source(rw).defined_by(rw).is_some_and(is_strided);
    can_skip_cast.then(|| fold_casts(rw, op.into(), None)).flatten().or(rewritten)
}

/// reinterpret_cast(base_buffer(x)) => x, if it describes x again, and otherwise reinterpret_cast(x).
fn reinterpret_of_metadata(op: ReinterpretCast, rw: &mut Rewriter) -> Option<Rewritten> {
    let metadata = op.source(rw).defined_by::<ExtractStridedMetadata>(rw)?;
    let (source, ty) = (metadata.source(rw), op.result(rw).ty(rw));
    let is_same_view = same_slice(rw, &metadata.view(rw), &with_known_entries(rw, slice_of(rw, op), ty));
    if is_same_view && Cast::is_valid(source.ty(rw), ty) {
        return Some(replace_with_cast(rw, op, source));
    }
    Some(op.set_source(rw, source))
}

/// reinterpret_cast(x) to sizes: [%c4] => cast(reinterpret_cast(x) to sizes: [4])
fn reinterpret_of_constants(op: ReinterpretCast, rw: &mut Rewriter) -> Option<Rewritten> {
    let written = slice_of(rw, op);
    let view = with_known_entries(rw, written.clone(), op.result(rw).ty(rw));
    let refined = (view != written).then(|| ReinterpretCast::build(rw, op.source(rw), &view))?;
    Some(replace_with_cast(rw, op, refined))
}
