//! Bad input gets a located error.

use terrace_ir::Ir;
use terrace_text::{PrintOptions, Source, parse};

use crate::{context, error, reprint_in};

#[track_caller]
fn check_errors(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let error = error(text);
        assert!(error.starts_with(&format!("in.mlir:{expected}")), "{text}\n{error}");
    }
}

#[test]
fn in_the_structure_of_ops() {
    check_errors(&[
        ("\"u.a\"(%x) : (i1) -> ()", "1:7: error: use of undeclared SSA value name '%x'"),
        ("%a = toy.named : i1\n%a = toy.named : i1", "2:1: error: redefinition of SSA value '%a'"),
        ("%a = toy.named : i1\ntoy.at[%a]", "2:8: error: '%a' has type 'index' here, but 'i1' before"),
        ("toy.at[%a]\n%a = toy.named : i1", "2:1: error: '%a' has type 'i1' here, but 'index' before"),
        ("%a = toy.named : index\ntoy.at[%a#1]", "2:8: error: '%a#1' is out of range"),
        ("%a:4000000000 = toy.named : i1", "1:1: error: 'toy.named' has 1 results, but 4000000000 are named"),
        ("\"u.a\"() : (i1) -> ()", "1:1: error: there are 0 operands, but 1 types"),
        ("\"u.a\"()[^b] : () -> ()", "1:9: error: reference to an undefined block '^b'"),
        ("\"u.a\"() ({ ^b: ^b: }) : () -> ()", "1:16: error: redefinition of block '^b'"),
        ("\"u.a\"() ({\n\n", "1:11: error: expected '}' to end the region"),
        ("\"u.a\"()\n\"u.b\"()", "1:8: error: expected ':', but found a string"),
        ("\"u.a\"() {k, j, k} : () -> ()", "1:16: error: duplicate key 'k'"),
        ("\"u.a\"() : () -> () loc(#never)", "1:24: error: undefined location alias '#never'"),
        ("#a = 1\n#a = 2", "2:1: error: redefinition of alias '#a'"),
        ("\"u.a", "1:1: error: this string has no closing"),
        ("é", "1:1: error: unexpected character"),
        ("{-# dialect_resources: {builtin: {w: \"0x03000000\"}} #-}", "1:38: error: the alignment of this data, 3,"),
    ]);
}

#[test]
fn in_attributes_and_types() {
    check_errors(&[
        ("#a = 256 : i8", "1:6: error: integer constant out of range for 'i8'"),
        ("#a = -129 : i8", "1:7: error: integer constant out of range for 'i8'"),
        ("#a = 128 : si8", "1:6: error: integer constant out of range for 'si8'"),
        ("#a = 1 : f32", "1:6: error: a floating-point value needs a decimal point"),
        ("#a = dense<[1]> : tensor<2xi8>", "1:12: error: the elements have the shape [1]"),
        ("#a = dense<[[1], 2]> : tensor<2x1xi8>", "1:18: error: this item's shape differs"),
        ("#a = dense<\"0x1G\"> : tensor<1xi8>", "1:12: error: expected '0x' and pairs of hexadecimal digits"),
        ("#a = affine_map<(i) -> (i * i)>", "1:27: error: non-affine expression"),
        ("#a = [distinct[0]<1>, distinct[0]<2>]", "1:32: error: distinct[0] was first written with '1 : i64'"),
        ("#a = #u.x<(>", "1:6: error: the brackets after this name are unbalanced"),
        ("!a = i99999999999", "1:6: error: an integer has at most"),
        ("!a = tensor<2f32>", "1:14: error: expected 'x' after a dimension"),
    ]);
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    for (text, suggestion) in [
        ("toy.nmaed : i1", "toy.named"),
        ("named : i1", "toy.named"),
        ("ty.named : i1", "toy"),
        ("!a = !toy.gird<1x1>", "!toy.grid"),
        ("!a = tensro<i1>", "tensor"),
        ("#long = 1 #b = #lonk", "#long"),
    ] {
        let error = error(text);
        assert!(error.ends_with(&format!("did you mean '{suggestion}'?")), "{error}");
    }
}

#[test]
fn an_unknown_dialect_is_refused_with_the_remedy() {
    for text in ["\"u.op\"() : () -> ()", "!a = !u.t", "#a = #u<a>"] {
        let mut context = context();
        context.set_allows_unregistered(false);
        let error = reprint_in(context, text, PrintOptions::default()).unwrap_err();
        assert!(error.message().contains("--allow-unregistered-dialect") && error.message().contains("--irdl-file"));
    }
}

#[test]
fn lines_count_from_where_the_part_starts() {
    let source = Source::new("#a = #u.x<\n>\n?", "in.mlir").starting_at_line(10);
    let error = parse(&mut Ir::new(context()), source).unwrap_err();
    assert_eq!(error.to_string(), "in.mlir:12:1: error: expected an op, but found '?'");
}

#[test]
fn a_file_with_any_byte_missing_or_cut_off_anywhere_is_read_or_refused() {
    let text = r#"#m = affine_map<(d)[s] -> (d mod s - 1)> !t = memref<0xf32, #m, 1>
        %a:2 = "u.a"(%z) <{p = sparse<[[0]], [1.0]> : tensor<2xf16>}> ({ ^b(%c: vector<[2]xi1> loc(#l)):
          "u.b"()[^b] {d = dense<[(1, 0x2)]> : tensor<1xcomplex<i8>>, e = array<i8: -1>, s = @"\41"::@b} : () -> ()
        }) : (index) -> (i1, !u<x<"y">>)
        %z = toy.named {g = #toy.grid<1x2>} : index toy.let (%i = %z) { at[%i + symbol(%z)] }
        #l = loc(fused["f":1:2]) {-# external_resources: {a: {b: "0x01000000"}} #-}"#;
    assert!(reprint_in(context(), text, PrintOptions::default()).is_ok());
    for at in 0..text.len() {
        for damaged in [text[..at].to_owned(), format!("{}{}", &text[..at], &text[at + 1..])] {
            if let Err(error) = reprint_in(context(), &damaged, PrintOptions::default()) {
                assert!(error.location().file_position().is_some_and(|(_, line, _)| line > 0), "{error}");
            }
        }
    }
}
