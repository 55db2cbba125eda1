//! Moving and combining the lanes of vectors.

use terrace_dialects_llvm::llvm::{self, struct_type};
use terrace_dialects_structured::vector::{self, CombiningKind};
use terrace_ir::{DYNAMIC, List, Op, Type, TypedOp, Value};
use terrace_passes::{Converted, Refusal};

use crate::elementwise::{by_rows, fastmath_of, require_native_floats, single};
use crate::emitter::Emitter;
use crate::patterns::Patterns;

pub fn populate(patterns: &mut Patterns) {
    patterns.add_counterparts(&[
        (vector::FMA::NAME, "intr.fmuladd"),
        (vector::Step::NAME, "intr.stepvector"),
        (vector::VectorScale::NAME, "intr.vscale"),
    ]);
    patterns.add(extract);
    patterns.add(insert);
    patterns.add(broadcast);
    patterns.add(shuffle);
    patterns.add(interleave);
    patterns.add(deinterleave);
    patterns.add(bitcast);
    patterns.add(from_elements);
    patterns.add(to_elements);
    patterns.add(scalable_extract);
    patterns.add(scalable_insert);
    patterns.add(reduction);
}

/// The length of a converted vector, which must have one dimension.
fn length(ty: Type) -> Result<i64, Refusal> {
    Ok(ty.shape().ok_or("it works on more than one dimension")?[0])
}

/// A place in a vector: a row or a group of rows, and perhaps one lane of it.
struct Place {
    rows: &'static [i64],
    lane: Option<Value>,
}

impl Place {
    /// `None` if it is poison or outside the vector.
    fn of(vector: Type, position: &'static [i64], dynamic: &[Value], b: &mut Emitter) -> Result<Option<Self>, Refusal> {
        let shape = vector.shape().unwrap_or_default();
        let (rows, last) = position.split_at(position.len().min(shape.len().saturating_sub(1)));
        if rows.contains(&DYNAMIC) {
            return Err("only its last index can be dynamic".into());
        }
        if position.contains(&-1) || rows.iter().zip(shape).any(|(index, size)| !(0..*size).contains(index)) {
            return Ok(None);
        }
        let lane = match last {
            [DYNAMIC] => Some(dynamic[0]),
            &[lane] => Some(b.int(Type::int(64), lane)),
            _ => shape.is_empty().then(|| b.int(Type::int(64), 0)),
        };
        Ok(Some(Self { rows, lane }))
    }
}

fn replace_with_poison(op: Op, b: &mut Emitter) -> Converted {
    let poison = b.poison(b.result_type());
    Ok(b.replace(op, poison))
}

fn extract(op: vector::Extract, operands: &[Value], b: &mut Emitter) -> Converted {
    let Some(place) = Place::of(op.source(b).ty(b), op.static_position(b), &operands[1..], b)? else {
        return replace_with_poison(*op, b);
    };
    let rows = b.member(operands[0], place.rows);
    let mut part = place.lane.map_or(rows, |lane| llvm::Extractelement::create(b, rows, lane).res(b));
    if part.ty(b) != b.result_type() {
        part = splat(part, b.result_type(), b)?;
    }
    Ok(b.replace(op, part))
}

fn insert(op: vector::Insert, operands: &[Value], b: &mut Emitter) -> Converted {
    let Some(place) = Place::of(op.dest(b).ty(b), op.static_position(b), &operands[2..], b)? else {
        return replace_with_poison(*op, b);
    };
    let part = place.lane.map_or(operands[0], |lane| {
        let (row, number) = (b.member(operands[1], place.rows), only_lane(operands[0], b));
        llvm::Insertelement::create(b, row, number, lane).res(b)
    });
    let result = b.with_member(operands[1], place.rows, part);
    Ok(b.replace(op, result))
}

/// A number, or the number in a vector of one.
fn only_lane(value: Value, b: &mut Emitter) -> Value {
    if value.ty(b).is_vector() { b.lane(value, 0) } else { value }
}

/// The row of type `ty` whose lanes all hold `number`.
pub fn splat(number: Value, ty: Type, b: &mut Emitter) -> Result<Value, Refusal> {
    let (lanes, empty) = (length(ty)?, b.poison(ty));
    let first = b.with_lane(empty, 0, number);
    Ok(if lanes == 1 && !ty.is_scalable() { first } else { pick(first, empty, (0..lanes).map(|_| 0), b) })
}

fn pick(first: Value, second: Value, lanes: impl Iterator<Item = i64>, b: &mut Emitter) -> Value {
    let mask: Vec<i32> = lanes.map(|lane| lane as i32).collect();
    llvm::Shufflevector::create(b, first, second, &mask).res(b)
}

fn broadcast(op: vector::Broadcast, operands: &[Value], b: &mut Emitter) -> Converted {
    let (source, ty) = (operands[0].ty(b), b.result_type());
    if source == ty {
        return Ok(b.replace(op, operands[0]));
    }
    if op.source(b).ty(b).is_vector() && length(source)? != 1 {
        return Err("it repeats a row".into());
    }
    let number = only_lane(operands[0], b);
    let row = splat(number, ty, b)?;
    Ok(b.replace(op, row))
}

/// LLVM shuffles rows of one length, so the shorter is padded.
fn shuffle(op: vector::Shuffle, operands: &[Value], b: &mut Emitter) -> Converted {
    let lengths = [length(operands[0].ty(b))?, length(operands[1].ty(b))?];
    let longer = lengths[0].max(lengths[1]);
    let [first, second] = [0, 1].map(|side| match lengths[side] {
        own if own < longer => {
            pick(operands[side], operands[side], (0..longer).map(|lane| if lane < own { lane } else { -1 }), b)
        }
        _ => operands[side],
    });
    let lanes = op.mask(b).iter().map(|&lane| if lane < lengths[0] { lane } else { lane - lengths[0] + longer });
    let result = pick(first, second, lanes, b);
    Ok(b.replace(op, result))
}

fn interleave(op: vector::Interleave, operands: &[Value], b: &mut Emitter) -> Converted {
    by_rows(*op, operands, b, &|row, b| {
        let half = length(row.types[0])? / 2;
        single(match row.types[0].is_scalable() {
            true => b.emit("intr.vector.interleave2", row.types[0], row.operands),
            false => pick(row.operands[0], row.operands[1], (0..half).flat_map(|lane| [lane, half + lane]), b),
        })
    })
}

fn deinterleave(op: vector::Deinterleave, operands: &[Value], b: &mut Emitter) -> Converted {
    by_rows(*op, operands, b, &|row, b| {
        let (source, half) = (row.operands[0], length(row.types[0])?);
        let pair =
            row.types[0].is_scalable().then(|| b.emit("intr.vector.deinterleave2", struct_type(row.types), &[source]));
        let part = |parity: i64| match pair {
            Some(pair) => b.member(pair, &[parity]),
            None => pick(source, source, (0..half).map(|lane| 2 * lane + parity), b),
        };
        Ok((0..2).map(part).collect())
    })
}

fn bitcast(op: vector::BitCast, operands: &[Value], b: &mut Emitter) -> Converted {
    by_rows(*op, operands, b, &|row, b| single(b.emit("bitcast", row.types[0], row.operands)))
}

fn from_elements(op: vector::FromElements, operands: &[Value], b: &mut Emitter) -> Converted {
    length(b.result_type())?;
    let empty = b.poison(b.result_type());
    let row = (0..).zip(operands).fold(empty, |row, (lane, &number)| b.with_lane(row, lane, number));
    Ok(b.replace(op, row))
}

fn to_elements(op: vector::ToElements, operands: &[Value], b: &mut Emitter) -> Converted {
    let mut numbers = List::new();
    for lane in 0..length(operands[0].ty(b))? {
        // Any number will do for a result that is not used.
        let earlier = numbers.last().copied().filter(|_| op.op().result(b, lane as usize).is_unused(b));
        numbers.push(earlier.unwrap_or_else(|| b.lane(operands[0], lane)));
    }
    Ok(b.replace(op, numbers))
}

fn scalable_extract(op: vector::ScalableExtract, operands: &[Value], b: &mut Emitter) -> Converted {
    let (ty, position) = (b.result_type(), op.pos(b));
    let part = llvm::IntrVectorExtract::create(b, ty, operands[0], position);
    Ok(b.replace(op, part))
}

fn scalable_insert(op: vector::ScalableInsert, operands: &[Value], b: &mut Emitter) -> Converted {
    let position = op.pos(b);
    let whole = llvm::IntrVectorInsert::create(b, operands[1], operands[0], position);
    Ok(b.replace(op, whole))
}

fn reduction(op: vector::Reduction, operands: &[Value], b: &mut Emitter) -> Converted {
    use CombiningKind as Kind;
    require_native_floats(*op, b)?;
    let (ty, kind, row, start) = (b.result_type(), op.kind(b), operands[0], operands.get(1).copied());
    let flags = [("fastmathFlags", fastmath_of(*op, b, b.settings.reassociates_reductions))];
    let (of_lanes, of_two) = match kind {
        Kind::Add | Kind::Mul if ty.is_float() => {
            let (mnemonic, neutral) = if kind == Kind::Add { ("fadd", -0.0) } else { ("fmul", 1.0) };
            let start = start.unwrap_or_else(|| b.float(ty, neutral));
            let total = b.emit_with(&format!("intr.vector.reduce.{mnemonic}"), ty, &[start, row], &flags);
            return Ok(b.replace(op, total));
        }
        Kind::Add | Kind::Mul | Kind::And | Kind::Or | Kind::Xor => (kind.keyword(), kind.keyword()),
        Kind::Minui => ("umin", "intr.umin"),
        Kind::Minsi => ("smin", "intr.smin"),
        Kind::Maxui => ("umax", "intr.umax"),
        Kind::Maxsi => ("smax", "intr.smax"),
        Kind::Minnumf => ("fmin", "intr.minnum"),
        Kind::Maxnumf => ("fmax", "intr.maxnum"),
        Kind::Minimumf => ("fminimum", "intr.minimum"),
        Kind::Maximumf => ("fmaximum", "intr.maximum"),
    };
    let flags = if ty.is_float() { &flags[..] } else { &[] };
    let reduced = b.emit_with(&format!("intr.vector.reduce.{of_lanes}"), ty, &[row], flags);
    let total = start.map_or(reduced, |start| b.emit_with(of_two, ty, &[start, reduced], flags));
    Ok(b.replace(op, total))
}
