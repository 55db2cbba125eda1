//! `--arith-int-range-narrowing`

use terrace_analysis::dataflow::Facts;
use terrace_interfaces::Reading::{self, Signed, Unsigned};
use terrace_interfaces::{IntRange, PatternSet};
use terrace_ir::{ApInt, Diagnostic, Ir, List, Op, OpState, Rewriter, Rewritten, Type, TypedOp, Value};
use terrace_passes::{FrozenPatterns, GreedyConfig, Options, Pass, PassContext, apply_patterns_greedily};

use super::{analyse, ranges_around, ranges_of};
use crate::arith::*;
use crate::scalar::ranges::no_wrap;

pub(super) struct Narrow {
    widths: Vec<u32>,
    cleanup: FrozenPatterns,
}

impl Narrow {
    pub fn new(options: &mut Options) -> Self {
        let widths: Vec<u32> =
            options.optional("int-bitwidths-supported", "The widths to try, in this order").unwrap_or_default();
        if widths.contains(&0) {
            options.reject("option 'int-bitwidths-supported' cannot list the width 0");
        }
        let mut patterns = PatternSet::new();
        for name in [IndexCast::NAME, IndexCastUI::NAME] {
            let widths = widths.clone();
            let rewrite = move |op: Op, rw: &mut Rewriter| cast_through_index(op, rw, &widths);
            patterns.add_for(name, rewrite).set_name("cast_through_index");
        }
        Self { widths, cleanup: FrozenPatterns::new(&patterns) }
    }

    fn plan(&self, ir: &Ir, facts: &Facts, op: Op) -> Option<Plan> {
        let readings = readings_for(ir, op)?;
        let ranges =
            if op.is::<CmpI>(ir) { ranges_of(facts, op.iter_operands(ir))? } else { ranges_around(ir, facts, op)? };
        let candidates = self.widths.iter().filter(|&&width| width < ranges[0].width());
        candidates.filter(|&&width| stays_defined(ir, op, &ranges, width)).find_map(|&width| {
            let fit = |reading| ranges.iter().all(|range| range.fits(reading, width));
            let reading = readings.iter().copied().find(|&reading| fit(reading))?;
            let is_either = |range: &IntRange| range.is_non_negative() && range.fits(Signed, width);
            let flags = no_wrap(ir, op);
            Some(Plan {
                width,
                operands: [0, 1].map(|position| if is_either(ranges[position]) { Unsigned } else { reading }),
                result: if fit(Unsigned) { Unsigned } else { Signed },
                keeps_flags: (!flags.signed() || fit(Signed)) && (!flags.unsigned() || fit(Unsigned)),
            })
        })
    }
}

impl Pass for Narrow {
    fn run(&self, rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        apply_patterns_greedily(rw, root, &self.cleanup, &GreedyConfig::default())?;
        let facts = analyse(rw, root);
        let plans: Vec<_> = root.walk(rw).skip(1).filter_map(|op| Some((op, self.plan(rw, &facts, op)?))).collect();
        for (op, plan) in plans {
            rw.focus(op);
            rw.step_on("narrow", op, |rw| Some(plan.apply(rw, op)));
        }
        apply_patterns_greedily(rw, root, &self.cleanup, &GreedyConfig::default()).map(drop)
    }
}

/// The readings in which `op` computes the same at any width that holds its operands and its result.
fn readings_for(ir: &Ir, op: Op) -> Option<&'static [Reading]> {
    const EITHER: &[Reading] = &[Unsigned, Signed];
    Some(match op.name(ir).as_str() {
        AddI::NAME | SubI::NAME | MulI::NAME | ShLI::NAME | AndI::NAME | OrI::NAME | XOrI::NAME => EITHER,
        // Truncating signed numbers that fit keeps their unsigned order.
        MinUI::NAME | MaxUI::NAME => EITHER,
        CmpI::NAME if !CmpI::wrap(op).predicate(ir).is_signed() => EITHER,
        DivUI::NAME | CeilDivUI::NAME | RemUI::NAME | ShRUI::NAME => &[Unsigned],
        DivSI::NAME | CeilDivSI::NAME | FloorDivSI::NAME | RemSI::NAME | ShRSI::NAME => &[Signed],
        MinSI::NAME | MaxSI::NAME | CmpI::NAME => &[Signed],
        _ => return None,
    })
}

/// Whether `op` has a meaning in `width` bits for all operands in `ranges`.
fn stays_defined(ir: &Ir, op: Op, ranges: &[&IntRange], width: u32) -> bool {
    match op.name(ir).as_str() {
        ShLI::NAME | ShRSI::NAME | ShRUI::NAME => {
            ranges[1].max(Unsigned).to_u64().is_some_and(|amount| amount < width.into())
        }
        RemSI::NAME => {
            let wide = ranges[0].width();
            !ranges[0].contains(&ApInt::signed_min(width).sext(wide)) || !ranges[1].contains(&ApInt::all_ones(wide))
        }
        _ => true,
    }
}

/// How an op with two operands is narrowed.
struct Plan {
    width: u32,
    operands: [Reading; 2],
    result: Reading,
    /// Whether the overflow flags are still true in the narrow type.
    keeps_flags: bool,
}

impl Plan {
    fn apply(&self, rw: &mut Rewriter, op: Op) -> Rewritten {
        let wide = op.operand(rw, 0).ty(rw);
        let narrow =
            if wide.is_shaped() { wide.with_element_type(Type::int(self.width)) } else { Type::int(self.width) };
        let operands = op.operands(rw).into_iter().zip(self.operands);
        let operands: List<Value> = operands.map(|(operand, reading)| cast(rw, operand, narrow, reading)).collect();
        if op.is::<CmpI>(rw) {
            return rw.set_operands(op, &operands);
        }
        let mut state = OpState::like(rw, op);
        state.set_operands(operands);
        state.result_types_mut()[0] = narrow;
        if !self.keeps_flags {
            state.set_attribute("overflowFlags", OverflowAttr::get(IntegerOverflowFlags::default()));
        }
        let result = rw.create(&state).result(rw, 0);
        let result = cast(rw, result, wide, self.result);
        rw.replace(op, result)
    }
}

fn cast(rw: &mut Rewriter, value: Value, ty: Type, reading: Reading) -> Value {
    let source = value.ty(rw);
    let has_index = source.element_or_self().is_index() || ty.element_or_self().is_index();
    let op: Op = match reading {
        Signed if has_index => IndexCast::create(rw, ty, value).into(),
        Unsigned if has_index => IndexCastUI::create(rw, ty, value).into(),
        _ if IntRange::width_of(ty) < IntRange::width_of(source) => TruncI::create(rw, ty, value).into(),
        Signed => ExtSI::create(rw, ty, value).into(),
        Unsigned => ExtUI::create(rw, ty, value).into(),
    };
    op.result(rw, 0)
}

/// cast(cast(x)) => x, if both casts are of one kind, an index is between them, and x has one of `widths`.
fn cast_through_index(op: Op, rw: &mut Rewriter, widths: &[u32]) -> Option<Rewritten> {
    let inner = op.operand(rw, 0).defining_op(rw).filter(|inner| inner.def(rw) == op.def(rw))?;
    let (source, ty) = (inner.operand(rw, 0), op.result(rw, 0).ty(rw));
    let width = ty.element_or_self().bit_width()?;
    (source.ty(rw) == ty && width <= 64 && widths.contains(&width)).then(|| rw.replace(op, source))
}
