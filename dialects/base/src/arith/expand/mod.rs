//! `--arith-expand`

mod narrow_floats;
mod rounding_and_extrema;

use terrace_ir::{Diagnostic, FloatFormat, Ir, Op, Rewriter, TypedOp, Value};
use terrace_passes::{Options, Pass, PassContext};

use super::*;
use crate::scalar::folding::admits_constants;

/// Computes the result of an op with simpler ops.
type Expansion = fn(&mut Rewriter, Op) -> Value;

/// Rewrites the ops that few targets have with those that all have.
pub(crate) struct Expand {
    /// The formats whose conversions become integer ops.
    formats: Vec<FloatFormat>,
}

impl Expand {
    pub fn new(options: &mut Options) -> Self {
        let choices = [
            (FloatFormat::BF16, "include-bf16", "Also expand conversions between bf16 and f32"),
            (FloatFormat::F8E8M0FNU, "include-f8e8m0", "Also expand conversions to and from f8E8M0FNU"),
            (FloatFormat::F4E2M1FN, "include-f4e2m1", "Also expand conversions to and from f4E2M1FN"),
        ];
        let chosen = choices.into_iter().filter(|&(_, name, doc)| options.get(name, false, doc));
        Self { formats: chosen.map(|(format, ..)| format).collect() }
    }

    fn expansion(&self, ir: &Ir, op: Op) -> Option<Expansion> {
        let format = |value: Value| value.ty(ir).element_or_self().float_format();
        let (narrow, wide) = match op.def(ir).tag() {
            ExtF::TAG => (format(op.operand(ir, 0))?, format(op.result(ir, 0))?),
            TruncF::TAG => (format(op.result(ir, 0))?, format(op.operand(ir, 0))?),
            _ => return rounding_and_extrema::expansion(op.def(ir).tag()),
        };
        let [widen, narrow] = narrow_floats::expansions(narrow, wide).filter(|_| self.formats.contains(&narrow))?;
        Some(if op.is::<ExtF>(ir) { widen } else { narrow })
    }
}

impl Pass for Expand {
    fn run(&self, rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        // Scaled conversions go first, since they become conversions that may be expanded in turn.
        for op in root.post_order(rw) {
            if op.is::<ScalingExtF>(rw) || op.is::<ScalingTruncF>(rw) {
                check_scale(rw, op)?;
                replace(rw, op, narrow_floats::scaled_conversion);
            }
        }
        for op in root.post_order(rw) {
            if let Some(expansion) = self.expansion(rw, op) {
                check_expandable(rw, op)?;
                replace(rw, op, expansion);
            }
        }
        Ok(())
    }
}

fn replace(rw: &mut Rewriter, op: Op, expansion: Expansion) {
    rw.focus(op);
    rw.step("expand", |rw| {
        let value = expansion(rw, op);
        Some(rw.replace(op, value))
    });
}

fn check_scale(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let scale = op.operand(ir, 1).ty(ir).element_or_self();
    let wide = if op.is::<ScalingExtF>(ir) { op.result(ir, 0) } else { op.operand(ir, 0) };
    if scale.bit_width() < Some(16) && scale.float_format() != Some(FloatFormat::F8E8M0FNU) {
        return Err(op.error(ir, format!("cannot be expanded: a scale of '{scale}' does not convert to 'f8E8M0FNU'")));
    }
    if fold::element_width(ir, wide) <= 8 {
        return Err(op.error(ir, format!("cannot be expanded: a scale does not extend to '{}'", wide.ty(ir))));
    }
    Ok(())
}

fn check_expandable(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let ty = op.result(ir, 0).ty(ir);
    if !admits_constants(ty) && !rounding_and_extrema::needs_no_constants(op.def(ir).tag()) {
        return Err(op.error(ir, format!("cannot be expanded: there are no constants of the dynamic shape '{ty}'")));
    }
    match op.cast::<TruncF>(ir).and_then(|op| op.roundingmode(ir)) {
        Some(mode) => Err(op.error(ir, format!("cannot be expanded with the rounding mode '{}'", mode.keyword()))),
        None => Ok(()),
    }
}
