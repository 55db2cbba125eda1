//! Running passes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use terrace::ir::{Event, Listener};
use terrace::passes::{Analysis, Instrumentation, PassManager, Pipeline, Proceed, TraceRewrites};
use terrace::prelude::*;

use crate::{load, load_for, print};

/// Enough functions to be spread over threads.
fn many_functions() -> String {
    let body = "%zero = arith.constant 0 : i32
        %b = arith.addi %a, %zero : i32
        %c = arith.muli %a, %a : i32
        %d = arith.muli %b, %a : i32
        return %c, %d : i32, i32";
    (0..600).map(|n| format!("func.func @f{n}(%a: i32) -> (i32, i32) {{\n{body}\n}}\n")).collect()
}

fn complain(rw: &mut Rewriter, op: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let name = op.symbol_name(rw).unwrap();
    rw.emit(Diagnostic::remark(op.location(rw), name));
    if name.ends_with("99") { Err(op.error(rw, "is refused")) } else { Ok(()) }
}

/// Logs how many ops each pass erases.
struct CountErasures;

struct Erasures(usize);

impl Listener for Erasures {
    fn notify(&mut self, _: &Ir, event: Event<'_>) {
        self.0 += usize::from(matches!(event, Event::OpErased(_)));
    }
}

impl Instrumentation for CountErasures {
    fn around_pass(&self, rw: &mut Rewriter, _: Op, cx: &mut PassContext, proceed: Proceed) -> Result<(), Diagnostic> {
        rw.add_listener(Erasures(0));
        let outcome = proceed(rw, cx);
        cx.log(&format!("{} erased {}\n", cx.pass().name(), rw.remove_listener::<Erasures>().unwrap().0));
        outcome
    }
}

#[test]
fn nothing_depends_on_the_thread_count() {
    let run = |threads| {
        let (mut ir, module) = load_for(threads, &many_functions());
        let mut pipeline =
            Pipeline::parse("builtin.module(func.func(canonicalize),any(cse))", &terrace::default_passes()).unwrap();
        pipeline.nest("func.func").add("complain", complain);
        let (mut manager, mut log) = (PassManager::new(), String::new());
        manager.instrument(CountErasures);
        manager.instrument(TraceRewrites);
        let error = manager.run_with_log(&pipeline, &mut ir, module, &mut |text| log += text).unwrap_err();
        assert_eq!(pipeline.passes()[1].statistics()["num-cse'd"], 600);
        (print(&ir, module), log, ir.take_diagnostics(), error)
    };
    let alone = run(1);
    assert!(alone == run(3));
    let (text, log, diagnostics, _) = alone;
    assert_eq!(text.matches("arith.").count(), 600);
    assert_eq!((log.matches("canonicalize erased 2\n").count(), log.matches("cse erased 1\n").count()), (600, 600));
    assert_eq!(diagnostics.len(), 600 + 5, "a remark for each function, and every error but the last");
}

fn run_one(name: &'static str, pass: impl Pass + 'static, manager: &PassManager) -> Result<(), Diagnostic> {
    let (mut ir, module) = load(&many_functions());
    let mut pipeline = Pipeline::new("builtin.module");
    pipeline.nest("func.func").add(name, pass);
    manager.run(&pipeline, &mut ir, module)
}

#[test]
fn a_panic_names_the_pass() {
    fn explode(rw: &mut Rewriter, op: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        assert!(op.symbol_name(rw).unwrap() != "f0", "not this one");
        Ok(())
    }
    let error = run_one("explode", explode, &PassManager::new()).unwrap_err();
    assert_eq!(error.to_string(), "test.mlir:1:1: error: pass 'explode' panicked: not this one");
}

#[test]
fn invalid_output_names_the_pass() {
    fn drop_return(rw: &mut Rewriter, op: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        rw.erase(op.walk(rw).last().unwrap());
        Ok(())
    }
    let mut manager = PassManager::new();
    let error = run_one("drop-return", drop_return, &manager).unwrap_err();
    assert_eq!(error.notes().last().unwrap().message(), "after pass 'drop-return'");
    manager.set_verifies(false);
    assert_eq!(run_one("drop-return", drop_return, &manager), Ok(()));
}

#[test]
fn analyses_last_until_a_change_that_does_not_preserve_them() {
    static COMPUTED: AtomicUsize = AtomicUsize::new(0);
    struct Generation(usize);
    impl Analysis for Generation {
        fn compute(_: &Ir, _: Op) -> Self {
            Self(COMPUTED.fetch_add(1, Relaxed))
        }
    }
    let step = |generation: usize, change: Option<i64>, preserves: bool| {
        move |rw: &mut Rewriter, op: Op, cx: &mut PassContext| {
            assert_eq!(cx.analysis::<Generation>(rw, op).0, generation);
            change.map(|mark| rw.set_attribute(op, "test.mark", Attribute::index(mark)));
            if preserves {
                cx.preserve::<Generation>();
            }
            Ok(())
        }
    };
    let mut pipeline = Pipeline::new("any");
    pipeline.add("reads", step(0, None, false)).add("preserves", step(0, Some(1), true));
    pipeline.add("changes", step(0, Some(2), false)).add("reads", step(1, None, false));
    let (mut ir, module) = load("");
    assert_eq!(PassManager::new().run(&pipeline, &mut ir, module), Ok(()));
    assert_eq!(COMPUTED.load(Relaxed), 2);
}

#[test]
fn a_pass_can_run_a_pipeline() {
    let inner = Pipeline::parse("builtin.module(symbol-dce)", &terrace::default_passes()).unwrap();
    let mut outer = Pipeline::new("builtin.module");
    outer.add("outer", move |rw: &mut Rewriter, op: Op, cx: &mut PassContext| cx.run_pipeline(rw, op, &inner));
    let (mut ir, module) = load("func.func private @unused()");
    PassManager::new().run(&outer, &mut ir, module).unwrap();
    assert_eq!(print(&ir, module), "module {\n}\n");
}
