// RUN: opt --allow-unregistered-dialect --verify-roundtrip
func.func @name_needs_quotes(%in: memref<4xf32>, %out: memref<4xf32>) {
  linalg.map ins(%in : memref<4xf32>) outs(%out : memref<4xf32>) (%x: f32, %y: f32) {
    %0 = "odd.a b"(%x) : (f32) -> f32
    linalg.yield %0 : f32
  }
  return
}
