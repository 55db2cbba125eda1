//! Fusion of a `linalg.generic` with the one that computes an input.

use terrace_dialects_core::affine;
use terrace_interfaces::is_memory_effect_free;
use terrace_ir::{AffineMap, Ir, List, Rewriter, Rewritten, Value};

use crate::linalg::access::{Access, are_consistent, build_generic, read_counter, size_all_loops};
use crate::linalg::{Generic, StructuredOp};

/// Each fusion copies both bodies, so without a limit a chain would take quadratic time.
const LONGEST_FUSED_BODY: usize = 256;

/// generic(generic(x)) => generic(x), if the producer has no other use.
pub(super) fn generic_of_generic(op: Generic, rw: &mut Rewriter) -> Option<Rewritten> {
    (0..op.inputs(rw).len()).find_map(|input| {
        let producer = op.operand(rw, input).defining_op(rw)?;
        producer.walk(rw).chain(op.walk(rw)).nth(LONGEST_FUSED_BODY).is_none().then_some(())?;
        let mut users = producer.users(rw);
        (users.next().is_some() && users.next().is_none()).then_some(())?;
        drop(users);
        fuse_elementwise(rw, op, input).map(|_| Rewritten)
    })
}

/// Replaces `consumer` with an op that also computes its operand at `input`, which a parallel `linalg.generic` without
/// effects defines. That one stays for its other users.
pub fn fuse_elementwise(rw: &mut Rewriter, consumer: Generic, input: usize) -> Option<Generic> {
    let fusion = Fusion::plan(rw, consumer.structured(rw), input)?;
    let (accesses, input_count) = fusion.accesses(rw);
    are_consistent(rw, &accesses).then_some(())?;
    rw.focus(consumer);
    let iterators = fusion.consumer.iterator_types(rw);
    let fused = build_generic(rw, &accesses, input_count, &iterators, |rw, elements| fusion.emit_body(rw, elements));
    let results = List::from_slice(&fused.results(rw)[fusion.kept_outputs.len()..]);
    rw.replace(consumer, results);
    Some(fused)
}

struct Fusion {
    producer: StructuredOp,
    consumer: StructuredOp,
    input: usize,
    /// From the loops of the consumer to those of the producer.
    loops: AffineMap,
    /// The operands of the producer that are destinations of the fused op too: it reads them, or needs their sizes.
    kept_outputs: List<usize>,
}

impl Fusion {
    fn plan(ir: &Ir, consumer: StructuredOp, input: usize) -> Option<Self> {
        let value = *consumer.inputs(ir).get(input)?;
        let producer = value.defined_by::<Generic>(ir).filter(|producer| **producer != *consumer)?.structured(ir);
        let (theirs, mut ours) = (producer.accesses(ir), consumer.accesses(ir));
        let (first_output, read) = (producer.input_count(ir), ours.remove(input));
        let written = theirs[first_output + value.position(ir)].map;
        (producer.is_parallel(ir) && written.is_permutation() && is_memory_effect_free(ir, *producer)).then_some(())?;
        let loops = written.inverse_permutation()?.compose(read.map);
        let composed = |access: &Access| Access { map: access.map.compose(loops), ..*access };
        ours.extend(theirs[..first_output].iter().map(composed));
        let is_sized = size_all_loops(ours.iter().copied(), consumer.loop_count(ir));
        // An iteration that is run again would accumulate twice.
        let accumulates = (first_output..theirs.len()).any(|output| producer.reads(ir, output));
        if (!is_sized && !consumer.is_parallel(ir)) || (accumulates && !read.map.is_permutation()) {
            return None;
        }
        let is_kept =
            |&output: &usize| producer.reads(ir, output) || (!is_sized && output == first_output + value.position(ir));
        Some(Self {
            producer,
            consumer,
            input,
            loops,
            kept_outputs: (first_output..theirs.len()).filter(is_kept).collect(),
        })
    }

    /// The operands of the fused op, and how many are inputs.
    fn accesses(&self, ir: &Ir) -> (Vec<Access>, usize) {
        let (theirs, mut all) = (self.producer.accesses(ir), self.consumer.accesses(ir));
        let composed = |operand: usize| Access { map: theirs[operand].map.compose(self.loops), ..theirs[operand] };
        let (own_inputs, their_inputs) = (self.consumer.input_count(ir), self.producer.input_count(ir));
        all.splice(own_inputs..own_inputs, self.kept_outputs.iter().copied().map(composed));
        all.splice(self.input..=self.input, (0..their_inputs).map(composed));
        (all, own_inputs - 1 + their_inputs)
    }

    fn emit_body(&self, rw: &mut Rewriter, elements: &[Value]) -> List<Value> {
        let (producer, their_inputs) = (self.producer, self.producer.input_count(rw));
        let first_output = self.consumer.input_count(rw) - 1 + their_inputs;
        let (mut ours, mut theirs) = (elements.to_vec(), producer.operands(rw));
        let kept = ours.drain(first_output..first_output + self.kept_outputs.len());
        self.kept_outputs.iter().zip(kept).for_each(|(&output, element)| theirs[output] = element);
        theirs[..their_inputs].copy_from_slice(&ours[self.input..self.input + their_inputs]);
        let (reads, loops) = (producer.index_ops(rw), self.loops.dim_count() as usize);
        let counters: List<Value> = (0..loops).filter(|_| !reads.is_empty()).map(|dim| read_counter(rw, dim)).collect();
        let mut their_counters = List::new();
        for read in reads {
            their_counters
                .push(affine::Apply::create(rw, &counters, self.loops.sub_map([read.dim(rw) as usize])).result(rw));
        }
        let mut their_counters = their_counters.into_iter();
        let computed =
            producer.clone_body_with(rw, &theirs, &mut |_, _| their_counters.next().expect("one for each read"));
        let fused = computed[self.consumer.operand(rw, self.input).position(rw)];
        ours.splice(self.input..self.input + their_inputs, [fused]);
        let kept: List<Value> = self.kept_outputs.iter().map(|output| computed[output - their_inputs]).collect();
        kept.into_iter().chain(self.consumer.clone_body_with(rw, &ours, &mut read_counter)).collect()
    }
}
