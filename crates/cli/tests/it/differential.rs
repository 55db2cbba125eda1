//! Compiled code must give what the interpreter gives, for every scalar op on boundary values.

use std::collections::BTreeSet;

use terrace::interfaces::{Scalar, ScalarSemantics};
use terrace::interpreter::{Datum, Interpreter, Limits};
use terrace::ir::{ApFloat, ApInt, FloatFormat, Ir, Op, verify};
use terrace::run::{CompileOptions, Executable, find_entry};
use terrace::text::{Source, parse};
use terrace_interpreter::ScalarType;

const INTEGERS: &[&str] = &["i1", "i3", "i8", "i16", "i24", "i32", "i47", "i64", "i65", "i128", "i200"];
const FLOATS: &[&str] = &["f8E5M2", "f8E4M3FN", "f16", "bf16", "tf32", "f32", "f64", "f128"];
const INTEGER_PREDICATES: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";

/// A function of `%a`, `%b` and `%c` that returns the results of all its ops.
struct Case {
    inputs: Vec<&'static str>,
    body: String,
    results: Vec<(String, String)>,
}

impl Case {
    fn new(inputs: &[&'static str]) -> Self {
        Self { inputs: inputs.into(), body: String::new(), results: Vec::new() }
    }

    /// Adds an op for each of `words`, which takes the place of `_` in `form`.
    fn ops(mut self, form: &str, words: &str, results: &[&str]) -> Self {
        for word in words.split_whitespace() {
            let first = self.results.len();
            self.results
                .extend(results.iter().zip(first..).map(|(ty, number)| (format!("%r{number}"), ty.to_string())));
            let names: Vec<_> = self.results[first..].iter().map(|result| result.0.as_str()).collect();
            self.body += &format!("{} = {}\n", names.join(", "), form.replacen('_', word, 1));
        }
        self
    }

    fn text(&self) -> String {
        let inputs: Vec<_> = self.inputs.iter().zip('a'..).map(|(ty, name)| format!("%{name}: {ty}")).collect();
        let (names, types): (Vec<_>, Vec<_>) = self.results.iter().cloned().unzip();
        let (inputs, names, types) = (inputs.join(", "), names.join(", "), types.join(", "));
        format!("func.func @main({inputs}) -> ({types}) {{\n{}return {names} : {types}\n}}", self.body)
    }
}

fn integer_cases(t: &'static str) -> Vec<Case> {
    let binary = Case::new(&[t, t])
        .ops(
            &format!("arith._ %a, %b : {t}"),
            "addi subi muli andi ori xori shli shrui shrsi maxsi maxui minsi minui",
            &[t],
        )
        .ops(&format!("arith._ %a, %b : {t}"), "mulsi_extended mului_extended", &[t, t])
        .ops(&format!("arith._ %a, %b : {t}, i1"), "addui_extended", &[t, "i1"])
        .ops(&format!("arith.cmpi _, %a, %b : {t}"), INTEGER_PREDICATES, &["i1"]);
    let mut unary = Case::new(&[t]).ops(&format!("math._ %a : {t}"), "absi ctlz cttz ctpop", &[t]).ops(
        &format!("_ %a : {t} to index"),
        "arith.index_cast arith.index_castui index.casts index.castu",
        &["index"],
    );
    for other in INTEGERS.iter().filter(|&&other| other != t) {
        let widens = other[1..].parse::<u32>().unwrap() > t[1..].parse().unwrap();
        unary =
            unary.ops(&format!("arith._ %a : {t} to {other}"), if widens { "extui extsi" } else { "trunci" }, &[other]);
    }
    for float in FLOATS {
        unary = unary.ops(&format!("arith._ %a : {t} to {float}"), "sitofp uitofp", &[float]);
    }
    // The ops of each of these have undefined behaviour on the same operands.
    let partial = [
        "arith.divui arith.ceildivui arith.remui arith.remsi",
        "arith.divsi arith.ceildivsi arith.floordivsi",
        "math.ipowi",
    ];
    let from_index = Case::new(&["index"]).ops(&format!("_ %a : index to {t}"), "arith.index_cast index.castu", &[t]);
    let select = Case::new(&["i1", t, t]).ops(&format!("arith._ %a, %b, %c : {t}"), "select", &[t]);
    let partial = partial.map(|ops| Case::new(&[t, t]).ops(&format!("_ %a, %b : {t}"), ops, &[t]));
    [binary, unary, from_index, select].into_iter().chain(partial).collect()
}

fn float_cases(t: &'static str) -> Vec<Case> {
    let width = |name: &str| FloatFormat::from_name(name).unwrap().width();
    let (bits, functions) = (
        format!("i{}", width(t)),
        "absf ceil floor trunc round roundeven sqrt rsqrt cbrt exp exp2 expm1 log log2 \
        log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc",
    );
    let mut unary = Case::new(&[t])
        .ops(&format!("math._ %a : {t}"), functions, &[t])
        .ops(&format!("math._ %a : {t}"), "isfinite isinf isnan isnormal", &["i1"])
        .ops(&format!("math._ %a : {t}"), "sincos", &[t, t])
        .ops(&format!("arith._ %a : {t}"), "negf", &[t])
        .ops(&format!("arith._ %a : {t} to {bits}"), "bitcast", &[&bits]);
    for other in FLOATS.iter().filter(|other| width(other) > width(t)) {
        unary = unary.ops(&format!("arith._ %a : {t} to {other}"), "extf", &[other]);
    }
    for other in FLOATS.iter().filter(|other| width(other) < width(t)) {
        unary = unary.ops(
            &format!("arith.truncf %a _ : {t} to {other}"),
            "to_nearest_even downward upward toward_zero",
            &[other],
        );
    }
    for integer in INTEGERS {
        unary = unary.ops(&format!("arith._ %a : {t} to {integer}"), "fptosi fptoui", &[integer]);
    }
    let binary = Case::new(&[t, t])
        .ops(&format!("arith._ %a, %b : {t}"), "addf subf mulf divf remf maximumf minimumf maxnumf minnumf", &[t])
        .ops(&format!("math._ %a, %b : {t}"), "atan2 copysign powf", &[t])
        .ops(&format!("math._ %a, %b, %a : {t}"), "fma", &[t])
        .ops(&format!("math._ %r0 to [%a, %b] : {t}"), "clampf", &[t])
        .ops(&format!("arith.cmpf _, %a, %b : {t}"), FLOAT_PREDICATES, &["i1"]);
    vec![unary, binary, Case::new(&[t, "i8"]).ops(&format!("math._ %a, %b : {t}, i8"), "fpowi", &[t])]
}

fn other_cases() -> Vec<Case> {
    let on_indices = |ops| Case::new(&["index", "index"]).ops("index._ %a, %b", ops, &["index"]);
    vec![
        on_indices("add sub mul maxs maxu mins minu shl shrs shru and or xor")
            .ops("index.cmp _(%a, %b)", INTEGER_PREDICATES, &["i1"])
            .ops("index._", "sizeof", &["index"]),
        on_indices("divu ceildivu remu rems"),
        on_indices("divs ceildivs floordivs"),
        Case::new(&["f16", "f8E8M0FNU"]).ops("arith._ %a, %b : f16, f8E8M0FNU to f32", "scaling_extf", &["f32"]).ops(
            "arith._ %a, %b : f16, f8E8M0FNU to f4E2M1FN",
            "scaling_truncf",
            &["f4E2M1FN"],
        ),
    ]
}

fn boundary_values(ty: ScalarType) -> Vec<Scalar> {
    match ty {
        ScalarType::Int(width) => {
            let small = [0, 1, 2, 7, -1, -7, i64::from(width) - 1, 0x5555_5555_5555_5555]
                .map(|value| ApInt::from_i64(width, value));
            let values = small.into_iter().chain([ApInt::signed_min(width), ApInt::signed_max(width)]);
            values.take(if width == 1 { 2 } else { usize::MAX }).map(Scalar::Int).collect()
        }
        ScalarType::Float(format) => {
            let plain =
                [0.0, -0.0, 1.0, -2.5, 0.1, 0.5, 65520.0, 1e-6, 1e19, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
            let extremes = [
                ApFloat::largest(format, true),
                ApFloat::smallest(format, false),
                ApFloat::smallest_normal(format, false),
            ];
            plain.map(|value| ApFloat::from_f64(format, value)).into_iter().chain(extremes).map(Scalar::Float).collect()
        }
        ScalarType::Complex(_) => unreachable!("no case takes complex numbers"),
    }
}

/// Anything will do for poison, and any NaN for a NaN.
fn refines(compiled: &Scalar, reference: &Datum) -> bool {
    match (compiled, reference.as_scalar().unwrap()) {
        (_, Scalar::Poison) => true,
        (Scalar::Float(compiled), Scalar::Float(reference)) if reference.is_nan() => compiled.is_nan(),
        (compiled, reference) => compiled == reference,
    }
}

fn load(case: &Case) -> (Ir, Op) {
    let (mut ir, text) = (Ir::new(terrace::default_context()), case.text());
    let module = parse(&mut ir, Source::new(&text, "case.mlir")).unwrap_or_else(|error| panic!("{error}\n{text}"));
    verify(&ir, module).unwrap();
    let entry = find_entry(&ir, module, None).unwrap();
    (ir, entry)
}

fn compare(case: &Case) {
    let (ir, entry) = load(case);
    let block = entry.region(&ir, 0).entry_block(&ir).unwrap();
    let inputs = block.argument_types(&ir).into_iter().fold(vec![vec![]], |lists: Vec<Vec<Scalar>>, ty| {
        let values = boundary_values(ScalarType::of(ty).unwrap());
        lists
            .iter()
            .flat_map(|list| values.iter().map(|value| [&list[..], std::slice::from_ref(value)].concat()))
            .collect()
    });
    let mut executable = Executable::compile(&ir, entry, &CompileOptions::default()).unwrap();
    let mut interpreter = Interpreter::new(&ir, Limits::default());
    for arguments in inputs {
        let data: Vec<Datum> = arguments.iter().cloned().map(Datum::Scalar).collect();
        match (executable.call(&arguments, &mut Vec::new()), interpreter.call(entry, &data, &mut Vec::new())) {
            (Ok(compiled), Ok(reference)) => {
                for ((compiled, reference), (name, _)) in compiled.iter().zip(&reference).zip(&case.results) {
                    assert!(
                        refines(compiled, reference),
                        "{name} of {arguments:?} is {compiled:?}, not {reference:?}:\n{}",
                        case.text()
                    );
                }
            }
            (compiled, reference) => {
                assert_eq!(
                    compiled.err().as_ref(),
                    reference.as_ref().err().map(|failure| failure.diagnostic()),
                    "{arguments:?}"
                );
            }
        }
    }
}

fn all_cases() -> impl Iterator<Item = Case> {
    INTEGERS
        .iter()
        .flat_map(|ty| integer_cases(ty))
        .chain(FLOATS.iter().flat_map(|ty| float_cases(ty)))
        .chain(other_cases())
}

#[test]
fn compiled_scalar_ops_agree_with_the_interpreter() {
    all_cases().for_each(|case| compare(&case));
}

#[test]
fn every_scalar_op_is_compared() {
    let text: String = all_cases().map(|case| case.body).collect();
    let (context, compared) = (terrace::default_context(), text.split_whitespace().collect::<BTreeSet<_>>());
    let ops = ["arith", "math", "index"].into_iter().flat_map(|dialect| context.dialect(dialect).unwrap().ops());
    let names = ops.filter(|op| context.op_interface::<dyn ScalarSemantics>(op).is_some()).map(|op| op.name().as_str());
    let missing: Vec<_> = names.filter(|name| !compared.contains(name) && !name.ends_with("constant")).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
