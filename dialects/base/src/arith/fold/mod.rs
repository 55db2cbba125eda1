//! Folds. Each function here is an op's identities; constants are computed by its semantics.

mod compare;
mod conversion;
mod float;
mod integer;

pub(super) use conversion::element_width;
use terrace_irdl::Natives;

use crate::scalar::folding::{Folds, always};

pub(super) fn bind(natives: &mut Natives) {
    let folds = &mut Folds { natives, table: super::eval::SEMANTICS, admits: always, spreads_poison: true };
    integer::bind(folds);
    float::bind(folds);
    conversion::bind(folds);
    compare::bind(folds);
}
