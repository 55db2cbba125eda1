use terrace_ir::{Context, Diagnostic, Ir, Op, Rewriter};

use crate::{holder, op, outline, value};

/// Forty functions of a hundred ops, after a pass that renames every other op of every other function.
fn transformed(threads: usize) -> (String, Vec<String>) {
    let mut context = Context::new();
    context.set_threads(threads.try_into().unwrap());
    let mut ir = Ir::new(context);
    let rw = &mut Rewriter::new(&mut ir);
    let (root, top) = holder(rw);
    let function = |number: usize| {
        rw.position_at_end(top);
        let function = holder(rw).0;
        (0..99).fold(value(rw, &format!("start{}", number % 2), &[]), |last, _| value(rw, "old", &[last]));
        function
    };
    let functions: Vec<Op> = (0..40).map(function).collect();
    let parents = rw.for_each_isolated(&functions, &|rw, function| {
        let ops: Vec<Op> = function.walk(rw).skip(1).collect();
        rw.emit(Diagnostic::remark(function.location(rw), ops[0].name(rw)));
        for &old in ops.iter().skip(1).step_by(2).filter(|_| ops[0].name(rw) == "start1").collect::<Vec<_>>() {
            rw.focus(old);
            let new = op(rw, "new", &old.operands(rw));
            rw.replace(old, new);
        }
        function.parent_op(rw)
    });
    assert!(
        parents.iter().all(|&parent| parent == Some(root)) && functions.iter().all(|function| function.is_alive(rw))
    );
    terrace_ir::verify(rw, root).unwrap();
    (outline(rw, root), rw.take_diagnostics().iter().map(|remark| remark.message().to_owned()).collect())
}

#[test]
fn the_result_does_not_depend_on_the_thread_count() {
    let (text, remarks) = transformed(1);
    assert_eq!(text.matches(" new(").count(), 20 * 50);
    assert_eq!(remarks, ["start0", "start1"].repeat(20));
    assert_eq!(transformed(3), (text, remarks));
}
