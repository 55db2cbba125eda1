//! The semantics that the other tests trust, against answers worked out by hand.

use terrace_interfaces::Scalar;

use super::checker::Checker;

/// Runs `op`, whose operands `%a` and `%b` are constants of type `ty`, and compares its result as text.
#[track_caller]
fn check(ty: &str, constants: &[&str], op: &str, expected: &str) {
    let define = |(name, &constant): (&str, &&str)| match constant {
        "poison" => format!("{name} = ub.poison : {ty}\n"),
        _ => format!("{name} = arith.constant {constant} : {ty}\n"),
    };
    let definitions: String = ["%a", "%b"].into_iter().zip(constants).map(define).collect();
    let (op, result) = op.split_once(" to ").unwrap_or((op, ty));
    let conversion = if result == ty { String::new() } else { format!(" to {result}") };
    let actual = match Checker::canonicalize().evaluate(&format!("{definitions}%r = {op} : {ty}{conversion}"), result) {
        None => "undefined".to_owned(),
        Some(Scalar::Int(int)) => int.display(true).to_string(),
        Some(Scalar::Float(float)) => format!("{:?}", float.to_f64()),
        Some(_) => "poison".to_owned(),
    };
    assert_eq!(actual, expected, "{op} of {constants:?}");
}

#[test]
fn broken_promises_are_poison() {
    check("i8", &["127", "1"], "arith.addi %a, %b overflow<nuw>", "-128");
    check("i8", &["127", "1"], "arith.addi %a, %b overflow<nsw>", "poison");
    check("i8", &["0", "1"], "arith.subi %a, %b overflow<nuw>", "poison");
    check("i8", &["64", "1"], "arith.shli %a, %b overflow<nuw>", "-128");
    check("i8", &["64", "1"], "arith.shli %a, %b overflow<nsw>", "poison");
    check("i8", &["-6", "1"], "arith.shrsi %a, %b exact", "-3");
    check("i8", &["-6", "2"], "arith.shrsi %a, %b exact", "poison");
    check("i8", &["7", "2"], "arith.divui %a, %b exact", "poison");
    check("i16", &["200"], "arith.trunci %a overflow<nuw> to i8", "-56");
    check("i16", &["200"], "arith.trunci %a overflow<nsw> to i8", "poison");
    check("f32", &["1.0", "0.0"], "arith.divf %a, %b fastmath<nnan>", "inf");
    check("f32", &["1.0", "0.0"], "arith.divf %a, %b fastmath<ninf>", "poison");
    check("f32", &["0x7FC00000", "0.0"], "arith.maxnumf %a, %b fastmath<nnan>", "poison");
}

#[test]
fn results_that_do_not_fit_are_poison() {
    check("i100", &["-1", "99"], "arith.shrui %a, %b", "1");
    check("i100", &["-1", "100"], "arith.shrui %a, %b", "poison");
    check("f32", &["-128.9"], "arith.fptosi %a to i8", "-128");
    check("f32", &["128.0"], "arith.fptosi %a to i8", "poison");
    check("f32", &["-0.9"], "arith.fptoui %a to i8", "0");
    check("f32", &["-1.0"], "arith.fptoui %a to i8", "poison");
    check("i8", &["poison", "0"], "arith.andi %a, %b", "poison");
}

#[test]
fn divisions() {
    check("i8", &["-7", "2"], "arith.floordivsi %a, %b", "-4");
    check("i8", &["-128", "10"], "arith.ceildivsi %a, %b", "-12");
    check("i8", &["-128", "-1"], "arith.remsi %a, %b", "0");
    check("i8", &["poison", "2"], "arith.divsi %a, %b", "poison");
    for (a, b) in [("1", "0"), ("1", "poison"), ("-128", "-1"), ("poison", "-1")] {
        check("i8", &[a, b], "arith.divsi %a, %b", "undefined");
    }
    check("i8", &["1", "0"], "arith.remui %a, %b", "undefined");
    check("i8", &["0", "-1"], "math.ipowi %a, %b", "undefined");
    check("i8", &["-1", "-3"], "math.ipowi %a, %b", "-1");
}

#[test]
fn rounding() {
    check("f32", &["1.001"], "arith.truncf %a to bf16", "1.0");
    check("f32", &["1.001"], "arith.truncf %a upward to bf16", "1.0078125");
    check("f32", &["-7.9"], "arith.truncf %a to f8E8M0FNU", "4.0");
    check("f32", &["-0.75"], "math.ceil %a", "-0.0");
    check("f32", &["0.0", "-0.0"], "arith.minimumf %a, %b", "-0.0");
}
