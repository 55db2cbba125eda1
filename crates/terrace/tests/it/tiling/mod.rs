//! Transform scripts, checked against the interpreter.

mod drivers;
mod extensions;
mod loops;
mod rewrites;

use std::fmt::Write;

use terrace::ir::verify;
use terrace::passes::{PassManager, Pipeline};
use terrace::prelude::*;
use terrace::run::Runner;

use crate::{load, optimize, print};

const TO_LOOPS: &str = "linalg-decompose,\
    one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},\
    convert-bufferization-to-memref,convert-linalg-to-loops";

/// A function of the tensors `%a`, `%b` … whose body defines `%r`. It names their types `!a`, `!b` … and `!r`.
#[derive(Clone, Copy)]
struct Kernel<'a> {
    /// The shapes and element types of the arguments, and then of the result. A size `?7` is a dynamic one.
    types: &'a [&'a str],
    body: &'a str,
}

/// `ty` with its dynamic sizes as they are at run time, and as the kernel sees them.
fn spell(ty: &str) -> (String, String) {
    let hidden = ty.split('x').map(|size| if size.starts_with('?') { "?" } else { size });
    (format!("tensor<{}>", ty.replace('?', "")), format!("tensor<{}>", hidden.collect::<Vec<_>>().join("x")))
}

/// Defines `%NAME`, a tensor of small numbers that depend on `seed` and on each index.
fn input(text: &mut String, name: char, seed: usize, ty: &str) {
    let ((actual, seen), rank) = (spell(ty), ty.matches('x').count());
    let indices = (0..rank).map(|at| format!("%i{at}")).collect::<Vec<_>>();
    let typed = indices.iter().map(|index| format!("{index}: index")).collect::<Vec<_>>().join(", ");
    let dims = indices.join(", ").replace('%', "");
    let sum = (0..rank).fold(seed.to_string(), |sum, at| format!("({sum}) * 31 + i{at} * 7"));
    let element = ty.rsplit('x').next().unwrap();
    let convert = if element.starts_with('f') { "sitofp" } else { "trunci" };
    write!(
        text,
        "%{name}_known = tensor.generate {{
        ^bb0({typed}):
          %number = affine.apply affine_map<({dims}) -> (({sum}) mod 101 mod 11 - 5)>({})
          %wide = arith.index_cast %number : index to i64
          %element = arith.{convert} %wide : i64 to {element}
          tensor.yield %element : {element}
        }} : {actual}
        %{name} = tensor.cast %{name}_known : {actual} to {seen}\n",
        indices.join(", ")
    )
    .unwrap();
}

impl Kernel<'_> {
    /// A program that prints the result, with a script of `steps`. There `%t` is a handle to the ops marked `target`.
    fn program(self, steps: &str) -> String {
        let (result, inputs) = self.types.split_last().unwrap();
        let (mut aliases, mut values) = (format!("!r = {}\n", spell(result).1), String::new());
        let names = || ('a'..).take(inputs.len());
        for (seed, (name, ty)) in names().zip(inputs).enumerate() {
            writeln!(aliases, "!{name} = {}", spell(ty).1).unwrap();
            input(&mut values, name, seed + 1, ty);
        }
        let list = |item: fn(char) -> String| names().map(item).collect::<Vec<_>>().join(", ");
        let (parameters, arguments) = (list(|name| format!("%{name}: !{name}")), list(|name| format!("%{name}")));
        let (types, body) = (list(|name| format!("!{name}")), self.body);
        let (actual, element) = (spell(result).0, result.rsplit('x').next().unwrap());
        let indices = (0..result.matches('x').count()).map(|at| format!("%i{at}")).collect::<Vec<_>>();
        let bound = |(index, size): (&String, &str)| format!("affine.for {index} = 0 to {} {{", size.replace('?', ""));
        let (open, close): (String, _) =
            (indices.iter().zip(result.split('x')).map(bound).collect(), "}".repeat(indices.len()));
        let indices = indices.join(", ");
        format!(
            "{aliases}!h = !transform.any_op
            module attributes {{transform.with_named_sequence}} {{
              func.func private @kernel({parameters}) -> !r {{
                {body}
                return %r : !r
              }}
              func.func @main() {{
                {values}
                %r = call @kernel({arguments}) : ({types}) -> !r
                %known = tensor.cast %r : !r to {actual}
                {open}
                %element = tensor.extract %known[{indices}] : {actual}
                vector.print %element : {element}
                {close}
                return
              }}
              transform.named_sequence @__transform_main(%root: !h {{transform.consumed}}) {{
                %t = transform.structured.match attributes {{target}} in %root : (!h) -> !h
                {steps}
                transform.yield
              }}
            }}"
        )
    }

    /// Checks that `steps` change the kernel, but not its result. Gives its text afterwards.
    #[track_caller]
    fn check(self, steps: &str) -> String {
        let (mut ir, module) = load(&self.program(steps));
        let (before, expected) = (kernel_text(&ir, module), output(&mut ir, module));
        let (mut ir, module) = load(&self.program(steps));
        interpret_script(&mut ir, module).unwrap_or_else(|error| panic!("{steps}: {error}"));
        let after = kernel_text(&ir, module);
        assert_ne!(after, before, "{steps} changed nothing");
        assert!(output(&mut ir, module) == expected, "{steps} changed the result:\n{after}");
        after
    }

    /// Checks that `steps` fail for `reason`, and leave the kernel as it was.
    #[track_caller]
    fn check_refused(self, steps: &str, reason: &str) {
        let (mut ir, module) = load(&self.program(steps));
        let before = kernel_text(&ir, module);
        let error = interpret_script(&mut ir, module).expect_err(steps);
        assert!(error.contains(reason), "{error}");
        assert_eq!(kernel_text(&ir, module), before);
    }
}

fn kernel_text(ir: &Ir, module: Op) -> String {
    print(ir, module.find_symbol(ir, "kernel".into()).unwrap())
}

fn interpret_script(ir: &mut Ir, module: Op) -> Result<(), String> {
    let pipeline = Pipeline::parse("builtin.module(transform-interpreter)", &terrace::default_passes()).unwrap();
    PassManager::new().run(&pipeline, ir, module).map_err(|error| error.to_string())
}

fn output(ir: &mut Ir, module: Op) -> String {
    verify(ir, module).unwrap();
    let (text, mut out) = (kernel_text(ir, module), Vec::new());
    optimize(ir, module, TO_LOOPS);
    Runner::interpreted().run(ir, module, &[], &mut out).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(!out.is_empty());
    String::from_utf8(out).unwrap()
}

/// The step `transform.structured.TEXT`, with one operand, and `results` results named `%x`.
fn step(text: &str, results: usize) -> String {
    format!("%x:{results} = transform.structured.{text} : (!h) -> ({})\n", vec!["!h"; results].join(", "))
}

const MATMUL: &str = "%r = linalg.matmul {target} ins(%a, %b : !a, !b) outs(%c : !c) -> !r";
const MATMULS: [Kernel; 2] = [
    Kernel { types: &["7x12xf32", "12x5xf32", "7x5xf32", "7x5xf32"], body: MATMUL },
    Kernel { types: &["?7x?12xi32", "?12x?5xi32", "?7x?5xi32", "?7x?5xi32"], body: MATMUL },
];

const CONVOLUTION: &str = "%r = linalg.conv_2d_nhwc_hwcf {target, strides = dense<[2, 1]> : tensor<2xi64>,
    dilations = dense<[1, 2]> : tensor<2xi64>} ins(%a, %b : !a, !b) outs(%c : !c) -> !r";
const CONVOLUTIONS: [Kernel; 2] = [
    Kernel { types: &["1x10x7x2xi32", "3x2x2x3xi32", "1x4x5x3xi32", "1x4x5x3xi32"], body: CONVOLUTION },
    Kernel { types: &["1x?10x?7x2xi32", "?3x2x2x3xi32", "1x?4x?5x3xi32", "1x?4x?5x3xi32"], body: CONVOLUTION },
];

/// The greatest of each row, where each element is weighted by its position.
const ROW_MAXIMA: Kernel = Kernel {
    types: &["5x12xi32", "5xi32", "5xi32"],
    body: r#"%r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
        iterator_types = ["parallel", "reduction"]} ins(%a : !a) outs(%b : !b) attrs = {target} {
      ^bb0(%x: i32, %most: i32):
        %i = linalg.index 0 : index
        %j = linalg.index 1 : index
        %place = arith.subi %j, %i : index
        %weight = arith.index_cast %place : index to i32
        %weighted = arith.muli %x, %weight : i32
        %next = arith.maxsi %most, %weighted : i32
        linalg.yield %next : i32
      } -> !r"#,
};
