//! The arith, index and ub dialects.

use terrace_dialects_base::arith::RoundingMode;
use terrace_dialects_base::{arith, index, ub};
use terrace_dialects_llvm::llvm::FCmpPredicate::{Oeq, Ogt, Olt};
use terrace_dialects_llvm::llvm::{self, ICmpPredicate, struct_type};
use terrace_ir::{ApInt, Attribute, List, Op, Type, TypedOp, Value};
use terrace_passes::{Converted, Refusal};

use crate::elementwise::{Computed, Row, by_rows, single};
use crate::emitter::Emitter;
use crate::formula::{Term, evaluate};
use crate::patterns::Patterns;

/// Ops of arith and of index, and the op of LLVM that both are.
const INTEGER_OPS: &[(&str, &str, &str)] = &[
    ("arith.addi", "index.add", "add"),
    ("arith.subi", "index.sub", "sub"),
    ("arith.muli", "index.mul", "mul"),
    ("arith.divsi", "index.divs", "sdiv"),
    ("arith.divui", "index.divu", "udiv"),
    ("arith.remsi", "index.rems", "srem"),
    ("arith.remui", "index.remu", "urem"),
    ("arith.andi", "index.and", "and"),
    ("arith.ori", "index.or", "or"),
    ("arith.xori", "index.xor", "xor"),
    ("arith.shli", "index.shl", "shl"),
    ("arith.shrsi", "index.shrs", "ashr"),
    ("arith.shrui", "index.shru", "lshr"),
    ("arith.maxsi", "index.maxs", "intr.smax"),
    ("arith.maxui", "index.maxu", "intr.umax"),
    ("arith.minsi", "index.mins", "intr.smin"),
    ("arith.minui", "index.minu", "intr.umin"),
];

pub fn populate_arith(patterns: &mut Patterns) {
    INTEGER_OPS.iter().for_each(|&(root, _, mnemonic)| patterns.add_counterparts(&[(root, mnemonic)]));
    patterns.add_counterparts(&[
        ("arith.negf", "fneg"),
        ("arith.addf", "fadd"),
        ("arith.subf", "fsub"),
        ("arith.mulf", "fmul"),
        ("arith.divf", "fdiv"),
        ("arith.remf", "frem"),
        ("arith.maximumf", "intr.maximum"),
        ("arith.minimumf", "intr.minimum"),
        ("arith.maxnumf", "intr.maxnum"),
        ("arith.minnumf", "intr.minnum"),
        ("arith.extsi", "sext"),
        ("arith.extui", "zext"),
        ("arith.trunci", "trunc"),
        ("arith.extf", "fpext"),
        ("arith.sitofp", "sitofp"),
        ("arith.uitofp", "uitofp"),
        ("arith.fptosi", "fptosi"),
        ("arith.fptoui", "fptoui"),
    ]);
    patterns.add_for(arith::Constant::NAME, constant);
    patterns.add(select);
    patterns.add(bitcast);
    patterns.add_rows(arith::TruncF::NAME, truncate_float);
    patterns.add_rows(arith::CmpI::NAME, |row, b| compare(row, "icmp", b));
    patterns.add_rows(arith::CmpF::NAME, |row, b| compare(row, "fcmp", b));
    patterns.add_rows(arith::AddUIExtended::NAME, sum_and_carry);
    patterns.add_rows(arith::MulSIExtended::NAME, |row, b| wide_product(row, true, b));
    patterns.add_rows(arith::MulUIExtended::NAME, |row, b| wide_product(row, false, b));
    add_casts(patterns, arith::IndexCast::NAME, arith::IndexCastUI::NAME);
    patterns.add_formula(arith::CeilDivSI::NAME, ceiling_quotient);
    patterns.add_formula(arith::CeilDivUI::NAME, unsigned_ceiling_quotient);
    patterns.add_formula(arith::FloorDivSI::NAME, floor_quotient);
}

pub fn populate_index(patterns: &mut Patterns) {
    INTEGER_OPS.iter().for_each(|&(_, root, mnemonic)| patterns.add_counterparts(&[(root, mnemonic)]));
    patterns.add_for(index::Constant::NAME, constant);
    patterns.add_for(index::BoolConstant::NAME, constant);
    patterns.add_rows(index::SizeOf::NAME, |row, b| single(b.index(row.types[0].bit_width().unwrap_or(64).into())));
    patterns.add_rows(index::Cmp::NAME, |row, b| {
        let predicate = ICmpPredicate::from_keyword(index::Cmp::wrap(row.op).pred(b).keyword());
        single(b.compare(predicate.expect("the predicates have the same names"), row.operands[0], row.operands[1]))
    });
    add_casts(patterns, index::CastS::NAME, index::CastU::NAME);
    patterns.add_formula(index::CeilDivS::NAME, ceiling_quotient);
    patterns.add_formula(index::CeilDivU::NAME, unsigned_ceiling_quotient);
    patterns.add_formula(index::FloorDivS::NAME, floor_quotient);
}

pub fn populate_ub(patterns: &mut Patterns) {
    patterns.add_for(ub::Poison::NAME, |op, _, b| {
        let poison = b.poison(b.result_type());
        Ok(b.replace(op, poison))
    });
    patterns.add_for(ub::Unreachable::NAME, |op, _, b| {
        let end = llvm::Unreachable::create(b);
        Ok(b.replace(op, end))
    });
}

fn add_casts(patterns: &mut Patterns, signed: &'static str, unsigned: &'static str) {
    for (root, is_signed) in [(signed, true), (unsigned, false)] {
        patterns.add_rows(root, move |row, b| single(b.resize(row.operands[0], row.types[0], is_signed)));
    }
}

fn constant(op: Op, _: &[Value], b: &mut Emitter) -> Converted {
    if op.result(b, 0).ty(b).is_memref() {
        return Err("a constant memref has no memory to point to".into());
    }
    let value = literal(op.attribute(b, "value").ok_or("it has no value")?.stored_elements(), b)?;
    let constant = b.constant(b.result_type(), value);
    Ok(b.replace(op, constant))
}

/// `value` as LLVM's constants and globals hold it, where a vector has at least one dimension.
pub fn literal(value: Attribute, b: &Emitter) -> Result<Attribute, Refusal> {
    match (value.as_dense(), value.as_float(), value.ty()) {
        (Some(dense), _, Some(ty)) if ty.rank() == Some(0) => Ok(dense.reshape(ty.with_shape(&[1])).into()),
        (_, Some(float), Some(ty)) if !llvm::is_compatible(ty) => {
            Ok(Attribute::integer(b.convert(ty), ApInt::from_u128(float.format().width(), float.to_bits())))
        }
        _ if value.is_elements() || value.as_int().is_some() || value.as_float().is_some() => Ok(value),
        _ => Err("its value is no number and no list of elements".into()),
    }
}

fn select(op: arith::Select, operands: &[Value], b: &mut Emitter) -> Converted {
    if op.condition(b).ty(b).is_vector() {
        return by_rows(*op, operands, b, &|row, b| single(b.apply("select", row.operands)));
    }
    let chosen = b.apply("select", operands);
    Ok(b.replace(op, chosen))
}

fn bitcast(op: arith::Bitcast, operands: &[Value], b: &mut Emitter) -> Converted {
    if operands[0].ty(b) == b.result_type() {
        return Ok(b.replace(op, operands[0]));
    }
    by_rows(*op, operands, b, &|row, b| single(b.emit("bitcast", row.types[0], row.operands)))
}

/// LLVM's constrained conversion only promises that the processor is in a mode, and does not round in it. So this
/// rounds to nearest, and goes one float toward or away from zero where that was the wrong way.
fn truncate_float(row: &Row, b: &mut Emitter) -> Computed {
    let nearest = row.counterpart("fptrunc", &[], b);
    let mode = arith::TruncF::wrap(row.op).roundingmode(b).unwrap_or(RoundingMode::ToNearestEven);
    if mode == RoundingMode::ToNearestEven {
        return single(nearest);
    }
    let width =
        row.types[0].element_or_self().bit_width().filter(|&width| width != 80).ok_or("f80 has no such step")?;
    let bits = b.emit("bitcast", row.types[0].with_element_type(Type::int(width)), &[nearest]);
    single(evaluate(b, &[row.operands[0], nearest, bits], |x| {
        let (exact, nearest, bits) = (x[0], x[1], x[2]);
        let [smaller, greater] = [-1, 1].map(|step| (bits + bits.int(step)).convert_like("bitcast", nearest));
        let error = nearest.convert_like("fpext", exact).abs() - exact.abs();
        let [grew, shrank] = [Ogt, Olt].map(|order| error.compare_floats(order, error.float(0.0)));
        let (inward, outward) = (grew.select(smaller, nearest), shrank.select(greater, nearest));
        let is_negative = exact.compare_floats(Olt, exact.float(0.0));
        match mode {
            RoundingMode::Upward => is_negative.select(inward, outward),
            RoundingMode::Downward => is_negative.select(outward, inward),
            RoundingMode::TowardZero => inward,
            RoundingMode::ToNearestAway | RoundingMode::ToNearestEven => {
                let other_error = outward.convert_like("fpext", exact).abs() - exact.abs();
                other_error.compare_floats(Oeq, -error).select(outward, nearest)
            }
        }
    }))
}

/// Both dialects number the predicates alike.
fn compare(row: &Row, mnemonic: &str, b: &mut Emitter) -> Computed {
    let predicate = row.op.attribute(b, "predicate").ok_or("it has no predicate")?;
    single(row.counterpart(mnemonic, &[("predicate", predicate)], b))
}

fn sum_and_carry(row: &Row, b: &mut Emitter) -> Computed {
    let pair = b.emit("intr.uadd.with.overflow", struct_type(row.types), row.operands);
    Ok([0, 1].into_iter().map(|field| b.member(pair, &[field])).collect())
}

fn wide_product(row: &Row, is_signed: bool, b: &mut Emitter) -> Computed {
    let ty = row.types[0];
    let width = ty.element_or_self().bit_width().filter(|&width| width < 1 << 22).ok_or("its integers are too wide")?;
    let wide = ty.with_element_type(Type::int(2 * width));
    let factors: List<Value> = row.operands.iter().map(|&factor| b.resize(factor, wide, is_signed)).collect();
    let (product, shift) = (b.apply("mul", &factors), b.int(wide, width.into()));
    let high = b.apply("lshr", &[product, shift]);
    Ok([product, high].into_iter().map(|half| b.resize(half, ty, false)).collect())
}

/// Whether the signed quotient is inexact and, as `is_negative` asks, negative or positive.
fn was_rounded<'w>(x: &[Term<'w>], is_negative: bool) -> Term<'w> {
    let (zero, sign) = (x[0].int(0), if is_negative { ICmpPredicate::Slt } else { ICmpPredicate::Sge });
    x[0].with("srem", x[1]).compare(ICmpPredicate::Ne, zero) & x[0].with("xor", x[1]).compare(sign, zero)
}

fn ceiling_quotient<'w>(x: &[Term<'w>]) -> Term<'w> {
    let quotient = x[0] / x[1];
    was_rounded(x, false).select(quotient + quotient.int(1), quotient)
}

fn floor_quotient<'w>(x: &[Term<'w>]) -> Term<'w> {
    let quotient = x[0] / x[1];
    was_rounded(x, true).select(quotient - quotient.int(1), quotient)
}

fn unsigned_ceiling_quotient<'w>(x: &[Term<'w>]) -> Term<'w> {
    let (quotient, rest) = (x[0].with("udiv", x[1]), x[0].with("urem", x[1]));
    rest.compare(ICmpPredicate::Ne, rest.int(0)).select(quotient + quotient.int(1), quotient)
}
