//! Calling a compiled model from Rust.

use terrace::ir::{FloatFormat, Ir, verify};
use terrace::run::{CompileOptions, Model, NumberKind, Runner, Tensor, find_entry};
use terrace::text::{Source, parse};

fn parsed(text: &str) -> (Ir, terrace::ir::Op) {
    let mut ir = Ir::new(terrace::default_context());
    let module = parse(&mut ir, Source::new(text, "model.mlir")).unwrap();
    verify(&ir, module).unwrap();
    (ir, module)
}

#[test]
fn a_model_outlives_its_ir_and_uses_results_again() {
    let (mut ir, module) = parsed(
        "func.func @main(%x: tensor<?xi8>, %y: tensor<2xi8>) -> (tensor<?xi8>, tensor<2xi8>) {
          %c0 = arith.constant 0 : index
          %first = tensor.extract %x[%c0] : tensor<?xi8>
          %0 = arith.addi %x, %x : tensor<?xi8>
          %1 = tensor.insert %first into %y[%c0] : tensor<2xi8>
          return %0, %1 : tensor<?xi8>, tensor<2xi8>
        }",
    );
    let entry = find_entry(&ir, module, None).unwrap();
    let mut model = Model::compile(&mut ir, entry, &CompileOptions::default()).unwrap();
    drop(ir);
    assert_eq!(model.input_types()[0].to_string(), "?xi8");

    let (mut results, pair) = (Vec::new(), vec![8, 9]);
    let mut call = |x: &[u8]| {
        let inputs =
            [x, &pair].map(|bytes| Tensor::borrowed(NumberKind::Signed(8), &[bytes.len() as i64], bytes).unwrap());
        let outcome = model.call_into(&inputs, &mut results, &mut Vec::new());
        outcome.map(|()| (results[0].bytes().to_vec(), results[1].bytes().to_vec(), results[1].bytes().as_ptr()))
    };
    let (doubled, inserted, place) = call(&[1, 2, 3]).unwrap();
    assert_eq!((doubled, inserted), (vec![2, 4, 6], vec![1, 9]));
    assert!(call(&[]).unwrap_err().message().contains("out of bounds"));
    assert_eq!(call(&[5]).unwrap(), (vec![10], vec![5, 9], place));
    assert_eq!(pair, [8, 9]);
    let wrong = [Tensor::zeros(NumberKind::Float(FloatFormat::F32), &[]).unwrap()];
    assert_eq!(model.call(&wrong).unwrap_err().message(), "'func.func' op takes 2 inputs (?xi8, 2xi8), but is given 1");
}

#[test]
fn complex_arithmetic_is_that_of_the_interpreter() {
    for float in ["f32", "f64"] {
        let mut text = String::from("func.func @main(%x: F, %y: F, %z: F) {\n%a = complex.create %x, %y : C\n");
        text += "%b = complex.create %z, %x : C\n";
        for op in ["add %a, %b", "sub %a, %b", "mul %a, %b", "div %a, %b", "neg %a", "conj %b"] {
            text += &format!(
                "scf.execute_region {{ %r = complex.{op} : C  func.call @show(%r) : (C) -> ()  scf.yield }}\n"
            );
        }
        for (op, ty) in [("abs %a", "F"), ("angle %a", "F"), ("eq %a, %b", "i1"), ("neq %a, %b", "i1")] {
            text += &format!("scf.execute_region {{ %r = complex.{op} : C  vector.print %r : {ty}  scf.yield }}\n");
        }
        text += "return }\nfunc.func @show(%c: C) { %r = complex.re %c : C  %i = complex.im %c : C\n";
        let text = (text + "vector.print %r : F  vector.print %i : F  return }")
            .replace('C', "complex<F>")
            .replace('F', float);
        let format = FloatFormat::from_name(float).unwrap();
        for numbers in [[1.5, -2.25, 7.0], [3.0, 3.0, 3.0], [1e30, -1e30, 2e30], [0.0, 1.0, 0.0]] {
            let arguments = numbers
                .map(|number| terrace::interfaces::Scalar::Float(terrace::ir::ApFloat::from_f64(format, number)));
            let [compiled, reference] =
                [Runner::compiled(CompileOptions::default()), Runner::interpreted()].map(|runner| {
                    let ((mut ir, module), mut out) = (parsed(&text), Vec::new());
                    runner.run(&mut ir, module, &arguments, &mut out).unwrap();
                    String::from_utf8(out).unwrap().replace("-nan", "nan")
                });
            assert_eq!((compiled.lines().count(), compiled), (16, reference), "{numbers:?} as {float}");
        }
    }
}

#[test]
fn an_interpreting_runner_lowers_what_has_no_meaning_of_its_own() {
    let (mut ir, module) = parsed(
        "func.func @main() {
          %0 = stablehlo.constant dense<3> : tensor<i32>
          %1 = stablehlo.multiply %0, %0 : tensor<i32>
          %2 = tensor.extract %1[] : tensor<i32>
          vector.print %2 : i32
          return
        }",
    );
    let mut printed = Vec::new();
    Runner::interpreted().run(&mut ir, module, &[], &mut printed).unwrap();
    assert_eq!(printed, b"9\n");
}

#[test]
fn profiling_leaves_the_result_of_the_first_call() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("counter.mlir");
    let text = "memref.global @calls : memref<i64> = dense<0>
        func.func @main() -> i64 {
          %calls = memref.get_global @calls : memref<i64>
          %one = arith.constant 1 : i64
          %before = memref.atomic_rmw addi %one, %calls[] : (i64, memref<i64>) -> i64
          return %before : i64
        }";
    std::fs::write(&path, text).unwrap();
    let mut terrace = std::process::Command::new(env!("CARGO_BIN_EXE_terrace"));
    assert_eq!(terrace.args(["run", "--profile"]).arg(path).output().unwrap().stdout, b"0\n");
}

#[test]
fn a_large_constant_has_the_alignment_that_it_asks_for() {
    let numbers: Vec<u32> = (0..2048).collect();
    let (mut ir, module) = parsed(&format!(
        "memref.global constant @g : memref<2048xi32> = dense<{numbers:?}> {{alignment = 4096}}
        func.func @main() -> index {{
          %g = memref.get_global @g : memref<2048xi32>
          %address = memref.extract_aligned_pointer_as_index %g : memref<2048xi32> -> index
          return %address : index
        }}"
    ));
    let results = Runner::compiled(CompileOptions::default()).run(&mut ir, module, &[], &mut Vec::new()).unwrap();
    assert_eq!(results[0].as_int().unwrap().low_u64() % 4096, 0);
}
