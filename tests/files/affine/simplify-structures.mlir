// RUN: opt --affine-simplify-structures --mlir-print-local-scope
func.func @sets(%values: memref<16xf32>, %x: f32) {
  affine.for %i = 0 to 16 {
    affine.if affine_set<(d0) : (d0 * 2 - 5 == 0)>(%i) {
      affine.store %x, %values[0] : memref<16xf32>
    }
    affine.if affine_set<(d0) : (d0 * 2 - 5 >= 0, d0 - 1 >= 0, 3 >= 0, 10 - d0 >= 0)>(%i) {
      affine.store %x, %values[(%i * 4 + 2) floordiv 2 - %i] : memref<16xf32>
    }
  }
  return
}
