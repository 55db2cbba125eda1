// RUN: opt --transform-interpreter --validate -o /dev/null
// A store to a view is a store to its buffer.

func.func @f(%arg0: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %subview = memref.subview %arg0[1] [7] [1] : memref<8xi32> to memref<7xi32, strided<[1], offset: 1>>
  scf.for %arg1 = %c0 to %c7 step %c1 {
    %0 = memref.load %arg0[%arg1] : memref<8xi32>
    %1 = arith.addi %0, %0 : i32
    memref.store %1, %subview[%arg1] : memref<7xi32, strided<[1], offset: 1>>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
    %0 = transform.structured.match ops{["scf.for"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.cast %0 : !transform.any_op to !transform.op<"scf.for">
    %2 = transform.loop.pipeline %1 : (!transform.op<"scf.for">) -> !transform.any_op
    transform.yield 
  }
}
