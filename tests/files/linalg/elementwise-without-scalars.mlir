// RUN: opt --convert-elementwise-to-linalg
func.func @only_arith_takes_scalars(%x: tensor<4xi32>) -> tensor<4xf32> {
  %0 = stablehlo.convert %x : (tensor<4xi32>) -> tensor<4xf32>
  %1 = arith.negf %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}
