use terrace_irdl::Natives;

use crate::load_with;

#[track_caller]
fn check(items: &str, expected: &str) {
    assert_eq!(load_with(items, Natives::new()).err().expect("it must not load").to_string(), expected);
}

#[test]
fn unknown_names_get_suggestions() {
    check(
        "irdl.Operation a { irdl.Operands (x: AnyTnesor) }",
        "d.irdl:2:38: error: unknown name 'AnyTnesor'; did you mean 'AnyTensor'?",
    );
    check("irdl.Operation a { irdl.Traits (Puer) }", "d.irdl:2:33: error: unknown trait 'Puer'; did you mean 'Pure'?");
    check(
        "irdl.Operation a { irdl.Verifier check }",
        "d.irdl:2:34: error: no native verifier named 'check' is registered",
    );
}

#[test]
fn formats_must_be_complete() {
    let op = |format: &str| format!("irdl.Operation a {{ irdl.Operands (x: Any)\nirdl.Format \"{format}\" }}");
    check(&op("$x"), "d.irdl:3:14: error: this format cannot infer the type of 'x': add type($x), or constrain it");
    check(&op("type($x)"), "d.irdl:3:14: error: this format leaves out '$x'");
    check(&op("$x $x"), "d.irdl:3:17: error: this already appears in the format");
    check(&op("($x^)?"), "d.irdl:3:15: error: a group has one anchor, which must be optional or variadic");
}

#[test]
fn aliases_that_never_end_are_refused() {
    let op = "irdl.Operation a { irdl.Operands (x: A) }";
    check(&format!("irdl.Alias A = Not<A>\n{op}"), "d.irdl:2:16: error: an alias refers to itself, or expands too far");
}

#[test]
fn defaults_must_meet_their_constraint() {
    let op = "irdl.Operation a { irdl.Attributes (n: Default<And<I32Attr, AtLeast<1>>, 0>) }";
    check(op, "d.irdl:2:74: error: the default '0' does not meet its constraint");
}

#[test]
fn arguments_reach_the_strings_of_a_template_through_another() {
    let context = crate::load(
        r#"irdl.Template Inner<A, B> { irdl.Summary "{op}: {A} before {B}, {unknown}" }
        irdl.Template Outer<A, B> : Inner<B, A> {}
        irdl.Operation swap : Outer<"x", "y"> {}"#,
    );
    assert_eq!(context.op_def("d.swap").unwrap().docs().summary(), "swap: y before x, {unknown}");
}

#[test]
fn what_passes_could_not_rely_on_is_refused() {
    let cases = [
        ("irdl.Operands (x: Any) irdl.Results (r: Any) irdl.Traits (ConstantLike)", "needs no operands and one result"),
        ("irdl.Operands (x: Any) irdl.Results (r: Any) irdl.Interfaces (SelectLike)", "needs three operands"),
        ("irdl.Operands (x: Optional<Any>) irdl.Interfaces (ViewLike)", "needs an operand that is always there"),
        ("irdl.Operands (x: Any) irdl.Successors (s) irdl.Interfaces (Branch<x>)", "needs variadic operands"),
        ("irdl.Operands (x: Any) irdl.Traits (Pure) irdl.Effects (Write<x>)", "needs an op without 'irdl.Effects'"),
        ("irdl.Attributes (n: Default<I8Attr, 300>)", "does not meet its constraint"),
    ];
    for (clauses, expected) in cases {
        let error = load_with(&format!("irdl.Operation a {{ {clauses} }}"), Natives::new()).err().expect(clauses);
        assert!(error.message().contains(expected), "{error}");
    }
    check("irdl.Enum E : i2 { a, b, c, d, e }", "d.irdl:2:11: error: a case does not fit the enum's type");
}
