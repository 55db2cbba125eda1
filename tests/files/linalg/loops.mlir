// RUN: opt --convert-linalg-to-loops
// RUN: opt --convert-linalg-to-affine-loops
// RUN: opt --convert-linalg-to-parallel-loops
func.func @slide(%signal: memref<?xf32>, %taps: memref<3xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%signal, %taps : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  return
}
