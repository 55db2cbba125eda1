//! Floating-point folds and patterns, on formats of 8 bits that have NaNs, infinities and both zeros.

use super::checker::Checker;

const BINARY: [&str; 9] = ["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf", "maxnumf", "minnumf"];
const PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"];
/// In `f8E3M4`: both zeros, both ones, both infinities and a NaN.
const SPECIAL: [u8; 7] = [0x00, 0x80, 0x30, 0xB0, 0x70, 0xF0, 0x78];

#[test]
fn one_op() {
    let mut checker = Checker::canonicalize();
    for (op, flags) in BINARY.into_iter().flat_map(|op| [(op, ""), (op, "fastmath<nnan,ninf>")]) {
        for (bits, pair) in SPECIAL.into_iter().flat_map(|bits| ["%x, %c", "%c, %x", "%c, %c"].map(|pair| (bits, pair)))
        {
            let body = format!("%c = arith.constant {bits:#x} : f8E3M4\n%r = arith.{op} {pair} {flags} : f8E3M4");
            checker.check(&["f8E3M4"], &body, "f8E3M4");
        }
        checker.check(&["f8E3M4"], &format!("%r = arith.{op} %x, %x {flags} : f8E3M4"), "f8E3M4");
    }
    checker.expect_rewritten(200);
}

#[test]
fn negations() {
    let mut checker = Checker::canonicalize();
    let negated = "%a = arith.negf %x : f8E3M4\n%b = arith.negf %y : f8E3M4\n";
    for last in BINARY.map(|op| format!("{op} %a, %b")).iter().chain([&"negf %a".to_owned()]) {
        checker.check(&["f8E3M4"; 2], &format!("{negated}%r = arith.{last} : f8E3M4"), "f8E3M4");
    }
    checker.expect_rewritten(3);
}

#[test]
fn comparisons_of_converted_integers() {
    let mut checker = Checker::canonicalize();
    let bounds = [
        "0.0", "-0.0", "0.5", "-0.5", "2.5", "-3.0", "3.5", "-4.0", "7.0", "8.0", "-10.0", "16.0", "32.0", "0x7C",
        "0x7E",
    ];
    for (conversion, int) in ["sitofp", "uitofp"].into_iter().flat_map(|op| [(op, "i3"), (op, "i5")]) {
        for (predicate, bound) in PREDICATES.into_iter().flat_map(|predicate| bounds.map(|bound| (predicate, bound))) {
            let operands =
                format!("%c = arith.constant {bound} : f8E5M2\n%a = arith.{conversion} %x : {int} to f8E5M2");
            checker.check(&[int], &format!("{operands}\n%r = arith.cmpf {predicate}, %a, %c : f8E5M2"), "i1");
        }
    }
    checker.expect_rewritten(700);
}

#[test]
fn chains_of_conversions() {
    let mut checker = Checker::canonicalize();
    let formats = [
        ("f4E2M1FN", 4),
        ("f6E2M3FN", 6),
        ("f6E3M2FN", 6),
        ("f8E5M2", 8),
        ("f8E3M4", 8),
        ("f8E4M3FNUZ", 8),
        ("bf16", 16),
        ("f16", 16),
    ];
    for ((wide, wide_bits), (narrow, narrow_bits)) in
        formats.into_iter().flat_map(|wide| formats.map(|narrow| (wide, narrow)))
    {
        let floats = formats.into_iter().filter(|&(_, bits)| bits < wide_bits).map(|(source, _)| ("extf", source));
        let ints = ["i3", "i8"].into_iter().flat_map(|source| [("sitofp", source), ("uitofp", source)]);
        for (op, source) in floats.chain(ints).filter(|_| narrow_bits < wide_bits) {
            let body = format!("%a = arith.{op} %x : {source} to {wide}\n%r = arith.truncf %a : {wide} to {narrow}");
            checker.check(&[source], &body, narrow);
        }
    }
    checker.expect_rewritten(50);
}
