// RUN: opt --remove-dead-values --attr-policy=keep=block
// A dead division that must stay is not given poison.

func.func @f(%arg0: i32, %arg1: i32, %arg2: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %arg3 = %c0 to %c4 step %c1 iter_args(%arg4 = %arg1) -> (i32) {
    %1 = arith.divsi %arg0, %arg4 {keep} : i32
    memref.store %arg0, %arg2[] : memref<i32>
    scf.yield %arg4 : i32
  }
  return
}
func.func @g(%arg0: i32, %arg1: i32) {
  call @h(%arg0, %arg1) : (i32, i32) -> ()
  return
}
func.func private @h(%arg0: i32, %arg1: i32) {
  %0 = arith.divsi %arg0, %arg1 {keep} : i32
  return
}
