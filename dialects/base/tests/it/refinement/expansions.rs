//! `--arith-expand` and `--math-expand-ops`.

use super::checker::Checker;

fn check_unary(checker: &mut Checker, ops: &[&str], types: &[&str]) {
    for (op, ty) in ops.iter().flat_map(|op| types.iter().map(move |ty| (op, ty))) {
        checker.check(&[ty], &format!("%r = {op} %x : {ty}"), ty);
    }
}

fn check_binary(checker: &mut Checker, ops: &[&str], types: &[&str]) {
    for (op, ty) in ops.iter().flat_map(|op| types.iter().map(move |ty| (op, ty))) {
        checker.check(&[ty, ty], &format!("%r = {op} %x, %y : {ty}"), ty);
    }
}

#[test]
fn divisions_and_extrema() {
    let mut checker = Checker::new("arith-expand", "");
    let divisions = ["arith.ceildivui", "arith.ceildivsi", "arith.floordivsi"];
    check_binary(&mut checker, &divisions, &["i1", "i4", "index"]);
    check_binary(&mut checker, &["arith.maxsi", "arith.maxui", "arith.minsi", "arith.minui"], &["i3"]);
    check_binary(&mut checker, &["arith.maximumf", "arith.minimumf"], &["f4E2M1FN", "f32"]);
    checker.ignores_sign_of_zero = true;
    check_binary(&mut checker, &["arith.maxnumf", "arith.minnumf"], &["f4E2M1FN", "f32"]);
    checker.expect_rewritten(21);
}

#[test]
fn narrow_floats() {
    let mut checker = Checker::new("arith-expand", "include-bf16 include-f8e8m0 include-f4e2m1");
    let pairs = ["f8E8M0FNU", "f4E2M1FN"]
        .into_iter()
        .flat_map(|narrow| ["f16", "f32", "f64", "f80"].map(|wide| (narrow, wide)));
    for (narrow, wide) in pairs.chain([("bf16", "f32")]) {
        checker.check(&[narrow], &format!("%r = arith.extf %x : {narrow} to {wide}"), wide);
        checker.check(&[wide], &format!("%r = arith.truncf %x : {wide} to {narrow}"), narrow);
    }
    for scale in ["f8E8M0FNU", "f16"] {
        checker.check(
            &["f4E2M1FN", scale],
            &format!("%r = arith.scaling_extf %x, %y : f4E2M1FN, {scale} to f32"),
            "f32",
        );
        checker.check(
            &["f32", scale],
            &format!("%r = arith.scaling_truncf %x, %y : f32, {scale} to f4E2M1FN"),
            "f4E2M1FN",
        );
    }
    checker.expect_rewritten(22);
}

#[test]
fn exact_math() {
    let mut checker = Checker::new("math-expand-ops", "");
    check_unary(&mut checker, &["math.ctlz"], &["i1", "i2", "i5", "i7", "i8", "i64", "i100"]);
    check_unary(
        &mut checker,
        &["math.ceil", "math.round", "math.roundeven", "math.rsqrt"],
        &["bf16", "f16", "f32", "f64"],
    );
    checker.check(&["f32"; 3], "%r = math.clampf %x to [%y, %z] : f32", "f32");
    checker.expect_rewritten(24);
}

#[test]
fn approximate_math() {
    let mut checker = Checker::new("math-expand-ops", "");
    checker.tolerance = 1e-5;
    let functions =
        ["math.tan", "math.sinh", "math.cosh", "math.tanh", "math.asinh", "math.acosh", "math.atanh", "math.exp2"];
    check_unary(&mut checker, &functions, &["f32", "f64"]);
    check_binary(&mut checker, &["math.powf"], &["f32"]);
    checker.check(&["f32"; 3], "%r = math.fma %x, %y, %z : f32", "f32");
    checker.check(&["f32", "i4"], "%r = math.fpowi %x, %y : f32, i4", "f32");
    for exponent in -5..=5 {
        checker.check(
            &["f64"],
            &format!("%c = arith.constant {exponent} : i8\n%r = math.fpowi %x, %c : f64, i8"),
            "f64",
        );
        checker.check(&["f64"], &format!("%c = arith.constant {exponent}.0 : f64\n%r = math.powf %x, %c : f64"), "f64");
    }
    checker.expect_rewritten(41);
}
