// RUN: opt --pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=2})) --mlir-print-local-scope
// RUN: opt --pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=-1},canonicalize))
func.func @carried(%a: index, %b: index) -> (index, index, index) {
  %last:3 = affine.for %i = 1 to 10 step 3 iter_args(%x = %a, %y = %b, %seen = %a) -> (index, index, index) {
    %sum = arith.addi %x, %y : index
    affine.yield %y, %sum, %i : index, index, index
  }
  return %last#0, %last#1, %last#2 : index, index, index
}

// If %n is negative, the remainder must not run either. A size never is.
func.func @remainders(%values: memref<?xf32>, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %values, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    affine.store %x, %values[%i] : memref<?xf32>
  }
  affine.for %i = 0 to %size {
    affine.store %x, %values[%i] : memref<?xf32>
  }
  return
}

func.func @too_long(%values: memref<?xf32>, %x: f32) {
  affine.for %i = 0 to 1000000000000 {
    affine.store %x, %values[%i] : memref<?xf32>
  }
  return
}
