//! The integer identities that `arith` and `index` have in common. Constants of commutative ops are on the right.

use terrace_ir::{ApInt, Value};

use super::folding::Folding;

/// op(x, 0) => x
pub(crate) fn zero_is_neutral(f: Folding) -> Option<Value> {
    f.rhs_is(ApInt::is_zero).then(|| f.lhs())
}

/// op(x, 1) => x
pub(crate) fn one_is_neutral(f: Folding) -> Option<Value> {
    f.rhs_is(ApInt::is_one).then(|| f.lhs())
}

/// op(x, neutral) => x, and op(x, absorbing) => absorbing
pub(crate) fn neutral_or_absorbing(
    f: Folding,
    neutral: fn(&ApInt) -> bool,
    absorbing: fn(&ApInt) -> bool,
) -> Option<Value> {
    let constant = f.rhs_int()?;
    if absorbing(&constant) { Some(f.rhs()) } else { neutral(&constant).then(|| f.lhs()) }
}

/// x * 1 => x, and x * 0 => 0
pub(crate) fn product(f: Folding) -> Option<Value> {
    neutral_or_absorbing(f, ApInt::is_one, ApInt::is_zero)
}
