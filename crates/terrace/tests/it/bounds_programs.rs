//! Random programs: what the interpreter sees lies within the value bounds, constant and symbolic.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrace::analysis::{BoundKind, BoundsAnalysis, Formula};
use terrace::interfaces::{Quantity, Relation};
use terrace::ir::Dominance;
use terrace::prelude::*;

use crate::range_programs::{program, run};
use crate::{load, optimize};

/// Ops that define `$r` from the indices `$a`, `$b` and `$c`, a positive number `$k` and a condition `$p`.
const OPS: &[&str] = &[
    "$r = arith.addi $a, $b : index",
    "$r = arith.subi $a, $b : index",
    "$r = arith.muli $a, $b : index",
    "$r = arith.minsi $a, $b : index",
    "$r = arith.maxui $a, $b : index",
    "$r = arith.select $p, $a, $b : index",
    "$rk = arith.constant $k : index\n$r = arith.divsi $a, $rk : index",
    "$rk = arith.constant $k : index\n$r = arith.remsi $a, $rk : index",
    "$rn = arith.index_cast $a : index to i4\n$r = arith.index_cast $rn : i4 to index",
    "$r = affine.apply affine_map<()[a] -> (a + $k)>()[$a]",
    "$r = affine.apply affine_map<()[a, b] -> (a floordiv $k - b mod 3)>()[$a, $b]",
    "$r = affine.apply affine_map<()[a, b] -> ((a - b) ceildiv $k)>()[$a, $b]",
    "$r = affine.min affine_map<()[a, b] -> ($k, a - b)>()[$a, $b]",
    "$r = affine.max affine_map<()[a, b, c] -> (a, b + 1, c - $k)>()[$a, $b, $c]",
    "$rd = affine.max affine_map<()[b] -> (b, 1)>()[$b]\n$r = affine.apply affine_map<()[a, d] -> (a mod d)>()[$a, $rd]",
    "$rd = affine.max affine_map<()[b] -> (b, $k)>()[$b]\n$r = arith.floordivsi $a, $rd : index",
    "$rd = affine.max affine_map<()[b] -> (b, $k)>()[$b]\n$r = arith.ceildivsi $a, $rd : index",
    "$rd:3 = affine.delinearize_index $a into ($k, 3) : index, index, index
     $r = affine.linearize_index [$rd#1, $b] by ($k) : index",
    "$rn = affine.apply affine_map<()[a] -> (a mod 9)>()[$a]
     $re = tensor.empty($rn) : tensor<?xf32>
     $rc = tensor.concat dim(0) $re, $re : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
     $rs = arith.select $p, $re, $rc : tensor<?xf32>
     $r = tensor.dim $rs, %zero : tensor<?xf32>",
];

/// Writes a program over `index` that prints each value after the number of that print.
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

    fn operand(&mut self) -> String {
        let back = self.choose(self.visible.len().min(5));
        self.visible[self.visible.len() - 1 - back].clone()
    }

    /// Writes `template`, and returns the name that `$r` got.
    fn write(&mut self, template: &str) -> String {
        self.names += 1;
        let (name, number) = (format!("%v{}_", self.names), (self.choose(5) + 1).to_string());
        let test = "$rp = arith.cmpi slt, $b, $c : index\n";
        let mut text = format!("{}{template}\n", if template.contains("$p") { test } else { "" });
        for operand in ["$a", "$b", "$c"] {
            text = text.replace(operand, &self.operand());
        }
        self.text += &text.replace("$p", "$rp").replace("$r", &name).replace("$k", &number);
        name
    }

    fn offer(&mut self, value: String) {
        self.write(&format!(
            "$r = arith.constant {} : i32\nvector.print $r : i32\nvector.print {value} : index",
            self.prints
        ));
        self.prints += 1;
        self.visible.push(value);
    }

    fn body(&mut self, arguments: &[String], depth: usize, terminator: &str) {
        let outer = self.visible.len();
        arguments.iter().for_each(|argument| self.offer(argument.clone()));
        for _ in 0..=self.choose(3) + 2 * depth {
            let value = self.op(depth);
            self.offer(value);
        }
        self.write(terminator);
        self.visible.truncate(outer);
    }

    fn op(&mut self, depth: usize) -> String {
        let yielding = "scf.yield $a : index\n}";
        match self.choose(OPS.len() + if depth > 0 { 8 } else { 0 }).checked_sub(OPS.len()) {
            None => {
                let template = OPS[self.choose(OPS.len())];
                self.write(template)
            }
            Some(0..3) => {
                let result = self.write("$r = scf.if $p -> index {");
                self.body(&[], depth - 1, "scf.yield $a : index\n} else {");
                self.body(&[], depth - 1, yielding);
                result
            }
            Some(_) => {
                let header = "$r = scf.for $ri = $a to $b step $rs iter_args($rx = $c) -> index {";
                let result = self.write(&format!("$rs = arith.constant $k : index\n{header}"));
                self.body(&[format!("{result}i"), format!("{result}x")], depth - 1, yielding);
                result
            }
        }
    }
}

fn index_program(choices: Vec<u8>) -> String {
    let text = "func.func @main(%a: i8, %b: i8) {
        %zero = arith.constant 0 : index
        %x = arith.index_cast %a : i8 to index
        %y = arith.index_cast %b : i8 to index\n";
    let mut writer =
        Writer { choices: choices.into_iter(), text: text.into(), visible: vec!["%zero".into()], names: 0, prints: 0 };
    writer.body(&["%zero", "%x", "%y"].map(String::from), 2, "return\n}");
    writer.text
}

/// The prints that come before any number is large enough for the next op to wrap.
fn before_wrapping(printed: &[i64]) -> impl Iterator<Item = &[i64]> {
    printed.chunks_exact(2).take_while(|pair| pair[1].unsigned_abs() < 1 << 30)
}

/// What the analysis claims of one value: bounds over earlier values, and comparisons with them.
fn claims(bounds: &mut BoundsAnalysis, ir: &Ir, value: Value, earlier: &[Value]) -> Vec<(Relation, Formula)> {
    let interval = bounds.interval(ir, value);
    let mut claims = Vec::from_iter(interval.min().map(|min| (Relation::AtLeast, min.into())));
    claims.extend(interval.max().map(|max| (Relation::AtMost, max.into())));
    let inputs: Vec<_> = earlier.iter().step_by(2).copied().map(Quantity::Value).collect();
    for (side, relation) in [
        (BoundKind::Lower, Relation::AtLeast),
        (BoundKind::Upper, Relation::AtMost),
        (BoundKind::Exact, Relation::Equal),
    ] {
        claims.extend(bounds.dependent_bound(ir, value, side, &inputs).map(|bound| (relation, bound)));
        let proven = earlier.iter().filter(|&&other| bounds.proves(ir, value, relation, other));
        claims.extend(proven.map(|&other| (relation, other.into())));
    }
    claims
}

fn check(text: &str, runs: &[[i8; 2]]) -> Result<(), TestCaseError> {
    let (ir, module) = load(text);
    let prints: Vec<_> =
        module.walk(&ir).filter(|op| op.name(&ir).as_str() == "vector.print").skip(1).step_by(2).collect();
    let (mut bounds, dominance) = (BoundsAnalysis::new(), Dominance::new());
    // Last to first, so that queries start deep inside what has not been summarized.
    let mut all_claims: Vec<_> = prints
        .iter()
        .enumerate()
        .rev()
        .map(|(number, &print)| {
            let earlier =
                prints[..number].iter().rev().filter(|&&other| dominance.properly_dominates(&ir, other, print));
            let earlier: Vec<_> = earlier.take(5).map(|other| other.operand(&ir, 0)).collect();
            claims(&mut bounds, &ir, print.operand(&ir, 0), &earlier)
        })
        .collect();
    all_claims.reverse();
    for &arguments in runs {
        let mut latest = HashMap::new();
        for pair in before_wrapping(&run(&ir, module, arguments).0) {
            let (number, seen) = (pair[0] as usize, pair[1]);
            latest.insert(Quantity::Value(prints[number].operand(&ir, 0)), seen);
            for (relation, bound) in &all_claims[number] {
                let inputs: Vec<_> = bound.operands().iter().map(|operand| latest[operand]).collect();
                let limit = bound
                    .expr()
                    .evaluate(&[], &inputs)
                    .unwrap_or_else(|| panic!("{} overflows at {inputs:?}", bound.expr()));
                let holds =
                    seen == limit || *relation == if seen < limit { Relation::AtMost } else { Relation::AtLeast };
                prop_assert!(
                    holds,
                    "print {number} gave {seen}, not {relation:?} {} of {inputs:?}:\n{text}",
                    bound.expr()
                );
            }
        }
    }
    Ok(())
}

fn choices() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 600)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32, failure_persistence: None, max_shrink_iters: 200, rng_seed: RngSeed::Fixed(1), ..Default::default()
    })]

    #[test]
    fn narrow_integers_lie_within_their_bounds(choices in choices(), runs: [[i8; 2]; 4]) {
        check(&program(choices), &runs)?;
    }

    #[test]
    fn indices_lie_within_their_bounds(choices in choices(), runs in prop::array::uniform4([-12..12i8, -12..12i8])) {
        check(&index_program(choices), &runs)?;
    }

    #[test]
    fn simplified_extrema_keep_what_is_printed(choices in choices(), arguments in [-12..12i8, -12..12i8]) {
        let text = index_program(choices);
        let (mut ir, module) = load(&text);
        let (before, _) = run(&ir, module, arguments);
        optimize(&mut ir, module, "func.func(affine-simplify-min-max)");
        let (after, _) = run(&ir, module, arguments);
        prop_assert!(before_wrapping(&before).zip(after.chunks_exact(2)).all(|(before, after)| before == after), "{text}");
    }
}
