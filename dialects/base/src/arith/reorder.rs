//! What a reduction loses when its terms are combined in another order.

use terrace_ir::{Op, Rewriter};

use super::{IntegerOverflowFlags, OverflowAttr};

/// Takes `nsw` and `nuw` off `combiner`: a partial result may overflow where the whole did not.
#[doc(hidden)]
pub fn allow_overflow(rw: &mut Rewriter, combiner: Op) {
    if combiner.attribute(rw, "overflowFlags").is_some() {
        rw.set_attribute(combiner, "overflowFlags", OverflowAttr::get(IntegerOverflowFlags::default()));
    }
}
