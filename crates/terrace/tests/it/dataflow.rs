//! Analyses of a user's own on the dataflow framework, and the alias analysis.

use std::collections::BTreeSet;

use terrace::analysis::dataflow::{DenseBackward, DenseForward, Fact, Position, Solver, SparseForward, Visit};
use terrace::analysis::{AliasAnalysis, Aliasing, Constant, ConstantPropagation, DeadCode, IntRangeAnalysis, ModRef};
use terrace::interfaces::IntRange;
use terrace::ir::List;
use terrace::prelude::*;

use crate::load;

fn tag(ir: &Ir, op: Op) -> Option<&'static str> {
    op.attribute(ir, "user.tag")?.as_str()
}

fn tagged(ir: &Ir, root: Op, wanted: &str) -> Op {
    root.walk(ir).find(|&op| tag(ir, op) == Some(wanted)).unwrap()
}

/// The tagged ops that may be the nearest in the direction of an analysis.
#[derive(Clone, PartialEq)]
struct Nearest(BTreeSet<&'static str>);

impl Fact for Nearest {
    type Anchor = Position;

    fn join(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }
}

impl Nearest {
    fn past(self, ir: &Ir, op: Op) -> Self {
        tag(ir, op).map_or(self, |tag| Self([tag].into()))
    }
}

struct Tags;

impl DenseForward for Tags {
    type Fact = Nearest;

    fn unknown(&self) -> Nearest {
        Nearest(["caller"].into())
    }

    fn transfer(&mut self, cx: &mut Visit, op: Op, before: Nearest) -> Nearest {
        before.past(cx.ir(), op)
    }
}

impl DenseBackward for Tags {
    type Fact = Nearest;

    fn unknown(&self) -> Nearest {
        Nearest(["exit"].into())
    }

    fn transfer(&mut self, cx: &mut Visit, op: Op, after: Nearest) -> Nearest {
        after.past(cx.ir(), op)
    }
}

const TAGGED: &str = r#"
    func.func private @callee(%never: i1) {
      scf.if %never { "user.op"() {user.tag = "dead"} : () -> () }
      "user.op"() {user.tag = "called"} : () -> ()
      return
    }
    func.func @main(%n: index, %c: i1) {
      %false = arith.constant false
      "user.op"() {user.tag = "first"} : () -> ()
      scf.for %i = %n to %n step %n { "user.op"() {user.tag = "loop"} : () -> () }
      cf.cond_br %c, ^call, ^end
    ^call:
      call @callee(%false) : (i1) -> ()
      cf.br ^end
    ^end:
      "user.op"() {user.tag = "last"} : () -> ()
      return
    }"#;

/// For each tagged op of [`TAGGED`], what `solver` finds at `position`.
fn nearest(solver: Solver, position: fn(&Ir, Op) -> Position) -> [String; 5] {
    let (ir, module) = load(TAGGED);
    let facts = solver.solve(&ir, module);
    ["first", "loop", "dead", "called", "last"].map(|name| {
        let tags = facts.get::<Nearest>(position(&ir, tagged(&ir, module, name)));
        tags.map_or("-".into(), |tags| Vec::from_iter(tags.0.clone()).join(" "))
    })
}

fn with_constants() -> Solver<'static> {
    Solver::new().with(DeadCode::<Constant>::default()).with_sparse_forward(ConstantPropagation)
}

#[test]
fn a_dense_forward_analysis_crosses_regions_blocks_and_calls() {
    let before = |_: &Ir, op| Position::Before(op);
    let alone = nearest(Solver::new().with_dense_forward(Tags), before);
    assert_eq!(alone, ["caller", "first loop", "first loop", "dead first loop", "called first loop"]);
    let together = nearest(with_constants().with_dense_forward(Tags), before);
    assert_eq!(together, ["caller", "first loop", "-", "first loop", "called first loop"]);
}

#[test]
fn a_dense_backward_analysis_does_too() {
    let together = nearest(with_constants().with_dense_backward(Tags), Position::after);
    assert_eq!(together, ["called last loop", "called last loop", "-", "last", "exit"]);
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let sums: String = (0..20_000).map(|n| format!("%v{} = arith.addi %v{n}, %v0 : i32\n", n + 1)).collect();
    let (ir, module) = load(&format!("%v0 = arith.constant 1 : i32\n{sums}"));
    let last = module.walk(&ir).last().unwrap().result(&ir, 0);
    assert_eq!(IntRangeAnalysis::solve(&ir, module).get::<IntRange>(last).unwrap().to_string(), "[20001, 20001]");
}

#[test]
fn a_callee_is_not_analysed_again_for_each_call() {
    struct Counting<'a>(&'a mut usize);
    impl SparseForward for Counting<'_> {
        type Fact = IntRange;

        fn unknown(&self, ir: &Ir, value: Value) -> IntRange {
            IntRangeAnalysis.unknown(ir, value)
        }

        fn transfer(&mut self, cx: &mut Visit, op: Op, operands: &[IntRange]) -> Option<List<IntRange>> {
            *self.0 += usize::from(tag(cx.ir(), op).is_some());
            IntRangeAnalysis.transfer(cx, op, operands)
        }
    }
    let call = |n| format!("%c{n} = arith.constant {n} : i32\nfunc.call @f(%c{n}) : (i32) -> ()\n");
    let callee = r#"func.func private @f(%x: i32) { %0 = arith.addi %x, %x {user.tag = "sum"} : i32 return }"#;
    let ((ir, module), mut visits) = (load(&format!("{callee}\n{}", (0..1000).map(call).collect::<String>())), 0);
    Solver::new().with_sparse_forward(Counting(&mut visits)).solve(&ir, module);
    assert!((1..50).contains(&visits), "{visits} visits");
}

#[test]
fn values_from_outside_the_root_are_unknown() {
    let (ir, module) = load(
        r#"%one = arith.constant 1 : i8
        scf.execute_region {
          %0 = arith.andi %one, %one {user.tag = "and"} : i8
          scf.yield
        } {user.tag = "root"}"#,
    );
    let facts = IntRangeAnalysis::solve(&ir, tagged(&ir, module, "root"));
    assert!(facts.get::<IntRange>(tagged(&ir, module, "and").result(&ir, 0)).unwrap().is_full());
}

#[test]
fn aliasing_follows_views_and_regions() {
    let (ir, module) = load(
        r#"func.func @f(%x: memref<4xf32>, %y: memref<4xf32>, %c: i1, %n: index, %f: f32) {
          %a = memref.alloc() {user.tag = "a"} : memref<4xf32>
          %b = memref.alloca() {user.tag = "b"} : memref<4xf32>
          %view = memref.subview %a[0] [2] [1] {user.tag = "view"} : memref<4xf32> to memref<2xf32, strided<[1]>>
          %either = arith.select %c, %b, %x {user.tag = "either"} : memref<4xf32>
          %carried = scf.for %i = %n to %n step %n iter_args(%m = %a) -> memref<4xf32> {
            scf.yield %b : memref<4xf32>
          } {user.tag = "carried"}
          %unknown = "user.op"() {user.tag = "unknown"} : () -> memref<4xf32>
          memref.store %f, %view[%n] {user.tag = "store"} : memref<2xf32, strided<[1]>>
          return
        }"#,
    );
    let (analysis, function) = (AliasAnalysis::new(&ir, module), module.walk(&ir).nth(1).unwrap());
    let value = |name| match name {
        "x" | "y" => function.region(&ir, 0).arguments(&ir)[usize::from(name == "y")],
        _ => tagged(&ir, module, name).result(&ir, 0),
    };
    for (a, b) in [("a", "b"), ("a", "x"), ("view", "b"), ("either", "a"), ("carried", "x")] {
        assert_eq!(analysis.alias(value(a), value(b)), Aliasing::No, "{a} and {b}");
    }
    for (a, b) in [("x", "y"), ("view", "a"), ("either", "y"), ("carried", "view"), ("carried", "b"), ("unknown", "a")]
    {
        assert_eq!(analysis.alias(value(a), value(b)), Aliasing::May, "{a} and {b}");
    }
    assert_eq!(analysis.alias(value("a"), value("a")), Aliasing::Must);
    let mod_ref = |op, name| analysis.mod_ref(&ir, tagged(&ir, module, op), value(name));
    assert_eq!(mod_ref("store", "a"), ModRef::new(true, false));
    assert_eq!(mod_ref("store", "b"), ModRef::default());
    assert_eq!(mod_ref("unknown", "b"), ModRef::new(true, true));
}
