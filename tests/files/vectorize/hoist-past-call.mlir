// RUN: opt --transform-interpreter --validate -o /dev/null
// A callee can write a global.

memref.global @g : memref<1xi32> = dense<1>
func.func @main() -> vector<1xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c0_i32 = arith.constant 0 : i32
  %cst = arith.constant dense<0> : vector<1xi32>
  %0 = memref.get_global @g : memref<1xi32>
  %1 = scf.for %arg0 = %c0 to %c2 step %c1 iter_args(%arg1 = %cst) -> (vector<1xi32>) {
    func.call @bump() : () -> ()
    %2 = vector.transfer_read %0[%c0], %c0_i32 : memref<1xi32>, vector<1xi32>
    scf.yield %2 : vector<1xi32>
  }
  return %1 : vector<1xi32>
}
func.func private @bump() {
  %0 = memref.get_global @g : memref<1xi32>
  %c0 = arith.constant 0 : index
  %c5_i32 = arith.constant 5 : i32
  memref.store %c5_i32, %0[%c0] : memref<1xi32>
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
    %0 = transform.structured.match ops{["func.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.hoist_redundant_vector_transfers %0 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }
}
