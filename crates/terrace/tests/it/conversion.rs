//! Dialect conversion.

use expect_test::{Expect, expect};
use terrace::attribute_rules::AttributePolicy;
use terrace::conversion::{Conversion, Converted, Converter, Operands, TypeConverter};
use terrace::dialects::arith;
use terrace::ir::{OpDef, OpState, verify};
use terrace::irdl::{IrdlFile, Natives};
use terrace::prelude::*;
use terrace::text::{Source, parse};

use crate::{load, print};

/// `i16` becomes `i32`, and a tuple its members.
fn widening() -> TypeConverter {
    let mut types = TypeConverter::new();
    types.add(|ty| ty.is_int(16).then(|| Type::int(32)));
    types.add_expansion(|ty, types| Some(types.convert_all(ty.as_tuple()?).into_vec()));
    types
}

fn widen_add(op: arith::AddI, operands: &Operands, rw: &mut Converter) -> Converted {
    let sum = arith::AddI::create(rw, operands[0], operands[1]);
    Ok(rw.replace(op, sum))
}

fn widening_adds(types: TypeConverter) -> Conversion {
    let mut conversion = Conversion::new(types);
    conversion.legal_if("arith.addi", |ir, op, types| types.has_legal_types(ir, op)).add(widen_add);
    conversion
}

fn rename_to(name: &'static str) -> impl Fn(Op, &Operands, &mut Converter) -> Converted {
    move |op, _, rw| {
        rw.create(&OpState::new(OpDef::unregistered(name.into())));
        Ok(rw.erase(op))
    }
}

type Apply = fn(&Conversion, &mut Rewriter, Op) -> Result<(), Diagnostic>;

/// Expects the converted IR or, if the conversion fails and has left the IR alone, the error.
fn check(conversion: &Conversion, apply: Apply, text: &str, expected: Expect) {
    let (mut ir, module) = load(text);
    let before = print(&ir, module);
    let outcome = apply(conversion, &mut Rewriter::new(&mut ir), module);
    verify(&ir, module).unwrap();
    assert!(outcome.is_ok() || print(&ir, module) == before);
    expected.assert_eq(&outcome.map_or_else(|error| error.to_string(), |()| print(&ir, module)));
}

const TWO_ADDS: &str = "func.func @f(%a: i16) -> i16 {
  %0 = arith.addi %a, %a {k.note} : i16
  %1 = arith.addi %0, %a : i16
  return %1 : i16
}";

#[test]
fn casts_remain_only_at_the_border_of_a_partial_conversion() {
    check(
        &widening_adds(widening()),
        Conversion::apply_partially,
        TWO_ADDS,
        expect![[r#"
        module {
          func.func @f(%arg0: i16) -> i16 {
            %0 = builtin.unrealized_conversion_cast %arg0 : i16 to i32
            %1 = arith.addi %0, %0 : i32
            %2 = arith.addi %1, %0 : i32
            %3 = builtin.unrealized_conversion_cast %2 : i32 to i16
            return %3 : i16
          }
        }
    "#]],
    );
}

#[test]
fn a_full_conversion_needs_materializations() {
    let mut conversion = widening_adds(widening());
    check(
        &conversion,
        Conversion::apply_fully,
        TWO_ADDS,
        expect![[r#"
        test.mlir:1:1: error: failed to legalize operation 'func.func'
        test.mlir:1:1: note: no pattern converts it"#]],
    );
    check(
        conversion.legal(&["func"]),
        Conversion::apply_fully,
        TWO_ADDS,
        expect![[r#"
        test.mlir:2:8: error: no materialization turns (i16) into (i32)
        test.mlir:3:8: note: 'arith.addi' needs it"#]],
    );

    let mut types = widening();
    types.add_source_materialization(|rw, parts, ty| Some(arith::TruncI::create(rw, ty, parts[0]).result(rw, 0)));
    types.add_target_materialization(|rw, value, types| {
        Some(vec![arith::ExtSI::create(rw, types[0], value).result(rw, 0)])
    });
    check(
        widening_adds(types).legal(&["func"]),
        Conversion::apply_fully,
        TWO_ADDS,
        expect![[r#"
        module {
          func.func @f(%arg0: i16) -> i16 {
            %0 = arith.extsi %arg0 : i16 to i32
            %1 = arith.addi %0, %0 : i32
            %2 = arith.addi %1, %0 : i32
            %3 = arith.trunci %2 : i32 to i16
            return %3 : i16
          }
        }
    "#]],
    );
}

#[test]
fn structure_is_converted_to_any_number_of_values() {
    let text = "
      func.func private @g(tuple<> {k.gone}, tuple<i16, f32> {k.both}) -> tuple<i16, f32>
      func.func @f(%none: tuple<>, %pair: tuple<i16, f32>, %c: i1, %k: i32) -> tuple<i16, f32> {
        %0 = scf.while (%x = %pair) : (tuple<i16, f32>) -> tuple<i16, f32> {
          scf.condition(%c) %x : tuple<i16, f32>
        } do {
        ^bb0(%y: tuple<i16, f32>):
          %z = scf.if %c -> tuple<i16, f32> {
            %called = func.call @g(%none, %y) : (tuple<>, tuple<i16, f32>) -> tuple<i16, f32>
            scf.yield %called : tuple<i16, f32>
          } else {
            scf.yield %y : tuple<i16, f32>
          }
          scf.yield %z : tuple<i16, f32>
        }
        cf.cond_br %c, ^a(%0 : tuple<i16, f32>), ^b(%none : tuple<>)
      ^b(%still_none: tuple<>):
        cf.switch %k : i32, [default: ^a(%pair : tuple<i16, f32>), 1: ^b(%still_none : tuple<>), 2: ^a(%0 : tuple<i16, f32>)]
      ^a(%last: tuple<i16, f32>):
        return %last : tuple<i16, f32>
      }";
    check(
        Conversion::new(widening()).convert_structure(),
        Conversion::apply_fully,
        text,
        expect![[r#"
        module {
          func.func private @g(i32 {k.both}, f32 {k.both}) -> (i32, f32)
          func.func @f(%arg0: i32, %arg1: f32, %arg2: i1, %arg3: i32) -> (i32, f32) {
            %0:2 = scf.while (%arg4 = %arg0, %arg5 = %arg1) : (i32, f32) -> (i32, f32) {
              scf.condition(%arg2) %arg4, %arg5 : i32, f32
            } do {
            ^bb0(%arg4: i32, %arg5: f32):
              %3:2 = scf.if %arg2 -> (i32, f32) {
                %4:2 = func.call @g(%arg4, %arg5) : (i32, f32) -> (i32, f32)
                scf.yield %4#0, %4#1 : i32, f32
              } else {
                scf.yield %arg4, %arg5 : i32, f32
              }
              scf.yield %3#0, %3#1 : i32, f32
            }
            cf.cond_br %arg2, ^bb2(%0#0, %0#1 : i32, f32), ^bb1
          ^bb1:  // 2 preds: ^bb0, ^bb1
            cf.switch %arg3 : i32, [
              default: ^bb2(%arg0, %arg1 : i32, f32),
              1: ^bb1,
              2: ^bb2(%0#0, %0#1 : i32, f32)
            ]
          ^bb2(%1: i32, %2: f32):  // 3 preds: ^bb0, ^bb1, ^bb1
            return %1, %2 : i32, f32
          }
        }
    "#]],
    );
}

#[test]
fn a_pattern_that_leads_nowhere_is_undone_and_the_next_is_tried() {
    let mut conversion = Conversion::default();
    conversion.illegal(&["t"]).legal(&["ok"]);
    conversion
        .add_for("t.a", |op, _, rw| {
            rw.erase(op);
            Err("it changed its mind".into())
        })
        .set_name("fickle");
    conversion.add_for("t.a", rename_to("t.stuck")).set_name("dead_end");
    conversion.add_for("t.a", rename_to("t.a")).set_name("circle").set_benefit(2);
    check(
        &conversion,
        Conversion::apply_partially,
        r#""t.a"() : () -> ()"#,
        expect![[r#"
        test.mlir:1:1: error: failed to legalize operation 't.a'
        test.mlir:1:1: note: pattern 'circle' refused: it made 't.a', which cannot be legalized ('circle': it is being applied already, and is not marked as recursive; 'fickle': it changed its mind; 'dead_end': it made 't.stuck', which cannot be legalized (no pattern converts it))
        test.mlir:1:1: note: pattern 'fickle' refused: it changed its mind
        test.mlir:1:1: note: pattern 'dead_end' refused: it made 't.stuck', which cannot be legalized (no pattern converts it)"#]],
    );

    conversion.add_for("t.stuck", rename_to("ok.done"));
    check(
        &conversion,
        Conversion::apply_partially,
        r#""t.a"() : () -> ()"#,
        expect![[r#"
        module {
          "ok.done"() : () -> ()
        }
    "#]],
    );
}

#[test]
fn endless_recursion_is_an_error() {
    let mut conversion = Conversion::default();
    conversion.illegal(&["t"]).add_for("t.a", rename_to("t.a")).recursive();
    let (mut ir, module) = load(r#""t.a"() : () -> ()"#);
    let error = conversion.apply_partially(&mut Rewriter::new(&mut ir), module).unwrap_err();
    assert_eq!(error.message(), "failed to legalize operation 't.a'");
}

#[test]
fn an_op_can_shield_its_contents() {
    let mut conversion = Conversion::default();
    conversion.illegal(&["*"]).legal(&["builtin"]).legal_with_contents("t.box");
    check(
        &conversion,
        Conversion::apply_fully,
        r#""t.box"() ({ "t.a"() : () -> () }) : () -> ()"#,
        expect![[r#"
        module {
          "t.box"() ({
            "t.a"() : () -> ()
          }) : () -> ()
        }
    "#]],
    );
}

#[test]
fn attribute_rules_see_through_the_casts() {
    fn apply_under(policy: &str, conversion: &Conversion, rw: &mut Rewriter, root: Op) -> Result<(), Diagnostic> {
        policy.parse::<AttributePolicy>().unwrap().enforce(rw, root, "widen", |rw| conversion.apply_partially(rw, root))
    }
    let conversion = widening_adds(widening());
    check(
        &conversion,
        |conversion, rw, root| apply_under("k.*=propagate", conversion, rw, root),
        TWO_ADDS,
        expect![[r#"
        module {
          func.func @f(%arg0: i16) -> i16 {
            %0 = builtin.unrealized_conversion_cast %arg0 : i16 to i32
            %1 = arith.addi %0, %0 {k.note} : i32
            %2 = arith.addi %1, %0 : i32
            %3 = builtin.unrealized_conversion_cast %2 : i32 to i16
            return %3 : i16
          }
        }
    "#]],
    );
    check(
        &conversion,
        |conversion, rw, root| apply_under("k.*=block", conversion, rw, root),
        TWO_ADDS,
        expect![[r#"
        test.mlir:2:8: error: failed to legalize operation 'arith.addi'
        test.mlir:2:8: note: pattern 'widen_add' refused: the rule for a discardable attribute undid it
        test.mlir:2:8: note: 'widen_add' in pass 'widen' would have replaced 'arith.addi', which attribute 'k.note' blocked"#]],
    );
}

#[test]
fn structure_is_converted_for_a_dialect_loaded_at_run_time() {
    let definition = "irdl.Dialect u {
      irdl.Operation proc {
        irdl.Attributes (sym_name: SymbolName, function_type: TypeAttr<FunctionType>)
        irdl.Regions (body)
        irdl.Traits (IsolatedFromAbove, Symbol)
        irdl.Interfaces (Function)
      }
      irdl.Operation invoke {
        irdl.Operands (arguments: Variadic<AnyType>)
        irdl.Results (values: Variadic<AnyType>)
        irdl.Attributes (callee: FlatSymbolRefAttr)
        irdl.Interfaces (Call<callee, arguments>)
      }
      irdl.Operation jump {
        irdl.Operands (passed: Variadic<AnyType>)
        irdl.Successors (to)
        irdl.Traits (Terminator)
        irdl.Interfaces (Branch<passed>)
      }
      irdl.Operation leave { irdl.Operands (values: Variadic<AnyType>) irdl.Traits (Terminator, ReturnLike) }
    }";
    let text = r#"!t = tuple<i16, f32>
      "u.proc"() <{sym_name = "f", function_type = (!t) -> !t}> ({
      ^entry(%a: !t):
        %b = "u.invoke"(%a) <{callee = @f}> : (!t) -> !t
        "u.jump"(%b)[^next] : (!t) -> ()
      ^next(%c: !t):
        "u.leave"(%c) : (!t) -> ()
      }) : () -> ()"#;
    let mut context = terrace::default_context();
    IrdlFile::new("u.irdl", definition).load(&mut context, Natives::new()).unwrap();
    let mut ir = Ir::new(context);
    let module = parse(&mut ir, Source::new(text, "test.mlir")).unwrap();
    Conversion::new(widening()).convert_structure().apply_fully(&mut Rewriter::new(&mut ir), module).unwrap();
    verify(&ir, module).unwrap();
    let converted = print(&ir, module);
    assert!(!converted.contains("tuple") && converted.contains("(i32, f32) -> (i32, f32)"), "{converted}");
}
