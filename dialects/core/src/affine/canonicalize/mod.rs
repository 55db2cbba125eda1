//! The canonical forms of the affine ops.

mod conditions;
mod digits;
mod maps;

use terrace_interfaces::PatternSet;
use terrace_ir::TypedOp;

use super::{Apply, Load, Max, Min, Prefetch, Store, VectorLoad, VectorStore};

pub(super) fn populate(patterns: &mut PatternSet) {
    for root in [Apply::NAME, Load::NAME, Store::NAME, VectorLoad::NAME, VectorStore::NAME, Prefetch::NAME] {
        patterns.add_for(root, maps::compose_operands);
    }
    populate_extrema(patterns);
    patterns.add(conditions::drop_empty_else);
    patterns.add(conditions::inline_decided_condition);
    patterns.add(digits::cancel_common_tail);
    patterns.add(digits::drop_unit_results);
    patterns.add(digits::split_last_digit);
    patterns.add(digits::merge_digit_runs);
    patterns.add(digits::drop_leading_zero);
    patterns.add(digits::drop_unit_digits);
}

pub(super) fn populate_extrema(patterns: &mut PatternSet) {
    for root in [Min::NAME, Max::NAME] {
        patterns.add_for(root, maps::extremum_of_one);
        patterns.add_for(root, maps::drop_repeated_results);
        patterns.add_for(root, maps::merge_extrema);
        patterns.add_for(root, maps::compose_operands);
        patterns.add_for(root, maps::sort_results);
    }
}
