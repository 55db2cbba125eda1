//! Custom forms, suggested names and the types and attributes of a dialect.

use terrace_ir::{BlobOwner, Ir};
use terrace_text::{PrintOptions, Source, parse, parse_attribute, parse_type, print_summary};

use crate::{check, check_unchanged, context, error, reprint};

#[test]
fn suggested_names_are_made_valid_and_unique() {
    check(
        r#"%a, %b:2, %c = toy.named {names = ["x", "2 b!", unit, ""]} : i1, i1, i1, i1
           %d, %e = toy.named {names = ["x", "arg0"]} : i1, index
           toy.let (%p = %e, %q = %e) {
             %f, %g = named {names = ["x", "arg1"]} : i1, i1
             "u.use"(%b#1, %c) : (i1, i1) -> ()
           }"#,
        r#"
%x, %_2_b21:2, %0 = toy.named {names = ["x", "2 b!", unit, ""]} : i1, i1, i1, i1
%x_0, %arg0 = toy.named {names = ["x", "arg0"]} : i1, index
toy.let (%arg0_1 = %arg0, %arg1 = %arg0) {
  %x_2, %arg1_3 = named {names = ["x", "arg1"]} : i1, i1
  "u.use"(%_2_b21#1, %0) : (i1, i1) -> ()
}"#,
    );
}

#[test]
fn the_generic_form_shows_what_the_custom_form_leaves_out() {
    let input = r#"%i = toy.named {z, names = ["i"]} : index  toy.let (%a = %i) {}"#;
    let expected = r#""builtin.module"() ({
  %0 = "toy.named"() <{names = ["i"]}> {z} : () -> index
  "toy.let"(%0) ({
  ^bb0(%arg0: index):
    "toy.end"() : () -> ()
  }) : (index) -> ()
}) : () -> ()

"#;
    assert_eq!(reprint(input, PrintOptions::default().with_generic(true)), expected);
}

#[test]
fn an_inherent_attribute_in_the_dictionary_moves_to_its_slot() {
    let output = reprint(r#""toy.named"() {names = []} : () -> ()"#, PrintOptions::default().with_generic(true));
    assert!(output.contains(r#""toy.named"() <{names = []}> : "#), "{output}");
    assert_eq!(
        error("toy.named {names = []} attributes {names = []} : i1"),
        "in.mlir:1:36: error: attribute 'names' is given more than once"
    );
}

#[test]
fn a_shadowing_region_reuses_names_and_hides_the_others() {
    check_unchanged(
        r#"
%0 = toy.named : index
toy.capture %0 {
  "u.go"(%0)[^next_one] : (index) -> ()
^next_one:  // pred: ^bb0
  "u.stop"() : () -> ()
}"#,
    );
    assert_eq!(
        error("%a, %b = toy.named : index, index\ntoy.capture %a { toy.at[%b] }"),
        "in.mlir:2:25: error: use of undeclared SSA value name '%b'"
    );
}

#[test]
fn only_what_is_printed_gets_an_alias() {
    check(
        "%v:2 = toy.named {hidden = affine_map<(i) -> (i)>} : index, index
         toy.at[symbol(%v#0) + %v#1 * 2 + %v#1, -%v#1 floordiv 4]",
        "%0:2 = toy.named : index, index\ntoy.at[%0#1 * 2 + symbol(%0#0) + %0#1, (-%0#1) floordiv 4]",
    );
}

#[test]
fn a_dialect_reads_its_types_and_attributes_in_both_spellings() {
    let output = reprint("toy.named {a = #toy<grid<1x?>>, b = #toy.grid<0x4>} : !toy<grid <2x3>>", Default::default());
    assert!(output.starts_with("#grid2 = #toy.grid<1x?>\n#grid2_1 = #toy.grid<0x4>\n"), "{output}");
    assert!(output.contains("toy.named {a = #grid2, b = #grid2_1} : !toy.grid<2x3>\n"), "{output}");
    assert_eq!(error("toy.named : !toy.grid<2>"), "in.mlir:1:13: error: a grid has two sides");
}

#[test]
fn a_lone_type_or_attribute_must_be_the_whole_text() {
    let (context, blobs) = (context(), BlobOwner::new());
    assert_eq!(parse_type(&context, &blobs, "tensor<2 x i1>").unwrap().to_string(), "tensor<2xi1>");
    assert_eq!(parse_attribute(&context, &blobs, "7").unwrap().to_string(), "7 : i64");
    assert_eq!(
        parse_type(&context, &blobs, "i1 i1").unwrap_err().to_string(),
        "<type>:1:4: error: expected the end of the input, but found 'i1'"
    );
}

#[test]
fn a_summary_is_one_line() {
    let mut ir = Ir::new(context());
    let module = parse(&mut ir, Source::new("%i = toy.named : index toy.let (%a = %i) {}", "in.mlir")).unwrap();
    let op = module.region(&ir, 0).ops(&ir).last().unwrap();
    assert_eq!(print_summary(&ir, op), r#""toy.let"(%0) ({...}) : (index) -> ()"#);
}
