// RUN: opt --split-input-file --scf-forall-to-for
// RUN: opt --split-input-file --scf-forall-to-parallel
// RUN: opt --split-input-file --scf-for-to-while
func.func @buffers(%n: index, %m: memref<?x4xi8>, %b: i8) -> i8 {
  scf.forall (%i, %j) in (%n, 4) { memref.store %b, %m[%i, %j] : memref<?x4xi8> }
  %r = scf.for unsigned %i = %b to %b step %b iter_args(%s = %b) -> i8 : i8 {
    %t = arith.muli %s, %i : i8
    scf.yield %t : i8
  } {kept}
  return %r : i8
}

// -----
func.func @tensors(%row: tensor<2xf32>, %t: tensor<8xf32>) -> tensor<8xf32> {
  %r = scf.forall (%i) = (0) to (8) step (2) shared_outs(%o = %t) -> tensor<8xf32> {
    scf.forall.in_parallel { tensor.parallel_insert_slice %row into %o[%i] [2] [1] : tensor<2xf32> into tensor<8xf32> }
  }
  return %r : tensor<8xf32>
}
