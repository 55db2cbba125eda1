// RUN: opt --affine-loop-normalize=promote-single-iter --affine-loop-coalescing --mlir-print-local-scope
func.func @nest(%cube: memref<?x?x?xf32>, %m: index, %n: index, %x: f32) {
  affine.for %i = 2 to 10 step 3 {
    affine.for %j = 0 to 1 {
      affine.store %x, %cube[%i, %j, 0] : memref<?x?x?xf32>
    }
  }
  // Two negative sizes must not make a loop that runs.
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      affine.store %x, %cube[%i, %j, 0] : memref<?x?x?xf32>
    }
  }
  affine.parallel (%i) = (1) to (symbol(%n)) step (2) {
    affine.store %x, %cube[%i, 0, 0] : memref<?x?x?xf32>
  }
  return
}
