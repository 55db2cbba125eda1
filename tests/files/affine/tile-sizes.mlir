// RUN: opt --pass-pipeline=builtin.module(func.func(affine-loop-tile{cache-size=1},canonicalize)) --mlir-print-local-scope
// RUN: opt --affine-loop-tile=separate --mlir-print-local-scope
func.func @fill(%grid: memref<?x64xf32>, %n: index, %x: f32) {
  affine.for %r = 0 to 64 {
    affine.for %c = 0 to 64 {
      affine.store %x, %grid[%r, %c] : memref<?x64xf32>
    }
  }
  affine.for %r = 0 to %n {
    affine.store %x, %grid[%r, 0] : memref<?x64xf32>
  }
  return
}
