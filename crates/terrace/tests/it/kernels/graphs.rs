//! Random programs on tensors of awkward sizes. Their numbers are small integers, so every order of summing is exact.

use terrace::interfaces::Scalar;
use terrace::ir::FloatFormat;
use terrace::run::{CompileOptions, InstructionSet, NumberKind, Tensor};

use super::{BUFFERIZE, Dice, compile, elements, fusion, has_op, interpret, run_kernels};
use crate::{load, optimize, print};

#[derive(Clone)]
struct Array {
    name: String,
    shape: Vec<usize>,
}

impl Array {
    fn ty(&self) -> String {
        format!("tensor<{}f32>", self.shape.iter().map(|size| format!("{size}x")).collect::<String>())
    }

    fn count(&self) -> usize {
        self.shape.iter().product()
    }
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn dims(loops: impl IntoIterator<Item = usize>) -> Vec<String> {
    loops.into_iter().map(|counter| format!("d{counter}")).collect()
}

struct Graph {
    dice: Dice,
    sizes: &'static [usize],
    /// The most points that an op may have.
    budget: usize,
    /// Whether `f64` stands for each `f32` in the end.
    is_double: bool,
    lines: Vec<String>,
    inputs: Vec<(Array, Tensor<'static>)>,
    arrays: Vec<Array>,
}

impl Graph {
    fn define(&mut self, shape: Vec<usize>, op: impl FnOnce(&str) -> String) -> Array {
        let array = Array { name: format!("%v{}", self.lines.len()), shape };
        self.lines.push(format!("{} = {}", array.name, op(&array.ty())));
        array
    }

    /// An argument or a constant.
    fn fresh(&mut self, shape: Vec<usize>) -> Array {
        let encode = |number: f32| {
            if self.is_double { f64::from(number).to_le_bytes().to_vec() } else { number.to_le_bytes().to_vec() }
        };
        let bytes: Vec<u8> =
            (0..shape.iter().product()).flat_map(|_: usize| encode(self.dice.below(5) as f32 - 2.0)).collect();
        if !self.inputs.is_empty() && self.dice.below(2) == 0 {
            let digits: String = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
            return self.define(shape, |ty| format!("arith.constant dense<\"0x{digits}\"> : {ty}"));
        }
        let sizes: Vec<i64> = shape.iter().map(|&size| size as i64).collect();
        let tensor = Tensor::filled(
            NumberKind::Float(if self.is_double { FloatFormat::F64 } else { FloatFormat::F32 }),
            &sizes,
            |to| to.copy_from_slice(&bytes),
        )
        .unwrap();
        self.inputs.push((Array { name: format!("%x{}", self.inputs.len()), shape }, tensor));
        self.inputs[self.inputs.len() - 1].0.clone()
    }

    /// A generic op in loops of `sizes`, of which `kept` index the result. Its body has `%a0`, … and `%old`, and gives `%y`.
    fn generic(&mut self, sizes: &[usize], kept: &[usize], inputs: &[(Array, Vec<String>)], body: &str) -> Array {
        let shape: Vec<usize> = kept.iter().map(|&counter| sizes[counter]).collect();
        let empty = self.define(shape.clone(), |ty| format!("tensor.empty() : {ty}"));
        let init =
            self.define(shape.clone(), |ty| format!("linalg.fill ins(%one : f32) outs({} : {ty}) -> {ty}", empty.name));
        let map = |indices: &[String]| format!("affine_map<({}) -> ({})>", list(dims(0..sizes.len())), list(indices));
        let maps = list(inputs.iter().map(|input| map(&input.1)).chain([map(&dims(kept.iter().copied()))]));
        let kinds = list(
            (0..sizes.len()).map(|counter| if kept.contains(&counter) { "\"parallel\"" } else { "\"reduction\"" }),
        );
        let (names, types) =
            (list(inputs.iter().map(|input| &input.0.name)), list(inputs.iter().map(|input| input.0.ty())));
        let elements = list((0..inputs.len()).map(|number| format!("%a{number}: f32")));
        self.define(shape, |ty| {
            format!(
                "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({names} : {types}) outs({} : {ty}) {{\n\
                 ^bb0({elements}, %old: f32):\n{body}\nlinalg.yield %y : f32\n}} -> {ty}",
                init.name
            )
        })
    }

    /// Keeps the numbers small.
    fn clamp(&mut self, x: Array) -> Array {
        let (shape, all) = (x.shape.clone(), (0..x.shape.len()).collect::<Vec<_>>());
        let body = "%t = arith.maximumf %a0, %low : f32\n%y = arith.minimumf %t, %high : f32";
        self.generic(&shape, &all, &[(x, dims(all.clone()))], body)
    }

    fn elementwise(&mut self, x: Array) -> Array {
        let (rank, shape) = (x.shape.len(), x.shape.clone());
        let mut loops = self.dice.shuffled(rank);
        loops.truncate(self.dice.below(rank + 2));
        let wanted: Vec<usize> = loops.iter().map(|&counter| shape[counter]).collect();
        let other =
            self.arrays.iter().find(|array| array.shape == wanted).cloned().unwrap_or_else(|| self.fresh(wanted));
        let kept = if self.dice.below(3) == 0 { self.dice.shuffled(rank) } else { (0..rank).collect() };
        let body = match self.dice.below(4) {
            0 if rank > 0 => "%i = linalg.index 0 : index\n%j = arith.index_cast %i : index to i32\n%k = arith.sitofp %j : i32 to f32\n\
                  %c = arith.cmpf olt, %k, %a0 : f32\n%y = arith.select %c, %a0, %a1 : f32".into(),
            _ => format!("%y = arith.{} %a0, %a1 : f32", self.dice.pick(&["addf", "subf", "maximumf"])),
        };
        self.generic(&shape, &kept, &[(x, dims(0..rank)), (other, dims(loops))], &body)
    }

    /// A reduction, and perhaps its difference from what was reduced.
    fn reduction(&mut self, x: Array) -> Array {
        let (all, shape) = ((0..x.shape.len()).collect::<Vec<_>>(), x.shape.clone());
        let kept: Vec<usize> =
            all.iter().copied().filter(|&counter| self.dice.below(if counter == 0 { 6 } else { 2 }) != 0).collect();
        let body = format!("%y = arith.{} %old, %a0 : f32", self.dice.pick(&["addf", "maximumf"]));
        let reduced = self.generic(&shape, &kept, &[(x.clone(), dims(all.clone()))], &body);
        let reduced = self.clamp(reduced);
        if self.dice.below(4) == 0 {
            return reduced;
        }
        self.generic(&shape, &all, &[(x, dims(all.clone())), (reduced, dims(kept))], "%y = arith.subf %a0, %a1 : f32")
    }

    /// A product that sums over the last dimension, perhaps with a batch and with a strided window along the first.
    fn contraction(&mut self, x: Array) -> Option<Array> {
        let (rank, mut sizes) = (x.shape.len(), x.shape.clone());
        let (summed, mut indices, mut weights) = (rank.checked_sub(1)?, dims(0..rank), vec![rank - 1, rank]);
        sizes.push(self.dice.pick(self.sizes));
        let mut anchors = Vec::new();
        if rank > 1 && sizes[0] > 3 && self.dice.below(3) == 0 {
            let (window, step) = (2 + self.dice.below(2), 1 + self.dice.below(2));
            (sizes[0], indices[0]) = ((sizes[0] - window) / step + 1, format!("d0 * {step} + d{}", rank + 1));
            weights.push(sizes.len());
            sizes.push(window);
        } else if rank > 2 && self.dice.below(2) == 0 {
            weights.push(0);
        }
        (sizes.iter().product::<usize>() <= self.budget).then_some(())?;
        anchors.extend(self.dice.shuffled(weights.len()).into_iter().map(|position| weights[position]));
        let weights = self.fresh(anchors.iter().map(|&counter| sizes[counter]).collect());
        let mut kept: Vec<usize> = (0..=rank).filter(|&counter| counter != summed).collect();
        let turn = usize::from(self.dice.below(3) == 0);
        kept.rotate_right(turn);
        let body = "%p = arith.mulf %a0, %a1 : f32\n%y = arith.addf %old, %p : f32";
        let product = self.generic(&sizes, &kept, &[(x, indices), (weights, dims(anchors))], body);
        Some(self.clamp(product))
    }

    /// A reshape, slice, padding, concatenation, update, reversal or gather along one dimension.
    fn movement(&mut self, x: Array) -> Option<Array> {
        let (rank, from, mut shape) = (x.shape.len(), x.ty(), x.shape.clone());
        let along = (rank > 0).then(|| self.dice.below(rank))?;
        let only =
            |own: usize, others: usize| list((0..rank).map(|dimension| if dimension == along { own } else { others }));
        let groups = |count: usize| {
            list((0..count).map(|at| {
                if at == along { format!("[{at}, {}]", at + 1) } else { format!("[{}]", at + usize::from(at > along)) }
            }))
        };
        let (size, all) = (shape[along], (0..rank).collect::<Vec<_>>());
        Some(match self.dice.below(8) {
            0 => {
                shape[along] *= (along + 1 < rank).then(|| shape.remove(along + 1))?;
                self.define(shape, |ty| {
                    format!("tensor.collapse_shape {} [{}] : {from} into {ty}", x.name, groups(rank - 1))
                })
            }
            1 => {
                let factor = self.dice.pick(&(1..=size).filter(|factor| size % factor == 0).collect::<Vec<_>>());
                shape.splice(along..=along, [size / factor, factor]);
                let sizes = list(&shape);
                self.define(shape, |ty| {
                    format!(
                        "tensor.expand_shape {} [{}] output_shape [{sizes}] : {from} into {ty}",
                        x.name,
                        groups(rank)
                    )
                })
            }
            choice @ (2 | 3) => {
                let (start, step) = (self.dice.below(size.min(3)), 1 + self.dice.below(2));
                shape[along] = (size - start).div_ceil(step);
                let slice = format!("{}[{}] [{}] [{}]", x.name, only(start, 0), list(&shape), only(step, 1));
                let part = self.define(shape, |ty| format!("tensor.extract_slice {slice} : {from} to {ty}"));
                if choice == 2 {
                    return Some(part);
                }
                let changed =
                    self.generic(&part.shape.clone(), &all, &[(part, dims(all.clone()))], "%y = arith.negf %a0 : f32");
                self.define(x.shape, |ty| {
                    format!("tensor.insert_slice {} into {slice} : {} into {ty}", changed.name, changed.ty())
                })
            }
            4 => {
                let (low, high) = (self.dice.below(3), self.dice.below(2));
                shape.iter_mut().for_each(|size| *size += high);
                shape[along] += low;
                let body = format!(
                    "^bb0({}):\ntensor.yield %one : f32",
                    list((0..rank).map(|number| format!("%i{number}: index")))
                );
                self.define(shape, |ty| {
                    format!(
                        "tensor.pad {} low[{}] high[{}] {{\n{body}\n}} : {from} to {ty}",
                        x.name,
                        only(low, 0),
                        only(high, high)
                    )
                })
            }
            5 => {
                shape[along] = 1 + self.dice.below(3);
                let other = self.fresh(shape.clone());
                shape[along] += size;
                self.define(shape, |ty| {
                    format!("tensor.concat dim({along}) {}, {} : ({}, {from}) -> {ty}", other.name, x.name, other.ty())
                })
            }
            6 => {
                let mut indices = dims(all.clone());
                indices[along] = format!("{} - d{along}", size - 1);
                self.generic(&shape, &all, &[(x, indices)], "%y = arith.negf %a0 : f32")
            }
            _ => {
                let counters: String =
                    (0..rank).map(|number| format!("%i{number} = linalg.index {number} : index\n")).collect();
                let indices =
                    list((0..rank).map(|number| if number == along { "%at".into() } else { format!("%i{number}") }));
                let body = format!(
                    "{counters}%m = math.absf %a0 : f32\n%c = arith.cmpf ogt, %m, %one : f32\n%n = arith.extui %c : i1 to i32\n%o = arith.index_cast %n : i32 to index\n\
                     %last = arith.constant {} : index\n%at = arith.minsi %o, %last : index\n%y = tensor.extract {}[{indices}] : {from}",
                    size - 1,
                    x.name
                );
                self.generic(&shape, &all, &[(x, dims(all.clone()))], &body)
            }
        })
    }

    fn generate(seed: u64, sizes: &'static [usize], budget: usize) -> (String, Vec<Tensor<'static>>) {
        let mut graph = Self {
            dice: Dice(seed),
            sizes,
            budget,
            is_double: seed % 4 == 3,
            lines: Vec::new(),
            inputs: Vec::new(),
            arrays: Vec::new(),
        };
        let mut shape: Vec<usize> = (0..2 + graph.dice.below(3)).map(|_| graph.dice.pick(sizes)).collect();
        while shape.iter().product::<usize>() > budget / 16 {
            shape.pop();
        }
        let first = graph.fresh(shape);
        graph.arrays.push(first);
        while graph.arrays.len() < 7 {
            let back = if graph.dice.below(5) == 0 { graph.dice.below(graph.arrays.len()) } else { 0 };
            let x = graph.arrays[graph.arrays.len() - 1 - back].clone();
            let result = match graph.dice.below(7) {
                0 | 1 => Some(graph.elementwise(x)),
                2 => Some(graph.reduction(x)),
                3 | 4 => graph.contraction(x),
                _ => graph.movement(x),
            };
            graph.arrays.extend(result.filter(|result| result.count() <= budget));
        }
        let results = [graph.arrays[6].clone(), graph.dice.pick(&graph.arrays)];
        let results = &results[..1 + graph.dice.below(2)];
        let text = format!(
            "func.func @main({}) -> ({types}) {{\n%one = arith.constant 1.0 : f32\n%low = arith.constant -40.0 : f32\n\
             %high = arith.constant 50.0 : f32\n{}\nreturn {} : {types}\n}}",
            list(graph.inputs.iter().map(|(array, _)| format!("{}: {}", array.name, array.ty()))),
            graph.lines.join("\n"),
            list(results.iter().map(|result| &result.name)),
            types = list(results.iter().map(Array::ty)),
        );
        (
            text.replace("f32", if graph.is_double { "f64" } else { "f32" }),
            graph.inputs.into_iter().map(|input| input.1).collect(),
        )
    }
}

/// `KERNEL_PROGRAMS=N` multiplies the number of programs.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("KERNEL_PROGRAMS").map_or(1, |factor| factor.parse().unwrap())
}

fn assert_same(expected: &[Vec<Scalar>], found: &[Vec<Scalar>], what: &str, text: &str) {
    let numbers = |results: &[Vec<Scalar>]| {
        results.iter().flatten().map(|one| one.as_float().unwrap().to_f64()).collect::<Vec<_>>()
    };
    let shortened =
        || text.lines().map(|line| line.chars().take(400).chain(['\n']).collect::<String>()).collect::<String>();
    assert!(numbers(expected) == numbers(found), "{what} gives other results for\n{}", shortened());
}

#[test]
fn small_programs_agree_with_the_interpreter() {
    for seed in seeds(60) {
        let (text, inputs) = Graph::generate(seed, &[1, 2, 3, 4, 5, 6, 7, 9, 12, 17, 18, 33], 8000);
        let (mut ir, module) = load(&text);
        let expected = interpret(&ir, module, &inputs);
        for instructions in InstructionSet::available() {
            assert_same(
                &expected,
                &run_kernels(&text, &inputs, instructions),
                &format!("{instructions}, seed {seed},"),
                &text,
            );
        }
        optimize(&mut ir, module, &fusion(InstructionSet::Portable));
        assert!(!has_op(&ir, module, "linalg."), "not all became nests in\n{}", print(&ir, module));
    }
}

/// These are large enough for panels and groups, and too large for the interpreter.
#[test]
fn large_programs_agree_with_scalar_loops() {
    let mut groups = 0;
    for seed in seeds(30) {
        let (text, inputs) = Graph::generate(seed, &[3, 8, 16, 24, 49, 64, 100, 130, 192], 3_000_000);
        let run = |passes: &str| -> Vec<_> {
            compile(&text, passes, &CompileOptions::default()).call(&inputs).unwrap().iter().map(elements).collect()
        };
        let expected = run(&format!("{BUFFERIZE},convert-linalg-to-loops"));
        for instructions in InstructionSet::available() {
            assert_same(
                &expected,
                &run_kernels(&text, &inputs, instructions),
                &format!("{instructions}, seed {seed},"),
                &text,
            );
        }
        let grouping =
            format!("{},kernel-hoist-constants,{BUFFERIZE},canonicalize,kernel-group", fusion(InstructionSet::Avx2));
        assert_same(
            &expected,
            &run(&format!("{grouping},convert-kernel-to-loops")),
            &format!("as loops, seed {seed}"),
            &text,
        );
        let (mut ir, module) = load(&text);
        optimize(&mut ir, module, &grouping);
        groups += usize::from(has_op(&ir, module, "kernel.group"));
    }
    assert!(groups > 0, "no program has a group");
}
