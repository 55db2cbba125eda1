//! `terrace lsp`, over the real protocol.

mod client;

use expect_test::expect;
use serde_json::{Value, json};

use client::{Client, place, uri};

const GEO: &str = r#"irdl.Dialect geo {
  irdl.Alias Real = AnyOf<f32, f64>
  irdl.Enum Side { left, right }
  irdl.Type point {
    irdl.Parameters (element: Real)
  }
  irdl.Operation norm {
    irdl.Summary "The distance from the origin"
    irdl.Operands (point: !point<Real>)
    irdl.Results (length: Real)
    irdl.Format "$point : type($point) -> type($length)"
  }
}
"#;

const USES_GEO: &str = "func.func @f(%p: !geo.point<f32>) {
  %n = geo.norm %p : <f32> -> f32
  return
}
";

const PROGRAM: &str = "!pair = tuple<i32, i32>
module @library {
  func.func private @step(!pair) -> (i32, f32)
  func.func @main(%n: index, %t: !pair) -> i32 {
    %r:2 = call @step(%t) : (!pair) -> (i32, f32) loc(\"other.py\":1:1)
    %sum = scf.for %i = %n to %n step %n iter_args(%x = %r#0) -> i32 {
      %y = arith.addi %x, %x : i32
      scf.yield %y : i32
    }
    cf.br ^exit(%sum : i32)
  ^exit(%x: i32):
    return %x : i32
  }
}
\"func.func\"() <{sym_name = \"user\", function_type = () -> ()}> ({
  \"func.return\"() {to = @library::@step} : () -> ()
}) : () -> ()
";

const BROKEN: &str = "func.func @first(%a: i32) -> i32 {
  %b = arith.addi %a, : i32
  %c = arith.muli %b, %a : i32
  %d = arith.adi %a, %a : i32
  %e = arith.addi %a,
  %f = arith.index_cast %a : i32 to index
  %g = call @first(%a
  %h = arith.addi %a, %missing : i32
  return %c : i32
}
func.func @second(%a: i32) -> f32 {
  return %a : i32
}
func.func @third() {
  oops
}
";

fn hover(client: &mut Client, name: &str, needle: &str) -> String {
    client.ask("hover", name, needle, json!({}))["result"]["contents"]["value"].as_str().unwrap_or("nothing").into()
}

fn places(client: &mut Client, method: &str, name: &str, needle: &str) -> String {
    let response = client.ask(method, name, needle, json!({ "context": { "includeDeclaration": false } }));
    let shown = |found: &Value| {
        format!("{}:{}", found["uri"].as_str().unwrap().rsplit('/').next().unwrap(), place(&found["range"]["start"]))
    };
    response["result"].as_array().unwrap().iter().map(shown).collect::<Vec<_>>().join(" ")
}

fn completions(client: &mut Client, name: &str, needle: &str) -> Vec<String> {
    let response = client.ask("completion", name, needle, json!({}));
    response["result"]["items"].as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().into()).collect()
}

#[test]
fn each_mistake_is_reported_once() {
    expect![[r#"
        1:22 expected an SSA value such as '%name', but found ':'
        3:7 dialect 'arith' has no op 'arith.adi'; did you mean 'arith.addi'?
        4:21 expected ':', but found '='
        6:21 expected ')', but found '%h'
        7:22 use of undeclared SSA value name '%missing'
        11:2 'func.return' op operand #0 has type 'i32', but the signature of @second says 'f32'
        14:2 custom op 'oops' is unknown
    "#]]
    .assert_eq(&Client::with("a.mlir", BROKEN).errors("a.mlir"));
}

#[test]
fn a_broken_file_can_be_navigated() {
    let client = &mut Client::with("a.mlir", BROKEN);
    assert_eq!(places(client, "definition", "a.mlir", "%b, %a"), "a.mlir:1:2");
    assert_eq!(places(client, "references", "a.mlir", "%a: i32) -> f32"), "a.mlir:11:9");
    assert_eq!(hover(client, "a.mlir", "%f"), "```mlir\n%f : index\n```");
}

#[test]
fn diagnostics_arrive_unasked_and_follow_edits() {
    let client = &mut Client::with("a.mlir", "func.func @f() {\n  return\n");
    assert_eq!(client.receive()["params"]["diagnostics"].as_array().unwrap().len(), 1);
    client.replace("a.mlir", "return", "return }");
    assert_eq!(client.errors("a.mlir"), "");
}

#[test]
fn parts_of_a_file_are_independent() {
    let client = &mut Client::with("a.mlir", "func.func private @f()\n// -----\nfunc.func private @f() -> i0x\n");
    assert!(client.errors("a.mlir").starts_with("2:26 "));
}

#[test]
fn hover_shows_types_and_docs() {
    let client = &mut Client::with("a.mlir", PROGRAM);
    assert_eq!(client.errors("a.mlir"), "");
    assert_eq!(hover(client, "a.mlir", "%r#0"), "```mlir\n%r : i32, f32\n```");
    assert_eq!(hover(client, "a.mlir", "%i ="), "```mlir\n%i : index\n```");
    assert_eq!(hover(client, "a.mlir", "%t)"), "```mlir\n%t : tuple<i32, i32>\n```");
    assert!(hover(client, "a.mlir", "call").starts_with("### `func.call`\n"));
}

#[test]
fn names_follow_their_scopes() {
    let client = &mut Client::with("a.mlir", PROGRAM);
    assert_eq!(places(client, "references", "a.mlir", "%x ="), "a.mlir:6:22 a.mlir:6:26");
    assert_eq!(places(client, "definition", "a.mlir", "return |%x"), "a.mlir:10:8");
    assert_eq!(places(client, "definition", "a.mlir", "^exit"), "a.mlir:10:2");
    assert_eq!(places(client, "references", "a.mlir", "@step"), "a.mlir:4:16 a.mlir:15:34");
    assert_eq!(places(client, "definition", "a.mlir", "(|!pair"), "a.mlir:0:0");
}

#[test]
fn renaming_changes_every_use_or_says_why_not() {
    let client = &mut Client::with("a.mlir", PROGRAM);
    assert_eq!(client.renamed("a.mlir", "%r#0", "%both"), PROGRAM.replace("%r", "%both"));
    assert_eq!(client.renamed("a.mlir", "^exit", "done"), PROGRAM.replace("^exit", "^done"));
    assert_eq!(client.renamed("a.mlir", "@step", "next"), PROGRAM.replace("@step", "@next"));
    assert_eq!(client.renamed("a.mlir", "%y", "n"), "'%n' is already defined");
    assert_eq!(client.renamed("a.mlir", "%y", "a b"), "'a b' cannot be written as a name here");
    assert_eq!(client.renamed("a.mlir", "arith.addi", "plus"), "this name is not defined in an open file");
}

#[test]
fn completion_offers_what_is_in_scope() {
    let client = &mut Client::with("a.mlir", PROGRAM);
    client.open("geo.irdl", GEO);
    assert_eq!(completions(client, "a.mlir", "addi %|x"), ["%n", "%t", "%r", "%i", "%x"]);
    assert_eq!(completions(client, "a.mlir", "call @|"), ["@step", "@main"]);
    assert!(completions(client, "a.mlir", "arith.|").contains(&"arith.muli".into()));
    assert!(completions(client, "a.mlir", "(!|").contains(&"!geo.point".into()));
    assert_eq!(completions(client, "geo.irdl", "$|"), ["$point", "$length"]);
    assert!(completions(client, "geo.irdl", "length: R|").contains(&"Real".into()));
}

#[test]
fn symbols_form_a_tree() {
    fn tree(symbols: &Value) -> String {
        let one = |symbol: &Value| format!("{}({})", symbol["name"].as_str().unwrap(), tree(&symbol["children"]));
        symbols.as_array().unwrap().iter().map(one).collect::<Vec<_>>().join(" ").replace("()", "")
    }
    let client = &mut Client::with("a.mlir", PROGRAM);
    client.open("geo.irdl", GEO);
    let mut outline = |name| tree(&client.ask("documentSymbol", name, "", json!({}))["result"]);
    assert_eq!(outline("a.mlir"), "!pair @library(@step @main) @user");
    assert_eq!(outline("geo.irdl"), "geo(Real Side !point(element) norm(point length))");
}

#[test]
fn positions_count_utf16_units() {
    let client = &mut Client::with("a.mlir", "func.func @f(%a: i32 {test.n = \"é😀\"}, %b: f32) { return %c : i32 }");
    assert!(client.errors("a.mlir").starts_with("0:57 "));
    client.replace("a.mlir", "%c : i32", "%b : f32");
    assert_eq!(places(client, "definition", "a.mlir", "%b :"), "a.mlir:0:39");
}

#[test]
fn editing_a_dialect_checks_its_programs_again() {
    let client = &mut Client::with("a.mlir", USES_GEO);
    assert!(client.errors("a.mlir").contains("unregistered dialect 'geo'"));
    client.open("geo.irdl", GEO);
    assert_eq!(client.errors("a.mlir"), "");
    assert!(hover(client, "a.mlir", "geo.norm").contains("The distance from the origin"));
    assert_eq!(places(client, "definition", "a.mlir", "geo.norm"), "geo.irdl:6:17");
    client.replace("geo.irdl", "length: Real", "length: f64");
    expect![[r#"
        1:7 'geo.norm' op result 'length' must be f64, but got 'f32'
        note: required by f64 at file:///project/geo.irdl:10:27
    "#]]
    .assert_eq(&client.errors("a.mlir"));
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri("geo.irdl") } }));
    assert!(client.errors("a.mlir").contains("unregistered dialect 'geo'"));
}

#[test]
fn a_broken_dialect_still_serves() {
    let mistakes = "irdl.Operation a { irdl.Operands (x: Rael) irdl.Format \"$x : type($x)\" }
  irdl.Operation b { irdl.Results (x: f32 irdl.Summary \"\" }
  irdl.Enum Side";
    let client = &mut Client::with("geo.irdl", &GEO.replace("irdl.Enum Side", mistakes));
    client.open("a.mlir", USES_GEO);
    expect![[r#"
        2:39 unknown name 'Rael'; did you mean 'Real'?
        3:41 expected ',' or ')', but found 'irdl.Summary'
    "#]]
    .assert_eq(&client.errors("geo.irdl"));
    assert_eq!(client.errors("a.mlir"), "");
}

#[test]
fn renaming_in_a_dialect_reaches_its_programs() {
    let client = &mut Client::with("geo.irdl", GEO);
    client.open("z.mlir", USES_GEO);
    assert_eq!(client.renamed("geo.irdl", "Real", "Number"), GEO.replace("Real", "Number"));
    assert_eq!(client.renamed("geo.irdl", "$|point", "p"), GEO.replace("$point", "$p").replace("(point", "(p"));
    assert_eq!(client.renamed("z.mlir", "geo.norm", "size"), [GEO, USES_GEO].concat().replace("norm", "size"));
    let expected =
        GEO.replace("Type point", "Type spot").replace("!point", "!spot") + &USES_GEO.replace("point", "spot");
    assert_eq!(client.renamed("geo.irdl", "Type |point", "spot"), expected);
}

#[test]
fn dialects_come_from_the_command_line() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("served geo.irdl");
    std::fs::write(&path, GEO).unwrap();
    let client = &mut Client::start(&["--irdl-file", path.to_str().unwrap()]);
    client.open("a.mlir", USES_GEO);
    assert_eq!(client.errors("a.mlir"), "");
    assert_eq!(places(client, "definition", "a.mlir", "!geo.point"), "served%20geo.irdl:3:12");
}

#[test]
fn bad_messages_are_refused() {
    let client = &mut Client::with("a.mlir", PROGRAM);
    client.send("{ not json");
    client.notify("textDocument/didChange", json!({ "textDocument": { "uri": uri("a.mlir") }, "contentChanges": [7] }));
    assert_eq!(client.request("textDocument/hover", json!([]))["error"]["code"], -32602);
    assert_eq!(client.request("no/such", Value::Null)["error"]["code"], -32601);
    let far = json!({ "textDocument": { "uri": uri("a.mlir") }, "position": { "line": u64::MAX, "character": 9 } });
    assert_eq!(client.request("textDocument/hover", far).get("result"), Some(&Value::Null));
}

#[test]
fn every_state_of_typing_is_served() {
    let client = &mut Client::start(&[]);
    let deep = "a loc(".repeat(50) + &"module {\n".repeat(1100);
    let odd =
        ["}}\"é", "%", "@\"", "^a(%", "// -----", "\u{feff}irdl.Dialect }} irdl.Type (é", "%a:99999999999 = \"", &deep];
    let mut texts: Vec<(&str, String)> =
        odd.iter().flat_map(|text| ["a.mlir", "a.irdl"].map(|name| (name, text.to_string()))).collect();
    for (name, text) in [("a.mlir", PROGRAM), ("a.irdl", GEO)] {
        for cut in (0..text.len() - 3).step_by(17) {
            texts.extend([(name, text[..cut].into()), (name, format!("{}é{}", &text[..cut], &text[cut + 3..]))]);
        }
    }
    for (name, text) in texts {
        client.open(name, &text);
        assert!(!client.errors(name).contains("internal error"), "{text}");
        for method in ["hover", "references", "completion", "documentSymbol"] {
            assert!(
                client.ask(method, name, &format!("{text}|"), json!({})).get("result").is_some(),
                "{method}: {text}"
            );
        }
    }
}
