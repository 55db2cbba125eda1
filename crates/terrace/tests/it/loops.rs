//! The builders, trip counts and loop interface of `scf`.

use expect_test::expect;
use terrace::dialects::{arith, scf};
use terrace::interfaces::{Folded, LoopBounds, LoopLike};
use terrace::ir::{List, verify};
use terrace::prelude::*;

use crate::{load, print};

#[test]
fn trip_counts_agree_with_counting_for_all_bounds_of_four_bits() {
    let (ir, _) = load("");
    let constant = |value: i64| Folded::Constant(Attribute::int(Type::int(4), value));
    for (is_unsigned, numbers) in [(false, -8..8), (true, 0..16)] {
        for (lower, upper) in numbers.clone().flat_map(|lower| numbers.clone().map(move |upper| (lower, upper))) {
            for step in 1..numbers.end {
                let bounds = LoopBounds::new(constant(lower), constant(upper), constant(step));
                let counted = (lower..upper).step_by(step as usize).count() as u64;
                assert_eq!(scf::constant_trip_count(&ir, bounds, is_unsigned), Some(counted), "{bounds:?}");
            }
        }
    }
}

/// The text of a function of an index and a condition, once `build` has filled it.
fn built(build: impl FnOnce(&mut Rewriter, Value, Value)) -> String {
    let (mut ir, module) = load("func.func @f(%n: index, %c: i1) { return }");
    let end = module.walk(&ir).last().unwrap();
    let arguments = end.parent_block(&ir).unwrap().arguments(&ir);
    let mut rw = Rewriter::new(&mut ir);
    rw.focus(end);
    build(&mut rw, arguments[0], arguments[1]);
    verify(&ir, module).unwrap();
    print(&ir, end.parent_op(&ir).unwrap())
}

fn sum(rw: &mut Rewriter, a: Value, b: Value) -> Value {
    arith::AddI::create(rw, a, b).result(rw)
}

fn one(value: Value) -> List<Value> {
    List::from_elem(value, 1)
}

#[test]
fn builders_fill_the_bodies_and_end_them() {
    let text = built(|rw, n, c| {
        let bounds = [LoopBounds::new(Folded::index(0), n.into(), n.into())];
        scf::Parallel::build_reducing(rw, &bounds, &[n], |_, counters| one(counters[0]), |rw, _, a, b| sum(rw, a, b));
        scf::Forall::build(rw, &bounds, &[], |rw, counters, _, _| {
            scf::If::build_then(rw, c, |rw| {
                scf::If::build(rw, &[Type::index()], c, |rw| one(sum(rw, n, counters[0])), |_| one(n));
            });
        });
    });
    expect![[r#"
        func.func @f(%arg0: index, %arg1: i1) {
          %c0 = arith.constant 0 : index
          %0 = scf.parallel (%arg2) = (%c0) to (%arg0) step (%arg0) init (%arg0) -> index {
            scf.reduce(%arg2 : index) {
            ^bb0(%arg3: index, %arg4: index):
              %1 = arith.addi %arg3, %arg4 : index
              scf.reduce.return %1 : index
            }
          }
          scf.forall (%arg2) = (0) to (%arg0) step (%arg0) {
            scf.if %arg1 {
              %1 = scf.if %arg1 -> (index) {
                %2 = arith.addi %arg0, %arg2 : index
                scf.yield %2 : index
              } else {
                scf.yield %arg0 : index
              }
            }
          }
          return
        }
    "#]]
    .assert_eq(&text);
}

#[test]
fn loops_take_more_carried_values_and_keep_their_users() {
    let text = built(|rw, n, c| {
        let counted = scf::For::build(rw, [n, n, n], &[n], |rw, counter, carried| one(sum(rw, counter, carried[0])));
        let inits = counted.results(rw);
        let open = scf::While::build(rw, &[], &inits, |_, _| (c, List::new()), |_, _| one(n));
        for op in [*counted, *open] {
            let model = op.interface::<dyn LoopLike>(rw).unwrap();
            model.add_carried_values(rw, op, &[n], &mut |rw, added| one(sum(rw, added[0], added[0]))).unwrap();
        }
    });
    expect![[r#"
        func.func @f(%arg0: index, %arg1: i1) {
          %0:2 = scf.for %arg2 = %arg0 to %arg0 step %arg0 iter_args(%arg3 = %arg0, %arg4 = %arg0) -> (index, index) {
            %2 = arith.addi %arg2, %arg3 : index
            %3 = arith.addi %arg4, %arg4 : index
            scf.yield %2, %3 : index, index
          }
          %1 = scf.while (%arg2 = %0#0, %arg3 = %arg0) : (index, index) -> index {
            scf.condition(%arg1) %arg3 : index
          } do {
          ^bb0(%arg2: index):
            %2 = arith.addi %arg2, %arg2 : index
            scf.yield %arg0, %2 : index, index
          }
          return
        }
    "#]]
    .assert_eq(&text);
}
