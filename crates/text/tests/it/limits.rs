//! Input that would take unbounded stack, memory or time.

use terrace_text::{MAX_REGION_DEPTH, PrintOptions};

use crate::{error, reprint};

fn on_a_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn regions_nest_up_to_the_limit() {
    on_a_large_stack(|| {
        let nest = |depth: u32| "\"u.a\"() ({^b:".repeat(depth as usize) + &"}) : () -> ()".repeat(depth as usize);
        let output = reprint(&nest(MAX_REGION_DEPTH), PrintOptions::default());
        assert_eq!(output.matches("u.a").count(), MAX_REGION_DEPTH as usize);
        assert!(error(&nest(MAX_REGION_DEPTH + 1)).contains("regions nest deeper than the limit"));
    });
}

#[test]
fn deep_attributes_are_refused() {
    on_a_large_stack(|| {
        let through_aliases: String = (1..1000).map(|i| format!("#a{i} = [#a{}]\n", i - 1)).collect();
        let repeated = [
            ("", "["),
            ("", "{a = "),
            ("", "tuple<"),
            ("", "("),
            ("dense<", "["),
            ("loc(", "\"a\"("),
            ("affine_map<() -> (", "("),
            ("affine_map<() -> (", "-"),
            ("affine_map<(d)[s] -> (d", " mod s"),
        ];
        let texts = repeated.map(|(start, step)| format!("#a = {start}{}", step.repeat(100_000)));
        for text in texts.iter().chain([&format!("#a0 = 1\n{through_aliases}")]) {
            assert!(error(text).contains("nests deeper than the limit"), "{text:.40}");
        }
    });
}

#[test]
fn an_alias_that_doubles_again_and_again_is_refused() {
    let text: String = (1..60).map(|i| format!("!t{i} = tuple<!t{0}, !t{0}>\n", i - 1)).collect();
    assert!(error(&format!("!t0 = i1\n{text}")).contains("expands to more than the limit"));
}

#[test]
fn short_text_cannot_ask_for_much_memory() {
    let wide = format!("#a = dense<[{}1]> : tensor<1000xi16000000>", "0, ".repeat(999));
    assert!(error(&wide).contains("too much memory"));
    let splat = "dense<1> : tensor<4000000000x4000000000x4000000000xi8>";
    assert!(reprint(&format!("\"u.a\"() {{a = {splat}}} : () -> ()"), PrintOptions::default()).contains(splat));
}
