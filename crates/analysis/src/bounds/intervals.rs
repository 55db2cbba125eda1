//! Arithmetic on intervals. A limit that does not fit is dropped.

use terrace_interfaces::Interval;
use terrace_ir::AffineOp;

pub(super) const NATURAL: Interval = Interval::new(Some(0), None);

/// Stands for a missing limit. Its product with anything but zero is beyond `i64` still.
const INFINITY: i128 = 1 << 64;

fn ends(interval: Interval) -> [i128; 2] {
    [interval.min().map_or(-INFINITY, i128::from), interval.max().map_or(INFINITY, i128::from)]
}

pub(super) fn sum(a: Interval, b: Interval) -> Interval {
    let add = |a: Option<i64>, b: Option<i64>| a?.checked_add(b?);
    Interval::new(add(a.min(), b.min()), add(a.max(), b.max()))
}

pub(super) fn product(a: Interval, b: Interval) -> Interval {
    let corners = ends(a).into_iter().flat_map(|a| ends(b).map(|b| a.saturating_mul(b)));
    let narrow = |limit: Option<i128>| limit?.try_into().ok();
    Interval::new(narrow(corners.clone().min()), narrow(corners.max()))
}

/// The results of `op`. Nothing is known of a division unless the divisor is positive.
pub(super) fn apply(op: AffineOp, a: Interval, b: Interval) -> Interval {
    match op {
        AffineOp::Add => sum(a, b),
        AffineOp::Mul => product(a, b),
        _ if !b.is_at_least(1) || b.is_at_most(0) => Interval::default(),
        AffineOp::Mod => {
            let below_divisor = Interval::new(Some(0), b.max().map(|max| max - 1));
            below_divisor.intersection(Interval::new(None, a.max().filter(|_| a.is_at_least(0))))
        }
        AffineOp::FloorDiv | AffineOp::CeilDiv => {
            let quotients = |dividend: i64| {
                let unlimited =
                    if op == AffineOp::FloorDiv { -i64::from(dividend < 0) } else { i64::from(dividend > 0) };
                [b.min(), b.max()].map(|divisor| divisor.map_or(Some(unlimited), |divisor| op.apply(dividend, divisor)))
            };
            let extreme = |limit: Option<i64>, pick: fn(i64, i64) -> i64| {
                let [first, second] = quotients(limit?);
                Some(pick(first?, second?))
            };
            Interval::new(extreme(a.min(), i64::min), extreme(a.max(), i64::max))
        }
    }
}
