//! Every range and divisor model against the meaning of its op: for all values of 3 bits, and at the edges of `index`.

use terrace::interfaces::{Divisor, InferDivisor, InferIntRange, IntRange, NoWrap, Reading, Scalar, ScalarSemantics};
use terrace::ir::{AffineExpr, AffineOp, ApInt};
use terrace::prelude::*;

use crate::load;

const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

fn values_of(width: u32) -> Vec<ApInt> {
    let edges = [i64::MIN, -(1 << 31), -3, -1, 0, 1, 5, 33, (1 << 31) - 1, 1 << 32, i64::MAX];
    match width {
        0..=5 => (0..1 << width).map(|value| ApInt::from_u64(width, value)).collect(),
        _ => edges.map(|value| ApInt::from_i64(width, value)).into(),
    }
}

/// The hull of each two values, and each interval in either reading.
fn ranges_of(values: &[ApInt]) -> Vec<IntRange> {
    let mut ranges = Vec::new();
    for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
        let hull = IntRange::constant(a.clone()).union(&IntRange::constant(b.clone()));
        let signed = IntRange::between(Reading::Signed, a.smin(b), a.smax(b));
        let unsigned = IntRange::between(Reading::Unsigned, a.umin(b), a.umax(b));
        for range in if a.width() <= 5 { vec![hull, signed, unsigned] } else { vec![hull] } {
            if !ranges.contains(&range) {
                ranges.push(range);
            }
        }
    }
    ranges
}

/// Each way to pick one item of each list.
fn product<T: Clone>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    lists.iter().fold(vec![Vec::new()], |picks, list| {
        picks
            .iter()
            .flat_map(|pick| list.iter().map(move |item| [&pick[..], std::slice::from_ref(item)].concat()))
            .collect()
    })
}

/// The operands for which an op gives a number, as positions in `values`, with that number.
struct Table {
    values: Vec<Vec<ApInt>>,
    rows: Vec<(Vec<usize>, ApInt)>,
}

impl Table {
    fn of(ir: &Ir, op: Op) -> Self {
        let values: Vec<_> = op.operand_types(ir).iter().map(|&ty| values_of(IntRange::width_of(ty))).collect();
        let semantics = op.interface::<dyn ScalarSemantics>(ir).unwrap();
        let row = |pick: Vec<usize>| {
            let operands: Vec<_> = pick.iter().zip(&values).map(|(&at, all)| Scalar::Int(all[at].clone())).collect();
            let Scalar::Int(result) = semantics.evaluate(ir, op, &operands).ok()?.remove(0) else { return None };
            Some((pick, result))
        };
        let positions: Vec<_> = values.iter().map(|all| (0..all.len()).collect()).collect();
        let rows = product(&positions).into_iter().filter_map(row).collect();
        Self { values, rows }
    }

    /// Checks that `infer` gives a true fact of the result for all facts of the operands.
    fn check<F: Clone + std::fmt::Debug>(
        &self,
        text: &str,
        facts_of: fn(&[ApInt]) -> Vec<F>,
        holds: fn(&F, &ApInt) -> bool,
        infer: impl Fn(&[F]) -> F,
    ) {
        let with_members = |all: &Vec<ApInt>| {
            let members = |fact: &F| (0..all.len()).filter(|&at| holds(fact, &all[at])).map(|at| 1 << at).sum::<u64>();
            facts_of(all).into_iter().map(|fact| (members(&fact), fact)).collect()
        };
        for pick in product(&self.values.iter().map(with_members).collect::<Vec<_>>()) {
            let (members, facts): (Vec<u64>, Vec<F>) = pick.into_iter().unzip();
            let inferred = infer(&facts);
            for (operands, result) in &self.rows {
                let applies = operands.iter().zip(&members).all(|(at, members)| members >> at & 1 == 1);
                assert!(!applies || holds(&inferred, result), "{text}: {facts:?} give {result}, not in {inferred:?}");
            }
        }
    }
}

fn divides(divisor: &Divisor, value: &ApInt) -> bool {
    let divisor = divisor.get();
    value.to_i64().unwrap().unsigned_abs().is_multiple_of(divisor)
}

/// Checks the op `text`, whose operands `%a` and `%b` have type `ty`.
fn check(ty: &str, text: &str) {
    let (ir, module) = load(&format!("func.func @f(%a: {ty}, %b: {ty}, %c: i1) {{ %0 = {text}\n return }}"));
    let op = module.walk(&ir).nth(2).unwrap();
    let table = Table::of(&ir, op);
    assert!(!table.rows.is_empty(), "{text} has no meaning");
    let model = op.interface::<dyn InferIntRange>(&ir).unwrap_or_else(|| panic!("{text} has no range model"));
    table.check(text, ranges_of, IntRange::contains, |ranges| model.result_ranges(&ir, op, ranges).remove(0));
    if let Some(model) = op.interface::<dyn InferDivisor>(&ir) {
        let divisors = |_: &[ApInt]| (0..6).map(Divisor::new).collect();
        table.check(text, divisors, divides, |divisors| model.result_divisor(&ir, op, divisors));
    }
}

#[test]
fn arith_ops_that_may_wrap() {
    for name in ["addi", "subi", "muli", "shli"] {
        for flags in ["none", "nsw", "nuw", "nsw, nuw"] {
            check("i3", &format!("arith.{name} %a, %b overflow<{flags}> : i3"));
        }
    }
}

#[test]
fn other_arith_ops() {
    let names =
        "divsi divui ceildivsi ceildivui floordivsi remsi remui andi ori xori shrsi shrui maxsi maxui minsi minui";
    for (name, ty) in names.split(' ').flat_map(|name| [(name, "i1"), (name, "i3")]) {
        if (ty, name.contains("divsi")) != ("i1", true) {
            check(ty, &format!("arith.{name} %a, %b : {ty}"));
        }
    }
    PREDICATES.iter().for_each(|predicate| check("i3", &format!("arith.cmpi {predicate}, %a, %b : i3")));
    check("i2", "arith.select %c, %a, %b : i2");
}

#[test]
fn casts() {
    for name in ["arith.index_cast", "arith.index_castui", "index.casts", "index.castu"] {
        for (from, to) in [("i3", "index"), ("index", "i3"), ("i64", "index"), ("index", "i32")] {
            check(from, &format!("{name} %a : {from} to {to}"));
        }
    }
    for (name, from, to) in [("extsi", 3, 5), ("extui", 3, 5), ("trunci", 4, 2), ("trunci", 4, 3), ("trunci", 3, 1)] {
        check(&format!("i{from}"), &format!("arith.{name} %a : i{from} to i{to}"));
    }
    check("i4", "assume.range %a from -2 to 5 : i4");
}

#[test]
fn index_ops() {
    let names =
        "add sub mul divs divu ceildivs ceildivu floordivs rems remu maxs maxu mins minu shl shrs shru and or xor";
    names.split(' ').for_each(|name| check("index", &format!("index.{name} %a, %b")));
    PREDICATES.iter().for_each(|predicate| check("index", &format!("index.cmp {predicate}(%a, %b)")));
    check("index", "index.sizeof");
}

#[test]
fn affine_expressions() {
    let intervals: Vec<(i64, i64)> = (-5..=5).flat_map(|min| (min..=5).map(move |max| (min, max))).collect();
    let range = |(min, max)| IntRange::between(Reading::Signed, ApInt::from_i64(64, min), ApInt::from_i64(64, max));
    for op in [AffineOp::Add, AffineOp::Mul, AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv] {
        let expr = AffineExpr::raw(op, AffineExpr::dim(0), AffineExpr::symbol(0));
        for (&lhs, &rhs) in intervals.iter().flat_map(|lhs| intervals.iter().map(move |rhs| (lhs, rhs))) {
            let inferred = IntRange::of_affine(expr, &[range(lhs)], &[range(rhs)]);
            for (a, b) in (lhs.0..=lhs.1).flat_map(|a| (rhs.0..=rhs.1).map(move |b| (a, b))) {
                let value = expr.evaluate(&[a], &[b]).map(|value| ApInt::from_i64(64, value));
                assert!(value.is_none_or(|value| inferred.contains(&value)), "{a} {op:?} {b} is not in {inferred}");
            }
        }
    }
}

#[test]
fn a_flag_rules_out_what_would_wrap() {
    let (any, five) = (IntRange::full(8), IntRange::constant(ApInt::from_i64(8, 5)));
    assert_eq!(any.add(&five, NoWrap::new(true, false)).to_string(), "[-123, 127]");
    assert_eq!(any.add(&five, NoWrap::new(false, true)).to_string(), "[5, 255] unsigned");
    assert!(any.add(&five, NoWrap::default()).is_full());
}
