// RUN: opt --buffer-results-to-out-params="add-result-attr hoist-static-allocs"
// RUN: opt --buffer-results-to-out-params="entries hoist-static-allocs"

func.func private @make(%x: f32, %given: memref<2xf32>) -> (memref<2xf32>, f32, memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %0 = memref.alloc() : memref<2xf32>
  memref.store %x, %0[%c0] : memref<2xf32>
  return %0, %x, %given : memref<2xf32>, f32, memref<2xf32>
}

func.func @entry(%x: f32, %given: memref<2xf32>, %n: index) -> (memref<?xf32>, memref<6xf32>, memref<2xf32>) {
  %0:3 = call @make(%x, %given) : (f32, memref<2xf32>) -> (memref<2xf32>, f32, memref<2xf32>)
  %dynamic = memref.alloc(%n) : memref<?xf32>
  %matrix = memref.alloc() : memref<2x3xf32>
  linalg.fill ins(%0#1 : f32) outs(%matrix : memref<2x3xf32>)
  %flat = memref.collapse_shape %matrix [[0, 1]] : memref<2x3xf32> into memref<6xf32>
  return %dynamic, %flat, %0#0 : memref<?xf32>, memref<6xf32>, memref<2xf32>
}
