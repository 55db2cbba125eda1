//! Merging several iterations of an outer loop into one run of its inner loops.

use terrace_interfaces::LoopLike;
use terrace_ir::{Block, InsertionPoint, Ir, Mapping, Op, Rewriter, Value};

/// Makes the body of the counted loop `outer` do `factor` iterations. The loops of its kind inside it are shared by all.
/// `advanced` creates the value that the counter has some iterations later.
pub fn jam_iterations(rw: &mut Rewriter, outer: Op, factor: u64, advanced: &dyn Fn(&mut Rewriter, i64) -> Value) {
    let (body, copies) = (body_of(rw, outer), (1..factor).map(|_| Mapping::new()).collect());
    let counter = Some(body.argument(rw, 0)).filter(|counter| !counter.is_unused(rw));
    Jammer { outer, counter, advanced, copies }.jam(rw, body);
}

fn body_of(ir: &Ir, counted: Op) -> Block {
    counted.region(ir, 0).entry_block(ir).expect("a counted loop has a body")
}

/// Repeats each run of ops between loops once for each further iteration.
struct Jammer<'a> {
    outer: Op,
    /// The induction variable, if it is used.
    counter: Option<Value>,
    advanced: &'a dyn Fn(&mut Rewriter, i64) -> Value,
    copies: Vec<Mapping>,
}

impl Jammer<'_> {
    fn jam(&mut self, rw: &mut Rewriter, block: Block) {
        let (ops, kind): (Vec<Op>, _) = (block.ops_without_terminator(rw).collect(), self.outer.name(rw));
        let runs: Vec<&[Op]> =
            ops.chunk_by(|first, second| first.name(rw) != kind && second.name(rw) != kind).collect();
        for run in runs {
            match Some(run[0]).filter(|op| op.name(rw) == kind) {
                Some(inner) if inner.result_count(rw) > 0 => self.jam_carrying(rw, inner),
                Some(inner) => self.jam(rw, body_of(rw, inner)),
                None => rw.at(InsertionPoint::after(rw, run[run.len() - 1]), |rw| self.repeat(rw, run)),
            }
        }
    }

    fn repeat(&mut self, rw: &mut Rewriter, run: &[Op]) {
        for (copy, mapping) in (1..).zip(&mut self.copies) {
            if let Some(counter) = self.counter {
                mapping.map(counter, (self.advanced)(rw, copy));
            }
            run.iter().for_each(|&op| _ = rw.clone_op(op, mapping));
        }
    }

    /// What each copy has in place of `values`, which are used by `user`.
    fn counterparts(&mut self, rw: &mut Rewriter, user: Op, values: &[Value]) -> Vec<Value> {
        if self.counter.is_some_and(|counter| values.contains(&counter)) {
            rw.at(InsertionPoint::Before(user), |rw| self.repeat(rw, &[]));
        }
        self.copies.iter().flat_map(|mapping| mapping.values(values)).collect()
    }

    /// An inner loop carries its values, which start as its last operands, once for each copy.
    fn jam_carrying(&mut self, rw: &mut Rewriter, inner: Op) {
        let (count, operands) = (inner.result_count(rw), inner.operands(rw));
        let inits = self.counterparts(rw, inner, &operands[operands.len() - count..]);
        let model = inner.interface::<dyn LoopLike>(rw);
        let wider = model.and_then(|model| model.add_carried_values(rw, inner, &inits, &mut |_, added| added.into()));
        let inner = wider.expect("such a loop can carry more");
        let body = body_of(rw, inner);
        for values in [&body.arguments(rw)[1..], &inner.results(rw)] {
            let copies = self.copies.iter_mut().zip(values[count..].chunks(count));
            copies.for_each(|(mapping, counterparts)| mapping.map_all(&values[..count], counterparts));
        }
        self.jam(rw, body);
        let terminator = body.terminator(rw).expect("a loop that carries values yields them");
        let yielded = &terminator.operands(rw)[..count];
        let counterparts = self.counterparts(rw, terminator, yielded);
        rw.set_operands(terminator, &[yielded, &counterparts].concat());
    }
}
