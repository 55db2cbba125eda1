//! Kernels against the interpreter, at each instruction level that this machine has.

mod accuracy;
mod functions;
mod graphs;
mod loops;

use std::num::NonZeroUsize;

use terrace::interfaces::Scalar;
use terrace::interpreter::{Datum, Interpreter, Limits, Shaped};
use terrace::prelude::*;
use terrace::run::{CompileOptions, InstructionSet, Model, Tensor, find_entry};
use terrace_interpreter::ScalarType;

use crate::{load, optimize};

const BUFFERIZE: &str =
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}";

/// The passes that `terrace run` keeps for large programs.
fn fusion(instructions: InstructionSet) -> String {
    let target = format!("{{lanes={} registers={}}}", instructions.lanes(), instructions.registers());
    format!("convert-to-kernel,kernel-fuse,kernel-layout{target},kernel-pack{target}")
}

/// `text` after `passes`, compiled.
fn compile(text: &str, passes: &str, options: &CompileOptions) -> Model {
    let (mut ir, module) = load(text);
    optimize(&mut ir, module, passes);
    let entry = find_entry(&ir, module, None).unwrap();
    Model::compile(&mut ir, entry, options).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The results of `text` as kernels, on one thread and on three, which must agree to the bit.
fn run_kernels(text: &str, inputs: &[Tensor], instructions: InstructionSet) -> Vec<Vec<Scalar>> {
    let [one, three] = [1, 3].map(|threads| {
        let options =
            CompileOptions::default().with_instruction_set(instructions).with_threads(NonZeroUsize::new(threads));
        let mut model = compile(text, &fusion(instructions), &options);
        model.call(inputs).and_then(|_| model.call(inputs)).unwrap_or_else(|error| panic!("{error}\n{text}"))
    });
    assert!(one.iter().zip(&three).all(|(a, b)| a.bytes() == b.bytes()), "the threads changed the results of\n{text}");
    one.iter().map(elements).collect()
}

fn elements(tensor: &Tensor) -> Vec<Scalar> {
    let ty = ScalarType::from(tensor.element());
    tensor.bytes().chunks(ty.size()).map(|bytes| ty.read(bytes)).collect()
}

fn interpret(ir: &Ir, module: Op, inputs: &[Tensor]) -> Vec<Vec<Scalar>> {
    let arguments: Vec<Datum> =
        inputs.iter().map(|input| Shaped::new(input.shape(), elements(input)).unwrap().into()).collect();
    let entry = find_entry(ir, module, None).unwrap();
    let results = Interpreter::new(ir, Limits::default()).call(entry, &arguments, &mut Vec::new()).unwrap();
    results
        .iter()
        .map(|result| if let Datum::Shaped(shaped) = result { shaped.elements().to_vec() } else { panic!("no tensor") })
        .collect()
}

fn has_op(ir: &Ir, module: Op, prefix: &str) -> bool {
    module.walk(ir).any(|op| op.name(ir).as_str().starts_with(prefix))
}

/// A small generator of numbers that look random.
struct Dice(u64);

impl Dice {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        self.0 >> 32
    }

    fn below(&mut self, count: usize) -> usize {
        self.next() as usize % count
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn shuffled(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        (1..count).for_each(|last| order.swap(last, self.below(last + 1)));
        order
    }
}
