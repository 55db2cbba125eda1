//! The standard interfaces, and the questions that passes ask through them.

pub use terrace_interfaces::{
    ArgAndResultAttrs, BoundsBuilder, Branch, Call, Callable, Callee, Canonicalize, Cast, ConditionallySpeculatable,
    CopyLike, DataLayout, DataLayoutSpec, DataLayoutType, DerivedAttribute, DestinationStyle, DestructurableAccess,
    DestructurableAllocation, Divisor, Effect, EffectKind, Fold, FoldInPlace, Folded, Function, IndexingMap,
    InferDivisor, InferIntRange, InferShapedType, InferType, InlineAnywhere, Inliner, IntRange, Interval, IntoFolded,
    InvocationBounds, IteratorType, LoopBounds, LoopLike, MaterializeConstant, MemoryEffects, MemorySlot, NoWrap,
    OffsetSizeAndStride, ParallelCombining, PromotableAccess, PromotableAllocation, Quantity, Quotient, Reading,
    RegionBranch, RegionEdge, RegionPoint, RegionTerminator, ReifyRankedShapedType, Relation, RequireAtRuntime,
    RuntimeVerifiable, Scalar, ScalarSemantics, SelectLike, ShapeComponents, ShapedDim, Side, Slice, SlotAccess,
    Structured, Subset, SubsetExtraction, SubsetInsertion, UndefinedBehavior, ValueBounds, ViewLike, all_effects,
    constant_int, constant_operands, constant_value, create_inferred, erase_operands, erase_results, fold,
    fold_in_place, fold_new, inline_region, is_memory_effect_free, is_pure, is_repetitive, is_speculatable,
    is_trivially_dead, materialize_constant, own_effects, range_of_constant, rebuild_op, region_edges, region_reaches,
    reify_shape, reify_size, would_be_trivially_dead,
};
