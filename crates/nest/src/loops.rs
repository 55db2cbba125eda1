//! Changes of loops that keep what a nest computes.

use std::cmp::Reverse;
use std::ops::Range;

use crate::{Body, Linear, Nest, Node, Sizes};

impl Nest {
    /// This in other loops, of which its own `counters` are functions.
    pub(crate) fn in_loops(&self, sizes: Sizes, parallel: usize, counters: &[Linear]) -> Self {
        let mut body = Body::default();
        let result = self.body.copy_at(self.result(), &mut body, counters, sizes.len());
        let write = self.write.substitute(counters, sizes.len());
        Self { is_ordered: self.is_ordered, ..Self::new(sizes, parallel, &body, result, write) }
    }

    /// This with only the loops of `order`, in that order, parallel ones first. The counters of the others are 0.
    pub fn reorder(&self, order: &[usize]) -> Self {
        let counter = |old| Linear { offset: 0, strides: order.iter().map(|&kept| i64::from(kept == old)).collect() };
        let counters: Vec<Linear> = (0..self.sizes.len()).map(counter).collect();
        let parallel = order.iter().filter(|&&old| old < self.parallel).count();
        self.in_loops(order.iter().map(|&old| self.sizes[old]).collect(), parallel, &counters)
    }

    /// This with two loops in place of `counter`, of which the second runs `inner` times.
    pub fn split(&self, counter: usize, inner: i64) -> Self {
        let mut sizes = self.sizes.clone();
        sizes[counter] /= inner;
        sizes.insert(counter + 1, inner);
        let mut counters = Linear::counters(sizes.len());
        counters.remove(counter);
        counters[counter].strides[counter] = inner;
        self.in_loops(sizes, self.parallel + usize::from(counter < self.parallel), &counters)
    }

    /// This with a last parallel loop that runs once, so that it has one to tile whatever others are fixed.
    pub fn with_inner_loop(&self) -> Self {
        let mut sizes = self.sizes.clone();
        sizes.insert(self.parallel, 1);
        let mut counters = Linear::counters(sizes.len());
        counters.remove(self.parallel);
        self.in_loops(sizes, self.parallel + 1, &counters)
    }

    /// The part of this in which the parallel loop `counter` stays in `range`.
    pub fn part(&self, counter: usize, range: Range<i64>) -> Self {
        let (mut sizes, mut counters) = (self.sizes.clone(), Linear::counters(self.sizes.len()));
        (sizes[counter], counters[counter].offset) = (range.end - range.start, range.start);
        self.in_loops(sizes, self.parallel, &counters)
    }

    /// This with as few loops as it can have, the parallel ones in the order in which they write.
    pub fn simplified(&self) -> Self {
        let mut sizes = self.sizes.clone();
        if !self.reduces() {
            sizes[self.parallel..].fill(1);
        }
        let linears: Vec<&Linear> = self.body.nodes().filter_map(Node::linear).chain([&self.write]).collect();
        // A loop that carries on where another ends becomes a part of that.
        let next_pair = |sizes: &Sizes| {
            let running = || (0..sizes.len()).filter(|&counter| sizes[counter] > 1);
            running().flat_map(|outer| running().map(move |inner| (outer, inner))).find(|&(outer, inner)| {
                outer != inner
                    && (!self.is_ordered
                        || outer < self.parallel
                        || running().find(|&next| next > outer) == Some(inner))
                    && (outer < self.parallel) == (inner < self.parallel)
                    && linears.iter().all(|linear| linear.strides[outer] == linear.strides[inner] * sizes[inner])
            })
        };
        while let Some((outer, inner)) = next_pair(&sizes) {
            sizes[inner] *= std::mem::replace(&mut sizes[outer], 1);
        }
        let mut order: Vec<usize> = (0..sizes.len()).filter(|&counter| sizes[counter] > 1).collect();
        let parallel = order.iter().filter(|&&counter| counter < self.parallel).count();
        order[..parallel].sort_by_key(|&counter| Reverse(self.write.strides[counter].abs()));
        let least_stride = |counter: usize| {
            linears.iter().map(|linear| linear.strides[counter].abs()).filter(|&stride| stride > 0).min()
        };
        order[parallel..].sort_by_key(|&counter| Reverse(least_stride(counter).filter(|_| !self.is_ordered)));
        Self { sizes, ..self.clone() }.reorder(&order)
    }

    /// This with its reduction loops written out.
    pub fn unrolled(&self) -> Self {
        let (loops, steps) = (self.parallel, &self.sizes[self.parallel..]);
        let places = Linear::row_major(steps).strides;
        let counters_at = |point: i64| {
            let fixed = places.iter().zip(steps).map(|(place, size)| Linear::constant(loops, point / place % size));
            Linear::counters(loops).into_iter().chain(fixed).collect::<Vec<_>>()
        };
        let (mut body, first) = (Body::default(), counters_at(0));
        let result = self.body.copy(self.result(), &mut body, |body, id, node| match (node, self.body.node(id)) {
            (Node::Reduce(function, [start, _]), &Node::Reduce(_, [_, term])) => {
                (0..steps.iter().product()).fold(start, |total, point| {
                    let term = self.body.copy_at(term, body, &counters_at(point), loops);
                    body.binary(function, total, term)
                })
            }
            (node, _) => body.add(node.substitute(&first, loops), self.body.ty(id)),
        });
        Self::new(self.sizes[..loops].into(), loops, &body, result, self.write.substitute(&first, loops))
    }

    /// This with its loops split, so that each of the `positions` in it has linear indices in an array of `shape`.
    pub fn aligned(&self, shape: &[i64], positions: impl Fn(&Self) -> Option<Vec<&Linear>>) -> Option<Self> {
        let mut nest = self.clone();
        while let Some((counter, inner)) = positions(&nest)?.iter().find_map(|at| at.crossing(&nest.sizes, shape)) {
            nest = nest.split(counter, inner);
            (nest.sizes.len() <= Self::MAX_LOOPS).then_some(())?;
        }
        positions(&nest)?.iter().all(|at| at.indices(&nest.sizes, shape).is_some()).then_some(nest)
    }
}
