//! Unrolling `scf.for`.

use terrace_dialects_base::arith;
use terrace_dialects_core::scf::For;
use terrace_interfaces::constant_int;
use terrace_ir::{Mapping, Rewriter, Rewritten, Value};
use terrace_tiling::continue_after;

/// The bounds of the loop that runs whole groups of iterations.
struct Groups {
    end: Value,
    step: Value,
    has_remainder: bool,
}

fn groups(rw: &mut Rewriter, op: For, factor: i64) -> Option<Groups> {
    let (lower, upper, step) = (op.lower_bound(rw), op.upper_bound(rw), op.step(rw));
    let ty = step.ty(rw);
    let width = if ty.is_index() { 64 } else { ty.bit_width()?.clamp(1, 64) };
    let fitting = |number: i128| i64::try_from(number).ok().filter(|number| matches!(number >> (width - 1), 0 | -1));
    let stride = fitting(i128::from(constant_int(rw, step).unwrap_or(1)) * i128::from(factor))?;
    let is_unsigned = op.attribute(rw, "unsignedCmp").is_some();
    if !ty.is_index() {
        // Only the arithmetic of `index` is taken not to wrap.
        constant_int(rw, step)?;
    }
    if is_unsigned {
        // A step that is unknown or has its top bit set may wrap when it is multiplied.
        constant_int(rw, step).filter(|&step| step > 0)?;
    } else if let (Some(count), Some(first), Some(by)) =
        (op.trip_count(rw), constant_int(rw, lower), constant_int(rw, step))
    {
        let rest = count % factor as u64;
        let end = match rest {
            0 => upper,
            _ => arith::constant_int(rw, ty, fitting(i128::from(first) + i128::from(count - rest) * i128::from(by))?),
        };
        return Some(Groups { end, step: arith::constant_int(rw, ty, stride), has_remainder: rest > 0 });
    }
    // Rounding down keeps the end within the bounds, and the remainder loop takes any last partial step.
    let factor = arith::constant_int(rw, ty, factor);
    let step = arith::MulI::create(rw, step, factor).result(rw);
    let clamped = match is_unsigned {
        true => arith::MaxUI::create(rw, lower, upper).result(rw),
        false => arith::MaxSI::create(rw, lower, upper).result(rw),
    };
    let length = arith::SubI::create(rw, clamped, lower).result(rw);
    let rest = arith::RemUI::create(rw, length, step).result(rw);
    Some(Groups { end: arith::SubI::create(rw, clamped, rest).result(rw), step, has_remainder: true })
}

/// Repeats the body `factor` times, with a second loop for the remainder. The insertion point must be at `op`.
pub(super) fn unroll_by(rw: &mut Rewriter, op: For, factor: u64) -> Option<Rewritten> {
    if factor == 1 {
        return op.promote_single_iteration(rw);
    }
    let (step, groups) = (op.step(rw), groups(rw, op, factor as i64)?);
    if groups.has_remainder {
        continue_after(rw, op, groups.end).promote_single_iteration(rw);
    }
    op.set_upper_bound(rw, groups.end);
    op.set_step(rw, groups.step);
    let (counter, last) = (op.induction_variable(rw), op.terminator(rw));
    let (body, is_counted): (Vec<_>, _) = (op.body(rw).ops_without_terminator(rw).collect(), !counter.is_unused(rw));
    let (mut carried, mut mapping) = (last.operands(rw), Mapping::new());
    rw.position_before(last);
    for copy in 1..factor as i64 {
        mapping.map_all(&op.iter_args(rw), &carried);
        if is_counted {
            let copy = arith::constant_int(rw, step.ty(rw), copy);
            let offset = arith::MulI::create(rw, step, copy).result(rw);
            mapping.map(counter, arith::AddI::create(rw, counter, offset).result(rw));
        }
        for &original in &body {
            rw.clone_op(original, &mut mapping);
        }
        carried = mapping.values(&last.operands(rw));
        mapping.clear();
    }
    rw.set_operands(last, &carried);
    op.promote_single_iteration(rw).or(Some(Rewritten))
}
