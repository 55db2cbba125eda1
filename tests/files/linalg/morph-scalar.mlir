// RUN: opt --linalg-morph-ops=named-to-category
// An op with a scalar operand stays as it is.

func.func @f(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<4xf32> {
  %0 = linalg.add ins(%arg0, %arg1 : tensor<4xf32>, f32) outs(%arg0 : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
