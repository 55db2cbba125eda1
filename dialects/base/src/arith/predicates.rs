//! What the predicates of comparisons ask.

use std::cmp::Ordering;

use terrace_ir::{ApFloat, ApInt};

use super::{CmpFPredicate, CmpIPredicate};

impl CmpIPredicate {
    /// Whether it reads its operands as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// Whether it is `eq` or `ne`.
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether it holds for operands in this order.
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }

    /// Whether it holds for these operands.
    pub fn holds(self, lhs: &ApInt, rhs: &ApInt) -> bool {
        self.accepts(if self.is_signed() { lhs.scmp(rhs) } else { lhs.ucmp(rhs) })
    }

    /// The predicate that holds for exactly the orders that `accepts`; `None` if that is all or none of them.
    pub(super) fn accepting(signed: bool, accepts: impl Fn(Ordering) -> bool) -> Option<Self> {
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        let mut candidates = Self::ALL.iter().copied().filter(|one| one.is_equality() || one.is_signed() == signed);
        candidates.find(|one| orders.iter().all(|&order| one.accepts(order) == accepts(order)))
    }

    /// The predicate that holds where this one does not.
    pub fn inverted(self) -> Self {
        Self::accepting(self.is_signed(), |order| !self.accepts(order)).expect("each predicate has an inverse")
    }

    /// The predicate that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> Self {
        Self::accepting(self.is_signed(), |order| self.accepts(order.reverse())).expect("each predicate has a mirror")
    }
}

impl CmpFPredicate {
    /// Whether it holds for operands in this order, which is `None` if one is NaN.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else { return self as i64 >= Self::Ueq as i64 };
        match self {
            Self::False | Self::Uno => false,
            Self::Oeq | Self::Ueq => order.is_eq(),
            Self::Ogt | Self::Ugt => order.is_gt(),
            Self::Oge | Self::Uge => order.is_ge(),
            Self::Olt | Self::Ult => order.is_lt(),
            Self::Ole | Self::Ule => order.is_le(),
            Self::One | Self::Une => order.is_ne(),
            Self::Ord | Self::True => true,
        }
    }

    /// Whether it holds for these operands.
    pub fn holds(self, lhs: ApFloat, rhs: ApFloat) -> bool {
        self.accepts(lhs.partial_cmp(rhs))
    }
}
