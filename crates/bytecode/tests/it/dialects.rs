//! Versions, upgrades, and what is unknown.

use terrace_ir::{Attribute, Context};

use crate::{error, loaded, parsed, toy, written};

const RING: &str = r#""x.op"() : () -> !toy.ring<7>"#;
const GATHER: &str = r#""toy.gather"() <{axis = 3, operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> ()"#;

fn file(version: &str, text: &str) -> Vec<u8> {
    written(&parsed(&toy::context(version), text), 6)
}

fn without_dialects() -> Context {
    let mut context = Context::new();
    context.set_allows_unregistered(true);
    context
}

#[test]
fn an_older_dialect_is_upgraded() {
    let (ir, module) = loaded(&toy::context("1.10"), file("1.9", RING)).unwrap();
    assert_eq!(module.attribute(&ir, "upgraded"), Some(Attribute::string("1.9 by tests")));
}

#[test]
fn a_newer_dialect_is_refused() {
    let about = "dialect 'toy' (dialect version 2.1, bytecode version 6, written by 'tests')";
    assert_eq!(error(&toy::context("2.0"), file("2.1", RING)), format!("{about}: the newest known version is 2.0"));
    assert_eq!(error(&toy::context(""), file("2.1", RING)), format!("{about}: no version of it is known"));
}

#[test]
fn a_newer_format_is_refused() {
    let mut bytes = file("", RING);
    bytes[4] += 2;
    assert_eq!(
        error(&toy::context(""), bytes),
        "the file (bytecode version 7, written by 'tests') is newer than version 6"
    );
}

#[test]
fn an_unknown_encoding_is_named() {
    let about = "dialect 'toy' (bytecode version 6, written by 'tests')";
    assert_eq!(error(&toy::bare(""), file("", RING)), format!("{about}: type encoding 40 is unknown"));
    let message = error(&without_dialects(), file("", GATHER));
    assert!(message.starts_with(&format!("{about}: cannot read the properties of 'toy.gather'")), "{message}");
}

#[test]
fn unregistered_ops_need_permission() {
    let message = error(&Context::new(), file("", RING));
    assert!(message.contains("is unknown; define it with --irdl-file"), "{message}");
}

#[test]
fn what_was_written_without_a_definition_is_read_with_one() {
    let (ir, module) = loaded(&toy::context(""), written(&parsed(&without_dialects(), GATHER), 6)).unwrap();
    let gather = module.walk(&ir).last().unwrap();
    assert_eq!(gather.properties(&ir), [Some(Attribute::i64(3)), Some(Attribute::i32_array(&[0; 3])), None]);
}

#[test]
fn properties_that_print_as_attributes_need_no_definition() {
    let (ir, module) = loaded(&without_dialects(), file("", r#""toy.loose"() {size = 2} : () -> ()"#)).unwrap();
    assert_eq!(module.walk(&ir).last().unwrap().discardable(&ir).get("size"), Some(Attribute::i64(2)));
}
