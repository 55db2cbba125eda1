//! A large file is read in pieces, with the same result as if it were read in one go.

use std::num::NonZeroUsize;

use terrace_text::PrintOptions;

use crate::{context, reprint_in};

/// Enough for five pieces.
const FUNCTIONS: usize = 1200;

/// With blocks, values used before their definition, aliases, and locations that are defined at the end.
fn function(number: usize) -> String {
    format!(
        r#""u.f"() ({{
  ^entry(%a: !t loc(#late)):
    "u.br"(%b)[^next] {{n = {number}, m = #early}} : (i8) -> () loc(#late)
  ^next: // {}
    %b = "u.add"(%a, %a) : (!t, !t) -> i8
    "u.br"()[^next] : () -> ()
}}) : () -> ()
"#,
        "x".repeat(1000)
    )
}

/// Puts `odd`, and some pieces later `last`, among many functions. Gives what is printed, or the error.
fn check(odd: &str, last: &str) -> Result<String, String> {
    let functions = |numbers: std::ops::Range<usize>| numbers.map(function).collect::<String>();
    let body = [&functions(0..FUNCTIONS / 2), odd, "\n", &functions(FUNCTIONS / 2..FUNCTIONS), last, "\n"].concat();
    let body = body + &functions(0..FUNCTIONS / 4);
    let read = |name: &str, threads| {
        let text = format!("!t = i32\n#early = [1]\n{name}\n\"u.v\"() : () -> i1\n{body}\n#late = loc(\"late\")");
        let mut context = context();
        context.set_threads(NonZeroUsize::new(threads).unwrap());
        reprint_in(context, &text, PrintOptions::default().with_debuginfo(true)).map_err(|error| error.to_string())
    };
    // Nothing is read ahead while a name is in scope.
    let in_one_go = read("%in_scope =", 1);
    assert!(read("", 1) == in_one_go && read("", 3) == in_one_go, "with {odd}");
    in_one_go
}

#[test]
fn pieces_are_joined_in_order() {
    assert_eq!(check("", "").unwrap().matches("u.add").count(), FUNCTIONS + FUNCTIONS / 4);
}

#[test]
fn what_spans_pieces_keeps_its_meaning() {
    let distinct = r#""u.d"() {d = distinct[7]<1>} : () -> ()"#;
    assert!(!check(distinct, distinct).unwrap().contains("distinct[1]"));
    assert!(check(distinct, &distinct.replace("<1>", "<2>")).unwrap_err().contains("first written with '1"));
    check(r#""u.use"(%x) : (i1) -> ()"#, r#"%x = "u.v"() : () -> i1"#).unwrap();
    check("#middle = 3", r#""u.use"() {m = #middle} : () -> ()"#).unwrap();
    let resource = r#""u.r"() {r = dense_resource<blob> : tensor<1xi8>} : () -> ()"#;
    let data = r#"{-# dialect_resources: { builtin: { blob: "0x0100000007" } } #-}"#;
    assert!(check(resource, data).unwrap().contains("0x0100000007"));
}

#[test]
fn misleading_indentation_does_no_harm() {
    let inner: String = (0..FUNCTIONS / 3).map(function).collect();
    check(&format!("\"u.outer\"() ({{\n{inner}}}) : () -> ()"), "").unwrap();
}

#[test]
fn the_first_error_is_reported() {
    assert!(check(r#""u.bad"() : () -> i"#, "oops").unwrap_err().starts_with("in.mlir:4205:"));
    assert!(check(r#""u.lost"() : () -> () loc(#nowhere)"#, "").unwrap_err().contains("#nowhere"));
}
