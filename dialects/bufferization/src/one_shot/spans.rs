//! Intervals of positions in a program, and finding those that overlap another.

use std::collections::BTreeMap;

use terrace_ir::Use;

/// The positions from `first` to `last`, both included.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub first: u32,
    pub last: u32,
}

impl Span {
    pub fn contains(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }

    pub fn join(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }
}

/// Operands with a span each. They are sorted by the bit length of their span's length and then by its start, so that
/// for each such class, those that overlap a span lie in one short range.
#[derive(Default)]
pub(super) struct SpanIndex {
    entries: BTreeMap<(u32, u32, u32, usize), (Span, Use)>,
    classes: u64,
}

impl SpanIndex {
    /// Adds `operand`, whose op is at `position`.
    pub fn insert(&mut self, span: Span, operand: Use, position: u32) {
        let class = u32::BITS - (span.last - span.first).leading_zeros();
        self.classes |= 1 << class;
        self.entries.insert((class, span.first, position, operand.position()), (span, operand));
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Span, Use)> {
        self.entries.values().copied()
    }

    pub fn overlapping(&self, span: Span) -> impl Iterator<Item = Use> {
        let classes = (0..u64::BITS - self.classes.leading_zeros()).filter(|class| self.classes >> class & 1 == 1);
        let near = classes.flat_map(move |class| {
            let earliest = u64::from(span.first).saturating_sub(1 << class) as u32;
            self.entries.range((class, earliest, 0, 0)..=(class, span.last, u32::MAX, usize::MAX))
        });
        near.filter(move |(_, (other, _))| other.last >= span.first).map(|(_, &(_, operand))| operand)
    }

    /// Adds the entries of `other`, in time that depends on the smaller of the two.
    pub fn absorb(&mut self, mut other: Self) {
        if other.len() > self.len() {
            std::mem::swap(self, &mut other);
        }
        self.classes |= other.classes;
        self.entries.extend(other.entries);
    }

    /// The first outcome of `test` on an entry of `self` and one of `other` that overlap.
    pub fn find_overlap<T>(&self, other: &Self, test: impl Fn(Use, Use) -> Option<T>) -> Option<T> {
        if self.len() <= other.len() {
            self.iter().find_map(|(span, mine)| other.overlapping(span).find_map(|theirs| test(mine, theirs)))
        } else {
            other.iter().find_map(|(span, theirs)| self.overlapping(span).find_map(|mine| test(mine, theirs)))
        }
    }
}
