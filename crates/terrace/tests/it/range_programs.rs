//! Random programs with loops, branches and calls: what the interpreter sees agrees with the analyses, and stays the
//! same under the passes that rely on them.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrace::analysis::{DivisibilityAnalysis, IntRangeAnalysis};
use terrace::interfaces::{Divisor, IntRange};
use terrace::interpreter::{Interpreter, Limits};
use terrace::ir::ApInt;
use terrace::passes::{PassManager, Pipeline};
use terrace::prelude::*;

use crate::load;

const BINARY: [&str; 20] = [
    "addi",
    "addi",
    "subi",
    "muli",
    "andi",
    "andi",
    "ori",
    "xori",
    "maxsi",
    "maxui",
    "minsi",
    "minui",
    "divsi",
    "divui",
    "remsi",
    "remui",
    "ceildivsi",
    "floordivsi",
    "shrui",
    "shli",
];

/// Writes a program over `i8`, as a list of random numbers tells it to.
struct Writer {
    choices: std::vec::IntoIter<u8>,
    text: String,
    visible: Vec<String>,
    names: usize,
    prints: usize,
}

impl Writer {
    fn choose(&mut self, count: usize) -> usize {
        self.choices.next().map_or(0, |choice| usize::from(choice) % count)
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn define(&mut self, op: &str) -> String {
        let name = self.name();
        self.line(&format!("{name} = {op}"));
        name
    }

    fn constant(&mut self, value: i64) -> String {
        self.define(&format!("arith.constant {value} : i8"))
    }

    fn operand(&mut self) -> String {
        let back = self.choose(self.visible.len().min(6) + 2);
        let value = [0, 1, 2, 3, 6, 7, 15, 100, 127, -1, -5, -128][self.choose(12)];
        self.visible.iter().rev().nth(back).cloned().unwrap_or_else(|| self.constant(value))
    }

    /// Makes `value` available, and mostly prints it after the number of that print.
    fn offer(&mut self, value: &str) {
        if self.choose(3) > 0 {
            let number = self.define(&format!("arith.constant {} : i32", self.prints));
            self.line(&format!("vector.print {number} : i32\nvector.print {value} : i8"));
            self.prints += 1;
        }
        self.visible.push(value.into());
    }

    fn condition(&mut self) -> String {
        let predicate = ["slt", "sge", "ult", "ugt", "eq", "ne"][self.choose(6)];
        let (lhs, rhs) = (self.operand(), self.operand());
        self.define(&format!("arith.cmpi {predicate}, {lhs}, {rhs} : i8"))
    }

    /// Writes some ops that see `arguments`, and returns one of their values.
    fn body(&mut self, arguments: &[&str], depth: usize) -> String {
        let outer = self.visible.len();
        arguments.iter().for_each(|argument| self.offer(argument));
        for _ in 0..=self.choose(2 + 2 * depth) {
            let value = self.op(depth);
            self.offer(&value);
        }
        let result = self.operand();
        self.visible.truncate(outer);
        result
    }

    fn yielding_body(&mut self, arguments: &[&str], depth: usize) {
        let result = self.body(arguments, depth - 1);
        self.line(&format!("scf.yield {result} : i8\n}}"));
    }

    fn op(&mut self, depth: usize) -> String {
        let (a, b) = (self.operand(), self.operand());
        match self.choose(if depth > 0 { 10 } else { 5 }) {
            0..4 => self.binary(&a, &b),
            4 => {
                let condition = self.condition();
                self.define(&format!("arith.select {condition}, {a}, {b} : i8"))
            }
            5 => {
                let condition = self.condition();
                let result = self.define(&format!("scf.if {condition} -> i8 {{"));
                self.yielding_body(&[], depth);
                self.line("else {");
                self.yielding_body(&[], depth);
                result
            }
            6 | 7 => self.counted_loop(&a, &b, depth),
            8 => self.branching_loop(&a, depth),
            _ => self.define(&format!("func.call @callee({a}, {b}) : (i8, i8) -> i8")),
        }
    }

    fn binary(&mut self, a: &str, b: &str) -> String {
        let name = BINARY[self.choose(BINARY.len())];
        let amount = self.choose(7) as i64 + 1;
        let is_partial = name.contains("div") || name.contains("rem") || name.starts_with("sh");
        let b = if is_partial && self.choose(8) > 0 { self.constant(amount) } else { b.into() };
        let may_wrap = ["addi", "subi", "muli", "shli"].contains(&name);
        let flags = ["overflow<nsw>", "overflow<nuw>"].get(self.choose(8)).filter(|_| may_wrap).unwrap_or(&"");
        self.define(&format!("arith.{name} {a}, {b} {flags} : i8"))
    }

    fn counted_loop(&mut self, lower: &str, upper: &str, depth: usize) -> String {
        let (step, unsigned) = ([1, 6, 30, 64][self.choose(4)], ["", "unsigned"][self.choose(2)]);
        let (step, init, counter, carried) = (self.constant(step), self.operand(), self.name(), self.name());
        let bounds = format!("{unsigned} {counter} = {lower} to {upper} step {step}");
        let result = self.define(&format!("scf.for {bounds} iter_args({carried} = {init}) -> i8 : i8 {{"));
        self.yielding_body(&[&counter, &carried], depth);
        result
    }

    /// Blocks that go round at most five times.
    fn branching_loop(&mut self, init: &str, depth: usize) -> String {
        let (zero, one, five) = (self.constant(0), self.constant(1), self.constant(5));
        let (counter, carried) = (self.name(), self.name());
        let result = self.define("scf.execute_region -> i8 {");
        self.line(&format!("cf.br ^again({zero}, {init} : i8, i8)\n^again({counter}: i8, {carried}: i8):"));
        let value = self.body(&[&counter, &carried], depth - 1);
        let next = self.define(&format!("arith.addi {counter}, {one} : i8"));
        let repeats = self.define(&format!("arith.cmpi slt, {next}, {five} : i8"));
        self.line(&format!("cf.cond_br {repeats}, ^again({next}, {value} : i8, i8), ^done"));
        self.line(&format!("^done:\nscf.yield {value} : i8\n}}"));
        result
    }
}

pub(crate) fn program(choices: Vec<u8>) -> String {
    let mut writer =
        Writer { choices: choices.into_iter(), text: String::new(), visible: Vec::new(), names: 0, prints: 0 };
    for (header, depth) in [("private @callee", 0), ("@main", 2)] {
        writer.line(&format!("func.func {header}(%a: i8, %b: i8) -> i8 {{"));
        let result = writer.body(&["%a", "%b"], depth);
        writer.line(&format!("return {result} : i8\n}}"));
    }
    writer.text
}

/// The numbers that `@main` prints, and whether it ends well.
pub(crate) fn run(ir: &Ir, module: Op, arguments: [i8; 2]) -> (Vec<i64>, bool) {
    let main = module.find_symbol(ir, "main".into()).unwrap();
    let (arguments, mut printed) = (arguments.map(|value| ApInt::from_i64(8, value.into()).into()), Vec::new());
    let outcome = Interpreter::new(ir, Limits::default().with_steps(20_000)).call(main, &arguments, &mut printed);
    let numbers = String::from_utf8(printed)
        .unwrap()
        .split_whitespace()
        .map(|word| word.parse::<i128>().unwrap() as i64)
        .collect();
    (numbers, outcome.is_ok())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Default::default()
    })]

    #[test]
    fn values_lie_within_their_ranges(choices in prop::collection::vec(any::<u8>(), 400), runs: [[i8; 2]; 4]) {
        let text = program(choices);
        let (ir, module) = load(&text);
        let (ranges, divisors) = (IntRangeAnalysis::solve(&ir, module), DivisibilityAnalysis::solve(&ir, module));
        let prints = module.walk(&ir).filter(|op| op.name(&ir).as_str() == "vector.print");
        let printed: Vec<Value> = prints.skip(1).step_by(2).map(|print| print.operand(&ir, 0)).collect();
        for arguments in runs {
            for pair in run(&ir, module, arguments).0.chunks_exact(2) {
                let (value, seen) = (printed[pair[0] as usize], ApInt::from_i64(8, pair[1]));
                let (range, divisor) = (ranges.get::<IntRange>(value), divisors.get::<Divisor>(value).unwrap());
                prop_assert!(range.is_some_and(|range| range.contains(&seen)), "{pair:?} is not in {range:?}:\n{text}");
                prop_assert!(pair[1].unsigned_abs().is_multiple_of(divisor.get()), "{pair:?} against {divisor:?}:\n{text}");
            }
        }
    }

    #[test]
    fn passes_keep_what_is_printed(choices in prop::collection::vec(any::<u8>(), 400), arguments: [i8; 2]) {
        let text = program(choices);
        let (ir, module) = load(&text);
        let (expected, ends_well) = run(&ir, module, arguments);
        let narrowing = "arith-int-range-narrowing{int-bitwidths-supported=2,3,4,5,7}";
        let passes = ["sccp", "int-range-optimizations", narrowing, "arith-unsigned-when-equivalent", "remove-dead-values"];
        for pass in passes.into_iter().filter(|_| ends_well) {
            let (mut ir, module) = load(&text);
            let pipeline = Pipeline::parse(&format!("builtin.module({pass})"), &terrace::default_passes()).unwrap();
            PassManager::new().run(&pipeline, &mut ir, module).unwrap();
            let (printed, _) = run(&ir, module, arguments);
            // Narrowing adds ops, so the run may reach its limit of steps sooner.
            let is_cut_short = printed.len() > 1000 && expected.starts_with(&printed);
            prop_assert!(printed == expected || is_cut_short, "{pass} gives {printed:?}, not {expected:?}:\n{text}");
        }
    }
}
