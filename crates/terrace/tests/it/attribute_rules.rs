//! Rules for discardable attributes, where the command line cannot show them.

use terrace::attribute_rules::{AttributeRule, Merge, provenance};
use terrace::dialects::arith;
use terrace::irdl::{IrdlFile, Natives};
use terrace::passes::{PassManager, Pipeline};
use terrace::prelude::*;
use terrace::text::{Source, parse, parse_attribute};

use crate::{load, print};

const SUM: &str = "func.func @f(%a: i32) -> i32 {
  %0 = arith.addi %a, %a {k.n = 4} : i32
  return %0 : i32
}";

fn the_sum(ir: &Ir, root: Op) -> Op {
    root.walk(ir).find(|op| op.is::<arith::AddI>(ir)).unwrap()
}

/// Outside any step, moves the uses of the sum to a product and then erases the sum.
fn by_hand(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let sum = the_sum(rw, root);
    rw.focus(sum);
    let operand = sum.operand(rw, 0);
    let product = arith::MulI::create(rw, operand, operand).result(rw);
    rw.replace_all_uses(sum.result(rw, 0), product);
    rw.erase(sum);
    Ok(())
}

fn run(manager: &PassManager, pass: impl Pass + 'static, ir: &mut Ir, module: Op) -> Result<String, Diagnostic> {
    let mut pipeline = Pipeline::new("builtin.module");
    pipeline.add("by-hand", pass);
    manager.run(&pipeline, ir, module).map(|()| print(ir, module))
}

/// The IR after `pass`, and what was said of it.
fn under(rule: AttributeRule, pass: impl Pass + 'static) -> (Result<String, Diagnostic>, Vec<Diagnostic>) {
    let ((mut ir, module), mut manager) = (load(SUM), PassManager::new());
    manager.attribute_policy().set("k.n", rule);
    (run(&manager, pass, &mut ir, module), ir.take_diagnostics())
}

#[test]
fn changes_outside_any_step_are_covered() {
    assert!(under(AttributeRule::Propagate(Merge::Gcd), by_hand).0.unwrap().contains("muli %arg0, %arg0 {k.n = 4"));

    let (text, said) = under(AttributeRule::Block, by_hand);
    assert!(text.unwrap().contains("addi %arg0, %arg0 {k.n = 4"));
    assert!(said[0].message().contains("undoing the whole pass"), "{said:?}");

    let error = under(AttributeRule::Error, by_hand).0.unwrap_err();
    assert_eq!(error.message(), "pass 'by-hand' would have replaced 'arith.addi', which attribute 'k.n' forbids");
}

#[test]
fn an_op_is_not_changed_by_a_move_or_by_the_replacement_of_an_operand() {
    fn pass(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        let sum = the_sum(rw, root);
        rw.focus(sum);
        let seven = arith::constant_int(rw, Type::int(32), 7);
        rw.replace_all_uses(sum.operand(rw, 0), seven);
        rw.move_op(sum, terrace::ir::InsertionPoint::after(rw, sum));
        Ok(())
    }
    assert!(under(AttributeRule::Error, pass).0.unwrap().contains("addi %c7_i32, %c7_i32 {k.n = 4"));
}

#[test]
fn a_change_in_place_is_a_rewrite() {
    fn pass(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        let sum = the_sum(rw, root);
        rw.focus(sum);
        rw.step("set_operand", |rw| {
            let seven = arith::constant_int(rw, Type::int(32), 7);
            Some(rw.set_operand(sum, 1, seven))
        });
        Ok(())
    }
    assert!(under(AttributeRule::Drop, pass).0.unwrap().contains("addi %arg0, %c7_i32 : i32"));
    assert!(!under(AttributeRule::Block, pass).0.unwrap().contains("c7"));
}

#[test]
fn a_dialect_can_declare_a_native_conversion() {
    let (mut context, mut natives) = (terrace::default_context(), Natives::new());
    natives.attribute_converter("halve", |_, inheritance| Some(Attribute::i64(inheritance.value().as_i64()? / 2)));
    IrdlFile::new("k.irdl", "irdl.Dialect k { irdl.Discardable n: I64Attr convert halve }")
        .load(&mut context, natives)
        .unwrap();
    let mut ir = Ir::new(context);
    let module = parse(&mut ir, Source::new(SUM, "test.mlir")).unwrap();
    assert!(run(&PassManager::new(), by_hand, &mut ir, module).unwrap().contains("muli %arg0, %arg0 {k.n = 2"));
}

#[test]
fn provenance_names_a_pass_that_takes_no_steps() {
    let ((mut ir, module), mut manager) = (load(SUM), PassManager::new());
    manager.track_provenance();
    run(&manager, by_hand, &mut ir, module).unwrap();
    let location = module.walk(&ir).find(|op| op.is::<arith::MulI>(&ir)).unwrap().location(&ir);
    assert_eq!((provenance(location), location.file_position().unwrap().1), (vec!["by-hand"], 2));
}

#[test]
fn values_are_merged_by_kind() {
    let (ir, _) = load("");
    let read = |text: &str| parse_attribute(ir.context(), ir.blobs(), text).ok();
    for (merge, a, b, merged) in [
        (Merge::KeepIfEqual, "1", "2", ""),
        (Merge::Min, "-1", "2", "-1"),
        (Merge::Min, "255 : ui8", "2 : ui8", "2 : ui8"),
        (Merge::Max, "0.5", "1.5", "1.5"),
        (Merge::Max, "1 : i32", "2 : i64", ""),
        (Merge::Gcd, "-12", "18", "6"),
        (Merge::Gcd, "0", "18", "18"),
        (Merge::Gcd, "dense<[16, 6]> : tensor<2xi32>", "dense<4> : tensor<2xi32>", "dense<[4, 2]> : tensor<2xi32>"),
        (Merge::Min, "array<i64: 1, 9>", "array<i64: 3, 4>", "array<i64: 1, 4>"),
        (Merge::Min, "[1]", "[1, 2]", ""),
        (Merge::Union, "[1, \"a\"]", "[\"a\", 2]", "[1, \"a\", 2]"),
        (Merge::Union, "{a, b = 1}", "{b = 1, c}", "{a, b = 1, c}"),
        (Merge::Union, "{b = 1}", "{b = 2}", ""),
    ] {
        assert_eq!(merge.apply(&ir, read(a).unwrap(), read(b).unwrap()), read(merged), "{merge:?} of {a} and {b}");
    }
}
