//! Vectors that fill SIMD registers, compiled and interpreted.

use std::fmt::Write;

use terrace::ir::{Ir, verify};
use terrace::run::{CompileOptions, Runner};
use terrace::text::{Source, parse};

/// `V` is a vector of 2x16 lanes of `T`, and `M` one of flags. Each op gives `%r`.
const ANY: &[&str] = &[
    "%r = vector.shuffle %a, %b [3, 0] : V, V",
    "%t = vector.transpose %a, [1, 0] : V to vector<16x2xT>  %r = vector.shape_cast %t : vector<16x2xT> to V",
    "%e = vector.extract %a[%one, %five] : T from V  %r = vector.broadcast %e : T to V",
    "%e = vector.extract %a[0, 3] : T from V  %r = vector.insert %e, %b[%one, %five] : T into V",
    "%r = vector.load %m[%one, %five] : memref<4x24xT>, V",
    "%p = vector.extract %b[0, 1] : T from V  %r = vector.transfer_read %m[%one, %twelve], %p \
     {permutation_map = affine_map<(i, j) -> (0, j)>, in_bounds = [true, false]} : memref<4x24xT>, V",
    "vector.transfer_write %b, %m[%three, %five] : V, memref<4x24xT>  %p = vector.extract %b[0, 1] : T from V \
     %r = vector.transfer_read %m[%three, %one], %p : memref<4x24xT>, V",
    "%k = vector.create_mask %two, %twelve : M  %r = vector.mask %k, %b { vector.transfer_read %m[%one, %two], %first \
     {in_bounds = [true, true]} : memref<4x24xT>, V } : M -> V",
    "%n = arith.addi %twelve, %five : index  %k = vector.create_mask %two, %n : M \
     %r = vector.transfer_read %m[%one, %two], %first, %k : memref<4x24xT>, V",
    "%r = scf.for %i = %one to %five step %one iter_args(%x = %a) -> V { %y = vector.shuffle %x, %b [1, 2] : V, V  scf.yield %y : V }",
    "%l = vector.extract_strided_slice %a {offsets = [0, 3], sizes = [2, 2], strides = [1, 1]} : V to vector<2x2xT> \
     %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, \
     affine_map<(i, j, k) -> (i, j)>], iterator_types = [\"parallel\", \"parallel\", \"reduction\"]} %l, %b, %a : vector<2x2xT>, V into V",
];
const INTEGER_OPS: &str = "addi subi muli andi ori xori maxsi minui";
const INTEGER_PREDICATES: &str = "eq ne slt sge ugt ule";
const FLOAT_OPS: &str = "addf subf mulf divf maximumf minimumf maxnumf minnumf";
const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";

fn cases(element: &str) -> Vec<String> {
    let is_float = element.starts_with('f');
    let (ops, compare, predicates) =
        if is_float { (FLOAT_OPS, "cmpf", FLOAT_PREDICATES) } else { (INTEGER_OPS, "cmpi", INTEGER_PREDICATES) };
    let mut cases: Vec<String> = ANY.iter().map(|&case| case.into()).collect();
    cases.extend(ops.split(' ').map(|op| format!("%r = arith.{op} %a, %b : V")));
    let select =
        |predicate| format!("%c = arith.{compare} {predicate}, %a, %b : V  %r = arith.select %c, %a, %b : M, V");
    cases.extend(predicates.split(' ').map(select));
    if is_float {
        cases.extend(["absf", "floor", "roundeven"].map(|op| format!("%r = math.{op} %a : V")));
        cases.push("%r = vector.fma %a, %b, %a : V".into());
        cases.push("%i = arith.constant dense<[[-7], [9]]> : vector<2x1xi32>  %w = vector.broadcast %i : vector<2x1xi32> to vector<2x16xi32>  %r = arith.sitofp %w : vector<2x16xi32> to V".into());
    } else {
        cases.push("%r = math.absi %b : V".into());
        let shift = |op| format!("%n = arith.constant dense<3> : V  %r = arith.{op} %a, %n : V");
        cases.extend(["shli", "shrui", "shrsi"].map(shift));
    }
    cases
}

fn program(element: &str) -> String {
    let number = |at: i64| match (element, at % 11) {
        ("f32", 4) => "0x7FC00000".into(),
        ("f64", 4) => "0x7FF8000000000000".into(),
        ("f32" | "f64", _) => format!("{:?}", (at * 37 % 23 - 11) as f64 / 4.0),
        _ => (at * 37 % 23 * 9 - 100).to_string(),
    };
    let row =
        |row: i64| format!("[{}]", (0..24).map(|at| number(row * 25 + at * (row + 1))).collect::<Vec<_>>().join(", "));
    let rows = (0..4).map(row).collect::<Vec<_>>().join(", ");
    let mut text = format!("memref.global @m : memref<4x24xT> = dense<[{rows}]>\nfunc.func @main() {{\n");
    for (name, value) in [("zero", 0), ("one", 1), ("two", 2), ("three", 3), ("five", 5), ("twelve", 12)] {
        _ = writeln!(text, "%{name} = arith.constant {value} : index");
    }
    text += "%m = memref.get_global @m : memref<4x24xT>\n%a = vector.load %m[%zero, %one] : memref<4x24xT>, V\n";
    text += "%b = vector.load %m[%two, %three] : memref<4x24xT>, V\n%first = vector.extract %b[0, 0] : T from V\n";
    for case in cases(element) {
        _ = writeln!(text, "scf.execute_region {{ {case}  func.call @show(%r) : (V) -> ()  scf.yield }}");
    }
    (text + "return }\nfunc.func @show(%x: V) { vector.print %x : V  return }")
        .replace('V', "vector<2x16xT>")
        .replace('M', "vector<2x16xi1>")
        .replace('T', element)
}

fn printed(text: &str, runner: Runner) -> String {
    let (mut ir, mut out) = (Ir::new(terrace::default_context()), Vec::new());
    let module = parse(&mut ir, Source::new(text, "vectors.mlir")).unwrap();
    verify(&ir, module).unwrap();
    runner.run(&mut ir, module, &[], &mut out).unwrap();
    String::from_utf8(out).unwrap().replace("-nan", "nan")
}

#[test]
fn packed_ops_compute_what_the_interpreter_does() {
    for element in ["i8", "i16", "i32", "i64", "f32", "f64"] {
        let text = program(element);
        let (compiled, reference) =
            (printed(&text, Runner::compiled(CompileOptions::default())), printed(&text, Runner::interpreted()));
        assert_eq!(compiled.lines().count(), cases(element).len());
        for ((compiled, reference), case) in compiled.lines().zip(reference.lines()).zip(cases(element)) {
            assert_eq!(compiled, reference, "{case}, on {element}");
        }
    }
}
