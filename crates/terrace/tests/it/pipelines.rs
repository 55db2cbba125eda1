//! The text of pipelines, and the options of passes.

use expect_test::expect;
use terrace::passes::{PassRegistry, Pipeline};
use terrace::prelude::*;

fn nothing(_: &mut Rewriter, _: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    Ok(())
}

fn registry() -> PassRegistry {
    let mut registry = PassRegistry::new();
    registry.add("plain", "", nothing);
    registry.add("local", "", nothing).on("func.func");
    registry.add("callable", "", nothing).on_functions();
    registry.add_with_options("tile", "", |options| {
        if options.get("sizes", vec![4_u32], "").contains(&0) {
            options.reject("a size is 0");
        }
        options.get("peel", false, "");
        options.choice("order", &[("rows", 0), ("columns", 1)], "");
        options.optional::<String>("then", "");
        nothing
    });
    registry
        .add_pipeline("both", "", |options| format!("plain,func.func(tile{{peel={}}})", options.get("peel", true, "")));
    registry
}

fn parse_each(texts: &[&str]) -> String {
    let outcome = |text: &&str| match Pipeline::parse(text, &registry()) {
        Ok(pipeline) => {
            assert_eq!(Pipeline::parse(&pipeline.to_string(), &registry()).unwrap().to_string(), pipeline.to_string());
            format!("{pipeline}\n")
        }
        Err(error) => format!("error: {error}\n"),
    };
    texts.iter().map(outcome).collect()
}

#[test]
fn pipelines_print_as_they_parse() {
    expect![[r#"
        builtin.module()
        builtin.module(plain,func.func(local,plain),any(callable))
        any(tile{order=columns peel=true sizes={1,2}})
        any(tile{order=rows peel=false sizes={8,16} then={a,b{c=1 d=2}}})
        builtin.module(plain,func.func(tile{order=rows peel=false sizes={4}}))
    "#]]
    .assert_eq(&parse_each(&[
        "builtin.module()",
        " builtin.module ( plain ,\n func.func(local), func.func(plain), any(callable) ) ",
        "any(tile{sizes=1,2 peel order=columns})",
        "any(tile{ sizes={8, 16}  peel=0 then='a,b{c=1 d=2}' })",
        "builtin.module(both{peel=false})",
    ]));
}

#[test]
fn mistakes_are_explained() {
    let deep = format!("{}plain{}", "any(".repeat(500), ")".repeat(500));
    expect![[r#"
        error: a pipeline starts with the op that it runs on, as in 'builtin.module(plain)'
        error: a pipeline starts with the op that it runs on, as in 'builtin.module(any(plain),any(plain))'
        error: missing ')' in 'any(plain'
        error: unexpected ')' after 'any(plain)'
        error: there is no pass ''
        error: there is no pass 'plian'; did you mean 'plain'?
        error: pass 'local' runs on 'func.func': nest it, as in 'func.func(local)'
        error: pass 'plain' has no option 'x'; it takes none
        error: pass 'tile' has no option 'size'; did you mean 'sizes'?
        error: pass 'tile' has no option 'colour'; it takes sizes, peel, order, then
        error: pass 'tile': option 'sizes' must be a list with commas, each item an integer that is not negative, not '-1'
        error: pass 'tile': a size is 0
        error: pass 'tile': option 'peel' must be true or false, not 'maybe'
        error: pass 'tile': option 'peel' is given twice
        error: pass 'tile': option 'order' must be one of rows, columns, not 'both'
        error: pipelines may nest at most 100 deep
    "#]].assert_eq(&parse_each(&[
        "plain",
        "any(plain),any(plain)",
        "any(plain",
        "any(plain))",
        "any(plain,)",
        "any(plian)",
        "builtin.module(local)",
        "any(plain{x=1})",
        "any(tile{size=1})",
        "any(tile{colour=1})",
        "any(tile{sizes=-1})",
        "any(tile{sizes=0})",
        "any(tile{peel=maybe})",
        "any(tile{peel peel})",
        "any(tile{order=both})",
        &deep,
    ]));
}

#[test]
fn flags_nest_their_passes() {
    let mut pipeline = Pipeline::new("builtin.module");
    for name in ["local", "local", "plain", "callable"] {
        pipeline.add_by_name(name, "", &registry()).unwrap();
    }
    assert_eq!(pipeline.to_string(), "builtin.module(func.func(local,local),plain,any(callable))");
}
