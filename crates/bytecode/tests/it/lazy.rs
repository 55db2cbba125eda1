//! Loading a function at a time.

use terrace_bytecode::{LazyModule, Source};
use terrace_ir::{Ir, Op, Rewriter};

use crate::{parsed, printed, toy, written};

fn function(name: &str) -> String {
    format!(r#""toy.function"() <{{sym_name = "{name}"}}> ({{ %a = "x.{name}"(%a) : (i1) -> i1 }}) : () -> ()"#) + "\n"
}

#[test]
fn functions_are_read_when_they_are_asked_for() {
    let (context, kept) = (toy::context(""), function("f") + &function("g"));
    let bytes = written(&parsed(&context, &(kept.clone() + &function("erased"))), 6);
    let mut ir = Ir::new(context.clone());
    let mut lazy = LazyModule::open(&mut ir, Source::new(bytes, "in.mlirbc")).unwrap();
    let functions: Vec<Op> = lazy.module().walk(&ir).skip(1).collect();
    let [f, g, erased] = functions[..] else { panic!("no body should have been read") };

    lazy.load(&mut ir, g).unwrap();
    lazy.load(&mut ir, g).unwrap();
    assert_eq!([f, g].map(|op| (lazy.is_loaded(op), op.walk(&ir).count())), [(false, 1), (true, 2)]);

    Rewriter::new(&mut ir).erase(erased);
    let module = lazy.finish(&mut ir).unwrap();
    assert_eq!(printed(&(ir, module)), printed(&parsed(&context, &kept)));
}
