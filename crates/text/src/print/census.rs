//! A quick look at what an op holds, to learn which of the printer's slower steps it needs.

use std::ops::BitOrAssign;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{AttributeKind, Child, Ir, Op, TypeKind};

use super::PrintOptions;
use super::aliases::alias_stem;

/// A constant with more elements than this is streamed, rather than printed into a thread's buffer.
const LARGE_CONSTANT: usize = 4096;

/// What some ops, types or attributes hold.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    /// Something that gets an alias if it is printed.
    pub(super) has_aliases: bool,
    /// Something that is numbered as it is printed, or that is too large to buffer.
    pub(super) needs_one_thread: bool,
}

impl BitOrAssign for Census {
    fn bitor_assign(&mut self, other: Self) {
        self.has_aliases |= other.has_aliases;
        self.needs_one_thread |= other.needs_one_thread;
    }
}

/// What an op and all that is inside it hold.
#[derive(Default)]
pub(super) struct TreeCensus {
    pub(super) has_aliases: bool,
    /// A type needs one thread, and any op may print it.
    pub(super) needs_one_thread: bool,
    /// The ops that need the one thread, and those around them.
    pub(super) in_order: FxHashSet<Op>,
}

impl TreeCensus {
    pub(super) fn of(ir: &Ir, root: Op, options: &PrintOptions) -> Self {
        let mut taker = CensusTaker::default();
        let mut tree = Self { has_aliases: options.debuginfo, ..Self::default() };
        for op in root.walk(ir) {
            let mut census = taker.of_results_and_attributes(ir, op);
            if options.debuginfo {
                census |= taker.of(Child::Location(op.location(ir)));
            }
            let blocks = (0..op.region_count(ir)).flat_map(|region| op.region(ir, region).blocks(ir));
            for argument in blocks.flat_map(|block| block.arguments(ir)) {
                census |= taker.of(Child::Type(argument.ty(ir)));
                if options.debuginfo {
                    census |= taker.of(Child::Location(argument.location(ir)));
                }
            }
            tree.has_aliases |= census.has_aliases;
            if census.needs_one_thread {
                _ = op.self_and_ancestors(ir).all(|op| tree.in_order.insert(op));
            }
        }
        tree.needs_one_thread =
            taker.0.iter().any(|(item, census)| census.needs_one_thread && matches!(item, Child::Type(_)));
        tree
    }
}

/// Remembers its answers for what is not trivial.
#[derive(Default)]
pub(super) struct CensusTaker(FxHashMap<Child, Census>);

impl CensusTaker {
    /// Whether the op itself, apart from its regions and its location, holds something that can have an alias.
    pub(super) fn op_has_aliases(&mut self, ir: &Ir, op: Op) -> bool {
        self.of_results_and_attributes(ir, op).has_aliases
            || op.iter_operands(ir).any(|operand| self.of(Child::Type(operand.ty(ir))).has_aliases)
    }

    #[inline]
    fn of_results_and_attributes(&mut self, ir: &Ir, op: Op) -> Census {
        let mut census = Census::default();
        for result in op.iter_results(ir) {
            census |= self.of(Child::Type(result.ty(ir)));
        }
        let discardable = op.discardable(ir).entries().iter().map(|entry| entry.1);
        for attr in op.properties(ir).iter().flatten().copied().chain(discardable) {
            census |= self.of(Child::Attribute(attr));
        }
        census
    }

    #[inline]
    fn of(&mut self, item: Child) -> Census {
        match item {
            Child::Type(ty) if matches!(ty.kind(), TypeKind::Index | TypeKind::Integer { .. } | TypeKind::Float(_)) => {
                Census::default()
            }
            Child::Attribute(attr) if is_plain(attr.kind()) => Census::default(),
            Child::Location(location) if location.depth() == 1 => Census { has_aliases: true, needs_one_thread: false },
            _ => self.of_compound(item),
        }
    }

    fn of_compound(&mut self, item: Child) -> Census {
        if let Some(&census) = self.0.get(&item) {
            return census;
        }
        let needs_one_thread = matches!(item, Child::Attribute(attr) if match attr.kind() {
            AttributeKind::Distinct { .. } | AttributeKind::DenseResource { .. } => true,
            AttributeKind::Dense(elements) | AttributeKind::Sparse { values: elements, .. } => {
                !elements.is_splat() && elements.len() > LARGE_CONSTANT
            }
            _ => false,
        });
        let mut census = Census { has_aliases: alias_stem(item).is_some(), needs_one_thread };
        item.for_each_child(|child| census |= self.of(child));
        self.0.insert(item, census);
        census
    }
}

#[inline]
fn is_plain(kind: &AttributeKind) -> bool {
    use AttributeKind::*;
    matches!(kind, Unit | Integer { .. } | Float { .. } | String { ty: None, .. } | SymbolRef(_) | DenseArray(_))
}
