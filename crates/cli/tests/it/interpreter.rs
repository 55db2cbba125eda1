//! The interpreter as a library.

use terrace::interfaces::Scalar;
use terrace::interpreter::{Datum, FailureKind, Interpret, Interpreter, Limits, Machine, Outcome};
use terrace::ir::{Context, Ir, List, Location, Op, Type, verify};
use terrace::run::find_entry;
use terrace::text::{Source, parse};
use terrace_interpreter::{Layout, Lifetime};

fn load(context: Context, text: &str) -> (Ir, Op) {
    let mut ir = Ir::new(context);
    let module = parse(&mut ir, Source::new(text, "test.mlir")).unwrap();
    verify(&ir, module).unwrap();
    let entry = find_entry(&ir, module, None).unwrap();
    (ir, entry)
}

#[test]
fn a_function_works_on_the_callers_memory() {
    let text = "func.func @main(%m: memref<?xindex>, %i: index) {
      memref.store %i, %m[%i] : memref<?xindex>
      vector.print %i : index
      %leaked = memref.alloc() : memref<f32>
      return
    }";
    let (ir, entry) = load(terrace::default_context(), text);
    let (mut interpreter, mut printed) = (Interpreter::new(&ir, Limits::default()), Vec::new());
    let memory = interpreter.memory_mut();
    let buffer =
        memory.allocate(Type::index(), Layout::row_major(&[2]), Lifetime::Global, Location::unknown()).unwrap();
    let mut call = |arguments: &[Datum]| {
        interpreter.call(entry, arguments, &mut printed).map(drop).map_err(|failure| failure.kind())
    };

    assert_eq!(call(&[buffer.clone().into(), Datum::index(1)]), Ok(()));
    assert_eq!(call(&[buffer.clone().into(), Datum::index(2)]), Err(FailureKind::UndefinedBehavior));
    assert_eq!(call(&[Datum::index(0), Datum::index(0)]), Err(FailureKind::Unsupported));

    assert_eq!(printed, b"1\n");
    let written = Datum::index(1).into_element().unwrap();
    assert_eq!(interpreter.memory().elements(&buffer).unwrap().elements(), [Scalar::Poison, written]);
    assert_eq!(interpreter.memory().leaks().count(), 1);
}

#[test]
fn an_attached_model_gives_an_op_its_meaning() {
    struct Twice;
    impl Interpret for Twice {
        fn interpret(&self, machine: &mut Machine, op: Op) -> Outcome<List<Datum>> {
            let body = op.region(machine.ir(), 0);
            machine.run_region(body, List::new())?;
            machine.run_region(body, List::new())
        }
    }
    let mut context = terrace::default_context();
    context.attach::<dyn Interpret>("scf.execute_region", &Twice);
    let (ir, entry) =
        load(context, r#"func.func @main() { scf.execute_region { vector.print str "x" scf.yield } return }"#);
    let mut printed = Vec::new();
    Interpreter::new(&ir, Limits::default()).call(entry, &[], &mut printed).unwrap();
    assert_eq!(printed, b"xx");
}
