//! The generic form, with ops that no dialect defines.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use terrace_ir::Ir;
use terrace_text::{PrintOptions, Source, parse};

use crate::{check, check_unchanged, context, reprint, reprint_in};

#[track_caller]
fn check_attribute(input: &str, expected: &str) {
    let options = PrintOptions::default().with_local_scope(true);
    let op = |attr: &str| format!("\"u.op\"() {{a = {attr}}} : () -> ()");
    assert_eq!(reprint(&op(input), options).lines().nth(1).unwrap().trim(), op(expected));
}

#[test]
fn attributes_and_types_print_as_they_were_read() {
    for text in [
        "-5 : si7",
        "170141183460469231731687303715884105727 : i128",
        "0x7FC00000 : f32",
        r#""tab\09\22" : i8"#,
        "@a::@\"b c\"",
        "[1, 2.500000e+00, unit, {k, \"k 2\" = false}]",
        "array<i1: true, false>",
        "array<f16>",
        "dense<[[1, 2], [3, 4]]> : vector<2x2xi4>",
        "dense<(1.000000e+00,2.000000e+00)> : tensor<3xcomplex<f32>>",
        "dense<[\"a\", \"b\"]> : tensor<2x!u.text>",
        "dense<> : tensor<0x3xi8>",
        "sparse<[[0, 1], [2, 0]], [7, 8]> : tensor<3x3xi32>",
        "affine_map<(d0)[s0] -> (d0 floordiv s0, d0 * -2 + 1)>",
        "affine_set<(d0) : (d0 - 1 >= 0, d0 mod 2 == 0)>",
        "distinct[0]<[distinct[1]<>]>",
        "loc(callsite(\"f\"(\"a\":1:2 to :9) at fused<1 : i8>[\"b\":3:4 to 5:6, \"g\"]))",
        "#u.thing<a -> [b], \">\"> : i1",
        "!u<\"quoted\">",
        "(tuple<>, none) -> ((f8E5M2) -> ui3)",
        "memref<?x0x4xbf16, strided<[?, 4, -1], offset: ?>, #u.space>",
        "memref<2xf32, #u.layout, 3>",
        "tensor<*xvector<2x[4]xindex>>",
    ] {
        check_attribute(text, text);
    }
}

#[test]
fn other_spellings_print_as_the_usual_one() {
    check_attribute("0xFF : i8", "-1 : i8");
    check_attribute("1.5", "1.500000e+00 : f64");
    check_attribute("dense<[3, 3]> : tensor<2 x i8>", "dense<3> : tensor<2xi8>");
    check_attribute("dense<\"0x0100feFF\"> : tensor<2xi16>", "dense<[1, -2]> : tensor<2xi16>");
    check_attribute("dense<\"0x05\"> : tensor<3xi1>", "dense<[true, false, true]> : tensor<3xi1>");
    check_attribute("affine_set<(i)[n] : (i <= n)>", "affine_set<(d0)[s0] : (-d0 + s0 >= 0)>");
    check_attribute("#u<name<1>>", "#u.name<1>");
}

#[test]
fn values_and_blocks_may_be_used_before_they_are_defined() {
    check(
        r#""u.graph"(%late#1) ({
             "u.go"(%a_rather_long_name)[^end, ^end] : (i8) -> ()
           ^lost: "u.go"()[^end] : () -> ()
           ^end(%a_rather_long_name: i8): "u.stop"() : () -> ()
           }, {}, {^empty:}) : (i1) -> ()
           %late:2, %last = "u.three"() <"anything"> : () -> (i8, i1, i1)"#,
        r#"
"u.graph"(%0#1) ({
  "u.go"(%1)[^bb2, ^bb2] : (i8) -> ()
^bb1:  // no predecessors
  "u.go"()[^bb2] : () -> ()
^bb2(%1: i8):  // 3 preds: ^bb0, ^bb0, ^bb1
  "u.stop"() : () -> ()
}, {
}, {
^bb0:
}) : (i1) -> ()
%0:3 = "u.three"() <"anything"> : () -> (i8, i1, i1)"#,
    );
}

#[test]
fn sibling_regions_share_numbers_except_in_the_generic_form() {
    let text = r#"
"u.two"() ({
  %0 = "u.first"() : () -> i1
}, {
  %0 = "u.second"() : () -> i1
}) : () -> ()"#;
    check_unchanged(text);
    let generic = reprint(text, PrintOptions::default().with_generic(true));
    assert!(generic.contains("%1 = \"u.first\"") && generic.contains("%0 = \"u.second\""), "{generic}");
}

#[test]
fn aliases_come_after_those_that_they_use() {
    let input = r#"#unused = affine_map<() -> (9)>
        !shifted = memref<2xi1, affine_map<(i) -> (i + 1)>>
        "u.op"() {a = distinct[7]<!shifted>, b = affine_set<(i) : (i == 0)>, c = affine_map<() -> ()>} : () -> ()"#;
    let expected = r#"#map = affine_map<(d0) -> (d0 + 1)>
#map1 = affine_map<() -> ()>
#set = affine_set<(d0) : (d0 == 0)>
#distinct = distinct[0]<memref<2xi1, #map>>
"builtin.module"() ({
  "u.op"() {a = #distinct, b = #set, c = #map1} : () -> ()
}) : () -> ()

"#;
    assert_eq!(reprint(input, PrintOptions::default()), expected);
}

#[test]
fn locations_of_ops_are_defined_after_them() {
    let input = "\"u.op\"() ({\n^b(%a: i1 loc(#later), %b: i1):\n}) : () -> () loc(#op)\n\
                 #later = loc(\"x\":7:8)\n#op = loc(\"name\"(#later))";
    let expected = r#"#loc1 = loc("x":7:8)
#loc2 = loc("in.mlir":2:24)
"builtin.module"() ({
  "u.op"() ({
  ^bb0(%arg0: i1 loc("x":7:8), %arg1: i1 loc("in.mlir":2:24)):
  }) : () -> () loc(#loc3)
}) : () -> () loc(#loc)
#loc = loc("in.mlir":0:0)
#loc3 = loc("name"(#loc1))

"#;
    let options = PrintOptions::default().with_debuginfo(true);
    assert_eq!(reprint(input, options), expected);
    assert_eq!(reprint(expected, options), expected);
}

#[test]
fn resources_are_printed_back() {
    let text = r#""builtin.module"() ({
  "u.op"() {a = dense_resource<w> : tensor<2xi8>, b = dense_resource<absent> : tensor<2xi8>} : () -> ()
}) : () -> ()

{-#
  dialect_resources: {
    builtin: {
      w: "0x04000000AB01"
    },
    u: {
      note: "kept"
    }
  },
  external_resources: {
    tool: {
      on: true,
      "some data": "0x0100000002"
    }
  }
#-}

"#;
    assert_eq!(reprint(text, PrintOptions::default()), text);
    assert_eq!(reprint(&text.replace("w: \"0x", "unused: \"0x01000000\", w: \"0x"), PrintOptions::default()), text);
}

#[test]
fn large_constants_can_be_left_out() {
    let options = PrintOptions::default().with_elide_elements_above(2);
    let output = reprint(r#""u.op"() {a = dense<[1, 2, 3]> : tensor<3xi8>} : () -> ()"#, options);
    assert!(output.contains("{a = dense_resource<__elided__> : tensor<3xi8>}"), "{output}");
}

#[test]
fn an_untidy_file_reads_like_a_clean_one() {
    let clean = "// größe\n  \"u.op\"() {a = \"é\", b = #u.x<\n1>}\n  : () -> () // last\n";
    let untidy = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(reprint(&untidy, PrintOptions::default()), reprint(clean, PrintOptions::default()));
}

#[test]
fn any_number_of_threads_prints_the_same() {
    let leaves = |count: usize| -> String {
        (0..count).map(|i| format!("\"u.leaf\"() {{m = affine_map<() -> ({})>}} : () -> i8\n", i % 7)).collect()
    };
    let numbered =
        |id| format!("\"u.n\"() {{d = distinct[{id}]<>, r = dense_resource<r{id}> : tensor<1xi8>}} : () -> ()");
    let text = [3, 9000, 700, 0, 11_000]
        .map(|count| format!("\"u.f\"() ({{ {} {} }}) : () -> ()\n", leaves(count), numbered(count)))
        .concat();
    let on = |threads| {
        let mut context = context();
        context.set_threads(NonZeroUsize::new(threads).unwrap());
        reprint_in(context, &text, PrintOptions::default()).unwrap()
    };
    assert!(on(1) == on(3));
}

#[test]
fn progress_is_reported_as_the_text_is_consumed() {
    let text = format!("\"u.op\"() : () -> () // {}\n", "x".repeat(700_000)).repeat(6);
    let offsets = Mutex::new(Vec::new());
    let progress = |offset| offsets.lock().unwrap().push(offset);
    parse(&mut Ir::new(context()), Source::new(&text, "in.mlir").with_progress(&progress)).unwrap();
    assert_eq!(offsets.into_inner().unwrap(), [2, 4].map(|lines| lines * text.len() / 6 + 19));
}
