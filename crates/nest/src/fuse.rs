//! Moving expressions from one nest to another.

use crate::{Body, Buffer, Id, Linear, Nest, Node, Sizes};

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
