// RUN: opt --linalg-generalize-named-ops --linalg-fold-unit-extent-dims
// RUN: opt --linalg-generalize-named-ops --linalg-fold-unit-extent-dims=use-rank-reducing-slices --cse
func.func @one_row(%a: tensor<1x5xf32>, %b: tensor<5x?xf32>, %c: tensor<1x?xf32>) -> tensor<1x?xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<1x5xf32>, tensor<5x?xf32>) outs(%c : tensor<1x?xf32>) -> tensor<1x?xf32>
  return %0 : tensor<1x?xf32>
}

func.func @buffers(%a: memref<3x1xf32>, %b: memref<3x1xf32>) {
  linalg.exp ins(%a : memref<3x1xf32>) outs(%b : memref<3x1xf32>)
  return
}
