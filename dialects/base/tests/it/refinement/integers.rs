//! Integer folds and patterns.

use super::checker::Checker;

const WRAPPING: [&str; 3] = ["addi", "subi", "muli"];
const BITWISE: [&str; 3] = ["andi", "ori", "xori"];
const OVERFLOW: [&str; 3] = ["", "overflow<nsw>", "overflow<nuw>"];
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

/// An op of `arith` with its predicate, and its flags.
type Binary = (String, &'static str);

fn with_flags(names: &[&str], flags: &[&'static str]) -> Vec<Binary> {
    names.iter().flat_map(|name| flags.iter().map(|&flag| (name.to_string(), flag))).collect()
}

fn comparisons() -> Vec<Binary> {
    PREDICATES.iter().map(|predicate| (format!("cmpi {predicate},"), "")).collect()
}

fn all_binaries() -> Vec<Binary> {
    let plain = ["ceildivui", "ceildivsi", "floordivsi", "remui", "remsi", "maxsi", "maxui", "minsi", "minui"];
    let exact = with_flags(&["divui", "divsi", "shrui", "shrsi"], &["", "exact"]);
    let wrapping = with_flags(&["addi", "subi", "muli", "shli"], &OVERFLOW);
    [wrapping, exact, with_flags(&plain, &[""]), with_flags(&BITWISE, &[""]), comparisons()].concat()
}

/// Each way to define `%{name}` as one of `values`, or as a constant of `width` bits: the lines, and the operand.
fn operands(name: &str, values: &[&str], width: u32) -> Vec<(String, String)> {
    let constant = |value| (format!("%{name} = arith.constant {value} : i{width}\n"), format!("%{name}"));
    values.iter().map(|value| (String::new(), value.to_string())).chain((0..1 << width).map(constant)).collect()
}

/// Each program that defines `result` by `op` from `subject` and, on either side, another value or a constant.
fn applications(result: &str, (op, flags): &Binary, subject: &str, others: &[&str], width: u32) -> Vec<String> {
    let both_sides = |(lines, other): (String, String)| {
        [format!("{subject}, {other}"), format!("{other}, {subject}")]
            .map(|pair| format!("{lines}%{result} = arith.{op} {pair} {flags} : i{width}\n"))
    };
    operands(&format!("c{result}"), others, width).into_iter().flat_map(both_sides).collect()
}

fn check_applications(checker: &mut Checker, before: &str, op: &Binary, subject: &str, others: &[&str], width: u32) {
    let ty = format!("i{width}");
    for last in applications("r", op, subject, others, width) {
        checker.check(&[&ty, &ty], &format!("{before}{last}"), if op.0.starts_with("cmpi") { "i1" } else { &ty });
    }
}

fn check_pairs(checker: &mut Checker, inner: &[Binary], outer: &[Binary], width: u32) {
    for first in inner.iter().flat_map(|op| applications("a", op, "%x", &["%y"], width)) {
        for op in outer {
            check_applications(checker, &first, op, "%a", &["%x", "%y"], width);
        }
    }
}

#[test]
fn one_op() {
    let mut checker = Checker::canonicalize();
    for (width, op) in [1, 3].into_iter().flat_map(|width| all_binaries().into_iter().map(move |op| (width, op))) {
        check_applications(&mut checker, "", &op, "%x", &["%x"], width);
        check_applications(&mut checker, &format!("%p = ub.poison : i{width}\n"), &op, "%p", &["%x"], width);
    }
    checker.expect_rewritten(1000);
}

#[test]
fn constants() {
    let mut checker = Checker::canonicalize();
    for op in all_binaries() {
        for (lines, constant) in operands("k", &[], 2) {
            check_applications(&mut checker, &lines, &op, &constant, &[], 2);
        }
    }
    checker.expect_rewritten(1000);
}

#[test]
fn sums_and_products() {
    let mut checker = Checker::canonicalize();
    for flags in OVERFLOW {
        let ops = with_flags(&WRAPPING, &[flags]);
        check_pairs(&mut checker, &ops, &ops, if flags.is_empty() { 2 } else { 3 });
    }
    checker.expect_rewritten(4000);
}

#[test]
fn flags_on_one_op_only() {
    let mut checker = Checker::canonicalize();
    let (plain, flagged) = (with_flags(&WRAPPING, &[""]), with_flags(&WRAPPING, &["overflow<nsw, nuw>"]));
    check_pairs(&mut checker, &plain, &flagged, 2);
    check_pairs(&mut checker, &flagged, &plain, 2);
    checker.expect_rewritten(1500);
}

#[test]
fn quotients_of_products_and_bitwise_pairs() {
    let mut checker = Checker::canonicalize();
    check_pairs(&mut checker, &with_flags(&["muli"], &OVERFLOW), &with_flags(&["divui", "divsi"], &[""]), 2);
    check_pairs(&mut checker, &with_flags(&BITWISE, &[""]), &with_flags(&BITWISE, &[""]), 2);
    checker.expect_rewritten(1000);
}

#[test]
fn extended_ops() {
    let mut checker = Checker::canonicalize();
    for (width, op) in [1, 3].into_iter().flat_map(|width| ["addui", "mulsi", "mului"].map(|op| (width, op))) {
        let ty = format!("i{width}");
        let (types, upper) = if op == "addui" { (format!("{ty}, i1"), "i1") } else { (ty.clone(), ty.as_str()) };
        for (first, lhs) in operands("k", &["%x"], width) {
            for (second, rhs) in operands("c", &["%y"], width) {
                let body = |results| format!("{first}{second}{results} = arith.{op}_extended {lhs}, {rhs} : {types}");
                checker.check(&[&ty, &ty], &body("%r, %upper"), &ty);
                checker.check(&[&ty, &ty], &body("%lower, %r"), upper);
            }
        }
    }
    checker.expect_rewritten(400);
}

/// Each conversion of `source` between two types.
fn conversions(source: &str, from: &str, to: &str) -> Vec<String> {
    let width = |ty: &str| ty[1..].parse::<u32>().ok();
    let ops = match (width(from), width(to)) {
        (None, None) => Vec::new(),
        (None, _) | (_, None) => {
            with_flags(&["arith.index_cast", "arith.index_castui", "index.casts", "index.castu"], &[""])
        }
        (from, to) if from < to => with_flags(&["arith.extui", "arith.extsi"], &[""]),
        (from, to) if from > to => with_flags(&["arith.trunci"], &OVERFLOW),
        _ => with_flags(&["arith.bitcast"], &[""]),
    };
    ops.iter().map(|(op, flags)| format!("{op} {source} {flags} : {from} to {to}\n")).collect()
}

#[test]
fn chains_of_conversions() {
    let (mut checker, types) = (Checker::canonicalize(), ["i1", "i3", "i5", "index", "i70"]);
    for (from, between) in types.into_iter().flat_map(|from| types.map(|between| (from, between))) {
        for first in conversions("%x", from, between) {
            for to in types {
                for second in conversions("%a", between, to) {
                    checker.check(&[from], &format!("%a = {first}%r = {second}"), to);
                }
            }
        }
    }
    checker.expect_rewritten(200);
}

#[test]
fn ops_on_extended_operands() {
    let mut checker = Checker::canonicalize();
    for op in [with_flags(&BITWISE, &[""]), comparisons()].concat() {
        let result = if op.0.starts_with("cmpi") { "i1" } else { "i3" };
        for (left, right) in [("i1", "i1"), ("i2", "i2"), ("i1", "i2")] {
            for first in conversions("%x", left, "i3") {
                for second in conversions("%y", right, "i3") {
                    let body = format!("%a = {first}%b = {second}%r = arith.{} %a, %b : i3", op.0);
                    checker.check(&[left, right], &body, result);
                }
                for last in applications("r", &op, "%a", &[], 3) {
                    checker.check(&[left], &format!("%a = {first}{last}"), result);
                }
            }
        }
    }
    checker.expect_rewritten(500);
}

#[test]
fn truncated_shifts() {
    let mut checker = Checker::canonicalize();
    for shift in with_flags(&["shrsi"], &["", "exact"]).iter().flat_map(|op| applications("a", op, "%x", &[], 4)) {
        for (to, truncation) in
            ["i1", "i2"].into_iter().flat_map(|to| conversions("%a", "i4", to).into_iter().map(move |op| (to, op)))
        {
            checker.check(&["i4"], &format!("{shift}%r = {truncation}"), to);
        }
    }
    checker.expect_rewritten(20);
}

#[test]
fn selects() {
    let mut checker = Checker::canonicalize();
    for width in [1, 2] {
        let ty = format!("i{width}");
        let negated = "%t = arith.constant true\n%q = arith.xori %p, %t : i1\n";
        let tests = ["eq", "ne", "slt", "uge"].map(|predicate| format!("%p = arith.cmpi {predicate}, %x, %y : {ty}\n"));
        let others = ["%p = arith.bitcast %z : i1 to i1\n".to_owned(), "%p = arith.constant false\n".to_owned()];
        let more = format!("%u = ub.poison : {ty}\n%s = arith.select %p, %y, %x : {ty}\n{negated}");
        for (test, condition) in tests.iter().chain(&others).flat_map(|test| [(test, "%p"), (test, "%q")]) {
            for (first, a) in operands("a", &["%x", "%y", "%u", "%s"], width) {
                for (second, b) in operands("b", &["%x", "%y", "%u", "%s"], width) {
                    let body = format!("{test}{more}{first}{second}%r = arith.select {condition}, {a}, {b} : {ty}");
                    checker.check(&[&ty, &ty, "i1"], &body, &ty);
                }
            }
        }
    }
    checker.expect_rewritten(1000);
}

#[test]
fn index_ops() {
    let mut checker = Checker::canonicalize();
    let constants: [i64; 5] = [0, 1, -1, 8, 1 << 31];
    for op in ["add", "sub", "mul", "maxs", "maxu", "mins", "minu", "and", "or", "xor"] {
        for (c0, c1) in constants.into_iter().flat_map(|c0| constants.map(|c1| (c0, c1))) {
            let first = format!("%c0 = index.constant {c0}\n%c1 = index.constant {c1}\n%a = index.{op} %x, %c0\n");
            checker.check(&["index"], &format!("{first}%r = index.{op} %a, %c1"), "index");
            for predicate in PREDICATES.iter().filter(|_| op == "sub" || op.len() == 4) {
                checker.check(&["index"], &format!("{first}%r = index.cmp {predicate}(%a, %c1)"), "i1");
            }
        }
    }
    checker.expect_rewritten(400);
}
