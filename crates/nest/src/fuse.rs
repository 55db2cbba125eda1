//! Moving expressions from one nest to another.

use crate::{Body, Buffer, Function, Id, Linear, Nest, Node, Scalar, Sizes};

impl Nest {
    /// This with the expression of `producer` in place of each read of `buffer`, all of which `producer` writes.
    /// A producer that reduces brings its reduction loops, so this must have none.
    pub fn inline(&self, buffer: Buffer, producer: &Self) -> Option<Self> {
        let (shape, steps) = producer.sizes.split_at(producer.parallel);
        let is_dense = producer.write == Linear::dense(&producer.sizes, 0..producer.parallel);
        if !is_dense || producer.reduces() && self.reduces() {
            return None;
        }
        let consumer = self.aligned(shape, |nest| nest.reads_of(buffer))?;
        let sizes: Sizes = consumer.sizes.iter().chain(steps).copied().collect();
        let (all, loops, mut body) = (Linear::counters(sizes.len()), sizes.len(), Body::default());
        let (own, added) = all.split_at(consumer.sizes.len());
        let result =
            consumer.body.copy(consumer.result(), &mut body, |body, id, node| match node.substitute(own, loops) {
                Node::Load(read, position) if read == buffer => {
                    let indices = position.indices(&sizes, shape).expect("the loops were aligned");
                    producer.body.copy_at(producer.result(), body, &[&indices, added].concat(), loops)
                }
                node => body.add(node, consumer.body.ty(id)),
            });
        let is_ordered = self.is_ordered || producer.is_ordered;
        let fused = Self {
            is_ordered,
            ..Self::new(sizes, consumer.parallel, &body, result, consumer.write.substitute(own, loops))
        }
        .simplified();
        (fused.sizes.len() <= Self::MAX_LOOPS && fused.body.nodes().len() <= Self::MAX_NODES).then_some(fused)
    }

    /// Lets a nest with one reduction do that in two stages, of which the first has `parts` parallel steps and fills `buffer`.
    pub fn in_stages(&self, parts: i64, buffer: Buffer) -> Option<[Self; 2]> {
        let mut reductions = self.body.nodes().enumerate().filter(|(_, node)| matches!(node, Node::Reduce(..)));
        let ((id, &Node::Reduce(function, [start, term])), None) = (reductions.next()?, reductions.next()) else {
            return None;
        };
        let (outer, ty) = (self.parallel, self.body.ty(id));
        (!self.is_ordered && self.sizes.get(outer)? % parts == 0 && self.sizes.len() < Self::MAX_LOOPS).then_some(())?;
        // Each part starts from a number that changes nothing, or that does not change what it has changed once.
        let identity = match (function, ty) {
            (Function::AddF, Scalar::F32 | Scalar::F64) => Some(1 << (8 * ty.size() - 1)),
            (Function::AddI, _) => Some(0),
            (
                Function::MaximumF
                | Function::MinimumF
                | Function::MaxSI
                | Function::MinSI
                | Function::AndI
                | Function::OrI,
                _,
            ) => None,
            _ => return None,
        };
        let mut body = self.body.clone();
        let first = identity.map_or(start, |bits| body.add(Node::Constant(bits), ty));
        let part = body.add(Node::Reduce(function, [first, term]), ty);
        let mut producer = Self::new(self.sizes.clone(), outer, &body, part, self.write.clone())
            .split(outer, self.sizes[outer] / parts);
        let position = |sizes: &[i64]| Linear::dense(sizes, [outer].into_iter().chain(0..outer));
        (producer.parallel, producer.write) = (outer + 1, position(&producer.sizes));

        let sizes: Sizes = self.sizes[..outer].iter().copied().chain([parts]).collect();
        let (mut body, mut counters) = (Body::default(), Linear::counters(outer + 1));
        counters.resize(self.sizes.len(), Linear::constant(outer + 1, 0));
        let partial = body.add(Node::Load(buffer, position(&sizes)), ty);
        let result = self.body.copy(self.result(), &mut body, |body, other, node| match node {
            Node::Reduce(_, [start, _]) => body.add(Node::Reduce(function, [start, partial]), ty),
            node => body.add(node.substitute(&counters, outer + 1), self.body.ty(other)),
        });
        Some(
            [producer, Self::new(sizes, outer, &body, result, self.write.substitute(&counters, outer + 1))]
                .map(|nest| nest.simplified()),
        )
    }

    /// Moves the node `id`, which must not reduce, to a nest of its own. That fills `buffer`, with a dimension for each
    /// loop of `order`, which has all that the node depends on. Gives that nest, and this as it then is.
    pub fn extract(&self, id: Id, buffer: Buffer, order: &[usize]) -> [Self; 2] {
        let position = Linear::dense(&self.sizes, order.iter().copied());
        let producer = Self::new(self.sizes.clone(), self.sizes.len(), &self.body, id, position.clone());
        let consumer =
            self.map_nodes(|other, node| if other == id { Node::Load(buffer, position.clone()) } else { node });
        [producer.reorder(order).simplified(), consumer]
    }
}
