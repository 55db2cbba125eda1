//! Runs straight-line programs by the semantics of their ops, before and after a pass.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrace_interfaces::{Scalar, ScalarSemantics, constant_value};
use terrace_ir::{ApFloat, ApInt, Context, Ir, List, Op, Type};
use terrace_passes::{PassManager, PassRegistry, Pipeline};
use terrace_text::{PrintOptions, Source};

/// Checks one pass. A program's inputs are the results of `"test.in"`, and its outputs the operands of `"test.out"`.
pub struct Checker {
    context: Arc<Context>,
    pipeline: Pipeline,
    /// How far a float may be from the original, relative to its size if that is above one.
    pub tolerance: f64,
    /// Whether -0 may stand for +0, and the reverse.
    pub ignores_sign_of_zero: bool,
    rewritten: usize,
}

impl Checker {
    pub fn new(pass: &str, options: &str) -> Self {
        let mut context = Context::new();
        context.set_allows_unregistered(true);
        for &dialect in terrace_dialects_base::DIALECTS {
            context.register(dialect);
        }
        let (mut registry, mut pipeline) = (PassRegistry::new(), Pipeline::new("builtin.module"));
        terrace_passes::register_passes(&mut registry);
        terrace_dialects_base::register_passes(&mut registry);
        pipeline.add_by_name(pass, options, &registry).unwrap();
        Self { context: Arc::new(context), pipeline, tolerance: 0.0, ignores_sign_of_zero: false, rewritten: 0 }
    }

    pub fn canonicalize() -> Self {
        Self::new("canonicalize", "test-convergence")
    }

    fn parse(&self, text: &str) -> (Ir, Op) {
        let mut ir = Ir::new(self.context.clone());
        let module =
            terrace_text::parse(&mut ir, Source::new(text, "test")).unwrap_or_else(|error| panic!("{error}\n{text}"));
        (ir, module)
    }

    /// Checks `body`, which computes `%r` of type `result` from the inputs that it mentions, `%x`, `%y` and `%z`.
    pub fn check(&mut self, inputs: &[&str], body: &str, result: &str) {
        let used = ["%x", "%y", "%z"].into_iter().zip(inputs).filter(|(name, _)| body.contains(name));
        let head: String = used.map(|(name, ty)| format!("{name} = \"test.in\"() : () -> {ty}\n")).collect();
        let text = format!("{head}{body}\n\"test.out\"(%r) : ({result}) -> ()");
        let (mut ir, module) = self.parse(&text);
        let shape = Program::new(&ir, module).shape(&ir);
        PassManager::new().run(&self.pipeline, &mut ir, module).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let after = Program::new(&ir, module);
        if after.shape(&ir) == shape {
            return;
        }
        self.rewritten += 1;
        let (original_ir, original) = self.parse(&text);
        let before = Program::new(&original_ir, original);
        for arguments in combinations(&before.input_types) {
            let Some(expected) = before.run(&original_ir, &arguments) else { continue };
            let actual = after.run(&ir, &arguments);
            if !actual.as_ref().is_some_and(|actual| actual.iter().zip(&expected).all(|(a, e)| self.refines(a, e))) {
                let rewritten = terrace_text::print_to_string(&ir, module, &PrintOptions::default());
                panic!("{text}\nbecame\n{rewritten}\nwhich for {arguments:?} gives {actual:?}, not {expected:?}");
            }
        }
    }

    /// What a program without inputs gives as `%r`; `None` for undefined behaviour.
    pub fn evaluate(&self, body: &str, result: &str) -> Option<Scalar> {
        let (ir, module) = self.parse(&format!("{body}\n\"test.out\"(%r) : ({result}) -> ()"));
        Program::new(&ir, module).run(&ir, &[])?.pop()
    }

    fn refines(&self, actual: &Scalar, expected: &Scalar) -> bool {
        match (actual, expected) {
            (_, Scalar::Poison) => true,
            (Scalar::Float(a), Scalar::Float(e)) if a != e => {
                let is_near = (a.to_f64() - e.to_f64()).abs() < self.tolerance * e.to_f64().abs().max(1.0);
                (a.is_nan() && e.is_nan())
                    || (self.ignores_sign_of_zero && a.is_zero() && e.is_zero())
                    || (is_near && a.is_negative() == e.is_negative())
            }
            _ => actual == expected,
        }
    }

    /// Fails unless the pass changed at least `count` of the programs, so that the checks had something to check.
    #[track_caller]
    pub fn expect_rewritten(&self, count: usize) {
        assert!(self.rewritten >= count, "only {} programs were rewritten", self.rewritten);
    }
}

/// Ops that read and write numbered slots. The inputs come first, and constants are filled in.
#[derive(Default)]
struct Program {
    input_types: Vec<Type>,
    slots: Vec<Scalar>,
    steps: Vec<(Op, List<usize>, usize)>,
    outputs: List<usize>,
}

impl Program {
    fn new(ir: &Ir, module: Op) -> Self {
        let (mut program, mut slot_of) = (Self::default(), FxHashMap::default());
        let (inputs, rest): (Vec<Op>, Vec<Op>) =
            module.region(ir, 0).ops(ir).partition(|op| op.name(ir).as_str() == "test.in");
        program.input_types = inputs.iter().map(|input| input.result(ir, 0).ty(ir)).collect();
        for op in inputs.into_iter().chain(rest) {
            let operands = op.iter_operands(ir).map(|operand| slot_of[&operand]).collect();
            if op.result_count(ir) == 0 {
                program.outputs = operands;
            } else if op.operand_count(ir) > 0 {
                program.steps.push((op, operands, program.slots.len()));
            }
            for result in op.iter_results(ir) {
                slot_of.insert(result, program.slots.len());
                program
                    .slots
                    .push(constant_value(ir, result).and_then(Scalar::from_constant).unwrap_or(Scalar::Poison));
            }
        }
        program
    }

    /// What a rewrite changes, and moving a constant does not.
    fn shape(&self, ir: &Ir) -> Vec<(Op, List<terrace_ir::Value>)> {
        self.steps.iter().map(|&(op, ..)| (op, op.operands(ir))).collect()
    }

    /// The outputs, unless the program has undefined behaviour.
    fn run(&self, ir: &Ir, arguments: &[Scalar]) -> Option<Vec<Scalar>> {
        let mut slots = self.slots.clone();
        slots[..arguments.len()].clone_from_slice(arguments);
        for (op, operands, first_result) in &self.steps {
            let operands: Vec<Scalar> = operands.iter().map(|&slot| slots[slot].clone()).collect();
            let results = op.interface::<dyn ScalarSemantics>(ir).unwrap().evaluate(ir, *op, &operands).ok()?;
            slots[*first_result..][..results.len()].clone_from_slice(&results);
        }
        Some(self.outputs.iter().map(|&slot| slots[slot].clone()).collect())
    }
}

fn combinations(types: &[Type]) -> Vec<Vec<Scalar>> {
    types.iter().fold(vec![Vec::new()], |prefixes, &ty| {
        let values = values_of(ty, types.len() == 1);
        prefixes
            .iter()
            .flat_map(|prefix| values.iter().map(|value| [prefix, std::slice::from_ref(value)].concat()))
            .collect()
    })
}

/// Poison, and every value of a narrow type. A wider type gets its edge cases; one of 8 bits too, unless it is alone.
fn values_of(ty: Type, is_alone: bool) -> Vec<Scalar> {
    let width = ty.constant_width().unwrap();
    let is_narrow = width <= if is_alone { 8 } else { 6 };
    let mut values: Vec<Scalar> = match ty.float_format() {
        Some(format) if is_narrow => {
            (0..1 << width).map(|bits| Scalar::Float(ApFloat::from_bits(format, bits))).collect()
        }
        Some(format) => float_edges(is_alone).map(|value| Scalar::Float(ApFloat::from_f64(format, value))).collect(),
        None if is_narrow => (0..1 << width).map(|bits| Scalar::Int(ApInt::from_u64(width, bits))).collect(),
        None => int_edges(width).map(Scalar::Int).collect(),
    };
    values.push(Scalar::Poison);
    values
}

fn int_edges(width: u32) -> impl Iterator<Item = ApInt> {
    let powers = [0, 1, 3, width / 2 - 1, width / 2, width - 1].map(|exponent| ApInt::one(width).shl(exponent));
    let near = move |power: ApInt| [power.sub(&ApInt::one(width)), power.add(&ApInt::one(width)), power.neg(), power];
    powers.into_iter().flat_map(near)
}

fn float_edges(thorough: bool) -> impl Iterator<Item = f64> {
    let mut magnitudes = vec![0.0, 0.015625, 0.5, 1.0, 2.0, 2.5, 3.0, 15.5, f64::INFINITY, f64::NAN];
    if thorough {
        magnitudes.extend((1..=28).map(|quarters| f64::from(quarters) / 4.0));
        magnitudes.extend([1e-300, 1e-42, 7e-39, 0.49999997, 1.00390625, 1.01171875, 1.999999999, 60.0]);
        magnitudes.extend([8388607.5, 8388609.0, 1e19, 1e30, 3.4e38, 1e300]);
    }
    magnitudes.into_iter().flat_map(|magnitude| [magnitude, -magnitude])
}
