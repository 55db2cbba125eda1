//! Nests and groups of them, which the vector JIT compiles and the runtime launches.

use cranelift_codegen::ir as clif;
use terrace_dialects_kernel::kernel::{self, Buffers, element_span};
use terrace_ir::{Op, TypedOp, Value};
use terrace_nest::{Nest, Node};
use terrace_runtime::native::{Kernel, Launch, LaunchOperand, Place, Service};

use super::{Parts, Rule, Translator};
use crate::program::Compiled;
use crate::repr::Repr;

pub(super) static RULES: &[Rule] = &[
    Rule(kernel::Nest::NAME, |t, op| t.launch(&[kernel::Nest::wrap(op)], None)),
    Rule(kernel::Group::NAME, |t, op| {
        let nests: Vec<kernel::Nest> = op.region(t.ir, 0).ops(t.ir).filter_map(|op| op.cast(t.ir)).collect();
        t.launch(&nests, Some(kernel::Group::wrap(op).tiles(t.ir)))
    }),
];

const CACHE_LINE: usize = 64;

/// The bytes that `nest` reads and writes in each of its buffers, the output last, if all the loads of one read the same.
fn traffic(nest: &Nest) -> Vec<u64> {
    let mut bytes = vec![0; nest.buffers().len()];
    for (id, (node, loops)) in nest.body.nodes().zip(nest.dependences()).enumerate() {
        let span = node
            .linear()
            .map(|position| position.range(&nest.sizes))
            .map_or(i64::MAX, |range| range.end() - range.start() + 1);
        if let Node::Load(buffer, _) | Node::Gather { buffer, .. } = node {
            bytes[buffer.0] = (nest.points_of(loops).min(span) * nest.body.ty(id).size()) as u64;
        }
    }
    bytes.push((nest.written() * nest.element().size()) as u64);
    bytes
}

impl Translator<'_, '_> {
    fn launch(&mut self, nests: &[kernel::Nest], tiles: Option<i64>) -> Compiled<Parts> {
        let (ir, mut launch, mut words) = (self.ir, Launch::default(), Vec::new());
        let mut known: Vec<(Value, Place)> = Vec::new();
        for &op in nests {
            let mut all = Buffers::default();
            let (nest, mut used) = (op.nest(ir, &mut all), Buffers::default());
            let nest = nest.map_buffers(|buffer| used.number(all.value(buffer)));
            let mut places = Vec::new();
            for (value, bytes) in used.values().chain([op.output(ir)]).zip(traffic(&nest)) {
                if !known.iter().any(|entry| entry.0 == value) {
                    known.push((value, self.place(value, &mut launch, &mut words)));
                    launch.traffic += if value.is_defined_inside(ir, self.op) { 0 } else { bytes };
                }
                places.extend(known.iter().find(|entry| entry.0 == value).map(|entry| entry.1));
            }
            if let Some(&Place::Operand(output)) = places.last() {
                launch.operands[output].is_written = true;
            }
            launch.operations = launch.operations.saturating_add(nest.operations() as u64);
            let shared = tiles.map_or(0, |tiles| nest.loops_counting(tiles).expect("the group was verified"));
            let kernel = self.kernel(*op, nest, shared)?;
            launch.parts =
                tiles.map_or_else(|| kernel.loops.iter().map(|tiles| tiles.count).product(), |tiles| tiles as usize);
            launch.stages.push((kernel, places));
        }
        Ok(if nests.is_empty() { Parts::new() } else { self.request(Service::Launch(launch.into()), &words, &[]) })
    }

    /// Makes `value` an operand of `launch`, or a part of its scratch memory.
    fn place(&mut self, value: Value, launch: &mut Launch, words: &mut Vec<clif::Value>) -> Place {
        let ty = value.ty(self.ir);
        let (span, size) =
            (element_span(ty).expect("the nest was verified"), Repr::known(ty.element_or_self()).size() as i64);
        let span = span.start() * size..(span.end() + 1) * size;
        if value.is_defined_inside(self.ir, self.op) {
            let start = launch.scratch;
            launch.scratch += (span.end as usize).next_multiple_of(CACHE_LINE);
            return Place::Scratch(start);
        }
        words.extend(if ty.is_memref() {
            self.first_element(value)
        } else {
            [self.word(0), self.spill(&self.parts(value))]
        });
        launch.operands.push(LaunchOperand { span, is_written: false });
        Place::Operand(launch.operands.len() - 1)
    }

    /// The code of `nest`, which equal nests share.
    fn kernel(&mut self, op: Op, nest: Nest, shared: usize) -> Compiled<Kernel> {
        let (program, key) = (&mut *self.program, (nest, shared));
        if let Some(kernel) = program.kernels.get(&key) {
            return Ok(kernel.clone());
        }
        let compiled = terrace_kernels::compile(&key.0, shared, program.instructions);
        let (code, mut kernel) = compiled.map_err(|error| op.error(self.ir, format!("cannot be compiled: {error}")))?;
        let start = program.image.code.len().next_multiple_of(CACHE_LINE);
        program.image.code.resize(start, 0);
        program.image.code.extend(code);
        kernel.entries = kernel.entries.map(|entry| start + entry);
        Ok(program.kernels.entry(key).or_insert(kernel).clone())
    }
}
