//! The greedy driver, the one-walk driver and the folder.

use std::sync::{Arc, Mutex};

use expect_test::expect;
use terrace::ir::{OpDef, OpState};
use terrace::passes::{Folder, GreedyOutcome, Strictness, WalkOrder, apply_patterns_once, apply_patterns_to_ops};
use terrace::prelude::*;

use crate::{load, print};

const NEST: &str = r#""t.a"() ({ "t.b"() : () -> () }) : () -> ()  "t.c"() : () -> ()"#;

fn rename(rw: &mut Rewriter, op: Op, name: &str) -> Option<Rewritten> {
    let mut state = OpState::new(OpDef::unregistered(name.into()));
    state.set_operands(op.operands(rw));
    state.set_result_types(op.result_types(rw));
    let new = rw.create(&state);
    Some(rw.replace(op, new))
}

fn b_to_c(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    rename(rw, op, "t.c")
}

fn c_to_b(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    rename(rw, op, "t.b")
}

fn c_to_d(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    rename(rw, op, "t.d")
}

fn b_to_c_to_d() -> FrozenPatterns {
    FrozenPatterns::from_fn(|set| {
        set.add_for("t.b", b_to_c);
        set.add_for("t.c", c_to_d);
    })
}

fn names(ir: &Ir, root: Op) -> String {
    root.walk(ir).skip(1).map(|op| op.name(ir).replace("t.", "")).collect()
}

fn greedily(patterns: &FrozenPatterns, config: GreedyConfig) -> Result<(String, GreedyOutcome), Diagnostic> {
    let (mut ir, module) = load(NEST);
    let outcome = apply_patterns_greedily(&mut Rewriter::new(&mut ir), module, patterns, &config)?;
    Ok((names(&ir, module), outcome))
}

#[test]
fn ops_are_visited_in_the_order_asked_for() {
    let visited = Arc::new(Mutex::new(String::new()));
    let record = visited.clone();
    let patterns = FrozenPatterns::from_fn(|set| {
        set.add(move |op: Op, rw: &mut Rewriter| {
            record.lock().unwrap().push_str(&op.name(rw)[2..]);
            None
        });
    });
    let take = || std::mem::take(&mut *visited.lock().unwrap());
    for (top_down, order) in [(true, "abc"), (false, "cab")] {
        let (_, outcome) = greedily(&patterns, GreedyConfig::default().with_top_down(top_down)).unwrap();
        assert_eq!((&*take(), outcome.changed(), outcome.converged()), (order, false, true));
    }
    for (walk, order) in [(WalkOrder::OuterFirst, "abc"), (WalkOrder::InnerFirst, "bac")] {
        let (mut ir, module) = load(NEST);
        assert_eq!(apply_patterns_once(&mut Rewriter::new(&mut ir), module, &patterns, walk), Ok(false));
        assert_eq!(take(), order);
    }
}

#[test]
fn only_the_greedy_driver_visits_new_ops() {
    assert_eq!(greedily(&b_to_c_to_d(), GreedyConfig::default()).unwrap().0, "add");
    let (mut ir, module) = load(NEST);
    apply_patterns_once(&mut Rewriter::new(&mut ir), module, &b_to_c_to_d(), WalkOrder::InnerFirst).unwrap();
    assert_eq!(names(&ir, module), "acd");
}

#[test]
fn a_large_op_is_revisited_a_bounded_number_of_times_and_after_its_last_change() {
    let visits = Arc::new(Mutex::new(Vec::new()));
    let record = visits.clone();
    let patterns = FrozenPatterns::from_fn(|set| {
        set.add_for("t.c", c_to_d);
        set.add_for("t.a", move |op, rw| {
            record.lock().unwrap().push(names(rw, op).contains('c'));
            None
        });
    });
    let (mut ir, module) = load(&format!("\"t.a\"() ({{ {} }}) : () -> ()", "\"t.c\"() : () -> ()\n".repeat(1000)));
    let config = GreedyConfig::canonicalization().with_max_iterations(1);
    apply_patterns_greedily(&mut Rewriter::new(&mut ir), module, &patterns, &config).unwrap();
    let saw_unfinished = visits.lock().unwrap();
    assert!(saw_unfinished.len() < 200 && saw_unfinished.last() == Some(&false), "{saw_unfinished:?}");
}

#[test]
fn the_greater_benefit_wins() {
    let patterns = FrozenPatterns::from_fn(|set| {
        set.add_for("t.c", c_to_b);
        set.add_for("t.c", c_to_d).set_benefit(2);
    });
    assert_eq!(greedily(&patterns, GreedyConfig::default()).unwrap().0, "abd");
}

#[test]
fn limits_stop_the_driver_short() {
    let config = GreedyConfig::canonicalization().with_max_rewrites(1).with_max_iterations(2);
    let (names, outcome) = greedily(&b_to_c_to_d(), config).unwrap();
    assert_eq!((&*names, outcome.converged()), ("adc", false));
}

#[test]
fn strictness_bounds_what_a_list_of_ops_leads_to() {
    for (strictness, expected) in [(Strictness::ExistingOps, "acc"), (Strictness::ExistingAndNewOps, "adc")] {
        let (mut ir, module) = load(NEST);
        let b = module.walk(&ir).find(|op| op.name(&ir) == "t.b").unwrap();
        let config = GreedyConfig::default().with_strictness(strictness);
        assert!(apply_patterns_to_ops(&mut Rewriter::new(&mut ir), &[b], &b_to_c_to_d(), &config).unwrap().converged());
        assert_eq!(names(&ir, module), expected);
    }
}

#[test]
fn a_cycle_names_its_patterns() {
    let patterns = FrozenPatterns::from_fn(|set| {
        set.add_for("t.b", b_to_c);
        set.add_for("t.c", c_to_b);
    });
    let error = greedily(&patterns, GreedyConfig::default()).unwrap_err();
    assert_eq!(error.message(), "rewriting does not end: it keeps applying 'b_to_c', 'c_to_b'");
}

#[test]
fn a_change_without_a_match_names_its_pattern_unless_it_was_undone() {
    fn careless(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
        rw.set_attribute(op, "touched", Attribute::index(1));
        None
    }
    let error = greedily(&FrozenPatterns::from_fn(|set| _ = set.add_for("t.c", careless)), GreedyConfig::default());
    assert_eq!(error.unwrap_err().message(), "pattern 'careless' changed the IR at 't.c' and then reported no match");

    let careful = FrozenPatterns::from_fn(|set| _ = set.add_for("t.c", |op, rw| rw.attempt(|rw| careless(op, rw))));
    assert!(!greedily(&careful, GreedyConfig::default()).unwrap().1.changed());
}

#[test]
fn the_folder_keeps_one_op_for_each_constant() {
    let (mut ir, module) = load(
        "func.func @f() -> (i32, i32, i32) {
           %two = arith.constant 2 : i32
           %sum = arith.addi %two, %two : i32
           %product = arith.muli %two, %two : i32
           %four = arith.constant 4 : i32
           return %sum, %product, %four : i32, i32, i32
         }",
    );
    let (ops, mut folder) = (module.post_order(&ir), Folder::new());
    let mut rw = Rewriter::new(&mut ir);
    assert_eq!(ops.into_iter().filter_map(|op| folder.fold(&mut rw, op)).count(), 3);
    expect![[r#"
        module {
          func.func @f() -> (i32, i32, i32) {
            %c4_i32 = arith.constant 4 : i32
            %c2_i32 = arith.constant 2 : i32
            return %c4_i32, %c4_i32, %c4_i32 : i32, i32, i32
          }
        }
    "#]]
    .assert_eq(&print(&ir, module));
}

#[test]
fn many_merges_keep_a_location_small() {
    let constants: String =
        (0..1000).map(|n| format!("%c{n} = arith.constant 1 : i8 \"t.use\"(%c{n}) : (i8) -> ()\n")).collect();
    let (mut ir, module) = load(&format!("func.func @f() {{ {constants} return }}"));
    assert_eq!(terrace::passes::eliminate_common_subexpressions(&mut Rewriter::new(&mut ir), module).merged(), 999);
    let constant = module.walk(&ir).find(|op| op.name(&ir) == "arith.constant").unwrap();
    assert_eq!(constant.location(&ir).to_string().matches("test.mlir").count(), 8);
}
