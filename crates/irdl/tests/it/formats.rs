use terrace_ir::Context;

use crate::{last_line, load, with_values};

/// `custom` prints as itself, and as `generic`, which prints as `custom` again.
#[track_caller]
fn check(context: &Context, types: &str, custom: &str, generic: &str) {
    assert_eq!(last_line(context, &with_values(types, custom), true).unwrap(), generic);
    assert_eq!(last_line(context, &with_values(types, custom), false).unwrap(), custom);
    assert_eq!(last_line(context, &with_values(types, generic), false).unwrap(), custom);
}

#[test]
fn every_type_follows_from_one_parameter() {
    let context = load(
        r#"irdl.Type point { irdl.Parameters (elementType: AnyOf<!f32, !f64>) irdl.Format "`<` $elementType `>`" }
        irdl.Operation midpoint {
          irdl.ConstraintVar (T: !point<Any>)
          irdl.Operands (a: !T, b: !T)
          irdl.Results (res: !T)
          irdl.Format "$a, $b : $T.elementType"
        }"#,
    );
    let generic = r#"%1 = "d.midpoint"(%0#0, %0#0) {x} : (!d.point<f32>, !d.point<f32>) -> !d.point<f32>"#;
    check(&context, "!d.point<f32>", "%1 = d.midpoint %0#0, %0#0 {x} : f32", generic);
    let late = with_values("!d.point<f32>", "%1 = d.midpoint %0#0, %0#0 : f32 {x}");
    assert_eq!(last_line(&context, &late, true).unwrap(), generic);
}

#[test]
fn defaults_enums_and_flags() {
    let context = load(
        r#"irdl.Enum Order : i64 { lt, gt }
        irdl.Flags Math : i32 separator "," { none = 0, a, b, c, all = 7 }
        irdl.Attribute math { irdl.Parameters (value: Math) irdl.Format "< $value >" }
        irdl.Operation cmp {
          irdl.ConstraintVar (T: Like<FloatType>)
          irdl.Operands (lhs: T, rhs: T)
          irdl.Results (result: i1_like(T))
          irdl.Attributes (order: Order, math: Default<#math, none>, exact: UnitAttr)
          irdl.Format "$order, $lhs, $rhs (`math` `` $math^)? (`exact` $exact^)? : type($lhs)"
        }"#,
    );
    let generic = r#"%1 = "d.cmp"(%0#0, %0#0) <{math = #d.math<none>, order = 1 : i64}> : (f32, f32) -> i1"#;
    check(&context, "f32", "%1 = d.cmp gt, %0#0, %0#0 : f32", generic);
    check(
        &context,
        "vector<2xf32>",
        "%1 = d.cmp lt, %0#0, %0#0 math<a,c> exact : vector<2xf32>",
        r#"%1 = "d.cmp"(%0#0, %0#0) <{exact, math = #d.math<a,c>, order = 0 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>"#,
    );
}

#[test]
fn groups_index_lists_and_clauses() {
    let context = load(
        r#"irdl.Operation slice {
          irdl.Operands (source: AnyMemRef, offsets: Variadic<index>, limit: Optional<index>)
          irdl.Results (result: element_type(source))
          irdl.Attributes (static_offsets: DenseI64ArrayAttr, tag: Optional<I32Attr>)
          irdl.Format "$source `` index-list($offsets, $static_offsets) oilist(`limit` ( $limit ) | `tag` $tag) : type($source)"
        }"#,
    );
    check(
        &context,
        "memref<2xi8>, index",
        "%1 = d.slice %0#0[3, %0#1] limit(%0#1) tag 4 : memref<2xi8>",
        r#"%1 = "d.slice"(%0#0, %0#1, %0#1) <{operandSegmentSizes = array<i32: 1, 1, 1>, static_offsets = array<i64: 3, -9223372036854775808>, tag = 4 : i32}> : (memref<2xi8>, index, index) -> i8"#,
    );
    let twice = with_values("memref<2xi8>", "%1 = d.slice %0#0[] tag 1 tag 2 : memref<2xi8>");
    assert_eq!(last_line(&context, &twice, true).unwrap_err(), "this clause can appear once at most");
}

#[test]
fn variadic_results_and_implicit_terminators() {
    let context = load(
        r#"irdl.Operation end { irdl.Operands (values: Variadic<Any>) irdl.Traits (Terminator) }
        irdl.Operation repeat {
          irdl.Operands (inits: Variadic<Any>)
          irdl.Results (results: Variadic<inits>)
          irdl.Regions (body: SingleBlock)
          irdl.Traits (SingleBlockImplicitTerminator<end>)
          irdl.Format "($inits^ `:` type($inits))? $body attr-dict"
        }"#,
    );
    let generic = "%1:2 = \"d.repeat\"(%0#0, %0#1) ({\n  \"d.end\"() : () -> ()\n}) : (i8, f32) -> (i8, f32)";
    check(&context, "i8, f32", "%1:2 = d.repeat %0#0, %0#1 : i8, f32 {\n}", generic);
}

#[test]
fn structs_leave_out_what_is_absent() {
    let context = load(
        r#"irdl.Attribute window {
          irdl.Parameters (size: DenseI64ArrayAttr, stride: Default<I64Attr, 1>, name: Optional<StringAttr>)
          irdl.Format "< struct(params) >"
        }"#,
    );
    let printed = |attribute: &str| last_line(&context, &format!(r#""u.op"() {{a = {attribute}}} : () -> ()"#), true);
    let expected = r#""u.op"() {a = #d.window<size = [2, 3], name = "w">} : () -> ()"#;
    assert_eq!(printed(r#"#d.window<name = "w", stride = 1, size = [2, 3]>"#).unwrap(), expected);
    assert_eq!(printed("#d.window<stride = 2>").unwrap_err(), "the parameter 'size' is missing before this");
}
