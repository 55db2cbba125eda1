//! Products and reductions. Lanes are merged in row-major order, as the interpreter merges them.

use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use terrace_dialects_base::arith::{self, AtomicRMWKind};
use terrace_dialects_base::math;
use terrace_dialects_structured::vector::{
    CombiningKind, Contraction, FMA, MultiDimReduction, OuterProduct, Reduction, Scan,
};
use terrace_interpreter::ScalarType;
use terrace_ir::{List, Op, Type, TypedOp, Value};
use terrace_runtime::native::Service;
use terrace_runtime::{Extents, Layout};

use super::{Parts, Rule, Translator, one, shape_of};
use crate::program::Compiled;
use crate::translate::memref::combining_op;

/// Each product of a contraction is an instruction, so this bounds its code.
const MAX_PRODUCTS: usize = 1 << 16;

pub(super) const RULES: &[Rule] = &[
    Rule(FMA::NAME, fma),
    Rule(Contraction::NAME, contract),
    Rule(OuterProduct::NAME, outer_product),
    Rule(Reduction::NAME, reduction),
    Rule(MultiDimReduction::NAME, multi_reduction),
    Rule(Scan::NAME, scan),
];

/// The type of the numbers that the current op gives.
fn element(t: &Translator) -> Type {
    t.op.result(t.ir, 0).ty(t.ir).element_or_self()
}

/// One such number, as the scalar op with the tag `tag` computes it from numbers of the type `ty`.
fn compute(t: &mut Translator, tag: u64, ty: Type, operands: &[clif::Value]) -> Compiled<clif::Value> {
    let result = element(t);
    let parts = t.kernels(tag, &[ty; 3][..operands.len()], &[result], operands);
    Ok(parts.ok_or_else(|| t.unsupported(format!("there is no native code for it from '{ty}' to '{result}'")))?[0])
}

fn operation(t: &Translator, kind: CombiningKind) -> Compiled<AtomicRMWKind> {
    kind.on(element(t)).ok_or_else(|| t.unsupported(format!("'{}' does not apply to '{}'", kind.keyword(), element(t))))
}

fn combine(t: &mut Translator, kind: CombiningKind, a: clif::Value, b: clif::Value) -> Compiled<clif::Value> {
    combining_op(operation(t, kind)?).map_or(Ok(b), |tag| compute(t, tag, element(t), &[a, b]))
}

/// For each iteration of `loops`, the lane of a vector of `shape`, whose dimensions are indexed by these loops.
fn lanes_by_iteration(loops: &[i64], shape: &[i64], indexed_by: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut strides = Extents::from_elem(0, loops.len());
    for (index, stride) in indexed_by.into_iter().zip(Layout::row_major(shape).strides) {
        strides[index] = stride;
    }
    Layout { offset: 0, sizes: loops.into(), strides }.positions().map(|lane| lane as usize).collect()
}

/// `acc` after the term of each iteration that runs has been merged into the lane that `targets` names.
fn accumulate(
    t: &mut Translator,
    kind: CombiningKind,
    acc: Value,
    targets: &[usize],
    term: impl Fn(&mut Translator, usize) -> Compiled<clif::Value>,
) -> Compiled<Parts> {
    let (mut sums, flags) = (t.lanes(acc), t.outer_flags());
    for (iteration, &lane) in targets.iter().enumerate() {
        let term = term(t, iteration)?;
        let sum = combine(t, kind, sums[lane], term)?;
        sums[lane] = t.if_running(flags.get(iteration), sum, sums[lane]);
    }
    Ok(sums)
}

/// `a * b + c`, rounded once. A kernel would round a format that the machine lacks twice, so the runtime does those.
fn fused(t: &mut Translator, operands: [clif::Value; 3]) -> Compiled<clif::Value> {
    let part = t.type_of(operands[0]);
    match element(t).float_format().filter(|_| !part.is_float()) {
        Some(format) => Ok(t.request(Service::MultiplyAdd(format), &operands, &[part])[0]),
        None => compute(t, math::Fma::TAG, element(t), &operands),
    }
}

fn fma(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let [a, b, c] = [0, 1, 2].map(|position| t.lanes(op.operand(t.ir, position)));
    (0..a.len()).map(|lane| fused(t, [a[lane], b[lane], c[lane]])).collect()
}

/// The lanes of a factor as numbers of the type of the result. Integers keep their sign.
fn promote(t: &mut Translator, factor: Value) -> Compiled<Parts> {
    let (from, to) = (factor.ty(t.ir).element_or_self(), element(t));
    let tag = match (from.float_format(), to.float_format()) {
        _ if from == to => return Ok(t.lanes(factor)),
        (Some(_), Some(_)) => arith::ExtF::TAG,
        (None, Some(_)) => arith::SIToFP::TAG,
        (None, None) => arith::ExtSI::TAG,
        (Some(_), None) => return Err(t.unsupported(format!("'{from}' cannot be promoted to '{to}'"))),
    };
    t.lanes(factor).into_iter().map(|lane| compute(t, tag, from, &[lane])).collect()
}

fn contract(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, Contraction::wrap(op));
    let (maps, shapes) = (op.maps(ir), [op.lhs(ir), op.rhs(ir), op.acc(ir)].map(|operand| shape_of(ir, operand)));
    let indexed_by = |operand: usize| maps[operand].dim_positions().into_iter().flatten().map(|index| index as usize);
    let mut loops = Extents::from_elem(1, op.iterator_types(ir).len());
    for (index, &size) in [0, 1].into_iter().flat_map(|factor| indexed_by(factor).zip(shapes[factor])) {
        loops[index] = size;
    }
    if loops.iter().product::<i64>() as usize > MAX_PRODUCTS {
        return Err(t.unsupported(format!("it has more than {MAX_PRODUCTS} products")));
    }
    let [left, right, targets] = [0, 1, 2].map(|at| lanes_by_iteration(&loops, shapes[at], indexed_by(at)));
    let (lhs, rhs) = (promote(t, op.lhs(ir))?, promote(t, op.rhs(ir))?);
    accumulate(t, op.kind(ir), op.acc(ir), &targets, |t, at| {
        combine(t, CombiningKind::Mul, lhs[left[at]], rhs[right[at]])
    })
}

fn outer_product(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, OuterProduct::wrap(op));
    let (lhs, rhs, flags) = (t.lanes(op.lhs(ir)), t.lanes(op.rhs(ir)), t.outer_flags());
    let pairs = lhs.iter().flat_map(|&a| rhs.iter().map(move |&b| (a, b)));
    let Some(acc) = op.acc(ir) else { return pairs.map(|(a, b)| combine(t, CombiningKind::Mul, a, b)).collect() };
    let (acc, is_fused) = (t.lanes(acc), operation(t, op.kind(ir))? == AtomicRMWKind::Addf);
    let merge = |(lane, (a, b)): (usize, _)| {
        let sum = if is_fused {
            fused(t, [a, b, acc[lane]])?
        } else {
            let product = combine(t, CombiningKind::Mul, a, b)?;
            combine(t, op.kind(ir), product, acc[lane])?
        };
        Ok(t.if_running(flags.get(lane), sum, acc[lane]))
    };
    pairs.enumerate().map(merge).collect()
}

/// Without an accumulator, it starts with the first lane that runs, and gives the neutral element if none does.
fn reduction(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, Reduction::wrap(op));
    let (lanes, kind) = (t.lanes(op.vector(ir)), op.kind(ir));
    if let Some(acc) = op.acc(ir) {
        return accumulate(t, kind, acc, &vec![0; lanes.len()], |_, lane| Ok(lanes[lane]));
    }
    let (neutral, flags) = (operation(t, kind)?.neutral_element(element(t)), t.outer_flags());
    let ty = ScalarType::of(element(t)).expect("lanes are numbers");
    let (mut sum, mut has_started) = (t.scalar_constant(&neutral, ty)[0], t.int(types::I8, 0));
    for (lane, &term) in lanes.iter().enumerate() {
        let merged = combine(t, kind, sum, term)?;
        let (next, runs) = (t.choose(has_started, merged, term), flags.get(lane));
        sum = t.if_running(runs, next, sum);
        has_started = match runs {
            Some(runs) => t.b.ins().bor(has_started, runs),
            None => t.int(types::I8, 1),
        };
    }
    one(sum)
}

fn multi_reduction(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, MultiDimReduction::wrap(op));
    let (lanes, is_reduced) = (t.lanes(op.source(ir)), op.reduction_mask(ir));
    let kept = (0..is_reduced.len()).filter(|&dim| !is_reduced[dim]);
    let targets = lanes_by_iteration(shape_of(ir, op.source(ir)), shape_of(ir, op.acc(ir)), kept);
    accumulate(t, op.kind(ir), op.acc(ir), &targets, |_, lane| Ok(lanes[lane]))
}

/// An inclusive scan starts with the first lane and an exclusive one with the initial value.
fn scan(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, Scan::wrap(op));
    let (shape, along) = (shape_of(ir, op.source(ir)), op.reduction_dim(ir) as usize);
    let (lanes, mut last, mut sums) = (t.lanes(op.source(ir)), t.lanes(op.initial_value(ir)), Parts::new());
    let others: List<usize> = (0..shape.len()).filter(|&dim| dim != along).collect();
    let (layout, lines) =
        (Layout::row_major(shape), lanes_by_iteration(shape, shape_of(ir, op.initial_value(ir)), others));
    let lag = if op.inclusive(ir) { 0 } else { layout.strides[along] as usize };
    for (lane, (indices, line)) in layout.indices().zip(lines).enumerate() {
        if indices[along] > 0 {
            last[line] = combine(t, op.kind(ir), last[line], lanes[lane - lag])?;
        } else if op.inclusive(ir) {
            last[line] = lanes[lane];
        }
        sums.push(last[line]);
    }
    Ok(sums.into_iter().chain(last).collect())
}
