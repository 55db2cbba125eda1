// RUN: opt --irdl-file=stats.irdl
// RUN: opt --irdl-file=stats.irdl --linalg-generalize-named-ops
// RUN: opt --irdl-file=unknown_function.irdl
func.func @pairs(%points: memref<4x3xf32>, %sums: memref<4x4xf32>) {
  stats.distances ins(%points, %points : memref<4x3xf32>, memref<4x3xf32>) outs(%sums : memref<4x4xf32>)
  return
}
