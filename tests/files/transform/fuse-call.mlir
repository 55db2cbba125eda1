// RUN: opt --transform-interpreter --validate -o /dev/null
// A call may have effects, so it is not repeated.

memref.global @n : memref<i32> = dense<0>
func.func private @next() -> i32 {
  %0 = memref.get_global @n : memref<i32>
  %1 = memref.load %0[] : memref<i32>
  %c1_i32 = arith.constant 1 : i32
  %2 = arith.addi %1, %c1_i32 : i32
  memref.store %2, %0[] : memref<i32>
  return %2 : i32
}
func.func @main(%arg0: memref<3xi32>) {
  %0 = call @next() : () -> i32
  scf.forall (%arg1) in (3) {
    memref.store %0, %arg0[%arg1] : memref<3xi32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
    %0 = transform.structured.match ops{["scf.forall"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.match ops{["func.call"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %1 into %0 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield 
  }
}
