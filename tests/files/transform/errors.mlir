// RUN: opt --split-input-file
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %tiled, %loop = transform.structured.tile_using_for %root tile_sizes [4, 4]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @reads(%loop: !transform.any_op {transform.readonly}) {
    transform.loop.unroll %loop {factor = 2} : !transform.any_op
    transform.yield
  }
}
