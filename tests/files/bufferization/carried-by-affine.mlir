// RUN: opt --ownership-based-buffer-deallocation
func.func @carried() {
  %0 = memref.alloc() : memref<f32>
  %1 = affine.for %i = 0 to 10 iter_args(%buffer = %0) -> memref<f32> {
    affine.yield %buffer : memref<f32>
  }
  return
}
