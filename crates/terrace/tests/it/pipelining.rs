//! Software pipelining, checked against the interpreter.

use expect_test::expect;
use terrace::attribute_rules::{AttributePolicy, AttributeRule};
use terrace::dialects::scf::{For, PipelineOptions, Schedule, pipeline_loop, pipeline_loops};
use terrace::ir::verify;
use terrace::prelude::*;
use terrace::run::Runner;

use crate::{load, print};

fn first_loop(ir: &Ir, module: Op) -> For {
    module.walk(ir).find_map(|op| op.cast(ir)).unwrap()
}

fn in_stages(ir: &Ir, op: For, stages: &[usize]) -> Schedule {
    op.body(ir).ops(ir).zip(stages.iter().copied()).collect()
}

#[test]
fn a_convert_rule_keeps_the_cost_of_an_iteration_true() {
    let (mut ir, module) = load(
        "func.func @f(%in: memref<8xf32>, %out: memref<8xf32>, %bias: f32) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c8 = arith.constant 8 : index
          scf.for %i = %c0 to %c8 step %c1 {
            %x = memref.load %in[%i] : memref<8xf32>
            %y = arith.addf %x, %bias : f32
            memref.store %y, %out[%i] : memref<8xf32>
          } {cost_per_iteration = 3}
          return
        }",
    );
    let recount = AttributeRule::convert(|ir, inheritance| {
        let size = |op: Op| Some(op.cast::<For>(ir)?.body(ir).ops(ir).count() as i64);
        Some(Attribute::i64(inheritance.value().as_i64()? + size(inheritance.new_op())? - size(inheritance.old_op())?))
    });
    let load_early = |ir: &Ir, op| Ok(Some(in_stages(ir, op, &[0, 1, 1])));
    let pipeline = |rw: &mut Rewriter| pipeline_loops(rw, module, load_early, &PipelineOptions::default());
    let mut policy = AttributePolicy::new();
    policy
        .set("cost_per_iteration", recount)
        .enforce(&mut Rewriter::new(&mut ir), module, "pipeline", pipeline)
        .unwrap();
    verify(&ir, module).unwrap();
    assert_eq!(first_loop(&ir, module).attribute(&ir, "cost_per_iteration"), Some(Attribute::i64(4)));
    expect![[r#"
        module {
          func.func @f(%arg0: memref<8xf32>, %arg1: memref<8xf32>, %arg2: f32) {
            %c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %c8 = arith.constant 8 : index
            %c7 = arith.constant 7 : index
            %0 = memref.load %arg0[%c0] : memref<8xf32>
            %1 = scf.for %arg3 = %c0 to %c7 step %c1 iter_args(%arg4 = %0) -> (f32) {
              %3 = arith.addi %arg3, %c1 : index
              %4 = memref.load %arg0[%3] : memref<8xf32>
              %5 = arith.addf %arg4, %arg2 : f32
              memref.store %5, %arg1[%arg3] : memref<8xf32>
              scf.yield %4 : f32
            } {cost_per_iteration = 4 : i64}
            %2 = arith.addf %1, %arg2 : f32
            memref.store %2, %arg1[%c7] : memref<8xf32>
            return
          }
        }
    "#]]
    .assert_eq(&print(&ir, module));
}

/// A loop with a recurrence, a value fed from outside, a nested use, and a load that is out of bounds past the last
/// iteration. With `is_hidden`, its upper bound is not a constant.
fn program([lower, upper, step]: [i64; 3], is_unsigned: bool, is_hidden: bool) -> String {
    let (count, keyword) = ((lower..upper).step_by(step as usize).count(), if is_unsigned { "unsigned" } else { "" });
    let bound = if is_hidden { "%hidden" } else { "%upper" };
    format!(
        "func.func @main() {{
          %lower = arith.constant {lower} : i8
          %upper = arith.constant {upper} : i8
          %step = arith.constant {step} : i8
          %three = arith.constant 3 : i8
          %hidden = scf.execute_region -> i8 {{ scf.yield %upper : i8 }}
          %data = memref.alloca() : memref<{count}xi8>
          %r:2 = scf.for {keyword} %i = %lower to {bound} step %step iter_args(%sum = %three, %late = %step) -> (i8, i8) : i8 {{
            %x = scf.execute_region -> i8 {{
              %offset = arith.subi %i, %lower : i8
              %number = arith.divui %offset, %step : i8
              %position = arith.index_castui %number : i8 to index
              memref.store %i, %data[%position] : memref<{count}xi8>
              %loaded = memref.load %data[%position] : memref<{count}xi8>
              scf.yield %loaded : i8
            }}
            %y = arith.muli %sum, %three : i8
            %z = arith.addi %x, %y : i8
            %w = arith.xori %z, %late : i8
            vector.print %w : i8
            scf.yield %z, %three : i8, i8
          }}
          vector.print %r#0 : i8
          vector.print %r#1 : i8
          return
        }}"
    )
}

fn output(ir: &mut Ir, module: Op) -> String {
    verify(ir, module).unwrap();
    let (text, mut out) = (print(ir, module), Vec::new());
    Runner::interpreted().run(ir, module, &[], &mut out).unwrap_or_else(|error| panic!("{error}\n{text}"));
    String::from_utf8(out).unwrap()
}

#[test]
fn pipelined_loops_print_what_the_originals_do() {
    // In the last two, the sum is made a stage after its use, which the kernel must then put first.
    let plain = [0, 1, 2, 3, 4];
    let schedules = [
        ([0; 5], plain),
        ([0, 1, 1, 1, 1], plain),
        ([0, 0, 0, 2, 3], [4, 3, 0, 1, 2]),
        ([0, 1, 2, 2, 3], [2, 1, 0, 3, 4]),
        ([1, 0, 1, 3, 3], [3, 0, 2, 1, 4]),
    ];
    let short = (0..6).map(|count| ([1, 1 + 2 * count, 2], count % 2 == 0));
    let extreme = [
        ([5, -3, 1], false),
        ([-128, 127, 51], false),
        ([122, 127, 1], false),
        ([0, 1, 3], true),
        ([0, 255, 85], true),
    ];
    for (bounds, is_unsigned) in short.chain(extreme) {
        let (mut ir, module) = load(&program(bounds, is_unsigned, false));
        let expected = output(&mut ir, module);
        for (stages, order) in schedules {
            for (peels_epilogue, is_hidden) in [(true, true), (true, false), (false, true), (false, false)] {
                let (mut ir, module) = load(&program(bounds, is_unsigned, is_hidden));
                let op = first_loop(&ir, module);
                let schedule = order.map(|position| in_stages(&ir, op, &stages)[position]);
                let options =
                    PipelineOptions::default().with_peels_epilogue(peels_epilogue).with_supports_dynamic_loops(true);
                pipeline_loop(&mut Rewriter::new(&mut ir), op, &schedule, &options).unwrap().unwrap();
                assert_eq!(output(&mut ir, module), expected, "{bounds:?} {stages:?}\n{}", print(&ir, module));
            }
        }
    }
}

#[test]
fn a_refusal_changes_nothing() {
    let (mut ir, module) = load(&program([0, 9, 1], false, true));
    let (op, before) = (first_loop(&ir, module), print(&ir, module));
    let dynamic = PipelineOptions::default().with_supports_dynamic_loops(true);
    for (stages, options, reason) in [
        (&[0, 1, 1, 1, 1][..], PipelineOptions::default(), "not known to have 1 iterations"),
        (&[0, 1, 1, 1], dynamic, "has no stage"),
        (&[1, 0, 0, 1, 1], dynamic, "before it is computed"),
        (&[0, 0, 1, 1, 1], dynamic, "before it is computed"),
        (&[0, 1, 1, 1, 1], dynamic.with_predicate(&|_, _, _| None), "cannot be predicated"),
    ] {
        let schedule = in_stages(&ir, op, stages);
        let error = pipeline_loop(&mut Rewriter::new(&mut ir), op, &schedule, &options).unwrap_err();
        assert!(error.message().contains(reason), "{error}");
        assert_eq!(print(&ir, module), before);
    }
}
