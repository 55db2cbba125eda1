// RUN: opt --transform-interpreter --validate --samples=32 --cse --distinct-buffers
func.func @accumulate(%sums: memref<2x4xi32>, %terms: memref<4xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 0 : i32
  scf.for %i = %c0 to %n step %c1 {
    %sum = vector.transfer_read %sums[%c0, %c0], %pad {in_bounds = [true]} : memref<2x4xi32>, vector<4xi32>
    %term = vector.transfer_read %terms[%c0], %pad {in_bounds = [true]} : memref<4xi32>, vector<4xi32>
    %next = arith.addi %sum, %term : vector<4xi32>
    vector.transfer_write %next, %sums[%c0, %c0] {in_bounds = [true]} : vector<4xi32>, memref<2x4xi32>
    vector.transfer_write %sum, %sums[%c1, %c0] {in_bounds = [true]} : vector<4xi32>, memref<2x4xi32>
  }
  return
}

func.func @written_through_a_view(%sums: memref<4xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 0 : i32
  %view = memref.cast %sums : memref<4xi32> to memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %sum = vector.transfer_read %sums[%c0], %pad {in_bounds = [true]} : memref<4xi32>, vector<4xi32>
    %next = arith.addi %sum, %sum : vector<4xi32>
    vector.transfer_write %next, %sums[%c0] {in_bounds = [true]} : vector<4xi32>, memref<4xi32>
    memref.store %pad, %view[%c1] : memref<?xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %ops = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %done = transform.structured.hoist_redundant_vector_transfers %ops : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
